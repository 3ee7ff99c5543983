#include "support/large_stack.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

#include <algorithm>
#include <exception>
#include <new>

namespace mic {
namespace {

struct Job {
  const std::function<void()>& work;
  std::exception_ptr thrown;
};

// makecontext() passes only ints. A thread would do without this, but would put malloc on its slower, locking path.
Job* current_job = nullptr;

void run_current_job() {
  Job& job = *current_job;
  try {
    job.work();
  } catch (...) {
    job.thrown = std::current_exception();
  }
}

// Under `ulimit -v` the stack must leave room for the heap.
size_t stack_size() {
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min<rlim_t>(rlim_t{4} << 30U, address_space.rlim_cur / 4);
}

stack_t map_stack() {
  const size_t size = stack_size();
  void* start =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  mprotect(start, 1, PROT_NONE);  // A guard page.
  return {.ss_sp = start, .ss_size = size};
}

}  // namespace

void call_on_large_stack(const std::function<void()>& work) {
  // Kept, since unmapping it would wait for the thread that clears pages.
  static const stack_t kStack = map_stack();
  Job job{work};
  current_job = &job;
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = kStack;
  callee.uc_link = &caller;
  makecontext(&callee, run_current_job, 0);
  swapcontext(&caller, &callee);
  current_job = nullptr;
  if (job.thrown) std::rethrow_exception(job.thrown);
}

}  // namespace mic
