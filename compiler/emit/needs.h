// What each part of the finished program asks of the machine that runs it.
#pragma once

#include <map>

#include "emit/runtime.h"
#include "opt/passes.h"
#include "support/graph.h"

namespace mic::emit {

// The marks of the runtime's variants that suit the platform.
std::set<std::string_view> platform_features(const Platform& platform);
// Whether a freestanding program may include the header.
bool is_freestanding_header(std::string_view header);

class Needs {
 public:
  using Set = uint8_t;
  static constexpr Set kAllocation = 1, kCounts = 2, kCLibrary = 4, kRecursion = 8;

  explicit Needs(const opt::Context& context);

  // With all that the function calls.
  Set of(mir::FunctionId function) const { return whole_[function.index]; }
  // Whether a call of the function can run code of the user's that allocates.
  bool notes_lines(mir::FunctionId function) const { return notes_lines_[function.index]; }
  // With the library code that the statement calls, but not the user's, which answers for itself.
  Set of(mir::FunctionId function, const mir::Statement& statement);

 private:
  Set of_runtime(NameId name);
  Set of_own(const mir::Function& function, const mir::Statement& statement);

  opt::Context context_;
  Runtime catalogue_;
  Set counts_;  // Without a heap nothing has a count.
  std::map<NameId, Set> runtime_needs_;
  Components components_;
  std::vector<Set> whole_;
  std::vector<Set> library_;
  std::vector<bool> notes_lines_;
};

}  // namespace mic::emit
