// Expressions, patterns and types.
#include <algorithm>
#include <array>

#include "support/hash_map.h"
#include "syntax/builder.h"
#include "syntax/errors.h"

namespace mic::syntax {
namespace {

using enum TokenKind;

ast::UnaryOp unary_op(TokenKind kind) {
  using Op = ast::UnaryOp;
  switch (kind) {
    case kMinus: return Op::kNegate;
    case kTilde: return Op::kComplement;
    case kNot: return Op::kNot;
    case kIncrement: return Op::kIncrement;
    case kDecrement: return Op::kDecrement;
    case kAwait: return Op::kAwait;
    case kSpawn: return Op::kSpawn;
    default: return Op::kPlus;
  }
}

// The built-in generic types, whose arguments are counted even where no type is checked.
struct Arity {
  std::string_view type;
  bool (*accepts)(size_t count);
  std::string_view wording;
};
constexpr Arity exactly_one(std::string_view type) {
  return {type, [](size_t count) { return count == 1; }, "1 type argument"};
}
constexpr Arity exactly_two(std::string_view type) {
  return {type, [](size_t count) { return count == 2; }, "2 type arguments"};
}
constexpr std::array kArities{
    exactly_one("Set"),
    exactly_one("Future"),
    exactly_two("Map"),
    exactly_two("Result"),
    exactly_two("result"),
    Arity{"List", [](size_t count) { return count <= 1; }, "1 type argument"},
    Arity{"Array", [](size_t count) { return count == 0 || count == 2; }, "2 arguments, a type and a size"},
    Arity{"Tuple", [](size_t count) { return count >= 1; }, "at least 1 type argument"},
};

}  // namespace

ast::ExprId Builder::literal(const Token* token) {
  switch (token->kind) {
    case kInt: return integer(*token);
    case kByte: return byte(*token);
    case kRegex: return regex(*token);
    case kFloat:
    case kDotNumber: return expr(token->span, ast::FloatLiteral{read_float(feed_.text(*token))});
    case kTrue:
    case kFalse: return expr(token->span, ast::BoolLiteral{token->is(kTrue)});
    case kNone: return expr(token->span, ast::NoneLiteral{});
    case kBytes: return expr(token->span, ast::BytesLiteral{quoted_text(*token, Escapes::kBytes)});
    default: return expr(token->span, ast::StringLiteral{string_value(token)});
  }
}

ast::ExprId Builder::integer(const Token& token) {
  if (const std::optional<ast::IntLiteral> value = read_integer(feed_.text(token))) return expr(token.span, *value);
  diagnostics_.report(token.span, kIntegerTooLarge).help(kLargestInteger);
  return expr(token.span, ast::Invalid{});
}

ast::ExprId Builder::byte(const Token& token) {
  const std::string_view bytes = text_of(quoted_text(token, Escapes::kBytes));
  if (bytes.size() == 1)
    return expr(token.span, ast::IntLiteral{.low = static_cast<uint8_t>(bytes[0]), .is_byte = true});
  diagnostics_.report(token.span, kNotOneByte, bytes.size()).help(kUseByteString);
  return expr(token.span, ast::Invalid{});
}

ast::ExprId Builder::regex(const Token& token) {
  const std::string_view text = feed_.text(token);
  const std::string_view flags = text.substr(text.find_last_of("\"'") + 1);
  has_regex_ = true;
  Token without_flags = token;
  without_flags.span.end -= static_cast<uint32_t>(flags.size());
  return expr(token.span, ast::RegexLiteral{quoted_text(without_flags, Escapes::kNone), intern(flags)});
}

NameId Builder::string_value(const Token* token) {
  return quoted_text(*token, token->is(kRawString) ? Escapes::kNone : Escapes::kText);
}

// A part of an f-string has a brace in place of either quote.
NameId Builder::quoted_text(const Token& token, Escapes escapes) {
  const auto opening = static_cast<uint32_t>(feed_.text(token).find_first_of("\"'}"));
  const Span inside{token.span.begin + opening + 1, token.span.end - 1};
  return intern(read_string(feed_.text(inside), inside.begin, escapes, diagnostics_));
}

ast::FormatSpec Builder::format_spec(const Token* token) {
  ast::FormatSpec spec = read_format_spec(feed_.text(*token).substr(1)).value_or(ast::FormatSpec{});
  spec.span = {token->span.begin + 1, token->span.end};
  if (std::max(spec.width, spec.decimals) > kWidestFormat)
    diagnostics_.report(spec.span, kFormatTooWide, kWidestFormat);
  return spec;
}

ast::ExprId Builder::tuple_index(Span span, ast::ExprId base, const Token* digits) {
  const std::optional<ast::IntLiteral> index = read_integer(feed_.text(*digits).substr(digits->is(kDotNumber) ? 1 : 0));
  const bool fits = index && index->value() < UINT32_MAX;
  return expr(span, ast::TupleIndex{base, fits ? static_cast<uint32_t>(index->low) : UINT32_MAX});
}

ast::ExprId Builder::unary(Span span, const Token* op, ast::ExprId operand) {
  return nested(span, expr(span, ast::Unary{unary_op(op->kind), operand}));
}

ast::BinaryOp Builder::binary_op(const Token* token) const {
  using Op = ast::BinaryOp;
  switch (token->kind) {
    case kEqual: return Op::kEqual;
    case kNot:  // As a parameter's guard.
    case kNotEqual: return Op::kNotEqual;
    case kLess: return Op::kLess;
    case kLessEqual: return Op::kLessEqual;
    case kGreater: return Op::kGreater;
    case kGreaterEqual: return Op::kGreaterEqual;
    case kAnd: return Op::kAnd;
    case kOr: return Op::kOr;
    case kCoalesce: return Op::kCoalesce;
    case kIn: return Op::kIn;
    default: break;
  }
  // The rest also start a compound assignment.
  switch (feed_.text(*token)[0]) {
    case '-': return Op::kSubtract;
    case '*': return Op::kMultiply;
    case '/': return Op::kDivide;
    case '%': return Op::kRemainder;
    case '&': return Op::kBitAnd;
    case '|': return Op::kBitOr;
    case '^': return Op::kBitXor;
    case '<': return Op::kShiftLeft;
    case '>': return Op::kShiftRight;
    default: return Op::kAdd;
  }
}

ast::ExprId Builder::binary(Span span, ast::BinaryOp op, ast::ExprId left, ast::ExprId right) {
  return expr(span, ast::Binary{op, left, right});
}

ast::ExprId Builder::binary(Span span, ast::ExprId left, const Token* op, ast::ExprId right) {
  return binary(span, binary_op(op), left, right);
}

ast::ExprId Builder::range(Span span, ast::ExprId start, const Token* op, ast::ExprId end) {
  return expr(span, ast::Range{start, end, feed_.text(*op).ends_with('=')});
}

ast::ExprId Builder::assign(Span span, ast::ExprId target, const Token* op, ast::ExprId value) {
  const ast::Expr& place = tree_[target];
  const auto* variable = place.as<ast::NameExpr>();
  const bool is_plain_name = variable != nullptr && text_of(variable->name) == feed_.text(place.span);  // Not `A::b`.
  if (is_plain_name || place.is<ast::Member>() || place.is<ast::TupleIndex>() || place.is<ast::Index>()) {
    return expr(span, ast::Assign{op->is(kCompoundAssign), binary_op(op), target, value});
  }
  diagnostics_.report(place.span, kBadAssignTarget).help(kAssignTargets);
  return expr(span, ast::Invalid{});
}

ast::ExprId Builder::postfix_if(Span span, ast::ExprId value, const Token* keyword, ast::ExprId test,
                                ast::ExprId otherwise) {
  const ast::Block then = expr_block(tree_[value].span, value);
  const ast::Block other = otherwise ? expr_block(tree_[otherwise].span, otherwise) : ast::Block{};
  const ast::Condition condition{test, {}, false, keyword->is(kUnless)};
  return expr(span, only(ast::If{condition, then, other, !other.empty(), ast::If::Form::kPostfix}).data());
}

ast::ExprId Builder::prefix_if(Span span, const Token* keyword, ast::ExprId test, ast::Block then,
                               ast::Block otherwise) {
  const ast::Condition condition{test, {}, false, keyword->is(kUnless)};
  return expr(span, only(ast::If{condition, then, otherwise, !otherwise.empty(), ast::If::Form::kPrefix}).data());
}

ast::ExprId Builder::match(Span span, ast::ExprId subject, Run<ast::Arm> arms) {
  const ast::List<ast::Arm> list = finish(arms);
  check_repeated_patterns(list);
  return expr(span, ast::Match{subject, list});
}

std::string Builder::spell(Span span) const {
  std::string spelled;
  for (const Token& token : feed_.tokens_in(span)) (spelled += feed_.text(token)) += ' ';
  return spelled;
}

void Builder::check_repeated_patterns(ast::List<ast::Arm> arms) {
  HashMap<std::string, Span> seen;
  for (const ast::Arm& arm : arms) {
    const std::string guard = arm.guard ? "if " + spell(tree_[arm.guard].span) : "";
    for (const ast::PatternId alternative : arm.alternatives) {
      if (tree_[alternative].is<ast::Invalid>()) continue;
      const Span span = tree_[alternative].span;
      const auto [first, is_new] = seen.emplace(spell(span) + guard, span);
      if (!is_new) diagnostics_.report(span, kDuplicatePattern).note(first->second, kFirstPattern);
    }
  }
}

ast::PatternId Builder::name_pattern(ast::Name name) {
  if (feed_.text(name.span) == "_") return pattern(name.span, ast::WildcardPattern{});
  return pattern(name.span, ast::NamePattern{name.id});
}

ast::PatternId Builder::path_pattern(Span span, Run<ast::Name> path) {
  const ast::List<ast::Name> names = finish(path);
  return names.size() == 1 ? name_pattern(names[0]) : pattern(span, ast::CasePattern{names, {}, false});
}

ast::PatternId Builder::range_pattern(Span span, ast::ExprId low, const Token* op, ast::ExprId high) {
  return pattern(span, ast::RangePattern{low, high, feed_.text(*op).ends_with('=')});
}

ast::TypeId Builder::named_type(Span span, ast::Name module, ast::Name name, ast::List<ast::TypeId> arguments) {
  const auto* arity = std::ranges::find(kArities, feed_.text(name.span), &Arity::type);
  if (!module.id && arity != kArities.end() && !arity->accepts(arguments.size())) {
    diagnostics_.report(span, kTypeArgumentCount, name.id, arity->wording, arguments.size());
    return type(span, ast::Invalid{});
  }
  return type(span, ast::NamedType{module, name, arguments});
}

}  // namespace mic::syntax
