// The module and its statements.
#include <algorithm>
#include <cctype>

#include "syntax/builder.h"
#include "syntax/errors.h"

namespace mic::syntax {

using enum TokenKind;
using Keyword = ast::Variables::Keyword;

ast::Module Builder::module(FileId file, ast::List<ast::Comment> comments) {
  // No later phase may walk a tree that is too deep.
  if (is_too_deep_) return {.file = file, .has_lost_names = true};
  return {file, statements_, tree_.arena.copy(comments), has_regex_, has_lost_names_};
}

void Builder::count_level(Span span) {
  uint32_t height = 1;
  for (; !levels_.empty() && levels_.back().begin >= span.begin; levels_.pop_back()) {
    height = std::max(height, levels_.back().height + 1);
  }
  levels_.push_back({span.begin, height});
  if (height <= kNestingLimit || is_too_deep_) return;
  diagnostics_.report({span.begin, span.begin + 1}, kTooDeep, kNestingLimit).help(kFlatten);
  is_too_deep_ = true;
}

ast::StmtId Builder::nested_block(Span span, ast::Block body) {
  return stmt({tree_[body.front()].span.begin, span.end}, ast::NestedBlock{body});
}

// A file that stops in the middle of a line may have been cut short.
bool Builder::lookahead_ends_line() const {
  const Token& next = feed_.lookahead();
  return (next.is(kEnd) ? next.starts_line() : ends_line(next)) || feed_.has_just_recovered();
}

Body Builder::missing_body() {
  if (!lookahead_ends_line()) diagnostics_.report(feed_.lookahead().span, kMissingBody).help(kWriteBody);
  return {.block = {}, .is_written = false};
}

void Builder::check_trailing_comma(const Token* comma) {
  if (!lookahead_ends_line())
    diagnostics_.report(comma->span, kExpected, "a name", std::string(spelling(comma[1].kind)));
}

// A broken condition may have bound names that its body uses.
ast::Block Builder::body_under(ast::Condition condition, Body body) {
  const ast::Expr& test = tree_[condition.test];
  return test.is<ast::Invalid>() ? only(stmt(test.span, ast::Invalid{})) : body.block;
}

ast::StmtId Builder::if_stmt(Span span, const Token* keyword, ast::Condition condition, Body then,
                             const Body* otherwise) {
  condition.is_negated = keyword->is(kUnless);
  const ast::Block other = otherwise != nullptr ? otherwise->block : ast::Block{};
  return expr_stmt(
      span, expr(span, only(ast::If{condition, body_under(condition, then), other, otherwise != nullptr}).data()));
}

ast::StmtId Builder::guarded_jump(Span span, ast::StmtId jump, const Token* keyword, ast::ExprId test) {
  return if_stmt(span, keyword, {test, {}}, {only(jump)}, nullptr);
}

ast::StmtId Builder::while_loop(Span span, const Token* keyword, ast::Condition condition, Body body,
                                bool tests_after) {
  condition.is_negated = keyword->is(kUntil);
  return stmt(span, ast::While{condition, body_under(condition, body), tests_after});
}

ast::StmtId Builder::untested_do(Span keyword) {
  if (!feed_.has_just_recovered()) diagnostics_.report(keyword, kDoWithoutTest);
  return stmt(keyword, ast::Invalid{});
}

ast::StmtId Builder::for_loop(Span span, Run<ast::LoopVariable> variables, ast::ExprId iterable, Body body) {
  const ast::List<ast::LoopVariable> list = finish(variables);
  if (list.size() == 1 || !tree_[iterable].is<ast::Range>()) return stmt(span, ast::For{list, iterable, body.block});
  diagnostics_.report(tree_[list[1].pattern].span, kRangeLoopVariables);
  return stmt(span, ast::Invalid{});
}

ast::StmtId Builder::forall(Span span, Run<ast::LoopVariable> variables, Run<ast::ExprId> iterables, Body body,
                            bool is_gpu) {
  constexpr size_t kMostDimensions = 3;
  const ast::Forall loop{finish(variables), finish(iterables), body.block, is_gpu};
  const Span header{span.begin, tree_[loop.iterables.back()].span.end};
  if (variables.size > kMostDimensions) {
    diagnostics_.report(header, kForallRank, variables.size);
  } else if (variables.size != iterables.size) {
    diagnostics_.report(header, kForallMismatch, iterables.size, variables.size);
  } else {
    return stmt(span, loop);
  }
  return stmt(span, ast::Invalid{});
}

Keyword Builder::variable_keyword(const Token& token) const {
  if (token.is(kConst)) return Keyword::kConst;
  if (token.is(kShared)) return Keyword::kShared;
  return feed_.text(token) == "var" ? Keyword::kVar : Keyword::kLet;
}

ast::Binding Builder::binding(ast::Name name, ast::TypeId type, ast::ExprId value) {
  return {name_pattern(name), type, value};
}

// `let Some(x) = v` and `let mut x = v` would declare the variables `Some` and `mut`, of the type `x`.
bool Builder::report_misread_binding(const Token* first) {
  const std::string_view name = feed_.text(*first);
  if (first[1].is(kOpenParen) && first->touches(first[1]) && (name == "Some" || name == "Ok" || name == "Err")) {
    diagnostics_.report(first->span, kLetNeedsElse, intern(name)).help(kWriteLetElse);
    return true;
  }
  const bool names_variable =
      name == "mut" && first[1].is(kName) && first[2].is(kAssign) && std::islower(feed_.text(first[1])[0]) != 0;
  if (names_variable) diagnostics_.report(first->span, kHabitKeyword, name).help(kWriteVar);
  return names_variable;
}

ast::StmtId Builder::variables(Span span, const Token* keyword, Run<ast::Binding> bindings, bool is_gpu) {
  if (report_misread_binding(keyword + 1)) return broken_stmt(span);
  ast::Variables declaration;
  declaration.keyword = variable_keyword(*keyword);
  declaration.is_gpu = is_gpu;
  declaration.bindings = finish(bindings);
  for (const ast::Binding& binding : declaration.bindings) {
    if (!keyword->is(kConst) || binding.value) continue;
    const Span name = tree_[binding.pattern].span;
    diagnostics_.report(name, kConstWithoutValue, intern(feed_.text(name)));
    return broken_stmt(span);
  }
  return stmt(span, declaration);
}

ast::StmtId Builder::let_else(Span span, const Token* keyword, ast::PatternId pattern, ast::ExprId value,
                              Body otherwise) {
  return stmt(span, ast::Variables{.keyword = variable_keyword(*keyword),
                                   .has_else = true,
                                   .bindings = only(ast::Binding{pattern, {}, value}),
                                   .else_block = otherwise.block});
}

ast::StmtId Builder::field(Span span, ast::Name name, ast::TypeId type, ast::ExprId value) {
  const ast::Binding binding{pattern(name.span, ast::NamePattern{name.id}), type, value};
  return stmt(span, ast::Variables{.keyword = Keyword::kBare, .bindings = only(binding), .else_block = {}});
}

}  // namespace mic::syntax
