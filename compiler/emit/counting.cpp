// Each type's inc_ref, dec_ref and destructor.
#include "emit/slots.h"
#include "emit/unit.h"

namespace mic::emit {

using Operation = std::string (Unit::*)(TypeId);

std::string Unit::for_each_item(TypeId element, std::string_view items, std::string_view count, Operation operation) {
  if (!layouts.of(element).is_managed) return {};
  return fmt::format("    for (mi_Size i = 0; i < {}; i++) {}({}[i]);\n", count, (this->*operation)(element), items);
}

// Statements that apply the operation to each managed part that has it. `self` ends in `.` or `->`.
std::string Unit::for_each_part(TypeId type, const std::string& self, Operation operation) {
  const Layout& layout = layouts.of(type);
  if (layout.element) return for_each_item(layout.element, self + "items", std::to_string(layout.length), operation);
  const auto apply = [&](TypeId part, const std::string& path, std::string_view indent) {
    const std::string function = layouts.of(part).is_managed ? (this->*operation)(part) : "";
    return function.empty() ? function : fmt::format("{}{}({}{});\n", indent, function, self, path);
  };
  // The payload of None is all zero bits, which holds nothing.
  if (layout.is_option) return apply(layout.cases[check::kSomeCase][0], "value", "    ");
  std::string text;
  for (TypeId owner = type; owner; owner = layouts.of(owner).parent) {
    const std::vector<Layout::Field>& fields = layouts.of(owner).fields;
    std::string own;
    for (uint32_t at = 0; at < fields.size(); at++) own += apply(fields[at].type, field_path(type, owner, at), "    ");
    text.insert(0, own);
  }
  std::string arms;
  for (uint32_t variant = 0; variant < layout.cases.size(); variant++) {
    std::string arm;
    for (uint32_t at = 0; at < layout.cases[variant].size(); at++)
      arm += apply(layout.cases[variant][at], payload_path(type, variant, at), "        ");
    if (!arm.empty()) arms += fmt::format("    case {}:\n{}        break;\n", case_name(type, variant), arm);
  }
  if (arms.empty()) return text;
  return fmt::format("    switch ({}{}) {{\n{}    default:\n        break;\n    }}\n", self,
                     layout.is_pointer() ? "header.kind" : "tag", arms);
}

std::string Unit::inc_ref(TypeId type) {
  const Layout& layout = layouts.of(type);
  if (layout.shape == Shape::kString) return "mi_string_share";
  if (layout.shape == Shape::kNullable) return inc_ref(layout.cases[check::kSomeCase][0]);
  return helper(type, "inc_ref", Section::kInlineHelpers, [&](const std::string& name) {
    std::string body = layout.is_pointer() ? "    mi_object_inc_ref(self);\n" : "    mi_buffer_inc_ref(self.items);\n";
    if (!layout.is_pointer() && layout.shape != Shape::kBuffer) body = for_each_part(type, "self.", &Unit::inc_ref);
    return fmt::format("static inline {0}{1}({0}self) {{\n{2}    return self;\n}}\n", declarator(type), name, body);
  });
}

std::string Unit::dec_ref(TypeId type) {
  const Layout& layout = layouts.of(type);
  if (layout.shape == Shape::kString) return "mi_string_dec_ref";
  if (layout.shape == Shape::kNullable) return dec_ref(layout.cases[check::kSomeCase][0]);
  return helper(type, "dec_ref", Section::kInlineHelpers, [&](const std::string& name) {
    std::string body;
    if (layout.is_pointer()) {
      body = fmt::format("    if (mi_object_dec_ref(self)) {}(self);\n", freer(type));
    } else if (layout.shape == Shape::kBuffer && !layouts.of(layout.element).is_managed) {
      body = "    if (mi_buffer_dec_ref(self.items)) mi_buffer_free_plain(self.items, sizeof *self.items);\n";
    } else if (layout.shape == Shape::kBuffer) {
      body = fmt::format("    if (mi_buffer_dec_ref(self.items)) {}(self.items, self.length);\n",
                         postponed_helper(type, "free", "void *block, mi_Size length", &Unit::write_buffer_destroyer));
    } else {
      body = for_each_part(type, "self.", &Unit::dec_ref);
    }
    return fmt::format("static inline void {}({}self) {{\n{}}}\n", name, declarator(type), body);
  });
}

std::string Unit::assigner(TypeId type) {
  const Layout& layout = layouts.of(type);
  if (layout.shape == Shape::kString) return "mi_string_assign";
  if (layout.shape == Shape::kNullable) return assigner(layout.cases[check::kSomeCase][0]);
  return helper(type, "assign", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(
        "static inline void {1}({0}*place, {0}value) {{\n    {0}old = *place;\n    *place = value;\n    "
        "{2}(old);\n}}\n",
        declarator(type), name, dec_ref(type));
  });
}

std::string Unit::freer(TypeId type) {
  const std::vector<TypeId> classes =
      layouts.of(type).shape == Shape::kBoxed ? std::vector{type} : layouts.classes_of(type);
  if (classes.size() == 1) return postponed_helper(classes[0], "free", "void *block", &Unit::write_destroyer);
  return postponed_helper(type, "free_any", "void *block", &Unit::write_class_switch);
}

std::string Unit::write_class_switch(TypeId type, const std::string& /*name*/) {
  std::string arms;
  for (const TypeId exact : layouts.classes_of(type)) {
    // A closure that captures nothing is static.
    if (layouts.is_capsule(exact) && layouts.of(exact).fields.empty()) continue;
    arms += fmt::format("    case {}:\n        {}(block);\n        break;\n", class_tag(exact),
                        postponed_helper(exact, "free", "void *block", &Unit::write_destroyer));
  }
  return fmt::format("    switch (mi_class_of(block)) {{\n{}    default:\n        break;\n    }}\n", arms);
}

// Types with a `drop` keep their turn among those that had to wait.
bool Unit::needs_depth_guard(TypeId type) { return layouts.is_recursive(type) || layouts.runs_drop(type); }

std::string Unit::with_self(TypeId type, const std::string& body) {
  if (body.empty()) return "    (void)block;\n";
  return fmt::format("    {}self = ({})block;\n{}", declarator(type), c_type(type), body);
}

std::string Unit::drop_calls(TypeId exact, bool is_last_holder) {
  std::string body;
  for (TypeId owner = exact; owner; owner = layouts.of(owner).parent) {
    const mir::FunctionId drop = layouts.drop_of(owner);
    if (!drop) continue;
    body += fmt::format("    {}({}self);\n", callee_name(drop), owner == exact ? "" : '(' + c_type(owner) + ')');
    if (is_last_holder)
      body += fmt::format("    mi_object_check_dropped(self, {});\n", line_of(drop, program.functions[drop].span));
  }
  return body;
}

std::string Unit::write_destroyer(TypeId exact, const std::string& name) {
  std::string body = drop_calls(exact, true);
  if (cycles.holders.contains(exact)) body += "    mi_forget_root(self);\n";
  body += for_each_part(exact, "self->", &Unit::dec_ref);
  body += has_fixed_slots(checked, exact) ? "    self->header.count = 0;\n" : "    mi_free(self, sizeof *self);\n";
  if (needs_depth_guard(exact))
    body = fmt::format("    if (!mi_free_enter({}, self)) return;\n{}    mi_free_leave();\n", name, body);
  return with_self(exact, body);
}

std::string Unit::write_buffer_destroyer(TypeId type, const std::string& name) {
  const TypeId element = layouts.of(type).element;
  std::string body =
      for_each_item(element, "items", "length", &Unit::dec_ref) + "    mi_buffer_free(items, sizeof *items);\n";
  if (needs_depth_guard(type))
    body =
        fmt::format("    if (!mi_free_enter_items({}, items, length)) return;\n{}    mi_free_leave();\n", name, body);
  return fmt::format("    {0}*items = ({0}*)block;\n{1}", declarator(element), body);
}

}  // namespace mic::emit
