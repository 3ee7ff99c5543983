// Joins the scanner, the layout filter and the generated parser.
#include "syntax/parse.h"

#include <algorithm>
#include <array>

#include "support/timings.h"
#include "support/utf8.h"
#include "syntax/layout.h"
#include "syntax/parser.h"
#include "syntax/scanner.h"
#include "syntax/unexpected.h"

namespace mic::syntax {
namespace {

// Indexed by TokenKind.
#define MIC_PARSER_KIND(name, spelling) Parser::token::k##name,
constexpr std::array kParserKinds{MIC_TOKENS(MIC_PARSER_KIND)};
#undef MIC_PARSER_KIND

}  // namespace

int yylex(Parser::value_type* value, Span* span, Feed& feed) {
  const Token& token = feed.next();
  value->token = &token;
  *span = token.span;
  return kParserKinds[static_cast<size_t>(token.kind)];
}

void Parser::report_syntax_error(const context& state) const {
  std::array<symbol_kind_type, symbol_kind::YYNTOKENS> symbols{};
  const int count = state.expected_tokens(symbols.data(), symbols.size());
  std::vector<TokenKind> expected;
  for (const symbol_kind_type symbol : std::span(symbols.data(), count)) {
    const auto* kind = std::ranges::find(kParserKinds, static_cast<token_kind_type>(symbol));
    expected.push_back(static_cast<TokenKind>(kind - kParserKinds.begin()));
  }
  report_unexpected(feed, expected, diagnostics);
}

// Bison calls this only for an exception that mic never throws.
void Parser::error(const Span& /*span*/, const std::string& message) { throw InternalError{message}; }

ast::Module parse(const Sources& sources, FileId file, ast::Tree& tree, Diagnostics& diagnostics) {
  const Phase phase("parse");
  const size_t earlier_errors = diagnostics.error_count();
  Scan scanned = scan(sources[file], diagnostics);
  const Tokens tokens = lay_out(std::move(scanned.tokens), diagnostics);
  Feed feed(sources[file], tokens);
  Builder builder(tree, feed, diagnostics);
  Parser(feed, builder, diagnostics).parse();
  ast::Module module = builder.module(file, scanned.comments);
  if (module.statements.empty() && diagnostics.error_count() > earlier_errors) module.has_lost_names = true;
  return module;
}

std::string print_tokens(const Sources& sources, FileId file, Diagnostics& diagnostics) {
  std::string text;
  Position at;
  uint32_t offset = 0;  // Of `at`. Counting each column from the start of its line would be quadratic.
  for (const Token& token : lay_out(scan(sources[file], diagnostics).tokens, diagnostics)) {
    if (sources.line_at(token.span.begin) == at.line) {
      for (std::string_view gap = sources.text({offset, token.span.begin}); !gap.empty(); at.column++)
        take_character(gap);
    } else {
      at = sources.position_at(token.span.begin);
    }
    offset = token.span.begin;
    const std::string_view written = sources.text(token.span);
    text += fmt::format("{}:{} {}{}{}\n", at.line, at.column, name_of(token.kind), written.empty() ? "" : " ", written);
  }
  return text;
}

}  // namespace mic::syntax
