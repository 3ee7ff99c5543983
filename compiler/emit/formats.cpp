// An f-string as one call with a pattern.
#include "emit/formats.h"

#include "emit/function_writer.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

using ConstantKind = mir::Constant::Kind;

constexpr size_t kLongestPatternText = 1000;
constexpr size_t kMostGivenStrings = 8;  // mi_format has room for so many.

std::string pattern_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped += letter == '%' ? "%%" : std::string(1, letter);
  return escaped;
}

}  // namespace

void add_format_features(const mir::Program& program, std::set<std::string_view>& features) {
  for (const mir::FunctionId id : program.reached) {
    const mir::Function& function = program.functions[id];
    mir::for_each_statement(function, [&](const mir::Statement& statement) {
      if (statement.op != mir::Op::kFormat) return;
      for (const mir::Operand part : statement.operands) {
        const mir::Constant* constant = program.constant(part);
        if (constant != nullptr && constant->kind == ConstantKind::kSpecifier) features.insert("format-fields");
        if (check::is_float(program.type_of(function, part))) features.insert("format-floats");
      }
    });
  }
}

c::Expr* FunctionWriter::format(const mir::Statement& statement, std::string_view function) {
  std::string pattern;
  std::string_view specifier;
  std::vector<c::Expr*> arguments{nullptr};
  c::Effects effects = statement.op == mir::Op::kFormat ? c::kReads : c::kWrites;
  for (const mir::Operand part : statement.operands) {
    const mir::Constant* constant = program_.constant(part);
    if (constant != nullptr && constant->kind == ConstantKind::kSpecifier) {
      specifier = text_of(constant->text);
    } else if (constant != nullptr && constant->kind == ConstantKind::kString && !constant->name && specifier.empty() &&
               text_of(constant->text).find('\0') == std::string_view::npos &&
               pattern.size() + text_of(constant->text).size() < kLongestPatternText) {
      pattern += pattern_text(text_of(constant->text));
    } else if (!unit_.checked.platform.is_lean() && given_up_.size() < kMostGivenStrings && dies_in(statement, part)) {
      pattern += fmt::format("%{}S", std::exchange(specifier, {}));
      arguments.push_back(give_up(part.local()));
      effects |= c::kFrees;
    } else {
      arguments.push_back(format_argument(part, std::exchange(specifier, {}), pattern));
    }
  }
  if (pattern == "%g" && statement.op == mir::Op::kFormat) return tree_.call("mi_float_text", {arguments[1]}, effects);
  arguments[0] = tree_.atom(string_literal(pattern));
  if (statement.takes_line) arguments.insert(arguments.begin(), line());
  return tree_.call(function, arguments, effects);
}

c::Expr* FunctionWriter::format_argument(mir::Operand part, std::string_view specifier, std::string& pattern) {
  const TypeId type = type_of(part);
  pattern.append("%").append(specifier);
  if (!check::is_integer(type)) {
    pattern += check::is_float(type)      ? (check::bit_width(type) == 64 ? 'g' : 'f')
               : type == check::kBoolType ? 'b'
                                          : 's';
    return operand(part);
  }
  const bool is_hex = specifier.ends_with('x') || specifier.ends_with('X');
  if (!is_hex) pattern += check::is_signed(type) ? 'd' : 'u';
  if (is_hex && check::is_signed(type)) pattern.insert(pattern.size() - 1, "i");
  const std::string wide = check::is_signed(type) ? "int64_t" : "uint64_t";
  return check::bit_width(type) == 64 ? tree_.widen(wide, operand(part)) : tree_.cast(wide, operand(part));
}

}  // namespace mic::emit
