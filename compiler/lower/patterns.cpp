// Patterns, and `match` as a decision tree.
//
// The tree switches on a part of the subject wherever that sends each arm one way only. Elsewhere it tests the first
// arm whole and goes on with the rest, so no arm is duplicated and none needs a `goto`.
#include <map>

#include "lower/lowerer.h"

namespace mic::lower {
namespace {

template <class Ref>
std::optional<Ref> meaning_as(const check::Program& checked, ast::PatternId pattern) {
  const check::Meaning meaning = checked.pattern_meaning[pattern];
  const auto* found = std::get_if<Ref>(&meaning);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::optional<uint32_t> case_of(const check::Program& checked, ast::PatternId pattern) {
  if (const auto variant = meaning_as<check::VariantRef>(checked, pattern)) return variant->index;
  const auto* literal = checked.tree[pattern].as<ast::LiteralPattern>();
  if (literal != nullptr && checked.tree[literal->value].is<ast::NoneLiteral>()) return check::kNoneCase;
  return std::nullopt;
}

bool has_head_test(const check::Program& checked, ast::PatternId pattern) {
  const ast::Pattern& node = checked.tree[pattern];
  if (node.is<ast::NamePattern>()) return meaning_as<check::ConstantRef>(checked, pattern) || case_of(checked, pattern);
  return !node.is<ast::WildcardPattern>() && !node.is<ast::TuplePattern>();
}

}  // namespace

void Lowerer::lower_match(const ast::Match& match, Sink sink) {
  const auto is_splittable = [&](const ast::Arm& arm) {
    return std::ranges::all_of(arm.alternatives, [&](ast::PatternId pattern) {
      return tree_[pattern].is<ast::TuplePattern>() || tree_[pattern].is<ast::WildcardPattern>();
    });
  };
  const check::TypeDecl* declared = check::declaration_of(checked_, type_of(match.subject));
  Matching matching{
      .is_exhaustive = declared != nullptr && !declared->variants.empty(), .sink = sink, .span = build_.span};
  const auto* tuple = tree_[match.subject].as<ast::TupleLiteral>();
  matching.is_split = tuple != nullptr && std::ranges::all_of(match.arms, is_splittable);
  for (const ast::ExprId subject : matching.is_split ? tuple->elements : std::span(&match.subject, 1)) {
    matching.subjects.push_back({lower_expr(subject)});
  }
  std::vector<Row> rows;
  for (const ast::Arm& arm : match.arms) {
    Row& row = rows.emplace_back(Row{&arm, {}});
    for (const ast::PatternId pattern : arm.alternatives) {
      std::vector<Test>& tests = row.alternatives.emplace_back();
      for (const Test& part : subject_parts(pattern, matching)) collect_tests(part, tests);
    }
    if (row.always_fits()) break;
  }
  lower_rows(rows, matching);
}

void Lowerer::lower_rows(std::span<const Row> rows, const Matching& matching) {
  if (rows.empty()) {
    build_.span = matching.span;
    if (matching.sink.kind != Sink::Kind::kDiscard) panic("no arm of this match fits");
    return;
  }
  const Row& first = rows[0];
  if (first.always_fits() || (rows.size() == 1 && matching.is_exhaustive && !first.arm->guard)) {
    return lower_arm(*first.arm, matching);
  }
  if (switch_on_rows(rows, matching)) return;
  build_.if_else(
      row_fits(first, matching), [&] { lower_arm(*first.arm, matching); },
      [&] { lower_rows(rows.subspan(1), matching); });
}

bool Lowerer::switch_on_rows(std::span<const Row> rows, const Matching& matching) {
  if (rows[0].alternatives[0].empty()) return false;
  const Place subject = rows[0].alternatives[0][0].place;
  const TypeId type = build_.type_of(subject);
  std::vector<std::vector<Row>> groups;
  mir::Cases cases;
  std::map<Int128, size_t> group_of;
  const auto tests_subject = [&](const std::vector<Test>& tests) {
    return !tests.empty() && tests[0].place == subject && switch_label(tests[0]);
  };
  size_t sorted = 0;
  for (; sorted < rows.size() && std::ranges::all_of(rows[sorted].alternatives, tests_subject); sorted++) {
    Row row = rows[sorted];
    const auto known_group = group_of.find(*switch_label(row.alternatives[0][0]));
    const size_t group = known_group != group_of.end() ? known_group->second : groups.size();
    groups.resize(std::max(groups.size(), group + 1));
    cases.resize(groups.size());
    for (std::vector<Test>& tests : row.alternatives) {
      const Int128 label = *switch_label(tests[0]);
      if (const auto [entry, is_new] = group_of.emplace(label, group); is_new) {
        cases[group].labels.push_back(check::is_integer(type) ? program_.integer(type, label).index
                                                              : static_cast<uint32_t>(label));
      } else if (entry->second != group) {
        return false;
      }
      tests.erase(tests.begin());
    }
    // Where several labels lead to one group, its rows could no longer tell them apart.
    const bool is_alone = groups[group].empty() && std::ranges::all_of(row.alternatives, &std::vector<Test>::empty);
    if (cases[group].labels.size() > 1 && !is_alone) return false;
    groups[group].push_back(std::move(row));
  }
  const std::span<const Row> rest = rows.subspan(sorted);
  const auto is_total = [](const std::vector<Row>& group) { return std::ranges::any_of(group, &Row::always_fits); };
  if (groups.size() < 2 || (!rest.empty() && !std::ranges::all_of(groups, is_total))) return false;

  const bool covers_all =
      !check::is_integer(type) && group_of.size() == check::declaration_of(checked_, type)->variants.size();
  if (!covers_all && (!rest.empty() || !matching.is_exhaustive)) cases.emplace_back();
  build_.choose(build_.read(subject), std::move(cases),
                [&](size_t at) { lower_rows(at < groups.size() ? groups[at] : rest, matching); });
  return true;
}

std::optional<Int128> Lowerer::switch_label(const Test& test) {
  if (const std::optional<uint32_t> variant = case_of(checked_, test.pattern)) return *variant;
  const TypeId type = build_.type_of(test.place);
  if (!check::is_integer(type) || check::bit_width(type) > 64) return std::nullopt;
  mir::ConstantId value;
  if (const auto* literal = tree_[test.pattern].as<ast::LiteralPattern>()) {
    value = bodies_.static_value(literal->value, checked_.type_of[literal->value]);
  } else if (const auto constant = meaning_as<check::ConstantRef>(checked_, test.pattern)) {
    value = bodies_.static_value(constant->variable);
  }
  if (!value || program_.constants[value].integer != check::wrap_to(type, program_.constants[value].integer)) return {};
  return program_.constants[value].integer;
}

Operand Lowerer::row_fits(const Row& row, const Matching& matching) {
  build_.span = open_defaults_.empty() ? row.arm->span : build_.span;
  Operand any = fits(row.alternatives[0]);
  for (const std::vector<Test>& tests : std::span(row.alternatives).subspan(1)) {
    any = build_.either(any, [&] { return fits(tests); });
  }
  if (!row.arm->guard) return any;
  const auto guard = [&] {
    bind_arm(*row.arm, matching, true);
    return in_temporary_scope(row.arm->guard);
  };
  return any.constant() ? guard() : Operand(build_.both(any, guard));
}

void Lowerer::lower_arm(const ast::Arm& arm, const Matching& matching) {
  in_scope([&] {
    bind_arm(arm, matching, false);
    lower_block(arm.body, matching.sink);
  });
}

void Lowerer::bind_arm(const ast::Arm& arm, const Matching& matching, bool is_for_guard) {
  const auto names_in = [&](ast::PatternId pattern) {
    std::vector<Test> names;
    for (const Test& part : subject_parts(pattern, matching)) collect_names(part, names);
    return names;
  };
  const std::vector<Test> names = names_in(arm.alternatives[0]);
  if (names.empty()) return;
  // A guard has its own copies, which need no names in C.
  for (const Test& name : names) {
    const check::VariableId variable = bound_by(name.pattern);
    const check::Variable& declared = checked_.variables[variable];
    roots_[variable] = is_for_guard ? Operand(build_.temporary(here(declared.type), declared.name)) : declare(variable);
  }
  const auto bind_from = [&](const auto& self, std::span<const ast::PatternId> alternatives) -> void {
    const auto take = [&] {
      for (const Test& name : names_in(alternatives[0]))
        initialise(roots_[bound_by(name.pattern)], build_.read(name.place));
    };
    if (alternatives.size() == 1) return take();
    std::vector<Test> tests;
    for (const Test& part : subject_parts(alternatives[0], matching)) collect_tests(part, tests);
    build_.if_else(fits(tests), take, [&] { self(self, alternatives.subspan(1)); });
  };
  bind_from(bind_from, arm.alternatives);
  for (const Test& name : is_for_guard ? std::span<const Test>() : names) hold(roots_[bound_by(name.pattern)]);
}

std::vector<Lowerer::Test> Lowerer::subject_parts(ast::PatternId pattern, const Matching& matching) const {
  if (!matching.is_split) return {{matching.subjects[0], pattern}};
  std::vector<Test> parts;
  if (const auto* tuple = tree_[pattern].as<ast::TuplePattern>()) {
    for (const ast::PatternId element : tuple->elements) parts.push_back({matching.subjects[parts.size()], element});
  }
  return parts;
}

std::vector<Lowerer::Test> Lowerer::parts_of(const Test& test) {
  const TypeId type = build_.type_of(test.place);
  std::vector<Test> parts;
  // No value has such a type, so nothing is ever read from it.
  const bool is_unknown = type <= check::kNeverType;
  const auto add = [&](ast::PatternId pattern, const auto& step) {
    parts.push_back({is_unknown ? test.place : test.place.then(step(static_cast<uint32_t>(parts.size()))), pattern});
  };
  if (const auto* tuple = tree_[test.pattern].as<ast::TuplePattern>()) {
    for (const ast::PatternId element : tuple->elements) {
      add(element, [&](uint32_t at) { return mir::field_step(argument_of(type, at), at); });
    }
  } else if (const auto* variant = tree_[test.pattern].as<ast::CasePattern>()) {
    for (const ast::PatternId payload : variant->payloads) {
      add(payload,
          [&](uint32_t at) { return mir::payload_step(checked_, type, *case_of(checked_, test.pattern), at); });
    }
  }
  return parts;
}

void Lowerer::collect_tests(const Test& test, std::vector<Test>& tests) {
  if (build_.type_of(test.place) <= check::kNeverType) return;
  if (has_head_test(checked_, test.pattern)) tests.push_back(test);
  for (const Test& part : parts_of(test)) collect_tests(part, tests);
}

void Lowerer::collect_names(const Test& test, std::vector<Test>& names) {
  if (bound_by(test.pattern)) names.push_back(test);
  for (const Test& part : parts_of(test)) collect_names(part, names);
}

VariableId Lowerer::bound_by(ast::PatternId pattern) const {
  const auto name = meaning_as<check::VariableRef>(checked_, pattern);
  return name ? name->variable : VariableId{};
}

Operand Lowerer::fits(std::span<const Test> tests) {
  if (tests.empty()) return program_.boolean(true);
  Operand all = head_fits(tests[0]);
  for (const Test& test : tests.subspan(1)) all = build_.both(all, [&] { return head_fits(test); });
  return all;
}

Operand Lowerer::head_fits(const Test& test) {
  if (const std::optional<uint32_t> variant = case_of(checked_, test.pattern))
    return build_.is_case(test.place, *variant);
  const TypeId type = build_.type_of(test.place);
  const auto* literal = tree_[test.pattern].as<ast::LiteralPattern>();
  const bool is_regex = literal != nullptr && tree_[literal->value].is<ast::RegexLiteral>();
  if (known(type) == Known::kOption && !meaning_as<check::ConstantRef>(checked_, test.pattern)) {
    const Test inner{test.place.then(mir::payload_step(checked_, type, check::kSomeCase)), test.pattern};
    return build_.both(build_.is_case(test.place, check::kSomeCase), [&] { return head_fits(inner); });
  }
  const auto compare = [&](ast::BinaryOp op, Operand value) {
    return build_.compare(op, build_.read(test.place), value);
  };
  if (const auto* range = tree_[test.pattern].as<ast::RangePattern>()) {
    const ast::BinaryOp below = range->inclusive ? ast::BinaryOp::kLessEqual : ast::BinaryOp::kLess;
    return build_.both(compare(ast::BinaryOp::kGreaterEqual, lower_expr(range->low)),
                       [&] { return compare(below, lower_expr(range->high)); });
  }
  if (literal == nullptr) {
    return compare(ast::BinaryOp::kEqual,
                   build_.read({root_of(meaning_as<check::ConstantRef>(checked_, test.pattern)->variable)}));
  }
  const Operand value =
      is_regex ? lower_regex(*tree_[literal->value].as<ast::RegexLiteral>()) : lower_expr(literal->value);
  if (!is_regex) return compare(ast::BinaryOp::kEqual, value);
  return build_.call_method(check::kBoolType, build_.type_of(value), "matches", {value, build_.read(test.place)});
}

void Lowerer::bind(const Test& test) {
  std::vector<Test> names;
  collect_names(test, names);
  for (const Test& name : names) bind_value(name.pattern, build_.read(name.place));
}

void Lowerer::bind_value(ast::PatternId pattern, Operand value) {
  const VariableId variable = bound_by(pattern);
  if (!variable) return bind({{value}, pattern});
  const Operand root = declare(variable);
  initialise(root, value);
  hold(root);
}

}  // namespace mic::lower
