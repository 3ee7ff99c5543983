// The functions that a library's host calls.
#include <fmt/format.h>

#include "emit/c_text.h"
#include "emit/library.h"
#include "mir/walk.h"
#include "mono/exports.h"

namespace mic::emit {
namespace {

using Parameters = std::vector<std::pair<std::string, std::string>>;

std::string declared(const Parameters& parameters) {
  std::string text;
  for (const auto& [type, name] : parameters) text += fmt::format("{}{}{}", text.empty() ? "" : ", ", type, name);
  return text.empty() ? "void" : text;
}

std::string passed(std::span<const Parameters::value_type> parameters) {
  std::string text;
  for (const auto& parameter : parameters) text += (text.empty() ? "" : ", ") + parameter.second;
  return text;
}

bool uses_state(const mir::Program& program) {
  bool found = false;
  for (const mir::FunctionId id : program.reached) {
    mir::for_each_statement(program.functions[id], [&](const mir::Statement& statement) {
      found |= id == program.entry && statement.op != mir::Op::kComment;
      for (const mir::Place& place : statement.places) found |= static_cast<bool>(place.root.global());
    });
  }
  return found;
}

// The counted types that the host can come to own, and so must be able to free.
std::set<TypeId> owned_types(Unit& unit) {
  std::set<TypeId> owned;
  const auto add = [&](TypeId type) {
    const Layout& layout = unit.layouts.of(type);
    if (layout.is_managed) owned.insert(layout.shape == Shape::kNullable ? layout.cases[check::kSomeCase][0] : type);
  };
  for (const mir::Export& exported : unit.program.exports) {
    const mir::Function& function = unit.program.functions[exported.instance];
    add(function.result);
    for (const mir::LocalId id : function.parameters()) {
      if (function.locals[id].is_reference) add(function.locals[id].type);
    }
  }
  // A handle may be taken out of the value that brought it.
  for (const TypeId type : unit.program.exported_types) {
    if (unit.layouts.of(type).is_pointer() && unit.checked.types[type].kind != check::TypeKind::kFunction) add(type);
  }
  return owned;
}

}  // namespace

Library::Library(Unit& unit, const Options& options)
    : unit_(unit),
      options_(options),
      boundary_(unit),
      has_state_(uses_state(unit.program) || !unit.frames.empty() || !unit.cycles.stores.empty()) {
  for (const TypeId type : owned_types(unit_)) free_names_[type] = unit_.names.claim(boundary_.name_of(type) + "_free");
  for (const mir::Export& exported : unit_.program.exports) entries_.push_back(describe(exported));
  constants_ = constants();
  for (size_t at = 0; at < entries_.size(); at++) {
    const mir::Export& exported = unit_.program.exports[at];
    const check::Function& source = unit_.checked.functions[exported.source];
    if (!needs_wrapper(exported)) {
      as_is_.insert(exported.instance);
      unit_.name_function(exported.instance, entries_[at].name);
    } else if (exported.owner ? boundary_.is_plain(exported.owner) : unit_.module_name(source.module) == unit_.prefix) {
      unit_.name_function(exported.instance, unit_.names.claim(entries_[at].name + "_impl"));
    }
  }
}

Library::Entry Library::describe(const mir::Export& exported) {
  const mir::Function& function = unit_.program.functions[exported.instance];
  const NameId name = unit_.checked.functions[exported.source].name;
  Entry entry{.name = exported.owner ? unit_.names.claim(fmt::format("{}_{}", boundary_.name_of(exported.owner), name))
                                     : unit_.public_name(text_of(name)),
              .comment = unit_.comment_of(exported.source),
              .result = boundary_.declarator(function.result),
              .scope = NameScope(&unit_.names)};
  if (options_.catch_panics) entry.scope.reserve("context");
  if (suits_interrupts(exported)) {
    entry.comment.push_back(fmt::format("Touches neither the heap nor counts: an interrupt handler may call it{}.",
                                        has_state_ ? fmt::format(" after {}_module_init", unit_.prefix) : ""));
  }
  return entry;
}

bool Library::suits_interrupts(const mir::Export& exported) {
  if (!unit_.needs || options_.catch_panics) return false;
  const mir::Function& function = unit_.program.functions[exported.instance];
  // The wrapper copies such values in and out.
  bool converts = unit_.layouts.of(function.result).is_managed;
  for (const mir::LocalId id : function.parameters()) converts |= unit_.layouts.of(function.locals[id].type).is_managed;
  if (converts && unit_.checked.platform.has_heap) return false;
  return (unit_.needs->of(exported.instance) & (Needs::kAllocation | Needs::kCounts)) == 0;
}

bool Library::needs_wrapper(const mir::Export& exported) {
  const mir::Function& function = unit_.program.functions[exported.instance];
  const auto differs = [&](mir::LocalId id) {
    const mir::Local& parameter = function.locals[id];
    const bool is_array = unit_.layouts.of(parameter.type).element && !parameter.is_reference;
    return parameter.is_view || is_array || !boundary_.is_plain(parameter.type);
  };
  bool any_differs = !boundary_.is_plain(function.result);
  for (const mir::LocalId id : function.parameters()) any_differs |= differs(id);
  return any_differs || options_.catch_panics || has_state_ || !function.is_users;
}

// Results are copied out, so a string can outlive the call only inside an object or a variable.
bool Library::can_lend_strings(mir::FunctionId id) {
  const mir::Function& function = unit_.program.functions[id];
  const opt::Summary& summary = unit_.effects.of(id);
  bool gives_handle = boundary_.holds_handle(function.result);
  for (const mir::LocalId parameter : function.parameters())
    gives_handle |= function.locals[parameter].is_reference && boundary_.holds_handle(function.locals[parameter].type);
  return !gives_handle && !summary.reaches_outside && summary.writes.empty();
}

std::string Library::wrapper_body(const mir::Export& exported, Entry& entry) {
  const mir::Function& function = unit_.program.functions[exported.instance];
  const bool is_method = unit_.checked.functions[exported.source].kind == check::Function::Kind::kMethod;
  std::vector<Parameters> spelled;
  for (const mir::LocalId id : function.parameters()) {
    const mir::Local& local = function.locals[id];
    const TypeId type = is_method && id.index == 0 ? exported.owner : local.type;
    spelled.push_back(boundary_.parameters(type, local.is_reference, text_of(local.name), entry.scope));
    std::ranges::copy(spelled.back(), std::back_inserter(entry.parameters));
    if (const int64_t length = unit_.layouts.of(type).length; length >= 0 && !local.is_reference)
      entry.comment.push_back(fmt::format("`{}` has {} items.", spelled.back()[0].second, length));
  }
  if (is_exported_as_is(exported.instance)) return {};

  std::string before = has_state_ ? "    mi_api_module_init();\n" : "";
  std::string after;
  std::vector<std::string> arguments;
  for (const mir::LocalId id : function.parameters()) {
    const mir::Local& local = function.locals[id];
    const Layout& layout = unit_.layouts.of(local.type);
    const std::string given = passed(spelled[id.index]);
    const std::string& name = spelled[id.index][0].second;
    if (!layout.is_managed && (local.is_reference || !layout.element)) {
      arguments.push_back(local.is_view ? '&' + name : name);
      continue;
    }
    const std::string own = entry.scope.claim("own_" + name);
    std::string value;
    bool is_released = layout.is_managed && local.ownership != mir::Local::Ownership::kOwned;
    if (local.is_reference) {
      value = boundary_.from_c(local.type, "(*" + name + ')');
      after += fmt::format("    {}\n    *{} = {};\n", boundary_.free_c(local.type, "(*" + name + ')'), name,
                           boundary_.to_c(local.type, own));
    } else if (layout.shape == Shape::kString && can_lend_strings(exported.instance)) {
      value = fmt::format("mi_string_lent({})", given);
      is_released = false;
    } else if (layout.shape == Shape::kBuffer && boundary_.is_plain(layout.element) &&
               only_reads_items(unit_.program, exported.instance, id)) {
      value = fmt::format("{{({}*)(uintptr_t){}, (mi_Size){}}}", unit_.declarator(layout.element), name,
                          layout.length < 0 ? spelled[id.index][1].second : std::to_string(layout.length));
      is_released = false;
    } else {
      value = boundary_.from_parameters(local.type, given);
    }
    before += fmt::format("    {}{} = {};\n", unit_.declarator(local.type), own, value);
    if (is_released) after += fmt::format("    {}({});\n", unit_.dec_ref(local.type), own);
    arguments.push_back(local.is_reference || local.is_view ? '&' + own : own);
  }
  if (unit_.takes_line(exported.instance)) arguments.emplace_back("0");

  std::string call = fmt::format("{}({})", unit_.callee_name(exported.instance), fmt::join(arguments, ", "));
  if (function.result == check::kVoidType) return fmt::format("{}    {};\n{}", before, call, after);
  if (boundary_.is_handle(function.result)) {
    call.insert(0, '(' + entry.result + ')');
  } else if (!boundary_.is_plain(function.result)) {
    const std::string own = entry.scope.claim("own_result");
    before += fmt::format("    {}{} = {};\n", unit_.declarator(function.result), own, call);
    after.insert(0, fmt::format("    {}({});\n", unit_.dec_ref(function.result), own));
    call = boundary_.to_c(function.result, own);
  }
  if (after.empty()) return fmt::format("{}    return {};\n", before, call);
  const std::string result = NameScope(&entry.scope).claim("result");
  return fmt::format("{0}    {1}{2} = {3};\n{4}    return {2};\n", before, entry.result, result, call, after);
}

std::string Library::write_exports() {
  for (size_t at = 0; at < entries_.size(); at++) {
    const mir::Export& exported = unit_.program.exports[at];
    Entry& entry = entries_[at];
    entry.body = wrapper_body(exported, entry);
    const Layout& result = unit_.layouts.of(unit_.program.functions[exported.instance].result);
    const bool may_be_null = result.shape == Shape::kNullable;
    const auto freer = free_names_.find(may_be_null ? result.cases[check::kSomeCase][0]
                                                    : unit_.program.functions[exported.instance].result);
    if (freer != free_names_.end())
      entry.comment.push_back(
          fmt::format("Free the result{} with {}.", may_be_null ? ", or NULL," : "", freer->second));
    add(std::move(entry));
  }
  for (const TypeId type : unit_.program.exported_types) {
    if (free_names_.contains(type)) add_free_function(type);
  }
  if (!unit_.cycles.stores.empty()) {
    add({.name = unit_.prefix + "_collect_cycles",
         .comment = {"Frees now the objects that only keep one another alive."},
         .body = "    mi_collect_cycles();\n"});
  }
  if (!unit_.frames.empty()) {
    add({.name = unit_.prefix + "_poll",
         .comment =
             {"Gives each task that is ready one turn. `now` is in nanoseconds, on any clock that never goes back.",
              "Returns how many may pass before the next poll, or -1 if no task is ready or asleep."},
         .result = "int64_t ",
         .parameters = {{"int64_t ", "now"}},
         .body = "    mi_api_module_init();\n    return mi_poll_tasks(now);\n"});
  }
  const std::string exports = std::exchange(definitions_, {});
  add_state_functions();
  return definitions_ + exports;
}

void Library::add_free_function(TypeId type) {
  const bool is_handle = boundary_.is_handle(type);
  const std::string name = is_handle ? "handle" : "value";
  add({.name = free_names_[type],
       .comment = {is_handle ? "Gives up one handle; the object goes with the last. NULL is ignored."
                             : "Frees a value that the library gave, with all inside it. Zeros are ignored."},
       .parameters = {{boundary_.declarator(type), name}},
       .body = fmt::format("    {}\n", boundary_.free_c(type, name))});
}

void Library::add_state_functions() {
  if (has_state_) {
    const std::string_view linkage = options_.catch_panics ? "static " : "";
    definitions_ += fmt::format(
        "static bool mi_is_started;\n\n{}void mi_api_module_init(void) {{\n    if (mi_is_started) return;\n"
        "    mi_is_started = true;\n    {}();\n}}\n\n",
        linkage, unit_.function_name(unit_.program.entry));
  }
  std::string teardown = unit_.release_globals();
  // First while a `drop` can still use the module's values, and then for what those held.
  if (!unit_.cycles.stores.empty()) teardown = fmt::format("{0}{1}{0}", "    mi_collect_cycles();\n", teardown);
  if (!unit_.frames.empty()) teardown.insert(0, "    mi_abandon_all_tasks();\n");
  if (has_state_) teardown += "    mi_is_started = false;\n";
  if (options_.catch_panics) {
    definitions_ += fmt::format("static void mi_free_module(void) {{\n{}}}\n\n", teardown);
  } else if (has_state_) {
    definitions_ += fmt::format("void mi_api_module_free(void) {{\n{}}}\n\n", teardown);
    prototypes_ +=
        "/* Sets up this thread's module-level values, unless that is done. Every function above calls it. */\n"
        "void mi_api_module_init(void);\n\n"
        "/* Frees them. The next call sets them up afresh. */\nvoid mi_api_module_free(void);\n\n";
  }
}

void Library::add(Entry entry) {
  if (options_.catch_panics) return add_catching(std::move(entry));
  const std::string header = fmt::format("{}{}({})", entry.result, entry.name, declared(entry.parameters));
  prototypes_ += fmt::format("{}{};\n\n", block_comment(entry.comment), header);
  if (!entry.body.empty()) definitions_ += fmt::format("{} {{\n{}}}\n\n", header, entry.body);
}

// The work has a function of its own, so that none of its variables lives across the `setjmp`.
void Library::add_catching(Entry entry) {
  const std::string worker = unit_.names.claim(entry.name + "_unguarded");
  definitions_ += fmt::format("static MI_NOINLINE {}{}({}) {{\n{}}}\n\n", entry.result, worker,
                              declared(entry.parameters), entry.body);
  std::string call = fmt::format("{}({})", worker, passed(entry.parameters));
  entry.parameters.insert(entry.parameters.begin(), {"mi_api_context_t *", "context"});
  if (entry.result != "void ") {
    entry.parameters.emplace_back(entry.result + '*', entry.scope.claim("result"));
    call.insert(0, fmt::format("*{} = ", entry.parameters.back().second));
  }
  const std::string header = fmt::format("mi_api_status_t {}({})", entry.name, declared(entry.parameters));
  prototypes_ += fmt::format("{}{};\n\n", block_comment(entry.comment), header);
  definitions_ += fmt::format(R"({0} {{
    mi_Call {1};
    if (!mi_enter(&{1}, context)) return MI_API_POISONED;
    if (mi_set_jump({1}.jump) == 0) {2};
    return mi_leave(&{1});
}}

)",
                              header, entry.scope.claim("call"), call);
}

std::string Library::isolate_state(std::initializer_list<std::string*> parts) {
  std::vector<std::string> variables;
  for (std::string* part : parts) *part = make_state_thread_local(*part, variables);
  has_variables_ = !variables.empty() || options_.catch_panics;
  if (!options_.catch_panics) return {};
  std::string swaps = variables.empty() ? "    (void)saved;\n" : "";
  for (const std::string& name : variables)
    swaps += fmt::format("    size = mi_swap_bytes(saved, size, &{0}, sizeof {0});\n", name);
  return fmt::format("static size_t mi_swap_state(char *saved) {{\n    size_t size = 0;\n{}    return size;\n}}\n\n",
                     swaps);
}

}  // namespace mic::emit
