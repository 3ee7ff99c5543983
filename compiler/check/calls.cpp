// Calls of functions, methods, variants and function values; and the same things named without a call.
#include <algorithm>

#include "check/gpu.h"
#include "check/signature.h"

namespace mic::check {
namespace {

using Kind = Call::Kind;

Family family_of(const Context& cx, FunctionId function) {
  const auto attributes = cx.syntax_of(function).attributes;
  if (attributes.empty() || !cx.is_library(cx.program.functions[function].module)) return Family::kAny;
  if (find_attribute(attributes, "floats") != nullptr) return Family::kFloats;
  if (find_attribute(attributes, "integers") != nullptr) return Family::kIntegers;
  return find_attribute(attributes, "numbers") != nullptr ? Family::kNumbers : Family::kAny;
}

bool never_returns(const Context& cx, const Function& function) {
  const Text name = text_of(function.name);
  return function.kind == Function::Kind::kFree && cx.is_library(function.module) &&
         (name == "panic" || name == "panic_index" || name == "exit");
}

// False after an error.
bool add_own_generics(Context& cx, Signature& signature, std::span<const GenericId> generics, const Target& target,
                      Span span) {
  std::vector<TypeId> arguments(generics.size(), kUnknownType);
  if (target.type_arguments) {
    if (target.type_arguments->size() != generics.size()) {
      cx.report(span, kTypeArgumentCount, signature.name, counted(generics.size(), "type argument"),
                target.type_arguments->size());
      return false;
    }
    arguments = resolve_type_arguments(cx, *target.type_arguments);
  }
  for (size_t i = 0; i < generics.size(); i++) signature.inference.add(generics[i], arguments[i]);
  return true;
}

std::optional<Signature> function_signature(Context& cx, const Target& target) {
  const Callee& callee = target.call.callee;
  const Function& function = cx.program.functions[callee.function];
  Signature signature{.name = text_of(function.name),
                      .declared = function.span,
                      .slots = parameter_slots(cx, callee.function),
                      .result = function.result,
                      .family = target.type_arguments ? Family::kAny : family_of(cx, callee.function)};
  const size_t given = callee.type_arguments.size();
  for (size_t i = 0; i < given; i++) signature.inference.add(function.generics[i], callee.type_arguments[i]);
  if (function.kind == Function::Kind::kMethod) {
    signature.given_count = given;
    // An enum never changes, so a call may see `Err("no")` as whichever Result its arguments suggest.
    const bool is_enum = cx.program.type_decls[function.owner].kind == TypeDecl::Kind::kEnum;
    signature.inference.fixed_count = is_enum ? 0 : given;
    signature.inference.is_settled.assign(given, true);
  }
  signature.is_reduce = function.owner && cx.is_library(function.module) && signature.name == "reduce";
  if (!add_own_generics(cx, signature, std::span(function.generics).subspan(given), target, target.name.span))
    return std::nullopt;
  return signature;
}

Signature variant_signature(Context& cx, const Target& target) {
  Signature signature = construction_signature(cx, target.type, text_of(target.name.id));
  const Variant& variant = declaration_of(cx.program, target.type)->variants[target.call.variant];
  signature.declared = variant.span;
  signature.may_stay_unknown = true;
  for (const TypeId payload : variant.payloads) signature.slots.push_back({.type = payload});
  return signature;
}

std::optional<Signature> signature_of(Context& cx, const Target& target) {
  const Text name = text_of(target.name.id);
  switch (target.call.kind) {
    case Kind::kVariant: return variant_signature(cx, target);
    case Kind::kDrop: return Signature{.name = name, .result = kVoidType};
    case Kind::kFromInt:
      return Signature{
          .name = name, .slots = {{.type = kIntType}}, .result = known_type(cx.program, Known::kOption, {target.type})};
    default: return function_signature(cx, target);
  }
}

// The parameters that a generic function type was declared with, or stand-ins once its labels are gone.
std::vector<GenericId> generics_of(Context& cx, const Type& function) {
  std::vector<GenericId> generics;
  if (function.labels) generics = cx.labels[function.labels].generics;
  while (generics.size() < function.index) {
    generics.push_back(cx.program.generics.add({.name = intern(fmt::format("T{}", generics.size() + 1))}));
  }
  return generics;
}

FunctionId nested_function_named(const Context& cx, ast::ExprId expr) {
  const VariableId variable = variable_of(cx.program.meaning_of[expr]);
  if (!variable || cx.program.variables[variable].kind != Variable::Kind::kFunction) return {};
  const Type& type = cx.types[cx.program.variables[variable].type];
  return type.labels ? cx.labels[type.labels].function : FunctionId{};
}

// Its result is then the value's type, in terms of the signature's generics. False after an error.
bool start_value_signature(Context& cx, Signature& signature, const Target& target, Span span) {
  const std::vector<GenericId> generics = generics_of(cx, cx.types[target.type]);
  std::vector<TypeId> parameters;
  for (const GenericId generic : generics) parameters.push_back(cx.types.generic(generic));
  signature.result = cx.types.instantiate(target.type, parameters);
  return add_own_generics(cx, signature, generics, target, span);
}

void add_value_slots(Context& cx, Signature& signature, const Type& function) {
  const Labels& labels = function.labels ? cx.labels[function.labels] : Labels{};
  for (size_t i = 0; i < function.parameters().size(); i++) {
    const bool has_default = labels.function && written_parameters(cx, labels.function)[i].default_value;
    signature.slots.push_back(
        {labels.names.empty() ? NameId{} : labels.names[i], function.arguments[i], function.is_out(i), has_default});
  }
  signature.result = function.result();
}

TypeId check_value_call(Context& cx, ast::ExprId expr, const ast::Call& call, const Target& target, TypeId expected) {
  const Span callee_span = cx.tree[call.callee].span;
  const Type& type = cx.types[set_type(cx, call.callee, target.type)];
  if (type.kind != TypeKind::kFunction) {
    if (target.type != kErrorType) {
      Diagnostic& error = cx.report(callee_span, kNotCallable, cx.show(target.type));
      if (cx.types[without_options(cx, target.type)].kind == TypeKind::kFunction) error.help(kUnwrapIt);
    }
    return check_arguments_alone(cx, call);
  }
  const bool is_named = cx.tree[call.callee].is<ast::NameExpr>();
  Signature signature{.name = is_named ? cx.text(callee_span) : "the function"};
  if (!start_value_signature(cx, signature, target, callee_span)) return check_arguments_alone(cx, call);
  add_value_slots(cx, signature, cx.types[signature.result]);
  Call made{.kind = Kind::kValue, .arguments = check_arguments(cx, signature, call, cx.tree[expr].span, expected)};
  made.callee = {type.labels ? cx.labels[type.labels].function : FunctionId{},
                 std::move(signature.inference.arguments)};
  made.is_direct = static_cast<bool>(nested_function_named(cx, call.callee));
  if (made.callee.function && std::ranges::count(made.arguments, ast::ExprId{}) != 0)
    use_default_captures(cx, made.callee.function, cx.tree[expr].span);
  return record_call(cx, expr, std::move(made), signature.result);
}

TypeId check_variant_value(Context& cx, ast::ExprId expr, const Target& target, TypeId expected) {
  Signature signature = variant_signature(cx, target);
  if (!signature.slots.empty()) {
    std::vector<TypeId> payloads;
    for (const Slot& slot : signature.slots) payloads.push_back(slot.type);
    signature.result = cx.types.function(payloads, signature.result);
  }
  cx.program.meaning_of.set(expr, VariantRef{target.call.variant});
  return finish_inference(cx, signature, cx.tree[expr].span, expected);
}

// Where nothing asks for one instance, a generic function stays generic as a value.
TypeId generic_function_value(Context& cx, ast::ExprId expr, Call call) {
  const TypeId type = type_of_function(cx, call.callee.function, true);
  const TypeId given = callee_type(cx.program, call.callee, type);
  for (uint32_t i = 0; i < cx.program.functions[call.callee.function].own_generic_count; i++) {
    call.callee.type_arguments.push_back(cx.types.intern({.kind = TypeKind::kBound, .index = i}));
  }
  cx.program.meaning_of.set(expr, CallRef{cx.program.calls.add(std::move(call))});
  return given;
}

}  // namespace

std::vector<Slot> parameter_slots(Context& cx, FunctionId function) {
  const auto written = written_parameters(cx, function);
  std::vector<Slot> slots;
  slots.reserve(written.size());
  for (const VariableId id : cx.program.functions[function].parameters) {
    const Variable& parameter = cx.program.variables[id];
    slots.push_back(
        {parameter.name, parameter.type, parameter.is_out, static_cast<bool>(written[slots.size()].default_value)});
  }
  return slots;
}

TypeId record_call(Context& cx, ast::ExprId expr, Call call, TypeId type) {
  note_changes(cx, call, cx.tree[expr].span, type);
  cx.program.meaning_of.set(expr, CallRef{cx.program.calls.add(std::move(call))});
  return type;
}

TypeId check_call(Context& cx, ast::ExprId expr, const ast::Call& call, TypeId expected) {
  if (const TypeId slice = check_buffer_slice(cx, expr, call)) return slice;
  Target target = resolve_target(cx, call.callee, true);
  if (target.kind == Target::Kind::kType) return check_construction(cx, expr, call, target, expected);
  if (target.kind == Target::Kind::kModule) target = {.type = value_of(cx, call.callee, target, {})};
  if (target.kind == Target::Kind::kValue) return check_value_call(cx, expr, call, target, expected);
  std::optional<Signature> signature = choose_gpu_instance(cx, call, target) ? signature_of(cx, target) : std::nullopt;
  if (!signature) return check_arguments_alone(cx, call);
  Call& made = target.call;
  made.arguments = check_arguments(cx, *signature, call, cx.tree[expr].span, expected);
  const FunctionId function = made.callee.function;
  if (function) made.callee.type_arguments = std::move(signature->inference.arguments);
  if (function && made.receiver && cx.types[made.receiver_type].has_unknown) {
    const TypeId self = cx.program.variables[cx.program.functions[function].self].type;
    made.receiver_type = refine(cx.program, made.receiver_type, callee_type(cx.program, made.callee, self));
  }
  signature->result = gpu_result(cx, made, signature->result);
  const bool diverges = function && never_returns(cx, cx.program.functions[function]);
  return record_call(cx, expr, std::move(made), diverges ? kNeverType : signature->result);
}

void note_if_function_value(Context& cx, ast::ExprId expr) {
  if (const FunctionId nested = nested_function_named(cx, expr); nested && !cx.in_library())
    cx.function_values.emplace_back(nested, cx.tree[expr].span);
}

TypeId check_function_value(Context& cx, ast::ExprId expr, const Target& target, TypeId expected) {
  const Span span = cx.tree[expr].span;
  if (target.call.kind == Kind::kVariant) return check_variant_value(cx, expr, target, expected);
  const FunctionId function = target.call.callee.function;
  if (!function) {
    cx.report(span, kNotAValue, text_of(target.name.id), "built-in method").help(kCallIt);
    return kErrorType;
  }
  std::optional<Signature> signature = function_signature(cx, target);
  if (!signature) return kErrorType;
  if (!cx.in_library()) cx.function_values.emplace_back(function, span);
  const Type& wanted = cx.types[expected ? without_options(cx, expected) : kUnknownType];
  const bool wants_instance = wanted.kind == TypeKind::kFunction && wanted.index == 0;
  if (!wants_instance && signature->family != Family::kAny) {
    signature->inference.arguments.back() = signature->family == Family::kIntegers ? kIntType : kFloatType;
  } else if (!wants_instance && !target.type_arguments && cx.program.functions[function].own_generic_count != 0) {
    return generic_function_value(cx, expr, target.call);
  }
  signature->result = type_of_function(cx, function, false);
  const TypeId type = finish_inference(cx, *signature, span, expected);
  Call call = target.call;
  call.callee.type_arguments = std::move(signature->inference.arguments);
  cx.program.meaning_of.set(expr, CallRef{cx.program.calls.add(std::move(call))});
  return type;
}

TypeId check_value_instance(Context& cx, ast::ExprId expr, const Target& target) {
  const ast::ExprId base = cx.tree[expr].as<ast::Instantiate>()->base;
  const Span span = cx.tree[base].span;
  Signature signature{.name = cx.text(span)};
  if (!start_value_signature(cx, signature, target, span)) return kErrorType;
  // The defaults stay behind, since they are written in terms of the generics.
  Type type = cx.types[signature.result];
  if (type.labels) type.labels = cx.labels.add({.names = cx.labels[type.labels].names});
  signature.result = cx.types.intern(type);
  const TypeId instance = finish_inference(cx, signature, span, {});
  return record_call(cx, expr, {Kind::kValue, {{}, std::move(signature.inference.arguments)}, base}, instance);
}

}  // namespace mic::check
