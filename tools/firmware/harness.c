/* The input and output that a Miri kernel and its C twin share. Neither compiler can see the values coming. */
#include "board.h"

static volatile uint32_t seed = 1;

__attribute__((noinline)) uint8_t next_input(void) {
    seed = seed * 1664525u + 1013904223u;
    return (uint8_t)(seed >> 24);
}

__attribute__((noinline)) void report(uint32_t value) {
    for (int shift = 28; shift >= 0; shift -= 4) board_write(&"0123456789abcdef"[value >> shift & 15], 1);
    board_write("\n", 1);
}
