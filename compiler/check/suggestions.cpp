// Errors that try to guess what was meant.
#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

#include "check/declare.h"
#include "support/embedded.h"
#include "syntax/parse.h"

namespace mic::check {
namespace {

struct Habit {
  Text foreign;
  Text miri;
};

// What other languages call these things.
constexpr auto kValueHabits = std::to_array<Habit>({
    {"True", "true"},
    {"False", "false"},
    {"null", "None"},
    {"nil", "None"},
    {"NULL", "None"},
    {"this", "self"},
    {"printf", "print"},
    {"puts", "println"},
    {"range", "start..end"},
    {"elif", "else if"},
    {"len", ".length()"},
    {"str", "f\"{...}\""},
});
constexpr auto kTypeHabits = std::to_array<Habit>({
    {"str", "String"},
    {"string", "String"},
    {"char", "String"},
    {"double", "float"},
    {"long", "int"},
    {"usize", "int"},
    {"isize", "int"},
    {"byte", "u8"},
    {"boolean", "bool"},
    {"Vec", "List"},
    {"dict", "Map"},
    {"map", "Map"},
    {"HashMap", "Map"},
    {"Optional", "Option"},
});
constexpr auto kMemberHabits = std::to_array<Habit>({
    {"len", "length"},
    {"size", "length"},
    {"count", "length"},
    {"append", "push"},
    {"add", "push"},
    {"push", "add"},
    {"has", "contains"},
    {"contains", "contains_key"},
    {"unwrap", "expect"},
    {"strip", "trim"},
    {"items", "entries"},
    {"startswith", "starts_with"},
    {"endswith", "ends_with"},
    {"upper", "to_upper"},
    {"lower", "to_lower"},
});

Text miri_word(std::span<const Habit> habits, NameId name) {
  const auto found = std::ranges::find(habits, text_of(name), &Habit::foreign);
  return found != habits.end() ? found->miri : Text{};
}

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
size_t edit_distance(Text from, Text to) {
  const auto same = [&](size_t i, size_t j) { return std::tolower(from[i]) == std::tolower(to[j]); };
  std::vector<size_t> older(to.size() + 1), old(to.size() + 1), row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < from.size(); i++) {
    older.swap(old);
    old.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < to.size(); j++) {
      row[j + 1] = std::min({row[j] + 1, old[j + 1] + 1, old[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
    }
  }
  return row.back();
}

void index_statement(Context& cx, const ast::Tree& tree, const ast::Stmt& statement, const std::string& module) {
  const auto add = [&](NameId name, ast::Visibility visibility) {
    if (visibility != ast::Visibility::kPrivate) cx.library_index.try_emplace(name, module);
  };
  if (const auto* type = statement.as<const ast::TypeDecl*>()) add((*type)->name.id, (*type)->visibility);
  if (const auto* declared = statement.as<ast::FunctionDecl>()) {
    const ast::Function& function = tree[declared->function];
    if (function.linkage != ast::Function::Linkage::kRuntime) add(function.name.id, function.visibility);
  }
  if (const auto* variables = statement.as<ast::Variables>()) {
    for (const ast::Binding& binding : variables->bindings) {
      if (const auto* name = tree[binding.pattern].as<ast::NamePattern>()) add(name->name, variables->visibility);
    }
  }
}

// Parses the library on the side, so that the program gains no modules.
void index_library(Context& cx) {
  Sources sources;
  ast::Tree tree;
  Diagnostics ignored;
  for (const EmbeddedFile& file : library_files()) {
    const FileId id = sources.add({.text = std::string(file.text), .is_library = true});
    for (const ast::StmtId statement : syntax::parse(sources, id, tree, ignored).statements) {
      index_statement(cx, tree, tree[statement], module_path_of(file.path));
    }
  }
}

bool suggest_module(Context& cx, Diagnostic& error, NameId name) {
  for (const ModuleId module : cx.program.initialisation_order) {
    const auto found = cx.namespaces[module].symbols.find(name);
    if (module == cx.here.module || module == cx.program.entry || found == cx.namespaces[module].symbols.end())
      continue;
    const std::string& path = cx.program.modules[module].path;
    if (found->second.is_private) {
      error.note(found->second.span, kPrivateThere, path);
    } else {
      error.help(kAddUse, fmt::format("{}.{{{}}}", path, name));
    }
    return true;
  }
  if (cx.library_index.empty()) index_library(cx);
  const auto found = cx.library_index.find(name);
  if (found != cx.library_index.end()) error.help(kAddUse, found->second);
  return found != cx.library_index.end();
}

bool suggest_member_of_owner(Context& cx, Diagnostic& error, NameId name) {
  if (!cx.here.owner) return false;
  for (const TypeId above : supertypes(cx.program, declared_type(cx.program, cx.here.owner))) {
    const TypeDecl& declaration = *declaration_of(cx.program, above);
    const auto method = declaration.method_named.find(name);
    const auto member = declaration.member_named.find(name);
    if (method == declaration.method_named.end() && member == declaration.member_named.end()) continue;
    const bool needs_self = method != declaration.method_named.end()
                                ? cx.program.functions[method->second].kind == Function::Kind::kMethod
                                : member->second.kind == Member::Kind::kField;
    if (needs_self) {
      error.help(kWriteSelf, name);
    } else {
      error.help(kQualify, declaration.name, name);
    }
    return true;
  }
  return false;
}

bool suggest_variant(Context& cx, Diagnostic& error, NameId name) {
  for (const TypeDecl& declaration : cx.program.type_decls.values()) {
    if (declaration.kind == TypeDecl::Kind::kEnum && declaration.member_named.contains(name) &&
        !cx.is_library(declaration.module)) {
      error.help(kQualify, declaration.name, name);
      return true;
    }
  }
  return false;
}

std::vector<NameId> names_in_scope(const Context& cx, bool only_types) {
  std::vector<NameId> names;
  const auto add = [&](NameId name, const Entity& entity) {
    const bool is_type = std::holds_alternative<TypeDeclId>(entity) || std::holds_alternative<AliasId>(entity);
    if (is_type || !only_types) names.push_back(name);
  };
  const Namespace& module = cx.namespaces[cx.here.module];
  for (const Local& local : cx.here.locals) add(local.name, local.entity);
  for (const GenericId generic : cx.here.generics) names.push_back(cx.program.generics[generic].name);
  for (const auto& [name, symbol] : module.symbols) add(name, symbol.entity);
  for (const auto& [name, imported] : module.imported) add(name, imported.entity);
  for (const auto& [name, entity] : cx.prelude) add(name, entity);
  for (const auto& [name, entity] : cx.prelude_types) add(name, entity);
  for (TypeId type = kVoidType; only_types && !primitive_name(type).empty(); type.index++) {
    names.push_back(intern(primitive_name(type)));
  }
  return names;
}

bool may_inherit_anything(Context& cx, TypeId type) {
  if (cx.types[type].kind == TypeKind::kGeneric && cx.program.generics[cx.types[type].generic()].bound == kErrorType)
    return true;
  return std::ranges::any_of(supertypes(cx.program, type), [&](TypeId above) {
    return cx.types_with_lost_parents.contains(cx.types[above].declaration());
  });
}

std::vector<NameId> member_names(Context& cx, TypeId type) {
  std::vector<NameId> names;
  for (const TypeId above : supertypes(cx.program, type)) {
    const TypeDecl& declaration = *declaration_of(cx.program, above);
    const auto add = [&](NameId name, ast::Visibility visibility) {
      if (visibility != ast::Visibility::kPrivate || !cx.is_library(declaration.module)) names.push_back(name);
    };
    for (const auto& [name, member] : declaration.member_named) add(name, member.visibility);
    for (const auto& [name, method] : declaration.method_named) add(name, cx.syntax_of(method).visibility);
  }
  return names;
}

// Nothing unless the type is an Array.
TypeId list_for(Context& cx, TypeId array) {
  if (known_of(cx.program, array) != Known::kArray) return {};
  return known_type(cx.program, Known::kList, {cx.types[array].arguments[0]});
}

bool is_whole_number(Text text) {
  return !text.empty() && std::all_of(text.begin() + (text[0] == '-' ? 1 : 0), text.end(),
                                      [](char letter) { return letter >= '0' && letter <= '9'; });
}

}  // namespace

std::string counted(size_t count, Text noun) {
  return count == 0 ? fmt::format("no {}s", noun) : fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

NameId closest(NameId wrong, std::span<const NameId> candidates) {
  constexpr size_t kLongestCompared = 64;
  const Text text = text_of(wrong);
  if (text.size() > kLongestCompared) return {};
  const size_t limit = text.size() / 3;
  std::optional<std::pair<size_t, Text>> best;
  for (const NameId candidate : candidates) {
    const Text other = text_of(candidate);
    if (other.size() > text.size() + limit || other.size() + limit < text.size()) continue;
    const std::pair rank{edit_distance(text, other), other};
    if (rank.first <= limit && (!best || rank < *best)) best = rank;
  }
  return best ? intern(best->second) : NameId{};
}

void suggest(Diagnostic& diagnostic, NameId wrong, std::span<const NameId> candidates) {
  if (const NameId meant = closest(wrong, candidates); meant && meant != wrong) diagnostic.help(kDidYouMean, meant);
}

void report_unknown_name(Context& cx, ast::Name name) {
  const auto& variables = cx.namespaces[cx.here.module].variables;
  if (const auto later = variables.find(name.id); later != variables.end()) {
    cx.report(name.span, kUsedBeforeDeclaration, name.id)
        .note(cx.program.variables[later->second.front()].span, kDeclaredHere, name.id);
    return;
  }
  if (cx.namespaces[cx.here.module].has_lost_names) return;
  Diagnostic& error = cx.report(name.span, kUnknownName, name.id);
  if (cx.suggestions_left-- <= 0) return;
  if (suggest_member_of_owner(cx, error, name.id) || suggest_variant(cx, error, name.id)) return;
  if (const Text word = miri_word(kValueHabits, name.id); !word.empty()) {
    error.help(kSpelledHere, word);
  } else if (!suggest_module(cx, error, name.id)) {
    suggest(error, name.id, names_in_scope(cx, false));
  }
}

void report_unknown_type(Context& cx, ast::Name name) {
  if (cx.namespaces[cx.here.module].has_lost_names) return;
  Diagnostic& error = cx.report(name.span, kUnknownTypeName, name.id);
  if (cx.suggestions_left-- <= 0) return;
  if (const Text word = miri_word(kTypeHabits, name.id); !word.empty()) {
    error.help(kSpelledHere, word);
  } else if (!suggest_module(cx, error, name.id)) {
    suggest(error, name.id, names_in_scope(cx, true));
  }
}

void report_unknown_member(Context& cx, TypeId type, ast::Name name) {
  if (type == kErrorType || may_inherit_anything(cx, type)) return;
  Diagnostic& error = cx.report(name.span, kNoSuchMember, cx.show(type), name.id);
  if (cx.suggestions_left-- <= 0) return;
  const auto has = [&](TypeId holder, NameId member) {
    const std::vector<NameId> names = member_names(cx, holder);
    return std::ranges::find(names, member) != names.end();
  };
  const TypeId payload = payload_of(cx.program, type);
  const NameId usual = intern(miri_word(kMemberHabits, name.id));
  if (payload && has(payload, name.id)) {
    error.help(kUnwrapIt);
  } else if (cx.types[type].kind == TypeKind::kGeneric && supertypes(cx.program, type).empty()) {
    error.help(kAddBound, cx.program.generics[cx.types[type].generic()].name);
  } else if (const TypeId list = list_for(cx, type);
             list && !has(type, usual) && (has(list, name.id) || has(list, usual))) {
    const TypeId element = cx.types[list].arguments[0];
    error.help(kArrayCannotGrow, element == kUnknownType ? "int" : cx.show(element));
  } else if (has(type, usual)) {
    error.help(kDidYouMean, usual);
  } else if (text_of(name.id) == "to_string") {
    error.help(kFormatIt);
  } else {
    suggest(error, name.id, member_names(cx, type));
  }
}

void explain_mismatch(Context& cx, Diagnostic& error, TypeId found, TypeId expected) {
  Program& program = cx.program;
  const TypeId payload = payload_of(program, found);
  const Known from = known_of(program, found);
  const Known to = known_of(program, expected);
  const TypeDecl* wanted = declaration_of(program, expected);
  if (payload && payload != kUnknownType && is_assignable(program, payload, expected)) {
    error.help(kUnwrapIt);
  } else if (payload && expected == kBoolType) {
    error.help(kTestOptional);
  } else if (to == Known::kResult && is_assignable(program, found, cx.types[expected].arguments[0])) {
    error.help(kWrapIt, "Ok");
  } else if (to == Known::kResult && is_assignable(program, found, cx.types[expected].arguments[1])) {
    error.help(kWrapIt, "Err");
  } else if (is_float(expected) && is_whole_number(cx.text(error.span))) {
    error.help(kWriteFloat, cx.text(error.span));
  } else if (is_number(found) && is_number(expected)) {
    error.help(kCastIt, cx.show(expected));
  } else if (cx.types[found].kind == TypeKind::kFunction && cx.types[found].result() == expected) {
    error.help(kCallIt);
  } else if (to == Known::kString && (is_number(found) || found == kBoolType)) {
    error.help(kFormatIt);
  } else if (expected == kBoolType && is_number(found)) {
    error.help(kCompareIt);
  } else if (from == Known::kArray && to == Known::kList) {
    error.help(kCopyToList);
  } else if (to == Known::kSet && cx.text(error.span) == "{}") {
    error.help(kEmptySet);
  } else if (wanted != nullptr && wanted->kind == TypeDecl::Kind::kTrait && declaration_of(program, found) != nullptr) {
    if (meets_bound(program, found, ast::Bound::kExtends, expected)) {
      error.help(kStructIsNoTraitValue);
    } else if (declaration_of(program, found)->kind == TypeDecl::Kind::kClass) {
      error.help(kImplementTrait, cx.show(found), cx.show(expected));
    }
  } else if (cx.types[expected].has_unknown) {
    error.help(kAnnotateUnknown);
  }
}

void report_mismatch(Context& cx, Span span, TypeId found, TypeId expected) {
  explain_mismatch(cx, cx.report(span, kMismatch, cx.show(expected), cx.show(found)), found, expected);
}

}  // namespace mic::check
