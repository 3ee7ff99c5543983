// Source files, laid end to end in one space of offsets so that a span needs no file id.
#pragma once

#include <string>
#include <string_view>

#include "support/ids.h"

namespace mic {

using FileId = Id<struct FileTag>;

// No file starts at offset 0, so a default span is nowhere.
struct Span {
  uint32_t begin = 0;
  uint32_t end = 0;

  explicit operator bool() const { return begin != 0; }
  bool operator==(const Span&) const = default;
};

struct SourceFile {
  std::string path;          // As diagnostics show it.
  std::string project_path;  // From the project root, or "system/...": the only path that reaches generated C.
  std::string text;
  bool is_library = false;
  uint32_t base = 0;  // The offset of text[0].
  // Both are filled at the first question about a line.
  mutable std::vector<uint32_t> line_starts;
  mutable std::vector<uint32_t> stride_lines;  // The line at every few bytes, from which any other is a few steps on.
};

struct Position {
  FileId file;
  uint32_t line = 0;    // From 1.
  uint32_t column = 0;  // From 1, in code points.
};

class Sources {
 public:
  FileId add(SourceFile file);
  const SourceFile& operator[](FileId id) const { return files_[id]; }
  IdRange<FileId> ids() const { return files_.ids(); }

  FileId file_at(uint32_t offset) const;
  uint32_t line_at(uint32_t offset) const;
  Position position_at(uint32_t offset) const;
  std::string_view text(Span span) const;
  // Without its line end.
  std::string_view line_text(FileId file, uint32_t line) const;

 private:
  StableStore<FileId, SourceFile> files_;
  std::vector<uint32_t> bases_;
  uint32_t next_base_ = 1;
};

}  // namespace mic
