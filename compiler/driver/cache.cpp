#include "driver/cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "driver/errors.h"
#include "support/files.h"

namespace mic::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxEntries = 500;
constexpr uintmax_t kMaxBytes = uintmax_t{256} << 20U;
// Another mic may be about to start what it has just found.
constexpr std::chrono::minutes kGracePeriod{1};
// Nothing else in the folder is ever removed.
constexpr std::string_view kEntryPrefix = "mic-program-";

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

std::string hash_text(const std::string& bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// Changes when the file is replaced or written to.
std::string version_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return fmt::format("{} {} {} {} {}", status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::string key_of(const std::string& c_text, const CCompilerOptions& options) {
  std::string inputs = hash_text(c_text);
  for (const std::string& word : c_compiler_command(options, "", "")) inputs += word + '\0' + version_of(word) + '\0';
  for (const std::string& word : options.command) inputs += version_of(find_program(word)) + '\0';
  return hash_text(inputs);
}

// Only the C compiler knows which headers and libraries these bring in.
bool has_unseen_inputs(const CCompilerOptions& options) {
  const auto reads_more = [](const std::string& word) {
    return word.ends_with(".c") || word.starts_with("-I") || word.starts_with("-i") || word.starts_with("-L");
  };
  return std::ranges::any_of(options.inputs, reads_more) || std::ranges::any_of(options.flags, reads_more);
}

// Says whether it exists.
bool mark_as_used(const std::string& entry) { return utimensat(AT_FDCWD, entry.c_str(), nullptr, 0) == 0; }

void evict_least_recently_used(const fs::path& folder) {
  std::error_code ignored;  // Another mic may be evicting too.
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(kEntryPrefix)) {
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

std::optional<std::string> cached_executable(Compilation& compilation, const std::string& c_text,
                                             const CCompilerOptions& options) {
  const fs::path folder = cache_folder();
  const auto entry_for = [&](const std::string& key) { return (folder / kEntryPrefix).string() + key; };
  std::string entry = entry_for(key_of(c_text, options));
  if (mark_as_used(entry)) return entry;

  const std::optional<std::string> executable = compile_c(compilation, c_text, options);
  if (!executable) return std::nullopt;
  // Named by its own bytes, such an entry is never found above, and never replaced by a different program.
  if (has_unseen_inputs(options)) entry = entry_for(hash_text(*executable));
  std::string error;
  if (!write_file(entry, *executable, error, FileMode::kExecutable)) {
    compilation.diagnostics.report({}, kCannotWrite, entry, error).help(kMoveCache);
    return std::nullopt;
  }
  mark_as_used(entry);
  evict_least_recently_used(folder);
  return entry;
}

}  // namespace mic::driver
