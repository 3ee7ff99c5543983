// An object as it comes into being: on the stack it is a variable of its struct's type, and with an `init` it takes one
// call.
#include <fmt/format.h>

#include "emit/function_writer.h"

namespace mic::emit {

bool FunctionWriter::is_struct_variable(const mir::Local& local) {
  return local.on_stack == local.type && layout(local.type).shape == Shape::kObject && !unit_.frames.is_stepped(id_);
}

c::Expr* FunctionWriter::stack_construction(const mir::Statement& statement) {
  const mir::Local& local = function_.locals[statement.result];
  std::vector<c::Expr*> parts = given_operands(statement);
  if (is_struct_variable(local)) {
    parts.insert(parts.begin(), operand(statement.result));
    return tree_.call(unit_.stack_maker(local.type, statement.operands.size()), parts, c::kWrites);
  }
  const std::string name = local.name ? fmt::format("{}_room", local.name) : "room";
  c::Variable* room = tree_.variable(
      {.type = unit_.stack_room(local.on_stack, statement.operands.size()) + ' ', .name = name, .is_temporary = true});
  variable(statement.result)->lender = room;
  parts.insert(parts.begin(), tree_.address(tree_.use(room), true));
  c::Expr* made = tree_.call(unit_.stack_maker(local.on_stack, statement.operands.size()), parts);
  return local.on_stack == local.type ? made : tree_.cast(unit_.c_type(local.type), made);
}

bool FunctionWriter::waits_for_init(const mir::Statement& made) {
  constexpr size_t kFurthest = 32;
  const auto is_constant = [](mir::Operand part) { return static_cast<bool>(part.constant()); };
  if (made.op != mir::Op::kNew || !function_.is_users || steps_ || unit_.needs ||
      !std::ranges::all_of(made.operands, is_constant))
    return false;
  for (const mir::Statement& next : following_.first(std::min(following_.size(), kFurthest))) {
    int uses = 0;
    mir::for_each_use(next, [&](mir::LocalId local) { uses += local == made.result ? 1 : 0; });
    if (uses == 0) continue;
    if (uses > 1 || !next.callee() || next.result || next.operands[0] != made.result) return false;
    const mir::Function& callee = program_.functions[next.callee()];
    if (text_of(callee.name) != "init" || !callee.known_closures.empty() || unit_.frames.is_stepped(next.callee()) ||
        callee.locals.values()[0].ownership == mir::Local::Ownership::kOwned)
      return false;
    awaiting_init_[&next] = &made;
    return true;
  }
  return false;
}

void FunctionWriter::add_creation(const mir::Statement& made, const mir::Statement& init) {
  const TypeId type = type_of(made.result);
  const bool is_in_place = is_struct_variable(function_.locals[made.result]);
  c::Expr* creation = call(init, false);
  creation->text = unit_.helper(type, is_in_place ? "create_in" : "create", Section::kInlineHelpers,
                                [&](const std::string& name) { return creator(made, init, name); });
  if (!is_in_place) creation->operands.erase(creation->operands.begin());
  add_result(made, creation);
}

std::string FunctionWriter::creator(const mir::Statement& made, const mir::Statement& init, const std::string& name) {
  const TypeId type = type_of(made.result);
  std::vector<std::string> fields;
  for (const mir::Operand field : made.operands) fields.push_back(unit_.constant(field.constant()));
  const std::string& callee = unit_.callee_name(init.callee());
  const bool is_in_place = is_struct_variable(function_.locals[made.result]);
  const std::string maker = is_in_place ? unit_.stack_maker(type, fields.size()) : unit_.object_maker(type);
  NameScope names(&unit_.names);
  Forwarding forwarding = forward(init, names);
  const std::string self = forwarding.arguments[0];
  const std::string initialise = fmt::format("    {}({});\n", callee, fmt::join(forwarding.arguments, ", "));
  if (is_in_place) {
    fields.insert(fields.begin(), self);
    return fmt::format("static inline void {}({}) {{\n    {}({});\n{}}}\n", name,
                       fmt::join(forwarding.parameters, ", "), maker, fmt::join(fields, ", "), initialise);
  }
  forwarding.parameters.erase(forwarding.parameters.begin());
  if (forwarding.parameters.empty()) forwarding.parameters.emplace_back("void");
  return fmt::format("static inline {0}{1}({2}) {{\n    {0}{3} = {4}({5});\n{6}    return {3};\n}}\n",
                     unit_.declarator(type), name, fmt::join(forwarding.parameters, ", "), self, maker,
                     fmt::join(fields, ", "), initialise);
}

}  // namespace mic::emit
