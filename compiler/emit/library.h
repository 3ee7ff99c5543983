// What makes a file a library: its exported functions, and the header that declares them.
#pragma once

#include "emit/boundary.h"
#include "emit/runtime.h"

namespace mic::emit {

class Library {
 public:
  // Must come before anything else is named or written.
  Library(Unit& unit, const Options& options);

  Boundary& boundary() { return boundary_; }
  // Whether the function's own signature is the public one, so that it needs no wrapper.
  bool is_exported_as_is(mir::FunctionId id) const { return as_is_.contains(id); }
  // Whether there are top-level statements to run, or module-level values to keep.
  bool has_state() const { return has_state_; }

  // The definitions of the exports, once all functions are written.
  std::string write_exports();
  // Removes all sharing between threads from the parts of the source. Gives a definition to add at its end.
  std::string isolate_state(std::initializer_list<std::string*> parts);
  // The runtime's public definitions are taken from `runtime` first, and its hooks are asked for last.
  void take_public_runtime(Runtime& runtime);
  std::string write_header(const Runtime& runtime) const;

 private:
  // A function of the header, as it is without --catch-panics.
  struct Entry {
    std::string name;
    std::vector<std::string> comment;
    std::string result = "void ";
    std::vector<std::pair<std::string, std::string>> parameters;
    std::string body;
    NameScope scope = NameScope();
  };

  // exports.cpp
  Entry describe(const mir::Export& exported);
  bool suits_interrupts(const mir::Export& exported);
  bool needs_wrapper(const mir::Export& exported);
  bool can_lend_strings(mir::FunctionId id);
  std::string wrapper_body(const mir::Export& exported, Entry& entry);
  void add_free_function(TypeId type);
  void add_state_functions();
  void add(Entry entry);
  void add_catching(Entry entry);

  // header.cpp
  std::string rules() const;
  std::string constants();
  std::string hooks(const Runtime& runtime) const;

  Unit& unit_;
  const Options& options_;
  Boundary boundary_;
  bool has_state_;
  bool has_variables_ = false;  // The runtime's or the program's.
  std::vector<Entry> entries_;  // One for each export.
  std::map<TypeId, std::string> free_names_;
  std::set<mir::FunctionId> as_is_;
  std::string constants_;
  std::string public_runtime_;
  std::string prototypes_;
  std::string definitions_;
};

}  // namespace mic::emit
