// What CUDA C needs in order to compile as C++ and run on the CPU. Blocks run one at a time, and each thread of a block
// that waits for others is a fiber.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(threads)

struct Index {
  unsigned x, y, z;
};

// The driver defines these.
extern "C" {
extern Index threadIdx, blockIdx, blockDim, gridDim;
void __syncthreads();
[[noreturn]] void __trap();
uint64_t double_shuffle_down(unsigned mask, uint64_t bits, unsigned offset);
}

inline void __threadfence_system() {}
inline void __nanosleep(unsigned) { __trap(); }

template <class Number>
Number __shfl_down_sync(unsigned mask, Number value, unsigned offset) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = double_shuffle_down(mask, bits, offset);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

// clang-format off
template <class T> T atomicAdd(T* item, T value) { return std::exchange(*item, *item + value); }
template <class T> T atomicMin(T* item, T value) { return std::exchange(*item, value < *item ? value : *item); }
template <class T> T atomicMax(T* item, T value) { return std::exchange(*item, value > *item ? value : *item); }
template <class T> T atomicAnd(T* item, T value) { return std::exchange(*item, *item & value); }
template <class T> T atomicOr(T* item, T value) { return std::exchange(*item, *item | value); }
template <class T> T atomicXor(T* item, T value) { return std::exchange(*item, *item ^ value); }
template <class T> T atomicExch(T* item, T value) { return std::exchange(*item, value); }
template <class T> T atomicCAS(T* item, T old, T value) { return std::exchange(*item, *item == old ? value : *item); }
// clang-format on

// What the driver finds under a kernel's name and "_entry".
struct Entry {
  void (*run)(void** parameters);
  size_t sizes[2];
};

template <auto kKernel, class First, class Second>
constexpr Entry entry_for(void (*)(First, Second)) {
  return {[](void** parameters) { kKernel(*static_cast<First*>(parameters[0]), *static_cast<Second*>(parameters[1])); },
          {sizeof(First), sizeof(Second)}};
}
