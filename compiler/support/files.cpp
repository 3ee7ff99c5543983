#include "support/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace mic {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

bool overwrite(const std::string& path, std::string_view text) {
  const File file(std::fopen(path.c_str(), "wb"));
  return file && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() && std::fflush(file.get()) == 0;
}

bool replace(const std::string& path, std::string_view text) {
  const std::string temporary = temporary_beside(path);
  if (overwrite(temporary, text) && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  std::remove(temporary.c_str());
  errno = cause;
  return false;
}

}  // namespace

std::optional<std::string> read_file(const std::string& path, std::string& error) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::string text;
  std::array<char, 65536> chunk;
  while (file && !std::ferror(file.get())) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (text.size() > kMaxFileMebibytes << 20U) {
      error = fmt::format("it is larger than the limit of {} MiB", kMaxFileMebibytes);
      return std::nullopt;
    }
    if (std::feof(file.get())) return text;
  }
  error = std::strerror(errno);
  return std::nullopt;
}

bool write_file(const std::string& path, std::string_view text, std::string& error) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  bool is_written = false;
  if (fs::is_regular_file(status)) {
    // Renaming onto a symbolic link would replace the link, not its target.
    is_written = read_file(path, error) == text || replace(fs::canonical(path, ignored), text);
  } else {
    is_written = fs::exists(status) ? overwrite(path, text) : replace(path, text);  // Devices and pipes stay.
  }
  if (!is_written) error = std::strerror(errno);
  return is_written;
}

std::string temporary_beside(const std::string& path) { return fmt::format("{}.{}.tmp", path, getpid()); }

}  // namespace mic
