// Finds and parses modules, following their `use` lines.
#include <algorithm>
#include <array>

#include "check/declare.h"
#include "check/gpu.h"
#include "support/embedded.h"
#include "support/files.h"
#include "syntax/parse.h"

namespace mic::check {
namespace {

constexpr Text kExtension = ".mi";
constexpr Text kLocalRoot = "local.";

constexpr std::array<Text, 12> kPreludeModules{
    "system.option",
    "system.result",
    "system.ops",
    "system.memory",
    "system.string",
    "system.io",
    "system.range",
    "system.future",
    "system.collections.list",
    "system.collections.array",
    "system.collections.map",
    "system.collections.set",
};

std::string file_of(Text module_path) {
  std::string file(module_path);
  std::ranges::replace(file, '.', '/');
  return file + std::string(kExtension);
}

std::string joined(ast::List<ast::Name> path) {
  std::string text;
  for (const ast::Name& segment : path) text += fmt::format("{}{}", text.empty() ? "" : ".", segment.id);
  return text;
}

// A block that ends the file is no scope, so that a program may be indented as a whole.
std::vector<ast::StmtId> flatten(const ast::Tree& tree, ast::Block block) {
  std::vector<ast::StmtId> statements(block.begin(), block.end());
  const auto* last = block.empty() ? nullptr : tree[block.back()].as<ast::NestedBlock>();
  if (last == nullptr) return statements;
  statements.pop_back();
  statements.insert(statements.end(), last->body.begin(), last->body.end());
  return statements;
}

class Loader {
 public:
  explicit Loader(Context& cx) : cx_(cx) {}

  // Nothing if there is no such file, and then `failure_` may say why.
  ModuleId find_or_load(const std::string& path) {
    if (const auto known = cx_.module_at.find(intern(path)); known != cx_.module_at.end()) return known->second;
    std::optional<SourceFile> file = path.starts_with(kLocalRoot) ? read_local(path) : read_library(path);
    return file ? add(path, path, cx_.program.sources.add(std::move(*file))) : ModuleId{};
  }

  ModuleId add(const std::string& path, Text imported_as, FileId file) {
    Program& program = cx_.program;
    const ast::Module syntax = syntax::parse(program.sources, file, program.tree, cx_.diagnostics);
    program.type_of.reserve(program.tree.exprs.size());
    program.meaning_of.reserve(program.tree.exprs.size());
    const bool is_library = program.sources[file].is_library;
    const ModuleId id = program.modules.add({path, syntax, is_library, flatten(program.tree, syntax.statements)});
    cx_.namespaces.add({});
    cx_.module_at[intern(imported_as)] = id;
    loading_.push_back(id);
    for (const ast::StmtId statement : program.modules[id].statements) {
      if (const auto* use = cx_.tree[statement].as<ast::Use>()) follow(*use, cx_.tree[statement].span);
    }
    if (syntax.has_regex) find_or_load("system.text");
    if (!is_library && may_have_gpu_code(program.sources[file].text)) find_or_load(std::string(kGpuTypesModule));
    loading_.pop_back();
    if (!is_library) program.initialisation_order.push_back(id);
    return id;
  }

 private:
  // Where small code counts for more than speed, a module's `_lean` twin stands in for it.
  std::optional<SourceFile> read_library(Text path) const {
    std::optional<SourceFile> lean;
    if (cx_.program.platform.is_lean()) lean = read_embedded(file_of(std::string(path) + "_lean"));
    return lean ? lean : read_embedded(file_of(path));
  }

  static std::optional<SourceFile> read_embedded(const std::string& file) {
    const auto files = library_files();
    const auto found = std::ranges::lower_bound(files, Text(file), {}, &EmbeddedFile::path);
    if (found == files.end() || found->path != file) return std::nullopt;
    return SourceFile{.path = file, .project_path = file, .text = std::string(found->text), .is_library = true};
  }

  std::optional<SourceFile> read_local(Text path) {
    const std::string file = file_of(path.substr(kLocalRoot.size()));
    const bool needs_slash = !cx_.project_root.empty() && !cx_.project_root.ends_with('/');
    failed_file_ = cx_.project_root + (needs_slash ? "/" : "") + file;
    std::optional<std::string> text = read_file(failed_file_, failure_);
    if (!text) return std::nullopt;
    return SourceFile{.path = failed_file_, .project_path = file, .text = std::move(*text)};
  }

  void follow(const ast::Use& use, Span span) {
    if (use.path.empty()) return;
    const Text root = text_of(use.path[0].id);
    const std::string path = joined(use.path);
    const Span path_span{use.path.front().span.begin, use.path.back().span.end};
    if (root != "system" && root != "local") {
      report_bad_root(path, path_span);
      return add_imports(use, {}, span);
    }
    const ModuleId module = find_or_load(path);
    if (module || use.items.empty()) return add_imports(use, accept(module, path, path_span), span);
    // Where the path is a folder, the braces list modules.
    const std::vector<ModuleId> listed = load_listed(use, path);
    if (listed.empty()) return add_imports(use, accept(find_or_load(path), path, path_span), span);
    for (size_t i = 0; i < listed.size(); i++) {
      const ast::ImportItem& item = use.items[i];
      const std::string inner = fmt::format("{}.{}", path, item.name.id);
      add_import(
          {.module = accept(find_or_load(inner), inner, item.name.span), .alias = item.alias, .span = item.name.span});
    }
  }

  // Empty if none of them is a module.
  std::vector<ModuleId> load_listed(const ast::Use& use, Text folder) {
    std::vector<ModuleId> listed;
    for (const ast::ImportItem& item : use.items)
      listed.push_back(find_or_load(fmt::format("{}.{}", folder, item.name.id)));
    if (std::ranges::none_of(listed, [](ModuleId module) { return static_cast<bool>(module); })) listed.clear();
    return listed;
  }

  void add_imports(const ast::Use& use, ModuleId module, Span span) {
    if (use.items.empty() || use.alias.id) add_import({.module = module, .alias = use.alias, .span = span});
    for (const ast::ImportItem& item : use.items) {
      add_import({.module = module, .item = item.name, .alias = item.alias, .span = item.name.span});
    }
  }

  void add_import(Import import) {
    import.importer = loading_.back();
    cx_.namespaces[import.importer].imports.push_back(cx_.imports.add(import));
  }

  // Reports a module that is missing or closes a cycle.
  ModuleId accept(ModuleId module, const std::string& path, Span span) {
    if (!module) {
      report_missing(path, span);
      return {};
    }
    const auto start = std::ranges::find(loading_, module);
    if (start == loading_.end() || cx_.is_library(module)) return module;
    std::string cycle;
    for (auto link = start; link != loading_.end(); ++link) cycle += cx_.program.modules[*link].path + " -> ";
    cx_.report(span, kImportCycle, cycle + cx_.program.modules[module].path);
    return module;
  }

  void report_bad_root(const std::string& path, Span span) {
    const std::string in_library = "system." + path;
    cx_.report(span, kBadModuleRoot)
        .help(kDidYouMean, intern(read_library(in_library) ? in_library : std::string(kLocalRoot) + path));
  }

  void report_missing(const std::string& path, Span span) {
    Diagnostic& error = cx_.report(span, kNoSuchModule, path);
    if (path.starts_with(kLocalRoot)) {
      error.note({}, kUnreadable, failed_file_, failure_);
      return;
    }
    suggest_library_module(error, path);
  }

  // Compares last segments, so that a module in another folder is found too.
  static void suggest_library_module(Diagnostic& error, Text path) {
    const auto last_segment = [](Text whole) { return intern(whole.substr(whole.rfind('.') + 1)); };
    std::vector<NameId> paths;
    std::vector<NameId> segments;
    for (const EmbeddedFile& file : library_files()) {
      paths.push_back(intern(module_path_of(file.path)));
      segments.push_back(last_segment(text_of(paths.back())));
    }
    const auto found = std::ranges::find(segments, closest(last_segment(path), segments));
    if (found != segments.end()) error.help(kDidYouMean, paths[static_cast<size_t>(found - segments.begin())]);
  }

  Context& cx_;
  std::vector<ModuleId> loading_;
  std::string failed_file_;
  std::string failure_;
};

}  // namespace

std::string module_path_of(Text file) {
  std::string path(file.ends_with(kExtension) ? file.substr(0, file.size() - kExtension.size()) : file);
  std::ranges::replace(path, '/', '.');
  return path;
}

ModuleId load_library_module(Context& cx, Text path) {
  const ModuleId module = Loader(cx).find_or_load(std::string(path));
  if (!module) throw InternalError{fmt::format("the library has no module '{}'", path)};
  return module;
}

void load_prelude(Context& cx) {
  for (const Text path : kPreludeModules) load_library_module(cx, path);
}

void load_entry(Context& cx, FileId entry) {
  const std::string name = module_path_of(cx.program.sources[entry].project_path);
  cx.program.entry = Loader(cx).add(name, std::string(kLocalRoot) + name, entry);
}

}  // namespace mic::check
