// Whole files. On failure `error` is the reason, such as "No such file or directory".
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace mic {

// Spans are 32-bit offsets into all of a program's files laid end to end.
inline constexpr size_t kMaxFileMebibytes = 64;

std::optional<std::string> read_file(const std::string& path, std::string& error);

// Readers see the old text or the new, never a part. A file that already holds `text` keeps its time stamp.
bool write_file(const std::string& path, std::string_view text, std::string& error);

// A name beside `path` that no other process is using, from which a rename to `path` is atomic.
std::string temporary_beside(const std::string& path);

}  // namespace mic
