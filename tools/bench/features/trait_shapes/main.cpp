// Calls methods of a trait on a mixed list of objects, and replaces some of them in each round.
#include <cstdint>
#include <iostream>
#include <memory>
#include <vector>

constexpr int kVisits = 12000000;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

struct Shape {
  virtual ~Shape() = default;
  virtual int64_t area() const = 0;
  virtual bool covers(int64_t x, int64_t y) const = 0;
  virtual std::unique_ptr<Shape> grown() const = 0;
};

struct Square final : Shape {
  int64_t side;
  explicit Square(int64_t side) : side(side) {}
  int64_t area() const override { return side * side; }
  bool covers(int64_t x, int64_t y) const override { return x < side && y < side; }
  std::unique_ptr<Shape> grown() const override;
};

struct Disc final : Shape {
  int64_t radius;
  explicit Disc(int64_t radius) : radius(radius) {}
  int64_t area() const override { return radius * radius * 355 / 113; }
  bool covers(int64_t x, int64_t y) const override { return x * x + y * y < radius * radius; }
  std::unique_ptr<Shape> grown() const override { return std::make_unique<Square>(radius % 100 + 1); }
};

struct Strip final : Shape {
  int64_t width, height;
  Strip(int64_t width, int64_t height) : width(width), height(height) {}
  int64_t area() const override { return width * height; }
  bool covers(int64_t x, int64_t y) const override { return x < width && y < height; }
  std::unique_ptr<Shape> grown() const override { return std::make_unique<Disc>((width + height) / 2); }
};

std::unique_ptr<Shape> Square::grown() const { return std::make_unique<Strip>(side + 1, side); }

int main() {
  Random random{15};
  for (int count : {100, 100000}) {
    std::vector<std::unique_ptr<Shape>> shapes;
    for (int i = 0; i < count; i++) shapes.push_back(std::make_unique<Square>(random.below(100)));
    int64_t total = 0;
    for (int round = 0; round < kVisits / count; round++) {
      for (int i = 0; i < count / 10; i++) {
        auto& shape = shapes[random.below(count)];
        shape = shape->grown();
      }
      const int64_t x = random.below(100), y = random.below(100);
      for (const auto& shape : shapes) {
        if (shape->covers(x, y)) total += shape->area();
      }
    }
    std::cout << count << ": " << total << '\n';
  }
}
