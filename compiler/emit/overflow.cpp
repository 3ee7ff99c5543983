#include "emit/overflow.h"

#include "mir/calls.h"
#include "mir/print.h"

namespace mic::emit {
namespace {

// The C compiler may inline the user's function into one that mic wrote, so that one bears the name of its cycle.
std::map<uint32_t, mir::FunctionId> name_cycles(const mir::Program& program, const Components& components) {
  const auto rank = [&](mir::FunctionId id) {
    return std::pair(program.functions[id].is_users, static_cast<bool>(program.functions[id].source));
  };
  std::map<uint32_t, mir::FunctionId> names;
  for (const mir::FunctionId id : program.functions.ids()) {
    if (!components.is_on_cycle(id.index)) continue;
    mir::FunctionId& best = names[components.of[id.index]];
    if (!best || rank(id) > rank(best)) best = id;
  }
  return names;
}

std::string qualified_name(const mir::Program& program, const mir::Function& function) {
  const check::TypeDeclId owner =
      function.source ? program.checked.functions[function.source].owner : check::TypeDeclId{};
  const std::string title = mir::function_title(program, function);
  return owner ? fmt::format("{}.{}", program.checked.type_decls[owner].name, title) : title;
}

}  // namespace

std::string watch_stack(Unit& unit, const std::map<mir::FunctionId, std::string>& headers) {
  const mir::Program& program = unit.program;
  const Components components = mir::find_recursion(program);
  const std::map<uint32_t, mir::FunctionId> cycle_names = name_cycles(program, components);
  std::map<std::string, mir::FunctionId> by_name;
  for (const auto& [id, header] : headers) {
    if (!components.is_on_cycle(id.index)) continue;
    by_name[unit.frames.is_stepped(id) ? unit.frames.name(id, "step") : unit.function_name(id)] = id;
  }
  if (by_name.empty()) return {};
  std::string& text = unit.section(Section::kHelpers);
  text += "/* The functions that can overflow the stack. */\n";
  std::string rows;
  for (const auto& [name, id] : by_name) {
    const mir::FunctionId blamed = program.functions[id].is_users ? id : cycle_names.at(components.of[id.index]);
    const mir::Function& function = program.functions[blamed];
    const std::string message = fmt::format("stack overflow in '{}'", qualified_name(program, function));
    const std::string line = function.is_users ? unit.line_of(blamed, function.span) : "0";
    text += fmt::format("{} MI_WATCHED({});\n", headers.at(id), name);
    rows += fmt::format("    {{MI_CODE_OF({}), {}, {}}},\n", name, string_literal(message), line);
  }
  text += fmt::format("\nstatic const mi_Watched mi_recursive[] = {{\n{}}};\n\n", rows);
  return fmt::format("    mi_watch_stack(mi_recursive, {});\n", by_name.size());
}

}  // namespace mic::emit
