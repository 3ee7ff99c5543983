// Checked syntax to generic MIR, one function at a time and only on demand.
#pragma once

#include <deque>

#include "check/checker.h"
#include "mir/mir.h"

namespace mic::lower {

// Whether the caller passes the parameter's place rather than its value.
inline bool takes_place(const check::Variable& parameter) { return parameter.is_out || parameter.is_written_through; }

// The classes that a class or struct is made of, the furthest ancestor first.
std::vector<check::TypeId> class_chain(check::Program& checked, check::TypeId type);

class Bodies {
 public:
  Bodies(mir::Program& program, check::Checker& checker, Diagnostics& diagnostics);

  // Lowers every function of the user's that has no type error, and reports what the flow checks find.
  void lower_users_code(bool is_top_level_sound);
  // The top-level statements of every module, then `main`. Gives the exit status.
  const mir::Function& entry() const { return entry_; }
  const mir::Function& of(check::FunctionId function);
  // Leaves only its signature.
  void discard_blocks(check::FunctionId function);
  const std::deque<mir::Function>& lowered() const { return lowered_; }

  // What a lambda or nested function takes before its own parameters.
  std::vector<check::VariableId> captures_of(check::FunctionId function);

 private:
  friend class Lowerer;

  mir::GlobalId global_of(check::VariableId variable);
  // The value of a top-level constant that needs no code to run, or nothing.
  mir::ConstantId static_value(check::VariableId variable);
  mir::ConstantId static_value(ast::ExprId expr, check::TypeId type);
  mir::ConstantId static_aggregate(std::span<const ast::ExprId> parts, check::TypeId type);
  mir::ConstantId static_call(const check::Call& call, check::TypeId type);

  mir::Program& program_;
  check::Program& checked_;
  check::Checker& checker_;
  Diagnostics& diagnostics_;
  // Without any `drop`, when a value dies cannot be seen.
  bool has_drops_ = false;
  mir::Function entry_;
  std::deque<mir::Function> lowered_;
  SideTable<check::FunctionId, mir::Function*> body_of_;
  SideTable<check::VariableId, mir::GlobalId> globals_;
  HashMap<check::VariableId, mir::ConstantId> static_values_;
};

}  // namespace mic::lower
