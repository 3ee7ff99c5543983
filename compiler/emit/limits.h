// Holds the finished program to the limits of its platform. What the optimiser has removed does not count.
#pragma once

#include "opt/passes.h"
#include "support/diagnostics.h"

namespace mic::emit {

void check_limits(const opt::Context& context, Diagnostics& diagnostics);

}  // namespace mic::emit
