#include <algorithm>
#include <span>
#include <utility>

#include "emit/c_tree.h"

namespace mic::emit::c {
namespace {

using Kind = Expr::Kind;
using Form = Stmt::Kind;

// Far below what any C compiler limits, and about what a reader can follow.
constexpr int kDeepestExpression = 12;
constexpr size_t kFurthestFold = 8;  // In statements.

Effects effects_of(const Expr* expr);

// Of working out where a place is, without reading it.
Effects effects_of_place(const Expr* place) {
  if (place->kind == Kind::kVariable || place->kind == Kind::kAtom) return 0;
  if (place->kind == Kind::kMember) return effects_of_place(place->operands[0]);
  if (place->kind == Kind::kDeref) return effects_of(place->operands[0]);
  if (place->kind != Kind::kIndex || place->effects != 0) return effects_of(place);
  return effects_of_place(place->operands[0]) | effects_of(place->operands[1]);
}

Effects effects_of(const Expr* expr) {
  if (expr->kind == Kind::kAddress) return effects_of_place(expr->operands[0]);
  Effects effects = expr->variable != nullptr && expr->variable->is_exposed ? kReads : expr->effects;
  for (const Expr* operand : expr->operands) effects |= effects_of(operand);
  return effects;
}

bool conflict(Effects first, Effects second) {
  return ((first & kWrites) != 0 && second != 0) || ((second & kWrites) != 0 && first != 0);
}

int depth_of(const Expr* expr) {
  int deepest = 0;
  for (const Expr* operand : expr->operands) deepest = std::max(deepest, depth_of(operand));
  return deepest + (expr->kind == Kind::kCall || expr->kind == Kind::kBinary || expr->kind == Kind::kTernary ? 1 : 0);
}

bool is_logical(const Expr* expr) { return expr->kind == Kind::kBinary && (expr->text == "&&" || expr->text == "||"); }
bool is_atom(const Expr* expr, std::string_view text) { return expr->kind == Kind::kAtom && expr->text == text; }

bool is_same(const Expr* first, const Expr* second) {
  return first->kind == second->kind && first->text == second->text && first->variable == second->variable &&
         std::ranges::equal(first->operands, second->operands, is_same);
}

// Whether one is a variable and the other its negation.
bool is_opposite(const Expr* first, const Expr* second) {
  if (first->variable == nullptr) std::swap(first, second);
  return first->variable != nullptr && second->kind == Kind::kUnary && second->operands[0]->variable == first->variable;
}

// Where a variable is read in an expression, and what else may run before or beside that.
struct Site {
  Expr** slot = nullptr;
  Effects beside = 0;
  bool is_conditional = false;
};

Site find_use(Expr*& expr, const Variable* variable) {
  if (expr->variable == variable) return {&expr};
  for (size_t at = 0; at < expr->operands.size(); at++) {
    Site site = find_use(expr->operands[at], variable);
    if (site.slot == nullptr) continue;
    if (is_logical(expr) || expr->kind == Kind::kTernary) {
      if (at > 0) site = {site.slot, static_cast<Effects>(site.beside | effects_of(expr->operands[0])), true};
      return site;
    }
    for (size_t other = 0; other < expr->operands.size(); other++) {
      const bool is_target = other == 0 && expr->kind == Kind::kAssign && expr->text == "=";
      if (other != at)
        site.beside |= is_target ? effects_of_place(expr->operands[0]) : effects_of(expr->operands[other]);
    }
    return site;
  }
  return {};
}

// Whether `value` has to be worked out before the statement runs.
bool must_follow(const Stmt& statement, Expr* value, Effects effects) {
  Effects others = effects_of(statement.expr);
  if (statement.expr->kind >= Kind::kAssign) {
    const Variable* target = storage_of(statement.expr->operands[0]);
    if (target != nullptr && find_use(value, target).slot != nullptr) return true;
    if (target == nullptr || target->is_exposed) others |= kWrites;
    // What the statement reads, the value may be about to change or free.
    if ((effects & kWrites) != 0) return true;
  }
  return conflict(effects, others) || (effects & others & kPanics) != 0;
}

bool is_call(const Stmt& statement, std::string_view name) {
  return statement.kind == Form::kExpr && statement.expr->kind == Kind::kCall && statement.expr->text == name;
}

Variable* released_string(const Stmt& statement) {
  return is_call(statement, "mi_string_dec_ref") ? statement.expr->operands[0]->variable : nullptr;
}

void count_uses(const Expr* expr) {
  if (expr->variable != nullptr) expr->variable->reads++;
  Variable* target = expr->kind == Kind::kAssign ? storage_of(expr->operands[0]) : nullptr;
  for (const Expr* operand : expr->operands) count_uses(operand);
  if (target == nullptr) return;
  target->reads--;
  target->writes++;
}

void count_uses(const Block& block) {
  for (const Stmt* statement : block) {
    if (statement->expr != nullptr) count_uses(statement->expr);
    for (const Block* inner : {&statement->body, &statement->otherwise, &statement->step}) count_uses(*inner);
    for (const Arm& arm : statement->arms) count_uses(arm.body);
  }
}

class Tidier {
 public:
  explicit Tidier(Tree& tree) : tree_(tree) {}

  void tidy(Block& block) {
    for (Stmt* statement : std::exchange(block, {})) {
      for (Block* inner : {&statement->body, &statement->otherwise, &statement->step}) tidy(*inner);
      for (Arm& arm : statement->arms) tidy(arm.body);
      if (fuse_print(*statement, block)) continue;
      fold_into(*statement, block);
      if (statement->kind == Form::kReturn) name_result(statement->expr);
      if (statement->kind == Form::kIf && make_expression(*statement)) fold_into(*statement, block);
      if (statement->kind == Form::kExpr) shorten_assignment(*statement->expr);
      if (statement->kind == Form::kLoop) shape_loop(*statement, block);
      block.push_back(statement);
      if (statement->kind == Form::kIf) shape_if(*statement, block);
    }
  }

 private:
  // Takes in the temporaries that are set shortly before the statement, while the order of evaluation cannot matter.
  static void fold_into(Stmt& statement, Block& before) {
    if (statement.expr == nullptr) return;
    for (size_t at = before.size(); at > 0 && before.size() - at < kFurthestFold; at--) {
      if (before[at - 1]->kind != Form::kExpr) return;
      if (fold_one(statement, *before[at - 1], std::span(before).subspan(at)))
        before.erase(before.begin() + static_cast<ptrdiff_t>(at - 1));
    }
  }

  static bool fold_one(Stmt& statement, const Stmt& definition, std::span<Stmt* const> between) {
    Variable* temporary = assigned_variable(definition);
    if (temporary == nullptr || !temporary->is_temporary || temporary->is_pinned || temporary->reads != 1 ||
        temporary->writes != 1)
      return false;
    Expr* value = definition.expr->operands[1];
    const Site site = find_use(statement.expr, temporary);
    const Effects effects = effects_of(value);
    if (site.slot == nullptr || conflict(effects, site.beside) || (site.is_conditional && effects > kReads) ||
        depth_of(value) >= kDeepestExpression || depth_of(statement.expr) >= 2 * kDeepestExpression ||
        std::ranges::any_of(between, [&](const Stmt* other) { return must_follow(*other, value, effects); })) {
      return false;
    }
    *site.slot = value;
    temporary->reads = temporary->writes = 0;
    return true;
  }

  // `t = ...; mi_println(t); mi_string_dec_ref(t);` as one call. Releases of other strings can wait for it.
  static bool fuse_print(const Stmt& release, Block& before) {
    Variable* text = released_string(release);
    if (text == nullptr || !text->is_temporary || text->reads != 2 || before.empty()) return false;
    Stmt* print = before.back();
    const auto is_print = [&](std::string_view name) {
      return is_call(*print, name) && print->expr->operands[0]->variable == text;
    };
    if (!is_print("mi_println") && !is_print("mi_print")) return false;
    print->expr->text += "_owned";
    text->reads--;
    before.pop_back();
    Block releases;
    for (; !before.empty() && released_string(*before.back()) != nullptr; before.pop_back())
      releases.insert(releases.begin(), before.back());
    fold_into(*print, before);
    before.push_back(print);
    before.insert(before.end(), releases.begin(), releases.end());
    return true;
  }

  // `if (c) x = a; else x = b;` as `&&`, `||` or `?:`.
  bool make_expression(Stmt& statement) {
    if (statement.body.size() != 1 || statement.otherwise.size() != 1) return false;
    Variable* target = assigned_variable(*statement.body[0]);
    if (target == nullptr || target != assigned_variable(*statement.otherwise[0])) return false;
    Expr* if_true = statement.body[0]->expr->operands[1];
    Expr* if_false = statement.otherwise[0]->expr->operands[1];
    Expr* value = nullptr;
    if (is_atom(if_false, "false") ? is_opposite(statement.expr, if_true)
                                   : is_atom(if_true, "true") && is_opposite(statement.expr, if_false)) {
      // C++ compilers warn of `x && !x`.
      (statement.expr->variable != nullptr ? statement.expr : statement.expr->operands[0])->variable->reads -= 2;
      value = is_atom(if_false, "false") ? if_false : if_true;
    } else if (is_atom(if_false, "false")) {
      value = tree_.binary("&&", statement.expr, if_true);
    } else if (is_atom(if_true, "true")) {
      value = tree_.binary("||", statement.expr, if_false);
    } else if (if_true->kind != Kind::kTernary && if_false->kind != Kind::kTernary) {
      value = tree_.expr({.kind = Kind::kTernary, .operands = {statement.expr, if_true, if_false}});
    } else {
      return false;
    }
    target->writes--;
    tree_.span = statement.span;
    statement = *tree_.assign(tree_.use(target), value);
    return true;
  }

  static void name_result(const Expr* value) {
    if (value != nullptr && value->variable != nullptr && value->variable->is_temporary)
      value->variable->name = "result";
  }

  static void shorten_assignment(Expr& assignment) {
    if (assignment.kind != Kind::kAssign || assignment.text != "=") return;
    Expr* value = assignment.operands[1];
    const bool is_arithmetic =
        value->kind == Kind::kBinary &&
        (value->text.size() == 1 ? value->text.find_first_of("<>") != 0 : value->text == "<<" || value->text == ">>");
    if (!is_arithmetic) return;
    const Expr* left = value->operands[0]->kind == Kind::kWiden ? value->operands[0]->operands[0] : value->operands[0];
    if (!is_same(left, assignment.operands[0]) || (effects_of(value) & kWrites) != 0) return;
    // To a C compiler, a variable that only feeds itself is unused.
    if (left->variable != nullptr) left->variable->reads--;
    if (value->text == "+" && is_atom(value->operands[1], "1")) {
      assignment = {.kind = Kind::kIncrement, .operands = {assignment.operands[0]}};
    } else {
      assignment.text = value->text + "=";
      assignment.operands[1] = value->operands[1];
    }
  }

  void shape_if(Stmt& statement, Block& block) {
    if (statement.body.empty()) {
      statement.expr = tree_.negation(statement.expr);
      std::swap(statement.body, statement.otherwise);
    }
    const bool is_chain = statement.otherwise.size() == 1 && statement.otherwise[0]->kind == Form::kIf;
    if (ends_in_jump(statement.body) && !is_chain)
      std::ranges::move(std::exchange(statement.otherwise, {}), std::back_inserter(block));
  }

  // The condition under which the loop goes on, if the statement is `if (...) break;`.
  Expr* loop_test(const Stmt& statement) {
    const bool is_test = statement.kind == Form::kIf && statement.otherwise.empty() && statement.body.size() == 1 &&
                         statement.body[0]->kind == Form::kBreak;
    return is_test ? tree_.negation(statement.expr) : nullptr;
  }

  void shape_loop(Stmt& loop, Block& before) {
    if (Expr* test = loop.step.size() == 1 ? loop_test(*loop.step[0]) : nullptr) {
      loop.kind = Form::kDoWhile;
      loop.expr = test;
      loop.step.clear();
      return;
    }
    loop.expr = loop.body.empty() ? nullptr : loop_test(*loop.body[0]);
    if (loop.expr != nullptr) loop.body.erase(loop.body.begin());
    if (!std::ranges::all_of(loop.step, [](const Stmt* one) { return one->kind == Form::kExpr; }))
      return append_step(loop);
    const Variable* counter = loop.step.empty() || before.empty() ? nullptr : assigned_variable(*before.back());
    const auto is_counter = [&](const Stmt* one) {
      return one->expr->kind >= Kind::kAssign && one->expr->operands[0]->variable == counter;
    };
    if (counter == nullptr || std::ranges::none_of(loop.step, is_counter)) return;
    loop.init = before.back();
    before.pop_back();
  }

  // A step that is more than expressions ends the body, where `continue` has to go by a label.
  void append_step(Stmt& loop) {
    if (!loop.continues.empty()) {
      const std::string label = ++labels_ == 1 ? "next_pass" : "next_pass_" + std::to_string(labels_);
      for (Stmt* jump : loop.continues) *jump = {.kind = Form::kGoto, .text = label};
      Stmt* pass = tree_.stmt({.kind = Form::kBlock, .body = std::exchange(loop.body, {})});
      loop.body = {pass, tree_.stmt({.kind = Form::kLabel, .text = label})};
    }
    std::ranges::move(std::exchange(loop.step, {}), std::back_inserter(loop.body));
  }

  Tree& tree_;
  int labels_ = 0;
};

}  // namespace

void tidy(Tree& tree) {
  tree.span = {};
  count_uses(tree.body);
  merge_copies(tree);
  Tidier(tree).tidy(tree.body);
  if (!tree.body.empty() && tree.body.back()->kind == Form::kReturn && tree.body.back()->expr == nullptr)
    tree.body.pop_back();
}

}  // namespace mic::emit::c
