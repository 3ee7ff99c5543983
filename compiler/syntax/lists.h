// Lists under construction. They grow on stacks, one for each type of item, so the parser holds only positions and
// has nothing to free when it drops a half-built list after an error.
#pragma once

#include <tuple>
#include <vector>

#include "syntax/ast.h"

namespace mic::syntax {

template <class Item>
struct Run {
  uint32_t begin = 0;
  uint32_t size = 0;
};

template <class... Items>
class Lists {
 public:
  explicit Lists(Arena& arena) : arena_(arena) {}

  template <class Item>
  Run<Item> append(Run<Item> run, const Item& item) {
    auto& stack = std::get<std::vector<Item>>(stacks_);
    if (run.size == 0) run.begin = static_cast<uint32_t>(stack.size());
    // Whatever lies above the run was dropped by error recovery.
    stack.erase(stack.begin() + run.begin + run.size, stack.end());
    stack.push_back(item);
    return {run.begin, run.size + 1};
  }

  template <class Item>
  Run<Item> start(const Item& item) {
    return append({}, item);
  }

  // No later run of the same type may still be growing.
  template <class Item>
  ast::List<Item> finish(Run<Item> run) {
    if (run.size == 0) return {};
    auto& stack = std::get<std::vector<Item>>(stacks_);
    const ast::List<Item> list = arena_.copy(ast::List<Item>(stack).subspan(run.begin, run.size));
    stack.erase(stack.begin() + run.begin, stack.end());
    return list;
  }

  template <class Item>
  ast::List<Item> only(const Item& item) {
    return arena_.copy(ast::List<Item>(&item, 1));
  }

 private:
  Arena& arena_;
  std::tuple<std::vector<Items>...> stacks_;
};

}  // namespace mic::syntax
