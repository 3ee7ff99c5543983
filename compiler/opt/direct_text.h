// Text that is only printed, or only given to `panic`, need not be built on the heap.
#pragma once

#include "opt/passes.h"

namespace mic::opt {

// Runtime functions whose operands are the parts of a kFormat.
inline constexpr std::string_view kPrintFormat = "mi_print_format";
inline constexpr std::string_view kPanicFormat = "mi_panic_format";

// On a lean platform, hands the parts of such text straight to the runtime. Where the platform has no panic text, drops
// it. Not optional, and must come before inlining, since it knows the library's functions by name.
bool pass_text_directly(const Context& context, mir::Function& function);

}  // namespace mic::opt
