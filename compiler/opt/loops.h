// What stays the same through a loop, and adding code before it.
#pragma once

#include <map>

#include "mir/walk.h"
#include "opt/effects.h"

namespace mic::opt {

// Whether the statement may replace or resize the buffer at `place`. Writing its items does neither.
bool may_replace(Effects& effects, const mir::Statement& statement, const mir::Place& place);

class Loop {
 public:
  // `for (; counter < end; counter++)`, where nothing else changes either.
  struct Count {
    mir::LocalId counter;
    mir::Operand end;
    bool is_inclusive = false;
  };

  // `before` is the block that the loop's terminator ends.
  Loop(const Context& context, mir::Function& function, mir::BlockId before, const mir::Usages& usage);

  // Those of the function, inner ones first.
  static std::vector<mir::BlockId> find_all(const mir::Function& function);

  std::span<mir::Block> blocks() const;
  mir::Block& before() const { return function_.blocks[before_]; }
  const std::optional<Count>& count() const { return count_; }
  // What a counted loop's counter starts from.
  mir::Operand first_value() const;
  // The statement in the loop that sets the local, if nothing else in the function does; else null.
  const mir::Statement* definition(mir::Operand operand) const;
  bool is_changed(mir::Operand operand) const { return operand.local() && changed_.contains(operand.local()); }
  bool is_set(mir::Operand operand) const { return operand.local() && definitions_.contains(operand.local()); }

  // Whether the integer is the same on every pass, and can be worked out beforehand.
  bool is_invariant(mir::Operand operand) const;
  // Whether the place is the same one on every pass, and its buffer stays.
  bool is_stable(Effects& effects, const mir::Place& place) const;

  // These add to the code that runs before the first pass, if there is one. Equal values give equal operands.
  mir::Operand hoist(mir::Operand invariant);
  mir::Place hoist(mir::Place stable);
  mir::Operand compute(ast::BinaryOp op, mir::Operand left, mir::Operand right);
  void add(mir::Statement statement);
  // Puts that code in place. Its blocks go last, so look at every loop first, and afterwards call tidy_blocks().
  void finish();
  // Adds a statement that is harmless even if there is no pass, at once.
  void add_unguarded(mir::Statement statement);

 private:
  void find_count();
  mir::Operand compute_once(mir::Statement statement);

  mir::Program& program_;
  mir::Function& function_;
  const mir::Usages& usage_;
  mir::BlockId before_;
  uint32_t first_;
  uint32_t last_;
  struct Definitions {
    mir::Statement statement;
    int count = 0;
  };
  HashMap<mir::LocalId, Definitions> definitions_;
  HashSet<mir::LocalId> changed_;
  std::optional<Count> count_;
  std::vector<mir::Statement> hoisted_;
  std::map<std::pair<check::TypeId, Int128>, mir::Operand> constants_;
};

// Removes the bounds checks that a loop's own range implies, and makes the rest once, beforehand, where nothing could
// tell the difference.
void hoist_bounds_checks(const Context& context, Effects& effects, mir::Function& function);

}  // namespace mic::opt
