#include "emit/c_order.h"

#include <algorithm>

namespace mic::emit::c {
namespace {

using Kind = Expr::Kind;

// Of working out where a place is, without reading it.
Effects effects_of_place(const Expr* place) {
  if (place->kind == Kind::kVariable || place->kind == Kind::kAtom) return 0;
  if (place->kind == Kind::kMember) return effects_of_place(place->operands[0]);
  if (place->kind == Kind::kDeref) return effects_of(place->operands[0]);
  if (place->kind != Kind::kIndex || place->effects != 0) return effects_of(place);
  return effects_of_place(place->operands[0]) | effects_of(place->operands[1]);
}

bool disturbs(Effects first, Effects second) {
  return ((first & kWrites) != 0 && (second & ~(kMoves | kFrees)) != 0) ||
         ((first & kReachesOutside) != 0 && (second & (kReachesOutside | kPanics)) != 0);
}

}  // namespace

Effects effects_of(const Expr* expr) {
  if (expr->kind == Kind::kAddress) return effects_of_place(expr->operands[0]);
  Effects effects = expr->variable != nullptr && expr->variable->is_exposed ? kReads : 0;
  for (const Expr* operand : expr->operands) effects |= effects_of(operand);
  // Nothing else can see a value that is made and freed within one expression.
  if ((expr->effects & kFrees) != 0 && (effects & kMoves) != 0) effects |= kWrites;
  return effects | expr->effects;
}

bool conflict(Effects first, Effects second) { return disturbs(first, second) || disturbs(second, first); }

bool is_same(const Expr* first, const Expr* second) {
  return first->kind == second->kind && first->text == second->text && first->variable == second->variable &&
         std::ranges::equal(first->operands, second->operands, is_same);
}

bool can_drop(const Expr* expr) {
  if (expr->kind == Kind::kAtom) return expr->text[0] >= '0' && expr->text[0] <= '9';
  return expr->kind != Kind::kCall && std::ranges::all_of(expr->operands, can_drop);
}

void add_reads(const Expr* expr, int count) {
  if (expr->variable != nullptr) expr->variable->reads += static_cast<uint32_t>(count);
  for (const Expr* operand : expr->operands) add_reads(operand, count);
}

Site find_use(Expr*& expr, const Variable* variable) {
  if (expr->variable == variable) return {&expr};
  for (size_t at = 0; at < expr->operands.size(); at++) {
    Site site = find_use(expr->operands[at], variable);
    if (site.slot == nullptr) continue;
    if (expr->is_logical() || expr->kind == Kind::kTernary) {
      if (at > 0) site = {site.slot, static_cast<Effects>(site.beside | effects_of(expr->operands[0])), true};
      return site;
    }
    for (size_t other = 0; other < expr->operands.size(); other++) {
      const bool is_target = other == 0 && expr->kind == Kind::kAssign && expr->is("=");
      if (other != at)
        site.beside |= is_target ? effects_of_place(expr->operands[0]) : effects_of(expr->operands[other]);
    }
    return site;
  }
  return {};
}

bool must_follow(const Stmt& statement, Expr* value, Effects effects) {
  Effects others = effects_of(statement.expr);
  if (statement.expr->kind >= Kind::kAssign) {
    const Variable* target = storage_of(statement.expr->operands[0]);
    if (target != nullptr && find_use(value, target).slot != nullptr) return true;
    // A view may point into a variable that is pinned.
    if (target == nullptr || target->is_exposed || target->is_pinned) others |= kWrites;
    // What the statement reads, the value may be about to change or free.
    if ((effects & kWrites) != 0) return true;
  }
  return conflict(effects, others) || (effects & others & kPanics) != 0;
}

}  // namespace mic::emit::c
