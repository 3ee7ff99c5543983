// Conditionals and matches, and the type that their branches agree on.
#include <algorithm>

#include "check/bodies.h"

namespace mic::check {
namespace {

bool accepts_all(Context& cx, TypeId candidate, TypeList types) {
  return std::ranges::all_of(types, [&](TypeId type) { return is_assignable(cx.program, type, candidate); });
}

void report_disagreement(Context& cx, std::span<const Branch> branches) {
  const auto first = std::ranges::find_if(branches, [](const Branch& branch) { return branch.type != kNeverType; });
  const auto differs = [&](const Branch& branch) {
    return !is_assignable(cx.program, branch.type, refine(cx.program, first->type, branch.type));
  };
  const auto other = std::find_if(first + 1, branches.end(), differs);
  const Branch& blamed = other != branches.end() ? *other : branches.back();
  Diagnostic& error = cx.report(blamed.span, kBranchesDisagree, cx.show(blamed.type), cx.show(first->type))
                          .note(first->span, kEarlierBranch);
  explain_mismatch(cx, error, blamed.type, first->type);
}

// A firm expectation has been held against each branch already.
TypeId value_of_branches(Context& cx, std::span<const Branch> branches, Expected expected) {
  std::vector<TypeId> types;
  for (const Branch& branch : branches) types.push_back(branch.type);
  if (std::ranges::count(types, kNeverType) == std::ssize(types)) return kNeverType;
  const bool is_complete = expected.type && !cx.types[expected.type].has_unknown;
  if (expected.is_firm || (is_complete && accepts_all(cx, expected.type, types))) return expected.type;
  return join_branches(cx, branches);
}

// Where the value is unused, those that give none and those that assign are ignored, but the rest must agree.
TypeId effect_of_branches(Context& cx, std::vector<Branch> branches, bool is_total) {
  const bool leaves = std::ranges::all_of(branches, [](const Branch& branch) { return branch.type == kNeverType; });
  std::erase_if(branches, [](const Branch& branch) { return branch.type == kVoidType || branch.is_assignment; });
  join_branches(cx, branches);
  return leaves && is_total ? kNeverType : kVoidType;
}

Branch check_branch(Context& cx, ast::Block block, std::optional<Expected> expected, Span where) {
  const Scope scope(cx);
  return expected ? check_block_value(cx, block, *expected, where) : check_block(cx, block, where);
}

Branch check_then(Context& cx, const ast::If& conditional, std::optional<Expected> expected, Span span) {
  const Scope scope(cx);
  check_condition(cx, conditional.condition);
  return check_branch(cx, conditional.then_block, expected, span);
}

TypeId check_without_else(Context& cx, const ast::If& conditional, Span span, bool is_used) {
  const Branch branch = check_then(cx, conditional, std::nullopt, span);
  const bool is_ignored = !is_used && (branch.is_assignment || conditional.form == ast::If::Form::kStatement);
  if (branch.type == kErrorType) return is_used ? kErrorType : kVoidType;
  if (is_ignored || branch.type == kVoidType || branch.type == kNeverType) return kVoidType;
  cx.report(span, kMissingElse, cx.show(branch.type));
  return kErrorType;
}

Span header_of(const Context& cx, const ast::Match& match, Span span) {
  return {span.begin, cx.tree[match.subject].span.end};
}

// Whether some arm fits every value.
bool check_coverage(Context& cx, const ast::Match& match, Span span, TypeId subject, bool is_used) {
  const Coverage coverage = coverage_of(cx, match.arms, subject);
  for (const ast::PatternId pattern : coverage.unreachable) cx.report(cx.tree[pattern].span, kUnreachableArm);
  if (coverage.missing.empty()) return true;
  const TypeDecl* declaration = declaration_of(cx.program, subject);
  if (declaration != nullptr && declaration->kind == TypeDecl::Kind::kEnum) {
    cx.report(header_of(cx, match, span), kNotCovered, coverage.missing)
        .help(coverage.lacks_future_variants ? kMayGrow : kAddArms);
    return true;
  }
  if (is_used) cx.report(header_of(cx, match, span), kPartialMatch, coverage.missing).help(kAddArms);
  return false;
}

}  // namespace

TypeId join_branches(Context& cx, std::span<const Branch> branches) {
  std::vector<TypeId> types;
  HashSet<TypeId> seen{kNeverType};
  for (const Branch& branch : branches) {
    if (branch.type == kErrorType) return kErrorType;
    if (seen.insert(branch.type).second) types.push_back(branch.type);
  }
  if (types.size() <= 1) return types.empty() ? kNeverType : types[0];
  const bool has_none =
      std::ranges::any_of(types, [&](TypeId type) { return payload_of(cx.program, type) == kUnknownType; });
  for (TypeId candidate : types) {
    if (payload_of(cx.program, candidate) == kUnknownType || candidate == kVoidType) continue;
    if (has_none && !payload_of(cx.program, candidate)) candidate = known_type(cx.program, Known::kOption, {candidate});
    for (const TypeId type : types) candidate = refine(cx.program, candidate, type);
    if (accepts_all(cx, candidate, types)) return candidate;
  }
  // Beside `None` or `void` there may be only a branch whose value cannot exist.
  if (types.size() == 2 && seen.contains(kUnknownType)) return types[0] == kUnknownType ? types[1] : types[0];
  const auto is_effect = [](const Branch& branch) {
    return branch.is_assignment || branch.type == kVoidType || branch.type == kNeverType;
  };
  if (std::ranges::all_of(branches, is_effect)) return kVoidType;
  report_disagreement(cx, branches);
  return kErrorType;
}

void check_condition(Context& cx, const ast::Condition& condition) {
  if (!condition.pattern) {
    check_against(cx, condition.test, kBoolType);
    return;
  }
  if (condition.is_negated) cx.report(cx.tree[condition.pattern].span, kNegatedPattern);
  Binder binder{.is_assignable = condition.is_mutable};
  check_pattern(cx, condition.pattern, check_expr(cx, condition.test), binder);
  declare_bound(cx, binder);
}

TypeId check_if(Context& cx, const ast::If& conditional, Span span, Expected expected) {
  if (!conditional.has_else) return check_without_else(cx, conditional, span, true);
  const std::array branches{check_then(cx, conditional, expected, span),
                            check_branch(cx, conditional.else_block, expected, span)};
  return value_of_branches(cx, branches, expected);
}

TypeId check_if_statement(Context& cx, const ast::If& conditional, Span span) {
  if (!conditional.has_else) return check_without_else(cx, conditional, span, false);
  std::vector branches{check_then(cx, conditional, std::nullopt, span),
                       check_branch(cx, conditional.else_block, std::nullopt, span)};
  if (conditional.form != ast::If::Form::kStatement) return effect_of_branches(cx, std::move(branches), true);
  return branches[0].type == kNeverType && branches[1].type == kNeverType ? kNeverType : kVoidType;
}

TypeId check_match(Context& cx, const ast::Match& match, Span span, std::optional<Expected> expected) {
  const TypeId subject = check_expr(cx, match.subject);
  std::vector<Branch> branches;
  bool is_sound = true;
  for (const ast::Arm& arm : match.arms) {
    const Scope scope(cx);
    Binder binder;
    is_sound = check_alternatives(cx, arm, subject, binder) && is_sound;
    declare_bound(cx, binder);
    if (arm.guard) check_against(cx, arm.guard, kBoolType);
    branches.push_back(check_branch(cx, arm.body, expected, arm.span));
  }
  const TypeId value = expected ? value_of_branches(cx, branches, *expected) : kVoidType;
  const bool is_total = !is_sound || check_coverage(cx, match, span, subject, value != kVoidType);
  return expected ? value : effect_of_branches(cx, std::move(branches), is_total);
}

}  // namespace mic::check
