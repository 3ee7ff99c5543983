#include "mir/walk.h"

#include <algorithm>

namespace mic::mir {
namespace {

using BlockFlags = SmallVector<bool, 64>;
using BlockList = SmallVector<BlockId, 32>;

BlockFlags reachable_blocks(const Function& function) {
  BlockFlags reached(function.blocks.size());
  BlockList pending{BlockId{0}};
  reached[0] = true;
  while (!pending.empty()) {
    const BlockId block = pending.back();
    pending.pop_back();
    for (const BlockId target : function.blocks[block].end.targets) {
      if (!reached[target.index]) pending.push_back(target);
      reached[target.index] = true;
    }
  }
  return reached;
}

// Marks the blocks that a region names, after forgetting those that cannot be reached.
BlockFlags region_boundaries(Function& function) {
  const BlockFlags reached = reachable_blocks(function);
  BlockFlags is_boundary(function.blocks.size());
  for (const BlockId id : function.blocks.ids()) {
    Terminator& end = function.blocks[id].end;
    if (!reached[id.index] || !end.opens_region()) continue;
    for (BlockId* boundary : {&end.exit, &end.step}) {
      if (*boundary && !reached[boundary->index]) *boundary = {};
      if (*boundary) is_boundary[boundary->index] = true;
    }
    for (const BlockId target : end.targets) is_boundary[target.index] = true;
  }
  return is_boundary;
}

}  // namespace

void replace_locals(Statement& statement, Callback<Operand(LocalId)> map) {
  for_each_operand(statement, [&](Operand& operand) {
    if (operand.local()) operand = map(operand.local());
  });
  if (statement.result) statement.result = map(statement.result).local();
}

void replace_locals(Function& function, Callback<Operand(LocalId)> map) {
  for (Block& block : function.blocks.values()) {
    for (Statement& statement : block.statements) replace_locals(statement, map);
    if (block.end.operand.local()) block.end.operand = map(block.end.operand.local());
  }
}

std::vector<const Statement*> find_definitions(const Function& function) {
  std::vector<const Statement*> definitions(function.locals.size());
  for_each_statement(function, [&](const Statement& statement) {
    if (statement.result) definitions[statement.result.index] = &statement;
  });
  return definitions;
}

bool can_panic(const Program& program, const Function& function, const Statement& statement) {
  for (const Place& place : statement.places) {
    if (std::ranges::any_of(place.steps, &Step::is_checked)) return true;
  }
  if (statement.op != Op::kBinary) {
    return statement.op == Op::kPanic || statement.op == Op::kCheckReady || statement.op == Op::kCheckRange ||
           statement.takes_line || statement.kernel;
  }
  if (!check::is_integer(program.type_of(function, statement.operands[0]))) return false;
  const Constant* right = program.constant(statement.operands[1]);
  switch (statement.binary_op()) {
    case ast::BinaryOp::kDivide:
    case ast::BinaryOp::kRemainder: return right == nullptr || right->integer <= 0;
    case ast::BinaryOp::kShiftLeft:
    case ast::BinaryOp::kShiftRight: return right == nullptr ? !statement.has_small_count : right->integer < 0;
    default: return false;
  }
}

bool is_removable(const Program& program, const Function& function, const Statement& statement) {
  if (!statement.result || writes_places(statement) || can_panic(program, function, statement)) return false;
  return statement.op != Op::kCall && (statement.op != Op::kCallRuntime || statement.is_pure);
}

size_t object_depth(const Place& place) {
  size_t depth = place.steps.size();
  while (depth > 0 && place.steps[depth - 1].kind != Step::Kind::kObjectField) depth--;
  return depth;
}

LocalId changed_local(const Place& place) { return object_depth(place) == 0 ? place.root.local() : LocalId{}; }

bool may_overlap(std::span<const Step> first, std::span<const Step> second) {
  for (size_t at = 0; at < first.size() && at < second.size(); at++) {
    if (first[at].kind == Step::Kind::kField && first[at].field != second[at].field) return false;
  }
  return true;
}

Usages count_usage(const Function& function) {
  Usages usage(function.locals.size());
  for (const LocalId parameter : function.parameters()) usage[parameter.index].definitions = 1;
  for (const Block& block : function.blocks.values()) {
    for (const Statement& statement : block.statements) {
      if (statement.result) usage[statement.result.index].definitions++;
      for_each_use(statement, [&](LocalId local) { usage[local.index].uses++; });
      if (!writes_places(statement)) continue;
      for (const Place& place : statement.places) {
        if (const LocalId local = changed_local(place)) usage[local.index].is_changed = true;
      }
    }
    if (const LocalId local = block.end.operand.local()) usage[local.index].uses++;
  }
  return usage;
}

bool tidy_blocks(Function& function) {
  const BlockFlags is_boundary = region_boundaries(function);
  BlockList renumbered(function.blocks.size());
  Store<BlockId, Block> ordered;
  ordered.values().reserve(std::ranges::count(is_boundary, true) + 1);
  BlockList pending{BlockId{0}};
  while (!pending.empty()) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (!id) continue;
    Block& block = function.blocks[id];
    while (block.end.kind == Terminator::Kind::kJump && !is_boundary[block.end.targets[0].index]) {
      Block& next = function.blocks[block.end.targets[0]];
      std::ranges::move(next.statements, std::back_inserter(block.statements));
      block.end = std::move(next.end);
    }
    if (block.end.opens_region()) {
      pending.push_back(block.end.exit);
      pending.push_back(block.end.step);
      for (size_t at = block.end.targets.size(); at > 0; at--) pending.push_back(block.end.targets[at - 1]);
    }
    renumbered[id.index] = ordered.add(std::move(block));
  }
  for (Block& block : ordered.values()) {
    for (BlockId& target : block.end.targets) target = renumbered[target.index];
    if (block.end.exit) block.end.exit = renumbered[block.end.exit.index];
    if (block.end.step) block.end.step = renumbered[block.end.step.index];
  }
  const bool has_fewer = ordered.size() < function.blocks.size();
  function.blocks = std::move(ordered);
  return has_fewer;
}

void take_only(Terminator& end, size_t target) {
  end = {.kind = Terminator::Kind::kJump, .targets = {end.targets[target]}, .span = end.span};
}

void find_reached(Program& program) {
  enum class Progress : uint8_t { kUnseen, kOpen, kFinished };
  struct Visit {
    FunctionId id;
    FunctionId caller;
    bool is_return = false;
  };
  std::vector<Progress> progress(program.functions.size());
  program.reached.clear();
  program.leads_to_cycle.assign(progress.size(), false);
  std::vector<Visit> pending{{program.entry}};
  for (const FunctionId root : program.drops) pending.push_back({root});
  for (const FunctionId root : program.called_from_c) pending.push_back({root});
  while (!pending.empty()) {
    const Visit visit = pending.back();
    Progress& stage = progress[visit.id.index];
    if (stage == Progress::kUnseen) {
      stage = Progress::kOpen;
      pending.back().is_return = true;
      for_each_statement(program.functions[visit.id], [&](const Statement& statement) {
        if (statement.callee()) pending.push_back({statement.callee(), visit.id});
        if (statement.kernel) pending.push_back({statement.kernel, visit.id});
      });
      continue;
    }
    pending.pop_back();
    if (visit.is_return) {
      stage = Progress::kFinished;
      program.reached.push_back(visit.id);
    }
    if (visit.caller && (stage == Progress::kOpen || program.leads_to_cycle[visit.id.index]))
      program.leads_to_cycle[visit.caller.index] = true;
  }
}

void settle(const Program& program, Callback<bool(FunctionId)> update, Callback<void(FunctionId)> finish) {
  std::vector<FunctionId> unsettled;
  for (const FunctionId id : program.reached) {
    for (bool changed = true; changed;) changed = update(id);
    program.leads_to_cycle[id.index] ? unsettled.push_back(id) : finish(id);
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const FunctionId id : unsettled) changed |= update(id);
  }
  for (const FunctionId id : unsettled) finish(id);
}

}  // namespace mic::mir
