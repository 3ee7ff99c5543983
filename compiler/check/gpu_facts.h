// Questions about GPU code that the checker and later phases share.
#pragma once

#include "check/program.h"

namespace mic::check {

inline constexpr TypeId kHalfType = primitive(TypeKind::kF16);
inline constexpr std::string_view kGpuTypesModule = "system.gpu.types", kGpuBuffersModule = "system.gpu.buffers";

// A type that a loaded module of the library declares.
TypeId library_type(Program& program, std::string_view name, std::initializer_list<TypeId> arguments = {});
bool is_library_type(const Program& program, TypeId type, std::string_view name);
// The `T` of a vector or of `Atomic<T>`; nothing for any other type.
TypeId component_of(const Program& program, TypeId type);
TypeId atomic_value_of(const Program& program, TypeId type);
// Whether device code can hold such a value. A type parameter is left to each instance.
bool is_plain(Program& program, TypeId type);
bool is_accelerable(Program& program, TypeId type);
bool contains_half(Program& program, TypeId type);
double round_to_half(double value);
// An Array or List that device code can use when it is resident.
bool is_buffer_type(Program& program, TypeId type);

// Nothing unless the expression is a variable's name.
VariableId variable_named(const Program& program, ast::ExprId expr);
VariableId variable_bound(const Program& program, ast::PatternId pattern);
// Null unless the expression is a call.
const Call* call_at(const Program& program, ast::ExprId expr);
// The name of the library's function or method that it calls; otherwise empty.
std::string_view library_callee(const Program& program, const Call* call);
bool is_atomic_operation(const Program& program, const Call* call);
// `kernel.barrier()` or `kernel.warp.shuffle_down(...)`.
bool is_rendezvous(const Program& program, const Call* call);
bool is_launch(const Program& program, const Call* call);
bool is_kernel_call(const Program& program, const Call* call);

// `function` is nothing at the top level.
bool is_resident(const Program& program, FunctionId function, VariableId variable);
// The resident variable that the expression names, or nothing.
VariableId resident_named(const Program& program, FunctionId function, ast::ExprId expr);

// In the order that `join` of system.gpu.buffers numbers them.
enum class Reduction : uint8_t { kAdd, kMultiply, kAnd, kOr, kXor, kMin, kMax };
// What the lambda or named function does, if it is one that the device can reduce with.
std::optional<Reduction> reduction_of(const Program& program, ast::ExprId function);

// The loop of `gpu frame n in a..b`, or of a `forall`.
ast::Forall as_forall(const ast::Stmt& statement);

// For Program::kernel_of and Program::variant_of.
template <class Tag>
uint64_t site_key(FunctionId function, Id<Tag> node) {
  return uint64_t{function.index} << 32U | node.index;
}

}  // namespace mic::check
