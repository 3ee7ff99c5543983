// A test double of the CUDA driver. Build it as libcuda.so.1, and the program with the nvcc in this folder.
//
// It is as strict as a device where mic could go wrong: the host cannot touch device memory, new memory is not zero,
// launches run only when something waits for them, a fault spoils the context, and every limit on sizes is kept.
// CUDA_DOUBLE_MEMORY limits the bytes of device memory, and CUDA_DOUBLE_FAIL names a call that is to fail.
#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "device.h"

Index threadIdx, blockIdx, blockDim, gridDim;

namespace {

using Address = unsigned long long;

enum Result { kSuccess = 0, kInvalidValue = 1, kOutOfMemory = 2, kNotFound = 500, kLaunchFailed = 719 };

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMostThreads = 1024;
constexpr size_t kStackSize = 256 * 1024;

struct Launch {
  const Entry* entry;
  Index grid, block;
  std::vector<char> parameters[2];
};

struct Fiber {
  enum State { kReady, kAtBarrier, kAtShuffle, kDone } state;
  bool has_started;
  ucontext_t context;
  char* stack;
  uint64_t offered;
};

// Never destroyed, as the program may wait for the device while it exits.
struct Device {
  std::map<Address, size_t> allocations;
  std::vector<Launch> queue;
  size_t bytes_in_use = 0;
  bool has_failed = false;
}& device = *new Device;

Fiber fibers[kMostThreads];
ucontext_t scheduler;
const Launch* running;
unsigned current;
unsigned thread_count;

void protect_memory(int protection) {
  for (const auto& [address, size] : device.allocations) mprotect(reinterpret_cast<void*>(address), size, protection);
}

Index index_of(uint64_t number, Index size) {
  return {unsigned(number % size.x), unsigned(number / size.x % size.y), unsigned(number / size.x / size.y)};
}

void park(Fiber::State state) {
  fibers[current].state = state;
  swapcontext(&fibers[current].context, &scheduler);
}

// One fiber goes on through the threads until one of them has to wait, so a kernel without barriers never switches.
void run_threads() {
  void* parameters[] = {const_cast<char*>(running->parameters[0].data()),
                        const_cast<char*>(running->parameters[1].data())};
  for (;; current++) {
    threadIdx = index_of(current, blockDim);
    fibers[current].has_started = true;
    running->entry->run(parameters);
    fibers[current].state = Fiber::kDone;
    if (current + 1 == thread_count || fibers[current + 1].has_started) setcontext(&scheduler);
  }
}

void resume() {
  Fiber& fiber = fibers[current];
  threadIdx = index_of(current, blockDim);
  if (!fiber.has_started) {
    if (fiber.stack == nullptr) fiber.stack = static_cast<char*>(std::malloc(kStackSize));
    getcontext(&fiber.context);
    fiber.context.uc_stack = {fiber.stack, 0, kStackSize};
    makecontext(&fiber.context, run_threads, 0);
  }
  swapcontext(&scheduler, &fiber.context);
}

void run_block() {
  Fiber* const end = fibers + thread_count;
  const auto any = [&](Fiber::State state) {
    return std::any_of(fibers, end, [&](Fiber& one) { return one.state == state; });
  };
  std::for_each(fibers, end, [](Fiber& one) { one.state = Fiber::kReady, one.has_started = false; });
  while (!device.has_failed && any(Fiber::kReady)) {
    for (current = 0; current < thread_count && !device.has_failed; current++) {
      if (fibers[current].state == Fiber::kReady) resume();
    }
    const bool waits = any(Fiber::kAtBarrier) || any(Fiber::kAtShuffle);
    // Every thread has to arrive at the same kind of wait.
    if (waits && (any(Fiber::kDone) || (any(Fiber::kAtBarrier) && any(Fiber::kAtShuffle)))) device.has_failed = true;
    if (waits) std::for_each(fibers, end, [](Fiber& one) { one.state = Fiber::kReady; });
  }
}

int finish_launches() {
  protect_memory(PROT_READ | PROT_WRITE);
  for (const Launch& launch : std::exchange(device.queue, {})) {
    running = &launch;
    gridDim = launch.grid;
    blockDim = launch.block;
    thread_count = blockDim.x * blockDim.y * blockDim.z;
    // Backwards, since nothing may rely on their order.
    for (uint64_t block = uint64_t{gridDim.x} * gridDim.y * gridDim.z; block-- > 0 && !device.has_failed;) {
      blockIdx = index_of(block, gridDim);
      run_block();
    }
  }
  protect_memory(PROT_NONE);
  return device.has_failed ? kLaunchFailed : kSuccess;
}

int status_of(const char* call) {
  const char* failing = std::getenv("CUDA_DOUBLE_FAIL");
  if (failing != nullptr && std::strcmp(failing, call) == 0) return kInvalidValue;
  return device.has_failed ? kLaunchFailed : kSuccess;
}

Address fault_record;

bool is_on_device(Address address, size_t size) {
  auto found = device.allocations.upper_bound(address);
  if (address == fault_record) return size == sizeof(void*);
  return found != device.allocations.begin() && (--found, address + size <= found->first + found->second);
}

template <class Copy>
int transfer(const char* call, bool is_valid, const Copy& copy) {
  finish_launches();
  if (const int status = is_valid ? status_of(call) : kInvalidValue) return status;
  protect_memory(PROT_READ | PROT_WRITE);
  copy();
  protect_memory(PROT_NONE);
  return kSuccess;
}

void* pointer(Address address) { return reinterpret_cast<void*>(address); }

}  // namespace

extern "C" {

void __syncthreads() { park(Fiber::kAtBarrier); }

void __trap() {
  device.has_failed = true;
  setcontext(&scheduler);
  std::abort();
}

uint64_t double_shuffle_down(unsigned mask, uint64_t bits, unsigned offset) {
  const unsigned lane = current % kWarpSize;
  const unsigned lanes = std::min(kWarpSize, thread_count - (current - lane));
  if (mask != (uint64_t{1} << lanes) - 1) __trap();
  fibers[current].offered = bits;
  park(Fiber::kAtShuffle);
  // A lane that does not take part gives an undefined value.
  if (lane + offset < kWarpSize) bits = lane + offset < lanes ? fibers[current + offset].offered : ~bits;
  park(Fiber::kAtShuffle);
  return bits;
}

int cuInit(unsigned) { return status_of(__func__); }
int cuDeviceGet(int* found, int) { return *found = 0, status_of(__func__); }
int cuDevicePrimaryCtxRetain(void** context, int) { return *context = &device, status_of(__func__); }
int cuCtxSetCurrent(void*) { return status_of(__func__); }
int cuCtxSynchronize() { return finish_launches(), status_of(__func__); }

int cuGetErrorString(int error, const char** text) {
  *text = error == kOutOfMemory    ? "out of memory"
          : error == kLaunchFailed ? "unspecified launch failure"
                                   : "invalid argument";
  return kSuccess;
}

int cuModuleLoadData(void** module, const char* image) {
  constexpr size_t kDigits = 16;
  const ssize_t size = std::atol(std::string(image, kDigits).c_str());
  const int file = memfd_create("kernels", 0);
  if (write(file, image + kDigits, size) != size) return kInvalidValue;
  // The kernels need this library's variables, which the program loaded for itself alone.
  dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  *module = dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  return *module != nullptr ? status_of(__func__) : kInvalidValue;
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  *function = dlsym(module, (std::string(name) + "_entry").c_str());
  return *function != nullptr ? status_of(__func__) : kNotFound;
}

int cuModuleGetGlobal_v2(Address* address, size_t* size, void* module, const char* name) {
  fault_record = *address = reinterpret_cast<Address>(dlsym(module, name));
  *size = sizeof(void*);
  return *address != 0 ? status_of(__func__) : kNotFound;
}

int cuMemHostAlloc(void** memory, size_t size, unsigned) { return *memory = std::malloc(size), status_of(__func__); }

int cuMemAlloc_v2(Address* address, size_t size) {
  const char* limit = std::getenv("CUDA_DOUBLE_MEMORY");
  if (const int status = size == 0 ? kInvalidValue : status_of(__func__)) return status;
  if (limit != nullptr && device.bytes_in_use + size > std::strtoull(limit, nullptr, 10)) return kOutOfMemory;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return kOutOfMemory;
  mprotect(std::memset(memory, 0xA5, size), size, PROT_NONE);
  device.allocations[*address = reinterpret_cast<Address>(memory)] = size;
  device.bytes_in_use += size;
  return kSuccess;
}

int cuMemFree_v2(Address address) {
  return transfer(__func__, device.allocations.count(address) != 0, [&] {
    munmap(pointer(address), device.allocations[address]);
    device.bytes_in_use -= device.allocations.extract(address).mapped();
  });
}

int cuMemsetD8_v2(Address to, unsigned char byte, size_t size) {
  return transfer(__func__, is_on_device(to, size), [&] { std::memset(pointer(to), byte, size); });
}

int cuMemcpyHtoD_v2(Address to, const void* from, size_t size) {
  return transfer(__func__, is_on_device(to, size), [&] { std::memcpy(pointer(to), from, size); });
}

int cuMemcpyDtoH_v2(void* to, Address from, size_t size) {
  return transfer(__func__, is_on_device(from, size), [&] { std::memcpy(to, pointer(from), size); });
}

int cuMemcpyDtoD_v2(Address to, Address from, size_t size) {
  return transfer(__func__, is_on_device(to, size) && is_on_device(from, size),
                  [&] { std::memcpy(pointer(to), pointer(from), size); });
}

int cuLaunchKernel(const Entry* entry, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned, void*, char** parameters, void**) {
  const uint64_t threads = uint64_t{block_x} * block_y * block_z;
  const bool has_grid = grid_x - 1 < INT32_MAX && grid_y - 1 < UINT16_MAX && grid_z - 1 < UINT16_MAX;
  if (const int status = has_grid && threads - 1 < kMostThreads && block_z <= 64 ? status_of(__func__) : kInvalidValue)
    return status;
  device.queue.push_back(
      {entry,
       {grid_x, grid_y, grid_z},
       {block_x, block_y, block_z},
       {{parameters[0], parameters[0] + entry->sizes[0]}, {parameters[1], parameters[1] + entry->sizes[1]}}});
  return kSuccess;
}

}  // extern "C"
