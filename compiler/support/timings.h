// Where a compilation's time and memory go, for --timings.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mic {

// Until this is called, a Phase costs nothing.
void start_timings();
// A table of the phases so far, in the order in which they first began.
std::string timings_table();

// While it lives, time counts towards `name`, which must be a constant, and not towards the phase around it.
class Phase {
 public:
  explicit Phase(std::string_view name);
  ~Phase();
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;

 private:
  size_t outer_;
};

template <class Work>
void timed(std::string_view name, const Work& work) {
  const Phase phase(name);
  work();
}

}  // namespace mic
