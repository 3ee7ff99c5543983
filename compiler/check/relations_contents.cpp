// Properties that a type has through what it contains.
#include <algorithm>

#include "check/relations.h"

namespace mic::check {
namespace {

enum class Step : uint8_t { kFound, kSkip, kEnter };

// A question about a type's parts. Program::known_contents keeps two bits for each: asked, and found.
struct Search {
  unsigned number;
  Step (*look)(Program&, TypeId);

  Step step(Program& program, TypeId type) const {
    const unsigned known = program.known_contents[type] >> (2 * number);
    if ((known & 1U) == 0) return look(program, type);
    return (known & 2U) != 0 ? Step::kFound : Step::kSkip;
  }

  void remember(Program& program, TypeId type, bool is_found) const {
    program.known_contents.at(type) |= static_cast<uint16_t>((is_found ? 3U : 1U) << (2 * number));
  }
};

// A type such as `enum Deep<T>: More(Deep<[T]>)` has endlessly many parts, but shows nothing new after a few.
constexpr int kMostInstancesEntered = 256;

bool is_container(Known known) {
  return known == Known::kArray || known == Known::kList || known == Known::kMap || known == Known::kSet ||
         known == Known::kFuture;
}

void add_parts(Program& program, TypeId id, std::vector<TypeId>& parts) {
  const Type& type = program.types[id];
  const TypeDecl* declaration = declaration_of(program, id);
  if (declaration == nullptr || is_container(declaration->known)) {
    parts.insert(parts.end(), type.arguments.begin(), type.arguments.end());
    if (type.kind == TypeKind::kGeneric && program.generics[type.generic()].bound) {
      parts.push_back(program.generics[type.generic()].bound);
    }
    return;
  }
  if (declaration->parent) parts.push_back(member_type(program, id, declaration->parent));
  for (const Field& field : declaration->fields) parts.push_back(member_type(program, id, field.type));
  for (const Variant& variant : declaration->variants) {
    for (const TypeId payload : variant.payloads) parts.push_back(member_type(program, id, payload));
  }
}

bool finds(Program& program, TypeId root, const Search& search) {
  if (const Step first = search.step(program, root); first != Step::kEnter) return first == Step::kFound;
  std::vector<TypeId> pending{root};
  HashSet<TypeId> seen;
  HashMap<TypeDeclId, int> entered;
  // A field whose default has yet to give it a type has the error type meanwhile.
  bool is_final = true;
  for (size_t i = 0; i < pending.size(); i++) {
    const TypeId id = pending[i];
    const Step step = search.step(program, id);
    if (step == Step::kFound) {
      search.remember(program, root, true);
      return true;
    }
    is_final = is_final && id != kErrorType;
    if (step == Step::kSkip || !seen.insert(id).second) continue;
    const Type& type = program.types[id];
    const bool is_declared = type.kind == TypeKind::kNamed && known_of(program, id) == Known::kNone;
    if (is_declared && ++entered[type.declaration()] > kMostInstancesEntered) continue;
    add_parts(program, id, pending);
  }
  if (!is_final) return false;
  for (const TypeId id : seen) search.remember(program, id, false);
  return false;
}

Step look_for_no_zero(Program& program, TypeId id) {
  const TypeKind kind = program.types[id].kind;
  if (kind == TypeKind::kFunction) return Step::kFound;
  if (kind == TypeKind::kTuple) return Step::kEnter;
  const TypeDecl* declaration = declaration_of(program, id);
  if (declaration == nullptr) return Step::kSkip;
  switch (declaration->known) {
    case Known::kOption:
    case Known::kString:
    case Known::kList:
    case Known::kMap:
    case Known::kSet: return Step::kSkip;
    case Known::kFuture: return Step::kEnter;
    default: return declaration->kind == TypeDecl::Kind::kStruct && !declaration->drop ? Step::kEnter : Step::kFound;
  }
}

Step look_for_drop(Program& program, TypeId id) {
  if (program.types[id].kind == TypeKind::kGeneric) return Step::kEnter;
  const TypeDecl* declaration = declaration_of(program, id);
  if (declaration == nullptr || is_container(declaration->known) || declaration->kind == TypeDecl::Kind::kEnum) {
    return Step::kSkip;
  }
  return declaration->drop ? Step::kFound : Step::kEnter;
}

Step look_for_any_drop(Program& program, TypeId id) {
  const TypeDecl* declaration = declaration_of(program, id);
  if (declaration == nullptr) return program.types[id].kind == TypeKind::kTuple ? Step::kEnter : Step::kSkip;
  return declaration->drop || declaration->kind == TypeDecl::Kind::kTrait ? Step::kFound : Step::kEnter;
}

bool has_to_string(Program& program, TypeId type) {
  static const NameId name = intern("to_string");
  const std::optional<Callee> callee = find_method(program, type, name);
  if (!callee) return false;
  const Function& method = program.functions[callee->function];
  return method.kind == Function::Kind::kMethod && method.parameters.empty() && method.own_generic_count == 0 &&
         known_of(program, callee_type(program, *callee, method.result)) == Known::kString;
}

Step look_for_unprintable(Program& program, TypeId id) {
  const TypeKind kind = program.types[id].kind;
  if (kind == TypeKind::kVoid || kind == TypeKind::kRawPtr || kind == TypeKind::kFunction) return Step::kFound;
  if (kind == TypeKind::kTuple) return Step::kEnter;
  const TypeDecl* declaration = declaration_of(program, id);
  if (declaration == nullptr || declaration->known == Known::kString) return Step::kSkip;
  if (declaration->known == Known::kFuture) return Step::kFound;
  if (is_container(declaration->known)) return Step::kEnter;
  if (has_to_string(program, id)) return Step::kSkip;
  const bool is_derived = declaration->kind == TypeDecl::Kind::kStruct || declaration->kind == TypeDecl::Kind::kEnum;
  return is_derived && declaration->known != Known::kRange ? Step::kEnter : Step::kFound;
}

Step look_for_function(Program& program, TypeId id) {
  const TypeKind kind = program.types[id].kind;
  if (kind == TypeKind::kFunction) return Step::kFound;
  if (kind == TypeKind::kTuple) return Step::kEnter;
  const TypeDecl* declaration = declaration_of(program, id);
  if (declaration == nullptr) return Step::kSkip;
  if (is_container(declaration->known)) return Step::kEnter;
  const bool is_derived = declaration->kind == TypeDecl::Kind::kStruct || declaration->kind == TypeDecl::Kind::kEnum;
  return is_derived && !implements(program, id, Known::kEquatable) ? Step::kEnter : Step::kSkip;
}

}  // namespace

bool has_zero(Program& program, TypeId type) { return !finds(program, type, {0, look_for_no_zero}); }

bool is_resource(Program& program, TypeId type) { return finds(program, type, {1, look_for_drop}); }

bool can_run_drop(Program& program, TypeId type) { return finds(program, type, {2, look_for_any_drop}); }

bool is_printable(Program& program, TypeId type) { return !finds(program, type, {3, look_for_unprintable}); }

bool has_equality(Program& program, TypeId type) { return !finds(program, type, {4, look_for_function}); }

bool is_object(const Program& program, TypeId type) {
  const TypeDecl* declaration = declaration_of(program, type);
  return declaration != nullptr && (declaration->kind == TypeDecl::Kind::kClass ||
                                    declaration->kind == TypeDecl::Kind::kTrait || declaration->drop);
}

}  // namespace mic::check
