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

constexpr size_t kUsualHeaderSize = 80;

// One that can be copied into each caller: it is small, and cannot come back to itself without a real call.
bool is_short_dispatch(const mir::Program& program, const mir::Function& function) {
  constexpr size_t kMostBlocks = 12;
  const auto dispatches = [&](const mir::Statement& statement) {
    return statement.callee() && program.functions[statement.callee()].role == Role::kDispatcher;
  };
  return function.role == Role::kDispatcher && function.blocks.size() <= kMostBlocks &&
         !mir::has_statement(function, dispatches);
}

// The write of an item that follows the unsharing of its buffer at once, past any retains; else null.
const mir::Statement* item_write_after(const mir::Statement& unshare, std::span<const mir::Statement> following) {
  if (unshare.op != Op::kUnshare) return nullptr;
  const auto next = std::ranges::find_if(following, [](const mir::Statement& one) { return one.op != Op::kIncRef; });
  if (next == following.end() || next->op != Op::kWrite) return nullptr;
  mir::Place item = unshare.places[0];
  for (mir::Step& step : item.steps) step.is_checked = false;
  const mir::Steps& steps = next->places[0].steps;
  return !steps.empty() && steps.back().kind == mir::Step::Kind::kIndex && item.then(steps.back()) == next->places[0]
             ? &*next
             : nullptr;
}

}  // namespace

FunctionWriter::FunctionWriter(Unit& unit, mir::FunctionId id)
    : unit_(unit),
      program_(unit.program),
      id_(id),
      function_(program_.functions[id]),
      variables_(function_.locals.size()),
      usage_(mir::count_usage(function_)) {}

WrittenFunction FunctionWriter::write() {
  for (const mir::LocalId parameter : function_.parameters()) variable(parameter)->is_parameter = true;
  if (unit_.takes_line(id_))
    line_parameter_ = tree_.variable({.type = "mi_Line ", .name = "line", .is_parameter = true});
  if (unit_.frames.is_stepped(id_)) steps_.emplace(unit_, id_, tree_, [&](mir::LocalId id) { return variable(id); });
  tree_.body = sequence(mir::BlockId{0}, {});
  if (steps_) steps_->keep_rooms();
  tree_.keeps_users_variables = unit_.options.has_line_directives;
  if (function_.is_users && !tree_.keeps_users_variables) find_passing_names();
  c::tidy(tree_,
          [&](const c::Variable& option) { return unit_.unwrapper(function_.locals.values()[option.local].type); });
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
  if (steps_) return {steps_->header(), StepWriter::prologue(body) + body};
  return {header(), std::move(body)};
}

c::Variable* FunctionWriter::add_variable(mir::LocalId id) {
  const mir::Local& local = function_.locals[id];
  const bool is_temporary =
      local.kind == mir::Local::Kind::kTemporary || (!function_.is_users && function_.role != Role::kSource);
  return variables_[id.index] = tree_.variable({.type = declarator(local),
                                                .name = std::string(text_of(local.name)),
                                                .is_temporary = is_temporary && id.index >= function_.parameter_count,
                                                .lender = local.lender ? variable(local.lender) : nullptr,
                                                .local = id.index});
}

std::string FunctionWriter::declarator(const mir::Local& local) {
  if (is_struct_variable(local)) return unit_.stack_room(local.type, 0) + ' ';
  const std::string& type = unit_.declarator(local.type);
  return local.is_view ? "const " + type + '*' : local.is_reference ? type + '*' : type;
}

std::string FunctionWriter::header() {
  std::string text = is_short_dispatch(program_, function_) ? "static inline MI_DISPATCH " : "static ";
  text.reserve(kUsualHeaderSize);
  text.append(unit_.result_declarator(function_.result)).append(unit_.function_name(id_)) += '(';
  for (const c::Variable& one : tree_.variables) {
    if (one.is_parameter) text.append(text.ends_with('(') ? "" : ", ").append(one.type).append(one.name);
  }
  text += text.ends_with('(') ? "void)" : ")";
  return text;
}

c::Block FunctionWriter::sequence(mir::BlockId first, mir::BlockId stop) {
  c::Block statements;
  if (first && function_.blocks[first].statements.size() > 1)
    statements.reserve(function_.blocks[first].statements.size() + 1);
  c::Block* const outer = std::exchange(block_, &statements);
  for (mir::BlockId id = first; id; id = function_.blocks[id].end.exit) {
    add_statements(function_.blocks[id]);
    add_end(function_.blocks[id].end, stop);
  }
  block_ = outer;
  return statements;
}

void FunctionWriter::add_statements(const mir::Block& block) {
  const std::vector<mir::Statement>& statements = block.statements;
  uint32_t noted_line = 0;
  for (size_t at = 0; at < statements.size(); at++) {
    const mir::Statement& statement = statements[at];
    tree_.span = statement.span;
    if (steps_) steps_->before(*block_, statement);
    if (unit_.needs && function_.is_users) note_allocation(statement, noted_line);
    following_ = std::span(statements).subspan(at + 1);
    at += add_counted(statement);
    if (steps_) steps_->after(*block_, statement, [&](const mir::Statement& extra) { add_statement(extra); });
  }
  add_retains_apart_from(nullptr);
}

// An inc_ref goes into the expression that reads the value or hands it on, where there is one.
size_t FunctionWriter::add_counted(const mir::Statement& statement) {
  if (statement.is_moot || (statement.op == Op::kDecRef && std::erase(given_up_, statement.operands[0].local()) != 0))
    return 0;
  if (statement.op == Op::kIncRef) {
    pending_retains_.push_back(statement.operands[0].local());
    return 0;
  }
  if (statement.op == Op::kRead && !following_.empty() && following_[0].op == Op::kIncRef &&
      following_[0].operands[0] == statement.result && !function_.locals[statement.result].is_view) {
    c::Expr* value = place(statement.places[0]);
    add_result(statement, following_[0].is_moot
                              ? moved(value)
                              : tree_.call(unit_.inc_ref(type_of(statement.result)), {value}, c::kReads));
    return 1;
  }
  if (const mir::Statement* write = function_.is_users && !steps_ ? item_write_after(statement, following_) : nullptr) {
    const auto retains = static_cast<size_t>(write - following_.data());
    for (const mir::Statement& retain : following_.first(retains)) add_counted(retain);
    add_retains_apart_from(write);
    add_item_store(statement, *write);
    return retains + 1;
  }
  if (waits_for_init(statement)) return 0;
  add_retains_apart_from(&statement);
  if (const auto made = awaiting_init_.extract(&statement)) {
    add_creation(*made.mapped(), statement);
  } else {
    add_statement(statement);
  }
  return 0;
}

void FunctionWriter::add_retains_apart_from(const mir::Statement* next) {
  if (pending_retains_.empty()) return;
  mir::Operands handed_on;
  for (size_t at = 0; next != nullptr && at < next->operands.size(); at++) {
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

void FunctionWriter::add_call(std::string_view name, const std::vector<c::Expr*>& arguments) {
  add({.expr = tree_.call(name, arguments, c::kWrites)});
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
                  .is_one_line = returns_on_own_line(end),
                  .body = sequence(end.targets[0], end.exit),
                  .otherwise = sequence(end.targets[1], end.exit),
                  .span = end.span});
    case End::kJump: break;
  }
  if (end.targets[0] == stop) return;
  const bool is_break = end.targets[0] == loops_.back().exit;
  add({.kind = is_break ? Form::kBreak : Form::kContinue});
  loops_.back().statement->breaks += is_break ? 1 : 0;
  loops_.back().statement->has_continue |= !is_break;
}

bool FunctionWriter::returns_on_own_line(const mir::Terminator& branch) const {
  const Sources& sources = unit_.checked.sources;
  return branch.span && std::ranges::all_of(branch.targets, [&](mir::BlockId way) {
           const mir::Terminator& end = function_.blocks[way].end;
           return end.kind == End::kReturn && end.span &&
                  sources.line_at(end.span.begin) == sources.line_at(branch.span.begin);
         });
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
  const int breaks_before = loops_.empty() ? 0 : loops_.back().statement->breaks;
  const size_t points_before = steps_ ? steps_->resume_points() : 0;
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
  const bool leaves_loop = !loops_.empty() && loops_.back().statement->breaks != breaks_before;
  const bool is_either = arms.size() == 2 && arms[0].labels.size() == 1;
  // A point of resumption is a `case` of the `switch` around the whole body.
  const bool resumes = steps_ && steps_->resume_points() != points_before;
  if (!subject.is_option && !leaves_loop && !resumes && !is_either) {
    return add({.kind = Form::kSwitch,
                .expr = tag(operand(end.operand), type),
                .never_returns = !end.exit,
                .arms = std::move(arms),
                .span = end.span});
  }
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
