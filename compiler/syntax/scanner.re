// The scanner. It reads a whole NUL-terminated text, in which check_encoding() has found no other NUL.
#include "syntax/scanner.h"

#include <cstring>

#include "syntax/characters.h"
#include "syntax/errors.h"
#include "syntax/literals.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

/*!conditions:re2c*/

/*!re2c
  re2c:api:style = free-form;
  re2c:define:YYCTYPE = "unsigned char";
  re2c:define:YYCURSOR = cursor;
  re2c:define:YYMARKER = marker;
  re2c:define:YYGETCONDITION = "condition";
  re2c:define:YYSETCONDITION = "condition = @@;";
  re2c:yyfill:enable = 0;
  re2c:yych:conversion = 1;
  re2c:sentinel = 0;

  digits    = [0-9]+ ("_" [0-9]+)*;
  exponent  = [eE] [+-]? digits;
  word      = [a-zA-Z0-9_];
  line_rest = [^\x00\r\n]*;
  quoted    = ["] ([^\x00"\\] | [\\] [^\x00])* ["] | ['] ([^\x00'\\] | [\\] [^\x00])* ['];
  raw       = ["] [^\x00"]* ["] | ['] [^\x00']* ['];
  tail      = [\x80-\xBF];
  non_ascii = [\xC2-\xF4] tail+;
  bom       = "\xEF\xBB\xBF";
  odd_space = "\xC2\xA0" | "\xE2\x80" [\x80-\x8B\xAF] | "\xE3\x80\x80";
  curly     = "\xE2\x80" [\x98\x99\x9C-\x9E];
  not_curly = [^\x00\r\n"'\xE2] | "\xE2" [^\x00\x80] | "\xE2\x80" [\x80-\x97\x9A\x9B\x9F-\xBF];
*/

// Strings may span lines, so one missing quote turns the rest of the file inside out.
enum class LongStrings : uint8_t { kTrusted, kSuspected };

class Scanner {
 public:
  // `text` starts at the offset `base`.
  Scanner(const std::string& text, uint32_t base, LongStrings long_strings, Scan& scan, Diagnostics& diagnostics)
      : text_(text.c_str()), base_(base), long_strings_(long_strings), scan_(scan), diagnostics_(diagnostics) {}

  void scan_file() {
    line_start_ = text_;
    run();
    add(kEnd, span(start_, start_));
    scan_.tokens.front().width = scan_.tokens.size() > 1 ? 0 : Token::kMidLine;
  }

 private:
  void run();

  uint32_t offset(const char* at) const { return base_ + static_cast<uint32_t>(at - text_); }
  Span span(const char* begin, const char* end) const { return {offset(begin), offset(end)}; }
  Span span() const { return span(start_, end_); }
  std::string_view text() const { return {start_, end_}; }

  void add(TokenKind kind) { add(kind, span()); }
  void add(TokenKind kind, Span where) {
    scan_.tokens.push_back({.kind = kind, .span = where});
    if (line_start_ != nullptr) note_indentation();
  }
  [[gnu::noinline]] void note_indentation() {
    scan_.tokens.back().width = indentation(std::exchange(line_start_, nullptr));
  }

  void reject_number(const Note<>& advice) {
    diagnostics_.report(span(), kMalformedNumber, text()).help(advice);
    add(kInvalid);
  }

  void add_comment(const char* begin) {
    const std::string_view comment(begin, end_);
    const char* end = begin + comment.find_last_not_of(" \t") + 1;
    if (!in_hole_) scan_.comments.push_back({span(begin, end), line_start_ == nullptr});
  }

  void add_frame() { add(!line_start_ && !scan_.tokens.empty() && scan_.tokens.back().is(kGpu) ? kFrame : kName); }

  // A closing quote that leaves an odd number of quotes on its line was meant to open a string.
  bool is_runaway(char quote) const {
    if (long_strings_ == LongStrings::kTrusted || text().find_first_of("\r\n") == std::string_view::npos) return false;
    int quotes = 0;
    for (const char* at = end_; *at != '\0' && *at != '\r' && *at != '\n'; at++) {
      if (*at == quote && at[-1] != '\\') quotes++;
    }
    return quotes % 2 == 1;
  }

  void add_quoted(TokenKind kind) {
    if (is_runaway(quote())) {
      reject_unclosed_string();
    } else if (kind == kFormatPlain) {
      add_format_string();
    } else {
      add(kind);
    }
  }

  char quote() const { return text()[text().find_first_of("\"'")]; }

  void reject_unclosed_string() {
    end_ = start_ + std::strcspn(start_, "\r\n");
    diagnostics_.report(span(), kUnclosedString).help(kCloseString, quote());
    add(kInvalid);
  }

  void add_format_string() {
    const std::optional<std::vector<HoleText>> holes = find_holes(text(), offset(start_), diagnostics_);
    if (!holes) {
      // The string may have ended at a quote in the hole, which would turn the rest of the line inside out.
      end_ += std::strcspn(end_, "\r\n");
      return add(kInvalid);
    }
    uint32_t part_begin = offset(start_);
    TokenKind part_kind = kFormatHead;
    for (const HoleText& hole : *holes) {
      add(part_kind, {part_begin, hole.code.begin});
      scan_hole(hole.code);
      if (hole.spec) add(kFormatSpec, hole.spec);
      part_begin = hole.spec ? hole.spec.end : hole.code.end;
      part_kind = kFormatMiddle;
    }
    add(holes->empty() ? kFormatPlain : kFormatTail, {part_begin, offset(end_)});
  }

  void scan_hole(Span code) {
    const std::string terminated(text_ + (code.begin - base_), code.end - code.begin);
    Scanner inner(terminated, code.begin, long_strings_, scan_, diagnostics_);
    inner.in_hole_ = true;
    inner.run();
  }

  const char* text_;
  uint32_t base_;
  LongStrings long_strings_;
  Scan& scan_;
  Diagnostics& diagnostics_;
  bool in_hole_ = false;
  const char* start_ = text_;         // Of the token being read.
  const char* end_ = text_;           // Of the same; scanning goes on from here.
  const char* line_start_ = nullptr;  // Set until the line has a token.
};

void Scanner::run() {
  int condition = yyccode;
  const char*& cursor = end_;
  const char* marker = nullptr;
  const char* comment_start = nullptr;
  size_t comment_depth = 0;
  for (;;) {
    start_ = end_;
    /*!re2c
      <code> "\x00"                  { return; }
      <code> [ \t]+ | bom            { continue; }
      <code> [\r\n]                  { line_start_ = in_hole_ ? nullptr : cursor; continue; }
      <code> ("//" | "#" [! \t]) line_rest { add_comment(start_); continue; }
      <code> "#" / [\x00\r\n]        { add_comment(start_); continue; }
      <code> "/*" => comment         { comment_start = start_; comment_depth = 1; continue; }

      <comment> "/*"                 { comment_depth++; continue; }
      <comment> "*/"                 {
        if (--comment_depth > 0) continue;
        add_comment(comment_start);
        condition = yyccode;
        continue;
      }
      <comment> "\x00"               {
        add(kInvalid, span(comment_start, comment_start + 2));
        diagnostics_.report(scan_.tokens.back().span, kUnclosedComment).help(kCommentsNest);
        return;
      }
      <comment> [^\x00/*]+ | [/*]    { continue; }

      <code> digits / ".."           { add(kInt); continue; }
      <code> digits / "." [a-zA-Z]   { add(kInt); continue; }
      <code> digits                  { add(kInt); continue; }
      <code> '0x' [0-9a-fA-F] [0-9a-fA-F_]* | '0o' [0-7] [0-7_]* | '0b' [01] [01_]* { add(kInt); continue; }
      <code> "." digits              { add(kDotNumber); continue; }
      <code> digits "." digits? | (digits | digits? "." digits) exponent { add(kFloat); continue; }
      <code> "0" [xXoObB] word*      { reject_number(kDigitsOfRadix); continue; }
      <code> "_"+ digits exponent? | digits ("." digits)? exponent? "_" [0-9_]* {
        reject_number(kUnderscoreBetweenDigits);
        continue;
      }

      <code> quoted                  { add_quoted(kString); continue; }
      <code> "f" quoted              { add_quoted(kFormatPlain); continue; }
      <code> "b" quoted              { add_quoted(start_[1] == '"' ? kBytes : kByte); continue; }
      <code> "r" raw                 { add_quoted(kRawString); continue; }
      <code> "re" quoted [igmsu]*    { add_quoted(kRegex); continue; }
      <code> ("f" | "b" | "r" | "re")? ["'] { reject_unclosed_string(); continue; }

      <code> "abstract"              { add(kAbstract); continue; }
      <code> "and"                   { add(kAnd); continue; }
      <code> "as"                    { add(kAs); continue; }
      <code> "async"                 { add(kAsync); continue; }
      <code> "await"                 { add(kAwait); continue; }
      <code> "break"                 { add(kBreak); continue; }
      <code> "class"                 { add(kClass); continue; }
      <code> "const"                 { add(kConst); continue; }
      <code> "continue"              { add(kContinue); continue; }
      <code> "default"               { add(kDefault); continue; }
      <code> "do"                    { add(kDo); continue; }
      <code> "else"                  { add(kElse); continue; }
      <code> "enum"                  { add(kEnum); continue; }
      <code> "extends"               { add(kExtends); continue; }
      <code> "false"                 { add(kFalse); continue; }
      <code> "fn"                    { add(kFn); continue; }
      <code> "for"                   { add(kFor); continue; }
      <code> "forall"                { add(kForall); continue; }
      <code> "forever"               { add(kForever); continue; }
      <code> "frame"                 { add_frame(); continue; }
      <code> "gpu"                   { add(kGpu); continue; }
      <code> "host"                  { add(kHost); continue; }
      <code> "if"                    { add(kIf); continue; }
      <code> "implements"            { add(kImplements); continue; }
      <code> "in"                    { add(kIn); continue; }
      <code> "includes"              { add(kIncludes); continue; }
      <code> "intrinsic"             { add(kIntrinsic); continue; }
      <code> "is"                    { add(kIs); continue; }
      <code> "let"                   { add(kLet); continue; }
      <code> "local"                 { add(kLocal); continue; }
      <code> "match"                 { add(kMatch); continue; }
      <code> "must_use"              { add(kMustUse); continue; }
      <code> "None"                  { add(kNone); continue; }
      <code> "not"                   { add(kNot); continue; }
      <code> "or"                    { add(kOr); continue; }
      <code> "out"                   { add(kOut); continue; }
      <code> "parallel"              { add(kParallel); continue; }
      <code> "private"               { add(kPrivate); continue; }
      <code> "protected"             { add(kProtected); continue; }
      <code> "public"                { add(kPublic); continue; }
      <code> "return"                { add(kReturn); continue; }
      <code> "runtime"               { add(kRuntime); continue; }
      <code> "shared"                { add(kShared); continue; }
      <code> "spawn"                 { add(kSpawn); continue; }
      <code> "static"                { add(kStatic); continue; }
      <code> "struct"                { add(kStruct); continue; }
      <code> "super"                 { add(kSuper); continue; }
      <code> "system"                { add(kSystem); continue; }
      <code> "trait"                 { add(kTrait); continue; }
      <code> "true"                  { add(kTrue); continue; }
      <code> "type"                  { add(kType); continue; }
      <code> "unless"                { add(kUnless); continue; }
      <code> "until"                 { add(kUntil); continue; }
      <code> "use"                   { add(kUse); continue; }
      <code> "var"                   { add(kVar); continue; }
      <code> "while"                 { add(kWhile); continue; }
      <code> "int" | [iu] ("8" | "16" | "32" | "64" | "128") | "float" | "f16" | "f32" | "f64" | "bool" | "String"
           | "RawPtr"              { add(kPrimitive); continue; }
      <code> [a-zA-Z_] word*         { add(kName); continue; }

      <code> "@"                     { add(kAt); continue; }
      <code> ";"                     { add(kSemicolon); continue; }
      <code> ":"                     { add(kColon); continue; }
      <code> "::"                    { add(kScope); continue; }
      <code> ","                     { add(kComma); continue; }
      <code> "."                     { add(kDot); continue; }
      <code> ".." | "..="            { add(kRange); continue; }
      <code> "("                     { add(kOpenParen); continue; }
      <code> ")"                     { add(kCloseParen); continue; }
      <code> "["                     { add(kOpenBracket); continue; }
      <code> "]"                     { add(kCloseBracket); continue; }
      <code> "{"                     { add(kOpenBrace); continue; }
      <code> "}"                     { add(kCloseBrace); continue; }
      <code> "+"                     { add(kPlus); continue; }
      <code> "-"                     { add(kMinus); continue; }
      <code> "*"                     { add(kStar); continue; }
      <code> "/"                     { add(kSlash); continue; }
      <code> "%"                     { add(kPercent); continue; }
      <code> "&"                     { add(kAmpersand); continue; }
      <code> "|"                     { add(kPipe); continue; }
      <code> "^"                     { add(kCaret); continue; }
      <code> "~"                     { add(kTilde); continue; }
      <code> "?"                     { add(kQuestion); continue; }
      <code> "??"                    { add(kCoalesce); continue; }
      <code> "++"                    { add(kIncrement); continue; }
      <code> "--"                    { add(kDecrement); continue; }
      <code> "<<"                    { add(kShiftLeft); continue; }
      <code> "=="                    { add(kEqual); continue; }
      <code> "!="                    { add(kNotEqual); continue; }
      <code> "<"                     { add(kLess); continue; }
      <code> "<="                    { add(kLessEqual); continue; }
      <code> ">"                     { add(kGreater); continue; }
      <code> ">="                    { add(kGreaterEqual); continue; }
      <code> "="                     { add(kAssign); continue; }
      <code> ([-+*/%&|^] | "<<" | ">>") "=" { add(kCompoundAssign); continue; }
      <code> ">" / ">"               { add(kTightGreater); continue; }
      <code> "&&" | "||" | "!" | "->" | "=>" | "===" | "!==" | ":=" | "**" { add(kForeign); continue; }

      <code> "#" line_rest           {
        diagnostics_.report(span(start_, start_ + 1), kHabitHash).help(kWriteComment);
        continue;
      }
      <code> odd_space+              { report_character(text(), span(), diagnostics_); continue; }
      <code> curly not_curly* (curly | ["'])? | non_ascii+ | "`" [^\x00\r\n`]* "`" | [^\x00] {
        add(kInvalid);
        report_character(text(), span(), diagnostics_);
        continue;
      }
    */
  }
}

// The end of the longest prefix that is UTF-8 without a NUL.
const char* skip_utf8(const char* cursor) {
  const char* marker = nullptr;
  /*!local:re2c
    re2c:encoding:utf8 = 1;

    [\x01-\uD7FF\uE000-\U0010FFFF]+ { return cursor; }
    *                               { return cursor - 1; }
  */
}

// The size of a start that is ASCII without a NUL, found a word at a time.
size_t plain_start(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101U;
  size_t size = 0;
  for (uint64_t word = 0; size + sizeof word <= text.size(); size += sizeof word) {
    std::memcpy(&word, &text[size], sizeof word);
    if (((word | (word - kOnes)) & kOnes << 7U) != 0) break;
  }
  return size;
}

bool check_encoding(const SourceFile& file, Diagnostics& diagnostics) {
  const std::string& text = file.text;
  const auto valid = static_cast<uint32_t>(skip_utf8(text.c_str() + plain_start(text)) - text.c_str());
  if (valid == text.size()) return true;
  const Span where{file.base + valid, file.base + valid + 1};
  const bool has_wide_mark = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  const bool has_wide_letters = valid < 2 && valid + 2 < text.size() && text[valid] == '\0' && text[valid + 2] == '\0';
  if (has_wide_mark || has_wide_letters) {
    diagnostics.report({file.base, file.base + 1}, kUtf16).help(kSaveAsUtf8);
  } else if (text[valid] == '\0') {
    diagnostics.report(where, kNulByte).help(kEscapeNul);
  } else {
    diagnostics.report(where, kInvalidUtf8, static_cast<unsigned char>(text[valid])).help(kSaveAsUtf8);
  }
  return false;
}

Scan scan_text(const SourceFile& file, LongStrings long_strings, Diagnostics& diagnostics) {
  Scan result;
  result.tokens.reserve(file.text.size() / 3);
  Scanner(file.text, file.base, long_strings, result, diagnostics).scan_file();
  return result;
}

}  // namespace

Scan scan(const SourceFile& file, Diagnostics& diagnostics) {
  if (!check_encoding(file, diagnostics)) return {.tokens = {Token{.span = {file.base, file.base}}}, .comments = {}};
  Diagnostics trial;
  Scan result = scan_text(file, LongStrings::kTrusted, trial);
  return trial.has_errors() ? scan_text(file, LongStrings::kSuspected, diagnostics) : std::move(result);
}

}  // namespace mic::syntax
