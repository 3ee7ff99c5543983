// Where the bytes of an executable went, by Miri function.
#pragma once

#include <map>
#include <string>

#include "driver/c_compiler.h"

namespace mic::driver {

// `executable` holds debugging information, and `functions` gives the Miri name for each C name. The binutils that
// belong to the C compiler read it.
std::string size_report(Diagnostics& diagnostics, const CCompilerOptions& options, const std::string& executable,
                        const std::map<std::string, std::string>& functions);

}  // namespace mic::driver
