// The C names of types, functions and fields, made from source names alone.
#include "emit/unit.h"

namespace mic::emit {

using check::TypeKind;

std::string Unit::module_name(check::ModuleId module) const {
  const std::string& path = checked.modules[module].path;
  const std::string name = identifier_part(module == checked.entry ? path : path.substr(path.rfind('.') + 1));
  return name.empty() ? "main" : name;
}

const std::string& Unit::type_name(TypeId type) {
  return remembered(type_names_, type, [&] {
    return layouts.of(type).shape <= Shape::kString ? spell_type(type) : names.claim(spell_type(type));
  });
}

void Unit::share_type(TypeId type) {
  type_names_.set(type, &texts_.emplace_back(public_name(spell_type(type))));
  shared_.insert(type);
}

// Inside a longer name, a type goes without the library's prefix.
std::string_view Unit::name_as_part(TypeId type) {
  return std::string_view(type_name(type)).substr(shared_.contains(type) ? prefix.size() + 1 : 0);
}

void Unit::name_function(mir::FunctionId id, const std::string& name) {
  if (function_names_[id] == nullptr) function_names_.set(id, &texts_.emplace_back(name));
}

std::string Unit::spell_type(TypeId type) {
  const check::Type& node = checked.types[type];
  if (type <= check::kVoidType) return "void";
  if (node.kind <= TypeKind::kRawPtr) return std::string(check::primitive_name(type));
  if (node.kind == TypeKind::kCaptures) return spell_capsule(type);
  std::string name = node.kind == TypeKind::kTuple ? "Tuple" : "Fn";
  if (const check::TypeDecl* declared = check::declaration_of(checked, type)) {
    name = text_of(declared->name);
    // The C library's own types and functions are in lower case.
    if (name[0] >= 'a') name = fmt::format("{}_{}", module_name(declared->module), name);
  }
  for (size_t at = 0; at < node.arguments.size(); at++) {
    const check::Type& argument = checked.types[node.arguments[at]];
    name += node.kind == TypeKind::kFunction && at + 1 == node.arguments.size() ? "_to_" : "_";
    if (argument.kind == TypeKind::kValue) {
      name += identifier_part(std::to_string(argument.value));
    } else {
      name += node.kind == TypeKind::kFunction && node.index > 0 ? "T" : name_as_part(node.arguments[at]);
    }
  }
  return name;
}

std::string Unit::spell_capsule(TypeId type) {
  const mono::Capsule& capsule = layouts.capsule(type);
  const mir::Target& target = capsule.target;
  if (checked.types[capsule.holder].kind != TypeKind::kFunction) return type_name(capsule.holder) + "_box";
  if (target.kind == mir::Target::Kind::kHost) return type_name(capsule.holder) + "_callback";
  if (target.kind == mir::Target::Kind::kValue) return type_name(capsule.holder) + "_instance";
  if (target.kind == mir::Target::Kind::kExact)
    return spell_source(target.callee.function, target.callee.type_arguments) + "_closure";
  const bool is_method = target.kind == mir::Target::Kind::kMethod;
  const NameId member =
      is_method ? target.name : check::declaration_of(checked, target.receiver)->variants[target.variant].name;
  return fmt::format("{}_{}_closure", type_name(target.receiver), member);
}

const std::string& Unit::function_name(mir::FunctionId id) {
  if (function_names_[id] == nullptr) name_function(id, names.claim(spell_function(program.functions[id])));
  return *function_names_[id];
}

std::string Unit::spell_function(const mir::Function& function) {
  if (function.role == mir::Function::Role::kEntry) return module_name(checked.entry) + "_start";
  if (function.spawned) return spell_function(program.functions[function.spawned]) + "_task";
  if (function.source) {
    std::string name = spell_source(function.source, function.type_arguments);
    for (const TypeId capsule : function.known_closures)
      name += "_for_" + type_name(capsule).substr(0, type_name(capsule).rfind("_closure"));
    return name;
  }
  const bool is_dispatch =
      function.role == mir::Function::Role::kDispatcher && checked.types[function.subject].kind != TypeKind::kFunction;
  return fmt::format("{}_{}{}", type_name(function.subject), function.name, is_dispatch ? "_dispatch" : "");
}

std::string Unit::spell_source(check::FunctionId id, check::TypeList type_arguments) {
  const check::Function& function = checked.functions[id];
  const size_t outer_count = std::min(type_arguments.size(), function.generics.size() - function.own_generic_count);
  const check::TypeList outer = type_arguments.first(outer_count);
  std::string name;
  if (function.enclosing) {
    name = spell_source(function.enclosing, outer);
    if (name == "program_main") name = "main";
  } else if (!function.owner) {
    name = module_name(function.module);
  } else if (checked.type_decls[function.owner].kind == check::TypeDecl::Kind::kTrait) {
    name = type_name(outer.back());
  } else {
    name = type_name(checked.types.named(function.owner, outer));
  }
  const std::string_view own = function.name ? text_of(function.name) : "lambda";
  const bool is_top_level = !function.enclosing && !function.owner;
  // Neither `format_format_padded` nor `main_main`.
  if (is_top_level && own == "main" && name == "main") name = "program";
  name = is_top_level && checked.modules[function.module].is_library && own.starts_with(name + '_')
             ? std::string(own)
             : fmt::format("{}_{}", name, own);
  for (const TypeId argument : type_arguments.subspan(outer_count)) {
    const check::Type& node = checked.types[argument];
    name += "_" + (node.kind == TypeKind::kValue ? identifier_part(std::to_string(node.value)) : type_name(argument));
  }
  return name;
}

const std::string& Unit::field_name(TypeId owner, uint32_t field) {
  std::vector<std::string>& spelled = field_names_[owner];
  if (!spelled.empty()) return spelled[field];
  const Layout& layout = layouts.of(owner);
  if (is_from_header(owner)) {
    for (const Layout::Field& one : layout.fields) spelled.emplace_back(text_of(one.name));
    return spelled[field];
  }
  NameScope members;
  if (layout.shape == Shape::kObject) members.reserve(layout.parent ? "base" : "header");
  if (users_types_.empty()) {
    for (const check::TypeDecl& declared : checked.type_decls.values()) {
      if (declared.generics.empty() && declared.known == check::Known::kNone)
        users_types_.insert(text_of(declared.name));
    }
  }
  // In C++ a member would hide the type of the same name.
  const auto claim = [&](NameId name) {
    return members.claim(fmt::format("{}{}", name, users_types_.contains(text_of(name)) ? "_" : ""));
  };
  for (const Layout::Field& one : layout.fields) {
    spelled.push_back(one.name ? claim(one.name) : fmt::format("_{}", spelled.size()));
  }
  if (const check::TypeDecl* declared = check::declaration_of(checked, owner)) {
    for (const check::Variant& variant : declared->variants) spelled.push_back(claim(variant.name));
  }
  return spelled[field];
}

}  // namespace mic::emit
