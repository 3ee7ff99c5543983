#include "support/regex_check.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

// The runtime's files are catalogues, of which little is used here.
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-const-variable"

namespace mic {
namespace {

// NOLINTBEGIN: this is C, and what it expects of the rest of the runtime.
#define MI_LIKELY(condition) (condition)
#define MI_UNLIKELY(condition) (condition)
#define MI_NOINLINE __attribute__((noinline))

using mi_Count = uint32_t;
using mi_i128 = __int128_t;
using mi_u128 = __uint128_t;

[[noreturn]] void mi_out_of_memory() { throw std::bad_alloc(); }

void* mi_realloc(void* block, size_t, size_t size) {
  void* moved = std::realloc(block, size);
  if (!moved) mi_out_of_memory();
  return moved;
}

void* mi_alloc(size_t size, const char*) { return mi_realloc(nullptr, 0, size); }

void mi_free(void* block, size_t) { std::free(block); }

// clang-format off
#include "../../cruntime/bits.c"
#include "../../cruntime/utf8.c"
#include "../../cruntime/string.c"
#include "../../cruntime/search.c"
#include "../../cruntime/digits.c"
#include "../../cruntime/unicode_tables.c"
#include "../../cruntime/unicode.c"
#include "../../cruntime/regex_parse.c"
#include "../../cruntime/regex_compile.c"
// clang-format on
// NOLINTEND

mi_String borrow(std::string_view text) { return mi_string_literal(text.data(), text.size(), false); }

}  // namespace

std::optional<std::string> regex_error(std::string_view pattern, std::string_view flags) {
  mi_String program = mi_string_empty();
  mi_String report = mi_string_empty();
  std::optional<std::string> error;
  if (mi_regex_compile(borrow(pattern), borrow(flags), &program, &report) != MI_REGEX_COMPILED) {
    error.emplace(report.bytes, report.size);
  }
  mi_string_dec_ref(program);
  mi_string_dec_ref(report);
  return error;
}

}  // namespace mic
