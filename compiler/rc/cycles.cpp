#include "rc/cycles.h"

#include <map>

#include "mir/calls.h"
#include "mir/walk.h"
#include "rc/closing_stores.h"

namespace mic::rc {
namespace {

using mir::Op;
using mir::Statement;

Statement runtime_call(std::string_view name, Span span, mir::Operands arguments = {}) {
  return {.op = Op::kCallRuntime, .operands = std::move(arguments), .index = intern(name).index, .span = span};
}

// The registration comes before the store, which may release the last other holder.
void add_registration(const opt::Context& context, mir::Function& function, const mir::Place& holder, Span span,
                      std::vector<Statement>& statements) {
  mir::Operand object = holder.root;
  if (!holder.steps.empty() || !object.local() || function.locals[object.local()].is_reference) {
    object = function.locals.add({.type = context.program.type_of(function, holder),
                                  .ownership = mir::Local::Ownership::kBorrowed,
                                  .lender = holder.root.local()});
    statements.push_back({.op = Op::kRead, .result = object.local(), .places = {holder}, .span = span});
  }
  statements.push_back(runtime_call(mir::kCycleRoot, span, {object}));
}

// The stores are those of one block.
void add_registrations(const opt::Context& context, std::span<const ClosingStore> stores) {
  mir::Function& function = context.program.functions[stores[0].function];
  std::vector<Statement>& statements = function.blocks[stores[0].block].statements;
  size_t at = 0;
  for (Statement& statement : std::exchange(statements, {})) {
    for (; !stores.empty() && stores[0].statement == at; stores = stores.subspan(1))
      add_registration(context, function, stores[0].holder, statement.span, statements);
    statements.push_back(std::move(statement));
    at++;
  }
}

// Keeps the collector from seeing a reference that holds no count.
class HeapKeeper {
 public:
  HeapKeeper(const opt::Context& context, const Cycles& cycles)
      : program_(context.program), cycles_(cycles), collects_(program_.functions.size()) {
    for (const mir::FunctionId id : program_.functions.ids()) {
      mir::for_each_statement(program_.functions[id], [&](const Statement& statement) {
        if (mir::starts_collection(statement)) collects_[id.index] = true;
      });
    }
    mark_predecessors(mir::call_graph(program_), collects_);
  }

  void run(mir::Function& function) const {
    // The library leaves gaps in a buffer while it calls back, as when sorting.
    const bool has_gaps = !function.is_users && std::ranges::any_of(function.locals.values(), [&](const auto& local) {
      return local.is_reference && cycles_.traced.contains(local.type);
    });
    for (mir::Block& block : function.blocks.values()) {
      for (const Statement& statement : std::exchange(block.statements, {})) {
        const bool must_pause = has_gaps && statement.callee() && collects_[statement.index];
        if (must_pause) block.statements.push_back(runtime_call("mi_pause_collector", statement.span));
        block.statements.push_back(statement);
        if (must_pause) block.statements.push_back(runtime_call("mi_resume_collector", statement.span));
        if (shows_stale_value(function, statement)) block.statements.push_back(emptying(program_, function, statement));
      }
    }
  }

 private:
  bool shows_stale_value(const mir::Function& function, const Statement& statement) const {
    if (!leaves_stale_value(statement) || !cycles_.traced.contains(program_.type_of(function, statement.result)))
      return false;
    const mir::LocalId root = mir::changed_local(statement.places[0]);
    return !root || function.locals[root].is_reference;
  }

  mir::Program& program_;
  const Cycles& cycles_;
  std::vector<bool> collects_;
};

bool ends_top_level(const mir::Program& program, const Statement& statement) {
  if (statement.op != Op::kWrite) return statement.op == Op::kEndScope || statement.op == Op::kSetReady;
  const mir::Constant* value = program.constant(statement.operands[0]);
  return statement.places[0].root.global() && value != nullptr && value->kind == mir::Constant::Kind::kVacant;
}

// Once while a `drop` can still use the top-level variables, and once for what those held.
void collect_at_exit(mir::Program& program) {
  for (mir::Block& block : program.functions[program.entry].blocks.values()) {
    if (block.end.kind != mir::Terminator::Kind::kReturn) continue;
    std::vector<Statement>& statements = block.statements;
    const Statement collection = runtime_call(mir::kCollectCycles, block.end.span);
    auto first = statements.end();
    while (first != statements.begin() && ends_top_level(program, first[-1])) --first;
    if (first != statements.end()) statements.insert(first, collection);
    statements.push_back(collection);
  }
}

}  // namespace

Statement emptying(mir::Program& program, const mir::Function& function, const Statement& take) {
  const mir::Operand nothing = program.vacant(program.type_of(function, take.result));
  return {.op = Op::kPut, .operands = {nothing}, .places = take.places, .span = take.span};
}

bool leaves_stale_value(const Statement& statement) {
  return statement.op == Op::kTake &&
         (statement.places[0].steps.empty() || !statement.places[0].steps.back().is_unique);
}

Cycles register_roots(const opt::Context& context) {
  mir::Program& program = context.program;
  const TypeGraph types(context);
  Cycles cycles;
  std::map<std::pair<mir::FunctionId, mir::BlockId>, std::vector<ClosingStore>> by_block;
  for (const ClosingStore& store : find_closing_stores(context, types)) {
    const mir::Function& function = program.functions[store.function];
    const check::TypeId holder = program.type_of(function, store.holder);
    cycles.stores.push_back({store.function, function.blocks[store.block].statements[store.statement].span, holder});
    for (const check::TypeId exact : context.layouts.classes_of(holder)) cycles.holders.insert(exact);
    by_block[{store.function, store.block}].push_back(store);
  }
  if (cycles.stores.empty()) return cycles;
  cycles.traced = types.types_reaching(cycles.holders);
  for (const auto& [where, stores] : by_block) add_registrations(context, stores);
  const HeapKeeper keeper(context, cycles);
  for (const mir::FunctionId id : program.reached) keeper.run(program.functions[id]);
  const auto runs_drop = [&](check::TypeId type) { return context.layouts.runs_drop(type); };
  if (program.entry && std::ranges::any_of(cycles.holders, runs_drop)) collect_at_exit(program);
  return cycles;
}

}  // namespace mic::rc
