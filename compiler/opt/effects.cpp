#include "opt/effects.h"

#include "mir/calls.h"
#include "mir/walk.h"

namespace mic::opt {
namespace {

constexpr uint32_t kGlobalOwner = UINT32_MAX;
constexpr uint32_t kReadinessOwner = UINT32_MAX - 1;

bool raise(bool& flag, bool other) { return other && !std::exchange(flag, true); }

// Which stores close cycles is found only later, so any store of a type that holds itself counts.
bool may_collect_cycles(const Context& context, const mir::Function& function, const mir::Statement& statement) {
  const auto may_close_cycle = [&](const mir::Place& place) {
    return mir::object_depth(place) > 0 && context.layouts.is_recursive(context.program.type_of(function, place));
  };
  return mir::starts_collection(statement) ||
         (mir::writes_places(statement) && std::ranges::any_of(statement.places, may_close_cycle));
}

}  // namespace

bool Locations::contains(LocationId location) const {
  return location.index / 64 < words_.size() && (words_[location.index / 64] >> (location.index % 64) & 1U) != 0;
}

void Locations::insert(LocationId location) {
  words_.resize(std::max<size_t>(words_.size(), location.index / 64 + 1));
  words_[location.index / 64] |= uint64_t{1} << (location.index % 64);
}

bool Locations::unite(const Locations& other) {
  words_.resize(std::max(words_.size(), other.words_.size()));
  uint64_t added = 0;
  for (size_t at = 0; at < other.words_.size(); at++) {
    added |= other.words_[at] & ~words_[at];
    words_[at] |= other.words_[at];
  }
  return added != 0;
}

bool Summary::unite(const Summary& other) {
  bool grew = reads.unite(other.reads);
  grew |= writes.unite(other.writes);
  grew |= raise(reaches_outside, other.reaches_outside);
  grew |= raise(calls_panic, other.calls_panic);
  return raise(can_panic, other.can_panic) || grew;
}

Effects::Effects(const Context& context) : context_(context), summaries_(context.program.functions.size()) {
  const mir::Program& program = context.program;
  const std::vector<mir::FunctionId>& order = program.reached;
  std::vector<std::vector<mir::FunctionId>> callees(summaries_.size());
  // A library's host can also let go of objects.
  std::vector<mir::FunctionId> from_c = program.called_from_c;
  if (program.is_library) from_c.insert(from_c.end(), program.drops.begin(), program.drops.end());
  for (const mir::FunctionId id : order) {
    const mir::Function& function = program.functions[id];
    add_own_effects(function, summaries_[id.index]);
    if (may_run_drop(function)) callees[id.index] = program.drops;
    // Any other task may run meanwhile.
    if (function.role == mir::Function::Role::kSuspend) callees[id.index] = order;
    mir::for_each_statement(function, [&](const mir::Statement& statement) {
      if (statement.callee()) callees[id.index].push_back(statement.callee());
      if (statement.is_foreign) callees[id.index].insert(callees[id.index].end(), from_c.begin(), from_c.end());
    });
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (const mir::FunctionId id : order) {
      for (const mir::FunctionId callee : callees[id.index]) changed |= summaries_[id.index].unite(of(callee));
    }
  }
  for (const mir::FunctionId drop : program.drops) drops_.unite(of(drop));
  for (const mir::FunctionId function : from_c) called_from_c_.unite(of(function));
}

const Summary* Effects::of_call(const mir::Statement& statement) const {
  return statement.callee() ? &of(statement.callee()) : statement.is_foreign ? &called_from_c_ : nullptr;
}

bool Effects::may_run_drop(const mir::Function& function) const {
  const auto runs_drop = [&](const mir::Local& local) { return context_.layouts.runs_drop(local.type); };
  if (context_.program.drops.empty()) return false;
  bool writes_one = false;
  mir::for_each_statement(function, [&](const mir::Statement& statement) {
    writes_one |= statement.op == mir::Op::kWrite &&
                  context_.layouts.runs_drop(context_.program.type_of(function, statement.places[0]));
    writes_one |= may_collect_cycles(context_, function, statement);
  });
  return writes_one || std::ranges::any_of(function.locals.values(), runs_drop);
}

void Effects::add_own_effects(const mir::Function& function, Summary& summary) {
  mir::for_each_statement(function, [&](const mir::Statement& statement) {
    summary.can_panic |= mir::can_panic(context_.program, function, statement);
    summary.calls_panic |= statement.op == mir::Op::kPanic;
    summary.reaches_outside |= statement.op == mir::Op::kCallRuntime && !statement.is_pure && !statement.takes_line;
    if (statement.op == mir::Op::kCheckReady) summary.reads.insert(readiness(statement.places[0].root.global()));
    for (const mir::Place& place : statement.places) {
      const std::vector<LocationId> passed = locations(place);
      for (const LocationId location : passed) summary.reads.insert(location);
      if (!passed.empty() && mir::writes_places(statement)) summary.writes.insert(passed.back());
    }
  });
}

std::vector<LocationId> Effects::locations(const mir::Place& place) {
  std::vector<LocationId> passed;
  if (place.root.global()) passed.push_back(location(kGlobalOwner, place.root.index));
  for (const mir::Step& step : place.steps) {
    if (step.kind == mir::Step::Kind::kObjectField) passed.push_back(location(step.owner.index, step.field));
  }
  return passed;
}

bool Effects::disturbs(const mir::Place& changed, const mir::Place& other) {
  const std::vector<LocationId> written = locations(changed);
  if (written.empty()) return changed.root == other.root && mir::may_overlap(changed.steps, other.steps);
  const std::vector<LocationId> passed = locations(other);
  if (std::ranges::find(passed, written.back()) == passed.end()) return false;
  if (std::ranges::count(passed, written.back()) > 1 || passed.back() != written.back()) return true;
  return mir::may_overlap(std::span(changed.steps).subspan(mir::object_depth(changed)),
                          std::span(other.steps).subspan(mir::object_depth(other)));
}

bool Effects::may_write(const mir::Statement& statement, const mir::Place& place) {
  const auto disturbs_place = [&](const mir::Place& changed) { return disturbs(changed, place); };
  if (mir::writes_places(statement) && std::ranges::any_of(statement.places, disturbs_place)) return true;
  const Summary* call = of_call(statement);
  if (call == nullptr || call->writes.empty()) return false;
  return std::ranges::any_of(locations(place), [&](LocationId one) { return call->writes.contains(one); });
}

LocationId Effects::readiness(mir::GlobalId global) { return location(kReadinessOwner, global.index); }

LocationId Effects::location(uint32_t owner, uint32_t field) {
  return ids_.try_emplace(uint64_t{field} << 32U | owner, LocationId{static_cast<uint32_t>(ids_.size())}).first->second;
}

}  // namespace mic::opt
