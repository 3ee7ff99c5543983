// Functions that build values, since C++ has neither compound literals nor designators.
#include <fmt/format.h>

#include "emit/slots.h"
#include "emit/unit.h"

namespace mic::emit {
namespace {

// A constructor's parameters, and the statements that store them.
class Parts {
 public:
  Parts(Unit& unit, std::string self) : unit_(unit), self_(std::move(self)), names_(&unit.names) {
    names_.reserve("self");
    names_.reserve("room");
  }

  void add(TypeId type, std::string_view wanted, const std::string& path) {
    const std::string declarator = unit_.declarator(type);
    const std::string name = names_.claim(wanted);
    parameters_.push_back(declarator + name);
    values_.push_back(name);
    stores_ += fmt::format("    {}{} = {};\n", self_, path, name);
  }

  void add_parameter(std::string declaration) { parameters_.push_back(std::move(declaration)); }

  std::string definition(TypeId type, const std::string& name, const std::string& start) const {
    const std::string parameters = parameters_.empty() ? "void" : fmt::format("{}", fmt::join(parameters_, ", "));
    return fmt::format("static inline {0}{1}({2}) {{\n    {0}self{3};\n{4}    return self;\n}}\n",
                       unit_.declarator(type), name, parameters, start, stores_);
  }

  // For a struct whose members are just the parts.
  std::string definition_in_order(TypeId type, const std::string& name) {
    stores_.clear();
    if (values_.empty()) values_.emplace_back("0");
    return definition(type, name, fmt::format(" = {{{}}}", fmt::join(values_, ", ")));
  }

 private:
  Unit& unit_;
  std::string self_;
  NameScope names_;
  std::vector<std::string> parameters_;
  std::vector<std::string> values_;
  std::string stores_;
};

std::string allocation(Unit& unit, TypeId type, std::string_view tag) {
  if (has_fixed_slots(unit.checked, type)) {
    const std::string slots = "mi_slots_of_" + unit.type_name(type);
    unit.section(Section::kData) +=
        fmt::format("static struct {{\n    {} each[MI_FUTURE_SLOTS];\n}} {};\n", unit.type_name(type), slots);
    return fmt::format(" = ({})mi_object_slot({}.each, sizeof *self, {})", unit.c_type(type), slots, tag);
  }
  const std::string shown = unit.layouts.is_capsule(type) ? "closure" : check::type_name(unit.checked, type);
  return fmt::format(" = ({})mi_object_new(sizeof *self, {}, {})", unit.c_type(type), tag, string_literal(shown));
}

void add_fields(Unit& unit, Parts& parts, TypeId type, TypeId owner) {
  const Layout& layout = unit.layouts.of(owner);
  if (layout.parent) add_fields(unit, parts, type, layout.parent);
  for (uint32_t at = 0; at < layout.fields.size(); at++) {
    const Layout::Field& field = layout.fields[at];
    parts.add(field.type, field.name ? std::string(text_of(field.name)) : fmt::format("part{}", at),
              unit.field_path(type, owner, at));
  }
}

}  // namespace

std::string Unit::record_maker(TypeId type) {
  return helper(type, "make", Section::kInlineHelpers, [&](const std::string& name) {
    Parts parts(*this, "self.");
    add_fields(*this, parts, type, type);
    return is_from_header(type) ? parts.definition(type, name, " = MI_ZEROS") : parts.definition_in_order(type, name);
  });
}

std::string Unit::object_maker(TypeId exact) {
  return helper(exact, "new", Section::kInlineHelpers, [&](const std::string& name) {
    Parts parts(*this, "self->");
    add_fields(*this, parts, exact, exact);
    return parts.definition(exact, name, allocation(*this, exact, class_tag(exact)));
  });
}

std::string Unit::stack_maker(TypeId exact, size_t count) {
  const TypeId element = layouts.of(exact).element;
  return helper(
      exact, element ? fmt::format("in_{}", count) : "in", Section::kInlineHelpers, [&](const std::string& name) {
        Parts parts(*this, element ? "self." : "self->");
        parts.add_parameter(stack_room(exact, count) + " *room");
        if (!element) {
          add_fields(*this, parts, exact, exact);
          return parts.definition(exact, name,
                                  fmt::format(" = ({})mi_object_in(room, {})", c_type(exact), class_tag(exact)));
        }
        for (size_t at = 0; at < count; at++)
          parts.add(element, fmt::format("item{}", at), fmt::format("items[{}]", at));
        return parts.definition(
            exact, name,
            fmt::format(" = {{room->items, {0}}};\n    room->header.count = 0;\n    room->header.capacity = {0}",
                        count));
      });
}

std::string Unit::variant_maker(TypeId type, uint32_t variant) {
  const Layout& layout = layouts.of(type);
  const std::string kind = layout.is_option ? "Some" : "make_" + field_name(type, variant);
  return helper(type, kind, Section::kInlineHelpers, [&](const std::string& name) {
    Parts parts(*this, layout.is_pointer() ? "self->" : "self.");
    const std::vector<TypeId>& payloads = layout.cases[variant];
    for (uint32_t at = 0; at < payloads.size(); at++) {
      parts.add(payloads[at], payloads.size() == 1 ? "value" : fmt::format("part{}", at),
                payload_path(type, variant, at));
    }
    if (layout.is_pointer())
      return parts.definition(type, name, allocation(*this, type, layout.is_option ? "0" : case_name(type, variant)));
    if (layout.is_option) return parts.definition(type, name, ";\n    self.is_some = true");
    return parts.definition(type, name, fmt::format(" = {{{}, {}}}", case_name(type, variant), zero_union(type)));
  });
}

std::string Unit::items_maker(TypeId type, size_t count) {
  const Layout& layout = layouts.of(type);
  return helper(type, layout.length < 0 ? fmt::format("of_{}", count) : "of", Section::kInlineHelpers,
                [&](const std::string& name) {
                  const std::string start =
                      layout.shape == Shape::kBuffer ? fmt::format(" = {}({})", buffer_maker(type), count) : "";
                  Parts parts(*this, "self.");
                  for (size_t at = 0; at < count; at++)
                    parts.add(layout.element, fmt::format("item{}", at), fmt::format("items[{}]", at));
                  return parts.definition(type, name, start);
                });
}

std::string Unit::unwrapper(TypeId option) {
  const Layout& layout = layouts.of(option);
  if (layout.is_large()) return {};
  return helper(option, "or", Section::kInlineHelpers, [&](const std::string& name) {
    return fmt::format(
        "static inline {0}{1}({2}self, {0}otherwise) {{\n    return self.is_some ? self.value : otherwise;\n}}\n",
        declarator(layout.cases[check::kSomeCase][0]), name, declarator(option));
  });
}

std::string Unit::filler(TypeId array) {
  const Layout& layout = layouts.of(array);
  return helper(array, "filled", Section::kInlineHelpers, [&](const std::string& name) {
    std::string start = layout.length == 0 ? " = " + zero_initialiser(array) : "";
    if (layout.shape == Shape::kBuffer) start = fmt::format(" = {}({})", buffer_maker(array), layout.length);
    const std::string item = layouts.of(layout.element).is_managed ? inc_ref(layout.element) + "(item)" : "item";
    return fmt::format(
        "static {0}{1}({2}item) {{\n    {0}self{3};\n    for (mi_Size i = 0; i < {4}; i++) self.items[i] = {5};\n    "
        "return self;\n}}\n",
        declarator(array), name, declarator(layout.element), start, layout.length, item);
  });
}

}  // namespace mic::emit
