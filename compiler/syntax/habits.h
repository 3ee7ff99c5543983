// Recognises syntax errors that come from writing another language.
#pragma once

#include "support/diagnostics.h"
#include "syntax/feed.h"

namespace mic::syntax {

bool is_foreign_fn(std::string_view word);
bool is_foreign_elif(std::string_view word);
bool is_foreign_visibility(std::string_view word);

// Reports the habit that explains why the parser cannot take its lookahead, if there is one, and says whether it did.
bool report_habit(const Feed& feed, bool type_expected, Diagnostics& diagnostics);

}  // namespace mic::syntax
