#include "driver/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

namespace mic::driver {

std::vector<Finished> run_with_progress(std::string_view title, const std::vector<Command>& commands,
                                        std::string& error) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::string line;  // It never gets shorter, so each covers the one before.
  const auto show = [&](size_t ended) {
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - start).count();
    if (seconds == 0 || !isatty(STDERR_FILENO)) return;
    const std::string count = commands.size() > 1 ? fmt::format("{} of {} files, ", ended, commands.size()) : "";
    line = fmt::format("\r{}: {}{} s", title, count, seconds);
    std::fputs(line.c_str(), stderr);
  };
  std::vector<Finished> finished = run_processes(commands, show, error);
  if (!line.empty()) std::fputs(fmt::format("\r{:{}}\r", "", line.size()).c_str(), stderr);
  return finished;
}

}  // namespace mic::driver
