// What types owe to those they extend, implement or contain.
#include <algorithm>

#include "check/declare.h"

namespace mic::check {
namespace {

using Kind = TypeDecl::Kind;

class ParentCycles {
 public:
  explicit ParentCycles(Context& cx) : cx_(cx) {}

  void visit(TypeDeclId id) {
    if (progress_[id] != Progress::kWaiting) return;
    progress_.set(id, Progress::kStarted);
    TypeDecl& declaration = cx_.program.type_decls[id];
    if (declaration.parent && closes_cycle(id, declaration.parent)) declaration.parent = {};
    std::erase_if(declaration.traits, [&](TypeId trait) { return closes_cycle(id, trait); });
    progress_.set(id, Progress::kDone);
  }

 private:
  bool closes_cycle(TypeDeclId child, TypeId parent) {
    if (cx_.types[parent].kind != TypeKind::kNamed) return false;
    const TypeDeclId above = cx_.types[parent].declaration();
    visit(above);
    if (progress_[above] == Progress::kDone) return false;
    const TypeDecl& declaration = cx_.program.type_decls[child];
    Diagnostic& error = cx_.report(declaration.span, kInheritanceCycle, declaration.name);
    if (above != child)
      error.note(cx_.program.type_decls[above].span, kCycleThrough, cx_.program.type_decls[above].name);
    cx_.types_with_lost_parents.insert(child);
    return true;
  }

  Context& cx_;
  SideTable<TypeDeclId, Progress> progress_;
};

// Walks what each struct holds within its own bytes, and so learns which of its type parameters it holds.
class StructSizes {
 public:
  explicit StructSizes(Context& cx) : cx_(cx) {}

  void visit(TypeDeclId id) {
    TypeDecl& declaration = cx_.program.type_decls[id];
    if (declaration.kind != Kind::kStruct || progress_[id] != Progress::kWaiting) return;
    progress_.set(id, Progress::kStarted);
    for (Field& field : declaration.fields) {
      if (!holds_unfinished(field.type)) continue;
      cx_.report(field.span, kInfiniteSize, declaration.name).help(kBreakContainment);
      field.type = kErrorType;
    }
    progress_.set(id, Progress::kDone);
  }

 private:
  bool holds_unfinished(TypeId id) {
    const Type& type = cx_.types[id];
    if (type.kind == TypeKind::kGeneric) is_held_.insert(type.generic());
    if (type.kind == TypeKind::kTuple) {
      return std::ranges::any_of(type.arguments, [&](TypeId part) { return holds_unfinished(part); });
    }
    const TypeDecl* declaration = declaration_of(cx_.program, id);
    if (declaration == nullptr || declaration->kind != Kind::kStruct) return false;
    if (declaration->known == Known::kArray) return holds_unfinished(type.arguments[0]);
    visit(type.declaration());
    if (progress_[type.declaration()] == Progress::kStarted) return true;
    for (size_t i = 0; i < type.arguments.size(); i++) {
      if (is_held_.contains(declaration->generics[i]) && holds_unfinished(type.arguments[i])) return true;
    }
    return false;
  }

  Context& cx_;
  SideTable<TypeDeclId, Progress> progress_;
  HashSet<GenericId> is_held_;
};

int openness(ast::Visibility visibility) {
  return visibility == ast::Visibility::kPrivate ? 0 : visibility == ast::Visibility::kProtected ? 1 : 2;
}

class Inheritance {
 public:
  Inheritance(Context& cx, TypeDeclId id)
      : cx_(cx),
        program_(cx.program),
        id_(id),
        declaration_(program_.type_decls[id]),
        type_(declared_type(program_, id)) {}

  void check() {
    for (const TypeId above : supertypes(program_, type_).subspan(1)) {
      const TypeDecl& ancestor = *declaration_of(program_, above);
      if (ancestor.kind == Kind::kClass) check_hidden_members(ancestor);
      for (const FunctionId method : ancestor.methods) {
        ancestor.kind == Kind::kTrait ? check_trait_method(above, method) : check_class_method(above, method);
      }
    }
  }

 private:
  bool is_concrete() const { return declaration_.kind != Kind::kTrait && !declaration_.is_abstract; }

  bool is_broken(FunctionId function) const { return cx_.syntax_of(function).is_broken; }

  void report_hidden(NameId name, Span span, Text what, Span inherited) {
    cx_.report(span, kHidesInherited, name, what).note(inherited, kDeclaredHere, name);
  }

  void check_hidden_members(const TypeDecl& ancestor) {
    for (const Field& field : ancestor.fields) {
      if (const auto own = declaration_.member_named.find(field.name); own != declaration_.member_named.end()) {
        report_hidden(field.name, own->second.span, "field", field.span);
      }
      const auto method = declaration_.method_named.find(field.name);
      if (method != declaration_.method_named.end() && field.visibility != ast::Visibility::kPrivate) {
        report_hidden(field.name, program_.functions[method->second].span, "field", field.span);
      }
    }
    for (const Field& field : declaration_.fields) {
      const auto method = ancestor.method_named.find(field.name);
      if (method != ancestor.method_named.end() &&
          cx_.syntax_of(method->second).visibility != ast::Visibility::kPrivate) {
        report_hidden(field.name, field.span, "method", program_.functions[method->second].span);
      }
    }
  }

  Callee inherited(TypeId above, FunctionId method, TypeId self) const {
    const TypeList arguments = cx_.types[above].arguments;
    Callee callee{method, {arguments.begin(), arguments.end()}};
    if (declaration_of(program_, above)->self) callee.type_arguments.push_back(self);
    return callee;
  }

  void report_missing(const Callee& required) {
    const Function& method = program_.functions[required.function];
    if (!reported_missing_.insert(method.name).second) return;
    cx_.report(declaration_.span, kMissingMethod, declaration_.name, method.name,
               program_.type_decls[method.owner].name)
        .note(method.span, kRequiredHere)
        .help(kAddMethod, show_signature(cx_, required));
  }

  void check_class_method(TypeId above, FunctionId id) {
    const Function& method = program_.functions[id];
    const Callee base = inherited(above, id, {});
    const Callee nearest = method.is_abstract ? *find_method(program_, type_, method.name) : base;
    if (program_.functions[nearest.function].is_abstract && is_concrete()) return report_missing(base);
    const auto own = declaration_.method_named.find(method.name);
    const bool is_exempt = method.name == words().init || method.name == words().drop ||
                           (cx_.syntax_of(id).visibility == ast::Visibility::kPrivate && !method.is_abstract);
    if (is_exempt) return;
    // An abstract method may also get its body from a trait's default.
    if (own == declaration_.method_named.end() && nearest.function == id) return;
    const Callee actual = own != declaration_.method_named.end() ? inherited(type_, own->second, {}) : nearest;
    const Function& overrider = program_.functions[actual.function];
    if (overrider.kind == Function::Kind::kStatic && method.kind == Function::Kind::kStatic) return;
    std::string fault = difference(actual, base);
    if (method.own_generic_count != 0) fault = "a generic method cannot be overridden";
    conclude(actual, base, fault);
  }

  void check_trait_method(TypeId above, FunctionId id) {
    const Function& method = program_.functions[id];
    const Callee required = inherited(above, id, declaration_.self ? cx_.types.generic(declaration_.self) : type_);
    const auto own = declaration_.method_named.find(method.name);
    const TypeId self = required.type_arguments.back();
    const Callee actual = own != declaration_.method_named.end() ? inherited(type_, own->second, self)
                                                                 : *find_method(program_, self, method.name);
    const Function& provider = program_.functions[actual.function];
    if (provider.is_abstract && is_concrete()) return report_missing(required);
    if (actual.function == id) return;
    const bool is_default = program_.type_decls[provider.owner].kind == Kind::kTrait && provider.owner != id_;
    if (is_default && provider.is_abstract) return;
    if (is_default && !method.is_abstract &&
        !ancestor(program_, declared_type(program_, provider.owner), method.owner)) {
      return is_concrete() ? report_conflict(provider, method) : void();
    }
    conclude(actual, required, fits_as_ancestor(actual, above, id) ? "" : difference(actual, required));
  }

  // `Self` may also be an ancestor that implements the trait, or the class that a method is inherited from.
  bool fits_as_ancestor(const Callee& actual, TypeId trait, FunctionId method) {
    const TypeDeclId provider = program_.functions[actual.function].owner;
    return std::ranges::any_of(supertypes(program_, type_), [&](TypeId self) {
      const bool may_be_self =
          ancestor(program_, self, cx_.types[trait].declaration()) || cx_.types[self].declaration() == provider;
      return declaration_of(program_, self)->kind == Kind::kClass && may_be_self &&
             difference(actual, inherited(trait, method, self)).empty();
    });
  }

  void report_conflict(const Function& one, const Function& other) {
    cx_.report(declaration_.span, kConflictingDefaults, declaration_.name, one.name,
               program_.type_decls[one.owner].name, program_.type_decls[other.owner].name)
        .note(one.span, kDeclaredHere, one.name)
        .note(other.span, kDeclaredHere, other.name)
        .help(kChooseDefault, one.name);
  }

  // Empty if `actual` can stand for `base`.
  std::string difference(const Callee& actual, Callee base) {
    const Function& own = program_.functions[actual.function];
    const Function& other = program_.functions[base.function];
    if (is_broken(actual.function) || is_broken(base.function)) return {};
    if (own.kind != other.kind) return "one of them is static";
    if (own.own_generic_count != other.own_generic_count) return "their type parameters differ";
    if (own.parameters.size() != other.parameters.size()) {
      return fmt::format("it must take {}", counted(other.parameters.size(), "parameter"));
    }
    for (const GenericId generic : std::span(own.generics).last(own.own_generic_count)) {
      base.type_arguments.push_back(cx_.types.generic(generic));
    }
    const auto differ = [&](TypeId given, TypeId wanted) {
      return given != kErrorType && wanted != kErrorType &&
             !is_same(program_, callee_type(program_, actual, given), callee_type(program_, base, wanted));
    };
    const auto show = [&](TypeId wanted) { return cx_.show(callee_type(program_, base, wanted)); };
    for (size_t i = 0; i < own.parameters.size(); i++) {
      const Variable& given = program_.variables[own.parameters[i]];
      const Variable& wanted = program_.variables[other.parameters[i]];
      if (differ(given.type, wanted.type))
        return fmt::format("'{}' must have the type '{}'", given.name, show(wanted.type));
      if (given.is_out != wanted.is_out)
        return fmt::format("'{}' must {}be 'out'", given.name, wanted.is_out ? "" : "not ");
    }
    if (differ(own.result, other.result)) return fmt::format("its result must be '{}'", show(other.result));
    if (openness(cx_.syntax_of(actual.function).visibility) < openness(cx_.syntax_of(base.function).visibility)) {
      return "it must be at least as visible";
    }
    return {};
  }

  void conclude(const Callee& actual, const Callee& base, const std::string& fault) {
    if (fault.empty()) return link_parameters(program_.functions[actual.function], program_.functions[base.function]);
    const Function& own = program_.functions[actual.function];
    const Function& other = program_.functions[base.function];
    if (!reported_faulty_.insert(actual.function).second) return;
    cx_.report(own.module == declaration_.module ? own.span : declaration_.span, kBadOverride, own.name,
               program_.type_decls[other.owner].name, fault)
        .note(other.span, kInheritedIs, show_signature(cx_, base));
  }

  // One call can reach either method, so both must take their arguments in the same way.
  void link_parameters(const Function& own, const Function& other) {
    if (cx_.is_library(own.module) || cx_.is_library(other.module) || own.parameters.size() != other.parameters.size())
      return;
    for (size_t i = 0; i < own.parameters.size(); i++) {
      cx_.write_through_links.emplace_back(own.parameters[i], other.parameters[i]);
      cx_.write_through_links.emplace_back(other.parameters[i], own.parameters[i]);
    }
    if (own.self && other.self) cx_.write_through_links.emplace_back(own.self, other.self);
  }

  Context& cx_;
  Program& program_;
  TypeDeclId id_;
  const TypeDecl& declaration_;
  TypeId type_;
  HashSet<NameId> reported_missing_;
  HashSet<FunctionId> reported_faulty_;
};

}  // namespace

void check_parent_cycles(Context& cx, TypeDeclId first) {
  ParentCycles cycles(cx);
  for (TypeDeclId id = first; id.index < cx.program.type_decls.size(); id.index++) cycles.visit(id);
}

void check_struct_sizes(Context& cx, TypeDeclId first) {
  StructSizes sizes(cx);
  for (TypeDeclId id = first; id.index < cx.program.type_decls.size(); id.index++) sizes.visit(id);
}

void check_inheritance(Context& cx, TypeDeclId declaration) {
  if (cx.program.type_decls[declaration].kind != Kind::kOpaque) Inheritance(cx, declaration).check();
}

}  // namespace mic::check
