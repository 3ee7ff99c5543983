#include "emit/needs.h"

#include "emit/slots.h"
#include "mir/calls.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

using mir::FunctionId;
using mir::Op;
using Shape = mono::Layout::Shape;

// Adds to each function's needs those of all that it reaches.
std::vector<Needs::Set> spread(std::vector<Needs::Set> needs, const Graph& calls) {
  for (const Needs::Set need : {Needs::kAllocation, Needs::kCounts, Needs::kCLibrary, Needs::kRecursion}) {
    std::vector<bool> has_need(needs.size());
    for (size_t at = 0; at < needs.size(); at++) has_need[at] = (needs[at] & need) != 0;
    mark_predecessors(calls, has_need);
    for (size_t at = 0; at < needs.size(); at++) needs[at] |= has_need[at] ? need : 0;
  }
  return needs;
}

}  // namespace

std::set<std::string_view> platform_features(const Platform& platform) {
  std::set<std::string_view> features;
  if (platform.is_freestanding) features.insert("freestanding");
  if (platform.is_lean()) features.insert("lean");
  if (platform.has_arena) features.insert("arena");
  if (!platform.has_heap) features.insert("no-heap");
  if (!platform.has_panic_text) features.insert("no-panic-text");
  if (platform.int_bits == 32) features.insert("int32");
  return features;
}

// A program that calls the functions of <math.h> links them from its toolchain, as it does soft floats.
bool is_freestanding_header(std::string_view header) {
  constexpr std::string_view kHeaders[] = {"<float.h>", "<limits.h>", "<math.h>", "<stdarg.h>"};
  return std::ranges::find(kHeaders, header) != std::end(kHeaders);
}

Needs::Needs(const opt::Context& context)
    : context_(context),
      catalogue_(platform_features(context.program.checked.platform)),
      counts_(context.program.checked.platform.has_heap ? kCounts : 0) {
  const mir::Program& program = context.program;
  const Graph calls = mir::call_graph(program);
  Graph library_calls = calls;
  for (std::vector<uint32_t>& callees : library_calls)
    std::erase_if(callees, [&](uint32_t callee) { return program.functions[FunctionId{callee}].is_users; });
  components_ = find_components(calls);
  const Components library_components = find_components(library_calls);
  std::vector<Set> own(calls.size());
  for (const FunctionId id : program.reached) {
    const mir::Function& function = program.functions[id];
    if (function.role == mir::Function::Role::kCatcher) own[id.index] |= kCLibrary;
    if (library_components.is_on_cycle(id.index)) own[id.index] |= kRecursion;
    mir::for_each_statement(function, [&](const mir::Statement& one) { own[id.index] |= of_own(function, one); });
  }
  whole_ = spread(own, calls);
  library_ = spread(own, library_calls);
  for (const FunctionId id : program.functions.ids())
    notes_lines_.push_back(program.functions[id].is_users && (library_[id.index] & kAllocation) != 0);
  mark_predecessors(calls, notes_lines_);
}

Needs::Set Needs::of(FunctionId function, const mir::Statement& statement) {
  const FunctionId callee = statement.callee();
  if (!callee) return of_own(context_.program.functions[function], statement);
  const Set recursion = components_.of[callee.index] == components_.of[function.index] ? kRecursion : 0;
  return recursion | (context_.program.functions[callee].is_users ? 0 : library_[callee.index]);
}

Needs::Set Needs::of_runtime(NameId name) {
  if (const auto found = runtime_needs_.find(name); found != runtime_needs_.end()) return found->second;
  Runtime reached = catalogue_;
  reached.add_needs_of(text_of(name));
  Set needs = reached.has("mi_system_alloc") ? kAllocation : 0;
  if (reached.has("mi_Count")) needs |= counts_;
  if (!std::ranges::all_of(reached.headers(), is_freestanding_header)) needs |= kCLibrary;
  if (reached.has_recursion()) needs |= kRecursion;
  return runtime_needs_[name] = needs;
}

Needs::Set Needs::of_own(const mir::Function& function, const mir::Statement& statement) {
  const auto layout = [&](const auto& value) -> const mono::Layout& {
    return context_.layouts.of(context_.program.type_of(function, value));
  };
  const auto allocation_if = [](bool allocates) { return allocates ? kAllocation : Set{0}; };
  if (statement.result && function.locals[statement.result].on_stack) return 0;
  switch (statement.op) {
    case Op::kNew:
      return allocation_if(!has_fixed_slots(context_.program.checked, function.locals[statement.result].type));
    case Op::kReuse:
    case Op::kFormat:
    case Op::kConcat:
    case Op::kUnshare: return kAllocation;
    case Op::kClosure: return allocation_if(!statement.operands.empty());
    case Op::kVariant: return allocation_if(layout(mir::Operand(statement.result)).shape == Shape::kBoxed);
    case Op::kAggregate:
    case Op::kRepeat: return allocation_if(layout(mir::Operand(statement.result)).shape == Shape::kBuffer);
    case Op::kBuffer:
      return allocation_if(statement.buffer_op() == mir::BufferOp::kPush ||
                           statement.buffer_op() == mir::BufferOp::kReserve);
    case Op::kOpen:
    case Op::kFreeCell:
    case Op::kIncRef:
    case Op::kDecRef: return counts_;
    case Op::kWrite: return layout(statement.places[0]).is_managed ? counts_ : 0;
    case Op::kCallRuntime: return statement.is_foreign ? 0 : of_runtime(NameId{statement.index});
    default: return 0;
  }
}

}  // namespace mic::emit
