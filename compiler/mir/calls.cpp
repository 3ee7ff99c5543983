#include "mir/calls.h"

#include "mir/walk.h"

namespace mic::mir {

Graph call_graph(const Program& program) {
  Graph graph(program.functions.size());
  for (const FunctionId id : callees_first(program)) {
    for_each_statement(program.functions[id], [&](const Statement& statement) {
      if (statement.callee()) graph[id.index].push_back(statement.index);
    });
  }
  return graph;
}

bool starts_collection(const Statement& statement) {
  if (statement.op != Op::kCallRuntime) return false;
  const std::string_view name = text_of(NameId{statement.index});
  return name == kCycleRoot || name == kCollectCycles;
}

}  // namespace mic::mir
