// Reporting a stack overflow, in a hosted executable that can recurse.
#pragma once

#include "emit/unit.h"

namespace mic::emit {

// Adds the table of the functions that can recurse, whose C `headers` are given. Gives the statement that starts to
// watch them, or nothing if there are none.
std::string watch_stack(Unit& unit, const std::map<mir::FunctionId, std::string>& headers);

}  // namespace mic::emit
