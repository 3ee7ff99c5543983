#include "driver/render.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/excerpt.h"
#include "support/utf8.h"

namespace mic::driver {
namespace {

// Nobody reads further, and finding a column in a very long line takes time.
constexpr size_t kMaxOfEachSeverity = 200;

constexpr std::string_view kBold = "1";
constexpr std::string_view kRed = "1;31";
constexpr std::string_view kGreen = "1;32";
constexpr std::string_view kYellow = "1;33";
constexpr std::string_view kBlue = "1;34";
constexpr std::string_view kCyan = "1;36";

std::string_view severity_of(const Diagnostic& diagnostic) { return diagnostic.is_error() ? "error" : "warning"; }

class TextRenderer {
 public:
  TextRenderer(const Sources& sources, bool has_colour) : sources_(sources), has_colour_(has_colour) {}

  std::string render(const Diagnostic& diagnostic) {
    margin_ = digits_of_line(diagnostic.span);
    for (const Diagnostic::Remark& note : diagnostic.notes) margin_ = std::max(margin_, digits_of_line(note.span));

    const std::string_view colour = diagnostic.is_error() ? kRed : kYellow;
    const std::string label = fmt::format("{}[{}]", severity_of(diagnostic), diagnostic.code);
    std::string text = heading(diagnostic.span, paint(colour, label), paint(kBold, diagnostic.message));
    if (diagnostic.span) text += snippet(diagnostic.span, '^', colour);
    for (const auto& [span, message] : diagnostic.notes) {
      const std::string note = paint(kCyan, "note");
      text += span ? heading(span, note, message) + snippet(span, '-', kCyan) : aside(note, message);
    }
    if (!diagnostic.help_text.empty()) text += aside(paint(kGreen, "help"), diagnostic.help_text);
    return text + '\n';
  }

 private:
  std::string paint(std::string_view colour, std::string_view text) const {
    return has_colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : std::string(text);
  }

  size_t digits_of_line(Span span) const { return span ? fmt::formatted_size("{}", sources_.line_at(span.begin)) : 1; }

  std::string gutter(std::string_view number, char bar) const {
    return paint(kBlue, fmt::format("{:>{}} {}", number, margin_ + 1, bar));
  }

  std::string heading(Span span, const std::string& label, const std::string& message) const {
    if (!span) return fmt::format("mic: {}: {}\n", label, message);
    const auto [file, line, column] = sources_.position_at(span.begin);
    return fmt::format("{}:{}:{}: {}: {}\n", sources_[file].path, line, column, label, message);
  }

  std::string aside(const std::string& label, const std::string& message) const {
    return fmt::format("{} {}: {}\n", gutter("", '='), label, message);
  }

  // A span of several lines is shown by its first.
  std::string snippet(Span span, char mark, std::string_view colour) const {
    const uint32_t number = sources_.line_at(span.begin);
    const std::string_view line = sources_.line_text(sources_.file_at(span.begin), number);
    const size_t begin = sources_.text({span.begin, span.begin}).data() - line.data();
    const Excerpt excerpt = excerpt_of(line, begin, begin + (std::max(span.end, span.begin) - span.begin));
    return fmt::format("{} {}\n{} {:{}}{}\n", gutter(std::to_string(number), '|'), excerpt.text, gutter("", '|'), "",
                       excerpt.indent, paint(colour, std::string(excerpt.width, mark)));
  }

  const Sources& sources_;
  bool has_colour_;
  size_t margin_ = 0;  // The digits of the largest line number in the diagnostic at hand.
};

std::string json_members(const Sources& sources, Span span, const std::string& message) {
  std::string place = R"("file": null, "line": null, "column": null, "end_line": null, "end_column": null)";
  if (span) {
    const Position begin = sources.position_at(span.begin);
    const Position end = sources.position_at(std::max(span.begin, span.end));
    place = fmt::format(R"("file": {}, "line": {}, "column": {}, "end_line": {}, "end_column": {})",
                        json_string(sources[begin.file].path), begin.line, begin.column, end.line, end.column);
  }
  return fmt::format(R"("message": {}, {})", json_string(message), place);
}

std::string render_json(const Sources& sources, const Diagnostic& diagnostic) {
  std::vector<std::string> notes;
  for (const auto& [span, message] : diagnostic.notes)
    notes.push_back('{' + json_members(sources, span, message) + '}');
  const std::string help = diagnostic.help_text.empty() ? "null" : json_string(diagnostic.help_text);
  return fmt::format(R"({{"severity": "{}", "code": "{}", {}, "notes": [{}], "help": {}}})", severity_of(diagnostic),
                     diagnostic.code, json_members(sources, diagnostic.span, diagnostic.message),
                     fmt::join(notes, ", "), help) +
         '\n';
}

std::string summary_of(const std::vector<Diagnostic>& all, size_t errors, size_t warnings) {
  std::string text;
  if (std::max(errors, warnings) > kMaxOfEachSeverity) {
    text = fmt::format("Only the first {} errors and warnings are shown.\n", kMaxOfEachSeverity);
  }
  if (errors == 0) return text;
  return text + fmt::format("{} {}. For an explanation, run 'mic explain {}'.\n", errors,
                            errors == 1 ? "error" : "errors", std::ranges::find_if(all, &Diagnostic::is_error)->code);
}

}  // namespace

std::string render(const Diagnostics& diagnostics, const Sources& sources, Style style) {
  const std::vector<Diagnostic> all = diagnostics.sorted();
  TextRenderer renderer(sources, style == Style::kColour);
  std::string text;
  size_t errors = 0;
  size_t warnings = 0;
  for (const Diagnostic& diagnostic : all) {
    if (++(diagnostic.is_error() ? errors : warnings) > kMaxOfEachSeverity) continue;
    text += style == Style::kJson ? render_json(sources, diagnostic) : renderer.render(diagnostic);
  }
  return style == Style::kJson ? text : text + summary_of(all, errors, warnings);
}

}  // namespace mic::driver
