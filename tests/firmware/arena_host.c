/* Runs a program in an arena of the given size, which starts at an odd address, and prints the high-water mark. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int mi_main(void);
void mi_arena_init(void *memory, size_t size);
size_t mi_arena_high_water(void);

void mi_host_write(const char *bytes, size_t size) { fwrite(bytes, 1, size, stdout); }

void mi_host_panic(const char *message, const char *file, uint32_t line) {
    fprintf(stderr, "%s:%u: %s", file, (unsigned)line, message);
    _Exit(1);
}

int main(int argc, char **argv) {
    const size_t size = strtoul(argv[argc - 1], NULL, 10);
    char *memory = malloc(size + 1);
    mi_arena_init(memory + 1, size);
    mi_main();
    fprintf(stderr, "%zu", mi_arena_high_water());
    free(memory);
    return 0;
}
