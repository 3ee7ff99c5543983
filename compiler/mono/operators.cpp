// Operators, by the types of their operands. A plain kBinary has operands of one type, but for a shift's count.
#include "check/gpu_facts.h"
#include "mir/fold.h"
#include "mono/instantiator.h"

namespace mic::mono {
namespace {

using ast::BinaryOp;
using check::TypeKind;

constexpr TypeId kU64 = check::primitive(TypeKind::kU64);
constexpr TypeId kI64 = check::primitive(TypeKind::kI64);
constexpr TypeId kU128 = check::primitive(TypeKind::kU128);
constexpr TypeId kI128 = check::primitive(TypeKind::kI128);

bool holds_all_of(TypeId wide, TypeId narrow) {
  if (check::is_signed(wide) == check::is_signed(narrow)) return check::bit_width(wide) >= check::bit_width(narrow);
  return check::is_signed(wide) && check::bit_width(wide) > check::bit_width(narrow);
}

bool holds(TypeId type, const mir::Constant* value) {
  if (value == nullptr || (value->integer < 0 && !(check::is_signed(type) && check::is_signed(value->type))))
    return false;
  return check::wrap_to(type, value->integer) == value->integer;
}

BinaryOp mirrored(BinaryOp op) {
  switch (op) {
    case BinaryOp::kLess: return BinaryOp::kGreater;
    case BinaryOp::kLessEqual: return BinaryOp::kGreaterEqual;
    case BinaryOp::kGreater: return BinaryOp::kLess;
    case BinaryOp::kGreaterEqual: return BinaryOp::kLessEqual;
    default: return op;
  }
}

std::string_view method_for(check::Program& checked, BinaryOp op, TypeId type) {
  switch (op) {
    case BinaryOp::kAdd: return check::implements(checked, type, Known::kAddable) ? "concat" : "add";
    case BinaryOp::kSubtract: return "sub";
    case BinaryOp::kMultiply: return "mul";
    case BinaryOp::kDivide: return "div";
    default: return "rem";
  }
}

}  // namespace

Operand Instantiator::unary(ast::UnaryOp op, Operand value) {
  const TypeId type = type_of(value);
  if (type <= check::kNeverType) return value;
  if (!check::unary_result(checked_, op, type)) {
    instances_.report(kBadOperand, ast::spelling(op), instances_.name_of(type));
    return never();
  }
  if (layouts_.of(type).shape != Shape::kScalar) return call_method("neg", {value});
  return compute(type, {.op = Op::kUnary, .operands = {value}, .index = static_cast<uint32_t>(op)});
}

Operand Instantiator::plain_binary(TypeId result, BinaryOp op, Operand left, Operand right) {
  return compute(result, {.op = Op::kBinary, .operands = {left, right}, .index = static_cast<uint32_t>(op)});
}

Operand Instantiator::binary(const mir::Statement& statement) {
  const BinaryOp op = statement.binary_op();
  const Operand left = statement.operands[0];
  const Operand right = statement.operands[1];
  const TypeId type = type_of(left);
  if (type <= check::kNeverType || type_of(right) <= check::kNeverType) return never();
  const TypeId result = check::binary_result(checked_, op, type, type_of(right));
  if (!result) {
    instances_.report(kBadOperands, ast::spelling(op), instances_.name_of(type), instances_.name_of(type_of(right)));
    return never();
  }
  const bool is_numeric = check::is_number(type) && check::is_number(type_of(right));
  if (is_numeric) return mir::is_comparison(op) ? compare_numbers(op, left, right) : arithmetic(statement, result);
  if (op == BinaryOp::kEqual || op == BinaryOp::kNotEqual) return equals(left, right, op == BinaryOp::kNotEqual);
  if (type == check::kBoolType) return plain_binary(result, op, left, right);
  if (mir::is_comparison(op)) {
    const Operand order = convert(call_method("compare", {left, right}), check::kIntType);
    return plain_binary(result, op, order, program_.integer(check::kIntType, 0));
  }
  if (check::component_of(checked_, result))
    return vector_arithmetic(method_for(checked_, op, result), left, right, result);
  if (op == BinaryOp::kAdd && known(type) == Known::kString)
    return compute(type, {.op = Op::kConcat, .operands = {left, right}});
  if (op == BinaryOp::kMultiply && check::is_integer(type_of(right)))
    return call_method("repeat", {left, to_index(right)});
  return call_method(method_for(checked_, op, type), {left, right});
}

// An integer type that holds the true values of both operands; nothing if a wide unsigned one meets a signed one.
TypeId Instantiator::exact_type(Operand left, Operand right) {
  const TypeId first = type_of(left);
  const TypeId second = type_of(right);
  if (holds(first, program_.constant(right))) return first;
  if (holds(second, program_.constant(left))) return second;
  for (const TypeId candidate : {first, second, check::kIntType, kI64}) {
    if (holds_all_of(candidate, first) && holds_all_of(candidate, second)) return candidate;
  }
  return {};
}

Operand Instantiator::arithmetic(const mir::Statement& statement, TypeId result) {
  const BinaryOp op = statement.binary_op();
  const Operand left = statement.operands[0];
  const Operand right = statement.operands[1];
  if (op == BinaryOp::kShiftLeft || op == BinaryOp::kShiftRight) return plain_binary(result, op, left, to_index(right));
  const bool needs_true_values = check::is_integer(result) && (op == BinaryOp::kDivide || op == BinaryOp::kRemainder);
  if (const TypeId type = needs_true_values ? exact_type(left, right) : result) {
    mir::Statement plain = statement;
    plain.operands = {convert_number(left, type), convert_number(right, type)};
    return convert_number(compute(type, std::move(plain)), result);
  }
  // The runtime divides the magnitudes, given which side is the signed one.
  const bool is_wide = check::bit_width(result) > 64 || check::bit_width(type_of(right)) > 64;
  const TypeId bits = is_wide ? kU128 : kU64;
  const std::string name = fmt::format("mi_divide_mixed_{}", is_wide ? 128 : 64);
  return convert_number(
      call_runtime(bits, name,
                   {convert_number(left, bits), convert_number(right, bits), program_.boolean(check::is_signed(result)),
                    program_.boolean(op == BinaryOp::kRemainder)},
                   true),
      result);
}

Operand Instantiator::compare_numbers(BinaryOp op, Operand left, Operand right) {
  const bool is_float = check::is_float(type_of(left));
  const TypeId floats = type_of(left) == type_of(right) ? type_of(left) : check::kFloatType;
  for (const auto& [fixed, other] : {std::pair(left, right), std::pair(right, left)}) {
    // A constant beyond the other side's type compares the same with all its values, and C compilers warn of that.
    const mir::Constant* value = is_float ? nullptr : program_.constant(fixed);
    if (value == nullptr || holds(type_of(other), value) || type_of(other) == value->type) continue;
    const Operand sign =
        program_.integer(check::kIntType, value->integer < 0 && check::is_signed(value->type) ? -1 : 1);
    return plain_binary(check::kBoolType, fixed == left ? op : mirrored(op), sign,
                        program_.integer(check::kIntType, 0));
  }
  if (const TypeId type = is_float ? floats : exact_type(left, right)) {
    const Operand first = convert_number(left, type);
    return plain_binary(check::kBoolType, op, first, convert_number(right, type));
  }
  if (check::is_signed(type_of(left))) return compare_numbers(mirrored(op), right, left);
  const bool is_wide = type_of(left) == kU128;
  const Operand order = call_runtime(check::kIntType, is_wide ? "mi_compare_mixed_128" : "mi_compare_mixed_64",
                                     {left, convert_number(right, is_wide ? kI128 : kI64)});
  return plain_binary(check::kBoolType, op, order, program_.integer(check::kIntType, 0));
}

Operand Instantiator::equals(Operand left, Operand right, bool is_negated) {
  const bool takes_right = check::is_assignable(checked_, type_of(right), type_of(left));
  const TypeId type = check::refine(checked_, type_of(takes_right ? left : right), type_of(takes_right ? right : left));
  left = convert(left, type);
  right = convert(right, type);
  const Layout& layout = layouts_.of(type);
  const check::TypeDecl* declared = check::declaration_of(checked_, type);
  const bool is_struct = declared != nullptr && declared->kind == check::TypeDecl::Kind::kStruct;
  const bool is_trait = declared != nullptr && declared->kind == check::TypeDecl::Kind::kTrait;
  const mir::Constant* constant = program_.constant(right);
  Operand same;
  if (layout.element || known(type) == Known::kMap || known(type) == Known::kSet ||
      (!is_trait && check::implements(checked_, type, Known::kEquatable))) {
    same = convert(call_method("equals", {left, right}), check::kBoolType);
  } else if (constant != nullptr && constant->kind == mir::Constant::Kind::kVariant) {
    same = compute(check::kBoolType,
                   {.op = Op::kIsCase, .places = {{left}}, .index = static_cast<uint32_t>(constant->integer)});
  } else if (layout.shape == Shape::kUnit) {
    same = program_.boolean(true);
  } else if (layout.shape == Shape::kScalar || layout.shape == Shape::kPlainEnum ||
             (layout.shape == Shape::kObject && !is_struct)) {
    return plain_binary(check::kBoolType, is_negated ? BinaryOp::kNotEqual : BinaryOp::kEqual, left, right);
  } else {
    same = call({instances_.derive(Instances::Derived::kEquals, type)}, {left, right});
  }
  return is_negated ? unary(ast::UnaryOp::kNot, same) : same;
}

}  // namespace mic::mono
