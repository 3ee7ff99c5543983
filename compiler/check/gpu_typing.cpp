// Where GPU code is typed differently from the rest.
#include <algorithm>

#include "check/declare.h"
#include "check/gpu.h"
#include "syntax/walk.h"

namespace mic::check {
namespace {

constexpr Text kVectorModule = "system.gpu.vector";

Entity symbol_of(const Context& cx, Text module, NameId name) {
  const auto loaded = cx.module_at.find(intern(module));
  if (loaded == cx.module_at.end()) return {};
  const auto& symbols = cx.namespaces[loaded->second].symbols;
  const auto found = symbols.find(name);
  return found != symbols.end() && !found->second.is_private ? found->second.entity : Entity{};
}

// A variable of the top level may not have been checked yet.
bool names_resident(Context& cx, ast::ExprId expr) {
  const Entity entity = entity_of_path(cx, expr);
  const auto* variable = std::get_if<VariableId>(&entity);
  if (variable == nullptr) return false;
  const GlobalId global = cx.facts[*variable].global;
  return global ? cx.globals[global].statement->is_gpu : is_resident(cx.program, {}, *variable);
}

// Looks for a resident variable, minding the names that the body declares itself.
class ResidentFinder {
 public:
  explicit ResidentFinder(Context& cx) : cx_(cx) {}

  bool search(const ast::Forall& loop) {
    for (const ast::LoopVariable& variable : loop.variables) hide(variable.pattern);
    visit(loop.body);
    return is_found_;
  }

 private:
  void hide(ast::PatternId id) {
    const ast::Pattern& pattern = cx_.tree[id];
    if (const auto* name = pattern.as<ast::NamePattern>()) hidden_.push_back(name->name);
    const auto* tuple = pattern.as<ast::TuplePattern>();
    const auto* variant = pattern.as<ast::CasePattern>();
    for (const ast::PatternId part : tuple != nullptr     ? tuple->elements
                                     : variant != nullptr ? variant->payloads
                                                          : ast::List<ast::PatternId>()) {
      hide(part);
    }
  }

  void visit(ast::Block block) {
    const size_t outer = hidden_.size();
    for (const ast::StmtId id : block) {
      const ast::Stmt& statement = cx_.tree[id];
      const auto* loop = statement.as<ast::For>();
      const auto visit_body = [&](ast::Block body) {
        const size_t before = hidden_.size();
        if (loop != nullptr) std::ranges::for_each(loop->variables, [&](const auto& one) { hide(one.pattern); });
        visit(body);
        hidden_.resize(before);
      };
      ast::for_each_child(statement, [&](ast::ExprId part) { visit(part); }, visit_body);
      if (const auto* variables = statement.as<ast::Variables>())
        std::ranges::for_each(variables->bindings, [&](const auto& one) { hide(one.pattern); });
    }
    hidden_.resize(outer);
  }

  void visit(ast::ExprId id) {
    const ast::Expr& expr = cx_.tree[id];
    const auto* member = expr.as<ast::Member>();
    const auto* name = cx_.tree[member != nullptr ? member->base : id].as<ast::NameExpr>();
    if (name != nullptr && std::ranges::count(hidden_, name->name) == 0) is_found_ |= names_resident(cx_, id);
    ast::for_each_child(expr, [&](ast::ExprId part) { visit(part); }, [&](ast::Block inner) { visit(inner); });
  }

  Context& cx_;
  std::vector<NameId> hidden_;
  bool is_found_ = false;
};

VariableId declare_builtin(Context& cx, Text name, Text type, Span span) {
  const VariableId id =
      add_variable(cx, {intern(name), span}, Variable::Kind::kParameter, library_type(cx.program, type));
  cx.program.variables[id].memory = Variable::Memory::kBuiltin;
  declare_local(cx, intern(name), id);
  return id;
}

bool choose_atomic_instance(Context& cx, Target& target, TypeId buffer, Span span) {
  const bool is_buffer = is_buffer_type(cx.program, buffer);
  const TypeId value = is_buffer ? atomic_value_of(cx.program, cx.types[buffer].arguments[0]) : TypeId{};
  if (!value) cx.report(span, kMisplacedAtomic, fmt::format("'Atomic' elements, not '{}'", cx.show(buffer)));
  target.call.callee.type_arguments = {buffer, value};
  return static_cast<bool>(value);
}

bool choose_vector_instance(Context& cx, Target& target, TypeId vector, Span span) {
  const TypeId component = component_of(cx.program, vector);
  const Text name = text_of(cx.program.functions[target.call.callee.function].name);
  const bool has_floats = component && (is_float(component) || cx.types[component].kind == TypeKind::kGeneric);
  if (!has_floats || (name == "cross" && !is_library_type(cx.program, vector, "Vec3"))) {
    cx.report(span, kBadComponent, text_of(target.name.id),
              name == "cross" ? "a 'Vec3' of floats" : "vectors of floats", cx.show(vector));
    return false;
  }
  target.call.callee.type_arguments = {component};
  if (name != "cross") target.call.callee.type_arguments.push_back(vector);
  return true;
}

}  // namespace

bool may_have_gpu_code(Text source) {
  return std::ranges::any_of(
      std::array{"gpu", "shared ", "f16", "Dim3", "Kernel", "GpuContext", "FrameInput", "Accelerable"}, [&](Text word) {
        size_t at = source.find(word);
        while (at != Text::npos && at > 0 && std::isalnum(static_cast<unsigned char>(source[at - 1])) != 0)
          at = source.find(word, at + 1);
        return at != Text::npos;
      });
}

Entity find_gpu_type(const Context& cx, NameId name) { return symbol_of(cx, kGpuTypesModule, name); }

bool names_resident_variable(Context& cx, const ast::Forall& loop) {
  return cx.module_at.contains(intern(kGpuTypesModule)) && ResidentFinder(cx).search(loop);
}

void note_memory(Context& cx, const ast::Variables& statement, const Binder& binder) {
  for (const VariableId id : binder.bound) {
    Variable& variable = cx.program.variables[id];
    if (statement.is_gpu) variable.memory = Variable::Memory::kResident;
    if (statement.keyword != ast::Variables::Keyword::kShared) continue;
    variable.memory = Variable::Memory::kShared;
    variable.is_assignable = true;
  }
}

void declare_kernel_context(Context& cx, FunctionId function) {
  for (const Text name : {"kernel", "gpu_context"})
    declare_builtin(cx, name, "GpuContext", cx.program.functions[function].span);
}

void check_gpu_frame(Context& cx, ast::StmtId statement) {
  const ast::Stmt& frame = cx.tree[statement];
  const Scope scope(cx);
  declare_builtin(cx, "frame", "FrameInput", frame.span);
  if (frame.as<ast::GpuFrame>()->iterable) return check_forall(cx, as_forall(frame));
  check_block(cx, frame.as<ast::GpuFrame>()->body);
}

TypeId check_buffer_slice(Context& cx, ast::ExprId expr, const ast::Call& call) {
  const auto* member = cx.tree[call.callee].as<ast::Member>();
  if (member == nullptr || text_of(member->name.id) != "slice" || !names_resident(cx, member->base)) return {};
  const TypeId buffer = check_expr(cx, member->base);
  if (!is_buffer_type(cx.program, buffer)) return {};
  const auto* range = call.arguments.size() == 1 ? cx.tree[call.arguments[0].value].as<ast::Range>() : nullptr;
  if (range == nullptr) {
    cx.report(cx.tree[expr].span, kBadSlice);
    return kErrorType;
  }
  const TypeId type = check_index(cx, {member->base, call.arguments[0].value});
  if (known_of(cx.program, buffer) == Known::kList) {
    const std::optional<Int128> start = constant_of(cx.program, range->start);
    const std::optional<Int128> end = constant_of(cx.program, range->end);
    if (start.value_or(0) < 0 || (end && *end < start.value_or(0)))
      cx.report(cx.tree[call.arguments[0].value].span, kOutOfBounds, "this slice", cx.show(buffer));
  }
  const Call slice{.kind = Call::Kind::kMethod,
                   .callee = *find_method(cx.program, buffer, member->name.id),
                   .receiver = member->base,
                   .receiver_type = buffer,
                   .arguments = {call.arguments[0].value}};
  cx.program.meaning_of.set(expr, CallRef{cx.program.calls.add(slice)});
  return type;
}

bool choose_gpu_instance(Context& cx, const ast::Call& call, Target& target) {
  FunctionId& function = target.call.callee.function;
  const bool is_inferred = target.call.kind == Call::Kind::kFunction && !target.type_arguments;
  if (!is_inferred || call.arguments.empty() || cx.in_library()) return true;
  const Text name = library_callee(cx.program, &target.call);
  const bool is_atomic = is_atomic_operation(cx.program, &target.call);
  const bool is_vector =
      !name.empty() && cx.program.modules[cx.program.functions[function].module].path == kVectorModule;
  const ast::ExprId first = call.arguments[0].value;
  const bool may_mix_vectors =
      name == "mix" && cx.module_at.contains(intern(kVectorModule)) && !adapts_to_context(cx, first);
  if (!is_atomic && !is_vector && !may_mix_vectors) return true;
  const TypeId type = check_expr(cx, first);
  cx.checked_ahead.insert(first);
  if (type == kErrorType) return false;
  if (is_atomic) return choose_atomic_instance(cx, target, type, cx.tree[first].span);
  if (may_mix_vectors) {
    if (!component_of(cx.program, type)) return true;
    const auto& symbols = cx.namespaces[cx.module_at.at(intern(kVectorModule))].symbols;
    function = std::get<FunctionId>(symbols.at(intern("mix_vectors")).entity);
  }
  return choose_vector_instance(cx, target, type, cx.tree[first].span);
}

TypeId gpu_result(Context& cx, const Call& call, TypeId declared) {
  if (is_kernel_call(cx.program, &call)) return library_type(cx.program, "Kernel");
  const TypeId number = atomic_value_of(cx.program, declared);
  return number && library_callee(cx.program, &call) == "element_at" ? number : declared;
}

}  // namespace mic::check
