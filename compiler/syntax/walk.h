// The children of a node, for passes that treat most kinds of node alike.
#pragma once

#include "support/callback.h"
#include "syntax/ast.h"

namespace mic::ast {

// In source order. Types, patterns and the bodies of functions are not children.
void for_each_child(const Expr& expr, Callback<void(ExprId)> on_expr, Callback<void(Block)> on_block);
void for_each_child(const Stmt& statement, Callback<void(ExprId)> on_expr, Callback<void(Block)> on_block);

// Every expression in it at any depth, each before its parts.
void for_each_expr(const Tree& tree, ExprId expr, Callback<void(ExprId)> visit);
void for_each_expr(const Tree& tree, Block block, Callback<void(ExprId)> visit);

}  // namespace mic::ast
