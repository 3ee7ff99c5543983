// Updates fields deep inside structs that hold lists of structs that hold arrays.
#include <array>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

constexpr int kTicks = 2000;
constexpr int64_t kSize = 4096;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

struct Vector {
  int64_t x, y;
};

struct Unit {
  Vector at, speed;
  std::array<int64_t, 4> visits;
};

struct Team {
  std::string name;
  std::vector<Unit> units;
  int64_t score;
};

struct World {
  std::vector<Team> teams;
};

static World make_world(Random random) {
  World world;
  for (int t = 0; t < 20; t++) {
    std::vector<Unit> units;
    for (int u = 0; u < 5 + 100 * t; u++) {
      const Vector at{random.below(kSize), random.below(kSize)};
      const Vector speed{random.below(9) - 4, random.below(9) - 4};
      units.push_back({at, speed, {}});
    }
    world.teams.push_back({"team " + std::to_string(t), std::move(units), 0});
  }
  return world;
}

static Vector moved(Vector at, Vector speed) { return {at.x + speed.x, at.y + speed.y}; }

static void tick(World& world) {
  for (Team& team : world.teams) {
    for (Unit& unit : team.units) {
      const Vector at = moved(unit.at, unit.speed);
      if (at.x < 0 || at.x >= kSize) {
        unit.speed.x *= -1;
        team.score++;
      } else if (at.y < 0 || at.y >= kSize) {
        unit.speed.y *= -1;
      } else {
        unit.at = at;
        unit.visits[at.x * 4 / kSize]++;
      }
    }
  }
}

int main() {
  World world = make_world(Random{17});
  for (int i = 0; i < kTicks; i++) tick(world);
  int64_t hash = 0;
  for (const Team& team : world.teams) {
    hash += team.score + std::ssize(team.name);
    for (const Unit& unit : team.units) hash = (hash * 31 + unit.at.y + unit.visits[1]) % 1000000007;
  }
  std::cout << hash << '\n';
}
