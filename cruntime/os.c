/* The platform, arguments, environment, standard input and clocks, over POSIX. */

/* A copy of a C string, not yet known to be UTF-8. */
/* needs <string.h> */
static mi_String mi_string_raw(const char *terminated) { return mi_string_copy(terminated, strlen(terminated), false); }

static mi_String mi_platform(void) {
#if defined(__linux__)
    static const char name[] = "linux";
#elif defined(__APPLE__)
    static const char name[] = "macos";
#elif defined(_WIN32)
    static const char name[] = "windows";
#elif defined(__FreeBSD__)
    static const char name[] = "freebsd";
#elif defined(__wasi__)
    static const char name[] = "wasi";
#else
    static const char name[] = "unknown";
#endif
    return mi_string_literal(name, sizeof name - 1, true);
}

static int64_t mi_argument_count(void) { return mi_argc > 0 ? mi_argc - 1 : 0; }

static mi_String mi_argument(int64_t index) { return mi_string_repaired(mi_string_raw(mi_argv[index + 1])); }

/* `name` ends in a NUL. Tells whether the variable is set; `value` is not yet known to be UTF-8. */
/* needs <stdlib.h> */
static bool mi_env_get(mi_String name, mi_String *value) {
    const char *found = getenv(name.bytes);
    if (found) mi_string_assign(value, mi_string_raw(found));
    return found != NULL;
}

/* Both strings end in a NUL. Gives 0 or an errno. */
/* needs <errno.h> */
/* needs <stdlib.h> */
/* needs <unistd.h> */
static int64_t mi_env_set(mi_String name, mi_String value) {
    return setenv(name.bytes, value.bytes, 1) == 0 ? 0 : errno;
}

/* needs <string.h> */
static mi_String mi_error_text(int64_t error) { return mi_string_repaired(mi_string_raw(strerror((int)error))); }

/* The program's parent may have made standard input non-blocking. */
#if defined(__unix__) || defined(__APPLE__)
#include <poll.h>

static void mi_wait_for_input(int file) {
    struct pollfd input = {file, POLLIN, 0};
    poll(&input, 1, -1);
}
#else
#define mi_wait_for_input(file) ((void)(file))
#endif

/* Gives the count of bytes read, 0 at the end, or -1. */
/* needs <errno.h> */
/* needs <unistd.h> */
static int64_t mi_read_some(int file, char *to, size_t size) {
    for (;;) {
        const int64_t count = read(file, to, size);
        if (count >= 0 || (errno != EINTR && errno != EAGAIN)) return count;
        mi_wait_for_input(file);
    }
}

/* Standard input that was read ahead: the bytes from `start` up to `end`. */
typedef struct mi_Input {
    size_t start, end;
    char bytes[65536];
} mi_Input;

static mi_Input mi_input;

/* Whether input remains. If so, some of it is in the buffer. */
static bool mi_input_fill(void) {
    int64_t count;
    if (mi_input.start < mi_input.end) return true;
    mi_flush();
    count = mi_read_some(0, mi_input.bytes, sizeof mi_input.bytes);
    mi_input.start = 0;
    mi_input.end = count > 0 ? (size_t)count : 0;
    return count > 0;
}

/* Moves `count` bytes from the buffer to the end of `raw`. */
static void mi_input_take(mi_String *raw, size_t count) {
    const char *bytes = mi_input.bytes + mi_input.start;
    if (raw->size == 0) {
        mi_string_assign(raw, mi_string_copy(bytes, count, false));
    } else {
        mi_string_append(raw, mi_string_literal(bytes, count, false));
    }
    mi_input.start += count;
}

/* needs <string.h> */
static bool mi_read_line(mi_String *line) {
    mi_String raw = mi_string_empty();
    const char *feed = NULL;
    while (!feed && mi_input_fill()) {
        const char *bytes = mi_input.bytes + mi_input.start;
        feed = (const char *)memchr(bytes, '\n', mi_input.end - mi_input.start);
        mi_input_take(&raw, feed ? (size_t)(feed - bytes) + 1 : mi_input.end - mi_input.start);
    }
    if (raw.size == 0) return false;
    if (feed) raw.size -= raw.size > 1 && raw.bytes[raw.size - 2] == '\r' ? 2u : 1u;
    mi_string_assign(line, mi_string_repaired(raw));
    return true;
}

/* Up to `count` bytes, and fewer only at the end. They are not yet known to be UTF-8. */
static mi_String mi_read_raw(int64_t count) {
    mi_String raw = mi_string_empty();
    while (raw.size < count && mi_input_fill()) {
        const size_t ready = mi_input.end - mi_input.start;
        mi_input_take(&raw, count - raw.size < (int64_t)ready ? (size_t)(count - raw.size) : ready);
    }
    return raw;
}

static mi_String mi_read_all(void) { return mi_string_repaired(mi_read_raw(INT64_MAX)); }

#define MI_NANOS_PER_SECOND INT64_C(1000000000)

/* Nanoseconds since 1970, or on a clock that never goes back. */
/* needs <time.h> */
/* needs <unistd.h> */
static int64_t mi_clock_nanos(bool is_calendar) {
    struct timespec now;
    if (clock_gettime(is_calendar ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now) != 0) return 0;
    return (int64_t)now.tv_sec * MI_NANOS_PER_SECOND + now.tv_nsec;
}

/* needs <errno.h> */
/* needs <time.h> */
/* needs <unistd.h> */
static void mi_sleep(int64_t nanos) {
    struct timespec left;
    left.tv_sec = (time_t)(nanos / MI_NANOS_PER_SECOND);
    left.tv_nsec = (long)(nanos % MI_NANOS_PER_SECOND);
    mi_flush();
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
}
