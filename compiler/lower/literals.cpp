// Literals that need code, and the constructors of the built-in collections.
#include "lower/lowerer.h"

namespace mic::lower {
namespace {

// The specifier as C would write it, if the runtime's patterns can: for an integer all of it, else only the padding.
std::string pattern_specifier(const ast::FormatSpec& spec, TypeId type, bool is_integer) {
  if (spec.fill || spec.align == '^' || (spec.zero && !is_integer)) return {};
  const bool is_left = !spec.zero && (spec.align == '<' || (spec.align == 0 && !check::is_number(type)));
  std::string text = is_integer && spec.plus ? "+" : "";
  if (spec.width > 0) text += fmt::format("{}{}", is_left ? "-" : spec.zero ? "0" : "", spec.width);
  if (is_integer && spec.style != 0) text += spec.style;
  return text;
}

}  // namespace

Operand Lowerer::lower_aggregate(std::span<const ast::ExprId> parts, TypeId type) {
  mir::Operands values;
  for (const ast::ExprId part : parts) values.push_back(lower_given(part));
  return build_.compute(type, {.op = Op::kAggregate, .operands = std::move(values)});
}

Operand Lowerer::lower_repeat(const ast::RepeatLiteral& literal, TypeId type) {
  const Operand value = lower_given(literal.value);
  if (known(type) == Known::kList) return build_.call_method(type, type, "filled", {lower_expr(literal.count), value});
  return build_.compute(type, {.op = Op::kRepeat, .operands = {value}});
}

Operand Lowerer::lower_set(const ast::SetLiteral& literal, TypeId type) {
  const TypeId list = check::known_type(checked_, Known::kList, {argument_of(type)});
  const mir::ConstantId table = bodies_.static_aggregate(literal.elements, list);
  return build_.call_method(type, type, "of_list", {table ? table : lower_aggregate(literal.elements, list)});
}

Operand Lowerer::lower_map(const ast::MapLiteral& literal, TypeId type) {
  const LocalId map = build_.compute(type, {.op = Op::kZero});
  build_.function().locals[map].name = intern("map");
  for (const ast::MapEntry& entry : literal.entries) {
    build_.call_mutator({map}, "set", {lower_given(entry.key), lower_given(entry.value)});
  }
  return map;
}

Operand Lowerer::lower_collection(const check::Call& call, TypeId type) {
  if (call.arguments.empty()) return build_.compute(type, {.op = Op::kZero});
  if (known(type) == Known::kArray) return lower_aggregate(call.arguments, type);
  const ast::ExprId source = call.arguments[0];
  const TypeId list = check::known_type(checked_, Known::kList, {argument_of(type)});
  const auto* entries = tree_[source].as<ast::MapLiteral>();
  if (entries != nullptr && entries->entries.empty()) return build_.compute(type, {.op = Op::kZero});
  const auto* literal = tree_[source].as<ast::ArrayLiteral>();
  Operand items = literal != nullptr ? lower_aggregate(literal->elements, list) : lower_expr(source);
  if (known(build_.type_of(items)) == Known::kArray) {
    const TypeId array = build_.type_of(items);
    items =
        build_.call_method(check::known_type(checked_, Known::kList, {argument_of(array)}), array, "to_list", {items});
  }
  if (known(type) == known(build_.type_of(items))) return build_.copy(type, items);
  return build_.call_method(type, type, "of_list", {items});
}

Operand Lowerer::lower_format(const ast::FormatString& format) {
  mir::Operands parts;
  const auto add_text = [&](NameId text) {
    if (!text_of(text).empty()) parts.emplace_back(program_.string(text));
  };
  add_text(format.head);
  for (const ast::Hole& hole : format.holes) {
    lower_hole(hole, parts);
    add_text(hole.text_after);
  }
  return build_.compute(string_type(), {.op = Op::kFormat, .operands = std::move(parts)});
}

void Lowerer::lower_hole(const ast::Hole& hole, mir::Operands& parts) {
  const ast::FormatSpec& spec = hole.spec;
  const TypeId type = type_of(hole.value);
  const TypeId text_type = string_type();
  Operand text = lower_expr(hole.value);
  const Span outer = build_.span;
  if (open_defaults_.empty()) build_.span = tree_[hole.value].span;
  const auto letter = [&](char code) {
    const mir::ConstantId constant = program_.integer(check::kIntType, code);
    program_.constants[constant].notation = mir::Constant::Notation::kCharacter;
    return constant;
  };
  const bool is_integer = check::is_integer(type) && check::bit_width(type) <= 64 && spec.decimals < 0 &&
                          (spec.style == 0 || spec.style == 'x' || spec.style == 'X');
  const std::string specifier = checked_.platform.is_lean() ? "" : pattern_specifier(spec, type, is_integer);
  const bool is_direct = is_integer && !specifier.empty();
  if (!is_direct && (spec.style != 0 || spec.plus || spec.decimals >= 0)) {
    mir::Operands arguments{text, letter(spec.style), program_.boolean(spec.plus)};
    const bool is_float = check::is_float(type) || spec.decimals >= 0 || spec.style == 'e';
    if (is_float) arguments.push_back(integer(spec.decimals));
    text = call_library(is_float ? "format_float" : "format_integer", text_type, {type}, std::move(arguments));
  } else if (!is_direct &&
             (spec.width > 0 || (!check::is_number(type) && type != check::kBoolType && type != text_type))) {
    text = build_.compute(text_type, {.op = Op::kText, .operands = {text}});
  }
  if (!specifier.empty()) {
    parts.emplace_back(program_.constants.add(
        {.kind = mir::Constant::Kind::kSpecifier, .type = text_type, .text = intern(specifier)}));
  } else if (spec.width > 0) {
    const char align = spec.align == 0 && check::is_number(type) ? '>' : spec.align;
    text = call_library("format_padded", text_type, {},
                        {text, program_.string(spec.fill ? spec.fill : intern("")), letter(align), integer(spec.width),
                         program_.boolean(spec.zero)});
  }
  build_.span = outer;
  parts.push_back(text);
}

Operand Lowerer::lower_regex(const ast::RegexLiteral& literal) {
  const TypeId regex = check::known_type(checked_, Known::kRegex);
  const TypeId slot = check::known_type(checked_, Known::kOption, {regex});
  const Place cache{program_.globals.add({intern("regex"), slot, checked_.entry, build_.span})};
  const Operand flags = program_.string(literal.flags ? literal.flags : intern(""));
  build_.add({.op = Op::kCallTarget,
              .operands = {Operand::place(0), program_.string(literal.pattern), flags},
              .places = {cache},
              .index = build_.target(
                  {.kind = mir::Target::Kind::kMethod, .receiver = regex, .name = intern("compile_once")})});
  return build_.read(cache.then(mir::payload_step(checked_, slot, check::kSomeCase)));
}

}  // namespace mic::lower
