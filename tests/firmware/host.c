/* Runs a freestanding program on this machine, with all its output in one stream as on a board. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int mi_main(void);

void mi_host_write(const char *bytes, size_t size) { fwrite(bytes, 1, size, stdout); }

void *mi_host_alloc(size_t size) { return malloc(size); }

void mi_host_free(void *block, size_t size) {
    (void)size;
    free(block);
}

void mi_host_panic(const char *message, const char *file, uint32_t line) {
    printf("%s:%u: panic: %s\n", file, (unsigned)line, message);
    exit(1);
}

int main(void) { return mi_main(); }
