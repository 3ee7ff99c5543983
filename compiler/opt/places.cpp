#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::Op;

bool is_checked(const mir::Place& place) { return std::ranges::any_of(place.steps, &mir::Step::is_checked); }

// Whether a read can be put off until after the statement.
bool can_pass(const mir::Program& program, const mir::Function& function, const mir::Statement& read,
              const mir::Statement& other) {
  bool is_redefined = false;
  mir::for_each_use(read, [&](mir::LocalId local) { is_redefined |= local == other.result; });
  return !is_redefined && mir::is_removable(program, function, other);
}

}  // namespace

bool join_places(const Context& context, mir::Function& function) {
  constexpr size_t kFurthest = 4;
  if (!mir::has_op(function, Op::kRead)) return false;
  const mir::Usages usage = mir::count_usage(function);
  bool changed = false;
  for (mir::Block& block : function.blocks.values()) {
    std::vector<mir::Statement>& statements = block.statements;
    for (size_t at = 0; at < statements.size(); at++) {
      const mir::Statement& read = statements[at];
      if (read.op != Op::kRead || function.locals[read.result].kind != mir::Local::Kind::kTemporary ||
          !usage[read.result.index].is_fixed())
        continue;
      const uint32_t uses = usage[read.result.index].uses;
      std::vector<mir::Place*> users;
      for (size_t next = at + 1; next < statements.size() && next <= at + kFurthest * uses && users.size() < uses;
           next++) {
        mir::Statement& user = statements[next];
        const bool is_reader = user.op == Op::kRead || user.op == Op::kLength || user.op == Op::kIsCase;
        if (is_reader && user.places[0].root == read.result) users.push_back(user.places.data());
        if (!can_pass(context.program, function, read, user)) break;
      }
      if (uses == 0 || users.size() != uses || (uses > 1 && is_checked(read.places[0]))) continue;
      for (mir::Place* place : users) {
        place->root = read.places[0].root;
        place->steps.insert(place->steps.begin(), read.places[0].steps.begin(), read.places[0].steps.end());
      }
      // With no check left to make, it is dead code.
      for (mir::Step& step : statements[at].places[0].steps) step.is_checked = false;
      changed = true;
    }
  }
  return changed;
}

}  // namespace mic::opt
