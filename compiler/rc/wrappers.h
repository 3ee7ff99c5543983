// Values that lie in place around counted parts: options, results, other enums, tuples and structs.
#pragma once

#include <span>

#include "rc/ownership.h"

namespace mic::rc {

// The positions of the reads that end `before`, if their owned results between them take every count that `whole`
// holds.
std::vector<size_t> emptying_reads(const Context& context, const mir::Function& function,
                                   std::span<const mir::Statement> before, mir::LocalId whole);

// Marks as moot the counts that pass from a dying value to its parts, and those of a value known to hold none.
void cancel_counts(const Context& context, mir::Function& function);

}  // namespace mic::rc
