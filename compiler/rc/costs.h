// For `--explain-costs`: what the user's loops still pay on every pass, and why.
#pragma once

#include "rc/ownership.h"

namespace mic::rc {

// One line for each cost, in source order.
std::string explain_costs(const Context& context);

}  // namespace mic::rc
