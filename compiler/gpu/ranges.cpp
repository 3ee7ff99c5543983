// An interval for each integer of a kernel, starting from the sizes that it is launched with.
#include <algorithm>
#include <map>
#include <set>

#include "check/relations.h"
#include "gpu/kernels.h"
#include "mir/device.h"
#include "mir/fold.h"
#include "mir/walk.h"

namespace mic::gpu {
namespace {

using ast::BinaryOp;
using check::TypeId;
using mir::LocalId;
using mir::Op;
using mir::Operand;

// Blocks times locals. A larger kernel keeps its checks.
constexpr size_t kMostFacts = size_t{1} << 20U;

struct Interval {
  Int128 least = INT64_MIN;
  Int128 greatest = INT64_MAX;

  bool holds(const Interval& other) const { return least <= other.least && other.greatest <= greatest; }
  Interval united(const Interval& other) const {
    return {std::min(least, other.least), std::max(greatest, other.greatest)};
  }
  Interval within(const Interval& other) const {
    return {std::max(least, other.least), std::min(greatest, other.greatest)};
  }
};

Interval whole_range(TypeId type) {
  return check::is_integer(type) ? Interval{mir::least_of(type), mir::greatest_of(type)} : Interval{};
}

// Of the exact result, before it wraps. The operands fit in 64 signed bits.
std::optional<Interval> apply(BinaryOp op, Interval left, Interval right) {
  const auto corners = [&](const auto& of) {
    const auto [least, greatest] = std::minmax({of(left.least, right.least), of(left.least, right.greatest),
                                                of(left.greatest, right.least), of(left.greatest, right.greatest)});
    return Interval{least, greatest};
  };
  if (op == BinaryOp::kAdd) return corners(std::plus());
  if (op == BinaryOp::kSubtract) return corners(std::minus());
  if (op == BinaryOp::kMultiply) return corners(std::multiplies());
  if (op == BinaryOp::kDivide && right.least > 0) return corners(std::divides());
  if (op == BinaryOp::kRemainder && right.least > 0)
    return Interval{left.least >= 0 ? 0 : 1 - right.greatest, right.greatest - 1};
  if (op == BinaryOp::kBitAnd && right.least >= 0) return Interval{0, right.greatest};
  if (op == BinaryOp::kShiftRight && left.least >= 0) return Interval{0, left.greatest};
  return std::nullopt;
}

// Follows the locals that are given a value only once.
class HostValues {
 public:
  HostValues(const mir::Program& program, const mir::Function& function)
      : program_(program),
        function_(function),
        usage_(mir::count_usage(function)),
        definitions_(mir::find_definitions(function)) {}

  Interval of(Operand value, int depth = 0) const {
    if (const mir::Constant* constant = program_.constant(value))
      return constant->type <= check::kIntType ? Interval{constant->integer, constant->integer} : Interval{};
    const mir::Statement* source = definition(value);
    if (source == nullptr || depth == kDeepest) return {};
    if (source->op == Op::kCopy) return of(source->operands[0], depth + 1);
    if (source->op == Op::kRead && source->places[0].steps.size() == 1) return of_field(source->places[0], depth + 1);
    if (source->op != Op::kBinary || program_.type_of(function_, value) != check::kIntType) return {};
    const auto exact =
        apply(source->binary_op(), of(source->operands[0], depth + 1), of(source->operands[1], depth + 1));
    return exact && Interval{}.holds(*exact) ? *exact : Interval{};
  }

 private:
  static constexpr int kDeepest = 12;

  const mir::Statement* definition(Operand value) const {
    return value.local() && usage_[value.index].is_fixed() ? definitions_[value.index] : nullptr;
  }

  Interval of_field(const mir::Place& place, int depth) const {
    const mir::Step& step = place.steps[0];
    if (step.kind != mir::Step::Kind::kField || step.type != check::kIntType) return {};
    const mir::Constant* constant = program_.constant(place.root);
    if (constant != nullptr && !constant->parts.empty()) return of(constant->parts[step.field], depth);
    const mir::Statement* whole = definition(place.root);
    return whole != nullptr && whole->op == Op::kAggregate ? of(whole->operands[step.field], depth) : Interval{};
  }

  const mir::Program& program_;
  const mir::Function& function_;
  mir::Usages usage_;
  std::vector<const mir::Statement*> definitions_;
};

class Analysis {
 public:
  // `operands` covers the operands of every launch.
  Analysis(const opt::Context& context, mir::Function& kernel, std::span<const Interval> operands)
      : context_(context), function_(kernel), at_entry_(kernel.locals.size()) {
    for (const LocalId id : kernel.locals.ids()) at_entry_[id.index] = whole_range(kernel.locals[id].type);
    for (const LocalId id : kernel.parameters()) {
      const mir::Local& parameter = kernel.locals[id];
      if (parameter.type == check::kIntType && mir::is_argument(parameter)) at_entry_[id.index] = operands[0];
      if (mir::is_argument(parameter)) operands = operands.subspan(1);
      if (parameter.space != mir::Local::Space::kAxis) continue;
      at_entry_[id.index] = {operands[0].least,
                             std::max(operands[0].least, operands[1].greatest - 1 + operands[2].greatest)};
      operands = operands.subspan(3);
    }
    sizes_ = operands;
  }

  void run() {
    for (size_t known = SIZE_MAX; known != widened_.size();) {
      known = widened_.size();
      sweep();
    }
    is_final_ = true;
    sweep();
  }

 private:
  using State = std::vector<Interval>;

  // Blocks are in source order, so only an edge back to a loop's head finds its target done.
  void sweep() {
    states_.assign(function_.blocks.size(), {});
    states_[0] = at_entry_;
    for (const mir::BlockId id : function_.blocks.ids()) {
      if (states_[id.index].empty()) continue;
      widen(id);
      State state = states_[id.index];
      mir::Block& block = function_.blocks[id];
      for (mir::Statement& statement : block.statements) step(statement, state);
      for (size_t at = 0; at < block.end.targets.size(); at++) {
        State along = state;
        if (block.end.kind == mir::Terminator::Kind::kBranch) assume(block, at == 0, along);
        flow(id, block.end.targets[at], along);
      }
    }
  }

  void widen(mir::BlockId head) {
    for (auto one = widened_.lower_bound({head, LocalId{0}, false}); one != widened_.end() && std::get<0>(*one) == head;
         ++one) {
      const auto [block, local, is_upward] = *one;
      const Interval limits = whole_range(function_.locals[local].type);
      Interval& range = states_[head.index][local.index];
      (is_upward ? range.greatest : range.least) = is_upward ? limits.greatest : limits.least;
    }
  }

  void flow(mir::BlockId from, mir::BlockId to, const State& state) {
    State& known = states_[to.index];
    if (known.empty()) known = state;
    for (const LocalId id : function_.locals.ids()) {
      if (to > from) known[id.index] = known[id.index].united(state[id.index]);
      if (state[id.index].least < known[id.index].least) widened_.emplace(to, id, false);
      if (state[id.index].greatest > known[id.index].greatest) widened_.emplace(to, id, true);
    }
  }

  Interval of(Operand value, const State& state) const {
    const mir::Constant* constant = context_.program.constant(value);
    return constant != nullptr ? Interval{constant->integer, constant->integer} : state[value.index];
  }

  bool is_tracked(Operand value) const {
    const TypeId type = context_.program.type_of(function_, value);
    return check::is_integer(type) && Interval{}.holds(whole_range(type));
  }

  void assume(const mir::Block& block, bool holds, State& state) const {
    if (block.statements.empty()) return;
    const mir::Statement& test = block.statements.back();
    if (test.op != Op::kBinary || block.end.operand != test.result || !is_tracked(test.operands[0])) return;
    const BinaryOp op = test.binary_op();
    if (op < BinaryOp::kLess || op > BinaryOp::kGreaterEqual) return;
    const bool is_left_lower = (op <= BinaryOp::kLessEqual) == holds;
    const int gap = (op == BinaryOp::kLess || op == BinaryOp::kGreater) == holds ? 1 : 0;
    const Operand lower = test.operands[is_left_lower ? 0 : 1];
    const Operand higher = test.operands[is_left_lower ? 1 : 0];
    const auto narrow = [&](Operand value, Interval limits) {
      const Interval range = of(value, state).within(limits);
      if (value.local() && range.least <= range.greatest) state[value.index] = range;
    };
    narrow(lower, {INT64_MIN, of(higher, state).greatest - gap});
    narrow(higher, {of(lower, state).least + gap, INT64_MAX});
  }

  void step(mir::Statement& statement, State& state) {
    for (mir::Place& place : statement.places) {
      for (size_t at = 0; is_final_ && at < place.steps.size(); at++) {
        mir::Step& index = place.steps[at];
        if (!index.is_checked) continue;
        const int64_t length = context_.layouts.of(context_.program.type_before(function_, place, at)).length;
        index.is_checked = !Interval{0, Int128{length} - 1}.holds(of(index.position, state));
      }
    }
    for (const mir::Place& place : statement.places) {
      const LocalId changed = mir::writes_places(statement) ? place.root.local() : LocalId{};
      if (changed) state[changed.index] = whole_range(function_.locals[changed].type);
    }
    if (!statement.result) return;
    const Interval limits = whole_range(function_.locals[statement.result].type);
    const std::optional<Interval> exact = is_tracked(statement.result) ? value_of(statement, state) : std::nullopt;
    const bool fits = exact && limits.holds(*exact);
    state[statement.result.index] = fits ? *exact : exact && statement.cannot_overflow ? exact->within(limits) : limits;
    if (!fits || !is_final_) return;
    if (statement.op == Op::kBinary && statement.binary_op() <= BinaryOp::kMultiply) drop_wrapping(statement, *exact);
    if (statement.op == Op::kCallRuntime && exact->least == exact->greatest) {
      const Operand size = context_.program.integer(check::kIntType, exact->least);
      statement = {.result = statement.result, .operands = {size}, .span = statement.span};
    }
  }

  // C may compute with literals in its own `int`, unless a variable widens them.
  void drop_wrapping(mir::Statement& arithmetic, Interval exact) const {
    const auto is_variable = [&](Operand value) {
      return value.local() && function_.locals[value.local()].kind != mir::Local::Kind::kTemporary;
    };
    if (Interval{INT32_MIN, INT32_MAX}.holds(exact) || std::ranges::any_of(arithmetic.operands, is_variable))
      arithmetic.cannot_overflow |= check::bit_width(function_.locals[arithmetic.result].type) >= 32;
  }

  std::optional<Interval> value_of(const mir::Statement& statement, const State& state) const {
    if (statement.op == Op::kCallRuntime) return position(mir::runtime_name(statement));
    if (statement.op == Op::kLength) {
      const int64_t length = context_.layouts.of(context_.program.type_of(function_, statement.places[0])).length;
      return length < 0 ? Interval{0, INT64_MAX} : Interval{length, length};
    }
    if (statement.operands.empty() ||
        !std::ranges::all_of(statement.operands, [&](Operand one) { return !one.is_place() && is_tracked(one); }))
      return std::nullopt;
    if (statement.op == Op::kCopy || statement.op == Op::kConvert) return of(statement.operands[0], state);
    if (statement.op != Op::kBinary) return std::nullopt;
    return apply(statement.binary_op(), of(statement.operands[0], state), of(statement.operands[1], state));
  }

  std::optional<Interval> position(std::string_view name) const {
    if (name == mir::kLane) return Interval{0, mir::kWarpSize - 1};
    const bool is_in_grid = name.starts_with(mir::kBlockIndex) || name.starts_with(mir::kGridSize);
    if (!is_in_grid && !name.starts_with(mir::kThreadIndex) && !name.starts_with(mir::kBlockSize)) return std::nullopt;
    const Interval allowed{1, is_in_grid ? INT32_MAX : mir::kMostThreads};
    Interval size = sizes_[mir::axis_of(name) + (is_in_grid ? 0 : 3)].within(allowed);
    if (size.least > size.greatest) size = allowed;
    return name.starts_with(mir::kGridSize) || name.starts_with(mir::kBlockSize) ? size
                                                                                 : Interval{0, size.greatest - 1};
  }

  const opt::Context& context_;
  mir::Function& function_;
  State at_entry_;
  std::span<const Interval> sizes_;  // The grid's, then the block's.
  std::vector<State> states_;
  std::set<std::tuple<mir::BlockId, LocalId, bool>> widened_;
  bool is_final_ = false;
};

}  // namespace

void use_launch_sizes(const opt::Context& context) {
  std::map<mir::FunctionId, std::vector<Interval>> operands_of;
  for (const mir::FunctionId id : context.program.reached) {
    std::optional<HostValues> values;
    mir::for_each_statement(context.program.functions[id], [&](const mir::Statement& launch) {
      if (!launch.kernel) return;
      if (!values) values.emplace(context.program, context.program.functions[id]);
      std::vector<Interval>& known = operands_of[launch.kernel];
      for (size_t at = 0; at < launch.operands.size(); at++) {
        if (at == known.size()) known.push_back(values->of(launch.operands[at]));
        known[at] = known[at].united(values->of(launch.operands[at]));
      }
    });
  }
  for (const auto& [id, operands] : operands_of) {
    mir::Function& kernel = context.program.functions[id];
    if (size_t{kernel.blocks.size()} * kernel.locals.size() <= kMostFacts) Analysis(context, kernel, operands).run();
    const std::span<const Interval> block = std::span(operands).last(3);
    for (size_t axis = 0; axis < block.size(); axis++)
      kernel.block_size[axis] = block[axis].least == block[axis].greatest
                                    ? static_cast<int>(std::clamp<Int128>(block[axis].least, 0, mir::kMostThreads))
                                    : 0;
  }
}

}  // namespace mic::gpu
