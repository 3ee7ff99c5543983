// The order in which a program is checked.
#include "check/checker.h"

#include <algorithm>

#include "check/bodies.h"
#include "check/gpu.h"
#include "support/embedded.h"

namespace mic::check {
namespace {

bool is_declaration(const ast::Stmt& statement) {
  return statement.is<ast::FunctionDecl>() || statement.is<const ast::TypeDecl*>() || statement.is<ast::Aliases>() ||
         statement.is<ast::Use>() || statement.is<ast::Invalid>();
}

void find_main(Context& cx) {
  const auto& symbols = cx.namespaces[cx.program.entry].symbols;
  const auto found = symbols.find(words().main);
  const auto* id = found != symbols.end() ? std::get_if<FunctionId>(&found->second.entity) : nullptr;
  if (id == nullptr) return;
  cx.program.main = *id;
  const Function& main = cx.program.functions[*id];
  const bool has_status = main.result == kVoidType || main.result == kErrorType || is_integer(main.result);
  const bool is_external = cx.syntax_of(*id).linkage != ast::Function::Linkage::kMiri;
  if (!has_status || !main.parameters.empty() || !main.generics.empty() || is_external) cx.report(main.span, kBadMain);
}

void check_top_level(Context& cx, ModuleId module) {
  const Visit visit(cx, module);
  cx.here.is_script = true;
  bool has_warned = false;
  for (const ast::StmtId id : cx.program.modules[module].statements) {
    const ast::Stmt& statement = cx.tree[id];
    if (is_declaration(statement)) continue;
    check_statement(cx, id);
    if (statement.is<ast::Variables>()) continue;
    if (module != cx.program.entry) {
      if (!std::exchange(has_warned, true)) cx.report(statement.span, kStatementNotRun);
    } else if (cx.program.main) {
      cx.report(statement.span, kStatementBesideMain)
          .note(cx.program.functions[cx.program.main].span, kDeclaredHere, words().main)
          .help(kMoveIntoMain);
    }
  }
}

// All that lies outside the bodies of functions, in the library or else in the user's modules.
void check_declarations(Context& cx, bool in_library) {
  for (const TypeDeclId id : cx.program.type_decls.ids()) {
    if (cx.is_library(cx.program.type_decls[id].module) != in_library) continue;
    check_inheritance(cx, id);
    if (!in_library) check_field_defaults(cx, id);
  }
  for (const GlobalId id : cx.globals.ids()) {
    if (cx.is_library(cx.globals[id].module) == in_library) check_global(cx, id);
  }
}

void check_functions(Context& cx, bool in_library) {
  for (const FunctionId id : cx.program.functions.ids()) {
    if (cx.is_library(cx.program.functions[id].module) == in_library) check_function(cx, id);
  }
}

}  // namespace

struct Checker::State {
  Context cx;
  size_t errors_in_functions = 0;

  template <class Load>
  void load(const Load& load_modules) {
    const ModuleId first{cx.program.modules.size()};
    load_modules();
    if (first.index != cx.program.modules.size()) declare_new_modules(cx, first);
  }
};

Checker::Checker(Program& program, Diagnostics& diagnostics) : state_(new State{{program, diagnostics}}) {}

Checker::~Checker() = default;

void Checker::check_program(FileId entry, const std::string& project_root) {
  Context& cx = state_->cx;
  cx.project_root = project_root;
  state_->load([&] { load_prelude(cx); });
  state_->load([&] { load_entry(cx, entry); });
  find_main(cx);
  for (const ModuleId module : cx.program.initialisation_order) check_top_level(cx, module);
  check_declarations(cx, false);
  const size_t earlier_errors = cx.diagnostics.error_count();
  check_functions(cx, false);
  state_->errors_in_functions = cx.diagnostics.error_count() - earlier_errors;
  check_type_arguments(cx);
  solve_changes(cx);
  order_constants(cx);
  check_gpu_program(cx);
  if (!cx.diagnostics.has_errors()) warn_of_unused(cx);
}

bool Checker::are_declarations_sound() const {
  const Context& cx = state_->cx;
  return cx.diagnostics.error_count() == state_->errors_in_functions &&
         std::ranges::none_of(cx.namespaces.values(), &Namespace::has_lost_names);
}

void Checker::check_body(FunctionId function) {
  check_function(state_->cx, function);
  check_gpu_function(state_->cx, function);
  check_type_arguments(state_->cx);
}

FunctionId Checker::library_function(std::string_view module, std::string_view name) {
  Context& cx = state_->cx;
  ModuleId id;
  state_->load([&] { id = load_library_module(cx, module); });
  const auto& symbols = cx.namespaces[id].symbols;
  const auto found = symbols.find(intern(name));
  const auto* function = found != symbols.end() ? std::get_if<FunctionId>(&found->second.entity) : nullptr;
  if (function == nullptr) throw InternalError{fmt::format("the library has no function '{}.{}'", module, name)};
  return *function;
}

void Checker::check_whole_library() {
  Context& cx = state_->cx;
  state_->load([&] { load_prelude(cx); });
  state_->load([&] {
    for (const EmbeddedFile& file : library_files()) load_library_module(cx, module_path_of(file.path));
  });
  check_declarations(cx, true);
  check_functions(cx, true);
  check_type_arguments(cx);
}

}  // namespace mic::check
