#include "emit/function_writer.h"

#include <fmt/format.h>

#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::emit {

using mir::Op;
using End = mir::Terminator::Kind;
using Form = c::Stmt::Kind;
using Role = mir::Function::Role;

namespace {

// One that can be copied into each caller: it is small, and cannot come back to itself without a real call.
bool is_short_dispatch(const mir::Program& program, const mir::Function& function) {
  constexpr size_t kMostBlocks = 12;
  bool is_short = function.role == Role::kDispatcher && function.blocks.size() <= kMostBlocks;
  mir::for_each_statement(function, [&](const mir::Statement& statement) {
    is_short &= !statement.callee() || program.functions[statement.callee()].role != Role::kDispatcher;
  });
  return is_short;
}

}  // namespace

FunctionWriter::FunctionWriter(Unit& unit, mir::FunctionId id)
    : unit_(unit),
      program_(unit.program),
      id_(id),
      function_(program_.functions[id]),
      variables_(function_.locals.size()) {}

WrittenFunction FunctionWriter::write() {
  for (const mir::LocalId parameter : function_.parameters()) variable(parameter)->is_parameter = true;
  if (unit_.takes_line(id_))
    line_parameter_ = tree_.variable({.type = "mi_Line ", .name = "line", .is_parameter = true});
  if (unit_.frames.is_stepped(id_)) steps_.emplace(unit_, id_, tree_, [&](mir::LocalId id) { return variable(id); });
  tree_.body = sequence(mir::BlockId{0}, {});
  if (steps_) steps_->keep_rooms();
  c::tidy(tree_);
  unit_.function_name(id_);
  for (c::Variable& one : tree_.variables) {
    if (one.is_temporary && unit_.options.numbers_temporaries) one.name.clear();
  }
  c::declare_variables(tree_, unit_.names);
  if (steps_) steps_->move_into_frame();
  std::string body =
      c::print_body(tree_, function_.is_users ? c::PrintStyle{&unit_.checked.sources, unit_.options.has_line_directives}
                                              : c::PrintStyle{});
  if (function_.role == Role::kCatcher) {
    body.insert(
        0, "    mi_Catcher catcher;\n    mi_catch_enter(&catcher);\n    if (setjmp(catcher.jump) != 0) return true;\n");
  }
  if (steps_) return {steps_->header(), steps_->prologue(body) + body};
  return {header(), std::move(body)};
}

c::Variable* FunctionWriter::variable(mir::LocalId id) {
  if (variables_[id.index] != nullptr) return variables_[id.index];
  const mir::Local& local = function_.locals[id];
  std::string type = unit_.declarator(local.type);
  if (local.is_reference || local.is_view) type = (local.is_view ? "const " : "") + type + '*';
  const bool is_temporary =
      local.kind == mir::Local::Kind::kTemporary || (!function_.is_users && function_.role != Role::kSource);
  return variables_[id.index] = tree_.variable({.type = std::move(type),
                                                .name = std::string(text_of(local.name)),
                                                .is_temporary = is_temporary && id.index >= function_.parameter_count,
                                                .lender = local.lender ? variable(local.lender) : nullptr});
}

std::string FunctionWriter::header() {
  std::vector<std::string> parameters;
  for (const c::Variable& one : tree_.variables) {
    if (one.is_parameter) parameters.push_back(one.type + one.name);
  }
  if (parameters.empty()) parameters.emplace_back("void");
  return fmt::format("static {}{}{}({})", is_short_dispatch(program_, function_) ? "inline MI_DISPATCH " : "",
                     unit_.result_declarator(function_.result), unit_.function_name(id_), fmt::join(parameters, ", "));
}

c::Block FunctionWriter::sequence(mir::BlockId first, mir::BlockId stop) {
  c::Block statements;
  c::Block* const outer = std::exchange(block_, &statements);
  for (mir::BlockId id = first; id; id = function_.blocks[id].end.exit) {
    add_statements(function_.blocks[id]);
    add_end(function_.blocks[id].end, stop);
  }
  block_ = outer;
  return statements;
}

// An inc_ref goes into the expression that reads the value or hands it on, where there is one.
void FunctionWriter::add_statements(const mir::Block& block) {
  const std::vector<mir::Statement>& statements = block.statements;
  uint32_t noted_line = 0;
  for (size_t at = 0; at < statements.size(); at++) {
    const mir::Statement& statement = statements[at];
    tree_.span = statement.span;
    if (steps_) steps_->before(*block_, statement);
    if (unit_.needs && function_.is_users) note_allocation(statement, noted_line);
    const bool is_retained =
        statement.op == Op::kRead && at + 1 < statements.size() && statements[at + 1].op == Op::kIncRef &&
        statements[at + 1].operands[0] == statement.result && !function_.locals[statement.result].is_view;
    if (is_retained) {
      add_result(statement,
                 tree_.call(unit_.inc_ref(type_of(statement.result)), {place(statement.places[0])}, c::kReads));
      at++;
    } else if (statement.op == Op::kIncRef) {
      pending_retains_.push_back(statement.operands[0].local());
    } else {
      add_retains_apart_from(&statement);
      add_statement(statement);
    }
    if (steps_) steps_->after(*block_, statement, [&](const mir::Statement& extra) { add_statement(extra); });
  }
  add_retains_apart_from(nullptr);
}

void FunctionWriter::add_retains_apart_from(const mir::Statement* next) {
  std::vector<mir::Operand> handed_on;
  for (size_t at = 0; next != nullptr && !pending_retains_.empty() && at < next->operands.size(); at++) {
    if (next->op != Op::kConcat && next->op != Op::kOpen && rc::consumes(program_, function_, *next, at))
      handed_on.push_back(next->operands[at]);
  }
  for (const mir::LocalId local : std::exchange(pending_retains_, {})) {
    const auto use = std::ranges::find(handed_on, mir::Operand(local));
    if (use == handed_on.end()) {
      add_call(unit_.inc_ref(type_of(local)), {operand(local)});
    } else {
      handed_on.erase(use);
      pending_retains_.push_back(local);
    }
  }
}

// One store tells a panic for want of memory its line, in less flash than an argument through every call would take.
void FunctionWriter::note_allocation(const mir::Statement& statement, uint32_t& noted_line) {
  const uint32_t source_line = tree_.span ? unit_.checked.sources.line_at(tree_.span.begin) : 0;
  if ((unit_.needs->of(id_, statement) & Needs::kAllocation) != 0 &&
      std::exchange(noted_line, source_line) != source_line)
    block_->push_back(tree_.assign(tree_.atom("mi_allocating_at"), line()));
  if (statement.callee() && unit_.needs->notes_lines(statement.callee())) noted_line = 0;
}

void FunctionWriter::add_call(std::string name, std::vector<c::Expr*> arguments) {
  add({.expr = tree_.call(std::move(name), std::move(arguments), c::kWrites)});
}

void FunctionWriter::add_end(const mir::Terminator& end, mir::BlockId stop) {
  tree_.span = end.span;
  switch (end.kind) {
    case End::kUnreachable:
      if (c::ends_in_jump(*block_)) return;
      add_call("mi_unreachable", {});
      block_->back()->never_returns = true;
      return;
    case End::kReturn: return add_return(end.operand);
    case End::kSwitch: return add_switch(end);
    case End::kLoop: return add_loop(end);
    case End::kBranch:
      return add({.kind = Form::kIf,
                  .expr = operand(end.operand),
                  .body = sequence(end.targets[0], end.exit),
                  .otherwise = sequence(end.targets[1], end.exit),
                  .span = end.span});
    case End::kJump: break;
  }
  if (end.targets[0] == stop) return;
  const bool is_break = end.targets[0] == loops_.back().exit;
  add({.kind = is_break ? Form::kBreak : Form::kContinue});
  loops_.back().breaks += is_break ? 1 : 0;
  if (!is_break) loops_.back().statement->continues.push_back(block_->back());
}

void FunctionWriter::add_return(mir::Operand result) {
  if (function_.role == Role::kCatcher) add_call("mi_catch_leave", {});
  c::Expr* value = result ? operand(result) : nullptr;
  if (steps_) return steps_->add_return(*block_, value);
  if (function_.role == Role::kEntry) {
    const mir::Constant* status = program_.constant(result);
    value = status != nullptr ? tree_.atom(std::to_string(static_cast<uint8_t>(status->integer)))
                              : tree_.cast("uint8_t", value);
  }
  add({.kind = Form::kReturn, .expr = value});
}

void FunctionWriter::add_switch(const mir::Terminator& end) {
  const TypeId type = type_of(end.operand);
  const Layout& subject = layout(type);
  const int breaks_before = loops_.empty() ? 0 : loops_.back().breaks;
  std::vector<c::Arm> arms;
  for (size_t at = 0; at < end.cases.size(); at++) {
    c::Arm& arm = arms.emplace_back(c::Arm{.body = sequence(end.targets[at], end.exit)});
    for (const uint32_t label : subject.is_option ? std::span<const uint32_t>() : end.cases[at].labels) {
      if (subject.shape == Shape::kScalar) {
        arm.labels.push_back(unit_.integer_literal(type, program_.constants[mir::ConstantId{label}].integer));
      } else {
        arm.labels.push_back(subject.shape == Shape::kObject ? unit_.class_tag(TypeId{label})
                                                             : unit_.case_name(type, label));
      }
    }
  }
  // Inside a C `switch`, `break` would not leave the loop.
  const bool leaves_loop = !loops_.empty() && loops_.back().breaks != breaks_before;
  if (!subject.is_option && !leaves_loop)
    return add(
        {.kind = Form::kSwitch, .expr = tag(operand(end.operand), type), .arms = std::move(arms), .span = end.span});
  c::Block rest = std::move(arms.back().body);
  for (size_t at = arms.size() - 1; at-- > 0;) {
    c::Expr* test = subject.is_option ? is_case(operand(end.operand), type, end.cases[at].labels[0]) : nullptr;
    for (const std::string& label : arms[at].labels) {
      c::Expr* one = tree_.binary("==", tag(operand(end.operand), type), tree_.atom(label));
      test = test != nullptr ? tree_.binary("||", test, one) : one;
    }
    rest = {tree_.stmt({.kind = Form::kIf,
                        .expr = test,
                        .body = std::move(arms[at].body),
                        .otherwise = std::move(rest),
                        .span = end.span})};
  }
  block_->push_back(rest[0]);
}

void FunctionWriter::add_loop(const mir::Terminator& end) {
  c::Stmt* loop = tree_.stmt({.kind = Form::kLoop});
  loops_.push_back({end.exit, end.step, loop});
  loop->body = sequence(end.targets[0], end.step);
  loop->step = sequence(end.step, end.targets[0]);
  loops_.pop_back();
  block_->push_back(loop);
}

}  // namespace mic::emit
