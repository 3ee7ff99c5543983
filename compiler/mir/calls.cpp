#include "mir/calls.h"

#include "mir/walk.h"

namespace mic::mir {

namespace {

Graph calls_from(const Program& program, bool only_towards_cycles) {
  Graph graph(program.functions.size());
  for (const FunctionId id : program.reached) {
    if (only_towards_cycles && !program.leads_to_cycle[id.index]) continue;
    for_each_statement(program.functions[id], [&](const Statement& statement) {
      if (statement.callee()) graph[id.index].push_back(statement.index);
    });
  }
  return graph;
}

}  // namespace

Graph call_graph(const Program& program) { return calls_from(program, false); }

Components find_recursion(const Program& program) { return find_components(calls_from(program, true)); }

bool starts_collection(const Statement& statement) {
  if (statement.op != Op::kCallRuntime) return false;
  const std::string_view name = text_of(NameId{statement.index});
  return name == kCycleRoot || name == kCollectCycles;
}

std::vector<bool> find_suspending(const Program& program) {
  using Role = Function::Role;
  std::vector<bool> suspends;
  for (const Function& function : program.functions.values()) suspends.push_back(function.role == Role::kSuspend);
  if (std::ranges::find(suspends, true) == suspends.end()) return suspends;
  Graph graph = call_graph(program);
  for (const FunctionId id : program.functions.ids()) {
    const Role role = program.functions[id].role;
    if (role == Role::kEntry || role == Role::kCatcher || role == Role::kTask) graph[id.index].clear();
  }
  mark_predecessors(graph, suspends);
  return suspends;
}

bool switches_tasks(const Program& program, const Function& function) {
  bool switches = function.role == Function::Role::kTask || function.role == Function::Role::kSuspend;
  for_each_statement(function, [&](const Statement& statement) {
    switches |= statement.callee() && program.functions[statement.callee()].role == Function::Role::kSuspend;
  });
  return switches;
}

}  // namespace mic::mir
