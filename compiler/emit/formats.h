// What a program's f-strings ask of the runtime.
#pragma once

#include <set>

#include "mir/mir.h"

namespace mic::emit {

// So that only a program that formats floats, or pads its fields, holds the code for that.
void add_format_features(const mir::Program& program, std::set<std::string_view>& features);

}  // namespace mic::emit
