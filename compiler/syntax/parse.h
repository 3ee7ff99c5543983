// Source text to syntax tree.
#pragma once

#include <string>

#include "support/diagnostics.h"
#include "syntax/ast.h"

namespace mic::syntax {

// Adds the file's nodes to `tree`. After a syntax error the module holds all that could be read.
ast::Module parse(const Sources& sources, FileId file, ast::Tree& tree, Diagnostics& diagnostics);

// The tokens that the parser would see, one a line.
std::string print_tokens(const Sources& sources, FileId file, Diagnostics& diagnostics);
std::string print_module(const ast::Tree& tree, const ast::Module& module);

}  // namespace mic::syntax
