/* Start-up code for QEMU's RISC-V `virt` board, which loads the program into zeroed RAM. There is no C library. */
#include "board.h"

#define UART_DATA (*(volatile char *)0x10000000)
#define FINISHER (*(volatile uint32_t *)0x100000)

extern char heap_start[], heap_end[];

int main(void);

void board_write(const char *bytes, size_t size) {
    while (size-- > 0) UART_DATA = *bytes++;
}

void board_exit(int status) {
    for (;;) FINISHER = (uint32_t)status << 16 | 0x3333;
}

char *board_heap_start(void) { return heap_start; }

char *board_heap_end(void) { return heap_end; }

__attribute__((used)) void run_main(void) { board_exit(main()); }

__attribute__((naked, section(".text.start"))) void start(void) { __asm__("la sp, stack_top\n j run_main"); }

/* The four functions that a C compiler may call by itself. Volatile keeps it from making their loops call them. */

__attribute__((used)) void *memmove(void *to, const void *from, size_t size) {
    volatile char *target = to;
    const char *source = from;
    if ((uintptr_t)to < (uintptr_t)from) {
        while (size-- > 0) *target++ = *source++;
    } else {
        while (size-- > 0) target[size] = source[size];
    }
    return to;
}

__attribute__((used)) void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }

__attribute__((used)) void *memset(void *to, int byte, size_t size) {
    while (size-- > 0) ((volatile char *)to)[size] = (char)byte;
    return to;
}

__attribute__((used)) int memcmp(const void *a, const void *b, size_t size) {
    const unsigned char *left = a, *right = b;
    for (; size > 0; size--, left++, right++) {
        if (*left != *right) return *left - *right;
    }
    return 0;
}
