// A diagnostic is defined once, with its code, wording and argument types, in the `errors.h` of its phase.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <type_traits>

#include "support/names.h"
#include "support/source.h"

namespace mic {

// Codes start with E, or with W for a warning.
template <class... Args>
struct Error {
  std::string_view code;
  std::string_view wording;
};
template <class... Args>
using Warning = Error<Args...>;

template <class... Args>
struct Note {
  std::string_view wording;
};

struct Diagnostic {
  struct Remark {
    Span span;  // May be nowhere.
    std::string message;
  };

  std::string_view code;
  Span span;
  std::string message;
  std::vector<Remark> notes;
  std::string help_text;

  bool is_error() const { return code.starts_with('E'); }

  template <class... Args>
  Diagnostic& note(Span where, const Note<Args...>& kind, const std::type_identity_t<Args>&... args) {
    notes.push_back({where, fmt::vformat(kind.wording, fmt::make_format_args(args...))});
    return *this;
  }

  // What to do about it.
  template <class... Args>
  Diagnostic& help(const Note<Args...>& kind, const std::type_identity_t<Args>&... args) {
    help_text = fmt::vformat(kind.wording, fmt::make_format_args(args...));
    return *this;
  }
};

class Diagnostics {
 public:
  // The result is valid until the next report.
  template <class... Args>
  Diagnostic& report(Span span, const Error<Args...>& kind, const std::type_identity_t<Args>&... args) {
    return add(kind.code, span, kind.wording, fmt::make_format_args(args...));
  }

  size_t size() const { return reported_.size(); }
  // Forgets the later ones.
  void keep_first(size_t count);
  size_t error_count() const { return error_count_; }
  bool has_errors() const { return error_count_ != 0; }
  // In source order, without repeats.
  std::vector<Diagnostic> sorted() const;

 private:
  Diagnostic& add(std::string_view code, Span span, std::string_view wording, fmt::format_args args);

  std::vector<Diagnostic> reported_;
  size_t error_count_ = 0;
};

// Any phase may meet a construct that mic cannot compile yet.
inline constexpr Error<std::string_view> kUnsupported{"E0001", "{} is not supported yet"};

// A broken invariant of mic itself. The driver catches it and asks for a report.
struct InternalError {
  std::string message;
};

}  // namespace mic

template <>
struct fmt::formatter<mic::NameId> : fmt::formatter<fmt::string_view> {
  auto format(mic::NameId name, fmt::format_context& context) const {
    return fmt::formatter<fmt::string_view>::format(mic::text_of(name), context);
  }
};
