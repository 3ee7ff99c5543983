// Keeps the C linear in a function with hundreds of long-lived values, where each way out would release them all.
#pragma once

#include "opt/passes.h"

namespace mic::rc {

// Hands the count of each such value to a list that is released in their stead. Other functions stay as they are.
void gather_long_lived(const opt::Context& context, mir::Function& function);

}  // namespace mic::rc
