#include "support/graph.h"

#include <utility>

namespace mic {
namespace {

constexpr uint32_t kNoComponent = UINT32_MAX;

Graph reversed(const Graph& graph) {
  Graph predecessors(graph.size());
  for (uint32_t node = 0; node < graph.size(); node++) {
    for (const uint32_t next : graph[node]) predecessors[next].push_back(node);
  }
  return predecessors;
}

std::vector<uint32_t> postorder(const Graph& graph) {
  std::vector<uint32_t> order;
  std::vector<bool> is_seen(graph.size());
  std::vector<std::pair<uint32_t, bool>> pending;
  for (uint32_t node = 0; node < graph.size(); node++) pending.emplace_back(node, false);
  while (!pending.empty()) {
    const auto [node, is_finished] = pending.back();
    pending.pop_back();
    if (is_finished) order.push_back(node);
    if (is_seen[node]) continue;
    is_seen[node] = true;
    pending.emplace_back(node, true);
    for (const uint32_t next : graph[node]) pending.emplace_back(next, false);
  }
  return order;
}

}  // namespace

// Kosaraju's method.
Components find_components(const Graph& graph) {
  Components components{.of = std::vector<uint32_t>(graph.size(), kNoComponent)};
  for (std::vector<uint32_t> order = postorder(reversed(graph)); !order.empty(); order.pop_back()) {
    if (components.of[order.back()] != kNoComponent) continue;
    const auto number = static_cast<uint32_t>(components.has_cycle.size());
    components.has_cycle.push_back(false);
    components.of[order.back()] = number;
    for (std::vector<uint32_t> pending{order.back()}; !pending.empty();) {
      const uint32_t node = pending.back();
      pending.pop_back();
      for (const uint32_t next : graph[node]) {
        if (components.of[next] == number) components.has_cycle[number] = true;
        if (components.of[next] != kNoComponent) continue;
        components.of[next] = number;
        pending.push_back(next);
      }
    }
  }
  return components;
}

void mark_predecessors(const Graph& graph, std::vector<bool>& is_marked) {
  const Graph predecessors = reversed(graph);
  std::vector<uint32_t> pending;
  for (uint32_t node = 0; node < graph.size(); node++) {
    if (is_marked[node]) pending.push_back(node);
  }
  while (!pending.empty()) {
    const uint32_t node = pending.back();
    pending.pop_back();
    for (const uint32_t previous : predecessors[node]) {
      if (!is_marked[previous]) pending.push_back(previous);
      is_marked[previous] = true;
    }
  }
}

}  // namespace mic
