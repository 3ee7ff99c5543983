#include "driver/build.h"

#include <algorithm>
#include <filesystem>
#include <new>
#include <system_error>

#include "check/foreign.h"
#include "driver/errors.h"
#include "driver/executables.h"
#include "driver/import_c.h"
#include "driver/nvcc.h"
#include "driver/outputs.h"
#include "driver/size_report.h"
#include "support/files.h"
#include "support/timings.h"

namespace mic::driver {
namespace {

using Action = Options::Action;

std::string read_input(Diagnostics& diagnostics, const std::string& path, size_t max_size) {
  std::string error;
  std::optional<std::string> text = read_file(path, error, max_size);
  if (!text) diagnostics.report({}, kCannotRead, path, error);
  return std::move(text).value_or("");
}

// Adds what the program's `@link` and `@header` attributes ask of the C compiler.
CCompilerOptions with_attributes(CCompilerOptions c, const check::Program& program) {
  const auto add = [&c](const std::string& flag) {
    if (std::ranges::count(c.flags, flag) == 0) c.flags.push_back(flag);
  };
  for (const check::AttributeUse& use : check::uses_of_attribute(program, "header")) {
    const std::filesystem::path source = program.sources[program.modules[use.module].syntax.file].path;
    const std::filesystem::path folder = source.has_parent_path() ? source.parent_path() : ".";
    std::error_code ignored;
    if (std::filesystem::exists(folder / use.text, ignored)) add("-I" + folder.string());
  }
  for (const check::AttributeUse& use : check::uses_of_attribute(program, "link")) add(fmt::format("-l{}", use.text));
  return c;
}

void import_header(Compilation& compilation, const Options& options) {
  const std::string module = import_c(options, compilation.diagnostics);
  if (!compilation.diagnostics.has_errors()) write_outputs(compilation, options, {module});
}

std::string build_or_throw(Compilation& compilation, const Options& options) {
  Diagnostics& diagnostics = compilation.diagnostics;
  if (options.action == Action::kImportC) {
    import_header(compilation, options);
    return {};
  }
  std::string source = read_input(diagnostics, options.file, kMaxSourceBytes);
  for (const std::string& input : options.c.inputs) read_input(diagnostics, input, kAnySize);
  if (diagnostics.has_errors()) return {};

  const emit::Files files = run_pipeline(compilation, options.file, std::move(source), options.pipeline);
  const std::string& text = files.text;
  // Tokens and trees are worth seeing even when they have errors.
  const bool is_syntax_dump = options.action == Action::kEmitStage && options.output.empty() &&
                              options.pipeline.stop != PipelineOptions::Stop::kBackend;
  if (diagnostics.has_errors() && !is_syntax_dump) return {};

  CCompilerOptions c = with_attributes(options.c, compilation.program);
  const bool runs_c_compiler = options.action != Action::kEmitC && options.action != Action::kEmitStage;
  if (files.has_kernels && runs_c_compiler) c = with_kernels(c, files.cuda, diagnostics);
  if (diagnostics.has_errors() && !is_syntax_dump) return {};

  switch (options.action) {
    case Action::kRun:
    case Action::kTest: return cached_executable(compilation, text, c).value_or("");
    case Action::kBuild:
      if (const auto bytes = build_executable(compilation, text, c)) {
        write_outputs(compilation, options, {*bytes});
        fmt::print("{}", files.costs);
        if (options.has_size_report) fmt::print("{}", size_report(diagnostics, options.c, *bytes, files.functions));
      }
      break;
    case Action::kEmitC:
    case Action::kEmitStage: write_outputs(compilation, options, files); break;
    case Action::kCheck:
    case Action::kImportC:
    case Action::kExplain: break;
  }
  return {};
}

}  // namespace

std::string build(Compilation& compilation, const Options& options) {
  Diagnostics& diagnostics = compilation.diagnostics;
  try {
    if (options.has_timings) start_timings();
    std::string executable = build_or_throw(compilation, options);
    if (options.has_timings) fmt::print(stderr, "{}", timings_table());
    return executable;
  } catch (const std::bad_alloc&) {
    diagnostics.report({}, kSystemFailure, "out of memory");
  } catch (const std::system_error& failure) {
    diagnostics.report({}, kSystemFailure, failure.what());
  } catch (const InternalError& bug) {
    diagnostics.report({}, kInternalError, bug.message).help(kReportBug);
  } catch (const std::exception& bug) {
    diagnostics.report({}, kInternalError, bug.what()).help(kReportBug);
  }
  return {};
}

}  // namespace mic::driver
