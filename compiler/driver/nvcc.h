// From the CUDA C of a program's kernels to the image that its executable embeds.
#pragma once

#include "driver/c_compiler.h"

namespace mic::driver {

// The path of nvcc, or an empty string.
std::string find_nvcc();

// `options`, with what builds a program that has kernels. nvcc runs only if the cache lacks the image of `cuda_text`,
// which is empty for a program that runs them only on the CPU.
CCompilerOptions with_kernels(CCompilerOptions options, const std::string& cuda_text, Diagnostics& diagnostics);

}  // namespace mic::driver
