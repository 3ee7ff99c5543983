#include "check/foreign.h"

#include "check/relations.h"

namespace mic::check {
namespace {

ast::List<ast::Attribute> attributes_of(const Program& program, const TypeDecl* declared) {
  if (declared == nullptr || declared->kind != TypeDecl::Kind::kStruct) return {};
  return (*program.tree[declared->syntax].as<const ast::TypeDecl*>())->attributes;
}

}  // namespace

std::string_view attribute_text(ast::List<ast::Attribute> attributes, std::string_view name) {
  for (const ast::Attribute& attribute : attributes) {
    if (text_of(attribute.name.id) == name) return text_of(attribute.argument);
  }
  return {};
}

std::string_view header_of(const Program& program, TypeId type) {
  return attribute_text(attributes_of(program, declaration_of(program, type)), "header");
}

std::string_view c_name_of(const Program& program, TypeId type) {
  const TypeDecl* declared = declaration_of(program, type);
  const std::string_view given = attribute_text(attributes_of(program, declared), "c_name");
  return given.empty() ? text_of(declared->name) : given;
}

std::vector<FunctionId> foreign_functions(const Program& program) {
  std::vector<FunctionId> found;
  for (const FunctionId id : program.functions.ids()) {
    const Function& function = program.functions[id];
    if (function.syntax && !program.modules[function.module].is_library &&
        program.tree[function.syntax].linkage == ast::Function::Linkage::kRuntime) {
      found.push_back(id);
    }
  }
  return found;
}

std::vector<AttributeUse> uses_of_attribute(const Program& program, std::string_view name) {
  std::vector<AttributeUse> uses;
  const auto add = [&](ast::List<ast::Attribute> attributes, ModuleId module) {
    for (const ast::Attribute& attribute : attributes) {
      if (text_of(attribute.name.id) == name) uses.push_back({text_of(attribute.argument), module});
    }
  };
  for (const FunctionId id : foreign_functions(program))
    add(program.tree[program.functions[id].syntax].attributes, program.functions[id].module);
  for (const TypeDecl& declared : program.type_decls.values()) add(attributes_of(program, &declared), declared.module);
  return uses;
}

}  // namespace mic::check
