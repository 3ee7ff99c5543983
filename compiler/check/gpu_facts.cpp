#include "check/gpu_facts.h"

#include <algorithm>
#include <cmath>

#include "check/relations.h"
#include "support/callback.h"
#include "support/diagnostics.h"

namespace mic::check {
namespace {

// Deeper than this, a type contains itself.
constexpr size_t kDeepestValue = 64;

bool is_small_scalar(TypeId type) { return type == kBoolType || (is_number(type) && bit_width(type) <= 64); }

// Sizes, and what only an instance or an earlier error decides.
bool is_undecided(const Program& program, TypeId type) {
  return type <= kNeverType || program.types[type].kind >= TypeKind::kGeneric;
}

// Whether `test` holds for the type and for all that lies in it. A type that contains itself gives `if_recursive`.
bool all_parts(Program& program, TypeId type, Callback<bool(TypeId)> test, bool if_recursive,
               std::vector<TypeId>& open) {
  if (!test(type)) return false;
  if (open.size() == kDeepestValue || std::ranges::find(open, type) != open.end()) return if_recursive;
  const TypeDecl* declared = declaration_of(program, type);
  std::vector<TypeId> parts;
  if (declared == nullptr || declared->known != Known::kNone) {
    parts.assign(program.types[type].arguments.begin(), program.types[type].arguments.end());
  } else {
    for (const Field& field : declared->fields) parts.push_back(field.type ? field.type : kErrorType);
    for (const Variant& one : declared->variants) parts.insert(parts.end(), one.payloads.begin(), one.payloads.end());
    for (TypeId& part : parts) part = member_type(program, type, part);
  }
  std::ranges::sort(parts);
  parts.erase(std::unique(parts.begin(), parts.end()), parts.end());
  open.push_back(type);
  const bool holds =
      std::ranges::all_of(parts, [&](TypeId part) { return all_parts(program, part, test, if_recursive, open); });
  open.pop_back();
  return holds;
}

bool is_plain_itself(const Program& program, TypeId type) {
  if (is_undecided(program, type) || is_small_scalar(type) || type == kVoidType) return true;
  const TypeDecl* declared = declaration_of(program, type);
  if (declared == nullptr) return program.types[type].kind == TypeKind::kTuple;
  const Known known = declared->known;
  const bool holds_no_memory = known == Known::kNone || known == Known::kArray || known == Known::kOption ||
                               known == Known::kResult || known == Known::kRange;
  return holds_no_memory && !is_object(program, type) && !is_library_type(program, type, "Kernel");
}

// The one expression that a function's body gives, or nothing.
ast::ExprId only_value(const ast::Tree& tree, ast::Block body) {
  if (body.size() != 1) return {};
  if (const auto* value = tree[body[0]].as<ast::ExprStmt>()) return value->value;
  const auto* returned = tree[body[0]].as<ast::Return>();
  return returned != nullptr ? returned->value : ast::ExprId{};
}

std::optional<Reduction> reduction_by(std::string_view spelling) {
  constexpr auto kSpellings = std::to_array<std::string_view>({"+", "*", "&", "|", "^", "min", "max"});
  const auto* const found = std::ranges::find(kSpellings, spelling);
  return found != kSpellings.end() ? std::optional(static_cast<Reduction>(found - kSpellings.begin())) : std::nullopt;
}

std::string_view method_of(const Program& program, const Call* call, std::string_view owner) {
  const bool is_owned = call != nullptr && call->receiver && is_library_type(program, call->receiver_type, owner);
  return is_owned ? library_callee(program, call) : "";
}

}  // namespace

TypeId library_type(Program& program, std::string_view name, std::initializer_list<TypeId> arguments) {
  for (const TypeDeclId id : program.type_decls.ids()) {
    const TypeDecl& declared = program.type_decls[id];
    if (program.modules[declared.module].is_library && text_of(declared.name) == name)
      return program.types.named(id, arguments);
  }
  throw InternalError{fmt::format("the library's type '{}' is not loaded", name)};
}

bool is_library_type(const Program& program, TypeId type, std::string_view name) {
  const TypeDecl* declared = type ? declaration_of(program, type) : nullptr;
  return declared != nullptr && text_of(declared->name) == name && program.modules[declared->module].is_library;
}

TypeId component_of(const Program& program, TypeId type) {
  if (!type || program.types[type].arguments.empty()) return {};
  const bool is_vector = std::ranges::any_of(std::array{"Vec2", "Vec3", "Vec4"},
                                             [&](const char* name) { return is_library_type(program, type, name); });
  return is_vector ? program.types[type].arguments[0] : TypeId{};
}

TypeId atomic_value_of(const Program& program, TypeId type) {
  return is_library_type(program, type, "Atomic") ? program.types[type].arguments[0] : TypeId{};
}

bool is_plain(Program& program, TypeId type) {
  std::vector<TypeId> open;
  return all_parts(program, type, [&](TypeId part) { return is_plain_itself(program, part); }, false, open);
}

bool contains_half(Program& program, TypeId type) {
  std::vector<TypeId> open;
  return !all_parts(program, type, [](TypeId part) { return part != kHalfType; }, true, open);
}

double round_to_half(double value) {
  constexpr double kFirstOverflow = 65520;
  constexpr int kLeastExponent = -13;
  constexpr int kDigits = 11;
  if (!(std::fabs(value) < kFirstOverflow)) return value * HUGE_VAL;
  int exponent = 0;
  std::frexp(value, &exponent);
  const double step = std::ldexp(1.0, std::max(exponent, kLeastExponent) - kDigits);
  return std::rint(value / step) * step;
}

bool is_accelerable(Program& program, TypeId type) {
  if (type == kUnknownType) return false;
  if (is_undecided(program, type) || is_small_scalar(type)) return true;
  const auto is_mark = [&](TypeId above) { return is_library_type(program, above, "Accelerable"); };
  const TypeDecl* declared = declaration_of(program, type);
  const bool is_marked = declared == nullptr ? program.types[type].kind == TypeKind::kTuple
                                             : declared->kind != TypeDecl::Kind::kTrait &&
                                                   std::ranges::any_of(supertypes(program, type), is_mark);
  return is_marked &&
         std::ranges::all_of(program.types[type].arguments, [&](TypeId one) { return is_accelerable(program, one); });
}

bool is_buffer_type(Program& program, TypeId type) {
  const Known known = known_of(program, type);
  return (known == Known::kArray || known == Known::kList) && is_plain(program, program.types[type].arguments[0]);
}

VariableId variable_named(const Program& program, ast::ExprId expr) {
  const Meaning meaning = program.meaning_of[expr];
  const auto* name = std::get_if<VariableRef>(&meaning);
  return name != nullptr ? name->variable : VariableId{};
}

VariableId variable_bound(const Program& program, ast::PatternId pattern) {
  const Meaning meaning = program.pattern_meaning[pattern];
  const auto* name = std::get_if<VariableRef>(&meaning);
  return name != nullptr ? name->variable : VariableId{};
}

const Call* call_at(const Program& program, ast::ExprId expr) {
  const Meaning meaning = program.meaning_of[expr];
  const auto* call = std::get_if<CallRef>(&meaning);
  return call != nullptr && program.tree[expr].is<ast::Call>() ? &program.calls[call->call] : nullptr;
}

std::string_view library_callee(const Program& program, const Call* call) {
  if (call == nullptr || !call->callee.function || call->kind == Call::Kind::kValue) return {};
  const Function& callee = program.functions[call->callee.function];
  return program.modules[callee.module].is_library ? text_of(callee.name) : "";
}

bool is_atomic_operation(const Program& program, const Call* call) {
  return library_callee(program, call).starts_with("atomic_");
}

bool is_rendezvous(const Program& program, const Call* call) {
  return method_of(program, call, "GpuContext") == "barrier" || method_of(program, call, "Warp") == "shuffle_down";
}

bool is_launch(const Program& program, const Call* call) { return method_of(program, call, "Kernel") == "launch"; }

bool is_kernel_call(const Program& program, const Call* call) {
  return call != nullptr && call->kind == Call::Kind::kFunction && program.functions[call->callee.function].is_kernel;
}

bool is_resident(const Program& program, FunctionId function, VariableId variable) {
  if (program.variables[variable].memory == Variable::Memory::kResident) return true;
  return function && std::ranges::count(program.functions[function].resident_parameters, variable) != 0;
}

VariableId resident_named(const Program& program, FunctionId function, ast::ExprId expr) {
  const VariableId variable = variable_named(program, expr);
  return variable && is_resident(program, function, variable) ? variable : VariableId{};
}

std::optional<Reduction> reduction_of(const Program& program, ast::ExprId function) {
  const Meaning meaning = program.meaning_of[function];
  FunctionId id;
  if (const auto* lambda = std::get_if<LambdaRef>(&meaning)) id = lambda->function;
  if (const auto* named = std::get_if<CallRef>(&meaning); named != nullptr && !program.tree[function].is<ast::Call>()) {
    if (const auto known = reduction_by(library_callee(program, &program.calls[named->call]))) return known;
    id = program.calls[named->call].callee.function;
  }
  if (const VariableId variable = variable_named(program, function)) {
    const auto nested = std::ranges::find(program.functions.values(), variable, &Function::variable);
    if (nested != program.functions.values().end()) id = program.function_of[nested->syntax];
  }
  if (!id || program.functions[id].self || program.functions[id].parameters.size() != 2) return std::nullopt;
  const std::vector<VariableId>& parameters = program.functions[id].parameters;
  const auto joins = [&](ast::ExprId left, ast::ExprId right) {
    return std::ranges::is_permutation(parameters,
                                       std::array{variable_named(program, left), variable_named(program, right)});
  };
  const ast::ExprId value = only_value(program.tree, program.tree[program.functions[id].syntax].body);
  if (!value) return std::nullopt;
  if (const auto* binary = program.tree[value].as<ast::Binary>())
    return joins(binary->left, binary->right) ? reduction_by(ast::spelling(binary->op)) : std::nullopt;
  const Call* call = call_at(program, value);
  if (call == nullptr || call->arguments.size() != 2 || !joins(call->arguments[0], call->arguments[1])) return {};
  return reduction_by(library_callee(program, call));
}

ast::Forall as_forall(const ast::Stmt& statement) {
  const auto* pass = statement.as<ast::GpuFrame>();
  if (pass == nullptr) return *statement.as<ast::Forall>();
  return {{&pass->variable, 1}, {&pass->iterable, 1}, pass->body, true};
}

}  // namespace mic::check
