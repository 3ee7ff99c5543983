// A libFuzzer target: the whole compiler, with its verifier, on one source file.
#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string_view>
#include <vector>

#include "driver/pipeline.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

using mic::driver::PipelineOptions;
using Pieces = std::vector<std::string_view>;

// Checking begins by reading the prelude, which takes far longer than parsing the input. So of the inputs with syntax
// errors, only one in this many goes on to the checker.
constexpr size_t kBrokenPerCheck = 16;

std::string_view text_of(const uint8_t* data, size_t size) { return {reinterpret_cast<const char*>(data), size}; }

bool is_in_word(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }
bool is_in_line(char byte) { return byte != '\n'; }

Pieces runs_of(std::string_view text, bool (*belongs)(char)) {
  Pieces runs;
  for (const auto* start = text.begin(); (start = std::find_if(start, text.end(), belongs)) != text.end();) {
    const auto* end = std::find_if_not(start, text.end(), belongs);
    runs.emplace_back(start, end);
    start = end;
  }
  return runs;
}

// Puts a word or line of `donor` in the place of one of `text`, or beside it. Few changes to bytes get past the parser.
size_t transplant(std::string_view text, std::string_view donor, uint8_t* out, size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  const auto belongs = random() % 2 == 0 ? is_in_word : is_in_line;
  const Pieces places = runs_of(text, belongs);
  const Pieces pieces = runs_of(donor, belongs);
  if (places.empty() || pieces.empty()) return 0;
  const std::string_view place = places[random() % places.size()];
  std::string piece(pieces[random() % pieces.size()]);
  if (belongs == is_in_line) {
    const std::string indented = std::string(place.substr(0, place.find_first_not_of(' ')))
                                     .append(piece, std::min(piece.find_first_not_of(' '), piece.size()));
    const std::string choices[] = {"", indented, indented + '\n' + std::string(place)};
    piece = choices[random() % std::size(choices)];
  }
  const std::string changed = std::string(text).replace(place.data() - text.data(), place.size(), piece);
  return changed.copy(reinterpret_cast<char*>(out), max_size);
}

// Tells whether it has no errors.
bool compile(std::string_view text, PipelineOptions::Stop stop) {
  mic::driver::Compilation compilation;
  PipelineOptions options{.stop = stop};
  options.backend.verify = true;
  mic::driver::run_pipeline(compilation, "main.mi", std::string(text), options);
  return !compilation.diagnostics.has_errors();
}

}  // namespace

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  const size_t changed = seed % 3 == 0 ? 0 : transplant(text_of(data, size), text_of(data, size), data, max_size, seed);
  return changed != 0 ? changed : LLVMFuzzerMutate(data, size, max_size);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size, const uint8_t* other, size_t other_size,
                                            uint8_t* out, size_t max_size, unsigned seed) {
  return transplant(text_of(data, size), text_of(other, other_size), out, max_size, seed);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = text_of(data, size);
  try {
    if (compile(text, PipelineOptions::Stop::kSyntax) || std::hash<std::string_view>()(text) % kBrokenPerCheck == 0)
      compile(text, PipelineOptions::Stop::kBackend);
  } catch (const mic::InternalError& bug) {
    std::fprintf(stderr, "internal error: %s\n", bug.message.c_str());
    std::abort();
  }
  return 0;
}
