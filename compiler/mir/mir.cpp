#include "mir/mir.h"

#include "check/gpu_facts.h"
#include "check/relations.h"

namespace mic::mir {

ConstantId Program::integer(TypeId type, Int128 value) {
  if (check::is_integer(type)) value = check::wrap_to(type, value);
  return constants.add({.kind = Constant::Kind::kInteger, .type = type, .integer = value});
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

TypeId Program::type_of(const Function& function, Operand operand) const {
  switch (operand.kind) {
    case Operand::Kind::kLocal: return function.locals[operand.local()].type;
    case Operand::Kind::kConstant: return constants[operand.constant()].type;
    case Operand::Kind::kGlobal: return globals[operand.global()].type;
    default: return check::kVoidType;
  }
}

TypeId Program::type_of(const Function& function, const Place& place) const {
  return type_before(function, place, place.steps.size());
}

TypeId Program::type_before(const Function& function, const Place& place, size_t count) const {
  return count == 0 ? type_of(function, place.root) : place.steps[count - 1].type;
}

}  // namespace mic::mir
