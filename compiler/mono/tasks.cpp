// The functions behind `spawn` and `suspend`.
#include "mono/instantiator.h"

namespace mic::mono {

using Role = mir::Function::Role;

FunctionId Instances::suspender() {
  const Key key = make_key('s', {});
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  mir::Function& function = new_generated(Role::kSuspend, {}, intern("suspend"), check::kVoidType);
  mir::Builder build(program, function);
  // The first gives the effects of other tasks running, and the second a line for a deadlock to name.
  build.add({.op = Op::kCallRuntime, .index = intern("mi_task_run_next").index});
  build.add({.op = Op::kCallRuntime, .index = intern("mi_task_suspend").index, .takes_line = true});
  build.return_value({});
  build.finish();
  return known_[key] = add_instance(function, {});
}

FunctionId Instances::task(FunctionId callee, TypeId future_type) {
  const Key key = make_key('t', {callee.index, future_type.index});
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const mir::Function& called = program.functions[callee];
  mir::Function& function = new_generated(Role::kTask, {}, called.name, check::kVoidType);
  mir::Builder build(program, function);
  function.is_users = true;
  function.span = build.span = span;
  mir::Statement call{.op = Op::kCall, .index = callee.index};
  for (const LocalId id : called.parameters())
    call.operands.emplace_back(build.parameter(called.locals[id].name, called.locals[id].type));
  if (future_type == check::kVoidType) {
    build.add(std::move(call));
  } else {
    const LocalId future = build.parameter(intern("future"), future_type);
    const LocalId result = build.compute(called.result, std::move(call));
    build.call_method(check::kVoidType, future_type, "finish", {future, result});
  }
  build.return_value({});
  build.finish();
  const FunctionId id = known_[key] = add_instance(function, {});
  program.functions[id].spawned = callee;
  return id;
}

Operand Instantiator::spawn(mir::Statement& statement, TypeId future_type) {
  if (statement.op == Op::kCallValue && type_of(statement.operands[0]) <= check::kNeverType) return never();
  const mir::Target target = concrete_target(statement.index);
  const FunctionId callee = statement.op == Op::kCallTarget
                                ? instances_.resolve(target).instance
                                : instances_.closure_dispatcher(type_of(statement.operands[0]), target);
  if (!callee) return never();
  Operand future = program_.vacant(check::kVoidType);
  if (future_type != check::kVoidType) {
    const mir::Target pending{.kind = mir::Target::Kind::kMethod, .receiver = future_type, .name = intern("pending")};
    statement.operands.push_back(future = call(instances_.resolve(pending), {}));
  }
  call({instances_.task(callee, future_type)}, std::move(statement.operands), std::move(statement.places));
  return future;
}

}  // namespace mic::mono
