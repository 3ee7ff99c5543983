// The types of a library's header.
#include <fmt/format.h>

#include "emit/boundary.h"
#include "mono/exports.h"

namespace mic::emit {

Boundary::Boundary(Unit& unit) : unit_(unit) {
  for (const TypeId type : unit_.program.exported_types) name(type);
  for (const TypeId type : unit_.program.exported_types) {
    if (is_plain(type)) unit_.define(type);
  }
  declarations_ = std::exchange(unit_.section(Section::kTypeNames), {});
  definitions_ = std::exchange(unit_.section(Section::kTypes), {});
  for (const TypeId type : unit_.program.exported_types) define(type);
  if (!declarations_.empty()) definitions_.insert(0, declarations_ + '\n');
}

// A type's name is made from those of its arguments, so they come first.
void Boundary::name(TypeId type) {
  const std::vector<TypeId>& exported = unit_.program.exported_types;
  if (!named_.insert(type).second || std::ranges::find(exported, type) == exported.end()) return;
  for (const TypeId argument : unit_.checked.types[type].arguments) name(argument);
  if (is_plain(type)) {
    unit_.share_type(type);
  } else if (unit_.layouts.of(type).shape != Shape::kNullable) {
    twins_[type] = unit_.public_name(unit_.type_name(type));
  }
}

std::string Boundary::declarator(TypeId type) {
  const Layout& layout = unit_.layouts.of(type);
  if (type == check::kVoidType || type == check::kNeverType) return "void ";
  if (is_plain(type)) return unit_.declarator(type);
  if (layout.shape == Shape::kNullable) return declarator(layout.cases[check::kSomeCase][0]);
  return name_of(type) + (is_handle(type) ? " *" : " ");
}

std::string Boundary::items_declarator(TypeId element) {
  const std::string item = is_plain(element) ? unit_.declarator(element) : declarator(element);
  return item.ends_with('*') ? item + "const *" : "const " + item + '*';
}

std::vector<std::pair<std::string, std::string>> Boundary::parameters(TypeId type, bool is_reference,
                                                                      std::string_view wanted, NameScope& scope) {
  const Layout& layout = unit_.layouts.of(type);
  const std::string first = scope.claim(wanted);
  const auto second = [&](std::string_view suffix) { return scope.claim(fmt::format("{}_{}", wanted, suffix)); };
  if (is_reference) return {{declarator(type) + '*', first}};
  if (is_callback(type)) return {{declarator(type), first}, {"void *", second("context")}};
  if (layout.shape == Shape::kString) return {{"const char *", first}, {"size_t ", second("size")}};
  if (!layout.element) return {{declarator(type), first}};
  if (layout.length >= 0) return {{items_declarator(layout.element), first}};
  return {{items_declarator(layout.element), first}, {"size_t ", second("length")}};
}

void Boundary::define(TypeId type) {
  if (!twins_.contains(type) || !defined_.insert(type).second) return;
  const Layout& layout = unit_.layouts.of(type);
  const std::string comment = block_comment(unit_.comment_of(type));
  if (is_callback(type)) {
    definitions_ += callback_definition(type);
    return;
  }
  const std::string& twin = name_of(type);
  declarations_ += fmt::format("{0}typedef struct {1} {1};\n", is_handle(type) ? comment : "", twin);
  if (is_handle(type)) return;
  const std::string members = twin_members(type);
  if (layout.shape == Shape::kTagged && !layout.is_option) {
    const std::vector<check::Variant>& variants = check::declaration_of(unit_.checked, type)->variants;
    definitions_ += unit_.case_definitions(
        type, [&](uint32_t variant) { return unit_.names.claim(fmt::format("{}_{}", twin, variants[variant].name)); });
  }
  definitions_ += fmt::format("{}struct {} {{\n{}}};\n\n", comment, twin, members);
}

std::string Boundary::twin_members(TypeId type) {
  const Layout& layout = unit_.layouts.of(type);
  if (layout.shape == Shape::kString) return "    const char *bytes;\n    size_t size;\n";
  if (layout.element && layout.length < 0)
    return fmt::format("    {}items;\n    size_t length;\n", items_declarator(layout.element));
  return unit_.members(type, [&](TypeId part) {
    define(part);
    return is_plain(part) ? unit_.declarator(part) : declarator(part);
  });
}

std::string Boundary::callback_definition(TypeId type) {
  const check::Type& node = unit_.checked.types[type];
  NameScope scope;
  std::string spelled = "void *" + scope.claim("context");
  for (size_t at = 0; at < node.parameters().size(); at++) {
    const std::string wanted = node.parameters().size() == 1 ? "value" : fmt::format("value{}", at + 1);
    for (const auto& [head, name] : parameters(node.arguments[at], node.is_out(at), wanted, scope))
      spelled += fmt::format(", {}{}", head, name);
  }
  return fmt::format("typedef {}(*{})({});\n\n", declarator(node.result()), name_of(type), spelled);
}

bool Boundary::holds_handle(TypeId type) {
  HashSet<TypeId> seen;
  for (std::vector<TypeId> pending{type}; !pending.empty();) {
    const TypeId next = pending.back();
    pending.pop_back();
    if (is_handle(next)) return true;
    if (seen.insert(next).second)
      std::ranges::copy(mono::parts_seen_by_c(unit_.checked, unit_.layouts, next), std::back_inserter(pending));
  }
  return false;
}

}  // namespace mic::emit
