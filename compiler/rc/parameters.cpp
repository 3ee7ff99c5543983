#include <ranges>

#include "check/relations.h"
#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::rc {
namespace {

using mir::LocalId;
using mir::Op;
using Ownership = mir::Local::Ownership;

bool stores_operands(const mir::Statement& statement) {
  switch (statement.op) {
    case Op::kWrite:
    case Op::kPut:
    case Op::kAggregate:
    case Op::kVariant:
    case Op::kReuse:
    case Op::kNew:
    case Op::kClosure:
    case Op::kBuffer: return true;
    default: return false;
  }
}

// The blocks that lie in no branch and no loop.
std::vector<bool> main_sequence(const mir::Function& function) {
  std::vector<bool> is_main(function.blocks.size());
  for (mir::BlockId block{0}; block; block = function.blocks[block].end.exit) is_main[block.index] = true;
  return is_main;
}

class DemandFinder {
 public:
  DemandFinder(const Context& context, std::vector<Demands>& all, mir::FunctionId id)
      : all_(all), function_(context.program.functions[id]), demands_(all[id.index]) {}

  // Returns whether any demand rose.
  bool sweep() {
    const std::vector<bool> is_main = main_sequence(function_);
    for (uint32_t block = function_.blocks.size(); block-- > 0;) {
      for (const mir::Statement& statement : std::views::reverse(function_.blocks.values()[block].statements)) {
        is_certain_ = is_main[block];
        visit(statement);
      }
    }
    return changed_;
  }

 private:
  void raise(mir::Operand operand, Demand demand) {
    if (!operand.local() || (demand == Demand::kKept && !is_certain_) || demands_[operand.index] >= demand) return;
    demands_[operand.index] = demand;
    changed_ = true;
  }

  void visit(const mir::Statement& statement) {
    const Demand of_result = statement.result ? demands_[statement.result.index] : Demand::kNone;
    if (statement.op == Op::kCopy || statement.op == Op::kCast) raise(statement.operands[0], of_result);
    if (statement.op == Op::kConcat) raise(statement.operands[0], Demand::kUnique);
    if (statement.op == Op::kRead && of_result == Demand::kUnique) {
      const auto is_inside = [](const mir::Step& step) {
        return step.kind == mir::Step::Kind::kField || step.kind == mir::Step::Kind::kPayload;
      };
      if (std::ranges::all_of(statement.places[0].steps, is_inside)) raise(statement.places[0].root, of_result);
    }
    for (size_t at = 0; at < statement.operands.size(); at++) {
      if (statement.callee()) raise(statement.operands[at], all_[statement.index][at]);
      if (stores_operands(statement)) raise(statement.operands[at], Demand::kKept);
    }
  }

  std::vector<Demands>& all_;
  const mir::Function& function_;
  Demands& demands_;
  bool is_certain_ = false;
  bool changed_ = false;
};

// A function that takes a cell apart and gives another of its type can reuse the one for the other, if it owns it.
void demand_cells(const Context& context, const mir::Function& function, Demands& demands) {
  if (context.layouts.of(function.result).shape != mono::Layout::Shape::kBoxed ||
      context.layouts.runs_drop(function.result))
    return;
  bool builds_one = false;
  mir::for_each_statement(function, [&](const mir::Statement& statement) {
    builds_one |= statement.op == Op::kVariant && function.locals[statement.result].type == function.result;
  });
  mir::for_each_statement(function, [&](const mir::Statement& read) {
    const LocalId cell = builds_one && read.op == Op::kRead && read.places[0].steps.size() == 1
                             ? read.places[0].root.local()
                             : LocalId{};
    if (!cell || function.locals[cell].type != function.result || function.locals[cell].is_reference) return;
    demands[cell.index] = Demand::kUnique;
    if (function.locals[read.result].ownership == Ownership::kOwned)
      demands[read.result.index] = std::max(demands[read.result.index], Demand::kKept);
  });
}

void add_own_demands(const Context& context, const mir::Function& function, const mir::Usages& usage,
                     Demands& demands) {
  for (const LocalId id : function.locals.ids()) {
    const mir::Local& local = function.locals[id];
    if (local.ownership != Ownership::kOwned) continue;
    // A resource that is moved in has its `drop` run by the callee.
    const bool is_moved_in = local.kind == mir::Local::Kind::kParameter && !context.program.drops.empty() &&
                             local.name != intern("self") && check::is_resource(context.program.checked, local.type);
    if (is_moved_in || (function.role == mir::Function::Role::kTask && id.index < function.parameter_count))
      demands[id.index] = std::max(demands[id.index], Demand::kKept);
    if (usage[id.index].is_changed) demands[id.index] = Demand::kUnique;
  }
  demand_cells(context, function, demands);
}

void borrow_undemanded(const Context& context, opt::Effects& effects, mir::FunctionId id, const Demands& demands,
                       const mir::Usages& usage) {
  mir::Function& function = context.program.functions[id];
  const std::vector<bool> is_cursor = find_cursors(context, effects, id, demands, usage);
  for (const LocalId at : function.locals.ids()) {
    mir::Local& local = function.locals[at];
    const bool is_fixed_parameter = at.index < function.parameter_count && usage[at.index].is_fixed();
    const bool is_borrowed = is_cursor[at.index] || (is_fixed_parameter && demands[at.index] == Demand::kNone);
    if (local.ownership == Ownership::kOwned && is_borrowed) local.ownership = Ownership::kBorrowed;
    local.is_view = is_fixed_parameter && local.ownership != Ownership::kOwned && !local.is_reference &&
                    context.layouts.of(local.type).is_large() && function.role != mir::Function::Role::kTask;
  }
}

}  // namespace

bool consumes(const mir::Program& program, const mir::Function& function, const mir::Statement& statement, size_t at) {
  switch (statement.op) {
    case Op::kCopy:
    case Op::kCast: return function.locals[statement.result].ownership == Ownership::kOwned;
    case Op::kVariant: return function.locals[statement.result].ownership == Ownership::kOwned;
    case Op::kOpen: return at == 0;
    case Op::kConcat: return at == 0 && statement.index == 1;
    case Op::kCall: return program.functions[statement.callee()].locals.values()[at].ownership == Ownership::kOwned;
    default: return stores_operands(statement);
  }
}

bool holds_only_small_values(const Context& context, const mir::Function& function) {
  return std::ranges::none_of(function.locals.values(), [&](const mir::Local& local) {
    const mono::Layout& layout = context.layouts.of(local.type);
    return layout.is_managed || layout.is_large();
  });
}

void own_everything(const Context& context) {
  for (mir::Function& function : context.program.functions.values()) {
    for (mir::Local& local : function.locals.values()) {
      if (!local.is_reference && context.layouts.of(local.type).is_managed) local.ownership = Ownership::kOwned;
    }
  }
  for (const mir::FunctionId drop : context.program.drops) {
    context.program.functions[drop].locals.values()[0].ownership = Ownership::kBorrowed;
  }
}

std::vector<Demands> borrow_parameters(const Context& context, opt::Effects& effects) {
  mir::Program& program = context.program;
  std::vector<Demands> demands(program.functions.size());
  for (const mir::FunctionId id : program.reached) demands[id.index].resize(program.functions[id].locals.size());
  mir::FunctionId counted;
  mir::Usages usage;
  // Returns false if the function has nothing to borrow.
  const auto turn_to = [&](mir::FunctionId id) {
    if (counted == id) return true;
    if (holds_only_small_values(context, program.functions[id])) return false;
    usage = mir::count_usage(program.functions[counted = id]);
    add_own_demands(context, program.functions[id], usage, demands[id.index]);
    return true;
  };
  mir::settle(
      program, [&](mir::FunctionId id) { return turn_to(id) && DemandFinder(context, demands, id).sweep(); },
      [&](mir::FunctionId id) {
        if (turn_to(id)) borrow_undemanded(context, effects, id, demands[id.index], usage);
      });
  return demands;
}

}  // namespace mic::rc
