#include "opt/passes.h"

namespace mic::opt {

bool simplify(const Context& context, mir::Function& function) {
  constexpr int kMostRounds = 10;
  int round = 0;
  for (bool changed = true; changed && round < kMostRounds; round++) {
    changed = false;
    for (const auto pass : {propagate_constants, propagate_copies, join_places, remove_dead_code, simplify_blocks}) {
      changed = pass(context, function) || changed;
    }
  }
  return round > 1;
}

}  // namespace mic::opt
