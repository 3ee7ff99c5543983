// Strongly connected components.
#pragma once

#include <cstdint>
#include <vector>

namespace mic {

// The successors of each node.
using Graph = std::vector<std::vector<uint32_t>>;

struct Components {
  std::vector<uint32_t> of;     // For each node. An edge never leads to a higher number.
  std::vector<bool> has_cycle;  // For each component.

  bool is_on_cycle(uint32_t node) const { return has_cycle[of[node]]; }
};

Components find_components(const Graph& graph);

// Also marks each node from which a marked one can be reached.
void mark_predecessors(const Graph& graph, std::vector<bool>& is_marked);

}  // namespace mic
