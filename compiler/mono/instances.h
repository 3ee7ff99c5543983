// The set of instances, and the work still to do on it.
#pragma once

#include "check/relations.h"
#include "mir/builder.h"
#include "mono/errors.h"
#include "mono/mono.h"

namespace mic::mono {

using check::Known;
using mir::FunctionId;
using mir::LocalId;
using mir::Op;
using mir::Operand;
using mir::Place;
using Shape = Layout::Shape;

// What a call comes to once its types are known.
struct Resolved {
  FunctionId instance;     // A function with a body,
  check::Callee external;  // or one that is `runtime` or `intrinsic`.
};

class Instances {
 public:
  enum class Derived : uint8_t { kEquals, kHash, kText, kConvert, kCatch };

  Instances(mir::Program& mir_program, lower::Bodies& lowered, Layouts& all_layouts, Diagnostics& diagnostics)
      : program(mir_program),
        checked(mir_program.checked),
        bodies(lowered),
        layouts(all_layouts),
        diagnostics_(diagnostics) {}

  void run();

  // Nothing at all if there is no such method, which has then been reported.
  Resolved resolve(const mir::Target& target);
  FunctionId closure_dispatcher(TypeId function_type, const mir::Target& target);
  // `other` is what kConvert converts to.
  FunctionId derive(Derived what, TypeId subject, TypeId other = {});
  FunctionId suspender();
  // What `spawn` calls. `future_type` is void if nothing takes the result.
  FunctionId task(FunctionId callee, TypeId future_type);
  void add_class(TypeId type);
  // The object that holds these values for a closure of `target`, or with no target for a trait value.
  TypeId capsule(TypeId holder, const mir::Target& target, const std::vector<TypeId>& fields);

  // Reports against the statement being instantiated, or against the user's code that led to it.
  template <class... Args>
  void report(const Error<Args...>& kind, const std::type_identity_t<Args>&... args) {
    add_note(diagnostics_.report(blame(), kind, args...));
  }
  std::string name_of(TypeId type) const { return check::type_name(checked, type); }

  mir::Program& program;
  check::Program& checked;
  lower::Bodies& bodies;
  Layouts& layouts;
  Span span;  // Of the statement being instantiated.

 private:
  using Key = std::vector<uint32_t>;

  struct Origin {
    const mir::Function* generic = nullptr;
    FunctionId requester;
    Span site;
  };

  struct Dispatcher {
    FunctionId id;
    mir::Target method;  // A closure's has no name, and a function only if it serves the closures of just that one.
    std::vector<TypeId> classes;
    std::vector<FunctionId> thunks;
  };

  // instances.cpp
  FunctionId instance_of(const check::Callee& callee);
  FunctionId add_instance(const mir::Function& generic, std::vector<TypeId> type_arguments);
  mir::Function& new_generated(mir::Function::Role role, TypeId subject, NameId name, TypeId result);
  Span blame() const;
  void add_note(Diagnostic& diagnostic);

  // dispatch.cpp
  bool is_overridden(TypeId receiver, const check::Function& method);
  FunctionId method_dispatcher(const mir::Target& target, const check::Callee& declared);
  FunctionId add_dispatcher(const Key& key, const mir::Target& method, mir::Function signature);
  bool add_thunks();
  FunctionId thunk(const Dispatcher& dispatcher, TypeId exact);
  void build_dispatcher(const Dispatcher& dispatcher);

  Diagnostics& diagnostics_;
  HashMap<Key, FunctionId> known_;
  HashMap<Key, TypeId> capsules_;
  SideTable<FunctionId, Origin> origins_;
  std::vector<FunctionId> pending_;
  std::deque<mir::Function> generated_;
  std::deque<Dispatcher> dispatchers_;
  HashMap<check::TypeDeclId, std::vector<check::TypeDeclId>> subclasses_;
  FunctionId current_;
};

// Tells apart the kinds of key, and appends the ids.
std::vector<uint32_t> make_key(char kind, std::initializer_list<uint32_t> ids, check::TypeList types = {});

}  // namespace mic::mono
