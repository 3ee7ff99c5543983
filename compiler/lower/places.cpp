// Variables with their fields and elements.
#include "check/gpu_facts.h"
#include "lower/lowerer.h"

namespace mic::lower {

Lowerer::Path Lowerer::lower_path(ast::ExprId id, Access access) {
  const ast::Expr& node = tree_[id];
  const TypeId type = type_of(id);
  const check::Meaning meaning = checked_.meaning_of[id];
  if (const auto* field = std::get_if<check::FieldRef>(&meaning)) {
    const ast::ExprId base = node.as<ast::Member>()->base;
    Path path = lower_path(base, access);
    const TypeId owner = check::ancestor(checked_, type_of(base), field->owner);
    // Only an instance knows whether the field lies in an object, and where a struct that meets a bound keeps it.
    path.place.steps.push_back(
        mir::object_step(type, owner ? owner : checked_.types.named(field->owner), field->index));
    return path;
  }
  if (const auto* element = node.as<ast::TupleIndex>()) {
    Path path = lower_path(element->base, access);
    path.place.steps.push_back(mir::field_step(type, element->index));
    return path;
  }
  const auto* index = node.as<ast::Index>();
  if (index != nullptr && known(type_of(index->base)) != Known::kString &&
      known(type_of(index->index)) != Known::kRange) {
    return lower_element(*index, type, access);
  }
  return lower_root(id, access);
}

Lowerer::Path Lowerer::lower_root(ast::ExprId id, Access access) {
  const check::Meaning meaning = checked_.meaning_of[id];
  const auto* name = std::get_if<check::VariableRef>(&meaning);
  if (name != nullptr && !is_read_as_value(id) &&
      (access == Access::kRead || checked_.variables[name->variable].kind != check::Variable::Kind::kConst)) {
    return {{root_of(name->variable)}};
  }
  const Operand value = lower_expr(id);
  if (access == Access::kRead) return {{value}};
  const LocalId changeable = build_.copy(type_of(id), value);
  hold(changeable);
  return {{changeable}};
}

Lowerer::Path Lowerer::lower_element(const ast::Index& index, TypeId type, Access access) {
  Path path = lower_path(index.base, access);
  const TypeId base = type_of(index.base);
  const Operand position = lower_expr(index.index);
  if (known(base) == Known::kMap) {
    path.map_steps.push_back(path.place.steps.size());
    path.place.steps.push_back(mir::index_step(type, position, false));
    return path;
  }
  if (checked_.types[base].kind == check::TypeKind::kTuple) {
    const mir::Constant* constant = program_.constant(position);
    if (constant != nullptr) {
      path.place.steps.push_back(mir::field_step(type, static_cast<uint32_t>(constant->integer)));
      return path;
    }
    path.tuple_steps.push_back(path.place.steps.size());
  }
  const bool is_checked = build_.function().is_users || !is_unchecked(index.index);
  const bool is_atomic = check::atomic_value_of(checked_, argument_of(base)) && known(base) != Known::kNone;
  path.place.steps.push_back(mir::index_step(is_atomic ? argument_of(base) : type, to_index(position), is_checked));
  if (is_atomic) path.place.steps.push_back(mir::field_step(type, 0));
  return path;
}

bool Lowerer::is_unchecked(ast::ExprId index) const {
  const check::Meaning meaning = checked_.meaning_of[index];
  const auto* call = std::get_if<check::CallRef>(&meaning);
  const check::FunctionId callee = call != nullptr ? checked_.calls[call->call].callee.function : check::FunctionId{};
  return callee && text_of(checked_.functions[callee].name) == "unchecked";
}

// A computed index into a tuple leads into a copy, which serves only for reading.
Place Lowerer::resolve(const Path& path) {
  if (path.map_steps.empty() && path.tuple_steps.empty()) return path.place;
  Place place{path.place.root};
  const auto field = [&](std::string_view name) {
    const TypeId owner = build_.type_of(place);
    const std::vector<check::Field>& fields = check::declaration_of(checked_, owner)->fields;
    const auto found = std::ranges::find(fields, intern(name), &check::Field::name);
    const TypeId type = check::member_type(checked_, owner, found->type);
    place.steps.push_back(mir::field_step(type, static_cast<uint32_t>(found - fields.begin())));
  };
  for (size_t at = 0; at < path.place.steps.size(); at++) {
    const mir::Step& step = path.place.steps[at];
    if (std::ranges::binary_search(path.tuple_steps, at)) place = {as_array(build_.read(place))};
    if (!std::ranges::binary_search(path.map_steps, at)) {
      place.steps.push_back(step);
      continue;
    }
    const LocalId position =
        build_.call_method(check::kIntType, build_.type_of(place), "position_of", {build_.read(place), step.position});
    field("items");
    place.steps.push_back(mir::index_step(argument_of(build_.type_of(place)), position, false));
    field("value");
  }
  return place;
}

// C cannot index a struct. So `body` goes in each arm of a switch on the index, where the paths name that element.
void Lowerer::for_each_tuple_element(std::span<Path> paths, mir::Builder::Body body) {
  const auto path = std::ranges::find_if(paths, [](const Path& one) { return !one.tuple_steps.empty(); });
  if (path == paths.end()) return body();
  Path computed = *path;
  const size_t at = computed.tuple_steps[0];
  const mir::Step& step = computed.place.steps[at];
  const size_t length = checked_.types[build_.type_of(computed.place.prefix(at))].arguments.size();
  mir::Cases cases(length + 1);
  for (size_t element = 0; element < length; element++) cases[element] = {{integer(element).index}};
  path->tuple_steps.erase(path->tuple_steps.begin());
  build_.choose(step.position, std::move(cases), [&](size_t element) {
    path->place.steps[at] = mir::field_step(step.type, static_cast<uint32_t>(element));
    if (element < length) return for_each_tuple_element(paths, body);
    keep_held();
    build_.add({.op = Op::kCallRuntime,
                .operands = {step.position, integer(length)},
                .index = intern("mi_panic_index").index,
                .takes_line = true});
    build_.unreachable();
  });
  *path = std::move(computed);
}

Operand Lowerer::to_index(Operand position) {
  if (build_.type_of(position) == check::kIntType) return position;
  return build_.compute(check::kIntType, {.op = Op::kToIndex, .operands = {position}});
}

Operand Lowerer::as_array(Operand tuple) {
  const check::TypeList parts = checked_.types[build_.type_of(tuple)].arguments;
  mir::Operands items;
  for (uint32_t at = 0; at < parts.size(); at++)
    items.emplace_back(build_.read({tuple, {mir::field_step(parts[at], at)}}));
  const TypeId element = parts.empty() ? check::kUnknownType : parts[0];
  const TypeId type =
      check::known_type(checked_, Known::kArray, {element, checked_.types.value(static_cast<int64_t>(parts.size()))});
  return build_.compute(type, {.op = Op::kAggregate, .operands = std::move(items)});
}

Operand Lowerer::length_of(Operand items) {
  return build_.compute(check::kIntType, {.op = Op::kLength, .places = {{items}}});
}

}  // namespace mic::lower
