// Puts the file together: the runtime that it reaches, types and helpers, the library, then the user's code.
#include "emit/emit.h"

#include <bit>
#include <optional>
#include <ranges>

#include "emit/c_text.h"
#include "emit/formats.h"
#include "emit/function_writer.h"
#include "emit/kernels.h"
#include "emit/library.h"
#include "emit/needs.h"
#include "emit/overflow.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

constexpr std::string_view kStandardHeaders[] = {"<math.h>",   "<setjmp.h>", "<stdarg.h>", "<stdio.h>",
                                                 "<stdlib.h>", "<string.h>", "<float.h>"};

// Leaks are for --leak-check to find: the sanitizer would also count what a caught panic abandons.
constexpr const char* kSanitizerOptions = "const char *__asan_default_options(void) { return \"detect_leaks=0\"; }\n\n";

// The names that the runtime gives a library's host, after the prefix.
constexpr std::string_view kPublicNames[] = {
    "host_alloc",  "host_free",  "host_panic",   "host_write",    "module_init",     "module_free", "collect_cycles",
    "poll",        "host_clock", "context_open", "context_close", "context_panic",   "context_t",   "status_t",
    "allocator_t", "panic_t",    "main",         "arena_init",    "arena_high_water"};
constexpr std::string_view kPublicMacros[] = {"OK",           "PANIC",          "OUT_OF_MEMORY", "POISONED",
                                              "THREAD_LOCAL", "HOST_ALLOC",     "HOST_PANIC",    "HOST_WRITE",
                                              "H_INCLUDED",   "IMPLEMENTATION", "IMPLEMENTED"};

class FileWriter {
 public:
  FileWriter(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles, const Options& options)
      : unit_(context, effects, cycles), program_(context.program), options_(options), runtime_(features()) {}

  Files write() {
    reserve_public_names();
    if (platform().is_freestanding) unit_.needs.emplace(opt::Context{program_, unit_.layouts});
    unit_.note_foreign_declarations();
    unit_.names.reserve("fmod");
    unit_.names.reserve("fmodf");
    for (const char* name : {"catcher", "argc", "argv"}) unit_.names.reserve(name);
    if (program_.is_library) {
      unit_.boundary = &library_.emplace(unit_, options_).boundary();
      library_->take_public_runtime(runtime_);
    }
    write_functions();
    const std::string exports = library_ ? library_->write_exports() : "";
    const std::string epilogue = options_.leak_check ? leak_check() : "";
    if (has_collector()) unit_.write_shapes();
    unit_.finish();
    unit_.section(Section::kInlineHelpers) += unit_.frames.definitions();
    if (is_hosted_executable()) entry_body_.insert(0, watch_stack(unit_, headers_));
    // A program that only ends by `exit` or a panic may never release such an object.
    for (const mir::FunctionId drop : program_.drops) {
      if (!unit_.early_callees.contains(drop))
        entry_body_.insert(0, fmt::format("    (void){};\n", unit_.function_name(drop)));
    }
    write_prototypes(unit_.early_callees, Section::kPrototypes);
    std::erase_if(unit_.late_callees, [&](mir::FunctionId id) { return unit_.early_callees.contains(id); });
    write_prototypes(unit_.late_callees, Section::kUsersPrototypes);
    for (const auto& [name, prototype] : unit_.foreign_prototypes) unit_.section(Section::kPrototypes) += prototype;

    for (const Section section : sections(Section::kTypeNames, Section::kLibrary))
      runtime_.add_needs_of(unit_.section(section));
    std::string users_words;
    for (const Section section : sections(Section::kUsersData, Section::kUsersFunctions))
      users_words += words_in(unit_.section(section));
    runtime_.add_needs_of(users_words);
    runtime_.add_needs_of(entry_body_ + epilogue);
    const std::string main = library_ ? exports : main_function(epilogue);
    runtime_.add_needs_of(main);
    add_platform_runtime();
    unit_.write_lines(runtime_.has("mi_file_of"));

    std::string runtime =
        class_bits() + runtime_.take_text() + (options_.use_pools || library_ ? "" : kSanitizerOptions);
    std::string support = joined(Section::kTypeNames, Section::kLibrary, runtime.size());
    std::string users = joined(Section::kUsersData, Section::kUsersFunctions, main.size()) + main;
    if (library_) {
      const std::string swapper = library_->isolate_state({&runtime, &support, &users});
      users += swapper;
      for (const std::string* part : {&runtime, &support, &users}) runtime_.add_needs_of(*part);
      runtime.insert(0, runtime_.take_text());
    }
    users_words += library_ ? users : main;
    const char* advice = platform().is_freestanding ? "It is freestanding: link the hooks that it declares."
                                                    : "Build it with: cc FILE.c -lm";
    std::string text = arranged(library_ ? "" : title(advice) + includes(), runtime + std::move(support), users_words,
                                std::move(users));
    Files files = library_ ? library_files(text) : Files{finished(std::move(text))};
    files.allocates = runtime_.has("mi_system_alloc");
    if (options_.lists_functions) files.functions = miri_names();
    return files;
  }

 private:
  const Platform& platform() const { return program_.checked.platform; }

  void add_platform_runtime() {
    if (platform().has_arena) runtime_.add_needs_of("mi_arena_init mi_arena_high_water");
    if (!platform().is_freestanding) return;
    bool has_double = runtime_.has("mi_float_bits");
    for (const mir::FunctionId id : unit_.written) {
      const mir::Function& function = program_.functions[id];
      const auto note = [&](mir::Operand value) {
        const TypeId type = program_.type_of(function, value);
        has_double |= check::is_float(type) && check::bit_width(type) == 64;
      };
      mir::for_each_statement(function, [&](const mir::Statement& one) { mir::for_each_operand(one, note); });
    }
    if (has_double) runtime_.add_needs_of("MI_HAS_DOUBLE");
  }

  std::map<std::string, std::string> miri_names() {
    const check::Program& checked = program_.checked;
    std::map<std::string, std::string> names;
    names[platform().is_freestanding ? options_.prefix + "_main" : "main"] = "the top level";
    for (const mir::FunctionId id : unit_.written) {
      if (!program_.functions[id].source) continue;
      const check::Function& source = checked.functions[program_.functions[id].source];
      const std::string owner = source.owner ? fmt::format("{}.", checked.type_decls[source.owner].name) : "";
      const uint32_t start = checked.tree[source.syntax].span.begin;
      names[unit_.function_name(id)] =
          fmt::format("{}{}  ({}:{})", owner, source.name ? text_of(source.name) : "fn",
                      checked.sources[checked.sources.file_at(start)].project_path, checked.sources.line_at(start));
    }
    return names;
  }

  bool has_collector() const { return !unit_.cycles.stores.empty(); }

  bool is_hosted_executable() const { return !program_.is_library && !platform().is_freestanding; }

  std::string class_bits() const {
    if (!has_collector()) return {};
    return fmt::format("enum {{ MI_CLASS_BITS = {} }};\n\n", std::bit_width(unit_.layouts.classes().size()));
  }

  void reserve_public_names() {
    unit_.options = options_;
    unit_.prefix = options_.prefix;
    for (const std::string_view name : kPublicNames) unit_.names.reserve(fmt::format("{}_{}", options_.prefix, name));
    for (const std::string_view name : kPublicMacros)
      unit_.names.reserve(fmt::format("{}_{}", upper_case(options_.prefix), name));
  }

  Files library_files(const std::string& body) {
    const std::string header = library_->write_header(runtime_);
    if (!options_.header_name.empty()) {
      return {finished(title("Its interface is " + options_.header_name) + includes() + body),
              finished(title("Do not edit it.") + header)};
    }
    // The body lands in a file of the host's, so even its private names need the prefix.
    const std::string own_start = options_.prefix + '_';
    const std::string hidden = rename_words(body, [&](std::string_view word) {
      const bool is_private = unit_.names.is_claimed(word) && !word.starts_with(own_start);
      return is_private ? fmt::format("{}impl_{}", own_start, word) : "";
    });
    const std::string macro = upper_case(options_.prefix);
    return {finished(fmt::format(
        "{0}{1}\n#if defined({2}_IMPLEMENTATION) && !defined({2}_IMPLEMENTED)\n#define "
        "{2}_IMPLEMENTED\n\n{3}{4}#endif\n",
        title(fmt::format("In one file, define {}_IMPLEMENTATION and include this first.", macro)) + system_choice(),
        header, macro, includes(), hidden))};
  }

  std::string finished(std::string text) const {
    const std::string& prefix = options_.prefix;
    const std::string taken[] = {prefix + "_mi_", upper_case(prefix) + "_MI_"};
    const auto rename = [&](std::string_view word) {
      const bool looks_renamed = word.starts_with(taken[0]) || word.starts_with(taken[1]);
      return looks_renamed ? fmt::format("{}_", word) : prefixed_runtime_name(word, prefix);
    };
    if (prefix != "mi") text = rename_words(text, rename);
    if (text.ends_with("\n\n")) text.pop_back();
    return options_.has_line_directives ? number_own_lines(text, string_literal(options_.file_name)) : wrap_lines(text);
  }

  // Closes a function's text, and ties its two ends to the source if `#line` is wanted.
  std::string directed(const mir::Function& function, std::string text) const {
    if (!options_.has_line_directives || !function.is_users) return std::move(text) + "}\n";
    const std::string start = c::line_directive(unit_.checked.sources, function.span);
    const size_t last = text.rfind("\n#line ") + 1;
    const std::string end = last != 0 ? text.substr(last, text.find('\n', last) + 1 - last) : start;
    return fmt::format("{}{}{}}}\n{}\n", start, text, end, kOwnLinesMark);
  }

  // The comment above a function in the source, and the file that it is from.
  std::string leading_comment(const mir::Function& function) const {
    if (!function.source) return {};
    std::vector<std::string> lines = unit_.comment_of(function.source);
    if (lines.empty() && !function.is_users) return {};
    const check::Module& module = unit_.checked.modules[unit_.checked.functions[function.source].module];
    const std::string origin = '(' + unit_.checked.sources[module.syntax.file].project_path + ')';
    if (lines.empty()) return c_comment(origin) + '\n';
    lines.back() += "  " + origin;
    return block_comment(lines);
  }

  std::set<std::string_view> features() const {
    std::set<std::string_view> features = platform_features(platform());
    add_format_features(program_, features);
    if (options_.leak_check) features.insert("leak-check");
    if (options_.use_pools) features.insert("pools");
    if (program_.catches_panics) features.insert("catching");
    if (has_collector()) features.insert("cycles");
    if (!unit_.frames.empty()) features.insert("tasks");
    if (is_hosted_executable()) features.insert("hosted-executable");
    if (options_.has_kernels) features.insert("kernels");
    if (program_.is_library) features.insert("library");
    if (options_.catch_panics) features.insert("context");
    return features;
  }

  static std::vector<Section> sections(Section first, Section last) {
    std::vector<Section> all;
    for (auto at = static_cast<uint8_t>(first); at <= static_cast<uint8_t>(last); at++) all.push_back(Section{at});
    return all;
  }

  // With room for `spare` more bytes.
  std::string joined(Section first, Section last, size_t spare) {
    for (const Section section : sections(first, last)) spare += unit_.section(section).size() + 1;
    std::string text;
    text.reserve(spare);
    for (const Section section : sections(first, last)) {
      text += std::exchange(unit_.section(section), {});
      if (!text.empty() && !text.ends_with("\n\n")) text += '\n';
    }
    return text;
  }

  static void add_part(std::string& text, std::string_view title, const std::string& part) {
    if (part.empty()) return;
    text.append(fmt::format("/* ---- {} ---- */\n\n", title)).append(part).append(part.ends_with("\n\n") ? "" : "\n");
  }

  // Takes its texts, so that a large program's are freed as soon as they have been copied.
  static std::string arranged(std::string text, std::string support, std::string_view wanted, std::string users) {
    constexpr size_t kRoomForTitles = 4096;
    const Arrangement parts = arrange_around(std::exchange(support, {}), wanted);
    text.reserve(text.size() + kRoomForTitles + parts.before.size() + users.size() + parts.after.size());
    add_part(text, "Declarations", parts.before);
    add_part(text, "Program", std::exchange(users, {}));
    add_part(text, "Runtime and library", parts.after);
    return text;
  }

  // A lambda stands above the function that it is written in, which then needs no prototype of it.
  uint64_t position_of(mir::FunctionId id) const {
    const mir::Function& function = program_.functions[id];
    const std::vector<check::ModuleId>& modules = unit_.checked.initialisation_order;
    if (id == program_.entry) return UINT64_MAX;
    if (!function.source) return uint64_t{modules.size()} << 32U | function.span.begin;
    const check::Function& source = unit_.checked.functions[function.source];
    const auto module = static_cast<uint64_t>(std::ranges::find(modules, source.module) - modules.begin());
    return module << 32U | unit_.checked.tree[source.syntax].span.end;
  }

  void write_functions() {
    std::vector<mir::FunctionId> functions = program_.reached;
    unit_.find_line_takers(functions);
    std::erase_if(functions,
                  [&](mir::FunctionId id) { return program_.functions[id].role == mir::Function::Role::kSuspend; });
    // The library stands in the order of its calls, and the user's code in that of the source.
    const auto users =
        std::ranges::stable_partition(functions, [&](mir::FunctionId id) { return !program_.functions[id].is_users; });
    SideTable<mir::FunctionId, uint64_t> positions;
    for (const mir::FunctionId id : users) positions.set(id, position_of(id));
    std::ranges::stable_sort(users, {}, [&](mir::FunctionId id) { return positions[id]; });
    // The user's functions have first choice of names.
    for (const mir::FunctionId id : users) unit_.function_name(id);
    for (const mir::FunctionId id : functions) {
      const mir::Function& function = program_.functions[id];
      WrittenFunction written = FunctionWriter(unit_, id).write();
      unit_.written.insert(id);
      if (id == program_.entry && !(library_ && library_->has_state())) {
        entry_body_ = std::move(written.body);
        continue;
      }
      if (library_ && library_->is_exported_as_is(id)) {
        written.header.erase(0, std::string_view("static ").size());
      } else {
        headers_[id] = written.header;
      }
      std::string text;
      text.reserve(written.header.size() + written.body.size() + std::string_view(" {\n}\n").size());
      text.append(written.header).append(" {\n").append(written.body);
      unit_.section(function.is_users ? Section::kUsersFunctions : Section::kLibrary)
          .append(leading_comment(function))
          .append(directed(function, std::move(text))) += '\n';
      if (function.model != mir::Function::Model::kKernel) continue;
      const std::string launcher = write_launcher(unit_, id, options_.cuda);
      unit_.section(Section::kLibrary) += launcher;
      if (function.is_users) unit_.early_callees.insert(id);
    }
  }

  void write_prototypes(const std::set<mir::FunctionId>& functions, Section section) {
    std::map<std::string, mir::FunctionId> by_name;
    for (const mir::FunctionId id : functions) {
      if (headers_.contains(id)) by_name[unit_.function_name(id)] = id;
    }
    for (const mir::FunctionId id : std::views::values(by_name)) unit_.section(section) += headers_[id] + ";\n";
  }

  std::string leak_check() {
    std::string text;
    for (const mir::GlobalId global : unit_.used_globals()) {
      const TypeId type = program_.globals[global].type;
      if (unit_.layouts.of(type).is_managed)
        text += fmt::format("    {}({});\n", unit_.dec_ref(type), unit_.global(global));
    }
    if (has_collector()) text += "    mi_collect_cycles();\n";
    return text + "    return mi_leak_check(status);\n";
  }

  std::string main_function(const std::string& epilogue) {
    if (platform().is_freestanding) return fmt::format("int mi_main(void);\nint mi_main(void) {{\n{}}}\n", entry_body_);
    const bool reads_arguments = runtime_.has("mi_argv") || runtime_.has("mi_argc");
    const std::string start =
        reads_arguments ? "int main(int argc, char **argv) {\n    mi_start(argc, argv);\n" : "int main(void) {\n";
    const mir::Function& entry = program_.functions[program_.entry];
    const std::string comment = entry.source ? block_comment(unit_.comment_of(entry.source)) : "";
    if (epilogue.empty()) return comment + directed(entry, start + entry_body_);
    const std::string& name = unit_.function_name(program_.entry);
    return fmt::format("{}{}\n{}    int status = {}();\n{}}}\n", comment,
                       directed(entry, fmt::format("static int {}(void) {{\n{}", name, entry_body_)), start, name,
                       epilogue);
  }

  std::string title(const std::string& advice) const {
    const SourceFile& entry = unit_.checked.sources[unit_.checked.modules[unit_.checked.entry].syntax.file];
    return c_comment(fmt::format("Generated by mic from {}. {}", entry.project_path, advice)) + "\n\n";
  }

  std::set<std::string_view> system_headers() const {
    std::set<std::string_view> headers = runtime_.headers();
    headers.insert(unit_.headers.begin(), unit_.headers.end());
    return headers;
  }

  // Must come before any header.
  std::string system_choice() const {
    const auto is_standard = [](std::string_view header) {
      return std::ranges::find(kStandardHeaders, header) != std::end(kStandardHeaders);
    };
    if (runtime_.has("mi_watch_stack")) return "#ifndef _XOPEN_SOURCE\n#define _XOPEN_SOURCE 700\n#endif\n";
    if (std::ranges::all_of(system_headers(), is_standard)) return {};
    if (!library_ || !options_.header_name.empty())
      return "#ifndef _POSIX_C_SOURCE\n#define _POSIX_C_SOURCE 200809L\n#endif\n";
    return fmt::format(
        "#if defined({}_IMPLEMENTATION) && !defined(_POSIX_C_SOURCE)\n#define _POSIX_C_SOURCE 200809L\n#endif\n\n",
        upper_case(options_.prefix));
  }

  std::string includes() const {
    std::set<std::string_view> headers = system_headers();
    if (!library_) headers.insert({"<stdbool.h>", "<stddef.h>", "<stdint.h>"});
    std::string text = library_ && options_.header_name.empty() ? "" : system_choice();
    if (!options_.header_name.empty()) text += fmt::format("#include \"{}\"\n\n", options_.header_name);
    for (const std::string_view header : headers) text += fmt::format("#include {}\n", header);
    for (const std::string& header : unit_.users_headers) text += fmt::format("#include {}\n", header);
    return text.empty() || text.ends_with("\n\n") ? text : text + '\n';
  }

  Unit unit_;
  mir::Program& program_;
  const Options& options_;
  Runtime runtime_;
  std::optional<Library> library_;
  std::map<mir::FunctionId, std::string> headers_;
  std::string entry_body_;
};

}  // namespace

Files emit_c(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles,
             const Options& options) {
  return FileWriter(context, effects, cycles, options).write();
}

}  // namespace mic::emit
