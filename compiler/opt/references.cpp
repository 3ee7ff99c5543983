#include "check/relations.h"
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

bool calls_users_code(const mir::Program& program, mir::FunctionId id, HashSet<mir::FunctionId>& seen) {
  if (!seen.insert(id).second) return false;
  bool calls = program.functions[id].is_users;
  mir::for_each_statement(program.functions[id], [&](const mir::Statement& statement) {
    calls = calls || (statement.callee() && calls_users_code(program, statement.callee(), seen));
  });
  return calls;
}

// Nothing but a `drop` can reach the receiver of such a call, and a mutator lets go of nothing until it has finished.
bool is_plain_mutator(const mir::Program& program, const mir::Function& caller, const mir::Statement& call) {
  using enum check::Known;
  if (!call.callee() || call.places.size() != 1) return false;
  const check::Known receiver = check::known_of(program.checked, program.type_of(caller, call.places[0]));
  HashSet<mir::FunctionId> seen;
  return (receiver == kArray || receiver == kList || receiver == kMap || receiver == kSet) &&
         !calls_users_code(program, call.callee(), seen);
}

// The calls that found an entry's position in a Map, by their results.
HashMap<mir::LocalId, mir::Statement> find_searches(const mir::Program& program, const mir::Function& function) {
  HashMap<mir::LocalId, mir::Statement> searches;
  mir::for_each_statement(function, [&](const mir::Statement& call) {
    const mir::Function* callee = call.callee() ? &program.functions[call.callee()] : nullptr;
    if (callee != nullptr && !callee->is_users && text_of(callee->name) == "position_of") searches[call.result] = call;
  });
  return searches;
}

// The callee may have moved the entry, so its key is looked up afresh.
mir::LocalId search_again(const Context& context, mir::Function& function, mir::Statement search, mir::Place map,
                          mir::LocalId key, std::vector<mir::Statement>& statements) {
  for (mir::Step& step : map.steps) step.is_checked = step.kind == mir::Step::Kind::kIndex;
  const mir::LocalId entries = function.add_temporary(context.program.type_of(function, map));
  statements.push_back({.op = mir::Op::kRead, .result = entries, .places = {std::move(map)}, .span = search.span});
  search.operands = {entries, key};
  search.result = function.add_temporary(check::kIntType);
  return statements.emplace_back(std::move(search)).result;
}

}  // namespace

void isolate_references(const Context& context, Effects& effects, mir::Function& function) {
  using mir::Op;
  const auto passes_places = [&](const mir::Statement& statement) {
    return !statement.places.empty() && effects.of_call(statement) != nullptr;
  };
  if (!mir::has_statement(function, passes_places)) return;
  const HashMap<mir::LocalId, mir::Statement> searches = find_searches(context.program, function);
  for (mir::Block& block : function.blocks.values()) {
    if (std::ranges::none_of(block.statements, passes_places)) continue;
    for (mir::Statement& statement : std::exchange(block.statements, {})) {
      const mir::Statement original = passes_places(statement) ? statement : mir::Statement{};
      std::vector<mir::Statement> stores;
      for (size_t at = 0; at < original.places.size(); at++) {
        if (!is_reachable_otherwise(effects, original, original.places[at]) ||
            is_plain_mutator(context.program, function, original))
          continue;
        const mir::LocalId copy = function.add_temporary(context.program.type_of(function, original.places[at]));
        mir::Place place = std::exchange(statement.places[at], {copy});
        block.statements.push_back({.op = Op::kRead, .result = copy, .places = {place}, .span = statement.span});
        for (size_t count = 0; count < place.steps.size(); count++) {
          mir::Operand& position = place.steps[count].position;
          if (place.steps[count].kind != mir::Step::Kind::kIndex || !position.local()) continue;
          const auto search = searches.find(position.local());
          const mir::Operand source = search != searches.end() ? search->second.operands[1] : position;
          const mir::LocalId saved = function.add_temporary(context.program.type_of(function, source));
          block.statements.push_back({.op = Op::kCopy, .result = saved, .operands = {source}, .span = statement.span});
          position = search != searches.end()
                         ? search_again(context, function, search->second, place.prefix(count - 1), saved, stores)
                         : saved;
        }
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
