// Splits the supporting code around the user's, so that only what that needs declared stands before it.
#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>

#include "emit/c_outline.h"
#include "emit/c_text.h"
#include "support/hash_map.h"

namespace mic::emit {
namespace {

struct Name {
  bool is_wanted = false;    // By the user's code, or by what must stand before it.
  bool is_declared = false;  // There, by a whole definition.
  bool is_function = false;
  uint32_t depth = 0;  // Of whatever uses it.
};

struct Entry {
  std::string_view comment;
  std::string_view code;
  std::string_view header;  // Of a function.
  std::string_view title;
  bool is_type = false;  // Code can need it without naming it.
  bool is_early = false;
  uint32_t depth = 0;
  // Its stretch of the mentions: the names that it gives, those that its header uses, and the other uses.
  uint32_t names = 0, uses = 0, body_uses = 0, end = 0;
};

bool defines_type(const Piece& piece) {
  return piece.text.starts_with("struct") || piece.text.starts_with("enum") || piece.text.starts_with("typedef enum");
}

// Only a comment sets a definition apart. A function of one statement is one line, unless wrapping opens it again.
void append(std::string& text, const Entry& entry) {
  if (!entry.comment.empty() && !text.empty()) text += '\n';
  text += entry.comment;
  std::string_view rest = entry.code;
  const std::string_view first = take_line(rest);
  const std::string_view second = take_line(rest);
  if (!entry.header.empty() && rest == "}" && first.ends_with('{') && second.ends_with(';')) {
    text.append(first).append(second.substr(second.find_first_not_of(' ') - 1)) += " }\n";
  } else {
    text.append(entry.code) += '\n';
  }
}

class Arranger {
 public:
  explicit Arranger(std::string_view support) : size_(support.size()) {
    outline(support, [&](const Definition& definition) { add(definition); });
  }

  Arrangement around(std::string_view users) {
    for_each_word(users, [&](std::string_view word, size_t) {
      if (const auto found = numbers_.find(word); found != numbers_.end()) names_[found->second].is_wanted = true;
    });
    // Each definition needs only earlier ones, so one pass from the end finds all.
    for (Entry& one : std::views::reverse(entries_)) {
      one.is_early = one.is_type || std::ranges::any_of(mentions(one.names, one.uses),
                                                        [&](uint32_t name) { return names_[name].is_wanted; });
      if (!one.is_early) continue;
      for (const uint32_t name : mentions(one.names, one.header.empty() ? one.end : one.body_uses))
        names_[name].is_wanted = true;
    }
    Arrangement parts;
    parts.after.reserve(size_);
    // They stand together, after the types and data, except for data that names a function.
    std::string prototypes;
    for (const uint32_t at : order()) {
      const Entry& one = entries_[at];
      const bool is_whole = one.is_early && one.header.empty();
      const auto is_function = [&](uint32_t name) { return names_[name].is_function; };
      if (is_whole && !one.code.starts_with("#define") && std::ranges::any_of(mentions(one.uses, one.end), is_function))
        parts.before += std::exchange(prototypes, {});
      append(is_whole ? parts.before : parts.after, one);
      for (const uint32_t name : mentions(one.names, one.uses)) names_[name].is_declared |= is_whole;
      if (one.is_early && !names_[mentions_[one.names]].is_declared && !is_whole)
        prototypes.append(one.header) += ";\n";
    }
    parts.before += prototypes;
    return parts;
  }

 private:
  std::span<const uint32_t> mentions(uint32_t first, uint32_t end) const {
    return std::span(mentions_).subspan(first, end - first);
  }
  uint32_t mention_count() const { return static_cast<uint32_t>(mentions_.size()); }

  void add(const Definition& definition) {
    const Piece& first = definition.pieces[0];
    Entry entry{.comment = definition.lead.substr(std::min(definition.lead.find('/'), definition.lead.size())),
                .code = {first.text.begin(), definition.pieces.back().text.end()},
                .is_type = std::ranges::any_of(definition.pieces, defines_type),
                .names = mention_count()};
    while (entry.comment.ends_with("\n\n")) entry.comment.remove_suffix(1);
    if (first.kind == Piece::Kind::kFunction)
      entry.header = first.head.substr(0, first.head.find_last_not_of(" \n") + 1);
    entry.title = entry.code;
    for (const Piece& piece : definition.pieces) {
      for (const std::string_view name : piece.names) {
        const auto [known, is_new] = numbers_.try_emplace(entry.title = name, names_.size());
        if (is_new) names_.emplace_back();
        names_[known->second].is_function |= !entry.header.empty();
        mentions_.push_back(known->second);
      }
    }
    entry.uses = mention_count();
    note_uses(entry.header, entry);
    entry.body_uses = mention_count();
    note_uses(entry.code.substr(entry.header.size()), entry);
    entry.end = mention_count();
    for (const uint32_t name : mentions(entry.names, entry.uses)) names_[name].depth = entry.depth + 1;
    entries_.push_back(entry);
  }

  void note_uses(std::string_view code, Entry& entry) {
    for_each_word(code, [&](std::string_view word, size_t) {
      const auto found = numbers_.find(word);
      if (found == numbers_.end()) return;
      mentions_.push_back(found->second);
      entry.depth = std::max(entry.depth, names_[found->second].depth);
    });
  }

  // By the longest chain of definitions below each, then by name. Neither depends on which was asked for first, so a
  // new use of one moves no other.
  std::vector<uint32_t> order() const {
    std::vector<uint32_t> order(entries_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t at) { return std::tuple(entries_[at].depth, entries_[at].title, at); });
    return order;
  }

  size_t size_;
  std::vector<Entry> entries_;
  std::vector<Name> names_;
  HashMap<std::string_view, uint32_t> numbers_;
  std::vector<uint32_t> mentions_;
};

}  // namespace

Arrangement arrange_around(std::string_view support, std::string_view users) { return Arranger(support).around(users); }

}  // namespace mic::emit
