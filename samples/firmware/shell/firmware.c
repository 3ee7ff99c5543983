/* All the C that the shell needs: its hooks, its place in the vector table, and the main loop. */
#include "board.h"
#include "shell.h"

enum { FIRST_FREE_VECTOR = 4, UART_VECTOR = 16 + 2 };

__attribute__((section(".more_vectors"), used)) static void (*const more_vectors[])(void) = {
    [UART_VECTOR - FIRST_FREE_VECTOR] = shell_on_interrupt,
};

void shell_host_write(const char *bytes, size_t size) {
    while (size-- > 0) shell_send((uint8_t)*bytes++);
}

void shell_host_panic(const char *message, const char *file, uint32_t line) {
    (void)file;
    (void)line;
    while (*message != '\0') shell_send((uint8_t)*message++);
    board_exit(1);
}

int main(void) {
    shell_module_init();
    shell_start();
    for (;;) {
        /* A masked interrupt still ends the wait, and is taken once it is unmasked. */
        __asm__ volatile("cpsid i" ::: "memory");
        const int32_t byte = shell_next_byte();
        if (byte < 0) __asm__ volatile("wfi");
        __asm__ volatile("cpsie i" ::: "memory");
        if (byte >= 0 && !shell_handle((uint8_t)byte)) return 0;
    }
}
