// Structs, enums, classes and traits: their members and their parents.
#include <algorithm>

#include "check/bodies.h"

namespace mic::check {
namespace {

using Kind = TypeDecl::Kind;

Text described(Kind kind) {
  switch (kind) {
    case Kind::kStruct: return "a struct";
    case Kind::kEnum: return "an enum";
    case Kind::kClass: return "a class";
    default: return "a trait";
  }
}

ast::Visibility effective(ast::Visibility visibility) {
  return visibility == ast::Visibility::kDefault ? ast::Visibility::kPublic : visibility;
}

TypeDecl& current(Context& cx) { return cx.program.type_decls[cx.here.owner]; }

void report_repeat(Context& cx, ast::Name name, Span other) {
  const bool is_later = name.span.begin > other.begin;
  cx.report(is_later ? name.span : other, kDeclaredTwice, name.id).note(is_later ? other : name.span, kFirstDeclared);
}

// A variant may share its name with an instance method, and the library's private fields with their accessors.
bool may_share_name(const Context& cx, const Member& member, FunctionId method) {
  if (member.kind == Member::Kind::kVariant) return cx.program.functions[method].kind == Function::Kind::kMethod;
  return cx.in_library();
}

bool add_member(Context& cx, ast::Name name, Member::Kind kind, size_t index, ast::Visibility visibility) {
  const Member member{kind, static_cast<uint32_t>(index), name.span, effective(visibility)};
  const auto [earlier, is_new] = current(cx).member_named.try_emplace(name.id, member);
  if (!is_new) report_repeat(cx, name, earlier->second.span);
  return is_new;
}

void add_fields(Context& cx, const ast::Variables& statement, Span span) {
  TypeDecl& declaration = current(cx);
  if (declaration.kind == Kind::kTrait ||
      (declaration.kind == Kind::kEnum && statement.keyword != ast::Variables::Keyword::kConst)) {
    cx.report(span, kMemberNotAllowed, "a field", described(declaration.kind));
    return;
  }
  for (const ast::Binding& binding : statement.bindings) {
    const ast::Pattern& pattern = cx.tree[binding.pattern];
    if (pattern.is<ast::Invalid>()) continue;
    if (!pattern.is<ast::NamePattern>() || statement.has_else) {
      cx.report(pattern.span, kMemberNotAllowed, "a pattern", described(declaration.kind));
      continue;
    }
    const ast::Name name{pattern.as<ast::NamePattern>()->name, pattern.span};
    if (statement.keyword == ast::Variables::Keyword::kConst) {
      for (const VariableId constant : add_global(cx, statement, binding)) {
        add_member(cx, name, Member::Kind::kConstant, constant.index, statement.visibility);
      }
    } else if (add_member(cx, name, Member::Kind::kField, declaration.fields.size(), statement.visibility)) {
      declaration.fields.push_back({name.id, name.span, kErrorType, binding.value, effective(statement.visibility),
                                    statement.keyword == ast::Variables::Keyword::kLet});
      cx.field_syntax[name.span.begin] = {&binding};
    }
  }
}

void check_method_form(Context& cx, const ast::Function& syntax) {
  const TypeDecl& declaration = current(cx);
  const bool may_be_abstract = declaration.kind == Kind::kTrait || (declaration.is_abstract && !syntax.is_static);
  if (syntax.is_static && declaration.kind == Kind::kTrait) {
    cx.report(syntax.name.span, kMemberNotAllowed, "a static method", described(declaration.kind));
  } else if (syntax.is_abstract && syntax.has_body) {
    cx.report(syntax.name.span, kAbstractWithBody, syntax.name.id);
  } else if (!syntax.has_body && !may_be_abstract && syntax.linkage == ast::Function::Linkage::kMiri) {
    cx.report(syntax.name.span, kAbstractInConcrete, syntax.name.id, declaration.name).help(kGiveBody);
  }
}

void add_method(Context& cx, ast::FunctionId syntax_id) {
  const ast::Function& syntax = cx.tree[syntax_id];
  TypeDecl& declaration = current(cx);
  if (syntax.linkage == ast::Function::Linkage::kRuntime || syntax.linkage == ast::Function::Linkage::kGpuRuntime) {
    const FunctionId function = add_function(cx, syntax_id, Function::Kind::kFree);
    add_member(cx, syntax.name, Member::Kind::kRuntimeFunction, function.index, ast::Visibility::kPrivate);
    return;
  }
  const FunctionId method =
      add_function(cx, syntax_id, syntax.is_static ? Function::Kind::kStatic : Function::Kind::kMethod);
  check_method_form(cx, syntax);
  cx.program.functions[method].is_abstract =
      !syntax.has_body && (declaration.kind == Kind::kTrait || declaration.is_abstract);
  const auto [earlier, is_new] = declaration.method_named.try_emplace(syntax.name.id, method);
  if (!is_new) return report_repeat(cx, syntax.name, cx.program.functions[earlier->second].span);
  declaration.methods.push_back(method);
  if (syntax.name.id == words().init && declaration.kind == Kind::kClass) declaration.init = method;
  if (syntax.name.id == words().drop && (declaration.kind == Kind::kClass || declaration.kind == Kind::kStruct)) {
    declaration.drop = method;
  }
}

void add_members(Context& cx, const ast::TypeDecl& syntax) {
  TypeDecl& declaration = current(cx);
  for (const ast::Variant& variant : syntax.variants) {
    add_member(cx, variant.name, Member::Kind::kVariant, declaration.variants.size(), ast::Visibility::kPublic);
    declaration.variants.push_back({variant.name.id, variant.name.span});
  }
  for (const ast::StmtId id : syntax.members) {
    const ast::Stmt& member = cx.tree[id];
    if (const auto* fields = member.as<ast::Variables>()) {
      add_fields(cx, *fields, member.span);
    } else if (const auto* method = member.as<ast::FunctionDecl>()) {
      add_method(cx, method->function);
    } else if (!member.is<ast::Invalid>()) {
      cx.report(member.span, kMemberNotAllowed, "a type", described(declaration.kind));
    }
  }
  for (const FunctionId method : declaration.methods) {
    const Function& function = cx.program.functions[method];
    const auto member = declaration.member_named.find(function.name);
    if (member != declaration.member_named.end() && !may_share_name(cx, member->second, method)) {
      report_repeat(cx, {function.name, function.span}, member->second.span);
    }
  }
  if (declaration.kind == Kind::kStruct && declaration.fields.empty() && !cx.in_library()) {
    cx.report(declaration.span, kEmptyStruct, declaration.name);
  }
}

// Nothing, after a report, unless it is of the wanted kind.
TypeId resolve_parent(Context& cx, ast::TypeId written, Kind wanted) {
  const TypeId parent = resolve_type(cx, written);
  const TypeDecl* declaration = declaration_of(cx.program, parent);
  if (declaration != nullptr && declaration->kind == wanted) return parent;
  cx.types_with_lost_parents.insert(cx.here.owner);
  if (parent == kErrorType) return {};
  Diagnostic& error = cx.report(cx.tree[written].span, kBadParent, described(wanted), cx.show(parent));
  if (declaration != nullptr && current(cx).kind == Kind::kClass && is_object(cx.program, parent) &&
      !declaration->drop) {
    error.help(kExtendsOrImplements);
  }
  return {};
}

void number_variants(Context& cx, const ast::TypeDecl& syntax) {
  HashMap<uint64_t, Span> taken;
  uint64_t next = 0;
  for (size_t i = 0; i < syntax.variants.size(); i++) {
    const ast::Variant& variant = syntax.variants[i];
    if (!variant.payloads.empty()) cx.report(variant.name.span, kBadNumbering, "no variant can have a payload");
    if (variant.number) {
      const std::optional<Constant> number = evaluate(cx, variant.number);
      if (number) next = static_cast<uint64_t>(number->value);
      if (!number) cx.report(cx.tree[variant.number].span, kNotConstant, "a variant's number").help(kWhatIsConstant);
    }
    const auto [earlier, is_new] = taken.try_emplace(next, variant.name.span);
    if (!is_new) {
      cx.report(variant.name.span, kBadNumbering,
                fmt::format("two variants cannot both be {}", static_cast<int64_t>(next)))
          .note(earlier->second, kFirstDeclared);
    }
    current(cx).variants[i].number = static_cast<int64_t>(next++);
  }
}

}  // namespace

TypeDeclId add_type(Context& cx, ast::StmtId statement, const ast::TypeDecl& syntax) {
  static_assert(static_cast<int>(Kind::kTrait) == static_cast<int>(ast::TypeDecl::Keyword::kTrait));
  const auto kind = static_cast<Kind>(syntax.keyword);
  const Scope scope(cx);
  const TypeDeclId id = cx.program.type_decls.add({.kind = kind,
                                                   .name = syntax.name.id,
                                                   .span = syntax.name.span,
                                                   .module = cx.here.module,
                                                   .syntax = statement,
                                                   .is_abstract = syntax.is_abstract,
                                                   .generics = declare_generics(cx, syntax.generics)});
  if (kind == Kind::kTrait) {
    cx.program.type_decls[id].self = cx.program.generics.add({.name = words().self_type,
                                                              .span = syntax.name.span,
                                                              .bound_kind = ast::Bound::kExtends,
                                                              .bound = declared_type(cx.program, id)});
  }
  recognise_known_type(cx, id);
  check_attributes(cx, syntax.attributes,
                   kind == Kind::kClass    ? AttributeSite::kClass
                   : kind == Kind::kEnum   ? AttributeSite::kEnum
                   : kind == Kind::kStruct ? AttributeSite::kStruct
                                           : AttributeSite::kOther);
  if (syntax.has_must_use_keyword) cx.report(syntax.name.span, kMustUseKeyword);
  const Visit visit(cx, cx.here.module, id);
  add_members(cx, syntax);
  return id;
}

TypeDeclId add_opaque_type(Context& cx, ast::StmtId statement, const ast::Alias& syntax) {
  return cx.program.type_decls.add({.kind = Kind::kOpaque,
                                    .name = syntax.name.id,
                                    .span = syntax.name.span,
                                    .module = cx.here.module,
                                    .syntax = statement,
                                    .generics = declare_generics(cx, syntax.generics)});
}

void resolve_parents(Context& cx, TypeDeclId id) {
  TypeDecl& declaration = cx.program.type_decls[id];
  const Visit visit(cx, declaration.module, id);
  if (declaration.kind == Kind::kOpaque) {
    const auto aliases = cx.tree[declaration.syntax].as<ast::Aliases>()->items;
    const auto alias =
        std::ranges::find(aliases, declaration.span, [](const ast::Alias& one) { return one.name.span; });
    resolve_bounds(cx, declaration.generics, alias->generics);
    declaration.parent = resolve_type(cx, alias->type);
    return;
  }
  const ast::TypeDecl& syntax = *cx.syntax_of(id);
  resolve_bounds(cx, declaration.generics, syntax.generics);
  const bool is_trait = declaration.kind == Kind::kTrait;
  if (!is_trait && !syntax.extends.empty()) declaration.parent = resolve_parent(cx, syntax.extends[0], Kind::kClass);
  for (const ast::TypeId written : is_trait ? syntax.extends : syntax.implements) {
    if (const TypeId trait = resolve_parent(cx, written, Kind::kTrait)) declaration.traits.push_back(trait);
  }
}

void resolve_members(Context& cx, TypeDeclId id) {
  TypeDecl& declaration = cx.program.type_decls[id];
  if (declaration.kind == Kind::kOpaque) return;
  const Visit visit(cx, declaration.module, id);
  for (Field& field : declaration.fields) {
    FieldSyntax& syntax = cx.field_syntax.at(field.span.begin);
    if (syntax.binding->type || !field.default_value) syntax.typing = Progress::kDone;
    if (syntax.binding->type) {
      field.type = resolve_type(cx, syntax.binding->type);
    } else if (!field.default_value) {
      cx.report(field.span, kNoTypeOrValue, field.name);
    }
  }
  const ast::TypeDecl& syntax = *cx.syntax_of(id);
  for (size_t i = 0; i < syntax.variants.size(); i++) {
    for (const ast::TypeId payload : syntax.variants[i].payloads) {
      declaration.variants[i].payloads.push_back(resolve_type(cx, payload));
    }
  }
  if (std::ranges::any_of(syntax.variants,
                          [](const ast::Variant& variant) { return static_cast<bool>(variant.number); })) {
    number_variants(cx, syntax);
  }
}

TypeId field_type(Context& cx, TypeDeclId id, uint32_t index) {
  Field& field = cx.program.type_decls[id].fields[index];
  if (field.type != kErrorType) return field.type;
  const Progress progress = std::exchange(cx.field_syntax.at(field.span.begin).typing, Progress::kStarted);
  if (progress == Progress::kStarted) cx.report(field.span, kDefinitionCycle, "type of the field", field.name);
  if (progress == Progress::kWaiting) {
    const Visit visit(cx, cx.program.type_decls[id].module, id);
    cx.here.dependent = id;
    field.type = check_expr(cx, field.default_value);
  }
  cx.field_syntax.at(field.span.begin).typing = Progress::kDone;
  return field.type;
}

void check_field_defaults(Context& cx, TypeDeclId id) {
  const TypeDecl& declaration = cx.program.type_decls[id];
  for (uint32_t i = 0; i < declaration.fields.size(); i++) {
    const Field& field = declaration.fields[i];
    const TypeId type = field_type(cx, id, i);
    if (!field.default_value || !cx.field_syntax.at(field.span.begin).binding->type) continue;
    const Visit visit(cx, declaration.module, id);
    cx.here.dependent = id;
    check_against(cx, field.default_value, type);
  }
}

}  // namespace mic::check
