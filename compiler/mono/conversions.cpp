// What every type has in its own way: conversions, a zero, a text and a hash.
#include "mono/instantiator.h"

namespace mic::mono {
namespace {

using check::TypeKind;
using Derived = Instances::Derived;

constexpr TypeId kU64 = check::primitive(TypeKind::kU64);
constexpr TypeId kU128 = check::primitive(TypeKind::kU128);

bool has_own_text(check::Program& checked, TypeId type) {
  const std::optional<check::Callee> method = check::find_method(checked, type, intern("to_string"));
  if (!method) return false;
  const check::Function& function = checked.functions[method->function];
  return function.self && function.parameters.empty() && function.own_generic_count == 0 &&
         check::known_of(checked, function.result) == Known::kString;
}

}  // namespace

Operand Instantiator::convert(Operand value, TypeId target) {
  const TypeId source = type_of(value);
  if (source == target) return value;
  if (source <= check::kNeverType || target <= check::kNeverType) return program_.vacant(target);
  if (!check::is_assignable(checked_, source, target)) {
    instances_.report(kMismatch, instances_.name_of(target), instances_.name_of(source));
    return program_.vacant(target);
  }
  if (const Operand atomic = convert_atomic(value, target)) return atomic;
  if (check::is_number(target)) return convert_number(value, target);
  const Layout& layout = layouts_.of(target);
  if (layout.is_option) return convert_option(value, target);
  if (layout.shape != Shape::kObject) {
    const mir::Constant* constant = program_.constant(value);
    if (constant != nullptr && constant->kind == mir::Constant::Kind::kVacant) return program_.vacant(target);
    return call({instances_.derive(Derived::kConvert, source, target)}, {value});
  }
  const check::Type& from = checked_.types[source];
  if (from.kind == TypeKind::kFunction || (from.has_unknown && from.index == checked_.types[target].index)) {
    instances_.report(kUnsupported, "giving a full type to an object or function whose type has an unknown part");
  }
  if (layouts_.of(source).shape != Shape::kObject) {
    value = compute(instances_.capsule(source, {}, {source}), {.op = Op::kNew, .operands = {value}});
  }
  return compute(target, {.op = Op::kCast, .operands = {value}});
}

Operand Instantiator::convert_option(Operand value, TypeId target) {
  const TypeId source = type_of(value);
  const TypeId payload = check::payload_of(checked_, target);
  const TypeId content = check::payload_of(checked_, source);
  if (content == check::kUnknownType) return program_.variant(target, check::kNoneCase);
  if (content && source != payload && check::is_assignable(checked_, content, payload)) {
    return call({instances_.derive(Derived::kConvert, source, target)}, {value});
  }
  return compute(target, {.op = Op::kVariant, .operands = {convert(value, payload)}, .index = check::kSomeCase});
}

Operand Instantiator::convert_number(Operand value, TypeId target) {
  const TypeId source = type_of(value);
  if (source == target) return value;
  if (source <= check::kNeverType) return convert(value, target);
  if (!check::is_number(target) || (!check::is_number(source) && layouts_.of(source).shape != Shape::kPlainEnum)) {
    instances_.report(kBadOperands, "as", instances_.name_of(source), instances_.name_of(target));
    return never();
  }
  return compute(target, {.op = Op::kConvert, .operands = {value}});
}

Operand Instantiator::to_index(Operand value) {
  const TypeId type = type_of(value);
  const auto fits = [&](int bits) { return check::bit_width(type) + (check::is_signed(type) ? 0 : 1) <= bits; };
  if (!check::is_integer(type) || fits(check::bit_width(check::kIntType)))
    return convert_number(value, check::kIntType);
  const bool is_int_narrow = check::bit_width(check::kIntType) < 64;
  if (!fits(64)) {
    value = call_runtime(is_int_narrow ? check::primitive(TypeKind::kI64) : check::kIntType,
                         fmt::format("mi_clamp_{}", check::primitive_name(type)), {value});
  }
  return is_int_narrow ? call_runtime(check::kIntType, fits(33) ? "mi_narrow_u32" : "mi_narrow_i64", {value}) : value;
}

Operand Instantiator::zero(TypeId type) {
  if (type > check::kVoidType && !check::has_zero(checked_, type)) {
    instances_.report(kNoZero, instances_.name_of(type));
    return never();
  }
  const Layout& layout = layouts_.of(type);
  if (layout.is_option) return program_.variant(type, check::kNoneCase);
  if (known(type) == Known::kArray && layout.length < 0) instances_.report(kBadArraySize, layout.length);
  if (layouts_.is_zero_vacant(type)) return program_.vacant(type);
  if (layout.element) return compute(type, {.op = Op::kRepeat, .operands = {zero(layout.element)}});
  mir::Statement made{.op = layout.is_pointer() ? Op::kNew : Op::kAggregate};
  for (const Layout::Field& field : layout.fields) made.operands.push_back(zero(field.type));
  return construct(made, type);
}

Operand Instantiator::text(Operand value, bool is_quoted) {
  const TypeId type = type_of(value);
  if (type <= check::kNeverType) return never();
  if (known(type) == Known::kString) return is_quoted ? call_method("quoted", {value}) : value;
  if (check::is_integer(type) && check::bit_width(type) == 128) {
    return call_runtime(string_type(), type == kU128 ? "mi_u128_text" : "mi_i128_text", {value});
  }
  if (check::is_number(type) || type == check::kBoolType)
    return compute(string_type(), {.op = Op::kFormat, .operands = {value}});
  if (!check::is_printable(checked_, type)) {
    instances_.report(kNotPrintable, instances_.name_of(type));
    return never();
  }
  if (has_own_text(checked_, type)) return call_method("to_string", {value});
  return call({instances_.derive(Derived::kText, type)}, {value});
}

Operand Instantiator::format(mir::Operands parts) {
  for (Operand& part : parts) {
    const TypeId type = type_of(part);
    const bool is_direct = type == check::kBoolType || (check::is_number(type) && check::bit_width(type) <= 64);
    if (!is_direct) part = convert(text(part, false), string_type());
  }
  if (parts.size() == 1 && known(type_of(parts[0])) == Known::kString) return parts[0];
  return compute(string_type(), {.op = Op::kFormat, .operands = std::move(parts)});
}

Operand Instantiator::hash(Operand value) {
  const TypeId type = type_of(value);
  const Layout& layout = layouts_.of(type);
  if (check::is_float(type)) return call_runtime(kU64, "mi_hash_float", {convert_number(value, check::kFloatType)});
  if (check::is_integer(type) && check::bit_width(type) == 128)
    return call_runtime(kU64, "mi_hash_u128", {convert_number(value, kU128)});
  if (layout.shape == Shape::kUnit) return program_.integer(kU64, 0);
  const bool is_known =
      known(type) == Known::kString || layout.element || known(type) == Known::kMap || known(type) == Known::kSet;
  if (is_known || check::implements(checked_, type, Known::kHashable))
    return convert_number(call_method("hash", {value}), kU64);
  const check::TypeDecl* declared = check::declaration_of(checked_, type);
  const bool is_struct = declared != nullptr && declared->kind == check::TypeDecl::Kind::kStruct;
  if (type == check::primitive(TypeKind::kRawPtr) || (layout.shape == Shape::kObject && !is_struct)) {
    return call_runtime(kU64, "mi_hash_address", {value});
  }
  // Its own `equals` may join values whose parts differ.
  if (check::implements(checked_, type, Known::kEquatable)) return program_.integer(kU64, 0);
  if (layout.shape == Shape::kScalar || layout.shape == Shape::kPlainEnum)
    return compute(kU64, {.op = Op::kConvert, .operands = {value}});
  return call({instances_.derive(Derived::kHash, type)}, {value});
}

}  // namespace mic::mono
