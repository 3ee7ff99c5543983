// Hands tokens to the parser, and skips what is left of a line after a syntax error.
#pragma once

#include <span>

#include "syntax/token.h"

namespace mic::syntax {

class Feed {
 public:
  Feed(const SourceFile& file, std::span<const Token> tokens) : file_(file), tokens_(tokens), next_(tokens.data()) {}

  const Token& next() { return *next_++; }
  // The token handed out last.
  const Token& lookahead() const { return next_[-1]; }
  // Whether skipping stopped at the lookahead, so that any complaint about it would be a second one.
  bool has_just_recovered() const { return &lookahead() == resumed_at_; }

  std::string_view text(Span span) const { return text_at(file_, span); }
  std::string_view text(const Token& token) const { return text(token.span); }
  std::span<const Token> tokens_in(Span span) const;
  // The tokens of the lookahead's line, and of the lines that continue it, without the mark that ends it.
  std::span<const Token> current_line() const;

  // Both skip from the lookahead on, and return the span from `start` to the last token skipped. What comes next is the
  // end of a line, block or file; after skip_header() it may also be the block under the header.
  Span skip_header(Span start) { return skip(start, true); }
  Span skip_statement(Span start) { return skip(start, false); }

 private:
  Span skip(Span start, bool stops_at_block);

  const SourceFile& file_;
  std::span<const Token> tokens_;
  const Token* next_;
  const Token* resumed_at_ = nullptr;
};

}  // namespace mic::syntax
