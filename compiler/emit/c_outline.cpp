#include "emit/c_outline.h"

#include <algorithm>

#include "emit/c_text.h"

namespace mic::emit {
namespace {

using Kind = Piece::Kind;

bool is_word(std::string_view token) { return !token.empty() && is_word_letter(token[0]); }
bool is_any_of(std::string_view token, std::string_view marks) {
  return token.size() == 1 && marks.find(token[0]) != std::string_view::npos;
}

// As `MI_WATCHED` and `__attribute__` are.
bool is_attribute(std::string_view word) { return word.starts_with("MI_") || word.starts_with("__"); }

class Reader {
 public:
  explicit Reader(std::string_view code) : code_(code) {}

  std::vector<Definition> read() {
    std::vector<Definition> definitions;
    for (size_t start = 0; skip_space(); start = at_) {
      if (open_conditions_ == 0) definitions.push_back({since(start)});
      definitions.back().pieces.push_back(code_[at_] == '#' ? directive() : declaration());
    }
    return definitions;
  }

 private:
  std::string_view since(size_t start) const { return code_.substr(start, at_ - start); }

  // Says whether anything is left.
  bool skip_space() {
    while (at_ < code_.size()) {
      if (code_[at_] != ' ' && code_[at_] != '\n' && !code_.substr(at_).starts_with("/*")) return true;
      at_ = token_end(code_, at_);
    }
    return false;
  }

  std::string_view next() {
    if (!skip_space()) return {};
    const size_t start = at_;
    at_ = token_end(code_, at_);
    return since(start);
  }

  std::string_view peek() { return skip_space() ? code_.substr(at_, token_end(code_, at_) - at_) : std::string_view(); }

  Piece directive() {
    const size_t start = at_++;
    const std::string_view verb = next();
    open_conditions_ += verb.starts_with("if") ? 1 : verb == "endif" ? -1 : 0;
    Piece piece;
    if (verb == "define") piece.names.push_back(next());
    while (at_ < code_.size() && (code_[at_] != '\n' || code_[at_ - 1] == '\\')) at_ = token_end(code_, at_);
    piece.text = since(start);
    return piece;
  }

  // From just inside a bracket to just past its partner. Adds the constants of any enum within to `names`.
  void skip_group(std::vector<std::string_view>* names = nullptr, bool is_enum = false) {
    bool may_be_constant = is_enum;
    bool follows_enum = false;
    for (std::string_view token = next(); !token.empty() && !is_any_of(token, ")]}"); token = next()) {
      if (may_be_constant && is_word(token)) names->push_back(token);
      if (is_any_of(token, "([{")) skip_group(names, follows_enum && token == "{");
      may_be_constant = is_enum && token == ",";
      follows_enum = names != nullptr && (token == "enum" || (follows_enum && is_word(token)));
    }
  }

  void skip_to_semicolon() {
    for (std::string_view token = next(); !token.empty() && token != ";"; token = next()) {
      if (is_any_of(token, "([{")) skip_group();
    }
  }

  Piece declaration() {
    const size_t start = at_;
    Piece piece;
    bool is_enum = false;
    bool has_storage = true;
    for (std::string_view token = next(); !token.empty() && token != ";"; token = next()) {
      is_enum = is_enum || token == "enum";
      has_storage = has_storage && token != "typedef" && token != "extern";
      piece.head = since(start);
      if (token == "=" || (token == "{" && piece.kind == Kind::kPrototype)) {
        piece.head.remove_suffix(1);
        piece.kind = token == "=" ? Kind::kVariable : Kind::kFunction;
        token == "=" ? skip_to_semicolon() : skip_group();
        break;
      }
      if (token == "(" && peek() == "*" && piece.kind == Kind::kOther) {
        while (is_any_of(peek(), "*") || peek() == "const") next();
        piece.names.push_back(next());
        piece.kind = Kind::kVariable;
      }
      if (is_any_of(token, "([{")) skip_group(&piece.names, is_enum && token == "{");
      if (is_word(token) && !is_attribute(token)) add_if_declared(token, piece);
      piece.head = since(start);
    }
    if (!has_storage) piece.kind = Kind::kOther;
    piece.text = since(start);
    return piece;
  }

  void add_if_declared(std::string_view word, Piece& piece) {
    const std::string_view after = peek();
    if (word == "struct" || word == "union" || word == "enum") {
      if (!is_word(after)) return;
      next();
      if (is_any_of(peek(), "{;")) piece.names.push_back(after);
    } else if (after == "(" ? !code_.substr(at_).starts_with("(*") : is_any_of(after, "=,;[") || is_attribute(after)) {
      if (is_attribute(after) && !code_.substr(at_ + after.size()).starts_with('(')) return;
      piece.names.push_back(word);
      piece.kind = after == "(" ? Kind::kPrototype : Kind::kVariable;
    }
  }

  std::string_view code_;
  size_t at_ = 0;
  int open_conditions_ = 0;
};

}  // namespace

std::vector<Definition> outline(std::string_view code) { return Reader(code).read(); }

}  // namespace mic::emit
