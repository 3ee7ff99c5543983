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

bool is_gcc_or_clang(const CCompilerOptions& options);
bool is_tcc(const CCompilerOptions& options);
// The compiler, with the flags that mic chooses.
Command c_compiler_start(const CCompilerOptions& options);
// `sources` are C or object files.
Command c_compiler_command(const CCompilerOptions& options, const Command& sources, const std::string& executable);

// Reports what the C compiler said. Returns whether it succeeded.
bool report_outcome(Compilation& compilation, const Command& command, const Finished& finished);

// The executable's bytes. Failures are reported to `compilation`, which made `c_text`.
std::optional<std::string> compile_c(Compilation& compilation, const std::string& c_text,
                                     const CCompilerOptions& options);

}  // namespace mic::driver
