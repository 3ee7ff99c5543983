// Rewrites one generic body for its instance. Every generic operation becomes plain ones or a call.
#pragma once

#include "mono/instances.h"

namespace mic::mono {

// `type` with the instance's type arguments put in, and without labels.
TypeId concrete_type(check::Program& checked, const mir::Function& instance, TypeId type);

class Instantiator {
 public:
  Instantiator(Instances& instances, const mir::Function& generic, mir::Function& instance);

  void run();

 private:
  // instantiator.cpp
  void rewrite_end(mir::Terminator& end);
  void rewrite(mir::Statement statement);
  Operand value_of(mir::Statement& statement, TypeId type);
  void make_concrete(Operand& operand);
  void make_concrete(Place& place);
  mir::Target concrete_target(uint32_t index);
  TypeId concrete(TypeId type) {
    return type < check::primitive(check::TypeKind::kNamed) ? type : concrete_type(checked_, function_, type);
  }
  mir::ConstantId concrete(mir::ConstantId constant);
  void unset(const mir::Statement& statement);
  Operand construct(mir::Statement& statement, TypeId type);
  Operand compute(TypeId type, mir::Statement&& statement);
  void add(mir::Statement&& statement);
  void deliver(LocalId result, Operand value);

  // conversions.cpp
  Operand convert(Operand value, TypeId target);
  Operand convert_option(Operand value, TypeId target);
  Operand convert_number(Operand value, TypeId target);
  Operand to_index(Operand value);
  Operand zero(TypeId type);
  Operand text(Operand value, bool is_quoted);
  Operand format(mir::Operands parts);
  Operand hash(Operand value);

  // operators.cpp
  Operand unary(ast::UnaryOp op, Operand value);
  Operand binary(const mir::Statement& statement);
  Operand arithmetic(const mir::Statement& statement, TypeId result);
  Operand compare_numbers(ast::BinaryOp op, Operand left, Operand right);
  Operand equals(Operand left, Operand right, bool is_negated);
  TypeId exact_type(Operand left, Operand right);
  Operand plain_binary(TypeId result, ast::BinaryOp op, Operand left, Operand right);

  // foreign.cpp
  void fit_foreign(mir::Statement& call, NameId name, TypeId result);
  Operand terminated(Operand text);
  Operand function_pointer(Operand closure, NameId callee);
  // launches.cpp
  Operand launch(FunctionId kernel, mir::Operands operands);
  Operand vector_arithmetic(std::string_view method, Operand left, Operand right, TypeId vector);
  Operand convert_atomic(Operand value, TypeId target);

  // calls.cpp
  Operand call(const Resolved& callee, mir::Operands arguments, mir::Places places = {});
  Operand call_method(std::string_view name, mir::Operands arguments);
  Operand call_runtime(TypeId result, std::string_view name, mir::Operands arguments, bool takes_line = false);
  void fit_argument(mir::Statement& call, size_t at, TypeId type, bool is_reference, mir::Places& given);
  Operand intrinsic(const check::Callee& callee, mir::Statement& call, TypeId result);
  Operand buffer_intrinsic(std::string_view name, mir::Statement& call, TypeId result);
  Operand type_fact(std::string_view name, TypeId type);

  // tasks.cpp
  Operand spawn(mir::Statement& statement, TypeId future_type);

  TypeId type_of(Operand operand) const { return program_.type_of(function_, operand); }
  TypeId type_of(const Place& place) const { return program_.type_of(function_, place); }
  Known known(TypeId type) const { return check::known_of(checked_, type); }
  TypeId string_type() { return check::known_type(checked_, Known::kString); }
  // What a faulty operation gives: it fits anywhere.
  Operand never() { return program_.vacant(check::kNeverType); }

  Instances& instances_;
  mir::Program& program_;
  check::Program& checked_;
  Layouts& layouts_;
  const mir::Function& generic_;
  mir::Function& function_;
  std::vector<mir::Statement>* statements_ = nullptr;  // Of the block being written.
  // The constant that each temporary has on every path so far, so that a branch which the type arguments rule out is
  // never compiled.
  SmallVector<Operand, 32> settled_;
  bool has_panicked_ = false;
};

}  // namespace mic::mono
