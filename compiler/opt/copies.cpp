#include "mir/liveness.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::LocalId;
using mir::Op;

class CopyPropagator {
 public:
  explicit CopyPropagator(mir::Function& function) : function_(function), usage_(mir::count_usage(function)) {}

  // `t = x`, where `x` never changes, or not in the few statements that use `t`.
  bool forward_evident_sources() {
    for (const mir::Block& block : function_.blocks.values()) {
      for (size_t at = 0; at < block.statements.size(); at++) {
        const LocalId source = copied_local(block.statements[at]);
        if (source && (usage_[source.index].is_fixed() || is_used_up_first(block, at)))
          replace(block.statements[at].result, source);
      }
    }
    return apply();
  }

  // `t = x`, where `x` does not change while `t` is live.
  bool forward_steady_sources() {
    std::vector<bool> is_copy(function_.locals.size());
    mir::for_each_statement(function_, [&](const mir::Statement& statement) {
      if (copied_local(statement)) is_copy[statement.result.index] = true;
    });
    if (std::ranges::find(is_copy, true) == is_copy.end()) return false;
    const mir::Liveness liveness(function_, std::move(is_copy));
    mir::LiveRange range(function_, liveness);
    for (const mir::BlockId block : function_.blocks.ids()) {
      const std::vector<mir::Statement>& statements = function_.blocks[block].statements;
      for (size_t at = 0; at < statements.size(); at++) {
        const LocalId source = copied_local(statements[at]);
        const auto points = source ? range.of(block, at) : std::nullopt;
        if (points && std::ranges::none_of(*points, [&](const auto& point) { return changes(point, source); })) {
          replace(statements[at].result, source);
        }
      }
    }
    return apply();
  }

  // `t = ...; ...; x = t`, where neither changes: `x` can be the name all along.
  bool adopt_names() {
    if (!mir::has_op(function_, Op::kNew)) return false;
    for (const mir::Block& block : function_.blocks.values()) {
      HashSet<LocalId> made_here;
      for (const mir::Statement& statement : block.statements) {
        if (statement.op == Op::kNew && is_fixed_temporary(statement.result)) made_here.insert(statement.result);
        const LocalId source = statement.op == Op::kCopy ? statement.operands[0].local() : LocalId{};
        if (!source || !usage_[statement.result.index].is_fixed() || made_here.erase(source) == 0) continue;
        function_.locals[source] = function_.locals[statement.result];
        replace(statement.result, source);
      }
    }
    return apply();
  }

  // `t = f(); x = t` becomes `x = f()`.
  bool compute_in_place() {
    bool changed = false;
    for (mir::Block& block : function_.blocks.values()) {
      size_t kept = 0;
      for (mir::Statement& statement : block.statements) {
        const LocalId source = statement.op == Op::kCopy ? statement.operands[0].local() : LocalId{};
        if (kept > 0 && source && block.statements[kept - 1].result == source && is_fixed_temporary(source) &&
            usage_[source.index].uses == 1) {
          block.statements[kept - 1].result = statement.result;
          changed = true;
        } else if (&block.statements[kept++] != &statement) {
          block.statements[kept - 1] = std::move(statement);
        }
      }
      block.statements.resize(kept);
    }
    return changed;
  }

 private:
  bool is_fixed_temporary(LocalId local) const {
    return function_.locals[local].kind == mir::Local::Kind::kTemporary && usage_[local.index].is_fixed();
  }

  LocalId copied_local(const mir::Statement& statement) const {
    return statement.op == Op::kCopy && is_fixed_temporary(statement.result) ? statement.operands[0].local()
                                                                             : LocalId{};
  }

  // Whether the copy at `at` has all its uses soon after, before its source changes, and is not itself copied.
  bool is_used_up_first(const mir::Block& block, size_t at) const {
    constexpr size_t kFurthest = 8;
    const LocalId copy = block.statements[at].result;
    const LocalId source = block.statements[at].operands[0].local();
    uint32_t uses_left = usage_[copy.index].uses;
    for (size_t next = at + 1; uses_left > 0 && next < std::min(block.statements.size(), at + kFurthest); next++) {
      const mir::Statement& statement = block.statements[next];
      mir::for_each_use(statement, [&](LocalId used) { uses_left -= used == copy ? 1 : 0; });
      if (copied_local(statement) == copy || changes({&statement, uses_left > 0}, source)) return false;
    }
    return uses_left == 0;
  }

  static bool changes(const mir::LiveRange::Point& point, LocalId local) {
    const mir::Statement& statement = *point.statement;
    if (statement.result == local && point.is_live_after) return true;
    return mir::writes_places(statement) && std::ranges::any_of(statement.places, [&](const mir::Place& place) {
             return mir::changed_local(place) == local;
           });
  }

  void replace(LocalId copy, LocalId source) {
    sources_[copy.index] = sources_[source.index] ? sources_[source.index] : source;
    has_replacements_ = true;
  }

  bool apply() {
    if (!std::exchange(has_replacements_, false)) return false;
    const auto forward = [&](mir::Operand& operand) {
      if (operand.local() && sources_[operand.index]) operand = sources_[operand.index];
    };
    for (mir::Block& block : function_.blocks.values()) {
      std::erase_if(block.statements,
                    [&](const mir::Statement& one) { return one.result && sources_[one.result.index]; });
      for (mir::Statement& statement : block.statements) mir::for_each_operand(statement, forward);
      forward(block.end.operand);
    }
    usage_ = mir::count_usage(function_);
    return true;
  }

  mir::Function& function_;
  mir::Usages usage_;
  SmallVector<LocalId, 32> sources_{function_.locals.size(), LocalId{}};
  bool has_replacements_ = false;
};

}  // namespace

bool propagate_copies(const Context& /*context*/, mir::Function& function) {
  const auto copies_local = [](const mir::Statement& one) { return one.op == Op::kCopy && one.operands[0].local(); };
  if (!mir::has_statement(function, copies_local)) return false;
  CopyPropagator propagator(function);
  const bool had_fixed = propagator.forward_evident_sources();
  const bool had_steady = propagator.forward_steady_sources();
  const bool had_names = propagator.adopt_names();
  return propagator.compute_in_place() || had_fixed || had_steady || had_names;
}

}  // namespace mic::opt
