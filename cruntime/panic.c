/* Panics, and catching them for `assert_panics`. */

/* A line of the Miri source. The files' lines are numbered in one run. */
typedef uint32_t mi_Line;

/* Gives the file, and leaves the line within it. */
static const char *mi_file_of(mi_Line *line);

/* needs <setjmp.h> */
typedef struct mi_Catcher {
    jmp_buf jump;
    struct mi_Catcher *outer;
    void *task;
    unsigned collector_pauses, freeing_depth;
} mi_Catcher;

static mi_Catcher *mi_catcher;

static mi_String mi_caught;

static void mi_catch_enter(mi_Catcher *catcher) {
    catcher->outer = mi_catcher;
    catcher->task = mi_current_task();
    catcher->collector_pauses = mi_collector_pauses;
    catcher->freeing_depth = mi_freeing.depth;
    mi_catcher = catcher;
}

static void mi_catch_leave(void) { mi_catcher = mi_catcher->outer; }

static mi_String mi_caught_message(void) {
    const mi_String message = mi_caught;
    mi_caught = mi_string_empty();
    return message;
}

/* Returns only if nothing is there to catch the panic. */
/* when catching */
static void mi_throw(const char *bytes, size_t size) {
    mi_Catcher *catcher = mi_catcher;
    if (catcher == NULL) return;
    mi_catch_leave();
    mi_excuse_live_blocks();
    const mi_String message = mi_string_copy(bytes, size, false);
    mi_freeing.depth = catcher->freeing_depth;
    if (mi_freeing.depth == 0) mi_freeing.barrier = 0;
    mi_abandon_tasks(catcher->task);
    mi_collector_pauses = catcher->collector_pauses;
    mi_caught = message;
    longjmp(catcher->jump, 1);
}

/* unless catching */
#define mi_throw(bytes, size) ((void)0)

/* Every panic that is not caught ends here. */
static MI_NORETURN MI_COLD void mi_stop(const char *message, const char *file, uint32_t line) {
    for (;;) mi_host_panic(message, file, line);
}

/* needs <stdlib.h> */
/* needs <string.h> */
static MI_NORETURN MI_COLD void mi_panic_text(const char *bytes, size_t size, mi_Line line) {
    const char *file = mi_file_of(&line);
    char *terminated;
    mi_throw(bytes, size);
    terminated = (char *)calloc(size + 1, 1);
    if (terminated != NULL && size != 0) memcpy(terminated, bytes, size);
    mi_stop(terminated != NULL ? terminated : "out of memory", file, line);
}

#define mi_panic_literal(text, line) mi_panic_text(text, sizeof(text) - 1, line)

static MI_NORETURN MI_COLD void mi_panic_string(mi_String message, mi_Line line) {
    mi_panic_text(message.bytes, message.size, line);
}

/* The loop tells a compiler without MI_NORETURN that nothing follows. */
#define mi_panic(message, line) for (;;) mi_panic_string(message, line)

/* needs <stdio.h> */
static MI_NORETURN MI_COLD void mi_panic_index(int64_t index, int64_t length, mi_Line line) {
    char text[96];
    const int size = sprintf(text, "index %lld is out of bounds for length %lld", (long long)index, (long long)length);
    mi_panic_text(text, (size_t)size, line);
}

static MI_NORETURN MI_COLD void mi_panic_division(mi_Line line) { mi_panic_literal("division by zero", line); }

static MI_NORETURN MI_COLD void mi_panic_shift(mi_Line line) { mi_panic_literal("shift by a negative count", line); }

static MI_NORETURN MI_COLD void mi_panic_not_ready(mi_String name, mi_Line line) {
    mi_panic(mi_format("'%s' is used while it has no value", name), line);
}

static inline void mi_check_ready(bool is_ready, mi_String name, mi_Line line) {
    if (MI_UNLIKELY(!is_ready)) mi_panic_not_ready(name, line);
}

/* Stands where control cannot get to, and C cannot tell. */
/* needs <stdlib.h> */
#define mi_unreachable() for (;;) abort()
