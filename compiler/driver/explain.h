// The sections of docs/diagnostics, which mic carries inside it.
#pragma once

#include <string>

namespace mic::driver {

// The section for a code such as "E0201" or "e0201", as terminal text. Empty if there is none.
std::string explanation_of(std::string code);

}  // namespace mic::driver
