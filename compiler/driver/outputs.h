// Writing what the user asked for, without destroying what they wrote.
#pragma once

#include <string>

#include "driver/options.h"

namespace mic::driver {

// Writes `files` where `options` say, and the depfile if they ask for one. Failures are reported to `compilation`.
void write_outputs(Compilation& compilation, const Options& options, const emit::Files& files);

}  // namespace mic::driver
