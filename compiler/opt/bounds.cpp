#include "opt/loops.h"

namespace mic::opt {
namespace {

using ast::BinaryOp;
using mir::Op;
using mir::Operand;
using End = mir::Terminator::Kind;

// Keeps the work linear in a loop of thousands of lines.
constexpr size_t kMostBuffers = 64;
constexpr size_t kMostChecks = 256;

// An index that is the counter, with an invariant added or subtracted if there is one.
struct Stride {
  BinaryOp op = BinaryOp::kAdd;
  Operand offset;
};

class BoundsHoister {
 public:
  BoundsHoister(const Context& context, Effects& effects, mir::Function& function, Loop& loop,
                const std::vector<const mir::Statement*>& sources, const mir::Usages& usage)
      : context_(context),
        effects_(effects),
        function_(function),
        loop_(loop),
        count_(*loop.count()),
        sources_(sources),
        usage_(usage) {}

  void run() {
    const std::span<mir::Block> blocks = loop_.blocks();
    const bool is_quiet = !context_.program.catches_panics &&
                          std::ranges::all_of(blocks, [&](const mir::Block& block) { return is_unobserved(block); });
    // The blocks that every pass runs: the body's own, up to the first `continue`.
    const mir::BlockId step = loop_.before().end.step;
    const mir::Block* next_certain = blocks.data();
    for (mir::Block& block : blocks) {
      const bool is_certain = &block == next_certain;
      if (is_certain) next_certain = block.end.exit ? &function_.blocks[block.end.exit] : nullptr;
      if (block.end.kind == End::kJump && block.end.targets[0] == step) next_certain = nullptr;
      if (&block == blocks.data() || &block >= &function_.blocks[step]) continue;
      for (mir::Statement& statement : block.statements) {
        for (mir::Place& place : statement.places) visit(place, statement.span, is_quiet && is_certain);
      }
    }
    for (mir::Block& block : checked_.empty() ? std::span<mir::Block>() : blocks.subspan(1)) {
      for (mir::Statement& statement : block.statements) {
        for (mir::Place& place : statement.places) share_checks(place);
      }
    }
  }

 private:
  // Whether the block can neither leave the loop early nor show anyone that it ran.
  bool is_unobserved(const mir::Block& block) const {
    const bool is_test = &block == &function_.blocks[loop_.blocks().front().end.targets[1]];
    const bool breaks = block.end.kind == End::kJump && block.end.targets[0] == loop_.before().end.exit;
    if (block.end.kind == End::kReturn || block.end.kind == End::kUnreachable || (breaks && !is_test)) return false;
    return std::ranges::none_of(block.statements, [&](const mir::Statement& statement) {
      if (statement.op == Op::kEndScope || (statement.op == Op::kCallRuntime && !statement.is_pure)) return true;
      if (statement.op == Op::kWrite &&
          context_.layouts.runs_drop(context_.program.type_of(function_, statement.places[0])))
        return true;
      return statement.callee() &&
             (effects_.of(statement.callee()).reaches_outside || effects_.of(statement.callee()).calls_panic);
    });
  }

  std::optional<Stride> stride_of(Operand position) const {
    if (position == count_.counter) return Stride{};
    const mir::Statement* source = loop_.definition(position);
    if (source != nullptr && source->op == Op::kCopy) return stride_of(source->operands[0]);
    if (source == nullptr || source->op != Op::kBinary || source->binary_op() > BinaryOp::kSubtract)
      return std::nullopt;
    for (size_t side = 0; side < (source->binary_op() == BinaryOp::kAdd ? 2 : 1); side++) {
      const Operand other = source->operands[1 - side];
      if (source->operands[side] == count_.counter && loop_.is_invariant(other))
        return Stride{source->binary_op(), other};
    }
    return std::nullopt;
  }

  bool is_stable(const mir::Place& buffer) {
    const auto known = std::ranges::find(stability_, buffer, &std::pair<mir::Place, bool>::first);
    if (known != stability_.end()) return known->second;
    return stability_.size() < kMostBuffers &&
           stability_.emplace_back(buffer, loop_.is_stable(effects_, buffer)).second;
  }

  void visit(mir::Place& place, Span span, bool may_hoist) {
    for (size_t at = 0; at < place.steps.size(); at++) {
      mir::Step& step = place.steps[at];
      if (!step.is_checked) {
        may_hoist &= step.kind != mir::Step::Kind::kIndex;
        continue;
      }
      const mir::Place buffer = place.prefix(at);
      const std::optional<Stride> stride = stride_of(step.position);
      if (stride && is_implied(buffer, *stride)) {
        step.is_checked = false;
        return;
      }
      if (!may_hoist || checked_.size() == kMostChecks || (!stride && !loop_.is_invariant(step.position)) ||
          !is_stable(buffer))
        return;
      loop_.add({.op = Op::kCheckRange,
                 .operands = stride ? range_of(*stride) : mir::Operands{loop_.hoist(step.position)},
                 .places = {loop_.hoist(buffer)},
                 .span = span});
      step.is_checked = false;
      checked_.push_back(place.prefix(at + 1));
    }
  }

  // A check made beforehand serves every use of that index in the loop, certain or not.
  void share_checks(mir::Place& place) const {
    const auto is_same_step = [&](const mir::Step& first, const mir::Step& second) {
      return first.kind == second.kind && first.field == second.field && first.owner == second.owner &&
             is_same_value(first.position, second.position);
    };
    for (const mir::Place& checked : checked_) {
      const size_t count = checked.steps.size();
      if (checked.root != place.root || count > place.steps.size() ||
          !std::ranges::equal(checked.steps, std::span(place.steps).first(count), is_same_step)) {
        continue;
      }
      place.steps[count - 1].is_checked = false;
      place.steps[count - 1].prechecked_by = count_.counter;
    }
  }

  bool is_same_value(Operand first, Operand second) const {
    if (first == second) return true;
    const mir::Constant* left = context_.program.constant(first);
    const mir::Constant* right = context_.program.constant(second);
    if (left != nullptr && right != nullptr) {
      return left->kind == mir::Constant::Kind::kInteger && left->type == right->type &&
             left->integer == right->integer;
    }
    const mir::Statement* one = loop_.definition(first);
    const mir::Statement* other = loop_.definition(second);
    return one != nullptr && other != nullptr && one->op == other->op && one->index == other->index &&
           one->places == other->places && function_.locals[one->result].type == function_.locals[other->result].type &&
           std::ranges::equal(one->operands, other->operands,
                              [&](Operand a, Operand b) { return is_same_value(a, b); });
  }

  // The first and the last index.
  mir::Operands range_of(const Stride& stride) {
    const Operand first = loop_.first_value() == count_.counter ? count_.counter : loop_.hoist(loop_.first_value());
    const Operand last = count_.is_inclusive ? loop_.hoist(count_.end)
                                             : loop_.compute(BinaryOp::kSubtract, count_.end,
                                                             context_.program.integer(check::kIntType, 1));
    if (!stride.offset) return {first, last};
    const mir::Constant* start = context_.program.constant(first);
    const bool is_from_zero = start != nullptr && start->integer == 0 && stride.op == BinaryOp::kAdd;
    return {is_from_zero ? loop_.hoist(stride.offset) : loop_.compute(stride.op, first, stride.offset),
            loop_.compute(stride.op, last, stride.offset)};
  }

  // Whether the loop runs from a constant to the buffer's own length, or to a constant within an Array's.
  bool is_implied(const mir::Place& buffer, const Stride& stride) {
    const mir::Constant* first = context_.program.constant(loop_.first_value());
    const mir::Constant* offset = context_.program.constant(stride.offset);
    if (first == nullptr || (stride.offset && offset == nullptr)) return false;
    const Int128 shift = offset == nullptr ? 0 : stride.op == BinaryOp::kAdd ? offset->integer : -offset->integer;
    const Int128 past_end = shift + (count_.is_inclusive ? 1 : 0);
    if (first->integer + shift < 0) return false;
    if (const mir::Constant* end = context_.program.constant(count_.end)) {
      return end->integer + past_end <= context_.layouts.of(context_.program.type_of(function_, buffer)).length;
    }
    return past_end <= 0 && is_length_of(buffer) && is_stable(buffer);
  }

  bool is_length_of(const mir::Place& buffer) {
    const mir::Statement* source = usage_[count_.end.index].is_fixed() ? sources_[count_.end.index] : nullptr;
    if (source == nullptr || source->op != Op::kLength || source->places[0] != buffer) return false;
    const bool is_indexed =
        std::ranges::any_of(buffer.steps, [](const mir::Step& step) { return step.kind == mir::Step::Kind::kIndex; });
    if (is_indexed) return false;
    if (buffer.root.local() && usage_[buffer.root.index].is_fixed() && mir::object_depth(buffer) == 0 &&
        !function_.locals[buffer.root.local()].is_reference)
      return true;
    const std::vector<mir::Statement>& before = loop_.before().statements;
    const auto read = std::ranges::find_if(before, [&](const mir::Statement& one) { return &one == source; });
    return read != before.end() && std::none_of(read, before.end(), [&](const mir::Statement& one) {
             return may_replace(effects_, one, buffer);
           });
  }

  const Context& context_;
  Effects& effects_;
  mir::Function& function_;
  Loop& loop_;
  Loop::Count count_;
  const std::vector<const mir::Statement*>& sources_;
  const mir::Usages& usage_;
  std::vector<std::pair<mir::Place, bool>> stability_;
  mir::Places checked_;
};

}  // namespace

void hoist_bounds_checks(const Context& context, Effects& effects, mir::Function& function) {
  if (!mir::has_statement(function, [](const mir::Statement& one) { return !one.places.empty(); })) return;
  const std::vector<mir::BlockId> starts = Loop::find_all(function);
  if (starts.empty()) return;
  const mir::Usages usage = mir::count_usage(function);
  const std::vector<const mir::Statement*> sources = mir::find_definitions(function);
  std::deque<Loop> loops;
  for (const mir::BlockId start : starts) {
    Loop& loop = loops.emplace_back(context, function, start, usage);
    if (loop.count()) BoundsHoister(context, effects, function, loop, sources, usage).run();
  }
  const uint32_t blocks_before = function.blocks.size();
  for (Loop& loop : loops) loop.finish();
  if (function.blocks.size() == blocks_before) return;
  mir::tidy_blocks(function);
  simplify(context, function);
}

}  // namespace mic::opt
