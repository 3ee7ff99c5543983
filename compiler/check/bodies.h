// The second pass: statements and expressions.
#pragma once

#include "check/declare.h"

namespace mic::check {

// The type that the surroundings would like. Unless it is firm it is a hint, which may have unknown parts.
struct Expected {
  TypeId type;
  bool is_firm = false;
  bool mixes_int_and_i32 = false;  // A lambda for `reduce` may write either for the other.
};

// expressions.cpp

TypeId check_expr(Context& cx, ast::ExprId expr, Expected expected = {});
// Gives the expression's own type, or the error type if that is not assignable to `target`.
TypeId check_against(Context& cx, ast::ExprId expr, TypeId target);
bool require_assignable(Context& cx, ast::ExprId expr, TypeId target);
// For an expression whose value is unused. The type is `never` if it always leaves.
TypeId check_discarded(Context& cx, ast::ExprId expr);
// `pass`, unless a variable has that name.
bool is_pass(Context& cx, ast::ExprId expr);
TypeId set_type(Context& cx, ast::ExprId expr, TypeId type);
TypeId without_options(const Context& cx, TypeId type);

// literals.cpp

// A number literal, with any signs before it.
struct SignedLiteral {
  ast::ExprId literal;
  bool is_negative = false;
  bool is_float = false;
};
std::optional<SignedLiteral> signed_literal(const Context& cx, ast::ExprId expr);
bool is_beyond_int(const Context& cx, ast::ExprId expr);
// Whether its type comes largely from what is expected of it.
bool adapts_to_context(const Context& cx, ast::ExprId expr);
TypeId check_number(Context& cx, ast::ExprId expr, const SignedLiteral& number, TypeId expected);
TypeId check_string(Context& cx, Span span);
TypeId check_regex(Context& cx, const ast::RegexLiteral& regex, Span span);
TypeId check_format_string(Context& cx, const ast::FormatString& text);
TypeId check_tuple(Context& cx, const ast::TupleLiteral& tuple, TypeId expected);
// The type of the first, or `hint` where that is known, to which all must be assignable.
TypeId check_elements(Context& cx, std::span<const ast::ExprId> elements, TypeId hint);
TypeId check_array(Context& cx, const ast::ArrayLiteral& array, TypeId expected);
TypeId check_repeat(Context& cx, const ast::RepeatLiteral& repeat, TypeId expected);
TypeId check_set(Context& cx, const ast::SetLiteral& set, Span span, TypeId expected);
TypeId check_map(Context& cx, const ast::MapLiteral& map, Span span, TypeId expected);

// operators.cpp

TypeId check_unary(Context& cx, const ast::Unary& unary, Span span, TypeId expected);
TypeId check_binary(Context& cx, const ast::Binary& binary, Span span, TypeId expected);
// `left op right` for a left operand that has been checked.
TypeId check_compound(Context& cx, const ast::Assign& assign, Span span);
TypeId check_cast(Context& cx, const ast::Cast& cast, Span span);
TypeId check_range(Context& cx, const ast::Range& range, TypeId expected);
TypeId check_try(Context& cx, const ast::Try& attempt, Span span);

// indexing.cpp

TypeId check_index(Context& cx, const ast::Index& index);
TypeId check_tuple_index(Context& cx, const ast::TupleIndex& index, Span span);
bool is_slice(const Context& cx, const ast::Index& index);

// members.cpp

// What a name, a member or an instantiation stands for, before it is called or made a value.
struct Target {
  enum class Kind : uint8_t { kValue, kModule, kType, kCall };
  Kind kind = Kind::kValue;
  TypeId type = kErrorType;  // The value's, the one named, or that of a variant's enum. May have unknown parts.
  Entity entity;             // Of a module, a type or a type's constant.
  ast::Name name;
  Call call;  // Without arguments, and with only the type arguments that its owner gives.
  std::optional<ast::List<ast::TypeId>> type_arguments;
};
Target resolve_target(Context& cx, ast::ExprId expr, bool is_called);
TypeId value_of(Context& cx, ast::ExprId expr, const Target& target, TypeId expected);
// The variant of Option or Result that a bare name stands for.
std::optional<Target> builtin_case(Context& cx, ast::Name name);
// Reports a member that `type` does not have.
Target static_member(Context& cx, TypeId type, ast::Name name);
bool is_numbered_enum(const Context& cx, TypeId type);
// A field, variant or constant of the type or of an ancestor, which is `owner`.
struct FoundMember {
  Member member;
  TypeId owner;
};
std::optional<FoundMember> find_member(Context& cx, TypeId type, NameId name);

// calls.cpp

TypeId check_call(Context& cx, ast::ExprId expr, const ast::Call& call, TypeId expected);
// A function, a bound method or a variant that is named but not called.
void note_if_function_value(Context& cx, ast::ExprId expr);
TypeId check_function_value(Context& cx, ast::ExprId expr, const Target& target, TypeId expected);
// `f<T>` without a call, where `f` is a value.
TypeId check_value_instance(Context& cx, ast::ExprId expr, const Target& target);

// inference.cpp

bool mentions(const Context& cx, TypeId type, GenericId generic);
// The arguments that a value of that type needs in order to be an `expected`. Unknown where that leaves them open.
std::vector<TypeId> expected_arguments(Context& cx, Known known, TypeId expected);

// places.cpp

Place place_of(Context& cx, ast::ExprId expr);
TypeId check_assign(Context& cx, const ast::Assign& assign, Span span);
void check_out_arguments(Context& cx, std::span<const ast::ExprId> arguments);
// Records what a call may change through its receiver and its unmarked parameters.
void note_changes(Context& cx, const Call& call, Span span, TypeId result);
// Decides which parameters are written through, once all of the user's code is checked.
void solve_changes(Context& cx);

// patterns.cpp

// Makes variables for a pattern's names. The caller brings them into scope.
struct Binder {
  Variable::Kind kind = Variable::Kind::kPattern;
  bool is_assignable = false;
  bool compares_constants = true;
  std::vector<VariableId> bound;
  HashMap<NameId, VariableId> by_name;
  const Binder* first_alternative = nullptr;
};
// False after an error.
bool check_pattern(Context& cx, ast::PatternId pattern, TypeId subject, Binder& binder);
bool check_alternatives(Context& cx, const ast::Arm& arm, TypeId subject, Binder& binder);
// For a `let` or a loop, whose pattern must fit every value.
void check_irrefutable(Context& cx, ast::PatternId pattern, TypeId subject, Binder& binder);
void declare_bound(Context& cx, const Binder& binder);

// coverage.cpp

struct Coverage {
  std::string missing;  // Values that no arm fits, as a list; empty if there are none.
  bool lacks_future_variants = false;
  std::vector<ast::PatternId> unreachable;
};
Coverage coverage_of(Context& cx, ast::List<ast::Arm> arms, TypeId subject);

// branches.cpp

// Opens no scope. Its pattern's names go into the current one.
void check_condition(Context& cx, const ast::Condition& condition);
TypeId check_if(Context& cx, const ast::If& conditional, Span span, Expected expected);
TypeId check_if_statement(Context& cx, const ast::If& conditional, Span span);
// Without `expected`, the value is unused.
TypeId check_match(Context& cx, const ast::Match& match, Span span, std::optional<Expected> expected);
TypeId join_branches(Context& cx, std::span<const Branch> branches);

// statements.cpp

// Whether it always leaves.
bool check_statement(Context& cx, ast::StmtId statement);
// These two open no scope. The type is `never` if the block always leaves. `where` stands in for an empty block.
Branch check_block(Context& cx, ast::Block block, Span where = {});
Branch check_block_value(Context& cx, ast::Block block, Expected expected, Span where);
void check_global(Context& cx, GlobalId global);

// loops.cpp

// Whether it never ends.
bool check_while(Context& cx, const ast::While& loop);
void check_for(Context& cx, const ast::For& loop);
void check_forall(Context& cx, const ast::Forall& loop);
void check_loop_jump(Context& cx, Span span, bool is_break);

// functions.cpp

void check_function(Context& cx, FunctionId function);
TypeId check_lambda(Context& cx, ast::ExprId expr, const ast::Lambda& lambda, Expected expected);
void check_nested_function(Context& cx, ast::FunctionId syntax);
void check_return(Context& cx, const ast::Return& statement, Span span);

// unused.cpp

void warn_of_unused(Context& cx);

}  // namespace mic::check
