/* The four hooks through which a program reaches its host. A hosted program has a default for each. */

/* Link your own function to replace a default. Without weak symbols, also define its guard. */
#if defined(__GNUC__) && !defined(_WIN32)
#define MI_DEFAULT __attribute__((weak))
#else
#define MI_DEFAULT
#endif

void mi_host_write(const char *bytes, size_t size);

/* unless freestanding */
/* needs <stdio.h> */
#ifndef MI_HOST_WRITE
MI_DEFAULT void mi_host_write(const char *bytes, size_t size) {
    if (size == 1) putc(bytes[0], stdout);
    if (size != 1) fwrite(bytes, 1, size, stdout);
}
#endif

/* needs <stdio.h> */
/* needs <stdlib.h> */
static inline void mi_check_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) perror("cannot write to standard output"), _Exit(1);
}

/* when hosted-executable */
/* needs <stdio.h> */
/* needs <stdlib.h> */
#ifndef MI_HOST_WRITE
MI_DEFAULT void mi_host_write(const char *bytes, size_t size) {
    static bool is_checked_at_exit;
    if (!is_checked_at_exit) is_checked_at_exit = atexit(mi_check_output) == 0;
    if (size == 1) putc(bytes[0], stdout);
    if (size != 1) fwrite(bytes, 1, size, stdout);
}
#endif

/* Must not return. The line is 0 where it is not known. */
void mi_host_panic(const char *message, const char *file, uint32_t line);

/* unless freestanding */
/* needs <stdio.h> */
/* needs <stdlib.h> */
#ifndef MI_HOST_PANIC
MI_DEFAULT void mi_host_panic(const char *message, const char *file, uint32_t line) {
    fflush(stdout);
    if (line != 0) fprintf(stderr, "%s:%lu: ", file, (unsigned long)line);
    fprintf(stderr, "panic: %s\n", message);
    _Exit(1);
}
#endif

/* Whether the default allocator is in use, whose blocks `realloc` can grow in place. */
static bool mi_has_malloc;

/* when pools */
#define mi_note_malloc() (mi_has_malloc = true)

/* unless pools */
#define mi_note_malloc() ((void)0)

/* Gives a block that is aligned for any type, or NULL when memory has run out. */
void *mi_host_alloc(size_t size);

/* unless freestanding */
/* needs <stdlib.h> */
#ifndef MI_HOST_ALLOC
MI_DEFAULT void *mi_host_alloc(size_t size) {
    mi_note_malloc();
    return malloc(size);
}
#endif

/* `size` is what was asked for. */
void mi_host_free(void *block, size_t size);

/* unless freestanding */
/* needs <stdlib.h> */
#ifndef MI_HOST_ALLOC
MI_DEFAULT void mi_host_free(void *block, size_t size) {
    (void)size;
    free(block);
}
#endif
