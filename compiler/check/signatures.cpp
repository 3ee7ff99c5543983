// The headers of functions, methods and lambdas.
#include <algorithm>

#include "check/declare.h"

namespace mic::check {
namespace {

using Kind = Function::Kind;

std::span<const GenericId> own_generics(const Function& function) {
  return std::span(function.generics).last(function.own_generic_count);
}

TypeId self_type(Context& cx) {
  const GenericId self = cx.program.type_decls[cx.here.owner].self;
  return self ? cx.types.generic(self) : declared_type(cx.program, cx.here.owner);
}

VariableId add_parameter(Context& cx, FunctionId function, ast::Name name, Variable::Kind kind, TypeId type,
                         bool is_out) {
  const VariableId id = add_variable(cx, name, kind, type);
  Variable& variable = cx.program.variables[id];
  variable.owner = function;
  variable.is_out = is_out;
  variable.is_assignable = is_out;
  return id;
}

void declare_self(Context& cx, FunctionId id) {
  Function& function = cx.program.functions[id];
  const auto written = cx.syntax_of(id).parameters;
  const ast::Parameter* self = !written.empty() && written[0].name.id == words().self ? written.data() : nullptr;
  const TypeId type = self_type(cx);
  const bool is_out = self != nullptr && self->is_out;
  function.self = add_parameter(cx, id, {words().self, self != nullptr ? self->name.span : function.span},
                                Variable::Kind::kSelf, type, is_out && cx.in_library());
  if (self == nullptr) return;
  const TypeId given = self->type ? resolve_type(cx, self->type) : type;
  const bool is_own_type = given == kErrorType || given == type || given == declared_type(cx.program, cx.here.owner);
  if (!is_own_type || self->default_value || self->guard || (is_out && !cx.in_library())) {
    cx.report(self->name.span, kMisplacedSelf);
  }
}

void declare_parameters(Context& cx, FunctionId id) {
  Function& function = cx.program.functions[id];
  HashMap<NameId, Span> seen;
  for (const ast::Parameter& parameter : written_parameters(cx, id)) {
    const ast::Name name = parameter.name;
    const auto [earlier, is_new] = seen.try_emplace(name.id, name.span);
    if (!is_new && name.id != words().discard) {
      cx.report(name.span, kDeclaredTwice, name.id).note(earlier->second, kFirstDeclared);
    }
    const bool is_in_type = function.kind == Kind::kMethod || function.kind == Kind::kStatic;
    if (name.id == words().self && (is_in_type || !parameter.type)) cx.report(name.span, kMisplacedSelf);
    const TypeId type = parameter.type ? resolve_type(cx, parameter.type) : kErrorType;
    function.parameters.push_back(add_parameter(cx, id, name, Variable::Kind::kParameter, type, parameter.is_out));
    if (parameter.residency == ast::Residency::kGpu && !function.is_kernel)
      cx.program.variables[function.parameters.back()].memory = Variable::Memory::kResident;
  }
}

void check_special_method(Context& cx, FunctionId id) {
  const Function& function = cx.program.functions[id];
  const TypeDecl& owner = cx.program.type_decls[function.owner];
  const bool is_plain =
      function.kind == Kind::kMethod && (function.result == kVoidType || function.result == kErrorType);
  if (id == owner.init && !is_plain) cx.report(function.span, kBadInit);
  if (id == owner.drop && (!is_plain || !function.parameters.empty() || function.own_generic_count != 0)) {
    cx.report(function.span, kBadDrop);
  }
}

}  // namespace

FunctionId add_function(Context& cx, ast::FunctionId syntax_id, Kind kind) {
  const ast::Function& syntax = cx.tree[syntax_id];
  const Scope scope(cx);
  const std::vector<GenericId> own = declare_generics(cx, syntax.generics);
  const bool is_member = kind == Kind::kMethod || kind == Kind::kStatic;
  const bool is_inner = kind == Kind::kLambda || kind == Kind::kNested;
  const FunctionId id = cx.program.functions.add({.kind = kind,
                                                  .name = syntax.name.id,
                                                  .span = syntax.name.id ? syntax.name.span : syntax.span,
                                                  .module = cx.here.module,
                                                  .owner = is_member ? cx.here.owner : TypeDeclId{},
                                                  .enclosing = is_inner ? cx.frame().function : FunctionId{},
                                                  .syntax = syntax_id,
                                                  .generics = kind == Kind::kFree ? own : cx.here.generics,
                                                  .own_generic_count = static_cast<uint32_t>(own.size()),
                                                  .result = kErrorType,
                                                  .is_pure = find_attribute(syntax.attributes, "pure") != nullptr});
  cx.program.function_of.set(syntax_id, id);
  check_attributes(
      cx, syntax.attributes,
      syntax.linkage == ast::Function::Linkage::kRuntime ? AttributeSite::kRuntimeFunction : AttributeSite::kFunction);
  cx.program.functions[id].is_kernel = syntax.is_gpu;
  return id;
}

ast::List<ast::Parameter> written_parameters(const Context& cx, FunctionId function) {
  const auto written = cx.syntax_of(function).parameters;
  const bool has_self =
      cx.program.functions[function].kind == Kind::kMethod && !written.empty() && written[0].name.id == words().self;
  return written.subspan(has_self ? 1 : 0);
}

void enter_generics(Context& cx, FunctionId function) {
  const auto own = own_generics(cx.program.functions[function]);
  cx.here.generics.insert(cx.here.generics.end(), own.begin(), own.end());
}

void resolve_signature(Context& cx, FunctionId id) {
  Function& function = cx.program.functions[id];
  const ast::Function& syntax = cx.syntax_of(id);
  const Scope scope(cx);
  enter_generics(cx, id);
  resolve_bounds(cx, own_generics(function), syntax.generics);
  if (function.kind == Kind::kMethod) declare_self(cx, id);
  declare_parameters(cx, id);
  function.result = syntax.result ? resolve_type(cx, syntax.result) : kVoidType;
  if (function.owner) check_special_method(cx, id);
}

TypeId type_of_function(Context& cx, FunctionId id, bool keeps_generics) {
  constexpr size_t kOutMarks = 63;
  const Function& function = cx.program.functions[id];
  Labels labels{.function = id};
  if (keeps_generics) labels.generics.assign(own_generics(function).begin(), own_generics(function).end());
  std::vector<TypeId> parameters;
  int64_t out_mask = 0;
  for (const VariableId parameter : function.parameters) {
    const Variable& variable = cx.program.variables[parameter];
    if (variable.is_out && parameters.size() >= kOutMarks) {
      cx.report(variable.span, kUnsupported, "a function value with an 'out' parameter after its 63rd");
    } else if (variable.is_out) {
      out_mask |= int64_t{1} << parameters.size();
    }
    parameters.push_back(variable.type);
    labels.names.push_back(variable.name);
  }
  return function_type(cx, cx.types.function(parameters, function.result), out_mask, std::move(labels));
}

std::string show_signature(Context& cx, const Callee& callee) {
  const Function& function = cx.program.functions[callee.function];
  std::string generics;
  for (const GenericId generic : own_generics(function)) {
    generics += fmt::format("{}{}", generics.empty() ? "<" : ", ", cx.program.generics[generic].name);
  }
  std::string parameters;
  for (const VariableId id : function.parameters) {
    const Variable& parameter = cx.program.variables[id];
    parameters += fmt::format("{}{} {}{}", parameters.empty() ? "" : ", ", parameter.name,
                              parameter.is_out ? "out " : "", cx.show(callee_type(cx.program, callee, parameter.type)));
  }
  const TypeId result = callee_type(cx.program, callee, function.result);
  return fmt::format("fn {}{}{}({}){}", function.name, generics, generics.empty() ? "" : ">", parameters,
                     result == kVoidType ? "" : " " + cx.show(result));
}

}  // namespace mic::check
