// From generated C to an executable.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/pipeline.h"
#include "support/process.h"

namespace mic::driver {

struct CCompilerOptions {
  Command command;
  std::string level;  // What follows -O; empty for a quick build.
  bool sanitize = false;
  bool links_libm = true;
  std::vector<std::string> inputs;  // The user's .c, .o and .a files.
  std::vector<std::string> flags;
};

Command c_compiler_command(const CCompilerOptions& options, const std::string& source, const std::string& executable);

// The executable's bytes. Failures are reported to `compilation`, which made `c_text`.
std::optional<std::string> compile_c(Compilation& compilation, const std::string& c_text,
                                     const CCompilerOptions& options);

}  // namespace mic::driver
