#include "syntax/walk.h"

namespace mic::ast {

void for_each_child(const Expr& expr, Callback<void(ExprId)> on_expr, Callback<void(Block)> on_block) {
  const auto each = [&](auto... children) { ((children ? on_expr(children) : void()), ...); };
  std::visit(Overloaded{
                 [&](const FormatString& text) {
                   for (const Hole& hole : text.holes) each(hole.value);
                 },
                 [&](const MapLiteral& map) {
                   for (const MapEntry& entry : map.entries) each(entry.key, entry.value);
                 },
                 [&](const Call& call) {
                   each(call.callee);
                   for (const Argument& argument : call.arguments) each(argument.value);
                 },
                 [&](const If* conditional) {
                   each(conditional->condition.test);
                   on_block(conditional->then_block);
                   on_block(conditional->else_block);
                 },
                 [&](const Match& match) {
                   each(match.subject);
                   for (const Arm& arm : match.arms) {
                     each(arm.guard);
                     on_block(arm.body);
                   }
                 },
                 [&](const RepeatLiteral& repeat) { each(repeat.value); },
                 [&](const Index& index) { each(index.base, index.index); },
                 [&](const Cast& cast) { each(cast.value); },
                 [&](const Try& attempt) { each(attempt.value); },
                 [&](const Unary& unary) { each(unary.operand); },
                 [&](const Binary& binary) { each(binary.left, binary.right); },
                 [&](const Range& range) { each(range.start, range.end); },
                 [&](const Assign& assign) { each(assign.target, assign.value); },
                 [&](const auto& other) {
                   if constexpr (requires { other.base; }) each(other.base);
                   if constexpr (requires { other.elements; }) {
                     for (const ExprId element : other.elements) each(element);
                   }
                 },
             },
             expr.kind);
}

void for_each_child(const Stmt& statement, Callback<void(ExprId)> on_expr, Callback<void(Block)> on_block) {
  const auto each = [&](ExprId child) { child ? on_expr(child) : void(); };
  std::visit(Overloaded{
                 [&](const Variables& variables) {
                   for (const Binding& binding : variables.bindings) each(binding.value);
                   on_block(variables.else_block);
                 },
                 [&](const auto& other) {
                   if constexpr (requires { other.value; }) each(other.value);
                   if constexpr (requires { other.condition; }) each(other.condition.test);
                   if constexpr (requires { other.iterable; }) each(other.iterable);
                   if constexpr (requires { other.iterables; }) {
                     for (const ExprId iterable : other.iterables) each(iterable);
                   }
                   if constexpr (requires { other.body; }) on_block(other.body);
                 },
             },
             statement.kind);
}

void for_each_expr(const Tree& tree, ExprId expr, Callback<void(ExprId)> visit) {
  visit(expr);
  for_each_child(
      tree[expr], [&](ExprId part) { for_each_expr(tree, part, visit); },
      [&](Block inner) { for_each_expr(tree, inner, visit); });
}

void for_each_expr(const Tree& tree, Block block, Callback<void(ExprId)> visit) {
  for (const StmtId statement : block) {
    for_each_child(
        tree[statement], [&](ExprId part) { for_each_expr(tree, part, visit); },
        [&](Block inner) { for_each_expr(tree, inner, visit); });
  }
}

}  // namespace mic::ast
