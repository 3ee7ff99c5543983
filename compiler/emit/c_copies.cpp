// Makes one variable of two that hold the same value for their whole lives, where one is a temporary.
#include <algorithm>
#include <unordered_map>

#include "emit/c_tree.h"

namespace mic::emit::c {
namespace {

// Every read follows its one assignment, or the start of the function.
bool is_fixed(const Variable& variable) {
  return !variable.is_exposed && variable.writes == (variable.is_parameter ? 0 : 1);
}

class Merger {
 public:
  void run(Tree& tree) {
    walk(tree.body);
    for (Variable& variable : tree.variables) {
      variable.lender = survivor(variable.lender);
      if (variable.lender == &variable) variable.lender = nullptr;
    }
  }

 private:
  Variable* survivor(Variable* variable) const {
    const auto found = merged_.find(variable);
    return found != merged_.end() ? found->second : variable;
  }

  void replace(Expr* expr) const {
    expr->variable = survivor(expr->variable);
    for (Expr* operand : expr->operands) replace(operand);
  }

  void walk(Block& block) {
    std::erase_if(block, [&](Stmt* statement) {
      if (statement->expr != nullptr) replace(statement->expr);
      for (Block* inner : {&statement->body, &statement->otherwise, &statement->step}) walk(*inner);
      for (Arm& arm : statement->arms) walk(arm.body);
      return merge(*statement);
    });
  }

  // Whether the statement was a copy that is no longer needed.
  bool merge(const Stmt& statement) {
    Variable* copy = assigned_variable(statement);
    Variable* original = copy != nullptr ? statement.expr->operands[1]->variable : nullptr;
    if (original == nullptr || !is_fixed(*copy) || !is_fixed(*original) || copy->is_parameter) return false;
    if (!copy->is_temporary && !original->is_temporary) return false;
    if (copy->type != original->type && copy->type != "const " + original->type) return false;
    if (!copy->is_temporary) {
      original->name = copy->name;
      original->is_temporary = false;
    }
    original->is_pinned |= copy->is_pinned;
    original->reads += copy->reads - 1;
    merged_[copy] = original;
    return true;
  }

  std::unordered_map<const Variable*, Variable*> merged_;
};

}  // namespace

void merge_copies(Tree& tree) { Merger().run(tree); }

}  // namespace mic::emit::c
