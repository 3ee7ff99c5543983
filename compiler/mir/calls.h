// The call graph.
#pragma once

#include "mir/mir.h"
#include "support/graph.h"

namespace mic::mir {

// Its nodes are the indexes of FunctionIds. A function that the program does not reach has no edges.
Graph call_graph(const Program& program);

}  // namespace mic::mir
