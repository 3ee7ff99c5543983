// For `--explain-costs`: what the user's loops still pay on every pass, and why.
#pragma once

#include "rc/cycles.h"
#include "rc/ownership.h"

namespace mic::rc {

// One line for each cost, in source order. The stores that bring in the cycle collector are listed too.
std::string explain_costs(const Context& context, const Cycles& cycles);

}  // namespace mic::rc
