#include "mono/instantiator.h"

#include "mir/fold.h"
#include "mir/walk.h"

namespace mic::mono {

TypeId concrete_type(check::Program& checked, const mir::Function& instance, TypeId type) {
  if (checked.types[type].has_generics) {
    type = checked.types.substitute(type, {checked.functions[instance.source].generics, instance.type_arguments});
  }
  return checked.types.erase(type);
}

Instantiator::Instantiator(Instances& instances, const mir::Function& generic, mir::Function& instance)
    : instances_(instances),
      program_(instances.program),
      checked_(instances.checked),
      layouts_(instances.layouts),
      generic_(generic),
      function_(instance),
      settled_(generic.locals.size()) {}

void Instantiator::run() {
  function_.locals.values().reserve(generic_.locals.size() + 1);
  for (mir::Local local : std::span(generic_.locals.values()).subspan(generic_.parameter_count)) {
    local.type = concrete(local.type);
    function_.locals.add(local);
  }
  for (const mir::ZeroUse& use : generic_.zero_uses) {
    instances_.span = use.span;
    if (!check::has_zero(checked_, concrete(use.type)))
      instances_.report(kNoZero, instances_.name_of(concrete(use.type)));
  }
  function_.blocks.values().resize(generic_.blocks.size());
  SmallVector<bool, 64> is_reached(generic_.blocks.size());
  bool is_tidy = true;
  is_reached[0] = true;
  for (const mir::BlockId id : generic_.blocks.ids()) {
    is_tidy &= is_reached[id.index];
    if (!is_reached[id.index]) continue;
    mir::Block& block = function_.blocks[id];
    statements_ = &block.statements;
    statements_->reserve(generic_.blocks[id].statements.size());
    has_panicked_ = false;
    for (const mir::Statement& statement : generic_.blocks[id].statements) {
      if (!has_panicked_) rewrite(statement);
    }
    is_tidy &= !has_panicked_;
    if (has_panicked_) continue;
    block.end = generic_.blocks[id].end;
    rewrite_end(block.end);
    is_tidy &= block.end.kind == generic_.blocks[id].end.kind;
    for (const mir::BlockId target : block.end.targets) is_reached[target.index] = true;
  }
  for (const mir::Local& local : function_.locals.values()) layouts_.of(local.type);
  if (!is_tidy) mir::tidy_blocks(function_);
}

void Instantiator::rewrite_end(mir::Terminator& end) {
  instances_.span = end.span;
  make_concrete(end.operand);
  if (end.kind == mir::Terminator::Kind::kReturn && end.operand) {
    end.operand = function_.result == check::kVoidType ? Operand{} : convert(end.operand, function_.result);
  }
  if (end.kind == mir::Terminator::Kind::kBranch) end.operand = convert(end.operand, check::kBoolType);
  if (const std::optional<size_t> target = mir::decided_target(program_, end)) mir::take_only(end, *target);
}

mir::ConstantId Instantiator::concrete(mir::ConstantId constant) {
  const TypeId type = concrete(program_.constants[constant].type);
  if (type == program_.constants[constant].type) return constant;
  if (program_.constants[constant].kind == mir::Constant::Kind::kVacant) return program_.vacant(type);
  mir::Constant changed = program_.constants[constant];
  changed.type = type;
  for (mir::ConstantId& part : changed.parts) part = concrete(part);
  return program_.constants.add(std::move(changed));
}

void Instantiator::make_concrete(Operand& operand) {
  if (operand.constant()) operand = concrete(operand.constant());
  if (operand.local() && settled_[operand.index].constant()) operand = settled_[operand.index];
}

void Instantiator::make_concrete(Place& place) {
  if (place.root.constant()) make_concrete(place.root);
  for (size_t at = 0; at < place.steps.size(); at++) {
    mir::Step& step = place.steps[at];
    step.type = concrete(step.type);
    make_concrete(step.position);
    const TypeId base = program_.type_before(function_, place, at);
    if (step.is_checked) {
      const mir::Constant* position = program_.constant(step.position);
      step.is_checked = position == nullptr || position->integer < 0 || position->integer >= layouts_.of(base).length;
    }
    if (step.kind != mir::Step::Kind::kObjectField || layouts_.is_capsule(base)) continue;
    const check::TypeDeclId owner = checked_.types[step.owner].declaration();
    step.owner = check::ancestor(checked_, base, owner);
    if (!step.owner) {
      const std::vector<Layout::Field>& fields = layouts_.of(base).fields;
      const NameId name = checked_.type_decls[owner].fields[step.field].name;
      step.field = static_cast<uint32_t>(std::ranges::find(fields, name, &Layout::Field::name) - fields.begin());
      step.owner = base;
    }
    step.owner = checked_.types.erase(step.owner);
    if (!layouts_.of(base).is_pointer()) step = mir::field_step(step.type, step.field);
  }
}

mir::Target Instantiator::concrete_target(uint32_t index) {
  mir::Target target = generic_.targets[index];
  if (target.receiver) target.receiver = concrete(target.receiver);
  for (TypeId& argument : target.callee.type_arguments) argument = concrete(argument);
  return target;
}

void Instantiator::rewrite(mir::Statement statement) {
  instances_.span = statement.span;
  for (Operand& operand : statement.operands) make_concrete(operand);
  for (Place& place : statement.places) make_concrete(place);
  switch (statement.op) {
    case Op::kWrite:
      statement.operands[0] = convert(statement.operands[0], type_of(statement.places[0]));
      return add(std::move(statement));
    case Op::kPanic: has_panicked_ = true; [[fallthrough]];
    case Op::kEndScope:
    case Op::kSetReady:
    case Op::kCheckReady:
    case Op::kComment: return add(std::move(statement));
    case Op::kCallRuntime:
      if (statement.result) break;
      return add(std::move(statement));
    case Op::kUnset: return unset(statement);
    default: break;
  }
  const LocalId result = std::exchange(statement.result, {});
  const Operand value = value_of(statement, type_of(result));
  if (result && !has_panicked_) deliver(result, value);
}

Operand Instantiator::value_of(mir::Statement& statement, TypeId type) {
  mir::Operands& operands = statement.operands;
  if (statement.is_spawn) return spawn(statement, type);
  switch (statement.op) {
    case Op::kCopy: return operands[0];
    case Op::kCall: return call({statement.callee()}, std::move(operands));
    case Op::kRead: {
      const Place& place = statement.places[0];
      const bool is_operand =
          place.root.constant() || (place.root.local() && !function_.locals[place.root.local()].is_reference);
      const TypeId part = type_of(place);
      return place.steps.empty() && is_operand ? place.root : compute(part, std::move(statement));
    }
    case Op::kUnary: return unary(statement.unary_op(), operands[0]);
    case Op::kBinary: return binary(statement);
    case Op::kConvert: return convert_number(operands[0], type);
    case Op::kAggregate:
    case Op::kRepeat:
    case Op::kVariant:
    case Op::kNew:
    case Op::kClosure: return construct(statement, type);
    case Op::kFormat: return format(std::move(operands));
    case Op::kCallTarget:
      return call(instances_.resolve(concrete_target(statement.index)), std::move(operands),
                  std::move(statement.places));
    case Op::kCallValue: {
      if (type_of(operands[0]) <= check::kNeverType) return never();
      const FunctionId dispatcher =
          instances_.closure_dispatcher(type_of(operands[0]), concrete_target(statement.index));
      return call({dispatcher}, std::move(operands), std::move(statement.places));
    }
    case Op::kZero: return zero(type);
    case Op::kValueOf:
      return program_.integer(check::kIntType, checked_.types[concrete(TypeId{statement.index})].value);
    case Op::kText: return text(operands[0], statement.index != 0);
    case Op::kHash: return hash(operands[0]);
    case Op::kToIndex: return to_index(operands[0]);
    default: return compute(type, std::move(statement));
  }
}

Operand Instantiator::construct(mir::Statement& statement, TypeId type) {
  const Layout& layout = layouts_.of(type);
  mir::Operands& operands = statement.operands;
  if (statement.op == Op::kClosure) {
    std::vector<TypeId> captures;
    captures.reserve(operands.size());
    for (const Operand capture : operands) captures.push_back(type_of(capture));
    statement.index = instances_.capsule(type, concrete_target(statement.index), captures).index;
    return compute(type, std::move(statement));
  }
  if (statement.op == Op::kVariant && operands.empty()) return program_.variant(type, statement.index);
  if (statement.op == Op::kAggregate && operands.empty()) return program_.vacant(type);
  if (statement.op == Op::kNew) instances_.add_class(type);
  const std::vector<Layout::Field> fields = layouts_.all_fields(type);
  for (size_t at = 0; at < operands.size(); at++) {
    const TypeId part =
        layout.element ? layout.element : (layout.cases.empty() ? fields[at].type : layout.cases[statement.index][at]);
    operands[at] = convert(operands[at], part);
  }
  return compute(type, std::move(statement));
}

void Instantiator::unset(const mir::Statement& statement) {
  const Operand root = statement.places[0].root;
  const TypeId type = type_of(root);
  const auto cause = static_cast<mir::UnsetCause>(statement.index);
  const bool is_zeroed = cause != mir::UnsetCause::kMoved && check::has_zero(checked_, type);
  // `init` would replace a zero object at once, and its `drop` would be seen to run.
  const bool is_replaced = cause == mir::UnsetCause::kField && layouts_.of(type).is_pointer();
  const Operand value = is_zeroed && !is_replaced ? zero(type) : program_.vacant(type);
  if (root.local() && !function_.locals[root.local()].is_reference) return deliver(root.local(), value);
  add({.op = Op::kWrite, .operands = {value}, .places = {{root}}});
  add({.op = Op::kSetReady, .places = {{root}}, .index = cause == mir::UnsetCause::kMoved ? 0U : 1U});
}

Operand Instantiator::compute(TypeId type, mir::Statement&& statement) {
  const LocalId result = statement.result = function_.add_temporary(type);
  if (const mir::ConstantId folded = mir::fold(program_, function_, statement)) {
    function_.locals.values().pop_back();
    return folded;
  }
  add(std::move(statement));
  return result;
}

void Instantiator::add(mir::Statement&& statement) {
  statement.span = instances_.span;
  statements_->push_back(std::move(statement));
}

void Instantiator::deliver(LocalId result, Operand value) {
  const TypeId type = type_of(result);
  value = type == check::kVoidType ? program_.vacant(type) : convert(value, type);
  if (function_.locals[result].kind == mir::Local::Kind::kTemporary) {
    const mir::Constant* now = program_.constant(value);
    const mir::Constant* before = program_.constant(settled_[result.index]);
    const bool is_settled = now != nullptr && now->kind == mir::Constant::Kind::kInteger &&
                            (!settled_[result.index] || (before != nullptr && before->integer == now->integer));
    settled_[result.index] = is_settled ? value : result;
  }
  // A value that was only just computed for this can be computed into its place.
  const bool is_fresh = value.local() && value.index >= generic_.locals.size() && !statements_->empty() &&
                        statements_->back().result == value.local();
  if (is_fresh) {
    statements_->back().result = result;
    if (value == LocalId{function_.locals.size() - 1}) function_.locals.values().pop_back();
  } else {
    add({.op = Op::kCopy, .result = result, .operands = {value}});
  }
}

}  // namespace mic::mono
