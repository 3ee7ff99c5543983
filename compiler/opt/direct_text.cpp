#include "opt/direct_text.h"

#include <map>

#include "mir/builder.h"
#include "mir/walk.h"
#include "support/diagnostics.h"

namespace mic::opt {
namespace {

using check::TypeId;
using mir::Op;
using mir::Operand;
using mir::Statement;

// A value that a pattern can show, or else a call that prints one.
struct Piece {
  std::string_view printer;
  mir::Operands operands;
};

Statement runtime_call(std::string_view name, mir::Operands operands, Span span) {
  return {.op = Op::kCallRuntime, .operands = std::move(operands), .index = intern(name).index, .span = span};
}

class TextPasser {
 public:
  TextPasser(const Context& context, mir::Function& function)
      : layouts_(context.layouts),
        program_(context.program),
        function_(function),
        definitions_(mir::find_definitions(function)),
        usage_(mir::count_usage(function)) {}

  bool run() {
    mir::for_each_statement(function_, [&](const Statement& statement) {
      const std::string_view callee = library_callee(&statement);
      if (statement.op == Op::kPanic) replace_panic(statement);
      if (!program_.checked.platform.is_lean()) return;
      const bool ends_line = callee == "println" || callee == "eprintln";
      const bool is_one_stream = program_.checked.platform.is_freestanding || !callee.starts_with('e');
      if (is_one_stream && (ends_line || callee == "print" || callee == "eprint")) replace_print(statement, ends_line);
    });
    for (mir::Block& block : function_.blocks.values()) {
      std::vector<Statement> statements;
      for (Statement& statement : block.statements) {
        const auto found = replacements_.find(&statement);
        if (found == replacements_.end()) {
          statements.push_back(std::move(statement));
        } else {
          statements.insert(statements.end(), found->second.begin(), found->second.end());
        }
      }
      block.statements = std::move(statements);
    }
    return !replacements_.empty();
  }

 private:
  // As `print` or `String.quoted`; empty for any other statement.
  std::string_view library_callee(const Statement* statement) const {
    if (statement == nullptr || !statement->callee()) return {};
    const check::FunctionId source = program_.functions[statement->callee()].source;
    if (!source) return {};
    const check::Function& callee = program_.checked.functions[source];
    if (!callee.name || !program_.checked.modules[callee.module].is_library) return {};
    if (!callee.owner) return text_of(callee.name);
    return text_of(intern(fmt::format("{}.{}", program_.checked.type_decls[callee.owner].name, callee.name)));
  }

  // The statement that makes a temporary which has no other use.
  const Statement* maker_of(Operand value) const {
    const mir::LocalId local = value.local();
    if (!local || function_.locals[local].kind != mir::Local::Kind::kTemporary) return nullptr;
    return usage_[local.index].is_fixed() && usage_[local.index].uses == 1 ? definitions_[local.index] : nullptr;
  }

  TypeId type_of(Operand value) const { return program_.type_of(function_, value); }
  Int128 number(Operand constant) const { return program_.constant(constant)->integer; }
  Operand integer(Int128 value) { return program_.integer(check::kIntType, value); }
  Operand text(std::string_view literal) { return program_.string(intern(literal)); }

  // Removes `maker`, and keeps what is at `place` as it was there.
  Operand kept(const Statement& maker, const mir::Place& place) {
    std::vector<Statement>& replacement = replacements_[&maker];
    if (place.root.constant() && place.steps.empty()) return place.root;
    const mir::LocalId copy = function_.add_temporary(program_.type_of(function_, place));
    replacement.push_back(place.steps.empty()
                              ? Statement{.op = Op::kCopy, .result = copy, .operands = {place.root}, .span = maker.span}
                              : Statement{.op = Op::kRead, .result = copy, .places = {place}, .span = maker.span});
    return copy;
  }

  // Takes `value` apart. `user` is the statement that had it, if that is being removed.
  void add_pieces(Operand value, const Statement* user) {
    const Statement* maker = maker_of(value);
    const std::string_view callee = library_callee(maker);
    if (maker != nullptr && (maker->op == Op::kConcat || maker->op == Op::kCopy || is_plain_format(*maker))) {
      replacements_[maker];
      for (const Operand part : maker->operands) add_pieces(part, maker);
    } else if (is_for_panic_ && callee == "String.quoted") {
      replacements_[maker];
      add_value(text("\""));
      add_pieces(maker->operands[0], maker);
      add_value(text("\""));
    } else if (is_for_panic_ || maker == nullptr || !add_printer(*maker, callee)) {
      add_value(user != nullptr ? kept(*user, {value}) : value);
    }
  }

  bool is_plain_format(const Statement& maker) const {
    const auto is_float = [&](Operand part) { return check::is_float(type_of(part)); };
    const bool keeps_floats = is_for_panic_ && program_.checked.platform.has_panic_text;
    return maker.op == Op::kFormat && !(keeps_floats && std::ranges::any_of(maker.operands, is_float));
  }

  void add_value(Operand value) {
    if (check::is_float(type_of(value))) {
      pieces_.push_back({"mi_print_float", {value, program_.boolean(check::bit_width(type_of(value)) < 64)}});
      return;
    }
    if (pieces_.empty() || !pieces_.back().printer.empty()) pieces_.emplace_back();
    mir::Operands& parts = pieces_.back().operands;
    const auto is_literal = [&](Operand part) {
      const mir::Constant* constant = program_.constant(part);
      return constant != nullptr && constant->kind == mir::Constant::Kind::kString && !constant->name;
    };
    if (parts.empty() || !is_literal(parts.back()) || !is_literal(value)) return parts.push_back(value);
    parts.back() = text(fmt::format("{}{}", program_.constant(parts.back())->text, program_.constant(value)->text));
  }

  // The cases are the calls that a hole with a specifier makes; cruntime/README.md gives their parameters.
  bool add_printer(const Statement& maker, std::string_view callee) {
    const mir::Operands& given = maker.operands;
    if (callee == "format_integer") return add_integer(maker, {integer(' '), integer('>'), integer(0)});
    if (callee == "format_padded") return add_padded(maker);
    if (callee == "format_float" && number(given[1]) == 0 && number(given[2]) == 0 && number(given[3]) >= 0) {
      pieces_.push_back({"mi_print_fixed", {kept(maker, {given[0]}), given[3]}});
      return true;
    }
    if (callee != "FixedString.to_string") return false;
    Piece piece{"mi_print_bytes"};
    for (const mono::Layout::Field& field : layouts_.of(type_of(given[0])).fields) {
      const auto position = static_cast<uint32_t>(piece.operands.size());
      piece.operands.push_back(kept(maker, {given[0], {mir::field_step(field.type, position)}}));
    }
    pieces_.push_back(std::move(piece));
    return true;
  }

  struct Padding {
    Operand fill, align, width;
  };

  bool add_padded(const Statement& maker) {
    const mir::Operands& given = maker.operands;
    const std::string_view fill = text_of(program_.constant(given[1])->text);
    const bool has_zeros = number(given[4]) != 0;
    if (fill.size() > 1) return false;
    const Padding padding{integer(has_zeros      ? '0'
                                  : fill.empty() ? ' '
                                                 : fill[0]),
                          has_zeros ? integer('=') : given[2], given[3]};
    const Statement* inner = maker_of(given[0]);
    const bool is_bare = inner != nullptr && inner->op == Op::kFormat && inner->operands.size() == 1;
    if ((is_bare || library_callee(inner) == "format_integer") && add_integer(*inner, padding)) {
      replacements_[&maker];
      return true;
    }
    if (has_zeros) return false;
    pieces_.push_back({"mi_print_padded", {kept(maker, {given[0]}), padding.fill, padding.align, padding.width}});
    return true;
  }

  bool add_integer(const Statement& maker, const Padding& padding) {
    const TypeId type = type_of(maker.operands[0]);
    if (!check::is_integer(type) || check::bit_width(type) > 64) return false;
    const bool has_style = maker.op == Op::kCall;
    pieces_.push_back(
        {check::is_signed(type) ? "mi_print_signed" : "mi_print_unsigned",
         {kept(maker, {maker.operands[0]}), has_style ? maker.operands[1] : integer(0),
          has_style ? maker.operands[2] : program_.boolean(false), padding.fill, padding.align, padding.width}});
    return true;
  }

  void start_pieces(const Statement& statement) {
    is_for_panic_ = statement.op == Op::kPanic;
    pieces_.clear();
    add_pieces(statement.operands[0], nullptr);
  }

  bool is_one_string(const Piece& piece) const {
    return piece.operands.size() == 1 && layouts_.of(type_of(piece.operands[0])).shape == mono::Layout::Shape::kString;
  }

  void replace_print(const Statement& call, bool ends_line) {
    start_pieces(call);
    const bool is_one_variable = pieces_.size() == 1 && is_one_string(pieces_[0]) && pieces_[0].operands[0].local();
    if (ends_line && is_one_variable) pieces_[0].printer = "mi_println";
    if (ends_line && !is_one_variable) add_value(text("\n"));
    std::vector<Statement>& calls = replacements_[&call];
    for (Piece& piece : pieces_) {
      if (piece.printer.empty()) piece.printer = is_one_string(piece) ? "mi_print" : kPrintFormat;
      calls.push_back(runtime_call(piece.printer, std::move(piece.operands), call.span));
    }
  }

  void replace_panic(const Statement& panic) {
    start_pieces(panic);
    Statement call = runtime_call("mi_panic_quietly", {}, panic.span);
    if (program_.checked.platform.has_panic_text)
      call = runtime_call(kPanicFormat, pieces_.empty() ? mir::Operands() : pieces_[0].operands, panic.span);
    call.takes_line = true;
    replacements_[&panic] = {std::move(call)};
  }

  mono::Layouts& layouts_;
  mir::Program& program_;
  mir::Function& function_;
  std::vector<const Statement*> definitions_;
  mir::Usages usage_;
  std::map<const Statement*, std::vector<Statement>> replacements_;
  std::vector<Piece> pieces_;
  bool is_for_panic_ = false;
};

}  // namespace

bool pass_text_directly(const Context& context, mir::Function& function) {
  const Platform& platform = context.program.checked.platform;
  return (platform.is_lean() || !platform.has_panic_text) && TextPasser(context, function).run();
}

}  // namespace mic::opt
