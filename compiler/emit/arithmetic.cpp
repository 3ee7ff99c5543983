// The integer operations that C leaves undefined somewhere, each as a function that is defined everywhere.
#include "emit/unit.h"
#include "mir/fold.h"

namespace mic::emit {
namespace {

using ast::BinaryOp;

std::string suffix(TypeId type) {
  return std::string(type != check::kIntType        ? check::primitive_name(type)
                     : check::bit_width(type) == 64 ? "i64"
                                                    : "i32");
}

// An unsigned type at least as wide, which C does not promote to a signed one.
std::string_view wrapping_type(TypeId type) {
  const int bits = check::bit_width(type);
  return bits < 32 ? "unsigned" : bits == 32 ? "uint32_t" : "uint64_t";
}

std::string operator_body(BinaryOp op, TypeId type, const std::string& c_type) {
  const std::string_view wrapping = wrapping_type(type);
  const int bits = check::bit_width(type);
  const bool is_signed = check::is_signed(type);
  if (op == BinaryOp::kDivide || op == BinaryOp::kRemainder) {
    const std::string by_minus_one = op == BinaryOp::kDivide ? fmt::format("({})(0 - ({})a)", c_type, wrapping) : "0";
    return fmt::format("    if (MI_UNLIKELY(b == 0)) mi_panic_division(line);\n{}    return ({})(a {} b);\n",
                       is_signed ? fmt::format("    if (MI_UNLIKELY(b == -1)) return {};\n", by_minus_one) : "", c_type,
                       ast::spelling(op));
  }
  constexpr std::string_view kCheckCount = "    if (MI_UNLIKELY(b < 0)) mi_panic_shift(line);\n";
  if (op == BinaryOp::kShiftLeft)
    return fmt::format("{}    return ({})(b < {} ? ({})a << b : 0);\n", kCheckCount, c_type, bits, wrapping);
  if (op == BinaryOp::kShiftRight) {
    return fmt::format("{}    return ({})(b < {} ? a >> b : {});\n", kCheckCount, c_type, bits,
                       is_signed ? fmt::format("a >> {}", bits - 1) : "0");
  }
  return fmt::format("    return ({0})(({1})a {2} ({1})b);\n", c_type, wrapping, ast::spelling(op));
}

}  // namespace

std::string_view operator_name(BinaryOp op) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"add", "sub", "mul", "div", "rem", "and", "or", "xor", "shl", "shr"});
  return kNames[static_cast<size_t>(op)];
}

const std::string& Unit::integer_operator(BinaryOp op, TypeId type) {
  return remembered(operators_[op], type, [&] { return write_integer_operator(op, type); });
}

std::string Unit::write_integer_operator(BinaryOp op, TypeId type) {
  std::string name = fmt::format("mi_{}_{}", operator_name(op), suffix(type));
  return once(
      name, [&] { return name; }, Section::kInlineHelpers,
      [&](const std::string&) {
        const std::string right = op >= BinaryOp::kShiftLeft ? "int64_t" : c_type(type);
        return fmt::format("static inline {0} {1}({0} a, {2} b{3}) {{\n{4}}}\n\n", c_type(type), name, right,
                           op >= BinaryOp::kDivide ? ", mi_Line line" : "", operator_body(op, type, c_type(type)));
      });
}

std::string Unit::left_shifter(TypeId type) {
  std::string name = "mi_shift_left_" + suffix(type);
  return once(
      name, [&] { return name; }, Section::kInlineHelpers,
      [&](const std::string&) {
        return fmt::format("static inline {0} {1}({0} a, int64_t b) {{\n    return ({0})(({2})a << b);\n}}\n\n",
                           c_type(type), name, wrapping_type(type));
      });
}

std::string Unit::integer_negator(TypeId type) {
  std::string name = "mi_neg_" + suffix(type);
  return once(
      name, [&] { return name; }, Section::kInlineHelpers,
      [&](const std::string&) {
        return fmt::format("static inline {0} {1}({0} a) {{\n    return ({0})(0 - ({2})a);\n}}\n\n", c_type(type), name,
                           wrapping_type(type));
      });
}

std::string Unit::saturator(TypeId integer_type) {
  std::string name = "mi_float_to_" + suffix(integer_type);
  return once(
      name, [&] { return name; }, Section::kInlineHelpers,
      [&](const std::string&) {
        const int magnitude = check::bit_width(integer_type) - (check::is_signed(integer_type) ? 1 : 0);
        const std::string limit = fmt::format("0x1p{}", magnitude);
        return fmt::format(R"(static inline {0} {1}(double x) {{
    if (x > {2} && x < {3}) return ({0})x;
    return x > 0 ? {4} : x < 0 ? {5} : 0;
}}

)",
                           c_type(integer_type), name, check::is_signed(integer_type) ? '-' + limit : "-1.0", limit,
                           integer_literal(integer_type, mir::greatest_of(integer_type)),
                           integer_literal(integer_type, mir::least_of(integer_type)));
      });
}

}  // namespace mic::emit
