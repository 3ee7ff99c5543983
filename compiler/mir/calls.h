// The call graph, and the calls that it does not show.
#pragma once

#include "mir/mir.h"
#include "support/graph.h"

namespace mic::mir {

// Its nodes are the indexes of FunctionIds. A function that the program does not reach has no edges.
Graph call_graph(const Program& program);
// Those of its components that have a cycle are the call graph's.
Components find_recursion(const Program& program);

// The runtime functions that can start a collection of cycles, which may run any `drop`.
inline constexpr std::string_view kCycleRoot = "mi_cycle_root", kCollectCycles = "mi_collect_cycles";
bool starts_collection(const Statement& statement);

// For each function, whether its task can be suspended inside it. The entry and a catcher wait on the C stack instead.
std::vector<bool> find_suspending(const Program& program);
// Whether the function starts a task or suspends one, which only a call of it does.
bool switches_tasks(const Program& program, const Function& function);

}  // namespace mic::mir
