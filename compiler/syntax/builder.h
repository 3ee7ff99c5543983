// Makes the nodes that the grammar's actions ask for, and checks the rules that a grammar cannot state.
#pragma once

#include "support/diagnostics.h"
#include "syntax/ast.h"
#include "syntax/feed.h"
#include "syntax/lists.h"
#include "syntax/literals.h"

namespace mic::syntax {

// Parts of nodes, as the parser holds them.

struct Body {
  ast::Block block;
  bool is_written = true;
};

// Each is where the word stands, or nowhere.
struct Modifiers {
  Span async;
  Span gpu;
  Span parallel;
};

struct Decoration {
  ast::List<ast::Attribute> attributes;
  ast::Visibility visibility = ast::Visibility::kDefault;
};

struct TypeHead {
  ast::TypeDecl::Keyword keyword;
  ast::Name name;
  bool is_marked = false;  // `abstract class` or `must_use enum`
};

struct TypeHeader {
  ast::List<ast::Generic> generics;
  ast::List<ast::TypeId> extends;
  ast::List<ast::TypeId> implements;
};

struct Members {
  Run<ast::StmtId> members;
  Run<ast::Variant> variants;
};

struct Guard {
  ast::BinaryOp op;
  ast::ExprId limit;
};

using NodeLists = Lists<ast::ExprId, ast::StmtId, ast::TypeId, ast::PatternId, ast::Name, ast::Generic,
                        ast::FunctionTypeParameter, ast::Hole, ast::MapEntry, ast::Argument, ast::Arm, ast::Attribute,
                        ast::Parameter, ast::Binding, ast::Alias, ast::Variant, ast::ImportItem, ast::LoopVariable>;

class Builder : public NodeLists {
 public:
  Builder(ast::Tree& tree, const Feed& feed, Diagnostics& diagnostics)
      : NodeLists(tree.arena), tree_(tree), feed_(feed), diagnostics_(diagnostics) {}

  void set_statements(ast::Block statements) { statements_ = statements; }
  ast::Module module(FileId file, ast::List<ast::Comment> comments);

  ast::Name name(const Token* token) const { return {intern(feed_.text(*token)), token->span}; }
  ast::ExprId expr(Span span, const decltype(ast::Expr::kind)& kind) { return tree_.exprs.add({span, kind}); }
  ast::StmtId stmt(Span span, const decltype(ast::Stmt::kind)& kind) { return tree_.stmts.add({span, kind}); }
  ast::TypeId type(Span span, const decltype(ast::Type::kind)& kind) { return tree_.types.add({span, kind}); }
  ast::PatternId pattern(Span span, const decltype(ast::Pattern::kind)& kind) {
    return tree_.patterns.add({span, kind});
  }

  // Counts a level of nesting that has no bracket or block of its own, and passes `value` through.
  template <class Value>
  Value nested(Span span, Value value) {
    count_level(span);
    return value;
  }

  // Expressions, patterns and types: build_expr.cpp

  ast::ExprId literal(const Token* token);
  NameId string_value(const Token* token);
  ast::FormatSpec format_spec(const Token* token);
  ast::ExprId name_expr(ast::Name name) { return expr(name.span, ast::NameExpr{name.id}); }
  ast::ExprId tuple_index(Span span, ast::ExprId base, const Token* digits);
  ast::ExprId unary(Span span, const Token* op, ast::ExprId operand);
  ast::ExprId binary(Span span, ast::BinaryOp op, ast::ExprId left, ast::ExprId right);
  ast::ExprId binary(Span span, ast::ExprId left, const Token* op, ast::ExprId right);
  ast::ExprId range(Span span, ast::ExprId start, const Token* op, ast::ExprId end);
  ast::ExprId assign(Span span, ast::ExprId target, const Token* op, ast::ExprId value);
  ast::ExprId postfix_if(Span span, ast::ExprId value, const Token* keyword, ast::ExprId test, ast::ExprId otherwise);
  ast::ExprId prefix_if(Span span, const Token* keyword, ast::ExprId test, ast::Block then, ast::Block otherwise);
  ast::ExprId match(Span span, ast::ExprId subject, Run<ast::Arm> arms);
  ast::BinaryOp binary_op(const Token* token) const;

  ast::PatternId name_pattern(ast::Name name);
  ast::PatternId path_pattern(Span span, Run<ast::Name> path);
  ast::PatternId range_pattern(Span span, ast::ExprId low, const Token* op, ast::ExprId high);
  ast::TypeId named_type(Span span, ast::Name module, ast::Name name, ast::List<ast::TypeId> arguments);

  // Statements and declarations: build_stmt.cpp

  ast::StmtId expr_stmt(Span span, ast::ExprId value) { return stmt(span, ast::ExprStmt{value}); }
  ast::Block expr_block(Span span, ast::ExprId value) { return only(expr_stmt(span, value)); }
  ast::StmtId nested_block(Span span, ast::Block body);
  Body missing_body();
  void check_trailing_comma(const Token* comma);
  ast::StmtId if_stmt(Span span, const Token* keyword, ast::Condition condition, Body then, const Body* otherwise);
  ast::StmtId guarded_jump(Span span, ast::StmtId jump, const Token* keyword, ast::ExprId test);
  ast::StmtId while_loop(Span span, const Token* keyword, ast::Condition condition, Body body, bool tests_after);
  ast::StmtId untested_do(Span keyword);
  ast::StmtId for_loop(Span span, Run<ast::LoopVariable> variables, ast::ExprId iterable, Body body);
  ast::StmtId forall(Span span, Run<ast::LoopVariable> variables, Run<ast::ExprId> iterables, Body body, bool is_gpu);
  ast::Binding binding(ast::Name name, ast::TypeId type, ast::ExprId value);
  ast::StmtId variables(Span span, const Token* keyword, Run<ast::Binding> bindings, bool is_gpu = false);
  ast::StmtId let_else(Span span, const Token* keyword, ast::PatternId pattern, ast::ExprId value, Body otherwise);
  ast::StmtId field(Span span, ast::Name name, ast::TypeId type, ast::ExprId value = {});

  // Functions and types: build_decl.cpp

  Modifiers add_modifier(Modifiers modifiers, const Token* word);
  ast::Parameter parameter(ast::Parameter parameter, Guard guard, ast::ExprId default_value);
  ast::FunctionId signature(ast::List<ast::Generic> generics, ast::List<ast::Parameter> parameters, ast::TypeId result);
  ast::StmtId function(Span span, Modifiers modifiers, ast::Name name, ast::FunctionId signature, Body body);
  ast::ExprId lambda(Span span, Modifiers modifiers, ast::FunctionId signature, Body body);
  ast::StmtId runtime_function(Span span, const Token* runtime, ast::Name name, ast::FunctionId signature);
  ast::StmtId intrinsic_function(Span span, ast::Name name, ast::FunctionId signature);
  // `keyword` is `static` or `abstract`.
  ast::StmtId mark_method(Span span, const Token* keyword, ast::StmtId method);
  Members add(Members list, ast::StmtId member) { return {append(list.members, member), list.variants}; }
  Members add(Members list, Run<ast::Variant> variants);
  ast::StmtId type_decl(Span span, TypeHead head, const TypeHeader& header, Members members);
  ast::StmtId decorate(Span span, Decoration decoration, ast::StmtId declaration);
  // For one that is no member.
  ast::StmtId decorate_free(Span span, Decoration decoration, ast::StmtId declaration);

  // What is kept of code with a syntax error: build_broken.cpp

  ast::StmtId broken_stmt(Span span);
  ast::Arm broken_arm(Span span);
  ast::FunctionId broken_signature(Span span);
  ast::StmtId broken_type_decl(Span span, TypeHead head, Members members);

 private:
  struct Level {
    uint32_t begin;
    uint32_t height;
  };

  void count_level(Span span);
  bool lookahead_ends_line() const;
  NameId quoted_text(const Token& token, Escapes escapes);
  ast::ExprId integer(const Token& token);
  ast::ExprId byte(const Token& token);
  ast::ExprId regex(const Token& token);
  std::string spell(Span span) const;
  void check_repeated_patterns(ast::List<ast::Arm> arms);
  ast::Block body_under(ast::Condition condition, Body body);
  bool report_misread_binding(const Token* first);
  ast::Variables::Keyword variable_keyword(const Token& token) const;
  void define(Span span, Modifiers modifiers, ast::Name name, ast::FunctionId signature, Body body);
  ast::Function& function_of(ast::StmtId declaration);
  ast::StmtId add_type_decl(Span span, TypeHead head, const TypeHeader& header, Members members, bool is_broken);
  ast::StmtId salvage_variables(Span span, ast::Variables::Keyword keyword, std::span<const Token> tokens);
  ast::StmtId salvage(Span span, std::span<const Token> tokens);

  ast::Tree& tree_;
  const Feed& feed_;
  Diagnostics& diagnostics_;
  ast::Block statements_;
  std::vector<Level> levels_;  // The finished constructs that no other holds yet.
  bool is_too_deep_ = false;
  bool has_regex_ = false;
  bool has_lost_names_ = false;
};

}  // namespace mic::syntax
