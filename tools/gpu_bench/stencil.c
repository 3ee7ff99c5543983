#include "twin.h"

static void relax(const float *before, float *after) {
#pragma omp parallel for
    for (int y = 1; y < SIZE - 1; y++) {
        for (int cell = y * SIZE + 1; cell < (y + 1) * SIZE - 1; cell++)
            after[cell] = 0.25f * (before[cell - 1] + before[cell + 1] + before[cell - SIZE] + before[cell + SIZE]);
    }
}

int main(void) {
    float *even = calloc(SIZE * SIZE, sizeof *even), *odd = calloc(SIZE * SIZE, sizeof *odd);
    for (int cell = 0; cell < SIZE * SIZE; cell++) odd[cell] = even[cell] = cell % 97 + 1;
    for (int round = 0; round < ROUNDS; round++) relax(even, odd), relax(odd, even);
    int64_t total = 0;
    for (int cell = 0; cell < SIZE * SIZE; cell++) total += (int64_t)(even[cell] * 16);
    return print_total(total);
}
