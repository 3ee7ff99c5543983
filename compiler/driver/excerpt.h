// A line of source as a terminal should show it, and where a span lies in it.
#pragma once

#include <string>
#include <string_view>

namespace mic::driver {

struct Excerpt {
  std::string text;   // Tabs are spaces, control characters are U+FFFD, and a very long line is cut around the span.
  size_t indent = 0;  // The columns before the span.
  size_t width = 0;   // The span's columns: at least one.
};

// `begin` and `end` are byte offsets, which may lie beyond the line's end.
Excerpt excerpt_of(std::string_view line, size_t begin, size_t end);

}  // namespace mic::driver
