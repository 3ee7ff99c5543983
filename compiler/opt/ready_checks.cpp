#include "mir/walk.h"
#include "opt/effects.h"

namespace mic::opt {

void remove_ready_checks(const Context& context, Effects& effects) {
  using mir::Op;
  mir::Program& program = context.program;
  if (program.globals.size() == 0) return;
  const mir::Function& entry = program.functions[program.entry];
  std::vector<bool> is_needed(program.globals.size());
  std::vector<bool> was_set(program.globals.size());
  Locations checked_so_far = effects.of_drops().reads;
  mir::for_each_statement(entry, [&](const mir::Statement& statement) {
    if (statement.callee()) checked_so_far.unite(effects.of(statement.callee()).reads);
    if (statement.op != Op::kSetReady && statement.op != Op::kCheckReady) return;
    const mir::GlobalId global = statement.places[0].root.global();
    const LocationId flag = effects.readiness(global);
    if (statement.op == Op::kCheckReady) return checked_so_far.insert(flag);
    const bool is_first = statement.index == 1 && !was_set[global.index];
    was_set[global.index] = true;
    if ((is_first ? checked_so_far : effects.of(program.entry).reads).contains(flag)) is_needed[global.index] = true;
  });
  for (mir::Function& function : program.functions.values()) {
    for (mir::Block& block : function.blocks.values()) {
      std::erase_if(block.statements, [&](const mir::Statement& statement) {
        if (statement.op != Op::kSetReady && statement.op != Op::kCheckReady) return false;
        return !is_needed[statement.places[0].root.index] && was_set[statement.places[0].root.index];
      });
    }
  }
}

}  // namespace mic::opt
