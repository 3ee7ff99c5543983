// Tokens, as the scanner makes them and the layout filter hands them to the parser.
#pragma once

#include <string_view>
#include <vector>

#include "support/source.h"

namespace mic::syntax {

// clang-format off
#define MIC_VARIABLE_TOKENS(X) \
  X(End, "the end of the file") X(Newline, "the end of the line") X(Indent, "an indented block") \
  X(Dedent, "the end of the block") X(Invalid, "an error") X(Foreign, "a foreign operator") \
  X(Name, "a name") X(Primitive, "a primitive type") X(Int, "an integer") X(Float, "a float") \
  X(DotNumber, "a number") X(String, "a string") X(RawString, "a raw string") X(Byte, "a byte") \
  X(Bytes, "a byte string") X(Regex, "a regex") X(FormatPlain, "an f-string") X(FormatHead, "an f-string") \
  X(FormatMiddle, "the end of the hole") X(FormatTail, "the end of the hole") X(FormatSpec, "a format specifier")

#define MIC_KEYWORD_TOKENS(X) \
  X(Abstract, "abstract") X(And, "and") X(As, "as") X(Async, "async") X(Await, "await") X(Break, "break") \
  X(Class, "class") X(Const, "const") X(Continue, "continue") X(Default, "default") X(Do, "do") X(Else, "else") \
  X(Enum, "enum") X(Extends, "extends") X(False, "false") X(Fn, "fn") X(For, "for") X(Forall, "forall") \
  X(Forever, "forever") X(Frame, "frame") X(Gpu, "gpu") X(Host, "host") X(If, "if") X(Implements, "implements") \
  X(In, "in") X(Includes, "includes") X(Intrinsic, "intrinsic") X(Is, "is") X(Let, "let") X(Local, "local") \
  X(Match, "match") X(MustUse, "must_use") X(None, "None") X(Not, "not") X(Or, "or") X(Out, "out") \
  X(Parallel, "parallel") X(Private, "private") X(Protected, "protected") X(Public, "public") X(Return, "return") \
  X(Runtime, "runtime") X(Shared, "shared") X(Spawn, "spawn") X(Static, "static") X(Struct, "struct") \
  X(Super, "super") X(System, "system") X(Trait, "trait") X(True, "true") X(Type, "type") X(Unless, "unless") \
  X(Until, "until") X(Use, "use") X(Var, "var") X(While, "while") X(LineElse, "else") X(GuardedLet, "let")

#define MIC_SYMBOL_TOKENS(X) \
  X(At, "@") X(Semicolon, ";") X(Colon, ":") X(Scope, "::") X(Comma, ",") X(Dot, ".") X(Range, "..") \
  X(OpenParen, "(") X(CloseParen, ")") X(OpenBracket, "[") X(CloseBracket, "]") X(OpenBrace, "{") X(CloseBrace, "}") \
  X(Plus, "+") X(Minus, "-") X(Star, "*") X(Slash, "/") X(Percent, "%") X(Ampersand, "&") X(Pipe, "|") X(Caret, "^") \
  X(Tilde, "~") X(Question, "?") X(Coalesce, "??") X(Increment, "++") X(Decrement, "--") X(ShiftLeft, "<<") \
  X(Equal, "==") X(NotEqual, "!=") X(Less, "<") X(LessEqual, "<=") X(Greater, ">") X(GreaterEqual, ">=") \
  X(Assign, "=") X(CompoundAssign, "+=") X(TightLess, "<") X(TightGreater, ">")
// clang-format on

#define MIC_TOKENS(X) MIC_VARIABLE_TOKENS(X) MIC_KEYWORD_TOKENS(X) MIC_SYMBOL_TOKENS(X)

// The less obvious kinds:
//   kInvalid       stands where an error has been reported
//   kForeign       an operator of other languages, such as `&&`
//   kDotNumber     `.5`: a float or a tuple index
//   kRange         `..` or `..=`
//   kLineElse      an `else` that starts a line, with the line break before it
//   kGuardedLet    the `let` or `var` of `let P = e else`
//   kTightLess     a `<` that opens type arguments in an expression
//   kTightGreater  a `>` that touches the next `>`: half a shift, or the end of type arguments
enum class TokenKind : uint8_t {
#define MIC_ENUMERATOR(name, spelling) k##name,
  MIC_TOKENS(MIC_ENUMERATOR)
#undef MIC_ENUMERATOR
};

struct Token {
  static constexpr uint16_t kMidLine = UINT16_MAX;

  TokenKind kind = TokenKind::kEnd;
  bool in_brackets = false;   // Of a kIndent: its block belongs to a lambda or match inside brackets.
  uint16_t width = kMidLine;  // The indentation, if the token is the first of its line.
  Span span;                  // Line and block marks are empty, and stand at the end of the token before.

  bool starts_line() const { return width != kMidLine; }
  bool touches(const Token& next) const { return span.end == next.span.begin; }
  template <class... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
};

// Always ends with kEnd.
using Tokens = std::vector<Token>;

// For brackets and blocks, and again for what nests without them. Later phases recurse this deep.
inline constexpr uint32_t kNestingLimit = 512;

inline std::string_view text_at(const SourceFile& file, Span span) {
  return {file.text.data() + (span.begin - file.base), span.end - span.begin};
}

std::string_view name_of(TokenKind kind);
// The text of a keyword or symbol, and a phrase for any other kind.
std::string_view spelling(TokenKind kind);

inline bool is_keyword(const Token& token) {
  return token.kind >= TokenKind::kAbstract && token.kind <= TokenKind::kGuardedLet;
}

inline bool is_name(const Token& token) {
  using enum TokenKind;
  return token.is(kName, kPrimitive, kHost, kStatic, kOut);
}

inline bool is_literal(const Token& token) {
  using enum TokenKind;
  return token.is(kInt, kFloat, kDotNumber, kString, kRawString, kByte, kBytes, kRegex, kFormatPlain, kTrue, kFalse,
                  kNone);
}

inline bool is_opener(const Token& token) {
  using enum TokenKind;
  return token.is(kOpenParen, kOpenBracket, kOpenBrace, kFormatHead, kFormatMiddle);
}

inline bool is_closer(const Token& token) {
  using enum TokenKind;
  return token.is(kCloseParen, kCloseBracket, kCloseBrace, kFormatMiddle, kFormatTail);
}

// Most tokens mean nothing to brackets, lines or blocks.
inline bool is_inert(const Token& token) {
  using enum TokenKind;
  return !token.starts_line() &&
         (token.is(kName, kPrimitive, kInt, kFloat, kString) || token.is(kDot, kPlus, kMinus, kStar, kEqual));
}

inline bool ends_operand(const Token& token) { return is_name(token) || is_literal(token) || is_closer(token); }

inline bool ends_line(const Token& token) {
  using enum TokenKind;
  return token.is(kNewline, kLineElse, kIndent, kDedent, kEnd);
}

// Whether the token can only be the start of a statement, and never part of an expression. Looks one token ahead.
bool starts_statement(const Token* token);

}  // namespace mic::syntax
