// Prepares the instances of kernels for a device, and for CPU threads.
#pragma once

#include <array>

#include "opt/passes.h"
#include "support/diagnostics.h"

namespace mic::gpu {

// kernels.cpp

// Those that the program launches.
std::vector<mir::FunctionId> launched_kernels(const mir::Program& program);
// Gives device code its own copy of each function that it calls, and reports what a device cannot do.
void separate_device_code(const opt::Context& context, Diagnostics& diagnostics);
// A program whose entry only launches each kernel. Functions keep their ids.
mir::Program device_program(const mir::Program& program);

// ranges.cpp

// Removes the bounds checks and wrapping arithmetic that the sizes of a kernel's launches make needless.
void use_launch_sizes(const opt::Context& context);

// split.cpp

// Turns each `gpu fn` into a function of one whole block, in which the code between two barriers is a loop over
// threads.
void split_at_barriers(const opt::Context& context);

}  // namespace mic::gpu
