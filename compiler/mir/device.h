// The runtime calls that tell a thread of a `gpu fn` where it stands, and that make it wait for the others.
#pragma once

#include "mir/mir.h"
#include "support/names.h"

namespace mic::mir {

inline constexpr int kWarpSize = 32;
inline constexpr int kMostThreads = 1024;

// An axis follows each of the first four: "mi_thread_idx_x".
inline constexpr std::string_view kThreadIndex = "mi_thread_idx_", kBlockIndex = "mi_block_idx_",
                                  kBlockSize = "mi_block_dim_", kGridSize = "mi_grid_dim_", kLane = "mi_warp_lane_id",
                                  kBarrier = "mi_barrier", kShuffleDown = "mi_shuffle_down";

// Empty for any other statement.
inline std::string_view runtime_name(const Statement& statement) {
  return statement.op == Op::kCallRuntime ? text_of(NameId{statement.index}) : "";
}

inline size_t axis_of(std::string_view runtime_name) { return static_cast<size_t>(runtime_name.back() - 'x'); }

// Whether a launch gives the kernel a value for this parameter.
inline bool is_argument(const Local& parameter) { return parameter.space <= Local::Space::kBuffer; }

}  // namespace mic::mir
