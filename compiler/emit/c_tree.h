// The small part of C's syntax that function bodies need.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "emit/spelling.h"
#include "support/callback.h"
#include "support/chunks.h"
#include "support/source.h"

namespace mic::emit::c {

struct Expr;
struct Stmt;

struct Variable {
  std::string type;  // As it stands before a name: "int64_t " or "Node *".
  std::string name;  // Until names are given, a suggestion or nothing.
  bool is_temporary = false;
  bool is_parameter = false;
  bool is_pinned = false;      // Its storage is needed, so no expression can stand in for it.
  bool is_exposed = false;     // A call can change it.
  bool is_passing = false;     // The user's name for a payload, which only the line that binds it uses.
  Variable* lender = nullptr;  // It points into this one, which must stay in scope.
  uint32_t local = 0;          // What it was made for.
  uint32_t reads = 0;
  uint32_t writes = 0;
  // Positions of statements.
  uint32_t first_use = 0;
  uint32_t last_use = 0;
  uint32_t first_release = UINT32_MAX;
  const Stmt* loop = nullptr;      // Around its first use.
  const Expr* stand_in = nullptr;  // What has taken its place.
  uint32_t number = 0;             // Among the tree's.
};

// What evaluating an expression may do, as bits.
using Effects = uint8_t;
inline constexpr Effects kReads = 1, kPanics = 2, kWrites = 4, kReachesOutside = 8;
// Hands on a variable's count, and may free what its operands hand on. Only the two together write anything.
inline constexpr Effects kMoves = 16, kFrees = 32;

struct Expr {
  enum class Kind : uint8_t {
    kAtom,
    kVariable,
    kCall,
    kMember,
    kIndex,
    kDeref,
    kAddress,
    kUnary,
    kCast,
    kWiden,  // A cast that is printed only if C would give the operand a narrower type
    kBinary,
    kTernary,
    kAssign,
    kIncrement,
  };
  Kind kind = Kind::kAtom;
  std::string text;
  SmallVector<Expr*, 2> operands;
  Variable* variable = nullptr;
  Effects effects = 0;        // Its own, without its operands'.
  bool is_narrow = false;     // C may give it a narrower type than Miri does, as with a literal.
  bool is_unordered = false;  // A comparison of floats, which `not` does not simply turn around.

  bool is_logical() const { return kind == Kind::kBinary && (is("&&") || is("||")); }
  bool is(std::string_view spelling) const { return text == spelling; }
};

using Block = std::vector<Stmt*>;

struct Arm {
  std::vector<std::string> labels;  // The last arm is also the default.
  Block body;
};

struct Stmt {
  enum class Kind : uint8_t {
    kExpr,
    kDeclare,
    kComment,
    kReturn,
    kBreak,
    kContinue,
    kLabel,
    kIf,
    kSwitch,
    kLoop,
    kDoWhile
  };
  Kind kind = Kind::kExpr;
  Expr* expr = nullptr;
  std::string text;
  Variable* declares = nullptr;  // kDeclare, or a kExpr that assigns it.
  bool never_returns = false;
  bool is_release = false;   // One that runs no `drop`, and so can wait.
  bool is_one_line = false;  // kIf: in the source.
  uint32_t position = 0;
  uint32_t last_position = 0;  // Of the statements inside it.
  Block body;
  Block otherwise;
  std::vector<Arm> arms;
  Stmt* init = nullptr;  // kLoop
  Block step;
  bool has_continue = false;
  int breaks = 0;
  Span span;  // What it was made from.
};

template <class Visit>
void for_each_block(Stmt& statement, const Visit& visit) {
  for (Block* inner : {&statement.body, &statement.otherwise, &statement.step}) {
    if (!inner->empty()) visit(*inner);
  }
  for (Arm& arm : statement.arms) visit(arm.body);
}

// One function's nodes.
class Tree {
 public:
  Variable* variable(Variable&& variable) {
    variable.number = static_cast<uint32_t>(variables.size());
    return &variables.emplace_back(std::move(variable));
  }
  Stmt* stmt(Stmt&& stmt);
  Expr* expr(Expr&& expr) { return &exprs_.emplace_back(std::move(expr)); }

  Expr* atom(std::string_view text, Effects effects = 0) { return node(Expr::Kind::kAtom, text, {}, effects); }
  Expr* use(Variable* variable);
  Expr* call(std::string_view name, std::span<Expr* const> arguments, Effects effects = 0) {
    return node(Expr::Kind::kCall, name, arguments, effects);
  }
  Expr* call(std::string_view name, std::initializer_list<Expr*> arguments, Effects effects = 0) {
    return node(Expr::Kind::kCall, name, arguments, effects);
  }
  Expr* member(Expr* base, std::string_view name) { return node(Expr::Kind::kMember, name, {&base, 1}); }
  Expr* deref(Expr* pointer) { return node(Expr::Kind::kDeref, {}, {&pointer, 1}, kReads); }
  Expr* address(Expr* place, bool may_change);
  Expr* cast(std::string_view type, Expr* value) { return node(Expr::Kind::kCast, type, {&value, 1}); }
  Expr* widen(std::string_view type, Expr* value) { return node(Expr::Kind::kWiden, type, {&value, 1}); }
  Expr* binary(std::string_view op, Expr* left, Expr* right) {
    return node(Expr::Kind::kBinary, op, std::array{left, right});
  }
  Expr* negation(Expr* condition);
  Stmt* assign(Expr* place, Expr* value);

  Chunks<Variable> variables;
  Block body;
  bool keeps_users_variables = false;  // For a debugger, even those that nothing needs.
  Span span;                           // Stamped on the statements made from here on.

 private:
  Expr* node(Expr::Kind kind, std::string_view text, std::span<Expr* const> operands, Effects effects = 0);

  Chunks<Expr> exprs_;
  Chunks<Stmt> stmts_;
};

// The variable whose own storage holds `place`, or null.
Variable* storage_of(const Expr* place);
// The variable that the statement assigns as a whole, or null.
inline Variable* assigned_variable(const Stmt& statement) {
  const bool is_assignment =
      statement.kind == Stmt::Kind::kExpr && statement.expr->kind == Expr::Kind::kAssign && statement.expr->is("=");
  return is_assignment ? statement.expr->operands[0]->variable : nullptr;
}
bool ends_in_jump(const Block& block);

// Counts each variable's reads and writes, which the later steps keep right, and removes needless variables.
void merge_copies(Tree& tree);
bool is_print(const Stmt& statement);
// Lets the releases among a print's arguments follow it, so that those can be folded.
void release_after_prints(Block& block);
// Removes the releases that end every way through an `if` or a `switch`, and gives them once.
Block take_shared_releases(Stmt& statement);
// Folds temporaries back into expressions, and gives conditionals and loops the forms a person would write.
// `unwrapper` names the function that gives an option's value or else its second argument, if there can be one.
void tidy(Tree& tree, Callback<std::string(const Variable& option)> unwrapper);
// Names each variable, and declares it in the innermost block that covers its uses.
void declare_variables(Tree& tree, const NameScope& file_scope);

struct PrintStyle {
  // For the user's code, which keeps the blank lines of its source. Other code is printed more densely.
  const Sources* sources = nullptr;
  bool has_line_directives = false;
};
std::string print_body(const Tree& tree, const PrintStyle& style = {});
// A whole line. It names the file unless that is the file of `previous`.
std::string line_directive(const Sources& sources, Span span, Span previous = {});

}  // namespace mic::emit::c
