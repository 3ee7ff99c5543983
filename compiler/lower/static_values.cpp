// Values that are known without running anything, and so become static data.
#include "lower/lowerer.h"
#include "mir/fold.h"

namespace mic::lower {
namespace {

using mir::Constant;
using mir::ConstantId;

ConstantId integer_literal(mir::Program& program, const ast::IntLiteral& literal, TypeId type) {
  auto value = static_cast<Int128>(literal.value());
  // A hex, octal or binary literal with its 64th bit set is that negative number.
  if (literal.radix != 10 && literal.high == 0 && check::is_signed(type)) value = static_cast<int64_t>(literal.low);
  const ConstantId constant = program.integer(type, value);
  if (literal.radix != 10) program.constants[constant].notation = Constant::Notation::kHex;
  if (literal.is_byte) program.constants[constant].notation = Constant::Notation::kCharacter;
  return constant;
}

ConstantId bytes_literal(mir::Program& program, std::string_view bytes, TypeId type) {
  Constant array{.kind = Constant::Kind::kAggregate, .type = type};
  const TypeId byte_type = check::primitive(check::TypeKind::kU8);
  for (const char byte : bytes) array.parts.push_back(program.integer(byte_type, byte));
  return program.constants.add(std::move(array));
}

ConstantId negated(mir::Program& program, const Constant& value) {
  if (value.kind == Constant::Kind::kFloat) return program.real(value.type, -value.real);
  return program.integer(value.type, static_cast<Int128>(-static_cast<Uint128>(value.integer)));
}

TypeId part_type(check::Program& checked, TypeId type, size_t at) {
  const check::Type& whole = checked.types[type];
  if (whole.kind == check::TypeKind::kTuple) return whole.arguments[at];
  const Known known = check::known_of(checked, type);
  if (known == Known::kArray || known == Known::kList) return whole.arguments[0];
  return check::member_type(checked, type, check::declaration_of(checked, type)->fields[at].type);
}

}  // namespace

ConstantId Bodies::static_value(VariableId id) {
  const check::Variable& variable = checked_.variables[id];
  if (variable.kind != check::Variable::Kind::kConst || !variable.is_top_level) return {};
  if (const auto found = static_values_.find(id); found != static_values_.end()) return found->second;
  static_values_[id] = {};
  ConstantId value = variable.constant && check::is_integer(variable.type)
                         ? program_.integer(variable.type, *variable.constant)
                         : static_value(variable.initialiser, variable.type);
  if (value) {
    Constant named = program_.constants[value];
    named.name = id;
    const auto* literal = variable.initialiser ? checked_.tree[variable.initialiser].as<ast::IntLiteral>() : nullptr;
    if (literal != nullptr && literal->radix != 10) named.notation = Constant::Notation::kHex;
    value = program_.constants.add(std::move(named));
  }
  return static_values_[id] = value;
}

ConstantId Bodies::static_value(ast::ExprId expr, TypeId type) {
  const TypeId own = checked_.type_of[expr];
  if (!own || !type || checked_.types[type].has_generics) return {};
  if (own != type) {
    const ConstantId number = check::is_number(own) && check::is_number(type) ? static_value(expr, own) : ConstantId{};
    return number ? mir::convert_constant(program_, program_.constants[number], type) : number;
  }
  const check::Meaning meaning = checked_.meaning_of[expr];
  if (const auto* name = std::get_if<check::VariableRef>(&meaning)) return static_value(name->variable);
  if (const auto* variant = std::get_if<check::VariantRef>(&meaning)) {
    return check::declaration_of(checked_, type) != nullptr ? program_.variant(type, variant->index) : ConstantId{};
  }
  const ast::Expr& node = checked_.tree[expr];
  if (const auto* call = std::get_if<check::CallRef>(&meaning); call != nullptr && node.is<ast::Call>()) {
    return static_call(checked_.calls[call->call], type);
  }
  return std::visit(
      Overloaded{
          [&](const ast::IntLiteral& literal) {
            return check::is_integer(type) ? integer_literal(program_, literal, type) : ConstantId{};
          },
          [&](const ast::FloatLiteral& literal) { return program_.real(type, literal.value); },
          [&](const ast::BoolLiteral& literal) { return program_.boolean(literal.value); },
          [&](const ast::StringLiteral& literal) { return program_.string(literal.text); },
          [&](const ast::BytesLiteral& literal) { return bytes_literal(program_, text_of(literal.bytes), type); },
          [&](const ast::NoneLiteral&) { return program_.variant(type, check::kNoneCase); },
          [&](const ast::TupleLiteral& literal) { return static_aggregate(literal.elements, type); },
          [&](const ast::ArrayLiteral& literal) { return static_aggregate(literal.elements, type); },
          [&](const ast::Unary& unary) {
            if (unary.op != ast::UnaryOp::kNegate || !check::is_number(type)) return ConstantId{};
            const ConstantId value = static_value(unary.operand, type);
            return value && !program_.constants[value].name ? negated(program_, program_.constants[value])
                                                            : ConstantId{};
          },
          [](const auto&) { return ConstantId{}; },
      },
      node.kind);
}

ConstantId Bodies::static_aggregate(std::span<const ast::ExprId> parts, TypeId type) {
  if (parts.empty()) return program_.vacant(type);
  Constant whole{.kind = Constant::Kind::kAggregate, .type = type};
  for (const ast::ExprId part : parts) {
    const ConstantId value = part ? static_value(part, part_type(checked_, type, whole.parts.size())) : ConstantId{};
    if (!value) return {};
    whole.parts.push_back(value);
  }
  return program_.constants.add(std::move(whole));
}

ConstantId Bodies::static_call(const check::Call& call, TypeId type) {
  if (call.kind == check::Call::Kind::kFields && !check::is_object(checked_, type)) {
    return static_aggregate(call.arguments, type);
  }
  const bool makes_list =
      call.kind == check::Call::Kind::kCollection && check::known_of(checked_, type) == Known::kList;
  if (!makes_list || call.arguments.size() != 1) return {};
  const auto* literal = checked_.tree[call.arguments[0]].as<ast::ArrayLiteral>();
  return literal != nullptr ? static_aggregate(literal->elements, type) : ConstantId{};
}

}  // namespace mic::lower
