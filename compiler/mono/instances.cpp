#include "mono/instances.h"

#include "mir/print.h"
#include "mono/exports.h"
#include "mono/instantiator.h"

namespace mic::mono {
namespace {

// How often one generic function may stand in the chain of requests that leads to a new instance of it.
constexpr int kMostNestedInstances = 64;

struct EndlessFunction {
  NameId name;
};

}  // namespace

std::vector<uint32_t> make_key(char kind, std::initializer_list<uint32_t> ids, check::TypeList types) {
  std::vector<uint32_t> key{static_cast<uint32_t>(kind)};
  key.insert(key.end(), ids);
  for (const TypeId type : types) key.push_back(type.index);
  return key;
}

void monomorphise(mir::Program& program, lower::Bodies& bodies, Layouts& layouts, Diagnostics& diagnostics) {
  Instances(program, bodies, layouts, diagnostics).run();
}

void Instances::run() {
  for (const check::TypeDeclId id : checked.type_decls.ids()) {
    if (const TypeId parent = checked.type_decls[id].parent)
      subclasses_[checked.types[parent].declaration()].push_back(id);
  }
  for (mir::Global& global : program.globals.values()) global.type = checked.types.erase(global.type);
  program.entry = add_instance(bodies.entry(), {});
  try {
    check_header_structs(checked, layouts, diagnostics_);
    if (program.is_library) add_exports(*this, diagnostics_);
    while (!pending_.empty() || add_thunks()) {
      current_ = pending_.back();
      pending_.pop_back();
      Instantiator(*this, *origins_[current_].generic, program.functions[current_]).run();
      // No other instance can be made of it, and the next ones reuse its memory.
      const mir::Function& made = program.functions[current_];
      if (made.source && made.type_arguments.empty()) bodies.discard_blocks(made.source);
    }
    layouts.close();
  } catch (const EndlessFunction& endless) {
    return report(kEndlessInstances, endless.name);
  } catch (const EndlessType& endless) {
    TypeId named = endless.type;
    while (check::declaration_of(checked, named) == nullptr || check::known_of(checked, named) != Known::kNone) {
      if (checked.types[named].arguments.empty()) break;
      named = std::ranges::max(checked.types[named].arguments);
    }
    const check::TypeDecl* declared = check::declaration_of(checked, named);
    return report(kEndlessInstances, declared != nullptr ? declared->name : program.functions[current_].name);
  }
  for (const Dispatcher& dispatcher : dispatchers_) build_dispatcher(dispatcher);
}

Resolved Instances::resolve(const mir::Target& target) {
  check::Callee callee = target.callee;
  if (target.kind == mir::Target::Kind::kMethod) {
    std::optional<check::Callee> found = check::find_method(checked, target.receiver, target.name);
    if (found) {
      callee = std::move(*found);
      for (TypeId& argument : callee.type_arguments) argument = checked.types.erase(argument);
      callee.type_arguments.insert(callee.type_arguments.end(), target.callee.type_arguments.begin(),
                                   target.callee.type_arguments.end());
      const bool is_dispatched =
          !target.is_exact_class && is_overridden(target.receiver, checked.functions[callee.function]);
      if (is_dispatched) return {method_dispatcher(target, callee)};
    }
    if (!found || checked.functions[callee.function].is_abstract) {
      report(kNoMethod, name_of(target.receiver), target.name);
      return {};
    }
  }
  const bool has_body =
      checked.tree[checked.functions[callee.function].syntax].linkage == ast::Function::Linkage::kMiri;
  return has_body ? Resolved{instance_of(callee)} : Resolved{{}, callee};
}

FunctionId Instances::instance_of(const check::Callee& callee) {
  const Key key = make_key('f', {callee.function.index}, callee.type_arguments);
  if (const auto found = known_.find(key); found != known_.end()) return found->second;
  const mir::Function& generic = bodies.of(callee.function);
  int nested = 0;
  for (FunctionId at = current_; at && !callee.type_arguments.empty(); at = origins_[at].requester) {
    if (origins_[at].generic == &generic && ++nested == kMostNestedInstances) throw EndlessFunction{generic.name};
    // A function without type parameters has one instance, so it is no part of an endless chain.
    if (program.functions[at].source && program.functions[at].type_arguments.empty()) break;
  }
  return known_[key] = add_instance(generic, callee.type_arguments);
}

FunctionId Instances::add_instance(const mir::Function& generic, std::vector<TypeId> type_arguments) {
  mir::Function instance{.role = generic.role,
                         .source = generic.source,
                         .type_arguments = std::move(type_arguments),
                         .subject = generic.subject,
                         .name = generic.name,
                         .span = generic.span,
                         .is_users = generic.is_users,
                         .parameter_count = generic.parameter_count};
  instance.result = concrete_type(checked, instance, generic.result);
  instance.locals.values().reserve(generic.parameter_count);
  for (const LocalId id : generic.parameters()) {
    mir::Local parameter = generic.locals[id];
    parameter.type = concrete_type(checked, instance, parameter.type);
    instance.locals.add(parameter);
  }
  const FunctionId id = program.functions.add(std::move(instance));
  origins_.set(id, {&generic, current_, blame()});
  pending_.push_back(id);
  return id;
}

mir::Function& Instances::new_generated(mir::Function::Role role, TypeId subject, NameId name, TypeId result) {
  return generated_.emplace_back(mir::Function{.role = role, .subject = subject, .name = name, .result = result});
}

void Instances::add_class(TypeId type) {
  if (!layouts.add_class(type) || layouts.is_capsule(type)) return;
  for (const TypeId part : lower::class_chain(checked, type)) {
    const check::FunctionId drop = check::declaration_of(checked, part)->drop;
    const TypeId erased = checked.types.erase(part);
    if (!drop || layouts.drop_of(erased)) continue;
    const check::TypeList arguments = checked.types[erased].arguments;
    program.drops.push_back(instance_of({drop, {arguments.begin(), arguments.end()}}));
    layouts.set_drop(erased, program.drops.back());
  }
}

TypeId Instances::capsule(TypeId holder, const mir::Target& target, const std::vector<TypeId>& fields) {
  Key key = make_key('c',
                     {holder.index, static_cast<uint32_t>(target.kind), target.callee.function.index,
                      target.receiver.index, target.name.index, target.variant},
                     target.callee.type_arguments);
  for (const TypeId field : fields) key.push_back(field.index);
  if (const auto found = capsules_.find(key); found != capsules_.end()) return found->second;
  Capsule made{.holder = holder, .target = target};
  const check::FunctionId function = target.callee.function;
  const std::vector<check::VariableId> captures =
      function ? bodies.captures_of(function) : std::vector<check::VariableId>();
  for (const TypeId field : fields) {
    made.fields.push_back(
        {captures.empty() ? intern("value") : checked.variables[captures[made.fields.size()]].name, field});
  }
  const TypeId type = capsules_[key] = layouts.add_capsule(std::move(made));
  add_class(type);
  return type;
}

Span Instances::blame() const {
  if (!current_) return span;
  const mir::Function& function = program.functions[current_];
  return function.is_users && function.type_arguments.empty() ? span : origins_[current_].site;
}

void Instances::add_note(Diagnostic& diagnostic) {
  if (span && diagnostic.span != span)
    diagnostic.note(span, kInInstance, mir::function_title(program, program.functions[current_]));
}

}  // namespace mic::mono
