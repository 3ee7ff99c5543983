// What statements read and write, and how blocks follow one another.
#pragma once

#include "mir/mir.h"
#include "support/callback.h"

namespace mic::mir {

// Every operand, place root and index of a statement, const or not.
template <class AnyStatement, class Visit>
void for_each_operand(AnyStatement& statement, const Visit& visit) {
  for (auto& operand : statement.operands) {
    if (!operand.is_place()) visit(operand);
  }
  for (auto& place : statement.places) {
    visit(place.root);
    for (auto& step : place.steps) {
      if (step.kind == Step::Kind::kIndex) visit(step.position);
    }
  }
}

template <class Visit>
void for_each_use(const Statement& statement, const Visit& visit) {
  for_each_operand(statement, [&](const Operand& operand) {
    if (operand.local()) visit(operand.local());
  });
}

template <class AnyFunction, class Visit>
void for_each_statement(AnyFunction& function, const Visit& visit) {
  for (auto& block : function.blocks.values()) {
    for (auto& statement : block.statements) visit(statement);
  }
}

template <class Test>
bool has_statement(const Function& function, const Test& test) {
  for (const Block& block : function.blocks.values()) {
    if (std::ranges::any_of(block.statements, test)) return true;
  }
  return false;
}

inline bool has_op(const Function& function, Op op) {
  return has_statement(function, [op](const Statement& statement) { return statement.op == op; });
}

// Replaces each local, wherever it stands, by what `map` gives for it. A result must map to a local.
void replace_locals(Statement& statement, Callback<Operand(LocalId)> map);
void replace_locals(Function& function, Callback<Operand(LocalId)> map);
// The statement that defines each local, for those that have one; of several, any.
std::vector<const Statement*> find_definitions(const Function& function);

// Whether the statement may change what is at its places.
inline bool writes_places(const Statement& statement) {
  if (statement.places.empty()) return false;
  switch (statement.op) {
    case Op::kRead:
    case Op::kIsCase:
    case Op::kLength:
    case Op::kEndScope:
    case Op::kCheckRange:
    case Op::kCheckReady: return false;
    case Op::kBuffer: return statement.buffer_op() != BufferOp::kCapacity;
    default: return true;
  }
}
// Whether the statement does nothing but compute its result, and cannot panic.
bool is_removable(const Program& program, const Function& function, const Statement& statement);
// Whether the statement itself can panic, apart from what it calls.
bool can_panic(const Program& program, const Function& function, const Statement& statement);

// The count of steps up to and including the last that enters an object. The rest lie within one value.
size_t object_depth(const Place& place);
// The local whose own value a write to the place changes: nothing if the place lies in an object or a global.
LocalId changed_local(const Place& place);
// Whether two paths from one value may reach the same part, or one a part of the other.
bool may_overlap(std::span<const Step> first, std::span<const Step> second);

struct Usage {
  uint32_t definitions = 0;  // A parameter has one on entry.
  uint32_t uses = 0;
  bool is_changed = false;  // In place, or through a reference.
  bool is_fixed() const { return definitions == 1 && !is_changed; }
};
using Usages = SmallVector<Usage, 32>;
Usages count_usage(const Function& function);

// Drops blocks that cannot be reached, joins straight lines, and stores the rest in the order of the region walk.
// Returns whether there are fewer blocks.
bool tidy_blocks(Function& function);
// Replaces a branch or switch by a jump to one of its targets, dissolving its region.
void take_only(Terminator& end, size_t target);

// Finds the functions that the entry reaches.
void find_reached(Program& program);
// Solves for facts that flow from callees to callers: repeats `update` until it changes nothing, and then calls
// `finish`. Most functions lead to no cycle, and are finished while they are still in the processor's cache.
void settle(const Program& program, Callback<bool(FunctionId)> update, Callback<void(FunctionId)> finish);

}  // namespace mic::mir
