/* Allocation. A caller always knows the size of the block that it frees. */

static MI_NORETURN MI_COLD void mi_out_of_memory(void) { mi_stop("out of memory", "", 0); }

static void *mi_system_alloc(size_t size) {
    void *block = mi_host_alloc(size);
    if (block == NULL) mi_out_of_memory();
    return block;
}

#define MI_HUGE_PAGE (UINT32_C(1) << 21)

/* Asks for huge pages under a very large block. They spare most page faults and misses in translating addresses. */
static void *mi_paged(void *block, size_t size) {
    if (size < 2 * MI_HUGE_PAGE || !mi_has_malloc) return block;
#if defined(__linux__) && !defined(__cplusplus)
    /* <sys/mman.h> hides both from strict C. */
    extern int madvise(void *, size_t, int);
    const int huge_pages = 14;
    const uintptr_t start = (uintptr_t)block / 4096 * 4096;
    madvise((void *)start, (uintptr_t)block + size - start, huge_pages);
#endif
    return block;
}

static MI_NOINLINE void *mi_large_alloc(size_t size) { return mi_paged(mi_system_alloc(size), size); }

static bool mi_keeps_pages;

/* glibc gives the pages of large blocks straight back, and a program that makes the same lists again and again would
   spend half its time in page faults. Until one is freed they stay mapped apart, and so grow without a copy. */
static MI_NOINLINE void mi_large_free(void *block, size_t size) {
    if (size >= UINT32_C(1) << 16 && mi_has_malloc && !mi_keeps_pages) {
#if defined(__GLIBC__) && !defined(__cplusplus)
        extern int mallopt(int, int);
        const int trim_threshold = -1, mmap_threshold = -3;
        mallopt(trim_threshold, 128 << 20);
        mallopt(mmap_threshold, 32 << 20);
#endif
        mi_keeps_pages = true;
    }
    mi_host_free(block, size);
}

/* Small blocks come from a free list for each multiple of 8 bytes. */
enum { MI_LARGEST_POOLED = 256, MI_POOL_REFILL = 16384 };

typedef struct mi_FreeBlock {
    struct mi_FreeBlock *next;
} mi_FreeBlock;

static mi_FreeBlock *mi_pools[MI_LARGEST_POOLED / 8 + 1];

static struct {
    size_t total_size;
    char *next, *end;
} mi_pool_source;

/* Once the pools are so large that a huge page more matters little, their memory is cut from huge pages. */
static char *mi_pool_memory(void) {
    mi_pool_source.total_size += MI_POOL_REFILL;
    if (mi_pool_source.total_size < 3 * MI_HUGE_PAGE || !mi_has_malloc) return (char *)mi_large_alloc(MI_POOL_REFILL);
    if (mi_pool_source.next == mi_pool_source.end) {
        char *block = (char *)mi_large_alloc(8 * MI_HUGE_PAGE);
        mi_pool_source.next = block + (0 - (uintptr_t)block) % MI_HUGE_PAGE;
        mi_pool_source.end = mi_pool_source.next + 7 * MI_HUGE_PAGE;
    }
    mi_pool_source.next += MI_POOL_REFILL;
    return mi_pool_source.next - MI_POOL_REFILL;
}

static MI_NOINLINE mi_FreeBlock *mi_pool_refill(size_t block_size) {
    char *page = mi_pool_memory();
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
    if (size > MI_LARGEST_POOLED) return mi_large_alloc(size);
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
        mi_large_free(block, size);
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
    return mi_paged(block, size);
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
