// Types, macros and inline functions are copied into each file that uses them. Any other function or variable has
// one home and loses its `static`; the library's live with the first module that reaches them. Line numbers move with
// most edits, so only the file that holds `main` knows them, and the others read them from it.
#include "emit/split.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "emit/c_outline.h"
#include "emit/c_text.h"
#include "emit/spelling.h"

namespace mic::emit {
namespace {

using Kind = Piece::Kind;

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kRuntimeFile = 0;
// A long module is cut before names with a certain hash, so that an edit does not move the cuts after it.
constexpr size_t kShortestPart = size_t{24} << 10U;
constexpr size_t kNamesToACut = 32;

constexpr std::string_view kStatic = "static ";
constexpr std::string_view kBasicHeaders = "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n";
// What needs no header but those.
constexpr std::string_view kBasicWords =
    " bool break case char const continue default defined do double else enum extern false float for goto if inline int"
    " long noinline noipa noreturn offsetof ptrdiff_t return short signed size_t sizeof static struct switch true"
    " typedef union unsigned void volatile while NULL PTRDIFF_MAX SIZE_MAX ";

bool has(std::string_view text, std::string_view part) { return text.find(part) != kNone; }

// Of a word that the file does not define. Mistaking a variable for such a name costs only time.
bool may_be_from_header(std::string_view word, std::string_view code, size_t start) {
  const bool is_called = code.substr(start + word.size()).starts_with('(');
  if (!is_called && !may_be_reserved(word) && !code.substr(0, start).ends_with("struct ")) return false;
  const bool is_from_stdint = std::ranges::any_of(std::array{"int", "uint", "INT", "UINT"}, [&](std::string_view kind) {
    return word.starts_with(kind) && word.find_first_of("1368pP") == kind.size();
  });
  return !is_from_stdint && !word.starts_with("__") && !has(kBasicWords, fmt::format(" {} ", word));
}

// The module that the comment above a function names.
std::string_view origin_in(std::string_view lead) {
  const size_t end = lead.rfind(".mi)");
  const size_t start = lead.rfind('(', end);
  return end == kNone || start == kNone ? std::string_view() : lead.substr(start, end - start);
}

bool needs_one_home(const Piece& piece) {
  if (piece.kind == Kind::kFunction) return !has(piece.head, " inline ") || has(piece.text.substr(1), kStatic);
  // Another file could not take the size of such a table.
  const bool is_table = piece.head.starts_with("static const ") && has(piece.head, "[]") && !has(piece.head, "*");
  return piece.kind == Kind::kVariable && !is_table;
}

std::string without_static(std::string_view text) {
  std::string rest(text.substr(text.starts_with(kStatic) ? kStatic.size() : 0));
  const size_t word = rest.find("inline ");
  if (word < rest.find('(') && (word == 0 || rest[word - 1] == ' '))
    rest.erase(word, std::string_view("inline ").size());
  return rest;
}

// A definition as one file holds it.
struct Form {
  std::string text;
  std::vector<std::string_view> uses;
  bool needs_headers = false;
};

struct Item {
  Definition source;
  bool is_shared = false;
  size_t home = kNone;
  Form at_home;
  Form elsewhere;
};

// Only such a definition is the same in every program.
bool is_runtime(const Item& item) {
  const auto is_runtime_name = [](std::string_view name) {
    return name.starts_with("mi_") || name.starts_with("MI_") || name.starts_with('_');
  };
  const bool names_files = std::ranges::count(item.source.pieces[0].names, "mi_file_of") != 0;
  return item.is_shared && !names_files && std::ranges::all_of(item.at_home.uses, is_runtime_name);
}

class Splitter {
 public:
  explicit Splitter(std::string_view code) {
    const size_t first_part = std::min(code.find("/* ---- "), code.size());
    preamble_ = code.substr(0, first_part);
    preamble_.remove_prefix(std::min(preamble_.find("\n#") + 1, preamble_.size()));
    outline(code.substr(first_part), [&](const Definition& definition) { add(definition); });
    for (Item& item : items_) write_forms(item);
  }

  SplitProgram split() {
    choose_homes();
    std::vector<std::vector<size_t>> residents(file_count_);
    for (size_t at = 0; at < items_.size(); at++) {
      if (items_[at].is_shared) residents[items_[at].home].push_back(at);
    }
    SplitProgram result{.may_need_libm = calls_foreign_code_ || has(preamble_, "<math.h>")};
    for (size_t file = 0; file < file_count_; file++) {
      if (!residents[file].empty()) result.files.push_back(write_file(file, std::move(residents[file])));
    }
    return result;
  }

 private:
  void add(const Definition& definition) {
    Item item{definition};
    bool has_names = false;
    for (const Piece& piece : item.source.pieces) {
      item.is_shared = item.is_shared || needs_one_home(piece);
      calls_foreign_code_ |=
          piece.kind == Kind::kPrototype && !piece.text.starts_with(kStatic) && !has(piece.head, "mi_");
      for (const std::string_view name : piece.names) {
        has_names = true;
        items_of_[name].push_back(items_.size());
        if (needs_one_home(piece) && piece.text.starts_with(kStatic)) made_external_.insert(name);
        if (has(item.source.lead, kLinesComment)) anchors_.insert(name);
      }
    }
    if (!has_names) in_every_file_.push_back(items_.size());
    items_.push_back(std::move(item));
  }

  void write_forms(Item& item) {
    for (const Piece& piece : item.source.pieces) {
      const bool is_external = !piece.names.empty() && made_external_.contains(piece.names.back());
      const std::string whole = (is_external ? without_static(piece.text) : std::string(piece.text)) + '\n';
      if (item.is_shared) item.at_home.text += whole;
      item.elsewhere.text +=
          !needs_one_home(piece)
              ? whole
              : fmt::format("{}{};\n", piece.kind == Kind::kVariable ? "extern " : "", without_static(piece.head));
    }
    find_uses(item.at_home);
    find_uses(item.elsewhere);
  }

  void find_uses(Form& form) const {
    form.needs_headers = has(form.text, "#include");
    for_each_word(form.text, [&](std::string_view word, size_t start) {
      if (const auto found = items_of_.find(word); found != items_of_.end()) {
        form.uses.push_back(found->first);
      } else if (!form.needs_headers && (word[0] < '0' || word[0] > '9')) {
        form.needs_headers = may_be_from_header(word, form.text, start);
      }
    });
  }

  void choose_homes() {
    const std::vector<size_t> users_functions = place_runtime_and_modules();
    // In a program of one part, a file for `main` alone would only cost another run of the C compiler.
    main_file_ = file_count_ == 2 ? 1 : file_count_++;
    for (Item& item : items_) {
      const bool is_data =
          std::ranges::any_of(item.source.pieces, [](auto& one) { return one.kind == Kind::kVariable; });
      const auto is_anchor = [&](std::string_view name) { return anchors_.contains(name); };
      if (is_data && std::ranges::any_of(item.at_home.uses, is_anchor)) item.home = main_file_;
    }
    for (const size_t function : users_functions) adopt_callees(function);
    for (Item& item : items_) {
      if (item.home == kNone) item.home = main_file_;
    }
  }

  std::vector<size_t> place_runtime_and_modules() {
    std::vector<size_t> users_functions;
    std::string_view part;
    std::string_view module;
    size_t size = 0;
    for (size_t at = 0; at < items_.size(); at++) {
      Item& item = items_[at];
      if (const size_t title = item.source.lead.find("/* ---- "); title != kNone) part = item.source.lead.substr(title);
      if (is_runtime(item)) item.home = kRuntimeFile;
      const std::string_view origin = origin_in(item.source.lead);
      const Piece& first = item.source.pieces[0];
      if (!part.starts_with("/* ---- Program") || origin.empty() || first.names.empty()) continue;
      if (origin != module || (size > kShortestPart && Hash()(first.names[0]) % kNamesToACut == 0)) {
        file_count_++;
        size = 0;
      }
      module = origin;
      size += first.text.size();
      item.home = file_count_ - 1;
      users_functions.push_back(at);
    }
    return users_functions;
  }

  void adopt_callees(size_t function) {
    for (std::vector<size_t> pending{function}; !pending.empty();) {
      const Item& item = items_[pending.back()];
      pending.pop_back();
      for (const std::string_view name : (item.is_shared ? item.at_home : item.elsewhere).uses) {
        for (const size_t used : items_of_.at(name)) {
          if (items_[used].home != kNone || anchors_.contains(name)) continue;
          items_[used].home = item.home;
          pending.push_back(used);
        }
      }
    }
  }

  const Form& form_in(size_t file, size_t index) const {
    const Item& item = items_[index];
    return item.is_shared && item.home == file ? item.at_home : item.elsewhere;
  }

  std::string write_file(size_t file, std::vector<size_t> pending) const {
    pending.insert(pending.end(), in_every_file_.begin(), in_every_file_.end());
    if (file == main_file_ && !anchors_.empty()) pending.push_back(items_of_.at(*anchors_.begin())[0]);
    std::set<size_t> held;
    std::set<std::string_view> names;
    while (!pending.empty()) {
      const size_t index = pending.back();
      pending.pop_back();
      if (!held.insert(index).second) continue;
      for (const std::string_view name : form_in(file, index).uses) {
        if (!names.insert(name).second || anchors_.contains(name)) continue;
        pending.insert(pending.end(), items_of_.at(name).begin(), items_of_.at(name).end());
      }
    }
    const bool needs_headers = std::ranges::any_of(held, [&](size_t one) { return form_in(file, one).needs_headers; });
    std::string text(needs_headers ? preamble_ : kBasicHeaders);
    std::string ending;
    for (const std::string_view name : names) link_name(name, file, text, ending);
    for (const size_t index : held) text += form_in(file, index).text;
    return text + ending;
  }

  // An external name gets a prefix, so that it cannot clash with one in the system's libraries or the user's C.
  void link_name(std::string_view name, size_t file, std::string& start, std::string& ending) const {
    const bool is_anchor = anchors_.contains(name);
    if (is_anchor && file == main_file_) {
      ending += fmt::format("extern const long mi__{0};\nconst long mi__{0} = {0};\n", name);
    } else if (is_anchor) {
      start += fmt::format("#define {0} mi__{0}\nextern const long {0};\n", name);
    } else if (made_external_.contains(name) && !name.starts_with("mi_")) {
      start += fmt::format("#define {0} mi__{0}\n", name);
    }
  }

  std::string_view preamble_;
  std::vector<Item> items_;
  std::vector<size_t> in_every_file_;
  HashMap<std::string_view, std::vector<size_t>> items_of_;
  HashSet<std::string_view> made_external_;
  HashSet<std::string_view> anchors_;
  bool calls_foreign_code_ = false;
  size_t file_count_ = 1;
  size_t main_file_ = 0;
};

}  // namespace

SplitProgram split_program(std::string_view code) { return Splitter(code).split(); }

}  // namespace mic::emit
