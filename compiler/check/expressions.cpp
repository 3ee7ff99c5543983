// Sends each expression to the file that knows its kind, and records its type.
#include "check/bodies.h"

namespace mic::check {
namespace {

TypeId check_none(Context& cx, ast::ExprId expr, TypeId expected) {
  cx.program.meaning_of.set(expr, VariantRef{kNoneCase});
  if (expected && payload_of(cx.program, expected)) return expected;
  return known_type(cx.program, Known::kOption, {kUnknownType});
}

TypeId check_named(Context& cx, ast::ExprId expr, TypeId expected) {
  return value_of(cx, expr, resolve_target(cx, expr, false), expected);
}

// Nearly half of all expressions are, and need no search beyond the function.
VariableId local_named(const Context& cx, ast::ExprId expr) {
  const auto* name = cx.tree[expr].as<ast::NameExpr>();
  const Entity entity = name != nullptr ? find_local(cx, name->name) : Entity{};
  return std::holds_alternative<VariableId>(entity) ? std::get<VariableId>(entity) : VariableId{};
}

TypeId check_kind(Context& cx, ast::ExprId id, Expected wish) {
  Program& program = cx.program;
  const Span span = cx.tree[id].span;
  const TypeId expected = wish.type;
  if (const std::optional<SignedLiteral> number = signed_literal(cx, id))
    return check_number(cx, id, *number, expected);
  return std::visit(Overloaded{
                        [&](const ast::Invalid&) { return kErrorType; },
                        [&](const ast::IntLiteral&) { return kErrorType; },
                        [&](const ast::FloatLiteral&) { return kErrorType; },
                        [&](const ast::BoolLiteral&) { return kBoolType; },
                        [&](const ast::NoneLiteral&) { return check_none(cx, id, expected); },
                        [&](const ast::StringLiteral&) { return check_string(cx, span); },
                        [&](const ast::BytesLiteral& literal) {
                          const TypeId size = cx.types.value(static_cast<int64_t>(text_of(literal.bytes).size()));
                          return known_type(program, Known::kArray, {primitive(TypeKind::kU8), size});
                        },
                        [&](const ast::RegexLiteral& regex) { return check_regex(cx, regex, span); },
                        [&](const ast::FormatString& text) { return check_format_string(cx, text); },
                        [&](const ast::NameExpr&) { return check_named(cx, id, expected); },
                        [&](const ast::Member&) { return check_named(cx, id, expected); },
                        [&](const ast::Instantiate&) { return check_named(cx, id, expected); },
                        [&](const ast::Super&) {
                          cx.report(span, kBadSuper, "must be followed by a member");
                          return kErrorType;
                        },
                        [&](const ast::TupleLiteral& tuple) { return check_tuple(cx, tuple, expected); },
                        [&](const ast::ArrayLiteral& array) { return check_array(cx, array, expected); },
                        [&](const ast::RepeatLiteral& repeat) { return check_repeat(cx, repeat, expected); },
                        [&](const ast::SetLiteral& set) { return check_set(cx, set, span, expected); },
                        [&](const ast::MapLiteral& map) { return check_map(cx, map, span, expected); },
                        [&](const ast::TupleIndex& index) { return check_tuple_index(cx, index, span); },
                        [&](const ast::Index& index) { return check_index(cx, index); },
                        [&](const ast::Call& call) { return check_call(cx, id, call, expected); },
                        [&](const ast::Cast& cast) { return check_cast(cx, cast, span); },
                        [&](const ast::Unary& unary) { return check_unary(cx, unary, span, expected); },
                        [&](const ast::Binary& binary) { return check_binary(cx, binary, span, expected); },
                        [&](const ast::Range& range) { return check_range(cx, range, expected); },
                        [&](const ast::Assign& assign) { return check_assign(cx, assign, span); },
                        [&](const ast::Try& attempt) { return check_try(cx, attempt, span); },
                        [&](const ast::Lambda& lambda) { return check_lambda(cx, id, lambda, wish); },
                        [&](const ast::If* conditional) { return check_if(cx, *conditional, span, wish); },
                        [&](const ast::Match& match) { return check_match(cx, match, span, wish); },
                    },
                    cx.tree[id].kind);
}

}  // namespace

TypeId set_type(Context& cx, ast::ExprId expr, TypeId type) {
  cx.program.type_of.set(expr, type);
  return type;
}

TypeId without_options(const Context& cx, TypeId type) {
  while (type && payload_of(cx.program, type)) type = payload_of(cx.program, type);
  return type;
}

TypeId check_expr(Context& cx, ast::ExprId expr, Expected expected) {
  if (!cx.checked_ahead.empty() && cx.checked_ahead.erase(expr) != 0) return cx.program.type_of[expr];
  if (expected.type == kUnknownType) expected = {};
  const VariableId local = local_named(cx, expr);
  if (!local) return set_type(cx, expr, check_kind(cx, expr, expected));
  cx.program.meaning_of.set(expr, VariableRef{local});
  note_if_function_value(cx, expr);
  return set_type(cx, expr, use_variable(cx, local, cx.tree[expr].span));
}

bool require_assignable(Context& cx, ast::ExprId expr, TypeId target) {
  const TypeId type = cx.program.type_of[expr];
  if (is_assignable(cx.program, type, target)) return true;
  report_mismatch(cx, cx.tree[expr].span, type, target);
  return false;
}

TypeId check_against(Context& cx, ast::ExprId expr, TypeId target) {
  const TypeId type = check_expr(cx, expr, {target, true});
  return require_assignable(cx, expr, target) ? type : kErrorType;
}

bool is_pass(Context& cx, ast::ExprId expr) {
  const auto* name = cx.tree[expr].as<ast::NameExpr>();
  return name != nullptr && name->name == words().pass && !is_found(find_name(cx, name->name, cx.tree[expr].span));
}

TypeId check_discarded(Context& cx, ast::ExprId id) {
  const ast::Expr& expr = cx.tree[id];
  const auto* conditional = expr.as<ast::If>();
  const auto* match = expr.as<ast::Match>();
  if (conditional != nullptr || match != nullptr) {
    set_type(cx, id, kVoidType);
    return match != nullptr ? check_match(cx, *match, expr.span, std::nullopt)
                            : check_if_statement(cx, *conditional, expr.span);
  }
  if (is_pass(cx, id)) return set_type(cx, id, kVoidType);
  const TypeId type = check_expr(cx, id);
  if (!expr.is<ast::Assign>() && has_attribute(cx, type, "must_use")) {
    cx.report(expr.span, kDiscardedMustUse, cx.show(type)).help(kHandleOrDiscard);
  }
  return type;
}

}  // namespace mic::check
