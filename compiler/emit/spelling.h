// How the user's names and text are written in C.
#pragma once

#include <string>
#include <string_view>

#include "support/hash_map.h"

namespace mic::emit {

// Whether a compiler or a system header may have a meaning for it, other than as a function.
bool may_be_reserved(std::string_view name);
// `wanted` as an identifier that no C or C++ compiler, system header or part of the runtime has a claim on.
std::string safe_identifier(std::string_view wanted);
// Any text, such as a file's name, as part of an identifier.
std::string identifier_part(std::string_view text);

// The names of one C scope. Every identifier that mic writes comes from here.
class NameScope {
 public:
  explicit NameScope(const NameScope* outer = nullptr) : outer_(outer) {}

  // A safe name close to `wanted` that neither this scope nor an outer one has.
  std::string claim(std::string_view wanted);
  // For a name that must stay as it is.
  void reserve(const std::string& name) { next_suffix_.try_emplace(name, 2); }
  // Whether claim() gave it.
  bool is_claimed(const std::string& name) const { return claimed_.contains(name); }
  bool has(const std::string& name) const {
    return next_suffix_.contains(name) || (outer_ != nullptr && outer_->has(name));
  }

 private:
  const NameScope* outer_;
  HashMap<std::string, int> next_suffix_;
  HashSet<std::string> claimed_;
};

// With its quotes.
std::string string_literal(std::string_view bytes);
// A Miri comment, marks and all, as its lines of text.
std::vector<std::string> comment_lines(std::string_view comment);
// Whole lines that hold one C comment; nothing for no lines.
std::string block_comment(const std::vector<std::string>& lines, std::string_view indent = {});
// `text` inside one C comment.
std::string c_comment(std::string_view text);

}  // namespace mic::emit
