#include "emit/c_tree.h"

#include <array>
#include <string_view>

namespace mic::emit::c {

using Kind = Expr::Kind;

Expr* Tree::call(std::string name, std::vector<Expr*> arguments, Effects effects) {
  return expr({.kind = Kind::kCall, .text = std::move(name), .operands = std::move(arguments), .effects = effects});
}

Expr* Tree::member(Expr* base, std::string name) {
  return expr({.kind = Kind::kMember, .text = std::move(name), .operands = {base}});
}

Expr* Tree::deref(Expr* pointer) { return expr({.kind = Kind::kDeref, .operands = {pointer}, .effects = kReads}); }

Expr* Tree::address(Expr* place, bool may_change) {
  if (Variable* storage = storage_of(place)) {
    storage->is_pinned = true;
    storage->is_exposed |= may_change;
  }
  return place->kind == Kind::kDeref ? place->operands[0] : expr({.kind = Kind::kAddress, .operands = {place}});
}

Expr* Tree::cast(std::string type, Expr* value) {
  return expr({.kind = Kind::kCast, .text = std::move(type), .operands = {value}});
}

Expr* Tree::widen(std::string type, Expr* value) {
  return expr({.kind = Kind::kWiden, .text = std::move(type), .operands = {value}});
}

Expr* Tree::binary(std::string op, Expr* left, Expr* right) {
  return expr({.kind = Kind::kBinary, .text = std::move(op), .operands = {left, right}});
}

Expr* Tree::negation(Expr* condition) {
  if (condition->kind == Kind::kUnary && condition->text == "!") return condition->operands[0];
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
  return stmt({.expr = expr({.kind = Kind::kAssign, .text = "=", .operands = {place, value}})});
}

Variable* storage_of(const Expr* place) {
  // An element that is read from memory lies behind a pointer, not in the variable.
  while (place->kind == Kind::kMember || (place->kind == Kind::kIndex && place->effects == 0))
    place = place->operands[0];
  return place->variable;
}

Variable* assigned_variable(const Stmt& statement) {
  const bool is_assignment =
      statement.kind == Stmt::Kind::kExpr && statement.expr->kind == Kind::kAssign && statement.expr->text == "=";
  return is_assignment ? statement.expr->operands[0]->variable : nullptr;
}

bool ends_in_jump(const Block& block) {
  if (block.empty()) return false;
  const Stmt& last = *block.back();
  return last.never_returns || (last.kind >= Stmt::Kind::kReturn && last.kind <= Stmt::Kind::kGoto);
}

}  // namespace mic::emit::c
