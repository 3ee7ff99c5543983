#include "driver/backend.h"

namespace mic::driver {

std::vector<std::string> step_names() { return {}; }

std::string run_backend(check::Program& program, check::Checker&, Diagnostics& diagnostics,
                        const BackendOptions& options) {
  if (options.goal == BackendOptions::Goal::kDiagnostics) return {};
  const uint32_t start = program.sources[program.modules[program.entry].syntax.file].base;
  diagnostics.report({start, start}, kUnsupported, "generating code");
  return {};
}

}  // namespace mic::driver
