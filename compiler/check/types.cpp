#include "check/types.h"

#include <algorithm>
#include <array>

#include "check/int_width.h"
#include "check/relations.h"

namespace mic::check {
namespace {

struct Primitive {
  std::string_view name;
  int bits;
};

// In the order of TypeKind.
constexpr std::array<Primitive, primitive(TypeKind::kNamed).index> kPrimitives{{
    {"", 0},     {"", 0},       {"", 0},       {"void", 0},   {"bool", 0}, {"int", 64}, {"i8", 8},
    {"i16", 16}, {"i32", 32},   {"i64", 64},   {"i128", 128}, {"u8", 8},   {"u16", 16}, {"u32", 32},
    {"u64", 64}, {"u128", 128}, {"float", 64}, {"f16", 16},   {"f32", 32}, {"f64", 64}, {"RawPtr", 0},
}};

int int_width = 64;

Type make(TypeKind kind, uint32_t index = 0, TypeList arguments = {}) {
  Type type;
  type.kind = kind;
  type.index = index;
  type.arguments = arguments;
  return type;
}

template <class Replace>
TypeId with_arguments_replaced(Types& types, Type type, const Replace& replace) {
  std::vector<TypeId> arguments;
  arguments.reserve(type.arguments.size());
  for (const TypeId argument : type.arguments) arguments.push_back(replace(argument));
  type.arguments = arguments;
  return types.intern(type);
}

// Nothing while an operand is still a parameter.
TypeId fold_sum(Types& types, const Type& sum) {
  const Type& left = types[sum.arguments[0]];
  const Type& right = types[sum.arguments[1]];
  if (left.has_unknown || right.has_unknown) return kUnknownType;
  if (left.kind != TypeKind::kValue || right.kind != TypeKind::kValue) return {};
  const auto folded = fold_integers(static_cast<ast::BinaryOp>(sum.index), kIntType, left.value, right.value);
  // No Array has the size -1, so a division by zero is refused where the size is used.
  return types.value(folded ? static_cast<int64_t>(*folded) : -1);
}

const std::vector<uint32_t>& key_of(const Type& type, std::vector<uint32_t>& key) {
  const auto value = static_cast<uint64_t>(type.value);
  key.assign({static_cast<uint32_t>(type.kind), type.index, type.labels.index, static_cast<uint32_t>(value),
              static_cast<uint32_t>(value >> 32U)});
  for (const TypeId argument : type.arguments) key.push_back(argument.index);
  return key;
}

TypeId replace_bound(Types& types, TypeId id, TypeList arguments) {
  const Type& type = types[id];
  if (type.kind == TypeKind::kBound) return arguments[type.index];
  const bool has_own_parameters = type.kind == TypeKind::kFunction && type.index != 0;
  if (type.arguments.empty() || has_own_parameters) return id;
  return with_arguments_replaced(types, type, [&](TypeId part) { return replace_bound(types, part, arguments); });
}

}  // namespace

void set_int_width(int bits) { int_width = bits; }

int bit_width(TypeId type) { return type == kIntType ? int_width : kPrimitives[type.index].bits; }

std::string_view primitive_name(TypeId type) {
  return type.index < kPrimitives.size() ? kPrimitives[type.index].name : std::string_view{};
}

Int128 wrap_to(TypeId type, Int128 value) {
  const int spare = 128 - bit_width(type);
  const Uint128 raised = static_cast<Uint128>(value) << spare;
  return is_signed(type) ? static_cast<Int128>(raised) >> spare : static_cast<Int128>(raised >> spare);
}

Types::Types() {
  for (size_t kind = 0; kind < kPrimitives.size(); kind++) intern(make(static_cast<TypeKind>(kind)));
}

TypeId Types::intern(Type type) {
  if (std::ranges::find(type.arguments, kErrorType) != type.arguments.end()) return kErrorType;
  if (type.kind == TypeKind::kSum) {
    if (const TypeId folded = fold_sum(*this, type)) return folded;
  }
  const auto any_argument = [&](bool Type::* flag) {
    return std::ranges::any_of(type.arguments, [&](TypeId argument) { return types_[argument].*flag; });
  };
  type.has_labels = type.labels || any_argument(&Type::has_labels);
  if (type.kind == TypeKind::kNamed && type.has_labels) {
    return with_arguments_replaced(*this, type, [&](TypeId argument) { return erase(argument); });
  }
  const auto [entry, is_new] = ids_.try_emplace(key_of(type, key_), TypeId{size()});
  if (!is_new) return entry->second;
  type.has_generics = type.kind == TypeKind::kGeneric || any_argument(&Type::has_generics);
  type.has_unknown = type.kind == TypeKind::kUnknown || any_argument(&Type::has_unknown);
  type.arguments = arena_.copy(type.arguments);
  return types_.add(type);
}

TypeId Types::named(TypeDeclId declaration, TypeList arguments) {
  return intern(make(TypeKind::kNamed, declaration.index, arguments));
}

TypeId Types::tuple(TypeList elements) { return intern(make(TypeKind::kTuple, 0, elements)); }

TypeId Types::function(TypeList parameters, TypeId result) {
  std::vector<TypeId> arguments(parameters.begin(), parameters.end());
  arguments.push_back(result);
  return intern(make(TypeKind::kFunction, 0, arguments));
}

TypeId Types::generic(GenericId generic) { return intern(make(TypeKind::kGeneric, generic.index)); }

TypeId Types::value(int64_t value) {
  Type type = make(TypeKind::kValue);
  type.value = value;
  return intern(type);
}

TypeId Types::substitute(TypeId id, const Substitution& substitution) {
  const Type& type = types_[id];
  if (!type.has_generics) return id;
  if (type.kind != TypeKind::kGeneric) {
    return with_arguments_replaced(*this, type, [&](TypeId part) { return substitute(part, substitution); });
  }
  const size_t count = std::min(substitution.generics.size(), substitution.arguments.size());
  for (size_t i = 0; i < count; i++) {
    if (substitution.generics[i] == type.generic()) return substitution.arguments[i];
  }
  return id;
}

TypeId Types::instantiate(TypeId function, TypeList arguments) {
  Type type = types_[function];
  if (type.index == 0) return function;
  type.index = 0;
  return with_arguments_replaced(*this, type, [&](TypeId part) { return replace_bound(*this, part, arguments); });
}

TypeId Types::without_labels(TypeId id) {
  Type type = types_[id];
  type.labels = {};
  return with_arguments_replaced(*this, type, [&](TypeId part) { return erase(part); });
}

}  // namespace mic::check
