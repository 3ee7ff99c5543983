#include "lower/flow_checks.h"

#include "check/gpu_facts.h"
#include "check/relations.h"
#include "lower/errors.h"
#include "lower/lower.h"
#include "mir/dataflow.h"
#include "mir/walk.h"

namespace mic::lower {
namespace {

using check::TypeId;
using mir::Op;
using mir::Operand;

// One reason why something may have no value.
struct Gap {
  enum class Kind : uint8_t { kDeclared, kMoved, kField, kSuperInit };
  Kind kind;
  Operand root;
  TypeId type;
  NameId name;
  Span span;
  check::TypeDeclId owner;  // Of a field.
  uint32_t field = 0;
  bool is_inherited = false;  // `super.init` fills it.
};
using Gaps = mir::SmallSet<uint32_t>;

class FlowChecker {
 public:
  FlowChecker(mir::Program& program, mir::Function& function, Diagnostics& diagnostics)
      : program_(program), checked_(program.checked), function_(function), diagnostics_(diagnostics) {}

  void run() {
    const Gaps at_entry = gaps_of_init();
    mir::for_each_statement(function_, [&](const mir::Statement& statement) { add_gap(statement); });
    if (gaps_.empty()) return;
    const auto transfer = [&](mir::BlockId block, Gaps& open) { walk(block, open); };
    const std::vector<Gaps> states = mir::solve(function_, mir::Direction::kForward, at_entry, transfer,
                                                [](Gaps& into, const Gaps& from) { return into.unite(from); });
    is_reporting_ = true;
    for (const mir::BlockId block : function_.blocks.ids()) {
      Gaps open = states[block.index];
      walk(block, open);
    }
  }

 private:
  bool may_lack_zero(TypeId type) { return checked_.types[type].has_generics || !check::has_zero(checked_, type); }

  uint32_t add(const Gap& gap) {
    gaps_.push_back(gap);
    return static_cast<uint32_t>(gaps_.size() - 1);
  }

  void add_gap(const mir::Statement& statement) {
    if (statement.op != Op::kUnset || statement.index == static_cast<uint32_t>(mir::UnsetCause::kField)) return;
    const Operand root = statement.places[0].root;
    const TypeId type = program_.type_of(function_, root);
    const bool is_move = statement.index == static_cast<uint32_t>(mir::UnsetCause::kMoved);
    if (!is_move && !may_lack_zero(type)) return;
    const NameId name = root.local() ? function_.locals[root.local()].name : program_.globals[root.global()].name;
    gap_of_[key(statement)] =
        add({is_move ? Gap::Kind::kMoved : Gap::Kind::kDeclared, root, type, name, statement.span});
  }

  static uint64_t key(const mir::Statement& statement) { return reinterpret_cast<uintptr_t>(&statement); }

  Gaps gaps_of_init() {
    Gaps open;
    const check::Function* source = function_.source ? &checked_.functions[function_.source] : nullptr;
    if (source == nullptr || !source->owner || checked_.type_decls[source->owner].init != function_.source) return open;
    const Operand self = mir::LocalId{0};
    for (const TypeId part : class_chain(checked_, function_.locals[self.local()].type)) {
      const check::TypeDeclId owner = checked_.types[part].declaration();
      const check::TypeDecl& declared = checked_.type_decls[owner];
      for (uint32_t at = 0; at < declared.fields.size(); at++) {
        const check::Field& field = declared.fields[at];
        const TypeId type = check::member_type(checked_, part, field.type);
        if (field.default_value || !may_lack_zero(type)) continue;
        open.insert(add({Gap::Kind::kField, self, type, field.name, field.span, owner, at}));
      }
      if (!declared.init || owner == source->owner) continue;
      for (Gap& gap : gaps_) gap.is_inherited = true;
      open.insert(add({.kind = Gap::Kind::kSuperInit, .is_inherited = true}));
    }
    return open;
  }

  bool calls_super_init(const mir::Statement& statement) const {
    if (statement.op != Op::kCallTarget || statement.operands.empty() || statement.operands[0] != mir::LocalId{0})
      return false;
    const check::FunctionId callee = function_.targets[statement.index].callee.function;
    const check::TypeDeclId owner = callee ? checked_.functions[callee].owner : check::TypeDeclId{};
    return owner && checked_.type_decls[owner].init == callee && callee != function_.source;
  }

  bool is_field(const Gap& gap, const mir::Step& step) const {
    return step.owner && checked_.types[step.owner].declaration() == gap.owner && step.field == gap.field;
  }

  void walk(mir::BlockId id, Gaps& open) {
    const mir::Block& block = function_.blocks[id];
    for (const mir::Statement& statement : block.statements) step(statement, open);
    use({block.end.operand}, block.end.span, open);
    if (block.end.kind != mir::Terminator::Kind::kReturn || !is_reporting_) return;
    for (const uint32_t index : open) {
      const Gap& gap = gaps_[index];
      if (gap.kind == Gap::Kind::kSuperInit) diagnostics_.report(function_.span, kMissingSuperInit);
      if (gap.kind != Gap::Kind::kField || gap.is_inherited || is_deferred(gap, function_.span)) continue;
      diagnostics_.report(function_.span, kFieldLeftUnset, gap.name).note(gap.span, kFieldHasNoZero, name_of(gap));
    }
  }

  void step(const mir::Statement& statement, Gaps& open) {
    const auto fill = [&](const auto& is_filled) {
      open.erase_if([&](uint32_t gap) { return is_filled(gaps_[gap]); });
    };
    if (statement.op == Op::kUnset) {
      if (const auto gap = gap_of_.find(key(statement)); gap != gap_of_.end()) open.insert(gap->second);
      return;
    }
    if (open.empty() || (statement.op >= Op::kEndScope && statement.op <= Op::kCheckReady)) return;
    const bool is_super_init = calls_super_init(statement);
    for (const Operand operand : std::span(statement.operands).subspan(is_super_init ? 1 : 0))
      use({operand}, statement.span, open);
    if (is_super_init) fill([](const Gap& gap) { return gap.is_inherited; });
    for (const mir::Place& place : statement.places) {
      if (statement.op == Op::kWrite) {
        fill([&](const Gap& gap) {
          if (gap.root != place.root) return false;
          return gap.kind == Gap::Kind::kField ? place.steps.size() == 1 && is_field(gap, place.steps[0])
                                               : place.steps.empty();
        });
      }
      use(place, statement.span, open);
    }
    if (statement.result) fill([&](const Gap& gap) { return gap.root == statement.result; });
  }

  void use(const mir::Place& place, Span span, const Gaps& open) {
    if (!is_reporting_ || !place.root) return;
    for (const uint32_t index : open) {
      const Gap& gap = gaps_[index];
      if (gap.root != place.root) continue;
      if (gap.kind == Gap::Kind::kField && !place.steps.empty() && !is_field(gap, place.steps[0])) continue;
      if (gap.kind == Gap::Kind::kMoved || !is_deferred(gap, span)) return report(gap, span);
    }
  }

  // Only an instance can tell whether a generic type has a zero.
  bool is_deferred(const Gap& gap, Span span) {
    if (!check::has_zero(checked_, gap.type)) return false;
    function_.zero_uses.push_back({gap.type, span});
    return true;
  }

  std::string name_of(const Gap& gap) const { return check::type_name(checked_, gap.type); }

  void report(const Gap& gap, Span span) {
    if (gap.kind == Gap::Kind::kMoved) {
      Diagnostic& error = diagnostics_.report(span, kUseAfterMove, gap.name)
                              .note(gap.span, gap.span.begin >= span.begin ? kMovedInEarlierPass : kMovedHere);
      const bool is_resident =
          !check::is_resource(checked_, gap.type) || check::is_library_type(checked_, gap.type, "DeviceBuffer");
      if (!is_resident) error.help(kResourcesMove, name_of(gap));
    } else if (gap.kind == Gap::Kind::kField) {
      diagnostics_.report(span, kFieldUsedEarly, gap.name).note(gap.span, kFieldHasNoZero, name_of(gap));
    } else {
      diagnostics_.report(span, kReadUnassigned, gap.name).note(gap.span, kHasNoZero, name_of(gap));
    }
  }

  mir::Program& program_;
  check::Program& checked_;
  mir::Function& function_;
  Diagnostics& diagnostics_;
  std::vector<Gap> gaps_;
  HashMap<uint64_t, uint32_t> gap_of_;
  bool is_reporting_ = false;
};

}  // namespace

void check_flow(mir::Program& program, mir::Function& function, Diagnostics& diagnostics) {
  FlowChecker(program, function, diagnostics).run();
}

}  // namespace mic::lower
