#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>

namespace mic {
namespace {

std::vector<char*> argv_of(const Command& command) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return argv;
}

// Returns an errno value, or 0.
int spawn(const Command& command, int output, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawnattr_t attributes;  // The child blocks no signal, whichever mic does.
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  const int failure = posix_spawnp(&child, command[0].c_str(), &actions, &attributes, argv_of(command).data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return failure;
}

struct Child {
  pid_t id = 0;
  int output = -1;
  size_t number = 0;
};

std::optional<Child> start(const Command& command, size_t number, std::string& error) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    error = std::strerror(errno);
    return std::nullopt;
  }
  std::signal(SIGCHLD, SIG_DFL);  // If mic's parent ignored it, the child's status would be lost.
  pid_t id = 0;
  const int failure = spawn(command, ends[1], id);
  close(ends[1]);
  if (failure == 0) return Child{id, ends[0], number};
  close(ends[0]);
  error = std::strerror(failure);
  return std::nullopt;
}

// Returns false at the end.
bool read_some(int descriptor, std::string& text) {
  std::array<char, 4096> chunk;
  const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, chunk.data(), chunk.size()));
  if (size > 0) text.append(chunk.data(), size);
  return size > 0;
}

size_t core_count() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int wait_for(pid_t child) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// Unlike Ctrl-C, `kill` reaches mic alone.
bool is_told_to_end() {
  sigset_t delayed;
  return sigpending(&delayed) == 0 && sigismember(&delayed, SIGTERM) == 1;
}

// Waits a moment for output, and takes the children that have ended out of `running`. Says whether none failed.
bool collect(std::vector<Child>& running, std::vector<Finished>& outcomes) {
  constexpr int kMomentMs = 250;
  std::vector<pollfd> outputs;
  for (const Child& child : running) outputs.push_back({.fd = child.output, .events = POLLIN});
  poll(outputs.data(), outputs.size(), kMomentMs);
  bool is_well = true;
  for (size_t at = running.size(); at-- > 0;) {
    const Child child = running[at];
    Finished& outcome = outcomes[child.number];
    if (is_told_to_end()) {
      kill(child.id, SIGTERM);
    } else if (outputs[at].revents == 0 || read_some(child.output, outcome.output)) {
      continue;
    }
    close(child.output);
    outcome.status = wait_for(child.id);
    is_well = is_well && outcome.status == 0;
    running.erase(running.begin() + static_cast<ptrdiff_t>(at));
  }
  return is_well;
}

}  // namespace

void append(Command& command, const Command& words) { command.insert(command.end(), words.begin(), words.end()); }

std::optional<Finished> run_process(const Command& command, std::string& error) {
  std::vector<Finished> outcomes = run_processes({command}, [](size_t) {}, error);
  return outcomes.empty() ? std::nullopt : std::optional(std::move(outcomes[0]));
}

std::vector<Finished> run_processes(const std::vector<Command>& commands, Callback<void(size_t)> on_wait,
                                    std::string& error) {
  const size_t most = core_count();
  std::vector<Finished> outcomes;
  std::vector<Child> running;
  for (bool is_well = true;;) {
    if (is_well && outcomes.size() < commands.size() && running.size() < most) {
      const std::optional<Child> child = start(commands[outcomes.size()], outcomes.size(), error);
      is_well = child.has_value();
      if (!child) continue;
      running.push_back(*child);
      outcomes.emplace_back();
    } else if (running.empty()) {
      return outcomes;
    } else {
      on_wait(outcomes.size() - running.size());
      is_well = collect(running, outcomes) && is_well;
    }
  }
}

std::string replace_process(const Command& command) {
  std::fflush(nullptr);
  execvp(command[0].c_str(), argv_of(command).data());
  return std::strerror(errno);
}

std::string find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return name;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string candidate = (folder.empty() ? "." : folder) + "/" + name;
    if (access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return {};
}

}  // namespace mic
