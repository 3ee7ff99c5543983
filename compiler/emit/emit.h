// A finished program as one C file.
#pragma once

#include "opt/effects.h"
#include "rc/cycles.h"

namespace mic::emit {

struct Options {
  bool leak_check = false;
  bool use_pools = true;
};

std::string emit_c(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles,
                   const Options& options);

}  // namespace mic::emit
