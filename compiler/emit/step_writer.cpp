#include "emit/step_writer.h"

#include <ranges>

#include "mir/liveness.h"
#include "rc/cycles.h"
#include "rc/ownership.h"

namespace mic::emit {
namespace {

using mir::LocalId;
using Form = c::Stmt::Kind;

constexpr const char* kResumeHere = "MI_RESUME_HERE";

bool is_resume_point(const c::Stmt& statement) {
  return statement.kind == Form::kLabel ? statement.text.starts_with("case ")
                                        : statement.kind == Form::kExpr && statement.expr->text == kResumeHere;
}

}  // namespace

StepWriter::StepWriter(Unit& unit, mir::FunctionId id, c::Tree& tree, Variables variable)
    : unit_(unit), id_(id), function_(unit.program.functions[id]), tree_(tree) {
  for (const char* name : {"frame", "this_task", "resume_at", "returned", "awaited"}) unit_.names.reserve(name);
  for (c::Variable& parameter : tree_.variables) parameters_.push_back(&parameter);
  for (const LocalId parameter : function_.parameters()) keep(parameter);
  find_kept_locals();
  // Like a parameter, a member of the frame is declared nowhere and has its name throughout.
  for (auto& [local, member] : kept_) {
    member = variable(local);
    member->is_parameter = true;
    if (!needs_flag(local)) continue;
    const std::string name = "holds_" + (member->name.empty() ? "temporary" : member->name);
    flags_[local] = tree_.variable({.type = "bool ", .name = name, .is_parameter = true});
  }
  if (function_.result != check::kVoidType) frame_.result = unit_.declarator(function_.result);
}

bool StepWriter::needs_flag(LocalId id) const {
  const mir::Local& local = function_.locals[id];
  if (!unit_.frames.can_abandon()) return false;
  if (local.on_stack) return !unit_.stack_releaser(local.on_stack).empty();
  return local.ownership == mir::Local::Ownership::kOwned || spare_cells_.contains(id);
}

std::string StepWriter::release_of(LocalId id) const {
  const mir::Local& local = function_.locals[id];
  const std::string member = "frame->" + kept_.at(id)->name;
  if (spare_cells_.contains(id)) return fmt::format("{}({})", unit_.cell_freer(local.type), member);
  if (!local.on_stack) return fmt::format("{}({})", unit_.dec_ref(local.type), member);
  const std::string cast = local.on_stack == local.type ? "" : '(' + unit_.c_type(local.on_stack) + ')';
  return fmt::format("{}({}{})", unit_.stack_releaser(local.on_stack), cast, member);
}

void StepWriter::keep_rooms() const {
  for (const auto& [local, member] : kept_) {
    if (function_.locals[local].on_stack) member->lender->is_parameter = true;
  }
}

void StepWriter::keep(LocalId local) {
  for (; local; local = function_.locals[local].lender) kept_[local];
}

// What is live after an await, or is reached through its address during one.
void StepWriter::find_kept_locals() {
  const mir::Liveness liveness(function_, std::vector<bool>(function_.locals.size(), true));
  for (const mir::BlockId block : function_.blocks.ids()) {
    mir::LocalSet live = liveness.before_end(block);
    // No release then follows to keep an argument live, though it may be an object on the stack.
    const bool ends_in_panic = function_.blocks[block].end.kind == mir::Terminator::Kind::kUnreachable;
    for (const mir::Statement& statement : std::views::reverse(function_.blocks[block].statements)) {
      const bool is_await = unit_.frames.awaits(id_, statement.callee());
      if (statement.op == mir::Op::kOpen) spare_cells_.insert(statement.result);
      for (size_t at = 0; at < statement.operands.size(); at++) {
        const LocalId local = statement.operands[at].local();
        if (!local) continue;
        const bool is_given = statement.op == mir::Op::kDecRef || statement.op == mir::Op::kFreeCell ||
                              rc::consumes(unit_.program, function_, statement, at);
        if (is_given && (local == statement.result || !live.contains(local))) given_up_[&statement].push_back(local);
        if (is_await && (ends_in_panic || unit_.program.functions[statement.callee()].locals.values()[at].is_view))
          keep(local);
      }
      if (is_await) {
        for (const mir::Place& place : statement.places) keep(place.root.local());
        for (const LocalId local : live) {
          if (local != statement.result) keep(local);
        }
      }
      liveness.step_back(statement, live);
    }
  }
}

void StepWriter::set(c::Block& block, c::Expr* place, std::string_view value) const {
  block.push_back(tree_.assign(place, tree_.atom(value)));
}

void StepWriter::set_flag(c::Block& block, LocalId local, bool holds) const {
  if (const auto flag = flags_.find(local); flag != flags_.end())
    set(block, tree_.use(flag->second), holds ? "true" : "false");
}

void StepWriter::before(c::Block& block, const mir::Statement& statement) const {
  const auto found = given_up_.find(&statement);
  if (found == given_up_.end()) return;
  for (const LocalId local : found->second) set_flag(block, local, false);
}

void StepWriter::after(c::Block& block, const mir::Statement& statement,
                       Callback<void(const mir::Statement&)> add) const {
  if (rc::leaves_stale_value(statement) && flags_.contains(statement.places[0].root.local()))
    add(rc::emptying(unit_.program, function_, statement));
  // The part of a cell has no count of its own until it is retained, or the cell is opened.
  if (statement.result && !function_.locals[statement.result].part_of) set_flag(block, statement.result, true);
  if (statement.op != mir::Op::kIncRef && statement.op != mir::Op::kOpen) return;
  for (const mir::Operand part : statement.operands | std::views::drop(statement.op == mir::Op::kOpen ? 1 : 0)) {
    if (function_.locals[part.local()].part_of) set_flag(block, part.local(), true);
  }
}

std::string StepWriter::new_resume_point(mir::FunctionId callee) {
  frame_.awaited.push_back(callee);
  return std::to_string(frame_.awaited.size());
}

std::string StepWriter::frame_of(mir::FunctionId callee) const {
  return "frame->awaited." + unit_.function_name(callee);
}

void StepWriter::add_suspension(c::Block& block, c::Expr* line) {
  const std::string point = new_resume_point({});
  set(block, tree_.atom("frame->resume_at"), point);
  block.push_back(tree_.stmt({.kind = Form::kReturn, .expr = tree_.call("mi_task_suspend", {line}, c::kWrites)}));
  block.push_back(tree_.stmt({.kind = Form::kLabel, .text = "case " + point}));
}

c::Expr* StepWriter::add_await(c::Block& block, const mir::Statement& statement, c::Expr* start) {
  const mir::FunctionId callee = statement.callee();
  const bool is_on_heap = unit_.frames.is_on_heap(id_, callee);
  if (is_on_heap) {
    set(block, tree_.atom(frame_of(callee)),
        fmt::format("({0} *)mi_alloc(sizeof({0}), \"frame\")", unit_.frames.name(callee, "Frame")));
  }
  const auto address = [&] { return tree_.atom((is_on_heap ? "" : "&") + frame_of(callee)); };
  start->operands.insert(start->operands.begin(), address());
  block.push_back(tree_.stmt({.expr = start}));
  block.push_back(tree_.stmt(
      {.expr = tree_.call(kResumeHere, {tree_.atom("frame"), tree_.atom(new_resume_point(callee))}, c::kWrites)}));
  c::Expr* has_ended = tree_.call(unit_.frames.name(callee, "step"), {address()}, c::kWrites);
  block.push_back(tree_.stmt({.kind = Form::kIf,
                              .expr = tree_.negation(has_ended),
                              .body = {tree_.stmt({.kind = Form::kReturn, .expr = tree_.atom("false")})}}));
  if (unit_.frames.can_abandon()) set(block, tree_.atom("frame->resume_at"), "0");
  return tree_.atom(frame_of(callee) + (is_on_heap ? "->" : ".") + "returned", c::kReads);
}

void StepWriter::finish_await(c::Block& block, const mir::Statement& statement) {
  const mir::FunctionId callee = statement.callee();
  if (!unit_.frames.is_on_heap(id_, callee)) return;
  c::Expr* size = tree_.atom(fmt::format("sizeof({})", unit_.frames.name(callee, "Frame")));
  block.push_back(tree_.stmt({.expr = tree_.call("mi_free", {tree_.atom(frame_of(callee)), size}, c::kWrites)}));
}

void StepWriter::add_return(c::Block& block, c::Expr* value) {
  if (value != nullptr) block.push_back(tree_.assign(tree_.atom("frame->returned"), value));
  block.push_back(tree_.stmt({.kind = Form::kReturn, .expr = tree_.atom("true")}));
}

// C++ lets no jump pass an initialiser. Returns whether the block holds a point of resumption.
bool StepWriter::split_declarations(c::Block& block) {
  bool is_passed = false;
  c::Block reversed;
  for (c::Stmt* statement : std::views::reverse(block)) {
    bool holds_point = is_resume_point(*statement);
    for (c::Block* inner : {&statement->body, &statement->otherwise}) holds_point |= split_declarations(*inner);
    for (c::Arm& arm : statement->arms) holds_point |= split_declarations(arm.body);
    reversed.push_back(statement);
    c::Stmt* assignment = holds_point ? statement->init : is_passed ? statement : nullptr;
    if (assignment != nullptr && assignment->kind == Form::kExpr && assignment->declares != nullptr)
      reversed.push_back(
          tree_.stmt({.kind = Form::kDeclare, .declares = std::exchange(assignment->declares, nullptr)}));
    is_passed |= holds_point;
  }
  block.assign(reversed.rbegin(), reversed.rend());
  return is_passed;
}

void StepWriter::move_into_frame() {
  // A member needs no `(void)`.
  std::erase_if(tree_.body, [](const c::Stmt* one) {
    const bool is_cast = one->kind == Form::kExpr && one->expr->kind == c::Expr::Kind::kCast;
    return is_cast && one->expr->operands[0]->variable != nullptr && one->expr->operands[0]->variable->is_parameter;
  });
  if (split_declarations(tree_.body)) {
    // Ends every way, so the `switch` needs no `break`.
    tree_.body.back()->never_returns = true;
    tree_.body = {
        tree_.stmt({.kind = Form::kSwitch, .expr = tree_.atom("frame->resume_at"), .arms = {{.body = tree_.body}}})};
  }
  for (const auto& [local, flag] : flags_)
    frame_.holders.push_back({flag->name, release_of(local), local.index < function_.parameter_count});
  for (c::Variable& variable : tree_.variables) {
    if (!variable.is_parameter) continue;
    const bool is_parameter = std::ranges::find(parameters_, &variable) != parameters_.end();
    (is_parameter ? frame_.parameters : frame_.variables).push_back({variable.type, variable.name});
    variable.name.insert(0, "frame->");
  }
  unit_.frames.add(id_, frame_);
}

std::string StepWriter::header() const {
  return fmt::format("static bool {}({} *frame)", unit_.frames.name(id_, "step"), unit_.frames.name(id_, "Frame"));
}

std::string StepWriter::prologue(const std::string& body) {
  return body.find("frame->") == std::string::npos ? "    (void)frame;\n" : "";
}

}  // namespace mic::emit
