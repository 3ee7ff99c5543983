// What the user's `runtime fn`s and structs say about C, through `@header`, `@link` and `@c_name`.
#pragma once

#include "check/program.h"

namespace mic::check {

// Empty if there is no such attribute.
std::string_view attribute_text(ast::List<ast::Attribute> attributes, std::string_view name);
// The header that declares the struct; empty for any type that mic defines itself.
std::string_view header_of(const Program& program, TypeId type);
// The C type of a struct that has a header.
std::string_view c_name_of(const Program& program, TypeId type);

std::vector<FunctionId> foreign_functions(const Program& program);

struct AttributeUse {
  std::string_view text;
  ModuleId module;
};
// Every use of the attribute on the user's functions and types.
std::vector<AttributeUse> uses_of_attribute(const Program& program, std::string_view name);

}  // namespace mic::check
