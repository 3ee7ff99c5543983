// A temporary is named after what it holds, so that it reads well and an edit renames no other.
#include "emit/function_writer.h"

namespace mic::emit {
namespace {

// `LruCache` as `lru_cache`.
std::string snake_case(std::string_view name) {
  std::string snake;
  for (const char letter : name) {
    const bool is_upper = letter >= 'A' && letter <= 'Z';
    if (is_upper && !snake.empty() && snake.back() != '_') snake += '_';
    snake += is_upper ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return snake;
}

}  // namespace

std::string FunctionWriter::suggested_name(const mir::Statement& statement) {
  const TypeId type = type_of(statement.result);
  if (statement.op == mir::Op::kLength) return "length";
  if (statement.op == mir::Op::kFormat || statement.op == mir::Op::kConcat) return "text";
  if (statement.callee() && program_.functions[statement.callee()].source) {
    const std::string_view callee = text_of(program_.functions[statement.callee()].name);
    if (callee != "lambda") return std::string(callee == "get" ? "found" : callee);
  }
  if (statement.op == mir::Op::kCallRuntime && !statement.is_foreign) {
    const std::string_view callee = text_of(NameId{statement.index});
    if (callee.starts_with("mi_")) return std::string(callee.substr(callee.rfind('_') + 1));
  }
  if (statement.op == mir::Op::kRead && !statement.places[0].steps.empty()) {
    const mir::Place& where = statement.places[0];
    const mir::Step& last = where.steps.back();
    if (last.kind == mir::Step::Kind::kIndex) return "item";
    if (last.kind != mir::Step::Kind::kPayload) {
      const TypeId owner = last.owner ? last.owner : program_.type_before(function_, where, where.steps.size() - 1);
      if (const NameId field = layout(owner).fields[last.field].name) return std::string(text_of(field));
    }
  }
  if (layout(type).shape == Shape::kString) return "text";
  const check::TypeDecl* declared = check::declaration_of(unit_.checked, type);
  return declared != nullptr ? snake_case(text_of(declared->name)) : "";
}

}  // namespace mic::emit
