// The C definition of each type.
#include <fmt/format.h>

#include "emit/unit.h"

namespace mic::emit {
namespace {

std::string_view scalar_type(TypeId type) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"bool", "int64_t", "int8_t", "int16_t", "int32_t", "int64_t", "mi_i128", "uint8_t", "uint16_t", "uint32_t",
       "uint64_t", "mi_u128", "double", "float", "float", "double", "void *"});
  if (type == check::kIntType && check::bit_width(type) == 32) return "int32_t";
  return kNames[type.index - check::kBoolType.index];
}

// A trait or function value is any object at all.
bool is_any_object(const check::Program& checked, TypeId type) {
  const check::TypeDecl* declared = check::declaration_of(checked, type);
  return checked.types[type].kind == check::TypeKind::kFunction ||
         (declared != nullptr && declared->kind == check::TypeDecl::Kind::kTrait);
}

std::string_view tag_type(const check::TypeDecl& declared) {
  auto least = int64_t{0};
  auto greatest = static_cast<int64_t>(declared.variants.size() - 1);
  for (const check::Variant& variant : declared.variants) {
    least = std::min(least, variant.number.value_or(0));
    greatest = std::max(greatest, variant.number.value_or(0));
  }
  if (least >= 0 && greatest <= UINT16_MAX) return greatest <= UINT8_MAX ? "uint8_t" : "uint16_t";
  return least >= INT32_MIN && greatest <= INT32_MAX ? "int32_t" : "int64_t";
}

}  // namespace

std::string Unit::c_type(TypeId type) {
  const Layout& layout = layouts.of(type);
  if (layout.shape == Shape::kRecord && is_from_header(type)) {
    declare(type);
    return std::string(check::c_name_of(checked, type));
  }
  switch (layout.shape) {
    case Shape::kUnit: return "mi_Unit";
    case Shape::kScalar: return std::string(scalar_type(type));
    case Shape::kString: return "mi_String";
    case Shape::kNullable: return c_type(layout.cases[check::kSomeCase][0]);
    default: declare(type); return layout.is_pointer() ? type_name(type) + " *" : type_name(type);
  }
}

const std::string& Unit::declarator(TypeId type) {
  return remembered(declarators_, type, [&] {
    const std::string spelled = c_type(type);
    return spelled.ends_with('*') ? spelled : spelled + ' ';
  });
}

void Unit::declare(TypeId type) {
  if (!declared_.insert(type).second) return;
  if (is_from_header(type)) return include(check::header_of(checked, type));
  const std::string& name = type_name(type);
  if (layouts.of(type).shape == Shape::kPlainEnum) {
    const check::TypeDecl* declared = check::declaration_of(checked, type);
    const bool is_c_enum = seen_by_c_.contains(declared) && tag_type(*declared) != "int64_t";
    section(Section::kTypeNames) += fmt::format("typedef {} {};\n", is_c_enum ? "int" : tag_type(*declared), name);
  } else if (is_any_object(checked, type)) {
    section(Section::kTypeNames) += fmt::format("typedef mi_Object {};\n", name);
  } else if (is_named_ahead(type)) {
    section(Section::kTypeNames) += fmt::format("typedef struct {0} {0};\n", name);
  }
  undefined_.push_back(type);
}

void Unit::define(TypeId type) {
  const Layout& layout = layouts.of(type);
  if (layout.shape <= Shape::kString || layout.shape == Shape::kNullable || is_any_object(checked, type) ||
      is_from_header(type) || !defined_.insert(type).second)
    return;
  declare(type);
  const auto spell = [&](TypeId part) {
    if (!layouts.of(part).is_pointer()) define(part);
    return declarator(part);
  };
  std::string body;
  if (layout.shape == Shape::kBuffer) {
    if (!is_named_ahead(layout.element)) define(layout.element);
    body = fmt::format("    {}*items;\n    mi_Size length;\n", declarator(layout.element));
  } else if (layout.shape != Shape::kPlainEnum) {
    body = members(type, spell);
  }
  std::string text = block_comment(comment_of(type));
  if (!layout.cases.empty() && !layout.is_option)
    text += case_definitions(type, [&](uint32_t variant) { return case_name(type, variant); });
  if (!body.empty()) {
    // tcc stores a returned struct as whole registers, and so past its end unless it fills them. A struct that C or a
    // device sees must keep its layout. The C library defines the attribute's usual spelling away.
    const bool fills_registers = options.is_for_tcc && !layout.is_pointer() && options.cuda == nullptr &&
                                 !seen_by_c_.contains(check::declaration_of(checked, type));
    const std::string_view end = fills_registers ? "} __attribute((aligned(8)))" : "}";
    text += is_named_ahead(type) ? fmt::format("struct {} {{\n{}{};\n\n", type_name(type), body, end)
                                 : fmt::format("typedef struct {0} {{\n{1}{2} {0};\n\n", type_name(type), body, end);
  }
  section(Section::kTypes) += text;
}

std::string Unit::case_definitions(TypeId type, Callback<std::string(uint32_t)> name_of) {
  const check::TypeDecl& declared = *check::declaration_of(checked, type);
  // An enumerator has to fit an `int`.
  const bool has_macros = tag_type(declared) == "int64_t";
  std::string text;
  for (uint32_t at = 0; at < declared.variants.size(); at++) {
    const std::optional<int64_t> number = declared.variants[at].number;
    text += member_comment(type, declared.variants[at].span);
    text += has_macros ? fmt::format("#define {} ({})\n", name_of(at), integer_literal(check::kIntType, *number))
                       : fmt::format("    {}{}{}\n", name_of(at), number ? fmt::format(" = {}", *number) : "",
                                     at + 1 < declared.variants.size() ? "," : "");
  }
  return has_macros ? text + '\n' : fmt::format("enum {{\n{}}};\n\n", text);
}

std::string Unit::members(TypeId type, Callback<std::string(TypeId)> spell) {
  const Layout& layout = layouts.of(type);
  const auto member = [&](TypeId part, std::string_view name) { return fmt::format("    {}{};\n", spell(part), name); };
  if (layout.element) return member(layout.element, fmt::format("items[{}]", std::max<int64_t>(layout.length, 1)));
  std::string text;
  if (layout.parent) {
    define(layout.parent);
    text = fmt::format("    {} base;\n", type_name(layout.parent));
  } else if (layout.is_pointer()) {
    text = "    mi_Object header;\n";
  } else if (layout.shape == Shape::kTagged) {
    text = layout.is_option ? "    bool is_some;\n"
                            : fmt::format("    {} tag;\n", tag_type(*check::declaration_of(checked, type)));
  }
  if (layout.is_option) return text + member(layout.cases[check::kSomeCase][0], "value");
  if (!layout.cases.empty()) return text + union_members(type, spell);
  const check::TypeDecl* declared = check::declaration_of(checked, type);
  for (uint32_t at = 0; at < layout.fields.size(); at++) {
    if (declared != nullptr && at < declared->fields.size()) text += member_comment(type, declared->fields[at].span);
    text += member(layout.fields[at].type, field_name(type, at));
  }
  return text.empty() ? "    mi_Unit unused;\n" : text;
}

std::string Unit::union_members(TypeId type, Callback<std::string(TypeId)> spell) {
  const Layout& layout = layouts.of(type);
  std::string text = "    union {\n";
  for (uint32_t variant = 0; variant < layout.cases.size(); variant++) {
    const std::vector<TypeId>& payloads = layout.cases[variant];
    std::string parts;
    for (size_t at = 0; at < payloads.size(); at++) parts += fmt::format("{}_{}; ", spell(payloads[at]), at);
    if (payloads.empty()) continue;
    text += fmt::format("        {}{};\n", payloads.size() == 1 ? spell(payloads[0]) : "struct { " + parts + "} ",
                        field_name(type, variant));
  }
  return text + "    } as;\n";
}

const std::string& Unit::case_name(TypeId type, uint32_t variant) {
  declare(type);
  std::vector<std::string>& spelled = case_names_[type];
  if (spelled.empty()) {
    for (const check::Variant& one : check::declaration_of(checked, type)->variants) {
      spelled.push_back(names.claim(fmt::format("{}_{}", type_name(type), one.name)));
    }
  }
  return spelled[variant];
}

std::string Unit::payload_path(TypeId type, uint32_t variant, uint32_t field) {
  declare(type);
  if (layouts.of(type).is_option) return "value";
  const std::string path = "as." + field_name(type, variant);
  return layouts.of(type).cases[variant].size() == 1 ? path : fmt::format("{}._{}", path, field);
}

std::string Unit::field_path(TypeId type, TypeId owner, uint32_t field) {
  declare(type);
  std::string path;
  for (; type != owner; type = layouts.of(type).parent) path += "base.";
  return path + field_name(owner, field);
}

const std::string& Unit::class_tag(TypeId exact) {
  return helper(exact, "class", Section::kTypes, [&](const std::string& name) {
    class_tags_.push_back(name);
    return std::string();
  });
}

}  // namespace mic::emit
