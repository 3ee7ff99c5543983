// Replaces `new` and `delete`. mic makes millions of small vectors and strings on one thread, and with malloc they and
// the page faults behind them take a third of its time. Sanitizers keep their own allocator.
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "support/files.h"

#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if !defined(__SANITIZE_ADDRESS__) && !__has_feature(address_sanitizer) && !defined(__clang_analyzer__)

namespace {

constexpr size_t kGrain = alignof(std::max_align_t);
constexpr size_t kPageSize = 4096;
constexpr size_t kLargestPooled = kPageSize / 2;  // A page of a pool holds blocks of one size.
constexpr size_t kPoolCount = kLargestPooled / kGrain + 1;
constexpr size_t kShortRun = 16;
constexpr size_t kHugePageSize = size_t{2} << 20U;
constexpr uint32_t kHugePagesAhead = 2;
constexpr size_t kSmallCompilation = size_t{6} << 20U;
constexpr size_t kLargestRegion = size_t{4} << 30U;

struct FreeBlock {
  FreeBlock* next;
};

// All zero, so they are ready before any constructor runs.
std::array<FreeBlock*, kPoolCount> pools;
// A larger block is a run of pages. A short run has a list for its length, and a long one for its power of two.
std::array<FreeBlock*, kShortRun + 64> free_runs;
// The number of a page's pool or, at the start of a run, kPoolCount more than the run's length.
std::array<uint32_t, kLargestRegion / kPageSize> use_of_page;
char* region;
size_t region_size;
size_t used_size;
bool has_asked_for_region;

size_t offset_of(const void* block) { return reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(region); }
uint32_t& use_of(const void* block) { return use_of_page[offset_of(block) / kPageSize]; }
size_t pages_of(const void* run) { return use_of(run) - kPoolCount; }
void push(FreeBlock*& list, void* block) { list = new (block) FreeBlock{list}; }
void* pop(FreeBlock*& list) { return std::exchange(list, list->next); }

// Under `ulimit -v` the region must leave room for the stack, and for malloc to take over.
void reserve_region() {
  has_asked_for_region = true;
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  const size_t size = std::min<rlim_t>(kLargestRegion, address_space.rlim_cur / 4) / kHugePageSize * kHugePageSize;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;
  madvise(start, size, MADV_HUGEPAGE);
  region = static_cast<char*>(start) + -reinterpret_cast<uintptr_t>(start) % kHugePageSize;
  region_size = size - kHugePageSize;
}

// Clearing fresh memory is a tenth of a large compilation, and another core can do it a little ahead of need.
std::atomic<uint32_t> huge_pages_wanted;

void* clear_ahead(void* /*unused*/) {
  for (uint32_t done = 0;;) {
    huge_pages_wanted.wait(done);
    const uint32_t wanted = huge_pages_wanted;
    const uint32_t first = std::max(done, wanted - kHugePagesAhead);
    madvise(region + first * kHugePageSize, (wanted - first) * kHugePageSize, MADV_POPULATE_WRITE);
    done = wanted;
  }
}

// On another core: left to itself, a virtual machine's scheduler often keeps it on this one.
void start_clearing() {
  cpu_set_t others;
  if (sched_getaffinity(0, sizeof others, &others) != 0) return;
  CPU_CLR(sched_getcpu(), &others);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  const mic::InterruptDelay for_the_thread;  // It inherits the mask, and so never takes such a signal.
  pthread_t thread;
  pthread_create(&thread, &attributes, clear_ahead, nullptr);  // Fails if there is no other.
  pthread_attr_destroy(&attributes);
}

void note_growth() {
  const auto wanted = static_cast<uint32_t>(used_size / kHugePageSize) + 1 + kHugePagesAhead;
  if (used_size < kSmallCompilation || wanted == huge_pages_wanted || wanted * kHugePageSize > region_size) return;
  huge_pages_wanted.exchange(wanted) == 0 ? start_clearing() : huge_pages_wanted.notify_one();
}

void* mark_run(void* run, size_t pages) {
  use_of(run) = static_cast<uint32_t>(kPoolCount + pages);
  return run;
}

size_t list_for(size_t pages) { return pages < kShortRun ? pages : kShortRun + std::bit_width(pages / kShortRun) - 1; }

void free_run(void* run) { push(free_runs[list_for(pages_of(run))], run); }

// Null if the region is full. Runs are never joined: what a growing text leaves behind is cut up for smaller blocks.
void* allocate_run(size_t pages) {
  for (size_t list = list_for(pages); list <= list_for(used_size / kPageSize); list++) {
    FreeBlock** link = &free_runs[list];
    while (*link != nullptr && pages_of(*link) < pages) link = &(*link)->next;
    if (*link == nullptr) continue;
    char* const run = static_cast<char*>(pop(*link));
    if (pages_of(run) > pages) free_run(mark_run(run + pages * kPageSize, pages_of(run) - pages));
    return mark_run(run, pages);
  }
  if (!has_asked_for_region) reserve_region();
  if (pages > (region_size - used_size) / kPageSize) return nullptr;
  char* const run = region + std::exchange(used_size, used_size + pages * kPageSize);
  note_growth();
  return mark_run(run, pages);
}

void* refill(size_t pool) {
  char* const page = static_cast<char*>(allocate_run(1));
  if (page == nullptr) return nullptr;
  use_of(page) = static_cast<uint32_t>(pool);
  const size_t size = std::max<size_t>(pool, 1) * kGrain;
  for (size_t at = (kPageSize / size - 1) * size; at > 0; at -= size) push(pools[pool], page + at);
  return page;
}

[[gnu::noinline]] void* allocate_fresh(size_t size) {
  void* block = size > kLargestPooled ? allocate_run((size - 1) / kPageSize + 1) : refill((size + kGrain - 1) / kGrain);
  if (block == nullptr) block = std::malloc(std::max(size, kGrain));
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

}  // namespace

void* operator new(size_t size) {
  if (size > kLargestPooled) return allocate_fresh(size);
  FreeBlock*& pool = pools[(size + kGrain - 1) / kGrain];
  return pool != nullptr ? pop(pool) : allocate_fresh(size);
}

void operator delete(void* block) noexcept {
  if (offset_of(block) >= used_size) return std::free(block);
  const uint32_t use = use_of(block);
  use < kPoolCount ? push(pools[use], block) : free_run(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

// Arenas ask this way. Left to malloc, each growth would wait for the kernel's lock while pages are being cleared.
void* operator new(size_t size, std::align_val_t alignment) {
  void* block = alignment <= std::align_val_t{kGrain} ? operator new(size)
                                                      : std::aligned_alloc(static_cast<size_t>(alignment), size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { operator delete(block); }
void operator delete(void* block, size_t /*size*/, std::align_val_t /*alignment*/) noexcept { operator delete(block); }

#endif
