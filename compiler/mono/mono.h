// Makes an instance of every function that the entry reaches, with all types known, and checks each one.
#pragma once

#include "lower/lower.h"
#include "mono/layouts.h"

namespace mic::mono {

// Fills `program.functions`.
void monomorphise(mir::Program& program, lower::Bodies& bodies, Layouts& layouts, Diagnostics& diagnostics);

}  // namespace mic::mono
