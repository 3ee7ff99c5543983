#include "lower/lower.h"

#include <algorithm>

#include "lower/flow_checks.h"
#include "lower/lowerer.h"

namespace mic::lower {

Bodies::Bodies(mir::Program& program, check::Checker& checker, Diagnostics& diagnostics)
    : program_(program),
      checked_(program.checked),
      checker_(checker),
      diagnostics_(diagnostics),
      has_drops_(std::ranges::any_of(checked_.type_decls.values(),
                                     [](const check::TypeDecl& type) { return static_cast<bool>(type.drop); })) {}

void Bodies::lower_users_code(bool is_top_level_sound) {
  if (is_top_level_sound) {
    Lowerer(*this, entry_).lower_entry();
    check_flow(program_, entry_, diagnostics_);
  }
  for (const check::FunctionId id : checked_.functions.ids()) {
    const check::Function& function = checked_.functions[id];
    const bool has_body =
        !function.is_abstract && checked_.tree[function.syntax].linkage == ast::Function::Linkage::kMiri;
    // A lambda is as unsound as the code around it.
    const bool is_inner =
        function.kind == check::Function::Kind::kLambda || function.kind == check::Function::Kind::kNested;
    if (checked_.modules[function.module].is_library || !has_body || function.has_errors) continue;
    if (is_top_level_sound || !is_inner) of(id);
  }
}

const mir::Function& Bodies::of(check::FunctionId function) {
  if (const mir::Function* body = body_of_[function]) return *body;
  const size_t errors_before = diagnostics_.error_count();
  checker_.check_body(function);
  if (diagnostics_.error_count() != errors_before) {
    throw InternalError{fmt::format("the library's '{}' has errors", checked_.functions[function].name)};
  }
  mir::Function& body = lowered_.emplace_back();
  body_of_.set(function, &body);
  Lowerer(*this, body).lower_function(function);
  if (body.is_users) check_flow(program_, body, diagnostics_);
  return body;
}

void Bodies::discard_blocks(check::FunctionId function) {
  mir::Function& body = *body_of_[function];
  body.blocks = {};
  body.targets = std::vector<mir::Target>();
  body.locals.values().resize(body.parameter_count);
  body.locals.values().shrink_to_fit();
}

std::vector<VariableId> Bodies::captures_of(check::FunctionId function) {
  std::vector<VariableId> captures = checked_.functions[function].captures;
  std::erase_if(captures, [&](VariableId variable) { return static_cast<bool>(static_value(variable)); });
  return captures;
}

mir::GlobalId Bodies::global_of(VariableId id) {
  const check::Variable& variable = checked_.variables[id];
  if (!variable.is_top_level || (!variable.is_shared && variable.kind != check::Variable::Kind::kConst)) return {};
  if (!globals_[id])
    globals_.set(id, program_.globals.add({variable.name, variable.type, variable.module, variable.span}));
  return globals_[id];
}

std::vector<TypeId> class_chain(check::Program& checked, TypeId type) {
  std::vector<TypeId> chain;
  while (type) {
    chain.push_back(type);
    const TypeId parent = check::declaration_of(checked, type)->parent;
    type = parent ? check::member_type(checked, type, parent) : TypeId{};
  }
  std::ranges::reverse(chain);
  return chain;
}

}  // namespace mic::lower
