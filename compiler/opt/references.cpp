#include "mir/walk.h"
#include "opt/effects.h"

namespace mic::opt {
namespace {

bool is_reachable_otherwise(Effects& effects, const mir::Statement& call, const mir::Place& place) {
  const Summary& callee = *effects.of_call(call);
  const std::vector<LocationId> passed = effects.locations(place);
  if (!passed.empty() && callee.reads.contains(passed.back())) return true;
  if (std::ranges::any_of(passed, [&](LocationId location) { return callee.writes.contains(location); })) return true;
  return std::ranges::any_of(call.places, [&](const mir::Place& other) {
    return &other != &place && (effects.disturbs(place, other) || effects.disturbs(other, place));
  });
}

}  // namespace

void isolate_references(const Context& context, Effects& effects, mir::Function& function) {
  using mir::Op;
  const auto passes_places = [&](const mir::Statement& statement) {
    return effects.of_call(statement) != nullptr && !statement.places.empty();
  };
  for (mir::Block& block : function.blocks.values()) {
    if (std::ranges::none_of(block.statements, passes_places)) continue;
    for (mir::Statement& statement : std::exchange(block.statements, {})) {
      const mir::Statement original = passes_places(statement) ? statement : mir::Statement{};
      std::vector<mir::Statement> stores;
      for (size_t at = 0; at < original.places.size(); at++) {
        if (!is_reachable_otherwise(effects, original, original.places[at])) continue;
        const mir::LocalId copy = function.add_temporary(context.program.type_of(function, original.places[at]));
        mir::Place place = std::exchange(statement.places[at], {copy});
        for (mir::Step& step : place.steps) {
          if (step.kind != mir::Step::Kind::kIndex || !step.position.local()) continue;
          const mir::LocalId position = function.add_temporary(check::kIntType);
          block.statements.push_back(
              {.op = Op::kCopy, .result = position, .operands = {step.position}, .span = statement.span});
          step.position = position;
        }
        block.statements.push_back({.op = Op::kRead, .result = copy, .places = {place}, .span = statement.span});
        // The callee may have shortened a list on the way.
        for (mir::Step& step : place.steps) step.is_checked = step.kind == mir::Step::Kind::kIndex;
        stores.push_back({.op = Op::kWrite, .operands = {copy}, .places = {std::move(place)}, .span = statement.span});
      }
      if (!stores.empty() && statement.result) {
        const mir::LocalId result = function.add_temporary(function.locals[statement.result].type);
        stores.push_back({.op = Op::kCopy,
                          .result = std::exchange(statement.result, result),
                          .operands = {result},
                          .span = statement.span});
      }
      block.statements.push_back(std::move(statement));
      std::ranges::move(stores, std::back_inserter(block.statements));
    }
  }
}

}  // namespace mic::opt
