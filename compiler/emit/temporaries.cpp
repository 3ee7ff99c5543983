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

// In `Circle(radius): area(radius)`, the case's own name says enough.
void FunctionWriter::find_passing_names() {
  std::vector<Span> last_use(function_.locals.size());
  for (const mir::Block& block : function_.blocks.values()) {
    for (const mir::Statement& statement : block.statements)
      mir::for_each_use(statement, [&](mir::LocalId local) { last_use[local.index] = statement.span; });
    if (block.end.operand.local()) last_use[block.end.operand.index] = block.end.span;
  }
  const Sources& sources = unit_.checked.sources;
  mir::for_each_statement(function_, [&](const mir::Statement& read) {
    if (read.op != mir::Op::kRead || read.places[0].steps.empty()) return;
    const mir::Place& where = read.places[0];
    const Span bound = function_.locals[read.result].span;
    const Span used = last_use[read.result.index];
    if (where.steps.back().kind != mir::Step::Kind::kPayload || !bound || !used) return;
    const Layout& whole = layout(program_.type_before(function_, where, where.steps.size() - 1));
    variable(read.result)->is_passing = whole.cases[where.steps.back().variant].size() == 1 &&
                                        sources.line_at(bound.begin) == sources.line_at(used.begin);
  });
}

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
