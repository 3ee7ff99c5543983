#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::rc {
namespace {

using mir::Op;

class StoreFinder {
 public:
  StoreFinder(opt::Effects& effects, mir::Function& function, const mir::Place& place)
      : effects_(effects), function_(function), place_(place), locations_(effects.locations(place)) {}

  // The write that certainly comes next to the place, if nothing can look at it before.
  mir::Statement* after(mir::BlockId block, size_t first) {
    while (true) {
      for (mir::Statement& statement : std::span(function_.blocks[block].statements).subspan(first)) {
        if (is_store(statement)) return &statement;
        if (touches(statement)) return nullptr;
      }
      const mir::Terminator& end = function_.blocks[block].end;
      if (!end.exit || end.operand == place_.root || !is_quiet(block.index + 1, end.exit.index)) return nullptr;
      block = end.exit;
      first = 0;
    }
  }

 private:
  static constexpr int kFurthest = 200;

  bool is_store(const mir::Statement& statement) const {
    if (statement.op != Op::kWrite || statement.operands[0] == place_.root) return false;
    const auto same = [](mir::Step first, const mir::Step& second) {
      first.is_checked = second.is_checked;
      return first == second;
    };
    return statement.places[0].root == place_.root && std::ranges::equal(statement.places[0].steps, place_.steps, same);
  }

  bool touches(const mir::Statement& statement) {
    if (++looked_at_ > kFurthest || effects_.may_write(statement, place_)) return true;
    const auto is_position = [&](const mir::Step& step) { return step.position == statement.result; };
    if (statement.result && (place_.root == statement.result || std::ranges::any_of(place_.steps, is_position)))
      return true;
    for (const mir::Place& other : statement.places) {
      const auto changes_position = [&](const mir::Step& step) { return step.position == other.root; };
      if (effects_.disturbs(place_, other) || std::ranges::any_of(place_.steps, changes_position)) return true;
    }
    if (locations_.empty()) return std::ranges::find(statement.operands, place_.root) != statement.operands.end();
    return effects_.of_call(statement) != nullptr && effects_.of_call(statement)->reads.contains(locations_.back());
  }

  // Whether the blocks of a region leave the place alone, and can only be left by its exit or a panic.
  bool is_quiet(uint32_t first, uint32_t exit) {
    for (const mir::Block& block : std::span(function_.blocks.values()).subspan(first, exit - first)) {
      const auto leaves = [&](mir::BlockId target) { return target.index < first || target.index > exit; };
      if (block.end.kind == mir::Terminator::Kind::kReturn || std::ranges::any_of(block.end.targets, leaves))
        return false;
      if (std::ranges::any_of(block.statements, [&](const mir::Statement& one) { return touches(one); })) return false;
    }
    return true;
  }

  opt::Effects& effects_;
  mir::Function& function_;
  const mir::Place& place_;
  std::vector<opt::LocationId> locations_;
  int looked_at_ = 0;
};

}  // namespace

void move_out_of_places(const Context& context, opt::Effects& effects, mir::Function& function,
                        const Demands& demands) {
  for (const mir::BlockId block : function.blocks.ids()) {
    std::vector<mir::Statement>& statements = function.blocks[block].statements;
    for (size_t at = 0; at < statements.size(); at++) {
      mir::Statement& read = statements[at];
      if (read.op != Op::kRead || demands[read.result.index] != Demand::kUnique || read.places[0].root == read.result)
        continue;
      const std::vector<opt::LocationId> passed = effects.locations(read.places[0]);
      const bool is_watched = !passed.empty() && effects.of_drops().reads.contains(passed.back());
      if (is_watched || context.layouts.runs_drop(function.locals[read.result].type)) continue;
      // After a caught panic the place would be seen empty, unless it went with the function's locals.
      const mir::LocalId root = mir::changed_local(read.places[0]);
      if (context.program.catches_panics && (!root || function.locals[root].is_reference)) continue;
      if (mir::Statement* store = StoreFinder(effects, function, read.places[0]).after(block, at + 1)) {
        read.op = Op::kTake;
        store->op = Op::kPut;
        for (mir::Step& step : store->places[0].steps) step.is_checked = false;
      }
    }
  }
}

void insert_unshares(const Context& context, mir::Function& function) {
  const auto is_buffer = [&](const mir::Place& place, size_t steps) {
    return context.layouts.of(context.program.type_before(function, place, steps)).shape ==
           mono::Layout::Shape::kBuffer;
  };
  for (mir::Block& block : function.blocks.values()) {
    if (std::ranges::none_of(block.statements, mir::writes_places)) continue;
    for (mir::Statement& statement : std::exchange(block.statements, {})) {
      for (mir::Place& place : mir::writes_places(statement) ? std::span(statement.places) : std::span<mir::Place>()) {
        for (size_t at = mir::object_depth(place); at <= place.steps.size(); at++) {
          const bool is_written = at == place.steps.size()
                                      ? statement.op == Op::kCallRuntime
                                      : place.steps[at].kind == mir::Step::Kind::kIndex && !place.steps[at].is_unique;
          if (!is_written || !is_buffer(place, at)) continue;
          block.statements.push_back({.op = Op::kUnshare, .places = {place.prefix(at)}, .span = statement.span});
          for (mir::Step& step : std::span(place.steps).first(at)) step.is_checked = false;
        }
      }
      block.statements.push_back(std::move(statement));
    }
  }
}

}  // namespace mic::rc
