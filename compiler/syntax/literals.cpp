#include "syntax/literals.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "support/utf8.h"
#include "syntax/characters.h"
#include "syntax/errors.h"

namespace mic::syntax {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

Span span_at(uint32_t offset, size_t begin, size_t end) {
  return {offset + static_cast<uint32_t>(begin), offset + static_cast<uint32_t>(end)};
}

uint8_t radix_of(std::string_view text) {
  switch (text.size() > 2 ? text[1] | 0x20 : 0) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 10;
  }
}

std::optional<uint32_t> read_hex(std::string_view digits) {
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

class StringReader {
 public:
  StringReader(std::string_view text, uint32_t offset, Escapes escapes, Diagnostics& diagnostics)
      : text_(text), offset_(offset), escapes_(escapes), diagnostics_(diagnostics) {}

  std::string read() && {
    while (at_ < text_.size()) {
      if (text_[at_] == '\\' && escapes_ != Escapes::kNone) {
        at_ += read_escape(text_.substr(at_));
      } else if (text_[at_] == '\r') {
        value_ += '\n';
        at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
      } else {
        value_ += text_[at_++];
      }
    }
    return std::move(value_);
  }

 private:
  // These three return the length of the escape that `rest` starts with.
  size_t read_escape(std::string_view rest) {
    constexpr std::string_view kLetters = "ntr0\\'\"{}";
    constexpr std::string_view kMeanings{"\n\t\r\0\\'\"{}", kLetters.size()};
    if (const size_t known = kLetters.find(rest[1]); known != kNowhere) {
      value_ += kMeanings[known];
      return 2;
    }
    if (rest.starts_with("\\u{")) return read_unicode_escape(rest);
    if (rest[1] == 'x' && rest.size() >= 4) {
      if (const std::optional<uint32_t> byte = read_hex(rest.substr(2, 2))) return read_byte_escape(*byte);
    }
    if (rest[1] == '\n' || rest[1] == '\r') reject(1, "a backslash cannot end a line");
    value_ += '\\';
    return 1;
  }

  size_t read_byte_escape(uint32_t byte) {
    if (byte > 0x7F && escapes_ == Escapes::kText) {
      reject(4, "in a string, '\\x' goes up to 7F").help(kUseUnicodeEscape, byte);
    } else {
      value_ += static_cast<char>(byte);
    }
    return 4;
  }

  size_t read_unicode_escape(std::string_view rest) {
    const size_t close = rest.find_first_not_of("0123456789abcdefABCDEF", 3);
    if (close == kNowhere || rest[close] != '}') {
      reject(3, "'\\u{' needs hexadecimal digits and a '}'");
      return 3;
    }
    const std::optional<uint32_t> code_point = read_hex(rest.substr(3, close - 3));
    if (!code_point || *code_point > 0x10FFFF || (*code_point >= 0xD800 && *code_point <= 0xDFFF)) {
      reject(close + 1, "this is not the number of a Unicode character");
    } else {
      append_utf8(value_, *code_point);
    }
    return close + 1;
  }

  Diagnostic& reject(size_t length, std::string_view reason) {
    return diagnostics_.report(span_at(offset_, at_, at_ + length), kBadEscape, reason);
  }

  std::string_view text_;
  uint32_t offset_;
  Escapes escapes_;
  Diagnostics& diagnostics_;
  size_t at_ = 0;
  std::string value_;
};

// The brace that matches the one at `open`. Quotes hide no brace.
size_t find_hole_end(std::string_view text, size_t open) {
  int depth = 0;
  for (size_t at = open; at < text.size(); at++) {
    if (text[at] == '{') depth++;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return kNowhere;
}

// Where the specifier's colon stands, or the end of the hole.
size_t find_spec(std::string_view hole) {
  size_t colon = kNowhere;
  int depth = 0;
  char quote = 0;
  for (size_t at = 0; at < hole.size(); at++) {
    const char next = hole[at];
    if (quote != 0) {
      if (next == quote) quote = 0;
    } else if (next == '"' || next == '\'') {
      quote = next;
    } else if (next == '(' || next == '[' || next == '{') {
      depth++;
    } else if (next == ')' || next == ']' || next == '}') {
      depth--;
    } else if (next == ':' && depth == 0 && (at == 0 || hole[at - 1] != ':')) {
      colon = at;
    }
  }
  return colon != kNowhere && read_format_spec(hole.substr(colon + 1)) ? colon : hole.size();
}

std::optional<HoleText> read_hole(std::string_view hole, uint32_t offset, Diagnostics& diagnostics) {
  if (const size_t backslash = hole.find('\\'); backslash != kNowhere) {
    diagnostics.report(span_at(offset, backslash, backslash + 1), kBackslashInHole).help(kNameTheValue);
    return std::nullopt;
  }
  const size_t colon = find_spec(hole);
  if (hole.find_first_not_of(" \t\r\n") >= colon) {
    diagnostics.report(span_at(offset - 1, 0, hole.size() + 2), kEmptyHole).help(kFillHole);
    return std::nullopt;
  }
  return HoleText{span_at(offset, 0, colon), colon < hole.size() ? span_at(offset, colon, hole.size()) : Span{}};
}

// Removes the first character if it is one of `choices`, and returns it, or else 0.
char take_one_of(std::string_view& text, std::string_view choices) {
  if (text.empty() || choices.find(text[0]) == kNowhere) return 0;
  const char taken = text[0];
  text.remove_prefix(1);
  return taken;
}

// Removes the leading digits and returns their value, or -1 if there are none.
int32_t take_count(std::string_view& text) {
  int32_t count = -1;
  while (const char digit = take_one_of(text, "0123456789")) {
    count = std::min(std::max(count, 0) * 10 + (digit - '0'), kWidestFormat + 1);
  }
  return count;
}

}  // namespace

std::optional<ast::IntLiteral> read_integer(std::string_view text) {
  constexpr Uint128 kLargest = ~Uint128{0} >> 1U;
  const uint8_t radix = radix_of(text);
  Uint128 value = 0;
  for (const char digit : text.substr(radix == 10 ? 0 : 2)) {
    if (digit == '_') continue;
    if (__builtin_mul_overflow(value, radix, &value) || value > kLargest) return std::nullopt;
    value += digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10;
  }
  if (value > kLargest) return std::nullopt;
  return ast::IntLiteral{
      .low = static_cast<uint64_t>(value), .high = static_cast<uint64_t>(value >> 64U), .radix = radix};
}

double read_float(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  // Unlike from_chars, strtod rounds to infinity and to zero. mic never leaves the C locale.
  return std::strtod(digits.c_str(), nullptr);
}

std::string read_string(std::string_view text, uint32_t offset, Escapes escapes, Diagnostics& diagnostics) {
  return StringReader(text, offset, escapes, diagnostics).read();
}

std::optional<std::vector<HoleText>> find_holes(std::string_view text, uint32_t offset, Diagnostics& diagnostics) {
  std::vector<HoleText> holes;
  for (size_t at = 0; at < text.size(); at++) {
    if (text[at] == '\\') {
      at += text.substr(at).starts_with("\\u{") ? 2 : 1;
    } else if (text[at] == '{') {
      const size_t close = find_hole_end(text, at);
      if (close == kNowhere) {
        diagnostics.report(span_at(offset, at, at + 1), kUnclosedHole).help(kHoleRules);
        return std::nullopt;
      }
      const std::optional<HoleText> hole =
          read_hole(text.substr(at + 1, close - at - 1), span_at(offset, at, at + 1).end, diagnostics);
      if (!hole) return std::nullopt;
      holes.push_back(*hole);
      at = close;
    }
  }
  return holes;
}

std::optional<ast::FormatSpec> read_format_spec(std::string_view text) {
  constexpr std::string_view kAlignments = "<>^";
  if (text.empty()) return std::nullopt;
  ast::FormatSpec spec;
  std::string_view after_fill = text;
  const Character fill = take_character(after_fill);
  if (after_fill.find_first_of(kAlignments) == 0) {
    spec.fill = intern(fill.text);
    text = after_fill;
  }
  spec.align = take_one_of(text, kAlignments);
  spec.plus = take_one_of(text, "+") != 0;
  spec.zero = take_one_of(text, "0") != 0;
  spec.width = std::max(take_count(text), 0);
  if (take_one_of(text, ".") != 0) {
    spec.decimals = take_count(text);
    if (spec.decimals < 0) return std::nullopt;
  }
  spec.style = take_one_of(text, "xXboe");
  return text.empty() ? std::optional(spec) : std::nullopt;
}

}  // namespace mic::syntax
