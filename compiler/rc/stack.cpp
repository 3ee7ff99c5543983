// An object, closure or list that gains no second holder lives on the stack, with a count of zero.
#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::rc {
namespace {

using mir::LocalId;
using mir::Op;
using Ownership = mir::Local::Ownership;

// For each local, how many bytes of parts its object must have to be on the stack. C compilers warn if any path casts
// it to a larger class, even an arm of a dispatcher that it never takes. Firmware risks that, to do without a heap.
using Needs = SmallVector<uint8_t, 24>;

constexpr uint8_t kMostBytes = 128;
constexpr uint8_t kEscapes = kMostBytes + 1;
constexpr size_t kMostItems = 16;

class StackPlacer {
 public:
  explicit StackPlacer(const Context& context)
      : context_(context), program_(context.program), needs_(program_.functions.size()) {}

  void run() {
    for (const mir::FunctionId id : program_.reached) needs_[id.index].resize(program_.functions[id].locals.size());
    const auto matters = [&](mir::FunctionId id) { return !holds_only_small_values(context_, program_.functions[id]); };
    mir::settle(
        program_, [&](mir::FunctionId id) { return matters(id) && find_needs(id); },
        [&](mir::FunctionId id) {
          if (matters(id)) place(program_.functions[id], needs_[id.index]);
        });
  }

 private:
  uint8_t size_of_fields(check::TypeId object) const {
    uint64_t size = 0;
    for (const auto& field : context_.layouts.all_fields(object)) size += context_.layouts.of(field.type).size;
    return static_cast<uint8_t>(std::min<uint64_t>(size, kEscapes));
  }

  bool find_needs(mir::FunctionId id) {
    const mir::Function& function = program_.functions[id];
    Needs& needs = needs_[id.index];
    bool changed = false;
    const auto raise = [&](mir::Operand operand, uint8_t need) {
      if (!operand.local() || needs[operand.index] >= need) return;
      needs[operand.index] = need;
      changed = true;
    };
    for (const mir::Block& block : function.blocks.values()) {
      if (block.end.kind == mir::Terminator::Kind::kReturn) raise(block.end.operand, kEscapes);
      for (const mir::Statement& statement : block.statements) {
        const bool is_alias = statement.result && function.locals[statement.result].ownership == Ownership::kBorrowed;
        if (statement.op == Op::kCast && !program_.checked.platform.is_lean())
          raise(statement.operands[0], size_of_fields(function.locals[statement.result].type));
        for (size_t at = 0; at < statement.operands.size(); at++) {
          const bool is_kept = statement.op == Op::kIncRef || statement.op == Op::kRepeat ||
                               (statement.op == Op::kCallRuntime && statement.is_foreign) ||
                               consumes(program_, function, statement, at);
          if (is_kept) raise(statement.operands[at], kEscapes);
          if (statement.callee()) raise(statement.operands[at], needs_[statement.index][at]);
          if (is_alias) raise(statement.operands[at], needs[statement.result.index]);
        }
        for (const mir::Place& place : statement.places) {
          const bool unwraps =
              context_.layouts.of(program_.type_of(function, place.root)).shape == mono::Layout::Shape::kNullable;
          if (statement.op == Op::kRead && place.steps.size() == (unwraps ? 1 : 0))
            raise(place.root, needs[statement.result.index]);
          if (mir::writes_places(statement) && mir::changed_local(place)) raise(place.root, kEscapes);
        }
      }
    }
    return changed;
  }

  bool fits(const mir::Function& function, const mir::Statement& made, uint8_t need) const {
    const check::TypeId type = function.locals[made.result].type;
    const bool is_list = made.op == Op::kAggregate && context_.layouts.of(type).shape == mono::Layout::Shape::kBuffer;
    if ((made.op != Op::kNew && made.op != Op::kClosure && !is_list) || made.operands.size() > kMostItems ||
        context_.layouts.runs_drop(type))
      return false;
    uint64_t size = 0;
    for (const mir::Operand part : made.operands) size += context_.layouts.of(program_.type_of(function, part)).size;
    return need <= size && size <= kMostBytes && (made.op == Op::kNew || !made.operands.empty());
  }

  void place(mir::Function& function, const Needs& needs) const {
    const auto is_candidate = [&](const mir::Statement& made) {
      return made.result && fits(function, made, needs[made.result.index]);
    };
    if (!mir::has_statement(function, is_candidate)) return;
    const mir::Usages usage = mir::count_usage(function);
    mir::for_each_statement(function, [&](const mir::Statement& made) {
      if (!is_candidate(made) || !usage[made.result.index].is_fixed()) return;
      mir::Local& local = function.locals[made.result];
      local.on_stack = made.op == Op::kClosure ? check::TypeId{made.index} : local.type;
    });
  }

  const Context& context_;
  mir::Program& program_;
  std::vector<Needs> needs_;
};

}  // namespace

void place_on_stack(const Context& context) { StackPlacer(context).run(); }

}  // namespace mic::rc
