// Picks from the embedded runtime the definitions that a program reaches. cruntime/README.md gives the format.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/hash_map.h"

namespace mic::emit {

class Runtime {
 public:
  // The features are those that `when` and `unless` marks name.
  explicit Runtime(std::set<std::string_view> features);

  // Adds what the C code names, and all that that needs.
  void add_needs_of(std::string_view code);
  bool has(std::string_view name) const { return needed_.contains(name); }
  // Whether functions that call one another have been added.
  bool has_recursion() const { return has_recursion_; }
  const std::set<std::string_view>& headers() const { return headers_; }
  // The definitions added since the last call.
  std::string take_text() { return std::exchange(text_, {}); }

 private:
  struct Definition {
    std::string_view source;  // With its comments and marks.
    bool is_prototype = false;
    int rank = 0;  // How many `when` marks it has. Of one name's definitions, only the highest are used.
    bool is_added = false;
  };

  void index_file(std::string_view text);
  void index_definition(std::string_view source, std::string_view code, int rank);
  void need(std::string_view name);
  void add(size_t index);

  std::set<std::string_view> features_;
  std::vector<Definition> definitions_;
  HashMap<std::string_view, std::vector<size_t>> definitions_of_;
  HashSet<std::string_view> needed_;
  std::vector<size_t> postponed_;
  std::set<std::string_view> headers_;
  std::string text_;
  bool has_recursion_ = false;
};

}  // namespace mic::emit
