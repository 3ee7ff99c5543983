// `while` and its kin, `for`, `forall`, and the jumps out of them.
#include "check/bodies.h"
#include "check/gpu.h"

namespace mic::check {
namespace {

// Whether the body has a `break` for this loop.
bool check_loop_body(Context& cx, ast::Block body) {
  const Scope scope(cx);
  cx.frame().loop_has_break.push_back(false);
  check_block(cx, body);
  const bool has_break = cx.frame().loop_has_break.back();
  cx.frame().loop_has_break.pop_back();
  return has_break;
}

bool always_holds(const Context& cx, const ast::Condition& condition) {
  if (!condition.test) return true;
  const auto* literal = cx.tree[condition.test].as<ast::BoolLiteral>();
  return literal != nullptr && !condition.pattern && literal->value && !condition.is_negated;
}

// Nothing if it cannot be walked.
TypeId element_of(Context& cx, TypeId type) {
  if (type == kErrorType || type == kUnknownType) return type;
  if (cx.types[type].kind == TypeKind::kTuple) return tuple_element(cx.program, type);
  const TypeId iterable = ancestor(cx.program, type, cx.program.known[static_cast<size_t>(Known::kIterable)]);
  if (!iterable) return {};
  const TypeId element = cx.types[iterable].arguments[0];
  if (const TypeId number = atomic_value_of(cx.program, element)) return number;
  return known_of(cx.program, type) == Known::kRange && is_float(element) ? TypeId{} : element;
}

// One for each loop variable.
std::vector<TypeId> variable_types(Context& cx, const ast::For& loop, TypeId iterable) {
  const size_t count = loop.variables.size();
  const TypeId element = element_of(cx, iterable);
  const Span last = cx.tree[loop.variables.back().pattern].span;
  if (!element) {
    Diagnostic& error = cx.report(cx.tree[loop.iterable].span, kNotIterable, cx.show(iterable));
    if (payload_of(cx.program, iterable)) error.help(kUnwrapIt);
    if (is_integer(iterable)) error.help(kLoopOverRange);
    if (is_object(cx.program, iterable)) error.help(kImplementTrait, cx.show(iterable), "Iterable<T>");
  } else if (count > 2) {
    cx.report(last, kLoopVariables, "a loop has one or two");
  } else if (count == 1) {
    return {element};
  } else if (known_of(cx.program, iterable) == Known::kMap) {
    return {element, cx.types[iterable].arguments[1]};
  } else if (const Type& pair = cx.types[element]; pair.kind != TypeKind::kTuple) {
    return {element, element == kErrorType ? kErrorType : kIntType};
  } else if (pair.arguments.size() == 2) {
    return {pair.arguments[0], pair.arguments[1]};
  } else {
    cx.report(last, kLoopVariables, fmt::format("two split a pair, but each element is '{}'", cx.show(element)));
  }
  return std::vector(count, kErrorType);
}

void bind_loop_variable(Context& cx, const ast::LoopVariable& variable, TypeId element, Binder& binder) {
  const TypeId type = variable.type ? resolve_type(cx, variable.type) : element;
  if (!is_assignable(cx.program, element, type)) report_mismatch(cx, cx.tree[variable.type].span, element, type);
  cx.program.binding_type.set(variable.pattern, type);
  check_irrefutable(cx, variable.pattern, type, binder);
}

}  // namespace

bool check_while(Context& cx, const ast::While& loop) {
  const Scope scope(cx);
  if (loop.condition.test && !loop.tests_after) check_condition(cx, loop.condition);
  const bool has_break = check_loop_body(cx, loop.body);
  if (loop.condition.test && loop.tests_after) check_condition(cx, loop.condition);
  return !has_break && always_holds(cx, loop.condition);
}

void check_for(Context& cx, const ast::For& loop) {
  const std::vector<TypeId> types = variable_types(cx, loop, check_expr(cx, loop.iterable));
  const Scope scope(cx);
  Binder binder{.kind = Variable::Kind::kLoop};
  for (size_t i = 0; i < types.size(); i++) bind_loop_variable(cx, loop.variables[i], types[i], binder);
  declare_bound(cx, binder);
  check_loop_body(cx, loop.body);
}

void check_forall(Context& cx, const ast::Forall& loop) {
  for (const ast::ExprId iterable : loop.iterables) {
    const TypeId type = check_expr(cx, iterable);
    const bool is_range = cx.tree[iterable].is<ast::Range>();
    if (type != kErrorType && (!is_range || !is_integer(cx.types[type].arguments[0])))
      cx.report(cx.tree[iterable].span, kBadForallRange);
  }
  const bool is_device = !cx.here.has_device_literals && (loop.is_gpu || names_resident_variable(cx, loop));
  const DeviceLiterals literals(cx, is_device);
  // In a device body, `return` only ends the thread.
  const TypeId result = std::exchange(cx.frame().result, is_device ? kVoidType : cx.frame().result);
  const VariableId outer = std::exchange(cx.frame().first_in_forall, VariableId{cx.program.variables.size()});
  const Scope scope(cx);
  Binder binder{.kind = Variable::Kind::kLoop};
  for (const ast::LoopVariable& variable : loop.variables) bind_loop_variable(cx, variable, kIntType, binder);
  declare_bound(cx, binder);
  check_loop_body(cx, loop.body);
  cx.frame().first_in_forall = outer;
  cx.frame().result = result;
}

void check_loop_jump(Context& cx, Span span, bool is_break) {
  std::vector<bool>& loops = cx.frame().loop_has_break;
  if (loops.empty()) {
    cx.report(span, kJumpOutsideLoop, is_break ? "break" : "continue");
  } else if (is_break) {
    loops.back() = true;
  }
}

}  // namespace mic::check
