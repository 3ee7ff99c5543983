// An object, closure or list that gains no second holder lives on the stack, with a count of zero.
#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::rc {
namespace {

using mir::LocalId;
using mir::Op;
using Ownership = mir::Local::Ownership;

using Escapes = SmallVector<bool, 24>;

constexpr uint64_t kMostBytes = 128;
constexpr size_t kMostItems = 16;

class StackPlacer {
 public:
  explicit StackPlacer(const Context& context)
      : context_(context), program_(context.program), escapes_(program_.functions.size()) {}

  void run() {
    for (const mir::FunctionId id : program_.reached) escapes_[id.index].resize(program_.functions[id].locals.size());
    const auto matters = [&](mir::FunctionId id) { return !holds_only_small_values(context_, program_.functions[id]); };
    mir::settle(
        program_, [&](mir::FunctionId id) { return matters(id) && find_escapes(id); },
        [&](mir::FunctionId id) {
          if (matters(id)) place(program_.functions[id], escapes_[id.index]);
        });
  }

 private:
  bool find_escapes(mir::FunctionId id) {
    const mir::Function& function = program_.functions[id];
    Escapes& escapes = escapes_[id.index];
    bool changed = false;
    const auto escape = [&](mir::Operand operand) {
      if (!operand.local() || escapes[operand.index]) return;
      escapes[operand.index] = changed = true;
    };
    for (const mir::Block& block : function.blocks.values()) {
      if (block.end.kind == mir::Terminator::Kind::kReturn) escape(block.end.operand);
      for (const mir::Statement& statement : block.statements) {
        const bool is_alias = statement.result && function.locals[statement.result].ownership == Ownership::kBorrowed;
        const bool is_passed_on = is_alias && escapes[statement.result.index];
        for (size_t at = 0; at < statement.operands.size(); at++) {
          const bool is_kept = statement.op == Op::kIncRef || statement.op == Op::kRepeat ||
                               (statement.op == Op::kCallRuntime && statement.is_foreign) ||
                               consumes(program_, function, statement, at) ||
                               (statement.callee() && escapes_[statement.index][at]);
          if (is_kept || is_passed_on) escape(statement.operands[at]);
        }
        for (const mir::Place& place : statement.places) {
          const bool unwraps =
              context_.layouts.of(program_.type_of(function, place.root)).shape == mono::Layout::Shape::kNullable;
          const bool is_whole = statement.op == Op::kRead && place.steps.size() == (unwraps ? 1 : 0);
          if ((is_whole && escapes[statement.result.index]) ||
              (mir::writes_places(statement) && mir::changed_local(place)))
            escape(place.root);
        }
      }
    }
    return changed;
  }

  bool fits(const mir::Function& function, const mir::Statement& made) const {
    const check::TypeId type = function.locals[made.result].type;
    const bool is_list = made.op == Op::kAggregate && context_.layouts.of(type).shape == mono::Layout::Shape::kBuffer;
    if ((made.op != Op::kNew && made.op != Op::kClosure && !is_list) || made.operands.size() > kMostItems ||
        context_.layouts.runs_drop(type))
      return false;
    uint64_t size = 0;
    for (const mir::Operand part : made.operands) size += context_.layouts.of(program_.type_of(function, part)).size;
    return size <= kMostBytes && (made.op == Op::kNew || !made.operands.empty());
  }

  void place(mir::Function& function, const Escapes& escapes) const {
    const auto is_candidate = [&](const mir::Statement& made) {
      return made.result && !escapes[made.result.index] && fits(function, made);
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
  std::vector<Escapes> escapes_;
};

}  // namespace

void place_on_stack(const Context& context) { StackPlacer(context).run(); }

}  // namespace mic::rc
