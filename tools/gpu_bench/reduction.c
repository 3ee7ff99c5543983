#include "twin.h"

int main(void) {
    int32_t *items = calloc(SIZE, sizeof *items);
    for (int64_t i = 0; i < SIZE; i++) items[i] = i % 7;
    int64_t total = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int32_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int64_t i = 0; i < SIZE; i++) sum += items[i];
        total += sum;
    }
    return print_total(total);
}
