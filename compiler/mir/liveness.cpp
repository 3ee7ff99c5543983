#include "mir/liveness.h"

namespace mic::mir {
namespace {

// Keeps the work linear in a function of thousands of long-lived variables.
constexpr size_t kLongestRange = 2000;

uint32_t uses_in(const Statement& statement, LocalId local) {
  uint32_t uses = 0;
  for_each_use(statement, [&](LocalId used) { uses += used == local ? 1 : 0; });
  return uses;
}

}  // namespace

Liveness::Liveness(const Function& function, std::vector<bool> is_tracked)
    : function_(function), is_tracked_(std::move(is_tracked)), at_start_(function.blocks.size()) {
  after_end_.resize(at_start_.size());
  if (std::ranges::find(is_tracked_, true) == is_tracked_.end()) return;
  const auto transfer = [&](BlockId id, LocalSet& live) {
    const Block& block = function.blocks[id];
    use(block.end.operand.local(), live);
    for (size_t at = block.statements.size(); at > 0; at--) step_back(block.statements[at - 1], live);
    at_start_[id.index] = live;
  };
  after_end_ = solve(function, Direction::kBackward, LocalSet{}, transfer,
                     [](LocalSet& into, const LocalSet& from) { return into.unite(from); });
}

LocalSet Liveness::before_end(BlockId block) const {
  LocalSet live = after_end_[block.index];
  use(function_.blocks[block].end.operand.local(), live);
  return live;
}

void Liveness::step_back(const Statement& statement, LocalSet& live) const {
  if (statement.result) live.erase(statement.result);
  for_each_use(statement, [&](LocalId local) { use(local, live); });
}

void Liveness::use(LocalId local, LocalSet& live) const {
  for (; local; local = function_.locals[local].lender) {
    if (local.index < is_tracked_.size() && is_tracked_[local.index]) live.insert(local);
  }
}

std::optional<std::vector<LiveRange::Point>> LiveRange::of(BlockId block, size_t at) {
  const LocalId local = function_.blocks[block].statements[at].result;
  std::vector<Point> points;
  std::vector<std::pair<BlockId, size_t>> pending{{block, at + 1}};
  while (!pending.empty()) {
    const auto [id, first] = pending.back();
    pending.pop_back();
    const Block& current = function_.blocks[id];
    bool outlives_block = current.end.operand.local() == local;
    for (const BlockId target : current.end.targets) {
      if (!liveness_.at_start(target).contains(local)) continue;
      outlives_block = true;
      if (std::exchange(visited_[target.index], local) != local) pending.emplace_back(target, 0);
    }
    const size_t before_block = points.size();
    size_t through_last_use = before_block;
    uint32_t uses_left = usage_[local.index].uses;
    for (size_t next = first; next < current.statements.size() && (outlives_block || uses_left > 0); next++) {
      if (points.size() > kLongestRange) return std::nullopt;
      points.push_back({&current.statements[next], true});
      const uint32_t uses = uses_in(current.statements[next], local);
      uses_left -= std::min(uses, uses_left);
      if (uses > 0) through_last_use = points.size();
    }
    if (outlives_block) continue;
    points.resize(through_last_use);
    if (through_last_use > before_block) points.back().is_live_after = false;
  }
  return points;
}

}  // namespace mic::mir
