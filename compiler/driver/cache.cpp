#include "driver/cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace mic::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxEntries = 4000;
constexpr uintmax_t kMaxBytes = uintmax_t{256} << 20U;
// Another mic may be about to start what it has just found.
constexpr std::chrono::minutes kGracePeriod{1};
// Nothing else in the folder is ever removed.
constexpr std::string_view kProgramPrefix = "mic-program-";
constexpr std::string_view kObjectPrefix = "mic-object-";
// Its time stamp says when the folder was last looked through, which takes too long to do in every build.
constexpr std::string_view kTrimStamp = "mic-trimmed";

bool make_writable_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return access(folder.c_str(), W_OK) == 0;
}

// Others can create files in the temporary folder, and mic runs what it finds in the cache.
fs::path private_temporary_folder() {
  fs::path folder = fs::temp_directory_path() / fmt::format("mic-cache-{}", getuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || status.st_uid != getuid() || status.st_mode != (S_IFDIR | S_IRWXU)) {
    throw std::system_error(std::make_error_code(std::errc::permission_denied), "cannot cache in " + folder.string());
  }
  return folder;
}

fs::path cache_folder() {
  if (const char* chosen = std::getenv("MIC_CACHE_DIR"); chosen && *chosen) {
    make_writable_folder(chosen);
    return chosen;
  }
  for (const auto& [variable, below] : {std::pair{"XDG_CACHE_HOME", "mic"}, {"HOME", ".cache/mic"}}) {
    const char* base = std::getenv(variable);
    if (base && *base && make_writable_folder(fs::path(base) / below)) return fs::path(base) / below;
  }
  return private_temporary_folder();
}

// Changes when the file is replaced or written to.
std::string version_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {} {} {} {}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

void evict_least_recently_used(const fs::path& folder) {
  std::error_code ignored;  // Another mic may be evicting too.
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kProgramPrefix) || name.starts_with(kObjectPrefix)) {
      entries.emplace_back(entry.last_write_time(ignored), entry.path());
    }
  }
  std::ranges::sort(entries, std::greater{});
  const fs::file_time_type lately = fs::file_time_type::clock::now() - kGracePeriod;
  size_t count = 0;
  uintmax_t bytes = 0;
  for (const auto& [used, path] : entries) {
    const uintmax_t size = fs::file_size(path, ignored);
    if (ignored) continue;
    count++;
    bytes += size;
    if ((count > kMaxEntries || bytes > kMaxBytes) && used < lately) fs::remove(path, ignored);
  }
}

}  // namespace

std::string key_of_bytes(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string key_of_command(const Command& command) {
  std::string inputs;
  for (const std::string& word : command) {
    // The compiler may follow a wrapper.
    const bool may_be_program = !word.empty() && !word.starts_with('-');
    inputs += word + '\0' + version_of(word) + '\0' + (may_be_program ? version_of(find_program(word)) : "") + '\0';
  }
  return key_of_bytes(inputs);
}

Cache::Cache() : folder_(cache_folder() / "") {}

std::string Cache::program_path(const std::string& key) const {
  return fmt::format("{}{}{}", folder_, kProgramPrefix, key);
}

std::string Cache::object_path(const std::string& key) const {
  return fmt::format("{}{}{}.o", folder_, kObjectPrefix, key);
}

bool Cache::has(const std::string& path) { return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0; }

bool Cache::store(const std::string& path, std::string_view bytes, std::string& error, FileMode mode) {
  make_writable_folder(fs::path(path).parent_path());
  return write_file(path, bytes, error, mode) && has(path);
}

void Cache::trim() const {
  const std::string stamp = folder_ + std::string(kTrimStamp);
  std::error_code missing;
  const fs::file_time_type last = fs::last_write_time(stamp, missing);
  if (!missing && std::chrono::abs(fs::file_time_type::clock::now() - last) < kGracePeriod) return;
  std::string ignored;
  store(stamp, "", ignored, FileMode::kText);
  evict_least_recently_used(folder_);
}

}  // namespace mic::driver
