// Facts about single characters of valid UTF-8.
#pragma once

#include "support/diagnostics.h"

namespace mic::syntax {

void append_utf8(std::string& text, uint32_t code_point);

// The width of the white space that a NUL-terminated line starts with: 1 for a space and 4 for a tab.
uint16_t indentation(const char* line);

// Reports that the first character of `text` cannot stand outside a string or a comment.
void report_character(std::string_view text, Span span, Diagnostics& diagnostics);

}  // namespace mic::syntax
