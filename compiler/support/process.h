// Running other programs, without a shell. The first word of a command is looked up in PATH.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/callback.h"

namespace mic {

using Command = std::vector<std::string>;

void append(Command& command, const Command& words);

struct Finished {
  int status = 0;      // 128 plus the signal's number if one ended it.
  std::string output;  // Standard output and standard error, as they came.
};

// Runs `command` with no input and waits for it. Gives nothing, and the reason in `error`, if it cannot start.
std::optional<Finished> run_process(const Command& command, std::string& error);

// Runs them in order, one for each core at a time, and gives the outcomes of those that it started. It starts no more
// after one has failed, or could not start for the reason in `error`. A few times a second `on_wait` is told how many
// have ended.
std::vector<Finished> run_processes(const std::vector<Command>& commands, Callback<void(size_t)> on_wait,
                                    std::string& error);

// Turns this process into `command`. Returns only on failure, with the reason.
std::string replace_process(const Command& command);

// The file that `name` would run, or an empty string.
std::string find_program(const std::string& name);

}  // namespace mic
