// Questions about types. The checker asks them of generic code, and monomorphisation again of each instance.
#pragma once

#include "check/program.h"

namespace mic::check {

// As a user would write it.
std::string type_name(const Program& program, TypeId type);

// Nothing unless the type is kNamed.
const TypeDecl* declaration_of(const Program& program, TypeId type);
// Known::kNone for any other type.
Known known_of(const Program& program, TypeId type);
TypeId known_type(Program& program, Known known, std::initializer_list<TypeId> arguments = {});
// `member`, which is written in terms of the generics of `owner`'s declaration, with `owner`'s arguments put in.
TypeId member_type(Program& program, TypeId owner, TypeId member);

// `type` seen as the given class or trait, which it is, extends or implements; else nothing. Looks through bounds.
TypeId ancestor(Program& program, TypeId type, TypeDeclId declaration);
bool implements(Program& program, TypeId type, Known trait);

bool is_assignable(Program& program, TypeId source, TypeId target);
bool has_zero(Program& program, TypeId type);
// A class, a trait, or a struct that declares `drop`.
bool is_object(const Program& program, TypeId type);
bool is_resource(Program& program, TypeId type);
bool is_printable(Program& program, TypeId type);

// Nothing if the operator does not take such operands. Not for `and`, `or`, `??` and `in`.
TypeId binary_result(Program& program, ast::BinaryOp op, TypeId left, TypeId right);
TypeId unary_result(Program& program, ast::UnaryOp op, TypeId operand);

// The method that `receiver` has under this name: its own, an ancestor's, a trait's default, or failing those an
// abstract one. Ignores visibility. The type arguments stop before the method's own; a trait's `Self` is `receiver`.
std::optional<Callee> find_method(Program& program, TypeId receiver, NameId name);

}  // namespace mic::check
