#include "syntax/habits.h"

#include <algorithm>
#include <array>

#include "syntax/errors.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

struct ForeignWord {
  std::string_view word;
  std::string_view advice;
};

constexpr std::string_view kUseAdvice = "bring in a module with 'use', as in 'use system.math'";
constexpr std::string_view kErrorAdvice =
    "there are no exceptions: return a 'Result', and handle it with 'match' or '?'";
constexpr std::string_view kMatchAdvice = "write 'match value', and under it an arm 'pattern: result' for each case";
constexpr std::array kForeignWords{
    ForeignWord{"import", kUseAdvice},
    ForeignWord{"from", kUseAdvice},
    ForeignWord{"using", kUseAdvice},
    ForeignWord{"require", kUseAdvice},
    ForeignWord{"try", kErrorAdvice},
    ForeignWord{"catch", kErrorAdvice},
    ForeignWord{"except", kErrorAdvice},
    ForeignWord{"throw", kErrorAdvice},
    ForeignWord{"raise", kErrorAdvice},
    ForeignWord{"switch", kMatchAdvice},
    ForeignWord{"case", kMatchAdvice},
    ForeignWord{"when", kMatchAdvice},
    ForeignWord{"pub", "write 'public'"},
    ForeignWord{"export", "write 'public'"},
    ForeignWord{"val", "write 'let'"},
    ForeignWord{"mut", "declare a variable that can change with 'var'"},
    ForeignWord{"loop", "write 'forever'"},
    ForeignWord{"foreach", "write 'for item in items'"},
    ForeignWord{"interface", "write 'trait'"},
    ForeignWord{"impl", "write methods inside the struct, enum or class, and name traits after 'implements'"},
    ForeignWord{"new", "call the type itself, as in 'Point(x: 1, y: 2)'"},
    ForeignWord{"lambda", "write a lambda as 'fn(x int) int: x + 1'"},
    ForeignWord{"then", "indent the body on the next line, or write it after a ':'"},
};

class HabitFinder {
 public:
  HabitFinder(const Feed& feed, Diagnostics& diagnostics)
      : feed_(feed), diagnostics_(diagnostics), line_(feed.current_line()), found_(feed.lookahead()) {}

  bool run(bool type_expected) {
    if (line_.empty()) return false;
    return first_word() || counting_for() || braces() || foreign_operator() || semicolon() ||
           (&found_ != line_.data() && (after_operand() || word(previous()) || word(found_) || typed(type_expected)));
  }

 private:
  const Token& previous() const { return (&found_)[-1]; }
  std::string_view text(const Token& token) const { return feed_.text(token); }

  template <class... Args>
  bool report(const Token& at, std::string_view advice, const Error<Args...>& error,
              const std::type_identity_t<Args>&... args) {
    diagnostics_.report(at.span, error, args...).help(kAdvice, advice);
    return true;
  }

  // A word that is only a name in Miri fails at the token after it.
  bool first_word() {
    const Token& first = line_[0];
    if (!first.is(kName)) return false;
    if (is_foreign_elif(text(first))) return report(first, "write 'else if'", kHabitElif, text(first));
    if (line_.size() < 2 || !is_name(line_[1]) || !is_foreign_fn(text(first))) return false;
    return report(first, "write it as in 'fn add(a int, b int) int'", kHabitFunctionWord, text(first));
  }

  bool word(const Token& token) {
    const auto* foreign = std::ranges::find(kForeignWords, text(token), &ForeignWord::word);
    const bool is_member = &token != line_.data() && (&token)[-1].is(kDot);
    if (foreign == kForeignWords.end() || is_member || ends_line(found_) || is_closer(found_)) return false;
    if (found_.is(kColon) && line_.back().span != found_.span) return false;
    return report(token, foreign->advice, kHabitKeyword, foreign->word);
  }

  bool counting_for() {
    if (line_.size() < 2 || !line_[0].is(kFor) || !line_[1].is(kOpenParen)) return false;
    if (!found_.is(kAssign, kSemicolon, kIn, kLet, kVar, kName, kColon)) return false;
    return report(line_[1], "write 'for i in 0..n' or 'for item in items'", kHabitCountingFor);
  }

  // After a function's parameters a brace opens a Set type, so the parser may fail some way past it.
  bool braces() {
    const bool is_header = line_[0].is(kIf, kUnless, kWhile, kUntil, kFor, kForever, kDo, kMatch, kStruct, kEnum,
                                       kClass, kTrait, kAbstract, kFn, kPublic, kPrivate);
    for (const Token* at = line_.data(); at <= &found_; at++) {
      if (!at->is(kOpenBrace)) continue;
      const bool follows_operand = at != line_.data() && ends_operand(at[-1]);
      const bool is_literal = follows_operand && at[-1].is(kName) && !is_header && at == &found_;
      if (is_literal && word(line_[0])) return true;
      if (is_literal && at[1].is(kName) && at[2].is(kColon)) {
        return report(*at, "write it as in 'Point(x: 1, y: 2)'", kHabitBraceLiteral);
      }
      const bool opens_lines = at[1].starts_line() || at[1].is(kCloseBrace) || at == &found_;
      const bool follows_keyword =
          at == line_.data() ? at[1].starts_line() && !found_.is(kColon) : at[-1].is(kDo, kForever);
      const bool follows_parameters = is_header && at != line_.data() && at[-1].is(kCloseParen);
      if (follows_keyword || follows_parameters ||
          (follows_operand && opens_lines && (is_header || at[1].starts_line()))) {
        return report(*at, "remove the braces, and indent the lines between them", kHabitBraces);
      }
    }
    return false;
  }

  bool foreign_operator() {
    if (!found_.is(kForeign)) return false;
    const std::string_view op = text(found_);
    if (op == "&&") return report(found_, "write 'and'", kHabitLogic, op);
    if (op == "||") return report(found_, "write 'or'", kHabitLogic, op);
    if (op == "!") return report(found_, bang_advice(), kHabitBang);
    if (op == "->") return report(found_, "write it as in 'fn add(a int, b int) int'; a member is 'a.b'", kHabitArrow);
    if (op == "=>")
      return report(found_, "an arm is 'pattern: value', and a lambda 'fn(x int) int: x + 1'", kHabitFatArrow);
    if (op == ":=") return report(found_, "declare a variable with 'let x = ...' or 'var x = ...'", kHabitOperator, op);
    if (op == "**") return report(found_, "call 'pow' from 'system.math'", kHabitOperator, op);
    return report(found_, op == "===" ? "write '=='" : "write '!='", kHabitOperator, op);
  }

  std::string_view bang_advice() const {
    const bool is_postfix = &found_ != line_.data() && ends_operand(previous());
    return is_postfix ? "call a function without it; for the value of an option, use '?\?' or 'if let'" : "write 'not'";
  }

  bool semicolon() {
    if (!found_.is(kSemicolon)) return false;
    const bool is_last = ends_line((&found_)[1]);
    return report(found_, is_last ? "remove the ';'" : "put each statement on a line of its own", kHabitSemicolon);
  }

  bool after_operand() {
    const Token& before = previous();
    if (found_.is(kIncrement, kDecrement) && ends_operand(before)) {
      return report(found_, found_.is(kIncrement) ? "write '+= 1'" : "write '-= 1'", kHabitIncrement, text(found_));
    }
    if (before.is(kQuestion) &&
        std::any_of(&found_, line_.data() + line_.size(), [](auto& at) { return at.is(kColon); })) {
      return report(before, "write 'a if condition else b'", kHabitTernary);
    }
    if (before.is(kInt, kFloat) && found_.is(kName, kPrimitive) && before.touches(found_)) {
      return report(found_, "give the variable a type, or convert the number, as in '5 as u8'", kHabitSuffix);
    }
    if (found_.is(kString) && before.touches(found_) && (text(before).ends_with("\"\"") || text(before) == "''")) {
      return report(before, "an ordinary string may span lines, and a comment starts with '//'", kHabitTripleQuote);
    }
    return false;
  }

  bool typed(bool type_expected) {
    const Token& before = previous();
    const Token* after = &found_ + 1;
    const bool starts_line = &before == line_.data();
    if (found_.is(kColon) && is_name(before) && (type_expected || starts_line) && !ends_line(*after)) {
      return report(found_, "remove the ':', as in 'let count int = 0' or 'fn twice(n int) int'", kHabitTypeColon);
    }
    if (found_.is(kName) && starts_line && is_name(before) && after->is(kAssign, kOpenParen, kSemicolon)) {
      const std::string_view advice =
          after->is(kOpenParen) ? "write it as in 'fn add(a int, b int) int'" : "write it as in 'var count int = 0'";
      if (before.is(kPrimitive) || text(before) == "void" || after->is(kAssign))
        return report(before, advice, kHabitTypeFirst);
    }
    return false;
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
