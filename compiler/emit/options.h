// What the command asks of the emitter, and what it gets.
#pragma once

#include <map>
#include <string>

namespace mic::emit {

struct CudaModule;

struct Options {
  bool leak_check = false;
  bool use_pools = true;
  std::string prefix = "mi";
  std::string header_name;  // As a library's source includes it; empty if they are one file.
  bool catch_panics = false;
  bool has_line_directives = false;
  std::string file_name = "generated.c";  // For the lines that are not Miri's.
  bool numbers_temporaries = false;       // t1, t2 and so on, so that they can be counted.
  bool lists_functions = false;
  bool is_for_tcc = false;
  bool has_kernels = false;
  const CudaModule* cuda = nullptr;  // The same kernels, for a device.
};

struct Files {
  std::string text;
  std::string header;  // Of a library that is two files.
  std::string costs;   // For --explain-costs.
  bool allocates = false;
  std::map<std::string, std::string> functions;  // If asked: the name and place in Miri of each C function.
  bool has_kernels = false;
  std::string cuda;
};

}  // namespace mic::emit
