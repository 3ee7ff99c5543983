// Plays Life on an endless board: a set of cells, and a map of neighbour counts with struct keys.
#include <cstdint>
#include <iostream>
#include <unordered_map>
#include <unordered_set>

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

struct Cell {
  int64_t x, y;
  bool operator==(const Cell&) const = default;
};

template <>
struct std::hash<Cell> {
  size_t operator()(const Cell& cell) const noexcept { return cell.x * 1000003 + cell.y; }
};

static std::unordered_set<Cell> step(const std::unordered_set<Cell>& alive) {
  std::unordered_map<Cell, int64_t> neighbours;
  for (const Cell& cell : alive) {
    for (int dy = -1; dy <= 1; dy++) {
      for (int dx = -1; dx <= 1; dx++) {
        if (dx != 0 || dy != 0) neighbours[{cell.x + dx, cell.y + dy}]++;
      }
    }
  }
  std::unordered_set<Cell> next;
  for (const auto& [cell, count] : neighbours) {
    if (count == 3 || (count == 2 && alive.contains(cell))) next.insert(cell);
  }
  return next;
}

int main() {
  Random random{12};
  for (const auto& [size, steps] : {std::pair{40, 2000}, {400, 20}}) {
    std::unordered_set<Cell> alive;
    for (int i = 0; i < size * size / 2; i++) alive.insert({random.below(size), random.below(size)});
    size_t lives = 0;
    for (int i = 0; i < steps; i++) {
      alive = step(alive);
      lives += alive.size();
    }
    std::cout << size << ": " << lives << '\n';
  }
}
