// Which attributes exist, and where each may stand.
#include <algorithm>
#include <array>
#include <cctype>

#include "check/declare.h"

namespace mic::check {
namespace {

constexpr unsigned bit(AttributeSite site) { return static_cast<unsigned>(site); }

struct Rule {
  Text name;
  unsigned sites;
  Text described;
  bool takes_text = false;
  bool is_for_library = false;
  Text marks;  // For a name that goes to C: what it may hold beside letters and digits.
};

constexpr unsigned kFunctions = bit(AttributeSite::kFunction) | bit(AttributeSite::kRuntimeFunction);
constexpr unsigned kForeign = bit(AttributeSite::kRuntimeFunction) | bit(AttributeSite::kStruct);
constexpr auto kRules = std::to_array<Rule>({
    {"must_use", bit(AttributeSite::kEnum), "an enum"},
    {"non_exhaustive", bit(AttributeSite::kEnum), "an enum"},
    {"deprecated", kFunctions | bit(AttributeSite::kClass) | bit(AttributeSite::kEnum),
     "a function, a method, a class or an enum", true},
    {"pure", kFunctions, "a function", false, true},
    {"floats", kFunctions, "a function", false, true},
    {"integers", kFunctions, "a function", false, true},
    {"numbers", kFunctions, "a function", false, true},
    {"header", kForeign, "a 'runtime fn' or a struct", true, false, "./-_+<> "},
    {"link", kForeign, "a 'runtime fn' or a struct", true, false, ".-_+:"},
    {"c_name", bit(AttributeSite::kStruct), "a struct", true, false, "_ "},
});

bool is_spelled_with(Text text, Text marks) {
  const auto is_allowed = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || marks.find(letter) != Text::npos;
  };
  return !text.empty() && std::ranges::all_of(text, is_allowed);
}

void report_unknown(Context& cx, const ast::Attribute& attribute) {
  std::vector<NameId> names;
  for (const Rule& rule : kRules) {
    if (!rule.is_for_library) names.push_back(intern(rule.name));
  }
  suggest(cx.report(attribute.span, kUnknownAttribute, attribute.name.id), attribute.name.id, names);
}

}  // namespace

void check_attributes(Context& cx, ast::List<ast::Attribute> attributes, AttributeSite site) {
  for (const ast::Attribute& attribute : attributes) {
    const auto* rule = std::ranges::find(kRules, text_of(attribute.name.id), &Rule::name);
    if (rule == kRules.end() || (rule->is_for_library && !cx.in_library())) {
      report_unknown(cx, attribute);
    } else if ((rule->sites & bit(site)) == 0) {
      cx.report(attribute.span, kMisplacedAttribute, attribute.name.id, rule->described);
    } else if (rule->takes_text != static_cast<bool>(attribute.argument)) {
      cx.report(attribute.span, kAttributeArgument, attribute.name.id,
                !rule->takes_text     ? "takes no argument"
                : rule->marks.empty() ? "needs a reason in parentheses"
                                      : "needs a name in parentheses");
    } else if (!rule->marks.empty() && !is_spelled_with(text_of(attribute.argument), rule->marks)) {
      cx.report(attribute.span, kAttributeArgument, attribute.name.id, "cannot pass this name to C");
    }
  }
}

const ast::Attribute* find_attribute(ast::List<ast::Attribute> attributes, Text name) {
  for (const ast::Attribute& attribute : attributes) {
    if (text_of(attribute.name.id) == name) return &attribute;
  }
  return nullptr;
}

bool has_attribute(const Context& cx, TypeId type, Text name) {
  const TypeDecl* declaration = declaration_of(cx.program, type);
  if (declaration == nullptr || declaration->kind != TypeDecl::Kind::kEnum) return false;
  const ast::TypeDecl& syntax = *cx.syntax_of(cx.types[type].declaration());
  return find_attribute(syntax.attributes, name) != nullptr || (syntax.has_must_use_keyword && name == "must_use");
}

void warn_if_deprecated(Context& cx, ast::List<ast::Attribute> attributes, NameId name, Span use) {
  const ast::Attribute* attribute = find_attribute(attributes, "deprecated");
  if (attribute != nullptr && !cx.in_library()) cx.report(use, kDeprecated, name, attribute->argument);
}

}  // namespace mic::check
