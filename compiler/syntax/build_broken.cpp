// What is kept of code with a syntax error: the names it declares, so that their uses cause no further errors.
#include <algorithm>

#include "syntax/builder.h"
#include "syntax/habits.h"

namespace mic::syntax {

using enum TokenKind;
using Keyword = ast::Variables::Keyword;

namespace {

bool may_declare(std::span<const Token> tokens) {
  const auto declares = [](const Token& token) {
    return token.is(kUse, kLet, kGuardedLet, kVar, kConst, kFn, kType, kStruct, kEnum, kClass, kTrait, kAt, kIndent);
  };
  // Two names in a row may be another language's declaration, such as `import math`.
  const bool is_foreign = tokens.size() >= 2 && is_name(tokens[0]) && tokens[1].is(kName, kSystem, kLocal);
  return is_foreign || std::ranges::any_of(tokens, declares);
}

}  // namespace

ast::StmtId Builder::broken_stmt(Span span) {
  std::span<const Token> tokens = feed_.tokens_in(span);
  const auto is_prefix = [&](const Token& token) {
    return token.is(kPublic, kPrivate, kGpu, kAsync, kRuntime, kIntrinsic) || is_foreign_visibility(feed_.text(token));
  };
  while (!tokens.empty() && is_prefix(tokens[0])) tokens = tokens.subspan(1);
  const ast::StmtId kept = tokens.size() >= 2 ? salvage(span, tokens) : ast::StmtId{};
  if (kept) return kept;
  if (may_declare(tokens)) has_lost_names_ = true;
  return stmt(span, ast::Invalid{});
}

ast::StmtId Builder::salvage(Span span, std::span<const Token> tokens) {
  const Token& first = tokens[0];
  if (first.is(kLet, kGuardedLet, kVar, kConst))
    return salvage_variables(span, variable_keyword(first), tokens.subspan(1));
  const bool is_annotated = tokens.size() > 2 && tokens[1].is(kColon) && is_name(tokens[2]);
  if (first.is(kName) && (is_annotated || feed_.text(tokens[1]) == ":=")) {
    return salvage_variables(span, Keyword::kVar, tokens);
  }
  if (is_name(tokens[1])) {
    if (first.is(kFn) || is_foreign_fn(feed_.text(first))) {
      return function(span, {}, name(&tokens[1]), broken_signature(span), {});
    }
    if (first.is(kType)) {
      const ast::Alias alias{name(&tokens[1]), {}, ast::Bound::kIs, type(span, ast::Invalid{})};
      return stmt(span, ast::Aliases{.items = only(alias)});
    }
    if (first.is(kName, kPrimitive) && tokens.size() > 2 && tokens[2].is(kAssign)) {
      return salvage_variables(span, Keyword::kVar, tokens.subspan(1));
    }
  }
  return {};
}

// Keeps the first name, and those in a pattern or after a comma.
ast::StmtId Builder::salvage_variables(Span span, Keyword keyword, std::span<const Token> tokens) {
  if (tokens.size() > 1 && feed_.text(tokens[0]) == "mut" && is_name(tokens[1])) {
    keyword = Keyword::kVar;
    tokens = tokens.subspan(1);
  }
  Run<ast::Binding> bindings;
  for (const Token& token : tokens) {
    if (token.is(kAssign, kColon, kForeign) || ends_line(token)) break;
    const Token* at = &token;
    const bool is_case = at[1].is(kDot) || (at[1].is(kOpenParen) && at->touches(at[1]));
    if (!token.is(kName) || is_case || (at != tokens.data() && !at[-1].is(kOpenParen, kComma))) continue;
    bindings = append(bindings, binding(name(at), type(span, ast::Invalid{}), expr(span, ast::Invalid{})));
  }
  if (bindings.size == 0) return {};
  return stmt(span, ast::Variables{.keyword = keyword, .bindings = finish(bindings), .else_block = {}});
}

ast::Arm Builder::broken_arm(Span span) {
  return {only(pattern(span, ast::Invalid{})), {}, expr_block(span, expr(span, ast::Invalid{})), span};
}

ast::FunctionId Builder::broken_signature(Span span) {
  const ast::FunctionId function = signature({}, {}, type(span, ast::Invalid{}));
  tree_.functions[function].is_broken = true;
  return function;
}

// The members may use generic parameters and parents that were lost with the header.
ast::StmtId Builder::broken_type_decl(Span span, TypeHead head, Members members) {
  finish(members.members);
  finish(members.variants);
  return add_type_decl(span, head, {}, {}, true);
}

}  // namespace mic::syntax
