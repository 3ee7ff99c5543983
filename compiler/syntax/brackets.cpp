#include "syntax/brackets.h"

#include <algorithm>

#include "syntax/errors.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

// How many open brackets a closer may pass over to find its own.
constexpr size_t kSearchDepth = 8;

TokenKind closer_of(TokenKind opener) {
  switch (opener) {
    case kOpenParen: return kCloseParen;
    case kOpenBracket: return kCloseBracket;
    case kOpenBrace: return kCloseBrace;
    default: return kFormatTail;
  }
}

class Balancer {
 public:
  explicit Balancer(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  void run(Tokens& tokens) {
    for (Token& token : tokens) {
      if (is_inert(token)) continue;
      if (token.starts_line()) start_line(token);
      if (token.is(kInvalid)) line_has_error_ = true;
      if (token.is(kFormatMiddle, kFormatTail)) {
        close_hole();
      } else if (is_closer(token)) {
        close(token);
      }
      if (is_opener(token)) open_.push_back({&token, closer_of(token.kind), line_, line_->width, false});
    }
    end_line();
    while (!open_.empty()) abandon();
  }

 private:
  struct Open {
    Token* token;
    TokenKind closer;
    const Token* line;
    uint16_t least_width;  // Of the lines from that one on.
    bool is_excused;       // An error on its line may have hidden the closer.
  };

  void start_line(const Token& first) {
    end_line();
    line_ = &first;
    // A statement inside brackets needs a block, which is deeper than some line since the opener.
    while (!open_.empty() && first.width <= open_.back().least_width && starts_statement(&first)) abandon();
    if (!open_.empty()) open_.back().least_width = std::min(open_.back().least_width, first.width);
  }

  void end_line() {
    if (!line_has_error_) return;
    for (auto open = open_.rbegin(); open != open_.rend() && open->line == line_; ++open) open->is_excused = true;
    line_has_error_ = false;
  }

  void close_hole() {
    while (open_.back().closer != kFormatTail) abandon();
    pop();
  }

  void close(Token& closer) {
    for (size_t skipped = 0; skipped < std::min(open_.size(), kSearchDepth); skipped++) {
      const TokenKind wanted = open_[open_.size() - 1 - skipped].closer;
      if (wanted == kFormatTail) break;
      if (wanted != closer.kind) continue;
      for (; skipped > 0; skipped--) abandon();
      return pop();
    }
    // The wrong kind of closer: the parser will say which one it expected.
    if (!open_.empty() && open_.back().closer != kFormatTail && open_.back().line == line_) return pop();
    if (!line_has_error_) diagnostics_.report(closer.span, kUnopenedBracket, spelling(closer.kind));
    closer.kind = kInvalid;
    line_has_error_ = true;
  }

  void abandon() {
    const Open& open = open_.back();
    if (!open.is_excused && (!line_has_error_ || open.line != line_)) {
      diagnostics_.report(open.token->span, kUnclosedBracket, spelling(open.token->kind))
          .help(kAddCloser, spelling(open.closer));
    }
    open.token->kind = kInvalid;
    // Whichever bracket of a line lacks its closer, one report is enough.
    if (open_.size() > 1 && open_.rbegin()[1].line == open.line) open_.rbegin()[1].is_excused = true;
    pop();
  }

  void pop() {
    const uint16_t least_width = open_.back().least_width;
    open_.pop_back();
    if (!open_.empty()) open_.back().least_width = std::min(open_.back().least_width, least_width);
  }

  Diagnostics& diagnostics_;
  std::vector<Open> open_;
  const Token* line_ = nullptr;  // The first token of the current line.
  bool line_has_error_ = false;
};

}  // namespace

void balance_brackets(Tokens& tokens, Diagnostics& diagnostics) { Balancer(diagnostics).run(tokens); }

}  // namespace mic::syntax
