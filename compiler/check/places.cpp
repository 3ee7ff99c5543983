// Changing a place: by assignment, as an `out` argument, by a mutator, or through a written-through parameter.
#include <algorithm>

#include "check/bodies.h"

namespace mic::check {
namespace {

using Kind = Variable::Kind;

// Nothing at the root of a path.
ast::ExprId base_of(const Context& cx, ast::ExprId id) {
  const ast::Expr& expr = cx.tree[id];
  if (const auto* element = expr.as<ast::TupleIndex>()) return element->base;
  if (const auto* index = expr.as<ast::Index>()) return is_slice(cx, *index) ? ast::ExprId{} : index->base;
  const auto* member = expr.as<ast::Member>();
  return member != nullptr && std::holds_alternative<FieldRef>(cx.program.meaning_of[id]) ? member->base
                                                                                          : ast::ExprId{};
}

VariableId named_variable(const Context& cx, ast::ExprId expr) { return variable_of(cx.program.meaning_of[expr]); }

bool refers_to_object(Context& cx, TypeId type) {
  const TypeList above = supertypes(cx.program, type);
  const bool is_generic = cx.types[type].kind == TypeKind::kGeneric;
  return is_generic ? !above.empty() && declaration_of(cx.program, above[0])->kind == TypeDecl::Kind::kClass
                    : is_object(cx.program, type);
}

Text described(const Variable& variable) {
  switch (variable.kind) {
    case Kind::kConst: return "a constant";
    case Kind::kParameter: return "a parameter";
    case Kind::kLoop: return "a loop variable";
    case Kind::kPattern: return "bound by a pattern";
    case Kind::kFunction: return "a function";
    case Kind::kSelf: return "the method's receiver";
    default: return "declared with 'let'";
  }
}

bool is_assignable_place(const Context& cx, ast::ExprId expr, const Place& place, bool may_be_self) {
  if (!place.root || place.is_part_of_string) return false;
  const Variable& root = cx.program.variables[place.root];
  if (root.kind != Kind::kSelf || root.is_out) return root.is_assignable;
  if (expr == place.root_expr && !may_be_self) return false;
  return place.crosses_object || !cx.is_library(root.module);
}

// `action` is what cannot be done, with `{}` for the place.
bool require_assignable_place(Context& cx, ast::ExprId expr, const Place& place, Text action,
                              bool may_be_self = false) {
  if (is_assignable_place(cx, expr, place, may_be_self)) return true;
  if (cx.program.type_of[place.root_expr] == kErrorType || cx.program.type_of[expr] == kErrorType) return false;
  const Span span = cx.tree[expr].span;
  const std::string attempt = fmt::format(fmt::runtime(action), cx.text(span));
  if (place.is_part_of_string || !place.root) {
    cx.report(span, kAssignImmutable, attempt,
              place.is_part_of_string ? "a String never changes" : "it is not part of a variable");
    return false;
  }
  const Variable& root = cx.program.variables[place.root];
  const std::string subject = expr == place.root_expr ? "it" : fmt::format("'{}'", root.name);
  Diagnostic& error = cx.report(span, kAssignImmutable, attempt, fmt::format("{} is {}", subject, described(root)));
  if (root.kind != Kind::kSelf) error.note(root.span, kDeclaredHere, root.name);
  if (root.kind == Kind::kLet) error.help(kUseVar);
  if (root.kind == Kind::kParameter) error.help(kUseOutOrCopy, root.name);
  return false;
}

void check_let_field(Context& cx, ast::ExprId target) {
  const Meaning meaning = cx.program.meaning_of[target];
  const auto* reference = std::get_if<FieldRef>(&meaning);
  if (reference == nullptr) return;
  const TypeDecl& owner = cx.program.type_decls[reference->owner];
  const Field& field = owner.fields[reference->index];
  const VariableId base = named_variable(cx, base_of(cx, target));
  const bool is_in_init =
      owner.init && cx.frame().function == owner.init && base == cx.program.functions[owner.init].self;
  if (!field.is_let || is_in_init) return;
  cx.report(cx.tree[target].span, kAssignLetField, field.name)
      .note(field.span, kDeclaredHere, field.name)
      .help(kUseVar);
}

// Whether a change to the place would have to reach the function's caller.
bool can_write_through(const Context& cx, const Place& place, FunctionId caller) {
  if (!place.root || place.crosses_object || !caller) return false;
  const Variable& root = cx.program.variables[place.root];
  return root.owner == caller && cx.program.functions[caller].kind != Function::Kind::kLambda && !root.is_out &&
         (root.kind == Kind::kParameter || root.kind == Kind::kSelf);
}

void warn_if_captured(Context& cx, const Place& place, FunctionId caller, Span span) {
  if (place.crosses_object || !place.root || !is_captured_by(cx, caller, place.root)) return;
  cx.report(span, kCaptureChanged, cx.program.variables[place.root].name).help(kCaptureAnObject);
}

void note_assignment(Context& cx, ast::ExprId target, Text action) {
  const Place place = place_of(cx, target);
  if (!require_assignable_place(cx, target, place, action)) return;
  check_let_field(cx, target);
  Variable& root = cx.program.variables[place.root];
  const bool is_scalar = root.type && (is_number(root.type) || root.type == kBoolType);
  if (is_scalar && cx.frame().first_in_forall && place.root < cx.frame().first_in_forall) {
    cx.report(cx.tree[target].span, kForallAssigns, root.name).note(root.span, kDeclaredHere, root.name);
  }
  if (cx.in_library()) return;
  if (can_write_through(cx, place, cx.frame().function)) root.is_written_through = true;
  warn_if_captured(cx, place, cx.frame().function, cx.tree[target].span);
}

std::vector<ast::ExprId> path_from_root(const Context& cx, ast::ExprId expr) {
  std::vector<ast::ExprId> path;
  for (; expr; expr = base_of(cx, expr)) path.push_back(expr);
  std::ranges::reverse(path);
  return path;
}

// Whether two steps from one base certainly lead to the same part.
bool is_same_step(Context& cx, ast::ExprId left, ast::ExprId right) {
  const ast::Expr& a = cx.tree[left];
  const ast::Expr& b = cx.tree[right];
  if (a.kind.index() != b.kind.index()) return false;
  if (a.is<ast::Member>()) return a.as<ast::Member>()->name.id == b.as<ast::Member>()->name.id;
  if (a.is<ast::TupleIndex>()) return a.as<ast::TupleIndex>()->index == b.as<ast::TupleIndex>()->index;
  const ast::ExprId i = a.as<ast::Index>()->index;
  const ast::ExprId j = b.as<ast::Index>()->index;
  if (named_variable(cx, i) && named_variable(cx, i) == named_variable(cx, j)) return true;
  const std::optional<Constant> first = evaluate(cx, i);
  const std::optional<Constant> second = evaluate(cx, j);
  return first && second && first->value == second->value;
}

bool overlap(Context& cx, std::span<const ast::ExprId> left, std::span<const ast::ExprId> right) {
  if (!named_variable(cx, left[0]) || named_variable(cx, left[0]) != named_variable(cx, right[0])) return false;
  for (size_t i = 1; i < std::min(left.size(), right.size()); i++) {
    if (!is_same_step(cx, left[i], right[i])) return false;
  }
  return true;
}

bool changes_argument(const Variable& parameter) { return parameter.is_written_through || parameter.is_out; }

void spread_write_through(Context& cx) {
  HashMap<VariableId, std::vector<VariableId>> followers;
  for (const auto& [leader, follower] : cx.write_through_links) followers[leader].push_back(follower);
  for (const PossibleChange& change : cx.possible_changes) {
    if (can_write_through(cx, change.place, change.caller)) followers[change.parameter].push_back(change.place.root);
  }
  std::vector<VariableId> pending;
  for (const auto& [leader, ignored] : followers) {
    const Variable& variable = cx.program.variables[leader];
    if (variable.is_written_through || (variable.is_out && variable.kind == Kind::kSelf)) pending.push_back(leader);
  }
  while (!pending.empty()) {
    const std::vector<VariableId> next = std::exchange(followers[pending.back()], {});
    pending.pop_back();
    for (const VariableId follower : next) {
      if (!std::exchange(cx.program.variables[follower].is_written_through, true)) pending.push_back(follower);
    }
  }
}

void warn_if_lost(Context& cx, const PossibleChange& change) {
  const Place& place = change.place;
  if (place.crosses_object || change.gives_value) return;
  if (place.root) {
    const Variable& root = cx.program.variables[place.root];
    const bool is_copy = root.kind == Kind::kLoop || root.kind == Kind::kPattern;
    if (!is_copy || root.owner != change.caller || cx.facts[place.root].last_use > change.call.end) return;
  }
  cx.report(change.call, kChangeLost, cx.text(cx.tree[place.root_expr].span));
}

// A lambda is called as a value, and such a call stores nothing back.
void warn_if_lambda_parameter(Context& cx, const PossibleChange& change) {
  const Place& place = change.place;
  if (!place.root || place.crosses_object || can_write_through(cx, place, change.caller)) return;
  const Variable& root = cx.program.variables[place.root];
  if (root.kind != Kind::kParameter || root.is_out || root.owner != change.caller) return;
  cx.report(change.call, kParameterCopyChanged, root.name).help(kUseOutOrCopy, root.name);
}

// A trait's default is marked if any struct's method changes `self`, which says nothing yet about this struct.
bool has_changing_method(const Context& cx, TypeId type) {
  return std::ranges::any_of(declaration_of(cx.program, type)->methods, [&](FunctionId method) {
    const VariableId self = cx.program.functions[method].self;
    return self && cx.program.variables[self].is_written_through;
  });
}

void check_change(Context& cx, const PossibleChange& change) {
  const Variable& parameter = cx.program.variables[change.parameter];
  const Function& callee = cx.program.functions[parameter.owner];
  const Place& place = change.place;
  if (!changes_argument(parameter)) return;
  if (parameter.kind == Kind::kSelf) {
    const TypeId receiver = cx.program.type_of[change.argument];
    const bool is_struct_method = !parameter.is_out && declaration_of(cx.program, receiver) != nullptr;
    if (is_struct_method && !has_changing_method(cx, receiver)) return;
    const std::string action = fmt::format("call '{}', which changes '{{}}'", callee.name);
    if (is_struct_method && !require_assignable_place(cx, change.argument, place, action, true)) return;
    if (parameter.is_out && place.root && !place.crosses_object &&
        cx.program.variables[place.root].kind == Kind::kConst) {
      const Variable& root = cx.program.variables[place.root];
      cx.report(change.call, kMutateConstant, callee.name, root.name).note(root.span, kDeclaredHere, root.name);
      return;
    }
    warn_if_lost(cx, change);
  }
  warn_if_captured(cx, place, change.caller, change.call);
  warn_if_lambda_parameter(cx, change);
}

void warn_of_function_value(Context& cx, FunctionId id, Span span) {
  const Function& function = cx.program.functions[id];
  std::vector<VariableId> parameters = function.parameters;
  if (function.self && cx.program.type_decls[function.owner].kind == TypeDecl::Kind::kStruct)
    parameters.push_back(function.self);
  for (const VariableId parameter : parameters) {
    const Variable& variable = cx.program.variables[parameter];
    if (variable.is_written_through || (variable.is_out && parameter == function.self)) {
      cx.report(span, kWriteThroughLost, function.name, variable.name);
      return;
    }
  }
}

}  // namespace

Place place_of(Context& cx, ast::ExprId expr) {
  Place place;
  for (ast::ExprId base = base_of(cx, expr); base; expr = base, base = base_of(cx, base)) {
    const TypeId type = cx.program.type_of[base];
    place.crosses_object = place.crosses_object || refers_to_object(cx, type);
    place.is_part_of_string = place.is_part_of_string || known_of(cx.program, type) == Known::kString;
  }
  place.root_expr = expr;
  place.root = named_variable(cx, expr);
  return place;
}

TypeId check_assign(Context& cx, const ast::Assign& assign, Span span) {
  const auto* name = cx.tree[assign.target].as<ast::NameExpr>();
  if (name != nullptr && name->name == words().discard && !assign.is_compound) {
    cx.report(cx.tree[assign.target].span, kUnknownName, name->name).help(kSpelledHere, "let _ = ...");
    return check_expr(cx, assign.value, {kErrorType});
  }
  const TypeId target = check_expr(cx, assign.target);
  note_assignment(cx, assign.target, "assign to '{}'");
  if (!assign.is_compound) {
    check_against(cx, assign.value, target);
  } else if (const TypeId result = check_compound(cx, assign, span); !is_assignable(cx.program, result, target)) {
    report_mismatch(cx, span, result, target);
  }
  return target;
}

void check_out_arguments(Context& cx, std::span<const ast::ExprId> arguments) {
  std::vector<std::vector<ast::ExprId>> earlier;
  for (const ast::ExprId argument : arguments) {
    note_assignment(cx, argument, "pass '{}' as 'out'");
    std::vector<ast::ExprId> path = path_from_root(cx, argument);
    const auto other = std::ranges::find_if(earlier, [&](const auto& seen) { return overlap(cx, seen, path); });
    if (other != earlier.end()) {
      const Span span = cx.tree[argument].span;
      cx.report(span, kOutTwice, cx.text(span)).note(cx.tree[other->back()].span, kFirstGiven);
    }
    earlier.push_back(std::move(path));
  }
}

void note_changes(Context& cx, const Call& call, Span span, TypeId result) {
  if (!call.callee.function || (call.kind == Call::Kind::kValue && !call.is_direct)) return;
  const Function& callee = cx.program.functions[call.callee.function];
  const auto note = [&](VariableId parameter, ast::ExprId argument) {
    const TypeId type = cx.program.type_of[argument];
    if (is_number(type) || refers_to_object(cx, type)) return;
    cx.possible_changes.push_back(
        {parameter, argument, place_of(cx, argument), cx.frame().function, span, result != kVoidType});
  };
  const bool is_mutator = callee.self && cx.program.variables[callee.self].is_out;
  if (cx.in_library()) {
    // Nothing is inferred for the library, so a change to an unmarked `self` would be lost.
    const Place place = is_mutator && call.receiver ? place_of(cx, call.receiver) : Place{};
    if (place.root && cx.program.variables[place.root].kind == Kind::kSelf)
      require_assignable_place(cx, call.receiver, place, "change '{}'", true);
    return;
  }
  if (call.receiver && callee.self && (is_mutator || !cx.is_library(callee.module))) note(callee.self, call.receiver);
  if (cx.is_library(callee.module)) return;
  for (size_t i = 0; i < call.arguments.size(); i++) {
    if (call.arguments[i] && !cx.program.variables[callee.parameters[i]].is_out)
      note(callee.parameters[i], call.arguments[i]);
  }
}

void solve_changes(Context& cx) {
  spread_write_through(cx);
  for (const PossibleChange& change : cx.possible_changes) check_change(cx, change);
  for (const auto& [function, span] : cx.function_values) warn_of_function_value(cx, function, span);
}

}  // namespace mic::check
