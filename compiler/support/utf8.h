// Text that mic shows to people and tools, from sources that may hold any bytes.
#pragma once

#include <string>
#include <string_view>

namespace mic {

struct Character {
  char32_t code;          // U+FFFD for a byte that is not UTF-8.
  std::string_view text;  // Always valid UTF-8.
};

// Removes the first character from `text`, which is not empty.
Character take_character(std::string_view& text);

// The columns that a terminal gives it: 0, 1 or 2.
int display_width(char32_t code);

// In quotes.
std::string json_string(std::string_view text);

}  // namespace mic
