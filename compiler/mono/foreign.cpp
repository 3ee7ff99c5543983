// Calls of the user's own C functions.
#include "check/foreign.h"
#include "mir/walk.h"
#include "mono/exports.h"
#include "mono/instantiator.h"

namespace mic::mono {
namespace {

// A longer one would pass what C promises for a literal.
constexpr size_t kLongestPassedLiteral = 4000;

// Whether C holds such a value just as Miri does.
bool is_c_value(const check::Program& checked, Layouts& layouts, TypeId type) {
  const Layout& layout = layouts.of(type);
  const check::TypeDecl* declared = check::declaration_of(checked, type);
  if (layout.shape == Shape::kScalar) return true;
  if (layout.shape == Shape::kPlainEnum) return declared->variants[0].number.has_value();
  if (layout.shape != Shape::kRecord || declared == nullptr) return false;
  return std::ranges::all_of(layout.fields, [&](const Layout::Field& field) {
    const Layout& part = layouts.of(field.type);
    return is_c_value(checked, layouts, part.shape == Shape::kArray ? part.element : field.type);
  });
}

}  // namespace

void check_header_structs(check::Program& checked, Layouts& layouts, Diagnostics& diagnostics) {
  for (const check::TypeDeclId id : checked.type_decls.ids()) {
    const check::TypeDecl& declared = checked.type_decls[id];
    if (declared.kind != check::TypeDecl::Kind::kStruct ||
        check::header_of(checked, check::declared_type(checked, id)).empty())
      continue;
    if (!declared.generics.empty() || declared.drop) {
      diagnostics.report(declared.span, kUnsupported, "'@header' on a struct that is generic or has a 'drop'");
      continue;
    }
    for (const check::Field& field : declared.fields) {
      if (!is_c_value(checked, layouts, checked.types.erase(field.type)))
        diagnostics.report(field.span, kBadHeaderField, field.name, check::type_name(checked, field.type));
    }
  }
}

void Instantiator::fit_foreign(mir::Statement& call, NameId name, TypeId result) {
  const auto require_value = [&](TypeId type, TypeId whole) {
    if (!is_c_value(checked_, layouts_, type)) instances_.report(kNotForC, name, instances_.name_of(whole));
  };
  if (result > check::kVoidType) require_value(result, result);
  for (Operand& argument : call.operands) {
    const TypeId type = argument.is_place() ? type_of(call.places[argument.index]) : type_of(argument);
    const Layout& layout = layouts_.of(type);
    if (layout.shape == Shape::kString && !argument.is_place()) {
      argument = terminated(argument);
    } else if (checked_.types[type].kind == check::TypeKind::kFunction && !argument.is_place()) {
      for (const TypeId part : checked_.types[type].arguments) {
        if (part > check::kVoidType) require_value(part, type);
      }
      argument = function_pointer(argument, name);
    } else {
      require_value(layout.element ? layout.element : type, type);
    }
  }
}

Operand Instantiator::terminated(Operand text) {
  const mir::Constant* constant = program_.constant(text);
  if (constant != nullptr && constant->kind == mir::Constant::Kind::kString) {
    const std::string_view bytes = text_of(constant->text);
    if (bytes.size() <= kLongestPassedLiteral && bytes.find('\0') == std::string_view::npos) return text;
  }
  return call_runtime(string_type(), "mi_string_terminated", {text}, true);
}

Operand Instantiator::function_pointer(Operand closure, NameId callee) {
  const mir::Statement* maker = nullptr;
  int makers = 0;
  mir::for_each_statement(std::as_const(function_), [&](const mir::Statement& statement) {
    if (!closure.local() || statement.result != closure.local()) return;
    maker = &statement;
    makers++;
  });
  const bool is_plain = makers == 1 && function_.locals[closure.local()].kind == mir::Local::Kind::kTemporary &&
                        maker->op == Op::kClosure && maker->operands.empty();
  const mir::Target* target = is_plain ? &layouts_.capsule(TypeId{maker->index}).target : nullptr;
  const bool is_function =
      target != nullptr && target->kind == mir::Target::Kind::kExact && checked_.types[type_of(closure)].index == 0;
  const FunctionId instance = is_function ? instances_.resolve(*target).instance : FunctionId{};
  if (!instance) {
    instances_.report(kNoFunctionPointer, callee);
    return closure;
  }
  program_.called_from_c.push_back(instance);
  // No other RawPtr is an integer constant.
  return program_.constants.add({.kind = mir::Constant::Kind::kInteger,
                                 .type = check::primitive(check::TypeKind::kRawPtr),
                                 .integer = instance.index});
}

}  // namespace mic::mono
