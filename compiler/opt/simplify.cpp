#include "opt/passes.h"

namespace mic::opt {

bool simplify(const Context& context, mir::Function& function) {
  constexpr std::array kPasses{propagate_constants, propagate_copies, join_places, remove_dead_code, simplify_blocks};
  constexpr size_t kMostRounds = 10;
  size_t end = kPasses.size();
  for (size_t turn = 0; turn < std::min(end, kMostRounds * kPasses.size()); turn++) {
    if (kPasses[turn % kPasses.size()](context, function)) end = turn + 1 + kPasses.size();
  }
  return end > kPasses.size();
}

}  // namespace mic::opt
