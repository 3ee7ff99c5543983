// What host code may do with resident variables, and which loops and calls therefore go to the device.
#include <algorithm>
#include <map>

#include "check/declare.h"
#include "check/gpu.h"
#include "syntax/walk.h"

namespace mic::check {
namespace {

// A function, compiled for one choice of resident arguments.
struct Combination {
  FunctionId function;
  std::optional<Diagnostic> fault;  // To be reported where it is called.

  void report(const Program& program, Span call, Diagnostics& diagnostics) const {
    diagnostics.report(call, kUnfitCombination, program.functions[function].name)
        .note(fault->span, kBecause, fault->message);
  }
};

struct Checks {
  Context& cx;
  DeviceCallees device_callees;
  std::map<std::pair<FunctionId, std::vector<VariableId>>, Combination> combinations;
  std::vector<std::pair<FunctionId, Span>> halves;  // Faults, unless the function turns out to be device code.
  Span device_work;                                 // Something that needs the GPU's runtime.

  const Combination& combination(FunctionId function, std::vector<VariableId> residents);
};

bool is_array(const Program& program, TypeId type) {
  return known_of(program, type) == Known::kArray || known_of(program, type) == Known::kList;
}

class HostChecker {
 public:
  // Faults that another choice of arguments could avoid go to `conditional`.
  HostChecker(Checks& checks, FunctionId function, Diagnostics& certain, Diagnostics& conditional)
      : checks_(checks),
        program_(checks.cx.program),
        tree_(program_.tree),
        function_(function),
        certain_(certain),
        conditional_(conditional) {}

  void check(ast::Block block) {
    for (const ast::StmtId statement : block) check(statement);
  }

  void check(ast::ExprId id) {
    const ast::Expr& expr = tree_[id];
    if (const VariableId variable = variable_named(program_, id)) return check_read(variable, expr.span);
    if (const Call* call = call_at(program_, id)) return check_call(id, *call);
    if (const auto* assign = expr.as<ast::Assign>()) return check_assign(*assign, expr.span);
    if (const auto* index = expr.as<ast::Index>(); index != nullptr && refuse("index", index->base)) return;
    if (const auto* binary = expr.as<ast::Binary>(); binary != nullptr && binary->op <= ast::BinaryOp::kShiftRight)
      check_arithmetic(binary->left, binary->right, expr.span);
    if (const auto* unary = expr.as<ast::Unary>(); unary != nullptr && unary->op == ast::UnaryOp::kSpawn)
      check_spawn(unary->operand);
    if (program_.type_of[id] == kHalfType) checks_.halves.emplace_back(function_, expr.span);
    check_children(expr);
  }

 private:
  VariableId resident(ast::ExprId expr) const { return resident_named(program_, function_, expr); }
  NameId name_of(VariableId variable) const { return program_.variables[variable].name; }
  bool is_kernel(ast::ExprId expr) const { return is_library_type(program_, program_.type_of[expr], "Kernel"); }

  // An unmarked Array parameter resides wherever its argument does.
  bool is_flexible(VariableId id) const {
    const Variable& variable = program_.variables[id];
    if (variable.kind != Variable::Kind::kParameter || known_of(program_, variable.type) != Known::kArray) return false;
    const Function& owner = program_.functions[variable.owner];
    const auto position = static_cast<size_t>(std::ranges::find(owner.parameters, id) - owner.parameters.begin());
    const ast::Function& syntax = tree_[owner.syntax];
    return is_called_directly(owner) && !program_.modules[owner.module].is_library && syntax.has_body &&
           is_buffer_type(program_, variable.type) &&
           written_parameters(checks_.cx, variable.owner)[position].residency == ast::Residency::kAny;
  }

  bool may_become_resident(VariableId id) const {
    return id && program_.variables[id].owner == function_ && is_flexible(id) && !is_resident(program_, function_, id);
  }

  Diagnostics& faults_of(ast::ExprId argument) const {
    return may_become_resident(variable_named(program_, argument)) ? conditional_ : certain_;
  }

  template <class Node>
  void check_children(const Node& node) {
    ast::for_each_child(node, [&](ast::ExprId part) { check(part); }, [&](ast::Block inner) { check(inner); });
  }

  bool refuse(Text action, ast::ExprId expr) {
    const VariableId variable = resident(expr);
    if (!variable) return false;
    certain_.report(tree_[expr].span, kHostTouchesResident, action, name_of(variable))
        .help(kReadBackFirst, name_of(variable));
    return true;
  }

  void check_read(VariableId id, Span span) {
    const Variable& variable = program_.variables[id];
    if (is_library_type(program_, variable.type, "Kernel")) certain_.report(span, kKernelEscapes);
    if (variable.memory == Variable::Memory::kBuiltin) certain_.report(span, kBadFrame, "gives 'frame' only to passes");
    if (!is_resident(program_, function_, id)) return;
    if (variable.memory != Variable::Memory::kResident)
      certain_.report(span, kHostTouchesResident, "read back, through an unmarked parameter,", variable.name);
    if (contains_half(program_, variable.type)) certain_.report(span, kHalfOnHost);
  }

  void check_spawn(ast::ExprId started) {
    const Call* call = call_at(program_, started);
    if (call == nullptr) return;
    if (is_launch(program_, call)) certain_.report(tree_[started].span, kBadLaunch, "needs no 'spawn'");
    refuse("hand to a task", call->receiver);
    // The task takes the variable over, so it has to be the spawner's own.
    for (const ast::ExprId argument : call->arguments) {
      if (!resident(argument)) continue;
      const Variable& variable = program_.variables[resident(argument)];
      const bool is_own = function_ ? variable.owner && program_.functions[variable.owner].syntax ==
                                                            program_.functions[function_].syntax
                                    : variable.module == program_.entry;
      if (!is_own || variable.kind == Variable::Kind::kParameter) refuse("hand to a task", argument);
    }
  }

  void check_arithmetic(ast::ExprId left, ast::ExprId right, Span span) {
    if (static_cast<bool>(resident(left)) == static_cast<bool>(resident(right))) return;
    const NameId name = name_of(resident(left) ? resident(left) : resident(right));
    certain_.report(span, kMixedResidency, name).help(kReadBackFirst, name);
  }

  void check_assign(const ast::Assign& assign, Span span) {
    if (assign.is_compound) check_arithmetic(assign.target, assign.value, span);
    if (const VariableId whole = resident(assign.target)) {
      if (is_flexible(whole)) refuse("assign, through an unmarked parameter,", assign.target);
      return check_resident_value(assign.value);
    }
    if (!refuse("change a part of", place_of(checks_.cx, assign.target).root_expr)) check(assign.target);
    check(assign.value);
  }

  // It goes to the device, or is there already.
  void check_resident_value(ast::ExprId value) {
    const size_t halves = checks_.halves.size();
    if (!resident(value) || is_flexible(resident(value))) check(value);
    checks_.halves.resize(halves);
  }

  void check(ast::StmtId id) {
    const ast::Stmt& statement = tree_[id];
    if (const auto* variables = statement.as<ast::Variables>()) {
      for (const ast::Binding& binding : variables->bindings) check_binding(*variables, binding);
      return check(variables->else_block);
    }
    if (statement.is<ast::Forall>()) return check_loop(id, false);
    if (const auto* frame = statement.as<ast::GpuFrame>())
      return frame->iterable ? check_loop(id, true) : check_passes(frame->body, statement.span);
    const auto* dropped = statement.as<ast::ExprStmt>();
    if (dropped != nullptr && is_kernel_call(program_, call_at(program_, dropped->value)))
      return check_kernel_arguments(dropped->value);
    check_children(statement);
  }

  void check_binding(const ast::Variables& statement, const ast::Binding& binding) {
    const VariableId id = variable_bound(program_, binding.pattern);
    const Span span = tree_[binding.pattern].span;
    if (statement.keyword == ast::Variables::Keyword::kShared)
      certain_.report(span, kBadShared, "can stand only in a 'gpu fn'");
    if (statement.is_gpu) {
      checks_.device_work = span;
      if (!id && !tree_[binding.pattern].is<ast::WildcardPattern>())
        certain_.report(span, kUnsupported, "a pattern in a 'gpu' binding");
      if (!binding.value) return;
      const Call* call = call_at(program_, binding.value);
      const VariableId source = resident(binding.value);
      const bool is_reduced = source ? program_.variables[source].holds_reduction
                                     : library_callee(program_, call) == "reduce" && resident(call->receiver);
      if (id) program_.variables[id].holds_reduction = is_reduced;
      return check_resident_value(binding.value);
    }
    if (contains_half(program_, program_.binding_type[binding.pattern])) checks_.halves.emplace_back(function_, span);
    if (!binding.value) return;
    const bool is_held = statement.keyword == ast::Variables::Keyword::kLet && is_kernel(binding.value) &&
                         is_kernel_call(program_, call_at(program_, binding.value));
    if (!is_held && is_kernel(binding.value)) return void(certain_.report(tree_[binding.value].span, kKernelEscapes));
    if (!is_held) return check(binding.value);
    check_kernel_arguments(binding.value);
    if (id) held_kernels_[id] = binding.value;
  }

  void check_passes(ast::Block block, Span span) {
    if (block.empty()) certain_.report(span, kBadFrame, "needs a pass");
    for (const ast::StmtId id : block) {
      const ast::Stmt& statement = tree_[id];
      const auto* repeat = statement.as<ast::For>();
      if (statement.is<ast::Forall>()) {
        check_loop(id, true);
      } else if (repeat != nullptr) {
        const auto* range = tree_[repeat->iterable].as<ast::Range>();
        if (range == nullptr || !constant_of(program_, range->start) || !constant_of(program_, range->end))
          certain_.report(tree_[repeat->iterable].span, kBadFrame, "repeats only over a constant range");
        check_passes(repeat->body, statement.span);
      } else {
        certain_.report(statement.span, kBadFrame, "holds only device 'forall' loops and repeats of them");
      }
    }
  }

  void check_loop(ast::StmtId id, bool is_pass) {
    const ast::Forall loop = as_forall(tree_[id]);
    for (const ast::ExprId iterable : loop.iterables) check(iterable);
    const DeviceBody body{function_, loop.body, tree_[id].span, true, is_pass};
    std::vector<VariableId> outer = outer_variables(program_, body);
    const bool is_open = std::ranges::any_of(outer, [&](VariableId one) { return may_become_resident(one); });
    Diagnostics& faults = is_open ? conditional_ : certain_;
    if (std::ranges::none_of(outer, [&](VariableId one) { return is_resident(program_, function_, one); })) {
      if (!loop.is_gpu && !is_pass) return check(loop.body);
      faults.report(body.span, kNothingResident);
    }
    checks_.device_work = body.span;
    const size_t errors = faults.error_count();
    check_device_body(program_, body, checks_.device_callees, faults);
    if (faults.error_count() == errors && !is_open)
      program_.kernel_of[site_key(function_, id)] = add_kernel(loop, body.span, std::move(outer));
  }

  // The body as a function of its captures and of the loop's variables.
  FunctionId add_kernel(const ast::Forall& loop, Span span, std::vector<VariableId> captures) {
    const Function* around = function_ ? &program_.functions[function_] : nullptr;
    const FileId file = program_.sources.file_at(span.begin);
    const auto module = std::ranges::find(program_.modules.values(), file, [](auto& one) { return one.syntax.file; });
    Function kernel{.kind = Function::Kind::kLambda,
                    .name = intern("forall"),
                    .span = span,
                    .module = ModuleId{static_cast<uint32_t>(module - program_.modules.values().begin())},
                    .enclosing = function_,
                    .syntax = program_.tree.functions.add({.span = span, .body = loop.body, .has_body = true}),
                    .generics = around != nullptr ? around->generics : std::vector<GenericId>(),
                    .result = kVoidType,
                    .captures = std::move(captures),
                    .is_checked = true,
                    .is_kernel = true};
    if (around != nullptr) kernel.resident_parameters = around->resident_parameters;
    for (const ast::LoopVariable& variable : loop.variables) {
      const VariableId named = variable_bound(program_, variable.pattern);
      if (named && program_.variables[named].type != kIntType)
        certain_.report(program_.variables[named].span, kBadForallRange);
      const Variable unnamed{
          .name = intern("point"), .span = span, .type = kIntType, .kind = Variable::Kind::kParameter};
      kernel.parameters.push_back(named ? named : program_.variables.add(unnamed));
    }
    return program_.functions.add(std::move(kernel));
  }

  void check_call(ast::ExprId id, const Call& call) {
    const Span span = tree_[id].span;
    if (is_launch(program_, &call)) return check_launch(call);
    if (is_kernel(id)) return void(certain_.report(span, kKernelEscapes));
    if (is_atomic_operation(program_, &call)) return void(certain_.report(span, kMisplacedAtomic, "to be device code"));
    if (is_rendezvous(program_, &call)) certain_.report(span, kNotOnDevice, "a barrier or shuffle outside a 'gpu fn'");
    if (call.receiver && resident(call.receiver)) {
      if (check_resident_method(call)) return;
    } else {
      check(tree_[id].as<ast::Call>()->callee);
    }
    check_arguments(id, call);
  }

  // Returns whether the arguments have been dealt with.
  bool check_resident_method(const Call& call) {
    const Text name = is_array(program_, call.receiver_type) ? library_callee(program_, &call) : "";
    if (name == "length") return true;
    if ((name != "slice" && name != "reduce") || is_flexible(resident(call.receiver)))
      return refuse("call this method on", call.receiver);
    if (name == "slice") {
      check(call.receiver);
      return false;
    }
    check_resident_value(call.arguments[0]);
    const TypeId element = program_.types[call.receiver_type].arguments[0];
    const ast::ExprId function = call.arguments[1];
    const Span span = tree_[function].span;
    const auto is_element = [&](TypeId type) {
      const auto widened = [](TypeId one) { return one == primitive(TypeKind::kI32) ? kIntType : one; };
      return widened(type) == widened(element) ||
             (is_float(type) && is_float(element) && bit_width(type) == bit_width(element));
    };
    if (!is_number(element) && program_.types[element].kind != TypeKind::kGeneric) {
      certain_.report(tree_[call.receiver].span, kBadReduction, "anything but numbers");
    } else if (!std::ranges::all_of(program_.types[program_.type_of[function]].arguments, is_element)) {
      certain_.report(span, kBadReduction,
                      fmt::format("with anything but 'fn({0}, {0}) {0}'", checks_.cx.show(element)));
    } else if (!reduction_of(program_, function)) {
      certain_.report(span, kBadReduction, "with this function").help(kReductionShape);
    }
    return true;
  }

  void check_arguments(ast::ExprId id, const Call& call) {
    const bool has_parameters = call.callee.function && call.kind != Call::Kind::kValue;
    std::vector<VariableId> residents;
    ast::ExprId deciding;
    for (size_t at = 0; at < call.arguments.size(); at++) {
      const ast::ExprId argument = call.arguments[at];
      const VariableId parameter =
          has_parameters ? program_.functions[call.callee.function].parameters[at] : VariableId{};
      if (parameter && is_resident(program_, {}, parameter)) {
        if (!resident(argument)) report_host_argument(argument ? argument : id);
      } else if (parameter && is_flexible(parameter)) {
        if (argument && (!deciding || (residents.empty() && resident(argument)))) deciding = argument;
        if (resident(argument)) residents.push_back(parameter);
        if (argument && !resident(argument)) check(argument);
      } else if (resident(argument)) {
        certain_.report(tree_[argument].span, kWrongResidency, "resident", "a host value")
            .help(kReadBackFirst, name_of(resident(argument)));
      } else if (argument) {
        check(argument);
      }
    }
    if (!deciding) return;
    const Combination& callee = checks_.combination(call.callee.function, std::move(residents));
    if (callee.function != call.callee.function) program_.variant_of[site_key(function_, id)] = callee.function;
    if (!callee.fault) return;
    const bool is_open = std::ranges::any_of(call.arguments, [&](auto one) { return &faults_of(one) != &certain_; });
    callee.report(program_, tree_[deciding].span, is_open ? conditional_ : certain_);
  }

  // Whether every call of it names it, and none chooses among several versions of a method.
  bool is_called_directly(const Function& function) const {
    if (function.kind != Function::Kind::kMethod)
      return function.kind == Function::Kind::kFree || function.kind == Function::Kind::kStatic;
    return std::ranges::none_of(program_.type_decls.values(),
                                [&](const TypeDecl& other) {
                                  return (other.parent || other.kind == TypeDecl::Kind::kTrait) &&
                                         other.method_named.contains(function.name);
                                }) &&
           function.name != words().init;
  }

  void report_host_argument(ast::ExprId argument) {
    faults_of(argument)
        .report(tree_[argument].span, kWrongResidency, "on the host", "a resident variable")
        .help(kUploadFirst);
  }

  void check_kernel_arguments(ast::ExprId kernel) {
    for (const ast::ExprId argument : call_at(program_, kernel)->arguments) {
      if (argument && !resident(argument)) check_resident_value(argument);
    }
  }

  void check_launch(const Call& launch) {
    checks_.device_work = tree_[launch.receiver].span;
    for (const ast::ExprId size : launch.arguments) check(size);
    check_launch_sizes(program_, launch, certain_);
    const auto held = held_kernels_.find(variable_named(program_, launch.receiver));
    const ast::ExprId bound = held != held_kernels_.end() ? held->second : launch.receiver;
    const Call* call = call_at(program_, bound);
    if (!is_kernel_call(program_, call)) return void(certain_.report(tree_[bound].span, kKernelEscapes));
    if (bound == launch.receiver) check_kernel_arguments(bound);
    const std::vector<VariableId>& parameters = program_.functions[call->callee.function].parameters;
    for (size_t at = 0; at < parameters.size(); at++) {
      const ast::ExprId argument = call->arguments[at];
      if (is_array(program_, program_.variables[parameters[at]].type) && !resident(argument))
        report_host_argument(argument ? argument : bound);
      if (!resident(argument) || !is_array(program_, program_.type_of[argument])) continue;
      for (size_t earlier = 0; earlier < at; earlier++) {
        const bool is_written =
            program_.variables[parameters[at]].is_out || program_.variables[parameters[earlier]].is_out;
        if (is_written && resident(call->arguments[earlier]) == resident(argument))
          certain_.report(tree_[argument].span, kBadLaunch, "takes one buffer twice, and writes it");
      }
    }
  }

  Checks& checks_;
  Program& program_;
  const ast::Tree& tree_;
  FunctionId function_;
  Diagnostics& certain_;
  Diagnostics& conditional_;
  HashMap<VariableId, ast::ExprId> held_kernels_;
};

const Combination& Checks::combination(FunctionId function, std::vector<VariableId> residents) {
  const auto [entry, is_new] = combinations.try_emplace({function, residents}, Combination{function});
  Combination& made = entry->second;
  if (!is_new) return made;
  if (!residents.empty()) {
    made.function = cx.program.functions.add(cx.program.functions[function]);
    cx.program.functions[made.function].resident_parameters = residents;
  }
  Diagnostics conditional;
  HostChecker checker(*this, made.function, residents.empty() ? cx.diagnostics : conditional, conditional);
  for (const ast::Parameter& parameter : cx.syntax_of(function).parameters) {
    if (parameter.guard) checker.check(parameter.guard);
  }
  checker.check(cx.syntax_of(function).body);
  for (const Function& inner : cx.program.functions.values()) {
    const auto captured = std::ranges::find_first_of(inner.captures, residents);
    if (!inner.is_kernel && captured != inner.captures.end())
      conditional.report(inner.span, kHostTouchesResident, "capture", cx.program.variables[*captured].name);
    if (residents.empty()) break;
  }
  if (conditional.has_errors()) made.fault = conditional.sorted()[0];
  return made;
}

// Its shared arrays, and the constants that it names, become its captures.
void check_kernel(Checks& checks, FunctionId id) {
  Program& program = checks.cx.program;
  const ast::Function& syntax = checks.cx.syntax_of(id);
  const Span whole{syntax.span.begin,
                   syntax.body.empty() ? syntax.span.end : program.tree[syntax.body.back()].span.end};
  const DeviceBody body{id, syntax.body, whole};
  std::vector<VariableId> captures = outer_variables(program, body);
  for (const VariableId array : check_device_body(program, body, checks.device_callees, checks.cx.diagnostics))
    captures.push_back(array);
  program.functions[id].captures = std::move(captures);
}

void report_halves(Checks& checks) {
  Program& program = checks.cx.program;
  for (const Variable& variable : program.variables.values()) {
    const bool is_host_parameter =
        variable.kind == Variable::Kind::kParameter && variable.owner && variable.memory == Variable::Memory::kHost &&
        !checks.cx.is_library(variable.module) && !program.functions[variable.owner].is_kernel;
    if (is_host_parameter && contains_half(program, variable.type) &&
        program.functions[variable.owner].kind != Function::Kind::kLambda && !is_array(program, variable.type))
      checks.halves.emplace_back(variable.owner, variable.span);
  }
  for (const auto& [function, span] : checks.halves) {
    const bool is_lambda = function && program.functions[function].kind == Function::Kind::kLambda;
    if (!is_lambda && !checks.device_callees.contains(function)) checks.cx.report(span, kHalfOnHost);
  }
}

}  // namespace

void check_gpu_program(Context& cx) {
  if (!cx.module_at.contains(intern(kGpuTypesModule))) return;
  Checks checks{cx};
  check_gpu_declarations(cx);
  if (cx.diagnostics.has_errors()) {
    // Nothing can be lowered until it is known where things reside.
    for (Function& function : cx.program.functions.values()) function.has_errors |= !cx.is_library(function.module);
    return;
  }
  for (const ModuleId module : cx.program.initialisation_order)
    HostChecker(checks, {}, cx.diagnostics, cx.diagnostics).check(cx.program.modules[module].statements);
  for (const FunctionId id : cx.program.functions.ids()) {
    const Function& function = cx.program.functions[id];
    if (cx.is_library(function.module) || !function.resident_parameters.empty()) continue;
    if (!function.is_kernel) checks.combination(id, {});
    if (cx.syntax_of(id).is_gpu) check_kernel(checks, id);
    if (std::ranges::any_of(function.parameters, [&](auto one) { return is_resident(cx.program, {}, one); }))
      checks.device_work = function.span;
  }
  for (const auto& [function, span] : cx.function_values) {
    const auto as_written = checks.combinations.find({function, {}});
    if (as_written != checks.combinations.end() && as_written->second.fault)
      as_written->second.report(cx.program, span, cx.diagnostics);
  }
  report_halves(checks);
  cx.program.has_gpu_code = true;
  if (!checks.device_work) return;
  if (cx.program.platform.is_lean() || cx.program.platform.int_bits != Platform{}.int_bits)
    return void(cx.report(checks.device_work, kUnsupported, "GPU code with --freestanding, --no-heap or --int=32"));
  const ModuleId first{cx.program.modules.size()};
  load_library_module(cx, kGpuBuffersModule);
  if (first.index != cx.program.modules.size()) declare_new_modules(cx, first);
}

void check_gpu_function(Context& cx, FunctionId id) {
  const Function& function = cx.program.functions[id];
  if (!function.is_kernel && cx.program.modules[function.module].path == kGpuBuffersModule)
    Checks{cx}.combination(id, {});
}

}  // namespace mic::check
