#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <system_error>

namespace mic {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

bool write_and_close(int descriptor, std::string_view bytes) {
  File file(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"));
  // A network file system may report a full disk only at the close.
  return file && std::fwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
         std::fclose(file.release()) == 0;
}

bool replace(const std::string& path, std::string_view bytes, FileMode mode) {
  const InterruptDelay delay;
  std::string temporary;
  int descriptor = -1;
  // A process id would not tell apart two containers that share a cache, and `path` may be as long as a name can be.
  for (unsigned attempt = 0; descriptor < 0; attempt++) {
    temporary = fs::path(path).replace_filename(fmt::format(".mic-{}.tmp", attempt));
    descriptor = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, mode == FileMode::kExecutable ? 0777 : 0666);
    if (descriptor < 0 && errno != EEXIST) return false;
  }
  if (write_and_close(descriptor, bytes) && std::rename(temporary.c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  std::remove(temporary.c_str());
  errno = cause;
  return false;
}

bool already_holds(const std::string& path, std::string_view bytes, FileMode mode) {
  if (mode == FileMode::kExecutable && access(path.c_str(), X_OK) != 0) return false;
  const File file(std::fopen(path.c_str(), "rb"));
  std::array<char, 65536> chunk;
  for (size_t count = chunk.size(); file && count > 0; bytes.remove_prefix(count)) {
    count = std::fread(chunk.data(), 1, chunk.size(), file.get());
    if (!bytes.starts_with({chunk.data(), count})) return false;
  }
  return file && bytes.empty();
}

}  // namespace

std::optional<std::string> read_file(const std::string& path, std::string& error, size_t max_size) {
  const File file(std::fopen(path.c_str(), "rb"));
  std::string text;
  std::error_code unknown;
  if (const uintmax_t size = fs::file_size(path, unknown); !unknown && size <= max_size) text.reserve(size);
  std::array<char, 65536> chunk;
  while (file && !std::ferror(file.get())) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (text.size() > max_size) {
      error = fmt::format("it is larger than the limit of {} MiB", max_size >> 20U);
      return std::nullopt;
    }
    if (std::feof(file.get())) return text;
  }
  error = std::strerror(errno);
  return std::nullopt;
}

std::optional<std::string> read_start(const std::string& path, size_t size) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return std::nullopt;
  std::string start(size, '\0');
  start.resize(std::fread(start.data(), 1, size, file.get()));
  return start;
}

bool write_file(const std::string& path, std::string_view bytes, std::string& error, FileMode mode) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  bool is_written = false;
  if (!fs::exists(status)) {
    is_written = replace(path, bytes, mode);
  } else if (fs::is_regular_file(status)) {
    // Renaming onto a symbolic link would replace the link, not its target.
    is_written = already_holds(path, bytes, mode) || replace(fs::canonical(path, ignored), bytes, mode);
  } else {
    is_written = write_and_close(open(path.c_str(), O_WRONLY), bytes);  // A device or a pipe must stay one.
  }
  if (!is_written) error = std::strerror(errno);
  return is_written;
}

InterruptDelay::InterruptDelay() {
  sigset_t interrupts;
  sigemptyset(&interrupts);
  for (const int signal : {SIGINT, SIGHUP, SIGTERM}) sigaddset(&interrupts, signal);
  pthread_sigmask(SIG_BLOCK, &interrupts, &blocked_before_);
}

InterruptDelay::~InterruptDelay() { pthread_sigmask(SIG_SETMASK, &blocked_before_, nullptr); }

ScratchFolder::ScratchFolder() : path_(fs::temp_directory_path() / "mic-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), "cannot create " + path_);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace mic
