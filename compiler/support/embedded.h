// Files that the build puts inside the mic binary.
#pragma once

#include <span>
#include <string_view>

namespace mic {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

// All are sorted by path.
std::span<const EmbeddedFile> library_files();      // compiler/stdlib, as "system/collections/list.mi"
std::span<const EmbeddedFile> runtime_files();      // cruntime, as "string.c"
std::span<const EmbeddedFile> explanation_files();  // docs/diagnostics, as "syntax.md"

}  // namespace mic
