// Which values a match leaves out, and which of its patterns no value reaches.
//
// The patterns form a matrix with a row for each alternative. The values of the first column are split by the cases
// that the rows name, and each part is explored with the rows that it fits.
#include <algorithm>
#include <deque>

#include "check/bodies.h"

namespace mic::check {
namespace {

constexpr size_t kMostWitnesses = 5;
// Deciding coverage is NP-hard, so after this many cells the search gives up.
constexpr int64_t kBudget = 20'000'000;
// The key of the values that cannot be listed.
constexpr uint64_t kUnlisted = UINT64_MAX;

// A pattern, reduced to what matters here. Variants, booleans and tuples are cases; other values are keys.
struct Shape {
  bool is_any = true;
  uint64_t key = 0;
  std::vector<Shape> parts;
};

// Columns are stacks: the first is at the back.
struct Row {
  std::vector<const Shape*> columns;
  uint32_t alternative;
  bool is_guarded;
};
using Witness = std::vector<std::string>;

class Explorer {
 public:
  explicit Explorer(Context& cx) : cx_(cx), program_(cx.program) {}

  Coverage run(ast::List<ast::Arm> arms, TypeId subject) {
    std::deque<Shape> shapes;
    std::vector<Row> rows;
    std::vector<ast::PatternId> patterns;
    for (const ast::Arm& arm : arms) {
      for (const ast::PatternId pattern : arm.alternatives) {
        rows.push_back({{&shapes.emplace_back(shape_of(pattern, subject))},
                        static_cast<uint32_t>(patterns.size()),
                        static_cast<bool>(arm.guard)});
        patterns.push_back(pattern);
      }
    }
    const bool has_catch_all =
        std::ranges::any_of(rows, [](const Row& row) { return fits_all(row) && !row.is_guarded; });
    is_reached_.assign(patterns.size(), false);
    Coverage coverage{.missing = listed(explore(rows, {subject})), .lacks_future_variants = lacks_future_variants_};
    if (budget_ < 0) return {.missing = has_catch_all ? "" : "every value in a way that is simple enough to check"};
    for (size_t i = 0; i < patterns.size(); i++) {
      if (!is_reached_[i]) coverage.unreachable.push_back(patterns[i]);
    }
    return coverage;
  }

 private:
  static bool fits_all(const Row& row) { return std::ranges::all_of(row.columns, &Shape::is_any); }

  static std::string listed(const std::vector<Witness>& witnesses) {
    std::string text;
    for (size_t i = 0; i < std::min(witnesses.size(), kMostWitnesses - 1); i++) {
      text += i == 0 ? "" : i + 1 == witnesses.size() ? " and " : ", ";
      text += witnesses[i][0] == "_" ? "other values" : fmt::format("'{}'", witnesses[i][0]);
    }
    return witnesses.size() >= kMostWitnesses ? text + " and more" : text;
  }

  std::vector<TypeId> parts_of(TypeId type, uint64_t key) {
    if (key >= case_count(type)) return {};
    if (cx_.types[type].kind == TypeKind::kTuple)
      return {cx_.types[type].arguments.begin(), cx_.types[type].arguments.end()};
    const TypeDecl* declaration = declaration_of(program_, type);
    std::vector<TypeId> parts;
    if (declaration == nullptr) return parts;
    for (const TypeId payload : declaration->variants[key].payloads)
      parts.push_back(member_type(program_, type, payload));
    return parts;
  }

  // Zero if there are too many to list.
  size_t case_count(TypeId type) const {
    if (type == kBoolType) return 2;
    if (cx_.types[type].kind == TypeKind::kTuple) return 1;
    const TypeDecl* declaration = declaration_of(program_, type);
    return declaration != nullptr ? declaration->variants.size() : 0;
  }

  Shape compound(uint64_t key, ast::List<ast::PatternId> patterns, TypeId type) {
    if (case_count(type) == 0) return {};
    Shape shape{false, key};
    const std::vector<TypeId> types = parts_of(type, key);
    for (size_t i = 0; i < patterns.size(); i++) shape.parts.push_back(shape_of(patterns[i], types[i]));
    return shape;
  }

  // Equal values have equal keys. Keys start above every case.
  uint64_t key_of(std::string_view kind, Int128 value) {
    constexpr uint64_t kFirstKey = uint64_t{1} << 32U;
    return kFirstKey + keys_.try_emplace(fmt::format("{}{}", kind, value), keys_.size()).first->second;
  }

  uint64_t key_of(ast::PatternId id) {
    const Meaning meaning = program_.pattern_meaning[id];
    if (const auto* reference = std::get_if<ConstantRef>(&meaning)) {
      const std::optional<Int128> value = program_.variables[reference->variable].constant;
      return value ? key_of("integer", *value) : key_of("constant", reference->variable.index);
    }
    if (const auto* literal = cx_.tree[id].as<ast::LiteralPattern>()) {
      const ast::Expr& expr = cx_.tree[literal->value];
      if (expr.is<ast::BoolLiteral>()) return expr.as<ast::BoolLiteral>()->value ? 1 : 0;
      if (expr.is<ast::StringLiteral>()) return key_of("text", expr.as<ast::StringLiteral>()->text.index);
      if (const std::optional<Constant> number = evaluate(cx_, literal->value)) return key_of("integer", number->value);
    }
    return key_of("pattern", id.index);
  }

  Shape shape_of(ast::PatternId id, TypeId type) {
    const ast::Pattern& pattern = cx_.tree[id];
    const Meaning meaning = program_.pattern_meaning[id];
    if (const auto* tuple = pattern.as<ast::TuplePattern>()) return compound(0, tuple->elements, type);
    if (const auto* variant = std::get_if<VariantRef>(&meaning)) {
      const auto* written = pattern.as<ast::CasePattern>();
      return compound(variant->index, written != nullptr ? written->payloads : ast::List<ast::PatternId>{}, type);
    }
    const bool compares = std::holds_alternative<ConstantRef>(meaning);
    if (!compares && (pattern.is<ast::WildcardPattern>() || pattern.is<ast::NamePattern>())) return {};
    const bool is_optional =
        compares && payload_of(program_, program_.variables[std::get<ConstantRef>(meaning).variable].type);
    if (const TypeId payload = payload_of(program_, type); payload && !is_optional)
      return {false, kSomeCase, {shape_of(id, payload)}};
    return {false, key_of(id)};
  }

  std::string spell(TypeId type, uint64_t key, const std::string& parts) const {
    if (key >= case_count(type)) return "_";
    if (type == kBoolType) return key != 0 ? "true" : "false";
    const TypeDecl* declaration = declaration_of(program_, type);
    if (declaration == nullptr) return "(" + parts + ")";
    const std::string qualifier = declaration->known == Known::kNone ? fmt::format("{}.", declaration->name) : "";
    return fmt::format("{}{}{}", qualifier, declaration->variants[key].name, parts.empty() ? "" : "(" + parts + ")");
  }

  // First replaces the case's parts, which are on top of the witness, by the whole.
  void add_witness(std::vector<Witness>& found, Witness witness, TypeId type, uint64_t key) {
    std::string parts;
    for (size_t left = parts_of(type, key).size(); left > 0; left--, witness.pop_back()) {
      parts += (parts.empty() ? "" : ", ") + witness.back();
    }
    witness.push_back(spell(type, key, parts));
    if (found.size() < kMostWitnesses && std::ranges::find(found, witness) == found.end())
      found.push_back(std::move(witness));
  }

  // The rows that fit a case, with its parts in place of their first column.
  std::vector<Row> specialise(const std::vector<Row>& rows, std::span<const uint32_t> chosen, size_t part_count) {
    static const Shape any;
    std::vector<Row> result;
    for (const uint32_t index : chosen) {
      Row& row = result.emplace_back(rows[index]);
      const Shape* first = row.columns.back();
      row.columns.pop_back();
      for (size_t i = part_count; i-- > 0;) row.columns.push_back(first->is_any ? &any : &first->parts[i]);
      budget_ -= static_cast<int64_t>(row.columns.size()) + 1;
    }
    return result;
  }

  // The rows that name each case in their first column, and those that fit any case.
  struct Split {
    std::vector<std::pair<uint64_t, std::vector<uint32_t>>> cases;
    HashMap<uint64_t, size_t> position;
    std::vector<uint32_t> others;
  };

  static Split split(const std::vector<Row>& rows, size_t first) {
    Split result;
    for (auto i = static_cast<uint32_t>(first); i < rows.size(); i++) {
      const Shape& shape = *rows[i].columns.back();
      if (shape.is_any) {
        result.others.push_back(i);

        continue;
      }
      const auto [entry, is_new] = result.position.try_emplace(shape.key, result.cases.size());
      if (is_new) result.cases.emplace_back(shape.key, std::vector<uint32_t>{});
      result.cases[entry->second].second.push_back(i);
    }
    return result;
  }

  // The cases that no row names.
  std::vector<uint64_t> unnamed_cases(TypeId type, const Split& named) {
    const size_t count = case_count(type);
    if (count == 0 || named.cases.empty()) return {kUnlisted};
    std::vector<uint64_t> keys;
    for (uint64_t key = 0; key < count && keys.size() < kMostWitnesses; key++) {
      if (!named.position.contains(key)) keys.push_back(key);
    }
    const bool may_grow =
        has_attribute(cx_, type, "non_exhaustive") && declaration_of(program_, type)->module != cx_.here.module;
    if (keys.empty() && may_grow) keys.push_back(kUnlisted);
    return keys;
  }

  std::vector<Witness> explore(const std::vector<Row>& rows, std::vector<TypeId> types) {
    if (budget_ < 0) return {};
    size_t first = 0;
    for (; first < rows.size() && fits_all(rows[first]); first++) {
      is_reached_[rows[first].alternative] = true;
      if (!rows[first].is_guarded) return {};
    }
    if (first == rows.size()) return {Witness(types.size(), "_")};
    const TypeId type = types.back();
    types.pop_back();
    Split named = split(rows, first);
    std::vector<Witness> found;
    explore_unnamed(rows, named, type, types, found);
    // A guarded row covers nothing, so it has no more to show once it is reached.
    std::erase_if(named.others,
                  [&](uint32_t row) { return rows[row].is_guarded && is_reached_[rows[row].alternative]; });
    for (const auto& [key, own] : named.cases) {
      std::vector<uint32_t> chosen;
      std::ranges::merge(own, named.others, std::back_inserter(chosen));
      const std::vector<TypeId> parts = parts_of(type, key);
      std::vector<TypeId> inner = types;
      inner.insert(inner.end(), parts.rbegin(), parts.rend());
      for (Witness& witness : explore(specialise(rows, chosen, parts.size()), std::move(inner))) {
        add_witness(found, std::move(witness), type, key);
      }
    }
    return found;
  }

  // `rest` has the types of the columns after the first.
  void explore_unnamed(const std::vector<Row>& rows, const Split& named, TypeId type, const std::vector<TypeId>& rest,
                       std::vector<Witness>& found) {
    const std::vector<uint64_t> unnamed = unnamed_cases(type, named);
    if (unnamed.empty()) return;
    for (const Witness& tail : explore(specialise(rows, named.others, 0), rest)) {
      lacks_future_variants_ |= unnamed[0] == kUnlisted && case_count(type) != 0 && !named.cases.empty();
      for (const uint64_t key : unnamed) {
        Witness witness = tail;
        witness.insert(witness.end(), parts_of(type, key).size(), "_");
        add_witness(found, std::move(witness), type, key);
      }
    }
  }

  Context& cx_;
  Program& program_;
  HashMap<std::string, uint64_t> keys_;
  std::vector<bool> is_reached_;
  int64_t budget_ = kBudget;
  bool lacks_future_variants_ = false;
};

}  // namespace

Coverage coverage_of(Context& cx, ast::List<ast::Arm> arms, TypeId subject) { return Explorer(cx).run(arms, subject); }

}  // namespace mic::check
