// Passes over finished C text, which treat generated code and the runtime alike.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/callback.h"

namespace mic::emit {

std::string_view take_line(std::string_view& text);

enum class Letter : uint8_t { kOther, kWord, kOpening };  // kOpening may start a literal or a comment.
inline constexpr auto kLetters = [] {
  std::array<Letter, 256> all{};
  for (size_t code = 0; code < all.size(); code++) {
    if (code == '_' || (code >= '0' && code <= '9') || ((code | 0x20U) >= 'a' && (code | 0x20U) <= 'z'))
      all[code] = Letter::kWord;
  }
  all['"'] = all['\''] = all['/'] = Letter::kOpening;
  return all;
}();
inline Letter kind_of(char letter) { return kLetters[static_cast<uint8_t>(letter)]; }
inline bool is_word_letter(char letter) { return kind_of(letter) == Letter::kWord; }

// Just after the word, literal, comment or single mark that starts at `start`.
size_t token_end(std::string_view code, size_t start);

// Each identifier outside comments and literals, with where it starts.
template <class Visit>
void for_each_word(std::string_view code, const Visit& visit) {
  for (size_t at = 0; at < code.size();) {
    const size_t start = at++;
    if (kind_of(code[start]) == Letter::kOther) continue;
    if (is_word_letter(code[start])) {
      while (at < code.size() && is_word_letter(code[at])) at++;
      visit(std::string_view(&code[start], at - start), start);
    } else {
      at = token_end(code, start);
    }
  }
}

// The identifiers, without most repeats. They can stand in for a long text where only the names matter.
std::string words_in(std::string_view code);

// `rename` gives a word's new spelling, or nothing to keep it.
std::string rename_words(std::string_view code, Callback<std::string(std::string_view)> rename);

std::string upper_case(std::string_view text);
// A runtime name under `prefix`; nothing for any other word. Hooks and `mi_api_` names are public, and lose the `mi`.
std::string prefixed_runtime_name(std::string_view word, const std::string& prefix);

// Gives each thread its own copy of the variables that `code` defines. Adds those that start as zero to `names`.
std::string make_state_thread_local(std::string_view code, std::vector<std::string>& names);

struct Arrangement {
  std::string before;  // The types, and a declaration of all else that the user's code names.
  std::string after;
};
// `support` is definitions in an order that compiles.
Arrangement arrange_around(std::string_view support, std::string_view users);

// Stands where `#line` directives end, until number_own_lines() knows the line.
inline constexpr std::string_view kOwnLinesMark = "#line own";
std::string number_own_lines(std::string_view code, std::string_view quoted_file_name);

// Breaks the lines of code, comments and macros that pass 100 columns.
std::string wrap_lines(std::string_view code);

}  // namespace mic::emit
