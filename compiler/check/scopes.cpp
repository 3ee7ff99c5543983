// What a name stands for where the checker stands: scopes, shadowing and captures.
#include <algorithm>

#include "check/bodies.h"
#include "check/gpu.h"

namespace mic::check {
namespace {

using Kind = Variable::Kind;
constexpr uint32_t kNoLocal = UINT32_MAX;

bool is_type(const Entity& entity) {
  return std::holds_alternative<TypeDeclId>(entity) || std::holds_alternative<AliasId>(entity) ||
         std::holds_alternative<Broken>(entity);
}

uint32_t newest_local(const Context& cx, NameId name) {
  const auto found = cx.here.newest_local.find(name);
  return found != cx.here.newest_local.end() ? found->second : kNoLocal;
}

Entity find_generic(const Context& cx, NameId name) {
  const auto& generics = cx.here.generics;
  const auto found = std::find_if(generics.rbegin(), generics.rend(),
                                  [&](GenericId generic) { return cx.program.generics[generic].name == name; });
  return found != generics.rend() ? Entity{*found} : Entity{};
}

Entity find_runtime_member(const Context& cx, NameId name) {
  if (!cx.here.owner) return {};
  const auto& members = cx.program.type_decls[cx.here.owner].member_named;
  const auto found = members.find(name);
  if (found == members.end() || found->second.kind != Member::Kind::kRuntimeFunction) return {};
  return FunctionId{found->second.index};
}

// The latest one that is declared before `at`. Functions also see one that comes later.
VariableId find_top_level_variable(const Context& cx, NameId name, Span at) {
  const auto& variables = cx.namespaces[cx.here.module].variables;
  const auto found = variables.find(name);
  if (found == variables.end()) return {};
  const auto later = std::ranges::partition_point(
      found->second, [&](VariableId variable) { return cx.globals[cx.facts[variable].global].span.end <= at.begin; });
  if (later != found->second.begin()) return *(later - 1);
  return cx.here.is_script ? VariableId{} : *later;
}

Entity find_own(const Context& cx, NameId name, Span at) {
  const VariableId variable = find_top_level_variable(cx, name, at);
  if (variable && cx.here.is_script) return variable;
  const auto& symbols = cx.namespaces[cx.here.module].symbols;
  const auto found = symbols.find(name);
  if (found == symbols.end()) return {};
  const auto* declared = std::get_if<VariableId>(&found->second.entity);
  if (declared == nullptr || cx.program.variables[*declared].kind == Kind::kConst) return found->second.entity;
  return variable ? Entity{variable} : Entity{};
}

Entity find_imported(Context& cx, NameId name, bool (*accept)(const Entity&)) {
  const Namespace& names = cx.namespaces[cx.here.module];
  for (const auto* table : {&names.imported, &names.shown}) {
    const auto found = table->find(name);
    if (found == table->end() || !accept(found->second.entity)) continue;
    cx.imports[found->second.import].is_used = true;
    return found->second.entity;
  }
  for (const auto* table : {&cx.prelude, &cx.prelude_types}) {
    const auto found = table->find(name);
    if (found != table->end() && accept(found->second)) return found->second;
  }
  return find_gpu_type(cx, name);
}

Text keyword_of(const Variable& variable) { return variable.kind == Kind::kConst ? "constant" : "variable"; }

bool may_redeclare(const Variable& added, const Variable& earlier) {
  return added.kind == Kind::kLet &&
         (earlier.kind == Kind::kLet || (earlier.kind == Kind::kParameter && !earlier.is_out));
}

void capture(Context& cx, VariableId variable) {
  const FunctionId owner = cx.program.variables[variable].owner;
  for (auto frame = cx.here.frames.rbegin(); frame->function && frame->function != owner; ++frame) {
    Function& function = cx.program.functions[frame->function];
    if (function.variable == variable || !frame->captured.insert(variable).second) return;
    function.captures.push_back(variable);
  }
}

}  // namespace

const Words& words() {
  static const Words all;
  return all;
}

Visit::Visit(Context& cx, ModuleId module, TypeDeclId owner) : cx_(cx), outer_(std::exchange(cx.here, {})) {
  cx.here.module = module;
  cx.here.owner = owner;
  if (!owner) return;
  const TypeDecl& declaration = cx.program.type_decls[owner];
  cx.here.generics = declaration.generics;
  if (declaration.self) cx.here.generics.push_back(declaration.self);
}

Scope::Scope(Context& cx) : cx_(cx), generic_count_(cx.here.generics.size()) {
  cx.here.scope_starts.push_back(static_cast<uint32_t>(cx.here.locals.size()));
}

Scope::~Scope() {
  Environment& here = cx_.here;
  while (here.locals.size() > here.scope_starts.back()) {
    here.newest_local[here.locals.back().name] = here.locals.back().hidden;
    here.locals.pop_back();
  }
  here.scope_starts.pop_back();
  here.generics.resize(generic_count_);
}

Entity find_local(const Context& cx, NameId name) {
  const uint32_t local = newest_local(cx, name);
  return local != kNoLocal ? cx.here.locals[local].entity : Entity{};
}

Entity find_name(Context& cx, NameId name, Span at) {
  if (const Entity local = find_local(cx, name); is_found(local)) return local;
  if (const Entity generic = find_generic(cx, name); is_found(generic)) return generic;
  if (const Entity function = find_runtime_member(cx, name); is_found(function)) return function;
  if (const Entity own = find_own(cx, name, at); is_found(own)) return own;
  return find_imported(cx, name, is_found);
}

Entity find_type_name(Context& cx, NameId name) {
  if (const Entity generic = find_generic(cx, name); is_found(generic)) return generic;
  const auto& symbols = cx.namespaces[cx.here.module].symbols;
  const auto own = symbols.find(name);
  if (own != symbols.end() && is_type(own->second.entity)) return own->second.entity;
  return find_imported(cx, name, is_type);
}

TypeId primitive_named(NameId name) {
  static const HashMap<NameId, TypeId> primitives = [] {
    HashMap<NameId, TypeId> all;
    for (TypeId type = kVoidType; !primitive_name(type).empty(); type.index++) all[intern(primitive_name(type))] = type;
    return all;
  }();
  const auto found = primitives.find(name);
  return found != primitives.end() ? found->second : TypeId{};
}

bool refuse_case_name(Context& cx, ast::Name name) {
  const Words& word = words();
  if (name.id != word.some && name.id != word.none && name.id != word.ok && name.id != word.err) return false;
  cx.report(name.span, kReservedName, name.id);
  return true;
}

void check_shadowing(Context& cx, const Variable& added, const Variable& earlier, bool in_same_scope) {
  if (in_same_scope) {
    if (may_redeclare(added, earlier)) return;
    Diagnostic& error = cx.report(added.span, kRedeclared, added.name).note(earlier.span, kFirstDeclared);
    if (earlier.is_assignable) error.help(kAssignInstead);
  } else if (added.kind == Kind::kConst ? earlier.kind != Kind::kFunction : earlier.kind == Kind::kConst) {
    cx.report(added.span, kForbiddenShadowing, keyword_of(added), added.name, keyword_of(earlier))
        .note(earlier.span, kDeclaredHere, earlier.name);
  }
}

VariableId add_variable(Context& cx, ast::Name name, Kind kind, TypeId type) {
  return cx.program.variables.add({.name = name.id,
                                   .span = name.span,
                                   .type = type,
                                   .kind = kind,
                                   .module = cx.here.module,
                                   .owner = cx.frame().function,
                                   .is_assignable = kind == Kind::kVar});
}

void declare_local(Context& cx, NameId name, Entity entity) {
  cx.here.locals.push_back({name, entity, newest_local(cx, name)});
  cx.here.newest_local[name] = static_cast<uint32_t>(cx.here.locals.size() - 1);
}

void declare_variable(Context& cx, VariableId variable) {
  const Variable& added = cx.program.variables[variable];
  if (added.name == words().discard || refuse_case_name(cx, {added.name, added.span})) return;
  const bool has_keyword = added.kind == Kind::kLet || added.kind == Kind::kVar || added.kind == Kind::kConst ||
                           added.kind == Kind::kFunction;
  if (has_keyword) {
    const uint32_t local = newest_local(cx, added.name);
    const Entity hidden = local != kNoLocal ? cx.here.locals[local].entity : find_own(cx, added.name, added.span);
    if (const auto* earlier = std::get_if<VariableId>(&hidden)) {
      const bool in_same_scope = local != kNoLocal && local >= cx.here.scope_starts.back();
      check_shadowing(cx, added, cx.program.variables[*earlier], in_same_scope);
    }
  }
  declare_local(cx, added.name, variable);
}

void note_use(Context& cx, VariableId variable, Span at) {
  uint32_t& last_use = cx.facts.at(variable).last_use;
  last_use = std::max(last_use, at.begin);
}

TypeId use_variable(Context& cx, VariableId id, Span at) {
  Variable& variable = cx.program.variables[id];
  note_use(cx, id, at);
  if (!variable.is_top_level) {
    capture(cx, id);
    return variable.type;
  }
  const GlobalId global = cx.facts[id].global;
  if (cx.globals[global].progress == Progress::kStarted && (!variable.type || variable.kind == Kind::kConst)) {
    cx.report(at, kDefinitionCycle, keyword_of(variable), variable.name)
        .note(variable.span, kDeclaredHere, variable.name);
    return kErrorType;
  }
  check_global(cx, global);
  const bool is_own_script = cx.here.is_script && variable.module == cx.here.module;
  if (cx.here.is_script && variable.kind != Kind::kConst) capture(cx, id);
  if (!is_own_script || (variable.kind == Kind::kConst && cx.frame().function)) variable.is_shared = true;
  if (variable.kind == Kind::kConst) {
    note_dependency(cx, id, variable.module);
  } else if (std::holds_alternative<VariableId>(cx.here.dependent) && !cx.frame().function &&
             variable.module == cx.here.module) {
    cx.report(at, kConstantReadsVariable, variable.name).help(kUseLet);
  }
  return variable.type ? variable.type : kErrorType;
}

void add_default_captures(Context& cx, FunctionId id) {
  Function& function = cx.program.functions[id];
  const bool is_top_level = !function.enclosing && cx.here.scope_starts.size() == 1;
  for (const VariableId original : function.captures) {
    const Variable& variable = cx.program.variables[original];
    const VariableId copy = cx.program.variables.add({.name = variable.name,
                                                      .span = variable.span,
                                                      .type = variable.type,
                                                      .module = function.module,
                                                      .owner = function.enclosing,
                                                      .is_top_level = is_top_level,
                                                      .is_shared = is_top_level});
    note_use(cx, copy, function.span);
    function.default_captures.push_back({original, copy});
  }
}

void declare_default_captures(Context& cx, FunctionId function) {
  for (const auto& [original, copy] : cx.program.functions[function].default_captures) declare_local(cx, {}, copy);
}

void use_default_captures(Context& cx, FunctionId function, Span call) {
  for (const auto& [original, copy] : cx.program.functions[function].default_captures) {
    if (cx.program.variables[copy].is_top_level) continue;
    if (std::ranges::count(cx.here.locals, Entity{copy}, &Local::entity) == 0)
      return void(cx.report(call, kUnsupported, "a default value that uses a variable whose scope has ended"));
    capture(cx, copy);
  }
}

bool is_captured_by(const Context& cx, FunctionId function, VariableId variable) {
  if (!function) return false;
  const auto& captures = cx.program.functions[function].captures;
  return std::ranges::find(captures, variable) != captures.end();
}

}  // namespace mic::check
