#include "emit/spelling.h"

#include <fmt/core.h>

#include <algorithm>

namespace mic::emit {
namespace {

constexpr size_t kLongestName = 100;

// The keywords of C and C++, and the macros and types of common systems that no rule below covers.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return co_yield"
    " compl complex concept const const_cast consteval constexpr constinit continue decltype default delete do double"
    " dynamic_cast else enum errno explicit export extern false far float for fortran friend goto huge i386 if "
    "imaginary"
    " inline int interface jmp_buf linux long main math_errhandling mips mutable namespace near new noexcept noreturn"
    " not not_eq nullptr operator or or_eq pascal private protected public register reinterpret_cast requires restrict"
    " return setjmp short signed sizeof small sparc static static_assert static_cast std stderr stdin stdout struct sun"
    " switch template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned"
    " using va_list virtual void volatile while xor xor_eq d_fileno st_atime st_ctime st_mtime L_tmpnam P_tmpdir ";

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_reserved(std::string_view name) {
  static const HashSet<std::string_view> kWords = [] {
    HashSet<std::string_view> words;
    for (size_t at = 1, end = 0; at < kReserved.size(); at = end + 1) {
      end = kReserved.find(' ', at);
      words.insert(kReserved.substr(at, end - at));
    }
    return words;
  }();
  return kWords.contains(name);
}

std::string_view trimmed(std::string_view text, std::string_view junk) {
  text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

}  // namespace

std::string identifier_part(std::string_view text) {
  std::string part(text);
  std::ranges::replace_if(
      part, [](char letter) { return !is_lower(static_cast<char>(letter | 0x20)) && !is_digit(letter); }, '_');
  return part;
}

bool may_be_reserved(std::string_view name) {
  // A name in capitals may be a macro, and one that ends in `_t` a type.
  const bool may_be_macro = name == "I" || (name.size() > 1 && std::ranges::none_of(name, is_lower));
  return may_be_macro || name.ends_with("_t") || (name.size() > 1 && is_reserved(name));
}

std::string safe_identifier(std::string_view wanted) {
  const bool has_bad_start = wanted.starts_with('_') || wanted.starts_with("mi_") || wanted.starts_with("MI_") ||
                             (!wanted.empty() && is_digit(wanted[0]));
  std::string name(has_bad_start ? "v" : "");
  name += wanted.substr(0, kLongestName);
  if (may_be_reserved(name)) name += '_';
  return name;
}

NameScope::Entry& NameScope::add(std::string_view name) {
  if (auto found = entries_.find(name); found != entries_.end()) return found.value();
  return entries_[{letters_->copy(std::span(name)).data(), name.size()}];
}

std::string NameScope::claim(std::string_view wanted) {
  std::string name = safe_identifier(wanted);
  if (has(name)) {
    const std::string stem = name.ends_with('_') ? name : name + '_';
    for (int& suffix = add(name).next_suffix; has(name);) name = stem + std::to_string(suffix++);
  }
  add(name).is_claimed = true;
  return name;
}

std::string string_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const char byte : bytes) {
    constexpr std::string_view kSpecial = "\n\t\r\"\\";
    constexpr std::string_view kEscapes = "ntr\"\\";
    if (const size_t special = kSpecial.find(byte); special != std::string_view::npos) {
      literal += {'\\', kEscapes[special]};
    } else if (byte < ' ' || byte > '~') {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    } else {
      // Two question marks could start a trigraph.
      if (byte == '?' && literal.back() == '?') literal += '\\';
      literal += byte;
    }
  }
  return literal + '"';
}

std::string c_comment(std::string_view text) {
  std::string comment = "/* ";
  for (const char letter : text) {
    const char last = comment.back();
    if ((last == '*' && letter == '/') || (last == '/' && letter == '*') || (last == '?' && letter == '?'))
      comment += ' ';
    comment += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return comment + " */";
}

std::string block_comment(const std::vector<std::string>& lines, std::string_view indent) {
  std::string text;
  for (const std::string& line : lines) {
    const std::string whole = c_comment(line);
    text += fmt::format("{}{}{}", text.empty() ? "" : "\n", indent, text.empty() ? "/* " : "   ");
    text.append(whole, 3, whole.size() - 6);
    if (text.ends_with('\\')) text += " .";  // A backslash would join two lines.
  }
  return text.empty() ? text : text + " */\n";
}

std::vector<std::string> comment_lines(std::string_view comment) {
  if (comment.starts_with("/*")) comment = comment.substr(2, comment.size() - 4);
  std::vector<std::string> lines;
  for (size_t at = 0; at < comment.size();) {
    const size_t end = std::min(comment.find_first_of("\r\n", at), comment.size());
    const std::string_view line = trimmed(comment.substr(at, end - at), "/#!* \t");
    if (!line.empty()) lines.emplace_back(line);
    at = end + 1;
  }
  return lines;
}

}  // namespace mic::emit
