#include "check/relations.h"
#include "mir/liveness.h"
#include "rc/wrappers.h"

namespace mic::rc {
namespace {

using mir::LocalId;
using mir::Op;
using mir::Place;
using Ownership = mir::Local::Ownership;

// The part of a larger value is better viewed where it lies.
constexpr uint64_t kLargestMoved = 96;

class Borrower {
 public:
  Borrower(const Context& context, opt::Effects& effects, mir::Function& function, const Demands& demands)
      : context_(context),
        effects_(effects),
        function_(function),
        demands_(demands),
        usage_(mir::count_usage(function)) {}

  void run() {
    std::vector<bool> is_tracked(function_.locals.size());
    mir::for_each_statement(function_, [&](const mir::Statement& statement) {
      if (!is_candidate(statement)) return;
      is_tracked[statement.result.index] = true;
      if (statement.op == Op::kRead && is_owned(statement.places[0].root))
        is_tracked[statement.places[0].root.index] = true;
    });
    if (std::ranges::find(is_tracked, true) == is_tracked.end()) return;
    const mir::Liveness liveness(function_, std::move(is_tracked));
    mir::LiveRange range(function_, liveness);
    const std::vector<bool> is_heir = find_heirs(liveness);
    for (const mir::BlockId block : function_.blocks.ids()) {
      const std::vector<mir::Statement>& statements = function_.blocks[block].statements;
      for (size_t at = 0; at < statements.size(); at++) {
        if (!is_candidate(statements[at])) continue;
        const Place source =
            statements[at].op == Op::kRead ? statements[at].places[0] : Place{statements[at].operands[0]};
        if (is_heir[statements[at].result.index] && is_owned(source.root)) continue;
        Place origin = origin_of(source);
        if (!is_gain(statements[at].result, origin)) continue;
        if (!is_steady(origin)) {
          const auto points = range.of(block, at);
          if (!points) continue;
          const auto disturbance =
              std::ranges::find_if(*points, [&](const auto& point) { return disturbs(point, origin); });
          if (disturbance != points->end()) {
            function_.locals[statements[at].result].disturbed_at = disturbance->statement->span;
            continue;
          }
        }
        lend(statements[at].result, source.root.local());
        if (is_short_literal(source)) function_.locals[statements[at].result].is_view = false;
        origins_[statements[at].result] = std::move(origin);
      }
    }
  }

 private:
  bool is_candidate(const mir::Statement& statement) const {
    if (statement.op != Op::kRead && statement.op != Op::kCopy && statement.op != Op::kCast) return false;
    const mono::Layout& layout = context_.layouts.of(function_.locals[statement.result].type);
    const bool has_count = function_.locals[statement.result].ownership == Ownership::kOwned;
    return usage_[statement.result.index].is_fixed() && (has_count || layout.is_large());
  }

  // The parts that can take over the counts of a value that dies as they are read.
  std::vector<bool> find_heirs(const mir::Liveness& liveness) const {
    std::vector<bool> is_heir(function_.locals.size());
    for (const mir::BlockId block : function_.blocks.ids()) {
      const std::span<const mir::Statement> statements = function_.blocks[block].statements;
      mir::LocalSet live = liveness.before_end(block);
      for (size_t at = statements.size(); at-- > 0;) {
        const LocalId whole = statements[at].op == Op::kRead ? statements[at].places[0].root.local() : LocalId{};
        if (is_owned(whole) && !live.contains(whole) &&
            context_.layouts.of(function_.locals[whole].type).size <= kLargestMoved) {
          for (const size_t read : emptying_reads(context_, function_, statements.first(at + 1), whole))
            is_heir[statements[read].result.index] = true;
        }
        liveness.step_back(statements[at], live);
      }
    }
    return is_heir;
  }

  // It reads better written out where it is used.
  bool is_short_literal(const Place& source) const {
    const mir::Constant* value = source.steps.empty() ? context_.program.constant(source.root) : nullptr;
    if (value == nullptr || value->name || value->kind != mir::Constant::Kind::kAggregate || !function_.is_users)
      return false;
    const mono::Layout& layout = context_.layouts.of(value->type);
    return layout.shape == mono::Layout::Shape::kRecord && layout.size <= kLargestMoved;
  }

  // The whole path from a root that is not itself borrowed here.
  Place origin_of(const Place& source) const {
    const auto lent = origins_.find(source.root.local());
    if (lent == origins_.end()) return source;
    Place origin = lent->second;
    origin.steps.insert(origin.steps.end(), source.steps.begin(), source.steps.end());
    return origin;
  }

  bool is_owned(mir::Operand root) const {
    return root.local() && function_.locals[root.local()].ownership == Ownership::kOwned;
  }

  bool is_owned_resource(mir::Operand root) const {
    if (!is_owned(root) || context_.program.drops.empty()) return false;
    return check::is_resource(context_.program.checked, function_.locals[root.local()].type);
  }

  bool is_gain(LocalId local, const Place& origin) const {
    // Borrowing would keep the owner alive, and so the value shared, past the point where it is handed on.
    if (demands_[local.index] != Demand::kNone && is_owned(origin.root) && mir::object_depth(origin) == 0) return false;
    // A resource that is moved must die with its new holder, whatever is borrowed from either.
    if (origin.steps.empty() && is_owned_resource(origin.root)) return false;
    const auto is_written = [&](opt::LocationId location) { return effects_.of_drops().writes.contains(location); };
    return std::ranges::none_of(effects_.locations(origin), is_written);
  }

  bool is_steady(const Place& origin) const {
    if (origin.root.constant()) return true;
    return origin.root.local() && usage_[origin.root.index].is_fixed() && !is_owned(origin.root) &&
           mir::object_depth(origin) == 0;
  }

  bool disturbs(const mir::LiveRange::Point& point, const Place& origin) const {
    const mir::Statement& statement = *point.statement;
    if (effects_.may_write(statement, origin)) return true;
    if (!point.is_live_after) return false;
    if (statement.result == origin.root.local() && statement.result) return true;
    if (statement.op == Op::kEndScope) return statement.places[0].root == origin.root;
    const bool is_alias = (statement.op == Op::kCopy || statement.op == Op::kCast) && !is_owned_resource(origin.root);
    if (!is_owned(origin.root) || (is_alias && demands_[statement.result.index] != Demand::kUnique)) return false;
    for (size_t at = 0; at < statement.operands.size(); at++) {
      const bool is_given = statement.op == Op::kConcat || consumes(context_.program, function_, statement, at);
      if (statement.operands[at] == origin.root && is_given) return true;
    }
    return false;
  }

  void lend(LocalId id, LocalId lender) {
    mir::Local& local = function_.locals[id];
    if (local.ownership == Ownership::kOwned) local.ownership = Ownership::kBorrowed;
    local.is_view = context_.layouts.of(local.type).is_large();
    local.lender = lender;
  }

  const Context& context_;
  opt::Effects& effects_;
  mir::Function& function_;
  const Demands& demands_;
  mir::Usages usage_;
  HashMap<LocalId, Place> origins_;
};

}  // namespace

void borrow_locals(const Context& context, opt::Effects& effects, mir::Function& function, const Demands& demands) {
  if (!holds_only_small_values(context, function)) Borrower(context, effects, function, demands).run();
}

}  // namespace mic::rc
