#include "emit/c_outline.h"

#include <algorithm>

#include "emit/c_text.h"

namespace mic::emit {
namespace {

using Kind = Piece::Kind;

bool is_word(std::string_view token) { return !token.empty() && is_word_letter(token[0]); }
bool is_any_of(std::string_view token, std::string_view marks) {
  return token.size() == 1 && std::ranges::count(marks, token[0]) != 0;
}

// As `MI_WATCHED` and `__attribute__` are.
bool is_attribute(std::string_view word) {
  return word.starts_with("MI_") || (word.starts_with("__") && word.ends_with("__"));
}

class Reader {
 public:
  explicit Reader(std::string_view code) : code_(code) {}

  void read(Callback<void(const Definition&)> visit) {
    Definition definition;
    for (size_t start = 0; skip_space(); start = at_) {
      if (definition.pieces.empty()) definition.lead = since(start);
      definition.pieces.push_back(code_[at_] == '#' ? directive() : declaration());
      if (open_conditions_ != 0) continue;
      visit(definition);
      definition.pieces.clear();
    }
  }

 private:
  std::string_view since(size_t start) const { return code_.substr(start, at_ - start); }

  // Says whether anything is left.
  bool skip_space() {
    while (at_ < code_.size()) {
      if (code_[at_] == ' ' || code_[at_] == '\n') {
        at_++;
      } else if (code_[at_] == '/' && code_.substr(at_).starts_with("/*")) {
        at_ = token_end(code_, at_);
      } else {
        return true;
      }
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
  void skip_group(Piece::Names* names = nullptr, bool is_enum = false) {
    bool may_be_constant = is_enum;
    bool follows_enum = false;
    for (std::string_view token = next(); !token.empty() && !is_any_of(token, ")]}"); token = next()) {
      if (may_be_constant && is_word(token)) names->push_back(token);
      if (is_any_of(token, "([{")) skip_group(names, follows_enum && token == "{");
      may_be_constant = is_enum && token == ",";
      follows_enum = names != nullptr && (token == "enum" || (follows_enum && is_word(token)));
    }
  }

  // To just past the first `mark` that is outside all brackets which open from here on.
  void skip_past(char mark) {
    for (int depth = 0; at_ < code_.size();) {
      const char letter = code_[at_];
      at_ = letter == '"' || letter == '\'' || letter == '/' ? token_end(code_, at_) : at_ + 1;
      if (letter == mark && depth == 0) return;
      depth += letter == '{' || letter == '(' ? 1 : letter == '}' || letter == ')' ? -1 : 0;
    }
  }

  // A body of several lines ends at the first that is not indented.
  void skip_body() {
    if (code_[at_] == '\n') at_ = code_.find("\n}", at_);
    skip_past('}');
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
        token == "=" ? skip_past(';') : skip_body();
        break;
      }
      if (token == "(" && peek() == "*" && piece.kind == Kind::kOther) {
        while (is_any_of(peek(), "*") || peek() == "const") next();
        piece.names.push_back(next());
        piece.kind = Kind::kVariable;
      }
      if (token == "(") skip_past(')');
      if (is_any_of(token, "[{")) skip_group(&piece.names, is_enum && token == "{");
      if (is_word(token) && !is_attribute(token)) add_if_declared(token, piece);
      piece.head = since(start);
    }
    if (!has_storage) piece.kind = Kind::kOther;
    if (const size_t after = code_.find_first_not_of(' ', at_); after < code_.size() && code_[after] == '/')
      at_ = token_end(code_, after);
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

void outline(std::string_view code, Callback<void(const Definition&)> visit) { Reader(code).read(visit); }

}  // namespace mic::emit
