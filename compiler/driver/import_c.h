// `mic import-c`: a C header as a Miri module.
#pragma once

#include "driver/options.h"

namespace mic::driver {

// The module for the header that `options.file` names; empty if a failure has been reported.
std::string import_c(const Options& options, Diagnostics& diagnostics);

}  // namespace mic::driver
