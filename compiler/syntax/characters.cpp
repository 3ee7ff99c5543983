#include "syntax/characters.h"

#include <algorithm>
#include <array>

#include "support/utf8.h"
#include "syntax/errors.h"
#include "syntax/token.h"

namespace mic::syntax {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00A0";

// What word processors and web pages put in place of ASCII.
struct Lookalike {
  uint32_t first;
  uint32_t last;
  std::string_view name;
  std::string_view replacement;
};
constexpr std::array kLookalikes{
    Lookalike{0x00A0, 0x00A0, "a non-breaking space", "an ordinary space"},
    Lookalike{0x202F, 0x202F, "a non-breaking space", "an ordinary space"},
    Lookalike{0x2000, 0x200A, "a typographic space", "an ordinary space"},
    Lookalike{0x3000, 0x3000, "an ideographic space", "an ordinary space"},
    Lookalike{0x200B, 0x200B, "an invisible zero-width space", "nothing"},
    Lookalike{0x2018, 0x2019, "a curly quote", "a straight quote, '"},
    Lookalike{0x201C, 0x201E, "a curly quote", "a straight quote, \""},
    Lookalike{0x2010, 0x2015, "a typographic dash", "'-'"},
    Lookalike{0x2212, 0x2212, "a typographic minus sign", "'-'"},
    Lookalike{0x00D7, 0x00D7, "a multiplication sign", "'*'"},
    Lookalike{0xFF01, 0xFF5E, "a full-width character", "its ASCII form"},
    Lookalike{'`', '`', "a backtick", "a straight quote, \"; a string with holes is written f\"{value}\""},
};

}  // namespace

void append_utf8(std::string& text, uint32_t code_point) {
  if (code_point < 0x80) return text.push_back(static_cast<char>(code_point));
  unsigned tails = 1;
  if (code_point >= 0x800) tails++;
  if (code_point >= 0x10000) tails++;
  text.push_back(static_cast<char>(0xFF80U >> tails | code_point >> (6 * tails)));
  while (tails-- > 0) text.push_back(static_cast<char>(0x80U | (code_point >> (6 * tails) & 0x3FU)));
}

uint16_t indentation(const char* line) {
  size_t width = 0;
  for (; *line == ' '; line++) width++;
  for (;; line++) {
    // A non-breaking space is an error of its own; counting it avoids a second one about the indentation.
    if (line[0] == kNoBreakSpace[0] && line[1] == kNoBreakSpace[1]) {
      line++;
    } else if (*line != ' ' && *line != '\t') {
      return static_cast<uint16_t>(std::min<size_t>(width, Token::kMidLine - 1));
    }
    width += *line == '\t' ? 4 : 1;
  }
}

void report_character(std::string_view text, Span span, Diagnostics& diagnostics) {
  const Character character = take_character(text);
  const uint32_t code_point = character.code;
  const std::string number = fmt::format("U+{:04X}", code_point);
  for (const Lookalike& lookalike : kLookalikes) {
    if (code_point < lookalike.first || code_point > lookalike.last) continue;
    diagnostics.report(span, kLookalike, lookalike.name, number).help(kReplaceWith, lookalike.replacement);
    return;
  }
  const bool is_control = code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0);
  Diagnostic& error =
      diagnostics.report(span, kStrayCharacter, is_control ? number : fmt::format("'{}'", character.text));
  if (code_point >= 0x80) error.help(kOnlyAscii);
  if (code_point == '\\') error.help(kNoLineSplicing);
}

}  // namespace mic::syntax
