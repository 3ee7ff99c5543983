#include "twin.h"

int main(void) {
    float *x = calloc(SIZE, sizeof *x), *y = calloc(SIZE, sizeof *y);
    for (int64_t i = 0; i < SIZE; i++) x[i] = i % 100;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
        for (int64_t i = 0; i < SIZE; i++) y[i] = 0.5f * x[i] + y[i];
    }
    int64_t total = 0;
    for (int64_t i = 0; i < SIZE; i++) total += (int64_t)y[i];
    return print_total(total);
}
