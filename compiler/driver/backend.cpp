#include "driver/backend.h"

#include <optional>

#include "emit/cuda.h"
#include "emit/emit.h"
#include "emit/errors.h"
#include "emit/limits.h"
#include "gpu/kernels.h"
#include "mir/print.h"
#include "mir/verify.h"
#include "mir/walk.h"
#include "mono/mono.h"
#include "opt/direct_text.h"
#include "opt/loops.h"
#include "rc/costs.h"
#include "rc/cycles.h"
#include "rc/keepers.h"
#include "rc/wrappers.h"
#include "support/timings.h"

namespace mic::driver {
namespace {

// What the steps after monomorphisation hand on to one another.
struct State {
  opt::Context context;
  std::optional<opt::Effects> effects;
  std::vector<rc::Demands> demands;
  rc::Cycles cycles;

  template <class Pass>
  void for_each_function(const Pass& pass) {
    for (const mir::FunctionId id : context.program.reached) pass(id, context.program.functions[id]);
  }
};

using ProgramPass = void (*)(State&);
using FunctionPass = void (*)(State&, mir::FunctionId, mir::Function&);

struct Step {
  constexpr Step(std::string_view title, bool may_skip, ProgramPass pass)
      : name(title), is_optional(may_skip), on_program(pass) {}
  constexpr Step(std::string_view title, bool may_skip, FunctionPass pass)
      : name(title), is_optional(may_skip), on_function(pass) {}

  std::string_view name;
  bool is_optional;
  ProgramPass on_program = nullptr;
  FunctionPass on_function = nullptr;
};

template <auto kPass>
void each(State& state, mir::FunctionId /*id*/, mir::Function& function) {
  kPass(state.context, function);
}

template <auto kPass>
void each_with_demands(State& state, mir::FunctionId id, mir::Function& function) {
  kPass(state.context, *state.effects, function, state.demands[id.index]);
}

template <auto kPass>
void each_with_effects(State& state, mir::FunctionId /*id*/, mir::Function& function) {
  kPass(state.context, *state.effects, function);
}

void inline_and_simplify(const opt::Context& context, mir::Function& function) {
  opt::inline_calls(context, function);
  opt::simplify(context, function);
}

void isolate_references(State& state) {
  mir::find_reached(state.context.program);
  state.effects.emplace(state.context);
  opt::remove_ready_checks(state.context, *state.effects);
  state.for_each_function([&](mir::FunctionId, mir::Function& function) {
    opt::isolate_references(state.context, *state.effects, function);
  });
}

void find_demands(State& state) { state.demands = rc::borrow_parameters(state.context, *state.effects); }

constexpr std::string_view kLowerStep = "lower";
constexpr std::string_view kCountsStep = "counts";

constexpr auto kSteps = std::to_array<Step>({
    {"mono", false, each<opt::resolve_scope_ends>},
    {"text", false, each<opt::pass_text_directly>},
    {"constants", true, each<opt::propagate_constants>},
    {"copies", true, each<opt::propagate_copies>},
    {"dead-code", true, each<opt::remove_dead_code>},
    {"blocks", true, each<opt::simplify_blocks>},
    {"tail-calls", false, each<opt::loop_tail_calls>},
    {"fusion", true, [](State& state) { opt::fuse_chains(state.context); }},
    {"closures", true, [](State& state) { opt::specialise_closures(state.context); }},
    {"inline", true, each<inline_and_simplify>},
    {"references", false, isolate_references},
    {"probes", true, each_with_effects<opt::share_probes>},
    {"bounds", true, each_with_effects<opt::hoist_bounds_checks>},
    {"owners", false, [](State& state) { rc::own_everything(state.context); }},
    {"parameters", true, find_demands},
    {"moves", true, each_with_demands<rc::move_out_of_places>},
    {"borrows", true, each_with_demands<rc::borrow_locals>},
    {"cycles", false, [](State& state) { state.cycles = rc::register_roots(state.context); }},
    {"unshare", false, each<rc::insert_unshares>},
    {"uniqueness", true, [](State& state) { rc::remove_unshares(state.context, *state.effects); }},
    {"keepers", false, each<rc::gather_long_lived>},
    {kCountsStep, false, each<rc::insert_counts>},
    {"reuse", true, each<rc::reuse_cells>},
    {"stack", true, [](State& state) { rc::place_on_stack(state.context); }},
    {"wrappers", true, each<rc::cancel_counts>},
    {"main", true, [](State& state) { opt::merge_main_into_entry(state.context); }},
});

void verify_after(const Step& step, const mir::Program& program, const mir::Function& function) {
  const Phase phase("verify");
  mir::verify(program, function, true);
  if (&step >= std::ranges::find(kSteps, kCountsStep, &Step::name)) rc::verify_counts(program, function);
}

// Steps in a row that work on one function all do so before the next, while it is in the processor's cache.
void run_steps(State& state, std::span<const Step* const> steps, bool verifies) {
  while (!steps.empty()) {
    const Step& first = *steps[0];
    const auto others = first.on_program ? steps.begin() + 1 : std::ranges::find_if(steps, &Step::on_program);
    if (first.on_program) timed(first.name, [&] { first.on_program(state); });
    if (first.on_function || verifies) {
      state.for_each_function([&](mir::FunctionId id, mir::Function& function) {
        for (const Step* step : std::span(steps.begin(), others)) {
          if (step->on_function) timed(step->name, [&] { step->on_function(state, id, function); });
          if (verifies) verify_after(*step, state.context.program, function);
        }
      });
    }
    steps = {others, steps.end()};
  }
  mir::find_reached(state.context.program);
}

std::vector<const Step*> chosen_steps(const BackendOptions& options) {
  std::vector<const Step*> steps;
  for (const Step& step : kSteps) {
    if (options.optimise || !step.is_optional) steps.push_back(&step);
    if (step.name == options.mir_after) break;
  }
  return steps;
}

emit::Files emit_within_limits(const State& state, Diagnostics& diagnostics, const emit::Options& options) {
  emit::check_limits(state.context, diagnostics);
  if (diagnostics.has_errors()) return {};
  emit::Files files = emit::emit_c(state.context, *state.effects, state.cycles, options);
  Platform& platform = state.context.program.checked.platform;
  if (files.allocates && !platform.has_heap)
    diagnostics.report({}, emit::kNeedsHeap, "a String, List or object that is passed to or from C");
  // What never allocates must not ask the host for a way to free either.
  if (!files.allocates && platform.has_heap && platform.is_freestanding && !options.catch_panics) {
    platform.has_heap = false;
    files = emit::emit_c(state.context, *state.effects, state.cycles, options);
  }
  return files;
}

std::string print_users_code(const mir::Program& program, std::vector<const mir::Function*> functions) {
  std::erase_if(functions, [](const mir::Function* function) { return !function->is_users; });
  std::ranges::stable_sort(functions, {}, [](const mir::Function* function) { return function->span.begin; });
  std::string text;
  for (const mir::Function* function : functions)
    text += (text.empty() ? "" : "\n") + mir::print_function(program, *function);
  return text;
}

// The device's kernels go through the same steps as the host's code, but as a program of their own.
emit::CudaModule compile_for_device(const opt::Context& host, const BackendOptions& options) {
  mir::Program program = gpu::device_program(host.program);
  mir::find_reached(program);
  State state{{program, host.layouts}};
  run_steps(state, chosen_steps(options), options.verify);
  return emit::emit_cuda(state.context, *state.effects, state.cycles);
}

std::vector<const mir::Function*> lowered_functions(const lower::Bodies& bodies) {
  std::vector<const mir::Function*> functions{&bodies.entry()};
  for (const mir::Function& function : bodies.lowered()) functions.push_back(&function);
  return functions;
}

}  // namespace

std::vector<std::string> step_names() {
  std::vector<std::string> names{std::string(kLowerStep)};
  for (const Step& step : kSteps) names.emplace_back(step.name);
  return names;
}

emit::Files run_backend(mir::Program& program, check::Checker& checker, Diagnostics& diagnostics,
                        const BackendOptions& options) {
  using Goal = BackendOptions::Goal;
  check::Program& checked = program.checked;
  program.is_library = options.is_library;
  lower::Bodies bodies(program, checker, diagnostics);
  timed(kLowerStep, [&] { bodies.lower_users_code(!diagnostics.has_errors()); });
  if (diagnostics.has_errors()) return {};
  for (const mir::Function* function :
       options.verify ? lowered_functions(bodies) : std::vector<const mir::Function*>()) {
    mir::verify(program, *function, false);
  }
  if (options.goal == Goal::kMir && options.mir_after == kLowerStep)
    return {print_users_code(program, lowered_functions(bodies))};

  mono::Layouts layouts(checked);
  timed("mono", [&] { mono::monomorphise(program, bodies, layouts, diagnostics); });
  if (diagnostics.has_errors()) return {};
  State state{{program, layouts}};
  mir::find_reached(program);
  gpu::separate_device_code(state.context, diagnostics);
  if (diagnostics.has_errors() || (options.goal == Goal::kDiagnostics && !checked.platform.has_limits())) return {};

  emit::Options c_options = options.c;
  emit::CudaModule cuda;
  c_options.has_kernels = !gpu::launched_kernels(program).empty();
  if (c_options.has_kernels) {
    mir::find_reached(program);
    gpu::use_launch_sizes(state.context);
    if (options.wants_cuda && options.goal == Goal::kC)
      c_options.cuda = &(cuda = compile_for_device(state.context, options));
    gpu::split_at_barriers(state.context);
    mir::find_reached(program);
  }
  run_steps(state, chosen_steps(options), options.verify);
  const Phase phase("emit");
  if (options.goal != Goal::kMir) {
    emit::Files files = emit_within_limits(state, diagnostics, c_options);
    files.has_kernels = c_options.has_kernels;
    files.cuda = std::move(cuda.text);
    if (options.explains_costs) files.costs = rc::explain_costs(state.context, state.cycles);
    return files;
  }
  std::vector<const mir::Function*> instances;
  state.for_each_function([&](mir::FunctionId, const mir::Function& function) { instances.push_back(&function); });
  return {print_users_code(program, std::move(instances))};
}

}  // namespace mic::driver
