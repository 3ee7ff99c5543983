/* Runs a freestanding Miri program on any of the boards: the four hooks, and `main`. With ARENA defined the program
   was compiled with --arena, and brings its own allocator. */
#include "board.h"

int mi_main(void);

void mi_host_write(const char *bytes, size_t size) { board_write(bytes, size); }

static void write_text(const char *text) {
    for (; *text != '\0'; text++) board_write(text, 1);
}

/* Counts tens, because these processors may have no division. */
static void write_number(uint32_t number) {
    uint32_t tens = 0;
    for (; number >= 10; number -= 10) tens++;
    if (tens != 0) write_number(tens);
    const char digit = (char)('0' + number);
    board_write(&digit, 1);
}

void mi_host_panic(const char *message, const char *file, uint32_t line) {
    write_text(file);
    write_text(":");
    write_number(line);
    write_text(": panic: ");
    write_text(message);
    write_text("\n");
    board_exit(1);
}

#if defined(ARENA)
void mi_arena_init(void *memory, size_t size);
#elif !defined(NO_HEAP)
#include <stdlib.h>

void *mi_host_alloc(size_t size) { return malloc(size); }

void mi_host_free(void *block, size_t size) {
    (void)size;
    free(block);
}
#endif

int main(void) {
#if defined(ARENA)
    mi_arena_init(board_heap_start(), (size_t)(board_heap_end() - board_heap_start()));
#endif
    return mi_main();
}
