/* Uses state.mi and kit.mi with --catch-panics: panics, and a failure of each allocation in turn. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kit.h"
#include "state.h"

typedef struct Heap {
    long calls, failing_call, live_bytes;
} Heap;

static void *allocate(void *user, size_t size) {
    Heap *heap = (Heap *)user;
    if (++heap->calls == heap->failing_call) return NULL;
    heap->live_bytes += (long)size;
    return malloc(size);
}

static void release(void *user, void *block, size_t size) {
    ((Heap *)user)->live_bytes -= (long)size;
    free(block);
}

void state_host_write(const char *bytes, size_t size) {
    (void)bytes;
    (void)size;
}

#define TRY(call)                      \
    do {                               \
        const int status = (int)call;  \
        if (status != 0) return status; \
    } while (0)

static int use_state(state_context_t *context) {
    state_String text;
    int64_t number;
    bool matches;
    TRY(state_square(context, 2, &text));
    TRY(state_is_number(context, text.bytes, text.size, &matches));
    TRY(state_churn(context, 140, &number));
    TRY(state_collect_cycles(context));
    return (int)state_String_free(context, text);
}

static kit_String own_name(void *unused, kit_Entry entry) {
    (void)unused;
    return entry.name;
}

/* Frees nothing: closing the context must. */
static int use_kit(kit_context_t *context) {
    const kit_String tags[] = {{"old", 3}};
    kit_Entry entry = {{"ada", 3}, {tags, 1}, {false, 0}};
    kit_List_Token tokens;
    kit_Counter *counter;
    kit_String text;
    int64_t number;
    TRY(kit_tokens(context, "a 1 b c d e", 11, &tokens));
    TRY(kit_tagged(context, entry, "new", 3, &entry));
    TRY(kit_renamed(context, entry, own_name, NULL, &text));
    TRY(kit_shout(context, &text));
    TRY(kit_counter(context, &counter));
    return (int)kit_Counter_add(context, counter, text.bytes, text.size, &number);
}

static long fail_each_allocation(bool is_kit) {
    for (long failing = 1;; failing++) {
        Heap heap = {0, failing, 0};
        const kit_allocator_t for_kit = {allocate, release, &heap};
        const state_allocator_t for_state = {allocate, release, &heap};
        kit_context_t *kit = is_kit ? kit_context_open(&for_kit) : NULL;
        state_context_t *state = is_kit ? NULL : state_context_open(&for_state);
        const int status = kit != NULL ? use_kit(kit) : state != NULL ? use_state(state) : (int)KIT_OUT_OF_MEMORY;
        assert(status == (heap.calls >= failing ? (int)KIT_OUT_OF_MEMORY : (int)KIT_OK));
        kit_context_close(kit);
        state_context_close(state);
        assert(heap.live_bytes == 0);
        if (heap.calls < failing) return heap.calls;
    }
}

static int64_t panic_inside(void *context, int64_t value) {
    state_String text;
    assert(state_square((state_context_t *)context, 7, &text) == STATE_PANIC);
    return value;
}

static int64_t count_elsewhere(void *context, int64_t value) {
    int64_t count = 0;
    assert(state_count((state_context_t *)context, &count) == STATE_OK && count == 1);
    return value;
}

static void panics(void) {
    state_context_t *first = state_context_open(NULL), *second = state_context_open(NULL);
    const state_panic_t *panic;
    int64_t number = 0;
    bool matches = false;
    state_count(first, &number);
    state_count(first, &number);
    assert(state_apply(first, count_elsewhere, second, &number) == STATE_OK && number == 3);
    assert(state_context_panic(first) == NULL);
    assert(state_apply(first, panic_inside, first, &number) == STATE_PANIC && number == 3);
    assert(state_count(first, &number) == STATE_POISONED);
    panic = state_context_panic(first);
    printf("%s:%u: %s\n", panic->file, (unsigned)panic->line, panic->message);
    assert(state_count(second, &number) == STATE_OK && number == 2);
    assert(state_is_number(second, "\377", 1, &matches) == STATE_PANIC);
    puts(state_context_panic(second)->message);
    state_context_close(first);
    state_context_close(second);
}

int main(void) {
    panics();
    assert(fail_each_allocation(true) > 10 && fail_each_allocation(false) > 280);
    return 0;
}
