// The checker's working state. What later phases need is in program.h instead.
#pragma once

#include <string>
#include <utility>

#include "check/errors.h"
#include "check/relations.h"

namespace mic::check {

using AliasId = Id<struct AliasTag>;
using GlobalId = Id<struct GlobalTag>;
using ImportId = Id<struct ImportTag>;

// A name whose fault has been reported.
struct Broken {
  bool operator==(const Broken&) const = default;
};
using Entity = std::variant<std::monostate, Broken, VariableId, FunctionId, TypeDeclId, AliasId, GenericId, ModuleId>;
inline bool is_found(const Entity& entity) { return entity.index() != 0; }

// Of a definition that is worked out when something first needs it.
enum class Progress : uint8_t { kWaiting, kStarted, kDone };

struct Symbol {
  Entity entity;
  Span span;
  bool is_private = false;
};

// One module, or one name from it, that a `use` line asks for.
struct Import {
  ModuleId importer;
  ModuleId module;  // Nothing if it could not be loaded.
  ast::Name item;   // Nothing for the whole module.
  ast::Name alias;
  Span span;
  bool is_used = false;

  bool brings_all() const { return !item.id && !alias.id; }
};

struct Imported {
  Entity entity;
  ImportId import;
};

struct Namespace {
  HashMap<NameId, Symbol> symbols;
  std::vector<NameId> symbol_order;
  // The top-level `let` and `var` names. One may be declared several times; these are in source order.
  HashMap<NameId, std::vector<VariableId>> variables;
  std::vector<ImportId> imports;
  HashMap<NameId, Imported> imported;
  HashMap<NameId, Imported> shown;  // Types that a library module's own imports show through it.
  bool has_lost_names = false;      // To a syntax error or a failed import. An unknown name may be one of them.
};

struct Alias {
  ModuleId module;
  const ast::Alias* syntax = nullptr;
  std::vector<GenericId> generics;
  TypeId type;
  Progress progress = Progress::kWaiting;
};

struct Constant {
  Int128 value;
  TypeId type;
};

// A binding at the top level, or a constant of a type. It is checked when something first needs its type.
struct Global {
  ModuleId module;
  TypeDeclId owner;
  const ast::Variables* statement = nullptr;
  const ast::Binding* binding = nullptr;
  Span span;            // Its names are visible to the statements after this.
  VariableId constant;  // What a `const` is in the order of constants.
  Progress progress = Progress::kWaiting;
  Progress evaluation = Progress::kWaiting;
  std::optional<Constant> value;
};

struct FieldSyntax {
  const ast::Binding* binding = nullptr;
  Progress typing = Progress::kWaiting;  // A default may supply the type.
};

struct VariableFacts {
  GlobalId global;
  uint32_t last_use = 0;  // A source offset.
};

// What a function type knows beyond its parameters' types.
struct Labels {
  std::vector<NameId> names;
  std::vector<GenericId> generics;
  FunctionId function;  // Has the defaults.
};

// Whether each argument is of the right kind and within its bound is known only once all is declared.
struct TypeArguments {
  std::vector<GenericId> generics;
  std::vector<TypeId> arguments;
  std::vector<Span> spans;  // Of the last arguments; those before them need no check.
};

// A variable followed by fields and indexes.
struct Place {
  VariableId root;  // Nothing for a temporary.
  ast::ExprId root_expr;
  bool crosses_object = false;
  bool is_part_of_string = false;
};

// A call that changes `place` if `parameter` turns out to be written through.
struct PossibleChange {
  VariableId parameter;
  ast::ExprId argument;
  Place place;
  FunctionId caller;
  Span call;
  bool gives_value = false;
};

// One of the values that a conditional, a match or a lambda may give.
struct Branch {
  TypeId type;
  Span span;
  bool is_assignment = false;
};

struct Local {
  NameId name;
  Entity entity;
  uint32_t hidden;  // The position of the earlier local with this name.
};

// A function whose body is being checked, or the code outside every function.
struct Frame {
  FunctionId function;
  TypeId result;  // Nothing while it is being inferred from `returns`.
  std::vector<Branch> returns;
  bool is_at_result = false;  // The block being checked gives the function's result.
  HashSet<VariableId> captured;
  std::vector<bool> loop_has_break;
  VariableId first_in_forall;  // Variables before this one were declared outside the innermost `forall`.
};

// Where the checker stands in the source.
struct Environment {
  ModuleId module;
  TypeDeclId owner;
  bool is_script = false;  // Top-level statements see a variable only after its declaration.
  Entity dependent;        // The function, constant or type whose code this is.
  bool has_device_literals = false;
  std::vector<GenericId> generics;
  std::vector<Frame> frames{1};
  std::vector<Local> locals;
  HashMap<NameId, uint32_t> newest_local;
  std::vector<uint32_t> scope_starts;
};

struct Context {
  Context(Program& program, Diagnostics& diagnostics)
      : program(program), tree(program.tree), types(program.types), diagnostics(diagnostics) {}

  template <class... Args>
  Diagnostic& report(Span span, const Error<Args...>& kind, const std::type_identity_t<Args>&... args) {
    return diagnostics.report(span, kind, args...);
  }
  std::string show(TypeId type) const { return type_name(program, type); }
  Text text(Span span) const { return program.sources.text(span); }
  Frame& frame() { return here.frames.back(); }
  bool is_library(ModuleId module) const { return program.modules[module].is_library; }
  bool in_library() const { return is_library(here.module); }
  const ast::Function& syntax_of(FunctionId function) const { return tree[program.functions[function].syntax]; }
  // Null for `type N extends P`.
  const ast::TypeDecl* syntax_of(TypeDeclId declaration) const {
    const auto* syntax = tree[program.type_decls[declaration].syntax].as<const ast::TypeDecl*>();
    return syntax != nullptr ? *syntax : nullptr;
  }

  Program& program;
  const ast::Tree& tree;
  Types& types;
  Diagnostics& diagnostics;
  Environment here;

  std::string project_root;
  HashMap<NameId, ModuleId> module_at;
  StableStore<ModuleId, Namespace> namespaces;
  StableStore<ImportId, Import> imports;
  HashMap<NameId, Entity> prelude;
  HashMap<NameId, Entity> prelude_types;  // Those that only a type or a static call may name.

  StableStore<AliasId, Alias> aliases;
  StableStore<GlobalId, Global> globals;
  SideTable<ast::PatternId, GlobalId> global_of;
  SideTable<VariableId, VariableFacts> facts;
  HashMap<uint64_t, FieldSyntax> field_syntax;  // By the offset of the field's name.
  HashSet<TypeDeclId> types_with_lost_parents;  // Whatever member one lacks, it may have been meant to inherit.
  StableStore<LabelsId, Labels> labels;

  std::vector<TypeArguments> unchecked_arguments;
  std::vector<std::pair<GenericId, Span>> uses_as_type;
  std::vector<std::pair<GenericId, Span>> uses_as_value;
  std::vector<std::pair<Entity, Entity>> dependencies;
  std::vector<PossibleChange> possible_changes;
  std::vector<std::pair<VariableId, VariableId>> write_through_links;  // If the first is, so is the second.
  std::vector<std::pair<FunctionId, Span>> function_values;

  HashMap<NameId, std::string> library_index;  // Which module declares a name. Filled at the first unknown one.
  HashSet<ast::ExprId> checked_ahead;          // Arguments that were typed early, to choose their callee.
  int suggestions_left = 200;                  // Each searches every name in scope.
};

// Moves the checker to the top level of a module, or into one of its types, until the end of the C++ scope.
class Visit {
 public:
  Visit(Context& cx, ModuleId module, TypeDeclId owner = {});
  ~Visit() { cx_.here = std::move(outer_); }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

 private:
  Context& cx_;
  Environment outer_;
};

// The locals and type parameters that are declared while this lives go when it does.
class Scope {
 public:
  explicit Scope(Context& cx);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  Context& cx_;
  size_t generic_count_;
};

// Names with a meaning of their own.
struct Words {
  NameId self = intern("self"), self_type = intern("Self"), discard = intern("_"), pass = intern("pass");
  NameId init = intern("init"), drop = intern("drop"), main = intern("main"), from_int = intern("from_int");
  NameId some = intern("Some"), none = intern("None"), ok = intern("Ok"), err = intern("Err");
  NameId tuple = intern("Tuple"), result = intern("Result");
};
const Words& words();

// "1 argument", "2 arguments".
std::string counted(size_t count, Text noun);

}  // namespace mic::check
