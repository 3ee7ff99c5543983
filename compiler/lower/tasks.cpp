// `spawn` and `await`. Nothing here marks a suspension: waiting is a call of the library, like any other.
#include "check/gpu_facts.h"
#include "lower/errors.h"
#include "lower/lowerer.h"

namespace mic::lower {

// `type` is void where nothing takes the Future, and then there is none.
Operand Lowerer::lower_spawn(const ast::Unary& spawn, TypeId type) {
  check::Call call = *check::call_at(checked_, spawn.operand);
  const auto variant = checked_.variant_of.find(check::site_key(build_.function().source, spawn.operand));
  if (variant != checked_.variant_of.end()) call.callee.function = variant->second;
  std::vector<ast::ExprId> residents = call.arguments;
  std::erase_if(residents, [&](ast::ExprId argument) { return !checked_.has_gpu_code || !resident(argument); });
  stays_resident_.insert(residents.begin(), residents.end());
  const ast::Call& syntax = *tree_[spawn.operand].as<ast::Call>();
  check_task_arguments(syntax, call);
  const Span outer_span = std::exchange(build_.span, open_defaults_.empty() ? tree_[spawn.operand].span : build_.span);
  const check::Call* const outer = std::exchange(spawned_, &call);
  const Operand future = lower_call(syntax, call, type);
  spawned_ = outer;
  // The task takes these over, so the flow checks refuse any later use.
  for (const ast::ExprId argument : residents) take_resident(resident(argument), argument);
  build_.span = outer_span;
  return held(future);
}

// A task may run after its spawner's variables are gone.
void Lowerer::check_task_arguments(const ast::Call& syntax, const check::Call& call) {
  const auto refuse = [&](ast::ExprId argument, const check::Variable* parameter) {
    Diagnostic& error = bodies_.diagnostics_.report(tree_[argument].span, kTaskChangesArgument);
    if (parameter != nullptr && !checked_.modules[parameter->module].is_library && parameter->span)
      error.note(parameter->span, kChangedByCallee, parameter->name);
    error.help(kShareWithTask);
  };
  const bool is_value = call.kind == check::Call::Kind::kValue && !call.is_direct;
  for (size_t at = 0; at < call.arguments.size(); at++) {
    const check::Variable* parameter =
        is_value ? nullptr : &checked_.variables[checked_.functions[call.callee.function].parameters[at]];
    const bool is_changed = is_value ? checked_.types[type_of(syntax.callee)].is_out(at) : takes_place(*parameter);
    if (is_changed && call.arguments[at]) refuse(call.arguments[at], parameter);
  }
  const bool is_generic =
      call.receiver_type && checked_.types[here(call.receiver_type)].kind == check::TypeKind::kGeneric;
  if (call.kind == check::Call::Kind::kMethod && !is_generic && may_change_receiver(call))
    refuse(call.receiver, nullptr);
}

Operand Lowerer::lower_await(Operand value, TypeId type) {
  // A direct call has finished already.
  if (type == build_.type_of(value)) return value;
  return held(build_.call_method(type, build_.type_of(value), checked_.has_spawn ? "wait" : "zero", {value}));
}

void Lowerer::finish_tasks() {
  if (!checked_.has_spawn || program_.is_library) return;
  const check::FunctionId finish = bodies_.checker_.library_function("system.future", "finish_tasks");
  build_.add({.op = Op::kCallTarget, .index = build_.target({.callee = {finish}})});
}

}  // namespace mic::lower
