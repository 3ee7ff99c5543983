// Divides the body of a `gpu fn` into what a block does once, and phases that each of its threads runs.
//
// The checker has proved that all threads of a block reach each barrier together. So the loops and choices around a
// barrier belong to the block, with the arithmetic that steers them, and the code between two barriers is a phase.
#pragma once

#include "gpu/outline.h"

namespace mic::gpu {

struct Plan {
  struct Item {
    Nodes phase;                          // Empty for what the block does once:
    Node once;                            // without its arms,
    std::vector<std::vector<Item>> arms;  // which are here.
  };
  enum class Home : uint8_t {
    kPhase,       // One phase uses it.
    kBlock,       // It is the same for all threads.
    kRecomputed,  // Each phase works it out again, from the thread's position.
    kSaved,       // Each thread's value waits in an array between phases.
  };

  std::vector<Item> items;
  std::vector<Home> homes;  // By local.
};

// A shuffle becomes this call between two barriers. Its first operand is to be read as another thread saved it.
inline constexpr std::string_view kLaneRead = "mi_lane_read";

Plan plan_phases(const mir::Program& program, mir::Function& kernel);

}  // namespace mic::gpu
