// `mic test`: a test is a whole program, and passes by ending with status 0.
#pragma once

#include "driver/options.h"

namespace mic::driver {

// Prints the report. Not finding the folder is reported to `diagnostics`.
Status run_tests(const Options& options, Diagnostics& diagnostics);

}  // namespace mic::driver
