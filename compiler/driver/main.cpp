#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "driver/build.h"
#include "driver/errors.h"
#include "driver/explain.h"
#include "driver/options.h"
#include "driver/render.h"
#include "driver/test_command.h"

namespace mic::driver {
namespace {

constexpr std::string_view kCrashed = "mic: error[E0010]: internal compiler error: mic crashed\n  = help: ";

Style style_for(const Options& options) {
  if (options.has_json_diagnostics) return Style::kJson;
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool is_unwanted = (no_colour && *no_colour) || (terminal && std::string_view(terminal) == "dumb");
  return isatty(STDERR_FILENO) && !is_unwanted ? Style::kColour : Style::kPlain;
}

void show(const Diagnostics& diagnostics, const Sources& sources, const Options& options) {
  const std::string text = render(diagnostics, sources, style_for(options));
  std::fwrite(text.data(), 1, text.size(), stderr);
}

Status explain(const std::string& code) {
  const std::string explanation = explanation_of(code);
  if (explanation.empty()) {
    fmt::print(stderr, "mic: no diagnostic has the code '{}'\n", code);
    return kBadUsage;
  }
  fmt::print("{}", explanation);
  return kSuccess;
}

Status test(const Options& options) {
  Diagnostics diagnostics;
  const Status status = run_tests(options, diagnostics);
  show(diagnostics, {}, options);
  return status;
}

// Returns only on failure. The program inherits the streams and signals, and its status is the command's.
Status become(const std::string& executable, const Options& options) {
  Command command = options.program_arguments;
  command.insert(command.begin(), executable);
  Diagnostics diagnostics;
  diagnostics.report({}, kCannotStartProgram, executable, replace_process(command)).help(kMoveCache);
  show(diagnostics, {}, options);
  return kFault;
}

Status compile(const Options& options) {
  static Compilation& compilation = *new Compilation;  // Never freed: exiting does that at no cost.
  const std::string executable = build(compilation, options);
  show(compilation.diagnostics, compilation.program.sources, options);
  if (compilation.diagnostics.has_errors()) return kFault;
  return options.action == Options::Action::kRun ? become(executable, options) : kSuccess;
}

void report_crash(int signal) {
  for (const std::string_view part : {kCrashed, kReportBug.wording, std::string_view("\n")}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  std::raise(signal);
}

// On a stack of its own, since the crash may be that the usual one is full.
void report_crashes() {
  static std::array<char, 65536> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = report_crash;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigaction(signal, &action, nullptr);
}

// The write then fails, and is reported like any other. A handler, unlike SIG_IGN, does not pass to what mic starts.
void survive_closed_pipes() {
  if (std::signal(SIGPIPE, [](int) {}) == SIG_IGN) std::signal(SIGPIPE, SIG_IGN);
}

Status perform(const Options& options) {
  if (options.action == Options::Action::kExplain) return explain(options.code);
  return options.action == Options::Action::kTest ? test(options) : compile(options);
}

Status obey(std::vector<std::string> arguments) {
  const std::variant<Options, Status> parsed = parse_command_line(std::move(arguments));
  const Options* options = std::get_if<Options>(&parsed);
  const Status status = options ? perform(*options) : *std::get_if<Status>(&parsed);
  if (status == kFault || (std::fflush(stdout) == 0 && !std::ferror(stdout))) return status;
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

}  // namespace
}  // namespace mic::driver

int main(int argc, char** argv) {
  using namespace mic::driver;
  report_crashes();
  survive_closed_pipes();
  try {
    return obey({argv + 1, argv + argc});
  } catch (const std::system_error& failure) {  // fmt::print throws one too.
    std::fprintf(stderr, "mic: %s\n", failure.what());
    return kFault;
  }
}
