// The names that a module gets from its `use` lines and from the prelude.
#include <algorithm>
#include <array>

#include "check/declare.h"

namespace mic::check {
namespace {

struct KnownName {
  Text module;
  Text name;
};

// In the order of Known.
constexpr std::array<KnownName, static_cast<size_t>(Known::kNone)> kKnownNames{{
    {"system.string", "String"},         {"system.option", "Option"},
    {"system.result", "Result"},         {"system.collections.array", "Array"},
    {"system.collections.list", "List"}, {"system.collections.map", "Map"},
    {"system.collections.set", "Set"},   {"system.range", "Range"},
    {"system.future", "Future"},         {"system.text", "Regex"},
    {"system.ops", "Equatable"},         {"system.ops", "Addable"},
    {"system.ops", "Multiplicable"},     {"system.ops", "Iterable"},
    {"system.memory", "Cloneable"},      {"system.operators", "Add"},
    {"system.operators", "Sub"},         {"system.operators", "Mul"},
    {"system.operators", "Div"},         {"system.operators", "Rem"},
    {"system.operators", "Neg"},         {"system.operators", "Ordered"},
    {"system.operators", "Hashable"},
}};

constexpr std::array<Text, 5> kModulesGivingResults{"system.result", "system.fs", "system.os", "system.json",
                                                    "system.text"};

bool is_type_symbol(const Symbol& symbol) {
  return std::holds_alternative<TypeDeclId>(symbol.entity) || std::holds_alternative<AliasId>(symbol.entity);
}

// Library modules share their private names, apart from the C functions that each declares for itself.
bool is_visible(const Context& cx, ModuleId module, const Symbol& symbol) {
  return !symbol.is_private || (cx.in_library() && cx.is_library(module));
}

bool is_runtime_function(const Context& cx, const Symbol& symbol) {
  const auto* function = std::get_if<FunctionId>(&symbol.entity);
  return function != nullptr && cx.syntax_of(*function).linkage == ast::Function::Linkage::kRuntime;
}

void report_clash(Context& cx, NameId name, Span one, Span other) {
  const bool is_later = one.begin > other.begin;
  cx.report(is_later ? one : other, kImportClash, name).note(is_later ? other : one, kFirstMeaning).help(kRenameImport);
}

void bring(Context& cx, ImportId id, NameId name, const Entity& entity) {
  Namespace& names = cx.namespaces[cx.here.module];
  const Span span = cx.imports[id].span;
  const auto [earlier, is_new] = names.imported.try_emplace(name, Imported{entity, id});
  if (std::holds_alternative<Broken>(entity) || std::holds_alternative<Broken>(earlier->second.entity)) return;
  if (!is_new && earlier->second.entity != entity)
    report_clash(cx, name, span, cx.imports[earlier->second.import].span);
  const auto own = names.symbols.find(name);
  if (own != names.symbols.end() && is_type_symbol(own->second) && own->second.entity != entity) {
    report_clash(cx, name, own->second.span, span);
  }
}

void bring_all(Context& cx, ImportId id, ModuleId module) {
  const Namespace& source = cx.namespaces[module];
  for (const NameId name : source.symbol_order) {
    const Symbol& symbol = source.symbols.at(name);
    if (is_visible(cx, module, symbol) && !(symbol.is_private && is_runtime_function(cx, symbol)))
      bring(cx, id, name, symbol.entity);
  }
}

// A whole library module also shows the types of the modules that it imports whole, at any depth.
void show_types_through(Context& cx, ImportId id, ModuleId first) {
  std::vector<ModuleId> reached{first};
  for (size_t i = 0; i < reached.size(); i++) {
    const Namespace& source = cx.namespaces[reached[i]];
    for (const ImportId inner : source.imports) {
      const Import& import = cx.imports[inner];
      if (import.module && import.brings_all() && std::ranges::find(reached, import.module) == reached.end()) {
        reached.push_back(import.module);
      }
    }
    for (const NameId name : source.symbol_order) {
      const Symbol& symbol = source.symbols.at(name);
      if (symbol.is_private || !is_type_symbol(symbol)) continue;
      cx.namespaces[cx.here.module].shown.try_emplace(name, Imported{symbol.entity, id});
    }
  }
}

bool refuse_beside_own_result(Context& cx, const Import& import) {
  const auto& symbols = cx.namespaces[cx.here.module].symbols;
  const auto own = symbols.find(words().result);
  const Text path = cx.program.modules[import.module].path;
  if (own == symbols.end() || !is_type_symbol(own->second)) return false;
  if (std::ranges::find(kModulesGivingResults, path) == kModulesGivingResults.end()) return false;
  const Span declared = own->second.span;
  const bool is_later = declared.begin > import.span.begin;
  cx.report(is_later ? declared : import.span, kOwnResult, path).note(is_later ? import.span : declared, kFirstMeaning);
  return true;
}

void resolve_import(Context& cx, ImportId id) {
  const Import& import = cx.imports[id];
  const NameId name = import.alias.id ? import.alias.id : import.item.id;
  if (!import.module) {
    if (name) bring(cx, id, name, Broken{});
    cx.namespaces[cx.here.module].has_lost_names |= !name;
    return;
  }
  if (refuse_beside_own_result(cx, import) && cx.program.modules[import.module].path == kModulesGivingResults[0])
    return;
  if (name) return bring(cx, id, name, import.item.id ? exported(cx, import.module, import.item) : import.module);
  bring_all(cx, id, import.module);
  cx.namespaces[cx.here.module].has_lost_names |= cx.program.modules[import.module].syntax.has_lost_names;
  if (cx.is_library(import.module) && !cx.in_library()) show_types_through(cx, id, import.module);
}

}  // namespace

void recognise_known_type(Context& cx, TypeDeclId id) {
  TypeDecl& declaration = cx.program.type_decls[id];
  const Module& module = cx.program.modules[declaration.module];
  const auto* found = std::ranges::find(kKnownNames, text_of(declaration.name), &KnownName::name);
  if (!module.is_library || found == kKnownNames.end() || found->module != module.path) return;
  declaration.known = static_cast<Known>(found - kKnownNames.begin());
  cx.program.known[static_cast<size_t>(declaration.known)] = id;
  if (declaration.known == Known::kArray) cx.program.generics[declaration.generics.back()].is_value = true;
}

void fill_prelude(Context& cx) {
  for (const Text path : {"system.io", "system.result", "system.ops", "system.memory"}) {
    const Namespace& names = cx.namespaces[cx.module_at.at(intern(path))];
    for (const NameId name : names.symbol_order) {
      if (const Symbol& symbol = names.symbols.at(name); !symbol.is_private) cx.prelude[name] = symbol.entity;
    }
  }
  const auto add = [&](HashMap<NameId, Entity>& table, Known known) {
    table[intern(kKnownNames[static_cast<size_t>(known)].name)] = cx.program.known[static_cast<size_t>(known)];
  };
  for (const Known known : {Known::kString, Known::kOption, Known::kFuture}) add(cx.prelude, known);
  for (const Known known : {Known::kArray, Known::kList, Known::kMap, Known::kSet, Known::kRange}) {
    add(cx.prelude_types, known);
  }
}

void resolve_imports(Context& cx, ModuleId module) {
  const Visit visit(cx, module);
  for (const ImportId import : cx.namespaces[module].imports) resolve_import(cx, import);
}

Entity exported(Context& cx, ModuleId module, ast::Name name) {
  const Namespace& source = cx.namespaces[module];
  const Text path = cx.program.modules[module].path;
  const auto found = source.symbols.find(name.id);
  if (found != source.symbols.end()) {
    if (is_visible(cx, module, found->second)) return found->second.entity;
    if (!cx.is_library(module)) {
      cx.report(name.span, kPrivateToModule, name.id, path).note(found->second.span, kDeclaredHere, name.id);
      return Broken{};
    }
  }
  if (source.has_lost_names) return Broken{};
  Diagnostic& error = cx.report(name.span, kNotExported, path, name.id);
  if (const auto inner = source.imported.find(name.id); inner != source.imported.end() && !cx.is_library(module)) {
    error.note(cx.imports[inner->second.import].span, kOnlyImported);
    return Broken{};
  }
  std::vector<NameId> visible = source.symbol_order;
  std::erase_if(visible, [&](NameId other) { return source.symbols.at(other).is_private; });
  suggest(error, name.id, visible);
  return Broken{};
}

}  // namespace mic::check
