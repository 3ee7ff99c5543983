#include "driver/explain.h"

#include <cctype>
#include <sstream>

#include "support/embedded.h"

namespace mic::driver {
namespace {

// Up to the next heading, with fenced blocks indented instead.
std::string plain_section(std::string_view markdown) {
  std::istringstream lines{std::string(markdown)};
  std::string text;
  bool is_in_block = false;
  for (std::string line; std::getline(lines, line) && (is_in_block || !line.starts_with('#'));) {
    if (line.starts_with("```")) {
      is_in_block = !is_in_block;
      if (is_in_block && !text.ends_with("\n\n")) text += '\n';
    } else {
      text += (is_in_block && !line.empty() ? "    " : "") + line + '\n';
    }
  }
  return text.substr(0, text.find_last_not_of('\n') + 1) + '\n';
}

}  // namespace

std::string explanation_of(std::string code) {
  for (char& letter : code) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  const std::string marks = "\n## ";
  for (const EmbeddedFile& file : explanation_files()) {
    const size_t heading = file.text.find(marks + code + ":");
    if (heading != std::string_view::npos) return plain_section(file.text.substr(heading + marks.size()));
  }
  return {};
}

}  // namespace mic::driver
