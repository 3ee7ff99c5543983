#include "driver/test_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "driver/build.h"
#include "driver/errors.h"
#include "driver/render.h"
#include "support/utf8.h"

namespace mic::driver {
namespace {

namespace fs = std::filesystem;

struct Result {
  std::string path;  // From the folder.
  std::optional<std::string> failure;
};

std::vector<std::string> find_tests(const Options& options) {
  std::vector<std::string> paths;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(options.test_folder)) {
    const std::string path = entry.path().lexically_relative(options.test_folder);
    const auto has = [&path](std::string_view text) { return path.find(text) != std::string::npos; };
    if (path.ends_with(".mi") && has("test") && has(options.test_filter) && !entry.is_directory())
      paths.push_back(path);
  }
  std::ranges::sort(paths);
  return paths;
}

std::optional<std::string> failure_of(const std::string& path, Options options) {
  options.file = (fs::path(options.test_folder) / path).lexically_normal();
  Compilation compilation;
  const std::string executable = build(compilation, options);
  if (compilation.diagnostics.has_errors()) {
    return render(compilation.diagnostics, compilation.program.sources, Style::kPlain);
  }
  std::string error;
  const std::optional<Finished> finished = run_process({executable}, error);
  if (!finished) return fmt::format("It could not be started: {}.\n", error);
  if (finished->status == 0) return std::nullopt;
  const bool ends_line = finished->output.empty() || finished->output.ends_with('\n');
  return fmt::format("{}{}It ended with status {}.\n", finished->output, ends_line ? "" : "\n", finished->status);
}

void print_json(const std::vector<Result>& results, size_t failed) {
  std::vector<std::string> objects;
  for (const auto& [path, failure] : results) {
    objects.push_back(fmt::format(R"({{"path": {}, "status": "{}", "error": {}}})", json_string(path),
                                  failure ? "fail" : "ok", failure ? json_string(*failure) : "null"));
  }
  fmt::print("{{\"total\": {}, \"passed\": {}, \"failed\": {}, \"results\": [{}]}}\n", results.size(),
             results.size() - failed, failed, fmt::join(objects, ", "));
}

void print_summary(const std::vector<Result>& results, size_t failed) {
  for (const auto& [path, failure] : results) {
    if (failure) fmt::print(stderr, "\n---- {} ----\n{}", path, *failure);
  }
  fmt::print("{}{} passed, {} failed, {} total\n", results.empty() ? "" : "\n", results.size() - failed, failed,
             results.size());
}

}  // namespace

Status run_tests(const Options& options, Diagnostics& diagnostics) {
  std::vector<std::string> paths;
  try {
    paths = find_tests(options);
  } catch (const fs::filesystem_error& error) {
    const std::string folder = error.path1().empty() ? options.test_folder : error.path1().string();
    diagnostics.report({}, kCannotRead, folder, error.code().message());
    return kFault;
  }

  std::vector<Result> results;
  size_t failed = 0;
  for (const std::string& path : paths) {
    const Result& result = results.emplace_back(Result{path, failure_of(path, options)});
    if (result.failure) failed++;
    if (options.has_json_report) continue;
    fmt::print("{} {}\n", result.failure ? "FAIL" : "ok  ", path);
    std::fflush(stdout);
  }
  (options.has_json_report ? print_json : print_summary)(results, failed);
  return failed == 0 ? kSuccess : kTestsFailed;
}

}  // namespace mic::driver
