// MIR as text, for `--emit=mir` and the golden tests.
#pragma once

#include "mir/mir.h"

namespace mic::mir {

std::string function_title(const Program& program, const Function& function);
std::string print_function(const Program& program, const Function& function);

}  // namespace mic::mir
