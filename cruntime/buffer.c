/* The counted block behind a List or a large Array. A value points at the items, which follow the head; an empty one
   may have none. */

/* Where int64_t is `long`, this is another type, so the C compiler knows that writing an item changes no length. */
#if PTRDIFF_MAX == INT64_MAX
typedef long long mi_Size;
#else
typedef ptrdiff_t mi_Size;
#endif

typedef struct mi_Buffer {
    mi_Count count;
    mi_Size capacity;
} mi_Buffer;

static inline mi_Buffer *mi_buffer_of(const void *items) { return (mi_Buffer *)((uintptr_t)items - sizeof(mi_Buffer)); }

/* As unsigned, a negative index is huge, so one comparison guards both ends. */
static inline mi_Size mi_index(int64_t index, mi_Size length, mi_Line line) {
    if (MI_UNLIKELY((uint64_t)index >= (uint64_t)length)) mi_panic_index(index, length, line);
    return (mi_Size)index;
}

/* Checks beforehand each index that a loop will use, from `first` up to `last`. */
static inline void mi_check_range(int64_t first, int64_t last, mi_Size length, mi_Line line) {
    mi_index(first, length, line);
    if (MI_UNLIKELY(last < first || last >= length)) mi_panic_index(length, length, line);
}

static inline size_t mi_buffer_size(int64_t capacity, size_t item_size) {
    if (MI_UNLIKELY((uint64_t)capacity > PTRDIFF_MAX / 2 / item_size)) mi_out_of_memory();
    return sizeof(mi_Buffer) + (size_t)capacity * item_size;
}

static inline void *mi_buffer_new(int64_t capacity, size_t item_size, const char *type) {
    mi_Buffer *buffer = (mi_Buffer *)mi_alloc(mi_buffer_size(capacity, item_size), type);
    buffer->count = 1;
    buffer->capacity = (mi_Size)capacity;
    return buffer + 1;
}

static inline void mi_buffer_free(void *items, size_t item_size) {
    mi_free(mi_buffer_of(items), sizeof(mi_Buffer) + (size_t)mi_buffer_of(items)->capacity * item_size);
}

static MI_OPAQUE void mi_buffer_free_plain(void *items, size_t item_size) { mi_buffer_free(items, item_size); }

static inline void mi_buffer_inc_ref(const void *items) {
    if (items != NULL && mi_buffer_of(items)->count != 0) mi_buffer_of(items)->count++;
}

/* True if this was the last holder, which must then free the items. */
static inline bool mi_buffer_dec_ref(const void *items) {
    if (items == NULL) return false;
    if (mi_buffer_of(items)->count <= 1) return mi_buffer_of(items)->count == 1;
    mi_buffer_of(items)->count--;
    return false;
}

static inline bool mi_buffer_is_shared(const void *items) { return items != NULL && mi_buffer_of(items)->count != 1; }

static inline int64_t mi_buffer_capacity(const void *items) {
    return items != NULL ? mi_buffer_of(items)->capacity : 0;
}

static inline bool mi_buffer_has_room(const void *items, int64_t capacity) {
    return items != NULL && mi_buffer_of(items)->count == 1 && capacity <= mi_buffer_of(items)->capacity;
}

/* Takes over `items`, and gives the same bytes in a block of at least that capacity with no other holder. */
/* needs <string.h> */
static inline void *mi_buffer_grow(void *items, mi_Size length, int64_t capacity, size_t item_size, const char *type) {
    if (items == NULL) return mi_buffer_new(capacity < 4 && item_size <= 64 ? 4 : capacity, item_size, type);
    mi_Buffer *buffer = mi_buffer_of(items);
    const int64_t before = buffer->count == 1 ? buffer->capacity : length;
    capacity = capacity <= before ? before : capacity < 2 * before ? 2 * before : capacity;
    if (buffer->count != 1) {
        if (buffer->count != 0) buffer->count--;
        return memcpy(mi_buffer_new(capacity, item_size, type), items, (size_t)length * item_size);
    }
    buffer = (mi_Buffer *)mi_realloc(buffer, mi_buffer_size(before, item_size), mi_buffer_size(capacity, item_size));
    buffer->capacity = (mi_Size)capacity;
    return buffer + 1;
}

/* needs <string.h> */
static inline void mi_move_items(void *items, int64_t to, int64_t start, int64_t count, size_t item_size) {
    char *bytes = (char *)items;
    if (count > 0)
        memmove(bytes + (size_t)to * item_size, bytes + (size_t)start * item_size, (size_t)count * item_size);
}
