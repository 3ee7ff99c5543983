// The tree as text: a form `(head part ...)` for each node, and a line for each statement, arm and variant.
#include <fmt/format.h>

#include <algorithm>

#include "support/utf8.h"
#include "syntax/parse.h"

namespace mic::syntax {
namespace {

using namespace ast;

// A part that is printed only if it is there: `(label value)`.
template <class Value>
struct Labelled {
  std::string_view label;
  Value value;
};
template <class Value>
Labelled(std::string_view, Value) -> Labelled<Value>;

// Parts on lines of their own.
template <class Item>
struct Lines {
  List<Item> items;
};
template <class Item>
Lines(List<Item>) -> Lines<Item>;

std::string_view word_if(bool is_set, std::string_view word) { return is_set ? word : ""; }

template <class Enum>
std::string_view word_for(Enum value, std::initializer_list<std::string_view> words) {
  return words.begin()[static_cast<size_t>(value)];
}

std::string_view word_for(Bound bound) { return word_for(bound, {"", "is", "extends", "implements", "includes"}); }
std::string_view word_for(Visibility value) { return word_for(value, {"", "public", "protected", "private"}); }

std::string quoted(NameId text) { return json_string(text_of(text)); }

class Printer {
 public:
  explicit Printer(const Tree& tree) : tree_(tree) {}

  std::string run(const Module& module) && {
    for (const StmtId statement : module.statements) {
      print(statement);
      text_ += '\n';
    }
    return std::move(text_);
  }

 private:
  template <class... Parts>
  void form(std::string_view head, const Parts&... parts) {
    print("(");
    text_ += head;
    (print(parts), ...);
    text_ += ')';
  }

  void print(std::string_view word) {
    if (word.empty()) return;
    if (!text_.empty() && text_.back() != '\n' && text_.back() != ' ' && text_.back() != '(') text_ += ' ';
    text_ += word;
  }
  void print(NameId name) { print(text_of(name)); }
  void print(const Name& name) { print(name.id); }
  void print(FunctionId id) { print(tree_[id]); }

  template <class Tag>
  void print(Id<Tag> node) {
    if (node) std::visit([&](const auto& kind) { print(kind); }, tree_[node].kind);
  }

  template <class Item>
  void print(List<Item> items) {
    for (const Item& item : items) print(item);
  }

  template <class Item>
  void print(const Lines<Item>& lines) {
    depth_++;
    for (const Item& item : lines.items) {
      // A long chain of `else if` must not give quadratic output.
      (text_ += '\n').append(size_t{2} * std::min(depth_, kDeepestIndent), ' ');
      print(item);
    }
    depth_--;
  }

  template <class Item>
  static bool is_present(List<Item> items) {
    return !items.empty();
  }
  template <class Tag>
  static bool is_present(Id<Tag> id) {
    return static_cast<bool>(id);
  }

  template <class Value>
  void print(const Labelled<Value>& part) {
    if (is_present(part.value)) form(part.label, part.value);
  }

  void print(const Invalid& /*node*/) { print("<error>"); }

  // Types

  void print(const NamedType& type) {
    const std::string name =
        fmt::format("{}{}{}", type.module.id, word_if(is_present(type.module.id), "::"), type.name.id);
    if (type.arguments.empty()) return print(name);
    form(name, type.arguments);
  }
  void print(const OptionalType& type) { form("optional", type.payload); }
  void print(const ListType& type) { form("list", type.element); }
  void print(const ArrayType& type) { form("array", type.element, type.size); }
  void print(const SetType& type) { form("set", type.element); }
  void print(const MapType& type) { form("map", type.key, type.value); }
  void print(const TupleType& type) { form("tuple", type.elements); }
  void print(const SizeArgument& type) { form("size", type.value); }
  void print(const Generic& generic) { form("generic", generic.name, word_for(generic.bound), generic.type); }
  void print(const FunctionTypeParameter& parameter) { form("param", parameter.name, parameter.type); }
  void print(const FunctionType& type) { form("fn", type.generics, type.parameters, Labelled{"result", type.result}); }

  // Patterns

  void print(const WildcardPattern& /*pattern*/) { print("_"); }
  void print(const NamePattern& pattern) { print(pattern.name); }
  void print(const LiteralPattern& pattern) { print(pattern.value); }
  void print(const RangePattern& pattern) { print(Range{pattern.low, pattern.high, pattern.inclusive}); }
  void print(const TuplePattern& pattern) { form("tuple", pattern.elements); }
  void print(const CasePattern& pattern) {
    if (!pattern.has_parentheses) return print(dotted(pattern.path));
    form(dotted(pattern.path), pattern.payloads);
  }

  static std::string dotted(List<Name> path) {
    std::string text;
    for (const Name& name : path) (text += word_if(!text.empty(), ".")) += text_of(name.id);
    return text;
  }

  // Expressions

  void print(const IntLiteral& literal) { print(fmt::format("{}{}", literal.value(), word_if(literal.is_byte, "u8"))); }
  void print(const FloatLiteral& literal) { print(fmt::format("{:#}", literal.value)); }
  void print(const BoolLiteral& literal) { print(literal.value ? "true" : "false"); }
  void print(const NoneLiteral& /*literal*/) { print("None"); }
  void print(const StringLiteral& literal) { print(quoted(literal.text)); }
  void print(const BytesLiteral& literal) {
    std::string digits;
    for (const char byte : text_of(literal.bytes)) digits += fmt::format("{:02X}", static_cast<uint8_t>(byte));
    form("bytes", digits);
  }
  void print(const RegexLiteral& literal) { form("regex", quoted(literal.pattern), literal.flags); }
  void print(const FormatSpec& spec) {
    if (!spec.span) return;
    const auto letter = [](const char& code) { return std::string_view(&code, code != 0 ? 1 : 0); };
    form("spec", Labelled{"fill", spec.fill}, letter(spec.align), word_if(spec.plus, "+"), word_if(spec.zero, "zero"),
         spec.width > 0 ? std::to_string(spec.width) : "", spec.decimals >= 0 ? fmt::format(".{}", spec.decimals) : "",
         letter(spec.style));
  }
  void print(const Hole& hole) {
    print(hole.value);
    print(hole.spec);
    print(quoted(hole.text_after));
  }
  void print(const FormatString& format) { form("format", quoted(format.head), format.holes); }
  void print(const NameExpr& expr) { print(expr.name); }
  void print(const Super& /*expr*/) { print("super"); }
  void print(const TupleLiteral& expr) { form("tuple", expr.elements); }
  void print(const ArrayLiteral& expr) { form("array", expr.elements); }
  void print(const RepeatLiteral& expr) { form("repeat", expr.value, expr.count); }
  void print(const SetLiteral& expr) { form("set", expr.elements); }
  void print(const MapEntry& entry) { form(":", entry.key, entry.value); }
  void print(const MapLiteral& expr) { form("map", expr.entries); }
  void print(const Member& expr) { form(".", expr.base, expr.name); }
  void print(const TupleIndex& expr) { form(".", expr.base, std::to_string(expr.index)); }
  void print(const Index& expr) { form("index", expr.base, expr.index); }
  void print(const Argument& argument) {
    if (!argument.label.id) return print(argument.value);
    form(":", argument.label, argument.value);
  }
  void print(const Call& expr) { form("call", expr.callee, expr.arguments); }
  void print(const Instantiate& expr) { form("instantiate", expr.base, expr.arguments); }
  void print(const Cast& expr) { form("as", expr.value, expr.type); }
  void print(const Unary& expr) { form(ast::spelling(expr.op), expr.operand); }
  void print(const Binary& expr) { form(ast::spelling(expr.op), expr.left, expr.right); }
  void print(const Range& expr) {
    form(expr.inclusive ? "..=" : "..", word_if(!expr.start, "_"), expr.start, expr.end, word_if(!expr.end, "_"));
  }
  void print(const Assign& expr) {
    form(fmt::format("{}=", word_if(expr.is_compound, ast::spelling(expr.op))), expr.target, expr.value);
  }
  void print(const Try& expr) { form("?", expr.value); }
  void print(const Lambda& expr) { print(expr.function); }
  void print(const Condition& condition) {
    if (!condition.pattern) return print(condition.test);
    form(condition.is_mutable ? "var" : "let", condition.pattern, condition.test);
  }
  void print(const If* expr) { print(*expr); }
  void print(const If& expr) {
    form(expr.condition.is_negated ? "unless" : "if", word_for(expr.form, {"", "prefix", "postfix"}), expr.condition,
         Lines{expr.then_block}, word_if(expr.has_else, "else"), Lines{expr.else_block});
  }
  void print(const Arm& arm) { form("arm", arm.alternatives, Labelled{"guard", arm.guard}, Lines{arm.body}); }
  void print(const Match& expr) { form("match", expr.subject, Lines{expr.arms}); }

  // Declarations

  void print(const Attribute& attribute) {
    form("@", attribute.name, attribute.argument ? quoted(attribute.argument) : "");
  }
  void print(const Parameter& parameter) {
    form("param", parameter.name, word_if(parameter.is_out, "out"), word_for(parameter.residency, {"", "gpu", "host"}),
         parameter.type, Labelled{"guard", parameter.guard}, Labelled{"default", parameter.default_value});
  }
  void print(const Function& function) {
    form("fn", function.name, function.attributes, word_for(function.visibility),
         word_for(function.linkage, {"", "runtime", "gpu-runtime", "intrinsic"}), word_if(function.is_static, "static"),
         word_if(function.is_abstract, "abstract"), word_if(function.is_async, "async"),
         word_if(function.is_gpu, "gpu"), word_if(function.is_parallel, "parallel"),
         word_if(function.is_broken, "broken"), function.generics, function.parameters,
         Labelled{"result", function.result}, word_if(!function.has_body, "bodiless"), Lines{function.body});
  }
  void print(const FunctionDecl& declaration) { print(declaration.function); }
  void print(const Binding& binding) { form("bind", binding.pattern, Labelled{"type", binding.type}, binding.value); }
  void print(const Variables& variables) {
    form(word_for(variables.keyword, {"let", "var", "const", "field", "shared"}), word_for(variables.visibility),
         word_if(variables.is_gpu, "gpu"), variables.bindings, word_if(variables.has_else, "else"),
         Lines{variables.else_block});
  }
  void print(const Alias& alias) { form("alias", alias.name, alias.generics, word_for(alias.bound), alias.type); }
  void print(const Aliases& aliases) { form("type", word_for(aliases.visibility), aliases.items); }
  void print(const Variant& variant) {
    form("variant", variant.name, variant.payloads, Labelled{"number", variant.number});
  }
  void print(const TypeDecl* type) {
    form(word_for(type->keyword, {"struct", "enum", "class", "trait"}), type->name, type->attributes,
         word_for(type->visibility), word_if(type->is_abstract, "abstract"),
         word_if(type->has_must_use_keyword, "must_use"), word_if(type->is_broken, "broken"), type->generics,
         Labelled{"extends", type->extends}, Labelled{"implements", type->implements}, Lines{type->variants},
         Lines{type->members});
  }
  void print(const ImportItem& item) { form("item", item.name, Labelled{"as", item.alias.id}); }
  void print(const Use& use) {
    form("use", dotted(use.path), word_if(use.has_star, "*"), use.items, Labelled{"as", use.alias.id});
  }

  // Statements

  void print(const ExprStmt& stmt) { print(stmt.value); }
  void print(const NestedBlock& stmt) { form("block", Lines{stmt.body}); }
  void print(const While& loop) {
    const std::string_view keyword = loop.condition.is_negated ? "until" : "while";
    form(loop.condition.test ? keyword : "forever", word_if(loop.tests_after, "after"), loop.condition,
         Lines{loop.body});
  }
  void print(const LoopVariable& variable) {
    if (variable.pattern) print(Binding{variable.pattern, variable.type, {}});
  }
  void print(const For& loop) { form("for", loop.variables, loop.iterable, Lines{loop.body}); }
  void print(const Forall& loop) {
    form("forall", word_if(loop.is_gpu, "gpu"), loop.variables, loop.iterables, Lines{loop.body});
  }
  void print(const GpuFrame& frame) { form("gpu-frame", frame.variable, frame.iterable, Lines{frame.body}); }
  void print(const Return& stmt) { form("return", stmt.value); }
  void print(const Break& /*stmt*/) { form("break"); }
  void print(const Continue& /*stmt*/) { form("continue"); }

  static constexpr unsigned kDeepestIndent = 40;

  const Tree& tree_;
  std::string text_;
  unsigned depth_ = 0;
};

}  // namespace

std::string print_module(const ast::Tree& tree, const ast::Module& module) { return Printer(tree).run(module); }

}  // namespace mic::syntax
