// Checks regular expressions with the parser that compiled programs use.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mic {

// What is wrong with the literal `re"pattern"flags`, if anything. The pattern must be UTF-8.
std::optional<std::string> regex_error(std::string_view pattern, std::string_view flags);

}  // namespace mic
