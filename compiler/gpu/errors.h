// What only an instance of device code can get wrong, and what can go wrong in building it.
#pragma once

#include "support/diagnostics.h"

namespace mic::gpu {

inline constexpr Error<std::string> kNotForDevice{"E1240", "for these types, device code would {}"};
inline constexpr Error<std::string_view> kNvccFailed{"E1250", "cannot compile the kernels: {}"};
inline constexpr Note<> kUseCpu{"--gpu=cpu builds them for CPU threads only"};

}  // namespace mic::gpu
