#include "support/source.h"

#include <algorithm>

namespace mic {
namespace {

const std::vector<uint32_t>& line_starts(const SourceFile& file) {
  if (!file.line_starts.empty()) return file.line_starts;
  file.line_starts.push_back(0);
  const std::string& text = file.text;
  for (uint32_t at = 0; at < text.size(); at++) {
    if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n')) file.line_starts.push_back(at + 1);
  }
  return file.line_starts;
}

}  // namespace

FileId Sources::add(SourceFile file) {
  file.base = next_base_;
  // One spare offset, so that the end of a file is not the start of the next.
  next_base_ += static_cast<uint32_t>(file.text.size()) + 1;
  return files_.add(std::move(file));
}

FileId Sources::file_at(uint32_t offset) const {
  const auto& files = files_.values();
  const auto after = std::ranges::upper_bound(files, offset, {}, &SourceFile::base);
  return after == files.begin() ? FileId{} : FileId{static_cast<uint32_t>(after - files.begin() - 1)};
}

uint32_t Sources::line_at(uint32_t offset) const {
  const SourceFile& file = files_[file_at(offset)];
  const std::vector<uint32_t>& starts = line_starts(file);
  return static_cast<uint32_t>(std::ranges::upper_bound(starts, offset - file.base) - starts.begin());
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
  const std::string_view rest = std::string_view(files_[file].text).substr(line_starts(files_[file])[line - 1]);
  return rest.substr(0, rest.find_first_of("\r\n"));
}

}  // namespace mic
