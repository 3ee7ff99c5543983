#include "twin.h"

__global__ void sum(const int *items, int *result) {
    int own = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < SIZE; i += gridDim.x * blockDim.x) own += items[i];
    for (int offset = 16; offset > 0; offset /= 2) own += __shfl_down_sync(~0u, own, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(result, own);
}

int main() {
    int *items = buffer<int>(SIZE, [](int64_t i) { return i % 7; }), *result = zeros<int>(1);
    int64_t total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        check(cudaMemsetAsync(result, 0, sizeof *result));
        sum<<<2048, 256>>>(items, result);
        total += download(result, 1)[0];
    }
    return print_total(total);
}
