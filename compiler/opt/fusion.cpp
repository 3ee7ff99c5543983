// A chain such as `xs.map(f).filter(g).reduce(0, h)` becomes one loop, where its functions cannot tell.
#include "check/relations.h"
#include "mir/builder.h"
#include "mir/walk.h"
#include "opt/effects.h"

namespace mic::opt {
namespace {

using ast::BinaryOp;
using check::TypeId;
using mir::FunctionId;
using mir::LocalId;
using mir::Op;
using mir::Operand;

// The first two give a List, and so can be followed.
enum class Method : uint8_t { kMap, kFilter, kReduce, kCountWhere, kAny, kAll, kSum, kNone };
constexpr auto kMethodNames =
    std::to_array<std::string_view>({"map", "filter", "reduce", "count_where", "any", "all", "sum"});

struct Stage {
  Method method = Method::kNone;
  size_t at = 0;          // Of its call, in the block.
  FunctionId dispatcher;  // Calls its function argument.
};

class Fuser {
 public:
  Fuser(const Context& context, const Effects& effects, mir::Function& function)
      : context_(context),
        program_(context.program),
        effects_(effects),
        function_(function),
        usage_(mir::count_usage(function)) {}

  void run() {
    for (mir::Block& block : function_.blocks.values()) {
      for (size_t at = 0; at < block.statements.size(); at++) {
        const std::vector<Stage> chain = chain_from(block.statements, at);
        if (chain.size() > 1) fuse(block.statements, chain);
      }
    }
  }

 private:
  Stage stage_at(const std::vector<mir::Statement>& statements, size_t at) const {
    const mir::Statement& call = statements[at];
    const mir::Function* callee = call.callee() ? &program_.functions[call.callee()] : nullptr;
    if (callee == nullptr || callee->is_users || !callee->source || !call.result || call.operands.empty() ||
        !call.places.empty())
      return {};
    const TypeId element = context_.layouts.of(program_.type_of(function_, call.operands[0])).element;
    if (!element || !program_.checked.functions[callee->source].self) return {};
    Stage stage{static_cast<Method>(std::ranges::find(kMethodNames, text_of(callee->name)) - kMethodNames.begin()), at};
    if (stage.method == Method::kSum) return check::is_number(element) ? stage : Stage{};
    mir::for_each_statement(*callee, [&](const mir::Statement& inner) {
      const bool calls_last =
          inner.callee() && !inner.operands.empty() && inner.operands[0] == LocalId{callee->parameter_count - 1};
      if (calls_last && program_.functions[inner.callee()].role == mir::Function::Role::kDispatcher)
        stage.dispatcher = inner.callee();
    });
    return stage.dispatcher ? stage : Stage{};
  }

  // What the stage's function may do: that of the one closure if it is known, else that of any of its type.
  Summary effects_of(const std::vector<mir::Statement>& statements, const Stage& stage) const {
    if (!stage.dispatcher) return {};
    FunctionId called = stage.dispatcher;
    for (size_t at = stage.at - std::min(stage.at, kFurthest); at < stage.at; at++) {
      const mir::Statement& made = statements[at];
      if (made.op != Op::kClosure || made.result != statements[stage.at].operands.back().local() ||
          !usage_[made.result.index].is_fixed())
        continue;
      mir::for_each_statement(program_.functions[stage.dispatcher], [&](const mir::Statement& arm) {
        if (arm.callee() && program_.functions[arm.callee()].subject == TypeId{made.index}) called = arm.callee();
      });
    }
    return effects_.of(called);
  }

  std::vector<Stage> chain_from(const std::vector<mir::Statement>& statements, size_t first) const {
    std::vector<Stage> chain{stage_at(statements, first)};
    bool may_fail = false;
    for (size_t at = first + 1;
         at < statements.size() && chain.back().method <= Method::kFilter && at < chain.back().at + kFurthest; at++) {
      const LocalId list = statements[chain.back().at].result;
      const Summary earlier = effects_of(statements, chain.back());
      const bool is_private = function_.locals[list].kind == mir::Local::Kind::kTemporary &&
                              usage_[list.index].is_fixed() && usage_[list.index].uses == 1;
      if (!is_private || earlier.reaches_outside || earlier.calls_panic || !earlier.writes.empty()) break;
      const mir::Statement& next = statements[at];
      if (next.operands.empty() || next.operands[0] != list) {
        if (!mir::is_removable(program_, function_, next) || !usage_[next.result.index].is_fixed()) break;
        continue;
      }
      const Stage stage = stage_at(statements, at);
      const Summary later = effects_of(statements, stage);
      may_fail |= earlier.can_panic;
      const bool is_seen =
          later.reaches_outside || later.calls_panic || stage.method == Method::kAny || stage.method == Method::kAll;
      if (stage.method == Method::kNone || !later.writes.empty() || (may_fail && is_seen)) break;
      chain.push_back(stage);
    }
    return chain;
  }

  void fuse(std::vector<mir::Statement>& statements, const std::vector<Stage>& chain) {
    mir::Statement call = statements[chain.back().at];
    call.operands = {statements[chain[0].at].operands[0]};
    std::string name;
    for (const Stage& stage : chain) {
      mir::Statement& part = statements[stage.at];
      call.operands.insert(call.operands.end(), part.operands.begin() + 1, part.operands.end());
      name += (name.empty() ? "" : "_") + std::string(kMethodNames[static_cast<size_t>(stage.method)]);
      part = {.op = Op::kCopy,
              .result = part.result,
              .operands = {program_.vacant(function_.locals[part.result].type)},
              .span = part.span};
    }
    mir::Function fused{.role = mir::Function::Role::kDerived,
                        .subject = program_.type_of(function_, call.operands[0]),
                        .name = intern(name),
                        .result = function_.locals[call.result].type};
    mir::Builder build(program_, fused);
    for (const Operand argument : call.operands) {
      const TypeId type = program_.type_of(function_, argument);
      const bool is_function = program_.checked.types[type].kind == check::TypeKind::kFunction;
      build.parameter(intern(fused.parameter_count == 0 ? "self" : is_function ? "f" : "init"), type);
    }
    write_loop(build, chain);
    call.index = program_.functions.add(std::move(fused)).index;
    statements[chain.back().at] = std::move(call);
  }

  void write_loop(mir::Builder& build, const std::vector<Stage>& chain) {
    const Method last = chain.back().method;
    const TypeId result = build.function().result;
    const LocalId self{0};
    const LocalId total =
        build.variable(intern("total"), last == Method::kSum ? check::payload_of(program_.checked, result) : result);
    const LocalId has_any = last == Method::kSum ? build.variable(intern("has_any"), check::kBoolType) : LocalId{};
    const LocalId position = build.variable(intern("i"), check::kIntType);
    // Adding a float to -0.0 gives that float, whatever its sign.
    const Operand zero = check::is_float(build.type_of(total)) ? program_.real(build.type_of(total), -0.0)
                                                               : program_.vacant(build.type_of(total));
    build.assign(total, last == Method::kReduce ? LocalId{build.function().parameter_count - 2}
                        : last == Method::kAll  ? program_.boolean(true)
                                                : zero);
    if (has_any) build.assign(has_any, program_.boolean(false));
    build.assign(position, program_.integer(check::kIntType, 0));
    build.loop(
        [&] {
          build.break_unless(build.compare(BinaryOp::kLess, position,
                                           build.compute(check::kIntType, {.op = Op::kLength, .places = {{self}}})));
          Operand item =
              build.read({self, {mir::index_step(context_.layouts.of(build.type_of(self)).element, position, false)}});
          for (uint32_t at = 0; at < chain.size(); at++)
            item = write_stage(build, chain[at], LocalId{at + 1}, item, total);
          if (last <= Method::kFilter)
            build.add({.op = Op::kBuffer,
                       .operands = {item},
                       .places = {{total}},
                       .index = static_cast<uint32_t>(mir::BufferOp::kPush)});
          if (has_any) build.assign(has_any, program_.boolean(true));
        },
        [&] {
          build.add({.op = Op::kBinary,
                     .result = position,
                     .operands = {position, program_.integer(check::kIntType, 1)},
                     .cannot_overflow = true});
        });
    if (has_any) build.if_else(has_any, [] {}, [&] { build.return_value(program_.variant(result, check::kNoneCase)); });
    build.return_value(has_any ? build.variant(result, check::kSomeCase, {total}) : total);
    build.finish();
  }

  Operand write_stage(mir::Builder& build, const Stage& stage, LocalId argument, Operand item, LocalId total) {
    const auto apply = [&](mir::Operands operands) {
      return build.compute(program_.functions[stage.dispatcher].result,
                           {.op = Op::kCall, .operands = std::move(operands), .index = stage.dispatcher.index});
    };
    const auto add = [&](Operand more) {
      build.assign(total, build.binary(build.type_of(total), BinaryOp::kAdd, total, more));
    };
    const auto decide = [&] { build.return_value(program_.boolean(stage.method == Method::kAny)); };
    switch (stage.method) {
      case Method::kMap: return apply({argument, item});
      case Method::kFilter: build.if_else(apply({argument, item}), [] {}, [&] { build.continue_loop(); }); break;
      case Method::kReduce: build.assign(total, apply({LocalId{argument.index + 1}, total, item})); break;
      case Method::kCountWhere:
        add(build.compute(check::kIntType, {.op = Op::kConvert, .operands = {apply({argument, item})}}));
        break;
      case Method::kAny: build.if_then(apply({argument, item}), decide); break;
      case Method::kAll: build.if_else(apply({argument, item}), [] {}, decide); break;
      default: add(item);
    }
    return item;
  }

  static constexpr size_t kFurthest = 32;

  const Context& context_;
  mir::Program& program_;
  const Effects& effects_;
  mir::Function& function_;
  mir::Usages usage_;
};

}  // namespace

void fuse_chains(const Context& context) {
  mir::Program& program = context.program;
  // A chain has at least two stages.
  std::vector<bool> is_stage(program.functions.size());
  for (const FunctionId id : program.reached) {
    const mir::Function& function = program.functions[id];
    is_stage[id.index] = !function.is_users && std::ranges::count(kMethodNames, text_of(function.name)) != 0;
  }
  std::vector<FunctionId> callers;
  for (const FunctionId id : std::ranges::count(is_stage, true) != 0 ? program.reached : std::span<FunctionId>()) {
    const mir::Function& function = program.functions[id];
    int stages = 0;
    const auto is_second = [&](const mir::Statement& call) {
      return call.callee() && is_stage[call.index] && ++stages == 2;
    };
    if (function.is_users && mir::has_statement(function, is_second)) callers.push_back(id);
  }
  if (callers.empty()) return;
  const Effects effects(context);
  for (const FunctionId id : callers) Fuser(context, effects, program.functions[id]).run();
  mir::find_reached(program);
}

}  // namespace mic::opt
