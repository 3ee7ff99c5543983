// Searches, rewrites and walks lines of text, and one long text: substrings, case and characters.
#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

constexpr int kLines = 20000;
constexpr int kRounds = 12;

struct Random {
  int64_t state;
  int64_t below(int64_t bound) {
    state = state * 48271 % 2147483647;
    return state % bound;
  }
};

static std::string make_word(Random& random, int64_t size) {
  std::string word;
  for (int64_t i = 0; i < size; i++) word += "etaoinshrdlu"[random.below(12)];
  return word;
}

static std::string make_line(Random& random) {
  std::string line;
  for (int i = 0; i < 10; i++) {
    line += make_word(random, 2 + random.below(6));
    line += ' ';
  }
  return line;
}

static std::string without_vowels(std::string_view text) {
  std::string kept;
  for (char letter : text) {
    if (letter != 'a' && letter != 'e' && letter != 'o') kept += letter;
  }
  return kept;
}

static std::string_view trimmed(std::string_view text) {
  text.remove_prefix(text.find_first_not_of(" \t\r\n"));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

static std::string replaced(std::string_view text, std::string_view old, std::string_view to) {
  std::string result;
  for (size_t at; (at = text.find(old)) != text.npos; text.remove_prefix(at + old.size())) {
    result.append(text.substr(0, at)).append(to);
  }
  result.append(text);
  return result;
}

int main() {
  Random random{14};
  std::vector<std::string> lines;
  std::string book;
  for (int i = 0; i < kLines; i++) {
    if (i > 0) book += '\n';
    book += lines.emplace_back(make_line(random));
  }
  size_t hits = 0, bytes = 0;
  for (int round = 0; round < kRounds; round++) {
    for (int i = 0; i < 10; i++) {
      const std::string word = make_word(random, 3);
      hits += std::ranges::count_if(lines, [&](const std::string& line) { return line.find(word) != line.npos; });
      hits += book.find(make_word(random, 6)) != book.npos;
    }
    const std::string old = make_word(random, 2);
    for (const std::string& line : lines) {
      std::string shouted = replaced(trimmed(line), old, "<...>");
      for (char& letter : shouted) letter = letter >= 'a' && letter <= 'z' ? letter - 32 : letter;
      if (shouted.ends_with('E')) bytes += shouted.size();
    }
    bytes += without_vowels(book).size();
  }
  std::cout << hits << " hits, " << bytes << " bytes\n";
}
