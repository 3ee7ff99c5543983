#include "twin.h"

int main(void) {
    uint8_t *bytes = calloc(SIZE, 1);
    uint32_t totals[256] = {0};
    for (int64_t i = 0; i < SIZE; i++) bytes[i] = i * i % 251;
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for reduction(+ : totals[ : 256])
        for (int64_t i = 0; i < SIZE; i++) totals[bytes[i]]++;
    }
    int64_t weighted = 0;
    for (int64_t bin = 0; bin < 256; bin++) weighted += totals[bin] * bin;
    return print_total(weighted);
}
