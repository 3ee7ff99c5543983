// Text to tokens, before layout.
#pragma once

#include "support/diagnostics.h"
#include "syntax/ast.h"
#include "syntax/token.h"

namespace mic::syntax {

struct Scan {
  Tokens tokens;  // The final kEnd starts a line if a line break precedes it.
  std::vector<ast::Comment> comments;
};

// A file that is not UTF-8 text gets one error and no tokens.
Scan scan(const SourceFile& file, Diagnostics& diagnostics);

}  // namespace mic::syntax
