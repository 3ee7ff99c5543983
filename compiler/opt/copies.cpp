#include "mir/liveness.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::LocalId;
using mir::Op;

class CopyPropagator {
 public:
  explicit CopyPropagator(mir::Function& function) : function_(function), usage_(mir::count_usage(function)) {}

  // `t = x`, where `x` never changes.
  bool forward_fixed_sources() {
    mir::for_each_statement(function_, [&](const mir::Statement& statement) {
      const LocalId source = copied_local(statement);
      if (source && usage_[source.index].is_fixed()) replace(statement.result, source);
    });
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

  static bool changes(const mir::LiveRange::Point& point, LocalId local) {
    const mir::Statement& statement = *point.statement;
    if (statement.result == local && point.is_live_after) return true;
    return mir::writes_places(statement) && std::ranges::any_of(statement.places, [&](const mir::Place& place) {
             return mir::changed_local(place) == local;
           });
  }

  void replace(LocalId copy, LocalId source) {
    sources_.set(copy, sources_[source] ? sources_[source] : source);
    has_replacements_ = true;
  }

  bool apply() {
    if (!std::exchange(has_replacements_, false)) return false;
    for (mir::Block& block : function_.blocks.values()) {
      std::erase_if(block.statements, [&](const mir::Statement& one) { return one.result && sources_[one.result]; });
    }
    mir::replace_locals(function_, [&](LocalId local) { return sources_[local] ? sources_[local] : local; });
    usage_ = mir::count_usage(function_);
    return true;
  }

  mir::Function& function_;
  std::vector<mir::Usage> usage_;
  SideTable<LocalId, LocalId> sources_;
  bool has_replacements_ = false;
};

}  // namespace

bool propagate_copies(const Context& /*context*/, mir::Function& function) {
  CopyPropagator propagator(function);
  const bool had_fixed = propagator.forward_fixed_sources();
  const bool had_steady = propagator.forward_steady_sources();
  const bool had_names = propagator.adopt_names();
  return propagator.compute_in_place() || had_fixed || had_steady || had_names;
}

}  // namespace mic::opt
