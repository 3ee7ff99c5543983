#include "mir/verify.h"

#include "mir/fold.h"
#include "mir/liveness.h"
#include "mir/print.h"
#include "support/diagnostics.h"

namespace mic::mir {
namespace {

class Verifier {
 public:
  Verifier(const Program& program, const Function& function) : program_(program), function_(function) {}

  void check_regions() {
    walk(BlockId{0}, {}, {});
    require(visited_ == function_.blocks.size(), "a block lies in no region");
  }

  void check_assignment() const {
    const Liveness liveness(function_, std::vector<bool>(function_.locals.size(), true));
    for (const LocalId local : liveness.at_start(BlockId{0})) {
      require(local.index < function_.parameter_count, fmt::format("%{} may be read before it is set", local.index));
    }
  }

  void check_types() const {
    for (const Block& block : function_.blocks.values()) {
      for (const Statement& statement : block.statements) check_statement(statement);
      const TypeId given = program_.type_of(function_, block.end.operand);
      if (block.end.kind == Terminator::Kind::kBranch) require(given == check::kBoolType, "a condition is not bool");
      if (block.end.kind == Terminator::Kind::kReturn)
        require(given == function_.result, "a result has the wrong type");
    }
  }

 private:
  struct Loop {
    BlockId exit;
    BlockId step;
  };

  void require(bool holds, std::string_view breach) const {
    if (!holds) report_broken(program_, function_, breach);
  }

  // Follows one sequence of a region, which may end only at `stop` or by leaving the loop's pass.
  void walk(BlockId id, BlockId stop, Loop loop) {
    while (id) {
      require(id.index == visited_++, "the blocks are not in the order of their regions");
      const Terminator& end = function_.blocks[id].end;
      if (end.kind == Terminator::Kind::kJump) {
        const BlockId target = end.targets[0];
        require(target == stop || target == loop.exit || target == loop.step, "a jump crosses regions");
      } else if (end.kind == Terminator::Kind::kLoop) {
        walk(end.targets[0], end.step, {end.exit, end.step});
        walk(end.step, end.targets[0], {end.exit, {}});
      } else {
        for (const BlockId arm : end.targets) walk(arm, end.exit, loop);
      }
      id = end.exit;
    }
  }

  void check_call(const Statement& call) const {
    const Function& callee = program_.functions[call.callee()];
    require(call.operands.size() == callee.parameter_count, "a call has the wrong count of arguments");
    for (const LocalId id : callee.parameters()) {
      const Operand argument = call.operands[id.index];
      const TypeId given = argument.is_place() ? program_.type_of(function_, call.places[argument.index])
                                               : program_.type_of(function_, argument);
      require(given == callee.locals[id].type && argument.is_place() == callee.locals[id].is_reference,
              "an argument does not fit its parameter");
    }
    require(!call.result || function_.locals[call.result].type == callee.result, "a call's result has the wrong type");
  }

  void check_statement(const Statement& statement) const {
    require(statement.op < Op::kCallTarget, "a generic operation is left");
    for (const Operand operand : statement.operands) {
      require(!operand.global() && !(operand.local() && function_.locals[operand.local()].is_reference),
              "a global or a reference is used outside a place");
    }
    const TypeId result = program_.type_of(function_, statement.result);
    const auto operand = [&](size_t at) { return program_.type_of(function_, statement.operands[at]); };
    const auto place = [&] { return program_.type_of(function_, statement.places[0]); };
    switch (statement.op) {
      case Op::kCopy:
      case Op::kUnary: return require(result == operand(0), "a result and its operand differ in type");
      case Op::kRead:
      case Op::kTake: return require(result == place(), "a read has the wrong type");
      case Op::kWrite:
      case Op::kPut: return require(operand(0) == place(), "a write has the wrong type");
      case Op::kBinary:
        return require(result == (is_comparison(statement.binary_op()) ? check::kBoolType : operand(0)),
                       "an operator has the wrong result type");
      case Op::kCall: return check_call(statement);
      default: return;
    }
  }

  const Program& program_;
  const Function& function_;
  uint32_t visited_ = 0;
};

}  // namespace

void verify(const Program& program, const Function& function, bool is_instance) {
  Verifier verifier(program, function);
  verifier.check_regions();
  if (!is_instance) return;
  verifier.check_assignment();
  verifier.check_types();
}

void report_broken(const Program& program, const Function& function, std::string_view breach) {
  throw InternalError{fmt::format("{}, in\n{}", breach, print_function(program, function))};
}

}  // namespace mic::mir
