// Reference counting, after Perceus. An owned local holds one count from its definition to its last use, where it is
// moved or released. The optional steps find what need not hold one.
#pragma once

#include "mir/walk.h"
#include "opt/effects.h"

namespace mic::rc {

using opt::Context;

// How much a local gains from holding its own count.
enum class Demand : uint8_t {
  kNone,
  kKept,    // It is stored somewhere on every path, so a count has to come from somewhere.
  kUnique,  // It is changed, which copies unless it holds the only count.
};
using Demands = SmallVector<Demand, 24>;

// Whether the statement takes over the count of operand `at`, if that has one.
bool consumes(const mir::Program& program, const mir::Function& function, const mir::Statement& statement, size_t at);

// Then there is nothing to count or to borrow.
bool holds_only_small_values(const Context& context, const mir::Function& function);

// Makes every managed local owned, but for references and the `self` of a `drop`.
void own_everything(const Context& context);

// The locals that only ever point into what the caller holds, and that the function leaves as it is. However often
// they are assigned, they need no counts.
std::vector<bool> find_cursors(const Context& context, opt::Effects& effects, mir::FunctionId id,
                               const Demands& demands, const mir::Usages& usage);

// Makes cursors, and the parameters that nothing demands, borrowed. Gives the demands of each function's locals.
std::vector<Demands> borrow_parameters(const Context& context, opt::Effects& effects);

// In `a.b = f(a.b)`, moves the value out of its place, so that `f` can change it without a copy.
void move_out_of_places(const Context& context, opt::Effects& effects, mir::Function& function, const Demands& demands);

// Makes a local borrowed, or a view, where nothing can disturb the place it was read from while it is live.
void borrow_locals(const Context& context, opt::Effects& effects, mir::Function& function, const Demands& demands);

// Adds inc_ref and dec_ref. Nothing may be reordered afterwards.
void insert_counts(const Context& context, mir::Function& function);

// Makes each buffer on the path of a write unique first.
void insert_unshares(const Context& context, mir::Function& function);
void remove_unshares(const Context& context, opt::Effects& effects);

// These two follow insert_counts().
void reuse_cells(const Context& context, mir::Function& function);
void place_on_stack(const Context& context);

// Proves that every path releases each count exactly once.
void verify_counts(const mir::Program& program, const mir::Function& function);

}  // namespace mic::rc
