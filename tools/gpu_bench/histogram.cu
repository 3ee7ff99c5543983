#include "twin.h"

__global__ void count(const uint8_t *bytes, unsigned *totals) {
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    const int first = blockIdx.x * 256 * 64 + threadIdx.x;
    for (int step = 0; step < 64; step++) atomicAdd(&counts[bytes[first + step * 256]], 1u);
    __syncthreads();
    atomicAdd(&totals[threadIdx.x], counts[threadIdx.x]);
}

int main() {
    uint8_t *bytes = buffer<uint8_t>(SIZE, [](int64_t i) { return i * i % 251; });
    unsigned *totals = zeros<unsigned>(256);
    for (int round = 0; round < ROUNDS; round++) count<<<SIZE / 256 / 64, 256>>>(bytes, totals);
    int64_t weighted = 0, bin = 0;
    for (unsigned total : download(totals, 256)) weighted += total * bin++;
    return print_total(weighted);
}
