/* The leak check. Every live block has a record before it, in one ring. */

typedef struct mi_Record {
    struct mi_Record *previous, *next;
    const char *type; /* NULL if it may stay. */
    size_t size;      /* As a fourth word, it also keeps the block aligned for any type. */
} mi_Record;

static mi_Record mi_records = {&mi_records, &mi_records, NULL, 0};

static void mi_link_record(mi_Record *record, mi_Record *previous) {
    record->previous = previous;
    record->next = previous->next;
    record->previous->next = record->next->previous = record;
}

static void mi_unlink_record(const mi_Record *record) {
    record->previous->next = record->next;
    record->next->previous = record->previous;
}

/* when leak-check */
static void *mi_alloc(size_t size, const char *type) {
    mi_Record *record = (mi_Record *)mi_block_alloc(sizeof *record + size);
    mi_note_resize(0, size);
    record->type = type;
    record->size = size;
    mi_link_record(record, &mi_records);
    return record + 1;
}

/* Spoils the block, so that a later use of it shows. */
/* when leak-check */
/* needs <string.h> */
static void mi_free(void *block, size_t size) {
    mi_Record *record = (mi_Record *)block - 1;
    mi_note_resize(size, 0);
    mi_unlink_record(record);
    memset(block, 0xA5, size);
    mi_block_free(record, sizeof *record + size);
}

/* when leak-check */
static void *mi_realloc(void *block, size_t old_size, size_t size) {
    mi_Record *record = (mi_Record *)block - 1;
    mi_note_resize(old_size, size);
    record = (mi_Record *)mi_block_realloc(record, sizeof *record + old_size, sizeof *record + size);
    record->size = size;
    record->previous->next = record->next->previous = record;
    return record + 1;
}

/* The calls that a caught panic abandons may hold a count on any block that is live then. */
/* when leak-check */
static void mi_excuse_live_blocks(void) {
    for (mi_Record *record = mi_records.next; record != &mi_records && record->type != NULL; record = record->next) {
        record->type = NULL;
    }
}

/* unless leak-check */
#define mi_excuse_live_blocks() ((void)0)

/* Orders the addresses of records. An address inside a block is equal to its record's. */
static int mi_compare_to_record(const void *address, const void *entry) {
    const uintptr_t at = *(const uintptr_t *)address, record = *(const uintptr_t *)entry;
    return at < record ? -1 : at >= record + sizeof(mi_Record) + ((const mi_Record *)record)->size;
}

/* An excused object that is never freed also keeps what was put into it after the panic. Any word may be a pointer. */
/* when catching */
/* needs <stdlib.h> */
/* needs <string.h> */
static void mi_excuse_held_blocks(void) {
    mi_Record *holder;
    uintptr_t *later, word;
    size_t count = 0;
    for (holder = mi_records.next; holder->type != NULL; holder = holder->next) count++;
    if (count == 0 || (later = (uintptr_t *)malloc(count * sizeof *later)) == NULL) return;
    count = 0;
    for (holder = mi_records.next; holder->type != NULL; holder = holder->next) later[count++] = (uintptr_t)holder;
    qsort(later, count, sizeof *later, mi_compare_to_record);
    for (; holder != &mi_records; holder = holder->next) {
        for (size_t i = 0; i < holder->size / sizeof word; i++) {
            memcpy(&word, (const char *)(holder + 1) + i * sizeof word, sizeof word);
            word--; /* A list with no room points to the very end of its block. */
            const void *found = bsearch(&word, later, count, sizeof *later, mi_compare_to_record);
            mi_Record *held = found != NULL ? (mi_Record *)*(const uintptr_t *)found : NULL;
            if (held == NULL || held->type == NULL) continue;
            held->type = NULL;
            mi_unlink_record(held);
            mi_link_record(held, holder);
        }
    }
    free(later);
}

/* unless catching */
#define mi_excuse_held_blocks() ((void)0)

/* Names each type that has live blocks. Gives the exit status. */
/* needs <stdio.h> */
/* needs <string.h> */
static int mi_leak_check(int status) {
    mi_excuse_held_blocks();
    for (mi_Record *first = mi_records.next; first != &mi_records; first = first->next) {
        const char *type = first->type;
        unsigned long count = 0;
        for (mi_Record *record = first; type != NULL && record != &mi_records; record = record->next) {
            if (record->type != NULL && strcmp(record->type, type) == 0) {
                record->type = NULL;
                count++;
            }
        }
        if (count == 0) continue;
        mi_flush();
        fprintf(stderr, "leak: %lu of %s\n", count, type);
        status = 99;
    }
    return status;
}
