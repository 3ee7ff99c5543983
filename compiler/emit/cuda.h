// The kernels of a program as one CUDA C file, which holds no host code.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "opt/effects.h"
#include "rc/cycles.h"

namespace mic::emit {

// The oldest architecture that nvcc knows; newer devices compile the PTX in the same file. A fused multiply-add would
// give other results than the host's.
inline constexpr std::string_view kNvccFlags[] = {"-fatbin", "-arch=sm_75", "-fmad=false"};

struct CudaModule {
  struct Entry {
    std::string name;
    std::vector<mir::GlobalId> constants;  // Computed by the host, and read by a function that the kernel calls.
  };

  std::string text;
  std::map<mir::FunctionId, Entry> entries;
  std::vector<Span> sites;  // The places that can fault. The text names one by its position here.
};

// For a program that gpu::device_program() has made.
CudaModule emit_cuda(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles);

}  // namespace mic::emit
