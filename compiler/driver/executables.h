// Executables, made with as little work for the C compiler as the cache allows. Failures are reported to the
// compilation, which made `c_text`.
#pragma once

#include <optional>
#include <string>

#include "driver/c_compiler.h"

namespace mic::driver {

// Its bytes.
std::optional<std::string> build_executable(Compilation& compilation, const std::string& c_text,
                                            const CCompilerOptions& options);

// Its path in the cache.
std::optional<std::string> cached_executable(Compilation& compilation, const std::string& c_text,
                                             const CCompilerOptions& options);

}  // namespace mic::driver
