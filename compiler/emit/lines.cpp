// A panic names its line by a constant, which one table gives as a count from the constant before. So an edit moves one
// number, and not every one below it. The files' lines are numbered in one run.
#include "emit/c_text.h"
#include "emit/split.h"
#include "emit/unit.h"

namespace mic::emit {
namespace {

constexpr auto kDullWords = std::to_array<std::string_view>(
    {"let", "var",  "if", "else",    "return", "self", "for",    "in",    "while",  "match",
     "not", "f",    "fn", "println", "print",  "out",  "_",      "async", "await",  "Err",
     "gpu", "None", "Ok", "private", "public", "re",   "Result", "Some",  "static", "unless"});

// A word that tells the line from its neighbours, and that edits elsewhere leave alone.
std::string_view telling_word(std::string_view line) {
  std::string_view found;
  for_each_word(line, [&](std::string_view word, size_t) {
    if (found.empty() && std::ranges::find(kDullWords, word) == kDullWords.end()) found = word;
  });
  return found;
}

}  // namespace

const std::string& Unit::line_of(mir::FunctionId id, Span span) {
  const mir::Function& function = program.functions[id];
  if (!span || checked.sources[checked.sources.file_at(span.begin)].is_library) span = function.span;
  const FileId file = checked.sources.file_at(span.begin);
  const uint32_t line = checked.sources.line_at(span.begin);
  std::string& name = line_names_[checked.sources[file].project_path][line];
  if (name.empty()) {
    const std::string_view word = telling_word(checked.sources.line_text(file, line));
    name = names.claim(fmt::format("line_{}{}{}", function.name, word.empty() ? "" : "_", word));
  }
  return name;
}

void Unit::write_lines(bool needs_files) {
  std::string table;
  std::string tests;
  std::string last;
  for (const auto& [path, lines] : line_names_) {
    const std::string shown = string_literal(checked.platform.has_panic_text ? path : "");
    // A file's numbers start after the last that is used of the file before.
    tests.insert(0, last.empty()
                        ? fmt::format("    return {};\n", shown)
                        : fmt::format("    if (*line > {0}) {{\n        *line -= {0};\n        return {1};\n    }}\n",
                                      last, shown));
    uint32_t last_line = 0;
    for (const auto& [line, name] : lines) {
      table += fmt::format("    {} = {}{}{},\n", name, last, last.empty() ? "" : " + ", line - last_line);
      last = name;
      last_line = line;
    }
  }
  if (!table.empty()) section(Section::kLines) += fmt::format("{}\nenum {{\n{}}};\n\n", kLinesComment, table);
  if (!needs_files) return;
  if (line_names_.size() < 2) tests = "    (void)line;\n" + (tests.empty() ? "    return \"\";\n" : tests);
  section(Section::kLines) += fmt::format("static const char *mi_file_of(mi_Line *line) {{\n{}}}\n\n", tests);
}

}  // namespace mic::emit
