#include "mir/fold.h"
#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {

bool simplify_blocks(const Context& context, mir::Function& function) {
  bool changed = false;
  for (mir::Block& block : function.blocks.values()) {
    mir::Terminator& end = block.end;
    if (end.kind != mir::Terminator::Kind::kBranch && end.kind != mir::Terminator::Kind::kSwitch) continue;
    const auto does_nothing = [&](mir::BlockId id) {
      const mir::Block& arm = function.blocks[id];
      return arm.statements.empty() && arm.end.kind == mir::Terminator::Kind::kJump && arm.end.targets[0] == end.exit;
    };
    const std::optional<size_t> decided = mir::decided_target(context.program, end);
    if (!decided && !std::ranges::all_of(end.targets, does_nothing)) continue;
    mir::take_only(end, decided.value_or(0));
    changed = true;
  }
  if (changed) mir::tidy_blocks(function);
  return changed;
}

}  // namespace mic::opt
