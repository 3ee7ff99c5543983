#include "emit/limits.h"

#include "check/relations.h"
#include "emit/errors.h"
#include "emit/needs.h"
#include "mir/calls.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

using mir::Op;

std::string describe(const mir::Program& program, const mir::Function& function, const mir::Statement& statement) {
  const auto name_of = [&](check::TypeId type) { return check::type_name(program.checked, type); };
  switch (statement.op) {
    case Op::kCall: {
      const mir::Function& callee = program.functions[statement.callee()];
      const NameId name = callee.source ? program.checked.functions[callee.source].name : NameId{};
      if (name && text_of(name).starts_with("format_") && !callee.is_users) return "this format specifier";
      if (name) return fmt::format("this call of '{}'", name);
      const bool is_derived = callee.role == mir::Function::Role::kDerived;
      return is_derived ? fmt::format("the derived '{}' of {}", callee.name, name_of(callee.subject)) : "this call";
    }
    case Op::kCallRuntime: return "this call";
    case Op::kFormat:
    case Op::kConcat: return "building this String";
    case Op::kClosure: return "keeping this closure's captures";
    case Op::kUnshare:
    case Op::kBuffer: return "changing a " + name_of(program.type_of(function, statement.places[0]));
    default: return "a new " + name_of(program.type_of(function, mir::Operand(statement.result)));
  }
}

}  // namespace

void check_limits(const opt::Context& context, Diagnostics& diagnostics) {
  const mir::Program& program = context.program;
  const Platform& platform = program.checked.platform;
  if (!platform.has_limits()) return;
  Needs needs(context);
  const std::vector<bool> suspends = mir::find_suspending(program);
  std::set<std::tuple<std::string_view, FileId, uint32_t>> reported;
  for (const mir::FunctionId id : program.reached) {
    const mir::Function& function = program.functions[id];
    if (!function.is_users) continue;
    mir::for_each_statement(function, [&](const mir::Statement& statement) {
      Needs::Set needed = needs.of(id, statement);
      // A frame cannot hold another of its own kind by value.
      if ((needed & Needs::kRecursion) != 0 && statement.callee() && suspends[statement.index])
        needed |= Needs::kAllocation;
      const Sources& sources = program.checked.sources;
      const bool is_own = statement.span && !sources[sources.file_at(statement.span.begin)].is_library;
      const Span span = is_own ? statement.span : function.span;
      const auto refuse = [&](Needs::Set need, const Error<std::string>& error, const Note<>& help) {
        // One line of Miri is often several statements, and one function many instances.
        if ((needed & need) == 0) return;
        if (!reported.emplace(error.code, sources.file_at(span.begin), sources.line_at(span.begin)).second) return;
        diagnostics.report(span, error, describe(program, function, statement)).help(help);
      };
      if (platform.is_freestanding) refuse(Needs::kCLibrary, kNeedsCLibrary, kCallTheHost);
      if (!platform.has_heap) refuse(Needs::kAllocation, kNeedsHeap, kUseValues);
      if (!platform.allows_recursion) refuse(Needs::kRecursion, kNeedsRecursion, kUseLoop);
    });
  }
}

}  // namespace mic::emit
