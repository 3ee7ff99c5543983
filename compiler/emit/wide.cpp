// Not every C compiler has 128-bit integers, so each operation on one is a call of the runtime.
#include "emit/function_writer.h"
#include "mir/fold.h"

namespace mic::emit {

using ast::BinaryOp;

c::Expr* FunctionWriter::wide_binary(const mir::Statement& statement, TypeId type) {
  const BinaryOp op = statement.binary_op();
  std::vector<c::Expr*> arguments{operand(statement.operands[0]), operand(statement.operands[1])};
  const std::string_view own_sign = check::primitive_name(type);
  if (mir::is_comparison(op)) {
    if (op == BinaryOp::kGreater || op == BinaryOp::kLessEqual) std::swap(arguments[0], arguments[1]);
    const bool is_order = op != BinaryOp::kEqual && op != BinaryOp::kNotEqual;
    c::Expr* test = tree_.call(is_order ? fmt::format("mi_less_{}", own_sign) : "mi_equal_128", arguments);
    return op == BinaryOp::kEqual || op == BinaryOp::kLess || op == BinaryOp::kGreater ? test : tree_.negation(test);
  }
  const bool divides = op == BinaryOp::kDivide || op == BinaryOp::kRemainder;
  const bool can_panic = mir::can_panic(program_, function_, statement);
  if (divides || op >= BinaryOp::kShiftLeft) arguments.push_back(can_panic ? line() : tree_.atom("0"));
  return tree_.call(
      fmt::format("mi_{}_{}", operator_name(op), divides || op == BinaryOp::kShiftRight ? own_sign : "128"), arguments,
      can_panic ? c::kPanics : 0);
}

c::Expr* FunctionWriter::wide_conversion(c::Expr* value, TypeId source, TypeId target) {
  if (!is_wide(source)) {
    if (check::is_float(source))
      return tree_.call(fmt::format("mi_float_to_{}", check::primitive_name(target)), {value});
    return tree_.call(check::is_signed(source) ? "mi_i128_of" : "mi_u128_of", {value});
  }
  if (is_wide(target)) return value;
  if (!check::is_float(target)) return tree_.cast(unit_.c_type(target), tree_.call("mi_low", {value}));
  return tree_.call(
      fmt::format("mi_{}_to_f{}", check::primitive_name(source), check::bit_width(target) == 32 ? 32 : 64), {value});
}

}  // namespace mic::emit
