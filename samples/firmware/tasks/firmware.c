/* The main loop of a micro:bit: it polls the tasks, and idles until the next tick when none is ready. */
#include "beacon.h"
#include "board.h"

enum { CYCLES_PER_TICK = 16000, NANOS_PER_TICK = 1000000, FIRST_FREE_VECTOR = 4, SYSTICK_VECTOR = 15 };

typedef struct {
    uint32_t control, reload, current;
} SysTick;

static void on_tick(void) {}

__attribute__((section(".more_vectors"), used)) static void (*const more_vectors[])(void) = {
    [SYSTICK_VECTOR - FIRST_FREE_VECTOR] = on_tick,
};

void beacon_host_write(const char *bytes, size_t size) { board_write(bytes, size); }

void beacon_host_panic(const char *message, const char *file, uint32_t line) {
    (void)file;
    (void)line;
    while (*message != '\0') board_write(message++, 1);
    board_exit(1);
}

int main(void) {
    volatile SysTick *const systick = (volatile SysTick *)0xE000E010;
    int64_t now = 0;
    systick->reload = CYCLES_PER_TICK - 1;
    systick->control = 7; /* Counts the processor's cycles, and interrupts. */
    beacon_start();
    for (int64_t idle; (idle = beacon_poll(now)) >= 0;) {
        for (; idle > 0; idle -= NANOS_PER_TICK, now += NANOS_PER_TICK) __asm__ volatile("wfi");
    }
    return 0;
}
