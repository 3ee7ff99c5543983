// What the cycle collector needs of each type that can lead to a root.
#include "emit/unit.h"

namespace mic::emit {

std::string Unit::tracer(TypeId type) {
  if (!cycles.traced.contains(type)) return {};
  const Layout& layout = layouts.of(type);
  if (layout.shape == Shape::kObject) return "mi_trace_object";
  if (layout.shape == Shape::kNullable) return tracer(layout.cases[check::kSomeCase][0]);
  return helper(type, "trace", Section::kInlineHelpers, [&](const std::string& name) {
    std::string body;
    if (layout.shape == Shape::kBoxed) {
      body = fmt::format("    mi_trace_cell(self, {});\n", parts_tracer(type));
    } else if (layout.shape == Shape::kBuffer) {
      body = fmt::format("    mi_trace_items(self.items, self.length, {});\n", parts_tracer(type));
    } else {
      body = for_each_part(type, "self.", &Unit::tracer);
    }
    return fmt::format("static inline void {}({}self) {{\n{}}}\n", name, declarator(type), body);
  });
}

std::string Unit::parts_tracer(TypeId type) {
  return postponed_helper(type, "trace_parts", "void *block, mi_Size length", &Unit::write_parts_tracer);
}

std::string Unit::write_parts_tracer(TypeId type, const std::string& /*name*/) {
  if (const TypeId element = layouts.of(type).element) {
    return fmt::format("    {0}*items = ({0}*)(void *)((mi_Buffer *)block + 1);\n{1}", declarator(element),
                       for_each_item(element, "items", "length", &Unit::tracer));
  }
  return with_self(type, for_each_part(type, "self->", &Unit::tracer)) + "    (void)length;\n";
}

std::string Unit::write_dropper(TypeId exact, const std::string& /*name*/) {
  return with_self(exact, drop_calls(exact, false));
}

std::string Unit::write_field_releaser(TypeId exact, const std::string& /*name*/) {
  return with_self(exact, for_each_part(exact, "self->", &Unit::dec_ref));
}

void Unit::write_shapes() {
  std::map<std::string, TypeId> by_name;
  for (const TypeId exact : layouts.classes()) {
    if (cycles.traced.contains(exact)) by_name[type_name(exact)] = exact;
  }
  std::string arms;
  for (const auto& [name, exact] : by_name) {
    TypeId owner = exact;
    while (owner && !layouts.drop_of(owner)) owner = layouts.of(owner).parent;
    const mir::FunctionId drop = owner ? layouts.drop_of(owner) : mir::FunctionId{};
    const std::string& shape = helper(exact, "shape", Section::kHelpers, [&](const std::string& shape_name) {
      return fmt::format("static const mi_Shape {} = {{\n    {},\n    {},\n    {},\n    sizeof({}),\n    {}\n}};\n",
                         shape_name, parts_tracer(exact),
                         drop ? postponed_helper(exact, "run_drops", "void *block", &Unit::write_dropper) : "NULL",
                         postponed_helper(exact, "release_fields", "void *block", &Unit::write_field_releaser),
                         type_name(exact), drop ? line_of(drop, program.functions[drop].span) : "0");
    });
    arms += fmt::format("    case {}:\n        return &{};\n", class_tag(exact), shape);
  }
  section(Section::kHelpers) += fmt::format(
      "static const mi_Shape *mi_shape_of(const void *object) {{\n    switch (mi_class_of(object)) {{\n{}    "
      "default:\n        return NULL;\n    }}\n}}\n\n",
      arms);
}

}  // namespace mic::emit
