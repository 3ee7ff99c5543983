// Joins the scanner, the layout filter and the generated parser.
#include "syntax/parse.h"

#include "support/timings.h"
#include "support/utf8.h"
#include "syntax/layout.h"
#include "syntax/parser.h"
#include "syntax/scanner.h"

namespace mic::syntax {

ast::Module parse(const Sources& sources, FileId file, ast::Tree& tree, Diagnostics& diagnostics) {
  const Phase phase("parse");
  const size_t earlier_errors = diagnostics.error_count();
  Scan scanned = scan(sources[file], diagnostics);
  const Tokens tokens = lay_out(std::move(scanned.tokens), diagnostics);
  const auto run = [&](bool explains) {
    Feed feed(sources[file], tokens);
    Builder builder(tree, feed, diagnostics);
    Arena stacks;
    yyparse(feed, builder, diagnostics, stacks, explains);
    return builder.module(file, scanned.comments);
  };
  const size_t earlier_reports = diagnostics.size();
  ast::Module module;
  try {
    module = run(false);
  } catch (const SyntaxError&) {
    diagnostics.keep_first(earlier_reports);
    module = run(true);
  }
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
