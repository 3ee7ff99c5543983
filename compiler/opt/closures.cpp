// A lambda takes its captures as leading parameters. So where a closure is known, calling it needs no object, and a
// function that only calls its parameter can be copied to take the captures instead.
#include "mir/walk.h"
#include "opt/passes.h"

namespace mic::opt {
namespace {

using check::TypeId;
using mir::FunctionId;
using mir::LocalId;
using mir::Op;
using mir::Operand;
using Role = mir::Function::Role;

struct KnownClosure {
  TypeId capsule;
  mir::Operands captures;
};

class Specialiser {
 public:
  explicit Specialiser(const Context& context) : context_(context), program_(context.program) {}

  void run() {
    const auto is_capsule = [&](TypeId exact) { return context_.layouts.is_capsule(exact); };
    if (std::ranges::none_of(context_.layouts.classes(), is_capsule)) return;
    find_escapes();
    pending_ = program_.reached;
    while (!pending_.empty()) {
      const FunctionId id = pending_.back();
      pending_.pop_back();
      rewrite(program_.functions[id]);
    }
    if (!copies_.empty()) mir::find_reached(program_);
  }

 private:
  static uint64_t key(FunctionId function, size_t parameter) { return uint64_t{function.index} << 32U | parameter; }

  // Marks each parameter that is used for anything but being called, here or in a function that it is passed to.
  void find_escapes() {
    HashMap<uint64_t, std::vector<uint64_t>> passed_from;
    std::vector<uint64_t> escaping;
    for (const FunctionId id : program_.functions.ids()) {
      const mir::Function& function = program_.functions[id];
      const auto is_closure = [&](LocalId local) {
        return program_.checked.types[function.locals[local].type].kind == check::TypeKind::kFunction;
      };
      bool takes_closure = false;
      for (const LocalId parameter : function.parameters()) takes_closure |= is_closure(parameter);
      if (!takes_closure) continue;
      mir::Usages usage = mir::count_usage(function);
      mir::for_each_statement(function, [&](const mir::Statement& statement) {
        for (size_t at = 0; statement.callee() && at < statement.operands.size(); at++) {
          const LocalId argument = statement.operands[at].local();
          if (!argument || argument.index >= function.parameter_count) continue;
          usage[argument.index].uses--;
          if (at > 0 || program_.functions[statement.callee()].role != Role::kDispatcher) {
            passed_from[key(statement.callee(), at)].push_back(key(id, argument.index));
          }
        }
      });
      for (const LocalId parameter : function.parameters()) {
        const mir::Usage& use = usage[parameter.index];
        if ((function.role != Role::kSource && function.role != Role::kDerived) || use.uses > 0 || !use.is_fixed())
          escaping.push_back(key(id, parameter.index));
      }
    }
    while (!escaping.empty()) {
      const uint64_t parameter = escaping.back();
      escaping.pop_back();
      if (!escapes_.insert(parameter).second) continue;
      for (const uint64_t source : passed_from[parameter]) escaping.push_back(source);
    }
  }

  void rewrite(mir::Function& function) {
    if (!mir::has_op(function, Op::kClosure)) return;
    const mir::Usages usage = mir::count_usage(function);
    HashMap<LocalId, KnownClosure> known;
    // The function may be copied meanwhile, so it has to stay whole.
    mir::Function rewritten = function;
    for (mir::Block& block : rewritten.blocks.values()) {
      for (mir::Statement& statement : std::exchange(block.statements, {})) {
        if (statement.op == Op::kClosure && usage[statement.result.index].is_fixed()) {
          snapshot_captures(rewritten, statement, block.statements);
          known[statement.result] = {TypeId{statement.index}, statement.operands};
        }
        if (!statement.callee() || !call_directly(rewritten, statement, known, block.statements)) {
          if (statement.callee()) pass_captures(statement, known);
          block.statements.push_back(std::move(statement));
        }
      }
    }
    simplify(context_, rewritten);
    function = std::move(rewritten);
  }

  void snapshot_captures(mir::Function& function, mir::Statement& closure, std::vector<mir::Statement>& statements) {
    for (Operand& capture : closure.operands) {
      const LocalId copy = function.add_temporary(program_.type_of(function, capture));
      statements.push_back({.op = Op::kCopy, .result = copy, .operands = {capture}, .span = closure.span});
      capture = copy;
    }
  }

  bool call_directly(mir::Function& function, mir::Statement call, const HashMap<LocalId, KnownClosure>& known,
                     std::vector<mir::Statement>& statements) {
    const mir::Function& dispatcher = program_.functions[call.callee()];
    const auto closure = dispatcher.role == Role::kDispatcher ? known.find(call.operands[0].local()) : known.end();
    if (closure == known.end()) return false;
    const TypeId capsule = closure->second.capsule;
    mir::for_each_statement(dispatcher, [&](const mir::Statement& arm) {
      if (arm.callee() && program_.functions[arm.callee()].subject == capsule) call.index = arm.index;
    });
    if (program_.functions[call.callee()].blocks.values()[0].end.kind != mir::Terminator::Kind::kReturn) return false;
    const size_t first = statements.size();
    inline_call(context_, function, call, statements);
    for (mir::Statement& statement : std::span(statements).subspan(first)) {
      if (statement.op != Op::kRead || statement.places[0].steps.size() != 1 ||
          statement.places[0].steps[0].owner != capsule)
        continue;
      const Operand capture = closure->second.captures[statement.places[0].steps[0].field];
      statement = {.op = Op::kCopy, .result = statement.result, .operands = {capture}, .span = statement.span};
    }
    return true;
  }

  void pass_captures(mir::Statement& call, const HashMap<LocalId, KnownClosure>& known) {
    const FunctionId original = call.callee();
    std::vector<TypeId> capsules(call.operands.size());
    mir::Operands arguments;
    std::vector<uint32_t> copy_key{original.index};
    for (size_t at = 0; at < call.operands.size(); at++) {
      const auto closure = known.find(call.operands[at].local());
      if (closure == known.end() || is_copy_[original] || escapes_.contains(key(original, at))) {
        arguments.push_back(call.operands[at]);
        continue;
      }
      capsules[at] = closure->second.capsule;
      arguments.insert(arguments.end(), closure->second.captures.begin(), closure->second.captures.end());
      copy_key.insert(copy_key.end(), {static_cast<uint32_t>(at), capsules[at].index});
    }
    if (copy_key.size() == 1) return;
    if (!copies_.contains(copy_key)) copies_[copy_key] = add_copy(original, capsules);
    call.index = copies_[copy_key].index;
    call.operands = std::move(arguments);
  }

  // The copy makes each closure anew from its captures, which rewriting it then sees through.
  FunctionId add_copy(FunctionId id, const std::vector<TypeId>& capsules) {
    const mir::Function& original = program_.functions[id];
    mir::Function copy = original;
    copy.locals = {};
    std::vector<LocalId> renamed(original.locals.size());
    std::vector<mir::Statement> closures;
    for (const LocalId parameter : original.parameters()) {
      const TypeId capsule = capsules[parameter.index];
      if (!capsule) {
        renamed[parameter.index] = copy.locals.add(original.locals[parameter]);
        continue;
      }
      copy.known_closures.push_back(capsule);
      mir::Statement& closure = closures.emplace_back(
          mir::Statement{.op = Op::kClosure, .result = parameter, .index = capsule.index, .span = original.span});
      for (const mono::Layout::Field& capture : context_.layouts.capsule(capsule).fields) {
        closure.operands.emplace_back(
            copy.locals.add({.kind = mir::Local::Kind::kParameter, .type = capture.type, .name = capture.name}));
      }
    }
    copy.parameter_count = copy.locals.size();
    for (const LocalId local : original.locals.ids()) {
      mir::Local moved = original.locals[local];
      if (moved.kind == mir::Local::Kind::kParameter) moved.kind = mir::Local::Kind::kTemporary;
      if (!renamed[local.index]) renamed[local.index] = copy.locals.add(moved);
    }
    mir::replace_locals(copy, [&](LocalId local) { return renamed[local.index]; });
    for (mir::Statement& closure : closures) closure.result = renamed[closure.result.index];
    std::vector<mir::Statement>& entry = copy.blocks.values()[0].statements;
    entry.insert(entry.begin(), closures.begin(), closures.end());
    pending_.push_back(program_.functions.add(std::move(copy)));
    is_copy_.set(pending_.back(), 1);
    return pending_.back();
  }

  const Context& context_;
  mir::Program& program_;
  std::vector<FunctionId> pending_;
  HashSet<uint64_t> escapes_;
  HashMap<std::vector<uint32_t>, FunctionId> copies_;
  SideTable<FunctionId, uint8_t> is_copy_;
};

}  // namespace

void specialise_closures(const Context& context) { Specialiser(context).run(); }

}  // namespace mic::opt
