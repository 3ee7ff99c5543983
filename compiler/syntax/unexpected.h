// The message for a token that the parser cannot take.
#pragma once

#include "support/diagnostics.h"
#include "syntax/feed.h"

namespace mic::syntax {

// `expected` holds every kind that could have stood in place of the lookahead.
void report_unexpected(const Feed& feed, std::span<const TokenKind> expected, Diagnostics& diagnostics);

}  // namespace mic::syntax
