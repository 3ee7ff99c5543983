// Type parameters: their declarations, their kinds and their bounds.
#include <algorithm>

#include "check/declare.h"

namespace mic::check {
namespace {

Text keyword_of(ast::Bound bound) {
  return bound == ast::Bound::kImplements ? "implements" : bound == ast::Bound::kIncludes ? "includes" : "extends";
}

bool leads_back(const Context& cx, TypeId bound, GenericId start) {
  while (bound && cx.types[bound].kind == TypeKind::kGeneric) {
    if (cx.types[bound].generic() == start) return true;
    bound = cx.program.generics[cx.types[bound].generic()].bound;
  }
  return false;
}

// A parameter that is passed to a value parameter is one too.
void spread_value_parameters(Context& cx) {
  HashMap<GenericId, std::vector<GenericId>> passed_to;
  std::vector<GenericId> pending;
  for (const TypeArguments& given : cx.unchecked_arguments) {
    for (size_t i = 0; i < given.generics.size(); i++) {
      const Type& argument = cx.types[given.arguments[i]];
      if (argument.kind != TypeKind::kGeneric) continue;
      passed_to[given.generics[i]].push_back(argument.generic());
      if (cx.program.generics[given.generics[i]].is_value) pending.push_back(given.generics[i]);
    }
  }
  while (!pending.empty()) {
    const std::vector<GenericId> passed = std::exchange(passed_to[pending.back()], {});
    pending.pop_back();
    for (const GenericId generic : passed) {
      if (!std::exchange(cx.program.generics[generic].is_value, true)) pending.push_back(generic);
    }
  }
}

bool is_value_argument(const Context& cx, TypeId argument) {
  const Type& type = cx.types[argument];
  return type.kind == TypeKind::kValue || type.kind == TypeKind::kSum ||
         (type.kind == TypeKind::kGeneric && cx.program.generics[type.generic()].is_value);
}

void check_argument(Context& cx, const TypeArguments& given, size_t position, Span span) {
  const Generic& parameter = cx.program.generics[given.generics[position]];
  const TypeId argument = given.arguments[position];
  if (argument == kErrorType || argument == kUnknownType) return;
  if (parameter.is_value != is_value_argument(cx, argument)) {
    cx.report(span, kWrongArgumentKind, parameter.name, parameter.is_value ? "value" : "type",
              parameter.is_value ? "type" : "value")
        .note(parameter.span, kDeclaredHere, parameter.name);
    return;
  }
  if (!parameter.bound || parameter.is_value) return;
  const TypeId bound = cx.types.substitute(parameter.bound, {given.generics, given.arguments});
  if (meets_bound(cx.program, argument, parameter.bound_kind, bound)) return;
  cx.report(span, kBoundNotMet, cx.show(argument), keyword_of(parameter.bound_kind), cx.show(bound))
      .note(parameter.span, kBoundHere);
}

}  // namespace

std::vector<GenericId> declare_generics(Context& cx, ast::List<ast::Generic> written) {
  std::vector<GenericId> declared;
  HashMap<NameId, Span> seen;
  for (const ast::Generic& generic : written) {
    const auto [earlier, is_new] = seen.try_emplace(generic.name.id, generic.name.span);
    if (!is_new) cx.report(generic.name.span, kDeclaredTwice, generic.name.id).note(earlier->second, kFirstDeclared);
    declared.push_back(
        cx.program.generics.add({.name = generic.name.id, .span = generic.name.span, .bound_kind = generic.bound}));
    cx.here.generics.push_back(declared.back());
  }
  return declared;
}

void resolve_bounds(Context& cx, std::span<const GenericId> generics, ast::List<ast::Generic> written) {
  for (size_t i = 0; i < written.size(); i++) {
    if (!written[i].type) continue;
    TypeId bound = resolve_type(cx, written[i].type);
    if (leads_back(cx, bound, generics[i])) {
      cx.report(cx.tree[written[i].type].span, kDefinitionCycle, "type parameter", written[i].name.id);
      bound = kErrorType;
    }
    cx.program.generics[generics[i]].bound = bound;
  }
}

void check_type_arguments(Context& cx) {
  spread_value_parameters(cx);
  for (const TypeArguments& given : std::exchange(cx.unchecked_arguments, {})) {
    const size_t first = given.generics.size() - given.spans.size();
    for (size_t i = 0; i < given.spans.size(); i++) check_argument(cx, given, first + i, given.spans[i]);
  }
  for (const auto& [generic, span] : std::exchange(cx.uses_as_type, {})) {
    if (cx.program.generics[generic].is_value) cx.report(span, kNotAType, cx.text(span));
  }
  for (const auto& [generic, span] : std::exchange(cx.uses_as_value, {})) {
    if (!cx.program.generics[generic].is_value) cx.report(span, kNotAValue, cx.text(span), "type");
  }
}

}  // namespace mic::check
