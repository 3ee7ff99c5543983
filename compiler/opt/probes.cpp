// A map that is read and then updated under one key is searched once.
//
// Each of Map's methods that takes a key is written as a call of `probe`, then one more call. Where two such methods
// meet the same map and key, both are expanded and the second uses the first one's probe.
#include "check/relations.h"
#include "mir/walk.h"
#include "opt/effects.h"

namespace mic::opt {
namespace {

using mir::Op;
using End = mir::Terminator::Kind;

constexpr int kFurthest = 60;

class ProbeSharer {
 public:
  ProbeSharer(const Context& context, Effects& effects, mir::Function& function)
      : context_(context), effects_(effects), function_(function) {}

  bool run() {
    bool changed = false;
    for (const mir::BlockId block : function_.blocks.ids()) {
      for (size_t at = 0; at < function_.blocks[block].statements.size(); at++) {
        const mir::Statement& call = function_.blocks[block].statements[at];
        if (probes(call) && call.places.empty()) changed |= share_from(block, at);
      }
    }
    return changed;
  }

 private:
  bool is_probe(const mir::Statement& statement) const {
    if (!statement.callee()) return false;
    const mir::Function& callee = context_.program.functions[statement.callee()];
    const opt::Summary& summary = effects_.of(statement.callee());
    // A key's own `hash` or `equals` could answer differently the second time.
    return !callee.is_users && text_of(callee.name) == "probe" && summary.reads.empty() && !summary.reaches_outside;
  }

  bool probes(const mir::Statement& call) const {
    const mir::Function* callee = call.callee() ? &context_.program.functions[call.callee()] : nullptr;
    if (callee == nullptr || callee->is_users || callee->blocks.size() != 1 || callee->parameter_count < 2)
      return false;
    return check::known_of(context_.program.checked, callee->locals.values()[0].type) == check::Known::kMap &&
           std::ranges::any_of(callee->blocks.values()[0].statements,
                               [&](const mir::Statement& one) { return is_probe(one); });
  }

  // Where the operand's value came from, if it was read in this block; else the operand itself.
  static mir::Place source_of(const std::vector<mir::Statement>& statements, size_t& at, mir::Operand operand) {
    for (size_t back = 1; back <= at && back <= kFurthest; back++) {
      const size_t before = at - back;
      if (statements[before].result != operand.local() || !operand.local()) continue;
      if (statements[before].op != Op::kRead) break;
      at = before;
      return statements[before].places[0];
    }
    return {operand};
  }

  bool changes(const mir::Statement& statement, const mir::Place& place) {
    bool is_redefined = false;
    mir::for_each_use({.op = Op::kRead, .places = {place}}, [&](mir::LocalId local) {
      is_redefined |=
          local == statement.result || (local != place.root.local() && effects_.may_write(statement, {local}));
    });
    const auto by_drop = [&](LocationId location) { return effects_.of_drops().writes.contains(location); };
    return is_redefined || effects_.may_write(statement, place) ||
           std::ranges::any_of(effects_.locations(place), by_drop);
  }

  bool share_from(mir::BlockId first, size_t read_at) {
    const std::vector<mir::Statement>& statements = function_.blocks[first].statements;
    size_t map_at = read_at;
    size_t key_at = read_at;
    const mir::Place map = source_of(statements, map_at, statements[read_at].operands[0]);
    const mir::Operand key = statements[read_at].operands[1];
    const mir::Place key_source = source_of(statements, key_at, key);
    // The read runs before all the blocks up to the end of its own sequence.
    mir::BlockId last = first;
    while (function_.blocks[last].end.exit) last = function_.blocks[last].end.exit;
    uint32_t end = last.index + 1;
    int looked_at = 0;
    for (mir::BlockId id = first; id.index < end; id.index++) {
      const mir::Block& block = function_.blocks[id];
      for (size_t at = id == first ? std::min(map_at, key_at) + 1 : 0; at < block.statements.size(); at++) {
        const mir::Statement& update = block.statements[at];
        if (probes(update) && !update.places.empty() && update.places[0] == map && (id != first || at > read_at)) {
          size_t from = at;
          if (update.operands[1] == key || source_of(block.statements, from, update.operands[1]) == key_source)
            return share(first, read_at, id, at);
        }
        const bool defines_own = id == first && (at == map_at || at == key_at) && at != read_at;
        if (++looked_at > kFurthest ||
            (!defines_own && (changes(update, map) || changes(update, key_source) || changes(update, {key}))))
          return false;
      }
      if (block.end.kind == End::kLoop) return false;
      for (const mir::BlockId arm :
           id.index >= last.index && block.end.opens_region() ? block.end.targets : std::span<const mir::BlockId>()) {
        end = std::max(end, arm.index + 1);
      }
    }
    return false;
  }

  // Expands the call, and gives its probe.
  mir::Statement& expand(mir::BlockId block, size_t at) {
    std::vector<mir::Statement>& statements = function_.blocks[block].statements;
    std::vector<mir::Statement> expanded;
    inline_call(context_, function_, statements[at], expanded);
    const auto place = statements.erase(statements.begin() + static_cast<ptrdiff_t>(at));
    const auto inserted = statements.insert(place, expanded.begin(), expanded.end());
    return *std::find_if(inserted, statements.end(), [&](const mir::Statement& one) { return is_probe(one); });
  }

  bool share(mir::BlockId read_block, size_t read_at, mir::BlockId update_block, size_t update_at) {
    const size_t size_before = function_.blocks[read_block].statements.size();
    const mir::LocalId found = expand(read_block, read_at).result;
    function_.locals[found].name = intern("probe");
    if (update_block == read_block) update_at += function_.blocks[read_block].statements.size() - size_before;
    mir::Statement& again = expand(update_block, update_at);
    again = {.op = Op::kCopy, .result = again.result, .operands = {found}, .span = again.span};
    return true;
  }

  const Context& context_;
  Effects& effects_;
  mir::Function& function_;
};

}  // namespace

void share_probes(const Context& context, Effects& effects, mir::Function& function) {
  if (ProbeSharer(context, effects, function).run()) simplify(context, function);
}

}  // namespace mic::opt
