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

}  // namespace mic::mir
