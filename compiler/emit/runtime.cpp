#include "emit/runtime.h"

#include <algorithm>

#include "emit/c_text.h"
#include "support/embedded.h"

namespace mic::emit {
namespace {

constexpr size_t kNone = std::string_view::npos;

// Each runtime name outside comments and literals, with where it starts.
template <class Visit>
void for_each_name(std::string_view code, const Visit& visit) {
  for_each_word(code, [&](std::string_view word, size_t start) {
    if (word.starts_with("mi_") || word.starts_with("MI_")) visit(word, start);
  });
}

// What follows `mark` in a line of the form `/* mark argument */`; else empty.
std::string_view marked(std::string_view line, std::string_view mark) {
  if (!line.starts_with("/* ") || !line.substr(3).starts_with(mark) || !line.ends_with(" */")) return {};
  const std::string_view argument = line.substr(3 + mark.size(), line.size() - mark.size() - 6);
  return argument.find(' ') == kNone ? argument : std::string_view();
}

// Whether the name at `start` of an unindented line is one that the line declares.
bool is_declared(std::string_view line, std::string_view name, size_t start) {
  const std::string_view before = line.substr(0, start);
  if (line.starts_with('#')) return before == "#define ";
  if (before.ends_with("(*") && line.starts_with("typedef")) return true;
  const bool is_closed = line.starts_with("typedef") && before.ends_with("} ");
  if (!is_closed && before.find_first_of("({=[") != kNone) return false;
  const size_t next = line.find_first_not_of(' ', start + name.size());
  return next != kNone && std::string_view("([=;,{").find(line[next]) != kNone;
}

}  // namespace

Runtime::Runtime(std::set<std::string_view> features) : features_(std::move(features)) {
  for (const EmbeddedFile& file : runtime_files()) index_file(file.text);
}

void Runtime::index_file(std::string_view text) {
  while (!text.empty()) {
    const char* const start = text.data();
    const char* code = nullptr;
    const char* end = start;
    bool is_wanted = true;
    int rank = 0;
    for (int open_conditions = 0; !text.empty();) {
      const std::string_view line = take_line(text);
      if (line.empty() && open_conditions == 0 && !text.starts_with(' ')) break;
      open_conditions += line.starts_with("#if") ? 1 : line.starts_with("#endif") ? -1 : 0;
      if (const std::string_view feature = marked(line, "when "); !feature.empty()) {
        is_wanted &= features_.contains(feature);
        rank++;
      }
      if (const std::string_view feature = marked(line, "unless "); !feature.empty())
        is_wanted &= !features_.contains(feature);
      if (code == nullptr && !line.starts_with("/*") && !line.starts_with(' ')) code = line.data();
      end = line.data() + line.size();
    }
    if (code != nullptr && is_wanted) index_definition({start, end}, {code, end}, rank);
  }
}

void Runtime::index_definition(std::string_view source, std::string_view code, int rank) {
  const size_t index = definitions_.size();
  definitions_.push_back(
      {source, code.starts_with("static") && code.ends_with(");") && code.find_first_of("{=") == kNone, rank});
  const auto define = [&](std::string_view name) {
    std::vector<size_t>& all = definitions_of_[name];
    all.push_back(index);
    int highest = 0;
    for (const size_t one : all) highest = std::max(highest, definitions_[one].rank);
    std::erase_if(all, [&](size_t one) { return !definitions_[one].is_prototype && definitions_[one].rank < highest; });
  };
  if (code.starts_with("enum") || code.starts_with("typedef enum")) {
    return for_each_name(code, [&](std::string_view name, size_t start) {
      if (std::string_view("{,}/").find(code[code.find_last_not_of(" \n", start - 1)]) != kNone) define(name);
    });
  }
  while (!code.empty()) {
    const std::string_view line = take_line(code);
    if (line.starts_with(' ')) continue;
    for_each_name(line, [&](std::string_view name, size_t start) {
      if (is_declared(line, name, start)) define(name);
    });
  }
}

void Runtime::add_needs_of(std::string_view code) {
  for_each_name(code, [&](std::string_view name, size_t) { need(name); });
  while (!postponed_.empty()) {
    const size_t index = postponed_.back();
    postponed_.pop_back();
    add(index);
  }
}

void Runtime::need(std::string_view name) {
  const auto found = definitions_of_.find(name);
  if (found == definitions_of_.end() || !needed_.insert(found->first).second) return;
  // A prototype is enough for now, and its body may need the very definition that is being added.
  bool has_prototype = false;
  for (const size_t index : found->second) {
    if (has_prototype) {
      postponed_.push_back(index);
      has_recursion_ = true;
    } else {
      add(index);
    }
    has_prototype |= definitions_[index].is_prototype;
  }
}

void Runtime::add(size_t index) {
  if (std::exchange(definitions_[index].is_added, true)) return;
  std::string_view source = definitions_[index].source;
  for_each_name(source, [&](std::string_view name, size_t) { need(name); });
  // A freestanding C compiler need not have <string.h>.
  const bool is_freestanding = features_.contains("freestanding");
  if (is_freestanding && source.find("/* needs <string.h> */") != kNone) need("MI_HAS_MEMORY_FUNCTIONS");
  while (!source.empty()) {
    const std::string_view line = take_line(source);
    if (const std::string_view header = marked(line, "needs "); !header.empty()) {
      if (!is_freestanding || header != "<string.h>") headers_.insert(header);
    } else if (marked(line, "when ").empty() && marked(line, "unless ").empty()) {
      text_.append(line) += '\n';
    }
  }
  text_ += '\n';
}

}  // namespace mic::emit
