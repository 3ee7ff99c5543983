/* Start-up code for any Cortex-M. It prints and exits through the debugger or emulator, by semihosting. */
#include "board.h"

enum { WRITE_CHARACTER = 0x03, EXIT_WITH_STATUS = 0x20, APPLICATION_EXIT = 0x20026, FAULT_STATUS = 98 };

extern uint32_t data_image[], data_start[], data_end[], bss_end[];
extern char heap_start[], heap_end[], stack_top[];

int main(void);

static void semihost(int operation, const void *argument) {
    register int r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void board_write(const char *bytes, size_t size) {
    for (const char *end = bytes + size; bytes != end; bytes++) semihost(WRITE_CHARACTER, bytes);
}

void board_exit(int status) {
    const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)status};
    for (;;) semihost(EXIT_WITH_STATUS, reason);
}

char *board_heap_start(void) { return heap_start; }

char *board_heap_end(void) { return heap_end; }

/* newlib's malloc takes its memory from here. */
__attribute__((used)) void *_sbrk(ptrdiff_t size) {
    static char *top = heap_start;
    if (size > heap_end - top) return (void *)-1;
    top += size;
    return top - size;
}

void reset(void) {
    /* Volatile, so that the loop does not become calls of memcpy and memset. */
    const uint32_t *from = data_image;
    for (volatile uint32_t *to = data_start; to != bss_end; to++) *to = to < data_end ? *from++ : 0;
#if defined(__ARM_FP)
    *(volatile uint32_t *)0xE000ED88 |= 0xFu << 20; /* Switches the floating-point unit on. */
    __asm__ volatile("dsb\n isb" ::: "memory");
#endif
    board_exit(main());
}

static void fault(void) { board_exit(FAULT_STATUS); }

/* A program that takes interrupts continues the table in the section .more_vectors. */
__attribute__((section(".vectors"), used)) static const struct {
    char *stack;
    void (*handlers[3])(void);
} vectors = {stack_top, {reset, fault, fault}};
