// Which stores can close a cycle of counted objects.
//
// The last link of any cycle is a store into an object that already exists. Each such store makes its holder a root of
// the collector until it dies, so every cycle has a root and releasing a reference costs nothing more.
#pragma once

#include "opt/passes.h"

namespace mic::rc {

struct CycleStore {
  mir::FunctionId function;
  Span span;
  check::TypeId holder;
};

struct Cycles {
  std::vector<CycleStore> stores;  // With none, the program has no collector.
  HashSet<check::TypeId> holders;  // The exact classes that can become roots.
  HashSet<check::TypeId> traced;   // The types that can lie on a path from one root to another.
};

// Registers the holder before each such store, and keeps the heap whole wherever a collection can start. Not optional.
Cycles register_roots(const opt::Context& context);

// The statement that overwrites the stale bits which a kTake leaves in its place.
mir::Statement emptying(mir::Program& program, const mir::Function& function, const mir::Statement& take);
// Whether the statement needs that. The library's intrinsics rely on the bits that they leave.
bool leaves_stale_value(const mir::Statement& statement);

}  // namespace mic::rc
