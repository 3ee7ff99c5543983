// An option, a result or a tuple is often made only to be taken apart. Its parts then need no counts of their own.
#include "rc/wrappers.h"

#include "mir/walk.h"

namespace mic::rc {
namespace {

using check::TypeId;
using mir::LocalId;
using mir::Op;
using mir::Statement;
using Shape = mono::Layout::Shape;
using Paths = std::vector<std::span<const mir::Step>>;

constexpr size_t kFurthest = 16;

bool is_in_place(const mono::Layout& layout) {
  return layout.shape == Shape::kRecord || layout.shape == Shape::kTagged || layout.shape == Shape::kNullable;
}

// Whether each count that a value of the type holds lies on exactly one of the paths.
bool covers(mono::Layouts& layouts, TypeId type, const Paths& paths) {
  if (paths.empty()) return !layouts.of(type).is_managed;
  if (std::ranges::any_of(paths, [](auto path) { return path.empty(); })) return paths.size() == 1;
  const mono::Layout& layout = layouts.of(type);
  const uint32_t variant = paths[0][0].variant;
  if (!is_in_place(layout) || std::ranges::any_of(paths, [&](auto path) { return path[0].variant != variant; }))
    return false;
  const bool is_record = layout.shape == Shape::kRecord;
  for (uint32_t at = 0; at < (is_record ? layout.fields.size() : layout.cases[variant].size()); at++) {
    Paths inner;
    for (const auto path : paths) {
      if (path[0].field == at) inner.push_back(path.subspan(1));
    }
    if (!covers(layouts, is_record ? layout.fields[at].type : layout.cases[variant][at], inner)) return false;
  }
  return true;
}

class Canceller {
 public:
  Canceller(const Context& context, mir::Function& function)
      : context_(context),
        function_(function),
        usage_(mir::count_usage(function)),
        definitions_(mir::find_definitions(function)),
        ways_in_(function.blocks.size()) {}

  void run() {
    for (const mir::BlockId id : function_.blocks.ids()) {
      std::vector<Statement>& statements = function_.blocks[id].statements;
      for (size_t at = 0; at < statements.size(); at++) {
        if (statements[at].op != Op::kIncRef && statements[at].op != Op::kDecRef) continue;
        const LocalId local = statements[at].operands[0].local();
        if (statements[at].op == Op::kDecRef) {
          for (const size_t read : emptying_reads(context_, function_, std::span(statements).first(at), local)) {
            if (statements[read + 1].op != Op::kIncRef) continue;
            statements[read + 1].is_moot = statements[at].is_moot = true;
          }
        }
        statements[at].is_moot |= holds_nothing(local, id);
      }
      note_ways_out(id);
    }
  }

 private:
  struct WayIn {
    mir::BlockId through;  // A block that every path to this one passes.
    mir::BlockId opener;   // Of the region that this block ends.
    int edges = 0;
    LocalId empty;  // What the edge has shown to hold no count.
  };

  bool holds_nothing(LocalId local, mir::BlockId block) const {
    if (!usage_[local.index].is_fixed()) return false;
    const Statement* source = definitions_[local.index];
    if (source != nullptr && source->op == Op::kClosure && source->operands.empty()) return true;
    for (size_t back = 0; block && back < kFurthest; back++) {
      const WayIn& way = ways_in_[block.index];
      if (way.empty == local) return true;
      block = way.edges == 1 ? way.through : way.opener;
    }
    return false;
  }

  // An edge back to a loop's head comes too late to count, and need not: the first way in is passed before it.
  void note_ways_out(mir::BlockId id) {
    const mir::Terminator& end = function_.blocks[id].end;
    if (end.exit) ways_in_[end.exit.index].opener = id;
    for (size_t at = 0; at < end.targets.size(); at++) {
      if (end.targets[at] <= id) continue;
      WayIn& way = ways_in_[end.targets[at].index];
      way.through = id;
      way.edges++;
      if (end.operand.local()) way.empty = shown_empty(function_.blocks[id], at);
    }
  }

  LocalId shown_empty(const mir::Block& block, size_t target) const {
    const mir::Terminator& end = block.end;
    if (end.kind == mir::Terminator::Kind::kSwitch) {
      const auto is_possible = [&](uint32_t variant) {
        const auto names_it = [&](const mir::Case& one) { return std::ranges::count(one.labels, variant) != 0; };
        return target + 1 < end.cases.size() ? names_it(end.cases[target])
                                             : std::none_of(end.cases.begin(), end.cases.end() - 1, names_it);
      };
      return if_empty(end.operand.local(), is_possible);
    }
    const Statement* test = usage_[end.operand.index].is_fixed() ? definitions_[end.operand.index] : nullptr;
    if (test == nullptr || test->op != Op::kIsCase || !test->places[0].steps.empty()) return {};
    return if_empty(test->places[0].root.local(),
                    [&](uint32_t variant) { return (variant == test->index) == (target == 0); });
  }

  LocalId if_empty(LocalId local, Callback<bool(uint32_t)> is_possible) const {
    if (!local || function_.locals[local].ownership != mir::Local::Ownership::kOwned) return {};
    const mono::Layout& layout = context_.layouts.of(function_.locals[local].type);
    if (!is_in_place(layout) || layout.cases.size() > kFurthest) return {};
    const auto is_managed = [&](TypeId part) { return context_.layouts.of(part).is_managed; };
    for (uint32_t variant = 0; variant < layout.cases.size(); variant++) {
      if (std::ranges::any_of(layout.cases[variant], is_managed) && is_possible(variant)) return {};
    }
    return local;
  }

  const Context& context_;
  mir::Function& function_;
  mir::Usages usage_;
  std::vector<const Statement*> definitions_;
  std::vector<WayIn> ways_in_;
};

}  // namespace

std::vector<size_t> emptying_reads(const Context& context, const mir::Function& function,
                                   std::span<const Statement> before, LocalId whole) {
  if (!is_in_place(context.layouts.of(function.locals[whole].type))) return {};
  std::vector<size_t> reads;
  Paths paths;
  for (size_t back = 1; back <= std::min(before.size(), kFurthest); back++) {
    const size_t at = before.size() - back;
    const Statement& read = before[at];
    const bool retains_read = read.op == Op::kIncRef && at > 0 && read.operands[0] == before[at - 1].result;
    if (retains_read && !read.is_moot) continue;
    if (read.op != Op::kRead || read.places[0].root != whole || read.result == whole) break;
    if (function.locals[read.result].ownership != mir::Local::Ownership::kOwned) continue;
    reads.push_back(at);
    paths.emplace_back(read.places[0].steps);
    if (covers(context.layouts, function.locals[whole].type, paths)) return reads;
  }
  return {};
}

void cancel_counts(const Context& context, mir::Function& function) {
  const auto is_owned = [](const mir::Local& local) { return local.ownership == mir::Local::Ownership::kOwned; };
  if (std::ranges::any_of(function.locals.values(), is_owned)) Canceller(context, function).run();
}

}  // namespace mic::rc
