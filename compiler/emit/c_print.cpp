#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "emit/c_tree.h"

namespace mic::emit::c {
namespace {

using Kind = Expr::Kind;
using Form = Stmt::Kind;

constexpr std::string_view kIndent = "    ";

enum Precedence : uint8_t {
  kAssignment,
  kConditional,
  kOr,
  kAnd,
  kBitwise,
  kComparison,
  kShift,
  kSum,
  kProduct,
  kPrefix,
  kPostfix
};

bool is_narrow(const Expr* expr) {
  if (expr->kind == Kind::kTernary) return is_narrow(expr->operands[1]) && is_narrow(expr->operands[2]);
  if (expr->kind == Kind::kUnary || expr->kind == Kind::kBinary) return std::ranges::all_of(expr->operands, is_narrow);
  return expr->is_narrow;
}

// Passes by what prints as nothing.
const Expr* visible(const Expr* expr) {
  if (expr->kind == Kind::kWiden && !is_narrow(expr->operands[0])) return visible(expr->operands[0]);
  const bool is_round_trip = expr->kind == Kind::kDeref && expr->operands[0]->kind == Kind::kAddress;
  return is_round_trip ? visible(expr->operands[0]->operands[0]) : expr;
}

Precedence precedence(const Expr* expr) {
  switch (expr->kind) {
    case Kind::kAtom: return expr->text.starts_with('-') || expr->text.starts_with('(') ? kPrefix : kPostfix;
    case Kind::kDeref:
    case Kind::kAddress:
    case Kind::kUnary:
    case Kind::kCast:
    case Kind::kWiden: return kPrefix;
    case Kind::kTernary: return kConditional;
    case Kind::kAssign: return kAssignment;
    case Kind::kBinary: break;
    default: return kPostfix;
  }
  const bool is_doubled = expr->text[0] == expr->text[1];
  switch (expr->text[0]) {
    case '|': return is_doubled ? kOr : kBitwise;
    case '&': return is_doubled ? kAnd : kBitwise;
    case '^': return kBitwise;
    case '<':
    case '>': return is_doubled ? kShift : kComparison;
    case '=':
    case '!': return kComparison;
    case '+':
    case '-': return kSum;
    default: return kProduct;
  }
}

// Comments aside. The search goes no further back than the line after `shown`.
bool follows_blank_line(const Sources& sources, Span span, uint32_t line, uint32_t shown) {
  for (line--; line > 0 && line != shown; line--) {
    std::string_view text = sources.line_text(sources.file_at(span.begin), line);
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r"), text.size()));
    if (!text.starts_with("//") && !text.starts_with('#')) return text.empty();
  }
  return false;
}

// Appending to a std::string is a call each time, and most pieces are a letter or two.
class Text {
 public:
  void operator+=(char letter) { *extend(1) = letter; }
  [[gnu::always_inline]] void operator+=(std::string_view piece) {
    if (piece.size() == 1) return *this += piece[0];
    std::memcpy(extend(piece.size()), piece.data(), piece.size());
  }
  std::string_view view() const { return {room_.data(), size_}; }
  void clear() { size_ = 0; }

 private:
  char* extend(size_t count) {
    if (size_ + count > room_.capacity()) grow(count);
    return room_.data() + std::exchange(size_, size_ + count);
  }
  [[gnu::noinline]] void grow(size_t count) {
    room_.resize(size_);
    room_.reserve(size_ + count);
  }

  fmt::memory_buffer room_;
  size_t size_ = 0;
};

class Printer {
 public:
  explicit Printer(const PrintStyle& style) : style_(style) {}

  std::string print(const Block& block) {
    statements(block);
    return std::string(text_.view());
  }

 private:
  [[gnu::always_inline]] void expression(const Expr* expr, Precedence least = kAssignment) {
    expr->kind == Kind::kVariable ? line_ += expr->variable->name : compound(visible(expr), least);
  }

  void compound(const Expr* expr, Precedence least) {
    const bool needs_parentheses = least != kAssignment && precedence(expr) < least;
    if (needs_parentheses) line_ += '(';
    bare_expression(expr);
    if (needs_parentheses) line_ += ')';
  }

  void bare_expression(const Expr* expr) {
    const std::span<Expr* const> operands = expr->operands;
    switch (expr->kind) {
      case Kind::kAtom: line_ += expr->text; break;
      case Kind::kVariable: line_ += expr->variable->name; break;
      case Kind::kCall:
        line_ += expr->text;
        line_ += '(';
        for (size_t at = 0; at < operands.size(); at++) {
          if (at > 0) line_ += ", ";
          expression(operands[at]);
        }
        line_ += ')';
        break;
      case Kind::kMember: {
        const Expr* base = visible(operands[0]);
        expression(base->kind == Kind::kDeref ? base->operands[0] : base, kPostfix);
        line_ += base->kind == Kind::kDeref ? "->" : ".";
        line_ += expr->text;
        break;
      }
      case Kind::kIndex:
        expression(operands[0], kPostfix);
        line_ += '[';
        expression(operands[1]);
        line_ += ']';
        break;
      case Kind::kDeref: return prefixed("*", operands[0]);
      case Kind::kAddress: return prefixed("&", operands[0]);
      case Kind::kUnary: return prefixed(expr->text, operands[0]);
      case Kind::kCast:
      case Kind::kWiden: return prefixed('(' + expr->text + ')', operands[0]);
      case Kind::kBinary: return binary(expr);
      case Kind::kTernary:
        expression(operands[0], kOr);
        line_ += " ? ";
        expression(operands[1], kOr);
        line_ += " : ";
        return expression(operands[2], kOr);
      case Kind::kAssign:
        expression(operands[0]);
        spaced(expr->text);
        return expression(operands[1]);
      case Kind::kIncrement: expression(operands[0], kPostfix); line_ += "++";
    }
  }

  [[gnu::always_inline]] void spaced(std::string_view op) {
    line_ += ' ';
    line_ += op;
    line_ += ' ';
  }

  void prefixed(std::string_view prefix, const Expr* operand) {
    line_ += prefix;
    expression(operand, prefix == "-" ? kPostfix : kPrefix);
  }

  // Adds the parentheses that C compilers ask for, too.
  void binary(const Expr* expr) {
    const Precedence own = precedence(expr);
    for (size_t at = 0; at < 2; at++) {
      const Expr* operand = visible(expr->operands[at]);
      Precedence least = at == 0 && own != kComparison ? own : static_cast<Precedence>(own + 1);
      const bool is_run = at == 0 && operand->kind == Kind::kBinary && operand->text == expr->text;
      if ((own == kBitwise || own == kShift) && !is_run) least = kPrefix;
      if (own <= kAnd && !is_run) least = kComparison;
      if (own == kComparison && operand->is("!")) least = kPostfix;
      expression(operand, least);
      if (at == 0) spaced(expr->text);
    }
  }

  void end_line(std::string_view ending) {
    line_ += ending;
    if (style_.has_line_directives && span_) text_ += line_directive(*style_.sources, span_, directed_);
    directed_ = span_;
    add_line(line_.view());
    line_.clear();
  }

  void add_line(std::string_view line) {
    for (size_t level = 0; level < depth_; level++) text_ += kIndent;
    text_ += line;
    text_ += '\n';
  }

  void nested(const Block& block) {
    depth_++;
    statements(block);
    depth_--;
  }

  void statements(const Block& block) {
    for (const Stmt* one : block) {
      if (style_.sources != nullptr && one->span) move_to(one->span, one != block[0]);
      statement(*one);
    }
  }

  void move_to(Span span, bool may_part) {
    span_ = span;
    if (span.begin <= furthest_.begin) return;
    const Sources& sources = *style_.sources;
    const uint32_t line = sources.line_at(span.begin);
    const bool is_new_line = furthest_ && line != furthest_line_;
    if (may_part && is_new_line && follows_blank_line(sources, span, line, furthest_line_)) text_ += '\n';
    furthest_ = span;
    furthest_line_ = line;
  }

  // Ends the header of an `if` or a loop. Gives true if the body went on the same line.
  bool finish_on_one_line(const Stmt& one) {
    const bool is_simple = one.body.size() == 1 && one.body[0]->kind < Form::kLabel &&
                           one.body[0]->kind != Form::kComment && one.body[0]->declares == nullptr;
    const bool is_dense =
        !style_.has_line_directives && is_simple && one.otherwise.empty() && !line_.view().starts_with('}');
    if (!is_dense) end_line(") {");
    if (!is_dense) return false;
    line_ += ") ";
    statement(*one.body[0]);
    return true;
  }

  void simple(const Stmt& one) {
    if (one.declares != nullptr) line_ += one.declares->type;
    expression(one.expr);
  }

  void statement(const Stmt& one) {
    switch (one.kind) {
      case Form::kExpr: simple(one); return end_line(";");
      case Form::kDeclare: return end_line(one.declares->type + one.declares->name + ';');
      case Form::kComment: return add_line(one.text);
      case Form::kBreak: return end_line("break;");
      case Form::kContinue: return end_line("continue;");
      case Form::kLabel: return end_line(one.text + ":;");
      case Form::kReturn:
        line_ += one.expr != nullptr ? "return " : "return";
        if (one.expr != nullptr) expression(one.expr);
        return end_line(";");
      case Form::kIf: return conditional(one);
      case Form::kSwitch: return choice(one);
      case Form::kLoop:
        loop_header(one);
        if (finish_on_one_line(one)) return;
        break;
      case Form::kDoWhile: end_line("do {");
    }
    nested(one.body);
    if (one.kind != Form::kDoWhile) return end_line("}");
    line_ += "} while (";
    expression(one.expr);
    end_line(");");
  }

  void conditional(const Stmt& first) {
    for (const Stmt* link = &first; link != nullptr;) {
      if (style_.sources != nullptr && link->span) move_to(link->span, false);
      line_ += "if (";
      expression(link->expr);
      if (finish_on_one_line(*link)) return;
      nested(link->body);
      const Block& rest = link->otherwise;
      link = rest.size() == 1 && rest[0]->kind == Form::kIf ? rest[0] : nullptr;
      if (link != nullptr) line_ += "} else ";
      if (link != nullptr || rest.empty()) continue;
      end_line("} else {");
      nested(rest);
    }
    end_line("}");
  }

  void choice(const Stmt& one) {
    line_ += "switch (";
    expression(one.expr);
    end_line(") {");
    for (const Arm& arm : one.arms) {
      const bool has_braces =
          std::ranges::any_of(arm.body, [](const Stmt* inner) { return inner->declares != nullptr; });
      std::vector<std::string> heads;
      for (const std::string& label : arm.labels) heads.push_back("case " + label + ':');
      if (&arm == &one.arms.back()) heads.emplace_back("default:");
      if (has_braces) heads.back() += " {";
      for (const std::string& head : heads) end_line(head);
      nested(arm.body);
      if (!ends_in_jump(arm.body)) end_line(std::string(kIndent) + "break;");
      if (has_braces) end_line("}");
    }
    end_line("}");
  }

  void loop_header(const Stmt& loop) {
    const bool is_while = loop.expr != nullptr && loop.step.empty();
    line_ += is_while ? "while (" : "for (";
    if (loop.init != nullptr) simple(*loop.init);
    if (!is_while) line_ += loop.expr != nullptr ? "; " : ";";
    if (loop.expr != nullptr) expression(loop.expr);
    if (!is_while) line_ += ';';
    for (const Stmt* step : loop.step) {
      line_ += step == loop.step[0] ? " " : ", ";
      expression(step->expr);
    }
  }

  const PrintStyle& style_;
  Span span_;      // Of the line being printed.
  Span directed_;  // Of the last `#line`.
  Span furthest_;
  uint32_t furthest_line_ = 0;
  Text text_;
  Text line_;
  size_t depth_ = 1;
};

}  // namespace

std::string print_body(const Tree& tree, const PrintStyle& style) { return Printer(style).print(tree.body); }

std::string line_directive(const Sources& sources, Span span, Span previous) {
  const FileId file = sources.file_at(span.begin);
  const bool is_known = previous && sources.file_at(previous.begin) == file;
  return fmt::format("#line {}{}\n", sources.line_at(span.begin),
                     is_known ? "" : ' ' + string_literal(sources[file].path));
}

}  // namespace mic::emit::c
