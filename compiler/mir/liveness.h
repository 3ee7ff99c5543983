// Which locals may still be read. A use of a borrowed local is a use of its lender too.
#pragma once

#include "mir/dataflow.h"
#include "mir/walk.h"

namespace mic::mir {

using LocalSet = SmallSet<LocalId>;

class Liveness {
 public:
  // Follows only the locals marked in `is_tracked`.
  Liveness(const Function& function, std::vector<bool> is_tracked);

  // Just before the block's terminator, and so with its operand.
  LocalSet before_end(BlockId block) const;
  const LocalSet& at_start(BlockId block) const { return at_start_[block.index]; }
  void step_back(const Statement& statement, LocalSet& live) const;

 private:
  void use(LocalId local, LocalSet& live) const;

  const Function& function_;
  std::vector<bool> is_tracked_;
  std::vector<LocalSet> at_start_;
  std::vector<LocalSet> after_end_;
};

// The statements that run while a local that is defined only once is live: from its definition to its last uses.
class LiveRange {
 public:
  struct Point {
    const Statement* statement;
    bool is_live_after;  // Otherwise the statement is a last use.
  };

  LiveRange(const Function& function, const Liveness& liveness)
      : function_(function), liveness_(liveness), visited_(function.blocks.size()) {}

  // The local is the result of statement `at` of `block`. Gives nothing if the range is too long to be worth a look.
  std::optional<std::vector<Point>> of(BlockId block, size_t at);

 private:
  const Function& function_;
  const Liveness& liveness_;
  std::vector<LocalId> visited_;
  Usages usage_ = count_usage(function_);
};

}  // namespace mic::mir
