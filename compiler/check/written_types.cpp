// From the types written in the source to interned ones.
#include "check/declare.h"

namespace mic::check {
namespace {

using Arguments = std::optional<ast::List<ast::TypeId>>;

Entity other_spelling(const Context& cx, NameId name) {
  const Text text = text_of(name);
  const Known known = text == "list"     ? Known::kList
                      : text == "set"    ? Known::kSet
                      : text == "result" ? Known::kResult
                                         : Known::kNone;
  return known != Known::kNone ? Entity{cx.program.known[static_cast<size_t>(known)]} : Entity{};
}

bool has_count(Context& cx, ast::Name name, size_t wanted, Arguments written) {
  if (!written || written->size() == wanted) return true;
  cx.report(name.span, kTypeArgumentCount, text_of(name.id), counted(wanted, "type argument"), written->size());
  return false;
}

// `type` is in terms of `generics`.
TypeId apply(Context& cx, TypeId type, std::span<const GenericId> generics, ast::Name name, Arguments written) {
  if (!has_count(cx, name, generics.size(), written)) return kErrorType;
  if (generics.empty()) return type;
  if (!written) return cx.types.substitute(type, {generics, std::vector<TypeId>(generics.size(), kUnknownType)});
  TypeArguments given{{generics.begin(), generics.end()}, resolve_type_arguments(cx, *written)};
  for (const ast::TypeId argument : *written) given.spans.push_back(cx.tree[argument].span);
  const TypeId applied = cx.types.substitute(type, {generics, given.arguments});
  cx.unchecked_arguments.push_back(std::move(given));
  return checked_collection(cx, applied, {name.span.begin, cx.tree[written->back()].span.end});
}

Entity find_qualified(Context& cx, const ast::NamedType& type) {
  const Entity qualifier = find_name(cx, type.module.id, type.module.span);
  if (const auto* module = std::get_if<ModuleId>(&qualifier)) return exported(cx, *module, type.name);
  if (!std::holds_alternative<Broken>(qualifier)) report_unknown_name(cx, type.module);
  return Broken{};
}

std::vector<TypeId> resolve_all(Context& cx, ast::List<ast::TypeId> written) {
  std::vector<TypeId> types;
  for (const ast::TypeId type : written) types.push_back(resolve_type(cx, type));
  return types;
}

TypeId resolve_builtin(Context& cx, const ast::NamedType& type) {
  if (type.name.id == words().tuple && !type.arguments.empty()) return cx.types.tuple(resolve_all(cx, type.arguments));
  TypeId plain = primitive_named(type.name.id);
  if (type.name.id == words().self_type && cx.here.owner) plain = declared_type(cx.program, cx.here.owner);
  if (!plain) {
    report_unknown_type(cx, type.name);
    return kErrorType;
  }
  return has_count(cx, type.name, 0, type.arguments) ? plain : kErrorType;
}

TypeId resolve_named(Context& cx, const ast::NamedType& type) {
  Entity entity = type.module.id ? find_qualified(cx, type) : find_type_name(cx, type.name.id);
  if (!is_found(entity) && !primitive_named(type.name.id)) entity = other_spelling(cx, type.name.id);
  if (!is_found(entity)) return resolve_builtin(cx, type);
  if (const auto* generic = std::get_if<GenericId>(&entity)) cx.uses_as_type.emplace_back(*generic, type.name.span);
  return type_of_entity(cx, entity, type.name, type.arguments);
}

TypeId resolve_function_type(Context& cx, const ast::FunctionType& written) {
  const Scope scope(cx);
  Labels labels{.generics = declare_generics(cx, written.generics)};
  resolve_bounds(cx, labels.generics, written.generics);
  std::vector<TypeId> parameters;
  bool has_names = false;
  for (const ast::FunctionTypeParameter& parameter : written.parameters) {
    parameters.push_back(resolve_type(cx, parameter.type));
    labels.names.push_back(parameter.name.id);
    has_names = has_names || parameter.name.id;
  }
  const TypeId plain = cx.types.function(parameters, written.result ? resolve_type(cx, written.result) : kVoidType);
  return has_names || !labels.generics.empty() ? function_type(cx, plain, 0, std::move(labels)) : plain;
}

TypeId value_type(Context& cx, Int128 value) { return cx.types.value(static_cast<int64_t>(wrap_to(kIntType, value))); }

TypeId sum_of(Context& cx, ast::BinaryOp op, TypeId left, TypeId right) {
  if (!left || !right) return {};
  const std::array operands{left, right};
  return cx.types.intern({.kind = TypeKind::kSum, .index = static_cast<uint32_t>(op), .arguments = operands});
}

// Nothing unless it is made of constants and value parameters.
TypeId size_term(Context& cx, ast::ExprId id) {
  if (const std::optional<Constant> constant = evaluate(cx, id)) return value_type(cx, constant->value);
  const ast::Expr& expr = cx.tree[id];
  if (const auto* binary = expr.as<ast::Binary>(); binary != nullptr && binary->op <= ast::BinaryOp::kShiftRight) {
    const TypeId left = size_term(cx, binary->left);
    const TypeId right = left ? size_term(cx, binary->right) : TypeId{};
    const auto is_value = [&](TypeId term) { return cx.types[term].kind == TypeKind::kValue; };
    // Two constants that did not evaluate would panic.
    return right && is_value(left) && is_value(right) ? TypeId{} : sum_of(cx, binary->op, left, right);
  }
  if (const auto* unary = expr.as<ast::Unary>(); unary != nullptr && unary->op == ast::UnaryOp::kNegate) {
    return sum_of(cx, ast::BinaryOp::kSubtract, cx.types.value(0), size_term(cx, unary->operand));
  }
  const Entity entity = entity_of_path(cx, id);
  if (const auto* generic = std::get_if<GenericId>(&entity)) {
    cx.program.generics[*generic].is_value = true;
    return cx.types.generic(*generic);
  }
  if (const auto* name = expr.as<ast::NameExpr>(); name != nullptr && !is_found(entity)) {
    report_unknown_name(cx, {name->name, expr.span});
    return kErrorType;
  }
  return expr.is<ast::Invalid>() || std::holds_alternative<Broken>(entity) ? kErrorType : TypeId{};
}

// A bare name may be a type, a constant, or a parameter of either kind.
TypeId resolve_type_argument(Context& cx, ast::TypeId id) {
  const ast::Type& written = cx.tree[id];
  if (const auto* size = written.as<ast::SizeArgument>()) return resolve_size(cx, size->value);
  const auto* named = written.as<ast::NamedType>();
  if (named == nullptr || !named->arguments.empty()) return resolve_type(cx, id);
  Entity entity = named->module.id ? find_qualified(cx, *named) : find_type_name(cx, named->name.id);
  if (const auto* generic = std::get_if<GenericId>(&entity)) return cx.types.generic(*generic);
  if (!is_found(entity) && !primitive_named(named->name.id)) entity = find_name(cx, named->name.id, written.span);
  const auto* variable = std::get_if<VariableId>(&entity);
  if (variable == nullptr) return resolve_type(cx, id);
  if (const std::optional<Constant> constant = evaluate(cx, *variable, written.span))
    return value_type(cx, constant->value);
  cx.report(written.span, kNotConstant, "a value argument").help(kWhatIsConstant);
  return kErrorType;
}

}  // namespace

TypeId resolve_type(Context& cx, ast::TypeId id) {
  const Span span = cx.tree[id].span;
  const auto collection = [&](Known known, std::initializer_list<TypeId> arguments) {
    return make_collection(cx, known, arguments, span);
  };
  const auto part = [&](ast::TypeId written) { return resolve_type(cx, written); };
  return std::visit(
      Overloaded{
          [&](const ast::Invalid&) { return kErrorType; },
          [&](const ast::NamedType& type) { return resolve_named(cx, type); },
          [&](const ast::OptionalType& type) { return collection(Known::kOption, {part(type.payload)}); },
          [&](const ast::ListType& type) { return collection(Known::kList, {part(type.element)}); },
          [&](const ast::ArrayType& type) {
            return collection(Known::kArray, {part(type.element), resolve_size(cx, type.size)});
          },
          [&](const ast::SetType& type) { return collection(Known::kSet, {part(type.element)}); },
          [&](const ast::MapType& type) { return collection(Known::kMap, {part(type.key), part(type.value)}); },
          [&](const ast::TupleType& type) { return cx.types.tuple(resolve_all(cx, type.elements)); },
          [&](const ast::FunctionType& type) { return resolve_function_type(cx, type); },
          [&](const ast::SizeArgument&) {
            cx.report(span, kNotAType, cx.text(span));
            return kErrorType;
          },
      },
      cx.tree[id].kind);
}

std::vector<TypeId> resolve_type_arguments(Context& cx, ast::List<ast::TypeId> written) {
  std::vector<TypeId> arguments;
  for (const ast::TypeId argument : written) arguments.push_back(cx.types.erase(resolve_type_argument(cx, argument)));
  return arguments;
}

TypeId type_of_entity(Context& cx, const Entity& entity, ast::Name name, Arguments arguments) {
  if (const auto* declaration = std::get_if<TypeDeclId>(&entity)) {
    const auto& generics = cx.program.type_decls[*declaration].generics;
    return apply(cx, declared_type(cx.program, *declaration), generics, name, arguments);
  }
  if (const auto* alias = std::get_if<AliasId>(&entity)) {
    return apply(cx, resolve_alias(cx, *alias, name.span), cx.aliases[*alias].generics, name, arguments);
  }
  if (const auto* generic = std::get_if<GenericId>(&entity))
    return apply(cx, cx.types.generic(*generic), {}, name, arguments);
  if (!std::holds_alternative<Broken>(entity)) cx.report(name.span, kNotAType, text_of(name.id));
  return kErrorType;
}

TypeId resolve_alias(Context& cx, AliasId id, Span use) {
  Alias& alias = cx.aliases[id];
  if (alias.progress == Progress::kDone) return alias.type;
  const ast::Name name = alias.syntax->name;
  if (alias.progress == Progress::kStarted) {
    cx.report(use, kDefinitionCycle, "type", name.id).note(name.span, kDeclaredHere, name.id);
    return kErrorType;
  }
  alias.progress = Progress::kStarted;
  const Visit visit(cx, alias.module);
  cx.here.generics = alias.generics;
  resolve_bounds(cx, alias.generics, alias.syntax->generics);
  if (!alias.syntax->type) cx.report(name.span, kAliasWithoutDefinition, name.id).help(kDefineAlias, name.id);
  alias.type = alias.syntax->type ? resolve_type(cx, alias.syntax->type) : kErrorType;
  alias.progress = Progress::kDone;
  return alias.type;
}

TypeId resolve_size(Context& cx, ast::ExprId size) {
  if (const TypeId term = size_term(cx, size)) return term;
  cx.report(cx.tree[size].span, kNotConstant, "a size").help(kWhatIsConstant);
  return kErrorType;
}

TypeId checked_collection(Context& cx, TypeId type, Span span) {
  const Known known = known_of(cx.program, type);
  const TypeList arguments = cx.types[type].arguments;
  if (known == Known::kArray && cx.types[arguments[1]].value < 0) {
    cx.report(span, kNegativeSize, cx.types[arguments[1]].value);
    return kErrorType;
  }
  if (known != Known::kMap && known != Known::kSet) return type;
  const bool is_function = cx.types[arguments[0]].kind == TypeKind::kFunction;
  if (!is_function && !payload_of(cx.program, arguments[0])) return type;
  cx.report(span, kBadKey, cx.show(arguments[0]), is_function ? "functions cannot be compared" : "it is optional");
  return kErrorType;
}

TypeId make_collection(Context& cx, Known known, std::initializer_list<TypeId> arguments, Span span) {
  return checked_collection(cx, known_type(cx.program, known, arguments), span);
}

TypeId function_type(Context& cx, TypeId signature, int64_t out_mask, Labels labels) {
  if (signature == kErrorType) return signature;
  std::vector<TypeId> bound;
  for (uint32_t i = 0; i < labels.generics.size(); i++)
    bound.push_back(cx.types.intern({.kind = TypeKind::kBound, .index = i}));
  Type type = cx.types[cx.types.substitute(signature, {labels.generics, bound})];
  type.index = static_cast<uint32_t>(bound.size());
  type.value = out_mask;
  type.labels = cx.labels.add(std::move(labels));
  return cx.types.intern(type);
}

}  // namespace mic::check
