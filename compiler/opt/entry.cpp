#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

// The call with which the entry ends, if its result is the program's status and nothing else calls that function.
const mir::Statement* final_call(const mir::Program& program) {
  const mir::Function& entry = program.functions[program.entry];
  const mir::Block& body = entry.blocks.values()[0];
  if (entry.blocks.size() != 1 || body.statements.empty() || body.end.kind != mir::Terminator::Kind::kReturn)
    return nullptr;
  const mir::Statement& call = body.statements.back();
  if (!call.callee() || !call.operands.empty()) return nullptr;
  const mir::Function& callee = program.functions[call.callee()];
  const bool gives_status =
      callee.result == check::kVoidType ? !body.end.operand.local() : body.end.operand == call.result;
  if (!callee.is_users || callee.name != intern("main") || !gives_status ||
      std::ranges::count(program.called_from_c, call.callee()) != 0)
    return nullptr;
  int calls = 0;
  for (const mir::FunctionId id : program.reached) {
    mir::for_each_statement(program.functions[id],
                            [&](const mir::Statement& one) { calls += one.callee() == call.callee() ? 1 : 0; });
  }
  return calls == 1 ? &call : nullptr;
}

}  // namespace

void merge_main_into_entry(const Context& context) {
  mir::Program& program = context.program;
  const mir::Statement* call =
      program.is_library || program.checked.platform.is_freestanding ? nullptr : final_call(program);
  if (call == nullptr) return;
  mir::Function& entry = program.functions[program.entry];
  mir::Function main = program.functions[call->callee()];
  mir::Block& start = entry.blocks.values()[0];
  start.statements.pop_back();
  const auto moved = [first = main.locals.size()](mir::LocalId id) { return id ? mir::LocalId{first + id.index} : id; };
  for (mir::Local local : entry.locals.values()) {
    local.lender = moved(local.lender);
    local.part_of = moved(local.part_of);
    main.locals.add(local);
  }
  for (mir::Statement& statement : start.statements) mir::replace_locals(statement, moved);
  std::vector<mir::Statement>& first = main.blocks.values()[0].statements;
  first.insert(first.begin(), start.statements.begin(), start.statements.end());
  for (mir::Block& block : main.blocks.values()) {
    if (block.end.kind == mir::Terminator::Kind::kReturn && !block.end.operand) block.end.operand = start.end.operand;
  }
  main.role = entry.role;
  main.result = entry.result;
  entry = std::move(main);
}

}  // namespace mic::opt
