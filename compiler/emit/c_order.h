// When one C expression may be worked out later than it stands, or beside another.
#pragma once

#include "emit/c_tree.h"

namespace mic::emit::c {

// Its own and its operands'.
Effects effects_of(const Expr* expr);
bool conflict(Effects first, Effects second);
bool is_same(const Expr* first, const Expr* second);
// Whether leaving it out loses no effect, and leaves no definition in the file unused.
bool can_drop(const Expr* expr);
// For when there are `count` more copies of the expression.
void add_reads(const Expr* expr, int count);

// Where a variable is read in an expression, and what else may run before or beside that.
struct Site {
  Expr** slot = nullptr;
  Effects beside = 0;
  bool is_conditional = false;
};
Site find_use(Expr*& expr, const Variable* variable);

// Whether `value`, which has these effects, has to be worked out before the statement's own expression.
bool must_follow(const Stmt& statement, Expr* value, Effects effects);

}  // namespace mic::emit::c
