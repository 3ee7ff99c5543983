// Patterns against the type of what they match.
#include <algorithm>

#include "check/bodies.h"

namespace mic::check {
namespace {

class PatternChecker {
 public:
  PatternChecker(Context& cx, Binder& binder) : cx_(cx), program_(cx.program), binder_(binder) {}

  bool check(ast::PatternId id, TypeId subject) {
    const Span span = cx_.tree[id].span;
    return std::visit(
        Overloaded{
            [&](const ast::Invalid&) { return false; },
            [&](const ast::WildcardPattern&) { return true; },
            [&](const ast::NamePattern& pattern) { return check_name(id, {pattern.name, span}, subject); },
            [&](const ast::LiteralPattern& pattern) { return check_literal(id, pattern.value, subject); },
            [&](const ast::RangePattern& pattern) { return check_range(pattern, span, subject); },
            [&](const ast::TuplePattern& pattern) { return check_tuple(pattern, span, subject); },
            [&](const ast::CasePattern& pattern) { return check_case(id, pattern, subject); },
        },
        cx_.tree[id].kind);
  }

 private:
  static bool is_opaque(TypeId subject) {
    return subject == kErrorType || subject == kUnknownType || subject == kNeverType;
  }

  bool mismatch(Span span, Text what, TypeId subject) {
    if (subject != kErrorType) cx_.report(span, kPatternMismatch, what, cx_.show(subject));
    return false;
  }

  // Their names must exist even so.
  bool abandon(ast::List<ast::PatternId> parts) {
    for (const ast::PatternId part : parts) check(part, kErrorType);
    return false;
  }

  bool check_parts(ast::List<ast::PatternId> parts, TypeList types) {
    bool is_sound = true;
    for (size_t i = 0; i < parts.size(); i++) is_sound = check(parts[i], types[i]) && is_sound;
    return is_sound;
  }

  // The names of a top-level binding have their variables from the declare pass.
  VariableId declared_variable(ast::PatternId id) const { return variable_of(program_.pattern_meaning[id]); }

  bool check_name(ast::PatternId id, ast::Name name, TypeId subject) {
    if (name.id == words().discard) return true;
    if (binder_.compares_constants && !declared_variable(id)) {
      const Entity entity = find_name(cx_, name.id, name.span);
      const auto* constant = std::get_if<VariableId>(&entity);
      if (constant != nullptr && program_.variables[*constant].kind == Variable::Kind::kConst) {
        return check_constant(id, *constant, use_variable(cx_, *constant, name.span), subject);
      }
      warn_if_variant(name, subject);
    }
    return bind(id, name, subject);
  }

  void warn_if_variant(ast::Name name, TypeId subject) {
    const std::optional<FoundMember> found = find_member(cx_, subject, name.id);
    if (!found || found->member.kind != Member::Kind::kVariant || known_of(program_, subject) != Known::kNone) return;
    cx_.report(name.span, kBindsVariantName, name.id).help(kQualify, declaration_of(program_, subject)->name, name.id);
  }

  bool bind(ast::PatternId id, ast::Name name, TypeId type) {
    VariableId variable = declared_variable(id);
    if (variable) program_.variables[variable].type = type;
    if (const auto earlier = binder_.by_name.find(name.id); earlier != binder_.by_name.end()) {
      cx_.report(name.span, kDeclaredTwice, name.id).note(program_.variables[earlier->second].span, kFirstDeclared);
      return false;
    }
    if (const Binder* first = binder_.first_alternative) {
      const auto same = first->by_name.find(name.id);
      const TypeId other = same != first->by_name.end() ? program_.variables[same->second].type : TypeId{};
      if (other && (other == kErrorType || type == kErrorType || is_same(program_, other, type)))
        variable = same->second;
      if (!variable) cx_.report(name.span, kAlternativesDiffer, name.id);
    }
    if (!variable) variable = add_variable(cx_, name, binder_.kind, type);
    program_.variables[variable].is_assignable |= binder_.is_assignable;
    program_.pattern_meaning.set(id, VariableRef{variable});
    binder_.by_name[name.id] = variable;
    binder_.bound.push_back(variable);
    return true;
  }

  bool check_constant(ast::PatternId id, VariableId constant, TypeId type, TypeId subject) {
    program_.pattern_meaning.set(id, ConstantRef{constant});
    if (is_opaque(subject) || (is_assignable(program_, type, subject) && has_equality(program_, type)))
      return type != kErrorType;
    return mismatch(cx_.tree[id].span, fmt::format("a constant of type '{}'", cx_.show(type)), subject);
  }

  bool check_value(ast::ExprId value, TypeId subject) {
    const TypeId type = check_expr(cx_, value, {subject});
    if (is_opaque(subject) || is_assignable(program_, type, subject)) return type != kErrorType;
    const bool is_none = cx_.tree[value].is<ast::NoneLiteral>();
    return mismatch(cx_.tree[value].span, is_none ? "'None'" : fmt::format("a literal of type '{}'", cx_.show(type)),
                    subject);
  }

  bool check_literal(ast::PatternId id, ast::ExprId value, TypeId subject) {
    const ast::Expr& literal = cx_.tree[value];
    if (literal.is<ast::NoneLiteral>()) program_.pattern_meaning.set(id, VariantRef{kNoneCase});
    if (!literal.is<ast::RegexLiteral>()) return check_value(value, subject);
    check_expr(cx_, value);
    return known_of(program_, without_options(cx_, subject)) == Known::kString ||
           mismatch(literal.span, "a regex", subject);
  }

  bool check_range(const ast::RangePattern& pattern, Span span, TypeId subject) {
    if (!is_number(without_options(cx_, subject))) return mismatch(span, "a range", subject);
    return check_value(pattern.low, subject) && check_value(pattern.high, subject);
  }

  bool check_tuple(const ast::TuplePattern& pattern, Span span, TypeId subject) {
    const Type& tuple = cx_.types[subject];
    if (subject == kUnknownType) return check_parts(pattern.elements, std::vector(pattern.elements.size(), subject));
    if (tuple.kind != TypeKind::kTuple) return mismatch(span, "a tuple pattern", subject) || abandon(pattern.elements);
    if (tuple.arguments.size() == pattern.elements.size()) return check_parts(pattern.elements, tuple.arguments);
    cx_.report(span, kPatternLength, cx_.show(subject), counted(tuple.arguments.size(), "element"),
               pattern.elements.size());
    return abandon(pattern.elements);
  }

  Entity find_qualifier(ast::Name name) {
    if (name.id == words().self_type && cx_.here.owner) return cx_.here.owner;
    Entity entity = find_type_name(cx_, name.id);
    if (!is_found(entity)) entity = find_name(cx_, name.id, name.span);
    if (is_found(entity)) return entity;
    report_unknown_name(cx_, name);
    return Broken{};
  }

  Target resolve_path(ast::List<ast::Name> path) {
    if (std::optional<Target> variant = path.size() == 1 ? builtin_case(cx_, path[0]) : std::nullopt) return *variant;
    Entity entity = find_qualifier(path[0]);
    if (const auto* module = std::get_if<ModuleId>(&entity); module != nullptr && path.size() > 1) {
      entity = exported(cx_, *module, path[1]);
      path = path.subspan(1);
    }
    if (std::holds_alternative<Broken>(entity)) return {};
    const auto* variable = std::get_if<VariableId>(&entity);
    if (variable != nullptr && path.size() == 1 && program_.variables[*variable].kind == Variable::Kind::kConst) {
      return {.type = use_variable(cx_, *variable, path[0].span), .entity = entity};
    }
    const bool is_self = variable != nullptr && program_.variables[*variable].kind == Variable::Kind::kSelf;
    if (is_self) entity = cx_.here.owner;
    if (path.size() == 2 && (std::holds_alternative<TypeDeclId>(entity) || std::holds_alternative<AliasId>(entity))) {
      return static_member(cx_, type_of_entity(cx_, entity, path[0], std::nullopt), path[1]);
    }
    return {.kind = Target::Kind::kType};
  }

  bool check_case(ast::PatternId id, const ast::CasePattern& pattern, TypeId subject) {
    const Span span = cx_.tree[id].span;
    const Text written = cx_.text({pattern.path.front().span.begin, pattern.path.back().span.end});
    const Target target = resolve_path(pattern.path);
    if (target.kind == Target::Kind::kValue && target.type == kErrorType) return abandon(pattern.payloads);
    if (target.kind == Target::Kind::kValue && !pattern.has_parentheses) {
      return check_constant(id, std::get<VariableId>(target.entity), target.type, subject);
    }
    if (target.kind != Target::Kind::kCall || target.call.kind != Call::Kind::kVariant) {
      cx_.report(span, kNotAPattern, written);
      return abandon(pattern.payloads);
    }
    const TypeId type = subject == kUnknownType ? target.type : subject;
    if (!fits(program_, target.type, type))
      return mismatch(span, fmt::format("'{}'", written), subject) || abandon(pattern.payloads);
    program_.pattern_meaning.set(id, VariantRef{target.call.variant});
    const Variant& variant = declaration_of(program_, type)->variants[target.call.variant];
    if (variant.payloads.size() != pattern.payloads.size()) {
      cx_.report(span, kPatternLength, written, counted(variant.payloads.size(), "payload"), pattern.payloads.size())
          .note(variant.span, kDeclaredHere, variant.name);
      return abandon(pattern.payloads);
    }
    std::vector<TypeId> payloads;
    for (const TypeId payload : variant.payloads) payloads.push_back(member_type(program_, type, payload));
    return check_parts(pattern.payloads, payloads);
  }

  Context& cx_;
  Program& program_;
  Binder& binder_;
};

}  // namespace

bool check_pattern(Context& cx, ast::PatternId pattern, TypeId subject, Binder& binder) {
  return PatternChecker(cx, binder).check(pattern, subject) && subject != kErrorType;
}

bool check_alternatives(Context& cx, const ast::Arm& arm, TypeId subject, Binder& binder) {
  bool is_sound = check_pattern(cx, arm.alternatives[0], subject, binder);
  std::vector<VariableId> strays;
  for (const ast::PatternId pattern : arm.alternatives.subspan(1)) {
    Binder other{.first_alternative = &binder};
    is_sound = check_pattern(cx, pattern, subject, other) && is_sound;
    for (const VariableId variable : binder.bound) {
      const NameId name = cx.program.variables[variable].name;
      if (is_sound && !other.by_name.contains(name)) cx.report(cx.tree[pattern].span, kAlternativesDiffer, name);
    }
    std::ranges::copy_if(other.bound, std::back_inserter(strays), [&](VariableId variable) {
      return !binder.by_name.contains(cx.program.variables[variable].name);
    });
  }
  binder.bound.insert(binder.bound.end(), strays.begin(), strays.end());
  return is_sound;
}

void check_irrefutable(Context& cx, ast::PatternId pattern, TypeId subject, Binder& binder) {
  binder.compares_constants = false;
  if (!check_pattern(cx, pattern, subject, binder) || cx.tree[pattern].is<ast::NamePattern>()) return;
  const ast::Arm arm{.alternatives = {&pattern, 1}};
  const Coverage coverage = coverage_of(cx, {&arm, 1}, subject);
  if (!coverage.missing.empty())
    cx.report(cx.tree[pattern].span, kRefutableBinding, coverage.missing).help(kUseLetElse);
}

void declare_bound(Context& cx, const Binder& binder) {
  for (const VariableId variable : binder.bound) declare_variable(cx, variable);
}

}  // namespace mic::check
