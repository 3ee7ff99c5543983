#include "support/utf8.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <clocale>
#include <cstdint>
#include <cwchar>
#include <optional>

namespace mic {
namespace {

std::optional<Character> first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t size = std::countl_one(lead);
  if (size == 0) return Character{lead, text.substr(0, 1)};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;
  char32_t code = lead & (0x7FU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xC0) != 0x80) return std::nullopt;
    code = (code << 6U) | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 5> kLeastOfSize{0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeastOfSize[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return std::nullopt;
  return Character{code, text.substr(0, size)};
}

}  // namespace

Character take_character(std::string_view& text) {
  const std::optional<Character> first = first_character(text);
  text.remove_prefix(first ? first->text.size() : 1);
  return first.value_or(Character{0xFFFD, "\uFFFD"});
}

int display_width(char32_t code) {
  if (code < 0x80) return 1;
  static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(unicode);
  const int width = wcwidth(static_cast<wchar_t>(code));
  uselocale(before);
  return width < 0 ? 1 : width;
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    const Character next = take_character(text);
    if (next.code == '\n') {
      quoted += "\\n";
    } else if (next.code < ' ') {
      quoted += fmt::format("\\u{:04x}", static_cast<uint32_t>(next.code));
    } else {
      if (next.code == '"' || next.code == '\\') quoted += '\\';
      quoted += next.text;
    }
  }
  return quoted + '"';
}

}  // namespace mic
