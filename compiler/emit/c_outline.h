// Reads a finished C file back as its top-level definitions. It knows only the C that mic and its runtime write.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mic::emit {

// One directive, declaration or function.
struct Piece {
  enum class Kind : uint8_t { kOther, kPrototype, kFunction, kVariable };
  Kind kind = Kind::kOther;
  std::string_view text;
  std::string_view head;                // Of a function or variable: the text before its body or value.
  std::vector<std::string_view> names;  // That it gives to the file.
};

// One piece, or all those from an `#if` to its `#endif`.
struct Definition {
  std::string_view lead;  // The comments and blank lines before it.
  std::vector<Piece> pieces;
};

std::vector<Definition> outline(std::string_view code);

}  // namespace mic::emit
