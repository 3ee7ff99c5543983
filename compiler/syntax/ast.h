// The syntax tree. Nodes hold ids, spans and arena lists only, and never change once built.
// One tree holds every module, so an id is enough to index the checker's tables.
#pragma once

#include <cstddef>
#include <span>
#include <variant>

#include "support/arena.h"
#include "support/names.h"
#include "support/source.h"

namespace mic::ast {

using ExprId = Id<struct ExprTag>;
using StmtId = Id<struct StmtTag>;
using TypeId = Id<struct TypeTag>;
using PatternId = Id<struct PatternTag>;
using FunctionId = Id<struct FunctionTag>;

template <class Item>
using List = std::span<const Item>;
using Block = List<StmtId>;

struct Name {
  NameId id;
  Span span;
};

// What a syntax error left behind. It has been reported.
struct Invalid {};

template <class... Kinds>
struct Node {
  Span span;
  std::variant<Invalid, Kinds...> kind;

  // A large alternative is held by pointer into the arena, to keep every node small.
  template <class Kind>
  const Kind* as() const {
    if constexpr ((std::is_same_v<Kinds, const Kind*> || ...)) {
      const Kind* const* held = std::get_if<const Kind*>(&kind);
      return held != nullptr ? *held : nullptr;
    } else {
      return std::get_if<Kind>(&kind);
    }
  }
  template <class Kind>
  bool is() const {
    return as<Kind>() != nullptr;
  }
};

// Types

struct NamedType {  // Primitives too.
  Name module;      // `G` of `G::Span`, or nothing.
  Name name;
  List<TypeId> arguments;
};
struct OptionalType {
  TypeId payload;
};
struct ListType {
  TypeId element;
};
struct ArrayType {
  TypeId element;
  ExprId size;
};
struct SetType {
  TypeId element;
};
struct MapType {
  TypeId key;
  TypeId value;
};
struct TupleType {
  List<TypeId> elements;
};
// A type argument that can only be a value. A bare name is a NamedType.
struct SizeArgument {
  ExprId value;
};

enum class Bound : uint8_t { kNone, kIs, kExtends, kImplements, kIncludes };
struct Generic {
  Name name;
  Bound bound = Bound::kNone;
  TypeId type;
};
struct FunctionTypeParameter {
  Name name;
  TypeId type;
};
struct FunctionType {
  List<Generic> generics;
  List<FunctionTypeParameter> parameters;
  TypeId result;
};

using Type =
    Node<NamedType, OptionalType, ListType, ArrayType, SetType, MapType, TupleType, SizeArgument, FunctionType>;

// Patterns

struct WildcardPattern {};  // `_` or `default`
// Binds, unless it names a constant.
struct NamePattern {
  NameId name;
};
// A literal or a negated one; `None` and regexes too.
struct LiteralPattern {
  ExprId value;
};
struct RangePattern {
  ExprId low;
  ExprId high;
  bool inclusive = false;
};
struct TuplePattern {
  List<PatternId> elements;
};
struct CasePattern {  // `Some(p)`, `Step.Stop`, `G.Step.Go(p)`
  List<Name> path;
  List<PatternId> payloads;
  bool has_parentheses = false;
};

using Pattern = Node<WildcardPattern, NamePattern, LiteralPattern, RangePattern, TuplePattern, CasePattern>;

// Expressions. Parentheses leave no node.

enum class UnaryOp : uint8_t { kNegate, kPlus, kComplement, kNot, kIncrement, kDecrement, kAwait, kSpawn };
enum class BinaryOp : uint8_t {
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kRemainder,
  kBitAnd,
  kBitOr,
  kBitXor,
  kShiftLeft,
  kShiftRight,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kAnd,
  kOr,
  kCoalesce,
  kIn,
  kNotIn,
};
std::string_view spelling(UnaryOp op);
std::string_view spelling(BinaryOp op);

struct IntLiteral {
  uint64_t low = 0;  // As written, with no sign: up to 2^127 - 1.
  uint64_t high = 0;
  uint8_t radix = 10;
  bool is_byte = false;  // b'A'
  Uint128 value() const { return Uint128{high} << 64U | low; }
};
struct FloatLiteral {
  double value;
};
struct BoolLiteral {
  bool value;
};
struct NoneLiteral {};
// Decoded; an f-string without holes too.
struct StringLiteral {
  NameId text;
};
// b"GET\xFF"
struct BytesLiteral {
  NameId bytes;
};
struct RegexLiteral {
  NameId pattern;
  NameId flags;
};

struct FormatSpec {
  NameId fill;     // One code point, or nothing.
  char align = 0;  // '<', '>', '^' or 0
  char style = 0;  // 'x', 'X', 'b', 'o', 'e' or 0
  bool plus = false;
  bool zero = false;
  int32_t width = 0;
  int32_t decimals = -1;
  Span span;  // Nowhere if the hole has no specifier.
};
struct Hole {
  ExprId value;
  FormatSpec spec;
  NameId text_after;
};
struct FormatString {
  NameId head;
  List<Hole> holes;
};

// `self`, `pass`, `frame` and primitives' names too; `A::b` is `b`.
struct NameExpr {
  NameId name;
};
struct Super {};
struct TupleLiteral {
  List<ExprId> elements;
};
struct ArrayLiteral {
  List<ExprId> elements;
};
// [0; 64]
struct RepeatLiteral {
  ExprId value;
  ExprId count;
};
struct SetLiteral {
  List<ExprId> elements;
};
struct MapEntry {
  ExprId key;
  ExprId value;
};
struct MapLiteral {
  List<MapEntry> entries;
};
struct Member {
  ExprId base;
  Name name;
};
struct TupleIndex {
  ExprId base;
  uint32_t index;
};
struct Index {
  ExprId base;
  ExprId index;
};
struct Argument {
  Name label;
  ExprId value;
};
struct Call {
  ExprId callee;
  List<Argument> arguments;
};
// base<A, B>
struct Instantiate {
  ExprId base;
  List<TypeId> arguments;
};
struct Cast {
  ExprId value;
  TypeId type;
};
struct Unary {
  UnaryOp op;
  ExprId operand;
};
struct Binary {
  BinaryOp op;
  ExprId left;
  ExprId right;
};
// Only an index may lack an end.
struct Range {
  ExprId start;
  ExprId end;
  bool inclusive = false;
};
struct Assign {
  bool is_compound = false;
  BinaryOp op = BinaryOp::kAdd;
  ExprId target;
  ExprId value;
};
// e?
struct Try {
  ExprId value;
};
struct Lambda {
  FunctionId function;
};

struct Condition {
  ExprId test;
  PatternId pattern;        // Of `let P = test` or `var P = test`, or nothing.
  bool is_mutable = false;  // `var`
  bool is_negated = false;  // `unless`, `until`
};

// Every conditional: the statement, the prefix and the postfix form. An inline branch is a block of one statement,
// and `else if` is an else block holding one If.
struct If {
  enum class Form : uint8_t { kStatement, kPrefix, kPostfix };
  Condition condition;
  Block then_block;
  Block else_block;
  bool has_else = false;
  Form form = Form::kStatement;
};

struct Arm {
  List<PatternId> alternatives;
  ExprId guard;
  Block body;
  Span span;
};
struct Match {
  ExprId subject;
  List<Arm> arms;
};

using Expr =
    Node<IntLiteral, FloatLiteral, BoolLiteral, NoneLiteral, StringLiteral, BytesLiteral, RegexLiteral, FormatString,
         NameExpr, Super, TupleLiteral, ArrayLiteral, RepeatLiteral, SetLiteral, MapLiteral, Member, TupleIndex, Index,
         Call, Instantiate, Cast, Unary, Binary, Range, Assign, Try, Lambda, const If*, Match>;

// Declarations

enum class Visibility : uint8_t { kDefault, kPublic, kProtected, kPrivate };
enum class Residency : uint8_t { kAny, kGpu, kHost };

struct Attribute {
  Name name;
  NameId argument;
  Span span;
};

struct Parameter {
  Name name;
  TypeId type;  // Nothing for a bare `self`.
  bool is_out = false;
  Residency residency = Residency::kAny;
  ExprId guard;  // The whole comparison, with a NameExpr for the parameter on its left.
  ExprId default_value;
};

struct Function {
  enum class Linkage : uint8_t { kMiri, kRuntime, kGpuRuntime, kIntrinsic };
  Name name;  // Nothing for a lambda.
  Span span;
  List<Attribute> attributes;
  List<Generic> generics;
  List<Parameter> parameters;
  TypeId result;
  Block body;
  bool has_body = false;  // A `:` or a block follows the header.
  bool is_static = false;
  bool is_abstract = false;
  bool is_async = false;
  bool is_gpu = false;
  bool is_parallel = false;
  bool is_broken = false;  // A syntax error took its signature and body, so any use of it may be right.
  Visibility visibility = Visibility::kDefault;
  Linkage linkage = Linkage::kMiri;
};

struct FunctionDecl {
  FunctionId function;
};

// The pattern is a name, `_`, or a tuple; in `let P = e else` it is any pattern.
struct Binding {
  PatternId pattern;
  TypeId type;
  ExprId value;
};
struct Variables {
  enum class Keyword : uint8_t { kLet, kVar, kConst, kBare, kShared };  // kBare: `size int`, as fields are written.
  Keyword keyword = Keyword::kLet;
  Visibility visibility = Visibility::kDefault;
  bool is_gpu = false;
  bool has_else = false;
  List<Binding> bindings;
  Block else_block;
};

struct Alias {
  Name name;
  List<Generic> generics;
  Bound bound = Bound::kNone;
  TypeId type;
};
struct Aliases {
  Visibility visibility = Visibility::kDefault;
  List<Alias> items;
};

struct Variant {
  Name name;
  List<TypeId> payloads;
  ExprId number;
};

struct TypeDecl {
  enum class Keyword : uint8_t { kStruct, kEnum, kClass, kTrait };
  Keyword keyword = Keyword::kStruct;
  Visibility visibility = Visibility::kDefault;
  bool is_abstract = false;
  bool has_must_use_keyword = false;
  bool is_broken = false;  // A syntax error took some of its generics, parents, variants or members.
  Name name;
  List<Attribute> attributes;
  List<Generic> generics;
  List<TypeId> extends;
  List<TypeId> implements;
  List<Variant> variants;
  Block members;  // Variables (fields and constants), FunctionDecl and Aliases.
};

struct ImportItem {
  Name name;
  Name alias;
};
struct Use {
  List<Name> path;
  List<ImportItem> items;  // Those in braces.
  bool has_star = false;
  Name alias;
};

// Statements. A guarded jump, `return if ok`, is an If around the jump.

struct ExprStmt {
  ExprId value;
};
struct NestedBlock {
  Block body;
};
// `forever` has no test.
struct While {
  Condition condition;
  Block body;
  bool tests_after = false;
};
// A name, `_` or a tuple.
struct LoopVariable {
  PatternId pattern;
  TypeId type;
};
struct For {
  List<LoopVariable> variables;
  ExprId iterable;
  Block body;
};
struct Forall {
  List<LoopVariable> variables;
  List<ExprId> iterables;
  Block body;
  bool is_gpu = false;
};
struct GpuFrame {
  LoopVariable variable;
  ExprId iterable;
  Block body;
};
struct Return {
  ExprId value;
};
struct Break {};
struct Continue {};

using Stmt = Node<ExprStmt, NestedBlock, While, For, Forall, GpuFrame, Return, Break, Continue, Variables, FunctionDecl,
                  Aliases, const TypeDecl*, Use>;

struct Comment {
  Span span;                 // With its marks.
  bool is_trailing = false;  // Code stands before it on its line.
};

struct Module {
  FileId file;
  Block statements;
  List<Comment> comments;  // In source order.
  bool has_regex = false;
  bool has_lost_names = false;  // A syntax error took an import or a declaration, so an unknown name proves nothing.
};

struct Tree {
  Arena arena;
  StableStore<ExprId, Expr> exprs;
  StableStore<StmtId, Stmt> stmts;
  StableStore<TypeId, Type> types;
  StableStore<PatternId, Pattern> patterns;
  StableStore<FunctionId, Function> functions;

  const Expr& operator[](ExprId id) const { return exprs[id]; }
  const Stmt& operator[](StmtId id) const { return stmts[id]; }
  const Type& operator[](TypeId id) const { return types[id]; }
  const Pattern& operator[](PatternId id) const { return patterns[id]; }
  const Function& operator[](FunctionId id) const { return functions[id]; }
};

}  // namespace mic::ast
