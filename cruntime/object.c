/* Counted objects, and freeing them in bounded stack. */

/* Zero means immortal, so a count that overflows leaks and never frees. */
#if SIZE_MAX > 0xFFFF
typedef uint32_t mi_Count;
#else
typedef uint16_t mi_Count;
#endif

/* The head of every object, closure and boxed enum. */
typedef struct mi_Object {
    mi_Count count;
    mi_Count kind; /* Its class, or its case. */
} mi_Object;

static inline void *mi_object_new(size_t size, mi_Count kind, const char *type) {
    mi_Object *object = (mi_Object *)mi_alloc(size, type);
    object->count = 1;
    object->kind = kind;
    return object;
}

static inline mi_Count mi_class_of(const void *object) { return ((const mi_Object *)object)->kind; }

/* when cycles */
static inline mi_Count mi_class_of(const void *object) {
    return (mi_Count)(((const mi_Object *)object)->kind & ((1u << MI_CLASS_BITS) - 1));
}

/* On the stack: its count of zero keeps it from being freed. */
static inline void *mi_object_in(void *room, mi_Count kind) {
    mi_Object *object = (mi_Object *)room;
    object->count = 0;
    object->kind = kind;
    return object;
}

static inline void mi_object_inc_ref(void *pointer) {
    mi_Object *object = (mi_Object *)pointer;
    if (object != NULL && object->count != 0) object->count++;
}

/* True if this was the last holder, which must then free the object. */
static inline bool mi_object_dec_ref(void *pointer) {
    mi_Object *object = (mi_Object *)pointer;
    if (object == NULL) return false;
    if (object->count <= 1) return object->count == 1;
    object->count--;
    return false;
}

static inline void mi_object_check_dropped(const void *object, mi_Line line) {
    if (((const mi_Object *)object)->count != 1) mi_panic_literal("'drop' kept its own object", line);
}

/* Freeing recurses only so deep. From there on, all that dies is put off until the stack has unwound, and is then
   freed in the order that recursion would have taken. */
enum { MI_DEEPEST_FREE = 128 };

typedef struct mi_Dead {
    void (*free_object)(void *block);
    void (*free_items)(void *block, mi_Size length);
    void *block;
    mi_Size length;
} mi_Dead;

static struct {
    unsigned depth;
    unsigned barrier; /* MI_DEEPEST_FREE while putting off, else 0. */
    mi_Dead *waiting;
    size_t count, capacity;
} mi_freeing;

static MI_NOINLINE void mi_free_later(void (*free_object)(void *), void (*free_items)(void *, mi_Size), void *block,
                                      mi_Size length) {
    if (mi_freeing.count == mi_freeing.capacity) {
        mi_freeing.waiting = (mi_Dead *)mi_table_grow(mi_freeing.waiting, &mi_freeing.capacity, sizeof(mi_Dead));
    }
    mi_Dead *dead = &mi_freeing.waiting[mi_freeing.count++];
    dead->free_object = free_object;
    dead->free_items = free_items;
    dead->block = block;
    dead->length = length;
    mi_freeing.barrier = MI_DEEPEST_FREE;
}

static MI_NOINLINE void mi_free_waiting(void) {
    mi_freeing.depth = 1;
    for (size_t sorted = 0; mi_freeing.count > 0;) {
        /* Of those that the last one left, the first goes on top. */
        for (size_t low = sorted, high = mi_freeing.count - 1; low < high; low++, high--) {
            const mi_Dead lower = mi_freeing.waiting[low];
            mi_freeing.waiting[low] = mi_freeing.waiting[high];
            mi_freeing.waiting[high] = lower;
        }
        sorted = --mi_freeing.count;
        const mi_Dead dead = mi_freeing.waiting[sorted];
        mi_freeing.barrier = 0;
        if (dead.free_object != NULL) {
            dead.free_object(dead.block);
        } else {
            dead.free_items(dead.block, dead.length);
        }
    }
    mi_freeing.waiting = (mi_Dead *)mi_table_free(mi_freeing.waiting, &mi_freeing.capacity, sizeof(mi_Dead));
    mi_freeing.depth = 0;
}

static inline bool mi_free_may_enter(void) {
    if (MI_UNLIKELY(mi_freeing.depth + mi_freeing.barrier >= MI_DEEPEST_FREE)) return false;
    mi_freeing.depth++;
    return true;
}

/* False if the object has been put off. */
static inline bool mi_free_enter(void (*free_object)(void *), void *block) {
    if (mi_free_may_enter()) return true;
    mi_free_later(free_object, NULL, block, 0);
    return false;
}

static inline bool mi_free_enter_items(void (*free_items)(void *, mi_Size), void *block, mi_Size length) {
    if (mi_free_may_enter()) return true;
    mi_free_later(NULL, free_items, block, length);
    return false;
}

static inline void mi_free_leave(void) {
    if (--mi_freeing.depth == 0 && MI_UNLIKELY(mi_freeing.count != 0)) mi_free_waiting();
}
