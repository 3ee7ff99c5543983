#include "driver/options.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "driver/nvcc.h"
#include "emit/c_text.h"
#include "emit/spelling.h"

namespace mic::driver {
namespace {

using Action = Options::Action;
using Goal = BackendOptions::Goal;
using Stop = PipelineOptions::Stop;

constexpr auto kVersion = "mic 0.1.0";

// Splits at spaces that are outside double quotes.
std::vector<std::string> words_of(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> words;
  for (std::string word; stream >> std::quoted(word);) words.push_back(word);
  return words;
}

std::string check_link_input(const std::string& path) {
  for (const char* extension : {".c", ".o", ".a"}) {
    if (path.ends_with(extension)) return {};
  }
  return fmt::format("'{}' is not a .c, .o or .a file; a program's own arguments go after '--'", path);
}

CLI::ValidationError missing_command(const std::string& first_word) {
  if (first_word.ends_with(".mi")) {
    return CLI::ValidationError(fmt::format("a command is missing, as in 'mic run {}'", first_word));
  }
  const std::string fault =
      first_word.empty() ? "a command is missing" : fmt::format("'{}' is not a command", first_word);
  return CLI::ValidationError(fault + "; use run, build, check, test, explain, import-c, --emit-c or --emit");
}

class Parser {
 public:
  Parser();
  std::variant<Options, Status> parse(std::vector<std::string> arguments);

 private:
  CLI::App& add_command(const char* name, const char* description, Action action);
  CLI::Option* add_source(CLI::App& command);
  void add_choice(CLI::App& command, const char* name, const char* usual, bool& is_json, const char* description);
  void add_outputs(CLI::App& command, const char* description);
  void add_backend_options(CLI::App& command);
  void add_build_options(CLI::App& command);
  void add_library_options(CLI::App& command);
  void add_platform_options(CLI::App& command);
  void add_emit_options();
  void require_command(const std::vector<std::string>& arguments) const;
  void settle_action();
  void settle_library();
  void settle_platform() const;
  void settle_c_compiler();

  CLI::App app_{"Compiles Miri to C.", "mic"};
  Options options_;
  std::string stage_;
  std::string c_compiler_;
  std::vector<std::string> c_flags_;
  std::string prefix_;
  std::string gpu_ = "auto";
  bool is_release_ = false;
  bool has_debug_info_ = false;
  bool is_single_header_ = false;
};

Parser::Parser() {
  app_.set_version_flag("--version", kVersion);
  app_.require_subcommand(0, 1);
  app_.option_defaults()->take_last();
  add_emit_options();

  CLI::App& run = add_command("run", "Build FILE in a cache and run it; its arguments follow '--'", Action::kRun);
  CLI::App& build = add_command("build", "Build an executable", Action::kBuild);
  for (CLI::App* command : {&run, &build}) {
    add_source(*command)->required();
    command->add_option("C_FILES", options_.c.inputs, "C and object files to link in")
        ->take_all()
        ->check(check_link_input);
    add_build_options(*command);
  }
  add_outputs(build, "The executable (default: FILE's name without .mi)");
  build.add_flag("--explain-costs", options_.pipeline.backend.explains_costs,
                 "List what each loop still copies, allocates and counts");
  build.add_flag("--size-report", options_.has_size_report, "Print how many bytes each Miri function takes");

  CLI::App& check = add_command("check", "Report all that a build would before the C compiler runs", Action::kCheck);
  add_source(check)->required();
  check.add_flag_callback("--syntax-only", [this] { options_.pipeline.stop = Stop::kSyntax; }, "Stop after parsing");
  add_backend_options(check);
  add_library_options(check);

  CLI::App& test = add_command("test", "Run every .mi file whose path contains 'test'", Action::kTest);
  test.add_option("--dir", options_.test_folder, "Where to look (default: .)");
  test.add_option("--filter", options_.test_filter, "Only the paths that contain this text");
  add_choice(test, "--format", "pretty", options_.has_json_report, "The form of the report");
  add_build_options(test);

  CLI::App& import =
      add_command("import-c", "Print a Miri module that declares what a C header does", Action::kImportC);
  import.add_option("HEADER", options_.file, "A path, or a name that the C compiler finds")->required();
  import.add_option("-o,--output", options_.output, "A new file to write instead");
  import.add_option("--link", options_.libraries, "A library to name with @link")->allow_extra_args(false)->take_all();
  import.add_option("--cflags", c_flags_, "Flags such as -I and -D")->allow_extra_args(false)->take_all();

  CLI::App& explain = add_command("explain", "Explain a diagnostic, with an example", Action::kExplain);
  explain.add_option("CODE", options_.code, "Such as E0201")->required();
}

CLI::App& Parser::add_command(const char* name, const char* description, Action action) {
  return *app_.add_subcommand(name, description)->callback([this, action] { options_.action = action; });
}

CLI::Option* Parser::add_source(CLI::App& command) {
  add_choice(command, "--diagnostics", "text", options_.has_json_diagnostics, "The form of errors and warnings");
  return command.add_option("FILE", options_.file, "The program's entry file");
}

void Parser::add_choice(CLI::App& command, const char* name, const char* usual, bool& is_json,
                        const char* description) {
  const auto choose = [&is_json](const std::string& form) { is_json = form == "json"; };
  command.add_option_function<std::string>(name, choose, description)->check(CLI::IsMember({usual, "json"}));
}

void Parser::add_outputs(CLI::App& command, const char* description) {
  command.add_option("-o,--output", options_.output, description);
  command.add_option("--depfile", options_.depfile, "Also write a Make rule that lists the sources read");
}

void Parser::add_backend_options(CLI::App& command) {
  BackendOptions& backend = options_.pipeline.backend;
  command.add_flag("--release", is_release_, "Have the C compiler optimise fully; every check stays");
  command.add_flag("--leak-check", backend.c.leak_check, "At exit, name the live objects and end with status 99");
  command.add_flag("--sanitize", options_.c.sanitize, "Address and undefined-behaviour sanitizers, without pools");
  command.add_flag_callback("--no-optimise", [&backend] { backend.optimise = false; }, "Switch off mic's own passes");
  command.add_option("--prefix", prefix_, "Starts every external name (default: a library's output name, else mi)");
  command.add_flag("--timings", options_.has_timings, "Print the time and memory of each phase");
  command.add_flag("--line-directives", backend.c.has_line_directives,
                   "#line, so that a debugger shows the Miri source");
  command.add_flag("--number-temporaries", backend.c.numbers_temporaries)->group("");
  command.add_option("--gpu", gpu_, "Whether kernels are also built for CUDA (default: if nvcc is found)")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  command.add_flag("--verify", backend.verify, "Verify the MIR after every step");
  add_platform_options(command);
}

void Parser::add_platform_options(CLI::App& command) {
  Platform& platform = options_.pipeline.platform;
  command.add_flag("--freestanding", platform.is_freestanding, "Use no C library, only the host's hooks");
  command.add_flag("--arena", platform.has_arena, "With --freestanding: allocate from memory that the host hands over");
  const auto add_denial = [&command](const char* flag, bool& is_allowed, const char* help) {
    command.add_flag_callback(flag, [&is_allowed] { is_allowed = false; }, help);
  };
  add_denial("--no-heap", platform.has_heap, "Refuse any allocation");
  add_denial("--no-recursion", platform.allows_recursion, "Refuse recursion that did not become a loop");
  add_denial("--no-panic-text", platform.has_panic_text, "Leave out panic messages and file names");
  command.add_option("--int", platform.int_bits, "The bits of 'int'")->check(CLI::IsMember({32, 64}));
}

void Parser::add_build_options(CLI::App& command) {
  add_backend_options(command);
  command.add_option("--opt-level", options_.c.level, "The C compiler's level")
      ->check(CLI::IsMember({"0", "1", "2", "3", "s"}));
  command.add_flag("-g", has_debug_info_, "For a debugger: --line-directives, and -g -O0 for the C compiler");
  command.add_option("--cc", c_compiler_, "The C compiler (default: $CC, else cc)");
  command.add_option("--cflags", c_flags_, "More flags for the C compiler")->allow_extra_args(false)->take_all();
}

void Parser::add_library_options(CLI::App& command) {
  BackendOptions& backend = options_.pipeline.backend;
  command.add_flag("--library", backend.is_library, "No main: write OUT.c and OUT.h, exporting the public functions");
  command.add_flag("--single-header", is_single_header_, "The library as one OUT.h");
  command.add_flag("--catch-panics", backend.c.catch_panics, "A library's exports take a context and return a status");
}

void Parser::add_emit_options() {
  add_source(app_);
  app_.add_flag_callback("--emit-c", [this] { stage_ = "c"; }, "Write FILE as one self-contained C file");
  app_.add_option("--emit", stage_, "Print a stage of compiling FILE")
      ->check(CLI::IsMember({"tokens", "ast", "mir"}))
      ->excludes("--emit-c");
  app_.add_option("--after", options_.pipeline.backend.mir_after, "With --emit=mir: the last step to run")
      ->check(CLI::IsMember(step_names()));
  add_outputs(app_, "Where to write; '-' is standard output (default for C: FILE's name with .c)");
  add_backend_options(app_);
  add_library_options(app_);
}

// CLI11 would take a misspelt command for FILE, and blame the words after it.
void Parser::require_command(const std::vector<std::string>& arguments) const {
  if (arguments.empty() || arguments[0].starts_with('-')) return;
  if (std::ranges::any_of(arguments, [](const std::string& word) { return word.starts_with("--emit"); })) return;
  const auto is_named = [&](const CLI::App* command) { return command->check_name(arguments[0]); };
  if (app_.get_subcommands(is_named).empty()) throw missing_command(arguments[0]);
}

void Parser::settle_action() {
  PipelineOptions& pipeline = options_.pipeline;
  pipeline.backend.is_library |= is_single_header_;
  if (pipeline.backend.is_library && stage_.empty() && app_.get_subcommands().empty()) stage_ = "c";
  if (!pipeline.backend.mir_after.empty() && stage_ != "mir") throw CLI::ValidationError("--after needs --emit=mir");
  if (!app_.get_subcommands().empty()) {
    if (!stage_.empty() || app_.count("FILE") != 0) throw CLI::ValidationError("give a command first, or no command");
    if (options_.action == Action::kCheck) pipeline.backend.goal = Goal::kDiagnostics;
    return;
  }
  if (stage_.empty()) throw missing_command(options_.file);
  if (options_.file.empty()) throw CLI::RequiredError("FILE");
  options_.action = stage_ == "c" ? Action::kEmitC : Action::kEmitStage;
  if (stage_ == "tokens") pipeline.stop = Stop::kTokens;
  if (stage_ == "ast") pipeline.stop = Stop::kAst;
  if (stage_ == "mir") pipeline.backend.goal = Goal::kMir;
}

// Those of C and the common ones of POSIX, on file systems that ignore case too.
bool is_system_header(const std::string& stem) {
  constexpr std::string_view kNames =
      " ASSERT COMPLEX CTYPE DIRENT DLFCN ENDIAN ERRNO FCNTL FEATURES FENV FLOAT GLOB INTTYPES LIMITS LOCALE MALLOC "
      "MATH"
      " MEMORY POLL PTHREAD REGEX SCHED SEARCH SEMAPHORE SETJMP SIGNAL STDARG STDATOMIC STDBOOL STDDEF STDINT STDIO "
      "STDLIB"
      " STRING STRINGS SYSLOG TERMIOS TGMATH THREADS TIME UCHAR UNISTD WCHAR WCTYPE ";
  return kNames.find(' ' + emit::upper_case(stem) + ' ') != std::string_view::npos;
}

void Parser::settle_library() {
  const bool is_library = options_.pipeline.backend.is_library;
  emit::Options& c = options_.pipeline.backend.c;
  if (c.catch_panics && !is_library) throw CLI::ValidationError("--catch-panics needs --library or --single-header");
  if (is_library && c.leak_check) throw CLI::ValidationError("--leak-check is for programs, not libraries");
  if (is_library && options_.action != Action::kCheck && stage_.empty())
    throw CLI::ValidationError("a library is written as C: leave out the command");
  if (is_library && options_.action == Action::kEmitC) {
    const bool is_printed = options_.output == "-";
    if (is_printed && !is_single_header_) throw CLI::ValidationError("--library writes two files; try --single-header");
    std::filesystem::path path =
        is_printed || options_.output.empty() ? std::filesystem::path(options_.file).stem().string() : options_.output;
    if (path.extension() == ".c" || path.extension() == ".h") path.replace_extension();
    if (options_.output.empty() && is_system_header(path.string())) {
      throw CLI::ValidationError(
          fmt::format("{}.h would hide the system's header of that name; choose another with -o", path.string()));
    }
    if (!is_printed) options_.output = path.string() + (is_single_header_ ? ".h" : ".c");
    if (!is_single_header_) c.header_name = path.filename().string() + ".h";
    if (c.header_name.find_first_of("\"\\\n") != std::string::npos)
      throw CLI::ValidationError(fmt::format("C cannot include a file called '{}'", c.header_name));
    if (prefix_.empty()) prefix_ = emit::identifier_part(path.filename().string());
    if (prefix_.empty() || emit::upper_case(prefix_ + '_').starts_with("MI_"))
      throw CLI::ValidationError("a library needs a prefix of its own; choose one with --prefix");
  }
  if (prefix_.empty()) return;
  if (prefix_ != emit::identifier_part(prefix_) || std::isalpha(static_cast<unsigned char>(prefix_[0])) == 0)
    throw CLI::ValidationError(fmt::format("'{}' cannot start a C name; choose another with --prefix", prefix_));
  c.prefix = prefix_;
}

void Parser::settle_platform() const {
  const Platform& platform = options_.pipeline.platform;
  const emit::Options& c = options_.pipeline.backend.c;
  if (platform.has_arena && !platform.is_freestanding) throw CLI::ValidationError("--arena needs --freestanding");
  if (platform.has_arena && !platform.has_heap) throw CLI::ExcludesError("--arena", "--no-heap");
  if (platform.has_arena && c.catch_panics) throw CLI::ExcludesError("--arena", "--catch-panics");
  if (!platform.has_heap && c.catch_panics) throw CLI::ExcludesError("--no-heap", "--catch-panics");
  if (platform.is_freestanding && c.leak_check) throw CLI::ExcludesError("--freestanding", "--leak-check");
}

void Parser::settle_c_compiler() {
  // C that is only written down must not depend on what this machine has installed.
  options_.pipeline.backend.wants_cuda =
      gpu_ == "cuda" || (gpu_ == "auto" && (options_.action == Action::kEmitC || !find_nvcc().empty()));
  CCompilerOptions& c = options_.c;
  const char* inherited = std::getenv("CC");
  c.command = words_of(c_compiler_.empty() && inherited ? inherited : c_compiler_);
  if (c.command.empty()) c.command = {"cc"};
  for (const std::string& flags : c_flags_) std::ranges::copy(words_of(flags), std::back_inserter(c.flags));
  if (c.level.empty() && is_release_) c.level = "3";
  emit::Options& emitted = options_.pipeline.backend.c;
  emitted.is_for_tcc = is_tcc(c) && options_.action != Action::kEmitC;
  emitted.lists_functions = options_.has_size_report;
  if (has_debug_info_) {
    emitted.has_line_directives = true;
    c.flags.insert(c.flags.begin(), "-g");
    if (c.level.empty()) c.level = "0";
  }
  if (options_.action == Action::kEmitC && options_.output != "-") {
    emitted.file_name =
        options_.output.empty() ? std::filesystem::path(options_.file).stem().string() + ".c" : options_.output;
  }
  const bool is_freestanding = options_.pipeline.platform.is_freestanding;
  if (c.level.empty() && is_freestanding) c.level = "s";
  if (options_.has_size_report) c.flags.emplace_back("-gdwarf-4");
  c.links_libm = !is_freestanding;
  options_.pipeline.backend.c.use_pools = !c.sanitize && !is_freestanding && !options_.pipeline.backend.is_library;
}

std::variant<Options, Status> Parser::parse(std::vector<std::string> arguments) {
  const auto separator = std::ranges::find(arguments, "--");
  if (separator != arguments.end()) options_.program_arguments.assign(separator + 1, arguments.end());
  arguments.erase(separator, arguments.end());
  try {
    require_command(arguments);
    std::ranges::reverse(arguments);  // As CLI11 wants them.
    app_.parse(arguments);
    settle_action();
    settle_library();
    settle_platform();
    if (options_.action != Action::kRun && !options_.program_arguments.empty()) {
      throw CLI::ValidationError("only 'mic run' takes arguments after '--'");
    }
  } catch (const CLI::Success& help_or_version) {
    app_.exit(help_or_version);
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "mic: {}\nTry 'mic --help'.\n", error.what());
    return kBadUsage;
  }
  settle_c_compiler();
  return options_;
}

}  // namespace

std::variant<Options, Status> parse_command_line(std::vector<std::string> arguments) {
  return Parser().parse(std::move(arguments));
}

}  // namespace mic::driver
