// Takes one program as far as the command asks.
#pragma once

#include <string>

#include "driver/options.h"

namespace mic::driver {

// Checks `options.file` and writes its outputs; for `run` and `test` returns the executable to start. Every failure,
// mic's own included, becomes a diagnostic of `compilation`.
std::string build(Compilation& compilation, const Options& options);

}  // namespace mic::driver
