// Which operands each operator takes, and what it gives.
#include <algorithm>

#include "check/gpu_facts.h"
#include "check/relations.h"

namespace mic::check {
namespace {

using ast::BinaryOp;

bool has_no_values(TypeId type) { return type == kUnknownType || type == kNeverType; }

// An operator on a type parameter is checked for each instance, and one on a type without values never runs.
bool is_deferred(const Program& program, TypeId type) {
  return has_no_values(type) || program.types[type].kind == TypeKind::kGeneric;
}

// The result of the trait's method, if `left` implements the trait and the method takes `right`.
TypeId trait_result(Program& program, Known trait, std::string_view name, TypeId left, TypeId right) {
  if (!implements(program, left, trait)) return {};
  const bool takes_self = right && trait != Known::kMultiplicable;
  if (takes_self && declaration_of(program, left)->kind == TypeDecl::Kind::kTrait) return {};
  const std::optional<Callee> callee = find_method(program, left, intern(name));
  if (!callee) return kErrorType;
  const Function& method = program.functions[callee->function];
  if (method.parameters.size() != (right ? 1U : 0U)) return kErrorType;
  if (right) {
    const TypeId wanted = callee_type(program, *callee, program.variables[method.parameters[0]].type);
    if (!is_assignable(program, right, wanted)) return {};
  }
  return callee_type(program, *callee, method.result);
}

TypeId arithmetic_result(Program& program, BinaryOp op, TypeId left, TypeId right) {
  for (const auto& [vector, scalar] : {std::pair(left, right), std::pair(right, left)}) {
    const TypeId component = is_number(scalar) && !is_number(vector) ? component_of(program, vector) : TypeId{};
    if (component) return is_assignable(program, scalar, component) ? vector : TypeId{};
  }
  if (is_number(left)) return is_number(right) && is_assignable(program, right, left) ? left : TypeId{};
  const auto through = [&](Known trait, std::string_view name) {
    return trait_result(program, trait, name, left, right);
  };
  switch (op) {
    case BinaryOp::kAdd:
      return implements(program, left, Known::kAddable) ? through(Known::kAddable, "concat")
                                                        : through(Known::kAdd, "add");
    case BinaryOp::kSubtract: return through(Known::kSub, "sub");
    case BinaryOp::kMultiply:
      return is_integer(right) ? through(Known::kMultiplicable, "repeat") : through(Known::kMul, "mul");
    case BinaryOp::kDivide: return through(Known::kDiv, "div");
    default: return through(Known::kRem, "rem");
  }
}

bool are_like_numbers(TypeId left, TypeId right) {
  if (left == kHalfType || right == kHalfType) return left == right;
  return (is_integer(left) && is_integer(right)) || (is_float(left) && is_float(right));
}

bool can_order(Program& program, TypeId left, TypeId right) {
  if (are_like_numbers(left, right)) return true;
  if (left == kBoolType || known_of(program, left) == Known::kString) return left == right;
  return static_cast<bool>(trait_result(program, Known::kOrdered, "compare", left, right));
}

bool can_equate(Program& program, TypeId left, TypeId right) {
  if (are_like_numbers(left, right)) return true;
  if (!is_assignable(program, right, left) && !is_assignable(program, left, right)) return false;
  // Whatever an option holds, it can be compared with `None`.
  const auto is_none = [&](TypeId type) { return payload_of(program, type) == kUnknownType; };
  return is_none(left) || is_none(right) || (has_equality(program, left) && has_equality(program, right));
}

bool is_comparison(BinaryOp op) { return op >= BinaryOp::kEqual && op <= BinaryOp::kGreaterEqual; }
bool is_bitwise(BinaryOp op) { return op >= BinaryOp::kBitAnd && op <= BinaryOp::kBitXor; }

std::optional<Int128> fold_shift(BinaryOp op, Int128 left, Int128 count) {
  if (count < 0) return std::nullopt;
  if (op == BinaryOp::kShiftRight) return left >> std::min<Int128>(count, 127);
  return count > 127 ? 0 : static_cast<Int128>(static_cast<Uint128>(left) << count);
}

std::optional<Int128> fold_exactly(BinaryOp op, Int128 left, Int128 right) {
  const auto a = static_cast<Uint128>(left);
  const auto b = static_cast<Uint128>(right);
  switch (op) {
    case BinaryOp::kAdd: return static_cast<Int128>(a + b);
    case BinaryOp::kSubtract: return static_cast<Int128>(a - b);
    case BinaryOp::kMultiply: return static_cast<Int128>(a * b);
    case BinaryOp::kDivide:
      if (right == 0) return std::nullopt;
      return right == -1 ? static_cast<Int128>(0 - a) : left / right;
    case BinaryOp::kRemainder:
      if (right == 0) return std::nullopt;
      return right == -1 ? 0 : left % right;
    case BinaryOp::kBitAnd: return static_cast<Int128>(a & b);
    case BinaryOp::kBitOr: return static_cast<Int128>(a | b);
    case BinaryOp::kBitXor: return static_cast<Int128>(a ^ b);
    case BinaryOp::kShiftLeft:
    case BinaryOp::kShiftRight: return fold_shift(op, left, right);
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Int128> fold_integers(BinaryOp op, TypeId type, Int128 left, Int128 right) {
  // The upper half of u128 is held as negative numbers, which would give these the wrong sign.
  const bool needs_sign = op == BinaryOp::kDivide || op == BinaryOp::kRemainder || op == BinaryOp::kShiftRight;
  if (needs_sign && type == primitive(TypeKind::kU128) && (left < 0 || right < 0)) return std::nullopt;
  const std::optional<Int128> exact = fold_exactly(op, left, right);
  if (!exact) return std::nullopt;
  return wrap_to(type, *exact);
}

TypeId binary_result(Program& program, BinaryOp op, TypeId left, TypeId right) {
  if (left == right && is_integer(left)) return is_comparison(op) ? kBoolType : left;
  if (left == kErrorType || right == kErrorType) return kErrorType;
  if (is_deferred(program, left) || is_deferred(program, right)) {
    if (is_comparison(op)) return kBoolType;
    return has_no_values(left) || (is_bitwise(op) && left == kIntType) ? right : left;
  }
  if (op <= BinaryOp::kRemainder) return arithmetic_result(program, op, left, right);
  if (is_comparison(op)) {
    const bool is_equality = op == BinaryOp::kEqual || op == BinaryOp::kNotEqual;
    return (is_equality ? can_equate(program, left, right) : can_order(program, left, right)) ? kBoolType : TypeId{};
  }
  if (!is_integer(left) || !is_integer(right)) return {};
  if (!is_bitwise(op) || left == right || right == kIntType) return left;
  return left == kIntType ? right : TypeId{};
}

TypeId unary_result(Program& program, ast::UnaryOp op, TypeId operand) {
  if (operand == kErrorType) return operand;
  if (op == ast::UnaryOp::kNot) return operand == kBoolType || is_deferred(program, operand) ? kBoolType : TypeId{};
  if (is_deferred(program, operand)) return operand;
  if (op == ast::UnaryOp::kComplement) return is_integer(operand) ? operand : TypeId{};
  if (is_number(operand)) return operand;
  return op == ast::UnaryOp::kNegate ? trait_result(program, Known::kNeg, "neg", operand, {}) : TypeId{};
}

}  // namespace mic::check
