// What the checker learns about a program: its declarations, and side tables over the syntax tree.
//
// The tables give each expression its own type. They record no conversions: lowering converts a value wherever its
// type differs from that of the variable, parameter, element, branch result or function result that receives it.
// Operators, indexing and loops are likewise lowered from their operands' types alone.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>

#include "check/types.h"
#include "support/platform.h"
#include "syntax/ast.h"

namespace mic::check {

using ModuleId = Id<struct ModuleTag>;
using VariableId = Id<struct VariableTag>;
using CallId = Id<struct CallTag>;

struct Module {
  std::string path;  // "system.io", "local.lang.lexer"; for the entry file, its name without ".mi".
  ast::Module syntax;
  bool is_library = false;
  // The top level, with a final nested block flattened in.
  std::vector<ast::StmtId> statements;
  std::vector<VariableId> constants;  // Those of the top level and of classes, in dependency order.
};

struct Generic {
  NameId name;
  Span span;
  bool is_value = false;
  ast::Bound bound_kind = ast::Bound::kNone;
  TypeId bound;
};

struct Variable {
  enum class Kind : uint8_t { kLet, kVar, kConst, kParameter, kSelf, kLoop, kPattern, kFunction };
  // Where it lives. kShared is one array for each block of a kernel; kBuiltin is `kernel` or `frame`.
  enum class Memory : uint8_t { kHost, kResident, kShared, kBuiltin };
  NameId name;
  Span span;
  TypeId type;
  Kind kind = Kind::kLet;
  ModuleId module;
  FunctionId owner;  // Nothing outside every function.
  // Declared directly at a module's top level, or a constant of a class.
  bool is_top_level = false;
  // A top-level variable that a function or another module names.
  bool is_shared = false;
  bool is_assignable = false;
  bool is_out = false;
  // A parameter whose changes reach the caller unmarked (one does, they all do, among methods that one call can
  // dispatch to), or the `self` of a value's method that changes it. The library writes `self out` and `out` instead.
  bool is_written_through = false;
  ast::ExprId initialiser;         // Of a constant.
  std::optional<Int128> constant;  // Of a constant whose value is a constant integer.
  // Of a nameless constant that stands for a top-level `const (a, b) = ...` in the order of constants.
  const ast::Binding* pattern_binding = nullptr;
  Memory memory = Memory::kHost;
  bool holds_reduction = false;  // Resident, and initialised by a `reduce` on the device.
};

struct Field {
  NameId name;
  Span span;
  TypeId type;
  ast::ExprId default_value;
  ast::Visibility visibility = ast::Visibility::kPublic;
  bool is_let = false;
};

struct Variant {
  NameId name;
  Span span;
  std::vector<TypeId> payloads;
  std::optional<int64_t> number;  // Every variant of a numbered enum has one.
};

// Library types that the compiler knows.
enum class Known : uint8_t {
  kString,
  kOption,
  kResult,
  kArray,
  kList,
  kMap,
  kSet,
  kRange,
  kFuture,
  kRegex,
  kEquatable,
  kAddable,
  kMultiplicable,
  kIterable,
  kCloneable,
  kAdd,
  kSub,
  kMul,
  kDiv,
  kRem,
  kNeg,
  kOrdered,
  kHashable,
  kNone,
};
// The variants of Option and Result, as the library declares them.
inline constexpr uint32_t kNoneCase = 0, kSomeCase = 1, kOkCase = 0, kErrCase = 1;

// What a name stands for inside a type, apart from its methods.
struct Member {
  enum class Kind : uint8_t { kField, kVariant, kConstant, kRuntimeFunction };
  Kind kind = Kind::kField;
  uint32_t index = 0;  // Into `fields` or `variants`, or of a VariableId or FunctionId.
  Span span;
  ast::Visibility visibility = ast::Visibility::kPublic;
};

struct TypeDecl {
  enum class Kind : uint8_t { kStruct, kEnum, kClass, kTrait, kOpaque };  // kOpaque: `type N extends P`
  Kind kind = Kind::kStruct;
  NameId name;
  Span span;  // Of its name.
  ModuleId module;
  ast::StmtId syntax;
  Known known = Known::kNone;
  bool is_abstract = false;
  std::vector<GenericId> generics;
  GenericId self;  // A trait's `Self`.
  // The types below are in terms of `generics`.
  TypeId parent;
  std::vector<TypeId> traits;  // Those it names itself.
  std::vector<Field> fields;   // Its own, without its ancestors'.
  std::vector<Variant> variants;
  std::vector<FunctionId> methods;
  FunctionId init;  // Its own.
  FunctionId drop;  // Its own.
  HashMap<NameId, Member> member_named;
  HashMap<NameId, FunctionId> method_named;
};

struct Function {
  // kNested is a `fn` declared in a block.
  enum class Kind : uint8_t { kFree, kMethod, kStatic, kLambda, kNested };
  Kind kind = Kind::kFree;
  NameId name;
  Span span;  // Of its name, or of a lambda's header.
  ModuleId module;
  TypeDeclId owner;
  FunctionId enclosing;  // Of a lambda or nested function; nothing outside every function.
  ast::FunctionId syntax;
  // All that are in scope: those of the enclosing function, or those of the owner and then a trait's `Self`; last
  // come its own.
  std::vector<GenericId> generics;
  uint32_t own_generic_count = 0;
  VariableId self;                     // Of a method.
  std::vector<VariableId> parameters;  // Without `self`.
  TypeId result;
  // Of a lambda or nested function: the outer variables that it, or a function inside it, copies. They keep their
  // ids in its body.
  std::vector<VariableId> captures;
  // A caller evaluates the defaults, so each capture that they may use has a second copy beside the closure.
  struct DefaultCapture {
    VariableId original;
    VariableId copy;
  };
  std::vector<DefaultCapture> default_captures;
  VariableId variable;  // Holds a nested function, for its block and for its own body. Never among its own captures.
  bool is_abstract = false;
  bool is_pure = false;  // `@pure`, which only the library may write.
  bool is_checked = false;
  bool has_errors = false;  // In it or in a function inside it.
  bool is_kernel = false;   // A `gpu fn`, or the body of a device `forall`, whose parameters are the loop's variables.
  // The unmarked parameters that are resident in this copy of the function.
  std::vector<VariableId> resident_parameters;
};

// A function with an argument for each of its `generics`.
struct Callee {
  FunctionId function;
  std::vector<TypeId> type_arguments;
};

struct Call {
  enum class Kind : uint8_t {
    kFunction,    // A free function or a static method.
    kMethod,      // Dispatched on the receiver's actual type.
    kSuper,       // Exactly `callee`, on `self`.
    kValue,       // Of the callee expression. `callee` holds the arguments of a generic function type, and the
                  // function that defaults come from. Without a call it is `f<T>`, and `receiver` is `f`.
    kInit,        // Constructs the call's type, then runs `callee`, which is its `init`.
    kFields,      // Constructs the call's type: an argument for each field, ancestors' first.
    kVariant,     // An argument for each payload.
    kCollection,  // `List(x)`, `Set<T>()`, `String()`, `Array<T, N>(a, b)`: the arguments as written.
    kDrop,        // `x.drop()`
    kFromInt,     // `Reply.from_int(n)`
  };
  Kind kind = Kind::kFunction;
  Callee callee;
  ast::ExprId receiver;
  TypeId
      receiver_type;  // Differs from the receiver's own for a tuple, seen as an Array, or to fill in an unknown part.
  uint32_t variant = 0;
  bool is_direct = false;  // kValue: of a nested function by its name, so that it can write through its parameters.
  // One for each parameter, in the parameters' order. Nothing where the default applies.
  std::vector<ast::ExprId> arguments;
};

// What a name, a member or a pattern stands for. An Instantiate has the meaning of what it instantiates.
struct VariableRef {
  VariableId variable;
};  // Also `G.LIMIT`, `Tank.K`, `self.K`, `super`, and a pattern's binding.
struct ValueParameterRef {
  GenericId generic;
};
struct FieldRef {
  TypeDeclId owner;
  uint32_t index;
};  // Of the declaration in the chain that has the field.
struct VariantRef {
  uint32_t index;
};  // `None` too. With payloads and no call, it has a function type.
struct ConstantRef {
  VariableId variable;
};  // A NamePattern or CasePattern that compares.
struct CallRef {
  CallId call;
};  // A call; or a function or bound method as a value, which has no arguments.
struct LambdaRef {
  FunctionId function;
};
using Meaning =
    std::variant<std::monostate, VariableRef, ValueParameterRef, FieldRef, VariantRef, ConstantRef, CallRef, LambdaRef>;

// Nothing for any other meaning.
inline VariableId variable_of(const Meaning& meaning) {
  const auto* reference = std::get_if<VariableRef>(&meaning);
  return reference != nullptr ? reference->variable : VariableId{};
}

struct Program {
  Platform platform;
  Sources sources;
  ast::Tree tree;
  Types types;
  StableStore<ModuleId, Module> modules;
  StableStore<TypeDeclId, TypeDecl> type_decls;
  StableStore<FunctionId, Function> functions;
  StableStore<VariableId, Variable> variables;
  StableStore<GenericId, Generic> generics;
  StableStore<CallId, Call> calls;

  ModuleId entry;
  std::vector<ModuleId> initialisation_order;  // The user's modules, dependencies first; the entry is last.
  FunctionId main;
  bool has_spawn = false;
  std::array<TypeDeclId, static_cast<size_t>(Known::kNone)> known;  // Nothing until its module is loaded.

  // An If or Match whose value is unused has the type void. A literal has the type it was given, and so has the sign
  // before it; a bare `pass` is void and has no meaning. A range with an end left out is a Range<int>.
  SideTable<ast::ExprId, TypeId> type_of;
  SideTable<ast::ExprId, Meaning> meaning_of;
  // In the alternatives of an arm, one name is one variable. A loop variable has the type written on it, if any.
  SideTable<ast::PatternId, Meaning> pattern_meaning;
  // The type that a Binding's value is converted to before its pattern takes it apart.
  SideTable<ast::PatternId, TypeId> binding_type;
  SideTable<ast::FunctionId, FunctionId> function_of;

  // Answers that relations.h has given, and would take long to work out again.
  SideTable<TypeId, uint16_t> known_contents;
  SideTable<TypeId, TypeList> known_supertypes;
  Arena arena;

  bool has_gpu_code = false;
  // By site_key(): the kernel of each device `forall`, and the copy that a call with resident arguments goes to.
  HashMap<uint64_t, FunctionId> kernel_of;
  HashMap<uint64_t, FunctionId> variant_of;
};

}  // namespace mic::check
