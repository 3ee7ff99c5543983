// A temporary that is made for one call of the library goes to a variant of it that also releases it. So calls nest as
// they do in the source, with no variable in between.
#include <fmt/format.h>

#include "emit/function_writer.h"
#include "rc/ownership.h"

namespace mic::emit {

bool FunctionWriter::dies_in(const mir::Statement& statement, mir::Operand value) {
  const mir::LocalId id = value.local();
  if (!id || id == statement.result || std::ranges::count(statement.operands, value) != 1 ||
      function_.locals[id].on_stack || unit_.layouts.runs_drop(type_of(value)))
    return false;
  for (const mir::Statement& next : following_) {
    if (next.op != mir::Op::kDecRef) break;
    if (next.operands[0] == value) return !next.is_moot;
  }
  return false;
}

c::Expr* FunctionWriter::give_up(mir::LocalId id) {
  given_up_.push_back(id);
  return moved(operand(id));
}

c::Expr* FunctionWriter::moved(c::Expr* value) {
  value->effects |= c::kMoves;
  return value;
}

c::Expr* FunctionWriter::giving_up_temporaries(const mir::Statement& statement, c::Expr* call) {
  if (!function_.is_users) return call;
  std::string positions;
  size_t borrowed_before = 0;
  for (size_t at = 0; at < statement.operands.size(); at++) {
    const mir::Operand value = statement.operands[at];
    if (value.is_place() || !layout(type_of(value)).is_managed || rc::consumes(program_, function_, statement, at))
      continue;
    const bool is_given = value.local() && variable(value.local())->is_temporary && usage_[value.index].uses == 2 &&
                          dies_in(statement, value);
    if (is_given) {
      positions += fmt::format("_{}", at + 1);
      call->operands[at] = give_up(value.local());
      // Even a large value is now passed itself.
      variable(value.local())->is_pinned = false;
    }
    borrowed_before += is_given || positions.empty() ? 1 : 0;
  }
  if (positions.empty()) return call;
  const std::string name = fmt::format("{}_owned{}", call->text, borrowed_before == 1 ? "" : positions);
  call->text =
      unit_.call_variant(name, [&](const std::string& own) { return owning_variant(statement, call->text, own); });
  call->effects |= c::kFrees;
  return call;
}

FunctionWriter::Forwarding FunctionWriter::forward(const mir::Statement& statement, NameScope& names) {
  const mir::Function* callee = statement.callee() ? &program_.functions[statement.callee()] : nullptr;
  Forwarding forwarding;
  auto& [parameters, arguments, releases] = forwarding;
  for (size_t at = 0; at < statement.operands.size(); at++) {
    const mir::Operand value = statement.operands[at];
    const mir::Local parameter = callee != nullptr ? callee->locals.values()[at] : mir::Local{.type = type_of(value)};
    const bool is_given = std::ranges::count(given_up_, value.local()) != 0;
    const std::string own = names.claim(parameter.name ? std::string(text_of(parameter.name))
                                                       : std::string(1, static_cast<char>('a' + at)));
    parameters.push_back((is_given ? unit_.declarator(parameter.type) : declarator(parameter)) + own);
    arguments.push_back(is_given && parameter.is_view ? '&' + own : own);
    if (is_given) releases += fmt::format("    {}({});\n", unit_.dec_ref(parameter.type), own);
  }
  if (callee != nullptr ? unit_.takes_line(statement.callee()) : statement.takes_line) {
    arguments.push_back(names.claim("line"));
    parameters.push_back("mi_Line " + arguments.back());
  }
  return forwarding;
}

std::string FunctionWriter::owning_variant(const mir::Statement& statement, const std::string& original,
                                           const std::string& name) {
  NameScope names(&unit_.names);
  const auto [parameters, arguments, releases] = forward(statement, names);
  const TypeId result = statement.callee() ? program_.functions[statement.callee()].result : type_of(statement.result);
  const std::string kept = names.claim("result");
  const bool is_void = result == check::kVoidType;
  return fmt::format("static inline {}{}({}) {{\n    {}{}({});\n{}{}}}\n\n", unit_.result_declarator(result), name,
                     fmt::join(parameters, ", "), is_void ? "" : unit_.declarator(result) + kept + " = ", original,
                     fmt::join(arguments, ", "), releases, is_void ? "" : "    return " + kept + ";\n");
}

}  // namespace mic::emit
