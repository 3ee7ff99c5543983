// Diagnostics as text.
#pragma once

#include <string>

#include "support/diagnostics.h"

namespace mic::driver {

enum class Style : uint8_t { kPlain, kColour, kJson };

// In source order. As JSON, each is one object on a line of its own.
std::string render(const Diagnostics& diagnostics, const Sources& sources, Style style);

}  // namespace mic::driver
