#include "driver/size_report.h"

#include <algorithm>
#include <sstream>

#include "driver/errors.h"
#include "support/files.h"

namespace mic::driver {
namespace {

using Names = std::map<std::string, std::string>;
using Sizes = std::map<std::string, uint64_t>;

class Measurer {
 public:
  Measurer(Diagnostics& diagnostics, const CCompilerOptions& options, const std::string& executable)
      : diagnostics_(diagnostics), options_(options), path_(write("program", executable)) {}

  std::string report(const Names& functions) {
    read_symbols();
    read_inlining(functions);
    return table("Miri functions, with the runtime code inlined in them", miri_code_) +
           table("Other code, and named constants", other_code_) + table("Variables", variables_) + '\n' + totals();
  }

 private:
  std::string write(const std::string& name, const std::string& bytes) {
    std::string error;
    if (!write_file(scratch_.path_of(name), bytes, error)) diagnostics_.report({}, kCannotWrite, name, error);
    return scratch_.path_of(name);
  }

  // `arm-none-eabi-gcc` comes with `arm-none-eabi-nm`.
  std::string tool_named(const std::string& name) const {
    for (const std::string& word : options_.command) {
      const size_t end = word.rfind("-gcc");
      if (end != std::string::npos && !find_program(word.substr(0, end + 1) + name).empty())
        return word.substr(0, end + 1) + name;
    }
    return name;
  }

  std::istringstream run(Command command) {
    command[0] = tool_named(command[0]);
    std::string error;
    const std::optional<Finished> finished = diagnostics_.has_errors() ? Finished{} : run_process(command, error);
    if (finished && finished->status == 0) return std::istringstream(finished->output);
    diagnostics_.report({}, kCannotMeasure, command[0], finished ? finished->output : error);
    return {};
  }

  void read_symbols() {
    std::istringstream lines = run({"nm", "--print-size", "--size-sort", "--radix=d", path_});
    std::string kind;
    std::string name;
    for (uint64_t address = 0, size = 0; lines >> address >> size >> kind >> name;) {
      name = name.substr(0, name.find('.', 1));  // C compilers add suffixes to their own versions of a function.
      if (kind.find_first_of("tTwW") == std::string::npos) {
        (kind == "r" || kind == "R" ? other_code_ : variables_)[name] += size;
        continue;
      }
      for (uint64_t at = address; at < address + size; at++) symbol_at_[at] = name;
    }
  }

  // Each byte goes to the innermost Miri function that it was inlined from, or else to its symbol.
  void read_inlining(const Names& functions) {
    std::string addresses;
    for (const auto& [address, name] : symbol_at_) addresses += fmt::format("{:#x}\n", address);
    if (addresses.empty()) return;
    std::istringstream lines = run({"addr2line", "-afi", "-e", path_, '@' + write("addresses", addresses)});
    uint64_t address = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("0x")) address = std::stoull(line, nullptr, 16);
      const auto function = functions.find(line.substr(0, line.find('.')));
      if (function != functions.end() && symbol_at_.erase(address) != 0) miri_code_[function->second]++;
    }
    for (const auto& [rest, name] : symbol_at_) other_code_[name]++;
  }

  static std::string table(std::string_view title, const Sizes& sizes) {
    std::vector<std::pair<std::string, uint64_t>> rows(sizes.begin(), sizes.end());
    std::ranges::stable_sort(rows, std::greater(), &std::pair<std::string, uint64_t>::second);
    uint64_t total = 0;
    std::string text;
    for (const auto& [name, size] : rows) {
      total += size;
      text += fmt::format("{:8}  {}\n", size, name);
    }
    return rows.empty() ? "" : fmt::format("{}: {}\n{}", title, total, text);
  }

  std::string totals() {
    std::istringstream lines = run({"size", path_});
    std::string headings;
    uint64_t code = 0;
    uint64_t data = 0;
    uint64_t zeroed = 0;
    std::getline(lines, headings) >> code >> data >> zeroed;
    return fmt::format("Flash, with string literals and padding: {}\nRAM, without stack and heap: {}\n", code + data,
                       data + zeroed);
  }

  Diagnostics& diagnostics_;
  const CCompilerOptions& options_;
  ScratchFolder scratch_;
  std::string path_;
  std::map<uint64_t, std::string> symbol_at_;
  Sizes miri_code_, other_code_, variables_;
};

}  // namespace

std::string size_report(Diagnostics& diagnostics, const CCompilerOptions& options, const std::string& executable,
                        const std::map<std::string, std::string>& functions) {
  const std::string report = Measurer(diagnostics, options, executable).report(functions);
  return diagnostics.has_errors() ? "" : report;
}

}  // namespace mic::driver
