#include "rc/keepers.h"

#include <map>

#include "check/relations.h"
#include "mir/walk.h"

namespace mic::rc {
namespace {

using mir::BlockId;
using mir::LocalId;
using mir::Op;
using Ownership = mir::Local::Ownership;

constexpr uint32_t kLongLife = 32;  // In blocks.
constexpr size_t kMostLongLived = 32;

// The head of the innermost loop around each block, or else the entry.
std::vector<BlockId> loop_heads(const mir::Function& function) {
  std::vector<BlockId> heads(function.blocks.size(), BlockId{0});
  for (const BlockId id : function.blocks.ids()) {
    const mir::Terminator& end = function.blocks[id].end;
    if (!end.opens_region()) continue;
    const BlockId inner = end.kind == mir::Terminator::Kind::kLoop ? end.targets[0] : heads[id.index];
    for (const BlockId target : end.targets) heads[target.index] = inner;
    if (end.step) heads[end.step.index] = inner;
    if (end.exit) heads[end.exit.index] = heads[id.index];
  }
  return heads;
}

// A value whose `drop` would show when it dies is never one of them.
std::vector<bool> find_long_lived(const opt::Context& context, const mir::Function& function) {
  std::vector<uint32_t> last_use(function.locals.size());
  for (const BlockId id : function.blocks.ids()) {
    for (const mir::Statement& statement : function.blocks[id].statements) {
      mir::for_each_use(statement, [&](LocalId local) {
        for (; local; local = function.locals[local].lender) last_use[local.index] = id.index;
      });
    }
  }
  const mir::Usages usage = mir::count_usage(function);
  std::vector<bool> is_long_lived(function.locals.size());
  for (const BlockId id : function.blocks.ids()) {
    for (const mir::Statement& statement : function.blocks[id].statements) {
      const LocalId made = statement.result;
      if (!made || last_use[made.index] <= id.index + kLongLife || !usage[made.index].is_fixed()) continue;
      const mir::Local& local = function.locals[made];
      is_long_lived[made.index] = local.ownership == Ownership::kOwned && !context.layouts.runs_drop(local.type);
    }
  }
  return is_long_lived;
}

class Gatherer {
 public:
  Gatherer(mir::Program& program, mir::Function& function) : program_(program), function_(function) {}

  void run(const std::vector<bool>& is_long_lived) {
    const std::vector<BlockId> heads = loop_heads(function_);
    for (const BlockId id : function_.blocks.ids()) {
      std::vector<mir::Statement>& statements = function_.blocks[id].statements;
      for (mir::Statement& statement : std::exchange(statements, {})) {
        const LocalId made = statement.result;
        statements.push_back(std::move(statement));
        if (made && is_long_lived[made.index]) hand_over(statements, heads[id.index]);
      }
    }
    // Each pass of a loop starts with an empty list.
    for (const auto& [key, keeper] : keepers_) {
      std::vector<mir::Statement>& statements = function_.blocks[key.first].statements;
      const mir::ConstantId empty = program_.vacant(function_.locals[keeper].type);
      statements.insert(statements.begin(),
                        {.op = Op::kCopy, .result = keeper, .operands = {empty}, .span = function_.span});
    }
  }

 private:
  LocalId add_owner(check::TypeId type, NameId name = {}) {
    return function_.locals.add({.type = type, .name = name, .ownership = Ownership::kOwned});
  }

  // `x = f()` becomes `t = f(); x = t; push(kept, t)`, where `x` is borrowed from `kept`.
  void hand_over(std::vector<mir::Statement>& statements, BlockId head) {
    const LocalId local = statements.back().result;
    const check::TypeId type = function_.locals[local].type;
    LocalId& keeper = keepers_[{head, type}];
    if (!keeper) keeper = add_owner(check::known_type(program_.checked, check::Known::kList, {type}), intern("kept"));
    const LocalId made = statements.back().result = add_owner(type);
    const Span span = statements.back().span;
    statements.push_back({.op = Op::kCopy, .result = local, .operands = {made}, .span = span});
    statements.push_back({.op = Op::kBuffer,
                          .operands = {made},
                          .places = {{keeper}},
                          .index = static_cast<uint32_t>(mir::BufferOp::kPush),
                          .span = span});
    function_.locals[local].ownership = Ownership::kBorrowed;
    function_.locals[local].lender = keeper;
  }

  mir::Program& program_;
  mir::Function& function_;
  std::map<std::pair<BlockId, check::TypeId>, LocalId> keepers_;
};

}  // namespace

void gather_long_lived(const opt::Context& context, mir::Function& function) {
  if (function.blocks.size() <= kLongLife || !context.program.checked.platform.has_heap) return;
  const std::vector<bool> is_long_lived = find_long_lived(context, function);
  if (static_cast<size_t>(std::ranges::count(is_long_lived, true)) > kMostLongLived)
    Gatherer(context.program, function).run(is_long_lived);
}

}  // namespace mic::rc
