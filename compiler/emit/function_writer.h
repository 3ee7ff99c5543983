// Turns one instance into a C function, by walking its regions.
#pragma once

#include "emit/c_tree.h"
#include "emit/step_writer.h"
#include "emit/unit.h"
#include "mir/walk.h"

namespace mic::emit {

struct WrittenFunction {
  std::string header;
  std::string body;
};

class FunctionWriter {
 public:
  FunctionWriter(Unit& unit, mir::FunctionId id);

  WrittenFunction write();

 private:
  struct Loop {
    mir::BlockId exit;
    mir::BlockId step;
    c::Stmt* statement;
  };

  // For a function that passes its parameters on to a call's callee.
  struct Forwarding {
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    std::string releases;  // Of those that are given up.
  };

  // function_writer.cpp
  c::Variable* variable(mir::LocalId id) { return variables_[id.index] ? variables_[id.index] : add_variable(id); }
  c::Variable* add_variable(mir::LocalId id);
  std::string declarator(const mir::Local& local);
  std::string header();
  c::Block sequence(mir::BlockId first, mir::BlockId stop);
  void add_statements(const mir::Block& block);
  // Gives how many of the statements that follow it has dealt with too.
  size_t add_counted(const mir::Statement& statement);
  void add_retains_apart_from(const mir::Statement* next);
  void note_allocation(const mir::Statement& statement, uint32_t& noted_line);
  void add_end(const mir::Terminator& end, mir::BlockId stop);
  bool returns_on_own_line(const mir::Terminator& branch) const;
  void add_return(mir::Operand result);
  void add_switch(const mir::Terminator& end);
  void add_loop(const mir::Terminator& end);
  void add(c::Stmt&& statement) { block_->push_back(tree_.stmt(std::move(statement))); }
  void add_call(std::string_view name, const std::vector<c::Expr*>& arguments);

  // statements.cpp
  void add_statement(const mir::Statement& statement);
  void add_result(const mir::Statement& statement, c::Expr* value);
  void add_await(const mir::Statement& statement);
  void add_buffer_operation(const mir::Statement& statement);
  void add_long_aggregate(const mir::Statement& statement);
  void add_release(mir::LocalId id);
  void add_ready_check(const mir::Statement& statement);
  c::Expr* value_of(const mir::Statement& statement);
  c::Expr* construction(const mir::Statement& statement);
  c::Expr* call(const mir::Statement& statement, bool may_give_up = true);
  c::Expr* host_call(const mir::Statement& statement);
  c::Expr* runtime_call(const mir::Statement& statement);
  c::Expr* concatenation(const mir::Statement& statement);
  void add_item_store(const mir::Statement& unshare, const mir::Statement& write);
  std::vector<c::Expr*> given_operands(const mir::Statement& statement);

  // formats.cpp
  c::Expr* format(const mir::Statement& statement, std::string_view function = "mi_format");
  // Also adds its conversion to the pattern.
  c::Expr* format_argument(mir::Operand part, std::string_view specifier, std::string& pattern);

  // giving.cpp
  // Whether the operand is released right after the statement, which could as well do that itself.
  bool dies_in(const mir::Statement& statement, mir::Operand value);
  c::Expr* give_up(mir::LocalId id);
  static c::Expr* moved(c::Expr* value);
  c::Expr* giving_up_temporaries(const mir::Statement& statement, c::Expr* call);
  Forwarding forward(const mir::Statement& statement, NameScope& names);
  std::string owning_variant(const mir::Statement& statement, const std::string& original, const std::string& name);

  // objects.cpp
  bool is_struct_variable(const mir::Local& local);
  c::Expr* stack_construction(const mir::Statement& statement);
  // Whether the statement makes an object that nothing uses before its `init`, whose call will then make it too.
  bool waits_for_init(const mir::Statement& made);
  void add_creation(const mir::Statement& made, const mir::Statement& init);
  std::string creator(const mir::Statement& made, const mir::Statement& init, const std::string& name);

  // temporaries.cpp
  std::string suggested_name(const mir::Statement& statement);
  void find_passing_names();

  // foreign.cpp
  c::Expr* foreign_call(const mir::Statement& statement);
  // Also gives the parameter's C type.
  c::Expr* foreign_argument(const mir::Place& where, bool is_reference, bool has_header, std::string& declared);
  TypeId declared_result(NameId function, TypeId used);
  c::Expr* from_header(c::Expr* value, TypeId type);
  c::Expr* read(const mir::Place& where);

  // expressions.cpp
  c::Expr* operand(mir::Operand value);
  // An operand whose count is handed on, with the inc_ref that was left for it.
  c::Expr* given(mir::Operand value);
  c::Expr* spelled_out(mir::Operand value);
  c::Expr* operand_address(mir::Operand value);
  c::Expr* place(const mir::Place& where);
  // The same, for a write whose value may be what checks its indexes.
  c::Expr* target(const mir::Place& where);
  c::Expr* step(c::Expr* base, TypeId type, const mir::Step& step);
  c::Expr* length(const mir::Place& where);
  c::Expr* tag(c::Expr* value, TypeId type);
  c::Expr* is_case(c::Expr* value, TypeId type, uint32_t variant);
  c::Expr* unary(const mir::Statement& statement);
  c::Expr* binary(const mir::Statement& statement);
  c::Expr* integer_arithmetic(const mir::Statement& statement, TypeId type);
  c::Expr* conversion(mir::Operand value, TypeId target);
  c::Expr* line();

  // wide.cpp
  c::Expr* wide_binary(const mir::Statement& statement, TypeId type);
  c::Expr* wide_conversion(c::Expr* value, TypeId source, TypeId target);

  TypeId type_of(mir::Operand value) const { return program_.type_of(function_, value); }
  TypeId type_of(const mir::Place& where) const { return program_.type_of(function_, where); }
  const Layout& layout(TypeId type) { return unit_.layouts.of(type); }

  Unit& unit_;
  mir::Program& program_;
  mir::FunctionId id_;
  const mir::Function& function_;
  c::Tree tree_;
  std::vector<c::Variable*> variables_;
  c::Variable* line_parameter_ = nullptr;
  std::optional<StepWriter> steps_;  // If the function can suspend.
  c::Block* block_ = nullptr;
  std::vector<Loop> loops_;
  mir::Usages usage_;
  std::span<const mir::Statement> following_;                             // The rest of the block.
  std::map<const mir::Statement*, const mir::Statement*> awaiting_init_;  // What each call has yet to make.
  std::vector<mir::LocalId> pending_retains_;
  std::vector<mir::LocalId> given_up_;  // Their releases, which follow, have been made.
};

}  // namespace mic::emit
