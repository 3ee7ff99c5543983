// The bodies of functions, lambdas and nested functions, and `return`.
#include "check/bodies.h"
#include "check/gpu.h"

namespace mic::check {
namespace {

// Defaults see the earlier parameters, and a guard sees its own too.
void check_parameters(Context& cx, FunctionId id) {
  const Function& function = cx.program.functions[id];
  if (function.self) declare_local(cx, words().self, function.self);
  const auto written = written_parameters(cx, id);
  for (size_t i = 0; i < written.size(); i++) {
    const VariableId parameter = function.parameters[i];
    if (written[i].default_value) check_against(cx, written[i].default_value, cx.program.variables[parameter].type);
    declare_variable(cx, parameter);
    if (written[i].guard) check_against(cx, written[i].guard, kBoolType);
  }
  if (std::ranges::any_of(written, [](const ast::Parameter& one) { return static_cast<bool>(one.default_value); })) {
    add_default_captures(cx, id);
    declare_default_captures(cx, id);
  }
}

void infer_result(Context& cx, Function& function, ast::Block body, TypeId hint) {
  const Branch last = check_block_value(cx, body, {hint}, function.span);
  cx.frame().returns.push_back(last);
  const TypeId joined = join_branches(cx, cx.frame().returns);
  function.result = hint && cx.types[hint].kind == cx.types[joined].kind ? refine(cx.program, joined, hint) : joined;
  if (joined == kNeverType) function.result = kVoidType;
}

// Without `result`, the body decides it.
void check_body(Context& cx, FunctionId id, TypeId result, TypeId hint = {}) {
  Function& function = cx.program.functions[id];
  const ast::Function& syntax = cx.syntax_of(id);
  function.is_checked = true;
  const DeviceLiterals literals(cx, syntax.is_gpu);
  const size_t earlier_errors = cx.diagnostics.error_count();
  cx.here.frames.push_back({.function = id, .result = result});
  {
    const Scope parameters(cx);
    enter_generics(cx, id);
    if (syntax.is_gpu) declare_kernel_context(cx, id);
    check_parameters(cx, id);
    std::optional<Scope> inner;
    if (function.kind == Function::Kind::kLambda) inner.emplace(cx);
    const bool is_external = syntax.linkage != ast::Function::Linkage::kMiri || (function.owner && !syntax.has_body);
    if (!result) {
      infer_result(cx, function, syntax.body, hint);
    } else if (result == kVoidType) {
      check_block(cx, syntax.body);
    } else if (!is_external) {
      cx.frame().is_at_result = true;
      check_block_value(cx, syntax.body, {result, true}, function.span);
    }
  }
  cx.here.frames.pop_back();
  declare_default_captures(cx, id);
  function.has_errors = cx.diagnostics.error_count() != earlier_errors;
}

void adopt_integer_types(Context& cx, Function& lambda, const Type& wanted) {
  const auto is_either = [](TypeId type) { return type == kIntType || type == primitive(TypeKind::kI32); };
  const auto adopt = [&](TypeId& written, TypeId other) {
    if (is_either(written) && is_either(other)) written = other;
  };
  if (lambda.parameters.size() != wanted.parameters().size()) return;
  for (size_t i = 0; i < lambda.parameters.size(); i++)
    adopt(cx.program.variables[lambda.parameters[i]].type, wanted.arguments[i]);
  adopt(lambda.result, wanted.result());
}

// At the top level and in a `main` without a result, a value is the exit status.
bool may_return_status(Context& cx) {
  const FunctionId function = cx.frame().function;
  return !function || (function == cx.program.main && !cx.syntax_of(function).result);
}

}  // namespace

void check_function(Context& cx, FunctionId id) {
  const Function& function = cx.program.functions[id];
  if (function.is_checked) return;
  const Visit visit(cx, function.module, function.owner);
  cx.here.dependent = id;
  check_body(cx, id, function.result);
}

TypeId check_lambda(Context& cx, ast::ExprId expr, const ast::Lambda& lambda, Expected expected) {
  const FunctionId id = add_function(cx, lambda.function, Function::Kind::kLambda);
  cx.program.meaning_of.set(expr, LambdaRef{id});
  resolve_signature(cx, id);
  Function& function = cx.program.functions[id];
  const Type& wanted = cx.types[expected.type ? without_options(cx, expected.type) : kUnknownType];
  if (expected.mixes_int_and_i32 && wanted.kind == TypeKind::kFunction) adopt_integer_types(cx, function, wanted);
  TypeId hint = wanted.kind == TypeKind::kFunction && wanted.index == 0 ? wanted.result() : TypeId{};
  if (!cx.tree[lambda.function].result) function.result = hint && !cx.types[hint].has_unknown ? hint : TypeId{};
  check_body(cx, id, function.result, hint);
  if (!function.result) function.result = kErrorType;
  return cx.tree[lambda.function].is_broken ? kErrorType : type_of_function(cx, id, true);
}

void check_nested_function(Context& cx, ast::FunctionId syntax_id) {
  const ast::Function& syntax = cx.tree[syntax_id];
  if (syntax.linkage != ast::Function::Linkage::kMiri) {
    const FunctionId external = add_function(cx, syntax_id, Function::Kind::kFree);
    resolve_signature(cx, external);
    declare_local(cx, syntax.name.id, external);
    return check_function(cx, external);
  }
  const FunctionId id = add_function(cx, syntax_id, Function::Kind::kNested);
  resolve_signature(cx, id);
  Function& function = cx.program.functions[id];
  const TypeId type = syntax.is_broken ? kErrorType : type_of_function(cx, id, true);
  function.variable = add_variable(cx, syntax.name, Variable::Kind::kFunction, type);
  declare_variable(cx, function.variable);
  check_body(cx, id, function.result);
}

void check_return(Context& cx, const ast::Return& statement, Span span) {
  const TypeId result = cx.frame().result;
  if (may_return_status(cx)) {
    if (statement.value) check_against(cx, statement.value, kIntType);
  } else if (!result) {
    const TypeId type = statement.value ? check_expr(cx, statement.value) : kVoidType;
    cx.frame().returns.push_back({type, statement.value ? cx.tree[statement.value].span : span});
  } else if (!statement.value) {
    if (result != kVoidType && result != kErrorType) cx.report(span, kReturnWithoutValue, cx.show(result));
  } else if (result != kVoidType) {
    check_against(cx, statement.value, result);
  } else if (const TypeId type = check_expr(cx, statement.value); !is_assignable(cx.program, type, kVoidType)) {
    cx.report(cx.tree[statement.value].span, kReturnWithValue)
        .note(cx.program.functions[cx.frame().function].span, kFunctionHere)
        .help(kDeclareResult, cx.show(type));
  }
}

}  // namespace mic::check
