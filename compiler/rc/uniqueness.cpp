// Removes the uniqueness tests whose answer is known, and makes the rest before a loop where they can be.
//
// A unique buffer becomes shared only when a buffer of its type is retained, so that is all there is to look for.
#include "mir/liveness.h"
#include "opt/loops.h"
#include "rc/ownership.h"

namespace mic::rc {
namespace {

using check::TypeId;
using mir::Op;
using mir::Place;
using Shape = mono::Layout::Shape;
using Types = mir::SmallSet<TypeId>;

constexpr size_t kMostPlaces = 64;

class Retains {
 public:
  Retains(const Context& context, std::span<const mir::FunctionId> testers)
      : context_(context), of_function_(context.program.functions.size()) {
    const std::vector<mir::FunctionId>& order = context.program.reached;
    for (const mir::FunctionId id : testers) {
      const mir::Function& function = context.program.functions[id];
      mir::for_each_statement(function, [&](const mir::Statement& statement) {
        if (statement.op == Op::kUnshare) tested_.insert(context.program.type_of(function, statement.places[0]));
      });
    }
    if (tested_.empty()) return;
    const auto is_suspension = [&](mir::FunctionId id) {
      return context.program.functions[id].role == mir::Function::Role::kSuspend;
    };
    const auto settle = [&] {
      mir::settle(context.program, [&](mir::FunctionId id) { return add_own(id); }, [](mir::FunctionId) {});
    };
    settle();
    // Any other task may run meanwhile.
    if (const auto suspension = std::ranges::find_if(order, is_suspension); suspension != order.end()) {
      for (const mir::FunctionId other : order) of_function_[suspension->index].unite(of_function_[other.index]);
      settle();
    }
    for (const mir::FunctionId drop : context.program.drops) of_drops_.unite(of_function_[drop.index]);
  }

  // The types of the buffers that the statement may retain.
  Types of(const mir::Function& function, const mir::Statement& statement) {
    Types types = statement.callee() ? of_function_[statement.index] : Types{};
    if (statement.op == Op::kRead && function.locals[statement.result].ownership == mir::Local::Ownership::kOwned) {
      types.unite(buffers_in(function.locals[statement.result].type));
    }
    if (statement.op == Op::kUnshare || statement.op == Op::kBuffer) {
      types.unite(buffers_in(context_.layouts.of(context_.program.type_of(function, statement.places[0])).element));
    }
    for (size_t at = 0; at < statement.operands.size(); at++) {
      if (statement.operands[at].local() &&
          (statement.op == Op::kRepeat || consumes(context_.program, function, statement, at))) {
        types.unite(buffers_in(context_.program.type_of(function, statement.operands[at])));
      }
    }
    return types;
  }

  bool by_drops(TypeId buffer) const { return of_drops_.contains(buffer); }

 private:
  // Returns whether a caller may have missed the change.
  bool add_own(mir::FunctionId id) {
    const mir::Function& function = context_.program.functions[id];
    Types& all = of_function_[id.index];
    // What is returned may have been borrowed.
    bool changed = all.unite(buffers_in(function.result));
    mir::for_each_statement(function, [&](const mir::Statement& one) { changed |= all.unite(of(function, one)); });
    return changed && context_.program.leads_to_cycle[id.index];
  }

  // Those that copying a value of the type retains.
  Types buffers_in(TypeId type) {
    const mono::Layout& layout = context_.layouts.of(type);
    if (!layout.is_managed || layout.is_pointer()) return {};
    if (const auto known = buffers_in_.find(type); known != buffers_in_.end()) return known->second;
    Types types;
    if (tested_.contains(type)) types.insert(type);
    if (layout.shape == Shape::kArray) types = buffers_in(layout.element);
    for (const mono::Layout::Field& field : layout.fields) types.unite(buffers_in(field.type));
    for (const std::vector<TypeId>& payloads : layout.cases) {
      for (const TypeId payload : payloads) types.unite(buffers_in(payload));
    }
    return buffers_in_[type] = types;
  }

  const Context& context_;
  std::vector<Types> of_function_;
  Types of_drops_;
  HashSet<TypeId> tested_;  // No other buffer matters, and a set of them all could be as large as the program.
  HashMap<TypeId, Types> buffers_in_;
};

class UnshareRemover {
 public:
  UnshareRemover(const Context& context, opt::Effects& effects, Retains& retains, mir::Function& function)
      : context_(context), effects_(effects), retains_(retains), function_(function) {}

  void hoist() {
    const std::vector<mir::BlockId> starts = opt::Loop::find_all(function_);
    if (starts.empty()) return;
    const mir::Usages usage = mir::count_usage(function_);
    find_borrowed_places();
    std::deque<opt::Loop> loops;
    for (const mir::BlockId start : starts) hoist_from(loops.emplace_back(context_, function_, start, usage));
    for (opt::Loop& loop : loops) loop.finish();
    mir::tidy_blocks(function_);
  }

  void remove_repeats() {
    using Unique = mir::SmallSet<uint32_t>;
    std::vector<Unique> states = mir::solve(
        function_, mir::Direction::kForward, Unique{},
        [&](mir::BlockId block, Unique& unique) {
          for (const mir::Statement& statement : function_.blocks[block].statements) step(statement, unique);
        },
        [](Unique& into, const Unique& from) { return into.intersect(from); });
    for (const mir::BlockId block : function_.blocks.ids()) {
      std::erase_if(function_.blocks[block].statements,
                    [&](const mir::Statement& one) { return step(one, states[block.index]); });
    }
  }

 private:
  TypeId type_of(const Place& place) const { return context_.program.type_of(function_, place); }

  // Returns whether the statement is a test that is known to pass.
  bool step(const mir::Statement& statement, mir::SmallSet<uint32_t>& unique) {
    const bool is_test = statement.op == Op::kUnshare && !mir::can_panic(context_.program, function_, statement);
    auto known = is_test ? std::ranges::find(places_, statement.places[0]) : places_.end();
    if (known != places_.end() && unique.contains(static_cast<uint32_t>(known - places_.begin()))) return true;
    if (!unique.empty()) {
      const Types retained = retains_.of(function_, statement);
      unique.erase_if([&](uint32_t index) {
        return retained.contains(type_of(places_[index])) || moves(statement, places_[index]);
      });
    }
    if (!is_test || is_watched(statement.places[0])) return false;
    if (known == places_.end() && places_.size() < kMostPlaces) known = &places_.emplace_back(statement.places[0]);
    if (known != places_.end()) unique.insert(static_cast<uint32_t>(known - places_.begin()));
    return false;
  }

  bool is_watched(const Place& place) {
    const std::vector<opt::LocationId> passed = effects_.locations(place);
    const auto is_written = [&](opt::LocationId location) { return effects_.of_drops().writes.contains(location); };
    return !passed.empty() && (retains_.by_drops(type_of(place)) || std::ranges::any_of(passed, is_written));
  }

  // Whether the place may hold another buffer afterwards.
  bool moves(const mir::Statement& statement, const Place& place) {
    const auto changes = [&](const mir::Step& step) {
      return step.position.local() &&
             (step.position == statement.result || effects_.may_write(statement, {step.position}));
    };
    const bool keeps_unique = statement.op == Op::kBuffer && statement.places[0] == place;
    return std::ranges::any_of(place.steps, changes) || (!keeps_unique && opt::may_replace(effects_, statement, place));
  }

  void find_borrowed_places() {
    const std::vector<const mir::Statement*> sources = mir::find_definitions(function_);
    std::vector<bool> is_borrowed(function_.locals.size());
    for (const mir::LocalId id : function_.locals.ids()) {
      const mir::Local& local = function_.locals[id];
      if (sources[id.index] == nullptr || (local.ownership != mir::Local::Ownership::kBorrowed && !local.is_view))
        continue;
      is_borrowed[id.index] = true;
      const mir::Statement& source = *sources[id.index];
      borrowed_from_[id] = source.op == Op::kRead ? source.places[0] : Place{source.operands[0]};
    }
    liveness_.emplace(function_, std::move(is_borrowed));
  }

  // A copy made earlier than it was would leave such a local pointing into the old buffer.
  bool is_borrowed_from(const opt::Loop& loop, const Place& place) {
    return std::ranges::any_of(liveness_->at_start(loop.before().end.targets[0]),
                               [&](mir::LocalId local) { return effects_.disturbs(place, borrowed_from_[local]); });
  }

  void hoist_from(opt::Loop& loop) {
    mir::Places hoisted;
    size_t tried = 0;
    for (mir::Block& block : loop.blocks()) {
      for (mir::Statement& statement : block.statements) {
        if (statement.op != Op::kUnshare || std::ranges::find(hoisted, statement.places[0]) != hoisted.end() ||
            ++tried > kMostPlaces)
          continue;
        const Place& place = statement.places[0];
        const auto is_index = [](const mir::Step& step) { return step.kind == mir::Step::Kind::kIndex; };
        if (!can_hoist(loop, place, hoisted)) continue;
        hoisted.push_back(place);
        if (std::ranges::none_of(place.steps, is_index)) {
          loop.add_unguarded(statement);
        } else {
          loop.add({.op = Op::kUnshare, .places = {loop.hoist(place)}, .span = statement.span});
        }
      }
    }
    for (mir::Block& block : hoisted.empty() ? std::span<mir::Block>() : loop.blocks()) {
      std::erase_if(block.statements, [&](const mir::Statement& one) {
        return one.op == Op::kUnshare && std::ranges::find(hoisted, one.places[0]) != hoisted.end();
      });
    }
  }

  bool can_hoist(const opt::Loop& loop, const Place& place, const mir::Places& hoisted) {
    for (size_t at = 0; at < place.steps.size(); at++) {
      if (place.steps[at].kind != mir::Step::Kind::kIndex) continue;
      const bool is_in_place =
          at < mir::object_depth(place) || context_.layouts.of(type_of(place.prefix(at))).shape == Shape::kArray;
      if (!loop.count() || place.steps[at].prechecked_by != loop.count()->counter) return false;
      if (!is_in_place && std::ranges::find(hoisted, place.prefix(at)) == hoisted.end()) return false;
    }
    if (is_watched(place) || !loop.is_stable(effects_, place) || is_borrowed_from(loop, place)) return false;
    return std::ranges::none_of(loop.blocks(), [&](const mir::Block& block) {
      return std::ranges::any_of(block.statements, [&](const mir::Statement& one) {
        const bool is_gone = one.op == Op::kUnshare && std::ranges::find(hoisted, one.places[0]) != hoisted.end();
        return !is_gone && retains_.of(function_, one).contains(type_of(place));
      });
    });
  }

  const Context& context_;
  opt::Effects& effects_;
  Retains& retains_;
  mir::Function& function_;
  mir::Places places_;
  HashMap<mir::LocalId, Place> borrowed_from_;
  std::optional<mir::Liveness> liveness_;
};

}  // namespace

void remove_unshares(const Context& context, opt::Effects& effects) {
  std::vector<mir::FunctionId> testers = context.program.reached;
  std::erase_if(testers, [&](mir::FunctionId id) { return !mir::has_op(context.program.functions[id], Op::kUnshare); });
  Retains retains(context, testers);
  for (const mir::FunctionId id : testers) {
    mir::Function& function = context.program.functions[id];
    UnshareRemover remover(context, effects, retains, function);
    remover.hoist();
    remover.remove_repeats();
    // Writing an item no longer needs an index that only its test used.
    opt::remove_dead_code(context, function);
  }
}

}  // namespace mic::rc
