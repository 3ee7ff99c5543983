#include "twin.h"

__global__ void relax(const float *before, float *after) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
    if (x >= SIZE - 1 || y >= SIZE - 1) return;
    const int cell = y * SIZE + x;
    after[cell] = 0.25f * (before[cell - 1] + before[cell + 1] + before[cell - SIZE] + before[cell + SIZE]);
}

int main() {
    const auto start = [](int64_t cell) { return cell % 97 + 1; };
    float *even = buffer<float>(SIZE * SIZE, start), *odd = buffer<float>(SIZE * SIZE, start);
    const dim3 block(32, 8), grid(blocks_for(SIZE - 2, 32), blocks_for(SIZE - 2, 8));
    for (int round = 0; round < ROUNDS; round++) {
        relax<<<grid, block>>>(even, odd);
        relax<<<grid, block>>>(odd, even);
    }
    int64_t total = 0;
    for (float heat : download(even, SIZE * SIZE)) total += (int64_t)(heat * 16);
    return print_total(total);
}
