#include "emit/frames.h"

#include <fmt/format.h>

#include <ranges>

#include "emit/unit.h"
#include "mir/calls.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

using mir::FunctionId;
using Role = mir::Function::Role;

std::string parameter_list(const Frame& frame, std::vector<std::string> parameters = {}) {
  for (const Frame::Member& parameter : frame.parameters) parameters.push_back(parameter.type + parameter.name);
  return parameters.empty() ? "void" : fmt::format("{}", fmt::join(parameters, ", "));
}

}  // namespace

Frames::Frames(Unit& unit) : unit_(unit) {
  const std::vector<bool> is_stepped = mir::find_suspending(unit.program);
  uint32_t count = 0;
  for (const FunctionId id : unit.program.reached) {
    if (!is_stepped[id.index] && !is_task(id)) continue;
    // The suspension itself is written where it is called, and has no frame.
    if (unit.program.functions[id].role != Role::kSuspend) order_.push_back(id);
    position_.set(id, ++count);
  }
}

bool Frames::can_abandon() const { return unit_.program.catches_panics || unit_.program.is_library; }

bool Frames::is_task(FunctionId id) const { return unit_.program.functions[id].role == Role::kTask; }

bool Frames::awaits(FunctionId caller, FunctionId callee) const {
  return is_stepped(caller) && is_stepped(callee) && !is_task(callee);
}

const std::string& Frames::name(FunctionId id, std::string_view part) {
  std::string& known = names_[{id, part}];
  if (known.empty()) known = unit_.names.claim(fmt::format("{}_{}", unit_.function_name(id), part));
  return known;
}

const std::string& Frames::entry_name(FunctionId callee, FunctionId caller) {
  if (awaits(caller, callee)) return name(callee, "start");
  called_plainly_.insert(callee);
  return unit_.function_name(callee);
}

std::string Frames::definitions() {
  if (empty()) return {};
  std::string text;
  for (const FunctionId id : order_) text += fmt::format("typedef struct {0} {0};\n", name(id, "Frame"));
  for (const FunctionId id : order_) {
    text += fmt::format("static bool {}({} *frame);\n", name(id, "step"), name(id, "Frame"));
    if (can_abandon()) text += fmt::format("static void {}({} *frame);\n", name(id, "abandon"), name(id, "Frame"));
  }
  text += '\n';
  for (const FunctionId id : order_) text += frame_struct(id) + starter(id);
  for (const FunctionId id : order_) {
    if (can_abandon()) text += abandoner(id);
    if (called_plainly_.contains(id)) text += task_kind(id) + plain_function(id);
  }
  return text;
}

std::string Frames::frame_struct(FunctionId id) {
  const Frame& frame = frames_.at(id);
  std::string text = fmt::format("struct {} {{\n    int resume_at;\n", name(id, "Frame"));
  for (const auto* members : {&frame.parameters, &frame.variables}) {
    for (const Frame::Member& member : *members) text += fmt::format("    {}{};\n", member.type, member.name);
  }
  if (!frame.result.empty()) text += fmt::format("    {}returned;\n", frame.result);
  std::set<std::string> callees;
  for (const FunctionId callee : frame.awaited) {
    if (!callee) continue;
    callees.insert(fmt::format("        {} {}{};\n", name(callee, "Frame"), is_on_heap(id, callee) ? "*" : "",
                               unit_.function_name(callee)));
  }
  if (!callees.empty()) text += fmt::format("    union {{\n{}    }} awaited;\n", fmt::join(callees, ""));
  return text + "};\n\n";
}

std::string Frames::starter(FunctionId id) {
  const Frame& frame = frames_.at(id);
  std::string text = fmt::format("static inline void {}({}) {{\n", name(id, "start"),
                                 parameter_list(frame, {name(id, "Frame") + " *frame"}));
  text += "    frame->resume_at = 0;\n";
  for (const Frame::Member& parameter : frame.parameters)
    text += fmt::format("    frame->{0} = {0};\n", parameter.name);
  for (const Frame::Holder& holder : frame.holders)
    text += fmt::format("    frame->{} = {};\n", holder.flag, holder.is_parameter);
  return text + "}\n\n";
}

std::string Frames::abandoner(FunctionId id) {
  const Frame& frame = frames_.at(id);
  std::string body;
  for (size_t at = 0; at < frame.awaited.size(); at++) {
    const FunctionId callee = frame.awaited[at];
    if (!callee) continue;
    const std::string inner = "frame->awaited." + unit_.function_name(callee);
    const bool is_pointer = is_on_heap(id, callee);
    body += fmt::format("    if (frame->resume_at == {}) {{\n        {}({}{});\n", at + 1, name(callee, "abandon"),
                        is_pointer ? "" : "&", inner);
    if (is_pointer) body += fmt::format("        mi_free({}, sizeof({}));\n", inner, name(callee, "Frame"));
    body += "    }\n";
  }
  for (const Frame::Holder& holder : std::views::reverse(frame.holders))
    body += fmt::format("    if (frame->{}) {};\n", holder.flag, holder.release);
  return fmt::format("static void {}({} *frame) {{\n{}}}\n\n", name(id, "abandon"), name(id, "Frame"),
                     body.empty() ? "    (void)frame;\n" : body);
}

std::string Frames::task_kind(FunctionId id) {
  const mir::Function& function = unit_.program.functions[id];
  const std::string& task = name(id, "Task");
  std::string text =
      fmt::format("typedef struct {0} {{\n    mi_Task task;\n    {1} frame;\n}} {0};\n\n", task, name(id, "Frame"));
  text += fmt::format("static bool {}(void *task) {{\n    return {}(&(({} *)task)->frame);\n}}\n\n",
                      name(id, "step_task"), name(id, "step"), task);
  if (can_abandon()) {
    text += fmt::format("static void {}(void *task) {{\n    {}(&(({} *)task)->frame);\n}}\n\n",
                        name(id, "abandon_task"), name(id, "abandon"), task);
  }
  const std::string title = function.is_users ? std::string(text_of(function.name)) : "the program";
  return text + fmt::format("static const mi_TaskKind {} = {{{}, {}, {}, {}}};\n\n", name(id, "kind"),
                            name(id, "step_task"), can_abandon() ? name(id, "abandon_task") : "NULL",
                            string_literal(title), is_task(id) ? "sizeof(" + task + ')' : "0");
}

std::string Frames::plain_function(FunctionId id) {
  const Frame& frame = frames_.at(id);
  const std::string& task = name(id, "Task");
  std::string arguments;
  for (const Frame::Member& parameter : frame.parameters) arguments += ", " + parameter.name;
  std::string text = fmt::format("static {}{}({}) {{\n", frame.result.empty() ? "void " : frame.result,
                                 unit_.function_name(id), parameter_list(frame));
  if (!is_task(id)) {
    text += fmt::format("    {} this_task;\n    {}(&this_task.frame{});\n    mi_task_run(&this_task.task, &{});\n",
                        task, name(id, "start"), arguments, name(id, "kind"));
    return text + (frame.result.empty() ? "" : "    return this_task.frame.returned;\n") + "}\n\n";
  }
  std::string room = fmt::format("mi_alloc(sizeof({}), \"task\")", task);
  if (!unit_.checked.platform.has_heap) {
    const std::string slots = "mi_slots_of_" + unit_.function_name(id);
    const std::string line = unit_.line_of(id, unit_.program.functions[id].span);
    text.insert(0, fmt::format("static struct {{\n    {} each[MI_TASK_SLOTS];\n}} {};\n\n", task, slots));
    room = fmt::format("mi_task_slot({}.each, sizeof({}), {})", slots, task, line);
  }
  return text +
         fmt::format("    {0} *this_task = ({0} *)mi_task_spawn({1}, &{2});\n    {3}(&this_task->frame{4});\n}}\n\n",
                     task, room, name(id, "kind"), name(id, "start"), arguments);
}

}  // namespace mic::emit
