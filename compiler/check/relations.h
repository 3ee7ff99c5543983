// Questions about types. The checker asks them of generic code, and monomorphisation again of each instance.
#pragma once

#include "check/program.h"

namespace mic::check {

// As a user would write it.
std::string type_name(const Program& program, TypeId type);

// Nothing unless the type is kNamed.
inline const TypeDecl* declaration_of(const Program& program, TypeId type) {
  if (type < primitive(TypeKind::kNamed)) return nullptr;
  const Type& found = program.types[type];
  return found.kind == TypeKind::kNamed ? &program.type_decls[found.declaration()] : nullptr;
}
// Known::kNone for any other type.
inline Known known_of(const Program& program, TypeId type) {
  const TypeDecl* declaration = declaration_of(program, type);
  return declaration != nullptr ? declaration->known : Known::kNone;
}
TypeId known_type(Program& program, Known known, std::initializer_list<TypeId> arguments = {});
// `member`, which is written in terms of the generics of `owner`'s declaration, with `owner`'s arguments put in.
TypeId member_type(Program& program, TypeId owner, TypeId member);

// The declaration with its own parameters as arguments.
TypeId declared_type(Program& program, TypeDeclId declaration);
// The `T` of `T?`; nothing for any other type.
TypeId payload_of(const Program& program, TypeId type);
// The type that all of a tuple's elements have; nothing if they differ, or for any other type.
TypeId tuple_element(Program& program, TypeId type);
bool is_same(Program& program, TypeId left, TypeId right);
// The same, except where `source` has an unknown part.
bool fits(Program& program, TypeId source, TypeId target);
// `type`, with its unknown parts taken from the same positions of `other`.
TypeId refine(Program& program, TypeId type, TypeId other);
// The same, but a plain value can also fill in an optional.
TypeId refine_to_accept(Program& program, TypeId type, TypeId value);

// The declared type itself, its ancestors from the nearest, then all their traits. Looks through bounds.
TypeList supertypes(Program& program, TypeId type);
// `type` seen as the given class or trait, which it is, extends or implements; else nothing. Looks through bounds.
TypeId ancestor(Program& program, TypeId type, TypeDeclId declaration);
bool implements(Program& program, TypeId type, Known trait);

bool is_assignable(Program& program, TypeId source, TypeId target);
bool has_zero(Program& program, TypeId type);
// A class, a trait, or a struct that declares `drop`.
bool is_object(const Program& program, TypeId type);
bool is_resource(Program& program, TypeId type);
// Whether it holds, at any depth, an object that has or may have a `drop`.
bool can_run_drop(Program& program, TypeId type);
bool is_printable(Program& program, TypeId type);
bool has_equality(Program& program, TypeId type);
bool meets_bound(Program& program, TypeId type, ast::Bound kind, TypeId bound);

// The exact result wrapped to `type`. Nothing if the operator is not arithmetic or would panic.
std::optional<Int128> fold_integers(ast::BinaryOp op, TypeId type, Int128 left, Int128 right);
// Nothing if the operator does not take such operands. Not for `and`, `or`, `??` and `in`.
TypeId binary_result(Program& program, ast::BinaryOp op, TypeId left, TypeId right);
TypeId unary_result(Program& program, ast::UnaryOp op, TypeId operand);

// The method that `receiver` has under this name: its own, an ancestor's, a trait's default, or failing those an
// abstract one. Ignores visibility. The type arguments stop before the method's own; a trait's `Self` is `receiver`.
std::optional<Callee> find_method(Program& program, TypeId receiver, NameId name);
// `type`, which is written in terms of the callee's generics, with its type arguments put in.
TypeId callee_type(Program& program, const Callee& callee, TypeId type);

}  // namespace mic::check
