/* Variants for small machines: without a C library, without a heap, without panic text, or with a narrow `int`. */

/* A C compiler may call these even in a freestanding program, so every host has them. */
/* when freestanding */
#if __STDC_HOSTED__ || defined(__cplusplus)
#include <string.h>
#else
void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);
#endif
#define MI_HAS_MEMORY_FUNCTIONS

/* needs <float.h> */
#if DBL_MANT_DIG < 53
#error "this program uses float or f64, or prints an f32, and this C compiler's double has fewer than 64 bits"
#endif
#define MI_HAS_DOUBLE

/* when freestanding */
#if defined(__GNUC__)
#define MI_INFINITY __builtin_huge_val()
#else
#define MI_INFINITY (1e308 * 10)
#endif

/* when freestanding */
#define MI_INFINITY_F32 ((float)MI_INFINITY)

/* when freestanding */
#if defined(__GNUC__)
#define mi_unreachable() __builtin_unreachable()
#else
#define mi_unreachable() for (;;) continue
#endif

/* when freestanding */
#define mi_flush() ((void)0)

/* when freestanding */
#define mi_eprint(text) mi_print(text)

/* The line of the statement that allocates next. */
static mi_Line mi_allocating_at;

/* when freestanding */
static MI_NORETURN MI_COLD void mi_out_of_memory(void) { mi_panic_terminated("out of memory", mi_allocating_at); }

static MI_NORETURN MI_COLD void mi_panic_terminated(const char *message, mi_Line line) {
    const char *file = mi_file_of(&line);
    mi_stop(message, file, line);
}

/* when catching */
static MI_NORETURN MI_COLD void mi_panic_terminated(const char *message, mi_Line line) {
    const char *file = mi_file_of(&line);
    mi_throw(message, mi_terminated_size(message));
    mi_stop(message, file, line);
}

/* when lean */
static MI_NORETURN MI_COLD void mi_panic_text(const char *bytes, size_t size, mi_Line line) {
    mi_panic_format(line, "%s", mi_string_literal(bytes, size, false));
}

/* when lean */
/* unless no-panic-text */
#define mi_panic_literal(text, line) mi_panic_terminated(text, line)

/* Showing the numbers would cost every program with an index more flash than all its checks do. */
/* when lean */
/* unless no-panic-text */
#define mi_panic_index(index, length, line) ((void)(index), (void)(length), mi_panic_literal("index out of bounds", line))

/* when lean */
/* unless no-panic-text */
#define mi_panic_not_ready(name, line) mi_panic_format(line, "'%s' is used while it has no value", name)

static MI_NORETURN MI_COLD void mi_panic_quietly(mi_Line line) { mi_panic_terminated("", line); }

/* when no-panic-text */
#define mi_panic_literal(text, line) mi_panic_quietly(line)

/* when no-panic-text */
#define mi_panic_index(index, length, line) ((void)(index), (void)(length), mi_panic_quietly(line))

/* when no-panic-text */
#define mi_panic_not_ready(name, line) ((void)(name), mi_panic_quietly(line))

/* Stacks are small here. */
/* when freestanding */
enum { MI_DEEPEST_FREE = 16 };

/* Without a heap every String is part of a literal, or is the host's. */
/* when no-heap */
#define mi_string_inc_ref(text) ((void)(text))

/* when no-heap */
#define mi_string_dec_ref(text) ((void)(text))

/* when no-heap */
#define mi_buffer_inc_ref(items) ((void)(items))

/* when no-heap */
#define mi_buffer_dec_ref(items) ((void)(items), false)

/* when no-heap */
#define mi_block_free(block, size) ((void)(block), (void)(size))

/* Long text does not remember where it was last indexed. */
/* when lean */
#define mi_string_footprint(block_size) (block_size)

/* when lean */
#define mi_block_forget(block) ((void)(block))

/* when lean */
#define mi_string_cursor(text) NULL

/* when lean */
static inline bool mi_string_equals(mi_String a, mi_String b) { return a.size == b.size && mi_string_has_at(a, 0, b); }

/* FNV-1a. */
/* when lean */
static uint64_t mi_string_hash(mi_String text) {
    uint32_t hash = UINT32_C(2166136261);
    for (size_t i = 0; i < text.size; i++) hash = (hash ^ (unsigned char)text.bytes[i]) * UINT32_C(16777619);
    return hash;
}

/* Only the high half counts, so two products of 32 bits do. */
/* when lean */
static inline uint64_t mi_mix_hash(uint64_t hash) {
    const uint32_t product = (uint32_t)(hash ^ hash >> 32) * UINT32_C(0x9E3779B1);
    return (uint64_t)(uint32_t)((product ^ product >> 16) * UINT32_C(0x9E3779B1)) << 32;
}

/* when lean */
static bool mi_string_has_at(mi_String text, size_t offset, mi_String part) {
    for (size_t i = 0; i < part.size; i++) {
        if (text.bytes[offset + i] != part.bytes[i]) return false;
    }
    return true;
}

/* One routine for every kind of item, in the machine's own words. `capacity` is small enough to double. */
/* needs <string.h> */
static MI_NOINLINE void *mi_buffer_move(void *items, size_t length, size_t capacity, size_t item_size,
                                        const char *type) {
    const bool is_unique = items != NULL && mi_buffer_of(items)->count == 1;
    const size_t before = is_unique ? (size_t)mi_buffer_of(items)->capacity : length;
    mi_Buffer *buffer;
    capacity = capacity <= before ? before : capacity < 2 * before ? 2 * before : capacity;
    buffer = (mi_Buffer *)mi_alloc(sizeof *buffer + capacity * item_size, type);
    buffer->count = 1;
    buffer->capacity = (mi_Size)capacity;
    if (items == NULL) return buffer + 1;
    memcpy(buffer + 1, items, length * item_size);
    if (mi_buffer_dec_ref(items)) mi_buffer_free(items, item_size);
    return buffer + 1;
}

/* A macro, so that the division is by a constant. */
#define mi_buffer_limit(capacity, item_size) \
    ((uint64_t)(capacity) > PTRDIFF_MAX / 2 / (item_size) ? mi_out_of_memory() : (void)0)

/* when freestanding */
#define mi_buffer_grow(items, length, capacity, item_size, type) \
    (mi_buffer_limit(capacity, item_size), \
        mi_buffer_move(items, (size_t)(length), (size_t)(capacity), item_size, type))

/* when freestanding */
#define mi_buffer_new(capacity, item_size, type) mi_buffer_grow(NULL, 0, capacity, item_size, type)

/* when lean */
static int64_t mi_string_find(mi_String text, mi_String needle, int64_t start) {
    for (size_t offset = (size_t)start; offset + needle.size <= text.size; offset++) {
        if (mi_string_has_at(text, offset, needle)) return (int64_t)offset;
    }
    return -1;
}

/* when freestanding */
static void mi_regex_sort_ranges(uint32_t *edges, size_t count) {
    for (size_t next = 2; next < 2 * count; next += 2) {
        const uint32_t start = edges[next], end = edges[next + 1];
        size_t at = next;
        for (; at > 0 && edges[at - 2] > start; at -= 2) {
            edges[at] = edges[at - 2];
            edges[at + 1] = edges[at - 1];
        }
        edges[at] = start;
        edges[at + 1] = end;
    }
}

/* when int32 */
typedef int32_t mi_Int;

/* when int32 */
static inline mi_Size mi_index(int32_t index, mi_Size length, mi_Line line) {
    if (MI_UNLIKELY((uint32_t)index >= (uint32_t)length)) mi_panic_index(index, length, line);
    return (mi_Size)index;
}

static inline int32_t mi_narrow_u32(uint32_t value) { return value > INT32_MAX ? INT32_MAX : (int32_t)value; }

static inline int32_t mi_narrow_i64(int64_t value) {
    return value > INT32_MAX ? INT32_MAX : value < INT32_MIN ? INT32_MIN : (int32_t)value;
}
