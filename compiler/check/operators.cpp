// Operators, casts, ranges, `await` and `?`.
#include "check/bodies.h"
#include "check/gpu_facts.h"
#include "check/tasks.h"

namespace mic::check {
namespace {

using ast::BinaryOp;
using ast::UnaryOp;

bool is_generic(const Context& cx, TypeId type) { return cx.types[type].kind == TypeKind::kGeneric; }

// What an operand may take from the one beside it. An integer literal stays an `int` if it can.
TypeId hint_from(const Context& cx, TypeId other, ast::ExprId operand) {
  const std::optional<SignedLiteral> number = signed_literal(cx, operand);
  if (number && component_of(cx.program, other)) return component_of(cx.program, other);
  if (!number || number->is_float || other == kErrorType) return other;
  const TypeId plain = without_options(cx, other);
  const bool is_wide = is_integer(plain) && bit_width(plain) >= bit_width(kIntType);
  return is_wide && is_beyond_int(cx, operand) ? other : TypeId{};
}

TypeId check_beside(Context& cx, ast::ExprId operand, TypeId other, BinaryOp op) {
  const bool is_equality = op == BinaryOp::kEqual || op == BinaryOp::kNotEqual;
  // Only a literal adapts to a number; a conditional of literals would otherwise be narrowed to the other side.
  const bool adapts = adapts_to_context(cx, operand) ||
                      (is_equality && !is_number(without_options(cx, other)) && !is_object(cx.program, other));
  return check_expr(cx, operand, {adapts ? hint_from(cx, other, operand) : TypeId{}});
}

bool is_literal_zero(const Context& cx, ast::ExprId expr) {
  const std::optional<SignedLiteral> number = signed_literal(cx, expr);
  if (!number) return false;
  const ast::Expr& literal = cx.tree[number->literal];
  return number->is_float ? literal.as<ast::FloatLiteral>()->value == 0 : literal.as<ast::IntLiteral>()->value() == 0;
}

Text trait_for(BinaryOp op) {
  switch (op) {
    case BinaryOp::kAdd: return "Add";
    case BinaryOp::kSubtract: return "Sub";
    case BinaryOp::kMultiply: return "Mul";
    case BinaryOp::kDivide: return "Div";
    case BinaryOp::kRemainder: return "Rem";
    default: return op >= BinaryOp::kLess && op <= BinaryOp::kGreaterEqual ? "Ordered" : "";
  }
}

void explain_operands(Context& cx, Diagnostic& error, BinaryOp op, ast::ExprId left_expr, ast::ExprId right_expr) {
  Program& program = cx.program;
  const TypeId left = program.type_of[left_expr];
  const TypeId right = program.type_of[right_expr];
  const TypeDecl* declaration = declaration_of(program, left);
  if (is_number(left) && is_number(right)) {
    const bool blames_left = is_integer(left) && is_float(right);
    const ast::ExprId blamed = blames_left ? left_expr : right_expr;
    const TypeId wanted = blames_left ? right : left;
    if (is_float(wanted) && signed_literal(cx, blamed) && is_integer(program.type_of[blamed]) &&
        (op < BinaryOp::kBitAnd || op > BinaryOp::kShiftRight)) {
      error.help(kWriteFloat, cx.text(cx.tree[blamed].span));
    } else if (left != right) {
      error.help(kCastOperand, blames_left ? "left" : "right", cx.show(wanted));
    }
  } else if (binary_result(program, op, without_options(cx, left), without_options(cx, right)) &&
             without_options(cx, left) != kUnknownType && without_options(cx, right) != kUnknownType) {
    error.help(kUnwrapIt);
  } else if (left == kBoolType && right == kBoolType) {
    error.help(kUseLogical);
  } else if (op == BinaryOp::kAdd &&
             (known_of(program, left) == Known::kString || known_of(program, right) == Known::kString)) {
    error.help(kFormatIt);
  } else if (declaration != nullptr && !cx.is_library(declaration->module) && left == right && !trait_for(op).empty()) {
    error.help(kImplementOperator, declaration->name, trait_for(op));
  }
}

// Both operands have been checked.
TypeId apply(Context& cx, BinaryOp op, ast::ExprId left, ast::ExprId right, Span span) {
  if ((op == BinaryOp::kDivide || op == BinaryOp::kRemainder) && is_literal_zero(cx, right)) {
    cx.report(cx.tree[right].span, kDivisionByZero);
  }
  const TypeId left_type = cx.program.type_of[left];
  const TypeId right_type = cx.program.type_of[right];
  if (const TypeId result = binary_result(cx.program, op, left_type, right_type)) return result;
  explain_operands(cx, cx.report(span, kBadOperands, ast::spelling(op), cx.show(left_type), cx.show(right_type)), op,
                   left, right);
  return kErrorType;
}

TypeId check_membership(Context& cx, const ast::Binary& binary, Span span) {
  const TypeId container = check_expr(cx, binary.right);
  TypeId element = container == kErrorType ? kErrorType : TypeId{};
  switch (known_of(cx.program, container)) {
    case Known::kString: element = container; break;
    case Known::kArray:
    case Known::kList:
    case Known::kSet:
    case Known::kMap:
    case Known::kRange: element = cx.types[container].arguments[0]; break;
    default: break;
  }
  const TypeId item = element ? check_beside(cx, binary.left, element, BinaryOp::kEqual) : check_expr(cx, binary.left);
  if (!element || !is_assignable(cx.program, item, element)) {
    if (item != kErrorType) cx.report(span, kBadOperands, ast::spelling(binary.op), cx.show(item), cx.show(container));
  }
  return kBoolType;
}

TypeId check_coalesce(Context& cx, const ast::Binary& binary, Span span, TypeId expected) {
  const TypeId left = check_expr(cx, binary.left);
  const TypeId payload = payload_of(cx.program, left);
  const bool is_open = !payload || payload == kUnknownType;
  const TypeId right = check_expr(cx, binary.right, {left == kErrorType ? left : is_open ? expected : payload});
  if (left == kErrorType || right == kErrorType) return kErrorType;
  if (!payload) {
    cx.report(span, kBadOperands, "??", cx.show(left), cx.show(right)).help(kNeverNone);
    return kErrorType;
  }
  for (const TypeId candidate : {payload, left}) {
    const TypeId result = refine(cx.program, candidate, right);
    if (is_assignable(cx.program, right, result)) return result;
  }
  report_mismatch(cx, cx.tree[binary.right].span, right, payload);
  return kErrorType;
}

bool is_async_call(const Context& cx, ast::ExprId expr) {
  const Meaning meaning = cx.program.meaning_of[expr];
  const auto* call = std::get_if<CallRef>(&meaning);
  if (call == nullptr || !cx.tree[expr].is<ast::Call>()) return false;
  const FunctionId function = cx.program.calls[call->call].callee.function;
  return function && cx.syntax_of(function).is_async;
}

TypeId check_await(Context& cx, ast::ExprId operand, Span span) {
  const FunctionId function = cx.frame().function;
  if (function && !cx.syntax_of(function).is_async) {
    cx.report(span, kMisplacedAwait).note(cx.program.functions[function].span, kNotAsync);
  }
  const TypeId type = check_expr(cx, operand);
  if (known_of(cx.program, type) == Known::kFuture) return cx.types[type].arguments[0];
  if (type == kErrorType || is_async_call(cx, operand)) return type;
  cx.report(span, kBadOperand, "await", cx.show(type));
  return kErrorType;
}

void warn_of_double_negation(Context& cx, const ast::Unary& unary, Span span) {
  const auto* inner = cx.tree[unary.operand].as<ast::Unary>();
  if (unary.op == UnaryOp::kDecrement) cx.report(span, kDoubleNegation).help(kSubtractOne);
  if (unary.op == UnaryOp::kNegate && inner != nullptr && inner->op == UnaryOp::kNegate)
    cx.report(span, kDoubleNegation);
}

bool check_range_end(Context& cx, ast::ExprId end) {
  const TypeId type = cx.program.type_of[end];
  if (is_number(type) || (is_generic(cx, type) && cx.in_library())) return true;
  if (type != kErrorType) cx.report(cx.tree[end].span, kBadRangeEnd, cx.show(type));
  return false;
}

void check_early_return(Context& cx, TypeId failure, Span span) {
  Frame& frame = cx.frame();
  const Known known = known_of(cx.program, failure);
  if (frame.function && !frame.result) return frame.returns.push_back({failure, span});
  const std::string shown =
      known == Known::kOption ? "None" : fmt::format("Err({})", cx.show(cx.types[failure].arguments[1]));
  const Text success = known == Known::kOption ? "Some" : "Ok";
  if (!frame.function) {
    cx.report(span, kTryCannotReturn, shown, "but it is outside every function").help(kHandleInstead, success);
    return;
  }
  const TypeId result = frame.result;
  const bool is_accepted =
      known_of(cx.program, result) == known &&
      is_assignable(cx.program, cx.types[failure].arguments.back(), cx.types[result].arguments.back());
  if (is_accepted || result == kErrorType) return;
  const Function& function = cx.program.functions[frame.function];
  Diagnostic& error =
      cx.report(span, kTryCannotReturn, shown, fmt::format("but the function gives '{}'", cx.show(result)))
          .note(function.span, kFunctionHere);
  known_of(cx.program, result) == known ? error.help(kMapError) : error.help(kHandleInstead, success);
}

}  // namespace

TypeId check_unary(Context& cx, const ast::Unary& unary, Span span, TypeId expected) {
  if (unary.op == UnaryOp::kAwait) return check_await(cx, unary.operand, span);
  if (unary.op == UnaryOp::kSpawn) return check_spawn(cx, unary.operand);
  const bool is_sign = unary.op == UnaryOp::kNegate || unary.op == UnaryOp::kPlus;
  const TypeId operand = check_expr(cx, unary.operand, {is_sign ? without_options(cx, expected) : TypeId{}});
  warn_of_double_negation(cx, unary, span);
  if (const TypeId result = unary_result(cx.program, unary.op, operand)) return result;
  Diagnostic& error = cx.report(span, kBadOperand, ast::spelling(unary.op), cx.show(operand));
  if (unary_result(cx.program, unary.op, without_options(cx, operand))) error.help(kUnwrapIt);
  if (unary.op == UnaryOp::kNot && !payload_of(cx.program, operand)) error.help(kNotBindsTightly);
  return kErrorType;
}

TypeId check_binary(Context& cx, const ast::Binary& binary, Span span, TypeId expected) {
  switch (binary.op) {
    case BinaryOp::kAnd:
    case BinaryOp::kOr:
      check_against(cx, binary.left, kBoolType);
      check_against(cx, binary.right, kBoolType);
      return kBoolType;
    case BinaryOp::kIn:
    case BinaryOp::kNotIn: return check_membership(cx, binary, span);
    case BinaryOp::kCoalesce: return check_coalesce(cx, binary, span, expected);
    default: break;
  }
  const bool right_leads = adapts_to_context(cx, binary.left) && !adapts_to_context(cx, binary.right);
  const TypeId leader = check_expr(cx, right_leads ? binary.right : binary.left);
  check_beside(cx, right_leads ? binary.left : binary.right, leader, binary.op);
  return apply(cx, binary.op, binary.left, binary.right, span);
}

TypeId check_compound(Context& cx, const ast::Assign& assign, Span span) {
  check_beside(cx, assign.value, cx.program.type_of[assign.target], assign.op);
  return apply(cx, assign.op, assign.target, assign.value, span);
}

TypeId check_cast(Context& cx, const ast::Cast& cast, Span span) {
  const TypeId target = resolve_type(cx, cast.type);
  const TypeId widest = is_float(target) ? primitive(TypeKind::kI128) : target;
  // The target is no expected type: it only lets a literal be too big for an `int`.
  const bool widens = widest == kErrorType || (is_integer(widest) && is_beyond_int(cx, cast.value));
  const TypeId source = check_expr(cx, cast.value, {widens ? hint_from(cx, widest, cast.value) : TypeId{}});
  const auto is_castable = [&](TypeId type) {
    return is_number(type) || type == kErrorType || type == kUnknownType || (is_generic(cx, type) && cx.in_library());
  };
  if (is_castable(target) && (is_castable(source) || (is_numbered_enum(cx, source) && !is_float(target))))
    return target;
  if (source == kErrorType || target == kErrorType) return kErrorType;
  Diagnostic& error = cx.report(span, kBadCast, cx.show(source), cx.show(target));
  if (known_of(cx.program, target) == Known::kString) error.help(kFormatIt);
  if (known_of(cx.program, source) == Known::kString && is_number(target))
    error.help(kParseIt, is_float(target) ? "float" : "int");
  if (payload_of(cx.program, source)) error.help(kUnwrapIt);
  return kErrorType;
}

TypeId check_range(Context& cx, const ast::Range& range, TypeId expected) {
  if (!range.start || !range.end) {
    const ast::ExprId given = range.start ? range.start : range.end;
    if (given) check_against(cx, given, kIntType);
    return known_type(cx.program, Known::kRange, {kIntType});
  }
  TypeId start;
  const std::optional<SignedLiteral> number = signed_literal(cx, range.start);
  if (number && number->is_float && !signed_literal(cx, range.end)) {
    start = check_expr(cx, range.start, {check_expr(cx, range.end)});
  } else {
    start = check_expr(cx, range.start, {expected_arguments(cx, Known::kRange, expected)[0]});
    check_expr(cx, range.end, {start});
  }
  const bool is_sound =
      check_range_end(cx, range.start) && check_range_end(cx, range.end) && require_assignable(cx, range.end, start);
  return is_sound ? known_type(cx.program, Known::kRange, {start}) : kErrorType;
}

TypeId check_try(Context& cx, const ast::Try& attempt, Span span) {
  const TypeId type = check_expr(cx, attempt.value);
  const Known known = known_of(cx.program, type);
  if (known != Known::kOption && known != Known::kResult) {
    if (type != kErrorType) cx.report(span, kBadOperand, "?", cx.show(type));
    return kErrorType;
  }
  const TypeList arguments = cx.types[type].arguments;
  check_early_return(cx,
                     known == Known::kOption ? known_type(cx.program, known, {kUnknownType})
                                             : known_type(cx.program, known, {kUnknownType, arguments[1]}),
                     span);
  return arguments[0];
}

}  // namespace mic::check
