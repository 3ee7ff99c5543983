#include "rc/costs.h"

#include <set>

#include "check/relations.h"
#include "mir/print.h"
#include "mir/walk.h"
#include "support/diagnostics.h"

namespace mic::rc {
namespace {

using mir::Op;
using Shape = mono::Layout::Shape;

class CostFinder {
 public:
  explicit CostFinder(const Context& context)
      : context_(context), program_(context.program), allocates_(program_.functions.size()) {}

  std::string run(const Cycles& cycles) {
    const std::vector<mir::FunctionId> order = program_.reached;
    for (bool changed = true; changed;) {
      changed = false;
      for (const mir::FunctionId id : order) {
        function_ = &program_.functions[id];
        const bool before = allocates_[id.index];
        mir::for_each_statement(*function_, [&](const mir::Statement& one) {
          allocates_[id.index] = allocates_[id.index] || !allocation(one).empty();
        });
        changed |= before != allocates_[id.index];
      }
    }
    for (const mir::FunctionId id : order) {
      function_ = &program_.functions[id];
      if (function_->is_users) visit_loops();
    }
    for (const CycleStore& store : cycles.stores) {
      function_ = &program_.functions[store.function];
      add({.span = store.span},
          fmt::format("collector: this store into a {} can close a cycle", name_of(store.holder)));
    }
    std::string text;
    for (const auto& [path, line, cost] : costs_) text += fmt::format("{}:{}: {}\n", path, line, cost);
    return text;
  }

 private:
  // A loop reaches from its head to the last jump back there. What leaves it runs only once.
  void visit_loops() {
    std::vector<bool> repeats(function_->blocks.size());
    for (bool changed = true; changed;) {
      changed = false;
      for (uint32_t at = function_->blocks.size(); at-- > 0;) {
        const mir::Terminator& end = function_->blocks.values()[at].end;
        const auto goes_round = [&](mir::BlockId target) { return target.index <= at || repeats[target.index]; };
        if (!repeats[at] && std::ranges::any_of(end.targets, goes_round)) repeats[at] = changed = true;
      }
    }
    uint32_t last_in_loop = 0;
    for (const mir::BlockId id : function_->blocks.ids()) {
      const mir::Block& block = function_->blocks[id];
      if (id.index > 0 && id.index <= last_in_loop && repeats[id.index]) {
        for (const mir::Statement& statement : block.statements) visit(statement);
      }
      if (block.end.kind == mir::Terminator::Kind::kLoop && block.end.step)
        last_in_loop = std::max(last_in_loop, block.end.step.index);
    }
  }

  void visit(const mir::Statement& statement) {
    if (const std::string what = allocation(statement); !what.empty()) add(statement, "allocation: " + what);
    if (statement.op == Op::kUnshare) {
      add(statement,
          fmt::format("copy if shared: a {} is tested before it is written, as the loop may share or replace it",
                      name_of(program_.type_of(*function_, statement.places[0]))));
    }
    const mir::LocalId counted = (statement.op == Op::kIncRef || statement.op == Op::kDecRef) && !statement.is_moot
                                     ? statement.operands[0].local()
                                     : mir::LocalId{};
    if (counted && statement.op == Op::kIncRef)
      add(statement, fmt::format("inc_ref: {} {}", describe(counted), why_held(counted)));
    if (counted && statement.op == Op::kDecRef && !function_->locals[counted].on_stack) {
      add(statement, fmt::format("dec_ref: {} is not used again", describe(counted)));
    }
    if (statement.op != Op::kRead && statement.op != Op::kCopy) return;
    const mir::Local& result = function_->locals[statement.result];
    const mono::Layout& layout = context_.layouts.of(result.type);
    if (layout.is_large() && !result.is_view) {
      add(statement, fmt::format("copy: about {} bytes of {}, which {}", layout.size, describe(statement.result),
                                 why_held(statement.result)));
    }
  }

  std::string allocation(const mir::Statement& statement) const {
    if (statement.callee() && allocates_[statement.index] && !program_.functions[statement.callee()].is_users) {
      return fmt::format("{} may need memory", mir::function_title(program_, program_.functions[statement.callee()]));
    }
    if (statement.op == Op::kBuffer && statement.buffer_op() != mir::BufferOp::kCapacity &&
        statement.buffer_op() <= mir::BufferOp::kPush) {
      return "the list grows when it is full";
    }
    if (!statement.result || function_->locals[statement.result].on_stack) return {};
    const check::TypeId type = function_->locals[statement.result].type;
    const Shape shape = context_.layouts.of(type).shape;
    switch (statement.op) {
      case Op::kFormat: return "an f-string makes a new String";
      case Op::kConcat:
        return statement.index == 1 ? "the String grows when it is full"
                                    : "'+' makes a new String, as its left side is still needed";
      case Op::kReuse: return fmt::format("a new {} is made only if the old one is shared", name_of(type));
      case Op::kVariant:
        return shape == Shape::kBoxed ? fmt::format("a new {}, as none dies here to be reused", name_of(type)) : "";
      case Op::kClosure:
        return statement.operands.empty() ? "" : "a closure that is stored, returned or too large for the stack";
      case Op::kNew:
      case Op::kAggregate:
      case Op::kRepeat:
        if (shape != Shape::kObject && shape != Shape::kBuffer) return {};
        return fmt::format("a {} that is stored, changed, returned or too large for the stack", name_of(type));
      default: return {};
    }
  }

  std::string name_of(check::TypeId type) const { return check::type_name(program_.checked, type); }

  std::string describe(mir::LocalId id) const {
    const mir::Local& local = function_->locals[id];
    return local.kind == mir::Local::Kind::kTemporary ? "a " + name_of(local.type) : fmt::format("'{}'", local.name);
  }

  std::string why_held(mir::LocalId id) const {
    const Span disturbance = function_->locals[id].disturbed_at;
    if (!disturbance) return "is kept or changed while its source is still needed";
    return fmt::format("cannot be borrowed, as line {} may change where it came from",
                       program_.checked.sources.line_at(disturbance.begin));
  }

  void add(const mir::Statement& statement, std::string cost) {
    const Span span = statement.span ? statement.span : function_->span;
    if (!span) return;
    const Position where = program_.checked.sources.position_at(span.begin);
    costs_.emplace(program_.checked.sources[where.file].path, where.line, std::move(cost));
  }

  const Context& context_;
  const mir::Program& program_;
  const mir::Function* function_ = nullptr;
  std::vector<bool> allocates_;
  std::set<std::tuple<std::string, uint32_t, std::string>> costs_;
};

}  // namespace

std::string explain_costs(const Context& context, const Cycles& cycles) { return CostFinder(context).run(cycles); }

}  // namespace mic::rc
