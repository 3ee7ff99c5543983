#include "driver/pipeline.h"

#include <filesystem>

#include "check/int_width.h"
#include "support/large_stack.h"
#include "support/timings.h"
#include "syntax/parse.h"

namespace mic::driver {
namespace {

emit::Files run_steps(Compilation& compilation, FileId entry, const std::string& project_root,
                      const PipelineOptions& options) {
  using Stop = PipelineOptions::Stop;
  auto& [program, diagnostics, checker, mir] = compilation;
  if (options.stop == Stop::kTokens) return {syntax::print_tokens(program.sources, entry, diagnostics)};
  if (options.stop != Stop::kBackend) {
    const ast::Module module = syntax::parse(program.sources, entry, program.tree, diagnostics);
    return {options.stop == Stop::kAst ? syntax::print_module(program.tree, module) : ""};
  }
  timed("check", [&] { compilation.checker.check_program(entry, project_root); });
  if (!checker.are_declarations_sound()) return {};
  return run_backend(mir, checker, diagnostics, options.backend);
}

}  // namespace

emit::Files run_pipeline(Compilation& compilation, const std::string& path, std::string text,
                         const PipelineOptions& options) {
  compilation.program.platform = options.platform;
  check::set_int_width(options.platform.int_bits);
  const std::filesystem::path location(path);
  const FileId entry =
      compilation.program.sources.add({.path = path, .project_path = location.filename(), .text = std::move(text)});
  emit::Files output;
  call_on_large_stack([&] { output = run_steps(compilation, entry, location.parent_path(), options); });
  return output;
}

}  // namespace mic::driver
