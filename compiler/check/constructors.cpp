// Calls of a type's name.
#include <algorithm>
#include <ranges>

#include "check/signature.h"

namespace mic::check {
namespace {

// Empty if the type can be constructed here.
Text obstacle_to(Context& cx, TypeId type) {
  const TypeDecl* declaration = declaration_of(cx.program, type);
  if (declaration == nullptr)
    return is_number(type) ? "it is a primitive type; convert with 'as'" : "it is not a struct or a class";
  if (declaration->is_abstract) return "it is abstract";
  switch (declaration->kind) {
    case TypeDecl::Kind::kTrait: return "it is a trait";
    case TypeDecl::Kind::kEnum: return "it is an enum; name one of its variants";
    case TypeDecl::Kind::kOpaque: return "it has no values";
    default: break;
  }
  const bool is_internal = declaration->known == Known::kRange || declaration->known == Known::kFuture ||
                           declaration->known == Known::kRegex;
  return is_internal && !cx.in_library() ? "only the library makes one" : "";
}

// The fields of a collection with a fixed capacity must agree, so it is only ever constructed empty.
bool is_fixed_collection(Context& cx, TypeId type) {
  return cx.program.modules[declaration_of(cx.program, type)->module].path == "system.collections.fixed";
}

void require_import(Context& cx, const ast::Call& call, const Target& target) {
  const auto* instantiate = cx.tree[call.callee].as<ast::Instantiate>();
  const bool is_bare = cx.tree[instantiate != nullptr ? instantiate->base : call.callee].is<ast::NameExpr>();
  const auto listed = cx.prelude_types.find(target.name.id);
  if (!is_bare || cx.in_library() || listed == cx.prelude_types.end() || listed->second != target.entity) return;
  const Namespace& names = cx.namespaces[cx.here.module];
  if (names.imported.contains(target.name.id) || names.shown.contains(target.name.id) || names.has_lost_names) return;
  const ModuleId module = declaration_of(cx.program, target.type)->module;
  cx.report(target.name.span, kConstructorNotImported, target.name.id).help(kAddUse, cx.program.modules[module].path);
}

bool can_copy(Known from, Known to) {
  if (to == Known::kMap || from == Known::kSet) return from == to;
  return from == Known::kArray || from == Known::kList;
}

// `List(x)`, `Set(x)` and `Map(x)`.
TypeId check_copy(Context& cx, TypeId type, ast::ExprId source) {
  Program& program = cx.program;
  const Known known = known_of(program, type);
  const ast::Expr& written = cx.tree[source];
  const TypeId element = cx.types[type].arguments[0];
  const auto* map = written.as<ast::MapLiteral>();
  if (known == Known::kSet && map != nullptr && map->entries.empty()) return set_type(cx, source, type);
  TypeId hint = type;
  if (written.is<ast::RepeatLiteral>()) hint = known_type(program, Known::kArray, {element, kUnknownType});
  if (written.is<ast::ArrayLiteral>()) hint = known_type(program, Known::kList, {element});
  const TypeId given = check_expr(cx, source, {hint});
  if (given == kErrorType) return given;
  if (!can_copy(known_of(program, given), known)) {
    cx.report(written.span, kBadArgumentFamily, text_of(declaration_of(program, type)->name),
              known == Known::kMap   ? "a Map"
              : known == Known::kSet ? "an Array, a List or a Set"
                                     : "an Array or a List",
              cx.show(given));
    return kErrorType;
  }
  const TypeId copy = known == Known::kMap ? given : known_type(program, known, {cx.types[given].arguments[0]});
  const TypeId refined = refine(program, type, copy);
  if (fits(program, copy, refined)) return checked_collection(cx, refined, written.span);
  report_mismatch(cx, written.span, given, type);
  return kErrorType;
}

TypeId check_array_elements(Context& cx, TypeId type, std::span<const ast::ExprId> elements, Span span) {
  const TypeId size = cx.types[type].arguments[1];
  const TypeId element = check_elements(cx, elements, cx.types[type].arguments[0]);
  const TypeId count = cx.types.value(static_cast<int64_t>(elements.size()));
  if (size == kUnknownType || size == count) return known_type(cx.program, Known::kArray, {element, count});
  cx.report(span, kTooManyArguments, cx.show(type), fmt::format("{} elements or none", cx.show(size)), elements.size());
  return kErrorType;
}

TypeId check_collection(Context& cx, ast::ExprId expr, const ast::Call& call, Signature& signature, TypeId expected) {
  const Span span = cx.tree[expr].span;
  signature.inference.match_expected(cx, signature.result, expected);
  TypeId type = signature.inference.apply(cx, signature.result);
  const Known known = known_of(cx.program, signature.result);
  const size_t most = known == Known::kString || known == Known::kNone ? 0 : known == Known::kArray ? SIZE_MAX : 1;
  const auto named =
      std::ranges::find_if(call.arguments, [](const ast::Argument& one) { return static_cast<bool>(one.label.id); });
  if (named != call.arguments.end()) {
    cx.report(named->label.span, kUnknownArgument, signature.name, named->label.id);
  } else if (call.arguments.size() > most) {
    Diagnostic& error = cx.report(cx.tree[call.arguments[most].value].span, kTooManyArguments, signature.name,
                                  most == 0 ? "no arguments" : "at most 1 argument", call.arguments.size());
    if (known == Known::kList || known == Known::kSet) error.help(kBracketElements, signature.name);
  }
  if (type == kErrorType || named != call.arguments.end() || call.arguments.size() > most)
    return check_arguments_alone(cx, call);
  Call made{.kind = Call::Kind::kCollection};
  for (const ast::Argument& argument : call.arguments) made.arguments.push_back(argument.value);
  if (made.arguments.empty()) {
    type = finish_inference(cx, signature, span, expected);
    if (known == Known::kArray && !has_zero(cx.program, type)) {
      cx.report(span, kCannotConstruct, cx.show(type), "its elements have no zero value");
    }
  } else {
    type = known == Known::kArray ? check_array_elements(cx, type, made.arguments, span)
                                  : check_copy(cx, type, made.arguments[0]);
  }
  return record_call(cx, expr, std::move(made), type);
}

// The class itself or the nearest ancestor that has an `init`.
TypeId nearest_with_init(Context& cx, TypeId type) {
  const TypeList chain = supertypes(cx.program, type);
  const auto found = std::ranges::find_if(
      chain, [&](TypeId above) { return static_cast<bool>(declaration_of(cx.program, above)->init); });
  return found != chain.end() ? *found : TypeId{};
}

TypeId check_init_call(Context& cx, ast::ExprId expr, const ast::Call& call, Signature& signature, TypeId owner,
                       TypeId expected) {
  const FunctionId id = declaration_of(cx.program, owner)->init;
  const Function& init = cx.program.functions[id];
  if (cx.syntax_of(id).is_broken) return check_arguments_alone(cx, call);
  note_dependency(cx, id, init.module);
  warn_if_deprecated(cx, cx.syntax_of(id).attributes, init.name, cx.tree[call.callee].span);
  signature.declared = init.span;
  signature.slots = parameter_slots(cx, id);
  for (Slot& slot : signature.slots) slot.type = member_type(cx.program, owner, slot.type);
  for (const GenericId generic : std::span(init.generics).last(init.own_generic_count))
    signature.inference.add(generic);
  Call made{.kind = Call::Kind::kInit,
            .callee = {id},
            .arguments = check_arguments(cx, signature, call, cx.tree[expr].span, expected)};
  for (const TypeId argument : cx.types[owner].arguments)
    made.callee.type_arguments.push_back(signature.inference.apply(cx, argument));
  const auto own = std::span(signature.inference.arguments).last(init.own_generic_count);
  made.callee.type_arguments.insert(made.callee.type_arguments.end(), own.begin(), own.end());
  return record_call(cx, expr, std::move(made), signature.result);
}

TypeId check_field_arguments(Context& cx, ast::ExprId expr, const ast::Call& call, Signature& signature,
                             TypeId expected) {
  const TypeList chain = supertypes(cx.program, signature.result);
  for (const TypeId above : std::views::reverse(chain)) {
    const TypeDeclId id = cx.types[above].declaration();
    const TypeDecl& declaration = cx.program.type_decls[id];
    for (uint32_t i = 0; i < declaration.fields.size(); i++) {
      const TypeId type = member_type(cx.program, above, field_type(cx, id, i));
      const bool is_optional =
          declaration.fields[i].default_value ||
          (declaration.kind == TypeDecl::Kind::kClass && has_zero(cx.program, signature.inference.apply(cx, type)));
      signature.slots.push_back({declaration.fields[i].name, type, false, is_optional});
    }
  }
  Call made{.kind = Call::Kind::kFields,
            .arguments = check_arguments(cx, signature, call, cx.tree[expr].span, expected)};
  return record_call(cx, expr, std::move(made), signature.result);
}

}  // namespace

Signature construction_signature(Context& cx, TypeId type, Text name) {
  const TypeDecl& declaration = *declaration_of(cx.program, type);
  Signature signature{
      .name = name, .declared = declaration.span, .result = declared_type(cx.program, cx.types[type].declaration())};
  for (size_t i = 0; i < declaration.generics.size(); i++)
    signature.inference.add(declaration.generics[i], cx.types[type].arguments[i]);
  if (!cx.types[type].has_unknown) signature.given_count = declaration.generics.size();
  return signature;
}

TypeId check_construction(Context& cx, ast::ExprId expr, const ast::Call& call, const Target& target, TypeId expected) {
  if (target.type == kErrorType) return check_arguments_alone(cx, call);
  const Text name = text_of(target.name.id);
  if (const Text obstacle = obstacle_to(cx, target.type); !obstacle.empty()) {
    cx.report(cx.tree[call.callee].span, kCannotConstruct, name, obstacle);
    return check_arguments_alone(cx, call);
  }
  Signature signature = construction_signature(cx, target.type, name);
  const TypeDecl& declaration = *declaration_of(cx.program, target.type);
  if (declaration.known == Known::kString || (declaration.known >= Known::kArray && declaration.known <= Known::kSet)) {
    require_import(cx, call, target);
    return check_collection(cx, expr, call, signature, expected);
  }
  if (is_fixed_collection(cx, target.type)) return check_collection(cx, expr, call, signature, expected);
  for (const TypeId above : supertypes(cx.program, target.type)) {
    if (cx.types_with_lost_parents.contains(cx.types[above].declaration())) return check_arguments_alone(cx, call);
    note_dependency(cx, cx.types[above].declaration(), declaration_of(cx.program, above)->module);
  }
  warn_if_deprecated(cx, cx.syntax_of(cx.types[target.type].declaration())->attributes, declaration.name,
                     target.name.span);
  if (const TypeId owner = nearest_with_init(cx, signature.result))
    return check_init_call(cx, expr, call, signature, owner, expected);
  return check_field_arguments(cx, expr, call, signature, expected);
}

}  // namespace mic::check
