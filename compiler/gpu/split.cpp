// Builds the function that runs one block of a `gpu fn` on one CPU thread.
#include <algorithm>
#include <map>
#include <set>

#include "check/relations.h"
#include "gpu/kernels.h"
#include "gpu/phases.h"
#include "mir/builder.h"
#include "mir/device.h"
#include "mir/walk.h"

namespace mic::gpu {
namespace {

using ast::BinaryOp;
using check::kIntType;
using mir::LocalId;
using mir::Op;
using mir::Operand;
using Home = Plan::Home;
using Kind = Node::Kind;
using Space = mir::Local::Space;

constexpr std::string_view kAxes = "xyz";

class BlockWriter {
 public:
  BlockWriter(mir::Program& program, const mir::Function& kernel, const Plan& plan, mir::Function& block)
      : program_(program),
        kernel_(kernel),
        plan_(plan),
        definitions_(mir::find_definitions(kernel)),
        build_(program, block),
        copies_(kernel.locals.size()) {}

  void write() {
    add_parameters();
    thread_count_ = arithmetic(BinaryOp::kMultiply, arithmetic(BinaryOp::kMultiply, size(0), size(1)), size(2));
    add_items(plan_.items);
    build_.return_value({});
    build_.finish();
  }

 private:
  LocalId add_parameter(const std::string& name, check::TypeId type, Space space) {
    const LocalId id = build_.parameter(intern(name), type, space == Space::kSaved);
    build_.function().locals[id].space = space;
    return id;
  }

  void add_parameters() {
    mir::Function& block = build_.function();
    for (const LocalId id : kernel_.parameters()) copies_[id.index] = block.locals.add(kernel_.locals[id]);
    block.parameter_count = kernel_.parameter_count;
    const auto [x, y, z] = kernel_.block_size;
    const check::TypeId count =
        program_.checked.types.value(x * y * z != 0 ? std::min(x * y * z, mir::kMostThreads) : mir::kMostThreads);
    for (const LocalId id : kernel_.locals.ids()) {
      if (plan_.homes[id.index] != Home::kSaved) continue;
      const mir::Local& local = kernel_.locals[id];
      const check::TypeId array = check::known_type(program_.checked, check::Known::kArray, {local.type, count});
      saved_[id] =
          add_parameter(fmt::format("{}_of", local.name ? text_of(local.name) : "value"), array, Space::kSaved);
    }
    for (const char axis : kAxes)
      positions_[fmt::format("{}{}", mir::kBlockIndex, axis)] =
          add_parameter(fmt::format("block_{}", axis), kIntType, Space::kAxis);
    for (const std::string_view sizes : {mir::kGridSize, mir::kBlockSize}) {
      for (const char axis : kAxes) {
        const std::string name = fmt::format("{}{}", sizes, axis);
        const int known = sizes == mir::kBlockSize ? kernel_.block_size[mir::axis_of(name)] : 0;
        const LocalId parameter = add_parameter(name.substr(3), kIntType, Space::kSize);
        positions_[name] = known != 0 ? integer(known) : parameter;
      }
    }
  }

  Operand integer(Int128 value) { return program_.integer(kIntType, value); }
  Operand size(size_t axis) { return positions_.at(fmt::format("{}{}", mir::kBlockSize, kAxes[axis])); }

  Operand arithmetic(BinaryOp op, Operand left, Operand right) {
    return build_.compute(
        kIntType,
        {.op = Op::kBinary, .operands = {left, right}, .index = static_cast<uint32_t>(op), .cannot_overflow = true});
  }

  LocalId copy_of(LocalId local) {
    if (!copies_[local.index]) copies_[local.index] = build_.function().locals.add(kernel_.locals[local]);
    return copies_[local.index];
  }

  mir::Place slot(LocalId local, Operand thread) {
    mir::Step element = mir::index_step(kernel_.locals[local].type, thread, false);
    element.is_unique = true;
    return {saved_.at(local), {element}};
  }

  void add_items(const std::vector<Plan::Item>& items) {
    for (const Plan::Item& item : items) {
      if (!item.phase.empty()) {
        add_phase(item.phase);
        continue;
      }
      // What steers the block is the same in every thread, so the first can speak for all.
      Operand subject = item.once.end.operand;
      if (const LocalId local = subject.local())
        subject = saved_.contains(local) ? build_.read(slot(local, integer(0))) : copy_of(local);
      add_node(item.once, subject, [&](size_t arm) { add_items(item.arms[arm]); });
    }
  }

  void add_node(const Node& node, Operand subject, Callback<void(size_t)> add_arm) {
    switch (node.kind) {
      case Kind::kStatement: return add_statement(node.statement);
      case Kind::kUnreachable: return build_.unreachable();
      case Kind::kBreak: return build_.break_loop();
      case Kind::kContinue: return build_.continue_loop();
      case Kind::kReturn: return build_.return_value({});
      case Kind::kLoop: return build_.loop([&] { add_arm(0); }, [&] { add_arm(1); });
      case Kind::kChoice: break;
    }
    if (node.end.kind == mir::Terminator::Kind::kSwitch) return build_.choose(subject, node.end.cases, add_arm);
    build_.if_else(subject, [&] { add_arm(0); }, [&] { add_arm(1); });
  }

  void add_statement(mir::Statement statement) {
    build_.span = statement.span;
    const std::string name(mir::runtime_name(statement));
    const LocalId offered = name == kLaneRead ? statement.operands[0].local() : LocalId{};
    mir::replace_locals(statement, [&](LocalId local) { return copy_of(local); });
    if (offered && saved_.contains(offered)) {
      const LocalId source = build_.compute(kIntType, {.op = Op::kCallRuntime,
                                                       .operands = {thread_, statement.operands[1], thread_count_},
                                                       .index = intern("mi_lane_source").index,
                                                       .is_pure = true});
      build_.assign(statement.result, build_.read(slot(offered, source)));
    } else if (name == kLaneRead) {
      build_.assign(statement.result, statement.operands[0]);
    } else if (name == mir::kLane) {
      build_.assign(statement.result, arithmetic(BinaryOp::kBitAnd, thread_, integer(mir::kWarpSize - 1)));
    } else if (positions_.contains(name)) {
      build_.assign(statement.result, positions_.at(name));
    } else {
      build_.add(std::move(statement));
    }
  }

  // A jump out of a phase ends the thread's turn, and the block takes it once all have had theirs.
  void add_phase(const Nodes& nodes) {
    std::vector<Kind> jumps{Kind::kBreak, Kind::kContinue, Kind::kReturn};
    std::erase_if(jumps, [&](Kind jump) {
      return std::ranges::none_of(nodes, [&](const Node& one) { return can_leave(one, jump); });
    });
    jump_ =
        !jumps.empty() && &nodes != &plan_.items.back().phase ? build_.variable(intern("jump"), kIntType) : LocalId{};
    if (jump_) build_.assign(jump_, integer(0));
    for_each_thread(kAxes.size(), integer(0), [&] {
      enter_phase(nodes);
      add_thread_nodes(nodes, 0);
      save_changes();
    });
    for (const Kind jump : jump_ ? jumps : std::vector<Kind>()) {
      build_.if_then(build_.compare(BinaryOp::kEqual, jump_, integer(static_cast<int>(jump))),
                     [&] { add_node({jump}, {}, [](size_t) {}); });
    }
  }

  // `row` numbers the position along the slower axes.
  void for_each_thread(size_t axes, Operand row, mir::Builder::Body body) {
    if (axes == 0) {
      thread_ = build_.copy(kIntType, row, intern("thread"));
      return body();
    }
    const size_t axis = axes - 1;
    Operand& position = positions_[fmt::format("{}{}", mir::kThreadIndex, kAxes[axis])] = integer(0);
    if (axis > 0 && kernel_.block_size[axis] == 1) return for_each_thread(axis, row, body);
    const LocalId counter = build_.variable(intern(fmt::format("thread_{}", kAxes[axis])), kIntType);
    position = counter;
    build_.assign(counter, integer(0));
    build_.loop(
        [&] {
          build_.break_unless(build_.compare(BinaryOp::kLess, counter, size(axis)));
          const bool is_first = static_cast<bool>(row.constant());
          for_each_thread(axis,
                          is_first
                              ? counter
                              : arithmetic(BinaryOp::kAdd, arithmetic(BinaryOp::kMultiply, row, size(axis)), counter),
                          body);
        },
        [&] { build_.assign(counter, arithmetic(BinaryOp::kAdd, counter, integer(1))); });
  }

  void enter_phase(const Nodes& nodes) {
    for (const LocalId id : kernel_.locals.ids()) {
      if (plan_.homes[id.index] != Home::kBlock) copies_[id.index] = {};
    }
    has_returned_ = {};
    changed_.clear();
    std::set<LocalId> at_hand;
    for (const Node& outer : nodes) {
      any_node(outer, [&](const Node& node) {
        note_locals(node, &node == &outer, at_hand);
        return false;
      });
    }
  }

  void note_locals(const Node& node, bool always_runs, std::set<LocalId>& at_hand) {
    const mir::Statement& statement = node.statement;
    if (mir::runtime_name(statement) != kLaneRead)
      mir::for_each_use(statement, [&](LocalId local) { fetch(local, at_hand); });
    if (node.end.operand.local()) fetch(node.end.operand.local(), at_hand);
    for (const mir::Place& place : statement.places) {
      if (mir::writes_places(statement) && saved_.contains(place.root.local())) changed_.insert(place.root.local());
    }
    if (!statement.result) return;
    if (saved_.contains(statement.result)) {
      changed_.insert(statement.result);
      if (!always_runs || jump_) fetch(statement.result, at_hand);
    }
    at_hand.insert(statement.result);
  }

  void fetch(LocalId local, std::set<LocalId>& at_hand) {
    if (!at_hand.insert(local).second) return;
    if (saved_.contains(local)) build_.assign(copy_of(local), build_.read(slot(local, thread_)));
    if (plan_.homes[local.index] != Home::kRecomputed) return;
    mir::for_each_use(*definitions_[local.index], [&](LocalId operand) { fetch(operand, at_hand); });
    add_statement(*definitions_[local.index]);
  }

  void save_changes() {
    for (const LocalId local : changed_) build_.write(slot(local, thread_), copy_of(local));
  }

  void end_turn(Kind jump) {
    if (jump_) build_.assign(jump_, integer(static_cast<int>(jump)));
    if (jump != Kind::kReturn) save_changes();
    build_.continue_loop();
  }

  // `loops` counts those inside the phase.
  void add_thread_nodes(const Nodes& nodes, int loops) {
    const auto leave = [&] { loops == 0 ? end_turn(Kind::kReturn) : build_.break_loop(); };
    for (const Node& node : nodes) {
      const bool returns_from_loop = node.kind == Kind::kLoop && can_leave(node, Kind::kReturn);
      if (returns_from_loop && loops == 0) {
        has_returned_ = build_.variable(intern("has_returned"), check::kBoolType);
        build_.assign(has_returned_, program_.boolean(false));
      }
      if (node.kind >= Kind::kBreak && loops == 0) {
        end_turn(node.kind);
      } else if (node.kind == Kind::kReturn) {
        build_.assign(has_returned_, program_.boolean(true));
        leave();
      } else {
        const Operand subject = node.end.operand.local() ? copy_of(node.end.operand.local()) : node.end.operand;
        add_node(node, subject,
                 [&](size_t arm) { add_thread_nodes(node.arms[arm], loops + (node.kind == Kind::kLoop ? 1 : 0)); });
      }
      if (returns_from_loop) build_.if_then(has_returned_, leave);
    }
  }

  mir::Program& program_;
  const mir::Function& kernel_;
  const Plan& plan_;
  std::vector<const mir::Statement*> definitions_;
  mir::Builder build_;
  std::vector<LocalId> copies_;
  std::map<LocalId, LocalId> saved_;
  std::map<std::string, Operand> positions_;  // By the runtime call that each replaces.
  Operand thread_count_;
  // Of the phase being written.
  LocalId thread_;
  LocalId jump_;
  LocalId has_returned_;
  std::set<LocalId> changed_;
};

}  // namespace

void split_at_barriers(const opt::Context& context) {
  const check::Program& checked = context.program.checked;
  for (const mir::FunctionId id : launched_kernels(context.program)) {
    mir::Function& block = context.program.functions[id];
    if (!checked.tree[checked.functions[block.source].syntax].is_gpu) continue;
    mir::Function kernel = block;
    block.locals = {};
    BlockWriter(context.program, kernel, plan_phases(context.program, kernel), block).write();
  }
}

}  // namespace mic::gpu
