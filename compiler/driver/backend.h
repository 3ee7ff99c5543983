// The steps after type checking, in their order.
#pragma once

#include <string>
#include <vector>

#include "check/checker.h"
#include "emit/options.h"
#include "mir/mir.h"

namespace mic::driver {

struct BackendOptions {
  enum class Goal : uint8_t { kDiagnostics, kMir, kC };
  Goal goal = Goal::kC;
  std::string mir_after;  // One of step_names(); empty for the last.
  bool optimise = true;   // mic's own passes, not the C compiler's.
  bool verify = false;    // Runs the verifier after every step.
  bool explains_costs = false;
  bool is_library = false;
  bool wants_cuda = false;  // Kernels are written for a device as well as for the CPU.
  emit::Options c;
};

std::vector<std::string> step_names();

// The MIR or C text. Also call it after type errors: it adds the flow errors of the functions that have none.
emit::Files run_backend(mir::Program& program, check::Checker& checker, Diagnostics& diagnostics,
                        const BackendOptions& options);

}  // namespace mic::driver
