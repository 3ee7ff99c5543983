/* The leak check. Every live block has a record before it, in one ring. */

typedef struct mi_Record {
    struct mi_Record *previous, *next;
    const char *type; /* NULL if it may stay. */
    void *padding;    /* Keeps the block aligned for any type. */
} mi_Record;

static mi_Record mi_records = {&mi_records, &mi_records, NULL, NULL};

/* when leak-check */
static void *mi_alloc(size_t size, const char *type) {
    mi_Record *record = (mi_Record *)mi_block_alloc(sizeof *record + size);
    mi_note_resize(0, size);
    record->type = type;
    record->previous = &mi_records;
    record->next = mi_records.next;
    record->previous->next = record->next->previous = record;
    return record + 1;
}

/* Spoils the block, so that a later use of it shows. */
/* when leak-check */
/* needs <string.h> */
static void mi_free(void *block, size_t size) {
    mi_Record *record = (mi_Record *)block - 1;
    mi_note_resize(size, 0);
    record->previous->next = record->next;
    record->next->previous = record->previous;
    memset(block, 0xA5, size);
    mi_block_free(record, sizeof *record + size);
}

/* when leak-check */
static void *mi_realloc(void *block, size_t old_size, size_t size) {
    mi_Record *record = (mi_Record *)block - 1;
    mi_note_resize(old_size, size);
    record = (mi_Record *)mi_block_realloc(record, sizeof *record + old_size, sizeof *record + size);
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

/* Names each type that has live blocks. Gives the exit status. */
/* needs <stdio.h> */
/* needs <string.h> */
static int mi_leak_check(int status) {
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
