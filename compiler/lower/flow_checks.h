// Reports what may be read without a value: a variable never assigned or moved away, or a field inside `init`.
#pragma once

#include "mir/mir.h"
#include "support/diagnostics.h"

namespace mic::lower {

// Where the type is generic, it is added to the function's `zero_uses` instead.
void check_flow(mir::Program& program, mir::Function& function, Diagnostics& diagnostics);

}  // namespace mic::lower
