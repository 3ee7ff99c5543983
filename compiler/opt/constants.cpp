#include "mir/fold.h"
#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::Op;
using mir::Operand;

// What is known of the temporaries that are set once.
class Facts {
 public:
  Facts(const mir::Program& program, const mir::Function& function)
      : program_(program), function_(function), sources_(function.locals.size()) {}

  void note(const mir::Statement& statement) {
    if (function_.locals[statement.result].kind == mir::Local::Kind::kTemporary)
      sources_[statement.result.index] = &statement;
  }

  Operand constant(Operand value) {
    const mir::Statement* source = source_of(value, Op::kCopy);
    return source != nullptr && source->operands[0].constant() && is_fixed(value.local()) ? source->operands[0]
                                                                                          : Operand{};
  }

  // What the field was made from, if its tuple or struct is a literal.
  Operand part(const mir::Place& place) {
    if (place.steps.size() != 1 || place.steps[0].kind != mir::Step::Kind::kField) return {};
    if (const mir::Constant* whole = program_.constant(place.root)) {
      const bool is_literal = whole->kind == mir::Constant::Kind::kAggregate && !whole->name;
      return is_literal ? whole->parts[place.steps[0].field] : Operand{};
    }
    const mir::Statement* source = source_of(place.root, Op::kAggregate);
    // If the whole is needed as well, its parts are better borrowed from it.
    if (source == nullptr || !is_fixed(place.root.local()) ||
        usage_[place.root.index].uses != part_reads_[place.root.index])
      return {};
    const Operand value = source->operands[place.steps[0].field];
    return !value.local() || is_fixed(value.local()) ? value : Operand{};
  }

  // Whether the value was masked to lie from zero to below `limit`.
  bool is_below(Operand value, int limit) {
    if (const mir::Statement* source = source_of(value, Op::kConvert))
      return is_fixed(value.local()) && is_below(source->operands[0], limit);
    const mir::Statement* source = source_of(value, Op::kBinary);
    if (source == nullptr || source->binary_op() != ast::BinaryOp::kBitAnd || !is_fixed(value.local())) return false;
    const mir::Constant* mask = program_.constant(source->operands[1]);
    return mask != nullptr && mask->integer >= 0 && mask->integer < limit;
  }

 private:
  // Most functions never need the counts.
  bool is_fixed(mir::LocalId local) {
    if (usage_.empty()) count();
    return usage_[local.index].is_fixed() && !function_.locals[local].is_reference;
  }

  void count() {
    usage_ = mir::count_usage(function_);
    part_reads_.resize(usage_.size());
    mir::for_each_statement(function_, [&](const mir::Statement& read) {
      if (read.op == Op::kRead && read.places[0].steps.size() == 1 && read.places[0].root.local())
        part_reads_[read.places[0].root.index]++;
    });
  }

  // The latest definition, if it is of this kind.
  const mir::Statement* source_of(Operand value, Op op) const {
    const mir::Statement* source = value.local() ? sources_[value.index] : nullptr;
    return source != nullptr && source->op == op ? source : nullptr;
  }

  const mir::Program& program_;
  const mir::Function& function_;
  mir::Usages usage_;
  SmallVector<uint32_t, 32> part_reads_;
  SmallVector<const mir::Statement*, 32> sources_;
};

bool is_shift(const mir::Statement& statement) {
  return statement.op == Op::kBinary &&
         (statement.binary_op() == ast::BinaryOp::kShiftLeft || statement.binary_op() == ast::BinaryOp::kShiftRight);
}

}  // namespace

bool propagate_constants(const Context& context, mir::Function& function) {
  Facts facts(context.program, function);
  bool changed = false;
  const auto replace = [&](mir::Operand& operand) {
    const Operand value = facts.constant(operand);
    if (!value) return;
    operand = value;
    changed = true;
  };
  // A temporary is defined before its uses in the order of the blocks.
  for (mir::Block& block : function.blocks.values()) {
    for (mir::Statement& statement : block.statements) {
      if (statement.op != mir::Op::kEndScope) mir::for_each_operand(statement, replace);
      if (!statement.result) continue;
      const check::TypeId type = function.locals[statement.result].type;
      Operand known;
      if (statement.op == Op::kRead &&
          !context.layouts.runs_drop(context.program.type_of(function, statement.places[0].root)))
        known = facts.part(statement.places[0]);
      if (const mir::ConstantId folded = mir::fold(context.program, function, statement)) known = folded;
      if (known) {
        statement = {.op = Op::kCopy, .result = statement.result, .operands = {known}, .span = statement.span};
        changed = true;
      }
      if (is_shift(statement))
        statement.has_small_count |= facts.is_below(statement.operands[1], check::bit_width(type));
      facts.note(statement);
    }
    replace(block.end.operand);
  }
  return changed;
}

}  // namespace mic::opt
