// The passes over an instance. Each returns whether it changed anything, and leaves the user's variables standing.
#pragma once

#include "mono/layouts.h"

namespace mic::opt {

struct Context {
  mir::Program& program;
  mono::Layouts& layouts;
};

// Keeps a kEndScope only where a `drop` can see it. Not optional.
bool resolve_scope_ends(const Context& context, mir::Function& function);

// Inlines straight-line functions that the user did not write, so that `xs.length()` is a field and not a call.
bool inline_calls(const Context& context, mir::Function& function);
bool propagate_constants(const Context& context, mir::Function& function);
bool propagate_copies(const Context& context, mir::Function& function);
// Reads `a.b.c` in one step where `a.b` is read for nothing else.
bool join_places(const Context& context, mir::Function& function);
bool remove_dead_code(const Context& context, mir::Function& function);
bool simplify_blocks(const Context& context, mir::Function& function);

// The five above, to a fixpoint.
bool simplify(const Context& context, mir::Function& function);

// Makes a function that ends by calling itself a loop.
bool loop_tail_calls(const Context& context, mir::Function& function);

// Runs a chain of `map`, `filter` and a fold as one loop, with no list in between.
void fuse_chains(const Context& context);

// Calls a closure that is known directly, and copies the functions that only call it so that they do too.
void specialise_closures(const Context& context);

// Makes the user's `main` the entry itself, where the entry would end by calling it.
void merge_main_into_entry(const Context& context);

// Expands `call`, whose callee is one block, into `statements`.
void inline_call(const Context& context, mir::Function& caller, const mir::Statement& call,
                 std::vector<mir::Statement>& statements);

}  // namespace mic::opt
