// Reads finished C back as its top-level definitions. It knows only the C that mic and its runtime write.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "support/callback.h"
#include "support/small_vector.h"

namespace mic::emit {

// One directive, declaration or function.
struct Piece {
  enum class Kind : uint8_t { kOther, kPrototype, kFunction, kVariable };
  using Names = SmallVector<std::string_view, 1>;
  Kind kind = Kind::kOther;
  std::string_view text;
  std::string_view head;  // Of a function or variable: the text before its body or value.
  Names names;            // That it gives to the file.
};

// One piece, or all those from an `#if` to its `#endif`.
struct Definition {
  std::string_view lead;  // The comments and blank lines before it.
  std::vector<Piece> pieces;
};

void outline(std::string_view code, Callback<void(const Definition&)> visit);

}  // namespace mic::emit
