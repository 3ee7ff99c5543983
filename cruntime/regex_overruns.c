/* Keeps a series of searches through one text linear. A search may run far past the end of its match before it knows
   that no better one follows, as `a*b|a` does in `aaa...`. So searches note their state at checkpoints, and a later one
   that gets there in the same state stops: no match lay beyond, or it would not have started so early. */

enum { MI_CHECKPOINT_GAP = 64, MI_MOST_VISITS = 64 };

/* `visits` holds the index of the latest visit to each checkpoint, and then the visits. */
typedef struct mi_RegexVisit {
    uint32_t state, resets, earlier;
} mi_RegexVisit;

/* Notes a visit, and tells whether there has been the same one before. */
/* needs <string.h> */
static MI_NOINLINE bool mi_regex_revisits(mi_String *visits, size_t text_size, size_t offset, mi_RegexVisit visit) {
    const size_t heads_size = (text_size / MI_CHECKPOINT_GAP + 1) * sizeof(uint32_t);
    unsigned count = 0;
    if (visits->size == 0) memset(mi_string_new(visits, heads_size, true), 0, heads_size);
    uint32_t *words = (uint32_t *)mi_blob_data(*visits), *head = words + offset / MI_CHECKPOINT_GAP;
    for (uint32_t at = *head; at != 0; count++) {
        const mi_RegexVisit *known = (const mi_RegexVisit *)(words + at);
        if (known->state == visit.state && known->resets == visit.resets) return true;
        at = known->earlier;
    }
    if (count == MI_MOST_VISITS || visits->size > MI_STRING_LIMIT / 2) return false;
    visit.earlier = *head;
    *head = (uint32_t)(visits->size / sizeof *head);
    mi_blob_add(visits, &visit, sizeof visit);
    return false;
}
