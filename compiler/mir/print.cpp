#include "mir/print.h"

#include <fmt/format.h>

#include <array>

#include "check/relations.h"
#include "mir/walk.h"
#include "support/diagnostics.h"

namespace mic::mir {
namespace {

constexpr auto kOpNames = std::to_array<std::string_view>(
    {"copy",      "read",     "write",       "take",  "put",       "unary",     "binary",   "convert", "cast",
     "aggregate", "repeat",   "variant",     "new",   "closure",   "format",    "concat",   "is_case", "length",
     "buffer",    "call",     "runtime",     "panic", "end_scope", "ready",     "is_ready", "//",      "inc_ref",
     "dec_ref",   "unshare",  "check_range", "open",  "reuse",     "free_cell", "call",     "apply",   "zero",
     "unset",     "value_of", "text",        "hash",  "to_index"});
static_assert(kOpNames.size() == static_cast<size_t>(Op::kToIndex) + 1);
constexpr auto kBufferOpNames = std::to_array<std::string_view>({"capacity", "reserve", "push", "move", "set_length"});

template <class Items, class Show>
std::string comma_list(const Items& items, const Show& show) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + show(item);
  return text;
}

class Printer {
 public:
  Printer(const Program& program, const Function& function) : program_(program), function_(function) {}

  std::string print() const {
    const auto declared = [&](LocalId local) { return declaration(local); };
    std::string text = fmt::format("fn {}({}) {}\n", function_title(program_, function_),
                                   comma_list(function_.parameters(), declared), type(function_.result));
    const Usages usage = count_usage(function_);
    for (const LocalId local : function_.locals.ids()) {
      const bool is_mentioned = usage[local.index].definitions > 0 || usage[local.index].uses > 0;
      if (local.index >= function_.parameter_count && is_mentioned)
        text += fmt::format("  local {}\n", declared(local));
    }
    for (const BlockId id : function_.blocks.ids()) {
      text += fmt::format("  b{}:\n", id.index);
      for (const Statement& one : function_.blocks[id].statements) text += fmt::format("    {}\n", statement(one));
      text += fmt::format("    {}\n", terminator(function_.blocks[id].end));
    }
    return text;
  }

 private:
  std::string type(TypeId id) const { return check::type_name(program_.checked, id); }

  std::string declaration(LocalId id) const {
    const Local& local = function_.locals[id];
    return fmt::format("{} {}{}{}{}", operand(id), local.is_reference ? "out " : "", type(local.type),
                       local.ownership == Local::Ownership::kBorrowed ? " borrowed" : "",
                       local.is_view    ? " view"
                       : local.on_stack ? " on stack"
                                        : "");
  }

  std::string constant(ConstantId id) const {
    const Constant& value = program_.constants[id];
    if (value.name) return std::string(text_of(program_.checked.variables[value.name].name));
    switch (value.kind) {
      case Constant::Kind::kInteger:
        if (value.type == check::kBoolType) return value.integer != 0 ? "true" : "false";
        return fmt::format("{}", value.integer);
      case Constant::Kind::kFloat: return fmt::format("{:#}", value.real);
      case Constant::Kind::kString: return fmt::format("{:?}", text_of(value.text));
      case Constant::Kind::kSpecifier: return fmt::format("<{}>", value.text);
      case Constant::Kind::kAggregate:
        return "{" + comma_list(value.parts, [&](ConstantId part) { return constant(part); }) + "}";
      case Constant::Kind::kVariant: return variant(value.type, static_cast<uint32_t>(value.integer));
      default: return value.type == check::kVoidType ? "void" : "vacant";
    }
  }

  std::string variant(TypeId owner, uint32_t index) const {
    return std::string(text_of(check::declaration_of(program_.checked, owner)->variants[index].name));
  }

  std::string operand(Operand value) const {
    if (value.constant()) return constant(value.constant());
    if (value.global()) return fmt::format("@{}", program_.globals[value.global()].name);
    const Local& local = function_.locals[value.local()];
    return fmt::format("{}%{}", local.kind == Local::Kind::kTemporary ? NameId{} : local.name, value.local().index);
  }

  std::string place(const Place& where) const {
    std::string text = operand(where.root);
    for (size_t at = 0; at < where.steps.size(); at++) {
      const Step& step = where.steps[at];
      if (step.kind == Step::Kind::kIndex) {
        text += fmt::format("[{}{}]", operand(step.position), step.is_checked ? " checked" : "");
      } else if (step.kind == Step::Kind::kPayload) {
        text += fmt::format(".{}.{}", variant(program_.type_before(function_, where, at), step.variant), step.field);
      } else {
        text += fmt::format("{}{}", step.kind == Step::Kind::kField ? "." : "->", step.field);
      }
    }
    return text;
  }

  std::string target(const Target& called) const {
    if (called.kind == Target::Kind::kVariant) return variant(called.receiver, called.variant);
    if (called.kind == Target::Kind::kValue) return type(called.receiver);
    if (called.kind == Target::Kind::kMethod) return fmt::format("{}.{}", type(called.receiver), called.name);
    const NameId name = program_.checked.functions[called.callee.function].name;
    return name ? std::string(text_of(name)) : "lambda";
  }

  std::string detail(const Statement& one) const {
    switch (one.op) {
      case Op::kUnary: return std::string(ast::spelling(one.unary_op()));
      case Op::kBinary: return std::string(ast::spelling(one.binary_op()));
      case Op::kOpen:
      case Op::kReuse:
      case Op::kVariant: return variant(function_.locals[one.result].type, one.index);
      case Op::kIsCase: return variant(program_.type_of(function_, one.places[0]), one.index);
      case Op::kBuffer: return std::string(kBufferOpNames[one.index]);
      case Op::kCall: return function_title(program_, program_.functions[one.callee()]);
      case Op::kCallRuntime:
      case Op::kComment: return std::string(text_of(NameId{one.index}));
      case Op::kCallTarget: return target(function_.targets[one.index]);
      case Op::kIncRef:
      case Op::kDecRef: return one.is_moot ? "moot" : "";
      case Op::kValueOf: return type(TypeId{one.index});
      default: return {};
    }
  }

  std::string statement(const Statement& one) const {
    const bool passes_places = std::ranges::any_of(one.operands, &Operand::is_place);
    std::vector<std::string> parts;
    if (!passes_places && !one.places.empty()) parts.push_back(place(one.places[0]));
    for (const Operand value : one.operands) {
      parts.push_back(value.is_place() ? "&" + place(one.places[value.index]) : operand(value));
    }
    std::string text = one.result ? operand(one.result) + " = " : "";
    text += kOpNames[static_cast<size_t>(one.op)];
    if (const std::string more = detail(one); !more.empty()) text += " " + more;
    return parts.empty() ? text : fmt::format("{} {}", text, fmt::join(parts, ", "));
  }

  std::string label(TypeId subject, uint32_t value) const {
    if (check::is_integer(subject)) return constant(ConstantId{value});
    const check::TypeDecl* declared = check::declaration_of(program_.checked, subject);
    return declared != nullptr && !declared->variants.empty() ? variant(subject, value) : type(TypeId{value});
  }

  std::string terminator(const Terminator& end) const {
    const std::string exit = end.exit ? fmt::format(" exit b{}", end.exit.index) : "";
    switch (end.kind) {
      case Terminator::Kind::kJump: return fmt::format("jump b{}", end.targets[0].index);
      case Terminator::Kind::kReturn: return end.operand ? "return " + operand(end.operand) : "return";
      case Terminator::Kind::kBranch:
        return fmt::format("if {} b{} else b{}{}", operand(end.operand), end.targets[0].index, end.targets[1].index,
                           exit);
      case Terminator::Kind::kLoop:
        return fmt::format("loop b{}{}{}", end.targets[0].index,
                           end.step ? fmt::format(" step b{}", end.step.index) : "", exit);
      case Terminator::Kind::kSwitch: break;
      default: return "unreachable";
    }
    std::string text = "switch " + operand(end.operand);
    const TypeId subject = program_.type_of(function_, end.operand);
    for (size_t at = 0; at < end.cases.size(); at++) {
      const std::string labels = comma_list(end.cases[at].labels, [&](uint32_t one) { return label(subject, one); });
      text += fmt::format(" [{}] b{}", labels, end.targets[at].index);
    }
    return text + exit;
  }

  const Program& program_;
  const Function& function_;
};

}  // namespace

std::string function_title(const Program& program, const Function& function) {
  const auto type = [&](TypeId id) { return check::type_name(program.checked, id); };
  std::string title = function.subject ? type(function.subject) + "." : "";
  title += text_of(function.name);
  return function.type_arguments.empty() ? title : title + "<" + comma_list(function.type_arguments, type) + ">";
}

std::string print_function(const Program& program, const Function& function) {
  return Printer(program, function).print();
}

}  // namespace mic::mir
