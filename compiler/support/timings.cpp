#include "support/timings.h"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

namespace mic {
namespace {

using Clock = std::chrono::steady_clock;

struct Row {
  std::string_view name;
  Clock::duration time{};
  long kibibytes = 0;  // How far it raised the peak.
};

// The first row takes whatever no phase claims.
std::vector<Row> rows;
size_t current = 0;
Clock::time_point last_time;
Clock::time_point last_look;
long last_peak = 0;

void look_at_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  rows[current].kibibytes += usage.ru_maxrss - std::exchange(last_peak, usage.ru_maxrss);
  last_look = last_time;
}

void switch_to(size_t row) {
  const Clock::time_point now = Clock::now();
  rows[current].time += now - std::exchange(last_time, now);
  // A system call at each of a large program's many switches would be most of what is measured.
  if (now - last_look > std::chrono::microseconds(100)) look_at_memory();
  current = row;
}

std::string line_of(const Row& row) {
  return fmt::format("{:<12}{:>10.1f}{:>10.1f}\n", row.name,
                     std::chrono::duration<double, std::milli>(row.time).count(),
                     static_cast<double>(row.kibibytes) / 1024);
}

}  // namespace

void start_timings() {
  rows = {{"other"}};
  last_time = Clock::now();
  look_at_memory();
}

std::string timings_table() {
  switch_to(current);
  std::string table = fmt::format("{:<12}{:>10}{:>10}\n", "phase", "ms", "MiB");
  Row total{"total"};
  for (size_t at = 1; at <= rows.size(); at++) {
    const Row& row = rows[at % rows.size()];
    table += line_of(row);
    total.time += row.time;
    total.kibibytes += row.kibibytes;
  }
  return table + line_of(total);
}

Phase::Phase(std::string_view name) : outer_(current) {
  if (rows.empty()) return;
  const size_t row = std::ranges::find(rows, name, &Row::name) - rows.begin();
  if (row == rows.size()) rows.push_back({name});
  switch_to(row);
}

Phase::~Phase() {
  if (!rows.empty()) switch_to(outer_);
}

}  // namespace mic
