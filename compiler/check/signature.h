// Matching a call's arguments to whatever it calls, and inferring type arguments on the way.
#pragma once

#include "check/bodies.h"

namespace mic::check {

// A parameter, a field or a payload.
struct Slot {
  NameId name;
  TypeId type;
  bool is_out = false;
  bool is_optional = false;
};

// Values for some type parameters, found by matching types.
struct Inference {
  std::vector<GenericId> generics;
  std::vector<TypeId> arguments;  // Unknown until found.
  std::vector<bool> is_settled;   // Written, given by a receiver, or met in an argument's type.
  size_t fixed_count = 0;         // The first so many keep their unknown parts.

  void add(GenericId generic, TypeId argument = kUnknownType);
  TypeId apply(Context& cx, TypeId type) const { return cx.types.substitute(type, {generics, arguments}); }
  // Learns from a value of type `actual` standing where `pattern` is wanted.
  void match(Context& cx, TypeId pattern, TypeId actual);
  // Learns from a value of type `pattern` standing where `expected` is wanted.
  void match_expected(Context& cx, TypeId pattern, TypeId expected);
};

// Which types the one type parameter of a function of system.math may be.
enum class Family : uint8_t { kAny, kFloats, kIntegers, kNumbers };

struct Signature {
  Text name;
  Span declared;  // May be nowhere.
  std::vector<Slot> slots;
  TypeId result;
  Inference inference;
  size_t given_count = 0;  // The first so many type arguments are known to be within their bounds.
  Family family = Family::kAny;
  bool may_stay_unknown = false;
  bool is_reduce = false;
};

// inference.cpp

// Reports what is still unknown and must not be, and gives the result type.
TypeId finish_inference(Context& cx, Signature& signature, Span span, TypeId expected);

// arguments.cpp

// One argument for each slot; nothing for one that is left out. The signature's result becomes the call's type.
std::vector<ast::ExprId> check_arguments(Context& cx, Signature& signature, const ast::Call& call, Span span,
                                         TypeId expected);
// After an error that leaves nothing to match them with.
TypeId check_arguments_alone(Context& cx, const ast::Call& call);

// calls.cpp

std::vector<Slot> parameter_slots(Context& cx, FunctionId function);
TypeId record_call(Context& cx, ast::ExprId expr, Call call, TypeId type);

// constructors.cpp

TypeId check_construction(Context& cx, ast::ExprId expr, const ast::Call& call, const Target& target, TypeId expected);
// For a value of the declared type, whose known arguments are settled.
Signature construction_signature(Context& cx, TypeId type, Text name);

}  // namespace mic::check
