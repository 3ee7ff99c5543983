// The checker's part of GPU code. Typing is done with the rest of the program; where things reside is decided after.
#pragma once

#include "check/bodies.h"
#include "check/gpu_errors.h"
#include "check/gpu_facts.h"

namespace mic::check {

// gpu_typing.cpp

// A cheap test that spares every other program the GPU's library and checks.
bool may_have_gpu_code(Text source);
// `Dim3` and its kin, which need no `use`.
Entity find_gpu_type(const Context& cx, NameId name);
// Makes untyped float literals `f32` for as long as it lives.
class DeviceLiterals {
 public:
  DeviceLiterals(Context& cx, bool is_device)
      : cx_(cx), outer_(std::exchange(cx.here.has_device_literals, is_device || cx.here.has_device_literals)) {}
  ~DeviceLiterals() { cx_.here.has_device_literals = outer_; }
  DeviceLiterals(const DeviceLiterals&) = delete;
  DeviceLiterals& operator=(const DeviceLiterals&) = delete;

 private:
  Context& cx_;
  bool outer_;
};
// Judged from the names in scope, before the body has types.
bool names_resident_variable(Context& cx, const ast::Forall& loop);
void note_memory(Context& cx, const ast::Variables& statement, const Binder& binder);
void declare_kernel_context(Context& cx, FunctionId function);
void check_gpu_frame(Context& cx, ast::StmtId statement);
// Nothing unless it is `g.slice(a..b)` on a buffer.
TypeId check_buffer_slice(Context& cx, ast::ExprId expr, const ast::Call& call);
// Atomic and vector functions take their type arguments from the parts of their first argument. False after an error.
bool choose_gpu_instance(Context& cx, const ast::Call& call, Target& target);

// A call of a `gpu fn` gives a Kernel, and an `Atomic` element is read as its number.
TypeId gpu_result(Context& cx, const Call& call, TypeId declared);

// gpu_host.cpp

// Checks residency and device code in all of the user's program, and makes a function of each device `forall`.
void check_gpu_program(Context& cx);
// The same for one function of the library.
void check_gpu_function(Context& cx, FunctionId function);

// gpu_declarations.cpp

void check_gpu_declarations(Context& cx);
// Of a typed expression.
std::optional<Int128> constant_of(const Program& program, ast::ExprId expr);
void check_launch_sizes(const Program& program, const Call& launch, Diagnostics& diagnostics);

// gpu_device.cpp

// A device `forall` or pass, or the body of a `gpu fn`.
struct DeviceBody {
  FunctionId function;  // The `gpu fn`, or the function around the loop.
  ast::Block block;
  Span span;  // What is declared in here belongs to a thread or a block.
  bool is_loop = false;
  bool is_pass = false;
};
// The user's functions that device code calls, and whether the check of each is over.
using DeviceCallees = HashMap<FunctionId, Progress>;
// The variables from outside that the body names, in the order of their first use.
std::vector<VariableId> outer_variables(const Program& program, const DeviceBody& body);
// Gives the shared arrays.
std::vector<VariableId> check_device_body(Program& program, const DeviceBody& body, DeviceCallees& callees,
                                          Diagnostics& diagnostics);

// gpu_races.cpp

// `stores` maps the index of each store to its buffer.
void check_write_rule(const Program& program, ast::Block body, const HashMap<ast::ExprId, NameId>& stores,
                      Diagnostics& diagnostics);
void check_divergence(const Program& program, ast::Block body, Diagnostics& diagnostics);

}  // namespace mic::check
