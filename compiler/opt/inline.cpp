#include "check/relations.h"
#include "mir/calls.h"
#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using mir::LocalId;
using mir::Op;
using mir::Operand;
using Role = mir::Function::Role;

constexpr size_t kMostStatements = 3;

bool is_probe(const mir::Function& function) { return text_of(function.name) == "probe"; }

// Whether it only passes a key on to a Map, where share_probes() may find it.
bool is_lookup(const mir::Program& program, const mir::Block& body) {
  const auto is_call = [](const mir::Statement& one) { return one.op == Op::kCall; };
  if (std::ranges::count_if(body.statements, is_call) != 1) return false;
  const mir::Function& inner = program.functions[std::ranges::find_if(body.statements, is_call)->callee()];
  return inner.is_users || text_of(inner.name) == "contains_key";
}

// Whether the body hands the runtime the parameter's parts, which are the library's own business.
bool is_taken_apart(const mir::Program& program, const mir::Function& callee, LocalId parameter) {
  const mir::Block& body = callee.blocks.values()[0];
  const auto has_place = [&](const mir::Statement& one) {
    return !one.places.empty() && one.places[0].root == parameter;
  };
  const bool is_list = check::known_of(program.checked, callee.locals[parameter].type) == check::Known::kList;
  return std::ranges::count_if(body.statements, has_place) > (is_list ? 0 : 1) &&
         std::ranges::count(body.statements, Op::kCallRuntime, &mir::Statement::op) > 0;
}

bool is_worth_inlining(const mir::Program& program, const mir::Function& caller, const mir::Function& callee,
                       const mir::Statement& call) {
  const mir::Block& body = callee.blocks.values()[0];
  if (&callee == &caller || callee.blocks.size() > 1 || body.end.kind != mir::Terminator::Kind::kReturn) return false;
  if (mir::switches_tasks(program, callee)) return false;
  if (callee.role == Role::kThunk || callee.role == Role::kDispatcher) return true;
  // Map's methods stay whole, with their `probe` in sight, for share_probes().
  const auto calls_probe = [&](const mir::Statement& one) {
    return one.callee() && is_probe(program.functions[one.callee()]);
  };
  if (is_probe(callee) || (caller.is_users && std::ranges::any_of(body.statements, calls_probe))) return false;
  if (callee.is_users || callee.role == Role::kCatcher) return false;
  // The library's own code may grow more than the user's, which has to stay readable.
  if (body.statements.size() > (caller.is_users ? kMostStatements : 3 * kMostStatements)) return false;
  // A place is worked out once for a call, and nothing else can reach it meanwhile.
  const auto calls = std::ranges::count(body.statements, Op::kCall, &mir::Statement::op);
  const bool builds_text = std::ranges::count(body.statements, Op::kConcat, &mir::Statement::op) > 0;
  if (caller.is_users && (builds_text || (calls > 0 && !is_lookup(program, body)))) return false;
  if (!call.places.empty() && calls > 0 && body.statements.size() > 1) return false;
  const mir::Usages usage = mir::count_usage(callee);
  for (const LocalId parameter : callee.parameters()) {
    const Operand argument = call.operands[parameter.index];
    if (caller.is_users && is_taken_apart(program, callee, parameter)) return false;
    if (argument.is_place() && std::ranges::any_of(call.places[argument.index].steps, &mir::Step::is_checked) &&
        usage[parameter.index].uses != 1) {
      return false;
    }
  }
  return true;
}

}  // namespace

void inline_call(const Context& context, mir::Function& caller, const mir::Statement& call,
                 std::vector<mir::Statement>& statements) {
  const mir::Function& callee = context.program.functions[call.callee()];
  std::vector<LocalId> copies(callee.locals.size());
  const auto copy_of = [&](LocalId local) -> Operand {
    if (!copies[local.index])
      copies[local.index] = caller.add_temporary(callee.locals[local].type, callee.locals[local].name);
    return copies[local.index];
  };
  const auto add = [&](mir::Statement statement) {
    statement.span = call.span;
    statements.push_back(std::move(statement));
  };
  for (const LocalId parameter : callee.parameters()) {
    const Operand argument = call.operands[parameter.index];
    if (!argument.is_place()) add({.op = Op::kCopy, .result = copy_of(parameter).local(), .operands = {argument}});
  }
  const mir::Block& body = callee.blocks.values()[0];
  for (const mir::Statement& original : body.statements) {
    mir::Statement statement = original;
    mir::replace_locals(statement, copy_of);
    for (size_t at = 0; at < statement.places.size(); at++) {
      const LocalId root = original.places[at].root.local();
      if (!root || !callee.locals[root].is_reference) continue;
      const mir::Place& outer = call.places[call.operands[root.index].index];
      statement.places[at].root = outer.root;
      statement.places[at].steps.insert(statement.places[at].steps.begin(), outer.steps.begin(), outer.steps.end());
    }
    add(std::move(statement));
  }
  const Operand result = body.end.operand;
  if (call.result)
    add({.op = Op::kCopy, .result = call.result, .operands = {result.local() ? copy_of(result.local()) : result}});
}

bool inline_calls(const Context& context, mir::Function& function) {
  const auto is_wanted = [&](const mir::Statement& call) {
    return call.callee() &&
           is_worth_inlining(context.program, function, context.program.functions[call.callee()], call);
  };
  bool changed = false;
  for (mir::Block& block : function.blocks.values()) {
    if (std::ranges::none_of(block.statements, is_wanted)) continue;
    std::vector<mir::Statement> statements;
    statements.reserve(block.statements.size());
    for (mir::Statement& statement : block.statements) {
      if (is_wanted(statement)) {
        inline_call(context, function, statement, statements);
        changed = true;
      } else {
        statements.push_back(std::move(statement));
      }
    }
    block.statements = std::move(statements);
  }
  return changed;
}

}  // namespace mic::opt
