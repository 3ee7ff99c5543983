#include "twin.h"

constexpr int TILE = 32;

__global__ void multiply(const float *a, const float *b, float *product) {
    __shared__ float tile_a[TILE][TILE], tile_b[TILE][TILE];
    const int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int tile = 0; tile < SIZE / TILE; tile++) {
        tile_a[y][x] = a[row * SIZE + tile * TILE + x];
        tile_b[y][x] = b[(tile * TILE + y) * SIZE + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    product[row * SIZE + column] = sum;
}

int main() {
    float *a = buffer<float>(SIZE * SIZE, [](int64_t i) { return i % 7; });
    float *b = buffer<float>(SIZE * SIZE, [](int64_t i) { return i % 11; });
    float *product = zeros<float>(SIZE * SIZE);
    for (int round = 0; round < ROUNDS; round++)
        multiply<<<dim3(SIZE / TILE, SIZE / TILE), dim3(TILE, TILE)>>>(a, b, product);
    int64_t total = 0;
    for (float value : download(product, SIZE * SIZE)) total += (int64_t)value;
    return print_total(total);
}
