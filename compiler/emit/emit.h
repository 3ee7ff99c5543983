// A finished program as one C file.
#pragma once

#include "emit/options.h"
#include "opt/effects.h"
#include "rc/cycles.h"

namespace mic::emit {

Files emit_c(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles,
             const Options& options);

}  // namespace mic::emit
