// Blocks, bindings, conditionals and jumps.
#include "lower/lowerer.h"

namespace mic::lower {

void Lowerer::lower_block(ast::Block block, Sink sink) {
  in_scope([&] { lower_statements(block, sink); });
}

void Lowerer::lower_statements(ast::Block block, Sink sink) {
  for (size_t at = 0; at < block.size(); at++) lower_statement(block[at], at + 1 == block.size() ? sink : Sink{});
  const bool ends_in_value =
      !block.empty() && (tree_[block.back()].is<ast::ExprStmt>() || tree_[block.back()].is<ast::NestedBlock>());
  if (sink.kind == Sink::Kind::kLocal && !ends_in_value) build_.assign(sink.local, program_.vacant(check::kNeverType));
}

void Lowerer::lower_statement(ast::StmtId id, Sink sink) {
  const ast::Stmt& statement = tree_[id];
  if (open_defaults_.empty()) build_.span = statement.span;
  add_comments_before(statement.span);
  const bool gives_value = sink.kind != Sink::Kind::kDiscard && statement.is<ast::ExprStmt>();
  if (!gives_value && lower_gpu_statement(id)) return;
  std::visit(Overloaded{
                 [&](const ast::ExprStmt& value) { in_scope([&] { lower_into(value.value, sink); }); },
                 [&](const ast::NestedBlock& nested) { lower_block(nested.body, sink); },
                 [&](const ast::While& loop) { lower_while(loop); },
                 [&](const ast::For& loop) { in_scope([&] { lower_for(loop); }); },
                 [&](const ast::Forall& loop) { in_scope([&] { lower_forall(loop); }); },
                 [&](const ast::GpuFrame& frame) { lower_frame(frame); },
                 [&](const ast::Variables& variables) { lower_variables(variables); },
                 [&](const ast::Return& jump) {
                   if (!jump.value) return lower_return({});
                   in_scope([&] { lower_into(jump.value, {Sink::Kind::kReturn}); });
                 },
                 [&](const ast::Break&) {
                   end_scopes(loop_scopes_.back());
                   build_.break_loop();
                 },
                 [&](const ast::Continue&) {
                   end_scopes(loop_scopes_.back());
                   build_.continue_loop();
                 },
                 [&](const ast::FunctionDecl& declared) {
                   const check::FunctionId nested = checked_.function_of[declared.function];
                   if (!nested || checked_.functions[nested].kind != check::Function::Kind::kNested) return;
                   const Operand root = declare(checked_.functions[nested].variable);
                   copy_default_captures(nested);
                   initialise(root, make_closure(nested, build_.type_of(root)));
                   hold(root);
                   skip_comments_before({statement.span.end, statement.span.end});
                 },
                 [](const auto&) {},
             },
             statement.kind);
}

void Lowerer::lower_variables(const ast::Variables& variables) {
  for (const ast::Binding& binding : variables.bindings) {
    if (variables.has_else) {
      lower_let_else(binding, variables.else_block);
    } else {
      lower_binding(binding);
    }
  }
}

void Lowerer::lower_binding(const ast::Binding& binding) {
  if (lower_gpu_binding(binding)) return;
  const check::Meaning meaning = checked_.pattern_meaning[binding.pattern];
  const auto* name = std::get_if<check::VariableRef>(&meaning);
  if (name == nullptr) {
    if (!binding.value) return;
    Operand whole;
    in_scope([&] { whole = build_.copy(here(checked_.binding_type[binding.pattern]), lower_given(binding.value)); });
    bind({{whole}, binding.pattern});
    // What no name took goes now.
    return in_scope([&] { hold(whole); });
  }
  const Operand root = declare(name->variable);
  if (!binding.value) {
    build_.add({.op = Op::kUnset, .places = {{root}}, .index = static_cast<uint32_t>(mir::UnsetCause::kDeclared)});
  } else if (root.local()) {
    in_scope([&] { lower_into(binding.value, {Sink::Kind::kLocal, root.local()}); });
  } else {
    in_scope([&] { initialise(root, lower_given(binding.value)); });
  }
  hold(root);
}

void Lowerer::lower_let_else(const ast::Binding& binding, ast::Block otherwise) {
  Operand whole;
  in_scope([&] { whole = build_.copy(here(checked_.binding_type[binding.pattern]), lower_expr(binding.value)); });
  std::vector<Test> tests;
  collect_tests({{whole}, binding.pattern}, tests);
  build_.if_else(
      fits(tests), [] {},
      [&] {
        in_scope([&] { hold(whole); });
        lower_block(otherwise, {});
        build_.unreachable();
      });
  bind({{whole}, binding.pattern});
  in_scope([&] { hold(whole); });
}

void Lowerer::lower_into(ast::ExprId expr, Sink sink) {
  const ast::Expr& node = tree_[expr];
  const auto* conditional = node.as<ast::If>();
  const auto* match = node.as<ast::Match>();
  if (const auto* unary = node.as<ast::Unary>();
      unary != nullptr && unary->op == ast::UnaryOp::kSpawn && sink.kind == Sink::Kind::kDiscard) {
    lower_spawn(*unary, check::kVoidType);
    return;
  }
  if (conditional == nullptr && match == nullptr) {
    const Operand value = sink.kind == Sink::Kind::kDiscard ? lower_expr(expr) : lower_given(expr);
    if (sink.kind == Sink::Kind::kLocal) build_.assign(sink.local, value);
    if (sink.kind == Sink::Kind::kReturn) lower_return(value);
    if (sink.kind == Sink::Kind::kLocal || (sink.kind == Sink::Kind::kDiscard && node.is<ast::Assign>()))
      build_.skip_last_temporary();
    return;
  }
  const bool has_value = type_of(expr) != check::kVoidType;
  if (conditional != nullptr) {
    lower_if(*conditional, has_value ? sink : Sink{});
  } else {
    lower_match(*match, has_value ? sink : Sink{});
  }
  if (!has_value && sink.kind == Sink::Kind::kLocal) build_.assign(sink.local, nothing());
  if (!has_value && sink.kind == Sink::Kind::kReturn && build_.function().result == check::kVoidType) lower_return({});
}

Operand Lowerer::lower_condition(const ast::Condition& condition, Place& subject) {
  if (!condition.pattern) {
    const Operand holds = in_temporary_scope(condition.test);
    return condition.is_negated ? build_.unary(check::kBoolType, ast::UnaryOp::kNot, holds) : holds;
  }
  subject = {lower_expr(condition.test)};
  std::vector<Test> tests;
  collect_tests({subject, condition.pattern}, tests);
  return fits(tests);
}

void Lowerer::lower_if(const ast::If& conditional, Sink sink) {
  Place subject;
  const Operand holds = lower_condition(conditional.condition, subject);
  build_.if_else(
      holds,
      [&] {
        in_scope([&] {
          if (conditional.condition.pattern) bind({subject, conditional.condition.pattern});
          lower_block(conditional.then_block, sink);
        });
      },
      [&] { lower_block(conditional.else_block, sink); });
}

void Lowerer::lower_return(Operand value) {
  const TypeId type = build_.type_of(value);
  const bool is_wanted = gives_status_ ? check::is_integer(type) : build_.function().result != check::kVoidType;
  end_scopes(0);
  build_.return_value(is_wanted ? value : Operand{});
}

}  // namespace mic::lower
