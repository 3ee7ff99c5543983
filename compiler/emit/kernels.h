// The code around a kernel: what launches it, and what calls it for each point on the CPU and on a device.
#pragma once

#include "emit/cuda.h"
#include "emit/unit.h"

namespace mic::emit {

// Declares the function that takes the operands of a launch, and then its line.
const std::string& launcher_name(Unit& unit, mir::FunctionId kernel);
// These two follow the kernel's own definition. `cuda` is null if the program has only its CPU kernels.
std::string write_launcher(Unit& unit, mir::FunctionId kernel, const CudaModule* cuda);
std::string write_cuda_entry(Unit& unit, mir::FunctionId kernel, const CudaModule::Entry& entry);

}  // namespace mic::emit
