#include <algorithm>
#include <span>
#include <utility>

#include "emit/c_order.h"

namespace mic::emit::c {
namespace {

using Kind = Expr::Kind;
using Form = Stmt::Kind;

// Far below what any C compiler limits, and about what a reader can follow.
constexpr int kDeepestExpression = 12;
constexpr size_t kFurthestFold = 8;  // In statements.

int depth_of(const Expr* expr) {
  int deepest = 0;
  for (const Expr* operand : expr->operands) deepest = std::max(deepest, depth_of(operand));
  return deepest + (expr->kind == Kind::kCall || expr->kind == Kind::kBinary || expr->kind == Kind::kTernary ? 1 : 0);
}

bool is_atom(const Expr* expr, std::string_view text) { return expr->kind == Kind::kAtom && expr->text == text; }

// Whether one is a variable and the other its negation.
bool is_opposite(const Expr* first, const Expr* second) {
  if (first->variable == nullptr) std::swap(first, second);
  return first->variable != nullptr && second->kind == Kind::kUnary && second->operands[0]->variable == first->variable;
}

// Of `variable.member`; else null.
Variable* holder_of(const Expr* expr, std::string_view member) {
  return expr->kind == Kind::kMember && expr->text == member ? expr->operands[0]->variable : nullptr;
}

// Whether nothing after position `end` can tell what the statements did.
bool is_idle(const Block& block, uint32_t end) {
  return std::ranges::all_of(block, [&](Stmt* statement) {
    if (statement->kind == Form::kReturn || statement->kind == Form::kLabel) return false;
    if (const Expr* expr = statement->expr) {
      const Variable* target = expr->kind >= Kind::kAssign ? storage_of(expr->operands[0]) : nullptr;
      if (expr->kind >= Kind::kAssign && (target == nullptr || target->is_exposed || target->last_use > end))
        return false;
      if ((effects_of(expr) & (kPanics | kWrites | kReachesOutside)) != 0) return false;
    }
    bool is_all_idle = true;
    for_each_block(*statement, [&](const Block& inner) { is_all_idle = is_all_idle && is_idle(inner, end); });
    return is_all_idle;
  });
}

class Tidier {
 public:
  Tidier(Tree& tree, Callback<std::string(const Variable&)> unwrapper) : tree_(tree), unwrapper_(unwrapper) {}

  void tidy(Block& block) {
    release_after_prints(block);
    const Block untidy = std::exchange(block, {});
    block.reserve(untidy.size());
    for (Stmt* statement : untidy) {
      for_each_block(*statement, [&](Block& inner) { tidy(inner); });
      Block after = take_shared_releases(*statement);
      if (fuse_print(*statement, block)) continue;
      fold_into(*statement, block);
      if (statement->kind == Form::kReturn) name_result(statement->expr);
      if (statement->kind == Form::kIf && make_expression(*statement)) fold_into(*statement, block);
      if (statement->kind == Form::kIf) return_either(*statement);
      if (statement->kind == Form::kExpr) shorten_assignment(*statement->expr);
      if (statement->kind == Form::kLoop) after = shape_loop(*statement, block);
      if (statement->kind == Form::kIf) {
        add_if(*statement, block);
      } else {
        block.push_back(statement);
      }
      for (Stmt* later : after) block.push_back(later);
    }
  }

 private:
  // Takes in the temporaries that are set shortly before the statement, while the order of evaluation cannot matter.
  void fold_into(Stmt& statement, Block& before) {
    if (statement.expr == nullptr) return;
    for (size_t at = before.size(); at > 0 && before.size() - at < kFurthestFold; at--) {
      if (before[at - 1]->kind != Form::kExpr) return;
      if (fold_one(statement, *before[at - 1], std::span(before).subspan(at)))
        before.erase(before.begin() + static_cast<ptrdiff_t>(at - 1));
    }
  }

  bool fold_one(Stmt& statement, const Stmt& definition, std::span<Stmt* const> between) {
    Variable* temporary = assigned_variable(definition);
    if (temporary == nullptr || (!temporary->is_temporary && !temporary->is_passing) || temporary->is_pinned ||
        temporary->reads != 1 || temporary->writes != 1)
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
    if (value->kind == Kind::kBinary) turn_negations(statement.expr, value);
    temporary->reads = temporary->writes = 0;
    return true;
  }

  // `!(a < b)` as `a >= b`.
  void turn_negations(Expr*& expr, const Expr* comparison) {
    if (expr->kind == Kind::kUnary && expr->is("!") && expr->operands[0] == comparison) {
      expr = tree_.negation(expr->operands[0]);
    } else if (expr != comparison) {
      for (Expr*& operand : expr->operands) turn_negations(operand, comparison);
    }
  }

  // `t = ...; mi_println(t); mi_string_dec_ref(t);` as one call.
  bool fuse_print(const Stmt& release, Block& before) {
    Variable* text = release.is_release ? release.expr->operands[0]->variable : nullptr;
    if (text == nullptr || before.empty() || !is_print(*before.back())) return false;
    Stmt* print = before.back();
    Expr& call = *print->expr;
    if (call.operands[0]->variable != text) return false;
    text->reads--;
    before.pop_back();
    fold_into(*print, before);
    before.push_back(print);
    if (const Expr* format = call.operands[0]; format->kind == Kind::kCall && format->is("mi_format")) {
      call.text = call.is("mi_print") ? "mi_printf" : "mi_printfln";
      call.operands = format->operands;
    } else {
      call.text += "_owned";
    }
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
      value = chain("&&", statement.expr, if_true);
    } else if (is_atom(if_true, "true")) {
      value = chain("||", statement.expr, if_false);
    } else if (Expr* unwrapped = value_or(statement.expr, if_true, if_false)) {
      value = unwrapped;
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

  // `return a if c else b`, where the source has that in one line.
  void return_either(Stmt& statement) {
    const auto result_of = [](const Block& way) {
      return way.size() == 1 && way[0]->kind == Form::kReturn ? way[0]->expr : nullptr;
    };
    Expr* if_true = result_of(statement.body);
    Expr* if_false = result_of(statement.otherwise);
    if (!statement.is_one_line || if_true == nullptr || if_false == nullptr || if_true->kind == Kind::kTernary ||
        if_false->kind == Kind::kTernary || depth_of(if_true) + depth_of(if_false) > 2)
      return;
    statement = {.kind = Form::kReturn,
                 .expr = tree_.expr({.kind = Kind::kTernary, .operands = {statement.expr, if_true, if_false}}),
                 .span = statement.span};
  }

  Expr* chain(const std::string& op, Expr* left, Expr* right) {
    if (!right->is_logical() || right->text != op) return tree_.binary(op, left, right);
    return tree_.binary(op, chain(op, left, right->operands[0]), right->operands[1]);
  }

  // `t.is_some ? t.value : 0` as one call, so that `t` can be folded into it.
  Expr* value_or(const Expr* test, const Expr* if_true, Expr* if_false) {
    Variable* option = holder_of(test, "is_some");
    if (option == nullptr || option != holder_of(if_true, "value") || !option->is_temporary || option->reads != 2 ||
        if_false->kind > Kind::kVariable || effects_of(if_false) != 0)
      return nullptr;
    std::string name = unwrapper_(*option);
    if (name.empty()) return nullptr;
    option->reads--;
    test->operands[0]->effects |= if_true->effects;
    return tree_.call(name, {test->operands[0], if_false});
  }

  static void name_result(const Expr* value) {
    if (value != nullptr && value->variable != nullptr && value->variable->is_temporary)
      value->variable->name = "result";
  }

  static void shorten_assignment(Expr& assignment) {
    if (assignment.kind != Kind::kAssign || !assignment.is("=")) return;
    Expr* value = assignment.operands[1];
    const bool is_arithmetic =
        value->kind == Kind::kBinary &&
        (value->text.size() == 1 ? value->text.find_first_of("<>") != 0 : value->is("<<") || value->is(">>"));
    if (!is_arithmetic) return;
    const Expr* left = value->operands[0]->kind == Kind::kWiden ? value->operands[0]->operands[0] : value->operands[0];
    if (!is_same(left, assignment.operands[0]) || (effects_of(value) & kWrites) != 0) return;
    // To a C compiler, a variable that only feeds itself is unused.
    if (left->variable != nullptr) left->variable->reads--;
    if (value->is("+") && is_atom(value->operands[1], "1")) {
      assignment = {.kind = Kind::kIncrement, .operands = {assignment.operands[0]}};
    } else {
      assignment.text = value->text + "=";
      assignment.operands[1] = value->operands[1];
    }
  }

  // Whether the second `if` runs exactly when the first did.
  static bool has_same_test(const Stmt& first, const Stmt& second) {
    if (first.kind != Form::kIf || !first.otherwise.empty() || !second.otherwise.empty() ||
        !is_same(first.expr, second.expr) || effects_of(first.expr) != 0)
      return false;
    return std::ranges::none_of(
        first.body, [&](const Stmt* one) { return one->kind != Form::kExpr || must_follow(*one, first.expr, 0); });
  }

  void add_if(Stmt& statement, Block& block) {
    if (!block.empty() && has_same_test(*block.back(), statement)) {
      add_reads(statement.expr, -1);
      block.back()->body.insert(block.back()->body.end(), statement.body.begin(), statement.body.end());
      return;
    }
    if (statement.body.empty() && statement.otherwise.empty() && can_drop(statement.expr))
      return add_reads(statement.expr, -1);
    block.push_back(&statement);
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

  // What the test at the top does before it leaves a loop that has no other `break`.
  static Block take_leaving(Stmt& loop) {
    if (loop.breaks != 1 || loop.body.empty() || loop.body[0]->kind != Form::kIf || !loop.body[0]->otherwise.empty())
      return {};
    Block& leaving = loop.body[0]->body;
    if (leaving.empty() || leaving.back()->kind != Form::kBreak ||
        !std::all_of(leaving.begin(), leaving.end() - 1, [](const Stmt* one) { return one->kind == Form::kExpr; }))
      return {};
    Block after = std::exchange(leaving, {leaving.back()});
    after.pop_back();
    return after;
  }

  // Gives the statements that now follow the loop.
  Block shape_loop(Stmt& loop, Block& before) {
    // C11 and C++ may drop a loop that has no effect, even if it would never end.
    const bool counts = !loop.step.empty() && loop.step.back()->kind == Form::kExpr;
    if (!counts && is_idle(loop.body, loop.last_position) && is_idle(loop.step, loop.last_position))
      loop.body.push_back(tree_.stmt({.expr = tree_.call("mi_keep_looping", {}, kWrites)}));
    Block after = take_leaving(loop);
    shape_header(loop, before);
    return after;
  }

  void shape_header(Stmt& loop, Block& before) {
    if (Expr* test = loop.step.size() == 1 ? loop_test(*loop.step[0]) : nullptr) {
      loop.kind = Form::kDoWhile;
      loop.expr = test;
      loop.step.clear();
      return;
    }
    const bool fits_header = std::ranges::all_of(loop.step, [](const Stmt* one) { return one->kind == Form::kExpr; });
    if (!fits_header && loop.has_continue) return start_with_step(loop);
    loop.expr = loop.body.empty() ? nullptr : loop_test(*loop.body[0]);
    if (loop.expr != nullptr) loop.body.erase(loop.body.begin());
    if (!fits_header) std::ranges::move(std::exchange(loop.step, {}), std::back_inserter(loop.body));
    const Variable* counter = loop.step.empty() || before.empty() ? nullptr : assigned_variable(*before.back());
    const auto is_counter = [&](const Stmt* one) {
      return one->expr->kind >= Kind::kAssign && one->expr->operands[0]->variable == counter;
    };
    if (counter == nullptr || std::ranges::none_of(loop.step, is_counter)) return;
    loop.init = before.back();
    before.pop_back();
  }

  // `continue` has to reach the step, so that starts each pass but the first. It uses no variable of the body's.
  void start_with_step(Stmt& loop) {
    Variable* is_again =
        tree_.variable({.type = "bool ", .name = "is_again", .is_temporary = true, .reads = 1, .writes = 2});
    tree_.span = loop.span;
    loop.init = tree_.assign(tree_.use(is_again), tree_.atom("false"));
    Block step = std::exchange(loop.step, {tree_.assign(tree_.use(is_again), tree_.atom("true"))});
    loop.body.insert(loop.body.begin(),
                     tree_.stmt({.kind = Form::kIf, .expr = tree_.use(is_again), .body = std::move(step)}));
  }

  Tree& tree_;
  Callback<std::string(const Variable&)> unwrapper_;
};

}  // namespace

void tidy(Tree& tree, Callback<std::string(const Variable&)> unwrapper) {
  tree.span = {};
  merge_copies(tree);
  Tidier(tree, unwrapper).tidy(tree.body);
  if (!tree.body.empty() && tree.body.back()->kind == Form::kReturn && tree.body.back()->expr == nullptr)
    tree.body.pop_back();
}

}  // namespace mic::emit::c
