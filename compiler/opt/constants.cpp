#include "mir/fold.h"
#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {

bool propagate_constants(const Context& context, mir::Function& function) {
  const std::vector<mir::Usage> usage = mir::count_usage(function);
  std::vector<mir::Operand> values(function.locals.size());
  bool changed = false;
  const auto replace = [&](mir::Operand& operand) {
    if (!operand.local() || !values[operand.index]) return;
    operand = values[operand.index];
    changed = true;
  };
  // A temporary is defined before its uses in the order of the blocks.
  for (mir::Block& block : function.blocks.values()) {
    for (mir::Statement& statement : block.statements) {
      if (statement.op != mir::Op::kEndScope) mir::for_each_operand(statement, replace);
      if (!statement.result) continue;
      if (const mir::ConstantId folded = mir::fold(context.program, function, statement)) {
        statement = {.op = mir::Op::kCopy, .result = statement.result, .operands = {folded}, .span = statement.span};
        changed = true;
      }
      const bool is_temporary = function.locals[statement.result].kind == mir::Local::Kind::kTemporary;
      if (statement.op == mir::Op::kCopy && statement.operands[0].constant() && is_temporary &&
          usage[statement.result.index].is_fixed()) {
        values[statement.result.index] = statement.operands[0];
      }
    }
    replace(block.end.operand);
  }
  return changed;
}

}  // namespace mic::opt
