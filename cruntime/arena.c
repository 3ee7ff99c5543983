/* A heap in memory that the host hands over. Chunks are cut from its start as long as no free one serves. Free chunks
   are joined with their neighbours at once, and listed by the highest bit of their size. No call loops more often than
   a size has bits. */

/* A chunk starts with a word that holds its size, and bit 0 if the chunk before it is free. A free chunk has bit 1 as
   well, these links, and its size again in its last word. */
typedef struct mi_Chunk {
    size_t head;
    struct mi_Chunk *next, *previous;
} mi_Chunk;

enum { MI_AFTER_FREE = 1, MI_IS_FREE = 2, MI_CHUNK_LISTS = 8 * sizeof(size_t) - 4 };

/* Sizes are multiples of this, which is also the alignment of a block. */
#define MI_GRAIN (2 * sizeof(size_t))

static struct {
    char *start, *top, *end; /* From `top` on, nothing is in use. */
    size_t high_water;
    mi_Chunk *lists[MI_CHUNK_LISTS];
} mi_arena;

/* Call this once, before anything allocates. */
void mi_arena_init(void *memory, size_t size);
void mi_arena_init(void *memory, size_t size) {
    const size_t skipped = (0 - (size_t)(uintptr_t)memory - sizeof(size_t)) % MI_GRAIN;
    mi_arena.start = (char *)memory;
    mi_arena.end = mi_arena.start + size;
    mi_arena.top = skipped < size ? mi_arena.start + skipped : mi_arena.end;
}

/* The least size that the arena could have had, for all that has happened so far. */
size_t mi_arena_high_water(void);
size_t mi_arena_high_water(void) { return mi_arena.high_water; }

static inline mi_Chunk *mi_chunk_at(char *address) { return (mi_Chunk *)(void *)address; }

static inline size_t mi_chunk_size(const mi_Chunk *chunk) {
    return chunk->head & ~(size_t)(MI_AFTER_FREE | MI_IS_FREE);
}

static mi_Chunk **mi_chunk_list(size_t size) {
    mi_Chunk **list = mi_arena.lists;
    for (; size >= 32; size /= 2) list++;
    return list;
}

static void mi_chunk_unlist(mi_Chunk *chunk) {
    *(chunk->previous != NULL ? &chunk->previous->next : mi_chunk_list(mi_chunk_size(chunk))) = chunk->next;
    if (chunk->next != NULL) chunk->next->previous = chunk->previous;
}

/* Both neighbours must be in use. */
static void mi_chunk_enlist(char *address, size_t size) {
    mi_Chunk *chunk = mi_chunk_at(address), **list = mi_chunk_list(size);
    chunk->head = size | MI_IS_FREE;
    chunk->previous = NULL;
    chunk->next = *list;
    if (*list != NULL) (*list)->previous = chunk;
    *list = chunk;
    ((size_t *)(void *)(address + size))[-1] = size;
    mi_chunk_at(address + size)->head |= MI_AFTER_FREE;
}

static void *mi_chunk_take(mi_Chunk *chunk, size_t size) {
    const size_t spare = mi_chunk_size(chunk) - size;
    mi_chunk_unlist(chunk);
    if (spare >= 2 * MI_GRAIN) {
        mi_chunk_enlist((char *)chunk + size, spare);
    } else {
        size += spare;
        mi_chunk_at((char *)chunk + size)->head &= ~(size_t)MI_AFTER_FREE;
    }
    chunk->head = size;
    return (char *)chunk + sizeof(size_t);
}

static MI_OPAQUE void *mi_arena_alloc(size_t size) {
    char *address = mi_arena.top;
    if (size > SIZE_MAX / 2) return NULL;
    size = size <= MI_GRAIN ? 2 * MI_GRAIN : (size + sizeof(size_t) + MI_GRAIN - 1) / MI_GRAIN * MI_GRAIN;
    for (mi_Chunk **list = mi_chunk_list(size); list < mi_arena.lists + MI_CHUNK_LISTS; list++) {
        if (*list != NULL && mi_chunk_size(*list) >= size) return mi_chunk_take(*list, size);
    }
    if (size > (size_t)(mi_arena.end - address)) return NULL;
    mi_chunk_at(address)->head = size;
    mi_arena.top += size;
    if ((size_t)(mi_arena.top - mi_arena.start) > mi_arena.high_water) {
        mi_arena.high_water = (size_t)(mi_arena.top - mi_arena.start);
    }
    return address + sizeof(size_t);
}

static MI_OPAQUE void mi_arena_free(void *block) {
    char *start = (char *)block - sizeof(size_t), *end = start + mi_chunk_size(mi_chunk_at(start));
    if (mi_chunk_at(start)->head & MI_AFTER_FREE) {
        start -= ((size_t *)(void *)start)[-1];
        mi_chunk_unlist(mi_chunk_at(start));
    }
    if (end == mi_arena.top) {
        mi_arena.top = start;
        return;
    }
    if (mi_chunk_at(end)->head & MI_IS_FREE) {
        mi_chunk_unlist(mi_chunk_at(end));
        end += mi_chunk_size(mi_chunk_at(end));
    }
    mi_chunk_enlist(start, (size_t)(end - start));
}

/* when arena */
#define mi_host_alloc(size) mi_arena_alloc(size)

/* when arena */
#define mi_host_free(block, size) ((void)(size), mi_arena_free(block))
