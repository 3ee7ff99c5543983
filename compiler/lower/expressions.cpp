// Names, operators and assignment. An expression's operand is a snapshot: later statements cannot change it.
#include "lower/lowerer.h"

namespace mic::lower {

using ast::BinaryOp;
using ast::UnaryOp;

namespace {

// Looks only a little way down, which keeps lowering linear.
bool assigns_nothing(const ast::Tree& tree, ast::ExprId id, int depth = 3) {
  const ast::Expr& node = tree[id];
  if (node.is<ast::NameExpr>() || node.is<ast::IntLiteral>() || node.is<ast::FloatLiteral>()) return true;
  if (depth == 0) return false;
  if (const auto* member = node.as<ast::Member>()) return assigns_nothing(tree, member->base, depth - 1);
  const auto* binary = node.as<ast::Binary>();
  return binary != nullptr && assigns_nothing(tree, binary->left, depth - 1) &&
         assigns_nothing(tree, binary->right, depth - 1);
}

}  // namespace

Operand Lowerer::lower_expr(ast::ExprId id) {
  const Span outer = build_.span;
  if (open_defaults_.empty()) build_.span = tree_[id].span;
  const TypeId type = type_of(id);
  const bool is_operation = tree_[id].is<ast::Binary>() || tree_[id].is<ast::Assign>();
  const mir::ConstantId constant = is_operation ? mir::ConstantId{} : bodies_.static_value(id, checked_.type_of[id]);
  const Operand value = constant ? constant : lower_kind(id);
  if (type == check::kNeverType) build_.unreachable();
  build_.span = outer;
  return value;
}

// For the very next statement, a number in a variable needs no snapshot.
Operand Lowerer::lower_at_once(ast::ExprId id) {
  if (!checked_.has_gpu_code && tree_[id].is<ast::NameExpr>() && check::is_number(checked_.type_of[id])) {
    const auto found = roots_.find(check::variable_of(checked_.meaning_of[id]));
    const LocalId local = found != roots_.end() ? found->second.local() : LocalId{};
    if (local && !build_.function().locals[local].is_reference && build_.type_of(local) == checked_.type_of[id])
      return local;
  }
  return lower_expr(id);
}

Operand Lowerer::lower_kind(ast::ExprId id) {
  if (const Operand value = lower_gpu_expr(id)) return value;
  const TypeId type = type_of(id);
  return std::visit(
      Overloaded{
          [&](const ast::IntLiteral& literal) -> Operand {
            return build_.compute(type,
                                  {.op = Op::kConvert, .operands = {integer(static_cast<Int128>(literal.value()))}});
          },
          [&](const ast::FloatLiteral& literal) -> Operand {
            return build_.compute(type,
                                  {.op = Op::kConvert, .operands = {program_.real(check::kFloatType, literal.value)}});
          },
          [&](const ast::NoneLiteral&) -> Operand { return build_.variant(type, check::kNoneCase); },
          [&](const ast::RegexLiteral& literal) { return lower_regex(literal); },
          [&](const ast::FormatString& format) { return lower_format(format); },
          [&](const ast::TupleLiteral& literal) { return held(lower_aggregate(literal.elements, type)); },
          [&](const ast::ArrayLiteral& literal) { return held(lower_aggregate(literal.elements, type)); },
          [&](const ast::RepeatLiteral& literal) { return held(lower_repeat(literal, type)); },
          [&](const ast::SetLiteral& literal) { return held(lower_set(literal, type)); },
          [&](const ast::MapLiteral& literal) { return held(lower_map(literal, type)); },
          [&](const ast::TupleIndex&) -> Operand { return build_.read(resolve(lower_path(id))); },
          [&](const ast::Index& index) { return lower_index(id, index); },
          [&](const ast::Call& call) {
            return held(lower_call(call, checked_.calls[std::get<check::CallRef>(checked_.meaning_of[id]).call], type));
          },
          [&](const ast::Cast& cast) -> Operand {
            return build_.compute(type, {.op = Op::kConvert, .operands = {lower_expr(cast.value)}});
          },
          [&](const ast::Unary& unary) { return lower_unary(unary, type); },
          [&](const ast::Binary& binary) { return held(lower_binary(binary, type)); },
          [&](const ast::Range& range) -> Operand {
            return build_.call_method(
                type, type, "between",
                {lower_expr(range.start), lower_expr(range.end), program_.boolean(range.inclusive)});
          },
          [&](const ast::Assign& assign) { return lower_assign(assign); },
          [&](const ast::Try& attempt) { return lower_try(attempt); },
          [&](const ast::Lambda& lambda) {
            skip_comments_before({tree_[id].span.end, tree_[id].span.end});
            copy_default_captures(checked_.function_of[lambda.function]);
            return held(make_closure(checked_.function_of[lambda.function], type));
          },
          [&](const ast::If*) { return held(lower_branching(id)); },
          [&](const ast::Match&) { return held(lower_branching(id)); },
          [&](const auto&) { return lower_name(id); },
      },
      tree_[id].kind);
}

// A value that is passed, stored or returned: the bare name of a resource gives it away.
Operand Lowerer::lower_given(ast::ExprId id) {
  const Operand value = lower_expr(id);
  const check::Meaning meaning = checked_.meaning_of[id];
  const auto* name = std::get_if<check::VariableRef>(&meaning);
  if (!bodies_.has_drops_ || name == nullptr || !tree_[id].is<ast::NameExpr>() || !open_defaults_.empty()) return value;
  const check::Variable& variable = checked_.variables[name->variable];
  using Kind = check::Variable::Kind;
  const bool can_move =
      (variable.kind == Kind::kLet || variable.kind == Kind::kVar || variable.kind == Kind::kParameter) &&
      !variable.is_out && !variable.is_written_through && variable.owner == build_.function().source;
  if (!can_move || !check::is_resource(checked_, variable.type)) return value;
  const Span outer = std::exchange(build_.span, tree_[id].span);
  build_.add({.op = Op::kUnset,
              .places = {{root_of(name->variable)}},
              .index = static_cast<uint32_t>(mir::UnsetCause::kMoved)});
  build_.span = outer;
  return value;
}

Operand Lowerer::lower_name(ast::ExprId id) {
  const TypeId type = type_of(id);
  return std::visit(
      Overloaded{
          [&](const check::VariableRef& name) -> Operand {
            const check::Variable& variable = checked_.variables[name.variable];
            const Operand root = root_of(name.variable);
            const bool is_reference = root.local() && build_.function().locals[root.local()].is_reference;
            const bool is_fixed =
                variable.kind == check::Variable::Kind::kSelf
                    ? check::is_object(checked_, variable.type)
                    : !variable.is_assignable && variable.type <= check::primitive(check::TypeKind::kRawPtr);
            return is_fixed && !is_reference && !root.global() ? root : Operand(build_.read({root}));
          },
          [&](const check::FieldRef&) -> Operand { return build_.read(resolve(lower_path(id))); },
          [&](const check::ValueParameterRef& parameter) -> Operand {
            const TypeId value = here(checked_.types.generic(parameter.generic));
            return build_.compute(check::kIntType, {.op = Op::kValueOf, .index = value.index});
          },
          [&](const check::VariantRef& variant) -> Operand {
            if (checked_.types[type].kind != check::TypeKind::kFunction) return build_.variant(type, variant.index);
            const uint32_t constructor = build_.target({.kind = mir::Target::Kind::kVariant,
                                                        .receiver = checked_.types[type].result(),
                                                        .variant = variant.index});
            return build_.compute(type, {.op = Op::kClosure, .index = constructor});
          },
          [&](const check::CallRef& function) { return function_value(checked_.calls[function.call], type); },
          [&](const auto&) { return nothing(); },
      },
      checked_.meaning_of[id]);
}

Operand Lowerer::lower_unary(const ast::Unary& unary, TypeId type) {
  if (unary.op == UnaryOp::kSpawn) return lower_spawn(unary, type);
  const Operand value = lower_expr(unary.operand);
  switch (unary.op) {
    case UnaryOp::kNegate: return held(build_.unary(type, unary.op, value));
    case UnaryOp::kComplement:
    case UnaryOp::kNot: return build_.unary(type, unary.op, value);
    case UnaryOp::kAwait: return lower_await(value, type);
    default: return value;
  }
}

Operand Lowerer::lower_binary(const ast::Binary& binary, TypeId type) {
  switch (binary.op) {
    case BinaryOp::kAnd:
    case BinaryOp::kOr: {
      const Operand left = lower_expr(binary.left);
      const auto right = [&, before = build_.current_block()] { return lower_if_needed(binary.right, before); };
      return binary.op == BinaryOp::kAnd ? build_.both(left, right) : build_.either(left, right);
    }
    case BinaryOp::kCoalesce: return lower_coalesce(binary, type);
    case BinaryOp::kIn: return lower_membership(binary);
    case BinaryOp::kNotIn: return build_.unary(type, UnaryOp::kNot, lower_membership(binary));
    default: break;
  }
  const Operand left = assigns_nothing(tree_, binary.right) ? lower_at_once(binary.left) : lower_expr(binary.left);
  return build_.binary(type, binary.op, left, lower_at_once(binary.right));
}

Operand Lowerer::lower_coalesce(const ast::Binary& binary, TypeId type) {
  const Place option{lower_expr(binary.left)};
  const mir::Step payload = mir::payload_step(checked_, build_.type_of(option), check::kSomeCase);
  const LocalId result = build_.temporary(type);
  const mir::BlockId before = build_.current_block();
  build_.if_else(
      build_.is_case(option, check::kSomeCase), [&] { build_.assign(result, build_.read(option.then(payload))); },
      [&] { build_.assign(result, lower_if_needed(binary.right, before)); });
  return result;
}

Operand Lowerer::lower_membership(const ast::Binary& binary) {
  const Operand item = lower_expr(binary.left);
  const TypeId type = type_of(binary.right);
  if (const auto* range = tree_[binary.right].as<ast::Range>()) {
    const Operand start = lower_expr(range->start);
    const Operand end = build_.copy(argument_of(type), lower_expr(range->end));
    return build_.both(build_.compare(BinaryOp::kGreaterEqual, item, start), [&] {
      return build_.compare(range->inclusive ? BinaryOp::kLessEqual : BinaryOp::kLess, item, end);
    });
  }
  const std::string_view method = known(type) == Known::kMap ? "contains_key" : "contains";
  return build_.call_method(check::kBoolType, type, method, {lower_expr(binary.right), item});
}

Operand Lowerer::lower_try(const ast::Try& attempt) {
  const Place subject{lower_expr(attempt.value)};
  const TypeId type = build_.type_of(subject);
  const bool is_option = known(type) == Known::kOption;
  const uint32_t failure = is_option ? check::kNoneCase : check::kErrCase;
  build_.if_then(build_.is_case(subject, failure), [&] {
    TypeId result = build_.function().result;
    while (!is_option && known(result) == Known::kOption) result = argument_of(result);
    mir::Operands payloads;
    if (!is_option) payloads.emplace_back(build_.read(subject.then(mir::payload_step(checked_, type, failure))));
    lower_return(build_.variant(result, failure, std::move(payloads)));
  });
  return build_.read(subject.then(mir::payload_step(checked_, type, is_option ? check::kSomeCase : check::kOkCase)));
}

Operand Lowerer::lower_index(ast::ExprId id, const ast::Index& index) {
  if (known(type_of(index.index)) == Known::kRange) return held(lower_slice(index, type_of(id)));
  const TypeId base = type_of(index.base);
  if (known(base) != Known::kString) return build_.read(resolve(lower_path(id)));
  return build_.call_method(base, base, "at", {lower_expr(index.base), to_index(lower_expr(index.index))});
}

Operand Lowerer::lower_slice(const ast::Index& index, TypeId type) {
  Operand base = lower_expr(index.base);
  if (checked_.types[build_.type_of(base)].kind == check::TypeKind::kTuple) base = as_array(base);
  const TypeId base_type = build_.type_of(base);
  const auto* range = tree_[index.index].as<ast::Range>();
  if (range == nullptr) {
    const Operand stored = lower_expr(index.index);
    const auto ask = [&](std::string_view end) {
      return build_.call_method(check::kIntType, build_.type_of(stored), end, {stored});
    };
    return build_.call_method(type, base_type, "slice", {base, ask("slice_start"), ask("slice_end")});
  }
  const Operand start = range->start ? to_index(lower_expr(range->start)) : integer(0);
  Operand end = range->end ? to_index(lower_expr(range->end))
                           : Operand(build_.call_method(check::kIntType, base_type, "length", {base}));
  if (range->end && range->inclusive) end = build_.binary(check::kIntType, BinaryOp::kAdd, end, integer(1));
  return build_.call_method(type, base_type, "slice", {base, start, end});
}

Operand Lowerer::lower_assign(const ast::Assign& assign) {
  const TypeId type = type_of(assign.target);
  Operand value = assign.is_compound ? lower_expr(assign.value) : lower_given(assign.value);
  if (!assign.is_compound && (!check::is_number(type) || build_.type_of(value) != type))
    value = build_.copy(type, value);
  Path path = lower_path(assign.target, Access::kAssign);
  if (path.tuple_steps.empty()) return store(assign, std::move(path), value);
  const LocalId stored = build_.temporary(type);
  for_each_tuple_element({&path, 1}, [&] { build_.assign(stored, store(assign, path, value)); });
  return stored;
}

Operand Lowerer::store(const ast::Assign& assign, Path path, Operand value) {
  const TypeId type = type_of(assign.target);
  if (!assign.is_compound && !path.map_steps.empty() && path.map_steps.back() + 1 == path.place.steps.size()) {
    const Operand key = path.place.steps.back().position;
    path.place.steps.pop_back();
    path.map_steps.pop_back();
    build_.call_mutator(resolve(path), "set", {key, value});
    return value;
  }
  const auto is_variable = [&](const Place& place) {
    return place.steps.empty() && place.root.local() && !build_.function().locals[place.root.local()].is_reference;
  };
  Place place = resolve(path);
  if (assign.is_compound && check::is_number(type) && is_variable(place)) {
    value = build_.binary(type, assign.op, place.root, value);
  } else if (assign.is_compound) {
    value = build_.binary(type, assign.op, build_.read(place), value);
    if (!check::is_number(type)) value = build_.copy(type, value);
    // Reading has checked the indexes, and the operators of these types run none of the user's code.
    if (check::is_number(type) || known(type) == Known::kString) {
      for (mir::Step& step : place.steps) step.is_checked = false;
    } else {
      place = resolve(path);
    }
  }
  if (is_variable(place)) {
    in_scope([&] { hold(place.root); });
    build_.assign(place.root.local(), value);
  } else if (place.steps.empty() && place.root.global() && function_ == nullptr && check::is_resource(checked_, type)) {
    initialise(place.root, value);
  } else {
    build_.write(std::move(place), value);
  }
  return value;
}

Operand Lowerer::lower_branching(ast::ExprId id) {
  const LocalId result = build_.temporary(type_of(id));
  lower_into(id, {Sink::Kind::kLocal, result});
  return result;
}

}  // namespace mic::lower
