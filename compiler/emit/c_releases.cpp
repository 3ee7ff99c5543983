// Moves releases a little later, to where a person would write them.
#include <algorithm>

#include "emit/c_order.h"

namespace mic::emit::c {
namespace {

using Form = Stmt::Kind;

bool is_release(const Stmt* statement) { return statement->is_release; }

// It may as well run while a value is still held.
bool is_quiet_part(const Stmt* statement) {
  const Variable* target = assigned_variable(*statement);
  return target != nullptr && target->is_temporary && target->writes == 1 &&
         (statement->expr->operands[1]->effects & kWrites) == 0;
}

}  // namespace

bool is_print(const Stmt& statement) {
  return statement.kind == Form::kExpr && statement.expr->kind == Expr::Kind::kCall &&
         (statement.expr->is("mi_println") || statement.expr->is("mi_print"));
}

void release_after_prints(Block& block) {
  for (auto print = block.begin(); print != block.end(); ++print) {
    if (!is_print(**print)) continue;
    auto first = print;
    while (first != block.begin() && (is_release(first[-1]) || is_quiet_part(first[-1]))) --first;
    first = std::find_if_not(first, print, is_release);
    // The release of the printed text stays next to the print, to join it.
    const auto last = print + 1 != block.end() && is_release(print[1]) ? print + 1 : print;
    const Stmt* const own = last != print ? *last : nullptr;
    std::stable_partition(first, last + 1, [&](const Stmt* one) { return !one->is_release || one == own; });
    print = last;
  }
}

Block take_shared_releases(Stmt& statement) {
  if (statement.kind != Form::kIf && statement.kind != Form::kSwitch) return {};
  SmallVector<Block*, 4> ways;
  if (statement.kind == Form::kIf) ways = {&statement.body, &statement.otherwise};
  for (Arm& arm : statement.arms) ways.push_back(&arm.body);
  ways.erase_if([](const Block* way) { return ends_in_jump(*way); });
  Block shared;
  const auto ends_alike = [&](const Block* way) {
    return !way->empty() && way->back()->is_release && is_same(way->back()->expr, ways[0]->back()->expr);
  };
  while (ways.size() > 1 && std::ranges::all_of(ways, ends_alike)) {
    shared.insert(shared.begin(), ways[0]->back());
    add_reads(shared[0]->expr, 1 - static_cast<int>(ways.size()));
    for (Block* way : ways) way->pop_back();
  }
  return shared;
}

}  // namespace mic::emit::c
