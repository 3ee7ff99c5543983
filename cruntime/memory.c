/* Allocation. A caller always knows the size of the block that it frees. */

static MI_NORETURN MI_COLD void mi_out_of_memory(void) { mi_stop("out of memory", "", 0); }

static void *mi_system_alloc(size_t size) {
    void *block = mi_host_alloc(size);
    if (block == NULL) mi_out_of_memory();
    return block;
}

/* Small blocks come from a free list for each multiple of 8 bytes. */
enum { MI_LARGEST_POOLED = 256, MI_POOL_REFILL = 16384 };

typedef struct mi_FreeBlock {
    struct mi_FreeBlock *next;
} mi_FreeBlock;

static mi_FreeBlock *mi_pools[MI_LARGEST_POOLED / 8 + 1];

static MI_NOINLINE mi_FreeBlock *mi_pool_refill(size_t block_size) {
    char *page = (char *)mi_system_alloc(MI_POOL_REFILL);
    mi_FreeBlock *first = NULL;
    for (size_t end = MI_POOL_REFILL / block_size * block_size; end > 0; end -= block_size) {
        mi_FreeBlock *block = (mi_FreeBlock *)(void *)(page + end - block_size);
        block->next = first;
        first = block;
    }
    return first;
}

/* The links are copied as bytes, because the same memory holds values of other types in between. */
/* when pools */
/* needs <string.h> */
static inline void *mi_block_alloc(size_t size) {
    if (size > MI_LARGEST_POOLED) return mi_system_alloc(size);
    const size_t pool = (size + 7) / 8;
    void *block = mi_pools[pool];
    if (MI_UNLIKELY(block == NULL)) block = mi_pool_refill(pool * 8);
    memcpy(&mi_pools[pool], block, sizeof(void *));
    return block;
}

/* when pools */
/* needs <string.h> */
static inline void mi_block_free(void *block, size_t size) {
    if (size > MI_LARGEST_POOLED) {
        mi_host_free(block, size);
    } else {
        memcpy(block, &mi_pools[(size + 7) / 8], sizeof(void *));
        mi_pools[(size + 7) / 8] = (mi_FreeBlock *)block;
    }
}

/* unless pools */
static inline void *mi_block_alloc(size_t size) { return mi_system_alloc(size); }

/* unless pools */
static inline void mi_block_free(void *block, size_t size) { mi_host_free(block, size); }

/* needs <string.h> */
static void *mi_block_move(void *block, size_t old_size, size_t size) {
    void *moved = memcpy(mi_block_alloc(size), block, old_size < size ? old_size : size);
    mi_block_free(block, old_size);
    return moved;
}

/* when pools */
/* needs <stdlib.h> */
static void *mi_block_realloc(void *block, size_t old_size, size_t size) {
    if (old_size <= MI_LARGEST_POOLED || size <= MI_LARGEST_POOLED || !mi_has_malloc) {
        return mi_block_move(block, old_size, size);
    }
    block = realloc(block, size);
    if (block == NULL) mi_out_of_memory();
    return block;
}

/* unless pools */
#define mi_block_realloc mi_block_move

/* unless leak-check */
#define mi_alloc(size, type) ((void)(type), mi_block_alloc(size))

/* unless leak-check */
#define mi_free(block, size) mi_block_free(block, size)

/* unless leak-check */
#define mi_realloc(block, old_size, size) mi_block_realloc(block, old_size, size)

/* The bytes in use, which tell the cycle collector when to run. */
static size_t mi_heap_size;

#define mi_note_resize(old_size, size) ((void)0)

/* when cycles */
static inline void mi_note_resize(size_t old_size, size_t size) { mi_heap_size += size - old_size; }

/* when cycles */
/* unless leak-check */
#define mi_alloc(size, type) ((void)(type), mi_note_resize(0, size), mi_block_alloc(size))

/* when cycles */
/* unless leak-check */
#define mi_free(block, size) (mi_note_resize(size, 0), mi_block_free(block, size))

/* when cycles */
/* unless leak-check */
#define mi_realloc(block, old_size, size) (mi_note_resize(old_size, size), mi_block_realloc(block, old_size, size))

/* A growing table of the runtime's own. */
static MI_NOINLINE void *mi_table_grow(void *table, size_t *capacity, size_t item_size) {
    const size_t size = *capacity * item_size;
    *capacity = 2 * *capacity + 4;
    return size == 0 ? mi_block_alloc(4 * item_size) : mi_block_realloc(table, size, *capacity * item_size);
}

static void *mi_table_free(void *table, size_t *capacity, size_t item_size) {
    if (*capacity != 0) mi_block_free(table, *capacity * item_size);
    *capacity = 0;
    return NULL;
}
