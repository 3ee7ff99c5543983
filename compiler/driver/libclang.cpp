#include "driver/libclang.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>

namespace mic::driver::clang {
namespace {

constexpr int kOldestVersion = 11;
constexpr int kNewestVersion = 30;
constexpr int kErrorSeverity = 3;
constexpr unsigned kShowLocation = 1;
constexpr unsigned kRecordMacros = 0x1;
constexpr unsigned kSkipBodies = 0x40;
constexpr unsigned kKeepGoing = 0x200;
constexpr int kVisitNext = 1;

std::vector<std::string> file_names() {
  if (const char* chosen = std::getenv("MIC_LIBCLANG"); chosen != nullptr && *chosen != '\0') return {chosen};
  std::vector<std::string> names;
  for (int version = kNewestVersion; version >= kOldestVersion; version--) {
    names.push_back(fmt::format("libclang-{}.so.1", version));
    names.push_back(fmt::format("libclang.so.{}", version));
    names.push_back(fmt::format("libclang.so.{}.1", version));  // Since version 18.
  }
  names.insert(names.end(), {"libclang.dylib", "libclang.so"});
  return names;
}

}  // namespace

bool Library::load(std::string& error) {
  void* handle = nullptr;
  for (const std::string& name : file_names()) {
    if (handle == nullptr) handle = dlopen(name.c_str(), RTLD_NOW);
  }
  bool is_whole = handle != nullptr;
#define MIC_LOAD(name, ...) \
  is_whole = is_whole && (name = reinterpret_cast<decltype(name)>(dlsym(handle, "clang_" #name))) != nullptr;
  MIC_LIBCLANG(MIC_LOAD)
#undef MIC_LOAD
  if (!is_whole) error = dlerror();
  return is_whole;
}

std::string Library::text(Text given) const {
  const char* letters = getCString(given);
  std::string copy = letters != nullptr ? letters : "";
  disposeString(given);
  return copy;
}

std::vector<Cursor> Library::children(Cursor parent) const {
  std::vector<Cursor> found;
  const auto add = [](Cursor child, Cursor, void* all) {
    static_cast<std::vector<Cursor>*>(all)->push_back(child);
    return kVisitNext;
  };
  visitChildren(parent, add, &found);
  return found;
}

Unit Library::parse(const std::string& source, const std::vector<std::string>& flags, std::string& errors) const {
  std::vector<const char*> words{"-ferror-limit=0"};
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  UnsavedFile file{"mic-import.c", source.data(), source.size()};
  Unit::Owner index(createIndex(0, 0), disposeIndex);
  void* unit = parseTranslationUnit(index.get(), file.name, words.data(), static_cast<int>(words.size()), &file, 1,
                                    kRecordMacros | kSkipBodies | kKeepGoing);
  if (unit == nullptr) errors += "libclang refused the flags\n";
  for (unsigned at = 0; unit != nullptr && at < getNumDiagnostics(unit); at++) {
    void* diagnostic = getDiagnostic(unit, at);
    if (getDiagnosticSeverity(diagnostic) >= kErrorSeverity)
      errors += text(formatDiagnostic(diagnostic, kShowLocation)) + '\n';
  }
  return {
      std::move(index), {unit, disposeTranslationUnit}, unit != nullptr ? getTranslationUnitCursor(unit) : Cursor{}};
}

}  // namespace mic::driver::clang
