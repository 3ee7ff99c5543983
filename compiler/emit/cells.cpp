// Helpers that spare an allocation: reusing an enum's cell, and making an object on the stack.
#include <fmt/format.h>

#include "emit/unit.h"

namespace mic::emit {
namespace {

bool has(uint32_t fields, uint32_t field) { return (fields >> field & 1U) != 0; }

std::string field_suffix(uint32_t fields) {
  std::string suffix;
  for (uint32_t field = 0; fields >> field != 0 && field < 32; field++)
    suffix += has(fields, field) ? fmt::format("_{}", field) : "";
  return suffix;
}

}  // namespace

std::string Unit::cell_opener(TypeId type, uint32_t variant, uint32_t kept) {
  const std::vector<TypeId>& payloads = layouts.of(type).cases[variant];
  const std::string kind =
      fmt::format("open_{}{}", check::declaration_of(checked, type)->variants[variant].name, field_suffix(kept));
  return helper(type, kind, Section::kInlineHelpers, [&](const std::string& name) {
    std::string releases;
    std::string retains;
    for (uint32_t at = 0; at < payloads.size(); at++) {
      if (!layouts.of(payloads[at]).is_managed) continue;
      const std::string path = payload_path(type, variant, at);
      if (has(kept, at)) {
        retains += fmt::format("    {}(self->{});\n", inc_ref(payloads[at]), path);
      } else {
        releases += fmt::format("        {}(self->{});\n", dec_ref(payloads[at]), path);
      }
    }
    return fmt::format(R"(static inline {0}{1}({0}self) {{
    if (MI_LIKELY(self->header.count == 1)) {{
{2}        return self;
    }}
{3}    mi_object_dec_ref(self);
    return NULL;
}}
)",
                       declarator(type), name, releases, retains);
  });
}

std::string Unit::cell_reuser(TypeId type, uint32_t variant, uint32_t unchanged) {
  const Layout& layout = layouts.of(type);
  const std::string kind =
      fmt::format("remake_{}{}", check::declaration_of(checked, type)->variants[variant].name, field_suffix(unchanged));
  return helper(type, kind, Section::kInlineHelpers, [&](const std::string& name) {
    std::string parameters;
    std::vector<std::string> arguments;
    std::string stores = layout.is_option || unchanged != 0
                             ? ""
                             : fmt::format("    cell->header.kind = {};\n", case_name(type, variant));
    for (uint32_t at = 0; at < layout.cases[variant].size(); at++) {
      arguments.push_back(fmt::format("part{}", at));
      parameters += declarator(layout.cases[variant][at]) + arguments.back() + ", ";
      if (!has(unchanged, at))
        stores += fmt::format("    cell->{} = {};\n", payload_path(type, variant, at), arguments.back());
    }
    return fmt::format(
        "static inline {0}{1}({2}{0}cell) {{\n    if (MI_UNLIKELY(cell == NULL)) return {3}({4});\n{5}    return "
        "cell;\n}}\n",
        declarator(type), name, parameters, variant_maker(type, variant), fmt::join(arguments, ", "), stores);
  });
}

std::string Unit::cell_freer(TypeId type) {
  return helper(type, "free_cell", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format("static inline void {}({}cell) {{\n    if (cell != NULL) mi_free(cell, sizeof *cell);\n}}\n",
                       name, declarator(type));
  });
}

std::string Unit::stack_room(TypeId type, size_t count) {
  const Layout& layout = layouts.of(type);
  c_type(type);
  if (!layout.element) return type_name(type);
  return helper(type, fmt::format("room_{}", count), Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format("typedef struct {{\n    mi_Buffer header;\n    {}items[{}];\n}} {};\n",
                       declarator(layout.element), count, name);
  });
}

std::string Unit::stack_releaser(TypeId exact) {
  const Layout& layout = layouts.of(exact);
  const auto is_managed = [&](const Layout::Field& field) { return layouts.of(field.type).is_managed; };
  if (layout.element ? !layouts.of(layout.element).is_managed
                     : std::ranges::none_of(layouts.all_fields(exact), is_managed))
    return {};
  return helper(exact, "release_parts", Section::kInlineHelpers, [&](const std::string& name) {
    const std::string body = layout.element ? for_each_item(layout.element, "self.items", "self.length", &Unit::dec_ref)
                                            : for_each_part(exact, "self->", &Unit::dec_ref);
    return fmt::format("static inline void {}({}self) {{\n{}}}\n", name, declarator(exact), body);
  });
}

}  // namespace mic::emit
