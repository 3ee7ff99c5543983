// Multiplies small and large matrices that are lists of rows.
#include <cstdint>
#include <iostream>
#include <vector>

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

using Matrix = std::vector<std::vector<double>>;

// Each row sums to one, so that powers neither grow nor vanish.
static Matrix make_matrix(Random& random, int size) {
  Matrix rows(size, std::vector<double>(size));
  for (auto& row : rows) {
    for (int i = 0; i < 256; i++) row[random.below(size)] += 1.0 / 256.0;
  }
  return rows;
}

static Matrix multiply(const Matrix& a, const Matrix& b) {
  const size_t size = a.size();
  Matrix product(size, std::vector<double>(size));
  for (size_t i = 0; i < size; i++) {
    for (size_t k = 0; k < size; k++) {
      const double factor = a[i][k];
      for (size_t j = 0; j < size; j++) product[i][j] += factor * b[k][j];
    }
  }
  return product;
}

int main() {
  Random random{20};
  for (const auto& [size, steps] : {std::pair{4, 600000}, {300, 10}}) {
    const Matrix step = make_matrix(random, size);
    Matrix power = step;
    for (int i = 0; i < steps; i++) power = multiply(power, step);
    std::cout << size << ": " << int64_t(power[1][2] * 1e9) << '\n';
  }
}
