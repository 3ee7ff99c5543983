#include "gpu/phases.h"

#include <algorithm>

#include "mir/device.h"
#include "mir/walk.h"

namespace mic::gpu {
namespace {

using mir::LocalId;
using mir::Op;
using Home = Plan::Home;
using Items = std::vector<Plan::Item>;
using Kind = Node::Kind;

bool is_barrier(const Node& node) { return mir::runtime_name(node.statement) == mir::kBarrier; }
bool has_barrier(const Node& node) { return any_node(node, is_barrier); }

bool is_thread_position(const mir::Statement& statement) {
  return mir::runtime_name(statement).starts_with(mir::kThreadIndex) || mir::runtime_name(statement) == mir::kLane;
}

// Whether the result depends on nothing but the operands and the thread's position.
bool is_arithmetic(const mir::Statement& statement) {
  if (statement.op == Op::kCallRuntime) return statement.is_pure && statement.places.empty();
  return statement.op == Op::kCopy || statement.op == Op::kUnary || statement.op == Op::kBinary ||
         statement.op == Op::kConvert || statement.op == Op::kLength;
}

void expand_shuffles(mir::Function& kernel) {
  const mir::Statement barrier{.op = Op::kCallRuntime, .index = intern(mir::kBarrier).index};
  for (mir::Block& block : kernel.blocks.values()) {
    for (mir::Statement& statement : std::exchange(block.statements, {})) {
      if (mir::runtime_name(statement) != mir::kShuffleDown) {
        block.statements.push_back(std::move(statement));
      } else if (statement.result) {
        const LocalId offered = kernel.add_temporary(kernel.locals[statement.result].type, intern("offered"));
        const mir::Statement offer{.result = offered, .operands = {statement.operands[0]}, .span = statement.span};
        statement.operands[0] = offered;
        statement.index = intern(kLaneRead).index;
        block.statements.insert(block.statements.end(), {offer, barrier, statement, barrier});
      }
    }
  }
}

// Some threads may leave a choice after its last barrier. What follows then has to be in the same phase as their exit.
void absorb_tails(Nodes& nodes) {
  const auto last = std::find_if(nodes.rbegin(), nodes.rend(), has_barrier);
  if (last != nodes.rend() && last->kind == Kind::kChoice && can_leave(*last)) {
    for (Nodes& arm : last->arms) arm.insert(arm.end(), last.base(), nodes.end());
    nodes.erase(last.base(), nodes.end());
  }
  for (Node& node : nodes) {
    if (has_barrier(node)) std::ranges::for_each(node.arms, absorb_tails);
  }
}

template <class Visit>
void for_each_local(const Node& outer, const Visit& visit) {
  any_node(outer, [&](const Node& node) {
    mir::for_each_use(node.statement, visit);
    if (node.statement.result) visit(node.statement.result);
    if (node.end.operand.local()) visit(node.end.operand.local());
    return false;
  });
}

class Planner {
 public:
  Planner(const mir::Program& program, const mir::Function& kernel)
      : program_(program),
        kernel_(kernel),
        usage_(mir::count_usage(kernel)),
        homes_(kernel.locals.size(), Home::kBlock) {}

  Plan plan() {
    Nodes nodes = outline_of(kernel_);
    absorb_tails(nodes);
    Items items;
    for (is_settled_ = false; !std::exchange(is_settled_, true);) items = divide(nodes, false);
    find_recomputed();
    std::vector<int> phases(homes_.size());
    count_phases(items, phases);
    for (size_t at = 0; at < homes_.size(); at++) {
      if (homes_[at] == Home::kPhase && phases[at] > 1) homes_[at] = Home::kSaved;
    }
    return {std::move(items), std::move(homes_)};
  }

 private:
  bool is_uniform(mir::Operand value) const { return !value.local() || homes_[value.index] == Home::kBlock; }

  bool is_uniform(const mir::Statement& statement) const {
    bool holds =
        is_arithmetic(statement) && !is_thread_position(statement) && statement.result && is_uniform(statement.result);
    mir::for_each_use(statement, [&](LocalId local) { holds = holds && is_uniform(local); });
    return holds;
  }

  void give_to_threads(const Node& outer) {
    const auto give = [&](LocalId local) {
      if (!local || local.index < kernel_.parameter_count || homes_[local.index] != Home::kBlock) return;
      homes_[local.index] = Home::kPhase;
      is_settled_ = false;
    };
    any_node(outer, [&](const Node& node) {
      give(node.statement.result);
      for (const mir::Place& place : node.statement.places) {
        if (mir::writes_places(node.statement)) give(place.root.local());
      }
      return false;
    });
  }

  // `barrier_follows` the nodes, in the sequence around them.
  Items divide(const Nodes& nodes, bool barrier_follows) {
    Items items;
    Nodes phase;
    bool may_have_left = false;
    const auto end_phase = [&] {
      if (!phase.empty()) items.push_back({.phase = std::exchange(phase, {})});
      may_have_left = false;
    };
    const Node* const after_barriers = std::to_address(std::find_if(nodes.rbegin(), nodes.rend(), has_barrier).base());
    for (const Node& node : nodes) {
      const bool is_before_barrier = barrier_follows || &node < after_barriers;
      const bool steers = is_before_barrier && !may_have_left && node.kind != Kind::kLoop && can_leave(node) &&
                          is_uniform(node.end.operand);
      if (has_barrier(node) || steers) {
        end_phase();
        if (!is_barrier(node)) items.push_back(divide_arms(node, barrier_follows || &node + 1 < after_barriers));
      } else if (node.kind == Kind::kStatement && !may_have_left && is_uniform(node.statement)) {
        // A value that never changes can be worked out ahead of the phase, which then stays whole.
        if (!usage_[node.statement.result.index].is_fixed() || mir::can_panic(program_, kernel_, node.statement))
          end_phase();
        items.push_back({.once = node});
      } else {
        give_to_threads(node);
        may_have_left = may_have_left || can_leave(node);
        phase.push_back(node);
      }
    }
    end_phase();
    return items;
  }

  Plan::Item divide_arms(const Node& node, bool barrier_follows) {
    Plan::Item item{.once = {.kind = node.kind, .end = node.end}};
    for (const Nodes& arm : node.arms) item.arms.push_back(divide(arm, barrier_follows && node.kind != Kind::kLoop));
    return item;
  }

  // An index that is worked out afresh, rather than loaded, lets the C compiler see that threads are neighbours.
  void find_recomputed() {
    const auto is_at_hand = [&](LocalId local) {
      return homes_[local.index] == Home::kRecomputed || (is_uniform(local) && usage_[local.index].definitions == 1);
    };
    mir::for_each_statement(kernel_, [&](const mir::Statement& statement) {
      const LocalId result = statement.result;
      bool holds = result && homes_[result.index] == Home::kPhase && usage_[result.index].is_fixed() &&
                   kernel_.locals[result].type == check::kIntType && is_arithmetic(statement) &&
                   !mir::can_panic(program_, kernel_, statement);
      mir::for_each_use(statement, [&](LocalId local) { holds = holds && is_at_hand(local); });
      if (holds) homes_[result.index] = Home::kRecomputed;
    });
  }

  void save(mir::Operand value) {
    if (!is_uniform(value)) homes_[value.index] = Home::kSaved;
  }

  void count_phases(const Items& items, std::vector<int>& phases) {
    for (const Plan::Item& item : items) {
      save(item.once.end.operand);
      for (const Items& arm : item.arms) count_phases(arm, phases);
      HashSet<LocalId> named;
      for (const Node& node : item.phase) {
        if (mir::runtime_name(node.statement) == kLaneRead) save(node.statement.operands[0]);
        for_each_local(node, [&](LocalId local) { phases[local.index] += named.insert(local).second ? 1 : 0; });
      }
    }
  }

  const mir::Program& program_;
  const mir::Function& kernel_;
  mir::Usages usage_;
  std::vector<Home> homes_;
  bool is_settled_ = false;
};

}  // namespace

Plan plan_phases(const mir::Program& program, mir::Function& kernel) {
  expand_shuffles(kernel);
  return Planner(program, kernel).plan();
}

}  // namespace mic::gpu
