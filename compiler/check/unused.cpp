// Warnings for variables and imports that nothing uses.
#include "check/bodies.h"

namespace mic::check {
namespace {

// A parameter may be there for its caller, a top-level name for other modules, and a resource for its `drop`.
bool needs_a_use(Context& cx, const Variable& variable) {
  if (cx.is_library(variable.module) || text_of(variable.name).starts_with('_')) return false;
  if (variable.kind == Variable::Kind::kParameter || variable.kind == Variable::Kind::kSelf) return false;
  if (variable.is_top_level && (variable.module != cx.program.entry || variable.kind == Variable::Kind::kConst))
    return false;
  return variable.type && !can_run_drop(cx.program, variable.type);
}

}  // namespace

void warn_of_unused(Context& cx) {
  for (const VariableId id : cx.program.variables.ids()) {
    const Variable& variable = cx.program.variables[id];
    if (cx.facts[id].last_use != 0 || !needs_a_use(cx, variable)) continue;
    cx.report(variable.span, kUnusedVariable, variable.name).help(kUnderscoreIt, variable.name);
  }
  for (const Import& import : cx.imports.values()) {
    if (import.is_used || !import.module || cx.is_library(import.importer)) continue;
    cx.report(import.span, kUnusedImport,
              import.item.id ? text_of(import.item.id) : cx.program.modules[import.module].path);
  }
}

}  // namespace mic::check
