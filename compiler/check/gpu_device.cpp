// What device code may hold, name, change and call.
#include <algorithm>

#include "check/gpu.h"
#include "syntax/walk.h"

namespace mic::check {
namespace {

constexpr Int128 kMostSharedBytes = 48 * 1024;
constexpr Int128 kWarpSize = 32;

// The library's other modules reach the outside.
constexpr auto kDeviceModules =
    std::to_array<Text>({"system.math", "system.gpu.", "system.collections.", "system.option", "system.result",
                         "system.range", "system.intrinsics", "system.accelerator"});

bool lies_in(Span inner, Span outer) { return inner.begin >= outer.begin && inner.begin < outer.end; }

bool is_array(const Program& program, TypeId type) {
  return known_of(program, type) == Known::kArray || known_of(program, type) == Known::kList;
}

struct Extent {
  Int128 size = 0;
  Int128 alignment = 1;

  void append(Extent part) {
    size = (size + part.alignment - 1) / part.alignment * part.alignment + part.size;
    alignment = std::max(alignment, part.alignment);
  }
};

// Of a plain type, as the device lays it out.
Extent extent_of(Program& program, TypeId id) {
  const Type& type = program.types[id];
  const Int128 bytes = id == kHalfType ? 4 : is_number(id) ? bit_width(id) / 8 : 1;
  if (type.kind != TypeKind::kNamed && type.kind != TypeKind::kTuple) return {bytes, bytes};
  if (known_of(program, id) == Known::kArray) {
    const Extent item = extent_of(program, type.arguments[0]);
    return {std::min(item.size * program.types[type.arguments[1]].value, kMostSharedBytes + 1), item.alignment};
  }
  const auto record = [&](const auto& parts) {
    Extent whole;
    for (const TypeId part : parts) whole.append(extent_of(program, part));
    whole.append({0, whole.alignment});
    return whole;
  };
  const TypeDecl* declared = declaration_of(program, id);
  if (declared == nullptr) return record(type.arguments);
  std::vector<TypeId> parts;
  for (const Field& field : declared->fields) parts.push_back(member_type(program, id, field.type));
  Extent largest = record(parts);
  for (const Variant& variant : declared->variants) {
    parts = {kBoolType};
    for (const TypeId payload : variant.payloads) parts.push_back(member_type(program, id, payload));
    largest = {std::max(largest.size, record(parts).size), std::max(largest.alignment, record(parts).alignment)};
  }
  return largest;
}

class DeviceChecker {
 public:
  // `call` is where device code calls the function whose body this is, or nowhere.
  DeviceChecker(Program& program, const DeviceBody& body, DeviceCallees& callees, Diagnostics& diagnostics, Span call)
      : program_(program),
        tree_(program.tree),
        body_(body),
        callees_(callees),
        diagnostics_(diagnostics),
        call_(call) {}

  std::vector<VariableId> run() {
    check(body_.block);
    if (call_) return {};
    check_write_rule(program_, body_.block, stores_, diagnostics_);
    if (!body_.is_loop) check_divergence(program_, body_.block, diagnostics_);
    if (body_.is_pass) check_pass();
    return std::move(shared_);
  }

 private:
  // A fault in a called function is shown with the call, as the function is fine on the host.
  template <class... Args>
  Diagnostic& report(Span span, const Error<Args...>& kind, const std::type_identity_t<Args>&... args) {
    if (!call_) return diagnostics_.report(span, kind, args...);
    const std::string fault = fmt::vformat(kind.wording, fmt::make_format_args(args...));
    return diagnostics_
        .report(call_, kNotDeviceCallable, text_of(program_.functions[body_.function].name), "runs only on the host")
        .note(span, kBecause, fault);
  }

  bool is_in_kernel() const { return !body_.is_loop && !call_; }
  bool is_outer(VariableId variable) const { return !lies_in(program_.variables[variable].span, body_.span); }

  // The buffer or shared array that the expression names, under any of its names.
  VariableId buffer_named(ast::ExprId expr) const {
    const VariableId id = variable_named(program_, expr);
    if (!id || call_ || !is_array(program_, program_.variables[id].type)) return {};
    if (const auto alias = aliases_.find(id); alias != aliases_.end()) return alias->second;
    const Variable& variable = program_.variables[id];
    const bool is_buffer = body_.is_loop ? is_resident(program_, body_.function, id)
                                         : variable.kind == Variable::Kind::kParameter || is_shared(id);
    return is_buffer && is_buffer_type(program_, variable.type) ? id : VariableId{};
  }

  bool is_shared(VariableId id) const { return program_.variables[id].memory == Variable::Memory::kShared; }

  template <class Node>
  void check_children(const Node& node) {
    ast::for_each_child(node, [&](ast::ExprId part) { check(part); }, [&](ast::Block inner) { check(inner); });
  }

  void check(ast::Block block) {
    for (const ast::StmtId statement : block) check(tree_[statement]);
  }

  void check(const ast::Stmt& statement) {
    if (const auto* variables = statement.as<ast::Variables>()) {
      for (const ast::Binding& binding : variables->bindings) check_binding(*variables, binding);
      return check(variables->else_block);
    }
    if (statement.is<ast::FunctionDecl>()) report(statement.span, kNotOnDevice, "a function's declaration");
    if (statement.is<ast::GpuFrame>()) report(statement.span, kNotOnDevice, "a 'gpu frame'");
    const auto* result = statement.as<ast::Return>();
    if (body_.is_loop && result != nullptr && result->value)
      report(statement.span, kLeavesDeviceBody, "a value").help(kReturnEndsThread);
    if (loop_depth_ == 0 && (statement.is<ast::Break>() || statement.is<ast::Continue>()))
      report(statement.span, kLeavesDeviceBody, statement.is<ast::Break>() ? "'break'" : "'continue'")
          .help(kReturnEndsThread);
    const int depth = statement.is<ast::While>() || statement.is<ast::For>() || statement.is<ast::Forall>() ? 1 : 0;
    loop_depth_ += depth;
    const auto* walk = statement.as<ast::For>();
    if (walk != nullptr && buffer_named(walk->iterable)) {
      note_read(walk->iterable);
      check(walk->body);
    } else {
      check_children(statement);
    }
    loop_depth_ -= depth;
  }

  void check_binding(const ast::Variables& statement, const ast::Binding& binding) {
    const VariableId id = variable_bound(program_, binding.pattern);
    const TypeId type = program_.binding_type[binding.pattern];
    const Span span = tree_[binding.pattern].span;
    if (statement.is_gpu) report(span, kNotOnDevice, "a 'gpu' variable");
    if (statement.keyword == ast::Variables::Keyword::kShared) return check_shared(id, type, span);
    if (const VariableId buffer = buffer_named(binding.value); buffer && id) {
      aliases_[id] = buffer;
    } else if (require_plain(type, span) && binding.value) {
      check(binding.value);
    }
  }

  void check_shared(VariableId id, TypeId type, Span span) {
    if (!is_in_kernel()) return void(report(span, kBadShared, "can stand only in a 'gpu fn'"));
    if (known_of(program_, type) != Known::kArray)
      return void(report(span, kBadShared, "needs an array of constant size"));
    if (!require_plain(type, span) || !id) return;
    shared_.push_back(id);
    shared_extent_.append(extent_of(program_, type));
    if (shared_extent_.size > kMostSharedBytes) report(span, kBadShared, "arrays cannot total more than 48 KiB");
  }

  bool require_plain(TypeId type, Span span) {
    if (!type || is_plain(program_, type)) return true;
    report(span, kNotPlain, type_name(program_, type)).help(kWhatIsPlain);
    return false;
  }

  void note_read(ast::ExprId buffer) { reads_.emplace_back(buffer_named(buffer), tree_[buffer].span); }

  void check(ast::ExprId id) {
    const ast::Expr& expr = tree_[id];
    if (const Call* call = call_at(program_, id)) return check_call(id, *call);
    if (!require_plain(program_.type_of[id], expr.span)) return;
    if (buffer_named(id)) return note_read(id);
    if (const VariableId variable = variable_named(program_, id)) return check_variable(variable, expr.span);
    if (const auto* assign = expr.as<ast::Assign>()) {
      check_change(assign->target, assign->is_compound);
      return check(assign->value);
    }
    if (const auto* index = expr.as<ast::Index>(); index != nullptr && buffer_named(index->base)) {
      note_read(index->base);
      return check(index->index);
    }
    if (body_.is_loop && expr.is<ast::Try>()) report(expr.span, kLeavesDeviceBody, "'?'");
    check_children(expr);
  }

  void check_variable(VariableId id, Span span) {
    const Variable& variable = program_.variables[id];
    if (variable.memory == Variable::Memory::kBuiltin && text_of(variable.name) == "gpu_context")
      report(span, kGpuContextName);
    if (variable.kind == Variable::Kind::kConst || variable.memory == Variable::Memory::kBuiltin || !is_outer(id))
      return;
    if (!body_.is_loop) {
      report(span, kUnreachableFromDevice, variable.name, "a module-level variable");
    } else if (is_array(program_, variable.type)) {
      report(span, kUnreachableFromDevice, variable.name, "an array on the host").help(kUploadFirst);
    }
  }

  void check_change(ast::ExprId target, bool also_reads) {
    const ast::Expr& expr = tree_[target];
    if (const VariableId id = variable_named(program_, target)) {
      const NameId name = program_.variables[id].name;
      if (buffer_named(target)) {
        report(expr.span, kDeviceChanges, name, "as a whole; it can store elements");
      } else if (is_outer(id) || (is_in_kernel() && program_.variables[id].kind == Variable::Kind::kParameter)) {
        report(expr.span, kDeviceChanges, name, "because each thread has only a copy");
      }
    } else if (const auto* index = expr.as<ast::Index>()) {
      check(index->index);
      if (!buffer_named(index->base)) return check_change(index->base, also_reads);
      check_store(index->base, index->index);
      if (also_reads) note_read(index->base);
    } else if (const auto* member = expr.as<ast::Member>()) {
      check_change(member->base, also_reads);
    } else if (const auto* element = expr.as<ast::TupleIndex>()) {
      check_change(element->base, also_reads);
    } else {
      check(target);
    }
  }

  void check_store(ast::ExprId base, ast::ExprId index) {
    const VariableId id = buffer_named(base);
    const Variable& buffer = program_.variables[id];
    if (!buffer.is_assignable)
      report(tree_[base].span, kBufferIsReadOnly, buffer.name).note(buffer.span, kDeclaredHere, buffer.name);
    written_.insert(id);
    if (!is_shared(id) && !atomic_value_of(program_, program_.types[buffer.type].arguments[0]))
      stores_[index] = buffer.name;
  }

  void check_call(ast::ExprId id, const Call& call) {
    const Span span = tree_[id].span;
    const Text name = library_callee(program_, &call);
    std::span<const ast::ExprId> arguments = call.arguments;
    if (is_atomic_operation(program_, &call)) {
      if (!buffer_named(arguments[0])) return void(report(span, kMisplacedAtomic, "a buffer or a 'shared' array"));
      check_store(arguments[0], arguments[1]);
      updated_atomically_.insert(buffer_named(arguments[0]));
      arguments = arguments.subspan(1);
    } else if (buffer_named(call.receiver) && (name == "length" || name == "element_at" || name == "set")) {
      if (name == "set") check_store(call.receiver, arguments[0]);
      if (name == "element_at") note_read(call.receiver);
    } else if (is_rendezvous(program_, &call)) {
      check_rendezvous(call, span);
    } else {
      if (!check_callee(call, span) || !require_plain(program_.type_of[id], span)) return;
      if (call.callee.function) return check_arguments(call);
    }
    for (const ast::ExprId argument : arguments) {
      if (argument) check(argument);
    }
  }

  void check_rendezvous(const Call& call, Span span) {
    if (!is_in_kernel()) report(span, kNotOnDevice, "a barrier or shuffle outside a 'gpu fn'");
    check(call.receiver);
    if (call.arguments.empty()) return;
    const Int128 offset = constant_of(program_, call.arguments[1]).value_or(-1);
    const TypeId value = program_.type_of[call.arguments[0]];
    if (offset < 0 || offset >= kWarpSize || (!is_number(value) && !program_.types[value].has_generics))
      report(span, kBadShuffle);
  }

  void check_arguments(const Call& call) {
    const Function& callee = program_.functions[call.callee.function];
    const auto pass = [&](ast::ExprId argument, VariableId parameter) {
      if (!argument) return;
      const Variable& variable = program_.variables[parameter];
      variable.is_out || variable.is_written_through ? check_change(argument, true) : check(argument);
    };
    pass(call.receiver, callee.self);
    for (size_t at = 0; at < call.arguments.size(); at++) pass(call.arguments[at], callee.parameters[at]);
  }

  bool check_callee(const Call& call, Span span) {
    const auto refuse = [&](Text name, Text reason) {
      report(span, kNotDeviceCallable, name, reason);
      return false;
    };
    if (call.kind == Call::Kind::kValue) return refuse("a function value", "is not plain");
    if (!call.callee.function) return true;
    const FunctionId id = call.callee.function;
    const Function& callee = program_.functions[id];
    const ast::Function& syntax = tree_[callee.syntax];
    const Module& module = program_.modules[callee.module];
    const Text name = text_of(callee.name);
    if (callee.is_kernel || is_launch(program_, &call)) return refuse(name, "starts a kernel");
    if (module.is_library) {
      const auto holds_it = [&](Text prefix) { return module.path.starts_with(prefix); };
      return std::ranges::any_of(kDeviceModules, holds_it) || refuse(name, "runs only on the host");
    }
    if (syntax.linkage != ast::Function::Linkage::kMiri) return refuse(name, "is not written in Miri");
    if (syntax.is_async) return refuse(name, "is 'async'");
    if (std::ranges::any_of(callee.parameters, [&](VariableId one) { return is_resident(program_, {}, one); }))
      return refuse(name, "has a 'gpu' parameter");
    if (callees_[id] == Progress::kStarted) return refuse(name, "is recursive");
    if (callees_[id] == Progress::kDone || syntax.body.empty()) return true;
    callees_[id] = Progress::kStarted;
    const size_t errors = diagnostics_.error_count();
    const DeviceBody body{id, syntax.body, {syntax.span.begin, tree_[syntax.body.back()].span.end}};
    DeviceChecker(program_, body, callees_, diagnostics_, call_ ? call_ : span).run();
    // A fault may have gone to a combination that is never used, so it has to be found again.
    callees_[id] = diagnostics_.error_count() == errors ? Progress::kDone : Progress::kWaiting;
    return callees_[id] == Progress::kDone;
  }

  void check_pass() {
    if (written_.empty()) report(body_.span, kBadPass, "must write a buffer");
    for (const auto& [buffer, span] : reads_) {
      if (written_.contains(buffer) && !updated_atomically_.contains(buffer))
        report(span, kBadPass, "cannot read a buffer that it writes").help(kUseTwoBuffers);
    }
  }

  Program& program_;
  const ast::Tree& tree_;
  const DeviceBody& body_;
  DeviceCallees& callees_;
  Diagnostics& diagnostics_;
  Span call_;
  int loop_depth_ = 0;
  HashMap<VariableId, VariableId> aliases_;
  HashMap<ast::ExprId, NameId> stores_;
  std::vector<std::pair<VariableId, Span>> reads_;
  HashSet<VariableId> written_;
  HashSet<VariableId> updated_atomically_;
  std::vector<VariableId> shared_;
  Extent shared_extent_;
};

}  // namespace

std::vector<VariableId> outer_variables(const Program& program, const DeviceBody& body) {
  std::vector<VariableId> outer;
  HashSet<VariableId> seen;
  ast::for_each_expr(program.tree, body.block, [&](ast::ExprId expr) {
    const VariableId id = variable_named(program, expr);
    if (!id || program.variables[id].memory == Variable::Memory::kBuiltin) return;
    if (!lies_in(program.variables[id].span, body.span) && seen.insert(id).second) outer.push_back(id);
  });
  return outer;
}

std::vector<VariableId> check_device_body(Program& program, const DeviceBody& body, DeviceCallees& callees,
                                          Diagnostics& diagnostics) {
  return DeviceChecker(program, body, callees, diagnostics, {}).run();
}

}  // namespace mic::check
