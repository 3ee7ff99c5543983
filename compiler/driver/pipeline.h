// From a source file to text: the one function that the command and the tests call.
#pragma once

#include <string>

#include "check/checker.h"
#include "driver/backend.h"

namespace mic::driver {

struct PipelineOptions {
  enum class Stop : uint8_t { kTokens, kAst, kSyntax, kBackend };
  Stop stop = Stop::kBackend;
  Platform platform;
  BackendOptions backend;
};

// All that compiling one program makes. The caller owns it, so that the command need not tear it down.
struct Compilation {
  check::Program program;
  Diagnostics diagnostics;
  check::Checker checker{program, diagnostics};
  mir::Program mir{program};
};

// Compiles `text`, the entry file at `path`. Returns its tokens, AST, MIR or C, as `options` ask.
emit::Files run_pipeline(Compilation& compilation, const std::string& path, std::string text,
                         const PipelineOptions& options);

}  // namespace mic::driver
