#include "emit/c_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace mic::emit {
namespace {

constexpr size_t kNone = std::string_view::npos;

// The name of the changeable variable that the line defines at file scope; else empty.
std::string_view state_defined_by(std::string_view line) {
  if (!line.starts_with("static ") || line.starts_with("static MI_THREAD_LOCAL")) return {};
  const size_t end = line.find_first_of("=[;({");
  if (end == kNone || line[end] == '(' || line[end] == '{') return {};
  const std::string_view declarator = line.substr(0, line.find_last_not_of(' ', end - 1) + 1);
  const size_t star = declarator.rfind('*');
  if (star == kNone ? declarator.starts_with("static const ") : declarator.substr(star).starts_with("*const "))
    return {};
  return declarator.substr(declarator.find_last_of(" *") + 1);
}

}  // namespace

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

size_t token_end(std::string_view code, size_t start) {
  size_t at = start + 1;
  if (is_word_letter(code[start])) {
    while (at < code.size() && is_word_letter(code[at])) at++;
  } else if (code[start] == '"' || code[start] == '\'') {
    while (at < code.size() && code[at] != code[start]) at += code[at] == '\\' ? 2 : 1;
    at++;
  } else if (code[start] == '/' && code.substr(at).starts_with('*')) {
    at = std::min(code.find("*/", at), code.size()) + 2;
  }
  return std::min(at, code.size());
}

std::string words_in(std::string_view code) {
  std::string words;
  // A set would cost twice as much as finding the words.
  std::array<std::string_view, 1024> recent{};
  for_each_word(code, [&](std::string_view word, size_t) {
    if (word[0] <= '9') return;
    const auto letter = [&](size_t at) { return size_t{static_cast<uint8_t>(word[at])}; };
    const size_t mix = letter(0) + 7 * letter(word.size() / 2) + 31 * letter(word.size() - 1) + 127 * word.size();
    std::string_view& last = recent[mix % recent.size()];
    if (last.size() == word.size() && (word.size() == 1 || last == word)) return;
    words.append(last = word) += ' ';
  });
  return words;
}

std::string rename_words(std::string_view code, Callback<std::string(std::string_view)> rename) {
  std::string text;
  size_t copied = 0;
  for_each_word(code, [&](std::string_view word, size_t start) {
    const std::string renamed = rename(word);
    if (renamed.empty()) return;
    text.append(code.substr(copied, start - copied)).append(renamed);
    copied = start + word.size();
  });
  return text.append(code.substr(copied));
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& letter : upper) letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
  return upper;
}

std::string prefixed_runtime_name(std::string_view word, const std::string& prefix) {
  const bool is_macro = word.starts_with("MI_");
  if (!is_macro && !word.starts_with("mi_")) return {};
  const std::string_view rest = word.substr(3);
  const bool is_for_firmware = rest == "main" || rest == "arena_init" || rest == "arena_high_water";
  if (is_for_firmware || rest.starts_with(is_macro ? "HOST_" : "host_")) word = rest;
  if (rest.starts_with(is_macro ? "API_" : "api_")) word = rest.substr(4);
  return fmt::format("{}_{}", is_macro ? upper_case(prefix) : prefix, word);
}

std::string make_state_thread_local(std::string_view code, std::vector<std::string>& names) {
  constexpr std::string_view kStatic = "static ";
  std::string text;
  while (!code.empty()) {
    std::string_view line = take_line(code);
    std::string_view name = state_defined_by(line);
    if (line == "static struct {") {
      const std::string_view end = code.substr(code.find("\n} ") + 3);
      name = end.substr(0, end.find(';'));
    }
    if (!name.empty()) {
      if (line.find('=') == kNone) names.emplace_back(name);
      text += "static MI_THREAD_LOCAL ";
      line.remove_prefix(kStatic.size());
    }
    text.append(line) += '\n';
  }
  return text;
}

std::string number_own_lines(std::string_view code, std::string_view quoted_file_name) {
  std::string text;
  for (size_t next = 2; !code.empty(); next++) {
    const std::string_view line = take_line(code);
    text.append(line == kOwnLinesMark ? fmt::format("#line {} {}", next, quoted_file_name) : line) += '\n';
  }
  return text;
}

}  // namespace mic::emit
