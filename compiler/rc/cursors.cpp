#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::rc {

std::vector<bool> find_cursors(const Context& context, opt::Effects& effects, mir::FunctionId id,
                               const Demands& demands, const mir::Usages& usage) {
  using mir::Op;
  const mir::Function& function = context.program.functions[id];
  const opt::Summary& summary = effects.of(id);
  std::vector<bool> is_cursor(function.locals.size());
  for (const mir::LocalId local : function.locals.ids()) {
    const mir::Local& facts = function.locals[local];
    is_cursor[local.index] = facts.ownership != mir::Local::Ownership::kPlain &&
                             demands[local.index] == Demand::kNone && !context.layouts.runs_drop(facts.type) &&
                             (usage[local.index].is_fixed() || !context.layouts.of(facts.type).is_large());
  }
  const auto stays_within = [&](const mir::Statement& statement) {
    const bool is_wrapping =
        statement.op == Op::kVariant &&
        context.layouts.of(function.locals[statement.result].type).shape == mono::Layout::Shape::kNullable;
    if (statement.op != Op::kRead && statement.op != Op::kCopy && statement.op != Op::kCast && !is_wrapping)
      return false;
    const mir::Place source = statement.op == Op::kRead ? statement.places[0] : mir::Place{statement.operands[0]};
    if (source.root.local() && !is_cursor[source.root.index]) return false;
    return std::ranges::none_of(effects.locations(source),
                                [&](opt::LocationId location) { return summary.writes.contains(location); });
  };
  for (bool changed = true; changed;) {
    changed = false;
    mir::for_each_statement(function, [&](const mir::Statement& statement) {
      if (!statement.result || !is_cursor[statement.result.index] || stays_within(statement)) return;
      is_cursor[statement.result.index] = false;
      changed = true;
    });
  }
  return is_cursor;
}

}  // namespace mic::rc
