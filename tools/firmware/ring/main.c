/* Bursts of bytes through a ring buffer that now and then overflows. */
#include "../harness.h"

enum { CAPACITY = 64 };

typedef struct {
    uint8_t items[CAPACITY];
    unsigned head, size;
} Ring;

static bool enqueue(Ring *ring, uint8_t item) {
    if (ring->size == CAPACITY) return false;
    ring->items[(ring->head + ring->size++) % CAPACITY] = item;
    return true;
}

static bool dequeue(Ring *ring, uint8_t *item) {
    if (ring->size == 0) return false;
    *item = ring->items[ring->head];
    ring->head = (ring->head + 1) % CAPACITY;
    ring->size--;
    return true;
}

int mi_main(void) {
    Ring ring = {{0}, 0, 0};
    uint32_t sum = 0, lost = 0;
    uint8_t byte;
    for (int round = 0; round < 200; round++) {
        for (int count = next_input() & 31; count > 0; count--) lost += !enqueue(&ring, next_input());
        for (int count = next_input() & 31; count > 0 && dequeue(&ring, &byte); count--) sum = sum * 31 + byte;
    }
    report(sum);
    report(lost);
    return 0;
}
