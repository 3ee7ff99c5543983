// The filter between scanner and parser. It turns indentation into tokens, and makes the few choices that take more
// than one token of lookahead, so that the grammar is plain LALR(1).
#pragma once

#include "support/diagnostics.h"
#include "syntax/token.h"

namespace mic::syntax {

// Adds kNewline between the lines of a block, and kIndent and kDedent around a block. Renames tokens to kLineElse,
// kTightLess and kGuardedLet. Brackets and blocks nest properly in the result, even after an error; a file that nests
// too deeply gives only kEnd.
Tokens lay_out(Tokens tokens, Diagnostics& diagnostics);

}  // namespace mic::syntax
