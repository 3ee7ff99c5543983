// A panic names its line as a count from the start of its function, and each function's start is a count from the one
// before. So an edit moves one number, and not every one below it. The files' lines are numbered in one run.
#include "emit/split.h"
#include "emit/unit.h"

namespace mic::emit {

std::pair<std::string, uint32_t> Unit::line_of(mir::FunctionId function, Span span) {
  const Span start = program.functions[function].span;
  if (!span || checked.sources[checked.sources.file_at(span.begin)].is_library) span = start;
  const FileId file = checked.sources.file_at(span.begin);
  const uint32_t line = checked.sources.line_at(span.begin);
  const bool is_inside =
      function != program.entry && file == checked.sources.file_at(start.begin) && span.begin >= start.begin;
  Anchor& anchor = anchors_[{file, is_inside ? function : mir::FunctionId{}}];
  if (anchor.name.empty()) {
    anchor.position = {file, is_inside ? checked.sources.line_at(start.begin) : 0};
    anchor.name = names.claim(
        (is_inside ? function_name(function) : identifier_part(checked.sources[file].project_path)) + "_line");
  }
  return {anchor.name, line - anchor.position.line};
}

void Unit::write_lines(bool needs_files) {
  std::map<std::string, std::vector<const Anchor*>> by_file;
  for (const auto& [key, anchor] : anchors_) by_file[checked.sources[key.first].project_path].push_back(&anchor);
  std::string table;
  std::string tests;
  std::string next_start = "0";
  for (auto& [path, anchors] : by_file) {
    std::ranges::sort(anchors, {}, [](const Anchor* one) { return std::tie(one->position.line, one->name); });
    const SourceFile& file = checked.sources[anchors[0]->position.file];
    const bool has_start = anchors[0]->position.line == 0;
    std::pair<std::string, uint32_t> last{has_start ? anchors[0]->name : names.claim(identifier_part(path) + "_line"),
                                          0};
    table += fmt::format("{}    {} = {}", table.empty() ? "" : ",\n", last.first, next_start);
    const std::string shown = string_literal(checked.platform.has_panic_text ? path : "");
    tests.insert(0, next_start == "0"
                        ? fmt::format("    return {};\n", shown)
                        : fmt::format("    if (*line > {0}) {{\n        *line -= {0};\n        return {1};\n    }}\n",
                                      last.first, shown));
    for (const Anchor* anchor : std::span(anchors).subspan(has_start ? 1 : 0)) {
      table += fmt::format(",\n    {} = {} + {}", anchor->name, last.first, anchor->position.line - last.second);
      last = {anchor->name, anchor->position.line};
    }
    const uint32_t line_count = checked.sources.line_at(file.base + static_cast<uint32_t>(file.text.size()));
    next_start = fmt::format("{} + {}", last.first, line_count - last.second);
  }
  if (!table.empty()) section(Section::kLines) += fmt::format("{}\nenum {{\n{}\n}};\n\n", kLinesComment, table);
  if (!needs_files) return;
  if (by_file.size() < 2) tests = "    (void)line;\n" + (tests.empty() ? "    return \"\";\n" : tests);
  section(Section::kLines) += fmt::format("static const char *mi_file_of(mi_Line *line) {{\n{}}}\n\n", tests);
}

}  // namespace mic::emit
