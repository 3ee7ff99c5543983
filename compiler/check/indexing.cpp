// `x[i]`, `x[a..b]` and `t.0`.
#include "check/bodies.h"
#include "check/gpu_facts.h"

namespace mic::check {
namespace {

// Of a tuple, or of an Array whose size is known.
std::optional<int64_t> fixed_length(const Context& cx, TypeId id) {
  const Type& type = cx.types[id];
  if (type.kind == TypeKind::kTuple) return static_cast<int64_t>(type.arguments.size());
  if (known_of(cx.program, id) != Known::kArray || cx.types[type.arguments[1]].kind != TypeKind::kValue)
    return std::nullopt;
  return cx.types[type.arguments[1]].value;
}

// Nothing unless all that the base holds has one type.
TypeId indexed_element(Context& cx, TypeId base) {
  const Known known = known_of(cx.program, base);
  if (known == Known::kString) return base;
  if (known == Known::kArray || known == Known::kList) return cx.types[base].arguments[0];
  return tuple_element(cx.program, base);
}

// The constant index, if it is one. `last` is the greatest that is in bounds.
std::optional<Int128> check_bound(Context& cx, ast::ExprId index, Int128 last, TypeId base) {
  const std::optional<Constant> constant = index ? evaluate(cx, index) : std::nullopt;
  if (!constant) return std::nullopt;
  if (constant->value >= 0 && constant->value <= last) return constant->value;
  cx.report(cx.tree[index].span, kOutOfBounds, fmt::format("the index {}", constant->value), cx.show(base));
  return std::nullopt;
}

TypeId check_slice(Context& cx, const ast::Index& index, TypeId base, TypeId element) {
  const auto* range = cx.tree[index.index].as<ast::Range>();
  const std::optional<int64_t> length = fixed_length(cx, base);
  if (range != nullptr && length) {
    const std::optional<Int128> start = check_bound(cx, range->start, *length, base);
    const std::optional<Int128> end = check_bound(cx, range->end, *length - (range->inclusive ? 1 : 0), base);
    if (start && end && *start > *end) {
      cx.report(cx.tree[index.index].span, kOutOfBounds, fmt::format("the reversed slice {}..{}", *start, *end),
                cx.show(base));
    }
  }
  return known_of(cx.program, base) == Known::kString ? base : known_type(cx.program, Known::kList, {element});
}

TypeId check_mixed_tuple(Context& cx, const ast::Index& index, TypeId base) {
  const TypeList elements = cx.types[base].arguments;
  if (!signed_literal(cx, index.index)) {
    cx.report(cx.tree[index.index].span, kNotIndexable, cx.show(base), "indexed by anything but an integer literal");
    return kErrorType;
  }
  const std::optional<Int128> position = check_bound(cx, index.index, static_cast<Int128>(elements.size()) - 1, base);
  return position ? elements[static_cast<size_t>(*position)] : kErrorType;
}

TypeId check_key(Context& cx, const ast::Index& index, TypeId map) {
  const auto* range = cx.tree[index.index].as<ast::Range>();
  const TypeId key = cx.types[map].arguments[0];
  if (range != nullptr && (known_of(cx.program, key) != Known::kRange || !range->start || !range->end)) {
    check_expr(cx, index.index);
    cx.report(cx.tree[index.base].span, kNotIndexable, cx.show(map), "sliced");
    return kErrorType;
  }
  const bool is_sound = check_against(cx, index.index, key) != kErrorType;
  return is_sound || key != kUnknownType ? cx.types[map].arguments[1] : kErrorType;
}

}  // namespace

bool is_slice(const Context& cx, const ast::Index& index) {
  return known_of(cx.program, cx.program.type_of[index.index]) == Known::kRange &&
         known_of(cx.program, cx.program.type_of[index.base]) != Known::kMap;
}

TypeId check_index(Context& cx, const ast::Index& index) {
  const TypeId base = check_expr(cx, index.base);
  if (known_of(cx.program, base) == Known::kMap) return check_key(cx, index, base);
  const TypeId subscript = check_expr(cx, index.index);
  if (base == kErrorType || subscript == kErrorType) return kErrorType;
  const bool slices = is_slice(cx, index);
  const TypeId element = indexed_element(cx, base);
  if (!element && (slices || cx.types[base].kind != TypeKind::kTuple)) {
    Diagnostic& error =
        cx.report(cx.tree[index.base].span, kNotIndexable, cx.show(base), slices ? "sliced" : "indexed");
    if (payload_of(cx.program, base)) error.help(kUnwrapIt);
    return kErrorType;
  }
  if (const TypeId position = slices ? cx.types[subscript].arguments[0] : subscript; !is_integer(position)) {
    cx.report(cx.tree[index.index].span, kBadIndexType, cx.show(position));
    return kErrorType;
  }
  if (slices) return check_slice(cx, index, base, element);
  if (!element) return check_mixed_tuple(cx, index, base);
  if (const std::optional<int64_t> length = fixed_length(cx, base)) {
    check_bound(cx, index.index, *length - 1, base);
  } else if (const std::optional<SignedLiteral> number = signed_literal(cx, index.index);
             number && evaluate(cx, index.index)->value < 0) {
    cx.report(cx.tree[index.index].span, kNegativeIndex).help(kCountFromEnd);
  }
  return atomic_value_of(cx.program, element) ? atomic_value_of(cx.program, element) : element;
}

TypeId check_tuple_index(Context& cx, const ast::TupleIndex& index, Span span) {
  const TypeId base = check_expr(cx, index.base);
  const Type& tuple = cx.types[base];
  if (tuple.kind != TypeKind::kTuple) {
    report_unknown_member(cx, base, {intern(std::to_string(index.index)), span});
    return kErrorType;
  }
  if (index.index < tuple.arguments.size()) return tuple.arguments[index.index];
  cx.report(span, kOutOfBounds, fmt::format("the index {}", index.index), cx.show(base));
  return kErrorType;
}

}  // namespace mic::check
