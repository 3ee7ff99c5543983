// Builds sets of eight and of many thousand integers, and takes their unions, intersections and differences.
#include <cstdint>
#include <iostream>
#include <unordered_set>

constexpr int kElements = 1000000;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

using Set = std::unordered_set<int64_t>;

static Set draw(Random& random, int64_t size) {
  Set drawn;
  for (int64_t i = 0; i < size; i++) drawn.insert(random.below(2 * size) * 4096);
  return drawn;
}

static Set united(Set a, const Set& b) {
  a.insert(b.begin(), b.end());
  return a;
}

static Set selected(const Set& a, const Set& b, bool is_in_b) {
  Set kept;
  for (int64_t element : a) {
    if (b.contains(element) == is_in_b) kept.insert(element);
  }
  return kept;
}

int main() {
  Random random{13};
  for (int size : {8, 50000}) {
    size_t either = 0, both = 0, first_only = 0;
    for (int i = 0; i < kElements / size; i++) {
      const Set a = draw(random, size), b = draw(random, size);
      either += united(a, b).size();
      both += selected(a, b, true).size();
      first_only += selected(a, b, false).size();
    }
    std::cout << size << ": " << either << ' ' << both << ' ' << first_only << '\n';
  }
}
