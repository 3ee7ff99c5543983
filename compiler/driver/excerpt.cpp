#include "driver/excerpt.h"

#include <algorithm>

#include "support/utf8.h"

namespace mic::driver {
namespace {

constexpr size_t kMaxLineBytes = 160;
constexpr size_t kContextBytes = 60;
constexpr size_t kTabWidth = 4;
constexpr std::string_view kCut = "...";

// These would move the cursor, or reorder the line.
bool is_control(char32_t code) {
  return code < ' ' || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

// Returns the columns that it took.
size_t append_visibly(std::string& shown, std::string_view text) {
  size_t columns = 0;
  while (!text.empty()) {
    const Character next = take_character(text);
    if (next.code == '\t') {
      shown.append(kTabWidth, ' ');
      columns += kTabWidth;
    } else {
      shown += is_control(next.code) ? "\uFFFD" : next.text;
      columns += is_control(next.code) ? 1 : display_width(next.code);
    }
  }
  return columns;
}

// The first offset from `at` on that does not split a character.
size_t boundary_from(std::string_view line, size_t at) {
  const size_t limit = std::min(at + 3, line.size());
  while (at < limit && (line[at] & 0xC0) == 0x80) at++;
  return std::min(at, line.size());
}

}  // namespace

Excerpt excerpt_of(std::string_view line, size_t begin, size_t end) {
  begin = std::min(begin, line.size());
  const bool starts_late = line.size() > kMaxLineBytes && begin > kContextBytes + kCut.size();
  const size_t first = starts_late ? boundary_from(line, begin - kContextBytes) : 0;
  const size_t last = boundary_from(line, first + kMaxLineBytes);
  end = std::clamp(end, begin, last);

  Excerpt excerpt;
  if (first > 0) excerpt.indent = append_visibly(excerpt.text, kCut);
  excerpt.indent += append_visibly(excerpt.text, line.substr(first, begin - first));
  excerpt.width = std::max<size_t>(1, append_visibly(excerpt.text, line.substr(begin, end - begin)));
  append_visibly(excerpt.text, line.substr(end, last - end));
  if (last < line.size()) excerpt.text += kCut;
  return excerpt;
}

}  // namespace mic::driver
