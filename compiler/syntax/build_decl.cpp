// Functions and type declarations.
#include "syntax/builder.h"
#include "syntax/errors.h"

namespace mic::syntax {

using enum TokenKind;
using Linkage = ast::Function::Linkage;

Modifiers Builder::add_modifier(Modifiers modifiers, const Token* word) {
  if (word->is(kGpu) && modifiers.gpu) diagnostics_.report(word->span, kRepeatedModifier, "gpu");
  if (word->is(kAsync)) modifiers.async = word->span;
  if (word->is(kGpu)) modifiers.gpu = word->span;
  if (word->is(kParallel)) modifiers.parallel = word->span;
  return modifiers;
}

ast::Parameter Builder::parameter(ast::Parameter parameter, Guard guard, ast::ExprId default_value) {
  const ast::Name name = parameter.name;
  if (!parameter.type && feed_.text(name.span) != "self") {
    diagnostics_.report(name.span, kParameterWithoutType, name.id).help(kWriteParameterType, name.id);
    parameter.type = type(name.span, ast::Invalid{});
  }
  if (guard.limit) {
    parameter.guard = binary({name.span.begin, tree_[guard.limit].span.end}, guard.op, name_expr(name), guard.limit);
  }
  parameter.default_value = default_value;
  return parameter;
}

ast::FunctionId Builder::signature(ast::List<ast::Generic> generics, ast::List<ast::Parameter> parameters,
                                   ast::TypeId result) {
  ast::Function function;
  function.generics = generics;
  function.parameters = parameters;
  function.result = result;
  return tree_.functions.add(function);
}

void Builder::define(Span span, Modifiers modifiers, ast::Name name, ast::FunctionId signature, Body body) {
  if (modifiers.async && (modifiers.gpu || modifiers.parallel)) {
    diagnostics_.report(modifiers.async, kModifierClash, "async", modifiers.gpu ? "gpu" : "parallel");
  }
  ast::Function& function = tree_.functions[signature];
  function.name = name;
  function.span = span;
  function.is_async = static_cast<bool>(modifiers.async);
  function.is_gpu = static_cast<bool>(modifiers.gpu);
  function.is_parallel = static_cast<bool>(modifiers.parallel);
  function.has_body = body.is_written || function.is_broken;
  // Without its parameters, the body would be full of unknown names.
  function.body = function.is_broken ? only(stmt(span, ast::Invalid{})) : body.block;
}

ast::StmtId Builder::function(Span span, Modifiers modifiers, ast::Name name, ast::FunctionId signature, Body body) {
  define(span, modifiers, name, signature, body);
  return stmt(span, ast::FunctionDecl{signature});
}

ast::ExprId Builder::lambda(Span span, Modifiers modifiers, ast::FunctionId signature, Body body) {
  define(span, modifiers, {}, signature, body);
  return expr(span, ast::Lambda{signature});
}

ast::StmtId Builder::runtime_function(Span span, const Token* runtime, ast::Name name, ast::FunctionId signature) {
  const NameId which = runtime != nullptr ? string_value(runtime) : intern("core");
  if (text_of(which) != "core" && text_of(which) != "gpu") {
    diagnostics_.report(runtime->span, kUnknownRuntime, which).help(kKnownRuntimes);
  }
  tree_.functions[signature].linkage = text_of(which) == "gpu" ? Linkage::kGpuRuntime : Linkage::kRuntime;
  return function(span, {}, name, signature, {.block = {}, .is_written = false});
}

ast::StmtId Builder::intrinsic_function(Span span, ast::Name name, ast::FunctionId signature) {
  tree_.functions[signature].linkage = Linkage::kIntrinsic;
  return function(span, {}, name, signature, {.block = {}, .is_written = false});
}

ast::Function& Builder::function_of(ast::StmtId declaration) {
  return tree_.functions[tree_[declaration].as<ast::FunctionDecl>()->function];
}

ast::StmtId Builder::mark_method(Span span, const Token* keyword, ast::StmtId method) {
  ast::Function& function = function_of(method);
  (keyword->is(kStatic) ? function.is_static : function.is_abstract) = true;
  if (function.is_broken && function.is_abstract) {
    function.has_body = false;
    function.body = {};
  }
  if (function.is_static && (function.is_async || function.is_gpu)) {
    diagnostics_.report(keyword->span, kModifierClash, "static", function.is_async ? "async" : "gpu");
  }
  function.span = tree_.stmts[method].span = span;
  return method;
}

Members Builder::add(Members list, Run<ast::Variant> variants) {
  for (const ast::Variant& variant : finish(variants)) list.variants = append(list.variants, variant);
  return list;
}

ast::StmtId Builder::type_decl(Span span, TypeHead head, const TypeHeader& header, Members members) {
  return add_type_decl(span, head, header, members, false);
}

ast::StmtId Builder::add_type_decl(Span span, TypeHead head, const TypeHeader& header, Members members,
                                   bool is_broken) {
  using Keyword = ast::TypeDecl::Keyword;
  ast::TypeDecl type;
  type.keyword = head.keyword;
  type.name = head.name;
  type.is_abstract = head.is_marked && head.keyword == Keyword::kClass;
  type.has_must_use_keyword = head.is_marked && head.keyword == Keyword::kEnum;
  type.generics = header.generics;
  type.extends = header.extends;
  type.implements = header.implements;
  type.variants = finish(members.variants);
  Run<ast::StmtId> intact;
  for (const ast::StmtId member : finish(members.members)) {
    if (!tree_[member].is<ast::Invalid>()) intact = append(intact, member);
  }
  type.members = finish(intact);
  type.is_broken = is_broken || intact.size != members.members.size;
  if (head.keyword == Keyword::kEnum && type.variants.empty() && !type.is_broken) {
    diagnostics_.report(head.name.span, kEmptyEnum, head.name.id);
  }
  return stmt(span, only(type).data());
}

ast::StmtId Builder::decorate(Span span, Decoration decoration, ast::StmtId declaration) {
  ast::Stmt& node = tree_.stmts[declaration];
  node.span = span;
  if (auto* variables = std::get_if<ast::Variables>(&node.kind)) {
    variables->visibility = decoration.visibility;
  } else if (auto* aliases = std::get_if<ast::Aliases>(&node.kind)) {
    aliases->visibility = decoration.visibility;
  } else if (node.is<ast::FunctionDecl>()) {
    ast::Function& function = function_of(declaration);
    function.span = span;
    function.visibility = decoration.visibility;
    function.attributes = decoration.attributes;
  } else if (const auto* plain = node.as<const ast::TypeDecl*>()) {
    ast::TypeDecl type = **plain;
    type.visibility = decoration.visibility;
    type.attributes = decoration.attributes;
    node.kind = only(type).data();
  }
  return declaration;
}

ast::StmtId Builder::decorate_free(Span span, Decoration decoration, ast::StmtId declaration) {
  if (decoration.visibility == ast::Visibility::kPublic && tree_[declaration].is<ast::FunctionDecl>()) {
    const ast::Function& function = function_of(declaration);
    if (function.linkage == Linkage::kRuntime || function.linkage == Linkage::kGpuRuntime) {
      diagnostics_.report(function.name.span, kPublicRuntime).help(kPublicAlready);
    }
  }
  return decorate(span, decoration, declaration);
}

}  // namespace mic::syntax
