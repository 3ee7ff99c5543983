#include "support/diagnostics.h"

#include <algorithm>

namespace mic {

Diagnostic& Diagnostics::add(std::string_view code, Span span, std::string_view wording, fmt::format_args args) {
  Diagnostic& added = reported_.emplace_back();
  added.code = code;
  added.span = span;
  added.message = fmt::vformat(wording, args);
  if (added.is_error()) error_count_++;
  return added;
}

void Diagnostics::keep_first(size_t count) {
  for (; reported_.size() > count; reported_.pop_back()) error_count_ -= reported_.back().is_error() ? 1 : 0;
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> all = reported_;
  std::ranges::stable_sort(all, {}, [](const Diagnostic& one) { return one.span.begin; });
  const auto repeats = std::ranges::unique(
      all, [](const Diagnostic& a, const Diagnostic& b) { return a.span == b.span && a.message == b.message; });
  all.erase(repeats.begin(), repeats.end());
  return all;
}

}  // namespace mic
