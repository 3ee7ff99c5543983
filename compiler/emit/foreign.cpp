// Calls of the user's own C functions, and the types that they share with C.
#include <fmt/format.h>

#include "emit/function_writer.h"

namespace mic::emit {
namespace {

constexpr TypeId kRawPointer = check::primitive(check::TypeKind::kRawPtr);

// C has several types of this size that Miri cannot tell apart, and a pointer to one is not a pointer to another.
bool has_lookalikes(Unit& unit, TypeId type) {
  const bool is_integer = check::is_integer(type) && (check::bit_width(type) == 8 || check::bit_width(type) == 64);
  return is_integer || type == kRawPointer || unit.layouts.of(type).shape == Shape::kPlainEnum;
}

}  // namespace

void Unit::note_foreign_declarations() {
  std::vector<TypeId> pending;
  for (const check::FunctionId id : check::foreign_functions(checked)) {
    const check::Function& function = checked.functions[id];
    names.reserve(std::string(text_of(function.name)));
    const std::string_view header = check::attribute_text(checked.tree[function.syntax].attributes, "header");
    if (!header.empty()) header_of_function_[function.name] = header;
    pending.push_back(function.result);
    for (const check::VariableId parameter : function.parameters) pending.push_back(checked.variables[parameter].type);
  }
  for (const check::TypeDeclId id : checked.type_decls.ids()) {
    if (checked.type_decls[id].kind != check::TypeDecl::Kind::kStruct) continue;
    const TypeId type = check::declared_type(checked, id);
    if (!is_from_header(type)) continue;
    const std::string_view spelled = check::c_name_of(checked, type);
    names.reserve(std::string(spelled.substr(spelled.rfind(' ') + 1)));
    type_names_.set(type, &texts_.emplace_back(text_of(checked.type_decls[id].name)));
    pending.push_back(type);
  }
  while (!pending.empty()) {
    const TypeId type = pending.back();
    pending.pop_back();
    std::ranges::copy(checked.types[type].arguments, std::back_inserter(pending));
    const check::TypeDecl* declared = check::declaration_of(checked, type);
    if (declared == nullptr || !seen_by_c_.insert(declared).second) continue;
    // A header is likely to have an enum of the same name.
    if (declared->kind == check::TypeDecl::Kind::kEnum && declared->generics.empty() && !header_of_function_.empty()) {
      const std::string name = names.claim(fmt::format("{}_{}", module_name(declared->module), declared->name));
      type_names_.set(type, &texts_.emplace_back(name));
    }
    for (const check::Field& field : declared->fields) pending.push_back(field.type);
  }
}

void Unit::include(std::string_view header) {
  const std::string spelled = header.starts_with('<') ? std::string(header) : fmt::format("\"{}\"", header);
  if (std::ranges::find(users_headers, spelled) == users_headers.end()) users_headers.push_back(spelled);
}

bool Unit::include_header_of(NameId function) {
  const auto found = header_of_function_.find(function);
  if (found != header_of_function_.end()) include(found->second);
  return found != header_of_function_.end();
}

std::string Unit::foreign_declarator(TypeId type, bool is_reference) {
  const Layout& layout = layouts.of(type);
  if (type <= check::kVoidType) return "void ";
  if (layout.shape == Shape::kString) return "const char *";
  if (!layout.element) return declarator(type) + (is_reference ? "*" : "");
  const std::string item = declarator(layout.element);
  return is_reference ? item + '*' : item.ends_with('*') ? item + "const *" : "const " + item + '*';
}

// Its signature is the one that the source shows, whatever mic has inferred for the function itself.
std::string Unit::function_for_c(mir::FunctionId id, std::string* pointer_type) {
  const mir::Function& function = program.functions[id];
  std::vector<std::string> parameters;
  std::vector<std::string> arguments;
  for (const mir::LocalId parameter : function.parameters()) {
    const mir::Local& local = function.locals[parameter];
    parameters.push_back(
        fmt::format("{}value{}", foreign_declarator(local.type, local.is_reference), parameter.index + 1));
    arguments.push_back(fmt::format("{}value{}", local.is_view ? "&" : "", parameter.index + 1));
  }
  if (takes_line(id)) arguments.emplace_back("0");
  if (parameters.empty()) parameters.emplace_back("void");
  const std::string result = foreign_declarator(function.result, false);
  if (pointer_type != nullptr) *pointer_type = fmt::format("{}(*)({})", result, fmt::join(parameters, ", "));
  return once(
      fmt::format("for C {}", id.index), [&] { return names.claim(function_name(id) + "_for_c"); }, Section::kHelpers,
      [&](const std::string& name) {
        return fmt::format("static {}{}({}) {{\n    {}{}({});\n}}\n\n", result, name, fmt::join(parameters, ", "),
                           function.result <= check::kVoidType ? "" : "return ", callee_name(id),
                           fmt::join(arguments, ", "));
      });
}

// A header may give a value a narrower type than Miri does, or a pointer a type of its own.
c::Expr* FunctionWriter::from_header(c::Expr* value, TypeId type) {
  value->is_narrow = true;
  const bool needs_cast = type == kRawPointer || layout(type).shape == Shape::kPlainEnum;
  return needs_cast ? tree_.cast(unit_.c_type(type), value) : value;
}

c::Expr* FunctionWriter::read(const mir::Place& where) {
  const bool is_from_header =
      !where.steps.empty() &&
      !check::header_of(unit_.checked, program_.type_before(function_, where, where.steps.size() - 1)).empty();
  return is_from_header ? from_header(place(where), type_of(where)) : place(where);
}

c::Expr* FunctionWriter::foreign_argument(const mir::Place& where, bool is_reference, bool has_header,
                                          std::string& declared) {
  const TypeId type = type_of(where);
  const Layout& shape = layout(type);
  const mir::Constant* constant = where.steps.empty() ? program_.constant(where.root) : nullptr;
  declared = unit_.foreign_declarator(type, is_reference);
  if (constant != nullptr && constant->kind == mir::Constant::Kind::kInteger && type == kRawPointer) {
    const mir::FunctionId function{static_cast<uint32_t>(constant->integer)};
    c::Expr* name = tree_.atom(unit_.function_for_c(function, &declared));
    const bool may_differ = has_header && (declared.find("void *") != std::string::npos);
    return may_differ ? tree_.call("MI_ANY_FUNCTION", {name}) : name;
  }
  if (shape.shape == Shape::kString) {
    return constant != nullptr ? tree_.atom(string_literal(text_of(constant->text)))
                               : tree_.member(place(where), "bytes");
  }
  c::Expr* value = place(where);
  // The header's function may be a macro that names its argument twice.
  if (c::Variable* storage = c::storage_of(value); storage != nullptr && has_header) storage->is_pinned = true;
  if (!is_reference && !shape.element)
    return has_header && check::is_integer(type) && check::bit_width(type) > 32 ? tree_.widen(unit_.c_type(type), value)
                                                                                : value;
  c::Expr* address = tree_.address(value, is_reference);
  if (shape.element) address = tree_.member(value, "items");
  if (!has_header || !has_lookalikes(unit_, shape.element ? shape.element : type)) return address;
  return tree_.cast(is_reference ? "void *" : "const void *", address);
}

c::Expr* FunctionWriter::foreign_call(const mir::Statement& statement) {
  const NameId name{statement.index};
  const bool has_header = unit_.include_header_of(name);
  const TypeId result = statement.result ? type_of(statement.result) : check::kVoidType;
  std::vector<c::Expr*> arguments;
  std::vector<std::string> parameters;
  for (const mir::Operand argument : statement.operands) {
    const mir::Place where = argument.is_place() ? statement.places[argument.index] : mir::Place{argument};
    arguments.push_back(foreign_argument(where, argument.is_place(), has_header, parameters.emplace_back()));
    if (parameters.back().ends_with(' ')) parameters.back().pop_back();
  }
  c::Expr* call = tree_.call(text_of(name), arguments, c::kWrites);
  if (has_header) return statement.result ? from_header(call, result) : call;
  if (parameters.empty()) parameters.emplace_back("void");
  unit_.foreign_prototypes[call->text] =
      fmt::format("MI_EXTERN {}{}({});\n", unit_.foreign_declarator(declared_result(name, result), false), name,
                  fmt::join(parameters, ", "));
  return call;
}

// A call whose result is unused may have lost it.
TypeId FunctionWriter::declared_result(NameId function, TypeId used) {
  if (used != check::kVoidType) return used;
  for (const check::FunctionId id : check::foreign_functions(unit_.checked)) {
    const check::Function& declared = unit_.checked.functions[id];
    if (declared.name == function && declared.generics.empty()) return declared.result;
  }
  return used;
}

}  // namespace mic::emit
