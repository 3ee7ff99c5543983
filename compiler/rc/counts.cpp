#include <ranges>

#include "mir/liveness.h"
#include "rc/wrappers.h"

namespace mic::rc {
namespace {

using mir::LocalId;
using mir::LocalSet;
using mir::Op;
using mir::Statement;
using Ownership = mir::Local::Ownership;

using Locals = SmallVector<LocalId, 8>;

constexpr uint32_t kSmallRegion = 8;

class Counter {
 public:
  Counter(const Context& context, mir::Function& function)
      : context_(context), program_(context.program), layouts_(context.layouts), function_(function) {}

  void run() {
    for (mir::Block& block : function_.blocks.values()) own_result(block);
    std::vector<bool> is_tracked;
    for (const mir::Local& local : function_.locals.values())
      is_tracked.push_back(local.ownership == Ownership::kOwned);
    if (function_.blocks.size() > 1) release_at_exits(mir::Liveness(function_, is_tracked));
    const mir::Liveness liveness(function_, std::move(is_tracked));

    // What is held on the way into each block that has one predecessor.
    std::vector<LocalSet> held(function_.blocks.size());
    for (const LocalId parameter : function_.parameters()) {
      if (is_owned(parameter)) held[0].insert(parameter);
    }
    for (const mir::BlockId id : function_.blocks.ids()) {
      mir::Block& block = function_.blocks[id];
      LocalSet live = liveness.before_end(id);
      if (block.end.operand) {
        for (const mir::BlockId target : block.end.targets) held[target.index] = live;
      }
      ends_in_panic_ = block.end.kind == mir::Terminator::Kind::kUnreachable;
      for (Statement& statement : std::views::reverse(block.statements)) {
        const LocalSet live_after = live;
        liveness.step_back(statement, live);
        const bool is_held_to_the_end = statement.op == Op::kEndScope && statement.index == 1;
        if (!ends_in_panic_ || !is_held_to_the_end) count(std::move(statement), live_after);
      }
      for (const LocalId local : held[id.index]) {
        if (!live.contains(local)) add(Op::kDecRef, local, block.end.span);
      }
      block.statements.assign(std::move_iterator(reversed_.rbegin()), std::move_iterator(reversed_.rend()));
      reversed_.clear();
    }
  }

 private:
  bool is_owned(LocalId local) const { return local && function_.locals[local].ownership == Ownership::kOwned; }

  // A local that a loop or a small conditional only reads is released once, after it, and not on each way out.
  void release_at_exits(const mir::Liveness& liveness) {
    for (const mir::BlockId id : function_.blocks.ids()) {
      const mir::Terminator& end = function_.blocks[id].end;
      const bool is_loop = end.kind == mir::Terminator::Kind::kLoop;
      if (!end.exit || (!is_loop && end.exit.index - id.index > kSmallRegion)) continue;
      LocalSet dying = liveness.before_end(id);
      dying.erase_if([&](LocalId local) {
        return liveness.at_start(end.exit).contains(local) || layouts_.runs_drop(function_.locals[local].type);
      });
      for (uint32_t inner = id.index + 1; inner < end.exit.index && !dying.empty(); inner++) {
        for (const Statement& statement : function_.blocks.values()[inner].statements)
          forget_if_given_up(statement, is_loop, dying);
      }
      std::vector<Statement>& after = function_.blocks[end.exit].statements;
      for (const LocalId local : dying)
        after.insert(after.begin(), {.op = Op::kEndScope, .places = {{local}}, .span = end.span});
    }
  }

  void forget_if_given_up(const Statement& statement, bool is_loop, LocalSet& dying) const {
    // Holding on could keep a value shared that is changed here.
    if (!is_loop && (mir::writes_places(statement) || statement.op == Op::kCall || statement.op == Op::kConcat))
      dying = {};
    if (statement.result) dying.erase(statement.result);
    const LocalId whole = statement.op == Op::kRead && !is_loop ? statement.places[0].root.local() : LocalId{};
    if (is_owned(whole) && !emptying_reads(context_, function_, {&statement, 1}, whole).empty()) dying.erase(whole);
    for (size_t at = 0; at < statement.operands.size(); at++) {
      if (statement.operands[at].local() && consumes(program_, function_, statement, at))
        dying.erase(statement.operands[at].local());
    }
  }

  // A result must outlast the locals that it was borrowed from.
  void own_result(mir::Block& block) {
    const LocalId returned = block.end.kind == mir::Terminator::Kind::kReturn ? block.end.operand.local() : LocalId{};
    if (!returned) return;
    const mir::Local local = function_.locals[returned];
    if (local.ownership != Ownership::kBorrowed && !local.lender) return;
    const LocalId copy = function_.add_temporary(local.type);
    if (local.ownership == Ownership::kBorrowed) function_.locals[copy].ownership = Ownership::kOwned;
    block.statements.push_back({.op = Op::kCopy, .result = copy, .operands = {returned}, .span = block.end.span});
    block.end.operand = copy;
  }

  void add(Op op, LocalId local, Span span) {
    // Before a panic, only a release that the user's `drop` can see is worth making.
    const bool is_seen = function_.is_users && layouts_.runs_drop(function_.locals[local].type);
    if (op == Op::kIncRef || !ends_in_panic_ || is_seen)
      reversed_.push_back({.op = op, .operands = {local}, .span = span});
  }

  // How often the statement uses each owned local, directly or through what was borrowed from it.
  Locals owned_uses(const Statement& statement) const {
    Locals uses;
    mir::for_each_use(statement, [&](LocalId local) {
      for (; local; local = function_.locals[local].lender) {
        if (is_owned(local)) uses.push_back(local);
      }
    });
    std::ranges::sort(uses);
    return uses;
  }

  void count(Statement&& statement, const LocalSet& live_after) {
    const Span span = statement.span;
    const LocalId result = statement.result;
    const Locals uses = owned_uses(statement);
    const auto dies = [&](LocalId local) { return local == result || !live_after.contains(local); };
    const auto use_count = [&](LocalId local) { return std::ranges::equal_range(uses, local).size(); };
    if (statement.op == Op::kConcat) {
      const LocalId left = statement.operands[0].local();
      statement.index = use_count(left) == 1 && dies(left) ? 1 : 0;
    }
    Locals retained;
    for (size_t at = 0; at < statement.operands.size(); at++) {
      const LocalId local = statement.operands[at].local();
      if (local && function_.locals[local].ownership != Ownership::kPlain &&
          consumes(program_, function_, statement, at)) {
        retained.push_back(local);
      }
    }
    std::ranges::sort(retained);
    // A dying local that is only ever handed on here is moved. Any other is released afterwards.
    Locals released;
    Locals moved;
    for (auto use = uses.begin(); use != uses.end(); use = std::upper_bound(use, uses.end(), *use)) {
      if (dies(*use))
        (std::ranges::equal_range(retained, *use).size() == use_count(*use) ? moved : released).push_back(*use);
    }

    if (is_owned(result) && !live_after.contains(result)) add(Op::kDecRef, result, span);
    if (std::ranges::find(released, result) != released.end()) {
      statement.result = function_.add_temporary(function_.locals[result].type);
      function_.locals[statement.result].ownership = Ownership::kOwned;
      reversed_.push_back({.op = Op::kCopy, .result = result, .operands = {statement.result}, .span = span});
    }
    for (const LocalId local : std::views::reverse(released)) add(Op::kDecRef, local, span);
    if (statement.op == Op::kRead && is_owned(result)) add(Op::kIncRef, statement.result, span);
    if (statement.op != Op::kEndScope) reversed_.push_back(std::move(statement));
    Locals increments;
    std::ranges::set_difference(retained, moved, std::back_inserter(increments));
    for (const LocalId local : increments) add(Op::kIncRef, local, span);
  }

  const Context& context_;
  const mir::Program& program_;
  mono::Layouts& layouts_;
  mir::Function& function_;
  std::vector<Statement> reversed_;
  bool ends_in_panic_ = false;
};

}  // namespace

void insert_counts(const Context& context, mir::Function& function) {
  const auto is_managed = [&](const mir::Local& local) { return context.layouts.of(local.type).is_managed; };
  if (std::ranges::any_of(function.locals.values(), is_managed)) Counter(context, function).run();
}

}  // namespace mic::rc
