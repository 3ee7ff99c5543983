#include "driver/executables.h"

#include <algorithm>

#include "check/foreign.h"
#include "driver/cache.h"
#include "driver/errors.h"
#include "driver/progress.h"
#include "emit/split.h"
#include "support/timings.h"

namespace mic::driver {
namespace {

constexpr int kFirstSignalStatus = 128;

// Only the C compiler knows which headers and libraries these bring in.
bool has_unseen_inputs(const CCompilerOptions& options) {
  const auto reads_more = [](const std::string& word) {
    return word.ends_with(".c") || word.starts_with("-I") || word.starts_with("-i") || word.starts_with("-L");
  };
  return std::ranges::any_of(options.inputs, reads_more) || std::ranges::any_of(options.flags, reads_more);
}

// Optimising needs the whole program, tcc is done before a linker could start, and an unknown flag may mean anything.
bool gains_from_parts(const CCompilerOptions& options) {
  const auto is_for_linker = [](const std::string& flag) {
    return flag.size() > 2 && (flag.starts_with("-l") || flag.starts_with("-L") || flag.starts_with("-Wl,"));
  };
  const bool is_quick = (options.level.empty() || options.level == "0") && !options.sanitize;
  return is_quick && options.links_libm && is_gcc_or_clang(options) &&
         std::ranges::all_of(options.flags, is_for_linker);
}

// Compiles the files of the program that the cache has no object for, and links.
class PartsBuilder {
 public:
  PartsBuilder(Compilation& compilation, const CCompilerOptions& options)
      : compilation_(compilation), options_(options), compile_(c_compiler_start(options)) {
    append(compile_, {"-pipe", "-Werror=implicit-function-declaration", "-c"});
  }

  // Reports no failure but an interruption: building the program as one file explains the rest, or does not meet them,
  // as when the cache is deleted meanwhile.
  std::optional<std::string> build(const std::string& c_text) {
    const emit::SplitProgram program = split(c_text);
    const std::string command_key = key_of_command(compile_);
    for (const std::string& file : program.files) {
      if (!add(file, cache_.object_path(key_of_bytes(command_key + file)))) return std::nullopt;
    }
    if (!compile()) return std::nullopt;
    // Searching libm takes a fifth of a small program's link.
    options_.links_libm = program.may_need_libm || !options_.inputs.empty() || !options_.flags.empty();
    return link();
  }

 private:
  struct Missing {
    size_t size;
    std::string source;
    std::string object;
    std::string entry;
  };

  static emit::SplitProgram split(const std::string& c_text) {
    const Phase phase("split");
    return emit::split_program(c_text);
  }

  bool add(const std::string& file, const std::string& entry) {
    if (Cache::has(entry)) {
      objects_.push_back(entry);
      return true;
    }
    const std::string stem = scratch_.path_of(fmt::format("part{}", objects_.size()));
    missing_.push_back({file.size(), stem + ".c", objects_.emplace_back(stem + ".o"), entry});
    return write_file(missing_.back().source, file, ignored_);
  }

  bool compile() {
    std::ranges::stable_sort(missing_, std::greater{}, &Missing::size);  // So that the cores finish together.
    std::vector<Command> commands;
    for (const Missing& part : missing_) append(commands.emplace_back(compile_), {"-o", part.object, part.source});
    const std::vector<Finished> finished = run_with_progress("Compiling C", commands, ignored_);
    size_t compiled = 0;
    for (size_t at = 0; at < finished.size(); at++) {
      if (!has_succeeded(finished[at])) continue;
      compiled++;
      if (const auto bytes = read_file(missing_[at].object, ignored_, kAnySize))
        Cache::store(missing_[at].entry, *bytes, ignored_, FileMode::kText);
    }
    if (compiled > 0) cache_.trim();
    return compiled == missing_.size();
  }

  std::optional<std::string> link() {
    const Phase phase("link");
    const std::string executable = scratch_.path_of("program");
    const Command command = c_compiler_command(options_, objects_, executable);
    const std::vector<Finished> finished = run_with_progress("Linking", {command}, ignored_);
    if (finished.empty() || !has_succeeded(finished[0])) return std::nullopt;
    report_outcome(compilation_, command, finished[0]);
    return read_file(executable, ignored_, kAnySize);
  }

  bool has_succeeded(const Finished& finished) {
    if (finished.status > kFirstSignalStatus && !compilation_.diagnostics.has_errors())
      report_outcome(compilation_, compile_, finished);
    return finished.status == 0;
  }

  Compilation& compilation_;
  CCompilerOptions options_;
  Command compile_;
  Cache cache_;
  ScratchFolder scratch_;
  Command objects_;
  std::vector<Missing> missing_;
  std::string ignored_;
};

}  // namespace

std::optional<std::string> build_executable(Compilation& compilation, const std::string& c_text,
                                            const CCompilerOptions& options) {
  const Phase phase("c-compiler");
  // Only the C compiler knows which names a header gives, and whether it may be read twice.
  if (gains_from_parts(options) && check::uses_of_attribute(compilation.program, "header").empty()) {
    std::optional<std::string> bytes = PartsBuilder(compilation, options).build(c_text);
    if (bytes || compilation.diagnostics.has_errors()) return bytes;
  }
  return compile_c(compilation, c_text, options);
}

std::optional<std::string> cached_executable(Compilation& compilation, const std::string& c_text,
                                             const CCompilerOptions& options) {
  const Cache cache;
  const std::string inputs = key_of_bytes(c_text) + key_of_command(c_compiler_command(options, {}, ""));
  std::string entry = cache.program_path(key_of_bytes(inputs));
  if (Cache::has(entry)) return entry;

  const std::optional<std::string> executable = build_executable(compilation, c_text, options);
  if (!executable) return std::nullopt;
  // Named by its own bytes, such an entry is never found above, and never replaced by a different program.
  if (has_unseen_inputs(options)) entry = cache.program_path(key_of_bytes(*executable));
  std::string error;
  if (!Cache::store(entry, *executable, error, FileMode::kExecutable)) {
    compilation.diagnostics.report({}, kCannotWrite, entry, error).help(kMoveCache);
    return std::nullopt;
  }
  cache.trim();
  return entry;
}

}  // namespace mic::driver
