// The middle representation: typed locals, three-address statements, and blocks with one terminator.
//
// Blocks nest in regions. A terminator that branches or loops opens a region and names its exit. An edge stays in its
// region, opens a child, or goes to its region's exit or the nearest loop's exit or step, so the C emitter can walk
// the regions as statements. Blocks are stored in that walk's order.
//
// Lowering makes generic MIR, in which an operand need only be assignable to what receives it. Monomorphisation
// spells out every conversion and leaves none of the operations marked "generic".
#pragma once

#include <string>
#include <vector>

#include "check/program.h"
#include "support/small_vector.h"

namespace mic::mir {

using check::TypeId;
using LocalId = Id<struct LocalTag>;
using BlockId = Id<struct BlockTag>;
using FunctionId = Id<struct FunctionTag>;
using ConstantId = Id<struct ConstantTag>;
using GlobalId = Id<struct GlobalTag>;

struct Constant {
  // kVacant is all zero bits: most types' zero, and for the rest a value that can only be copied and released.
  // kSpecifier is the text of a part of a kFormat that says how the next part is to be shown, as in a pattern.
  enum class Kind : uint8_t { kInteger, kFloat, kString, kAggregate, kVariant, kVacant, kSpecifier };
  enum class Notation : uint8_t { kDecimal, kHex, kCharacter };
  Kind kind = Kind::kVacant;
  Notation notation = Notation::kDecimal;
  TypeId type;
  double real = 0;
  Int128 integer = 0;  // Also a bool, or the index of a variant.
  NameId text;
  check::VariableId name;  // The `const` that this is the value of.
  SmallVector<ConstantId, 2> parts;
};

struct Global {
  NameId name;
  TypeId type;
  check::ModuleId module;
  Span span;
};

struct Local {
  enum class Kind : uint8_t { kParameter, kVariable, kTemporary };
  // kOwned holds a count while it is live. kBorrowed relies on another holder that outlasts it.
  enum class Ownership : uint8_t { kPlain, kOwned, kBorrowed };
  // What a kernel's parameter is: a plain argument, a buffer, a shared array, a value for each thread that waits out a
  // barrier, the position along an axis, or a size of the launch.
  enum class Space : uint8_t { kThread, kBuffer, kShared, kSaved, kAxis, kSize };
  Kind kind = Kind::kTemporary;
  Space space = Space::kThread;
  bool counts_rows = false;  // An axis along which neighbouring threads are far apart in memory.
  TypeId type;
  NameId name;  // For a temporary, a suggestion.
  Span span;
  bool is_reference = false;  // A parameter that stands for the caller's place; only ever the root of a place.
  Ownership ownership = Ownership::kPlain;
  bool is_view = false;  // A large value that stays where it is and is reached through its address.
  TypeId on_stack;       // The exact type of the object or list that it is made with, if that needs no heap.
  LocalId part_of;       // The cell that it was read from, which keeps it alive until it is retained.
  Span disturbed_at;     // Why it could not be borrowed.
  LocalId lender;        // The local that a borrowed value or a view lies in.
};

struct Operand {
  // kGlobal is only ever the root of a place. kPlace is an argument passed by reference: an index into the
  // statement's places.
  enum class Kind : uint8_t { kNone, kLocal, kConstant, kGlobal, kPlace };
  Kind kind : 3 = Kind::kNone;
  uint32_t index : 29 = 0;

  Operand() = default;
  Operand(LocalId local) : kind(local ? Kind::kLocal : Kind::kNone), index(local ? local.index : 0) {}
  Operand(ConstantId constant) : kind(Kind::kConstant), index(constant.index) {}
  Operand(GlobalId global) : kind(Kind::kGlobal), index(global.index) {}
  static Operand place(size_t index) {
    Operand operand;
    operand.kind = Kind::kPlace;
    operand.index = static_cast<uint32_t>(index);
    return operand;
  }

  explicit operator bool() const { return kind != Kind::kNone; }
  bool operator==(const Operand&) const = default;
  bool is_place() const { return kind == Kind::kPlace; }
  LocalId local() const { return kind == Kind::kLocal ? LocalId{index} : LocalId{}; }
  ConstantId constant() const { return kind == Kind::kConstant ? ConstantId{index} : ConstantId{}; }
  GlobalId global() const { return kind == Kind::kGlobal ? GlobalId{index} : GlobalId{}; }
};

using Operands = SmallVector<Operand, 2>;

struct Step {
  enum class Kind : uint8_t { kField, kObjectField, kPayload, kIndex };
  Kind kind = Kind::kField;
  TypeId type;  // Of the part that the step reaches.
  uint32_t field = 0;
  uint32_t variant = 0;
  TypeId owner;  // kObjectField: the class that declares the field.
  Operand position;
  bool is_checked = false;  // kIndex: panics when out of range.
  bool is_unique = false;   // kIndex: the buffer is known to have one holder.
  LocalId prechecked_by;    // kIndex: the counter of the loop that checked this index before its first pass.

  bool operator==(const Step&) const = default;
};

using Steps = SmallVector<Step>;

struct Place {
  Operand root;
  Steps steps;

  bool operator==(const Place&) const = default;
  Place then(const Step& step) const {
    Place longer = *this;
    longer.steps.push_back(step);
    return longer;
  }
  Place prefix(size_t count) const { return {root, {steps.begin(), steps.begin() + static_cast<ptrdiff_t>(count)}}; }
};

using Places = SmallVector<Place>;

enum class Op : uint8_t {
  kCopy,         // result = operands[0]
  kRead,         // result = places[0]
  kWrite,        // places[0] = operands[0], releasing the old value
  kTake,         // result = places[0], which is raw memory afterwards
  kPut,          // places[0] = operands[0], into raw memory
  kUnary,        // `index` is the ast::UnaryOp
  kBinary,       // `index` is the ast::BinaryOp
  kConvert,      // Between numbers, as `as` does
  kCast,         // The same object under another type
  kAggregate,    // A tuple, struct, Array or List from its parts
  kRepeat,       // An Array of copies of operands[0]
  kVariant,      // Case `index` from its payloads
  kNew,          // An object from its fields, ancestors' first
  kClosure,      // A function value from its captures. `index` is a target; in an instance, the type of its captures
  kFormat,       // The operands' texts, joined
  kConcat,       // Of two Strings; if `index` is 1 the first is given up, and grows in place if it can
  kIsCase,       // Whether places[0] is case `index`
  kLength,       // Of the List or Array at places[0]
  kBuffer,       // `index` is the BufferOp, on places[0]
  kCall,         // `index` is the FunctionId
  kCallRuntime,  // `index` is the NameId of a C function
  kPanic,        // operands[0] is the message
  kEndScope,     // places[0], a bare root, lets go here and no earlier; if `index` is 1, not before a panic
  kSetReady,     // Whether the global at places[0] holds a value: `index`
  kCheckReady,   // Panics unless it does
  kComment,      // `index` is the NameId of its text
  kIncRef,       // operands[0]
  kDecRef,       // operands[0]
  kUnshare,      // Gives the buffer at places[0] a single holder
  kCheckRange,   // Panics unless places[0] has the index operands[0], and with two operands all up to the second
  kOpen,  // Releases operands[0], of case `index`, and retains its payloads `fields`; gives the cell if it had no other
          // holder
  kReuse,     // As kVariant, in the cell that is the last operand if there is one, whose payloads `fields` are right
              // already
  kFreeCell,  // Frees such a cell unused

  // Generic
  kCallTarget,  // `index` is into the function's targets
  kCallValue,   // operands[0] is the function; `index` is a target that holds its type arguments
  kZero,
  kUnset,    // places[0], a bare root, has no value; `index` is the UnsetCause
  kValueOf,  // `index` is the TypeId of a value argument
  kText,     // operands[0] as it prints; `index` is 1 if strings are quoted
  kHash,
  kToIndex,  // An integer as an `int`, saturating
};

enum class BufferOp : uint8_t { kCapacity, kReserve, kPush, kMove, kSetLength };
enum class UnsetCause : uint8_t { kDeclared, kMoved, kField };

struct Statement {
  Op op = Op::kCopy;
  LocalId result;
  Operands operands;
  Places places;
  uint32_t index = 0;
  Span span;
  uint32_t fields = 0;               // A bit for each payload
  bool cannot_overflow : 1 = false;  // kBinary
  bool has_small_count : 1 = false;  // kBinary: a shift's count is known to lie within the width
  bool is_moot : 1 = false;     // kIncRef, kDecRef: it would change nothing, or another undoes it, so it needs no code
  bool is_pure : 1 = false;     // kCallRuntime
  bool is_foreign : 1 = false;  // kCallRuntime: the user's own C function
  bool is_spawn : 1 = false;    // kCallTarget, kCallValue: the call is queued, and any result is its Future
  bool takes_line : 1 = false;  // kCallRuntime: can panic, and takes the source line last
  FunctionId kernel;            // kCallRuntime: launches this, with its arguments and then the sizes

  FunctionId callee() const { return op == Op::kCall ? FunctionId{index} : FunctionId{}; }
  ast::BinaryOp binary_op() const { return static_cast<ast::BinaryOp>(index); }
  ast::UnaryOp unary_op() const { return static_cast<ast::UnaryOp>(index); }
  BufferOp buffer_op() const { return static_cast<BufferOp>(index); }
};

struct Case {
  // A variant's index, a ConstantId or the TypeId of an object's class, by the type of the operand.
  std::vector<uint32_t> labels;
};

using Cases = SmallVector<Case>;

struct Terminator {
  enum class Kind : uint8_t { kUnreachable, kJump, kReturn, kBranch, kSwitch, kLoop };
  Kind kind = Kind::kUnreachable;
  Operand operand;
  // kBranch: if true, if false. kSwitch: one for each case; the last also takes whatever no label names.
  // kLoop: its head. No other edge reaches the targets of a branch or a switch.
  SmallVector<BlockId, 2> targets;
  Cases cases;
  BlockId exit;  // Where the region that this opens ends; nothing if control never gets there.
  BlockId step;  // kLoop: where `continue` goes. It leads back to the head.
  Span span;

  bool opens_region() const { return kind >= Kind::kBranch; }
};

struct Block {
  std::vector<Statement> statements;
  Terminator end;
};

// What generic MIR calls.
struct Target {
  enum class Kind : uint8_t {
    kExact,    // `callee`
    kMethod,   // What `receiver` has under `name`; `callee` holds the method's own type arguments
    kVariant,  // The constructor of case `variant` of `receiver`
    kValue,    // A generic function value of type `receiver`, given the type arguments of `callee`
    kHost,     // A C callback that a library's host passed in
  };
  Kind kind = Kind::kExact;
  check::Callee callee;
  TypeId receiver;
  NameId name;
  uint32_t variant = 0;
  // kMethod: the receiver is no subclass. In a call of a value: that is a closure of `callee`.
  bool is_exact_class = false;
};

// A type that must have a zero in each instance.
struct ZeroUse {
  TypeId type;
  Span span;
};

struct Function {
  enum class Role : uint8_t {
    kSource,
    kEntry,
    kDerived,     // Written by mic for the type `subject`: equality, text, a conversion
    kDispatcher,  // Chooses by the class of its first argument
    kThunk,       // One case of a dispatcher
    kCatcher,     // Gives true instead of panicking
    kTask,        // A call of it is queued and runs later, so it owns its arguments
    kSuspend,     // Lets other tasks run
  };
  // Where it runs: on the host, as a kernel, or called by a kernel.
  enum class Model : uint8_t { kCpu, kKernel, kDevice };

  Role role = Role::kSource;
  check::FunctionId source;
  std::vector<TypeId> type_arguments;
  TypeId subject;
  FunctionId spawned;  // What a kTask calls.
  NameId name;
  Span span;
  bool is_users = false;
  Model model = Model::kCpu;
  std::array<int, 3> block_size{};     // Of a `gpu fn`: on each axis, the size that every launch gives, or 0.
  std::vector<TypeId> known_closures;  // The closures that this copy of the function is specialised for.

  // The first locals. A lambda takes its captures before its own parameters, and a method `self`.
  uint32_t parameter_count = 0;
  TypeId result;
  Store<LocalId, Local> locals;
  Store<BlockId, Block> blocks;  // The first is the entry.
  std::vector<Target> targets;
  std::vector<ZeroUse> zero_uses;

  IdRange<LocalId> parameters() const { return {parameter_count}; }
  LocalId add_temporary(TypeId type, NameId hint = {}) { return locals.add({.type = type, .name = hint}); }
};

// A function that a library offers to C.
struct Export {
  FunctionId instance;
  check::FunctionId source;
  TypeId owner;  // Of a method.
};

// A foreign call of this name calls the C callback in the closure that is its first operand.
inline constexpr std::string_view kCallHost = "mi_call_host";

struct Program {
  check::Program& checked;
  StableStore<FunctionId, Function> functions;
  StableStore<ConstantId, Constant> constants;
  Store<GlobalId, Global> globals;
  FunctionId entry;
  // As find_reached() left them, after the last step that added a function or removed most calls of one.
  std::vector<FunctionId> reached;  // Callees before their callers, except around a cycle.
  std::vector<bool> leads_to_cycle;
  bool catches_panics = false;
  std::vector<FunctionId> drops;  // No statement calls these: releasing an object does.
  // Nor these. C does, with any arguments, and perhaps during any foreign call. A pass may change how their parameters
  // are owned or viewed, but not what they are.
  std::vector<FunctionId> called_from_c;
  bool is_library = false;  // The entry only sets up the module-level values.
  std::vector<Export> exports;
  std::vector<TypeId> exported_types;

  ConstantId integer(TypeId type, Int128 value);
  ConstantId boolean(bool value) { return integer(check::kBoolType, value ? 1 : 0); }
  ConstantId real(TypeId type, double value);
  ConstantId string(NameId text);
  ConstantId vacant(TypeId type);
  ConstantId variant(TypeId type, uint32_t index);

  // Null unless the operand is a constant.
  const Constant* constant(Operand operand) const {
    return operand.constant() ? &constants[operand.constant()] : nullptr;
  }
  TypeId type_of(const Function& function, Operand operand) const {
    return operand.kind == Operand::Kind::kLocal ? function.locals[operand.local()].type : type_of_other(operand);
  }
  TypeId type_of(const Function& function, const Place& place) const {
    return type_before(function, place, place.steps.size());
  }
  // Of the value that step `count` of the place starts from.
  TypeId type_before(const Function& function, const Place& place, size_t count) const {
    return count == 0 ? type_of(function, place.root) : place.steps[count - 1].type;
  }
  TypeId type_of_other(Operand operand) const;

  SideTable<Id<struct SmallIntegerTag>, ConstantId> small_integers;  // Each is made once.
};

}  // namespace mic::mir
