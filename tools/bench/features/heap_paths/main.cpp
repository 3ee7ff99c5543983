// Finds shortest paths in a small and a large graph, with a generic binary heap.
#include <cstdint>
#include <iostream>
#include <optional>
#include <vector>

constexpr int kVisits = 600000;
constexpr int64_t kFar = 1000000000;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

struct Edge {
  int64_t to, cost;
  bool operator<(const Edge& other) const { return cost < other.cost; }
};

template <class T>
class Heap {
 public:
  void push(T item) {
    size_t at = items_.size();
    items_.push_back(item);
    for (; at > 0 && items_[at] < items_[(at - 1) / 2]; at = (at - 1) / 2) std::swap(items_[at], items_[(at - 1) / 2]);
  }

  std::optional<T> pop() {
    if (items_.empty()) return std::nullopt;
    std::swap(items_.front(), items_.back());
    const T least = items_.back();
    items_.pop_back();
    for (size_t at = 0, child; (child = 2 * at + 1) < items_.size(); at = child) {
      if (child + 1 < items_.size() && items_[child + 1] < items_[child]) child++;
      if (!(items_[child] < items_[at])) break;
      std::swap(items_[at], items_[child]);
    }
    return least;
  }

 private:
  std::vector<T> items_;
};

static int64_t total_distance(const std::vector<std::vector<Edge>>& graph, int64_t source) {
  std::vector<int64_t> distances(graph.size(), kFar);
  Heap<Edge> heap;
  int64_t total = 0;
  distances[source] = 0;
  heap.push({source, 0});
  while (const auto path = heap.pop()) {
    if (path->cost > distances[path->to]) continue;
    total += path->cost;
    for (const Edge& edge : graph[path->to]) {
      const int64_t cost = path->cost + edge.cost;
      if (cost < distances[edge.to]) {
        distances[edge.to] = cost;
        heap.push({edge.to, cost});
      }
    }
  }
  return total;
}

int main() {
  Random random{18};
  for (int nodes : {200, 100000}) {
    std::vector<std::vector<Edge>> graph(nodes);
    for (int i = 0; i < 5 * nodes; i++) {
      const int64_t start = random.below(nodes);
      graph[start].push_back({random.below(nodes), 1 + random.below(100)});
    }
    int64_t total = 0;
    for (int i = 0; i < kVisits / nodes; i++) total += total_distance(graph, random.below(nodes));
    std::cout << nodes << ": " << total << '\n';
  }
}
