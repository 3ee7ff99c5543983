#include "mir/mir.h"

#include "check/gpu_facts.h"
#include "check/relations.h"

namespace mic::mir {

ConstantId Program::integer(TypeId type, Int128 value) {
  if (check::is_integer(type)) value = check::wrap_to(type, value);
  const auto add = [&] { return constants.add({.kind = Constant::Kind::kInteger, .type = type, .integer = value}); };
  constexpr uint32_t kTypes = check::primitive(check::TypeKind::kNamed).index;
  if (type.index >= kTypes || value < 0 || value > UINT8_MAX) return add();
  ConstantId& known = small_integers.at({static_cast<uint32_t>(value) * kTypes + type.index});
  return known ? known : known = add();
}

ConstantId Program::real(TypeId type, double value) {
  if (check::bit_width(type) == 32) value = static_cast<float>(value);
  if (type == check::kHalfType) value = check::round_to_half(value);
  return constants.add({.kind = Constant::Kind::kFloat, .type = type, .real = value});
}

ConstantId Program::string(NameId text) {
  const TypeId type = check::known_type(checked, check::Known::kString);
  return constants.add({.kind = Constant::Kind::kString, .type = type, .text = text});
}

ConstantId Program::vacant(TypeId type) {
  if (check::is_integer(type) || type == check::kBoolType) return integer(type, 0);
  if (check::is_float(type)) return real(type, 0);
  if (check::known_of(checked, type) == check::Known::kString) return string(intern(""));
  return constants.add({.kind = Constant::Kind::kVacant, .type = type});
}

ConstantId Program::variant(TypeId type, uint32_t index) {
  return constants.add({.kind = Constant::Kind::kVariant, .type = type, .integer = index});
}

TypeId Program::type_of_other(Operand operand) const {
  if (operand.constant()) return constants[operand.constant()].type;
  return operand.global() ? globals[operand.global()].type : check::kVoidType;
}

}  // namespace mic::mir
