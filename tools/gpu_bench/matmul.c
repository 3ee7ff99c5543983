#include "twin.h"

int main(void) {
    float *a = calloc(SIZE * SIZE, sizeof *a), *b = calloc(SIZE * SIZE, sizeof *b);
    float *product = calloc(SIZE * SIZE, sizeof *product);
    for (int i = 0; i < SIZE * SIZE; i++) a[i] = i % 7, b[i] = i % 11;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
        for (int row = 0; row < SIZE; row++) {
            float *sums = product + row * SIZE;
            for (int column = 0; column < SIZE; column++) sums[column] = 0;
            for (int k = 0; k < SIZE; k++) {
                const float factor = a[row * SIZE + k];
                for (int column = 0; column < SIZE; column++) sums[column] += factor * b[k * SIZE + column];
            }
        }
    }
    int64_t total = 0;
    for (int i = 0; i < SIZE * SIZE; i++) total += (int64_t)product[i];
    return print_total(total);
}
