// Removes the variables that only stand for another, or for a part of one.
#include <algorithm>
#include <span>

#include "emit/c_order.h"

namespace mic::emit::c {
namespace {

using Kind = Expr::Kind;
using Form = Stmt::Kind;

// Every read follows its one assignment, or the start of the function.
bool is_fixed(const Variable& variable) {
  return !variable.is_exposed && variable.writes == (variable.is_parameter ? 0 : 1);
}

bool can_go(const Variable* variable) {
  return variable != nullptr && !variable->is_parameter && !variable->is_pinned && is_fixed(*variable);
}

// Counts reads and writes, and notes where each variable is in use.
class Surveyor {
 public:
  void walk(const Block& block, const Stmt* loop) {
    for (Stmt* statement : block) {
      statement->position = ++position_;
      if (statement->expr != nullptr) walk(statement->expr, loop);
      Variable* released = statement->is_release ? statement->expr->operands[0]->variable : nullptr;
      if (released != nullptr) released->first_release = std::min(released->first_release, position_);
      for_each_block(*statement,
                     [&](const Block& inner) { walk(inner, statement->kind == Form::kLoop ? statement : loop); });
      statement->last_position = position_;
    }
  }

 private:
  void walk(const Expr* expr, const Stmt* loop) const {
    if (Variable* variable = expr->variable) {
      variable->reads++;
      if (variable->first_use == 0) variable->loop = loop;
      if (variable->first_use == 0) variable->first_use = position_;
      for (; variable != nullptr; variable = variable->lender) variable->last_use = position_;
    }
    for (const Expr* operand : expr->operands) walk(operand, loop);
    if (Variable* target = expr->kind == Kind::kAssign ? storage_of(expr->operands[0]) : nullptr) {
      target->reads--;
      target->writes++;
    }
  }

  uint32_t position_ = 0;
};

class Merger {
 public:
  void run(Tree& tree) {
    walk(tree.body, nullptr);
    for (Variable& variable : tree.variables) {
      variable.lender = survivor(variable.lender);
      if (variable.lender == &variable) variable.lender = nullptr;
    }
  }

 private:
  static Variable* survivor(Variable* variable) {
    const Expr* value = variable != nullptr ? variable->stand_in : nullptr;
    if (value == nullptr) return variable;
    return value->kind == Kind::kAddress ? holder_of(value->operands[0]) : storage_of(value);
  }

  static void replace(Expr* expr) {
    for (Expr* operand : expr->operands) replace(operand);
    if (expr->variable == nullptr || expr->variable->stand_in == nullptr) return;
    const Effects use = expr->effects;
    *expr = *expr->variable->stand_in;
    expr->effects = use;
  }

  void walk(Block& block, const Stmt* loop) {
    std::erase_if(block, [&](Stmt* statement) {
      if (statement->expr != nullptr && has_removed_) replace(statement->expr);
      for_each_block(*statement, [&](Block& inner) { walk(inner, statement->kind == Form::kLoop ? statement : loop); });
      Variable* copy = assigned_variable(*statement);
      if (copy == nullptr || copy->is_parameter) return false;
      Expr* value = statement->expr->operands[1];
      const bool is_gone =
          value->variable != nullptr ? merge(*copy, *value->variable, *statement, loop) : forward_member(*copy, value);
      if (is_gone) copy->stand_in = value;
      has_removed_ |= is_gone;
      return is_gone;
    });
  }

  // Makes one variable of a temporary and another, if neither changes or the one ends where the other begins.
  static bool merge(const Variable& copy, Variable& original, const Stmt& statement, const Stmt* loop) {
    const bool takes_over = original.is_temporary && !original.is_parameter && original.loop == loop &&
                            original.last_use == statement.position && copy.first_use == statement.position &&
                            copy.type == original.type && copy.lender == nullptr;
    if (!takes_over && (!is_fixed(copy) || !is_fixed(original))) return false;
    if (!copy.is_temporary && !original.is_temporary) return false;
    if (copy.type != original.type && copy.type != "const " + original.type) return false;
    if (!copy.is_temporary) {
      original.name = copy.name;
      original.is_temporary = false;
    }
    original.is_pinned |= copy.is_pinned;
    original.is_exposed |= copy.is_exposed;
    original.reads += copy.reads - 1;
    original.writes += copy.writes - 1;
    original.last_use = std::max(original.last_use, copy.last_use);
    original.first_release = std::min(original.first_release, copy.first_release);
    return true;
  }

  // `t = a.b` or `t = &a->b`, where `a` never changes. After its release, `a.b` would look like a fault.
  static bool forward_member(const Variable& copy, const Expr* value) {
    Variable* whole = value->kind == Kind::kMember    ? storage_of(value)
                      : value->kind == Kind::kAddress ? holder_of(value->operands[0])
                                                      : nullptr;
    if (whole == nullptr || !copy.is_temporary || !can_go(&copy) || !is_fixed(*whole) ||
        whole->first_release < copy.last_use || (value->kind == Kind::kMember && !is_member_path(value)))
      return false;
    whole->reads += copy.reads - 1;
    whole->last_use = std::max(whole->last_use, copy.last_use);
    return true;
  }

  // The `a` of `a->b.c`; else null.
  static Variable* holder_of(const Expr* field) {
    if (field->kind == Kind::kMember) return holder_of(field->operands[0]);
    return field->kind == Kind::kDeref ? field->operands[0]->variable : nullptr;
  }

  static bool is_member_path(const Expr* expr) {
    return expr->kind == Kind::kMember ? is_member_path(expr->operands[0]) : expr->kind == Kind::kVariable;
  }

  bool has_removed_ = false;
};

// Reads a field where its copy is used, if all those uses come before anything that could change it.
class Rereader {
 public:
  Rereader(Variable& copy, Expr* field) : copy_(copy), field_(field) {}

  bool run(std::span<Stmt* const> rest) {
    holds_through(rest);
    if (uses_.size() != copy_.reads) return false;
    for (Expr* use : uses_) *use = *field_;
    add_reads(field_, static_cast<int>(copy_.reads) - 1);
    copy_.reads = copy_.writes = 0;
    return true;
  }

 private:
  static constexpr int kFurthest = 40;

  bool holds_through(std::span<Stmt* const> statements) {
    return std::ranges::all_of(statements, [&](Stmt* statement) {
      if (++looked_at_ > kFurthest || statement->position > copy_.last_use || statement->kind == Form::kLoop ||
          statement->kind == Form::kLabel)
        return false;
      if (statement->expr != nullptr) {
        // The tree is still in three-address form, so a statement reads its operands before it does anything.
        gather(statement->expr);
        if (must_follow(*statement, field_, effects_of(field_))) return false;
      }
      bool holds = true;
      for_each_block(*statement, [&](const Block& inner) { holds &= holds_through(inner) || ends_in_jump(inner); });
      return holds;
    });
  }

  void gather(Expr* expr) {
    if (expr->variable == &copy_ && std::ranges::find(uses_, expr) == uses_.end()) uses_.push_back(expr);
    for (Expr* operand : expr->operands) gather(operand);
  }

  Variable& copy_;
  Expr* field_;
  std::vector<Expr*> uses_;
  int looked_at_ = 0;
};

bool is_field_path(const Expr* expr) {
  if (expr->effects > kReads) return false;
  if (expr->kind == Kind::kMember || expr->kind == Kind::kDeref || expr->kind == Kind::kAddress)
    return is_field_path(expr->operands[0]);
  return expr->kind == Kind::kVariable;
}

// Backwards, so that a variable which only fed an unused one goes too.
void remove_needless(Block& block, bool keeps_users) {
  size_t kept = block.size();
  for (size_t at = block.size(); at-- > 0;) {
    Stmt* statement = block[at];
    for_each_block(*statement, [&](Block& inner) { remove_needless(inner, keeps_users); });
    if (Variable* copy = assigned_variable(*statement); can_go(copy)) {
      Expr* value = statement->expr->operands[1];
      if (copy->reads == 0 && (copy->is_temporary || !keeps_users) && can_drop(value)) {
        add_reads(value, -1);
        continue;
      }
      const bool is_field = value->kind == Kind::kMember && is_field_path(value);
      if (copy->is_temporary && is_field && Rereader(*copy, value).run(std::span(block).subspan(kept))) continue;
    }
    block[--kept] = statement;
  }
  block.erase(block.begin(), block.begin() + static_cast<ptrdiff_t>(kept));
}

}  // namespace

void merge_copies(Tree& tree) {
  Surveyor().walk(tree.body, nullptr);
  Merger().run(tree);
  remove_needless(tree.body, tree.keeps_users_variables);
}

}  // namespace mic::emit::c
