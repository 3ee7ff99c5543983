// Copies values between the library's own types and those of its header.
#include <fmt/format.h>

#include "emit/boundary.h"

namespace mic::emit {
namespace {

std::string loop(std::string_view count, const std::string& statement) {
  return fmt::format("    for (size_t i = 0; i < {}; i++) {}\n", count, statement);
}

}  // namespace

const std::string& Boundary::function(TypeId type, std::string_view kind, const std::string& result,
                                      const std::string& parameters, Callback<std::string()> write_body) {
  return unit_.helper(type, kind, Section::kHelpers, [&](const std::string& name) {
    const std::string header = fmt::format("static {}{}({})", result, name, parameters);
    if (unit_.layouts.is_recursive(type) || unit_.layouts.is_capsule(type))
      unit_.section(Section::kPrototypes) += header + ";\n";
    return fmt::format("{} {{\n{}}}\n", header, write_body());
  });
}

// The statements that `convert` gives for the parts that `value` holds.
std::string Boundary::for_each_part(TypeId type, Conversion convert) {
  const Layout& layout = unit_.layouts.of(type);
  const auto line = [&](TypeId part, const std::string& path, std::string_view start) {
    const std::string statement = convert(part, path);
    return statement.empty() ? statement : fmt::format("{}{}\n", start, statement);
  };
  if (layout.is_option) return line(layout.cases[check::kSomeCase][0], "value", "    if (value.is_some) ");
  std::string text;
  for (uint32_t at = 0; at < layout.fields.size(); at++)
    text += line(layout.fields[at].type, unit_.field_name(type, at), "    ");
  if (layout.cases.empty()) return text;
  for (uint32_t variant = 0; variant < layout.cases.size(); variant++) {
    std::string arm;
    for (uint32_t at = 0; at < layout.cases[variant].size(); at++)
      arm += line(layout.cases[variant][at], unit_.payload_path(type, variant, at), "        ");
    if (!arm.empty()) text += fmt::format("    case {}:\n{}        break;\n", unit_.case_name(type, variant), arm);
  }
  return fmt::format("    switch (value.tag) {{\n{}    default:\n        break;\n    }}\n", text);
}

std::string Boundary::copy_of_parts(TypeId type, const std::string& result, Conversion convert) {
  const Layout& layout = unit_.layouts.of(type);
  std::string text = fmt::format("    {}result;\n", result);
  if (!layout.cases.empty()) {
    text += fmt::format("    mi_clear(&result, sizeof result);\n    result.{0} = value.{0};\n",
                        layout.is_option ? "is_some" : "tag");
  }
  text += for_each_part(type, [&](TypeId part, const std::string& path) {
    return fmt::format("result.{} = {};", path, convert(part, "value." + path));
  });
  return text + "    return result;\n";
}

std::string Boundary::from_c(TypeId type, const std::string& value) {
  const Layout& layout = unit_.layouts.of(type);
  if (is_plain(type)) return value;
  if (layout.shape == Shape::kString) return from_parameters(type, fmt::format("{0}.bytes, {0}.size", value));
  if (!layout.element) return from_parameters(type, value);
  return from_parameters(type, layout.length < 0 ? fmt::format("{0}.items, {0}.length", value) : value + ".items");
}

std::string Boundary::from_parameters(TypeId type, const std::string& arguments) {
  const Layout& layout = unit_.layouts.of(type);
  if (is_plain(type) && !layout.element) return arguments;
  if (is_handle(type)) return fmt::format("{}(({}){})", unit_.inc_ref(type), unit_.c_type(type), arguments);
  if (layout.shape == Shape::kString) return fmt::format("mi_string_from_c({})", arguments);
  std::string taken = declarator(type) + (is_callback(type) ? "call, void *context" : "value");
  if (layout.element) taken = items_declarator(layout.element) + (layout.length < 0 ? "items, size_t length" : "items");
  const std::string& name = function(type, "from_c", unit_.declarator(type), taken, [&] {
    if (is_callback(type)) return closure_from_c(type);
    if (layout.element) return items_from_c(type);
    return copy_of_parts(type, unit_.declarator(type),
                         [&](TypeId part, const std::string& value) { return from_c(part, value); });
  });
  return fmt::format("{}({})", name, arguments);
}

std::string Boundary::items_from_c(TypeId type) {
  const Layout& layout = unit_.layouts.of(type);
  const std::string count = layout.length < 0 ? "length" : std::to_string(layout.length);
  if (layout.length == 0) {
    return fmt::format("    {}result = {};\n    (void)items;\n    return result;\n", unit_.declarator(type),
                       unit_.zero_initialiser(type));
  }
  const std::string start =
      layout.shape == Shape::kBuffer ? fmt::format(" = {}((mi_Size){})", unit_.buffer_maker(type), count) : "";
  return fmt::format("    {}result{};\n{}    return result;\n", unit_.declarator(type), start,
                     loop(count, fmt::format("result.items[i] = {};", from_c(layout.element, "items[i]"))));
}

std::string Boundary::closure_from_c(TypeId type) {
  const std::vector<TypeId> capsules = unit_.layouts.classes_of(type);
  const TypeId capsule = *std::ranges::find(capsules, mir::Target::Kind::kHost,
                                            [&](TypeId one) { return unit_.layouts.capsule(one).target.kind; });
  return fmt::format(
      "    void *code = NULL;\n    mi_copy_code(&code, &call, sizeof call);\n    return ({}){}(code, context);\n",
      unit_.c_type(type), unit_.object_maker(capsule));
}

std::string Boundary::to_c(TypeId type, const std::string& value) {
  const Layout& layout = unit_.layouts.of(type);
  if (is_plain(type)) return value;
  if (is_handle(type)) return fmt::format("({}){}({})", declarator(type), unit_.inc_ref(type), value);
  const std::string& name = function(type, "to_c", declarator(type), unit_.declarator(type) + "value", [&] {
    if (layout.element) return items_to_c(type);
    if (layout.shape != Shape::kString) {
      return copy_of_parts(type, declarator(type),
                           [&](TypeId part, const std::string& path) { return to_c(part, path); });
    }
    return fmt::format("    {}result = {{mi_terminated_copy(value), (size_t)value.size}};\n    return result;\n",
                       declarator(type));
  });
  return fmt::format("{}({})", name, value);
}

std::string Boundary::items_to_c(TypeId type) {
  const Layout& layout = unit_.layouts.of(type);
  const std::string item = to_c(layout.element, "value.items[i]");
  if (layout.length >= 0) {
    return fmt::format("    {}result;\n{}    return result;\n", declarator(type),
                       loop(std::to_string(layout.length), fmt::format("result.items[i] = {};", item)));
  }
  return fmt::format(
      "    {0}*items = ({0}*)mi_items_alloc(value.length, sizeof *items);\n"
      "    {1}result = {{items, (size_t)value.length}};\n{2}    return result;\n",
      is_plain(layout.element) ? unit_.declarator(layout.element) : declarator(layout.element), declarator(type),
      loop("result.length", fmt::format("items[i] = {};", item)));
}

std::string Boundary::free_c(TypeId type, const std::string& value) {
  const Layout& layout = unit_.layouts.of(type);
  if (is_plain(type)) return {};
  if (is_handle(type)) return fmt::format("{}(({}){});", unit_.dec_ref(type), unit_.c_type(type), value);
  if (layout.shape == Shape::kString) return fmt::format("mi_items_free({0}.bytes, {0}.size + 1);", value);
  const std::string& name = function(type, "free_c", "void ", declarator(type) + "value", [&] {
    if (!layout.element)
      return for_each_part(type, [&](TypeId part, const std::string& path) { return free_c(part, "value." + path); });
    std::string body = free_c(layout.element, "value.items[i]");
    if (!body.empty()) body = loop(layout.length < 0 ? "value.length" : std::to_string(layout.length), body);
    if (layout.length < 0) body += "    mi_items_free(value.items, value.length * sizeof *value.items);\n";
    return body.empty() ? "    (void)value;\n" : body;
  });
  return fmt::format("{}({});", name, value);
}

std::string Boundary::callback_caller(TypeId capsule) {
  const check::Type& node = unit_.checked.types[unit_.layouts.capsule(capsule).holder];
  std::string taken = unit_.declarator(capsule) + "self";
  for (size_t at = 0; at < node.parameters().size(); at++)
    taken += fmt::format(", {}{}value{}", unit_.declarator(node.arguments[at]), node.is_out(at) ? "*" : "", at + 1);
  const std::string result = node.result() <= check::kVoidType ? "void " : unit_.declarator(node.result());
  return function(capsule, "invoke", result, taken, [&] { return callback_body(capsule); });
}

std::string Boundary::callback_body(TypeId capsule) {
  const TypeId type = unit_.layouts.capsule(capsule).holder;
  const check::Type& node = unit_.checked.types[type];
  std::string before =
      fmt::format("    {}call;\n    mi_copy_code(&call, &self->code, sizeof call);\n", declarator(type));
  std::string after = "    mi_after_callback();\n";
  std::string call = "call(self->context";
  for (size_t at = 0; at < node.parameters().size(); at++) {
    const TypeId parameter = node.arguments[at];
    const Layout& layout = unit_.layouts.of(parameter);
    std::string value = fmt::format("value{}", at + 1);
    if (layout.shape == Shape::kString) {
      call += fmt::format(", {0}.size != 0 ? {0}.bytes : \"\", (size_t){0}.size", value);
      continue;
    }
    if (!is_plain(layout.element ? layout.element : parameter)) {
      const std::string copy = fmt::format("copy{}", at + 1);
      before += fmt::format("    {}{} = {};\n", declarator(parameter), copy, to_c(parameter, value));
      after += fmt::format("    {}\n", free_c(parameter, value = copy));
    }
    call += fmt::format(", {}{}", value, layout.element && !node.is_out(at) ? ".items" : "");
    if (layout.element && layout.length < 0) call += fmt::format(", (size_t){}.length", value);
  }
  if (node.result() <= check::kVoidType) return fmt::format("{}    {});\n{}", before, call, after);
  // What the callback gives may be a part of what it was lent, so it is copied first.
  return fmt::format("{}    {}given = {});\n    {}result = {};\n{}    return result;\n", before,
                     declarator(node.result()), call, unit_.declarator(node.result()), from_c(node.result(), "given"),
                     after);
}

}  // namespace mic::emit
