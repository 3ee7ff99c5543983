#include "syntax/layout.h"

#include "syntax/brackets.h"
#include "syntax/errors.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

// Bounds each search ahead, which keeps the filter linear.
constexpr int kLookahead = 256;

// `<`, `>` and `?` are missing because they end types.
bool wants_right_operand(const Token* token) {
  if (token->is(kStar)) return token->starts_line() || !token[-1].is(kDot);  // `use m.*`
  return token->is(kPlus, kMinus, kSlash, kPercent, kAmpersand, kPipe, kCaret, kShiftLeft, kAnd, kOr, kCoalesce, kEqual,
                   kNotEqual, kLessEqual, kGreaterEqual, kIn, kRange, kAssign, kCompoundAssign, kForeign);
}

bool starts_with_member(const Token* token) {
  if (token->is(kDot)) return token->touches(token[1]) && (is_name(token[1]) || is_keyword(token[1]));
  return token->is(kDotNumber);
}

bool may_be_in_type_arguments(const Token& token) {
  return is_name(token) || token.is(kInt, kFn, kScope, kComma, kQuestion, kPlus, kMinus, kStar, kSlash, kPercent,
                                    kAmpersand, kPipe, kCaret, kShiftLeft);
}

// As in `f(i<n, m>k)` and `i<n>>1`. Inside a type a plain `<` opens arguments too, so a wrong "yes" does no harm there.
bool has_right_operand(const Token* greater) {
  return greater->is(kTightGreater) ||
         (!greater[1].starts_line() && (is_name(greater[1]) || greater[1].is(kInt, kFloat)));
}

// Tells `Ring<u8, 16>()` from `i<n`.
bool opens_type_arguments(const Token* less, bool in_brackets) {
  if (less->starts_line() || !less[-1].is(kName) || !less[-1].touches(*less)) return false;
  int angles = 1;
  int brackets = 0;
  for (const Token* token = less + 1; token - less < kLookahead; token++) {
    if (token->starts_line() && !in_brackets && brackets == 0 && !token[-1].is(kComma)) return false;
    if (token->is(kLess)) {
      angles++;
    } else if (token->is(kGreater, kTightGreater)) {
      if (--angles == 0) return brackets == 0 && !has_right_operand(token);
    } else if (token->is(kOpenParen, kOpenBracket, kOpenBrace)) {
      brackets++;
    } else if (token->is(kCloseParen, kCloseBracket, kCloseBrace)) {
      if (--brackets < 0) return false;
    } else if (!may_be_in_type_arguments(*token) && (brackets == 0 || !token->is(kColon, kSemicolon))) {
      return false;
    }
  }
  return false;
}

// Inside brackets, the lines after a header's colon are one expression if they can be, and otherwise a block.
bool block_follows(const Token* colon) {
  if (!colon[1].starts_line()) return false;
  int brackets = 0;
  for (const Token* token = colon + 1; token - colon < kLookahead && !token->is(kEnd); token++) {
    if (brackets == 0 && (token->is(kComma) || is_closer(*token))) return false;
    if (brackets == 0 && token->starts_line()) {
      const bool starts_operand = is_name(*token) || is_literal(*token) || token->is(kDefault, kMatch, kFormatHead);
      if (starts_statement(token) || (starts_operand && ends_operand(token[-1]))) return true;
    }
    brackets += static_cast<int>(is_opener(*token)) - static_cast<int>(is_closer(*token));
  }
  return false;
}

class Layout {
 public:
  explicit Layout(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Tokens run(Tokens& tokens) && {
    output_.reserve(tokens.size() + tokens.size() / 2);
    for (Token& token : tokens) {
      if (is_inert(token)) {
        output_.push_back(token);
        continue;
      }
      if (token.is(kEnd)) break;
      if (token.starts_line() && !output_.empty()) start_line(token);
      add(token);
      if (frames_.size() > kNestingLimit + 1) {
        diagnostics_.report(token.span, kTooDeep, kNestingLimit).help(kFlatten);
        return {tokens.back()};
      }
    }
    close_blocks();
    if (!output_.empty()) tokens.back().span = end_of_output();
    output_.push_back(tokens.back());
    return std::move(output_);
  }

 private:
  static constexpr size_t kNoToken = SIZE_MAX;

  // A `fn` or `match` directly inside a bracket, which a block may follow.
  struct Header {
    TokenKind keyword = kEnd;
    uint16_t width = 0;  // Of its line.
    int angles = 0;
  };

  // What a block knows about its current line.
  struct Line {
    size_t last_let = kNoToken;
    int open_ifs = 0;
    bool has_error = false;
  };

  // An open block or bracket.
  struct Frame {
    bool is_block = false;
    uint16_t width = 0;
    uint16_t stray_width = Token::kMidLine;  // A wrong indentation, which has been reported.
    Header header{};
    Line line{};

    bool holds(uint16_t line_width) const { return line_width == width || line_width == stray_width; }
  };

  Span end_of_output() const { return {output_.back().span.end, output_.back().span.end}; }
  void mark(TokenKind kind) { output_.push_back({.kind = kind, .span = end_of_output()}); }

  bool continues_line(const Token* first) const {
    if (is_closer(*first) || starts_with_member(first)) return true;
    if (starts_statement(first)) return false;
    // The lines of a list whose bracket was never closed.
    const Frame& top = frames_.back();
    if (top.line.has_error && first->width > top.width && first[-1].is(kComma, kInvalid)) return true;
    return wants_right_operand(first - 1);
  }

  void start_line(Token& first) {
    line_width_ = first.width;
    if (continues_line(&first)) return;
    Frame& top = frames_.back();
    if (!top.is_block) {
      if (top.header.keyword == kEnd || first.width <= top.header.width || first.is(kComma)) return;
      top.header = {};
      open_block();
    } else if (first.width > top.width && !top.holds(first.width)) {
      open_block();
    } else {
      return_to_block(first);
    }
  }

  void open_block() {
    mark(kIndent);
    output_.back().in_brackets = !frames_.back().is_block;
    frames_.push_back({.is_block = true, .width = line_width_});
  }

  void close_block() {
    frames_.pop_back();
    mark(kDedent);
  }

  void close_blocks() {
    while (frames_.size() > 1 && frames_.back().is_block) close_block();
  }

  void return_to_block(Token& first) {
    while (frames_.back().is_block && first.width < frames_.back().width && !frames_.back().holds(first.width)) {
      Frame& outer = frames_.rbegin()[1];
      const bool is_between = outer.is_block && first.width > outer.width && !outer.holds(first.width);
      if (is_between) {
        adopt_stray_line(first, outer, frames_.back());
      } else {
        close_block();
      }
    }
    if (!frames_.back().is_block) return;
    frames_.back().line = {};
    if (first.is(kElse)) {
      first.kind = kLineElse;
    } else {
      mark(kNewline);
    }
  }

  void adopt_stray_line(const Token& first, Frame& outer, Frame& inner) {
    if (!outer.line.has_error) {
      diagnostics_.report(first.span, kUnevenIndent).help(kIndentChoices, outer.width, inner.width, first.width);
    }
    const bool is_nearer_outer = first.width - outer.width < inner.width - first.width;
    (is_nearer_outer || first.is(kElse) ? outer : inner).stray_width = first.width;
  }

  void add(const Token& token) {
    if (is_closer(token)) {
      close_blocks();
      frames_.pop_back();
    }
    Frame& top = frames_.back();
    if (top.is_block) {
      track_line(top.line, token);
    } else {
      track_header(top.header, token);
    }
    output_.push_back(token);
    if (token.is(kLess) && opens_type_arguments(&token, !top.is_block)) output_.back().kind = kTightLess;
    if (is_opener(token)) frames_.emplace_back();
  }

  // An `else` that no `if` of its line matches belongs to the line's `let`.
  void track_line(Line& line, const Token& token) {
    switch (token.kind) {
      case kInvalid: line.has_error = true; break;
      case kIf:
      case kUnless: line.open_ifs++; break;
      case kLet:
      case kVar:
        if (token.starts_line() || !output_.back().is(kIf, kUnless, kWhile)) line.last_let = output_.size();
        break;
      case kElse:
        if (--line.open_ifs < 0 && line.last_let != kNoToken) {
          output_[line.last_let].kind = kGuardedLet;
          line.open_ifs = 0;
        }
        break;
      default: break;
    }
  }

  void track_header(Header& header, const Token& token) const {
    if (token.is(kMatch) || (token.is(kFn) && header.keyword != kFn)) {
      header = {.keyword = token.kind, .width = line_width_};
    } else if (header.keyword == kFn && token.is(kLess, kGreater, kTightGreater)) {
      header.angles += token.is(kLess) ? 1 : -1;
    } else if (token.is(kAssign) || (token.is(kComma) && header.angles <= 0) ||
               (token.is(kColon) && header.keyword != kEnd && !block_follows(&token))) {
      header = {};
    }
  }

  Diagnostics& diagnostics_;
  Tokens output_;
  std::vector<Frame> frames_{Frame{.is_block = true}};
  uint16_t line_width_ = 0;
};

}  // namespace

Tokens lay_out(Tokens tokens, Diagnostics& diagnostics) {
  balance_brackets(tokens, diagnostics);
  return Layout(diagnostics).run(tokens);
}

}  // namespace mic::syntax
