#include "twin.h"

__device__ static int escape_time(float real, float imaginary) {
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < 255 && x * x + y * y <= 4; steps++) {
        const float next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return steps;
}

__global__ void draw(uint8_t *pixels) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float scale = 3.0f / SIZE;
    if (x < SIZE && y < SIZE) pixels[y * SIZE + x] = escape_time(x * scale - 2.25f, y * scale - 1.5f);
}

int main() {
    uint8_t *pixels = zeros<uint8_t>(SIZE * SIZE);
    const dim3 block(32, 8), grid(blocks_for(SIZE, 32), blocks_for(SIZE, 8));
    for (int round = 0; round < ROUNDS; round++) draw<<<grid, block>>>(pixels);
    int64_t total = 0;
    for (uint8_t pixel : download(pixels, SIZE * SIZE)) total += pixel;
    return print_total(total);
}
