// Whole files. On failure `error` is the reason, such as "No such file or directory".
#pragma once

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace mic {

// Spans are 32-bit offsets into all of a program's files laid end to end.
inline constexpr size_t kMaxSourceBytes = size_t{64} << 20U;
inline constexpr size_t kAnySize = SIZE_MAX;

std::optional<std::string> read_file(const std::string& path, std::string& error, size_t max_size = kMaxSourceBytes);
// At most its first `size` bytes.
std::optional<std::string> read_start(const std::string& path, size_t size);

enum class FileMode : uint8_t { kText, kExecutable };

// Readers see the old bytes or the new, never a part. A file that already holds `bytes` keeps its time stamp.
bool write_file(const std::string& path, std::string_view bytes, std::string& error, FileMode mode = FileMode::kText);

// While this lives, Ctrl-C or `kill` stops mic's children but not yet mic, which can then remove its temporary files.
class InterruptDelay {
 public:
  InterruptDelay();
  ~InterruptDelay();
  InterruptDelay(const InterruptDelay&) = delete;
  InterruptDelay& operator=(const InterruptDelay&) = delete;

 private:
  sigset_t blocked_before_;
};

// A new private folder for temporary files, which goes when this does.
class ScratchFolder {
 public:
  // Throws std::system_error if it cannot be made.
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::string path_of(const std::string& name) const { return path_ + "/" + name; }

 private:
  InterruptDelay delay_;
  std::string path_;
};

}  // namespace mic
