// Checks the rules that every pass must keep. A breach is an InternalError.
#pragma once

#include "mir/mir.h"

namespace mic::mir {

// Regions and assignment before use; for an instance, types too.
void verify(const Program& program, const Function& function, bool is_instance);

[[noreturn]] void report_broken(const Program& program, const Function& function, std::string_view breach);

}  // namespace mic::mir
