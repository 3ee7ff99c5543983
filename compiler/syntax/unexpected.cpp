#include "syntax/unexpected.h"

#include <algorithm>
#include <array>

#include "syntax/errors.h"
#include "syntax/habits.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

std::string describe(TokenKind kind) {
  return kind < kAbstract ? std::string(spelling(kind)) : fmt::format("'{}'", spelling(kind));
}

std::string describe(const Token& token, const Feed& feed) {
  // Whether a block or the file ends there too is beside the point.
  if (token.is(kDedent, kEnd)) return describe(kNewline);
  if (token.kind >= kAbstract || token.is(kName, kPrimitive, kInt, kFloat))
    return fmt::format("'{}'", feed.text(token));
  return describe(token.kind);
}

// Sums up a set of expected tokens as a reader would.
class Expectation {
 public:
  explicit Expectation(std::span<const TokenKind> kinds) : kinds_(kinds) {}

  bool has(TokenKind kind) const { return std::ranges::find(kinds_, kind) != kinds_.end(); }
  bool allows_type() const { return has(kPrimitive) && has(kOpenBracket) && !has(kFormatHead); }
  bool needs_name() const { return has(kName) && !has(kOpenBracket) && !has(kInt); }

  std::string describe() const {
    std::vector<std::string> choices;
    if (const std::string_view what = construct(); !what.empty()) choices.emplace_back(what);
    if (choices.empty() || !has(kInt)) add_punctuation(choices);
    if (choices.empty()) return syntax::describe(kinds_.front());
    std::string text = choices.front();
    for (size_t at = 1; at < choices.size(); at++) text += (at + 1 == choices.size() ? " or " : ", ") + choices[at];
    return text;
  }

 private:
  std::string_view construct() const {
    if (has(kUse)) return "a statement";
    if (has(kFormatHead)) return "an expression";
    if (has(kDefault) && has(kTrue)) return "a pattern";
    if (allows_type()) return "a type";
    if (has(kStruct)) return "a declaration";
    if (has(kAsync) && has(kName)) return "a member";
    if (has(kName)) return "a name";
    return {};
  }

  // Only what ends or separates constructs: a list of every operator that could go on would help nobody.
  void add_punctuation(std::vector<std::string>& choices) const {
    const bool goes_on = has(kPercent) && has(kDot);
    if (!goes_on && !has(kName) && !has(kNewline)) {
      for (const TokenKind kind : {kOpenParen, kFn, kWhile, kUntil}) {
        if (has(kind)) choices.push_back(syntax::describe(kind));
      }
    }
    for (const TokenKind kind : {kIn, kAssign, kGreater}) {
      if (has(kind) && !goes_on && !has(kNotEqual)) choices.push_back(syntax::describe(kind));
    }
    if (has(kComma) && !(goes_on && has(kNewline))) choices.push_back(syntax::describe(kComma));
    // Inside a call, a colon would make the last name a label.
    if (has(kColon) && !(has(kComma) && has(kCloseParen))) choices.push_back(syntax::describe(kColon));
    for (const TokenKind kind : {kCloseParen, kCloseBracket, kCloseBrace, kFormatTail, kNewline}) {
      if (has(kind)) choices.push_back(syntax::describe(kind));
    }
    if (has(kIndent) && !has(kNewline)) choices.push_back(syntax::describe(kIndent));
  }

  std::span<const TokenKind> kinds_;
};

// A keyword where a variable is declared, or where it is plainly used as one.
const Token* misused_keyword(const Feed& feed, const Expectation& expectation) {
  const Token* found = &feed.lookahead();
  const std::span<const Token> line = feed.current_line();
  if (found->is(kAssign, kCompoundAssign) && found == line.data() + 1) {
    return is_keyword(line[0]) && !line[0].is(kLet, kVar, kConst) ? line.data() : nullptr;
  }
  if (!is_keyword(*found) || !expectation.has(kName)) return nullptr;
  if (found[1].is(kAssign, kColon, kComma, kCloseParen, kDot)) return found;
  const bool name_is_missing = found == line.data() ? starts_statement(found) : found[-1].is(kFor) && found->is(kIn);
  return expectation.needs_name() && !name_is_missing ? found : nullptr;
}

void add_hints(Diagnostic& error, const Feed& feed, const Expectation& expectation) {
  const Token* found = &feed.lookahead();
  if (found == feed.current_line().data()) {
    if (found->is(kLet, kVar, kConst) && expectation.has(kAsync)) error.help(kMembersOfValueType);
    return;
  }
  const Token& before = found[-1];
  if (before.is(kString, kFormatPlain) && feed.text(before).find_first_of("\r\n") != std::string_view::npos) {
    error.note({before.span.begin, before.span.begin + 1}, kStringStartsHere);
  } else if (expectation.has(kColon) && expectation.has(kIndent) && starts_statement(found)) {
    error.help(kColonBeforeInlineBody);
  }
}

}  // namespace

void report_unexpected(const Feed& feed, std::span<const TokenKind> expected, Diagnostics& diagnostics) {
  const Token& found = feed.lookahead();
  const std::span<const Token> line = feed.current_line();
  if (feed.has_just_recovered() || std::ranges::any_of(line, [](const Token& at) { return at.is(kInvalid); })) return;
  const Expectation expectation(expected);
  if (found.is(kLineElse) && !expectation.has(kInt)) {
    diagnostics.report(found.span, kStrayElse).help(kAlignElse);
  } else if (found.is(kColon) && expectation.has(kFormatSpec)) {
    diagnostics.report(found.span, kBadFormatSpec).help(kFormatSpecForm);
  } else if (report_habit(feed, expectation.allows_type(), diagnostics)) {
    return;
  } else if (const Token* keyword = misused_keyword(feed, expectation)) {
    diagnostics.report(keyword->span, kKeywordAsName, feed.text(*keyword)).help(kRename, feed.text(*keyword));
  } else {
    // An unwanted block is shown at its first token.
    const Span where = found.is(kIndent) && expectation.has(kNewline) ? (&found)[1].span : found.span;
    add_hints(diagnostics.report(where, kExpected, expectation.describe(), describe(found, feed)), feed, expectation);
  }
}

}  // namespace mic::syntax
