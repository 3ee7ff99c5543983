// A store can close a cycle only if the value's type can reach the holder's. Even then it cannot if nothing else holds
// the holder yet, or if the value is a new object that holds nothing of the kind.
#include "rc/closing_stores.h"

#include "mir/calls.h"
#include "mir/dataflow.h"
#include "mir/walk.h"

namespace mic::rc {
namespace {

using check::TypeId;
using mir::FunctionId;
using mir::LocalId;
using mir::Op;
using mir::Operand;
using mir::Place;
using mir::Statement;

// The operand that the statement itself puts at its place, unless that is a constant, which holds no object.
Operand stored_operand(const Statement& statement) {
  const bool is_push = statement.op == Op::kBuffer && statement.buffer_op() == mir::BufferOp::kPush;
  const bool stores = is_push || statement.op == Op::kWrite || statement.op == Op::kPut;
  return stores ? statement.operands[0].local() : LocalId{};
}

// The functions that can put something counted into a place that they are passed.
std::vector<bool> find_storers(const opt::Context& context) {
  const mir::Program& program = context.program;
  Graph passes_on(program.functions.size());
  std::vector<bool> stores(program.functions.size());
  for (const FunctionId id : program.reached) {
    const mir::Function& function = program.functions[id];
    const auto is_callers = [&](const Place& place) {
      return mir::changed_local(place) && function.locals[place.root.local()].is_reference;
    };
    mir::for_each_statement(function, [&](const Statement& statement) {
      if (std::ranges::none_of(statement.places, is_callers)) return;
      if (statement.callee()) passes_on[id.index].push_back(statement.index);
      const Operand value = stored_operand(statement);
      if (value && context.layouts.of(program.type_of(function, value)).is_managed) stores[id.index] = true;
    });
  }
  mark_predecessors(passes_on, stores);
  return stores;
}

// Of the objects that locals hold. Both sets shrink where paths meet.
struct Freshness {
  mir::SmallSet<LocalId> unshared;  // Only this function's locals hold it.
  mir::SmallSet<LocalId> leaves;    // It holds nothing that could lead back to its class.
};

// What an `init` does with `self`. Each claim holds until it is refuted.
struct Initialiser {
  bool starts_unshared = true;
  bool keeps_unshared = true;
  bool keeps_leaf = true;
};

class StoreFinder {
 public:
  StoreFinder(const opt::Context& context, const TypeGraph& types)
      : program_(context.program), layouts_(context.layouts), types_(types), storers_(find_storers(context)) {}

  std::vector<ClosingStore> run() {
    std::vector<FunctionId> functions = program_.reached;
    std::erase_if(functions, [&](FunctionId id) { return !is_concerned(program_.functions[id]); });
    for (const FunctionId id : functions) {
      const mir::Function& function = program_.functions[id];
      const check::TypeDeclId owner =
          function.source ? program_.checked.functions[function.source].owner : check::TypeDeclId{};
      if (owner && program_.checked.type_decls[owner].init == function.source) initialisers_[id] = {};
    }
    do {
      was_refuted_ = false;
      found_.clear();
      for (const FunctionId id : functions) visit(id);
    } while (was_refuted_);
    return std::move(found_);
  }

 private:
  bool is_concerned(const mir::Function& function) const {
    const auto is_on_cycle = [&](const mir::Local& local) { return types_.is_on_cycle(local.type); };
    bool passes_one = false;
    mir::for_each_statement(function, [&](const Statement& statement) {
      for (const Place& place : statement.places) passes_one |= types_.is_on_cycle(program_.type_of(function, place));
    });
    return passes_one || std::ranges::any_of(function.locals.values(), is_on_cycle);
  }

  void visit(FunctionId id) {
    id_ = id;
    function_ = &program_.functions[id];
    find_aliases();
    Freshness at_entry;
    if (initialisers_.contains(id) && initialisers_[id].starts_unshared) add_new(LocalId{0}, true, at_entry);
    is_settled_ = false;
    std::vector<Freshness> states = mir::solve(
        *function_, mir::Direction::kForward, at_entry,
        [&](mir::BlockId block, Freshness& state) { walk(block, state); },
        [](Freshness& into, const Freshness& from) {
          const bool lost_leaves = into.leaves.intersect(from.leaves);
          return into.unshared.intersect(from.unshared) || lost_leaves;
        });
    is_settled_ = true;
    for (const mir::BlockId block : function_->blocks.ids()) walk(block, states[block.index]);
  }

  // Gives each local that never changes the first local that held its value.
  void find_aliases() {
    const mir::Usages usage = mir::count_usage(*function_);
    originals_.assign(usage.size(), {});
    for (const LocalId id : function_->locals.ids()) originals_[id.index] = usage[id.index].is_fixed() ? id : LocalId{};
    mir::for_each_statement(*function_, [&](const Statement& statement) {
      const bool is_some = statement.op == Op::kVariant && layouts_.of(type_of(statement.result)).is_option;
      if (statement.op != Op::kCopy && statement.op != Op::kCast && !is_some) return;
      if (original(statement.result) && original(statement.operands[0]))
        originals_[statement.result.index] = original(statement.operands[0]);
    });
  }

  LocalId original(Operand operand) const { return operand.local() ? originals_[operand.index] : LocalId{}; }
  TypeId type_of(Operand operand) const { return program_.type_of(*function_, operand); }

  void refute(bool& claim, bool holds) {
    if (is_settled_ && !holds && std::exchange(claim, false)) was_refuted_ = true;
  }

  void add_new(LocalId object, bool is_leaf, Freshness& state) const {
    if (original(object) != object || !types_.is_on_cycle(type_of(object))) return;
    state.unshared.insert(object);
    state.leaves.erase(object);
    if (is_leaf) state.leaves.insert(object);
  }

  void share(Operand operand, Freshness& state) const {
    state.unshared.erase(original(operand));
    state.leaves.erase(original(operand));
  }

  void walk(mir::BlockId id, Freshness& state) {
    const mir::Block& block = function_->blocks[id];
    for (size_t at = 0; at < block.statements.size(); at++) {
      const Statement& statement = block.statements[at];
      const LocalId stored = original(stored_operand(statement));
      // `self` is a leaf only as far as its `init` goes.
      const bool stores_leaf = state.leaves.contains(stored) && stored.index >= function_->parameter_count;
      step(statement, state);
      for (const Place& place : statement.places) {
        const TypeId value = stored_type(statement, place);
        const size_t depth = mir::object_depth(place);
        if (!value || depth == 0 || !types_.leads_back(value, program_.type_before(*function_, place, depth - 1)))
          continue;
        const LocalId root = original(place.root);
        state.leaves.erase(root);
        const bool is_exempt = (depth == 1 && state.unshared.contains(root)) || (stores_leaf && stored != root);
        if (is_settled_ && !is_exempt) found_.push_back({id_, id, at, place.prefix(depth - 1)});
      }
    }
    if (block.end.kind != mir::Terminator::Kind::kReturn || !initialisers_.contains(id_)) return;
    refute(initialisers_[id_].keeps_unshared, state.unshared.contains(LocalId{0}) && !block.end.operand);
    refute(initialisers_[id_].keeps_leaf, state.leaves.contains(LocalId{0}));
  }

  TypeId stored_type(const Statement& statement, const Place& place) const {
    if (statement.callee()) return storers_[statement.index] ? program_.type_of(*function_, place) : TypeId{};
    return stored_operand(statement) ? type_of(stored_operand(statement)) : TypeId{};
  }

  void step(const Statement& statement, Freshness& state) {
    if (original(statement.result) && original(statement.result) != statement.result) return;
    const bool is_init = initialisers_.contains(statement.callee());
    for (const Operand operand : std::span(statement.operands).subspan(is_init ? 1 : 0)) share(operand, state);
    for (const Place& place : statement.places) {
      if (mir::object_depth(place) == 0 && statement.op != Op::kEndScope) share(place.root, state);
    }
    if (is_init) {
      Initialiser& callee = initialisers_[statement.callee()];
      const LocalId object = original(statement.operands[0]);
      refute(callee.starts_unshared, state.unshared.contains(object));
      if (!callee.keeps_unshared) share(object, state);
      if (!callee.keeps_leaf) state.leaves.erase(object);
    }
    if (statement.op != Op::kNew) return;
    const auto leads_back = [&](Operand part) {
      return part.local() && types_.leads_back(type_of(part), type_of(statement.result));
    };
    add_new(statement.result, std::ranges::none_of(statement.operands, leads_back), state);
  }

  const mir::Program& program_;
  mono::Layouts& layouts_;
  const TypeGraph& types_;
  const std::vector<bool> storers_;
  HashMap<FunctionId, Initialiser> initialisers_;
  std::vector<ClosingStore> found_;
  bool was_refuted_ = false;

  FunctionId id_;
  const mir::Function* function_ = nullptr;
  std::vector<LocalId> originals_;
  bool is_settled_ = false;  // The states are final.
};

}  // namespace

TypeGraph::TypeGraph(const opt::Context& context) : layouts_(context.layouts) {
  for (const TypeId exact : layouts_.classes()) node_of(exact);
  while (edges_.size() < types_.size()) {
    std::vector<uint32_t> held;
    for (const TypeId part : layouts_.held_types(types_[edges_.size()])) held.push_back(node_of(part));
    edges_.push_back(std::move(held));
  }
  components_ = find_components(edges_);
}

uint32_t TypeGraph::node_of(TypeId type) {
  const auto [found, is_new] = nodes_.try_emplace(type, static_cast<uint32_t>(types_.size()));
  if (is_new) types_.push_back(type);
  return found->second;
}

// A class holds the types of its fields, so a value that reaches it lies in its component.
bool TypeGraph::leads_back(TypeId value, TypeId holder) const {
  return is_on_cycle(value) && std::ranges::any_of(layouts_.classes_of(holder), [&](TypeId exact) {
           return components_.of[nodes_.at(exact)] == components_.of[nodes_.at(value)];
         });
}

bool TypeGraph::is_on_cycle(TypeId type) const {
  const auto found = nodes_.find(type);
  return found != nodes_.end() && components_.is_on_cycle(found->second);
}

HashSet<TypeId> TypeGraph::types_reaching(const HashSet<TypeId>& classes) const {
  std::vector<bool> reaches(types_.size());
  for (const TypeId exact : classes) reaches[nodes_.at(exact)] = true;
  mark_predecessors(edges_, reaches);
  HashSet<TypeId> types;
  for (size_t node = 0; node < types_.size(); node++) {
    if (reaches[node]) types.insert(types_[node]);
  }
  return types;
}

std::vector<ClosingStore> find_closing_stores(const opt::Context& context, const TypeGraph& types) {
  return types.has_cycles() ? StoreFinder(context, types).run() : std::vector<ClosingStore>();
}

}  // namespace mic::rc
