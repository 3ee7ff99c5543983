// Appends statements and regions to a function. It knows nothing of the syntax tree.
#pragma once

#include "mir/mir.h"
#include "support/callback.h"

namespace mic::mir {

class Builder {
 public:
  using Body = Callback<void()>;
  using Value = Callback<Operand()>;

  // Starts the function's body afresh; its parameters may already be there.
  Builder(Program& program, Function& function);

  // Stamped on all that is added from here on.
  Span span;

  BlockId current_block() const { return current_; }
  Function& function() { return function_; }
  TypeId type_of(Operand operand) const { return program_.type_of(function_, operand); }
  TypeId type_of(const Place& place) const { return program_.type_of(function_, place); }

  LocalId parameter(NameId name, TypeId type, bool is_reference = false);
  LocalId variable(NameId name, TypeId type);
  LocalId temporary(TypeId type, NameId hint = {}) { return function_.add_temporary(type, hint); }
  uint32_t target(Target target);

  void add(Statement&& statement);
  // Adds the statement with a new temporary as its result.
  LocalId compute(TypeId type, Statement&& statement);
  void assign(LocalId local, Operand value);
  // If the last two statements are `t = ...; x = t` for a number `t` that nothing else will use, makes them one.
  void skip_last_temporary();
  LocalId copy(TypeId type, Operand value, NameId hint = {});
  LocalId read(Place place);
  void write(Place place, Operand value);
  LocalId unary(TypeId type, ast::UnaryOp op, Operand value);
  LocalId binary(TypeId type, ast::BinaryOp op, Operand left, Operand right);
  LocalId compare(ast::BinaryOp op, Operand left, Operand right) { return binary(check::kBoolType, op, left, right); }
  LocalId is_case(Place place, uint32_t variant);
  LocalId variant(TypeId type, uint32_t index, Operands payloads = {});
  LocalId call_method(TypeId result, TypeId receiver, std::string_view name, Operands arguments);
  void call_mutator(Place receiver, std::string_view name, Operands arguments);

  void if_else(Operand condition, Body if_true, Body if_false);
  void if_then(Operand condition, Body if_true);
  // `first and second()`, `first or second()`.
  LocalId both(Operand first, Value second);
  LocalId either(Operand first, Value second);
  // The last case also takes whatever no label names.
  void choose(Operand subject, Cases cases, Callback<void(size_t)> arm);
  void loop(Body body, Body step);
  void break_loop();
  void break_unless(Operand condition);
  void continue_loop();
  void return_value(Operand value);
  void unreachable();

  void finish();

 private:
  struct Loop {
    BlockId exit;
    BlockId step;
  };

  // What follows goes into `next`, or else into a block that nothing reaches.
  void end_block(Terminator&& end, BlockId next = {});
  void jump(BlockId target, BlockId next = {});

  Program& program_;
  Function& function_;
  BlockId current_;
  std::vector<Loop> loops_;
};

Step field_step(TypeId type, uint32_t field);
Step object_step(TypeId type, TypeId owner, uint32_t field);
Step index_step(TypeId type, Operand position, bool is_checked);
// Payload `field` of case `variant` of an enum type.
Step payload_step(check::Program& checked, TypeId type, uint32_t variant, uint32_t field = 0);

}  // namespace mic::mir
