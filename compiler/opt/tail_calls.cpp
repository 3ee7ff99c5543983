#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::BlockId;
using mir::Op;
using End = mir::Terminator::Kind;

// The statements up to where the method lets go of `self`, which its caller holds too.
std::span<const mir::Statement> work_of(const mir::Function& function, const mir::Block& block) {
  const std::span<const mir::Statement> all = block.statements;
  const bool ends_self = !all.empty() && all.back().op == Op::kEndScope &&
                         text_of(function.locals[all.back().places[0].root.local()].name) == "self";
  return all.first(all.size() - (ends_self ? 1 : 0));
}

// A pending `drop` leaves a kEndScope after the call, so such a call is not the last statement.
bool ends_in_tail_call(const mir::Program& program, const mir::Function& function, const mir::Block& block) {
  if (work_of(function, block).empty()) return false;
  const mir::Statement& call = work_of(function, block).back();
  if (!call.callee() || &program.functions[call.callee()] != &function) return false;
  for (const mir::LocalId parameter : function.parameters()) {
    const mir::Operand argument = call.operands[parameter.index];
    if (argument.is_place() && call.places[argument.index] != mir::Place{parameter}) return false;
  }
  const mir::Block* last = &block;
  while (last->end.kind == End::kJump && work_of(function, function.blocks[last->end.targets[0]]).empty())
    last = &function.blocks[last->end.targets[0]];
  return last->end.kind == End::kReturn && last->end.operand == mir::Operand(call.result);
}

// Inside another loop, `continue` would mean that one.
void find_tail_calls(const mir::Program& program, const mir::Function& function, std::vector<BlockId>& found) {
  std::vector<BlockId> pending{BlockId{0}};
  while (!pending.empty()) {
    const BlockId id = pending.back();
    pending.pop_back();
    const mir::Terminator& end = function.blocks[id].end;
    if (ends_in_tail_call(program, function, function.blocks[id])) found.push_back(id);
    if (end.exit) pending.push_back(end.exit);
    if (end.kind == End::kBranch || end.kind == End::kSwitch)
      pending.insert(pending.end(), end.targets.begin(), end.targets.end());
  }
}

void set_parameters(mir::Function& function, mir::Block& block) {
  block.statements.resize(work_of(function, block).size());
  const mir::Statement call = std::move(block.statements.back());
  block.statements.pop_back();
  std::vector<mir::Statement> stores;
  for (const mir::LocalId parameter : function.parameters()) {
    const mir::Operand argument = call.operands[parameter.index];
    if (argument.is_place() || argument == parameter) continue;
    // All are read before any is set.
    const mir::LocalId next = function.add_temporary(function.locals[parameter].type);
    block.statements.push_back({.op = Op::kCopy, .result = next, .operands = {argument}, .span = call.span});
    stores.push_back({.op = Op::kCopy, .result = parameter, .operands = {next}, .span = call.span});
  }
  block.statements.insert(block.statements.end(), stores.rbegin(), stores.rend());
}

}  // namespace

bool loop_tail_calls(const Context& context, mir::Function& function) {
  std::vector<BlockId> tails;
  find_tail_calls(context.program, function, tails);
  if (tails.empty()) return false;
  const BlockId step = function.blocks.add({});
  for (const BlockId tail : tails) {
    set_parameters(function, function.blocks[tail]);
    function.blocks[tail].end = {.kind = End::kJump, .targets = {step}, .span = function.span};
  }
  mir::Block body = std::exchange(function.blocks[BlockId{0}], {});
  const BlockId head = function.blocks.add(std::move(body));
  function.blocks[step].end = {.kind = End::kJump, .targets = {head}, .span = function.span};
  function.blocks[BlockId{0}].end = {.kind = End::kLoop, .targets = {head}, .step = step, .span = function.span};
  mir::tidy_blocks(function);
  simplify(context, function);
  return true;
}

}  // namespace mic::opt
