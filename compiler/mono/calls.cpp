// Calls, and the library's intrinsics.
#include "mono/instantiator.h"

namespace mic::mono {
namespace {

// Whether `==` on the type can reach an `equals` of the user's that has no `hash` to go with it.
bool has_unhashed_equality(check::Program& checked, Layouts& layouts, TypeId start) {
  HashSet<TypeId> seen;
  std::vector<TypeId> pending{start};
  while (!pending.empty()) {
    const TypeId type = pending.back();
    pending.pop_back();
    if (!seen.insert(type).second || check::implements(checked, type, Known::kHashable)) continue;
    const Layout& layout = layouts.of(type);
    if (layout.shape != Shape::kString && check::implements(checked, type, Known::kEquatable)) return true;
    for (const Layout::Field& field : layout.fields) pending.push_back(field.type);
    for (const std::vector<TypeId>& payloads : layout.cases)
      pending.insert(pending.end(), payloads.begin(), payloads.end());
    if (layout.element) pending.push_back(layout.element);
  }
  return false;
}

// Which classes and closures are made is not known yet, so any value with a count may lead to any `drop`.
bool may_lead_to_drop(const check::Program& checked, const Layout& layout) {
  const auto has_drop = [](const check::TypeDecl& declared) { return static_cast<bool>(declared.drop); };
  return layout.is_managed && layout.shape != Shape::kString &&
         std::ranges::any_of(checked.type_decls.values(), has_drop);
}

// `runtime fn` takes no type parameters, so the library declares such a function of the runtime as an intrinsic.
bool is_generic_runtime(const check::Program& checked, const check::Function& function) {
  return checked.modules[function.module].is_library && text_of(function.name).starts_with("mi_");
}

Place place_of(const mir::Statement& call, size_t at) {
  return call.operands[at].is_place() ? call.places[call.operands[at].index] : Place{call.operands[at]};
}

// Places are stored back in turn, so those of named arguments keep the order that they were written in.
void order_places(mir::Statement& call, const mir::Operands& written) {
  std::vector<size_t> passed;
  for (size_t at = 0; at < call.operands.size(); at++) {
    if (call.operands[at].is_place()) passed.push_back(at);
  }
  std::ranges::stable_sort(passed, {},
                           [&](size_t at) { return written[at].is_place() ? uint32_t{written[at].index} : 0; });
  mir::Places fitted = std::exchange(call.places, {});
  for (const size_t at : passed) {
    call.places.push_back(std::move(fitted[call.operands[at].index]));
    call.operands[at] = Operand::place(call.places.size() - 1);
  }
}

}  // namespace

void Instantiator::fit_argument(mir::Statement& call, size_t at, TypeId type, bool is_reference, mir::Places& given) {
  Operand& argument = call.operands[at];
  const bool is_fit = argument.is_place() && is_reference && type_of(given[argument.index]) == type;
  if (is_fit) {
    call.places.push_back(std::move(given[argument.index]));
  } else {
    if (argument.is_place())
      argument = compute(type_of(given[argument.index]), {.op = Op::kRead, .places = {given[argument.index]}});
    argument = convert(argument, type);
    if (!is_reference) return;
    call.places.push_back({compute(type, {.op = Op::kCopy, .operands = {argument}})});
  }
  argument = Operand::place(call.places.size() - 1);
}

Operand Instantiator::call(const Resolved& callee, mir::Operands arguments, mir::Places places) {
  mir::Statement statement{.op = Op::kCall, .operands = std::move(arguments), .index = callee.instance.index};
  TypeId result;
  if (callee.instance) {
    const mir::Function& function = program_.functions[callee.instance];
    if (function.source && checked_.functions[function.source].is_kernel)
      return launch(callee.instance, std::move(statement.operands));
    const mir::Operands written = places.size() > 1 ? statement.operands : mir::Operands();
    for (const LocalId id : function.parameters()) {
      const mir::Local parameter = function.locals[id];
      fit_argument(statement, id.index, parameter.type, parameter.is_reference, places);
    }
    if (!written.empty()) order_places(statement, written);
    result = function.result;
  } else if (callee.external.function) {
    const check::Function& function = checked_.functions[callee.external.function];
    const auto declared = [&](TypeId type) {
      return checked_.types.erase(check::callee_type(checked_, callee.external, type));
    };
    for (size_t at = 0; at < function.parameters.size(); at++) {
      const check::Variable& parameter = checked_.variables[function.parameters[at]];
      fit_argument(statement, at, declared(parameter.type), parameter.is_out, places);
    }
    result = declared(function.result);
    if (checked_.tree[function.syntax].linkage == ast::Function::Linkage::kIntrinsic &&
        !is_generic_runtime(checked_, function))
      return intrinsic(callee.external, statement, result);
    statement.op = Op::kCallRuntime;
    statement.index = function.name.index;
    statement.is_pure = function.is_pure;
    statement.is_foreign = !checked_.modules[function.module].is_library;
    if (statement.is_foreign) fit_foreign(statement, function.name, result);
  } else {
    return never();
  }
  if (result != check::kVoidType) return compute(result, std::move(statement));
  add(std::move(statement));
  return program_.vacant(result);
}

Operand Instantiator::call_method(std::string_view name, mir::Operands arguments) {
  const mir::Target target{.kind = mir::Target::Kind::kMethod, .receiver = type_of(arguments[0]), .name = intern(name)};
  return call(instances_.resolve(target), std::move(arguments));
}

Operand Instantiator::call_runtime(TypeId result, std::string_view name, mir::Operands arguments, bool takes_line) {
  return compute(result, {.op = Op::kCallRuntime,
                          .operands = std::move(arguments),
                          .index = intern(name).index,
                          .is_pure = true,
                          .takes_line = takes_line});
}

Operand Instantiator::intrinsic(const check::Callee& callee, mir::Statement& call, TypeId result) {
  const check::Function& function = checked_.functions[callee.function];
  const std::string_view name = checked_.modules[function.module].is_library ? text_of(function.name) : "";
  const mir::Operands& operands = call.operands;
  if (name == "panic" || name == "panic_index") {
    add(name == "panic" ? mir::Statement{.op = Op::kPanic, .operands = operands}
                        : mir::Statement{.op = Op::kCallRuntime,
                                         .operands = operands,
                                         .index = intern("mi_panic_index").index,
                                         .takes_line = true});
    has_panicked_ = true;
    return never();
  }
  if (name == "catch_panic") {
    program_.catches_panics = true;
    const Operand panicked =
        this->call({instances_.derive(Instances::Derived::kCatch, type_of(operands[0]))}, {operands[0]});
    const Operand message =
        compute(string_type(), {.op = Op::kCallRuntime, .index = intern("mi_caught_message").index});
    add({.op = Op::kWrite, .operands = {message}, .places = call.places});
    return panicked;
  }
  if (name.starts_with("buffer_")) return buffer_intrinsic(name, call, result);
  if (name == "unchecked") return operands[0];
  if (name == "let_go") {
    add({.op = Op::kEndScope, .places = {{operands[0]}}});
    return program_.vacant(result);
  }
  if (name == "vacant") return program_.vacant(result);
  if (name == "zero_of") return check::has_zero(checked_, result) ? zero(result) : program_.vacant(result);
  if (name == "suspend") return this->call({instances_.suspender()}, {});
  if (name == "has_tasks") return program_.boolean(checked_.has_spawn);
  if (name == "hash_of") return hash(operands[0]);
  if (name == "text_of") return text(operands[0], true);
  if (name == "clone_of") {
    const check::TypeDecl* declared = check::declaration_of(checked_, result);
    const bool is_value =
        declared == nullptr || (declared->known == Known::kNone && !check::is_object(checked_, result));
    return !is_value && check::implements(checked_, result, Known::kCloneable) ? call_method("clone", {operands[0]})
                                                                               : operands[0];
  }
  if (!name.empty()) return type_fact(name, callee.type_arguments[0]);
  instances_.report(kUnknownIntrinsic, function.name);
  return never();
}

Operand Instantiator::buffer_intrinsic(std::string_view name, mir::Statement& call, TypeId result) {
  const Place buffer = place_of(call, 0);
  const mir::Operands rest(call.operands.begin() + 1, call.operands.end());
  const auto item = [&] {
    mir::Step step = mir::index_step(layouts_.of(type_of(buffer)).element, rest[0], false);
    step.is_unique = name != "buffer_get";
    return buffer.then(step);
  };
  const auto operation = [&](mir::BufferOp op) {
    return mir::Statement{.op = Op::kBuffer, .operands = rest, .places = {buffer}, .index = static_cast<uint32_t>(op)};
  };
  if (name == "buffer_length") return compute(result, {.op = Op::kLength, .places = {buffer}});
  if (name == "buffer_capacity") return compute(result, operation(mir::BufferOp::kCapacity));
  if (name == "buffer_get") return compute(result, {.op = Op::kRead, .places = {item()}});
  if (name == "buffer_take") return compute(result, {.op = Op::kTake, .places = {item()}});
  if (name == "buffer_set" || name == "buffer_put") {
    add({.op = name == "buffer_set" ? Op::kWrite : Op::kPut, .operands = {rest[1]}, .places = {item()}});
  } else if (name == "buffer_unshare") {
    if (layouts_.of(type_of(buffer)).shape == Shape::kBuffer) add({.op = Op::kUnshare, .places = {buffer}});
  } else if (name == "buffer_reserve" || name == "buffer_push") {
    add(operation(name == "buffer_push" ? mir::BufferOp::kPush : mir::BufferOp::kReserve));
  } else {
    add(operation(name == "buffer_move" ? mir::BufferOp::kMove : mir::BufferOp::kSetLength));
  }
  return program_.vacant(result);
}

Operand Instantiator::type_fact(std::string_view name, TypeId type) {
  if (name == "bit_width")
    return program_.integer(check::kIntType, check::is_number(type) ? check::bit_width(type) : 0);
  if (name == "value_of") return program_.integer(check::kIntType, checked_.types[type].value);
  if (name == "can_print") return program_.boolean(check::is_printable(checked_, type));
  if (name == "can_hash") return program_.boolean(!has_unhashed_equality(checked_, layouts_, type));
  if (name == "can_drop") return program_.boolean(may_lead_to_drop(checked_, layouts_.of(type)));
  if (name == "is_float") return program_.boolean(check::is_float(type));
  if (name == "is_integer") return program_.boolean(check::is_integer(type));
  if (name == "is_signed") return program_.boolean(check::is_signed(type));
  throw InternalError{fmt::format("the library declares an unknown intrinsic '{}'", name)};
}

}  // namespace mic::mono
