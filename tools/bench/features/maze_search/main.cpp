// Searches small and large mazes breadth first: a queue of tuples and a grid of lists.
#include <cstdint>
#include <iostream>
#include <queue>
#include <vector>

constexpr int64_t kCells = 4000000;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

using Point = std::pair<int64_t, int64_t>;
using Walls = std::vector<std::vector<char>>;

static Walls make_walls(Random& random, int64_t size) {
  Walls walls;
  for (int64_t y = 0; y < size; y++) {
    std::vector<char> row;
    for (int64_t x = 0; x < size; x++) row.push_back(x + y > 4 && random.below(4) == 0);
    walls.push_back(std::move(row));
  }
  return walls;
}

static int64_t total_distance(const Walls& walls) {
  const int64_t size = std::ssize(walls);
  std::vector distances(size, std::vector<int64_t>(size, -1));
  std::queue<Point> frontier;
  int64_t total = 0;
  distances[0][0] = 0;
  for (frontier.emplace(0, 0); !frontier.empty(); frontier.pop()) {
    const auto [x, y] = frontier.front();
    total += distances[y][x];
    for (const auto& [dx, dy] : {Point{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
      const int64_t nx = x + dx, ny = y + dy;
      if (nx < 0 || ny < 0 || nx >= size || ny >= size) continue;
      if (walls[ny][nx] || distances[ny][nx] >= 0) continue;
      distances[ny][nx] = distances[y][x] + 1;
      frontier.emplace(nx, ny);
    }
  }
  return total;
}

int main() {
  Random random{11};
  for (int64_t size : {16, 1000}) {
    int64_t total = 0;
    for (int64_t i = 0; i < kCells / (size * size); i++) total += total_distance(make_walls(random, size));
    std::cout << size << ": " << total << '\n';
  }
}
