// The declare pass. Every name is known before any type is resolved, so declarations may come in any order.
#include <algorithm>
#include <ranges>

#include "check/declare.h"

namespace mic::check {
namespace {

using Keyword = ast::Variables::Keyword;

bool is_reserved_type_name(const Context& cx, NameId name) {
  if (cx.in_library()) return false;
  if (primitive_named(name) || name == words().self_type) return true;
  for (const auto* table : {&cx.prelude, &cx.prelude_types}) {
    const auto found = table->find(name);
    if (found == table->end() || !std::holds_alternative<TypeDeclId>(found->second)) continue;
    const Known known = cx.program.type_decls[std::get<TypeDeclId>(found->second)].known;
    return known != Known::kOption && known != Known::kResult && known != Known::kRange;
  }
  return false;
}

void add_symbol(Context& cx, ast::Name name, Entity entity, bool is_private) {
  if (!name.id || refuse_case_name(cx, name)) return;
  Namespace& names = cx.namespaces[cx.here.module];
  const auto [earlier, is_new] = names.symbols.try_emplace(name.id, Symbol{entity, name.span, is_private});
  if (is_new) return names.symbol_order.push_back(name.id);
  cx.report(name.span, kDeclaredTwice, name.id).note(earlier->second.span, kFirstDeclared);
}

void add_type_symbol(Context& cx, ast::Name name, Entity entity, ast::Visibility visibility) {
  if (is_reserved_type_name(cx, name.id)) {
    cx.report(name.span, kReservedName, name.id);
  } else {
    add_symbol(cx, name, entity, visibility == ast::Visibility::kPrivate);
  }
}

void add_aliases(Context& cx, ast::StmtId statement, const ast::Aliases& aliases) {
  for (const ast::Alias& alias : aliases.items) {
    const Scope scope(cx);
    const bool is_new_type = alias.bound != ast::Bound::kIs && alias.type;
    const Entity entity = is_new_type ? Entity{add_opaque_type(cx, statement, alias)}
                                      : cx.aliases.add({cx.here.module, &alias, declare_generics(cx, alias.generics)});
    add_type_symbol(cx, alias.name, entity, aliases.visibility);
  }
}

void add_free_function(Context& cx, ast::FunctionId id) {
  const ast::Function& syntax = cx.tree[id];
  const bool is_private =
      syntax.visibility == ast::Visibility::kPrivate ||
      (syntax.linkage == ast::Function::Linkage::kRuntime && find_attribute(syntax.attributes, "header") == nullptr) ||
      syntax.linkage == ast::Function::Linkage::kGpuRuntime;
  add_symbol(cx, syntax.name, add_function(cx, id, Function::Kind::kFree), is_private);
}

const Variable* constant_named(const Context& cx, NameId name) {
  const auto& symbols = cx.namespaces[cx.here.module].symbols;
  const auto found = symbols.find(name);
  const auto* id = found != symbols.end() ? std::get_if<VariableId>(&found->second.entity) : nullptr;
  return id != nullptr && cx.program.variables[*id].kind == Variable::Kind::kConst ? &cx.program.variables[*id]
                                                                                   : nullptr;
}

void add_top_level_variable(Context& cx, VariableId id, bool is_private) {
  const Variable& added = cx.program.variables[id];
  if (refuse_case_name(cx, {added.name, added.span})) return;
  if (const Variable* constant = constant_named(cx, added.name)) {
    const bool is_later = added.span.begin > constant->span.begin;
    return check_shadowing(cx, is_later ? added : *constant, is_later ? *constant : added, true);
  }
  Namespace& names = cx.namespaces[cx.here.module];
  std::vector<VariableId>& namesakes = names.variables[added.name];
  if (!namesakes.empty()) check_shadowing(cx, added, cx.program.variables[namesakes.back()], true);
  namesakes.push_back(id);
  const auto [symbol, is_new] = names.symbols.try_emplace(added.name);
  if (is_new) names.symbol_order.push_back(added.name);
  if (is_new || std::holds_alternative<VariableId>(symbol->second.entity))
    symbol.value() = {id, added.span, is_private};
}

void add_top_level_bindings(Context& cx, const ast::Variables& statement) {
  const bool is_private = statement.visibility == ast::Visibility::kPrivate;
  for (const ast::Binding& binding : statement.bindings) {
    for (const VariableId id : add_global(cx, statement, binding)) {
      const Variable& variable = cx.program.variables[id];
      if (statement.keyword == Keyword::kConst) {
        add_symbol(cx, {variable.name, variable.span}, id, is_private);
      } else {
        add_top_level_variable(cx, id, is_private);
      }
    }
  }
}

// Variables come last, since they may share a name with a function but not with a constant.
void add_names(Context& cx, ModuleId module) {
  const Visit visit(cx, module);
  cx.namespaces[module].has_lost_names = cx.program.modules[module].syntax.has_lost_names;
  std::vector<const ast::Variables*> variables;
  for (const ast::StmtId id : cx.program.modules[module].statements) {
    const ast::Stmt& statement = cx.tree[id];
    if (const auto* type = statement.as<const ast::TypeDecl*>()) {
      add_type_symbol(cx, (*type)->name, (*type)->is_broken ? Entity{Broken{}} : add_type(cx, id, **type),
                      (*type)->visibility);
    } else if (const auto* aliases = statement.as<ast::Aliases>()) {
      add_aliases(cx, id, *aliases);
    } else if (const auto* function = statement.as<ast::FunctionDecl>()) {
      add_free_function(cx, function->function);
    } else if (const auto* bindings = statement.as<ast::Variables>()) {
      bindings->keyword == Keyword::kConst ? add_top_level_bindings(cx, *bindings) : variables.push_back(bindings);
    }
  }
  for (const ast::Variables* bindings : variables) add_top_level_bindings(cx, *bindings);
}

void collect_names(const ast::Tree& tree, ast::PatternId id, std::vector<ast::PatternId>& names) {
  const ast::Pattern& pattern = tree[id];
  if (const auto* name = pattern.as<ast::NamePattern>(); name != nullptr && name->name != words().discard)
    names.push_back(id);
  ast::List<ast::PatternId> parts;
  if (const auto* tuple = pattern.as<ast::TuplePattern>()) parts = tuple->elements;
  if (const auto* variant = pattern.as<ast::CasePattern>()) parts = variant->payloads;
  for (const ast::PatternId part : parts) collect_names(tree, part, names);
}

Span span_of(const ast::Tree& tree, const ast::Variables& statement, const ast::Binding& binding) {
  Span span = tree[binding.pattern].span;
  if (binding.value) span.end = tree[binding.value].span.end;
  if (!statement.else_block.empty()) span.end = tree[statement.else_block.back()].span.end;
  return span;
}

// The names of a pattern get their values together, so each depends on one nameless constant.
VariableId constant_for(Context& cx, const ast::Binding& binding, const std::vector<VariableId>& names) {
  if (const VariableId named = variable_of(cx.program.pattern_meaning[binding.pattern])) return named;
  const ast::Name nameless{words().discard, cx.tree[binding.pattern].span};
  const VariableId whole = add_variable(cx, nameless, Variable::Kind::kConst, kVoidType);
  cx.program.variables[whole].is_top_level = true;
  cx.program.variables[whole].pattern_binding = &binding;
  for (const VariableId part : names) cx.dependencies.emplace_back(part, whole);
  return whole;
}

template <class Key, class Items>
std::vector<Key> ids_from(Key first, const Items& store) {
  std::vector<Key> ids;
  for (; first.index < store.size(); first.index++) ids.push_back(first);
  return ids;
}

}  // namespace

Variable::Kind variable_kind(Keyword keyword) {
  if (keyword == Keyword::kConst) return Variable::Kind::kConst;
  return keyword == Keyword::kLet ? Variable::Kind::kLet : Variable::Kind::kVar;
}

std::vector<VariableId> add_global(Context& cx, const ast::Variables& statement, const ast::Binding& binding) {
  const GlobalId global =
      cx.globals.add({cx.here.module, cx.here.owner, &statement, &binding, span_of(cx.tree, statement, binding)});
  cx.global_of.set(binding.pattern, global);
  std::vector<ast::PatternId> patterns;
  collect_names(cx.tree, binding.pattern, patterns);
  std::vector<VariableId> added;
  for (const ast::PatternId pattern : patterns) {
    const NameId name = cx.tree[pattern].as<ast::NamePattern>()->name;
    if (statement.has_else && constant_named(cx, name) != nullptr) continue;
    const VariableId id = add_variable(cx, {name, cx.tree[pattern].span}, variable_kind(statement.keyword), {});
    Variable& variable = cx.program.variables[id];
    variable.is_top_level = true;
    if (variable.kind == Variable::Kind::kConst && pattern == binding.pattern) variable.initialiser = binding.value;
    cx.facts.at(id).global = global;
    cx.program.pattern_meaning.set(pattern, VariableRef{id});
    added.push_back(id);
  }
  if (statement.keyword == Keyword::kConst) cx.globals[global].constant = constant_for(cx, binding, added);
  return added;
}

void declare_new_modules(Context& cx, ModuleId first) {
  Program& program = cx.program;
  const TypeDeclId first_type{program.type_decls.size()};
  const FunctionId first_function{program.functions.size()};
  const AliasId first_alias{cx.aliases.size()};
  const std::vector<ModuleId> modules = ids_from(first, program.modules);
  for (const ModuleId module : modules) add_names(cx, module);
  if (cx.prelude.empty()) fill_prelude(cx);
  for (const ModuleId module : std::views::reverse(modules)) resolve_imports(cx, module);

  const std::vector<TypeDeclId> types = ids_from(first_type, program.type_decls);
  for (const TypeDeclId type : types) resolve_parents(cx, type);
  check_parent_cycles(cx, first_type);
  for (const AliasId alias : ids_from(first_alias, cx.aliases)) resolve_alias(cx, alias, {});
  for (const TypeDeclId type : types) resolve_members(cx, type);
  for (const FunctionId id : ids_from(first_function, program.functions)) {
    const Visit visit(cx, program.functions[id].module, program.functions[id].owner);
    resolve_signature(cx, id);
  }
  check_struct_sizes(cx, first_type);
  for (const TypeDeclId type : types) {
    if (cx.is_library(program.type_decls[type].module)) check_field_defaults(cx, type);
  }
}

}  // namespace mic::check
