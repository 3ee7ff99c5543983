// Launches, and the operators and conversions of the GPU library's types.
#include "check/gpu_facts.h"
#include "mir/device.h"
#include "mono/instantiator.h"

namespace mic::mono {

Operand Instantiator::launch(FunctionId kernel, mir::Operands operands) {
  size_t at = 0;
  for (const LocalId id : program_.functions[kernel].parameters()) {
    const mir::Local parameter = program_.functions[kernel].locals[id];
    if (parameter.space == mir::Local::Space::kThread) operands[at] = convert(operands[at], parameter.type);
    if (mir::is_argument(parameter)) at++;
  }
  add({.op = Op::kCallRuntime, .operands = std::move(operands), .index = intern("mi_launch").index, .kernel = kernel});
  return program_.vacant(check::kVoidType);
}

// A number beside a vector counts as a vector of it.
Operand Instantiator::vector_arithmetic(std::string_view method, Operand left, Operand right, TypeId vector) {
  const auto spread = [&](Operand value) {
    if (type_of(value) == vector) return value;
    const mir::Operands parts(layouts_.of(vector).fields.size(), convert(value, check::component_of(checked_, vector)));
    return compute(vector, {.op = Op::kAggregate, .operands = parts});
  };
  return call_method(method, {spread(left), spread(right)});
}

// Nothing unless one of the types is `Atomic`.
Operand Instantiator::convert_atomic(Operand value, TypeId target) {
  if (const TypeId number = check::atomic_value_of(checked_, type_of(value)))
    return convert(compute(number, {.op = Op::kRead, .places = {{value, {mir::field_step(number, 0)}}}}), target);
  const TypeId number = check::atomic_value_of(checked_, target);
  return number ? compute(target, {.op = Op::kAggregate, .operands = {convert(value, number)}}) : Operand{};
}

}  // namespace mic::mono
