#include "twin.h"

__global__ void saxpy(float a, const float *x, float *y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < SIZE) y[i] = a * x[i] + y[i];
}

int main() {
    float *x = buffer<float>(SIZE, [](int64_t i) { return i % 100; }), *y = zeros<float>(SIZE);
    for (int round = 0; round < ROUNDS; round++) saxpy<<<blocks_for(SIZE, 256), 256>>>(0.5f, x, y);
    int64_t total = 0;
    for (float value : download(y, SIZE)) total += (int64_t)value;
    return print_total(total);
}
