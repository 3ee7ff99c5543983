// Running other programs, without a shell. The first word of a command is looked up in PATH.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace mic {

using Command = std::vector<std::string>;

struct Finished {
  int status = 0;      // 128 plus the signal's number if one ended it.
  std::string output;  // Standard output and standard error, as they came.
};

// Runs `command` with no input and waits for it. Gives nothing, and the reason in `error`, if it cannot start.
std::optional<Finished> run_process(const Command& command, std::string& error);

// Turns this process into `command`. Returns only on failure, with the reason.
std::string replace_process(const Command& command);

// The file that `name` would run, or an empty string.
std::string find_program(const std::string& name);

}  // namespace mic
