// Lowers one function. Each method reads like the language's rule; the builder does the mechanics.
#pragma once

#include <algorithm>

#include "check/relations.h"
#include "lower/lower.h"
#include "mir/builder.h"

namespace mic::lower {

using check::Known;
using check::TypeId;
using check::VariableId;
using mir::LocalId;
using mir::Op;
using mir::Operand;
using mir::Place;

// The type that holds a variable of this type in `function`: a resident buffer is an object of the library.
TypeId storage_type(check::Program& checked, check::FunctionId function, VariableId variable, TypeId type);

class Lowerer {
 public:
  Lowerer(Bodies& bodies, mir::Function& function);

  void lower_function(check::FunctionId id);
  void lower_entry();

 private:
  // Where the value of a block, `if` or `match` goes.
  struct Sink {
    enum class Kind : uint8_t { kDiscard, kLocal, kReturn };
    Kind kind = Kind::kDiscard;
    LocalId local;
  };

  // kChange is by a mutator or through a parameter, which may be given a temporary.
  enum class Access : uint8_t { kRead, kChange, kAssign };

  // A place whose indexes have been evaluated. A map's key is looked up only when the place is used.
  struct Path {
    Place place;
    std::vector<size_t> map_steps;
    std::vector<size_t> tuple_steps;  // Those with a computed index.
  };

  // A written range, evaluated.
  struct Ends {
    TypeId type;
    Operand start;
    Operand end;
    bool is_inclusive = false;
    bool may_reach_limit = false;
  };

  // One pattern that must fit one part of a subject.
  struct Test {
    Place place;
    ast::PatternId pattern;
  };
  struct Row {
    const ast::Arm* arm;
    std::vector<std::vector<Test>> alternatives;
    bool always_fits() const { return !arm->guard && std::ranges::any_of(alternatives, &std::vector<Test>::empty); }
  };
  struct Matching {
    mir::Places subjects;  // The elements of a written tuple, or the one subject.
    bool is_split = false;
    bool is_exhaustive = false;
    Sink sink;
    Span span;
  };

  // A kernel with its arguments, until it is launched.
  struct BoundKernel {
    check::Callee callee;
    mir::Operands arguments;
  };

  // functions.cpp
  void declare_parameters(const check::Function& function);
  void lower_guards(const check::Function& function);
  void lower_top_level(const check::Module& module);
  void give_exit_status();

  // scopes.cpp
  void in_scope(mir::Builder::Body body);
  Operand in_temporary_scope(ast::ExprId expr);
  Operand lower_if_needed(ast::ExprId expr, mir::BlockId before);
  void end_scopes(size_t keep);
  void keep_held();
  void panic(std::string_view message);
  void hold(Operand root);
  Operand held(Operand temporary);
  Operand declare(VariableId variable);
  Operand root_of(VariableId variable);
  void initialise(Operand root, Operand value);
  void add_comments_before(Span span);
  void skip_comments_before(Span span);

  // statements.cpp
  void lower_block(ast::Block block, Sink sink);
  void lower_statements(ast::Block block, Sink sink);
  void lower_statement(ast::StmtId id, Sink sink);
  void lower_variables(const ast::Variables& variables);
  void lower_binding(const ast::Binding& binding);
  void lower_let_else(const ast::Binding& binding, ast::Block otherwise);
  void lower_into(ast::ExprId expr, Sink sink);
  void lower_if(const ast::If& conditional, Sink sink);
  Operand lower_condition(const ast::Condition& condition, Place& subject);
  void lower_return(Operand value);

  // loops.cpp
  void lower_while(const ast::While& loop);
  void lower_for(const ast::For& loop);
  void lower_forall(const ast::Forall& loop);
  Ends lower_ends(const ast::Range& range, TypeId type);
  void count_over(ast::PatternId variable, const Ends& ends, mir::Builder::Body body);
  void count_nested(const ast::Forall& loop, std::span<const Ends> ranges);
  bool is_length(ast::ExprId expr);
  void walk_items(const ast::For& loop, Operand items);
  void walk_positions(const ast::For& loop, Operand collection);
  bool count_down(const ast::For& loop);
  void walk_range(const ast::For& loop, Operand range);
  void walk_iterable(const ast::For& loop, Operand iterable);
  void run_pass(const ast::For& loop, Operand item, Operand second);
  void in_loop_body(mir::Builder::Body body);
  void increment(LocalId counter, bool can_overflow = false);

  // patterns.cpp
  void lower_match(const ast::Match& match, Sink sink);
  void lower_rows(std::span<const Row> rows, const Matching& matching);
  bool switch_on_rows(std::span<const Row> rows, const Matching& matching);
  void lower_arm(const ast::Arm& arm, const Matching& matching);
  Operand row_fits(const Row& row, const Matching& matching);
  void bind_arm(const ast::Arm& arm, const Matching& matching, bool is_for_guard);
  std::vector<Test> subject_parts(ast::PatternId pattern, const Matching& matching) const;
  std::vector<Test> parts_of(const Test& test);
  void collect_tests(const Test& test, std::vector<Test>& tests);
  Operand fits(std::span<const Test> tests);
  Operand head_fits(const Test& test);
  std::optional<Int128> switch_label(const Test& test);
  void collect_names(const Test& test, std::vector<Test>& names);
  VariableId bound_by(ast::PatternId pattern) const;
  void bind(const Test& test);
  void bind_value(ast::PatternId pattern, Operand value);

  // expressions.cpp
  Operand lower_expr(ast::ExprId id);
  Operand lower_at_once(ast::ExprId id);
  Operand lower_kind(ast::ExprId id);
  Operand lower_given(ast::ExprId id);
  Operand lower_name(ast::ExprId id);
  Operand lower_unary(const ast::Unary& unary, TypeId type);
  Operand lower_binary(const ast::Binary& binary, TypeId type);
  Operand lower_coalesce(const ast::Binary& binary, TypeId type);
  Operand lower_membership(const ast::Binary& binary);
  Operand lower_try(const ast::Try& attempt);
  Operand lower_index(ast::ExprId id, const ast::Index& index);
  Operand lower_slice(const ast::Index& index, TypeId type);
  Operand lower_assign(const ast::Assign& assign);
  Operand store(const ast::Assign& assign, Path path, Operand value);
  Operand lower_branching(ast::ExprId id);

  // tasks.cpp
  Operand lower_spawn(const ast::Unary& spawn, TypeId type);
  void check_task_arguments(const ast::Call& syntax, const check::Call& call);
  Operand lower_await(Operand value, TypeId type);
  void finish_tasks();

  // literals.cpp
  Operand lower_aggregate(std::span<const ast::ExprId> parts, TypeId type);
  Operand lower_repeat(const ast::RepeatLiteral& literal, TypeId type);
  Operand lower_set(const ast::SetLiteral& literal, TypeId type);
  Operand lower_map(const ast::MapLiteral& literal, TypeId type);
  Operand lower_format(const ast::FormatString& format);
  void lower_hole(const ast::Hole& hole, mir::Operands& parts);
  Operand lower_regex(const ast::RegexLiteral& literal);
  Operand lower_collection(const check::Call& call, TypeId type);

  // places.cpp
  Path lower_path(ast::ExprId id, Access access = Access::kRead);
  Path lower_root(ast::ExprId id, Access access);
  Path lower_element(const ast::Index& index, TypeId type, Access access);
  bool is_unchecked(ast::ExprId index) const;
  Place resolve(const Path& path);
  void for_each_tuple_element(std::span<Path> paths, mir::Builder::Body body);
  Operand to_index(Operand position);
  Operand as_array(Operand tuple);
  Operand length_of(Operand items);

  // calls.cpp
  Operand lower_call(const ast::Call& syntax, const check::Call& call, TypeId type);
  Operand call_function(const check::Call& call, TypeId type);
  Operand lower_receiver(const check::Call& call);
  bool may_change_receiver(const check::Call& call);
  bool writes_through(const check::Call& call, size_t parameter) const;
  Operand call_value(const ast::Call& syntax, const check::Call& call, TypeId type);
  Operand construct(const check::Call& call, TypeId type);
  Operand from_int(const check::Call& call, TypeId type);
  Operand function_value(const check::Call& call, TypeId type);
  void copy_default_captures(check::FunctionId id);
  Operand make_closure(check::FunctionId id, TypeId type);
  Operand call_library(std::string_view name, TypeId result, std::vector<TypeId> type_arguments,
                       mir::Operands arguments);
  mir::Target target_of(const check::Call& call);
  void lower_arguments(const check::Call& call, Callback<bool(size_t)> is_by_reference, mir::Statement& statement,
                       std::vector<Path>& paths);
  void fill_defaults(const check::Callee& callee, size_t first, mir::Statement& statement,
                     const std::vector<Path>& paths);
  Operand lower_default(ast::ExprId expr, std::span<const check::GenericId> generics, check::TypeList arguments);
  Operand finish_call(mir::Statement statement, std::span<Path> paths, TypeId type);

  // gpu_host.cpp. The first three give nothing, or false, for what needs no special treatment.
  Operand lower_gpu_expr(ast::ExprId id);
  bool lower_gpu_binding(const ast::Binding& binding);
  bool lower_gpu_statement(ast::StmtId id);
  void lower_frame(const ast::GpuFrame& frame);
  VariableId resident(ast::ExprId expr);
  bool is_device_buffer(Operand value);
  Operand memory_of(Operand buffer);
  Operand lower_gpu_call(ast::ExprId id, const check::Call& call);
  Operand call_on_resident(ast::ExprId id, const check::Call& call);
  Operand read_back(VariableId id, Operand value);
  Operand copy_object(Operand value);
  Operand assign_resident(const ast::Assign& assign);
  Operand resident_value(ast::ExprId expr, TypeId type, Operand root);
  Operand take_resident(VariableId source, ast::ExprId name);
  void launch_forall(check::FunctionId kernel, const ast::Forall& loop);
  BoundKernel bind_kernel(const check::Call& call);
  void lower_launch(const check::Call& call);
  void launch(const BoundKernel& kernel, mir::Operands sizes);
  Operand call_buffers(std::string_view name, TypeId result, std::vector<TypeId> type_arguments,
                       mir::Operands arguments);
  void call_gpu_runtime(std::string_view name, mir::Operands arguments);

  // gpu_device.cpp
  bool is_kernel() const { return function_ != nullptr && function_->is_kernel; }
  void declare_kernel_parameters(const check::Function& kernel);
  LocalId buffer_named(ast::ExprId expr);
  bool name_buffer(VariableId variable, ast::ExprId value);
  bool is_read_as_value(ast::ExprId name);
  Operand lower_device_expr(ast::ExprId id);
  Operand kernel_field(const std::string& path, TypeId type);
  Operand lower_device_call(const check::Call& call, TypeId type);
  Operand lower_atomic(const check::Call& call, TypeId type);

  TypeId here(TypeId type);
  check::Callee here(check::Callee callee);
  TypeId type_of(ast::ExprId id) { return here(checked_.type_of[id]); }
  Known known(TypeId type) const { return check::known_of(checked_, type); }
  TypeId argument_of(TypeId type, size_t at = 0) const { return checked_.types[type].arguments[at]; }
  TypeId string_type() { return check::known_type(checked_, Known::kString); }
  Operand integer(Int128 value) { return program_.integer(check::kIntType, value); }
  Operand nothing() { return program_.vacant(check::kVoidType); }
  Operand unsupported(std::string_view what);

  Bodies& bodies_;
  mir::Program& program_;
  check::Program& checked_;
  const ast::Tree& tree_;
  mir::Builder build_;
  const check::Function* function_ = nullptr;  // Null in the entry.
  HashMap<VariableId, Operand> roots_{16};
  SmallVector<mir::Operands> scopes_;       // What each open scope lets go of at its end.
  std::vector<size_t> loop_scopes_;         // How many scopes are open around each loop's body.
  std::span<const ast::Comment> comments_;  // Those not yet passed.
  // Inside a default value: the callee's generics, and their arguments at this call.
  check::Substitution substitution_;
  std::vector<ast::ExprId> open_defaults_;
  const check::Call* spawned_ = nullptr;
  HashSet<ast::ExprId> stays_resident_;  // Resident values that go where they need not be read back.
  HashMap<VariableId, BoundKernel> held_kernels_;
  std::vector<TypeId> open_copies_;
  bool gives_status_ = false;
};

}  // namespace mic::lower
