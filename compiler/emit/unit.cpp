#include "emit/unit.h"

#include <fmt/format.h>

#include "mir/walk.h"

namespace mic::emit {

const std::string& Unit::once(const std::string& key, Callback<std::string()> make_name, Section where, Writer write) {
  if (const auto found = known_.find(key); found != known_.end()) return *found->second;
  const std::string& name = texts_.emplace_back(make_name());
  known_[key] = &name;
  const std::string definition = write(name);
  section(where) += definition;
  return name;
}

const std::string& Unit::helper(TypeId type, std::string_view kind, Section where, Writer write) {
  return once(
      std::to_string(type.index).append(" ").append(kind),
      [&] { return names.claim(fmt::format("{}_{}", type_name(type), kind)); }, where,
      [&](const std::string& name) {
        const std::string definition = write(name);
        return definition.empty() || where == Section::kData ? definition : definition + '\n';
      });
}

const std::string& Unit::call_variant(const std::string& wanted, Writer write) {
  return once(
      "variant " + wanted, [&] { return wanted.starts_with("mi_") ? wanted : names.claim(wanted); }, Section::kLibrary,
      write);
}

const std::string& Unit::postponed_helper(TypeId type, std::string_view kind, std::string_view parameter,
                                          std::string (Unit::*write_body)(TypeId, const std::string&)) {
  return helper(type, kind, Section::kHelpers, [&](const std::string& name) {
    const std::string header = fmt::format("static MI_OPAQUE void {}({})", name, parameter);
    section(Section::kPrototypes) += header + ";\n";
    postponed_.push_back({type, name, header, write_body});
    return std::string();
  });
}

void Unit::finish() {
  for (; !postponed_.empty(); postponed_.pop_front()) {
    const Postponed& next = postponed_.front();
    const std::string body = (this->*next.write_body)(next.type, next.name);
    section(Section::kHelpers) += fmt::format("{} {{\n{}}}\n\n", next.header, body);
  }
  for (; !undefined_.empty(); undefined_.pop_front()) define(undefined_.front());
  if (class_tags_.empty()) return;
  section(Section::kTypes) += fmt::format("/* The exact class of an object. */\nenum {{\n    {}\n}};\n\n",
                                          fmt::join(std::exchange(class_tags_, {}), ",\n    "));
}

// A function of the library that can panic is told the line of the user's call.
void Unit::find_line_takers(const std::vector<mir::FunctionId>& functions) {
  for (bool changed = true; changed;) {
    changed = false;
    for (const mir::FunctionId id : functions) {
      const mir::Function& function = program.functions[id];
      if (function.is_users || takes_line(id)) continue;
      mir::for_each_statement(function, [&](const mir::Statement& statement) {
        if (!mir::can_panic(program, function, statement) && !(statement.callee() && takes_line(statement.callee())))
          return;
        takes_line_.set(id, 1);
        changed = true;
      });
    }
  }
}

const std::string& Unit::callee_name(mir::FunctionId callee, mir::FunctionId caller) {
  if (frames.is_stepped(callee)) return frames.entry_name(callee, caller);
  const bool is_early = !caller || !program.functions[caller].is_users;
  if (callee != caller && (!caller || !written.contains(callee)))
    (is_early ? early_callees : late_callees).insert(callee);
  return function_name(callee);
}

}  // namespace mic::emit
