#include "mir/liveness.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::Op;

bool vacates(const mir::Program& program, const mir::Statement& statement) {
  const mir::Constant* value = statement.op == Op::kCopy ? program.constant(statement.operands[0]) : nullptr;
  return value != nullptr && value->kind == mir::Constant::Kind::kVacant;
}

// A variable that was certainly moved has nothing left to let go of.
void remove_after_moves(const mir::Program& program, mir::Function& function) {
  const auto step = [&](const mir::Statement& statement, mir::LocalSet& vacant) {
    for (const mir::Place& place : statement.places) {
      if (mir::writes_places(statement) && place.root.local()) vacant.erase(place.root.local());
    }
    if (statement.result) vacant.erase(statement.result);
    if (vacates(program, statement)) vacant.insert(statement.result);
  };
  std::vector<mir::LocalSet> states = mir::solve(
      function, mir::Direction::kForward, mir::LocalSet{},
      [&](mir::BlockId block, mir::LocalSet& vacant) {
        for (const mir::Statement& statement : function.blocks[block].statements) step(statement, vacant);
      },
      [](mir::LocalSet& into, const mir::LocalSet& from) { return into.intersect(from); });
  for (const mir::BlockId block : function.blocks.ids()) {
    std::erase_if(function.blocks[block].statements, [&](const mir::Statement& statement) {
      step(statement, states[block.index]);
      return statement.op == Op::kEndScope && states[block.index].contains(statement.places[0].root.local());
    });
  }
  const mir::Liveness liveness(function, std::vector<bool>(function.locals.size(), true));
  for (const mir::BlockId block : function.blocks.ids()) {
    mir::LocalSet live = liveness.before_end(block);
    std::vector<mir::Statement>& statements = function.blocks[block].statements;
    for (size_t at = statements.size(); at-- > 0;) {
      if (vacates(program, statements[at]) && !live.contains(statements[at].result)) {
        statements.erase(statements.begin() + static_cast<ptrdiff_t>(at));
      } else {
        liveness.step_back(statements[at], live);
      }
    }
  }
}

}  // namespace

bool resolve_scope_ends(const Context& context, mir::Function& function) {
  bool has_ends = false;
  for (mir::Block& block : function.blocks.values()) {
    if (std::ranges::count(block.statements, Op::kEndScope, &mir::Statement::op) == 0) continue;
    for (mir::Statement& statement : std::exchange(block.statements, {})) {
      if (statement.op != Op::kEndScope) {
        block.statements.push_back(std::move(statement));
        continue;
      }
      const mir::Place place = statement.places[0];
      const check::TypeId type = context.program.type_of(function, place);
      has_ends = true;
      if (place.root.constant() || !context.layouts.runs_drop(type)) continue;
      if (place.root.global()) {
        block.statements.push_back({.op = Op::kSetReady, .places = {place}, .span = statement.span});
        statement.op = Op::kWrite;
        statement.operands = {context.program.vacant(type)};
      }
      block.statements.push_back(std::move(statement));
    }
  }
  if (has_ends) remove_after_moves(context.program, function);
  return has_ends;
}

}  // namespace mic::opt
