#include "emit/c_tree.h"

#include <array>
#include <string_view>

namespace mic::emit::c {

using Kind = Expr::Kind;

Expr* Tree::node(Kind kind, std::string_view text, std::span<Expr* const> operands, Effects effects) {
  Expr& made = exprs_.emplace_back();
  made.kind = kind;
  // Most are operators, for which a call to copy them is dear.
  text.size() == 1 ? made.text.push_back(text[0]) : void(made.text.append(text));
  for (Expr* operand : operands) made.operands.push_back(operand);
  made.effects = effects;
  return &made;
}

Expr* Tree::use(Variable* variable) {
  Expr& name = exprs_.emplace_back();
  name.kind = Kind::kVariable;
  name.variable = variable;
  return &name;
}

Stmt* Tree::stmt(Stmt&& stmt) {
  if (!stmt.span) stmt.span = span;
  return &stmts_.emplace_back(std::move(stmt));
}

Expr* Tree::address(Expr* place, bool may_change) {
  if (Variable* storage = storage_of(place)) {
    storage->is_pinned = true;
    storage->is_exposed |= may_change;
  }
  return place->kind == Kind::kDeref ? place->operands[0] : expr({.kind = Kind::kAddress, .operands = {place}});
}

Expr* Tree::negation(Expr* condition) {
  if (condition->kind == Kind::kUnary && condition->is("!")) return condition->operands[0];
  constexpr std::array<std::string_view, 6> kOpposites{"==", "!=", "<", ">=", ">", "<="};
  for (size_t at = 0; condition->kind == Kind::kBinary && at < (condition->is_unordered ? 2 : kOpposites.size());
       at++) {
    if (condition->text != kOpposites[at]) continue;
    Expr opposite = *condition;
    opposite.text = kOpposites[at ^ 1U];
    return expr(std::move(opposite));
  }
  return expr({.kind = Kind::kUnary, .text = "!", .operands = {condition}});
}

Stmt* Tree::assign(Expr* place, Expr* value) {
  if (Variable* storage = storage_of(place); storage != nullptr && place->kind != Kind::kVariable)
    storage->is_pinned = true;
  Stmt& made = stmts_.emplace_back();
  made.expr = node(Kind::kAssign, "=", std::array{place, value});
  made.span = span;
  return &made;
}

Variable* storage_of(const Expr* place) {
  // An element that is read from memory lies behind a pointer, not in the variable.
  while (place->kind == Kind::kMember || (place->kind == Kind::kIndex && place->effects == 0))
    place = place->operands[0];
  return place->variable;
}

bool ends_in_jump(const Block& block) {
  if (block.empty()) return false;
  const Stmt& last = *block.back();
  return last.never_returns || (last.kind >= Stmt::Kind::kReturn && last.kind <= Stmt::Kind::kContinue);
}

}  // namespace mic::emit::c
