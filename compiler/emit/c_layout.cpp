// Splits the supporting code around the user's, so that only what that needs declared stands before it.
#include <algorithm>
#include <ranges>

#include "emit/c_text.h"
#include "support/hash_map.h"

namespace mic::emit {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Definition {
  std::string_view comment;
  std::string_view code;
  std::vector<std::string_view> names;
  std::string_view watched;  // MI_WATCHED pastes more names from this one.
  bool is_type = false;      // One whose uses cannot be told from `names`.
  bool is_early = false;
  size_t depth = 0;
  std::string_view title;

  bool is_function() const { return !is_type && !code.starts_with('#') && code.ends_with("}\n"); }
  std::string_view header() const { return code.substr(0, code.find(" {")); }
};

void note_names(std::string_view line, Definition& definition) {
  const bool is_typedef = line.starts_with("typedef");
  definition.is_type |= line.starts_with("struct") || line.starts_with("enum") || line.starts_with("typedef enum") ||
                        (is_typedef && line.find("(*") != kNone);
  const bool is_macro = line.starts_with("#define ");
  if (line.empty() || (!is_macro && std::string_view("# {/").find(line[0]) != kNone)) return;
  if (const size_t mark = line.find(" MI_WATCHED("); !is_macro && mark != kNone)
    for_each_word(line.substr(mark), [&](std::string_view word, size_t) { definition.watched = word; });
  if (is_macro) line.remove_prefix(line.find(' ') + 1);
  // The variable of an unnamed struct follows its members.
  const size_t members_end = line.substr(0, line.find('=')).find("; } ");
  if (!is_macro && members_end != kNone && line.find('{') < line.find('(')) line.remove_prefix(members_end + 1);
  if (is_typedef && line.find("(*") != kNone) line.remove_prefix(line.find("(*") + 1);
  std::string_view name;
  for_each_word(line.substr(0, line.find_first_of(is_macro ? " (" : "()[=;{")),
                [&](std::string_view word, size_t) { name = word; });
  if (!name.empty() && name != "enum" && name != "struct") definition.names.push_back(name);
}

// Takes one definition, with the comments above it.
Definition take_definition(std::string_view& text) {
  Definition definition;
  const std::string_view whole = text;
  while (text.starts_with("/*")) text.remove_prefix(text.find('\n', text.find("*/")) + 1);
  definition.comment = whole.substr(0, whole.size() - text.size());
  const std::string_view code = text;
  int braces = 0;
  for (int conditions = 0; !text.empty();) {
    const std::string_view line = take_line(text);
    note_names(line, definition);
    conditions += line.starts_with("#if") ? 1 : line.starts_with("#endif") ? -1 : 0;
    if (!line.starts_with(' ') && line.ends_with('{')) braces = 1;
    if (line.starts_with('}')) braces = 0;
    const bool goes_on = text.starts_with(' ') || text.starts_with("\n ") || text.starts_with('}');
    if (conditions == 0 && braces == 0 && !goes_on) break;
  }
  definition.code = code.substr(0, code.size() - text.size());
  return definition;
}

std::vector<Definition> definitions_in(std::string_view text) {
  std::vector<Definition> definitions;
  while (!text.empty()) {
    if (text.starts_with('\n')) {
      text.remove_prefix(1);
    } else {
      definitions.push_back(take_definition(text));
    }
  }
  return definitions;
}

// The constants of an enum are too many to be worth finding in `names`.
bool is_enumerator(std::string_view code, size_t start) {
  const size_t before = start == 0 ? kNone : code.find_last_not_of(" \n", start - 1);
  return before != kNone && std::string_view("{,/").find(code[before]) != kNone;
}

// By the longest chain of definitions below each, then by name. Neither depends on which was asked for first, so a new
// use of one moves no other.
void sort_by_depth(std::vector<Definition>& definitions) {
  HashMap<std::string_view, size_t> depth_of;
  for (Definition& one : definitions) {
    const bool is_enum = one.code.starts_with("enum") || one.code.starts_with("typedef enum");
    std::vector<std::string_view> given = one.names;
    if (!one.watched.empty()) given.push_back(one.watched);
    for_each_word(one.code, [&](std::string_view word, size_t start) {
      if (const auto found = depth_of.find(word); found != depth_of.end()) {
        one.depth = std::max(one.depth, found->second + 1);
      } else if (word.starts_with("mi_") || word.starts_with("MI_") || (is_enum && is_enumerator(one.code, start))) {
        given.push_back(word);
      }
    });
    for (const std::string_view name : given) depth_of[name] = one.depth;
    one.title = given.empty() ? one.code : given.back();
  }
  std::ranges::stable_sort(definitions, {}, [](const Definition& one) { return std::pair(one.depth, one.title); });
}

// Only a comment sets a definition apart. A function of one statement is one line, unless wrapping opens it again.
void append(std::string& text, const Definition& definition) {
  if (!definition.comment.empty() && !text.empty()) text += '\n';
  text += definition.comment;
  std::string_view rest = definition.code;
  const std::string_view header = take_line(rest);
  const std::string_view body = take_line(rest);
  if (definition.is_function() && rest == "}\n" && header.ends_with('{') && body.ends_with(';')) {
    text.append(header).append(body.substr(body.find_first_not_of(' ') - 1)) += " }\n";
  } else {
    text += definition.code;
  }
}

}  // namespace

Arrangement arrange_around(std::string_view support, std::string_view users) {
  std::vector<Definition> definitions = definitions_in(support);
  HashSet<std::string_view> wanted;
  const auto want = [&](std::string_view code) {
    for_each_word(code, [&](std::string_view word, size_t) { wanted.insert(word); });
  };
  want(users);
  // Each definition needs only earlier ones, so one pass from the end finds all.
  for (auto& one : std::views::reverse(definitions)) {
    one.is_early = one.is_type || wanted.contains(one.watched) ||
                   std::ranges::any_of(one.names, [&](std::string_view name) { return wanted.contains(name); });
    if (one.is_early) want(one.is_function() ? one.header() : one.code);
  }
  sort_by_depth(definitions);
  Arrangement parts;
  HashSet<std::string_view> declared;
  for (const Definition& one : definitions) {
    const bool is_whole = one.is_early && !one.is_function();
    append(is_whole ? parts.before : parts.after, one);
    if (is_whole) declared.insert(one.names.begin(), one.names.end());
    if (one.is_early && !is_whole && !declared.contains(one.names[0])) parts.before.append(one.header()) += ";\n";
  }
  return parts;
}

}  // namespace mic::emit
