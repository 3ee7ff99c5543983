// Calls through a class, a trait or a function value.
//
// The whole program is known, so each is a switch over the classes that are ever made, and needs no function pointer.
// With one such class the switch disappears and the call is direct.
#include "mono/instances.h"

namespace mic::mono {

using Role = mir::Function::Role;

namespace {

// Passes on the function's parameters from `first`, references as places.
void forward_parameters(const mir::Function& function, uint32_t first, mir::Statement& call) {
  for (uint32_t at = first; at < function.parameter_count; at++) {
    const LocalId parameter{at};
    call.operands.push_back(function.locals[parameter].is_reference ? Operand::place(call.places.size()) : parameter);
    if (function.locals[parameter].is_reference) call.places.push_back({parameter});
  }
}

void return_result(mir::Builder& build, mir::Statement call) {
  const TypeId result = build.function().result;
  if (result != check::kVoidType) return build.return_value(build.compute(result, std::move(call)));
  build.add(std::move(call));
  build.return_value({});
}

}  // namespace

bool Instances::is_overridden(TypeId receiver, const check::Function& method) {
  const check::TypeDecl* declared = check::declaration_of(checked, receiver);
  if (declared == nullptr || method.kind != check::Function::Kind::kMethod) return false;
  if (declared->kind != check::TypeDecl::Kind::kClass) return declared->kind == check::TypeDecl::Kind::kTrait;
  if (method.is_abstract) return true;
  const bool is_default = checked.type_decls[method.owner].kind == check::TypeDecl::Kind::kTrait;
  std::vector<check::TypeDeclId> pending{checked.types[receiver].declaration()};
  while (!pending.empty()) {
    const auto children = subclasses_.find(pending.back());
    pending.pop_back();
    if (children == subclasses_.end()) continue;
    for (const check::TypeDeclId child : children->second) {
      const check::TypeDecl& subclass = checked.type_decls[child];
      if (subclass.method_named.contains(method.name) || (is_default && !subclass.traits.empty())) return true;
      pending.push_back(child);
    }
  }
  return false;
}

FunctionId Instances::method_dispatcher(const mir::Target& target, const check::Callee& declared) {
  const Key key = make_key('m', {target.receiver.index, target.name.index}, target.callee.type_arguments);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const check::Function& method = checked.functions[declared.function];
  const auto concrete = [&](TypeId type) { return checked.types.erase(check::callee_type(checked, declared, type)); };
  mir::Function signature{.name = target.name, .result = concrete(method.result)};
  mir::Builder build(program, signature);
  build.parameter(intern("self"), target.receiver);
  for (const check::VariableId id : method.parameters) {
    const check::Variable& parameter = checked.variables[id];
    build.parameter(parameter.name, concrete(parameter.type), lower::takes_place(parameter));
  }
  return add_dispatcher(key, target, std::move(signature));
}

FunctionId Instances::closure_dispatcher(TypeId function_type, const mir::Target& target) {
  const check::FunctionId only = target.is_exact_class ? target.callee.function : check::FunctionId{};
  const std::vector<TypeId>& type_arguments = target.callee.type_arguments;
  const Key key = make_key('v', {function_type.index, only.index}, type_arguments);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const check::Type& type =
      checked.types[type_arguments.empty()
                        ? function_type
                        : checked.types.erase(checked.types.instantiate(function_type, type_arguments))];
  mir::Function signature{.name = intern("call"),
                          .result = type.result() == check::kNeverType ? check::kVoidType : type.result()};
  mir::Builder build(program, signature);
  build.parameter(intern("closure"), function_type);
  for (size_t at = 0; at < type.parameters().size(); at++) {
    const bool is_reference =
        only ? lower::takes_place(checked.variables[checked.functions[only].parameters[at]]) : type.is_out(at);
    build.parameter(intern(fmt::format("argument{}", at + 1)), type.parameters()[at], is_reference);
  }
  return add_dispatcher(key, {.callee = {only, type_arguments}, .receiver = function_type}, std::move(signature));
}

FunctionId Instances::add_dispatcher(const Key& key, const mir::Target& method, mir::Function signature) {
  signature.role = Role::kDispatcher;
  signature.subject = method.receiver;
  signature.type_arguments = method.callee.type_arguments;
  const FunctionId id = known_[key] = program.functions.add(std::move(signature));
  origins_.set(id, {nullptr, current_, blame()});
  dispatchers_.push_back({id, method});
  return id;
}

bool Instances::add_thunks() {
  for (Dispatcher& dispatcher : dispatchers_) {
    current_ = dispatcher.id;
    dispatcher.classes = layouts.classes_of(dispatcher.method.receiver);
    if (const check::FunctionId only = dispatcher.method.callee.function; only && !dispatcher.method.name) {
      std::erase_if(dispatcher.classes,
                    [&](TypeId exact) { return layouts.capsule(exact).target.callee.function != only; });
    }
    while (dispatcher.thunks.size() < dispatcher.classes.size()) {
      dispatcher.thunks.push_back(thunk(dispatcher, dispatcher.classes[dispatcher.thunks.size()]));
    }
  }
  return !pending_.empty();
}

FunctionId Instances::thunk(const Dispatcher& dispatcher, TypeId exact) {
  const mir::Function& signature = program.functions[dispatcher.id];
  mir::Function& function = new_generated(Role::kThunk, exact, signature.name, signature.result);
  function.parameter_count = signature.parameter_count;
  function.locals = signature.locals;
  mir::Builder build(program, function);
  const LocalId object = build.compute(exact, {.op = Op::kCast, .operands = {LocalId{0}}});
  mir::Target target = dispatcher.method;
  target.receiver = exact;
  target.is_exact_class = true;
  mir::Statement call{.op = Op::kCallTarget, .operands = {object}};
  if (layouts.is_capsule(exact) && layouts.capsule(exact).target.kind == mir::Target::Kind::kHost) {
    call = {.op = Op::kCallRuntime, .operands = {object}, .index = intern(mir::kCallHost).index, .is_foreign = true};
  } else if (layouts.is_capsule(exact)) {
    const Capsule& held = layouts.capsule(exact);
    call.operands.clear();
    for (uint32_t at = 0; at < held.fields.size(); at++) {
      call.operands.emplace_back(build.read({object, {mir::object_step(held.fields[at].type, exact, at)}}));
    }
    target.receiver = held.holder;
    if (!dispatcher.method.name) {
      target = held.target;
      const std::vector<TypeId>& own = dispatcher.method.callee.type_arguments;
      target.callee.type_arguments.insert(target.callee.type_arguments.end(), own.begin(), own.end());
    }
  }
  forward_parameters(function, 1, call);
  if (target.kind == mir::Target::Kind::kVariant) call.op = Op::kVariant;
  if (target.kind == mir::Target::Kind::kValue) call.op = Op::kCallValue;
  if (!call.is_foreign) call.index = call.op == Op::kVariant ? target.variant : build.target(target);
  return_result(build, std::move(call));
  build.finish();
  return add_instance(function, {});
}

void Instances::build_dispatcher(const Dispatcher& dispatcher) {
  mir::Function& function = program.functions[dispatcher.id];
  mir::Builder build(program, function);
  mir::Cases cases;
  cases.reserve(dispatcher.classes.size());
  for (const TypeId exact : dispatcher.classes) cases.push_back({{exact.index}});
  build.choose(LocalId{0}, std::move(cases), [&](size_t at) {
    mir::Statement call{.op = Op::kCall, .index = dispatcher.thunks[at].index};
    forward_parameters(function, 0, call);
    return_result(build, std::move(call));
  });
  build.finish();
}

}  // namespace mic::mono
