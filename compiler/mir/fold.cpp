#include "mir/fold.h"

#include <algorithm>
#include <cmath>

#include "check/relations.h"
#include "mir/walk.h"

namespace mic::mir {
namespace {

using ast::BinaryOp;

template <class Number>
bool compare(BinaryOp op, Number left, Number right) {
  switch (op) {
    case BinaryOp::kEqual: return left == right;
    case BinaryOp::kNotEqual: return left != right;
    case BinaryOp::kLess: return left < right;
    case BinaryOp::kLessEqual: return left <= right;
    case BinaryOp::kGreater: return left > right;
    default: return left >= right;
  }
}

bool compare_integers(BinaryOp op, TypeId type, Int128 left, Int128 right) {
  if (check::is_signed(type)) return compare(op, left, right);
  return compare(op, static_cast<Uint128>(left), static_cast<Uint128>(right));
}

// A comparison that comes out the same for the least and the greatest value of the other side.
std::optional<bool> decided_by_range(const Program& program, TypeId type, const Statement& statement) {
  const BinaryOp op = statement.binary_op();
  const Constant* left = program.constant(statement.operands[0]);
  const Constant* right = program.constant(statement.operands[1]);
  if (left != nullptr && right != nullptr) return compare_integers(op, type, left->integer, right->integer);
  if ((left == nullptr && right == nullptr) || op == BinaryOp::kEqual || op == BinaryOp::kNotEqual) return {};
  const auto with = [&](Int128 other) {
    return compare_integers(op, type, left != nullptr ? left->integer : other,
                            right != nullptr ? right->integer : other);
  };
  const bool is_bool = type == check::kBoolType;
  const bool at_least = with(is_bool ? 0 : least_of(type));
  return at_least == with(is_bool ? 1 : greatest_of(type)) ? std::optional(at_least) : std::nullopt;
}

ConstantId fold_binary(Program& program, TypeId type, const Statement& statement) {
  if (is_comparison(statement.binary_op()) && !check::is_float(type) &&
      statement.operands[0] == statement.operands[1]) {
    return program.boolean(compare(statement.binary_op(), 0, 0));
  }
  if (!check::is_integer(type) && type != check::kBoolType) return {};
  if (is_comparison(statement.binary_op())) {
    const std::optional<bool> outcome = decided_by_range(program, type, statement);
    return outcome ? program.boolean(*outcome) : ConstantId{};
  }
  const Constant* left = program.constant(statement.operands[0]);
  const Constant* right = program.constant(statement.operands[1]);
  if (left == nullptr || right == nullptr || left->name || right->name) return {};
  const std::optional<Int128> value = check::fold_integers(statement.binary_op(), type, left->integer, right->integer);
  return value ? program.integer(type, *value) : ConstantId{};
}

ConstantId fold_unary(Program& program, ast::UnaryOp op, const Constant& value) {
  if (op == ast::UnaryOp::kNot) return program.boolean(value.integer == 0);
  if (value.kind == Constant::Kind::kFloat) return program.real(value.type, -value.real);
  const auto bits = static_cast<Uint128>(value.integer);
  return program.integer(value.type, static_cast<Int128>(op == ast::UnaryOp::kNegate ? -bits : ~bits));
}

Int128 saturate(double value, TypeId type) {
  if (std::isnan(value)) return 0;
  if (value <= static_cast<double>(least_of(type))) return least_of(type);
  if (value >= std::ldexp(1.0, check::bit_width(type) - (check::is_signed(type) ? 1 : 0))) return greatest_of(type);
  return value < 0 ? static_cast<Int128>(value) : static_cast<Int128>(static_cast<Uint128>(value));
}

template <class Real>
Real to_real(const Constant& value) {
  return check::is_signed(value.type) ? static_cast<Real>(value.integer)
                                      : static_cast<Real>(static_cast<Uint128>(value.integer));
}

}  // namespace

Int128 least_of(TypeId integer_type) { return check::is_signed(integer_type) ? -greatest_of(integer_type) - 1 : 0; }

Int128 greatest_of(TypeId integer_type) {
  const int bits = check::bit_width(integer_type) - (check::is_signed(integer_type) ? 1 : 0);
  return static_cast<Int128>(~Uint128{0} >> (128 - bits));
}

bool is_comparison(BinaryOp op) { return op >= BinaryOp::kEqual && op <= BinaryOp::kGreaterEqual; }

ConstantId convert_constant(Program& program, const Constant& value, TypeId type) {
  const bool from_float = value.kind == Constant::Kind::kFloat;
  if (check::is_integer(type)) {
    const ConstantId converted = program.integer(type, from_float ? saturate(value.real, type) : value.integer);
    program.constants[converted].notation = value.notation;
    return converted;
  }
  if (from_float) return program.real(type, value.real);
  // Straight to the target's precision: rounding twice can differ.
  return program.real(type, check::bit_width(type) == 32 ? to_real<float>(value) : to_real<double>(value));
}

ConstantId fold(Program& program, const Function& function, const Statement& statement) {
  if (statement.op == Op::kBinary) {
    const Operand left = statement.operands[0];
    if (left.local() && !is_comparison(statement.binary_op())) return {};
    return fold_binary(program, program.type_of(function, left), statement);
  }
  if (statement.op == Op::kLength && !can_panic(program, function, statement)) {
    const TypeId type = program.type_of(function, statement.places[0]);
    if (check::known_of(program.checked, type) != check::Known::kArray) return {};
    return program.integer(check::kIntType, program.checked.types[program.checked.types[type].arguments[1]].value);
  }
  if (statement.op == Op::kIsCase && statement.places[0].steps.empty()) {
    const Constant* subject = program.constant(statement.places[0].root);
    if (subject == nullptr || subject->kind != Constant::Kind::kVariant) return {};
    return program.boolean(subject->integer == statement.index);
  }
  if (statement.op != Op::kUnary && statement.op != Op::kConvert) return {};
  const Constant* value = program.constant(statement.operands[0]);
  if (value == nullptr || value->name || value->kind > Constant::Kind::kFloat) return {};
  if (statement.op == Op::kUnary) return fold_unary(program, statement.unary_op(), *value);
  return convert_constant(program, *value, function.locals[statement.result].type);
}

std::optional<size_t> decided_target(const Program& program, const Terminator& end) {
  const Constant* subject = program.constant(end.operand);
  if (subject == nullptr || !end.opens_region()) return std::nullopt;
  if (end.kind == Terminator::Kind::kBranch) return subject->integer != 0 ? 0 : 1;
  const auto fits = [&](uint32_t label) {
    if (subject->kind == Constant::Kind::kInteger)
      return program.constants[ConstantId{label}].integer == subject->integer;
    return label == subject->integer;
  };
  size_t at = 0;
  while (at + 1 < end.cases.size() && std::ranges::none_of(end.cases[at].labels, fits)) at++;
  return at;
}

}  // namespace mic::mir
