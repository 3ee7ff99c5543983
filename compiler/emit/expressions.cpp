// Operands, places and operators as C expressions.
#include "emit/function_writer.h"
#include "mir/fold.h"
#include "mir/walk.h"

namespace mic::emit {

using ast::BinaryOp;
using Kind = c::Expr::Kind;

constexpr uint64_t kLargestSpelledOut = 128;

c::Expr* FunctionWriter::operand(mir::Operand value) {
  if (value.global()) return tree_.atom(unit_.global(value.global()), c::kReads);
  if (const mir::Constant* constant = program_.constant(value)) {
    c::Expr* literal = tree_.atom(unit_.constant(value.constant()));
    literal->is_narrow =
        constant->kind == mir::Constant::Kind::kInteger && !constant->name && !literal->text.ends_with(')');
    return literal;
  }
  const mir::Local& local = function_.locals[value.local()];
  c::Expr* name = tree_.use(variable(value.local()));
  if (is_struct_variable(local)) return tree_.address(name, true);
  return local.is_reference || local.is_view ? tree_.deref(name) : name;
}

// A small struct reads better as a call of its constructor than as a constant defined elsewhere.
c::Expr* FunctionWriter::spelled_out(mir::Operand value) {
  const mir::Constant* constant = program_.constant(value);
  if (constant == nullptr || constant->name || constant->kind != mir::Constant::Kind::kAggregate ||
      layout(constant->type).shape != Shape::kRecord || layout(constant->type).size > kLargestSpelledOut) {
    return operand(value);
  }
  std::vector<c::Expr*> parts;
  for (const mir::ConstantId part : constant->parts) parts.push_back(spelled_out(part));
  return tree_.call(unit_.record_maker(constant->type), parts);
}

c::Expr* FunctionWriter::given(mir::Operand value) {
  const auto retain = std::ranges::find(pending_retains_, value.local());
  if (retain == pending_retains_.end()) {
    const bool has_count = value.local() && function_.locals[value.local()].ownership == mir::Local::Ownership::kOwned;
    return has_count ? moved(operand(value)) : spelled_out(value);
  }
  pending_retains_.erase(retain);
  return tree_.call(unit_.inc_ref(type_of(value)), {operand(value)}, c::kReads);
}

c::Expr* FunctionWriter::operand_address(mir::Operand value) {
  return tree_.address(value.constant() ? tree_.atom(unit_.constant_object(value.constant())) : operand(value), false);
}

c::Expr* FunctionWriter::place(const mir::Place& where) {
  c::Expr* part = operand(where.root);
  // A bare null pointer has no members.
  if (where.root.constant() && layout(type_of(where.root)).is_pointer())
    part = tree_.cast(unit_.c_type(type_of(where.root)), part);
  for (size_t at = 0; at < where.steps.size(); at++)
    part = step(part, program_.type_before(function_, where, at), where.steps[at]);
  return part;
}

c::Expr* FunctionWriter::target(const mir::Place& where) {
  c::Expr* const whole = place(where);
  bool is_loaded_from = false;
  for (c::Expr* part = whole; !part->operands.empty() && part->kind != Kind::kCall; part = part->operands[0]) {
    // Such an item must not be loaded beside the check, which C might make second.
    if (part->kind == Kind::kIndex && is_loaded_from) part->effects |= c::kReachesOutside;
    is_loaded_from |= (part->effects & c::kReads) != 0;
  }
  return whole;
}

c::Expr* FunctionWriter::step(c::Expr* base, TypeId type, const mir::Step& step) {
  const Layout& whole = layout(type);
  unit_.c_type(type);
  if (whole.shape == Shape::kNullable) return base;
  if (whole.is_pointer()) base = tree_.deref(base);
  if (step.kind == mir::Step::Kind::kPayload)
    return tree_.member(base, unit_.payload_path(type, step.variant, step.field));
  if (step.kind != mir::Step::Kind::kIndex)
    return tree_.member(base, unit_.field_path(type, step.owner ? step.owner : type, step.field));
  c::Expr* position = operand(step.position);
  const bool is_buffer = whole.shape == Shape::kBuffer;
  if (step.is_checked && is_buffer)
    return tree_.deref(tree_.call(unit_.item_finder(type), {base, position, line()}, c::kPanics));
  if (step.is_checked)
    position = tree_.call("mi_index", {position, tree_.atom(std::to_string(whole.length)), line()}, c::kPanics);
  // An array is indexed through its address.
  if (!is_buffer) tree_.address(base, false);
  return tree_.expr({.kind = Kind::kIndex,
                     .operands = {tree_.member(base, "items"), position},
                     .effects = is_buffer ? c::kReads : c::Effects{0}});
}

c::Expr* FunctionWriter::length(const mir::Place& where) {
  const Layout& items = layout(type_of(where));
  c::Expr* count = nullptr;
  if (items.shape == Shape::kBuffer) {
    count = tree_.member(place(where), "length");
  } else {
    // The length is known, but the indexes on the way to the Array still have to be checked.
    if (std::ranges::any_of(where.steps, &mir::Step::is_checked)) add({.expr = tree_.cast("void", place(where))});
    count = tree_.atom(std::to_string(items.length));
  }
  if (check::bit_width(check::kIntType) < 64 && items.shape == Shape::kBuffer) return tree_.cast("int32_t", count);
  count->is_narrow = true;
  return count;
}

c::Expr* FunctionWriter::tag(c::Expr* value, TypeId type) {
  const Shape shape = layout(type).shape;
  if (shape == Shape::kObject) return tree_.call("mi_class_of", {value}, c::kReads);
  if (shape == Shape::kBoxed) return tree_.member(tree_.deref(value), "header.kind");
  return shape == Shape::kTagged ? tree_.member(value, "tag") : value;
}

c::Expr* FunctionWriter::is_case(c::Expr* value, TypeId type, uint32_t variant) {
  unit_.c_type(type);
  if (!layout(type).is_option) return tree_.binary("==", tag(value, type), tree_.atom(unit_.case_name(type, variant)));
  c::Expr* is_some =
      layout(type).is_pointer() ? tree_.binary("!=", value, tree_.atom("NULL")) : tree_.member(value, "is_some");
  return variant == check::kSomeCase ? is_some : tree_.negation(is_some);
}

c::Expr* FunctionWriter::unary(const mir::Statement& statement) {
  const TypeId type = type_of(statement.result);
  c::Expr* value = operand(statement.operands[0]);
  if (statement.unary_op() == ast::UnaryOp::kNot)
    return tree_.expr({.kind = Kind::kUnary, .text = "!", .operands = {value}});
  if (check::is_float(type)) return tree_.expr({.kind = Kind::kUnary, .text = "-", .operands = {value}});
  if (is_wide(type))
    return tree_.call(statement.unary_op() == ast::UnaryOp::kNegate ? "mi_neg_128" : "mi_not_128", {value});
  if (statement.unary_op() == ast::UnaryOp::kNegate) return tree_.call(unit_.integer_negator(type), {value});
  c::Expr* inverse =
      tree_.expr({.kind = Kind::kUnary, .text = "~", .operands = {tree_.widen(unit_.c_type(type), value)}});
  return check::bit_width(type) < 32 ? tree_.cast(unit_.c_type(type), inverse) : inverse;
}

c::Expr* FunctionWriter::binary(const mir::Statement& statement) {
  const TypeId type = type_of(statement.operands[0]);
  const BinaryOp op = statement.binary_op();
  if (is_wide(type)) return wide_binary(statement, type);
  if (check::is_integer(type) && !mir::is_comparison(op)) return integer_arithmetic(statement, type);
  c::Expr* left = operand(statement.operands[0]);
  c::Expr* right = operand(statement.operands[1]);
  if (op == BinaryOp::kRemainder) {
    unit_.headers.insert("<math.h>");
    return tree_.call(check::bit_width(type) == 32 ? "fmodf" : "fmod", {left, right});
  }
  c::Expr* result = tree_.binary(ast::spelling(op), left, right);
  result->is_unordered = check::is_float(type);
  return result;
}

c::Expr* FunctionWriter::integer_arithmetic(const mir::Statement& statement, TypeId type) {
  const BinaryOp op = statement.binary_op();
  c::Expr* left = operand(statement.operands[0]);
  c::Expr* right = operand(statement.operands[1]);
  const int bits = check::bit_width(type);
  const bool is_shift = op >= BinaryOp::kShiftLeft;
  const bool can_panic = mir::can_panic(program_, function_, statement);
  const mir::Constant* count = is_shift && !can_panic ? program_.constant(statement.operands[1]) : nullptr;
  const bool is_oversized = count != nullptr && count->integer >= bits;
  // Signed arithmetic can overflow, and so can unsigned that C promotes to `int`.
  const bool may_overflow = (op <= BinaryOp::kMultiply || op == BinaryOp::kShiftLeft) && !statement.cannot_overflow &&
                            (check::is_signed(type) || (bits < 32 && op > BinaryOp::kSubtract));
  if (is_shift && !can_panic && !is_oversized && may_overflow)
    return tree_.call(unit_.left_shifter(type), {left, right});
  if (can_panic || is_oversized || may_overflow) {
    if (op < BinaryOp::kDivide) return tree_.call(unit_.integer_operator(op, type), {left, right});
    c::Expr* where = can_panic ? line() : tree_.atom("0");
    return tree_.call(unit_.integer_operator(op, type), {left, right, where}, can_panic ? c::kPanics : 0);
  }
  const bool needs_width = bits >= 32 && (is_shift || (!check::is_signed(type) && op <= BinaryOp::kMultiply));
  const bool has_width =
      !is_shift && statement.operands[1].local() && !variable(statement.operands[1].local())->is_temporary;
  c::Expr* result =
      tree_.binary(ast::spelling(op), needs_width && !has_width ? tree_.widen(unit_.c_type(type), left) : left, right);
  const bool stays_within = statement.cannot_overflow || (op >= BinaryOp::kBitAnd && op <= BinaryOp::kBitXor);
  return bits < 32 && !stays_within ? tree_.cast(unit_.c_type(type), result) : result;
}

c::Expr* FunctionWriter::conversion(mir::Operand value, TypeId target) {
  const TypeId source = type_of(value);
  if (is_wide(source) || is_wide(target)) return wide_conversion(operand(value), source, target);
  if (check::is_float(source) && check::is_integer(target))
    return tree_.call(unit_.saturator(target), {operand(value)});
  return unit_.c_type(source) == unit_.c_type(target) ? operand(value)
                                                      : tree_.cast(unit_.c_type(target), operand(value));
}

c::Expr* FunctionWriter::line() {
  if (!function_.is_users) return tree_.use(line_parameter_);
  std::vector<Span>* const sites = unit_.fault_sites;
  if (sites == nullptr) return tree_.atom(unit_.line_of(id_, tree_.span));
  sites->push_back(tree_.span ? tree_.span : function_.span);
  return tree_.atom(std::to_string(sites->size() - 1));
}

}  // namespace mic::emit
