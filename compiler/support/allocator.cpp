// Replaces `new` and `delete`. mic makes millions of small vectors and strings on one thread, and with malloc a third
// of its time went to them and to the page faults behind them. Sanitizers keep their own allocator.
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <new>

#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if !defined(__SANITIZE_ADDRESS__) && !__has_feature(address_sanitizer) && !defined(__clang_analyzer__)

namespace {

constexpr size_t kGrain = alignof(std::max_align_t);
constexpr size_t kLargestPooled = 2048;
constexpr size_t kPageSize = size_t{16} << 10U;  // A page holds blocks of one size.
constexpr size_t kHugePageSize = size_t{2} << 20U;
constexpr size_t kLargestRegion = size_t{4} << 30U;

struct FreeBlock {
  FreeBlock* next;
};

struct Pool {
  FreeBlock* free;
  char* fresh;
  size_t fresh_bytes;
};

// All zero, so they are ready before any constructor runs.
std::array<Pool, kLargestPooled / kGrain + 1> pools;
std::array<uint8_t, kLargestRegion / kPageSize> pool_of_page;
char* region;
size_t region_size;
size_t used_size;
bool has_asked_for_region;

size_t bytes_to_huge_page(void* from) { return -reinterpret_cast<uintptr_t>(from) % kHugePageSize; }

// Under `ulimit -v` the region must leave room for the stack and for large blocks.
void reserve_region() {
  has_asked_for_region = true;
  mallopt(M_MMAP_THRESHOLD, kHugePageSize / 2);  // Or the old copies of a growing text would stay in memory.
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  const size_t size = std::min<rlim_t>(kLargestRegion, address_space.rlim_cur / 4) / kHugePageSize * kHugePageSize;
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) return;
  madvise(start, size, MADV_HUGEPAGE);
  region = static_cast<char*>(start) + bytes_to_huge_page(start);
  region_size = size - kHugePageSize;
}

bool add_page(size_t pool) {
  if (!has_asked_for_region) reserve_region();
  if (used_size == region_size) return false;
  pool_of_page[used_size / kPageSize] = static_cast<uint8_t>(pool);
  pools[pool].fresh = region + used_size;
  pools[pool].fresh_bytes = kPageSize;
  used_size += kPageSize;
  return true;
}

[[gnu::noinline]] void* allocate_fresh(size_t size) {
  const size_t grains = std::max<size_t>((size + kGrain - 1) / kGrain, 1);
  if (size <= kLargestPooled && (pools[grains].fresh_bytes >= grains * kGrain || add_page(grains))) {
    Pool& pool = pools[grains];
    pool.fresh += grains * kGrain;
    pool.fresh_bytes -= grains * kGrain;
    return pool.fresh - grains * kGrain;
  }
  char* block = static_cast<char*>(std::malloc(std::max(size, kGrain)));
  if (block == nullptr) throw std::bad_alloc();
  if (size >= 2 * kHugePageSize) {
    const size_t skipped = bytes_to_huge_page(block);
    madvise(block + skipped, (size - skipped) / kHugePageSize * kHugePageSize, MADV_HUGEPAGE);
  }
  return block;
}

}  // namespace

void* operator new(size_t size) {
  if (size > kLargestPooled) return allocate_fresh(size);
  Pool& pool = pools[(size + kGrain - 1) / kGrain];
  FreeBlock* block = pool.free;
  if (block == nullptr) return allocate_fresh(size);
  pool.free = block->next;
  return block;
}

void operator delete(void* block) noexcept {
  const size_t offset = reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(region);
  if (offset >= used_size) return std::free(block);
  Pool& pool = pools[pool_of_page[offset / kPageSize]];
  pool.free = new (block) FreeBlock{pool.free};
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

#endif
