// How types relate to one another: sameness, ancestry, assignability, bounds and method lookup.
#include "check/relations.h"
#include "check/gpu_facts.h"

#include <algorithm>

namespace mic::check {
namespace {

bool is_kind(const Program& program, TypeId type, TypeDecl::Kind kind) {
  const TypeDecl* declaration = declaration_of(program, type);
  return declaration != nullptr && declaration->kind == kind;
}

bool have_same_shape(const Type& left, const Type& right) {
  return left.kind == right.kind && left.index == right.index && left.value == right.value &&
         left.arguments.size() == right.arguments.size();
}

std::vector<TypeId> collect_supertypes(Program& program, TypeId type) {
  std::vector<TypeId> found;
  for (TypeId link = type; link;) {
    const TypeDecl* declaration = declaration_of(program, link);
    if (declaration == nullptr) break;
    found.push_back(link);
    link = declaration->parent ? member_type(program, link, declaration->parent) : TypeId{};
  }
  HashSet<TypeId> seen;
  for (size_t i = 0; i < found.size(); i++) {
    for (const TypeId written : declaration_of(program, found[i])->traits) {
      const TypeId trait = member_type(program, found[i], written);
      if (trait != kErrorType && seen.insert(trait).second) found.push_back(trait);
    }
  }
  return found;
}

bool is_subtype(Program& program, TypeId source, TypeId target) {
  if (fits(program, source, target)) return true;
  const Type& type = program.types[source];
  if (type.kind == TypeKind::kGeneric) {
    const TypeId bound = program.generics[type.generic()].bound;
    return bound && (bound == kErrorType || is_subtype(program, bound, target));
  }
  return std::ranges::any_of(supertypes(program, source), [&](TypeId above) { return fits(program, above, target); });
}

// A user's struct or enum meets the bounds of its traits, but has no object for a trait value to refer to.
bool converts_upwards(const Program& program, TypeId source) {
  const TypeDecl* declaration = declaration_of(program, source);
  if (declaration == nullptr) return program.types[source].kind == TypeKind::kGeneric;
  const bool is_value = declaration->kind == TypeDecl::Kind::kStruct || declaration->kind == TypeDecl::Kind::kEnum;
  return !is_value || program.modules[declaration->module].is_library;
}

bool is_number_assignable(TypeId source, TypeId target) {
  if (is_integer(source) != is_integer(target) || source == kHalfType || target == kHalfType) return source == target;
  const TypeId general = is_integer(source) ? kIntType : kFloatType;
  return source == general || target == general || bit_width(target) >= bit_width(source);
}

bool has_fields_of(Program& program, TypeId type, TypeId model) {
  if (!is_kind(program, type, TypeDecl::Kind::kStruct) || !is_kind(program, model, TypeDecl::Kind::kStruct)) {
    return false;
  }
  if (known_of(program, model) != Known::kNone) return false;
  const TypeDecl& own = *declaration_of(program, type);
  return std::ranges::all_of(declaration_of(program, model)->fields, [&](const Field& wanted) {
    const auto field = std::ranges::find(own.fields, wanted.name, &Field::name);
    return field != own.fields.end() &&
           is_same(program, member_type(program, type, field->type), member_type(program, model, wanted.type));
  });
}

bool has_methods_of(Program& program, TypeId type, TypeId model) {
  if (declaration_of(program, type) == nullptr || declaration_of(program, model) == nullptr) return false;
  return std::ranges::all_of(supertypes(program, model), [&](TypeId above) {
    const TypeDecl& declaration = *declaration_of(program, above);
    return std::ranges::all_of(declaration.methods, [&](FunctionId method) {
      return method == declaration.init || find_method(program, type, program.functions[method].name);
    });
  });
}

}  // namespace

TypeId known_type(Program& program, Known known, std::initializer_list<TypeId> arguments) {
  const TypeDeclId declaration = program.known[static_cast<size_t>(known)];
  return declaration ? program.types.named(declaration, {arguments.begin(), arguments.size()}) : kErrorType;
}

TypeId member_type(Program& program, TypeId owner, TypeId member) {
  const TypeDecl* declaration = declaration_of(program, owner);
  if (declaration == nullptr) return member;
  return program.types.substitute(member, {declaration->generics, program.types[owner].arguments});
}

TypeId callee_type(Program& program, const Callee& callee, TypeId type) {
  return program.types.substitute(type, {program.functions[callee.function].generics, callee.type_arguments});
}

TypeId declared_type(Program& program, TypeDeclId declaration) {
  std::vector<TypeId> arguments;
  for (const GenericId generic : program.type_decls[declaration].generics) {
    arguments.push_back(program.types.generic(generic));
  }
  return program.types.named(declaration, arguments);
}

TypeId payload_of(const Program& program, TypeId type) {
  return known_of(program, type) == Known::kOption ? program.types[type].arguments[0] : TypeId{};
}

TypeId tuple_element(Program& program, TypeId type) {
  const Type& tuple = program.types[type];
  if (tuple.kind != TypeKind::kTuple) return {};
  if (tuple.arguments.empty()) return kUnknownType;
  const TypeId first = tuple.arguments[0];
  const bool agree = std::ranges::all_of(tuple.arguments, [&](TypeId part) { return is_same(program, part, first); });
  return agree ? first : TypeId{};
}

bool is_same(Program& program, TypeId left, TypeId right) {
  return left == right || program.types.erase(left) == program.types.erase(right);
}

bool fits(Program& program, TypeId source, TypeId target) {
  if (source == kUnknownType || is_same(program, source, target)) return true;
  const Type& from = program.types[source];
  const Type& to = program.types[target];
  if (!from.has_unknown || from.kind == TypeKind::kFunction || !have_same_shape(from, to)) return false;
  return std::ranges::equal(from.arguments, to.arguments, [&](TypeId a, TypeId b) { return fits(program, a, b); });
}

TypeId refine(Program& program, TypeId type, TypeId other) {
  if (other == kNeverType) return type;
  if (type == kUnknownType) return other;
  Type refined = program.types[type];
  const Type& donor = program.types[other];
  if (!refined.has_unknown || !have_same_shape(refined, donor)) return type;
  std::vector<TypeId> arguments;
  for (size_t i = 0; i < refined.arguments.size(); i++) {
    arguments.push_back(refine(program, refined.arguments[i], donor.arguments[i]));
  }
  refined.arguments = arguments;
  return program.types.intern(refined);
}

TypeId refine_to_accept(Program& program, TypeId type, TypeId value) {
  const TypeId payload = payload_of(program, type);
  if (!payload || payload_of(program, value)) return refine(program, type, value);
  return known_type(program, Known::kOption, {refine_to_accept(program, payload, value)});
}

TypeList supertypes(Program& program, TypeId type) {
  const Type& found = program.types[type];
  if (found.kind == TypeKind::kGeneric) {
    const TypeId bound = program.generics[found.generic()].bound;
    return bound ? supertypes(program, bound) : TypeList{};
  }
  if (found.kind != TypeKind::kNamed) return {};
  if (program.known_supertypes[type].empty()) {
    const std::vector<TypeId> collected = collect_supertypes(program, type);
    program.known_supertypes.set(type, program.arena.copy(TypeList{collected}));
  }
  return program.known_supertypes[type];
}

TypeId ancestor(Program& program, TypeId type, TypeDeclId declaration) {
  for (const TypeId above : supertypes(program, type)) {
    if (program.types[above].declaration() == declaration) return above;
  }
  return {};
}

bool implements(Program& program, TypeId type, Known trait) {
  const TypeDeclId declaration = program.known[static_cast<size_t>(trait)];
  return declaration && ancestor(program, type, declaration);
}

bool is_assignable(Program& program, TypeId source, TypeId target) {
  if (source == target || source == kErrorType || target == kErrorType || source == kNeverType ||
      fits(program, source, target)) {
    return true;
  }
  const TypeId content = payload_of(program, source);
  if (const TypeId wanted = payload_of(program, target)) {
    return (content && is_assignable(program, content, wanted)) || is_assignable(program, source, wanted);
  }
  if (content) return false;
  if (is_number(source) && is_number(target)) return is_number_assignable(source, target);
  if (is_number(target) && atomic_value_of(program, source))
    return is_assignable(program, atomic_value_of(program, source), target);
  if (is_number(source) && atomic_value_of(program, target))
    return is_assignable(program, source, atomic_value_of(program, target));
  const Type& from = program.types[source];
  const Type& to = program.types[target];
  if (from.kind == TypeKind::kTuple && to.kind == TypeKind::kTuple) {
    return std::ranges::equal(from.arguments, to.arguments,
                              [&](TypeId a, TypeId b) { return is_assignable(program, a, b); });
  }
  // Each instance checks a concrete value that is given for a type parameter.
  if (to.kind == TypeKind::kGeneric && !from.has_generics) return source != kVoidType;
  return converts_upwards(program, source) && is_subtype(program, source, target);
}

bool meets_bound(Program& program, TypeId type, ast::Bound kind, TypeId bound) {
  if (type == kErrorType || bound == kErrorType || is_subtype(program, type, bound)) return true;
  if (kind == ast::Bound::kImplements && has_fields_of(program, type, bound)) return true;
  if (kind == ast::Bound::kIncludes && has_methods_of(program, type, bound)) return true;
  const Type& found = program.types[type];
  TypeId inherited;
  if (found.kind == TypeKind::kGeneric) inherited = program.generics[found.generic()].bound;
  if (is_kind(program, type, TypeDecl::Kind::kOpaque)) inherited = declaration_of(program, type)->parent;
  return inherited && meets_bound(program, member_type(program, type, inherited), kind, bound);
}

std::optional<Callee> find_method(Program& program, TypeId receiver, NameId name) {
  FunctionId best;
  TypeId best_owner;
  for (const TypeId above : supertypes(program, receiver)) {
    const TypeDecl& declaration = *declaration_of(program, above);
    const auto found = declaration.method_named.find(name);
    if (found == declaration.method_named.end()) continue;
    if (best) {
      const Function& held = program.functions[best];
      const bool is_abstract = program.functions[found->second].is_abstract;
      const bool is_nearer = program.type_decls[held.owner].kind == TypeDecl::Kind::kTrait && found->second != best &&
                             ancestor(program, above, held.owner);
      if (is_abstract == held.is_abstract ? !is_nearer : is_abstract) continue;
    }
    best = found->second;
    best_owner = above;
    if (declaration.kind != TypeDecl::Kind::kTrait && !program.functions[best].is_abstract) break;
  }
  if (!best) return std::nullopt;
  const TypeList arguments = program.types[best_owner].arguments;
  Callee callee{best, {arguments.begin(), arguments.end()}};
  if (is_kind(program, best_owner, TypeDecl::Kind::kTrait)) callee.type_arguments.push_back(receiver);
  return callee;
}

}  // namespace mic::check
