#include "opt/loops.h"

namespace mic::opt {

using ast::BinaryOp;
using mir::Op;
using mir::Operand;
using End = mir::Terminator::Kind;

bool may_replace(Effects& effects, const mir::Statement& statement, const mir::Place& place) {
  if (statement.result && statement.result == place.root.local()) return true;
  if (statement.op == Op::kUnshare || !effects.may_write(statement, place)) return false;
  const std::vector<LocationId> passed = effects.locations(place);
  const Summary* call = effects.of_call(statement);
  const auto is_written = [&](LocationId location) { return call->writes.contains(location); };
  if (call != nullptr && std::ranges::any_of(passed, is_written)) return true;
  return std::ranges::any_of(statement.places, [&](const mir::Place& written) {
    if (!effects.disturbs(written, place)) return false;
    const std::vector<LocationId> holder = effects.locations(written);
    const bool is_same_value =
        holder.empty() ? passed.empty() : std::ranges::find(passed, holder.back()) + 1 == passed.end();
    return !is_same_value ||
           written.steps.size() - mir::object_depth(written) <= place.steps.size() - mir::object_depth(place);
  });
}

Loop::Loop(const Context& context, mir::Function& function, mir::BlockId before, const mir::Usages& usage)
    : program_(context.program), function_(function), usage_(usage), before_(before) {
  const mir::Terminator& end = function.blocks[before].end;
  first_ = end.targets[0].index;
  // The step comes last, and what it opens ends with the jump back to the head.
  for (last_ = end.step.index; function.blocks.values()[last_].end.exit;)
    last_ = function.blocks.values()[last_].end.exit.index;
  for (const mir::Block& block : blocks()) {
    for (const mir::Statement& statement : block.statements) {
      if (statement.result) {
        Definitions& definitions = definitions_[statement.result];
        definitions = {statement, definitions.count + 1};
      }
      for (const mir::Place& place : statement.places) {
        if (mir::writes_places(statement) && mir::changed_local(place)) changed_.insert(mir::changed_local(place));
      }
    }
  }
  find_count();
}

std::vector<mir::BlockId> Loop::find_all(const mir::Function& function) {
  std::vector<mir::BlockId> loops;
  for (uint32_t at = function.blocks.size(); at-- > 0;) {
    const mir::Terminator& end = function.blocks.values()[at].end;
    if (end.kind == End::kLoop && end.step) loops.push_back({at});
  }
  return loops;
}

std::span<mir::Block> Loop::blocks() const {
  return std::span(function_.blocks.values()).subspan(first_, last_ - first_ + 1);
}

const mir::Statement* Loop::definition(Operand operand) const {
  const auto found = definitions_.find(operand.local());
  return found != definitions_.end() && operand.index < usage_.size() && usage_[operand.index].is_fixed()
             ? &found->second.statement
             : nullptr;
}

void Loop::find_count() {
  const mir::Terminator& loop = before().end;
  const mir::Block& head = blocks().front();
  const mir::Block& step = function_.blocks[loop.step];
  const mir::Statement* test = head.end.kind == End::kBranch ? definition(head.end.operand) : nullptr;
  if (test == nullptr || test->op != Op::kBinary ||
      (test->binary_op() != BinaryOp::kLess && test->binary_op() != BinaryOp::kLessEqual))
    return;
  const mir::LocalId counter = test->operands[0].local();
  const auto counts = [&](const mir::Statement& one) { return one.cannot_overflow && one.result == counter; };
  if (!counter || std::ranges::none_of(step.statements, counts) || definitions_.at(counter).count != 1 ||
      is_changed(counter))
    return;
  if (function_.locals[counter].type != check::kIntType || !is_invariant(test->operands[1])) return;
  count_ = {counter, test->operands[1], test->binary_op() == BinaryOp::kLessEqual};
}

bool Loop::is_invariant(Operand operand) const {
  if (!is_set(operand)) return !is_changed(operand);
  const mir::Statement* source = definition(operand);
  if (source == nullptr || mir::can_panic(program_, function_, *source)) return false;
  if (source->op == Op::kLength || source->op == Op::kRead) {
    const mir::Place& place = source->places[0];
    const auto is_field = [](const mir::Step& step) { return step.kind == mir::Step::Kind::kField; };
    return !place.root.global() && !is_set(place.root) && !is_changed(place.root) &&
           std::ranges::all_of(place.steps, is_field);
  }
  const bool is_arithmetic = source->op == Op::kBinary || source->op == Op::kConvert || source->op == Op::kCopy;
  return is_arithmetic && std::ranges::all_of(source->operands, [&](Operand part) { return is_invariant(part); });
}

bool Loop::is_stable(Effects& effects, const mir::Place& place) const {
  const auto varies = [&](const mir::Step& step) {
    return step.kind == mir::Step::Kind::kPayload ||
           (step.kind == mir::Step::Kind::kIndex && !is_invariant(step.position));
  };
  const auto is_written_by_drop = [&](LocationId location) { return effects.of_drops().writes.contains(location); };
  if (is_set(place.root) || std::ranges::any_of(place.steps, varies) ||
      std::ranges::any_of(effects.locations(place), is_written_by_drop))
    return false;
  return std::ranges::none_of(blocks(), [&](const mir::Block& block) {
    return std::ranges::any_of(block.statements, [&](const mir::Statement& statement) {
      return (statement.op == Op::kCheckReady && statement.places[0].root == place.root) ||
             may_replace(effects, statement, place);
    });
  });
}

Operand Loop::hoist(Operand invariant) {
  if (const mir::Constant* value = program_.constant(invariant)) {
    if (value->kind != mir::Constant::Kind::kInteger || value->name) return invariant;
    return constants_.try_emplace({value->type, value->integer}, invariant).first->second;
  }
  if (definition(invariant) == nullptr) return invariant;
  mir::Statement copy = *definition(invariant);
  for (Operand& part : copy.operands) part = hoist(part);
  return copy.op == Op::kCopy ? copy.operands[0] : compute_once(std::move(copy));
}

mir::Place Loop::hoist(mir::Place stable) {
  for (mir::Step& step : stable.steps) {
    if (step.kind != mir::Step::Kind::kIndex) continue;
    step.position = hoist(step.position);
    step.is_checked = false;
    step.prechecked_by = {};
  }
  return stable;
}

Operand Loop::compute(BinaryOp op, Operand left, Operand right) {
  return compute_once({.op = Op::kBinary,
                       .operands = {hoist(left), hoist(right)},
                       .index = static_cast<uint32_t>(op),
                       .span = before().end.span});
}

Operand Loop::compute_once(mir::Statement statement) {
  const auto is_same = [&](const mir::Statement& other) {
    return other.op == statement.op && other.index == statement.index && other.operands == statement.operands &&
           other.places == statement.places &&
           (statement.op != Op::kConvert ||
            function_.locals[other.result].type == function_.locals[statement.result].type);
  };
  if (const auto earlier = std::ranges::find_if(hoisted_, is_same); earlier != hoisted_.end()) return earlier->result;
  statement.result =
      function_.add_temporary(statement.result ? function_.locals[statement.result].type : check::kIntType);
  hoisted_.push_back(std::move(statement));
  return hoisted_.back().result;
}

void Loop::add(mir::Statement statement) {
  const auto is_same = [&](const mir::Statement& other) {
    return other.op == statement.op && other.operands == statement.operands && other.places == statement.places;
  };
  if (std::ranges::none_of(hoisted_, is_same)) hoisted_.push_back(std::move(statement));
}

void Loop::add_unguarded(mir::Statement statement) {
  // Above the statement that starts the counter, which belongs in the C loop's header.
  std::vector<mir::Statement>& statements = before().statements;
  statements.insert(statements.end() - (count_ && first_value() != count_->counter ? 1 : 0), std::move(statement));
}

void Loop::finish() {
  std::vector<mir::Statement> hoisted = std::exchange(hoisted_, {});
  if (hoisted.empty()) return;
  const Operand end = hoist(count_->end);
  std::vector<mir::Statement> restart;
  if (first_value() != count_->counter) {
    restart.push_back(std::move(before().statements.back()));
    before().statements.pop_back();
  }
  const mir::LocalId is_entered = function_.add_temporary(check::kBoolType);
  const BinaryOp within = count_->is_inclusive ? BinaryOp::kGreaterEqual : BinaryOp::kGreater;
  const Span span = before().end.span;
  std::ranges::move(hoisted_, std::back_inserter(before().statements));
  before().statements.push_back({.op = Op::kBinary,
                                 .result = is_entered,
                                 .operands = {end, restart.empty() ? count_->counter : restart[0].operands[0]},
                                 .index = static_cast<uint32_t>(within),
                                 .span = span});
  mir::Terminator loop = std::move(before().end);
  const mir::BlockId after = function_.blocks.add({std::move(restart), std::move(loop)});
  const mir::Terminator go_on{.kind = End::kJump, .targets = {after}, .span = span};
  const mir::BlockId entered = function_.blocks.add({std::move(hoisted), go_on});
  const mir::BlockId skipped = function_.blocks.add({{}, go_on});
  before().end = {
      .kind = End::kBranch, .operand = is_entered, .targets = {entered, skipped}, .exit = after, .span = span};
}

Operand Loop::first_value() const {
  const std::vector<mir::Statement>& statements = before().statements;
  const bool starts_here =
      !statements.empty() && statements.back().result == count_->counter && statements.back().op == Op::kCopy;
  return starts_here ? statements.back().operands[0] : count_->counter;
}

}  // namespace mic::opt
