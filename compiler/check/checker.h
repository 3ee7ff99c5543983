// Loads a program's modules, declares all that they hold, then checks the bodies.
#pragma once

#include <memory>

#include "check/program.h"
#include "support/diagnostics.h"

namespace mic::check {

class Checker {
 public:
  Checker(Program& program, Diagnostics& diagnostics);
  ~Checker();
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;

  // Parses `entry` and what it imports, from below `project_root`, and checks all of the user's code.
  void check_program(FileId entry, const std::string& project_root);
  // Whether the errors so far, if any, all lie in functions marked `has_errors`, so that the others can be lowered.
  bool are_declarations_sound() const;

  // The library's bodies, with their guards and defaults, wait until they are reached.
  void check_body(FunctionId function);
  // A top-level function of the library, private or not. Loads the module if need be.
  FunctionId library_function(std::string_view module, std::string_view name);
  // For the test that the library has no errors.
  void check_whole_library();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mic::check
