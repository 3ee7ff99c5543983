#include "syntax/habits.h"

#include <algorithm>
#include <array>

#include "syntax/errors.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

struct ForeignWord {
  std::string_view word;
  const Note<>* advice;
};

constexpr std::array kForeignWords{
    ForeignWord{"import", &kWriteUse},      ForeignWord{"from", &kWriteUse},      ForeignWord{"using", &kWriteUse},
    ForeignWord{"require", &kWriteUse},     ForeignWord{"try", &kWriteResult},    ForeignWord{"catch", &kWriteResult},
    ForeignWord{"except", &kWriteResult},   ForeignWord{"throw", &kWriteResult},  ForeignWord{"raise", &kWriteResult},
    ForeignWord{"switch", &kWriteMatch},    ForeignWord{"case", &kWriteMatch},    ForeignWord{"when", &kWriteMatch},
    ForeignWord{"pub", &kWritePublic},      ForeignWord{"export", &kWritePublic}, ForeignWord{"val", &kWriteLet},
    ForeignWord{"mut", &kWriteVar},         ForeignWord{"loop", &kWriteForever},  ForeignWord{"foreach", &kWriteFor},
    ForeignWord{"interface", &kWriteTrait}, ForeignWord{"impl", &kWriteMethods},  ForeignWord{"new", &kWriteCall},
    ForeignWord{"lambda", &kWriteLambda},   ForeignWord{"then", &kWriteBody},
};

// Each test reports the habit that it finds, and says whether it found one.
class HabitFinder {
 public:
  HabitFinder(const Feed& feed, Diagnostics& diagnostics)
      : feed_(feed), diagnostics_(diagnostics), line_(feed.current_line()), found_(feed.lookahead()) {}

  bool run(bool type_expected) {
    if (line_.empty()) return false;
    if (first_word() || counting_for() || braces() || foreign_operator() || semicolon()) return true;
    if (&found_ == line_.data()) return false;
    return after_operand() || closure_bars() || word(previous()) || word(found_) || type_colon(type_expected) ||
           type_first();
  }

 private:
  const Token& previous() const { return (&found_)[-1]; }
  const Token& next() const { return found_.is(kEnd) ? found_ : (&found_)[1]; }
  std::string_view text(const Token& token) const { return feed_.text(token); }
  bool line_goes_on_to(TokenKind kind) const {
    return std::ranges::find(line_.subspan(&found_ - line_.data()), kind, &Token::kind) != line_.end();
  }

  template <class... Args>
  bool report(const Token& at, const Note<>& advice, const Error<Args...>& error,
              const std::type_identity_t<Args>&... args) {
    diagnostics_.report(at.span, error, args...).help(advice);
    return true;
  }

  // A foreign keyword is a name to Miri, so the parser fails at some token after it.
  bool first_word() {
    const Token& first = line_[0];
    if (is_foreign_elif(text(first))) return report(first, kWriteElseIf, kHabitElif, text(first));
    if (line_.size() < 2 || !is_name(line_[1])) return false;
    if (is_foreign_fn(text(first))) return report(first, kWriteFunction, kHabitFunctionWord, text(first));
    const bool is_let_mut = first.is(kLet) && text(line_[1]) == "mut" && line_.size() > 2 && is_name(line_[2]);
    return is_let_mut && report(line_[1], kWriteVar, kHabitKeyword, "mut");
  }

  bool word(const Token& token) {
    const auto* foreign = std::ranges::find(kForeignWords, text(token), &ForeignWord::word);
    const bool is_member = &token != line_.data() && (&token)[-1].is(kDot);
    const bool is_plain_name = ends_line(found_) || is_closer(found_) || (found_.is(kColon) && !ends_line(next()));
    if (foreign == kForeignWords.end() || is_member || is_plain_name) return false;
    return report(token, *foreign->advice, kHabitKeyword, foreign->word);
  }

  bool counting_for() {
    if (line_.size() < 2 || !line_[0].is(kFor) || !line_[1].is(kOpenParen)) return false;
    if (!found_.is(kAssign, kSemicolon, kIn, kLet, kVar, kName, kColon)) return false;
    return report(line_[1], kWriteFor, kHabitCountingFor);
  }

  // The outermost bracket that is open at the lookahead, which may be that bracket itself.
  const Token* outermost_bracket() const {
    const Token* outermost = nullptr;
    int depth = 0;
    for (const Token* at = line_.data(); at <= &found_; at++) {
      if (is_closer(*at) && at != &found_) depth--;
      if (is_opener(*at) && depth++ == 0) outermost = at;
    }
    return depth > 0 ? outermost : nullptr;
  }

  // A brace may open a Set type or literal, so the parser can fail some way past it.
  bool braces() {
    const bool follows_name = found_.is(kOpenBrace) && &found_ != line_.data() && previous().is(kName);
    const bool is_header = line_[0].is(kIf, kUnless, kWhile, kUntil, kFor, kForever, kDo, kMatch, kStruct, kEnum,
                                       kClass, kTrait, kAbstract, kFn, kPublic, kPrivate);
    if (follows_name && !is_header) {
      if (word(line_[0])) return true;
      if (next().is(kName) && (&found_)[2].is(kColon)) return report(found_, kWriteCall, kHabitBraceLiteral);
    }
    const Token* brace = outermost_bracket();
    if (brace == nullptr || !brace->is(kOpenBrace) || brace == line_.data()) return false;
    const bool could_open_body = ends_operand(brace[-1]) || brace[-1].is(kDo, kForever, kGreater, kQuestion);
    return could_open_body && (is_header || brace[1].starts_line()) && report(*brace, kRemoveBraces, kHabitBraces);
  }

  bool foreign_operator() {
    const std::string_view op = text(found_);
    const bool follows_operand = &found_ != line_.data() && ends_operand(previous());
    if (found_.is(kIs) && !line_[0].is(kType)) return report(found_, kWriteEqual, kHabitOperator, op);
    if (!found_.is(kForeign)) return false;
    if (op == "&&" || op == "||") return report(found_, op == "&&" ? kWriteAnd : kWriteOr, kHabitLogic, op);
    if (op == "!") return report(found_, follows_operand ? kDropBang : kWriteNot, kHabitBang);
    if (op == "->")
      return report(found_, follows_operand && previous().is(kCloseParen) ? kWriteFunction : kWriteDotOrColon,
                    kHabitArrow);
    if (op == "=>") return report(found_, kWriteArmOrLambda, kHabitFatArrow);
    if (op == ":=") return report(found_, kWriteLet, kHabitOperator, op);
    return report(found_, op == "**" ? kWritePow : kWriteEqual, kHabitOperator, op);
  }

  bool semicolon() {
    return found_.is(kSemicolon) &&
           report(found_, ends_line(next()) ? kRemoveSemicolon : kOneStatementALine, kHabitSemicolon);
  }

  bool after_operand() {
    const Token& before = previous();
    if (found_.is(kIncrement, kDecrement) && ends_operand(before)) {
      return report(found_, kWriteCompound, kHabitIncrement, text(found_));
    }
    if (before.is(kQuestion) && line_goes_on_to(kColon)) return report(before, kWriteConditional, kHabitTernary);
    if (!before.touches(found_)) return false;
    if (before.is(kInt, kFloat) && found_.is(kName, kPrimitive)) return report(found_, kWriteCast, kHabitSuffix);
    const bool is_empty_string = text(before).ends_with("\"\"") || text(before).ends_with("''");
    return found_.is(kString) && is_empty_string && report(before, kWritePlainString, kHabitTripleQuote);
  }

  bool closure_bars() {
    const bool starts_value = previous().is(kAssign, kOpenParen, kComma, kColon);
    return found_.is(kPipe) && starts_value && is_name(next()) && report(found_, kWriteLambda, kHabitClosure);
  }

  bool type_colon(bool type_expected) {
    const bool could_be_declared = is_name(previous()) && (type_expected || &previous() == line_.data());
    return found_.is(kColon) && could_be_declared && !ends_line(next()) &&
           report(found_, kRemoveColon, kHabitTypeColon);
  }

  bool type_first() {
    const Token& first = line_[0];
    if (!found_.is(kName) || &previous() != &first || !is_name(first)) return false;
    if (next().is(kAssign, kSemicolon)) return report(first, kWriteVariable, kHabitTypeFirst);
    const bool is_result = next().is(kOpenParen) && (first.is(kPrimitive) || text(first) == "void");
    return is_result && report(first, kWriteFunction, kHabitTypeFirst);
  }

  const Feed& feed_;
  Diagnostics& diagnostics_;
  std::span<const Token> line_;
  const Token& found_;
};

}  // namespace

bool is_foreign_fn(std::string_view word) {
  return word == "def" || word == "func" || word == "function" || word == "fun" || word == "proc";
}

bool is_foreign_elif(std::string_view word) { return word == "elif" || word == "elsif" || word == "elseif"; }

bool is_foreign_visibility(std::string_view word) { return word == "pub" || word == "export"; }

bool report_habit(const Feed& feed, bool type_expected, Diagnostics& diagnostics) {
  return HabitFinder(feed, diagnostics).run(type_expected);
}

}  // namespace mic::syntax
