#include "mir/builder.h"

#include "check/relations.h"
#include "mir/walk.h"

namespace mic::mir {
namespace {

constexpr size_t kUsualSize = 16;

}  // namespace

Builder::Builder(Program& program, Function& function) : span(function.span), program_(program), function_(function) {
  function_.blocks = {};
  function_.blocks.values().reserve(kUsualSize);
  function_.locals.values().reserve(kUsualSize);
  current_ = function_.blocks.add({});
}

LocalId Builder::parameter(NameId name, TypeId type, bool is_reference) {
  function_.parameter_count++;
  return function_.locals.add(
      {.kind = Local::Kind::kParameter, .type = type, .name = name, .span = span, .is_reference = is_reference});
}

LocalId Builder::variable(NameId name, TypeId type) {
  return function_.locals.add({.kind = Local::Kind::kVariable, .type = type, .name = name, .span = span});
}

uint32_t Builder::target(Target target) {
  function_.targets.push_back(std::move(target));
  return static_cast<uint32_t>(function_.targets.size() - 1);
}

void Builder::add(Statement&& statement) {
  statement.span = span;
  std::vector<Statement>& statements = function_.blocks[current_].statements;
  if (statements.empty()) statements.reserve(2);
  statements.push_back(std::move(statement));
}

LocalId Builder::compute(TypeId type, Statement&& statement) {
  const LocalId result = statement.result = temporary(type);
  add(std::move(statement));
  return result;
}

void Builder::assign(LocalId local, Operand value) { add({.op = Op::kCopy, .result = local, .operands = {value}}); }

void Builder::skip_last_temporary() {
  std::vector<Statement>& statements = function_.blocks[current_].statements;
  if (statements.size() < 2 || statements.back().op != Op::kCopy) return;
  Statement& source = statements.rbegin()[1];
  const LocalId last{function_.locals.size() - 1};
  const LocalId target = statements.back().result;
  if (source.result != last || statements.back().operands[0] != last || !check::is_number(type_of(last)) ||
      function_.locals[last].kind != Local::Kind::kTemporary || type_of(target) != type_of(last) || target == last)
    return;
  source.result = target;
  statements.pop_back();
  function_.locals.values().pop_back();
}

LocalId Builder::copy(TypeId type, Operand value, NameId hint) {
  const LocalId result = temporary(type, hint);
  assign(result, value);
  return result;
}

LocalId Builder::read(Place place) {
  const TypeId type = type_of(place);
  return compute(type, {.op = Op::kRead, .places = {std::move(place)}});
}

void Builder::write(Place place, Operand value) {
  add({.op = Op::kWrite, .operands = {value}, .places = {std::move(place)}});
}

LocalId Builder::unary(TypeId type, ast::UnaryOp op, Operand value) {
  return compute(type, {.op = Op::kUnary, .operands = {value}, .index = static_cast<uint32_t>(op)});
}

LocalId Builder::binary(TypeId type, ast::BinaryOp op, Operand left, Operand right) {
  return compute(type, {.op = Op::kBinary, .operands = {left, right}, .index = static_cast<uint32_t>(op)});
}

LocalId Builder::is_case(Place place, uint32_t variant) {
  return compute(check::kBoolType, {.op = Op::kIsCase, .places = {std::move(place)}, .index = variant});
}

LocalId Builder::variant(TypeId type, uint32_t index, Operands payloads) {
  return compute(type, {.op = Op::kVariant, .operands = std::move(payloads), .index = index});
}

LocalId Builder::call_method(TypeId result, TypeId receiver, std::string_view name, Operands arguments) {
  const uint32_t method = target({.kind = Target::Kind::kMethod, .receiver = receiver, .name = intern(name)});
  return compute(result, {.op = Op::kCallTarget, .operands = std::move(arguments), .index = method});
}

void Builder::call_mutator(Place receiver, std::string_view name, Operands arguments) {
  const uint32_t method = target({.kind = Target::Kind::kMethod, .receiver = type_of(receiver), .name = intern(name)});
  arguments.insert(arguments.begin(), Operand::place(0));
  add({.op = Op::kCallTarget, .operands = std::move(arguments), .places = {std::move(receiver)}, .index = method});
}

void Builder::if_else(Operand condition, Body if_true, Body if_false) {
  const BlockId first = function_.blocks.add({});
  const BlockId second = function_.blocks.add({});
  const BlockId exit = function_.blocks.add({});
  end_block({.kind = Terminator::Kind::kBranch, .operand = condition, .targets = {first, second}, .exit = exit}, first);
  if_true();
  jump(exit, second);
  if_false();
  jump(exit, exit);
}

void Builder::if_then(Operand condition, Body if_true) {
  if_else(condition, if_true, [] {});
}

LocalId Builder::both(Operand first, Value second) {
  const LocalId result = temporary(check::kBoolType);
  if_else(first, [&] { assign(result, second()); }, [&] { assign(result, program_.boolean(false)); });
  return result;
}

LocalId Builder::either(Operand first, Value second) {
  const LocalId result = temporary(check::kBoolType);
  if_else(first, [&] { assign(result, program_.boolean(true)); }, [&] { assign(result, second()); });
  return result;
}

void Builder::choose(Operand subject, Cases cases, Callback<void(size_t)> arm) {
  if (cases.empty()) return unreachable();
  if (cases.size() == 1) return arm(0);
  SmallVector<BlockId, 2> arms(cases.size());
  for (BlockId& block : arms) block = function_.blocks.add({});
  const BlockId exit = function_.blocks.add({});
  end_block(
      {.kind = Terminator::Kind::kSwitch, .operand = subject, .targets = arms, .cases = std::move(cases), .exit = exit},
      arms[0]);
  for (size_t at = 0; at < arms.size(); at++) {
    arm(at);
    jump(exit, at + 1 < arms.size() ? arms[at + 1] : exit);
  }
}

void Builder::loop(Body body, Body step) {
  const BlockId head = function_.blocks.add({});
  const Loop loop{.exit = function_.blocks.add({}), .step = function_.blocks.add({})};
  end_block({.kind = Terminator::Kind::kLoop, .targets = {head}, .exit = loop.exit, .step = loop.step}, head);
  loops_.push_back(loop);
  body();
  jump(loop.step, loop.step);
  step();
  jump(head, loop.exit);
  loops_.pop_back();
}

void Builder::break_loop() { jump(loops_.back().exit); }

void Builder::break_unless(Operand condition) {
  if_else(condition, [] {}, [&] { break_loop(); });
}

void Builder::continue_loop() { jump(loops_.back().step); }

void Builder::return_value(Operand value) { end_block({.kind = Terminator::Kind::kReturn, .operand = value}); }

void Builder::unreachable() { end_block({}); }

void Builder::finish() {
  tidy_blocks(function_);
  function_.locals.values().shrink_to_fit();
}

void Builder::end_block(Terminator&& end, BlockId next) {
  end.span = span;
  function_.blocks[current_].end = std::move(end);
  current_ = next ? next : function_.blocks.add({});
}

void Builder::jump(BlockId target, BlockId next) {
  end_block({.kind = Terminator::Kind::kJump, .targets = {target}}, next);
}

Step field_step(TypeId type, uint32_t field) { return {.kind = Step::Kind::kField, .type = type, .field = field}; }

Step object_step(TypeId type, TypeId owner, uint32_t field) {
  return {.kind = Step::Kind::kObjectField, .type = type, .field = field, .owner = owner};
}

Step index_step(TypeId type, Operand position, bool is_checked) {
  return {.kind = Step::Kind::kIndex, .type = type, .position = position, .is_checked = is_checked};
}

Step payload_step(check::Program& checked, TypeId type, uint32_t variant, uint32_t field) {
  const TypeId declared = check::declaration_of(checked, type)->variants[variant].payloads[field];
  return {.kind = Step::Kind::kPayload,
          .type = check::member_type(checked, type, declared),
          .field = field,
          .variant = variant};
}

}  // namespace mic::mir
