// Every kind of loop.
#include "lower/lowerer.h"
#include "mir/fold.h"

namespace mic::lower {

using ast::BinaryOp;

void Lowerer::in_loop_body(mir::Builder::Body body) {
  loop_scopes_.push_back(scopes_.size());
  in_scope(body);
  loop_scopes_.pop_back();
}

void Lowerer::increment(LocalId counter, bool can_overflow) {
  build_.add({.op = Op::kBinary,
              .result = counter,
              .operands = {counter, program_.integer(check::kIntType, 1)},
              .index = static_cast<uint32_t>(BinaryOp::kAdd),
              .cannot_overflow = !can_overflow});
}

void Lowerer::lower_while(const ast::While& loop) {
  const ast::Condition& condition = loop.condition;
  const auto* literal = condition.test ? tree_[condition.test].as<ast::BoolLiteral>() : nullptr;
  const bool is_endless = !condition.test || (literal != nullptr && literal->value != condition.is_negated);
  Place subject;
  const auto pass = [&] {
    if (!is_endless && !loop.tests_after) {
      build_.if_else(
          lower_condition(condition, subject), [] {},
          [&] {
            end_scopes(loop_scopes_.back());
            build_.break_loop();
          });
      if (condition.pattern) bind({subject, condition.pattern});
    }
    lower_block(loop.body, {});
  };
  build_.loop([&] { in_loop_body(pass); },
              [&] {
                keep_held();
                if (!is_endless && loop.tests_after) build_.break_unless(lower_condition(condition, subject));
              });
}

void Lowerer::lower_for(const ast::For& loop) {
  const TypeId type = type_of(loop.iterable);
  if (const auto* range = tree_[loop.iterable].as<ast::Range>()) {
    return count_over(loop.variables[0].pattern, lower_ends(*range, type), [&] { lower_block(loop.body, {}); });
  }
  if (count_down(loop)) return;
  const Operand collection = lower_expr(loop.iterable);
  if (const LocalId snapshot = collection.local(); snapshot && !build_.function().locals[snapshot].name) {
    build_.function().locals[snapshot].name = intern("items");
  }
  if (checked_.types[type].kind == check::TypeKind::kTuple) return walk_items(loop, as_array(collection));
  switch (known(type)) {
    case Known::kArray:
    case Known::kList: return walk_items(loop, collection);
    case Known::kString:
    case Known::kMap:
    case Known::kSet: return walk_positions(loop, collection);
    case Known::kRange: return walk_range(loop, collection);
    default: return walk_iterable(loop, collection);
  }
}

void Lowerer::lower_forall(const ast::Forall& loop) {
  std::vector<Ends> ranges;
  for (const ast::ExprId iterable : loop.iterables) {
    ranges.push_back(lower_ends(*tree_[iterable].as<ast::Range>(), type_of(iterable)));
  }
  count_nested(loop, ranges);
}

void Lowerer::count_nested(const ast::Forall& loop, std::span<const Ends> ranges) {
  if (ranges.empty()) return lower_block(loop.body, {});
  const ast::PatternId variable = loop.variables[loop.variables.size() - ranges.size()].pattern;
  count_over(variable, ranges[0], [&] { count_nested(loop, ranges.subspan(1)); });
}

Lowerer::Ends Lowerer::lower_ends(const ast::Range& range, TypeId type) {
  Ends ends{.type = argument_of(type), .is_inclusive = range.inclusive};
  ends.start = lower_expr(range.start);
  const Operand end = lower_expr(range.end);
  ends.end = build_.copy(ends.type, end, intern("end"));
  const mir::Constant* limit = program_.constant(end);
  const bool is_below_limit =
      limit != nullptr && limit->type == ends.type && limit->integer != mir::greatest_of(ends.type);
  ends.may_reach_limit = range.inclusive && !is_below_limit && !is_length(range.end);
  return ends;
}

bool Lowerer::is_length(ast::ExprId expr) {
  const check::Meaning meaning = checked_.meaning_of[expr];
  const auto* found = std::get_if<check::CallRef>(&meaning);
  if (found == nullptr || !checked_.calls[found->call].receiver) return false;
  const check::Call& call = checked_.calls[found->call];
  const Known receiver = known(call.receiver_type);
  return (receiver == Known::kList || receiver == Known::kArray || receiver == Known::kString) &&
         text_of(checked_.functions[call.callee.function].name) == "length";
}

void Lowerer::count_over(ast::PatternId variable, const Ends& ends, mir::Builder::Body body) {
  const check::Meaning meaning = checked_.pattern_meaning[variable];
  const auto* name = std::get_if<check::VariableRef>(&meaning);
  const bool is_counter = name != nullptr && here(checked_.variables[name->variable].type) == ends.type;
  const LocalId counter = is_counter ? declare(name->variable).local() : build_.variable(intern("i"), ends.type);
  const BinaryOp within = ends.is_inclusive ? BinaryOp::kLessEqual : BinaryOp::kLess;
  const Span header = build_.span;
  build_.assign(counter, ends.start);
  // At the type's limit `counter <= end` never fails, so the loop has to remember its last pass.
  const LocalId more = ends.may_reach_limit ? build_.variable(intern("more"), check::kBoolType) : LocalId{};
  if (more) build_.assign(more, build_.compare(within, counter, ends.end));
  build_.loop(
      [&] {
        build_.break_unless(more ? more : build_.compare(within, counter, ends.end));
        in_loop_body([&] {
          if (!is_counter) bind_value(variable, counter);
          body();
        });
      },
      [&] {
        build_.span = header;
        if (more) build_.assign(more, build_.compare(BinaryOp::kLess, counter, ends.end));
        increment(counter, ends.may_reach_limit);
      });
}

void Lowerer::walk_items(const ast::For& loop, Operand items) {
  const bool is_counted =
      loop.variables.size() > 1 && checked_.types[argument_of(build_.type_of(items))].kind != check::TypeKind::kTuple;
  const VariableId index = is_counted ? bound_by(loop.variables[1].pattern) : VariableId{};
  const bool is_counter = index && here(checked_.variables[index].type) == check::kIntType;
  const LocalId position = is_counter ? declare(index).local() : build_.variable(intern("i"), check::kIntType);
  const mir::Step item = mir::index_step(argument_of(build_.type_of(items)), position, false);
  build_.assign(position, integer(0));
  build_.loop(
      [&] {
        build_.break_unless(build_.compare(BinaryOp::kLess, position, length_of(items)));
        run_pass(loop, build_.read({items, {item}}), is_counter ? Operand{} : position);
      },
      [&] { increment(position); });
}

void Lowerer::walk_positions(const ast::For& loop, Operand collection) {
  const TypeId type = build_.type_of(collection);
  const LocalId position = build_.variable(intern("at"), check::kIntType);
  const bool is_map = known(type) == Known::kMap;
  const LocalId count =
      loop.variables.size() > 1 && !is_map ? build_.variable(intern("i"), check::kIntType) : LocalId{};
  const auto ask = [&](TypeId result, std::string_view method) {
    return build_.call_method(result, type, method, {collection, position});
  };
  if (count) build_.assign(count, integer(0));
  build_.assign(position, build_.call_method(check::kIntType, type, "walk_start", {collection}));
  build_.loop(
      [&] {
        const LocalId end = build_.call_method(check::kIntType, type, "walk_end", {collection});
        build_.break_unless(build_.compare(BinaryOp::kLess, position, end));
        const LocalId item = ask(known(type) == Known::kString ? type : argument_of(type), "walk_item");
        run_pass(loop, item, is_map && loop.variables.size() > 1 ? ask(argument_of(type, 1), "walk_value") : count);
      },
      [&] {
        build_.assign(position, ask(check::kIntType, "walk_next"));
        if (count) increment(count);
      });
}

// `for i in (a..b).reversed()`. Testing both ends stops the counter where it wraps around.
bool Lowerer::count_down(const ast::For& loop) {
  const check::Meaning meaning = checked_.meaning_of[loop.iterable];
  const auto* found = std::get_if<check::CallRef>(&meaning);
  const check::Call* call = found != nullptr ? &checked_.calls[found->call] : nullptr;
  const auto* range = call != nullptr && call->receiver ? tree_[call->receiver].as<ast::Range>() : nullptr;
  if (range == nullptr || loop.variables.size() > 1 ||
      text_of(checked_.functions[call->callee.function].name) != "reversed")
    return false;
  const TypeId type = argument_of(type_of(call->receiver));
  if (!check::is_integer(type)) return false;
  const mir::ConstantId lowest = bodies_.static_value(range->start, type);
  const bool stops_above_least = lowest && program_.constants[lowest].integer != mir::least_of(type);
  if (range->inclusive && !stops_above_least) return false;

  const Ends ends = lower_ends(*range, type_of(call->receiver));
  const Operand one = program_.integer(check::kIntType, 1);
  const VariableId name = bound_by(loop.variables[0].pattern);
  const bool is_counter = name && here(checked_.variables[name].type) == type;
  const LocalId counter = is_counter ? declare(name).local() : build_.variable(intern("i"), type);
  const Span header = build_.span;
  build_.assign(counter, range->inclusive ? ends.end : build_.binary(type, BinaryOp::kSubtract, ends.end, one));
  build_.loop(
      [&] {
        const Operand is_above = build_.compare(BinaryOp::kGreaterEqual, counter, ends.start);
        const auto is_below = [&] { return build_.compare(BinaryOp::kLess, counter, ends.end); };
        const bool may_wrap = !range->inclusive && !(stops_above_least && is_length(range->end));
        build_.break_unless(may_wrap ? build_.both(is_above, is_below) : is_above);
        in_loop_body([&] {
          if (!is_counter) bind_value(loop.variables[0].pattern, counter);
          lower_block(loop.body, {});
        });
      },
      [&] {
        build_.span = header;
        build_.assign(counter, build_.binary(type, BinaryOp::kSubtract, counter, one));
      });
  return true;
}

void Lowerer::walk_range(const ast::For& loop, Operand range) {
  const TypeId type = build_.type_of(range);
  const LocalId count = build_.call_method(check::kIntType, type, "length", {range});
  const LocalId position = build_.variable(intern("pass"), check::kIntType);
  build_.assign(position, integer(0));
  build_.loop(
      [&] {
        build_.break_unless(build_.compare(BinaryOp::kLess, position, count));
        run_pass(loop, build_.call_method(argument_of(type), type, "walk_item", {range, position}), position);
      },
      [&] { increment(position); });
}

void Lowerer::walk_iterable(const ast::For& loop, Operand iterable) {
  const TypeId type = build_.type_of(iterable);
  const TypeId as_iterable = check::ancestor(checked_, type, checked_.known[static_cast<size_t>(Known::kIterable)]);
  const LocalId position = build_.variable(intern("i"), check::kIntType);
  build_.assign(position, integer(0));
  build_.loop(
      [&] {
        const LocalId length = build_.call_method(check::kIntType, type, "length", {iterable});
        build_.break_unless(build_.compare(BinaryOp::kLess, position, length));
        run_pass(loop, build_.call_method(argument_of(as_iterable), type, "element_at", {iterable, position}),
                 position);
      },
      [&] { increment(position); });
}

void Lowerer::run_pass(const ast::For& loop, Operand item, Operand second) {
  const check::Type& type = checked_.types[build_.type_of(item)];
  const bool splits =
      loop.variables.size() > 1 && type.kind == check::TypeKind::kTuple && known(type_of(loop.iterable)) != Known::kMap;
  if (splits) {
    second = build_.read({item, {mir::field_step(type.arguments[1], 1)}});
    item = build_.read({item, {mir::field_step(type.arguments[0], 0)}});
  }
  const Span header = build_.span;
  in_loop_body([&] {
    bind_value(loop.variables[0].pattern, item);
    if (loop.variables.size() > 1 && second) bind_value(loop.variables[1].pattern, second);
    lower_block(loop.body, {});
  });
  build_.span = header;
}

}  // namespace mic::lower
