// Takes a dying cell apart in one step, and builds the next value in it.
//
// Counting alone would retain each part that is read from a cell and then release the cell, which releases the parts.
// Here those retains wait as long as they can. Where they meet the cell's release, a cell with one holder just hands
// its parts over, and is itself kept for a constructor further on.
#include "mir/dataflow.h"
#include "mir/walk.h"
#include "rc/ownership.h"

namespace mic::rc {
namespace {

using mir::BlockId;
using mir::LocalId;
using mir::Op;
using mir::Statement;
using End = mir::Terminator::Kind;
using Waiting = mir::SmallSet<LocalId>;

constexpr size_t kMostPayloads = 32;

struct Part {
  LocalId cell;
  uint32_t variant = 0;
  uint32_t field = 0;
};

class Reuser {
 public:
  Reuser(const Context& context, mir::Function& function) : context_(context), function_(function) {}

  void run() {
    if (!find_parts()) return;
    const std::vector<Waiting> states = mir::solve(
        function_, mir::Direction::kForward, Waiting{},
        [&](BlockId block, Waiting& waiting) { rewrite(block, waiting); },
        [](Waiting& into, const Waiting& from) { return into.intersect(from); });
    predecessors_.resize(function_.blocks.size());
    for (const BlockId id : function_.blocks.ids()) {
      Waiting waiting = states[id.index];
      std::vector<Statement> statements = rewrite(id, waiting);
      const mir::Terminator& end = function_.blocks[id].end;
      for (const BlockId target : end.targets) predecessors_[target.index]++;
      for (const LocalId part : waiting) {
        if (end.targets.size() == 1 && !states[end.targets[0].index].contains(part))
          statements.push_back(retain(part, end.span));
      }
      function_.blocks[id].statements = std::move(statements);
    }
    for (const BlockId id : function_.blocks.ids()) {
      std::vector<Statement>& statements = function_.blocks[id].statements;
      for (size_t at = 0; at < statements.size(); at++) {
        if (statements[at].op == Op::kOpen) offer_cell(id, at);
      }
    }
  }

 private:
  bool find_parts() {
    const mir::Usages usage = mir::count_usage(function_);
    mir::for_each_statement(function_, [&](const Statement& read) {
      const LocalId cell =
          read.op == Op::kRead && read.places[0].steps.size() == 1 ? read.places[0].root.local() : LocalId{};
      if (!cell || !usage[cell.index].is_fixed() || !usage[read.result.index].is_fixed()) return;
      const mir::Local& local = function_.locals[cell];
      const mono::Layout& layout = context_.layouts.of(local.type);
      const mir::Step& step = read.places[0].steps[0];
      if (layout.shape != mono::Layout::Shape::kBoxed || local.ownership != mir::Local::Ownership::kOwned ||
          layout.cases[step.variant].size() > kMostPayloads || context_.layouts.runs_drop(local.type)) {
        return;
      }
      parts_[read.result] = {cell, step.variant, step.field};
      if (function_.locals[read.result].ownership == mir::Local::Ownership::kOwned)
        function_.locals[read.result].part_of = cell;
    });
    return !parts_.empty();
  }

  LocalId cell_of(LocalId part) const { return part ? function_.locals[part].part_of : LocalId{}; }

  bool lies_in(LocalId part, LocalId whole) const {
    do part = cell_of(part);
    while (part && part != whole);
    return static_cast<bool>(part);
  }

  static Statement retain(LocalId part, Span span) { return {.op = Op::kIncRef, .operands = {part}, .span = span}; }

  // The local is about to give up its count, so neither it nor what lies in it can wait any longer.
  void settle(LocalId local, Waiting& waiting, std::vector<Statement>& statements, Span span) const {
    waiting.erase_if([&](LocalId part) {
      if (part != local && !lies_in(part, local)) return false;
      statements.push_back(retain(part, span));
      return true;
    });
  }

  std::vector<Statement> rewrite(BlockId id, Waiting& waiting) const {
    const mir::Block& block = function_.blocks[id];
    std::vector<Statement> statements;
    for (size_t at = 0; at < block.statements.size(); at++) {
      const Statement& statement = block.statements[at];
      if (statement.op == Op::kDecRef) {
        release(statement, waiting, statements);
        continue;
      }
      for (size_t operand = 0; operand < statement.operands.size(); operand++) {
        if (consumes(context_.program, function_, statement, operand))
          settle(statement.operands[operand].local(), waiting, statements, statement.span);
      }
      statements.push_back(statement);
      const LocalId cell = statement.op == Op::kRead ? cell_of(statement.result) : LocalId{};
      if (!cell) continue;
      waiting.insert(statement.result);
      at++;  // Its inc_ref.
    }
    if (block.end.kind == End::kReturn) settle(block.end.operand.local(), waiting, statements, block.end.span);
    return statements;
  }

  void release(const Statement& dec_ref, Waiting& waiting, std::vector<Statement>& statements) const {
    const LocalId cell = dec_ref.operands[0].local();
    if (waiting.contains(cell)) return waiting.erase(cell);
    Statement open{.op = Op::kOpen, .operands = {cell}, .span = dec_ref.span};
    waiting.erase_if([&](LocalId local) {
      if (cell_of(local) != cell) return false;
      const Part& part = parts_.at(local);
      if ((open.fields >> part.field & 1U) != 0 || (open.fields != 0 && open.index != part.variant)) return false;
      open.index = part.variant;
      open.fields |= 1U << part.field;
      open.operands.emplace_back(local);
      return true;
    });
    // What lies in a part that is handed over stays alive with that part.
    Waiting sheltered;
    for (const LocalId local : waiting) {
      const auto shelters = [&](mir::Operand kept) { return kept != cell && lies_in(local, kept.local()); };
      if (std::ranges::any_of(open.operands, shelters)) sheltered.insert(local);
    }
    waiting.erase_if([&](LocalId local) { return sheltered.contains(local); });
    settle(cell, waiting, statements, dec_ref.span);
    waiting.unite(sheltered);
    statements.push_back(open.fields != 0 ? open : dec_ref);
  }

  // The first constructor of the cell's type on some path from here that has no other way in.
  bool finds_use(BlockId id, size_t first, const Statement& open, LocalId spare) {
    mir::Block& block = function_.blocks[id];
    for (Statement& made : std::span(block.statements).subspan(first)) {
      if (made.op != Op::kVariant || function_.locals[made.result].type != function_.locals[spare].type ||
          made.operands.size() > kMostPayloads)
        continue;
      for (uint32_t at = 0; made.index == open.index && at < made.operands.size(); at++) {
        const auto part = parts_.find(made.operands[at].local());
        const bool is_in_place = part != parts_.end() && open.operands[0] == part->second.cell &&
                                 part->second.variant == made.index && part->second.field == at;
        if (is_in_place) made.fields |= 1U << at;
      }
      made.op = Op::kReuse;
      made.operands.emplace_back(spare);
      return true;
    }
    const std::span<const BlockId> targets = block.end.targets;
    if (block.end.kind == End::kLoop ||
        (targets.size() == 1 && (predecessors_[targets[0].index] != 1 || targets[0] <= id)))
      return false;
    std::vector<BlockId> without;
    std::ranges::copy_if(targets, std::back_inserter(without),
                         [&](BlockId target) { return !finds_use(target, 0, open, spare); });
    if (without.size() == targets.size()) return false;
    for (const BlockId target : without) {
      std::vector<Statement>& statements = function_.blocks[target].statements;
      statements.insert(statements.begin(), {.op = Op::kFreeCell, .operands = {spare}, .span = open.span});
    }
    return true;
  }

  void offer_cell(BlockId id, size_t at) {
    std::vector<Statement>& statements = function_.blocks[id].statements;
    const LocalId spare =
        function_.add_temporary(context_.program.type_of(function_, statements[at].operands[0]), intern("cell"));
    statements[at].result = spare;
    const Statement open = statements[at];
    if (finds_use(id, at + 1, open, spare)) return;
    statements.insert(statements.begin() + static_cast<ptrdiff_t>(at) + 1,
                      {.op = Op::kFreeCell, .operands = {spare}, .span = open.span});
  }

  const Context& context_;
  mir::Function& function_;
  HashMap<LocalId, Part> parts_;
  std::vector<int> predecessors_;
};

}  // namespace

void reuse_cells(const Context& context, mir::Function& function) {
  if (mir::has_op(function, Op::kRead)) Reuser(context, function).run();
}

}  // namespace mic::rc
