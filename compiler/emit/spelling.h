// How the user's names and text are written in C.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/arena.h"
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
  void reserve(std::string_view name) { add(name); }
  // Whether claim() gave it.
  bool is_claimed(std::string_view name) const { return entries_.contains(name) && entries_.at(name).is_claimed; }
  bool has(std::string_view name) const { return entries_.contains(name) || (outer_ != nullptr && outer_->has(name)); }

 private:
  struct Entry {
    int next_suffix = 2;
    bool is_claimed = false;
  };

  Entry& add(std::string_view name);

  const NameScope* outer_;
  std::unique_ptr<Arena> letters_ = std::make_unique<Arena>();
  HashMap<std::string_view, Entry> entries_;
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
