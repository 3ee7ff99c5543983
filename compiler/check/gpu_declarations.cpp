// What can be checked of GPU code without walking a body: types, the headers of kernels, and constant sizes.
#include <algorithm>

#include "check/declare.h"
#include "check/gpu.h"

namespace mic::check {
namespace {

constexpr std::array<Int128, 3> kLargestGrid{INT32_MAX, 65535, 65535};
constexpr std::array<Int128, 3> kLargestBlock{1024, 1024, 64};
constexpr Int128 kMostThreads = 1024;

bool is_atomic_value(TypeId type) { return is_integer(type) && (bit_width(type) == 32 || bit_width(type) == 64); }

void check_components(Context& cx, TypeId type, Span span) {
  if (!type) return;
  const TypeId value = atomic_value_of(cx.program, type);
  const TypeId component = component_of(cx.program, type);
  if (value && !is_atomic_value(value) && !cx.types[value].has_generics)
    cx.report(span, kBadComponent, "Atomic", "'i32', 'u32', 'int', 'i64' or 'u64'", cx.show(value));
  if (component && !is_number(component) && !cx.types[component].has_generics)
    cx.report(span, kBadComponent, text_of(declaration_of(cx.program, type)->name), "a number", cx.show(component));
  for (const TypeId argument : cx.types[type].arguments) check_components(cx, argument, span);
}

void check_fields(Context& cx, TypeDeclId id) {
  const TypeDecl& declared = cx.program.type_decls[id];
  const TypeId type = declared_type(cx.program, id);
  for (const Field& field : declared.fields) {
    check_components(cx, field.type, field.span);
    if (is_library_type(cx.program, field.type, "Kernel")) cx.report(field.span, kKernelEscapes);
  }
  if (!is_accelerable(cx.program, type)) return;
  for (const TypeId part : supertypes(cx.program, type)) {
    for (const Field& field : declaration_of(cx.program, part)->fields) {
      const TypeId field_type = member_type(cx.program, part, field.type);
      if (!is_accelerable(cx.program, field_type))
        cx.report(field.span, kFieldNotAccelerable, field.name, cx.show(field_type)).help(kWhatIsAccelerable);
    }
  }
}

void check_kernel_header(Context& cx, FunctionId id) {
  const Function& function = cx.program.functions[id];
  const ast::Function& syntax = cx.syntax_of(id);
  if (function.kind != Function::Kind::kFree) cx.report(function.span, kBadKernel, "be a method, a lambda or nested");
  if (id == cx.program.main) cx.report(function.span, kBadKernel, "be 'main'");
  if (syntax.result) cx.report(cx.tree[syntax.result].span, kBadKernel, "have a result type");
  for (size_t at = 0; at < function.parameters.size(); at++) {
    const Variable& parameter = cx.program.variables[function.parameters[at]];
    const bool is_buffer =
        known_of(cx.program, parameter.type) == Known::kArray && is_plain(cx.program, parameter.type);
    if (written_parameters(cx, id)[at].residency == ast::Residency::kHost)
      cx.report(parameter.span, kBadKernel, "have a 'host' parameter");
    if (parameter.is_out && !is_buffer) cx.report(parameter.span, kBadKernel, "have an 'out' parameter but a buffer");
    if (!is_buffer && !is_plain(cx.program, parameter.type))
      cx.report(parameter.span, kNotPlain, cx.show(parameter.type)).help(kWhatIsPlain);
  }
}

void check_variable(Context& cx, const Variable& variable) {
  check_components(cx, variable.type, variable.span);
  if (variable.memory != Variable::Memory::kResident) return;
  if (!is_accelerable(cx.program, variable.type))
    cx.report(variable.span, kNotAccelerable, cx.show(variable.type)).help(kWhatIsAccelerable);
  if (variable.kind != Variable::Kind::kParameter) return;
  const Function& owner = cx.program.functions[variable.owner];
  const bool is_called_directly = owner.kind == Function::Kind::kFree || owner.kind == Function::Kind::kStatic ||
                                  (owner.kind == Function::Kind::kMethod && !owner.is_abstract);
  if (!is_called_directly || cx.tree[owner.syntax].linkage != ast::Function::Linkage::kMiri)
    cx.report(variable.span, kUnsupported, "a 'gpu' parameter of a lambda, or of a nested, abstract or C function");
}

// The constant parts of a `Dim3(...)`, perhaps behind the name of a constant.
std::array<std::optional<Int128>, 3> sizes_of(const Program& program, ast::ExprId size) {
  const VariableId named = variable_named(program, size);
  if (named && program.variables[named].initialiser) return sizes_of(program, program.variables[named].initialiser);
  const Call* call = call_at(program, size);
  if (call == nullptr || call->kind != Call::Kind::kFields) return {};
  return {constant_of(program, call->arguments[0]), constant_of(program, call->arguments[1]),
          constant_of(program, call->arguments[2])};
}

}  // namespace

void check_gpu_declarations(Context& cx) {
  for (const TypeDeclId id : cx.program.type_decls.ids()) {
    if (!cx.is_library(cx.program.type_decls[id].module)) check_fields(cx, id);
  }
  for (const Variable& variable : cx.program.variables.values()) {
    if (!cx.is_library(variable.module) && variable.type) check_variable(cx, variable);
  }
  for (const FunctionId id : cx.program.functions.ids()) {
    if (cx.syntax_of(id).is_gpu) check_kernel_header(cx, id);
    const Function& function = cx.program.functions[id];
    if (is_library_type(cx.program, function.result, "Kernel")) cx.report(function.span, kKernelEscapes);
  }
  for (const auto& [id, span] : cx.function_values) {
    const Function& function = cx.program.functions[id];
    if (function.is_kernel) cx.report(span, kBadKernel, "be used as a value");
    if (std::ranges::any_of(function.parameters, [&](VariableId one) { return is_resident(cx.program, id, one); }))
      cx.report(span, kUnsupported, "using a function with a 'gpu' parameter as a value");
  }
}

std::optional<Int128> constant_of(const Program& program, ast::ExprId id) {
  const TypeId type = program.type_of[id];
  if (!type || !is_integer(type)) return std::nullopt;
  const ast::Expr& expr = program.tree[id];
  if (const VariableId variable = variable_named(program, id)) return program.variables[variable].constant;
  if (const auto* literal = expr.as<ast::IntLiteral>()) return wrap_to(type, static_cast<Int128>(literal->value()));
  const auto fold = [&](ast::BinaryOp op, std::optional<Int128> left, ast::ExprId right) {
    const std::optional<Int128> value = left ? constant_of(program, right) : std::nullopt;
    return value ? fold_integers(op, type, *left, *value) : std::nullopt;
  };
  if (const auto* binary = expr.as<ast::Binary>())
    return fold(binary->op, constant_of(program, binary->left), binary->right);
  if (const auto* cast = expr.as<ast::Cast>()) return fold(ast::BinaryOp::kAdd, 0, cast->value);
  const auto* unary = expr.as<ast::Unary>();
  if (unary == nullptr || unary->op > ast::UnaryOp::kPlus) return std::nullopt;
  return fold(unary->op == ast::UnaryOp::kNegate ? ast::BinaryOp::kSubtract : ast::BinaryOp::kAdd, 0, unary->operand);
}

void check_launch_sizes(const Program& program, const Call& launch, Diagnostics& diagnostics) {
  const auto grid = sizes_of(program, launch.arguments[0]);
  const auto block = sizes_of(program, launch.arguments[1]);
  bool is_grid_sound = true;
  Int128 threads = 1;
  for (size_t axis = 0; axis < grid.size(); axis++) {
    is_grid_sound &= grid[axis].value_or(1) >= 0 && grid[axis].value_or(1) <= kLargestGrid[axis];
    const Int128 size = block[axis].value_or(1);
    threads *= size >= 1 && size <= kLargestBlock[axis] ? size : kMostThreads + 1;
  }
  if (!is_grid_sound) {
    diagnostics.report(program.tree[launch.arguments[0]].span, kBadLaunch,
                       "needs a grid from (0, 0, 0) to (2147483647, 65535, 65535)");
  }
  if (threads > kMostThreads) {
    diagnostics.report(program.tree[launch.arguments[1]].span, kBadLaunch,
                       "needs a block of 1 to 1024 threads, with z at most 64");
  }
}

}  // namespace mic::check
