/* The cycle collector. Every cycle holds a root: an object that a store may have closed it at. A collection subtracts
   the counts that the blocks reached from the roots hold on one another. What is then held by nothing, and reached from
   nothing that is held, is garbage. */

/* Calls mi_trace_object, mi_trace_cell or mi_trace_items for each part that can lead to a root. */
typedef void (*mi_Tracer)(void *block, mi_Size length);

/* What the collector knows of a class. */
typedef struct mi_Shape {
    mi_Tracer trace;
    void (*drop)(void *object); /* NULL if it has none. */
    void (*release_fields)(void *object);
    size_t size;
    mi_Line drop_line;
} mi_Shape;

/* NULL if the object cannot lead to a root. */
static const mi_Shape *mi_shape_of(const void *object);

/* A block that a collection has reached. */
typedef struct mi_Reached {
    mi_Count *count; /* The start of the block. */
    mi_Tracer trace;
    mi_Size length; /* -1 for an object. */
} mi_Reached;

typedef enum mi_Phase { MI_SUBTRACTING, MI_REVIVING, MI_RESTORING } mi_Phase;

static struct {
    mi_Object **roots;
    size_t root_count, root_capacity;
    mi_Reached *reached;
    size_t count, capacity;
    size_t heap_after; /* The size of the heap after the last collection. */
    mi_Phase phase;
} mi_cycles;

/* No collection starts while this is not zero. */
static unsigned mi_collector_pauses;

static inline void mi_pause_collector(void) { mi_collector_pauses++; }

static inline void mi_resume_collector(void) { mi_collector_pauses--; }

/* During a collection, the top bit of a count marks a block that may be garbage. */
#define MI_SUSPECT ((mi_Count)((mi_Count)-1 / 2 + 1))

/* Above its class, a root has a set bit and then its place among the roots, modulo this. */
#define MI_ROOT_PLACES (((size_t)(mi_Count)-1 >> MI_CLASS_BITS >> 1) + 1)

static inline bool mi_is_root(const mi_Object *object) { return (object->kind & 1u << MI_CLASS_BITS) != 0; }

static inline void mi_place_root(mi_Object *object, size_t place) {
    object->kind = (mi_Count)(mi_class_of(object) | (place * 2 + 1) << MI_CLASS_BITS);
    mi_cycles.roots[place] = object;
}

/* For an object that is about to be freed. */
static inline void mi_forget_root(void *block) {
    const mi_Object *object = (const mi_Object *)block;
    if (!mi_is_root(object)) return;
    size_t place = (size_t)object->kind >> MI_CLASS_BITS >> 1;
    if (MI_UNLIKELY(mi_cycles.root_count > MI_ROOT_PLACES)) {
        while (mi_cycles.roots[place] != object) place += MI_ROOT_PLACES;
    }
    mi_place_root(mi_cycles.roots[--mi_cycles.root_count], place);
}

static inline void mi_reach(mi_Count *count, mi_Tracer trace, mi_Size length) {
    if (MI_UNLIKELY(mi_cycles.count == mi_cycles.capacity)) {
        mi_cycles.reached = (mi_Reached *)mi_table_grow(mi_cycles.reached, &mi_cycles.capacity, sizeof(mi_Reached));
    }
    mi_Reached *reached = &mi_cycles.reached[mi_cycles.count++];
    reached->count = count;
    reached->trace = trace;
    reached->length = length;
}

/* Follows one reference. */
static inline void mi_trace_block(mi_Count *count, mi_Tracer trace, mi_Size length) {
    if (*count == 0) return;
    *count = (mi_Count)(mi_cycles.phase == MI_SUBTRACTING ? *count - 1 : *count + 1);
    if (*count & MI_SUSPECT ? mi_cycles.phase != MI_REVIVING : mi_cycles.phase != MI_SUBTRACTING) return;
    *count ^= MI_SUSPECT;
    mi_reach(count, trace, length);
}

static inline void mi_trace_object(void *object) {
    const mi_Shape *shape = object != NULL ? mi_shape_of(object) : NULL;
    if (shape != NULL) mi_trace_block((mi_Count *)object, shape->trace, -1);
}

static inline void mi_trace_cell(void *cell, mi_Tracer trace) {
    if (cell != NULL) mi_trace_block((mi_Count *)cell, trace, 0);
}

static inline void mi_trace_items(void *items, mi_Size length, mi_Tracer trace) {
    if (items != NULL) mi_trace_block(&mi_buffer_of(items)->count, trace, length);
}

static inline void mi_trace_parts(mi_Reached reached) { reached.trace(reached.count, reached.length); }

/* Clears of suspicion each block that is held, gives back the counts that it holds, and keeps only the suspects. The
   first `dropped` blocks have had their `drop`; gives how many of those are left. */
static size_t mi_sift(mi_Phase phase, size_t dropped) {
    const size_t count = mi_cycles.count;
    size_t kept = 0, kept_dropped = 0;
    mi_cycles.phase = phase;
    for (size_t i = 0; i < count; i++) {
        const mi_Reached block = mi_cycles.reached[i];
        if (*block.count > MI_SUSPECT) {
            *block.count ^= MI_SUSPECT;
            mi_trace_parts(block);
            while (mi_cycles.count > count) mi_trace_parts(mi_cycles.reached[--mi_cycles.count]);
        }
        if (*block.count == MI_SUSPECT) {
            mi_cycles.reached[kept++] = block;
            if (i < dropped) kept_dropped++;
        } else if (i < dropped && mi_shape_of(block.count)->drop != NULL) {
            mi_panic_literal("'drop' kept its own object", mi_shape_of(block.count)->drop_line);
        }
    }
    mi_cycles.count = kept;
    return kept_dropped;
}

/* Starts from suspects, and leaves only the objects that are garbage, with a count added to each. */
static size_t mi_find_garbage(size_t dropped) {
    size_t objects = 0;
    mi_cycles.phase = MI_SUBTRACTING;
    for (size_t i = 0; i < mi_cycles.count; i++) mi_trace_parts(mi_cycles.reached[i]);
    /* Holders mostly come before what they hold, so the first sweep leaves little for the second to chase. */
    dropped = mi_sift(MI_RESTORING, dropped);
    dropped = mi_sift(MI_REVIVING, dropped);
    dropped = mi_sift(MI_RESTORING, dropped);
    for (size_t i = 0; i < mi_cycles.count; i++) mi_trace_parts(mi_cycles.reached[i]);
    for (size_t i = 0; i < mi_cycles.count; i++) {
        *mi_cycles.reached[i].count ^= MI_SUSPECT;
        if (mi_cycles.reached[i].length >= 0) continue;
        ++*mi_cycles.reached[i].count;
        mi_cycles.reached[objects++] = mi_cycles.reached[i];
    }
    mi_cycles.count = objects;
    return dropped;
}

/* False if none of the garbage from `first` on has a `drop`. */
static bool mi_drop_garbage(size_t first) {
    bool has_dropped = false;
    for (size_t i = first; i < mi_cycles.count; i++) {
        const mi_Shape *shape = mi_shape_of(mi_cycles.reached[i].count);
        if (shape->drop == NULL) continue;
        shape->drop(mi_cycles.reached[i].count);
        has_dropped = true;
    }
    return has_dropped;
}

static void mi_free_garbage(void) {
    for (size_t i = 0; i < mi_cycles.count; i++) {
        mi_shape_of(mi_cycles.reached[i].count)->release_fields(mi_cycles.reached[i].count);
    }
    for (size_t i = 0; i < mi_cycles.count; i++) {
        void *object = mi_cycles.reached[i].count;
        const size_t size = mi_shape_of(object)->size;
        mi_forget_root(object);
        mi_free(object, size);
    }
}

/* False if there was nothing to free, or if this is no time to look: an object that is being freed is not whole. */
static MI_NOINLINE bool mi_collect_once(void) {
    if (mi_collector_pauses != 0 || mi_freeing.depth != 0 || mi_cycles.root_count == 0) return false;
    mi_pause_collector();
    mi_cycles.count = 0;
    for (size_t i = 0; i < mi_cycles.root_count; i++) {
        mi_Object *root = mi_cycles.roots[i];
        root->count |= MI_SUSPECT;
        mi_reach(&root->count, mi_shape_of(root)->trace, -1);
    }
    /* A `drop` can change the garbage, keep some of it or add to it, so it has to be found again. */
    for (size_t dropped = mi_find_garbage(0); mi_drop_garbage(dropped); dropped = mi_find_garbage(mi_cycles.count)) {
        for (size_t i = 0; i < mi_cycles.count; i++) *mi_cycles.reached[i].count += MI_SUSPECT - 1;
    }
    mi_free_garbage();
    mi_cycles.reached = (mi_Reached *)mi_table_free(mi_cycles.reached, &mi_cycles.capacity, sizeof(mi_Reached));
    mi_cycles.heap_after = mi_heap_size;
    mi_resume_collector();
    return mi_cycles.count != 0;
}

/* when cycles */
static void mi_collect_cycles(void) {
    while (mi_collect_once()) continue;
    if (mi_cycles.root_count != 0) return;
    mi_cycles.roots = (mi_Object **)mi_table_free(mi_cycles.roots, &mi_cycles.root_capacity, sizeof(mi_Object *));
}

/* unless cycles */
#define mi_collect_cycles() ((void)0)

/* when hosted-executable */
static inline void mi_collect_if_due(void) {
    const size_t least_growth = (size_t)1 << 20;
    if (mi_heap_size < mi_cycles.heap_after) mi_cycles.heap_after = mi_heap_size;
    if (mi_heap_size - mi_cycles.heap_after > mi_cycles.heap_after + least_growth) mi_collect_once();
}

/* unless hosted-executable */
#define mi_collect_if_due() ((void)0)

static MI_NOINLINE void mi_add_root(mi_Object *object) {
    if (object->count == 0) return;
    if (MI_UNLIKELY(mi_cycles.root_count == mi_cycles.root_capacity)) {
        mi_cycles.roots = (mi_Object **)mi_table_grow(mi_cycles.roots, &mi_cycles.root_capacity, sizeof object);
    }
    mi_place_root(object, mi_cycles.root_count++);
    mi_collect_if_due();
}

/* Comes before a store into the object that may close a cycle. */
static inline void mi_cycle_root(void *object) {
    if (!mi_is_root((mi_Object *)object)) mi_add_root((mi_Object *)object);
}
