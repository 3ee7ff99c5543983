// The values of literal tokens. Each function takes the text and the offset at which it stands.
#pragma once

#include <optional>

#include "support/diagnostics.h"
#include "syntax/ast.h"

namespace mic::syntax {

// Nothing if it is too large.
std::optional<ast::IntLiteral> read_integer(std::string_view text);
double read_float(std::string_view text);

enum class Escapes : uint8_t { kNone, kText, kBytes };
// `text` is what stands between the quotes. Every kind of line break in it becomes a line feed.
std::string read_string(std::string_view text, uint32_t offset, Escapes escapes, Diagnostics& diagnostics);

struct HoleText {
  Span code;
  Span spec;  // With its colon, or nowhere.
};
// `text` is a whole f-string. Nothing after an error.
std::optional<std::vector<HoleText>> find_holes(std::string_view text, uint32_t offset, Diagnostics& diagnostics);

inline constexpr int32_t kWidestFormat = 65535;
// Nothing unless all of `text` has the form of a specifier. A number above kWidestFormat stays above it.
std::optional<ast::FormatSpec> read_format_spec(std::string_view text);

}  // namespace mic::syntax
