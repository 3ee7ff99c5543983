// The comments that stand above declarations.
#include "emit/unit.h"

namespace mic::emit {

std::vector<std::string> Unit::comment_above(check::ModuleId module, uint32_t start) const {
  const ast::List<ast::Comment> comments = checked.modules[module].syntax.comments;
  auto comment = std::ranges::lower_bound(comments, start, {}, [](const ast::Comment& one) { return one.span.begin; });
  std::vector<std::string> lines;
  if (comment == comments.begin()) return lines;
  for (uint32_t line = checked.sources.line_at(start); comment != comments.begin();) {
    --comment;
    if (comment->is_trailing || checked.sources.line_at(comment->span.end) + 1 != line) break;
    line = checked.sources.line_at(comment->span.begin);
    const std::vector<std::string> own = comment_lines(checked.sources.text(comment->span));
    lines.insert(lines.begin(), own.begin(), own.end());
  }
  return lines;
}

std::vector<std::string> Unit::comment_of(check::FunctionId id) const {
  const check::Function& function = checked.functions[id];
  if (!function.name) return {};
  return comment_above(function.module, checked.tree[function.syntax].span.begin);
}

std::vector<std::string> Unit::comment_of(TypeId type) const {
  const check::TypeDecl* declared = check::declaration_of(checked, type);
  if (declared == nullptr || checked.modules[declared->module].is_library) return {};
  return comment_above(declared->module, checked.tree[declared->syntax].span.begin);
}

// The comment above a field or a case, and that after it.
std::string Unit::member_comment(TypeId owner, Span member) const {
  const check::TypeDecl* declared = check::declaration_of(checked, owner);
  if (declared == nullptr || checked.modules[declared->module].is_library) return {};
  const uint32_t line = checked.sources.line_at(member.begin);
  if (line == checked.sources.line_at(declared->span.begin)) return {};
  std::vector<std::string> lines = comment_above(declared->module, member.begin);
  const ast::List<ast::Comment> comments = checked.modules[declared->module].syntax.comments;
  const auto next =
      std::ranges::lower_bound(comments, member.begin, {}, [](const ast::Comment& one) { return one.span.begin; });
  if (next != comments.end() && checked.sources.line_at(next->span.begin) == line)
    std::ranges::copy(comment_lines(checked.sources.text(next->span)), std::back_inserter(lines));
  return block_comment(lines, "    ");
}

}  // namespace mic::emit
