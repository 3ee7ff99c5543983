#include "mir/verify.h"

#include <map>

#include "mir/dataflow.h"
#include "mir/walk.h"
#include "rc/ownership.h"
#include "support/diagnostics.h"

namespace mic::rc {
namespace {

using mir::LocalId;
using mir::Op;
using Ownership = mir::Local::Ownership;
using Counts = std::map<LocalId, int>;  // Without zeros.

class CountVerifier {
 public:
  CountVerifier(const mir::Program& program, const mir::Function& function) : program_(program), function_(function) {}

  void run() const {
    Counts at_entry;
    for (const LocalId parameter : function_.parameters()) {
      if (function_.locals[parameter].ownership == Ownership::kOwned) at_entry[parameter] = 1;
    }
    mir::solve(
        function_, mir::Direction::kForward, at_entry,
        [&](mir::BlockId block, Counts& counts) { walk(function_.blocks[block], counts); },
        [&](const Counts& first, const Counts& second) {
          if (first != second) mir::report_broken(program_, function_, "two paths meet with different counts");
          return false;
        });
  }

 private:
  void require(bool holds, LocalId local, std::string_view breach) const {
    if (!holds) mir::report_broken(program_, function_, fmt::format("%{} {}", local.index, breach));
  }

  void change(Counts& counts, LocalId local, int by) const {
    if (!local || function_.locals[local].ownership == Ownership::kPlain) return;
    const int count = counts[local] += by;
    require(count >= 0, local, "gives up a count that it does not hold");
    if (count == 0) counts.erase(local);
  }

  void use(const Counts& counts, LocalId local) const {
    for (; local; local = function_.locals[local].lender) {
      // A part is held through its cell until it is retained.
      while (function_.locals[local].part_of && !counts.contains(local)) local = function_.locals[local].part_of;
      require(function_.locals[local].ownership != Ownership::kOwned || counts.contains(local), local,
              "is used after its release");
    }
  }

  // What a statement only borrows must outlast what it takes over.
  void use_what_is_lent(const mir::Statement& statement, const Counts& counts) const {
    for (size_t at = 0; at < statement.operands.size(); at++) {
      if (!consumes(program_, function_, statement, at)) use(counts, statement.operands[at].local());
    }
    for (const mir::Place& place : statement.places) use(counts, place.root.local());
  }

  void walk(const mir::Block& block, Counts& counts) const {
    const bool releases = block.end.kind != mir::Terminator::Kind::kUnreachable;
    LocalId just_read;
    for (const mir::Statement& statement : block.statements) {
      const bool retains_read = statement.op == Op::kIncRef && statement.operands[0] == just_read;
      if (!retains_read) mir::for_each_use(statement, [&](LocalId local) { use(counts, local); });
      for (size_t at = 0; at < statement.operands.size(); at++) {
        if (statement.op == Op::kIncRef || (statement.op == Op::kOpen && at > 0))
          change(counts, statement.operands[at].local(), 1);
        if (statement.op == Op::kDecRef || consumes(program_, function_, statement, at))
          change(counts, statement.operands[at].local(), -1);
      }
      if (statement.op != Op::kDecRef && statement.op != Op::kOpen) use_what_is_lent(statement, counts);
      just_read = statement.op == Op::kRead ? statement.result : LocalId{};
      if (!statement.result || function_.locals[statement.result].ownership != Ownership::kOwned) continue;
      require(!releases || !counts.contains(statement.result), statement.result,
              "is overwritten while it holds a count");
      if (!just_read) change(counts, statement.result, 1);
    }
    use(counts, block.end.operand.local());
    if (block.end.kind != mir::Terminator::Kind::kReturn) return;
    change(counts, block.end.operand.local(), -1);
    if (!counts.empty()) require(false, counts.begin()->first, "leaks");
  }

  const mir::Program& program_;
  const mir::Function& function_;
};

}  // namespace

void verify_counts(const mir::Program& program, const mir::Function& function) {
  CountVerifier(program, function).run();
}

}  // namespace mic::rc
