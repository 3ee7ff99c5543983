// The executables of `mic run` and `mic test`, named by a hash of all that went into them.
#pragma once

#include <optional>
#include <string>

#include "driver/c_compiler.h"

namespace mic::driver {

// The path of an executable for `c_text`, built only if the cache lacks it. Failures are reported to `compilation`.
std::optional<std::string> cached_executable(Compilation& compilation, const std::string& c_text,
                                             const CCompilerOptions& options);

}  // namespace mic::driver
