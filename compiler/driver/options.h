// The command line.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "driver/c_compiler.h"
#include "driver/pipeline.h"

namespace mic::driver {

enum Status : uint8_t { kSuccess = 0, kFault = 1, kBadUsage = 2, kTestsFailed = 101 };

struct Options {
  enum class Action : uint8_t { kRun, kBuild, kCheck, kEmitC, kEmitStage, kTest, kExplain, kImportC };
  Action action = Action::kCheck;
  std::string file;
  std::string output;  // Empty for the default.
  std::string depfile;
  std::vector<std::string> program_arguments;
  PipelineOptions pipeline;
  CCompilerOptions c;
  bool has_json_diagnostics = false;
  bool has_timings = false;
  bool has_size_report = false;

  std::string test_folder = ".";
  std::string test_filter;
  bool has_json_report = false;

  std::vector<std::string> libraries;  // For an imported header.
  std::string code;                    // To explain.
};

// `arguments` lack the program's name. Gives a status instead after printing help, the version or a usage error.
std::variant<Options, Status> parse_command_line(std::vector<std::string> arguments);

}  // namespace mic::driver
