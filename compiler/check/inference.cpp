// Type arguments from the types of arguments and from the expected type.
#include <algorithm>

#include "check/signature.h"

namespace mic::check {
namespace {

bool occurs_in(const Context& cx, const Signature& signature, GenericId generic) {
  return mentions(cx, signature.result, generic) ||
         std::ranges::any_of(signature.slots, [&](const Slot& slot) { return mentions(cx, slot.type, generic); });
}

// In `<C extends Iterable<T>, T>`, the argument for `C` gives that for `T`.
void learn_from_bounds(Context& cx, Inference& inference) {
  for (size_t i = inference.fixed_count; i < inference.generics.size(); i++) {
    const TypeId bound = cx.program.generics[inference.generics[i]].bound;
    if (bound && inference.arguments[i] != kUnknownType) inference.match(cx, bound, inference.arguments[i]);
  }
}

bool has_error(const Signature& signature) {
  return signature.result == kErrorType ||
         std::ranges::find(signature.slots, kErrorType, &Slot::type) != signature.slots.end();
}

}  // namespace

bool mentions(const Context& cx, TypeId id, GenericId generic) {
  const Type& type = cx.types[id];
  if (type.kind == TypeKind::kGeneric) return type.generic() == generic;
  return type.has_generics &&
         std::ranges::any_of(type.arguments, [&](TypeId part) { return mentions(cx, part, generic); });
}

void Inference::add(GenericId generic, TypeId argument) {
  generics.push_back(generic);
  arguments.push_back(argument);
  is_settled.push_back(argument != kUnknownType);
}

void Inference::match(Context& cx, TypeId pattern, TypeId actual) {
  const Type& wanted = cx.types[pattern];
  if (!wanted.has_generics) return;
  if (wanted.kind == TypeKind::kGeneric) {
    const auto index = static_cast<size_t>(std::ranges::find(generics, wanted.generic()) - generics.begin());
    if (index < fixed_count || index == generics.size()) return;
    arguments[index] = refine_to_accept(cx.program, arguments[index], cx.types.erase(actual));
    is_settled[index] = true;
    return;
  }
  if (actual == kErrorType || actual == kUnknownType || actual == kNeverType) {
    for (const TypeId part : wanted.arguments) match(cx, part, actual);
    return;
  }
  if (wanted.kind == TypeKind::kNamed) {
    const TypeId above = ancestor(cx.program, actual, wanted.declaration());
    if (!above && payload_of(cx.program, pattern)) return match(cx, wanted.arguments[0], actual);
    if (above) actual = above;
  }
  const Type& given = cx.types[actual];
  if (wanted.kind == TypeKind::kSum || given.kind != wanted.kind || given.index != wanted.index ||
      given.arguments.size() != wanted.arguments.size()) {
    return;
  }
  for (size_t i = 0; i < wanted.arguments.size(); i++) match(cx, wanted.arguments[i], given.arguments[i]);
}

void Inference::match_expected(Context& cx, TypeId pattern, TypeId expected) {
  if (!expected || generics.size() == fixed_count) return;
  if (expected != kErrorType && cx.types[pattern].kind != TypeKind::kGeneric && !payload_of(cx.program, pattern)) {
    expected = without_options(cx, expected);
    const Type& wanted = cx.types[expected];
    if (wanted.kind == TypeKind::kNamed) pattern = ancestor(cx.program, pattern, wanted.declaration());
  }
  // Only an argument can show that a part is meant to stay unknown.
  const std::vector<bool> was_settled = is_settled;
  if (pattern && (expected == kErrorType || !payload_of(cx.program, pattern) || payload_of(cx.program, expected)))
    match(cx, pattern, expected);
  is_settled = was_settled;
}

std::vector<TypeId> expected_arguments(Context& cx, Known known, TypeId expected) {
  const TypeDeclId declaration = cx.program.known[static_cast<size_t>(known)];
  Inference inference;
  for (const GenericId generic : cx.program.type_decls[declaration].generics) inference.add(generic);
  if (expected) inference.match_expected(cx, declared_type(cx.program, declaration), expected);
  return std::move(inference.arguments);
}

TypeId finish_inference(Context& cx, Signature& signature, Span span, TypeId expected) {
  Inference& inference = signature.inference;
  if (inference.generics.empty()) return signature.result;
  inference.match_expected(cx, signature.result, expected);
  learn_from_bounds(cx, inference);
  for (size_t i = inference.fixed_count; i < inference.generics.size(); i++) {
    TypeId& argument = inference.arguments[i];
    if (argument != kUnknownType || inference.is_settled[i] || signature.may_stay_unknown) continue;
    const Generic& generic = cx.program.generics[inference.generics[i]];
    if (has_error(signature)) {
      argument = kErrorType;
    } else if (!occurs_in(cx, signature, inference.generics[i]) && !generic.is_value) {
      argument = kVoidType;
    } else {
      cx.report(span, kCannotInfer, generic.name, signature.name).help(kWriteTypeArguments, signature.name);
      return kErrorType;
    }
  }
  if (const size_t count = inference.generics.size() - signature.given_count; count != 0) {
    cx.unchecked_arguments.push_back({inference.generics, inference.arguments, std::vector<Span>(count, span)});
  }
  return inference.apply(cx, signature.result);
}

}  // namespace mic::check
