/* The context of a library that catches its panics. It knows every block that was allocated for it, so that closing it
   frees what a panic abandoned. */

typedef enum mi_api_status_t {
    MI_API_OK,
    MI_API_PANIC,
    MI_API_OUT_OF_MEMORY,
    /* An earlier call failed, so this one did nothing. All that is left is to close the context. */
    MI_API_POISONED
} mi_api_status_t;

typedef struct mi_api_allocator_t {
    /* Gives a block aligned for any type, or NULL. */
    void *(*allocate)(void *user, size_t size);
    /* `size` is what was asked for. */
    void (*release)(void *user, void *block, size_t size);
    void *user;
} mi_api_allocator_t;

typedef struct mi_api_panic_t {
    const char *message; /* Cut short after 255 bytes. */
    const char *file;
    uint32_t line; /* 0 where it is not known. */
} mi_api_panic_t;

/* Holds the library's memory and variables. A call that fails leaves its result alone, and poisons the context. */
typedef struct mi_api_context_t mi_api_context_t;

/* Stands before each block, in a ring. Its size keeps the block aligned for any type. */
typedef struct mi_Tracked {
    struct mi_Tracked *previous, *next;
    size_t size, padding;
} mi_Tracked;

/* The library's variables follow it, whenever they are not in use. */
typedef struct mi_Context {
    mi_api_allocator_t allocator;
    mi_Tracked blocks;
    mi_api_status_t status;
    mi_api_panic_t panic;
    char message[256];
} mi_Context;

/* Without a C library, gcc still has a jump of its own. */
#if defined(__GNUC__) && !defined(__clang__) && !__STDC_HOSTED__
typedef void *mi_Jump[5];
#define mi_set_jump(jump) __builtin_setjmp(jump)
#define mi_jump(jump) __builtin_longjmp(jump, 1)
#else
#include <setjmp.h>
typedef jmp_buf mi_Jump;
#define mi_set_jump(jump) setjmp(jump)
#define mi_jump(jump) longjmp(jump, 1)
#endif

/* A call from the host that has not yet returned. */
typedef struct mi_Call {
    mi_Jump jump;
    struct mi_Call *outer;
    mi_Context *context;
} mi_Call;

static MI_THREAD_LOCAL mi_Call *mi_call;

/* Exchanges the library's variables with the bytes at `saved`, unless that is NULL. Gives their size. */
static size_t mi_swap_state(char *saved);

static size_t mi_swap_bytes(char *saved, size_t offset, void *variable, size_t size) {
    char *bytes = (char *)variable;
    for (size_t i = 0; saved != NULL && i < size; i++) {
        const char byte = bytes[i];
        bytes[i] = saved[offset + i];
        saved[offset + i] = byte;
    }
    return offset + size;
}

/* A callback may call the library again, with the same context or another. */
static void mi_switch_calls(const mi_Call *from, mi_Call *to) {
    mi_call = to;
    if (from != NULL && to != NULL && from->context == to->context) return;
    if (from != NULL) mi_swap_state((char *)(from->context + 1));
    if (to != NULL) mi_swap_state((char *)(to->context + 1));
}

static MI_OPAQUE bool mi_enter(mi_Call *call, mi_api_context_t *context) {
    call->context = (mi_Context *)context;
    call->outer = mi_call;
    if (call->context->status != MI_API_OK) return false;
    mi_switch_calls(call->outer, call);
    return true;
}

static MI_OPAQUE mi_api_status_t mi_leave(const mi_Call *call) {
    mi_switch_calls(call, call->outer);
    return call->context->status;
}

/* A panic under the callback has left objects half changed, so its caller cannot go on either. */
/* when context */
static void mi_after_callback(void) {
    if (mi_call->context->status != MI_API_OK) mi_jump(mi_call->jump);
}

static MI_NORETURN MI_COLD void mi_fail(mi_api_status_t status, const char *message, const char *file, uint32_t line) {
    mi_Context *context = mi_call->context;
    size_t size = 0;
    for (; message[size] != '\0' && size + 1 < sizeof context->message; size++) context->message[size] = message[size];
    context->message[size] = '\0';
    context->status = status;
    context->panic.message = context->message;
    context->panic.file = file;
    context->panic.line = line;
    mi_jump(mi_call->jump);
}

/* when library */
/* when context */
#define mi_stop(message, file, line) mi_fail(MI_API_PANIC, message, file, line)

/* when library */
/* when context */
static MI_NORETURN MI_COLD void mi_out_of_memory(void) { mi_fail(MI_API_OUT_OF_MEMORY, "out of memory", "", 0); }

/* when library */
/* when context */
static void *mi_block_alloc(size_t size) {
    mi_Context *context = mi_call->context;
    mi_Tracked *block = (mi_Tracked *)context->allocator.allocate(context->allocator.user, sizeof *block + size);
    if (block == NULL) mi_out_of_memory();
    block->size = sizeof *block + size;
    block->previous = &context->blocks;
    block->next = context->blocks.next;
    block->previous->next = block->next->previous = block;
    return block + 1;
}

static void mi_untrack(const mi_Context *context, mi_Tracked *block) {
    block->previous->next = block->next;
    block->next->previous = block->previous;
    context->allocator.release(context->allocator.user, block, block->size);
}

/* when library */
/* when context */
static void mi_block_free(void *block, size_t size) {
    (void)size;
    mi_untrack(mi_call->context, (mi_Tracked *)((uintptr_t)block - sizeof(mi_Tracked)));
}

static void *mi_allocate_by_hook(void *user, size_t size) {
    (void)user;
    return mi_host_alloc(size);
}

static void mi_release_by_hook(void *user, void *block, size_t size) {
    (void)user;
    mi_host_free(block, size);
}

mi_api_context_t *mi_api_context_open(const mi_api_allocator_t *allocator) {
    const mi_api_allocator_t hooks = {mi_allocate_by_hook, mi_release_by_hook, NULL};
    const mi_api_allocator_t chosen = allocator != NULL ? *allocator : hooks;
    const size_t size = sizeof(mi_Context) + mi_swap_state(NULL);
    mi_Context *context = (mi_Context *)chosen.allocate(chosen.user, size);
    if (context == NULL) return NULL;
    mi_clear(context, size);
    context->allocator = chosen;
    context->blocks.previous = context->blocks.next = &context->blocks;
    context->blocks.size = size;
    return (mi_api_context_t *)context;
}

/* Lets go of the module-level values, so that their `drop`s run. */
static void mi_free_module(void);

static MI_OPAQUE void mi_end_module(mi_api_context_t *context) {
    mi_Call call;
    if (!mi_enter(&call, context)) return;
    if (mi_set_jump(call.jump) == 0) mi_free_module();
    mi_leave(&call);
}

void mi_api_context_close(mi_api_context_t *context) {
    mi_Context *self = (mi_Context *)context;
    if (context == NULL) return;
    mi_end_module(context);
    for (mi_Tracked *block = self->blocks.next, *next; block != &self->blocks; block = next) {
        next = block->next;
        mi_untrack(self, block);
    }
    self->allocator.release(self->allocator.user, self, self->blocks.size);
}

const mi_api_panic_t *mi_api_context_panic(const mi_api_context_t *context) {
    const mi_Context *self = (const mi_Context *)context;
    return self->status != MI_API_OK ? &self->panic : NULL;
}
