// What the machine that runs the program has to offer, and what the program must do without.
#pragma once

namespace mic {

struct Platform {
  bool is_freestanding = false;  // No C library, only the host's hooks.
  bool has_heap = true;
  bool has_arena = false;  // The heap is memory that the host hands over once.
  bool allows_recursion = true;
  bool has_panic_text = true;
  int int_bits = 64;

  // Whether small code counts for more than speed, so that text is printed piece by piece and never built first.
  bool is_lean() const { return is_freestanding || !has_heap; }
  // Whether the finished program can break a rule of the platform.
  bool has_limits() const { return is_lean() || !allows_recursion; }
};

}  // namespace mic
