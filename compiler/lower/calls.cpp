// Calls, construction, and functions as values.
#include "lower/errors.h"
#include "lower/lowerer.h"

namespace mic::lower {
namespace {

using Kind = check::Call::Kind;

// The parameters that have an argument, in the order those were written.
std::vector<size_t> written_order(const ast::Tree& tree, const check::Call& call) {
  std::vector<size_t> order;
  for (size_t at = 0; at < call.arguments.size(); at++) {
    if (call.arguments[at]) order.push_back(at);
  }
  std::ranges::sort(order, {}, [&](size_t at) { return tree[call.arguments[at]].span.begin; });
  return order;
}

}  // namespace

Operand Lowerer::lower_call(const ast::Call& syntax, const check::Call& call, TypeId type) {
  switch (call.kind) {
    case Kind::kValue: return call_value(syntax, call, type);
    case Kind::kFields: return construct(call, type);
    case Kind::kCollection: return lower_collection(call, type);
    case Kind::kFromInt: return from_int(call, type);
    case Kind::kVariant: {
      mir::Statement made{.op = Op::kVariant, .index = call.variant};
      for (const ast::ExprId payload : call.arguments) made.operands.push_back(lower_given(payload));
      return build_.compute(type, std::move(made));
    }
    case Kind::kDrop: in_scope([&] { hold(lower_given(call.receiver)); }); return nothing();
    default: return call_function(call, type);
  }
}

mir::Target Lowerer::target_of(const check::Call& call) {
  const check::Function& callee = checked_.functions[call.callee.function];
  mir::Target target{.callee = here(call.callee)};
  const bool is_private = tree_[callee.syntax].visibility == ast::Visibility::kPrivate;
  if (call.kind != Kind::kMethod || is_private || !callee.resident_parameters.empty() || text_of(callee.name) == "init")
    return target;
  std::vector<TypeId>& arguments = target.callee.type_arguments;
  arguments.erase(arguments.begin(), arguments.end() - callee.own_generic_count);
  target.kind = mir::Target::Kind::kMethod;
  target.receiver = here(call.receiver_type);
  target.name = callee.name;
  return target;
}

Operand Lowerer::lower_receiver(const check::Call& call) {
  const Operand value = lower_expr(call.receiver);
  return checked_.types[build_.type_of(value)].kind == check::TypeKind::kTuple ? as_array(value) : value;
}

Operand Lowerer::call_function(const check::Call& call, TypeId type) {
  const check::Function& callee = checked_.functions[call.callee.function];
  const mir::Target target = target_of(call);
  mir::Statement statement{.op = Op::kCallTarget, .index = build_.target(target), .is_spawn = &call == spawned_};
  std::vector<Path> paths;
  if (call.kind == Kind::kSuper) {
    statement.operands.push_back(call.receiver ? lower_expr(call.receiver) : root_of(function_->self));
  } else if (call.kind == Kind::kMethod && may_change_receiver(call)) {
    statement.operands.push_back(Operand::place(0));
    paths.push_back(lower_path(call.receiver, Access::kChange));
  } else if (call.kind != Kind::kFunction) {
    statement.operands.push_back(call.kind == Kind::kInit ? Operand{} : lower_receiver(call));
  }
  const size_t first = statement.operands.size();
  lower_arguments(
      call, [&](size_t at) { return takes_place(checked_.variables[callee.parameters[at]]); }, statement, paths);
  fill_defaults(here(call.callee), first, statement, paths);
  if (call.kind != Kind::kInit) return finish_call(std::move(statement), paths, type);
  const Operand object = statement.operands[0] = construct(call, type);
  finish_call(std::move(statement), paths, check::kVoidType);
  return object;
}

bool Lowerer::may_change_receiver(const check::Call& call) {
  const TypeId receiver = here(call.receiver_type);
  if (checked_.types[receiver].kind != check::TypeKind::kGeneric) {
    const VariableId self = checked_.functions[call.callee.function].self;
    return takes_place(checked_.variables[self]) && !check::is_object(checked_, receiver);
  }
  // Only the instance knows whether this is a struct's method that changes it.
  ast::ExprId root = call.receiver;
  while (const auto* member = tree_[root].as<ast::Member>()) root = member->base;
  const check::Meaning meaning = checked_.meaning_of[root];
  const auto* name = std::get_if<check::VariableRef>(&meaning);
  if (name == nullptr || !build_.function().is_users) return false;
  const check::Variable& variable = checked_.variables[name->variable];
  return variable.is_assignable || takes_place(variable) || variable.kind == check::Variable::Kind::kSelf;
}

bool Lowerer::writes_through(const check::Call& call, size_t parameter) const {
  return call.is_direct &&
         checked_.variables[checked_.functions[call.callee.function].parameters[parameter]].is_written_through;
}

Operand Lowerer::call_value(const ast::Call& syntax, const check::Call& call, TypeId type) {
  mir::Target target{.callee = here(call.callee)};
  for (size_t at = 0; at < call.arguments.size(); at++) target.is_exact_class |= writes_through(call, at);
  ast::ExprId callee = syntax.callee;
  if (const auto* written = tree_[callee].as<ast::Instantiate>()) callee = written->base;
  mir::Statement statement{.op = Op::kCallValue,
                           .operands = {lower_expr(callee)},
                           .index = build_.target(target),
                           .is_spawn = &call == spawned_};
  const check::Type& signature = checked_.types[type_of(callee)];
  std::vector<Path> paths;
  lower_arguments(call, [&](size_t at) { return signature.is_out(at) || writes_through(call, at); }, statement, paths);
  if (call.callee.function) fill_defaults(target.callee, 1, statement, paths);
  return finish_call(std::move(statement), paths, type);
}

void Lowerer::lower_arguments(const check::Call& call, Callback<bool(size_t)> is_by_reference,
                              mir::Statement& statement, std::vector<Path>& paths) {
  const size_t first = statement.operands.size();
  statement.operands.resize(first + call.arguments.size());
  for (const size_t at : written_order(tree_, call)) {
    if (is_by_reference(at)) {
      Path path = lower_path(call.arguments[at], Access::kChange);
      statement.operands[first + at] = Operand::place(paths.size());
      paths.push_back(std::move(path));
    } else {
      statement.operands[first + at] = lower_given(call.arguments[at]);
    }
  }
}

void Lowerer::fill_defaults(const check::Callee& callee, size_t first, mir::Statement& statement,
                            const std::vector<Path>& paths) {
  const std::span<Operand> arguments = std::span(statement.operands).subspan(first);
  if (std::ranges::find(arguments, Operand{}) == arguments.end()) return;
  bodies_.checker_.check_body(callee.function);
  const check::Function& function = checked_.functions[callee.function];
  const ast::List<ast::Parameter> written = tree_[function.syntax].parameters.last(function.parameters.size());
  const auto value_of = [&](Operand given) {
    return given.is_place() ? build_.read(resolve(paths[given.index])) : given;
  };
  // A default may use the earlier parameters, whose names mean something else around a recursive call.
  std::vector<std::pair<VariableId, Operand>> hidden;
  const auto bind_parameter = [&](VariableId parameter, Operand value) {
    const auto outer = roots_.find(parameter);
    hidden.emplace_back(parameter, outer != roots_.end() ? outer->second : Operand{});
    roots_[parameter] = value;
  };
  // The closure of a bound method does not show its receiver.
  if (function.self && first > 0 && statement.operands[0])
    bind_parameter(function.self, statement.op == Op::kCallValue ? Operand{} : value_of(statement.operands[0]));
  for (const auto& [original, copy] : function.default_captures) bind_parameter(original, build_.read({root_of(copy)}));
  const std::span<const check::GenericId> generics = std::span(function.generics).last(callee.type_arguments.size());
  for (size_t at = 0; at < arguments.size(); at++) {
    if (!arguments[at] && function.has_errors) arguments[at] = nothing();
    if (!arguments[at]) arguments[at] = lower_default(written[at].default_value, generics, callee.type_arguments);
    const TypeId type =
        checked_.types.substitute(checked_.variables[function.parameters[at]].type, {generics, callee.type_arguments});
    if (at + 1 < arguments.size()) bind_parameter(function.parameters[at], build_.copy(type, value_of(arguments[at])));
  }
  for (const auto& [parameter, outer] : hidden) {
    if (outer) {
      roots_[parameter] = outer;
    } else {
      roots_.erase(parameter);
    }
  }
}

Operand Lowerer::lower_default(ast::ExprId expr, std::span<const check::GenericId> generics,
                               check::TypeList arguments) {
  if (std::ranges::find(open_defaults_, expr) != open_defaults_.end()) {
    bodies_.diagnostics_.report(tree_[expr].span, kEndlessDefault);
    return nothing();
  }
  open_defaults_.push_back(expr);
  const check::Substitution outer = std::exchange(substitution_, {generics, arguments});
  const Operand value = lower_expr(expr);
  substitution_ = outer;
  open_defaults_.pop_back();
  return value;
}

Operand Lowerer::finish_call(mir::Statement statement, std::span<Path> paths, TypeId type) {
  const bool has_result = type != check::kVoidType && type != check::kNeverType;
  if (has_result) statement.result = build_.temporary(type);
  for_each_tuple_element(paths, [&] {
    mir::Statement call = statement;
    for (const Path& path : paths) call.places.push_back(resolve(path));
    if (type == check::kNeverType) keep_held();
    build_.add(std::move(call));
  });
  return has_result ? Operand(statement.result) : program_.vacant(type);
}

Operand Lowerer::construct(const check::Call& call, TypeId type) {
  mir::Statement made{.op = check::is_object(checked_, type) ? Op::kNew : Op::kAggregate};
  std::vector<Path> no_paths;
  if (call.kind == Kind::kFields) lower_arguments(call, [](size_t) { return false; }, made, no_paths);
  size_t at = 0;
  // An `init` gives values to the fields of its own class and those above it.
  bool has_init = call.kind == Kind::kInit;
  for (const TypeId part : class_chain(checked_, type)) {
    const check::TypeDecl& declared = *check::declaration_of(checked_, part);
    made.operands.resize(std::max(made.operands.size(), at + declared.fields.size()));
    for (const check::Field& field : declared.fields) {
      Operand& value = made.operands[at++];
      if (value) continue;
      const TypeId field_type = check::member_type(checked_, part, field.type);
      if (field.default_value) {
        value = lower_default(field.default_value, declared.generics, checked_.types[part].arguments);
      } else if (has_init) {
        value = build_.temporary(field_type);
        build_.add({.op = Op::kUnset, .places = {{value}}, .index = static_cast<uint32_t>(mir::UnsetCause::kField)});
      } else {
        value = build_.compute(field_type, {.op = Op::kZero});
      }
    }
    if (declared.init == call.callee.function) has_init = false;
  }
  return build_.compute(type, std::move(made));
}

Operand Lowerer::from_int(const check::Call& call, TypeId type) {
  const TypeId numbered = argument_of(type);
  const std::vector<check::Variant>& variants = check::declaration_of(checked_, numbered)->variants;
  mir::Cases cases;
  cases.reserve(variants.size() + 1);
  for (const check::Variant& variant : variants) cases.push_back({{integer(*variant.number).index}});
  cases.emplace_back();
  const LocalId result = build_.temporary(type);
  build_.choose(to_index(lower_expr(call.arguments[0])), std::move(cases), [&](size_t at) {
    const bool is_known = at < variants.size();
    build_.assign(result, is_known ? program_.variant(numbered, static_cast<uint32_t>(at))
                                   : program_.variant(type, check::kNoneCase));
  });
  return result;
}

Operand Lowerer::function_value(const check::Call& call, TypeId type) {
  if (call.kind == Kind::kValue) {
    const mir::Target generic{mir::Target::Kind::kValue, here(call.callee), type_of(call.receiver)};
    return build_.compute(
        type, {.op = Op::kClosure, .operands = {lower_expr(call.receiver)}, .index = build_.target(generic)});
  }
  mir::Target target = target_of(call);
  // Like a generic lambda, a function that stays generic gets its own type arguments from each call.
  std::vector<TypeId>& arguments = target.callee.type_arguments;
  arguments.resize(arguments.size() - checked_.types[type].index);
  mir::Statement made{.op = Op::kClosure, .index = build_.target(target)};
  if (call.kind == Kind::kSuper) made.operands.push_back(root_of(function_->self));
  if (call.kind == Kind::kMethod) made.operands.push_back(lower_receiver(call));
  return build_.compute(type, std::move(made));
}

void Lowerer::copy_default_captures(check::FunctionId id) {
  for (const auto& [original, copy] : checked_.functions[id].default_captures)
    initialise(declare(copy), build_.read({root_of(original)}));
}

Operand Lowerer::make_closure(check::FunctionId id, TypeId type) {
  const check::Function& function = checked_.functions[id];
  check::Callee callee{id};
  for (const check::GenericId outer :
       std::span(function.generics).first(function.generics.size() - function.own_generic_count)) {
    callee.type_arguments.push_back(here(checked_.types.generic(outer)));
  }
  mir::Statement made{.op = Op::kClosure, .index = build_.target({.callee = std::move(callee)})};
  for (const VariableId capture : bodies_.captures_of(id)) made.operands.emplace_back(build_.read({root_of(capture)}));
  return build_.compute(type, std::move(made));
}

Operand Lowerer::call_library(std::string_view name, TypeId result, std::vector<TypeId> type_arguments,
                              mir::Operands arguments) {
  const uint32_t target =
      build_.target({.callee = {bodies_.checker_.library_function("system.format", name), std::move(type_arguments)}});
  return build_.compute(result, {.op = Op::kCallTarget, .operands = std::move(arguments), .index = target});
}

}  // namespace mic::lower
