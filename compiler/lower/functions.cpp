// Functions, and the entry that runs the top level.
#include "lower/errors.h"
#include "lower/lowerer.h"

namespace mic::lower {

Lowerer::Lowerer(Bodies& bodies, mir::Function& function)
    : bodies_(bodies),
      program_(bodies.program_),
      checked_(bodies.checked_),
      tree_(checked_.tree),
      build_(program_, function) {}

void Lowerer::lower_function(check::FunctionId id) {
  function_ = &checked_.functions[id];
  const check::Module& module = checked_.modules[function_->module];
  const ast::Function& syntax = tree_[function_->syntax];
  mir::Function& body = build_.function();
  body.source = id;
  body.name = function_->name ? function_->name : intern("lambda");
  body.span = build_.span = function_->span;
  body.result = function_->result == check::kNeverType ? check::kVoidType : function_->result;
  body.is_users = !module.is_library;
  gives_status_ = id == checked_.main && body.result == check::kVoidType;
  if (body.is_users) comments_ = module.syntax.comments;
  skip_comments_before(function_->span);

  in_scope([&] {
    declare_parameters(*function_);
    lower_guards(*function_);
    lower_statements(syntax.body, {body.result == check::kVoidType ? Sink::Kind::kDiscard : Sink::Kind::kReturn});
  });
  build_.span = function_->span;
  if (body.result == check::kVoidType) build_.return_value({});
  build_.finish();
  const auto has_status = [](const mir::Block& block) {
    return block.end.kind == mir::Terminator::Kind::kReturn && block.end.operand;
  };
  if (gives_status_ && std::ranges::any_of(body.blocks.values(), has_status)) give_exit_status();
}

void Lowerer::declare_parameters(const check::Function& function) {
  if (function.is_kernel) return declare_kernel_parameters(function);
  const auto add = [&](VariableId id, bool is_reference) {
    const check::Variable& variable = checked_.variables[id];
    build_.span = variable.span ? variable.span : function.span;
    roots_[id] = build_.parameter(variable.name, storage_type(checked_, build_.function().source, id, variable.type),
                                  is_reference);
    if (!is_reference) hold(roots_[id]);
  };
  for (const VariableId capture : bodies_.captures_of(build_.function().source)) add(capture, false);
  if (function.self) {
    const check::Variable& self = checked_.variables[function.self];
    add(function.self, takes_place(self) && !check::is_object(checked_, self.type));
  }
  for (const VariableId parameter : function.parameters) add(parameter, takes_place(checked_.variables[parameter]));
  if (function.kind == check::Function::Kind::kNested) {
    roots_[function.variable] = make_closure(build_.function().source, checked_.variables[function.variable].type);
  }
}

void Lowerer::lower_guards(const check::Function& function) {
  for (const ast::Parameter& parameter : tree_[function.syntax].parameters) {
    if (!parameter.guard) continue;
    const Operand holds = in_temporary_scope(parameter.guard);
    build_.span = tree_[parameter.guard].span;
    const std::string message = fmt::format("the argument for '{}' fails its guard", parameter.name.id);
    build_.if_else(holds, [] {}, [&] { panic(message); });
  }
}

void Lowerer::lower_entry() {
  mir::Function& body = build_.function();
  const uint32_t start = checked_.sources[checked_.modules[checked_.entry].syntax.file].base;
  body.role = mir::Function::Role::kEntry;
  body.name = intern("entry");
  body.span = build_.span = {start, start};
  body.is_users = gives_status_ = true;
  in_scope([&] {
    for (const check::ModuleId module : checked_.initialisation_order) lower_top_level(checked_.modules[module]);
    if (!checked_.main || program_.is_library) return;
    build_.span = checked_.functions[checked_.main].span;
    const TypeId result = bodies_.of(checked_.main).result;
    const uint32_t main = build_.target({.callee = {checked_.main}});
    const LocalId status = build_.compute(result, {.op = Op::kCallTarget, .index = main});
    if (result != check::kVoidType) lower_return(status);
  });
  build_.return_value({});
  build_.finish();
  give_exit_status();
}

void Lowerer::lower_top_level(const check::Module& module) {
  for (const VariableId constant : module.constants) {
    const check::Variable& variable = checked_.variables[constant];
    if (variable.pattern_binding != nullptr) lower_binding(*variable.pattern_binding);
    if (!variable.initialiser || bodies_.static_value(constant)) continue;
    in_scope([&] {
      const Operand value = lower_given(variable.initialiser);
      initialise(bodies_.global_of(constant), value);
    });
    hold(bodies_.global_of(constant));
  }
  const bool is_entry = &module == &checked_.modules[checked_.entry];
  comments_ = module.syntax.comments;
  for (const ast::StmtId id : module.statements) {
    const ast::Stmt& statement = tree_[id];
    const auto* variables = statement.as<ast::Variables>();
    const bool is_declaration = statement.is<ast::FunctionDecl>() || statement.is<const ast::TypeDecl*>() ||
                                statement.is<ast::Use>() || statement.is<ast::Aliases>();
    if (variables != nullptr ? variables->keyword != ast::Variables::Keyword::kConst : is_entry && !is_declaration) {
      lower_statement(id, {});
    }
    skip_comments_before({statement.span.end, statement.span.end});
  }
}

void Lowerer::give_exit_status() {
  build_.function().result = check::kIntType;
  for (mir::Block& block : build_.function().blocks.values()) {
    if (block.end.kind == mir::Terminator::Kind::kReturn && !block.end.operand) block.end.operand = integer(0);
  }
}

TypeId Lowerer::here(TypeId type) {
  if (!type) throw InternalError{"an expression has no type"};
  return substitution_.generics.empty() ? type : checked_.types.substitute(type, substitution_);
}

check::Callee Lowerer::here(check::Callee callee) {
  for (TypeId& argument : callee.type_arguments) argument = here(argument);
  return callee;
}

Operand Lowerer::unsupported(std::string_view what) {
  bodies_.diagnostics_.report(build_.span, kUnsupported, what);
  return nothing();
}

}  // namespace mic::lower
