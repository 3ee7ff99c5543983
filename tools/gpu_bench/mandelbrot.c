#include "twin.h"

static int escape_time(float real, float imaginary) {
    float x = 0, y = 0;
    int steps = 0;
    for (; steps < 255 && x * x + y * y <= 4; steps++) {
        const float next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return steps;
}

int main(void) {
    uint8_t *pixels = calloc(SIZE * SIZE, 1);
    const float scale = 3.0f / SIZE;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for schedule(dynamic)
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) pixels[y * SIZE + x] = escape_time(x * scale - 2.25f, y * scale - 1.5f);
        }
    }
    int64_t total = 0;
    for (int i = 0; i < SIZE * SIZE; i++) total += pixels[i];
    return print_total(total);
}
