// What each instance may do beyond computing its result, through everything that it calls.
#pragma once

#include "opt/passes.h"

namespace mic::opt {

// Memory that more than one name can reach: a field of some class, a global, or whether a global is ready.
using LocationId = Id<struct LocationTag>;

class Locations {
 public:
  bool contains(LocationId location) const;
  void insert(LocationId location);
  // Returns whether the set grew.
  bool unite(const Locations& other);
  bool empty() const { return words_.empty(); }

 private:
  std::vector<uint64_t> words_;
};

struct Summary {
  Locations reads;
  Locations writes;
  bool reaches_outside = false;  // Input, output, or anything else in C.
  bool can_panic = false;
  bool calls_panic = false;  // With a message of its own, and not just by a bad index or divisor.

  bool unite(const Summary& other);
};

class Effects {
 public:
  explicit Effects(const Context& context);

  const Summary& of(mir::FunctionId function) const { return summaries_[function.index]; }
  // What any `drop` may do. It can happen wherever a value whose type runs one is let go of.
  const Summary& of_drops() const { return drops_; }
  // Of what the statement calls, C's calls back included; null if that is no Miri code.
  const Summary* of_call(const mir::Statement& statement) const;
  bool may_run_drop(const mir::Function& function) const;

  // The locations that the place passes through, in order. A write to the place changes the last.
  std::vector<LocationId> locations(const mir::Place& place);
  // Whether writing `changed` can alter or move what is at `other`.
  bool disturbs(const mir::Place& changed, const mir::Place& other);
  // The same for all that a statement and its callee write, its result aside.
  bool may_write(const mir::Statement& statement, const mir::Place& place);
  LocationId readiness(mir::GlobalId global);

 private:
  LocationId location(uint32_t owner, uint32_t field);
  void add_own_effects(const mir::Function& function, Summary& summary);

  const Context& context_;
  HashMap<uint64_t, LocationId> ids_;
  std::vector<Summary> summaries_;
  Summary drops_;
  Summary called_from_c_;
};

// Removes the checks that a global has its value, where no function can run before it does.
void remove_ready_checks(const Context& context, Effects& effects);

// Searches a map once where one key is read and then updated.
void share_probes(const Context& context, Effects& effects, mir::Function& function);

// An argument passed by reference is copied in and stored back, unless nothing else can reach it during the call.
// Not optional.
void isolate_references(const Context& context, Effects& effects, mir::Function& function);

}  // namespace mic::opt
