// The two rules that keep threads apart: which indexes may be stored to, and where threads may wait for one another.
#include <algorithm>

#include "check/gpu.h"
#include "syntax/walk.h"

namespace mic::check {
namespace {

using ast::BinaryOp;

void for_each_bound(const Program& program, ast::PatternId id, Callback<void(VariableId)> visit) {
  if (!id) return;
  if (const VariableId variable = variable_bound(program, id)) visit(variable);
  if (const auto* tuple = program.tree[id].as<ast::TuplePattern>()) {
    for (const ast::PatternId part : tuple->elements) for_each_bound(program, part, visit);
  } else if (const auto* variant = program.tree[id].as<ast::CasePattern>()) {
    for (const ast::PatternId part : variant->payloads) for_each_bound(program, part, visit);
  }
}

// The variable that a path of fields and indexes starts from.
VariableId root_of(const Program& program, ast::ExprId path) {
  if (const VariableId variable = variable_named(program, path)) return variable;
  return std::visit(
      [&](const auto& node) {
        if constexpr (requires { node.base; }) return root_of(program, node.base);
        return VariableId{};
      },
      program.tree[path].kind);
}

// The arguments that the call may change.
void for_each_changed(const Program& program, const Call& call, Callback<void(ast::ExprId)> visit) {
  if (!call.callee.function) return;
  const Function& callee = program.functions[call.callee.function];
  const auto is_changed = [&](VariableId id) {
    return program.variables[id].is_out || program.variables[id].is_written_through;
  };
  if (call.receiver && is_changed(callee.self)) visit(call.receiver);
  for (size_t at = 0; at < call.arguments.size(); at++) {
    if (call.arguments[at] && is_changed(callee.parameters[at])) visit(call.arguments[at]);
  }
}

ast::List<ast::LoopVariable> loop_variables(const ast::Stmt& statement) {
  if (const auto* loop = statement.as<ast::For>()) return loop->variables;
  return statement.is<ast::Forall>() ? statement.as<ast::Forall>()->variables : ast::List<ast::LoopVariable>();
}

bool is_loop(const ast::Stmt& statement) { return statement.is<ast::While>() || !loop_variables(statement).empty(); }

class WriteRule {
 public:
  WriteRule(const Program& program, const HashMap<ast::ExprId, NameId>& stores, Diagnostics& diagnostics)
      : program_(program), tree_(program.tree), stores_(stores), diagnostics_(diagnostics) {}

  void walk(ast::Block block) {
    depth_++;
    for (const ast::StmtId statement : block) walk(tree_[statement]);
    depth_--;
  }

 private:
  template <class Node>
  void walk_children(const Node& node) {
    ast::for_each_child(node, [&](ast::ExprId part) { walk(part); }, [&](ast::Block inner) { walk(inner); });
  }

  void spoil(VariableId variable) {
    if (variable) unsimple_.insert(variable);
  }
  void spoil(ast::PatternId pattern) {
    for_each_bound(program_, pattern, [&](VariableId variable) { spoil(variable); });
  }

  void walk(const ast::Stmt& statement) {
    for (const ast::LoopVariable& variable : loop_variables(statement)) spoil(variable.pattern);
    if (const auto* loop = statement.as<ast::For>()) note_extent(*loop);
    if (const auto* loop = statement.as<ast::While>()) spoil(loop->condition.pattern);
    // What one pass of a loop spoils in an outer variable reaches the stores of the next.
    for (bool has_changed = true; has_changed;) {
      const HashSet<VariableId> before = is_loop(statement) ? unsimple_ : HashSet<VariableId>();
      walk_children(statement);
      has_changed = is_loop(statement) && before != unsimple_;
    }
    const auto* variables = statement.as<ast::Variables>();
    for (const ast::Binding& binding : variables != nullptr ? variables->bindings : ast::List<ast::Binding>()) {
      for_each_bound(program_, binding.pattern, [&](VariableId variable) {
        depth_of_[variable] = depth_;
        assign(variable, !binding.value || is_simple(binding.value));
      });
    }
  }

  void note_extent(const ast::For& loop) {
    const auto* range = tree_[loop.iterable].as<ast::Range>();
    if (range == nullptr || constant_of(program_, range->start).value_or(-1) < 0) return;
    if (const std::optional<Int128> end = constant_of(program_, range->end))
      extent_of_[variable_bound(program_, loop.variables[0].pattern)] = *end + (range->inclusive ? 1 : 0);
  }

  // Only an assignment in the variable's own block is sure to replace what it held.
  void assign(VariableId variable, bool is_simple_value) {
    if (depth_of_[variable] != depth_) return is_simple_value ? void() : spoil(variable);
    is_simple_value ? void(unsimple_.erase(variable)) : void(unsimple_.insert(variable));
  }

  void walk(ast::ExprId id) {
    const ast::Expr& expr = tree_[id];
    if (const auto* conditional = expr.as<ast::If>()) spoil(conditional->condition.pattern);
    if (const auto* match = expr.as<ast::Match>()) {
      for (const ast::Arm& arm : match->arms) spoil(arm.alternatives[0]);
    }
    walk_children(expr);
    if (const auto store = stores_.find(id); store != stores_.end() && !is_simple(id))
      diagnostics_.report(expr.span, kUnsimpleIndex, store->second).help(kWhatIsSimple);
    if (const Call* call = call_at(program_, id))
      for_each_changed(program_, *call, [&](ast::ExprId place) { spoil(root_of(program_, place)); });
    const auto* change = expr.as<ast::Assign>();
    if (change == nullptr) return;
    const VariableId whole = variable_named(program_, change->target);
    const bool stays_simple = !change->is_compound || (change->op <= BinaryOp::kMultiply && is_simple(change->target));
    if (whole) assign(whole, stays_simple && is_simple(change->value));
    if (!whole && !(stays_simple && is_simple(change->value))) spoil(root_of(program_, change->target));
  }

  bool is_simple(ast::ExprId id) const {
    const ast::Expr& expr = tree_[id];
    if (const VariableId variable = variable_named(program_, id)) return !unsimple_.contains(variable);
    if (const auto* member = expr.as<ast::Member>()) return is_simple(member->base);
    if (const Call* call = call_at(program_, id); library_callee(program_, call) == "unchecked")
      return is_simple(call->arguments[0]);
    if (const auto* cast = expr.as<ast::Cast>()) return is_simple(cast->value);
    if (const auto* sign = expr.as<ast::Unary>()) return sign->op <= ast::UnaryOp::kPlus && is_simple(sign->operand);
    const auto* binary = expr.as<ast::Binary>();
    if (binary == nullptr)
      return expr.is<ast::IntLiteral>() || expr.is<ast::FloatLiteral>() || expr.is<ast::NameExpr>();
    if (binary->op == BinaryOp::kAdd && (is_row(binary->left, binary->right) || is_row(binary->right, binary->left)))
      return true;
    return binary->op <= BinaryOp::kMultiply && is_simple(binary->left) && is_simple(binary->right);
  }

  // `e * K + j`, where `j` stays below K.
  bool is_row(ast::ExprId start, ast::ExprId offset) const {
    const auto extent = extent_of_.find(variable_named(program_, offset));
    const auto* product = tree_[start].as<ast::Binary>();
    if (extent == extent_of_.end() || !extent->first || product == nullptr || product->op != BinaryOp::kMultiply)
      return false;
    const auto fits = [&](ast::ExprId row, ast::ExprId width) {
      return constant_of(program_, width).value_or(-1) >= extent->second && is_simple(row);
    };
    return fits(product->left, product->right) || fits(product->right, product->left);
  }

  const Program& program_;
  const ast::Tree& tree_;
  const HashMap<ast::ExprId, NameId>& stores_;
  Diagnostics& diagnostics_;
  HashSet<VariableId> unsimple_;
  HashMap<VariableId, int> depth_of_;
  HashMap<VariableId, Int128> extent_of_;
  int depth_ = 0;
};

// A Span here is what makes something vary; nowhere means that it is the same for the whole block.
class Divergence {
 public:
  Divergence(const Program& program, Diagnostics& diagnostics)
      : program_(program), tree_(program.tree), diagnostics_(diagnostics) {}

  void check(ast::Block body) {
    for (size_t known = SIZE_MAX; known != varying_.size() + varying_loops_.size();) {
      known = varying_.size() + varying_loops_.size();
      returned_ = {};
      walk(body, {});
    }
  }

 private:
  struct Loop {
    ast::StmtId statement;
    Span continued;
  };

  static Span either(Span first, Span second) { return first ? first : second; }

  Span control(Span condition) const {
    for (const Loop& loop : loops_) condition = either(condition, loop.continued);
    return either(condition, returned_);
  }

  void taint(VariableId id, Span cause) {
    if (!id || !cause) return;
    const Variable& variable = program_.variables[id];
    // Every thread sees the same buffers and shared arrays.
    if (variable.memory == Variable::Memory::kHost && variable.kind != Variable::Kind::kParameter &&
        !aliases_.contains(id))
      varying_.try_emplace(id, cause);
  }

  void taint(ast::PatternId pattern, Span cause) {
    for_each_bound(program_, pattern, [&](VariableId variable) { taint(variable, cause); });
  }

  Span walk(ast::Block block, Span condition) {
    Span value;
    for (const ast::StmtId statement : block) value = walk(statement, condition);
    return value;
  }

  Span walk(ast::StmtId id, Span condition) {
    const ast::Stmt& statement = tree_[id];
    if (is_loop(statement)) {
      walk_loop(id, condition);
    } else if (const auto* variables = statement.as<ast::Variables>()) {
      walk_bindings(*variables, condition);
    } else if (const auto* value = statement.as<ast::ExprStmt>()) {
      return walk(value->value, condition);
    } else if (const auto* nested = statement.as<ast::NestedBlock>()) {
      return walk(nested->body, condition);
    } else if (const Span cause = control(condition)) {
      leave(statement, cause);
    }
    return {};
  }

  void walk_bindings(const ast::Variables& variables, Span condition) {
    for (const ast::Binding& binding : variables.bindings) {
      if (!binding.value) continue;
      const Span cause = walk(binding.value, condition);
      const VariableId source = variable_named(program_, binding.value);
      const bool is_alias =
          source && known_of(program_, program_.variables[source].type) == Known::kArray &&
          (program_.variables[source].kind == Variable::Kind::kParameter ||
           program_.variables[source].memory == Variable::Memory::kShared || aliases_.contains(source));
      if (is_alias) aliases_.insert(variable_bound(program_, binding.pattern));
      taint(binding.pattern, either(cause, control(condition)));
      walk(variables.else_block, either(cause, condition));
    }
  }

  void leave(const ast::Stmt& jump, Span cause) {
    if (jump.is<ast::Return>()) {
      returned_ = cause;
      for (const Loop& loop : loops_) varying_loops_.try_emplace(loop.statement, cause);
    } else if (jump.is<ast::Break>() && !loops_.empty()) {
      varying_loops_.try_emplace(loops_.back().statement, cause);
    } else if (jump.is<ast::Continue>() && !loops_.empty()) {
      loops_.back().continued = cause;
    }
  }

  void walk_loop(ast::StmtId id, Span condition) {
    const ast::Stmt& statement = tree_[id];
    const auto* loop = statement.as<ast::While>();
    const auto inside = [&] {
      const auto found = varying_loops_.find(id);
      return found != varying_loops_.end() ? found->second : condition;
    };
    const auto walk_test = [&](ast::ExprId test) {
      if (const Span cause = walk(test, loop != nullptr ? inside() : condition)) varying_loops_.try_emplace(id, cause);
    };
    ast::for_each_child(statement, walk_test, [&](ast::Block body) {
      for (const ast::LoopVariable& variable : loop_variables(statement)) taint(variable.pattern, inside());
      if (loop != nullptr) taint(loop->condition.pattern, inside());
      loops_.push_back({id});
      walk(body, inside());
      loops_.pop_back();
    });
  }

  // Gives what makes the value vary.
  Span walk(ast::ExprId id, Span condition) {
    const ast::Expr& expr = tree_[id];
    if (const VariableId variable = variable_named(program_, id)) {
      if (program_.variables[variable].memory == Variable::Memory::kBuiltin) return expr.span;
      return varying_.contains(variable) ? expr.span : Span{};
    }
    if (is_uniform_member(expr)) return {};
    const auto* binary = expr.as<ast::Binary>();
    const bool branches = expr.is<ast::If>() || expr.is<ast::Match>() ||
                          (binary != nullptr && binary->op >= BinaryOp::kAnd && binary->op <= BinaryOp::kCoalesce);
    Span cause;
    Span test;
    const auto walk_part = [&](ast::ExprId part) {
      cause = either(walk(part, either(test, condition)), cause);
      if (branches) taint_patterns(expr, test = either(test, cause));
    };
    ast::for_each_child(expr, walk_part,
                        [&](ast::Block arm) { cause = either(walk(arm, either(test, condition)), cause); });
    if (const auto* assign = expr.as<ast::Assign>())
      taint(root_of(program_, assign->target), either(cause, control(condition)));
    const Call* call = call_at(program_, id);
    return call != nullptr ? finish_call(*call, expr.span, cause, control(condition)) : cause;
  }

  void taint_patterns(const ast::Expr& branch, Span cause) {
    if (const auto* conditional = branch.as<ast::If>()) taint(conditional->condition.pattern, cause);
    if (const auto* match = branch.as<ast::Match>()) {
      for (const ast::Arm& arm : match->arms) taint(arm.alternatives[0], cause);
    }
  }

  bool is_uniform_member(const ast::Expr& expr) const {
    const auto* member = expr.as<ast::Member>();
    if (member == nullptr) return false;
    const Text name = text_of(member->name.id);
    const TypeId base = program_.type_of[member->base];
    if (is_library_type(program_, base, "Warp")) return name == "size";
    return is_library_type(program_, base, "GpuContext") && (name == "block_idx" || name.ends_with("_dim"));
  }

  Span finish_call(const Call& call, Span span, Span cause, Span condition) {
    const bool waits = is_rendezvous(program_, &call);
    if (waits && condition)
      diagnostics_.report(span, kDivergent, call.arguments.empty() ? "barrier" : "shuffle")
          .note(condition, kVariesHere);
    for_each_changed(program_, call,
                     [&](ast::ExprId place) { taint(root_of(program_, place), either(cause, condition)); });
    return waits || is_atomic_operation(program_, &call) ? span : cause;
  }

  const Program& program_;
  const ast::Tree& tree_;
  Diagnostics& diagnostics_;
  HashMap<VariableId, Span> varying_;
  HashMap<ast::StmtId, Span> varying_loops_;
  HashSet<VariableId> aliases_;
  std::vector<Loop> loops_;
  Span returned_;
};

}  // namespace

void check_write_rule(const Program& program, ast::Block body, const HashMap<ast::ExprId, NameId>& stores,
                      Diagnostics& diagnostics) {
  if (!stores.empty()) WriteRule(program, stores, diagnostics).walk(body);
}

void check_divergence(const Program& program, ast::Block body, Diagnostics& diagnostics) {
  Divergence(program, diagnostics).check(body);
}

}  // namespace mic::check
