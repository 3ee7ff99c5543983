// Puts the file together: the runtime that it reaches, types and helpers, the library, then the user's code.
#include "emit/emit.h"

#include <bit>
#include <ranges>

#include "emit/function_writer.h"
#include "emit/runtime.h"
#include "mir/walk.h"

namespace mic::emit {
namespace {

constexpr std::string_view kStandardHeaders[] = {"<math.h>",   "<setjmp.h>", "<stdarg.h>", "<stdio.h>",
                                                 "<stdlib.h>", "<string.h>", "<float.h>"};

// Leaks are for --leak-check to find: the sanitizer would also count what a caught panic abandons.
constexpr const char* kSanitizerOptions = "const char *__asan_default_options(void) { return \"detect_leaks=0\"; }\n\n";

// The comment lines that stand directly above a declaration, and the file that it is from.
std::string leading_comment(const check::Program& checked, const mir::Function& function) {
  const check::Function& source = checked.functions[function.source];
  const ast::Module& module = checked.modules[source.module].syntax;
  const uint32_t start = checked.tree[source.syntax].span.begin;
  auto comment =
      std::ranges::lower_bound(module.comments, start, {}, [](const ast::Comment& one) { return one.span.begin; });
  std::vector<std::string> lines;
  for (uint32_t line = checked.sources.line_at(start); source.name && comment != module.comments.begin();) {
    --comment;
    if (comment->is_trailing || checked.sources.line_at(comment->span.end) + 1 != line) break;
    line = checked.sources.line_at(comment->span.begin);
    const std::vector<std::string> own = comment_lines(checked.sources.text(comment->span));
    lines.insert(lines.begin(), own.begin(), own.end());
  }
  const std::string origin = c_comment('(' + checked.sources[module.file].project_path + ')');
  if (lines.empty()) return function.is_users ? origin + '\n' : "";
  lines.back().replace(lines.back().size() - 2, 2, origin.substr(2));
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

class FileWriter {
 public:
  FileWriter(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles, const Options& options)
      : unit_(context, effects, cycles), program_(context.program), options_(options), runtime_(features()) {}

  std::string write() {
    unit_.names.reserve("fmod");
    unit_.names.reserve("fmodf");
    unit_.names.reserve("catcher");
    write_functions();
    const std::string epilogue = options_.leak_check ? leak_check() : "";
    if (has_collector()) unit_.write_shapes();
    unit_.finish();
    write_prototypes(unit_.early_callees, Section::kPrototypes);
    std::erase_if(unit_.late_callees, [&](mir::FunctionId id) { return unit_.early_callees.contains(id); });
    write_prototypes(unit_.late_callees, Section::kUsersPrototypes);
    for (const auto& [name, prototype] : unit_.foreign_prototypes) unit_.section(Section::kPrototypes) += prototype;

    for (const Section section : sections(Section::kTypeNames, Section::kUsersFunctions))
      runtime_.add_needs_of(unit_.section(section));
    runtime_.add_needs_of(entry_body_ + epilogue);
    const std::string main = main_function(epilogue);
    runtime_.add_needs_of(main);
    unit_.write_lines(runtime_.has("mi_file_of"));

    std::string text = preamble();
    add_part(text, "Runtime", class_bits() + runtime_.text() + (options_.use_pools ? "" : kSanitizerOptions));
    add_part(text, "Types and library", joined(Section::kTypeNames, Section::kLibrary));
    add_part(text, "Program", joined(Section::kUsersData, Section::kUsersFunctions) + main);
    return text;
  }

 private:
  bool has_collector() const { return !unit_.cycles.stores.empty(); }

  std::string class_bits() const {
    if (!has_collector()) return {};
    return fmt::format("enum {{ MI_CLASS_BITS = {} }};\n\n", std::bit_width(unit_.layouts.classes().size()));
  }

  std::set<std::string_view> features() const {
    std::set<std::string_view> features;
    if (options_.leak_check) features.insert("leak-check");
    if (options_.use_pools) features.insert("pools");
    if (program_.catches_panics) features.insert("catching");
    if (has_collector()) features.insert({"cycles", "unasked-collections"});
    return features;
  }

  static std::vector<Section> sections(Section first, Section last) {
    std::vector<Section> all;
    for (auto at = static_cast<uint8_t>(first); at <= static_cast<uint8_t>(last); at++) all.push_back(Section{at});
    return all;
  }

  std::string joined(Section first, Section last) {
    std::string text;
    for (const Section section : sections(first, last)) {
      text += unit_.section(section);
      if (!text.empty() && !text.ends_with("\n\n")) text += '\n';
    }
    return text;
  }

  static void add_part(std::string& text, std::string_view title, const std::string& part) {
    if (!part.empty()) text += fmt::format("/* ---- {} ---- */\n\n{}", title, part);
  }

  void write_functions() {
    std::vector<mir::FunctionId> functions = mir::callees_first(program_);
    unit_.find_line_takers(functions);
    // The library stands in the order of its calls, and the user's code in that of the source.
    const auto users =
        std::ranges::stable_partition(functions, [&](mir::FunctionId id) { return !program_.functions[id].is_users; });
    std::ranges::stable_sort(users, {}, [&](mir::FunctionId id) {
      const mir::Function& function = program_.functions[id];
      const std::vector<check::ModuleId>& modules = unit_.checked.initialisation_order;
      const auto module =
          function.source ? std::ranges::find(modules, unit_.checked.functions[function.source].module) : modules.end();
      return std::pair(module - modules.begin(), function.span.begin);
    });
    // The user's functions have first choice of names.
    for (const mir::FunctionId id : users) unit_.function_name(id);
    for (const mir::FunctionId id : functions) {
      const mir::Function& function = program_.functions[id];
      WrittenFunction written = FunctionWriter(unit_, id).write();
      unit_.written.insert(id);
      if (id == program_.entry) {
        entry_body_ = std::move(written.body);
        continue;
      }
      unit_.section(function.is_users ? Section::kUsersFunctions : Section::kLibrary) +=
          (function.source ? leading_comment(unit_.checked, function) : "") + c::wrap_line(written.header + " {", 0) +
          written.body + "}\n\n";
      headers_[id] = std::move(written.header);
    }
  }

  void write_prototypes(const std::set<mir::FunctionId>& functions, Section section) {
    std::map<std::string, mir::FunctionId> by_name;
    for (const mir::FunctionId id : functions) by_name[unit_.function_name(id)] = id;
    for (const mir::FunctionId id : std::views::values(by_name))
      unit_.section(section) += c::wrap_line(headers_[id] + ';', 0);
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
    const bool reads_arguments = runtime_.has("mi_argv") || runtime_.has("mi_argc");
    const std::string_view start =
        reads_arguments ? "int main(int argc, char **argv) {\n    mi_start(argc, argv);\n" : "int main(void) {\n";
    if (epilogue.empty() && !reads_arguments) return fmt::format("{}{}}}\n", start, entry_body_);
    const std::string& entry = unit_.function_name(program_.entry);
    return fmt::format("static int {0}(void) {{\n{1}}}\n\n{2}    int status = {0}();\n{3}}}\n", entry, entry_body_,
                       start, epilogue.empty() ? "    return status;\n" : epilogue);
  }

  std::string preamble() {
    const SourceFile& entry = unit_.checked.sources[unit_.checked.modules[unit_.checked.entry].syntax.file];
    std::string text =
        c_comment(fmt::format("Generated by mic from {}. Build it with: cc FILE.c -lm", entry.project_path)) + "\n\n";
    std::set<std::string_view> headers = runtime_.headers();
    headers.insert(unit_.headers.begin(), unit_.headers.end());
    const auto is_standard = [](std::string_view header) {
      return std::ranges::find(kStandardHeaders, header) != std::end(kStandardHeaders);
    };
    if (!std::ranges::all_of(headers, is_standard))
      text += "#ifndef _POSIX_C_SOURCE\n#define _POSIX_C_SOURCE 200809L\n#endif\n";
    headers.insert({"<stdbool.h>", "<stddef.h>", "<stdint.h>"});
    for (const std::string_view header : headers) text += fmt::format("#include {}\n", header);
    return text + '\n';
  }

  Unit unit_;
  mir::Program& program_;
  const Options& options_;
  Runtime runtime_;
  std::map<mir::FunctionId, std::string> headers_;
  std::string entry_body_;
};

}  // namespace

std::string emit_c(const opt::Context& context, const opt::Effects& effects, const rc::Cycles& cycles,
                   const Options& options) {
  return FileWriter(context, effects, cycles, options).write();
}

}  // namespace mic::emit
