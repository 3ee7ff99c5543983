#include "support/source.h"

#include <algorithm>

namespace mic {
namespace {

constexpr uint32_t kStride = 32;

[[gnu::noinline]] void find_lines(const SourceFile& file) {
  const std::string& text = file.text;
  // Each search is the C library's fast one, and the second runs only after a carriage return.
  for (size_t start = 0, feed = 0, carriage = 0; start <= text.size(); start++) {
    file.line_starts.push_back(static_cast<uint32_t>(start));
    if (feed <= start) feed = std::min(text.find('\n', start), text.size());
    if (carriage <= start) carriage = std::min(text.find('\r', start), text.size());
    start = carriage + 1 < feed || (carriage < feed && feed == text.size()) ? carriage : feed;
    file.stride_lines.resize(start / kStride + 1, static_cast<uint32_t>(file.line_starts.size()));
  }
}

const std::vector<uint32_t>& line_starts(const SourceFile& file) {
  if (file.line_starts.empty()) find_lines(file);
  return file.line_starts;
}

}  // namespace

FileId Sources::add(SourceFile file) {
  file.base = next_base_;
  bases_.push_back(file.base);
  // One spare offset, so that the end of a file is not the start of the next.
  next_base_ += static_cast<uint32_t>(file.text.size()) + 1;
  return files_.add(std::move(file));
}

FileId Sources::file_at(uint32_t offset) const {
  const auto after = std::ranges::upper_bound(bases_, offset);
  return after == bases_.begin() ? FileId{} : FileId{static_cast<uint32_t>(after - bases_.begin() - 1)};
}

uint32_t Sources::line_at(uint32_t offset) const {
  const SourceFile& file = files_[file_at(offset)];
  const std::vector<uint32_t>& starts = line_starts(file);
  uint32_t line = file.stride_lines[(offset - file.base) / kStride];
  while (line < starts.size() && starts[line] <= offset - file.base) line++;
  return line;
}

Position Sources::position_at(uint32_t offset) const {
  const FileId id = file_at(offset);
  const SourceFile& file = files_[id];
  const uint32_t line = line_at(offset);
  const std::string_view before = text({file.base + line_starts(file)[line - 1], offset});
  const auto code_points = std::ranges::count_if(before, [](char byte) { return (byte & 0xC0) != 0x80; });
  return {id, line, static_cast<uint32_t>(code_points) + 1};
}

std::string_view Sources::text(Span span) const {
  const SourceFile& file = files_[file_at(span.begin)];
  return std::string_view(file.text).substr(span.begin - file.base, span.end - span.begin);
}

std::string_view Sources::line_text(FileId file, uint32_t line) const {
  const std::vector<uint32_t>& starts = line_starts(files_[file]);
  std::string_view text = files_[file].text;
  text = text.substr(0, line < starts.size() ? starts[line] : text.size()).substr(starts[line - 1]);
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

}  // namespace mic
