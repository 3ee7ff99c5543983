#include "syntax/feed.h"

#include <algorithm>

namespace mic::syntax {

using enum TokenKind;

std::span<const Token> Feed::tokens_in(Span span) const {
  const auto first = std::ranges::partition_point(tokens_, [&](const Token& at) { return at.span.end <= span.begin; });
  const auto last = std::find_if(first, tokens_.end() - 1, [&](const Token& at) { return at.span.begin >= span.end; });
  return {std::min(first, last), last};
}

std::span<const Token> Feed::current_line() const {
  const Token* first = &lookahead();
  while (first != tokens_.data() && !ends_line(first[-1])) first--;
  const Token* last = &lookahead();
  while (!ends_line(*last)) last++;
  return {first, last};
}

Span Feed::skip(Span start, bool stops_at_block) {
  next_ = &lookahead();
  for (int depth = 0;; next_++) {
    const bool is_body = stops_at_block && next_->is(kIndent) && !next_->in_brackets;
    if (depth == 0 && (is_body || next_->is(kNewline, kDedent, kEnd))) break;
    if (next_->is(kIndent)) depth++;
    if (next_->is(kDedent)) depth--;
  }
  resumed_at_ = next_;
  // `start` may begin with an empty symbol, which stands at the end of the line before.
  const std::span<const Token> skipped = tokens_in({start.begin, next_->span.end});
  return skipped.empty() ? next_->span : Span{skipped.front().span.begin, next_->span.end};
}

}  // namespace mic::syntax
