// MIR statements as C statements.
#include <fmt/format.h>

#include "check/gpu_facts.h"
#include "emit/boundary.h"
#include "emit/function_writer.h"
#include "emit/kernels.h"
#include "opt/direct_text.h"

namespace mic::emit {
namespace {

using mir::BufferOp;
using mir::Op;
using Form = c::Stmt::Kind;

// A longer literal is stored item by item.
constexpr size_t kMostItemArguments = 16;

}  // namespace

void FunctionWriter::add_statement(const mir::Statement& statement) {
  if (unit_.frames.awaits(id_, statement.callee())) return add_await(statement);
  switch (statement.op) {
    case Op::kComment:
      for (const std::string& text : comment_lines(text_of(NameId{statement.index})))
        add({.kind = Form::kComment, .text = c_comment(text)});
      return;
    case Op::kWrite:
    case Op::kPut: {
      const TypeId type = type_of(statement.places[0]);
      c::Expr* written = target(statement.places[0]);
      c::Expr* value = given(statement.operands[0]);
      if (statement.op == Op::kWrite && layout(type).is_managed)
        return add_call(unit_.assigner(type), {tree_.address(written, true), value});
      return block_->push_back(tree_.assign(written, value));
    }
    case Op::kDecRef: return add_release(statement.operands[0].local());
    case Op::kFreeCell:
      return add_call(unit_.cell_freer(type_of(statement.operands[0])), {operand(statement.operands[0])});
    case Op::kCheckRange: {
      std::vector<c::Expr*> arguments = given_operands(statement);
      arguments.insert(arguments.end(), {length(statement.places[0]), line()});
      return add_call(statement.operands.size() == 1 ? "mi_index" : "mi_check_range", arguments);
    }
    case Op::kUnshare:
      return add_call(unit_.unsharer(type_of(statement.places[0])), {tree_.address(place(statement.places[0]), true)});
    case Op::kPanic:
      add_call("mi_panic", {operand(statement.operands[0]), line()});
      block_->back()->never_returns = true;
      return;
    case Op::kSetReady:
      return block_->push_back(tree_.assign(tree_.atom(unit_.ready_flag(statement.places[0].root.global())),
                                            tree_.atom(statement.index != 0 ? "true" : "false")));
    case Op::kCheckReady: return add_ready_check(statement);
    case Op::kBuffer: return add_buffer_operation(statement);
    case Op::kAggregate:
      if (layout(type_of(statement.result)).element && statement.operands.size() > kMostItemArguments)
        return add_long_aggregate(statement);
      [[fallthrough]];
    default: return add_result(statement, value_of(statement));
  }
}

void FunctionWriter::add_result(const mir::Statement& statement, c::Expr* value) {
  if (!statement.result)
    return add({.expr = value, .never_returns = statement.op == Op::kCallRuntime && statement.takes_line});
  if (function_.locals[statement.result].is_view) value = tree_.address(value, false);
  c::Variable* result = variable(statement.result);
  if (value->variable == result) return;
  if (result->name.empty()) result->name = suggested_name(statement);
  if (is_struct_variable(function_.locals[statement.result])) return add({.expr = value});
  block_->push_back(tree_.assign(tree_.use(result), value));
}

void FunctionWriter::add_release(mir::LocalId id) {
  const mir::Local& local = function_.locals[id];
  const std::string releaser = local.on_stack ? unit_.stack_releaser(local.on_stack) : unit_.dec_ref(local.type);
  if (releaser.empty()) return;
  const bool is_cast = local.on_stack && local.on_stack != local.type;
  add_call(releaser, {is_cast ? tree_.cast(unit_.c_type(local.on_stack), operand(id)) : operand(id)});
  block_->back()->is_release = !unit_.layouts.runs_drop(local.type);
}

void FunctionWriter::add_item_store(const mir::Statement& unshare, const mir::Statement& write) {
  const mir::Place& buffer = unshare.places[0];
  const mir::Step& item = write.places[0].steps.back();
  std::vector<c::Expr*> arguments{tree_.address(target(buffer), true), operand(item.position),
                                  given(write.operands[0])};
  if (item.is_checked) arguments.push_back(line());
  add_call(unit_.item_storer(type_of(buffer), item.is_checked), arguments);
}

void FunctionWriter::add_await(const mir::Statement& statement) {
  if (program_.functions[statement.callee()].role == mir::Function::Role::kSuspend)
    return steps_->add_suspension(*block_, line());
  c::Expr* result = steps_->add_await(*block_, statement, call(statement));
  if (statement.result) add_result(statement, result);
  steps_->finish_await(*block_, statement);
}

void FunctionWriter::add_ready_check(const mir::Statement& statement) {
  const mir::GlobalId global = statement.places[0].root.global();
  add_call("mi_check_ready", {tree_.atom(unit_.ready_flag(global), c::kReads),
                              operand(program_.string(program_.globals[global].name)), line()});
}

void FunctionWriter::add_buffer_operation(const mir::Statement& statement) {
  const TypeId type = type_of(statement.places[0]);
  c::Expr* buffer = place(statement.places[0]);
  std::vector<c::Expr*> arguments = given_operands(statement);
  switch (statement.buffer_op()) {
    case BufferOp::kCapacity: {
      c::Expr* capacity = tree_.call("mi_buffer_capacity", {tree_.member(buffer, "items")}, c::kReads);
      return add_result(statement, check::bit_width(check::kIntType) < 64 ? tree_.cast("int32_t", capacity) : capacity);
    }
    case BufferOp::kSetLength:
      return block_->push_back(tree_.assign(tree_.member(buffer, "length"), tree_.cast("mi_Size", arguments[0])));
    case BufferOp::kMove:
      tree_.address(buffer, true);
      arguments.insert(arguments.begin(), tree_.member(buffer, "items"));
      arguments.push_back(tree_.atom(fmt::format("sizeof({})", unit_.c_type(layout(type).element))));
      return add_call("mi_move_items", arguments);
    default:
      add_call(statement.buffer_op() == BufferOp::kPush ? unit_.pusher(type) : unit_.reserver(type),
               {tree_.address(buffer, true), arguments[0]});
  }
}

void FunctionWriter::add_long_aggregate(const mir::Statement& statement) {
  const TypeId type = type_of(statement.result);
  c::Variable* whole =
      tree_.variable({.type = unit_.declarator(type), .name = "items", .is_temporary = true, .is_pinned = true});
  if (layout(type).shape == Shape::kBuffer) {
    block_->push_back(
        tree_.assign(tree_.use(whole),
                     tree_.call(unit_.buffer_maker(type), {tree_.atom(std::to_string(statement.operands.size()))})));
  }
  for (size_t at = 0; at < statement.operands.size(); at++) {
    c::Expr* item = tree_.member(tree_.use(whole), fmt::format("items[{}]", at));
    block_->push_back(tree_.assign(item, given(statement.operands[at])));
  }
  add_result(statement, tree_.use(whole));
}

std::vector<c::Expr*> FunctionWriter::given_operands(const mir::Statement& statement) {
  std::vector<c::Expr*> values;
  values.reserve(statement.operands.size());
  for (const mir::Operand value : statement.operands) values.push_back(given(value));
  return values;
}

c::Expr* FunctionWriter::value_of(const mir::Statement& statement) {
  const mir::Operands& operands = statement.operands;
  const bool is_half = type_of(statement.result) == check::kHalfType;
  switch (statement.op) {
    case Op::kCopy: return function_.locals[statement.result].is_view ? operand(operands[0]) : given(operands[0]);
    case Op::kRead: return read(statement.places[0]);
    case Op::kTake: return moved(read(statement.places[0]));
    case Op::kUnary: return unary(statement);
    case Op::kBinary: return is_half ? tree_.call("mi_to_half", {binary(statement)}) : binary(statement);
    case Op::kConvert:
      return is_half
                 ? tree_.call("mi_to_half", {is_wide(type_of(operands[0])) ? conversion(operands[0], check::kFloatType)
                                                                           : operand(operands[0])})
                 : conversion(operands[0], type_of(statement.result));
    case Op::kCast: return tree_.cast(unit_.c_type(type_of(statement.result)), given(operands[0]));
    case Op::kFormat: return format(statement);
    case Op::kConcat: return concatenation(statement);
    case Op::kIsCase: return is_case(place(statement.places[0]), type_of(statement.places[0]), statement.index);
    case Op::kLength: return length(statement.places[0]);
    case Op::kCall: return call(statement);
    case Op::kCallRuntime:
      if (!statement.is_foreign) return runtime_call(statement);
      return text_of(NameId{statement.index}) == mir::kCallHost ? host_call(statement) : foreign_call(statement);
    case Op::kOpen:
      return tree_.call(unit_.cell_opener(type_of(operands[0]), statement.index, statement.fields),
                        {given(operands[0])}, c::kWrites);
    default:
      return function_.locals[statement.result].on_stack ? stack_construction(statement) : construction(statement);
  }
}

c::Expr* FunctionWriter::concatenation(const mir::Statement& statement) {
  c::Expr* left = operand(statement.operands[0]);
  c::Expr* right = operand(statement.operands[1]);
  return giving_up_temporaries(
      statement, statement.index == 1 ? tree_.call("mi_string_extend", {moved(left), right}, c::kReads | c::kFrees)
                                      : tree_.call("mi_string_concat", {left, right}, c::kReads));
}

c::Expr* FunctionWriter::construction(const mir::Statement& statement) {
  const TypeId type = type_of(statement.result);
  std::vector<c::Expr*> parts = given_operands(statement);
  switch (statement.op) {
    case Op::kAggregate: {
      std::string maker = layout(type).element ? unit_.items_maker(type, parts.size()) : unit_.record_maker(type);
      return tree_.call(maker, parts);
    }
    case Op::kRepeat: return tree_.call(unit_.filler(type), parts, c::kReads);
    case Op::kVariant:
      return layout(type).shape == Shape::kNullable ? parts[0]
                                                    : tree_.call(unit_.variant_maker(type, statement.index), parts);
    case Op::kReuse: return tree_.call(unit_.cell_reuser(type, statement.index, statement.fields), parts, c::kWrites);
    case Op::kNew: return tree_.call(unit_.object_maker(type), parts);
    case Op::kClosure: {
      const TypeId capsule{statement.index};
      c::Expr* object = parts.empty() ? tree_.address(tree_.atom(unit_.static_closure(capsule)), false)
                                      : tree_.call(unit_.object_maker(capsule), parts);
      return tree_.cast(unit_.c_type(type), object);
    }
    default: throw InternalError{"a statement has no C form"};
  }
}

c::Expr* FunctionWriter::call(const mir::Statement& statement, bool may_give_up) {
  const mir::Function& callee = program_.functions[statement.callee()];
  const opt::Summary& summary = unit_.effects.of(statement.callee());
  c::Effects effects =
      c::kReads | (summary.can_panic ? c::kPanics : 0) | (summary.reaches_outside ? c::kReachesOutside : 0);
  if (!summary.writes.empty() || !statement.places.empty()) effects |= c::kWrites;
  std::vector<c::Expr*> arguments;
  for (const mir::LocalId id : callee.parameters()) {
    const mir::Operand argument = statement.operands[id.index];
    const mir::Local& parameter = callee.locals[id];
    // A callee that owns an argument may free it, or change it in place.
    const bool is_owned = parameter.ownership == mir::Local::Ownership::kOwned;
    if (is_owned) effects |= c::kFrees;
    if (argument.is_place()) {
      arguments.push_back(tree_.address(place(statement.places[argument.index]), true));
    } else {
      arguments.push_back(parameter.is_view ? operand_address(argument)
                          : is_owned        ? given(argument)
                                            : spelled_out(argument));
    }
  }
  if (unit_.takes_line(statement.callee())) arguments.push_back(line());
  c::Expr* call = tree_.call(unit_.callee_name(statement.callee(), id_), arguments, effects);
  const bool is_library =
      !callee.is_users && unit_.written.contains(statement.callee()) && !unit_.frames.is_stepped(statement.callee());
  return is_library && may_give_up ? giving_up_temporaries(statement, call) : call;
}

c::Expr* FunctionWriter::host_call(const mir::Statement& statement) {
  std::vector<c::Expr*> arguments;
  for (const mir::Operand one : statement.operands)
    arguments.push_back(one.is_place() ? tree_.address(place(statement.places[one.index]), true) : operand(one));
  return tree_.call(unit_.boundary->callback_caller(type_of(statement.operands[0])), arguments, c::kWrites);
}

c::Expr* FunctionWriter::runtime_call(const mir::Statement& statement) {
  if (statement.kernel) {
    std::vector<c::Expr*> operands = given_operands(statement);
    operands.push_back(line());
    return tree_.call(launcher_name(unit_, statement.kernel), operands, c::kWrites);
  }
  const std::string name(text_of(NameId{statement.index}));
  if (name == opt::kPrintFormat || name == opt::kPanicFormat) return format(statement, name);
  std::vector<c::Expr*> arguments;
  for (const mir::Operand argument : statement.operands) {
    const mir::Place where = argument.is_place() ? statement.places[argument.index] : mir::Place{argument};
    const TypeId type = type_of(where);
    c::Expr* value = place(where);
    c::Expr* const passed =
        argument.is_place() || layout(type).shape == Shape::kArray ? tree_.address(value, argument.is_place()) : value;
    arguments.push_back(layout(type).element ? tree_.member(value, "items") : passed);
  }
  if (statement.takes_line) arguments.push_back(line());
  unit_.names.reserve(name);
  if (!name.starts_with("mi_")) {
    unit_.headers.insert("<math.h>");
  }
  c::Expr* call =
      tree_.call(name, arguments, statement.is_pure ? c::kReads | (statement.takes_line ? c::kPanics : 0) : c::kWrites);
  // The runtime's integers have 64 bits whatever `int` has.
  const bool is_narrowed =
      statement.result && type_of(statement.result) == check::kIntType && check::bit_width(check::kIntType) < 64;
  if (is_narrowed) return tree_.cast("int32_t", call);
  const auto is_buffer = [&](mir::Operand argument) { return static_cast<bool>(layout(type_of(argument)).element); };
  const bool passes_values = statement.places.empty() && std::ranges::none_of(statement.operands, is_buffer);
  if (statement.is_pure && statement.result && passes_values) giving_up_temporaries(statement, call);
  constexpr std::string_view kLiteral = "mi_text(";
  if (call->text == "mi_string_equals" && call->operands[1]->text.starts_with(kLiteral)) {
    std::string& literal = call->operands[1]->text;
    literal = literal.substr(kLiteral.size(), literal.size() - kLiteral.size() - 1);
    call->text = "mi_string_is";
  }
  return call;
}

}  // namespace mic::emit
