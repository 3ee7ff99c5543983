// Finds the List parameters that can point straight at the host's memory, which has no count before it.
#include "emit/boundary.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

using mir::Op;
using Holder = std::pair<mir::FunctionId, mir::LocalId>;

// Whether the statement leaves the list's block alone. Adds the locals that it lends the list to.
bool only_reads(const mir::Statement& statement, Holder list, std::vector<Holder>& borrowers) {
  bool is_used = false;
  mir::for_each_use(statement, [&](mir::LocalId local) { is_used |= local == list.second; });
  if (!is_used) return true;
  const auto is_root = [&](const mir::Place& place) { return place.root.local() == list.second; };
  switch (statement.op) {
    case Op::kLength: return true;
    case Op::kRead:
    case Op::kCopy:
      if (statement.op == Op::kCopy || statement.places[0].steps.empty())
        borrowers.emplace_back(list.first, statement.result);
      return true;
    case Op::kCall:
      for (uint32_t at = 0; at < statement.operands.size(); at++) {
        if (statement.operands[at].local() == list.second) borrowers.emplace_back(statement.callee(), mir::LocalId{at});
      }
      [[fallthrough]];
    case Op::kCallRuntime: return std::ranges::none_of(statement.places, is_root);
    default: return false;
  }
}

}  // namespace

bool only_reads_items(const mir::Program& program, mir::FunctionId function, mir::LocalId parameter) {
  std::set<Holder> seen;
  for (std::vector<Holder> pending{{function, parameter}}; !pending.empty();) {
    const Holder list = pending.back();
    pending.pop_back();
    if (!seen.insert(list).second) continue;
    const mir::Function& holder = program.functions[list.first];
    if (holder.locals[list.second].ownership != mir::Local::Ownership::kBorrowed) return false;
    for (const mir::Block& block : holder.blocks.values()) {
      const auto is_harmless = [&](const mir::Statement& statement) { return only_reads(statement, list, pending); };
      if (block.end.operand.local() == list.second || !std::ranges::all_of(block.statements, is_harmless)) return false;
    }
  }
  return true;
}

}  // namespace mic::emit
