// Literals, static data and globals.
#include <fmt/format.h>
#include <ranges>

#include <cmath>

#include "emit/unit.h"

namespace mic::emit {
namespace {

using Kind = mir::Constant::Kind;

// C99 promises string literals of only 4095 bytes.
constexpr size_t kLongestLiteral = 4000;

std::string float_literal(TypeId type, double value) {
  const bool is_single = check::bit_width(type) <= 32;
  if (std::isinf(value))
    return fmt::format("{}{}", value < 0 ? "-" : "", is_single ? "MI_INFINITY_F32" : "MI_INFINITY");
  std::string text = is_single ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return is_single ? text + 'f' : text;
}

// As the source has it, where C has that notation for the value; else empty.
std::string in_own_notation(const mir::Constant& value) {
  if (value.integer < 0 || check::bit_width(value.type) > 64) return {};
  if (value.notation == mir::Constant::Notation::kCharacter) {
    const auto letter = static_cast<char>(value.integer);
    if (value.integer > '~' || (letter < ' ' && letter != '\n' && letter != '\t' && letter != '\r')) return {};
    const std::string quoted = letter == '\'' ? "\"\\'\"" : letter == '"' ? "\"\"\"" : string_literal({&letter, 1});
    return '\'' + quoted.substr(1, quoted.size() - 2) + '\'';
  }
  if (!check::is_signed(value.type) && value.integer > UINT16_MAX) return {};
  const std::string digits = fmt::format("{:#04x}", value.integer);
  return value.integer > INT32_MAX ? "INT64_C(" + digits + ')' : digits;
}

std::string wide_halves(Int128 value) {
  const auto half = [](uint64_t bits) {
    return bits <= UINT16_MAX ? std::to_string(bits) : fmt::format("UINT64_C({:#x})", bits);
  };
  return fmt::format("({}, {})", half(static_cast<uint64_t>(static_cast<Uint128>(value) >> 64U)),
                     half(static_cast<uint64_t>(value)));
}

std::string braced(const std::vector<std::string>& parts) { return fmt::format("{{{}}}", fmt::join(parts, ", ")); }

std::string constant_definition(const std::string& declarator, const std::string& name, const std::string& value) {
  const std::string head = declarator.ends_with('*') ? "static " + declarator + "const " : "static const " + declarator;
  return fmt::format("{}{} = {};\n", head, name, value);
}

}  // namespace

std::string Unit::integer_literal(TypeId type, Int128 value) {
  if (type == check::kBoolType) return value != 0 ? "true" : "false";
  if (check::is_signed(type) && value >= INT64_MIN && value <= INT64_MAX) {
    if (value == INT64_MIN || value == INT32_MIN) return value == INT64_MIN ? "INT64_MIN" : "INT32_MIN";
    return value > INT32_MIN && value <= INT32_MAX ? std::to_string(static_cast<int>(value))
                                                   : fmt::format("INT64_C({})", value);
  }
  const auto bits = static_cast<Uint128>(value);
  if (bits > UINT32_MAX) return fmt::format("UINT64_C({:#x})", bits);
  return bits > UINT16_MAX ? fmt::format("{:#x}u", bits) : fmt::format("{}", bits);
}

const std::string& Unit::constant(mir::ConstantId id) {
  return remembered(constants_, id, [&] { return spell_constant(id); });
}

std::string Unit::spell_constant(mir::ConstantId id) {
  const mir::Constant& value = program.constants[id];
  const Layout& layout = layouts.of(value.type);
  if (value.name) return constant_object(id);
  if (value.kind == Kind::kString) return string_constant(value.text, false);
  if (is_wide(value.type)) {
    const bool is_small = check::is_signed(value.type) ? value.integer == static_cast<int64_t>(value.integer)
                                                       : value.integer == static_cast<uint64_t>(value.integer);
    return is_small ? fmt::format("mi_{}_of({})", check::primitive_name(value.type),
                                  integer_literal(value.type, value.integer))
                    : "mi_128" + wide_halves(value.integer);
  }
  const bool is_struct = layout.shape == Shape::kBuffer || layout.shape == Shape::kArray ||
                         layout.shape == Shape::kRecord || layout.shape == Shape::kTagged;
  return is_struct ? constant_object(id) : initialiser(id);
}

std::string Unit::constant_object(mir::ConstantId id) {
  const mir::Constant& value = program.constants[id];
  if (value.name) {
    const check::Variable& variable = checked.variables[value.name];
    return once(
        fmt::format("const {} {}", value.name.index, value.type.index),
        [&] { return names.claim(fmt::format("{}_{}", module_name(variable.module), variable.name)); },
        checked.modules[variable.module].is_library ? Section::kData : Section::kUsersData,
        [&](const std::string& name) { return constant_definition(declarator(value.type), name, initialiser(id)); });
  }
  const std::string text = initialiser(id);
  std::string kind = value.kind == Kind::kVacant ? "zero" : telling_words(value);
  if (value.kind == Kind::kVariant)
    kind = text_of(check::declaration_of(checked, value.type)->variants[static_cast<size_t>(value.integer)].name);
  const bool is_case = value.kind == Kind::kVariant && !layouts.of(value.type).is_option;
  return once(
      fmt::format("{} = {}", value.type.index, text),
      [&] { return names.claim(fmt::format("{}_{}{}", type_name(value.type), kind, is_case ? "_value" : "")); },
      Section::kData, [&](const std::string& name) { return constant_definition(declarator(value.type), name, text); });
}

// Names a literal after its first few values, which tell a reader what it is and which no other literal's edit changes.
std::string Unit::telling_words(const mir::Constant& value) const {
  constexpr size_t kLongest = 16;
  std::string words;
  for (const mir::ConstantId id : value.parts) {
    const mir::Constant* part = &program.constants[id];
    while (!part->parts.empty()) part = &program.constants[part->parts[0]];
    std::string word = part->kind == Kind::kInteger && part->integer >= 0 ? fmt::format("{}", part->integer) : "";
    if (part->kind == Kind::kVariant)
      word = text_of(check::declaration_of(checked, part->type)->variants[static_cast<size_t>(part->integer)].name);
    if (part->kind == Kind::kString) word = identifier_part(text_of(part->text).substr(0, kLongest));
    word = word.substr(0, word.find('_'));
    if (word.empty() || words.size() + word.size() > kLongest)
      return words.empty() ? "constant" : "with" + words + "_etc";
    words += '_' + word;
  }
  return words.empty() ? "constant" : "with" + words;
}

std::string Unit::initialiser(mir::ConstantId id) {
  const mir::Constant& value = program.constants[id];
  const Layout& layout = layouts.of(value.type);
  switch (value.kind) {
    case Kind::kInteger: {
      if (is_wide(value.type)) return "MI_128" + wide_halves(value.integer);
      const std::string own = value.notation != mir::Constant::Notation::kDecimal ? in_own_notation(value) : "";
      return own.empty() ? integer_literal(value.type, value.integer) : own;
    }
    case Kind::kFloat: return float_literal(value.type, value.real);
    case Kind::kSpecifier:
    case Kind::kString: return string_constant(value.text, true);
    case Kind::kAggregate: return items_initialiser(value);
    case Kind::kVacant: return zero_initialiser(value.type);
    case Kind::kVariant: break;
  }
  const auto variant = static_cast<uint32_t>(value.integer);
  if (layout.is_option) return zero_initialiser(value.type);
  if (layout.shape == Shape::kBoxed)
    return fmt::format("({})&{}", c_type(value.type), static_cell(value.type, variant));
  if (layout.shape == Shape::kPlainEnum) return case_name(value.type, variant);
  // The zero initialiser, with its first member, the tag, replaced.
  return "{" + case_name(value.type, variant) + zero_initialiser(value.type).substr(2);
}

std::string Unit::items_initialiser(const mir::Constant& value) {
  std::vector<std::string> parts;
  parts.reserve(value.parts.size());
  for (const mir::ConstantId part : value.parts) parts.push_back(initialiser(part));
  const Layout& layout = layouts.of(value.type);
  // The header's members may be in any order.
  for (uint32_t at = 0; is_from_header(value.type) && at < parts.size(); at++)
    parts[at] = fmt::format(".{} = {}", field_name(value.type, at), parts[at]);
  if (layout.shape != Shape::kBuffer) return layout.element ? "{" + braced(parts) + "}" : braced(parts);
  // A block whose count is zero is never freed, and is copied before any change.
  const std::string block = fmt::format("{{{{0, {}}}, {}}}", parts.size(), braced(parts));
  const std::string element = declarator(layout.element);
  const std::string& name = once(
      fmt::format("{} holds {}", value.type.index, block),
      [&] { return names.claim(fmt::format("{}_{}_items", type_name(value.type), telling_words(value))); },
      Section::kData,
      [&](const std::string& given) {
        return constant_definition(fmt::format("struct {{ mi_Buffer header; {}items[{}]; }} ", element, parts.size()),
                                   given, block);
      });
  return fmt::format("{{({}*){}.items, {}}}", element, name, parts.size());
}

std::string Unit::zero_initialiser(TypeId type) {
  const Layout& layout = layouts.of(type);
  if (layout.is_pointer()) return "NULL";
  if (is_from_header(type)) return "MI_ZEROS";
  if (is_wide(type)) return "MI_128(0, 0)";
  std::vector<std::string> parts;
  switch (layout.shape) {
    case Shape::kString: return "{NULL, 0, 0}";
    case Shape::kBuffer: return "{NULL, 0}";
    case Shape::kArray: return "{{" + zero_initialiser(layout.element) + "}}";
    case Shape::kRecord:
      for (const Layout::Field& field : layout.fields) parts.push_back(zero_initialiser(field.type));
      return parts.empty() ? "{0}" : braced(parts);
    case Shape::kTagged:
      return layout.is_option ? "{false, " + zero_initialiser(layout.cases[check::kSomeCase][0]) + "}"
                              : "{0, " + zero_union(type) + "}";
    default: return type == check::primitive(check::TypeKind::kRawPtr) ? "NULL" : "0";
  }
}

std::string Unit::zero_union(TypeId type) {
  const std::vector<TypeId>& first = *std::ranges::find_if_not(layouts.of(type).cases, &std::vector<TypeId>::empty);
  std::vector<std::string> parts;
  parts.reserve(first.size());
  for (const TypeId payload : first) parts.push_back(zero_initialiser(payload));
  return parts.size() == 1 ? braced(parts) : "{" + braced(parts) + "}";
}

std::string Unit::string_constant(NameId text, bool is_initialiser) {
  const std::string_view bytes = text_of(text);
  const bool is_ascii = std::ranges::all_of(bytes, [](char byte) { return (byte & 0x80) == 0; });
  const std::string_view macro =
      is_initialiser ? (is_ascii ? "MI_STRING" : "MI_UTF8") : (is_ascii ? "mi_text" : "mi_utf8_text");
  if (bytes.size() <= kLongestLiteral) return fmt::format("{}({})", macro, string_literal(bytes));
  const auto define = [&](const std::string& name) {
    std::vector<std::string> letters;
    for (const char byte : bytes) letters.push_back(fmt::format("'\\{:o}'", static_cast<unsigned char>(byte)));
    letters.emplace_back("0");
    return constant_definition("char ", name + "[]", braced(letters));
  };
  return fmt::format(
      "{}({})", macro,
      once(fmt::format("text {}", text.index), [&] { return names.claim("long_text"); }, Section::kData, define));
}

std::string Unit::static_cell(TypeId type, uint32_t variant) {
  return helper(type, field_name(type, variant) + "_cell", Section::kData, [&](const std::string& name) {
    return constant_definition(type_name(type) + ' ', name,
                               fmt::format("{{{{0, {}}}, {}}}", case_name(type, variant), zero_union(type)));
  });
}

std::string Unit::static_closure(TypeId capsule) {
  return helper(capsule, "object", Section::kData, [&](const std::string& name) {
    return constant_definition("mi_Object ", name, fmt::format("{{0, {}}}", class_tag(capsule)));
  });
}

std::string Unit::global(mir::GlobalId id) {
  const mir::Global& variable = program.globals[id];
  used_globals_.insert(id);
  return once(
      fmt::format("global {}", id.index),
      [&] { return names.claim(fmt::format("{}_{}", module_name(variable.module), variable.name)); },
      Section::kUsersData,
      [&](const std::string& name) { return fmt::format("static {}{};\n", declarator(variable.type), name); });
}

std::string Unit::release_globals() {
  std::string text;
  for (const mir::GlobalId id : std::views::reverse(used_globals_)) {
    const TypeId type = program.globals[id].type;
    if (known_.contains(fmt::format("ready {}", id.index))) text += fmt::format("    {} = false;\n", ready_flag(id));
    if (layouts.of(type).is_managed)
      text += fmt::format("    {}(&{}, {});\n", assigner(type), global(id), constant(program.vacant(type)));
  }
  return text;
}

std::string Unit::ready_flag(mir::GlobalId id) {
  return once(
      fmt::format("ready {}", id.index),
      [&] {
        return names.claim(
            fmt::format("{}_{}_is_ready", module_name(program.globals[id].module), program.globals[id].name));
      },
      Section::kUsersData, [&](const std::string& name) { return fmt::format("static bool {};\n", name); });
}

}  // namespace mic::emit
