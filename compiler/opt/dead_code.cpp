#include <ranges>

#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {

bool remove_dead_code(const Context& context, mir::Function& function) {
  mir::Usages usage = mir::count_usage(function);
  bool changed = false;
  const auto is_dead = [&](mir::Statement& statement) {
    if (!statement.result) return false;
    if (statement.op == mir::Op::kCopy && statement.operands[0] == statement.result) return true;
    const mir::Local& result = function.locals[statement.result];
    if (usage[statement.result.index].uses > 0 || (result.kind != mir::Local::Kind::kTemporary && function.is_users))
      return false;
    if (mir::is_removable(context.program, function, statement)) {
      return statement.op != mir::Op::kNew || !context.layouts.runs_drop(result.type);
    }
    const bool is_call =
        statement.op == mir::Op::kCall || (statement.op == mir::Op::kCallRuntime && !statement.is_pure);
    if (is_call && !context.layouts.of(result.type).is_managed) statement.result = {};
    return false;
  };
  // Backwards, so that one sweep removes a whole chain.
  for (mir::Block& block : std::views::reverse(function.blocks.values())) {
    auto kept = block.statements.rbegin();
    for (mir::Statement& statement : std::views::reverse(block.statements)) {
      if (is_dead(statement)) {
        mir::for_each_use(statement, [&](mir::LocalId local) { usage[local.index].uses--; });
        changed = true;
      } else if (mir::Statement& slot = *kept++; &slot != &statement) {
        slot = std::move(statement);
      }
    }
    block.statements.erase(block.statements.begin(), kept.base());
  }
  return changed;
}

}  // namespace mic::opt
