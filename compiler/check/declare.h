// The first pass: modules, names, written types and all that is declared.
#pragma once

#include "check/context.h"

namespace mic::check {

// modules.cpp. Loading parses a module and all that it imports; declare_new_modules() must follow.

void load_prelude(Context& cx);
void load_entry(Context& cx, FileId entry);
ModuleId load_library_module(Context& cx, Text path);
// "system.io" for "system/io.mi".
std::string module_path_of(Text file);

// imports.cpp

void recognise_known_type(Context& cx, TypeDeclId declaration);
void fill_prelude(Context& cx);
void resolve_imports(Context& cx, ModuleId module);
// Reports a name that the module lacks or keeps private.
Entity exported(Context& cx, ModuleId module, ast::Name name);

// scopes.cpp

Entity find_local(const Context& cx, NameId name);
// `at` is the use, which decides between top-level variables of one name.
Entity find_name(Context& cx, NameId name, Span at);
Entity find_type_name(Context& cx, NameId name);
// Nothing if it names no primitive type.
TypeId primitive_named(NameId name);
// Reports `Some`, `None`, `Ok` and `Err`.
bool refuse_case_name(Context& cx, ast::Name name);
void check_shadowing(Context& cx, const Variable& added, const Variable& earlier, bool in_same_scope);
VariableId add_variable(Context& cx, ast::Name name, Variable::Kind kind, TypeId type);
void declare_local(Context& cx, NameId name, Entity entity);
// Applies the rules of shadowing.
void declare_variable(Context& cx, VariableId variable);
void note_use(Context& cx, VariableId variable, Span at);
// Captures it if need be, and gives its type.
TypeId use_variable(Context& cx, VariableId variable, Span at);
// Of a lambda or nested function whose defaults have just been checked.
void add_default_captures(Context& cx, FunctionId function);
// Puts them in the current scope, where no name finds them.
void declare_default_captures(Context& cx, FunctionId function);
// For a call that leaves out an argument.
void use_default_captures(Context& cx, FunctionId function, Span call);
// Whether the code of `function` has only a copy of the variable.
bool is_captured_by(const Context& cx, FunctionId function, VariableId variable);

// suggestions.cpp

// Nothing if none is close.
NameId closest(NameId wrong, std::span<const NameId> candidates);
void suggest(Diagnostic& diagnostic, NameId wrong, std::span<const NameId> candidates);
void report_unknown_name(Context& cx, ast::Name name);
void report_unknown_type(Context& cx, ast::Name name);
void report_unknown_member(Context& cx, TypeId type, ast::Name name);
void report_mismatch(Context& cx, Span span, TypeId found, TypeId expected);
void explain_mismatch(Context& cx, Diagnostic& diagnostic, TypeId found, TypeId expected);

// written_types.cpp

TypeId resolve_type(Context& cx, ast::TypeId written);
std::vector<TypeId> resolve_type_arguments(Context& cx, ast::List<ast::TypeId> written);
// The type that a declaration, alias or type parameter stands for. Without arguments, its parameters are unknown.
TypeId type_of_entity(Context& cx, const Entity& entity, ast::Name name,
                      std::optional<ast::List<ast::TypeId>> arguments);
TypeId resolve_alias(Context& cx, AliasId alias, Span use);
TypeId resolve_size(Context& cx, ast::ExprId size);
// These two report a key or a size that the type cannot have.
TypeId checked_collection(Context& cx, TypeId type, Span span);
TypeId make_collection(Context& cx, Known known, std::initializer_list<TypeId> arguments, Span span);
// `signature` is in terms of the labels' generics.
TypeId function_type(Context& cx, TypeId signature, int64_t out_mask, Labels labels);

// generics.cpp

// Adds them to the environment too.
std::vector<GenericId> declare_generics(Context& cx, ast::List<ast::Generic> written);
void resolve_bounds(Context& cx, std::span<const GenericId> generics, ast::List<ast::Generic> written);
// Checks the kinds and bounds of all type arguments met so far.
void check_type_arguments(Context& cx);

// constants.cpp

// Needs no types, so that it can run before they are known. Nothing if the expression is not a constant integer.
std::optional<Constant> evaluate(Context& cx, ast::ExprId expr, TypeId expected = {});
std::optional<Constant> evaluate(Context& cx, VariableId variable, Span use);
// What a name, `G.name` or `Type.NAME` stands for, if that is plain without checking any expression.
Entity entity_of_path(Context& cx, ast::ExprId expr);
// `needed` is a constant, a function, or a type whose defaults are computed; it belongs to `module`.
void note_dependency(Context& cx, Entity needed, ModuleId module);
void order_constants(Context& cx);

// attributes.cpp

enum class AttributeSite : uint8_t {
  kFunction = 1,
  kClass = 2,
  kEnum = 4,
  kOther = 8,
  kRuntimeFunction = 16,
  kStruct = 32
};
void check_attributes(Context& cx, ast::List<ast::Attribute> attributes, AttributeSite site);
const ast::Attribute* find_attribute(ast::List<ast::Attribute> attributes, Text name);
bool has_attribute(const Context& cx, TypeId type, Text name);
void warn_if_deprecated(Context& cx, ast::List<ast::Attribute> attributes, NameId name, Span use);

// declarations.cpp

// Declares everything in the modules that were loaded since `first`.
void declare_new_modules(Context& cx, ModuleId first);
Variable::Kind variable_kind(ast::Variables::Keyword keyword);
// Gives the variables of a top-level binding or a type's constant their ids, and lists those that have names.
std::vector<VariableId> add_global(Context& cx, const ast::Variables& statement, const ast::Binding& binding);

// type_declarations.cpp

TypeDeclId add_type(Context& cx, ast::StmtId statement, const ast::TypeDecl& syntax);
TypeDeclId add_opaque_type(Context& cx, ast::StmtId statement, const ast::Alias& syntax);
void resolve_parents(Context& cx, TypeDeclId declaration);
void resolve_members(Context& cx, TypeDeclId declaration);
// Checks the field's default first, if that is what supplies the type.
TypeId field_type(Context& cx, TypeDeclId declaration, uint32_t index);
void check_field_defaults(Context& cx, TypeDeclId declaration);

// signatures.cpp

FunctionId add_function(Context& cx, ast::FunctionId syntax, Function::Kind kind);
// Without a written `self`.
ast::List<ast::Parameter> written_parameters(const Context& cx, FunctionId function);
void enter_generics(Context& cx, FunctionId function);
void resolve_signature(Context& cx, FunctionId function);
// As a value, in terms of its generics. With `keeps_generics` its own stay parameters of the type.
TypeId type_of_function(Context& cx, FunctionId function, bool keeps_generics);
std::string show_signature(Context& cx, const Callee& callee);

// hierarchy.cpp

// These two cut what they report, so that later walks end.
void check_parent_cycles(Context& cx, TypeDeclId first);
void check_struct_sizes(Context& cx, TypeDeclId first);
void check_inheritance(Context& cx, TypeDeclId declaration);

}  // namespace mic::check
