// What the command asks of the emitter, and what it gets.
#pragma once

#include <string>

namespace mic::emit {

struct Options {
  bool leak_check = false;
  bool use_pools = true;
  std::string prefix = "mi";
  std::string header_name;  // As a library's source includes it; empty if they are one file.
  bool catch_panics = false;
  bool is_freestanding = false;
  bool has_line_directives = false;
};

struct Files {
  std::string text;
  std::string header;  // Of a library that is two files.
};

}  // namespace mic::emit
