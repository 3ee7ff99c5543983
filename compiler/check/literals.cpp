// Literals: numbers, regexes, f-strings, tuples and collections.
#include "check/bodies.h"
#include "support/regex_check.h"

namespace mic::check {
namespace {

const ast::Unary* as_sign(const ast::Expr& expr) {
  const auto* unary = expr.as<ast::Unary>();
  return unary != nullptr && (unary->op == ast::UnaryOp::kNegate || unary->op == ast::UnaryOp::kPlus) ? unary : nullptr;
}

Uint128 largest_of(TypeId type) { return ~Uint128{0} >> (128 - bit_width(type) + (is_signed(type) ? 1 : 0)); }

bool literal_fits(const ast::IntLiteral& literal, bool is_negative, TypeId type) {
  const Uint128 value = literal.value();
  if (is_negative) return value <= (is_signed(type) ? largest_of(type) + 1 : 0);
  // A hex, octal or binary literal is a pattern of bits, so it may set the sign.
  return (literal.radix != 10 && is_signed(type) ? value >> 1U : value) <= largest_of(type);
}

std::string range_of(TypeId type) {
  return fmt::format("{} to {}", is_signed(type) ? -static_cast<Int128>(largest_of(type)) - 1 : 0, largest_of(type));
}

TypeId check_integer(Context& cx, Span span, const SignedLiteral& number, TypeId wanted) {
  const auto& literal = *cx.tree[number.literal].as<ast::IntLiteral>();
  if (literal.is_byte) return primitive(TypeKind::kU8);
  const TypeId type = wanted && is_integer(wanted) ? wanted : kIntType;
  if (literal_fits(literal, number.is_negative, type)) return type;
  if (wanted != kErrorType) {
    cx.report(span, kLiteralTooBig, cx.text(span), cx.show(type)).note({}, kRangeOfType, cx.show(type), range_of(type));
  }
  return kErrorType;
}

void check_format_spec(Context& cx, const ast::FormatSpec& spec, TypeId type) {
  if (!spec.span || type == kErrorType || type == kUnknownType || cx.types[type].kind == TypeKind::kGeneric) return;
  const bool needs_integer = spec.style != 0 && spec.style != 'e';
  const bool needs_float = spec.style == 'e' || spec.decimals >= 0;
  Text needed;
  if ((spec.plus || spec.zero) && !is_number(type)) needed = "numbers";
  if (needs_float && !is_float(type)) needed = "floats";
  if (needs_integer && !is_integer(type)) needed = "integers";
  if (!needed.empty()) cx.report(spec.span, kBadFormatSpec, needed, cx.show(type));
}

}  // namespace

std::optional<SignedLiteral> signed_literal(const Context& cx, ast::ExprId expr) {
  const ast::Unary* sign = as_sign(cx.tree[expr]);
  const ast::ExprId literal = sign != nullptr ? sign->operand : expr;
  const bool is_float = cx.tree[literal].is<ast::FloatLiteral>();
  if (!is_float && !cx.tree[literal].is<ast::IntLiteral>()) return std::nullopt;
  return SignedLiteral{literal, sign != nullptr && sign->op == ast::UnaryOp::kNegate, is_float};
}

bool is_beyond_int(const Context& cx, ast::ExprId expr) {
  const std::optional<SignedLiteral> number = signed_literal(cx, expr);
  if (!number || number->is_float) return false;
  return cx.tree[number->literal].as<ast::IntLiteral>()->value() > largest_of(kIntType) + (number->is_negative ? 1 : 0);
}

bool adapts_to_context(const Context& cx, ast::ExprId id) {
  const ast::Expr& expr = cx.tree[id];
  return signed_literal(cx, id) || expr.is<ast::NoneLiteral>() || expr.is<ast::ArrayLiteral>() ||
         expr.is<ast::SetLiteral>() || expr.is<ast::MapLiteral>() || expr.is<ast::TupleLiteral>();
}

TypeId check_number(Context& cx, ast::ExprId expr, const SignedLiteral& number, TypeId expected) {
  const TypeId wanted = without_options(cx, expected);
  const TypeId usual = cx.here.has_device_literals ? primitive(TypeKind::kF32) : kFloatType;
  if (number.is_float) return set_type(cx, number.literal, wanted && is_float(wanted) ? wanted : usual);
  return set_type(cx, number.literal, check_integer(cx, cx.tree[expr].span, number, wanted));
}

TypeId check_string(Context& cx, Span span) {
  const Text written = cx.text(span);
  const size_t open = written.find('{');
  const size_t close = written.find('}', open);
  if (close != Text::npos && (written[0] == '"' || written[0] == '\'') && written[open - 1] != '\\' &&
      !cx.in_library()) {
    const NameId name = intern(written.substr(open + 1, close - open - 1));
    const Entity entity = find_name(cx, name, span);
    if (const auto* variable = std::get_if<VariableId>(&entity)) {
      note_use(cx, *variable, span);
      cx.report(span, kMissingFormatMark, name).help(kAddFormatMark);
    }
  }
  return known_type(cx.program, Known::kString);
}

TypeId check_regex(Context& cx, const ast::RegexLiteral& regex, Span span) {
  if (const auto fault = regex_error(text_of(regex.pattern), text_of(regex.flags))) cx.report(span, kBadRegex, *fault);
  return known_type(cx.program, Known::kRegex);
}

TypeId check_format_string(Context& cx, const ast::FormatString& text) {
  for (const ast::Hole& hole : text.holes) {
    const TypeId type = check_expr(cx, hole.value);
    if (is_printable(cx.program, type)) {
      check_format_spec(cx, hole.spec, type);
      continue;
    }
    Diagnostic& error = cx.report(cx.tree[hole.value].span, kUnprintable, cx.show(type));
    if (is_object(cx.program, type)) error.help(kAddToString);
    if (cx.types[type].kind == TypeKind::kFunction) error.help(kCallIt);
  }
  return known_type(cx.program, Known::kString);
}

TypeId check_tuple(Context& cx, const ast::TupleLiteral& tuple, TypeId expected) {
  const Type& wanted = cx.types[expected ? without_options(cx, expected) : kUnknownType];
  const bool has_hints = wanted.kind == TypeKind::kTuple && wanted.arguments.size() == tuple.elements.size();
  std::vector<TypeId> elements;
  for (const ast::ExprId element : tuple.elements) {
    const TypeId hint = has_hints ? wanted.arguments[elements.size()] : kUnknownType;
    const TypeId type = check_expr(cx, element, {hint});
    // Building the tuple in the expected types spares a conversion, and gives it the type that a collection needs.
    const bool takes_hint = !cx.types[hint].has_unknown && type != kErrorType &&
                            is_assignable(cx.program, type, hint) && cx.types[hint].kind != TypeKind::kGeneric;
    elements.push_back(takes_hint ? hint : refine(cx.program, kUnknownType, type));
  }
  return cx.types.tuple(elements);
}

TypeId check_elements(Context& cx, std::span<const ast::ExprId> elements, TypeId hint) {
  TypeId common = hint;
  size_t open = 0;
  for (; open < elements.size() && cx.types[common].has_unknown; open++) {
    const TypeId type = check_expr(cx, elements[open], {common});
    // An expected optional may be filled in by a plain value; the `None` of an earlier element may not.
    if (open == 0) common = refine_to_accept(cx.program, common, type);
    common = type == kErrorType ? type : refine(cx.program, common, type);
  }
  for (const ast::ExprId element : elements.first(open)) require_assignable(cx, element, common);
  for (const ast::ExprId element : elements.subspan(open)) check_against(cx, element, common);
  return common;
}

TypeId check_array(Context& cx, const ast::ArrayLiteral& array, TypeId expected) {
  const bool is_list = expected && known_of(cx.program, without_options(cx, expected)) == Known::kList;
  const TypeId hint = expected_arguments(cx, is_list ? Known::kList : Known::kArray, expected)[0];
  const TypeId element = check_elements(cx, array.elements, hint);
  if (is_list) return known_type(cx.program, Known::kList, {element});
  return known_type(cx.program, Known::kArray, {element, cx.types.value(static_cast<int64_t>(array.elements.size()))});
}

TypeId check_repeat(Context& cx, const ast::RepeatLiteral& repeat, TypeId expected) {
  const TypeId element = check_elements(cx, {&repeat.value, 1}, expected_arguments(cx, Known::kArray, expected)[0]);
  return make_collection(cx, Known::kArray, {element, resolve_size(cx, repeat.count)}, cx.tree[repeat.count].span);
}

TypeId check_set(Context& cx, const ast::SetLiteral& set, Span span, TypeId expected) {
  const TypeId element = check_elements(cx, set.elements, expected_arguments(cx, Known::kSet, expected)[0]);
  return make_collection(cx, Known::kSet, {element}, span);
}

TypeId check_map(Context& cx, const ast::MapLiteral& map, Span span, TypeId expected) {
  const std::vector<TypeId> hints = expected_arguments(cx, Known::kMap, expected);
  std::vector<ast::ExprId> keys;
  std::vector<ast::ExprId> values;
  for (const ast::MapEntry& entry : map.entries) {
    keys.push_back(entry.key);
    values.push_back(entry.value);
  }
  return make_collection(cx, Known::kMap, {check_elements(cx, keys, hints[0]), check_elements(cx, values, hints[1])},
                         span);
}

}  // namespace mic::check
