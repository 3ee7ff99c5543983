#include "syntax/ast.h"

#include <array>

namespace mic::ast {

std::string_view spelling(UnaryOp op) {
  static constexpr std::array kSpellings{"-", "+", "~", "not", "++", "--", "await", "spawn"};
  static_assert(kSpellings.size() == static_cast<size_t>(UnaryOp::kSpawn) + 1);
  return kSpellings[static_cast<size_t>(op)];
}

std::string_view spelling(BinaryOp op) {
  static constexpr std::array kSpellings{"+",  "-", "*",  "/", "%",  "&",   "|",  "^",  "<<", ">>",    "==",
                                         "!=", "<", "<=", ">", ">=", "and", "or", "??", "in", "not in"};
  static_assert(kSpellings.size() == static_cast<size_t>(BinaryOp::kNotIn) + 1);
  return kSpellings[static_cast<size_t>(op)];
}

}  // namespace mic::ast
