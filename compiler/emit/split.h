// Divides a program's C into files that are compiled apart, so that an edit leaves most of them as they were.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mic::emit {

// Stands above the table of line numbers.
inline constexpr std::string_view kLinesComment = "/* Source lines, for panics. */";

struct SplitProgram {
  std::vector<std::string> files;
  bool may_need_libm = false;
};

// The runtime is one file, and each module is one, or several if it is long. A file declares only what it uses.
SplitProgram split_program(std::string_view code);

}  // namespace mic::emit
