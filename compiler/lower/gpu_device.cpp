// The body of a kernel: its buffers, `kernel`, `frame`, barriers and atomic operations.
#include <algorithm>

#include "check/gpu_facts.h"
#include "lower/lowerer.h"
#include "mir/device.h"

namespace mic::lower {

using Memory = check::Variable::Memory;
using Space = mir::Local::Space;

void Lowerer::declare_kernel_parameters(const check::Function& kernel) {
  const bool is_loop = !tree_[kernel.syntax].is_gpu;
  const auto add = [&](VariableId id, Space space) {
    const check::Variable& variable = checked_.variables[id];
    const LocalId local =
        build_.parameter(variable.name, variable.type, space == Space::kBuffer || space == Space::kShared);
    build_.function().locals[local].space = space;
    roots_[id] = local;
  };
  for (const VariableId id : bodies_.captures_of(build_.function().source)) {
    const check::Variable& variable = checked_.variables[id];
    const bool is_buffer =
        check::is_resident(checked_, build_.function().source, id) && check::is_buffer_type(checked_, variable.type);
    add(id, variable.memory == Memory::kShared ? Space::kShared : is_buffer ? Space::kBuffer : Space::kThread);
  }
  for (const VariableId id : kernel.parameters) {
    const bool is_buffer = check::is_buffer_type(checked_, checked_.variables[id].type);
    add(id, is_loop ? Space::kAxis : is_buffer ? Space::kBuffer : Space::kThread);
  }
}

// Nothing unless the expression names a buffer or a shared array.
LocalId Lowerer::buffer_named(ast::ExprId expr) {
  const auto root = roots_.find(check::variable_named(checked_, expr));
  const LocalId local = root != roots_.end() ? root->second.local() : LocalId{};
  return local && is_kernel() && build_.function().locals[local].is_reference ? local : LocalId{};
}

// Returns whether the variable needs no storage of its own.
bool Lowerer::name_buffer(VariableId variable, ast::ExprId value) {
  if (const LocalId buffer = buffer_named(value)) roots_[variable] = buffer;
  return buffer_named(value) || checked_.variables[variable].memory == Memory::kShared;
}

bool Lowerer::is_read_as_value(ast::ExprId name) {
  if (!checked_.has_gpu_code) return false;
  return checked_.variables[check::variable_named(checked_, name)].memory == Memory::kBuiltin ||
         (resident(name) && !stays_resident_.contains(name));
}

Operand Lowerer::lower_device_expr(ast::ExprId id) {
  if (const check::Call* call = check::call_at(checked_, id))
    return is_kernel() ? lower_device_call(*call, type_of(id)) : Operand{};
  std::string path;
  ast::ExprId root = id;
  for (; const auto* member = tree_[root].as<ast::Member>(); root = member->base)
    path = fmt::format("_{}{}", member->name.id, path);
  const VariableId variable = check::variable_named(checked_, root);
  if (!variable || checked_.variables[variable].memory != Memory::kBuiltin) return {};
  if (text_of(checked_.variables[variable].name) == "frame") return program_.vacant(type_of(id));
  return kernel_field(path, type_of(id));
}

// `path` is like "_thread_idx_x".
Operand Lowerer::kernel_field(const std::string& path, TypeId type) {
  if (const check::TypeDecl* declared = check::declaration_of(checked_, type)) {
    mir::Statement whole{.op = Op::kAggregate};
    for (const check::Field& field : declared->fields)
      whole.operands.push_back(kernel_field(fmt::format("{}_{}", path, field.name), field.type));
    return build_.compute(type, std::move(whole));
  }
  if (path == "_warp_size") return integer(mir::kWarpSize);
  if (!path.starts_with("_global_idx"))
    return build_.compute(type, {.op = Op::kCallRuntime, .index = intern("mi" + path).index, .is_pure = true});
  const auto along = [&](const char* field) { return kernel_field(fmt::format("_{}_{}", field, path.back()), type); };
  const Operand block = along("block_idx");
  const Operand start = build_.binary(type, ast::BinaryOp::kMultiply, block, along("block_dim"));
  return build_.binary(type, ast::BinaryOp::kAdd, start, along("thread_idx"));
}

Operand Lowerer::lower_device_call(const check::Call& call, TypeId type) {
  const std::string_view name = check::library_callee(checked_, &call);
  if (check::is_atomic_operation(checked_, &call)) return lower_atomic(call, type);
  if (check::is_rendezvous(checked_, &call)) {
    if (call.arguments.empty()) call_gpu_runtime(mir::kBarrier, {});
    if (call.arguments.empty()) return nothing();
    const Operand value = build_.copy(type, lower_expr(call.arguments[0]));
    return build_.compute(type, {.op = Op::kCallRuntime,
                                 .operands = {value, to_index(lower_expr(call.arguments[1]))},
                                 .index = intern(mir::kShuffleDown).index});
  }
  const LocalId buffer = buffer_named(call.receiver);
  if (buffer && name == "length") return length_of(buffer);
  if (!buffer || (name != "element_at" && name != "set")) return {};
  const mir::Step element =
      mir::index_step(argument_of(build_.type_of(buffer)), to_index(lower_expr(call.arguments[0])), true);
  if (name == "element_at") return build_.copy(type, build_.read({buffer, {element}}));
  build_.write({buffer, {element}}, lower_expr(call.arguments[1]));
  return nothing();
}

// The runtime takes the element's address, the values, and whether other blocks can reach the element.
Operand Lowerer::lower_atomic(const check::Call& call, TypeId type) {
  const LocalId buffer = buffer_named(call.arguments[0]);
  const TypeId element = argument_of(build_.type_of(buffer));
  const Place number{
      buffer, {mir::index_step(element, to_index(lower_expr(call.arguments[1])), true), mir::field_step(type, 0)}};
  mir::Statement update{.op = Op::kCallRuntime,
                        .operands = {Operand::place(0)},
                        .places = {number},
                        .index = intern(fmt::format("mi_{}", check::library_callee(checked_, &call))).index};
  for (const ast::ExprId value : std::span(call.arguments).subspan(2))
    update.operands.emplace_back(build_.copy(type, lower_expr(value)));
  update.operands.emplace_back(program_.boolean(build_.function().locals[buffer].space == Space::kBuffer));
  const LocalId bits = build_.compute(check::primitive(check::TypeKind::kU64), std::move(update));
  return build_.compute(type, {.op = Op::kConvert, .operands = {bits}});
}

}  // namespace mic::lower
