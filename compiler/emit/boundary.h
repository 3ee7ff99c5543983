// The types of a library's header, and the conversion of values to and from them.
//
// A type without counts is the same on both sides. Any other has a public twin that holds plain copies and opaque
// handles, so the header depends on neither the runtime's layouts nor on what mic infers.
#pragma once

#include "emit/unit.h"

namespace mic::emit {

class Boundary {
 public:
  // Must come before anything else names a type.
  explicit Boundary(Unit& unit);

  const std::string& definitions() const { return definitions_; }
  const std::string& name_of(TypeId type) { return is_plain(type) ? unit_.type_name(type) : twins_.at(type); }
  std::string declarator(TypeId type);
  // A string or a list is two parameters, and so is a callback. Claims their names, the first being `wanted`.
  std::vector<std::pair<std::string, std::string>> parameters(TypeId type, bool is_reference, std::string_view wanted,
                                                              NameScope& scope);

  // Each gives an expression whose result is owned, and borrows its argument.
  std::string from_c(TypeId type, const std::string& value);
  std::string from_parameters(TypeId type, const std::string& arguments);
  std::string to_c(TypeId type, const std::string& value);
  // A statement that frees what to_c gave.
  std::string free_c(TypeId type, const std::string& value);

  // The function that calls the C callback in a closure.
  std::string callback_caller(TypeId capsule);

  bool is_plain(TypeId type) { return !unit_.layouts.of(type).is_managed; }
  bool is_callback(TypeId type) const { return unit_.checked.types[type].kind == check::TypeKind::kFunction; }
  bool is_handle(TypeId type) { return unit_.layouts.of(type).is_pointer() && !is_callback(type); }
  bool holds_handle(TypeId type);

 private:
  using Conversion = Callback<std::string(TypeId part, const std::string& path)>;

  // boundary_types.cpp
  void name(TypeId type);
  void define(TypeId type);
  std::string twin_members(TypeId type);
  std::string callback_definition(TypeId type);
  std::string items_declarator(TypeId element);

  // boundary_values.cpp
  const std::string& function(TypeId type, std::string_view kind, const std::string& result,
                              const std::string& parameters, Callback<std::string()> write_body);
  std::string for_each_part(TypeId type, Conversion convert);
  std::string copy_of_parts(TypeId type, const std::string& result, Conversion convert);
  std::string items_from_c(TypeId type);
  std::string items_to_c(TypeId type);
  std::string closure_from_c(TypeId type);
  std::string callback_body(TypeId capsule);

  Unit& unit_;
  HashMap<TypeId, std::string> twins_;
  HashSet<TypeId> named_;
  HashSet<TypeId> defined_;
  std::string declarations_;
  std::string definitions_;
};

// Whether a function only ever reads the items and length of a List parameter, which then needs no block of its own.
bool only_reads_items(const mir::Program& program, mir::FunctionId function, mir::LocalId parameter);

}  // namespace mic::emit
