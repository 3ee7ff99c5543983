// The one dataflow solver, and the set that its analyses use.
#pragma once

#include <algorithm>
#include <optional>

#include "mir/mir.h"

namespace mic::mir {

// Sorted. Few facts hold at any one point, however large the function, so this beats a row of bits.
template <class Item>
class SmallSet {
 public:
  bool contains(const Item& item) const { return std::ranges::binary_search(items_, item); }
  bool insert(const Item& item) {
    const auto at = std::ranges::lower_bound(items_, item);
    if (at != items_.end() && *at == item) return false;
    items_.insert(at, item);
    return true;
  }
  void erase(const Item& item) {
    const auto at = std::ranges::lower_bound(items_, item);
    if (at != items_.end() && *at == item) items_.erase(at);
  }
  template <class Test>
  void erase_if(const Test& test) {
    items_.erase_if(test);
  }
  // These two return whether the set changed.
  bool unite(const SmallSet& other) {
    if (other.empty() || std::ranges::includes(items_, other.items_)) return false;
    Items all;
    std::ranges::set_union(items_, other.items_, std::back_inserter(all));
    items_ = std::move(all);
    return true;
  }
  bool intersect(const SmallSet& other) {
    return items_.erase_if([&](const Item& item) { return !other.contains(item); });
  }
  bool empty() const { return items_.empty(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  using Items = SmallVector<Item, 6>;

  Items items_;
};

enum class Direction : uint8_t { kForward, kBackward };

// The state that flows into each block: at its start going forward, at its end going backward.
// `transfer(block, state)` carries a state across a block. `join(into, from)` returns whether `into` changed.
// `initial` holds at the entry going forward, and is the least state going backward.
template <class State, class Transfer, class Join>
std::vector<State> solve(const Function& function, Direction direction, const State& initial, const Transfer& transfer,
                         const Join& join) {
  const uint32_t count = function.blocks.size();
  const bool is_forward = direction == Direction::kForward;
  std::vector<SmallVector<BlockId, 2>> next(count);
  for (const BlockId block : function.blocks.ids()) {
    for (const BlockId target : function.blocks[block].end.targets) {
      next[is_forward ? block.index : target.index].push_back(is_forward ? target : block);
    }
  }
  std::vector<State> states(count, initial);
  SmallVector<bool, 64> is_reached(count, !is_forward);
  is_reached[0] = true;
  SmallVector<bool, 64> is_stale = is_reached;
  // Blocks are in source order, so a sweep settles all but the edges that close loops.
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t turn = 0; turn < count; turn++) {
      const BlockId block{is_forward ? turn : count - 1 - turn};
      if (!is_stale[block.index]) continue;
      is_stale[block.index] = false;
      State state = states[block.index];
      transfer(block, state);
      for (const BlockId target : next[block.index]) {
        if (!is_reached[target.index]) {
          states[target.index] = state;
        } else if (!join(states[target.index], state)) {
          continue;
        }
        is_reached[target.index] = is_stale[target.index] = changed = true;
      }
    }
  }
  return states;
}

}  // namespace mic::mir
