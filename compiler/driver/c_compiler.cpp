#include "driver/c_compiler.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "driver/errors.h"
#include "driver/progress.h"
#include "support/files.h"
#include "syntax/token.h"

namespace mic::driver {
namespace {

constexpr uint32_t kDeepestBrackets = 4 * syntax::kNestingLimit;

bool names_clang(const std::string& word) {
  return std::filesystem::path(word).filename().string().starts_with("clang");
}

// Judged by name, since asking would cost a process. The word may follow a wrapper, as in `ccache gcc`.
bool names_gcc_or_clang(const std::string& word) {
  const std::string name = std::filesystem::path(word).filename();
  return name == "cc" || std::ranges::any_of(std::array{"gcc", "clang", "++"},
                                             [&](const char* part) { return name.find(part) != std::string::npos; });
}

// As GNU ld and gold, lld and mold, and tcc word it.
bool is_undefined(std::string_view symbol, const std::string& linker_output) {
  const std::array complaints{fmt::format("reference to `{}'", symbol), fmt::format("reference to '{}'", symbol),
                              fmt::format("undefined symbol: {}\n", symbol),
                              fmt::format("undefined symbol '{}'", symbol)};
  return std::ranges::any_of(complaints, [&](const auto& one) { return linker_output.find(one) != std::string::npos; });
}

void report_undefined_functions(Compilation& compilation, const std::string& linker_output) {
  const check::Program& program = compilation.program;
  for (const check::Function& function : program.functions.values()) {
    if (!function.syntax || program.tree[function.syntax].linkage != ast::Function::Linkage::kRuntime) continue;
    if (!is_undefined(text_of(function.name), linker_output)) continue;
    compilation.diagnostics.report(function.span, kUndefinedRuntimeFunction, function.name)
        .help(kSupplyRuntimeFunction);
  }
}

bool run_c_compiler(Compilation& compilation, const Command& command) {
  std::string error;
  const std::vector<Finished> finished = run_with_progress("Compiling C", {command}, error);
  if (!finished.empty()) return report_outcome(compilation, command, finished[0]);
  compilation.diagnostics.report({}, kNoCCompiler, command[0], error).help(kChooseCCompiler);
  return false;
}

}  // namespace

bool report_outcome(Compilation& compilation, const Command& command, const Finished& finished) {
  Diagnostics& diagnostics = compilation.diagnostics;
  const std::string said = finished.output.substr(0, finished.output.find_last_not_of('\n') + 1);
  if (finished.status == 0) {
    if (!said.empty()) diagnostics.report({}, kCCompilerWarned, command[0]).note({}, kCCompilerSaid, said);
    return true;
  }
  report_undefined_functions(compilation, finished.output);
  if (diagnostics.has_errors()) return false;
  Diagnostic& failure = diagnostics.report({}, kCCompilerFailed, command[0], finished.status).help(kWhoseFault);
  if (!said.empty()) failure.note({}, kCCompilerSaid, said);
  return false;
}

bool is_gcc_or_clang(const CCompilerOptions& options) {
  return std::ranges::any_of(options.command, names_gcc_or_clang);
}

bool is_tcc(const CCompilerOptions& options) {
  return std::ranges::any_of(options.command, [](const std::string& word) { return word.ends_with("tcc"); });
}

Command c_compiler_start(const CCompilerOptions& options) {
  Command command = options.command;
  const auto add = [&command](const Command& words) { append(command, words); };
  const bool has_gcc_flags = is_gcc_or_clang(options);
  if (!options.level.empty()) add({"-O" + options.level});
  if (options.level.empty() && has_gcc_flags) add({"-Og"});
  if (options.level == "3" && has_gcc_flags) {
    // Checks make functions look larger to gcc than their usual path is.
    add({"--param=max-inline-insns-auto=150"});
    // gcc 12 then warns of iterations that never happen. clang, which may be `cc`, knows neither flag.
    add({"-Wno-aggressive-loop-optimizations", "-Wno-unknown-warning-option", "-Wno-unused-command-line-argument"});
  }
  // A fused multiply-add would make results depend on the machine. No Miri program can read errno.
  if (has_gcc_flags) add({"-ffp-contract=off", "-fno-math-errno"});
  if (options.sanitize) add({"-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"});
  // By default clang limits how deep blocks nest, and assumes that a loop without effects ends.
  if (std::ranges::any_of(options.command, names_clang))
    add({fmt::format("-fbracket-depth={}", kDeepestBrackets), "-fno-finite-loops"});
  return command;
}

Command c_compiler_command(const CCompilerOptions& options, const Command& sources, const std::string& executable) {
  Command command = c_compiler_start(options);
  append(command, {"-o", executable});
  append(command, sources);
  append(command, options.inputs);
  append(command, options.flags);  // Late, so that they override ours and their libraries follow what needs them.
  if (options.links_libm) append(command, {"-lm"});
  return command;
}

std::optional<std::string> compile_c(Compilation& compilation, const std::string& c_text,
                                     const CCompilerOptions& options) {
  const ScratchFolder scratch;
  const std::string source = scratch.path_of("generated.c");
  const std::string executable = scratch.path_of("program");
  std::string error;
  if (!write_file(source, c_text, error)) {
    compilation.diagnostics.report({}, kCannotWrite, source, error);
    return std::nullopt;
  }
  if (!run_c_compiler(compilation, c_compiler_command(options, {source}, executable))) return std::nullopt;
  std::optional<std::string> bytes = read_file(executable, error, kAnySize);
  if (!bytes) compilation.diagnostics.report({}, kCannotRead, executable, error);
  return bytes;
}

}  // namespace mic::driver
