// Keeps every line of the file within 100 columns, wherever there is a place to break it.
#include <algorithm>
#include <array>

#include "emit/c_text.h"

namespace mic::emit {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kColumns = 100;
constexpr size_t kIndent = 4;

struct Mark {
  std::string_view text;
  int cost;
};
constexpr auto kMarks = std::to_array<Mark>({{"; ", 0},
                                             {", ", 1},
                                             {" || ", 1},
                                             {" ? ", 1},
                                             {" : ", 1},
                                             {" && ", 2},
                                             {" | ", 4},
                                             {" ^ ", 4},
                                             {" + ", 4},
                                             {" - ", 4},
                                             {" * ", 5},
                                             {" / ", 5},
                                             {"= ", 9},
                                             {"(", 9},
                                             {" ", 30}});

// Just after the literal that starts at `start`.
size_t literal_end(std::string_view line, size_t start) {
  size_t at = start + 1;
  while (at < line.size() && line[at] != line[start]) at += line[at] == '\\' ? 2 : 1;
  return std::min(at + 1, line.size());
}

// Just after the bracket that closes the first one.
size_t first_group_end(std::string_view line) {
  int depth = 0;
  for (size_t at = 0; at < line.size(); at = line[at] == '"' || line[at] == '\'' ? literal_end(line, at) : at + 1) {
    depth += line[at] == '(' ? 1 : line[at] == ')' ? -1 : 0;
    if (line[at] == ')' && depth == 0) return at + 1;
  }
  return line.size();
}

// Just after the comma or operator that is nested least among those that end within `room`; 0 if there is none.
size_t best_break(std::string_view line, size_t room) {
  size_t best = 0;
  int best_cost = 0;
  int depth = 0;
  for (size_t at = 0; at + 1 < line.size() && at < room + (line[at] == ' ' ? 1 : 0); at++) {
    if (line[at] == '"' || line[at] == '\'') at = literal_end(line, at) - 1;
    depth += line[at] == '(' || line[at] == '{' ? 1 : line[at] == ')' || line[at] == '}' ? -1 : 0;
    if (line[at] != ' ' && line[at] != '(') continue;
    const std::string_view before = line.substr(0, at + 1);
    const bool follows_word = line[at] == ' ' && at > 0 && is_word_letter(line[at - 1]);
    const auto* mark = follows_word
                           ? &kMarks.back()
                           : std::ranges::find_if(kMarks, [&](const Mark& one) { return before.ends_with(one.text); });
    // A break that leaves most of the line empty is a last resort.
    const int cost = 4 * depth + mark->cost + (at < room / 3 ? 10 : 0);
    if (best == 0 || cost <= best_cost) {
      best = at + 1;
      best_cost = cost;
    }
  }
  return best;
}

// Where to cut the string literal that passes `room`: after a line or a word if it can, and never inside an escape;
// else 0.
size_t literal_break(std::string_view line, size_t room) {
  size_t last = 0;
  size_t after_space = 0;
  size_t after_newline = 0;
  for (size_t at = line.find('"') + 1; at > 0 && at < room && line[at] != '"';) {
    at += line[at] != '\\' ? 1 : line[at + 1] >= '0' && line[at + 1] <= '7' ? 4 : 2;
    if (at >= room || line[at] == '"') break;
    last = at;
    if (line.substr(0, at).ends_with("\\n")) after_newline = at;
    if (line[at - 1] == ' ') after_space = at;
  }
  if (after_newline != 0) return after_newline;
  return after_space > room / 2 ? after_space : last;
}

class Wrapper {
 public:
  std::string wrap(std::string_view code) {
    text_.reserve(code.size() + code.size() / 8);
    for (copy_short_lines(code); !code.empty(); copy_short_lines(code)) {
      const size_t indent = std::min(code.find_first_not_of(' '), code.size());
      if (code.substr(indent).starts_with("/*")) {
        const size_t end = std::min(code.find('\n', code.find("*/")), code.size() - 1) + 1;
        add_comment(code.substr(0, end), indent);
        code.remove_prefix(end);
      } else if (const std::string_view line = take_line(code); line.size() > kColumns && line.ends_with(',')) {
        add_list(line.substr(indent), indent, code);
      } else {
        add_line(line.substr(indent), indent);
      }
    }
    return std::move(text_);
  }

 private:
  // Stops at a long line, or at a comment that may have one.
  void copy_short_lines(std::string_view& code) {
    size_t end = 0;
    for (size_t next = 0; (next = code.find('\n', end)) != kNone && next - end <= kColumns; end = next + 1) {
      const std::string_view line = code.substr(end, next - end);
      if (line.find("/*") != kNone && !line.ends_with("*/")) break;
    }
    text_ += code.substr(0, end);
    code.remove_prefix(end);
  }

  void put(std::string_view line, size_t indent, std::string_view ending = "") {
    text_.append(indent, ' ').append(line).append(ending) += '\n';
  }

  void add_comment(std::string_view comment, size_t indent) {
    bool fits = true;
    for (std::string_view rest = comment; !rest.empty();) fits &= take_line(rest).size() <= kColumns;
    if (fits) {
      text_ += comment;
      return;
    }
    std::string line(indent, ' ');
    for (size_t at = comment.find_first_not_of(" \n"); at != kNone;) {
      size_t end = std::min(comment.find_first_of(" \n", at), comment.size());
      if (comment.substr(end).starts_with(" */")) end += 3;
      const bool is_started = line.find_first_not_of(' ') != kNone;
      const bool starts_paragraph = comment.substr(0, at).ends_with("\n\n" + std::string(indent + 3, ' '));
      if (is_started && (starts_paragraph || line.size() + 1 + end - at > kColumns)) {
        put(line, 0, starts_paragraph ? "\n" : "");
        line.assign(indent + 3, ' ');
      } else if (is_started) {
        line += ' ';
      }
      line += comment.substr(at, end - at);
      at = comment.find_first_not_of(" \n", end);
    }
    put(line, 0);
  }

  // A table or an argument list that was already broken is filled anew.
  void add_list(std::string_view first, size_t indent, std::string_view& rest) {
    std::string list(first);
    const auto goes_on = [&] {
      const std::string_view next = rest.substr(0, rest.find('\n'));
      return list.ends_with(',') && next.starts_with(' ') && next.find_first_of("#/") == kNone;
    };
    while (goes_on()) {
      const std::string_view next = take_line(rest);
      list.append(next.substr(next.find_first_not_of(' ') - 1));
    }
    add_code(list, indent, "", first.find_first_of("(=") == kNone ? 0 : 2 * kIndent);
  }

  void add_line(std::string_view line, size_t indent) {
    const bool is_macro = line.starts_with("#define") && !line.ends_with('\\');
    const bool is_in_long_macro = line.ends_with('\\') || text_.ends_with("\\\n");
    if (indent + line.size() <= kColumns || (line.starts_with('#') && !is_macro) || is_in_long_macro)
      return put(line, indent);
    if (const size_t comment = line.rfind(" /* "); comment != kNone && line.ends_with("*/")) {
      add_comment(std::string(indent, ' ').append(line.substr(comment + 1)) + '\n', indent);
      return add_line(line.substr(0, line.find_last_not_of(' ', comment) + 1), indent);
    }
    const size_t head = first_group_end(line);
    const std::string_view tail = line.substr(head);
    const bool is_guarded = line.starts_with("if (") || line.starts_with("for (") || line.starts_with("while (");
    if (tail.starts_with(" { ") && tail.ends_with("; }")) {
      add_code(std::string(line.substr(0, head)) + " {", indent);
      add_line(tail.substr(3, tail.size() - 5), indent + kIndent);
      put("}", indent);
    } else if (is_guarded && tail.starts_with(' ') && tail.ends_with(';')) {
      add_code(line.substr(0, head), indent);
      add_code(tail.substr(1), indent + kIndent);
    } else if (is_macro && tail.starts_with(' ')) {
      put(line.substr(0, head), indent, " \\");
      add_code(tail.substr(1), indent + kIndent, " \\");
    } else {
      add_code(line, indent, is_macro ? " \\" : "");
    }
  }

  void add_code(std::string_view line, size_t indent, std::string_view ending = "", size_t hang = 2 * kIndent) {
    std::string reopened;
    for (size_t margin = indent;; margin = indent + hang) {
      const size_t room = std::max(kColumns - ending.size(), margin + kColumns / 3) - margin;
      const size_t end = line.size() > room ? best_break(line, room) : 0;
      const size_t cut = line.size() > room && end == 0 ? literal_break(line, room) : 0;
      if (end != 0) {
        put(line.substr(0, line[end - 1] == ' ' ? end - 1 : end), margin, ending);
        line.remove_prefix(end);
      } else if (cut != 0) {
        put(std::string(line.substr(0, cut)) + '"', margin, ending);
        line = reopened = '"' + std::string(line.substr(cut));
      } else if (const size_t late = line.size() > room ? line.find(", ", room) : kNone;
                 late != kNone && line.substr(0, late).find_first_of("\"'") == kNone) {
        put(line.substr(0, late + 1), margin, ending);
        line.remove_prefix(late + 2);
      } else {
        return put(line, margin);
      }
    }
  }

  std::string text_;
};

}  // namespace

std::string wrap_lines(std::string_view code) { return Wrapper().wrap(code); }

}  // namespace mic::emit
