// Places queens and permutes a list by recursion, undoing each step on the way back.
#include <cstdint>
#include <iostream>
#include <numeric>
#include <vector>

struct Board {
  std::vector<char> columns, rising, falling;
};

static void mark(Board& board, size_t row, size_t column, bool is_taken) {
  board.columns[column] = is_taken;
  board.rising[row + column] = is_taken;
  board.falling[row + board.columns.size() - column] = is_taken;
}

static int64_t count_queens(Board& board, size_t row) {
  const size_t size = board.columns.size();
  if (row == size) return 1;
  int64_t count = 0;
  for (size_t column = 0; column < size; column++) {
    if (board.columns[column] || board.rising[row + column] || board.falling[row + size - column]) continue;
    mark(board, row, column, true);
    count += count_queens(board, row + 1);
    mark(board, row, column, false);
  }
  return count;
}

// Counts the orders in which no two neighbours differ by one.
static int64_t count_orders(std::vector<int64_t>& items, size_t placed) {
  if (placed == items.size()) return 1;
  int64_t count = 0;
  for (size_t i = placed; i < items.size(); i++) {
    std::swap(items[placed], items[i]);
    const int64_t gap = placed > 0 ? items[placed] - items[placed - 1] : 0;
    if (gap != 1 && gap != -1) count += count_orders(items, placed + 1);
    std::swap(items[placed], items[i]);
  }
  return count;
}

int main() {
  for (size_t size = 8; size <= 12; size++) {
    const std::vector<char> diagonals(2 * size);
    Board board{std::vector<char>(size), diagonals, diagonals};
    std::vector<int64_t> items(size - 1);
    std::iota(items.begin(), items.end(), 1);
    std::cout << size << ": " << count_queens(board, 0) << ' ' << count_orders(items, 0) << '\n';
  }
}
