// Running commands that may keep the user waiting.
#pragma once

#include <string_view>

#include "support/process.h"

namespace mic::driver {

// As run_processes(). After a second, a terminal shows a line that starts with `title`, and is wiped at the end.
std::vector<Finished> run_with_progress(std::string_view title, const std::vector<Command>& commands,
                                        std::string& error);

}  // namespace mic::driver
