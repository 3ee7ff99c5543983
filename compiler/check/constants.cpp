// Constant integer expressions, and the order in which constants get their values.
#include <algorithm>

#include "check/bodies.h"

namespace mic::check {
namespace {

using Result = std::optional<Constant>;

Result converted(Result constant, TypeId type) {
  if (!constant || !is_integer(type)) return std::nullopt;
  return Constant{wrap_to(type, constant->value), type};
}

Result evaluate_literal(const Context& cx, ast::ExprId id, const ast::IntLiteral& literal, TypeId expected) {
  TypeId type = literal.is_byte ? primitive(TypeKind::kU8) : expected && is_integer(expected) ? expected : kIntType;
  if (const TypeId checked = cx.program.type_of[id]) type = checked;
  return converted(Constant{static_cast<Int128>(literal.value()), type}, type);
}

Result evaluate_unary(Context& cx, const ast::Unary& unary, TypeId expected) {
  const Result operand = evaluate(cx, unary.operand, unary.op == ast::UnaryOp::kComplement ? TypeId{} : expected);
  if (!operand) return std::nullopt;
  const auto from = [&](Int128 start) {
    return Constant{*fold_integers(ast::BinaryOp::kSubtract, operand->type, start, operand->value), operand->type};
  };
  switch (unary.op) {
    case ast::UnaryOp::kNegate: return from(0);
    case ast::UnaryOp::kComplement: return from(-1);
    case ast::UnaryOp::kPlus:
    case ast::UnaryOp::kIncrement:
    case ast::UnaryOp::kDecrement: return operand;
    default: return std::nullopt;
  }
}

Result evaluate_binary(Context& cx, const ast::Binary& binary) {
  if (binary.op > ast::BinaryOp::kShiftRight) return std::nullopt;
  const Result left = evaluate(cx, binary.left);
  const Result right = left ? evaluate(cx, binary.right) : std::nullopt;
  if (!right) return std::nullopt;
  const TypeId type = binary_result(cx.program, binary.op, left->type, right->type);
  // A u128 in its upper half is held as a negative number, which is not its true value.
  const bool right_has_wrong_sign = right->value < 0 && !is_signed(right->type) && right->type != type;
  if (!type || right_has_wrong_sign) return std::nullopt;
  const std::optional<Int128> value = fold_integers(binary.op, type, left->value, right->value);
  return value ? Result{{*value, type}} : std::nullopt;
}

// The value of `expr`, as a variable or result with that written type holds it.
Result evaluate_as(Context& cx, ast::ExprId expr, ast::TypeId written) {
  if (!written) return evaluate(cx, expr);
  const TypeId type = cx.tree[written].is<ast::NamedType>() ? resolve_type(cx, written) : kErrorType;
  return converted(evaluate(cx, expr, type), type);
}

// A parameterless function whose body is one literal is a constant.
Result evaluate_call(Context& cx, const ast::Call& call) {
  const Entity callee = entity_of_path(cx, call.callee);
  const auto* function = std::get_if<FunctionId>(&callee);
  if (function == nullptr || !call.arguments.empty()) return std::nullopt;
  const ast::Function& syntax = cx.syntax_of(*function);
  if (!syntax.parameters.empty() || !syntax.generics.empty() || !syntax.result || syntax.body.size() != 1)
    return std::nullopt;
  const ast::Stmt& statement = cx.tree[syntax.body[0]];
  ast::ExprId value;
  if (const auto* last = statement.as<ast::ExprStmt>()) value = last->value;
  if (const auto* returned = statement.as<ast::Return>()) value = returned->value;
  if (!value || !signed_literal(cx, value)) return std::nullopt;
  const Visit visit(cx, cx.program.functions[*function].module);
  return evaluate_as(cx, value, syntax.result);
}

// Parents may not be resolved yet, so this cannot ask supertypes(), which remembers its answers.
Entity constant_member(Context& cx, TypeId type, NameId name) {
  for (uint32_t steps = cx.program.type_decls.size(); type && steps > 0; steps--) {
    const TypeDecl* declaration = declaration_of(cx.program, type);
    if (declaration == nullptr) break;
    const auto found = declaration->member_named.find(name);
    if (found != declaration->member_named.end() && found->second.kind == Member::Kind::kConstant) {
      return VariableId{found->second.index};
    }
    type = declaration->parent;
  }
  return {};
}

bool is_own_type(const Context& cx, ast::ExprId expr) {
  const auto* name = cx.tree[expr].as<ast::NameExpr>();
  return cx.here.owner && name != nullptr && (name->name == words().self || name->name == words().self_type);
}

uint64_t key_of(const Entity& entity) {
  const auto index = std::visit(
      Overloaded{[](std::monostate) { return 0U; }, [](Broken) { return 0U; }, [](auto id) { return id.index; }},
      entity);
  return uint64_t{index} << 3U | entity.index();
}

class ConstantOrder {
 public:
  explicit ConstantOrder(Context& cx) : cx_(cx) {
    for (const auto& [dependent, needed] : cx.dependencies) needs_[key_of(dependent)].push_back(needed);
  }

  // Appends `root` to its module's constants, after all that computing it can read.
  void add(VariableId root) {
    std::vector<std::pair<Entity, size_t>> path;
    if (seen_.insert(key_of(root)).second) path.emplace_back(root, 0);
    while (!path.empty()) {
      const auto [entity, next] = path.back();
      const auto needs = needs_.find(key_of(entity));
      if (needs != needs_.end() && next < needs->second.size()) {
        path.back().second++;
        if (seen_.insert(key_of(needs->second[next])).second) path.emplace_back(needs->second[next], 0);
        continue;
      }
      if (const auto* constant = std::get_if<VariableId>(&entity)) {
        cx_.program.modules[cx_.program.variables[*constant].module].constants.push_back(*constant);
      }
      path.pop_back();
    }
  }

 private:
  Context& cx_;
  HashMap<uint64_t, std::vector<Entity>> needs_;
  HashSet<uint64_t> seen_;
};

}  // namespace

Result evaluate(Context& cx, ast::ExprId id, TypeId expected) {
  const ast::Expr& expr = cx.tree[id];
  if (const auto* literal = expr.as<ast::IntLiteral>()) return evaluate_literal(cx, id, *literal, expected);
  if (const auto* unary = expr.as<ast::Unary>()) return evaluate_unary(cx, *unary, expected);
  if (const auto* binary = expr.as<ast::Binary>()) return evaluate_binary(cx, *binary);
  if (const auto* call = expr.as<ast::Call>()) return evaluate_call(cx, *call);
  if (const auto* cast = expr.as<ast::Cast>()) {
    const Result value = evaluate(cx, cast->value);
    return value ? converted(value, resolve_type(cx, cast->type)) : std::nullopt;
  }
  const Entity entity = entity_of_path(cx, id);
  const auto* variable = std::get_if<VariableId>(&entity);
  return variable != nullptr ? evaluate(cx, *variable, expr.span) : std::nullopt;
}

Result evaluate(Context& cx, VariableId id, Span use) {
  const Variable& variable = cx.program.variables[id];
  if (variable.kind != Variable::Kind::kConst) return std::nullopt;
  note_use(cx, id, use);
  if (variable.constant) return Constant{*variable.constant, variable.type};
  if (!variable.is_top_level) return std::nullopt;
  Global& global = cx.globals[cx.facts[id].global];
  if (global.evaluation == Progress::kWaiting && variable.initialiser) {
    global.evaluation = Progress::kStarted;
    const Visit visit(cx, global.module, global.owner);
    global.value = evaluate_as(cx, variable.initialiser, global.binding->type);
    global.evaluation = Progress::kDone;
  }
  return global.value;
}

Entity entity_of_path(Context& cx, ast::ExprId id) {
  const ast::Expr& expr = cx.tree[id];
  if (const auto* name = expr.as<ast::NameExpr>()) return find_name(cx, name->name, expr.span);
  const auto* member = expr.as<ast::Member>();
  if (member == nullptr) return {};
  if (is_own_type(cx, member->base))
    return constant_member(cx, declared_type(cx.program, cx.here.owner), member->name.id);
  const Entity base = entity_of_path(cx, member->base);
  if (const auto* module = std::get_if<ModuleId>(&base)) return exported(cx, *module, member->name);
  if (!std::holds_alternative<TypeDeclId>(base) && !std::holds_alternative<AliasId>(base)) return {};
  return constant_member(cx, type_of_entity(cx, base, member->name, std::nullopt), member->name.id);
}

void note_dependency(Context& cx, Entity needed, ModuleId module) {
  if (module == cx.here.module && !cx.in_library() && is_found(cx.here.dependent)) {
    cx.dependencies.emplace_back(cx.here.dependent, needed);
  }
}

void order_constants(Context& cx) {
  ConstantOrder order(cx);
  for (const VariableId id : cx.program.variables.ids()) {
    const Variable& variable = cx.program.variables[id];
    if (variable.is_top_level && variable.kind == Variable::Kind::kConst && !cx.is_library(variable.module))
      order.add(id);
  }
}

}  // namespace mic::check
