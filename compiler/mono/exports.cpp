// The roots of a library: the entry file's public functions, and the methods of the types that they use.
#include "mono/exports.h"

#include "check/foreign.h"

namespace mic::mono {
namespace {

using check::TypeKind;
using Kind = check::Function::Kind;

bool is_function(const check::Program& checked, TypeId type) { return checked.types[type].kind == TypeKind::kFunction; }

// A parameter or a result.
struct Slot {
  TypeId type;
  Span span;
  bool is_parameter = false;
};

class Exporter {
 public:
  explicit Exporter(Instances& instances, Diagnostics& diagnostics)
      : instances_(instances),
        program_(instances.program),
        checked_(instances.checked),
        layouts_(instances.layouts),
        diagnostics_(diagnostics) {}

  void run() {
    for (const check::FunctionId id : checked_.functions.ids()) {
      const check::Function& function = checked_.functions[id];
      const bool is_candidate = function.kind == Kind::kFree && !function.owner && function.module == checked_.entry &&
                                id != checked_.main && is_public(function);
      if (is_candidate) add({.callee = {id}}, {id}, kCannotExport);
    }
    // Methods bring in more types.
    size_t done = 0;
    while (done < program_.exported_types.size()) add_methods(program_.exported_types[done++]);
    if (program_.exports.empty() && !diagnostics_.has_errors()) diagnostics_.report({}, kNoExports).help(kWhatExports);
  }

 private:
  bool is_public(const check::Function& function) const {
    const ast::Function& syntax = checked_.tree[function.syntax];
    return syntax.linkage == ast::Function::Linkage::kMiri && syntax.visibility <= ast::Visibility::kPublic;
  }

  void add_methods(TypeId type) {
    if (check::declaration_of(checked_, type) == nullptr) return;
    HashSet<NameId> seen;
    for (const TypeId holder : check::supertypes(checked_, type)) {
      const check::TypeDecl& declared = *check::declaration_of(checked_, holder);
      if (checked_.modules[declared.module].is_library) continue;
      for (const check::FunctionId id : declared.methods) {
        const check::Function& method = checked_.functions[id];
        if (id == declared.init || id == declared.drop || !seen.insert(method.name).second || !is_public(method))
          continue;
        const check::TypeList arguments = checked_.types[type].arguments;
        const check::Callee own{id, {arguments.begin(), arguments.end()}};
        if (method.kind == Kind::kMethod) {
          add({.kind = mir::Target::Kind::kMethod, .receiver = type, .name = method.name},
              *check::find_method(checked_, type, method.name), kMethodLeftOut);
        } else if (holder == type && declared.kind != check::TypeDecl::Kind::kTrait) {
          add({.callee = own, .receiver = type}, own, kMethodLeftOut);
        }
      }
    }
  }

  void add(const mir::Target& target, const check::Callee& callee, const Error<NameId, std::string>& refusal) {
    const check::Function& function = checked_.functions[callee.function];
    const ast::Function& syntax = checked_.tree[function.syntax];
    const auto refuse = [&](Span span, const std::string& reason) {
      diagnostics_.report(span, refusal, function.name, reason).help(kMakePrivate);
    };
    if (function.own_generic_count > 0) return refuse(function.span, "it is generic");
    if (syntax.is_async || syntax.is_gpu)
      return refuse(function.span, syntax.is_gpu ? "it is a kernel" : "it is async");
    const std::vector<Slot> slots = slots_of(callee);
    for (const Slot& slot : slots) {
      if (const std::string reason = fault_of(slot); !reason.empty()) return refuse(slot.span, reason);
    }
    instances_.span = function.span;
    const FunctionId instance = instances_.resolve(target).instance;
    if (!instance) return;
    for (const Slot& slot : slots) add_type(slot.type);
    program_.exports.push_back({instance, callee.function, target.receiver});
    program_.called_from_c.push_back(instance);
  }

  std::vector<Slot> slots_of(const check::Callee& callee) {
    const check::Function& function = checked_.functions[callee.function];
    const auto concrete = [&](TypeId type) { return checked_.types.erase(check::callee_type(checked_, callee, type)); };
    std::vector<Slot> slots;
    for (const check::VariableId id : function.parameters) {
      const check::Variable& parameter = checked_.variables[id];
      slots.push_back({concrete(parameter.type), parameter.span, !lower::takes_place(parameter)});
    }
    slots.push_back({concrete(function.result), function.span});
    return slots;
  }

  // Empty if C can hold every part of the value.
  std::string fault_of(const Slot& slot) {
    const check::Type& node = checked_.types[slot.type];
    std::vector<TypeId> pending{slot.type};
    if (slot.is_parameter && node.kind == TypeKind::kFunction) {
      if (node.index > 0) return "a C callback cannot be generic";
      for (size_t at = 0; at < node.parameters().size(); at++) {
        if (node.is_out(at) && layouts_.of(node.arguments[at]).is_managed)
          return fmt::format("a C callback cannot change its {}", instances_.name_of(node.arguments[at]));
      }
      pending = parts_seen_by_c(checked_, layouts_, slot.type);
    }
    for (HashSet<TypeId> seen; !pending.empty();) {
      const TypeId type = pending.back();
      pending.pop_back();
      if (!seen.insert(type).second) continue;
      if (std::string reason = own_fault_of(type); !reason.empty()) return reason;
      std::ranges::copy(parts_seen_by_c(checked_, layouts_, type), std::back_inserter(pending));
    }
    return {};
  }

  std::string own_fault_of(TypeId type) {
    const Layout& layout = layouts_.of(type);
    const check::TypeDecl* declared = check::declaration_of(checked_, type);
    if (is_function(checked_, type)) return "a function can only be passed in, as a whole parameter";
    const bool is_too_wide = check::is_integer(type) && check::bit_width(type) > 64;
    const bool is_librarys =
        declared != nullptr && checked_.modules[declared->module].is_library && declared->known > Known::kList;
    if (!check::header_of(checked_, type).empty())
      return fmt::format("{} is from another header", instances_.name_of(type));
    const bool is_boxed_option = layout.is_option && layout.shape == Shape::kBoxed;
    return is_too_wide || is_librarys || is_boxed_option ? fmt::format("C has no form for {}", instances_.name_of(type))
                                                         : "";
  }

  void add_type(TypeId start) {
    for (std::vector<TypeId> pending{start}; !pending.empty();) {
      const TypeId type = pending.back();
      pending.pop_back();
      if (layouts_.of(type).shape <= Shape::kScalar || !types_.insert(type).second) continue;
      program_.exported_types.push_back(type);
      if (is_function(checked_, type)) add_callback(type);
      std::ranges::copy(parts_seen_by_c(checked_, layouts_, type), std::back_inserter(pending));
    }
  }

  void add_callback(TypeId function_type) {
    const TypeId pointer = check::primitive(TypeKind::kRawPtr);
    instances_.add_class(layouts_.add_capsule({.fields = {{intern("code"), pointer}, {intern("context"), pointer}},
                                               .holder = function_type,
                                               .target = {.kind = mir::Target::Kind::kHost}}));
  }

  Instances& instances_;
  mir::Program& program_;
  check::Program& checked_;
  Layouts& layouts_;
  Diagnostics& diagnostics_;
  HashSet<TypeId> types_;
};

}  // namespace

std::vector<TypeId> parts_seen_by_c(const check::Program& checked, Layouts& layouts, TypeId type) {
  const check::TypeList arguments = checked.types[type].arguments;
  if (is_function(checked, type)) return {arguments.begin(), arguments.end()};
  const Layout& layout = layouts.of(type);
  if (layout.shape == Shape::kObject || layout.shape == Shape::kBoxed || layout.shape == Shape::kString) return {};
  if (layout.element) return {layout.element};
  std::vector<TypeId> parts;
  for (const Layout::Field& field : layout.fields) parts.push_back(field.type);
  for (const std::vector<TypeId>& payloads : layout.cases) parts.insert(parts.end(), payloads.begin(), payloads.end());
  return parts;
}

void add_exports(Instances& instances, Diagnostics& diagnostics) { Exporter(instances, diagnostics).run(); }

}  // namespace mic::mono
