// What the program and C see of each other.
#pragma once

#include "mono/instances.h"

namespace mic::mono {

// Fills the program's `exports` and `exported_types`, and reports the signatures that C cannot express.
void add_exports(Instances& instances, Diagnostics& diagnostics);

// Reports the fields that a struct with `@header` cannot have.
void check_header_structs(check::Program& checked, Layouts& layouts, Diagnostics& diagnostics);

// The types that C meets inside this one: none inside a handle, and a callback's parameters and result.
std::vector<TypeId> parts_seen_by_c(const check::Program& checked, Layouts& layouts, TypeId type);

}  // namespace mic::mono
