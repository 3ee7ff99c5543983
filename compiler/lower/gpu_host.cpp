// The host's side of GPU code: resident variables, transfers and launches.
//
// A resident Array or List is a DeviceBuffer of the library. Any other resident value stays in the host's memory, since
// a kernel only ever gets a copy of it.
#include <algorithm>

#include "check/gpu_facts.h"
#include "lower/lowerer.h"

namespace mic::lower {

using Memory = check::Variable::Memory;

TypeId storage_type(check::Program& checked, check::FunctionId function, VariableId variable, TypeId type) {
  const bool is_buffer = check::is_resident(checked, function, variable) && check::is_buffer_type(checked, type);
  if (!is_buffer || (function && checked.functions[function].is_kernel)) return type;
  return check::library_type(checked, "DeviceBuffer", {checked.types[type].arguments[0]});
}

VariableId Lowerer::resident(ast::ExprId expr) {
  return is_kernel() ? VariableId{} : check::resident_named(checked_, build_.function().source, expr);
}

bool Lowerer::is_device_buffer(Operand value) {
  return check::is_library_type(checked_, build_.type_of(value), "DeviceBuffer");
}

Operand Lowerer::call_buffers(std::string_view name, TypeId result, std::vector<TypeId> type_arguments,
                              mir::Operands arguments) {
  const check::FunctionId function = bodies_.checker_.library_function(check::kGpuBuffersModule, name);
  const uint32_t target = build_.target({.callee = {function, std::move(type_arguments)}});
  return finish_call({.op = Op::kCallTarget, .operands = std::move(arguments), .index = target}, {}, result);
}

void Lowerer::call_gpu_runtime(std::string_view name, mir::Operands arguments) {
  build_.add({.op = Op::kCallRuntime, .operands = std::move(arguments), .index = intern(name).index});
}

Operand Lowerer::memory_of(Operand buffer) {
  const TypeId pointer = check::primitive(check::TypeKind::kRawPtr);
  return build_.read({buffer, {mir::object_step(pointer, build_.type_of(buffer), 0)}});
}

Operand Lowerer::lower_gpu_expr(ast::ExprId id) {
  if (!checked_.has_gpu_code) return {};
  if (const Operand value = lower_device_expr(id)) return value;
  if (const VariableId variable = resident(id)) {
    const Operand value = build_.read({root_of(variable)});
    return stays_resident_.contains(id) ? value : read_back(variable, value);
  }
  if (const auto* assign = tree_[id].as<ast::Assign>(); assign != nullptr && resident(assign->target))
    return assign_resident(*assign);
  const auto* wait = tree_[id].as<ast::Unary>();
  if (wait != nullptr && wait->op == ast::UnaryOp::kAwait &&
      check::is_launch(checked_, check::call_at(checked_, wait->operand))) {
    lower_launch(*check::call_at(checked_, wait->operand));
    // The other tasks have a turn while the device works.
    if (checked_.has_spawn) lower_await(build_.compute(type_of(wait->operand), {.op = Op::kZero}), check::kVoidType);
    call_gpu_runtime("mi_gpu_wait", {});
    return nothing();
  }
  const check::Call* call = check::call_at(checked_, id);
  return call != nullptr ? lower_gpu_call(id, *call) : Operand{};
}

Operand Lowerer::lower_gpu_call(ast::ExprId id, const check::Call& call) {
  if (check::is_launch(checked_, &call)) {
    lower_launch(call);
    call_gpu_runtime("mi_gpu_wait", {});
    return build_.compute(type_of(id), {.op = Op::kZero});
  }
  if (resident(call.receiver)) return call_on_resident(id, call);
  if (std::ranges::none_of(call.arguments, [&](ast::ExprId one) { return static_cast<bool>(resident(one)); }))
    return {};
  stays_resident_.insert(call.arguments.begin(), call.arguments.end());
  check::Call chosen = call;
  const auto variant = checked_.variant_of.find(check::site_key(build_.function().source, id));
  if (variant != checked_.variant_of.end()) chosen.callee.function = variant->second;
  const Operand result = call_function(chosen, type_of(id));
  hold(result);
  return result;
}

Operand Lowerer::call_on_resident(ast::ExprId id, const check::Call& call) {
  const Operand buffer = build_.read({root_of(resident(call.receiver))});
  const std::string_view name = check::library_callee(checked_, &call);
  if (name == "length") return build_.call_method(check::kIntType, build_.type_of(buffer), name, {buffer});
  const TypeId element = argument_of(build_.type_of(buffer));
  if (name == "slice") {
    const ast::Range& range = *tree_[call.arguments[0]].as<ast::Range>();
    const Operand start = to_index(lower_expr(range.start));
    Operand end = to_index(lower_expr(range.end));
    if (range.inclusive) end = build_.binary(check::kIntType, ast::BinaryOp::kAdd, end, integer(1));
    return call_buffers("read_slice", type_of(id), {element}, {buffer, start, end});
  }
  const Operand init = lower_expr(call.arguments[0]);
  const TypeId how = checked_.types.value(static_cast<int64_t>(*check::reduction_of(checked_, call.arguments[1])));
  call_gpu_runtime("mi_gpu_begin_reduction", {memory_of(buffer)});
  const Operand result = call_buffers("reduce_buffer", element, {element, how}, {buffer, init});
  call_gpu_runtime("mi_gpu_end_reduction", {});
  if (!stays_resident_.contains(id)) call_gpu_runtime("mi_gpu_note_readback", {});
  return build_.copy(type_of(id), result);
}

Operand Lowerer::read_back(VariableId id, Operand value) {
  const check::Variable& variable = checked_.variables[id];
  if (variable.holds_reduction) call_gpu_runtime("mi_gpu_note_readback", {});
  if (!is_device_buffer(value)) return copy_object(value);
  const TypeId type = here(variable.type);
  const check::TypeList arguments = checked_.types[type].arguments;
  return call_buffers(known(type) == Known::kArray ? "read_array" : "read_list", type,
                      {arguments.begin(), arguments.end()}, {value});
}

// Values copy themselves, but an object would stay shared between the host and the device.
Operand Lowerer::copy_object(Operand value) {
  const TypeId type = build_.type_of(value);
  const auto holds_object = [&](const auto& self, TypeId whole) -> bool {
    return check::is_object(checked_, whole) ||
           std::ranges::any_of(checked_.types[whole].arguments, [&](TypeId part) { return self(self, part); });
  };
  if (!holds_object(holds_object, type)) return value;
  const auto extends_it = [&](const check::TypeDecl& other) {
    return other.parent && check::declaration_of(checked_, other.parent) == check::declaration_of(checked_, type);
  };
  if (!check::is_object(checked_, type) || std::ranges::any_of(checked_.type_decls.values(), extends_it) ||
      std::ranges::count(open_copies_, type) != 0) {
    return unsupported("a resident collection of objects, or object of a class that is extended or holds itself,");
  }
  open_copies_.push_back(type);
  mir::Statement made{.op = Op::kNew};
  for (const TypeId part : class_chain(checked_, type)) {
    const std::vector<check::Field>& fields = check::declaration_of(checked_, part)->fields;
    for (uint32_t at = 0; at < fields.size(); at++) {
      const mir::Step field = mir::object_step(check::member_type(checked_, part, fields[at].type), part, at);
      made.operands.push_back(copy_object(build_.read({value, {field}})));
    }
  }
  open_copies_.pop_back();
  return build_.compute(type, std::move(made));
}

Operand Lowerer::assign_resident(const ast::Assign& assign) {
  const Operand root = root_of(resident(assign.target));
  if (assign.is_compound) {
    stays_resident_.insert(assign.target);
    return {};
  }
  stays_resident_.insert(assign.value);
  const Operand value = lower_expr(assign.value);
  if (!is_device_buffer(root)) {
    const Operand copy = build_.copy(build_.type_of(root), copy_object(value));
    const bool is_local = root.local() && !build_.function().locals[root.local()].is_reference;
    is_local ? build_.assign(root.local(), copy) : build_.write({root}, copy);
    return copy;
  }
  const TypeId type = type_of(assign.target);
  if (is_device_buffer(value)) {
    call_buffers("copy_into", check::kVoidType, {argument_of(type)}, {build_.read({root}), value});
    return program_.vacant(check::kVoidType);
  }
  call_buffers("upload", check::kVoidType, {argument_of(type), type}, {build_.read({root}), value});
  return value;
}

bool Lowerer::lower_gpu_binding(const ast::Binding& binding) {
  if (!checked_.has_gpu_code) return false;
  const VariableId id = check::variable_bound(checked_, binding.pattern);
  if (is_kernel()) return id && name_buffer(id, binding.value);
  if (const check::Call* call = check::call_at(checked_, binding.value); check::is_kernel_call(checked_, call)) {
    held_kernels_[id] = bind_kernel(*call);
    return true;
  }
  if (!id || checked_.variables[id].memory != Memory::kResident) return false;
  const Operand root = declare(id);
  if (root.global()) program_.globals[root.global()].type = storage_type(checked_, {}, id, checked_.variables[id].type);
  if (!binding.value && !is_device_buffer(root)) return false;
  in_scope([&] { initialise(root, resident_value(binding.value, here(checked_.variables[id].type), root)); });
  hold(root);
  return true;
}

Operand Lowerer::resident_value(ast::ExprId expr, TypeId type, Operand root) {
  stays_resident_.insert(expr);
  if (const VariableId source = resident(expr)) return take_resident(source, expr);
  if (!is_device_buffer(root)) return copy_object(lower_expr(expr));
  const TypeId storage = build_.type_of(root);
  const TypeId element = argument_of(type);
  const check::Call* call = check::call_at(checked_, expr);
  if (check::library_callee(checked_, call) == "zeroed_list")
    return call_buffers("zeroed_buffer", storage, {element}, {lower_expr(call->arguments[0])});
  const bool is_zero =
      !expr || (call != nullptr && call->kind == check::Call::Kind::kCollection && call->arguments.empty());
  if (!is_zero) return call_buffers("buffer_of", storage, {element, type}, {lower_expr(expr)});
  build_.function().zero_uses.push_back({type, build_.span});
  const Operand length =
      known(type) == Known::kList
          ? integer(0)
          : build_.compute(check::kIntType, {.op = Op::kValueOf, .index = argument_of(type, 1).index});
  return call_buffers("zeroed_buffer", storage, {element}, {length});
}

// What the function does not own cannot be moved, so it is copied on the device.
Operand Lowerer::take_resident(VariableId source, ast::ExprId name) {
  const check::Variable& variable = checked_.variables[source];
  const Operand value = lower_expr(name);
  const check::FunctionId function = build_.function().source;
  const bool is_own = function ? variable.owner && checked_.functions[variable.owner].syntax == function_->syntax
                               : variable.module == checked_.entry;
  if (!is_own || variable.kind == check::Variable::Kind::kParameter) {
    if (!is_device_buffer(value)) return copy_object(value);
    return call_buffers("copy_of", build_.type_of(value), {argument_of(build_.type_of(value))}, {value});
  }
  const Span outer = std::exchange(build_.span, tree_[name].span);
  build_.add(
      {.op = Op::kUnset, .places = {{root_of(source)}}, .index = static_cast<uint32_t>(mir::UnsetCause::kMoved)});
  build_.span = outer;
  return value;
}

bool Lowerer::lower_gpu_statement(ast::StmtId id) {
  if (!checked_.has_gpu_code) return false;
  const ast::Stmt& statement = tree_[id];
  if (const auto* value = statement.as<ast::ExprStmt>()) {
    const check::Call* call = check::call_at(checked_, value->value);
    if (check::is_kernel_call(checked_, call)) in_scope([&] { bind_kernel(*call); });
    if (check::is_launch(checked_, call)) in_scope([&] { lower_launch(*call); });
    return check::is_kernel_call(checked_, call) || check::is_launch(checked_, call);
  }
  const auto kernel = checked_.kernel_of.find(check::site_key(build_.function().source, id));
  if (kernel != checked_.kernel_of.end()) in_scope([&] { launch_forall(kernel->second, check::as_forall(statement)); });
  return kernel != checked_.kernel_of.end();
}

// A pass that has no kernel waits for resident arguments, and this copy of its function is never called.
void Lowerer::lower_frame(const ast::GpuFrame& frame) {
  if (!frame.iterable) lower_block(frame.body, {});
}

void Lowerer::launch_forall(check::FunctionId kernel, const ast::Forall& loop) {
  mir::Operands sizes;
  for (const ast::ExprId iterable : loop.iterables) {
    const ast::Range& range = *tree_[iterable].as<ast::Range>();
    sizes.insert(sizes.end(), {to_index(lower_expr(range.start)), to_index(lower_expr(range.end)),
                               program_.boolean(range.inclusive)});
  }
  BoundKernel bound{.callee = {kernel}};
  for (const check::GenericId generic : checked_.functions[kernel].generics)
    bound.callee.type_arguments.push_back(here(checked_.types.generic(generic)));
  launch(bound, std::move(sizes));
  if (!loop.body.empty()) skip_comments_before({tree_[loop.body.back()].span.end, tree_[loop.body.back()].span.end});
}

Lowerer::BoundKernel Lowerer::bind_kernel(const check::Call& call) {
  stays_resident_.insert(call.arguments.begin(), call.arguments.end());
  mir::Statement arguments;
  std::vector<Path> no_paths;
  const check::Callee callee = target_of(call).callee;
  lower_arguments(call, [](size_t) { return false; }, arguments, no_paths);
  fill_defaults(callee, 0, arguments, no_paths);
  for (const Operand argument : arguments.operands) hold(argument);
  return {callee, std::move(arguments.operands)};
}

void Lowerer::lower_launch(const check::Call& call) {
  const check::Call* direct = check::call_at(checked_, call.receiver);
  const BoundKernel bound =
      direct != nullptr ? bind_kernel(*direct) : held_kernels_.at(check::variable_named(checked_, call.receiver));
  mir::Operands sizes;
  for (const ast::ExprId size : call.arguments) {
    const Operand whole = lower_expr(size);
    for (uint32_t axis = 0; axis < 3; axis++)
      sizes.emplace_back(build_.read({whole, {mir::field_step(check::kIntType, axis)}}));
  }
  launch(bound, std::move(sizes));
}

// The operands are the kernel's captures and arguments, a buffer as its memory, and then the sizes.
void Lowerer::launch(const BoundKernel& kernel, mir::Operands sizes) {
  mir::Operands operands;
  for (const VariableId capture : bodies_.captures_of(kernel.callee.function)) {
    if (checked_.variables[capture].memory != Memory::kShared) operands.emplace_back(build_.read({root_of(capture)}));
  }
  operands.insert(operands.end(), kernel.arguments.begin(), kernel.arguments.end());
  for (Operand& operand : operands) {
    if (is_device_buffer(operand)) operand = memory_of(operand);
  }
  operands.insert(operands.end(), sizes.begin(), sizes.end());
  build_.add(
      {.op = Op::kCallTarget, .operands = std::move(operands), .index = build_.target({.callee = kernel.callee})});
}

}  // namespace mic::lower
