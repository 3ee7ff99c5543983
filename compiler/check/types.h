// Interned types: two types are the same exactly when their erased ids are equal.
#pragma once

#include <span>

#include "support/arena.h"
#include "support/hash_map.h"

namespace mic::check {

using TypeId = Id<struct TypeTag>;
using TypeDeclId = Id<struct TypeDeclTag>;
using GenericId = Id<struct GenericTag>;
using FunctionId = Id<struct FunctionTag>;
using LabelsId = Id<struct LabelsTag>;
using TypeList = std::span<const TypeId>;

enum class TypeKind : uint8_t {
  kError,    // Silences follow-on errors.
  kUnknown,  // The missing part of `None`, `[]` or `Ok(1)`. No value has it.
  kNever,    // Of what jumps or panics.
  kVoid,
  kBool,
  kInt,
  kI8,
  kI16,
  kI32,
  kI64,
  kI128,
  kU8,
  kU16,
  kU32,
  kU64,
  kU128,
  kFloat,
  kF16,
  kF32,
  kF64,
  kRawPtr,
  kNamed,  // A declared type. String, Option, Array, List, Map, Set and Range are declared by the library.
  kTuple,
  kFunction,
  kGeneric,   // A type or value parameter that is in scope, a trait's `Self` included.
  kBound,     // The n-th own parameter of the enclosing generic function type.
  kValue,     // The argument of a value parameter.
  kSum,       // A value argument that needs a value parameter, as `N + 1`: an operator and two arguments.
  kCaptures,  // The object that holds a closure's captures. Only monomorphisation makes these.
};

// The primitive types are interned first, in the order of their kinds.
constexpr TypeId primitive(TypeKind kind) { return TypeId{static_cast<uint32_t>(kind)}; }
inline constexpr TypeId kErrorType = primitive(TypeKind::kError);
inline constexpr TypeId kUnknownType = primitive(TypeKind::kUnknown);
inline constexpr TypeId kNeverType = primitive(TypeKind::kNever);
inline constexpr TypeId kVoidType = primitive(TypeKind::kVoid);
inline constexpr TypeId kBoolType = primitive(TypeKind::kBool);
inline constexpr TypeId kIntType = primitive(TypeKind::kInt);
inline constexpr TypeId kFloatType = primitive(TypeKind::kFloat);

constexpr bool is_integer(TypeId type) { return type >= kIntType && type <= primitive(TypeKind::kU128); }
constexpr bool is_signed(TypeId type) { return type >= kIntType && type <= primitive(TypeKind::kI128); }
constexpr bool is_float(TypeId type) { return type >= kFloatType && type <= primitive(TypeKind::kF64); }
constexpr bool is_number(TypeId type) { return is_integer(type) || is_float(type); }
// Of a number type.
int bit_width(TypeId type);
// The value of an integer type that has the low bits of `value`. A u128 above 2^127 - 1 comes out negative.
Int128 wrap_to(TypeId type, Int128 value);

// Empty for a type that has no name of its own.
std::string_view primitive_name(TypeId type);

struct Type {
  TypeKind kind = TypeKind::kError;
  // kNamed: the TypeDeclId. kGeneric: the GenericId. kBound: n. kFunction: the count of its own type parameters.
  // kSum: the ast::BinaryOp. kCaptures: the number that monomorphisation gave the closure.
  uint32_t index = 0;
  // kNamed: the type arguments. kTuple: the elements. kFunction: the parameters, then the result.
  TypeList arguments;
  int64_t value = 0;  // kValue: the value. kFunction: bit n is set if parameter n is `out`.
  LabelsId labels;    // kFunction: parameter names and defaults, which erase() removes.
  bool has_generics = false;
  bool has_unknown = false;
  bool has_labels = false;

  TypeDeclId declaration() const { return {index}; }
  GenericId generic() const { return {index}; }
  TypeList parameters() const { return arguments.first(arguments.size() - 1); }
  TypeId result() const { return arguments.back(); }
  bool is_out(size_t parameter) const { return parameter < 63 && (value >> parameter & 1) != 0; }
};

// Replaces each of `generics` by the type at the same position.
struct Substitution {
  std::span<const GenericId> generics;
  TypeList arguments;
};

class Types {
 public:
  Types();

  // The reference, and its list of arguments, stay valid.
  const Type& operator[](TypeId id) const { return types_[id]; }
  uint32_t size() const { return types_.size(); }

  // Copies the arguments, and works out the `has_` flags. A type with an error in it is the error type, and a
  // declared type keeps no labels in its arguments.
  TypeId intern(Type type);
  TypeId named(TypeDeclId declaration, TypeList arguments = {});
  TypeId tuple(TypeList elements);
  TypeId function(TypeList parameters, TypeId result);
  TypeId generic(GenericId generic);
  TypeId value(int64_t value);

  // Folds each kSum whose arguments become values.
  TypeId substitute(TypeId type, const Substitution& substitution);
  // A generic function type with its own parameters replaced.
  TypeId instantiate(TypeId function, TypeList arguments);
  // Without labels, at any depth.
  TypeId erase(TypeId type) { return types_[type].has_labels ? without_labels(type) : type; }

 private:
  TypeId without_labels(TypeId type);

  Arena arena_;
  StableStore<TypeId, Type> types_;
  HashMap<std::vector<uint32_t>, TypeId> ids_;
  std::vector<uint32_t> key_;  // Kept for its memory.
};

}  // namespace mic::check
