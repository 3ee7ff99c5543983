// Blocks, bindings and the simple statements.
#include "check/bodies.h"
#include "check/gpu.h"

namespace mic::check {
namespace {

using Keyword = ast::Variables::Keyword;

void check_else(Context& cx, const ast::Variables& statement, Span span) {
  const Scope scope(cx);
  const Branch branch = check_block(cx, statement.else_block, span);
  if (branch.type != kNeverType && branch.type != kErrorType) cx.report(branch.span, kElseMustLeave);
}

void warn_if_needlessly_optional(Context& cx, const ast::Variables& statement, const ast::Binding& binding, TypeId type,
                                 TypeId value) {
  const auto* name = cx.tree[binding.pattern].as<ast::NamePattern>();
  const bool is_immutable = statement.keyword == Keyword::kLet || statement.keyword == Keyword::kConst;
  const bool is_plain = !payload_of(cx.program, value) && value != kErrorType && value != kNeverType;
  if (name != nullptr && is_immutable && payload_of(cx.program, type) && is_plain) {
    cx.report(cx.tree[binding.type].span, kNeedlessOptional, name->name);
  }
}

TypeId check_initialiser(Context& cx, const ast::Variables& statement, const ast::Binding& binding) {
  if (binding.type) {
    const TypeId type = resolve_type(cx, binding.type);
    if (binding.value)
      warn_if_needlessly_optional(cx, statement, binding, type, check_against(cx, binding.value, type));
    return type;
  }
  if (binding.value) return check_expr(cx, binding.value);
  const Span span = cx.tree[binding.pattern].span;
  if (!cx.tree[binding.pattern].is<ast::Invalid>()) cx.report(span, kNoTypeOrValue, intern(cx.text(span)));
  return kErrorType;
}

void note_constant(Context& cx, const ast::Binding& binding) {
  const VariableId id = variable_of(cx.program.pattern_meaning[binding.pattern]);
  if (!id || !binding.value) return;
  Variable& constant = cx.program.variables[id];
  constant.initialiser = binding.value;
  const std::optional<Constant> value = is_integer(constant.type) ? evaluate(cx, binding.value) : std::nullopt;
  if (value) constant.constant = wrap_to(constant.type, value->value);
}

// Its names are not yet in scope afterwards.
Binder check_binding(Context& cx, const ast::Variables& statement, const ast::Binding& binding) {
  const Span span = cx.tree[binding.pattern].span;
  const DeviceLiterals literals(cx, statement.is_gpu);
  const TypeId type = check_initialiser(cx, statement, binding);
  cx.program.binding_type.set(binding.pattern, type);
  Binder binder{.kind = variable_kind(statement.keyword)};
  if (statement.has_else) {
    check_else(cx, statement, span);
    check_pattern(cx, binding.pattern, type, binder);
  } else {
    check_irrefutable(cx, binding.pattern, type, binder);
  }
  note_memory(cx, statement, binder);
  if (statement.keyword == Keyword::kConst) note_constant(cx, binding);
  return binder;
}

void check_variables(Context& cx, const ast::Variables& statement) {
  for (const ast::Binding& binding : statement.bindings) {
    if (const GlobalId global = cx.global_of[binding.pattern]) {
      check_global(cx, global);
    } else {
      declare_bound(cx, check_binding(cx, statement, binding));
    }
  }
}

// Nothing for any other statement.
ast::ExprId expression_of(const Context& cx, ast::StmtId statement) {
  const auto* expression = cx.tree[statement].as<ast::ExprStmt>();
  return expression != nullptr ? expression->value : ast::ExprId{};
}

bool can_give_value(Context& cx, ast::ExprId expr) {
  const auto* conditional = cx.tree[expr].as<ast::If>();
  if (conditional != nullptr && conditional->form == ast::If::Form::kStatement) return conditional->has_else;
  return !is_pass(cx, expr);
}

// Whether one of them always leaves.
bool check_statements(Context& cx, ast::Block block) {
  bool leaves = false;
  for (const ast::StmtId statement : block) leaves = check_statement(cx, statement) || leaves;
  return leaves;
}

Branch lacking_value(Context& cx, Expected expected, Span span) {
  if (!expected.is_firm || is_assignable(cx.program, kVoidType, expected.type)) return {kVoidType, span};
  const FunctionId function = cx.frame().function;
  if (function && cx.frame().result == expected.type && cx.frame().is_at_result) {
    const Function& declared = cx.program.functions[function];
    Diagnostic& error = cx.report(declared.span, kMissingValue, cx.show(expected.type));
    if (span != declared.span) error.note(span, kPathEndsHere);
    const bool is_result = known_of(cx.program, expected.type) == Known::kResult;
    if (is_result && cx.types[expected.type].arguments[0] == cx.types.tuple({})) error.help(kEndWithOk);
  } else {
    cx.report(span, kMissingValue, cx.show(expected.type));
  }
  return {kErrorType, span};
}

}  // namespace

bool check_statement(Context& cx, ast::StmtId id) {
  const Span span = cx.tree[id].span;
  const auto misplaced = [&](Text what) {
    cx.report(span, kNotAtTopLevel, what);
    cx.namespaces[cx.here.module].has_lost_names = true;
  };
  bool leaves = false;
  std::visit(Overloaded{
                 [&](const ast::Invalid&) { leaves = true; },
                 [&](const ast::ExprStmt& statement) { leaves = check_discarded(cx, statement.value) == kNeverType; },
                 [&](const ast::NestedBlock& block) {
                   const Scope scope(cx);
                   leaves = check_statements(cx, block.body);
                 },
                 [&](const ast::While& loop) { leaves = check_while(cx, loop); },
                 [&](const ast::For& loop) { check_for(cx, loop); },
                 [&](const ast::Forall& loop) { check_forall(cx, loop); },
                 [&](const ast::GpuFrame&) { check_gpu_frame(cx, id); },
                 [&](const ast::Return& statement) { leaves = true, check_return(cx, statement, span); },
                 [&](const ast::Break&) { leaves = true, check_loop_jump(cx, span, true); },
                 [&](const ast::Continue&) { leaves = true, check_loop_jump(cx, span, false); },
                 [&](const ast::Variables& variables) { check_variables(cx, variables); },
                 [&](const ast::FunctionDecl& declaration) { check_nested_function(cx, declaration.function); },
                 [&](const ast::Aliases&) { misplaced("a type"); },
                 [&](const ast::TypeDecl*) { misplaced("a type"); },
                 [&](const ast::Use&) { misplaced("'use'"); },
             },
             cx.tree[id].kind);
  return leaves;
}

Branch check_block(Context& cx, ast::Block block, Span where) {
  if (block.empty()) return {kVoidType, where};
  const ast::ExprId last = expression_of(cx, block.back());
  const bool leaves = check_statements(cx, last ? block.first(block.size() - 1) : block);
  const TypeId type = last ? check_discarded(cx, last) : kVoidType;
  return {leaves ? kNeverType : type, cx.tree[block.back()].span, last && cx.tree[last].is<ast::Assign>()};
}

Branch check_block_value(Context& cx, ast::Block block, Expected expected, Span where) {
  if (block.empty()) return lacking_value(cx, expected, where);
  const bool is_at_result = std::exchange(cx.frame().is_at_result, false);
  bool leaves = check_statements(cx, block.first(block.size() - 1));
  const Span span = cx.tree[block.back()].span;
  const ast::ExprId last = expression_of(cx, block.back());
  const bool is_value = last && can_give_value(cx, last);
  if (!is_value) leaves = check_statement(cx, block.back()) || leaves;
  cx.frame().is_at_result = is_at_result;
  if (!is_value) return leaves ? Branch{kNeverType, span} : lacking_value(cx, expected, span);
  // A value that is never reached is read as any other, but need not fit.
  const TypeId type = check_expr(cx, last, leaves ? Expected{expected.type} : expected);
  if (leaves) return {kNeverType, span};
  if (expected.is_firm && type == kVoidType) return lacking_value(cx, expected, span);
  return {!expected.is_firm || require_assignable(cx, last, expected.type) ? type : kErrorType, span,
          cx.tree[last].is<ast::Assign>()};
}

void check_global(Context& cx, GlobalId id) {
  Global& global = cx.globals[id];
  if (global.progress != Progress::kWaiting) return;
  global.progress = Progress::kStarted;
  const Visit visit(cx, global.module, global.owner);
  cx.here.is_script = global.statement->keyword != Keyword::kConst;
  const VariableId constant = global.constant;
  if (constant) cx.here.dependent = constant;
  check_binding(cx, *global.statement, *global.binding);
  if (constant && cx.in_library()) cx.program.modules[global.module].constants.push_back(constant);
  global.progress = Progress::kDone;
}

}  // namespace mic::check
