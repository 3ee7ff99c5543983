// Pairs up brackets before layout, so that a missing one does not swallow the rest of the file.
#pragma once

#include "support/diagnostics.h"
#include "syntax/token.h"

namespace mic::syntax {

// Reports each bracket that has no partner, and turns it into kInvalid.
void balance_brackets(Tokens& tokens, Diagnostics& diagnostics);

}  // namespace mic::syntax
