#include "check/tasks.h"

namespace mic::check {
namespace {

bool can_be_task(const Context& cx, ast::ExprId expr) {
  const Meaning meaning = cx.program.meaning_of[expr];
  const auto* reference = std::get_if<CallRef>(&meaning);
  if (reference == nullptr || !cx.tree[expr].is<ast::Call>()) return false;
  const Call& call = cx.program.calls[reference->call];
  if (call.kind >= Call::Kind::kValue) return call.kind == Call::Kind::kValue;
  const ast::Function& callee = cx.syntax_of(call.callee.function);
  return callee.linkage == ast::Function::Linkage::kMiri && !callee.is_gpu;
}

}  // namespace

TypeId check_spawn(Context& cx, ast::ExprId operand) {
  const TypeId result = check_expr(cx, operand);
  if (result == kErrorType) return result;
  if (!can_be_task(cx, operand)) {
    cx.report(cx.tree[operand].span, kBadSpawn).help(kSpawnAFunction);
    return kErrorType;
  }
  cx.program.has_spawn = true;
  return known_type(cx.program, Known::kFuture, {result == kNeverType ? kVoidType : result});
}

}  // namespace mic::check
