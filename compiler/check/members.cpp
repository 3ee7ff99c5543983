// Names and members in expressions: variables, functions, fields, methods, variants and the types that qualify them.
#include <algorithm>

#include "check/bodies.h"

namespace mic::check {
namespace {

using Kind = Target::Kind;

Target value_target(Context& cx, ast::ExprId expr, TypeId type, Meaning meaning) {
  cx.program.meaning_of.set(expr, meaning);
  return {.type = type};
}

Target variable_target(Context& cx, ast::ExprId expr, VariableId variable) {
  return value_target(cx, expr, use_variable(cx, variable, cx.tree[expr].span), VariableRef{variable});
}

Target call_target(Context& cx, ast::Name name, Call call) {
  const FunctionId function = call.callee.function;
  if (function && cx.syntax_of(function).is_broken) return {};
  if (function) {
    warn_if_deprecated(cx, cx.syntax_of(function).attributes, name.id, name.span);
    note_dependency(cx, function, cx.program.functions[function].module);
  }
  return {.kind = Kind::kCall, .name = name, .call = std::move(call)};
}

Target variant_target(Context& cx, TypeId type, uint32_t index, ast::Name name) {
  const TypeDeclId declaration = cx.types[type].declaration();
  warn_if_deprecated(cx, cx.syntax_of(declaration)->attributes, cx.program.type_decls[declaration].name, name.span);
  return {.kind = Kind::kCall, .type = type, .name = name, .call = {.kind = Call::Kind::kVariant, .variant = index}};
}

Target entity_target(Context& cx, ast::ExprId expr, const Entity& entity, ast::Name name) {
  if (const auto* variable = std::get_if<VariableId>(&entity)) return variable_target(cx, expr, *variable);
  if (const auto* function = std::get_if<FunctionId>(&entity)) return call_target(cx, name, {.callee = {*function}});
  if (std::holds_alternative<ModuleId>(entity)) return {.kind = Kind::kModule, .entity = entity, .name = name};
  if (std::holds_alternative<Broken>(entity)) return {};
  return {.kind = Kind::kType, .type = type_of_entity(cx, entity, name, std::nullopt), .entity = entity, .name = name};
}

Target resolve_name(Context& cx, ast::ExprId expr, ast::Name name) {
  if (std::optional<Target> variant = builtin_case(cx, name)) return std::move(*variant);
  const Entity entity = find_name(cx, name.id, name.span);
  if (is_found(entity)) return entity_target(cx, expr, entity, name);
  if (name.id == words().self_type && cx.here.owner) {
    return {.kind = Kind::kType, .type = declared_type(cx.program, cx.here.owner), .name = name};
  }
  if (const TypeId type = primitive_named(name.id)) return {.kind = Kind::kType, .type = type, .name = name};
  if (name.id == words().self) {
    cx.report(name.span, kOutsideMethod, "self");
  } else {
    report_unknown_name(cx, name);
  }
  return {};
}

bool is_related(Context& cx, TypeId receiver) {
  const TypeId current = declared_type(cx.program, cx.here.owner);
  const TypeList above = supertypes(cx.program, receiver);
  return ancestor(cx.program, receiver, cx.here.owner) ||
         (!above.empty() && ancestor(cx.program, current, cx.types[above[0]].declaration()));
}

bool is_visible(Context& cx, ast::Visibility visibility, TypeDeclId owner, TypeId receiver) {
  if (visibility != ast::Visibility::kPrivate && visibility != ast::Visibility::kProtected) return true;
  if (cx.here.owner == owner || (cx.in_library() && cx.is_library(cx.program.type_decls[owner].module))) return true;
  return visibility == ast::Visibility::kProtected && cx.here.owner &&
         ancestor(cx.program, declared_type(cx.program, cx.here.owner), owner) && is_related(cx, receiver);
}

void check_visible(Context& cx, ast::Visibility visibility, TypeDeclId owner, TypeId receiver, ast::Name name,
                   Span declared) {
  if (is_visible(cx, visibility, owner, receiver)) return;
  cx.report(name.span, kMemberNotVisible, name.id, visibility == ast::Visibility::kPrivate ? "private" : "protected",
            cx.program.type_decls[owner].name)
      .note(declared, kDeclaredHere, name.id);
}

void check_visible(Context& cx, const FoundMember& found, TypeId receiver, ast::Name name) {
  check_visible(cx, found.member.visibility, cx.types[found.owner].declaration(), receiver, name, found.member.span);
}

void check_visible(Context& cx, FunctionId id, TypeId receiver, ast::Name name) {
  const Function& method = cx.program.functions[id];
  check_visible(cx, cx.syntax_of(id).visibility, method.owner, receiver, name, method.span);
}

// What the built-in types keep private is no part of the language, so users are not told of it.
bool is_hidden(const Context& cx, ast::Visibility visibility, TypeDeclId owner) {
  return visibility == ast::Visibility::kPrivate && !cx.in_library() &&
         cx.program.type_decls[owner].known != Known::kNone;
}

// Every List and Array implements Bytes, but only those of `u8` show its methods.
bool lacks_bytes(const Context& cx, const Callee& callee) {
  const TypeDecl& owner = cx.program.type_decls[cx.program.functions[callee.function].owner];
  return !cx.in_library() && cx.is_library(owner.module) && text_of(owner.name) == "Bytes" &&
         callee.type_arguments[0] != primitive(TypeKind::kU8);
}

// A literal makes a Regex without its module, but only a program that imports that has its methods.
void require_regex_module(Context& cx, const TypeDecl& regex, Span span) {
  bool is_imported = cx.in_library();
  for (Import& import : cx.imports.values()) {
    if (import.module != regex.module) continue;
    is_imported = is_imported || !cx.is_library(import.importer);
    import.is_used = import.is_used || import.importer == cx.here.module;
  }
  if (!is_imported) cx.report(span, kRegexNotImported).help(kAddUse, cx.program.modules[regex.module].path);
}

// In a type's own code its private method wins over a subclass's method of that name, which does not override it.
std::optional<Callee> find_callable(Context& cx, TypeId receiver, NameId name) {
  if (const TypeId own = cx.here.owner ? ancestor(cx.program, receiver, cx.here.owner) : TypeId{};
      own && own != receiver) {
    const auto& methods = cx.program.type_decls[cx.here.owner].method_named;
    const auto found = methods.find(name);
    if (found != methods.end() && cx.syntax_of(found->second).visibility == ast::Visibility::kPrivate &&
        cx.program.type_decls[cx.here.owner].kind == TypeDecl::Kind::kClass) {
      return find_method(cx.program, own, name);
    }
  }
  std::optional<Callee> callee = find_method(cx.program, receiver, name);
  if (callee && is_hidden(cx, cx.syntax_of(callee->function).visibility, cx.program.functions[callee->function].owner))
    callee.reset();
  if (callee && lacks_bytes(cx, *callee)) callee.reset();
  return callee;
}

// A tuple of one type has the methods of Queryable, as an Array implements them.
TypeId as_array(Context& cx, TypeId tuple, NameId name) {
  const TypeId element = tuple_element(cx.program, tuple);
  if (!element) return tuple;
  const TypeId size = cx.types.value(static_cast<int64_t>(cx.types[tuple].arguments.size()));
  const TypeId array = known_type(cx.program, Known::kArray, {element, size});
  const bool is_query = std::ranges::any_of(supertypes(cx.program, array), [&](TypeId above) {
    return text_of(declaration_of(cx.program, above)->name) == "Queryable" && find_method(cx.program, above, name);
  });
  return is_query ? array : tuple;
}

void check_trait_value_call(Context& cx, const Function& method, ast::Name name) {
  const GenericId self = cx.program.type_decls[method.owner].self;
  const bool takes_self = std::ranges::any_of(method.parameters, [&](VariableId parameter) {
    return mentions(cx, cx.program.variables[parameter].type, self);
  });
  if (!takes_self && method.own_generic_count == 0) return;
  cx.report(name.span, kNotOnTraitValue, name.id, takes_self ? "takes 'Self'" : "is generic")
      .note(method.span, kDeclaredHere, name.id);
}

Target method_target(Context& cx, const ast::Member& member, TypeId receiver, Callee callee) {
  const Function& method = cx.program.functions[callee.function];
  const bool is_super = cx.tree[member.base].is<ast::Super>();
  if (method.kind == Function::Kind::kStatic) {
    cx.report(member.name.span, kStaticOnValue, member.name.id, cx.program.type_decls[method.owner].name);
    return {};
  }
  // Construction ignores the visibility of `init`, and so does a subclass's share in it.
  if (!is_super || member.name.id != words().init) check_visible(cx, callee.function, receiver, member.name);
  if (is_super && method.is_abstract) {
    cx.report(member.name.span, kBadSuper, "cannot call an abstract method")
        .note(method.span, kDeclaredHere, method.name);
  }
  const TypeDecl* declaration = declaration_of(cx.program, receiver);
  if (known_of(cx.program, receiver) == Known::kRegex) require_regex_module(cx, *declaration, member.name.span);
  if (declaration != nullptr && declaration->kind == TypeDecl::Kind::kTrait)
    check_trait_value_call(cx, method, member.name);
  return call_target(cx, member.name,
                     {.kind = is_super ? Call::Kind::kSuper : Call::Kind::kMethod,
                      .callee = std::move(callee),
                      .receiver = member.base,
                      .receiver_type = receiver});
}

Target drop_target(Context& cx, const ast::Member& member, TypeId receiver) {
  if (cx.tree[member.base].is<ast::Super>()) {
    cx.report(member.name.span, kBadSuper, "cannot call 'drop', which runs for every ancestor by itself");
    return {};
  }
  return call_target(cx, member.name, {.kind = Call::Kind::kDrop, .receiver = member.base, .receiver_type = receiver});
}

bool is_drop(Context& cx, TypeId receiver, NameId name) {
  if (name != words().drop) return false;
  const std::optional<Callee> callee = find_method(cx.program, receiver, name);
  if (!callee) return is_resource(cx.program, receiver);
  return static_cast<bool>(cx.program.type_decls[cx.program.functions[callee->function].owner].drop);
}

Target instance_member(Context& cx, ast::ExprId expr, const ast::Member& member, TypeId base, bool is_called) {
  const ast::Name name = member.name;
  if (is_drop(cx, base, name.id)) return drop_target(cx, member, base);
  const TypeId receiver = cx.types[base].kind == TypeKind::kTuple ? as_array(cx, base, name.id) : base;
  std::optional<FoundMember> found = find_member(cx, receiver, name.id);
  if (found && found->member.kind != Member::Kind::kField && found->member.kind != Member::Kind::kConstant)
    found.reset();
  if (is_called || !found ||
      !is_visible(cx, found->member.visibility, cx.types[found->owner].declaration(), receiver)) {
    if (std::optional<Callee> callee = find_callable(cx, receiver, name.id))
      return method_target(cx, member, receiver, std::move(*callee));
  }
  if (!found || is_hidden(cx, found->member.visibility, cx.types[found->owner].declaration())) {
    report_unknown_member(cx, base, name);
    return {};
  }
  check_visible(cx, *found, receiver, name);
  const uint32_t index = found->member.index;
  if (found->member.kind == Member::Kind::kConstant) return variable_target(cx, expr, VariableId{index});
  const TypeDeclId owner = cx.types[found->owner].declaration();
  return value_target(cx, expr, member_type(cx.program, found->owner, field_type(cx, owner, index)),
                      FieldRef{owner, index});
}

TypeId check_super(Context& cx, ast::ExprId expr) {
  const Span span = cx.tree[expr].span;
  const Entity self = find_name(cx, words().self, span);
  const auto* variable = std::get_if<VariableId>(&self);
  if (variable == nullptr || cx.program.variables[*variable].kind != Variable::Kind::kSelf) {
    cx.report(span, kOutsideMethod, "super");
    return kErrorType;
  }
  variable_target(cx, expr, *variable);
  if (const TypeId parent = cx.program.type_decls[cx.here.owner].parent) return parent;
  if (!cx.types_with_lost_parents.contains(cx.here.owner)) cx.report(span, kBadSuper, "needs a parent class");
  return kErrorType;
}

Target resolve_member(Context& cx, ast::ExprId expr, const ast::Member& member, bool is_called) {
  const Target base = cx.tree[member.base].is<ast::Super>() ? Target{.type = check_super(cx, member.base)}
                                                            : resolve_target(cx, member.base, false);
  if (base.kind == Kind::kModule) {
    return entity_target(cx, expr, exported(cx, std::get<ModuleId>(base.entity), member.name), member.name);
  }
  if (base.kind == Kind::kType) {
    Target target = static_member(cx, base.type, member.name);
    if (const auto* constant = std::get_if<VariableId>(&target.entity))
      cx.program.meaning_of.set(expr, VariableRef{*constant});
    return target;
  }
  const TypeId type = set_type(cx, member.base, value_of(cx, member.base, base, {}));
  return type == kErrorType ? Target{} : instance_member(cx, expr, member, type, is_called);
}

Target resolve_instantiation(Context& cx, ast::ExprId expr, const ast::Instantiate& instantiate, bool is_called) {
  Target target = resolve_target(cx, instantiate.base, is_called);
  const bool is_variant = target.kind == Kind::kCall && target.call.kind == Call::Kind::kVariant;
  if (is_variant) target.entity = cx.types[target.type].declaration();
  if (is_variant || (target.kind == Kind::kType && is_found(target.entity))) {
    target.type = type_of_entity(cx, target.entity, target.name, instantiate.arguments);
    return target.type == kErrorType ? Target{} : target;
  }
  if (target.kind == Kind::kValue) {
    set_type(cx, instantiate.base, target.type);
    cx.program.meaning_of.set(expr, cx.program.meaning_of[instantiate.base]);
  }
  const bool is_function = target.kind == Kind::kCall ? static_cast<bool>(target.call.callee.function)
                                                      : cx.types[target.type].kind == TypeKind::kFunction;
  if (is_function && !target.type_arguments) {
    target.type_arguments = instantiate.arguments;
    return target;
  }
  if (target.kind != Kind::kValue || target.type != kErrorType) {
    const Span base = cx.tree[instantiate.base].span;
    cx.report(base, kTypeArgumentCount, cx.text(base), counted(0, "type argument"), instantiate.arguments.size());
  }
  return {};
}

TypeId type_as_value(Context& cx, ast::ExprId expr, const Target& target) {
  const Span span = cx.tree[expr].span;
  if (const auto* generic = std::get_if<GenericId>(&target.entity)) {
    cx.uses_as_value.emplace_back(*generic, span);
    cx.program.meaning_of.set(expr, ValueParameterRef{*generic});
    return kIntType;
  }
  if (target.type == kErrorType) return kErrorType;
  Diagnostic& error = cx.report(span, kNotAValue, cx.text(span), "type");
  const TypeDecl* declaration = declaration_of(cx.program, target.type);
  if (declaration != nullptr && !declaration->variants.empty()) {
    error.help(kQualify, declaration->name, declaration->variants[0].name);
  } else if (declaration != nullptr && declaration->kind != TypeDecl::Kind::kTrait) {
    error.help(kCallIt);
  }
  return kErrorType;
}

}  // namespace

std::optional<FoundMember> find_member(Context& cx, TypeId type, NameId name) {
  for (const TypeId above : supertypes(cx.program, type)) {
    const auto& members = declaration_of(cx.program, above)->member_named;
    if (const auto found = members.find(name); found != members.end()) return FoundMember{found->second, above};
  }
  return std::nullopt;
}

std::optional<Target> builtin_case(Context& cx, ast::Name name) {
  const Words& word = words();
  if (name.id == word.some || name.id == word.none) {
    return variant_target(cx, known_type(cx.program, Known::kOption, {kUnknownType}),
                          name.id == word.some ? kSomeCase : kNoneCase, name);
  }
  if (name.id != word.ok && name.id != word.err) return std::nullopt;
  return variant_target(cx, known_type(cx.program, Known::kResult, {kUnknownType, kUnknownType}),
                        name.id == word.ok ? kOkCase : kErrCase, name);
}

Target static_member(Context& cx, TypeId type, ast::Name name) {
  const TypeDecl* declaration = declaration_of(cx.program, type);
  const std::optional<FoundMember> found = declaration != nullptr ? find_member(cx, type, name.id) : std::nullopt;
  if (found && found->member.kind == Member::Kind::kVariant)
    return variant_target(cx, found->owner, found->member.index, name);
  if (found && found->member.kind == Member::Kind::kConstant) {
    check_visible(cx, *found, type, name);
    const VariableId constant{found->member.index};
    return {.type = use_variable(cx, constant, name.span), .entity = constant};
  }
  std::optional<Callee> callee = declaration != nullptr ? find_callable(cx, type, name.id) : std::nullopt;
  if (callee && cx.program.functions[callee->function].kind == Function::Kind::kStatic) {
    check_visible(cx, callee->function, type, name);
    return call_target(cx, name, {.callee = std::move(*callee)});
  }
  if (callee || (found && found->member.kind == Member::Kind::kField && declaration->known == Known::kNone)) {
    cx.report(name.span, kInstanceOnType, name.id, text_of(declaration->name));
  } else if (name.id == words().from_int && is_numbered_enum(cx, type)) {
    return {.kind = Kind::kCall, .type = type, .name = name, .call = {.kind = Call::Kind::kFromInt}};
  } else {
    report_unknown_member(cx, type, name);
  }
  return {};
}

bool is_numbered_enum(const Context& cx, TypeId type) {
  const TypeDecl* declaration = declaration_of(cx.program, type);
  return declaration != nullptr && !declaration->variants.empty() && declaration->variants[0].number;
}

Target resolve_target(Context& cx, ast::ExprId id, bool is_called) {
  const ast::Expr& expr = cx.tree[id];
  if (const auto* name = expr.as<ast::NameExpr>()) return resolve_name(cx, id, {name->name, expr.span});
  if (const auto* member = expr.as<ast::Member>()) return resolve_member(cx, id, *member, is_called);
  if (const auto* instantiate = expr.as<ast::Instantiate>())
    return resolve_instantiation(cx, id, *instantiate, is_called);
  return {.type = check_expr(cx, id)};
}

TypeId value_of(Context& cx, ast::ExprId expr, const Target& target, TypeId expected) {
  switch (target.kind) {
    case Kind::kValue:
      note_if_function_value(cx, expr);
      return target.type_arguments ? check_value_instance(cx, expr, target) : target.type;
    case Kind::kModule: cx.report(cx.tree[expr].span, kNotAValue, text_of(target.name.id), "module"); return kErrorType;
    case Kind::kType: return type_as_value(cx, expr, target);
    default: return check_function_value(cx, expr, target, expected);
  }
}

}  // namespace mic::check
