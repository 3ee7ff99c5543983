/* Runs the program of a regular expression, in time linear in the text. A DFA, whose states are built when first
   needed, finds the end of a match and then its start. A group is found only when asked for, by running the threads
   of the program over the match. */

/* A way through the program, with where it entered and left the group that is asked for. */
typedef struct mi_RegexThread {
    uint32_t place, saved[2];
} mi_RegexThread;

#define MI_REGEX_UNSET UINT32_MAX

/* All that an assertion needs to know of a neighbouring character. */
typedef enum mi_RegexContext { MI_BY_OTHER, MI_BY_NOTHING, MI_BY_LINE_FEED, MI_BY_WORD } mi_RegexContext;

/* A state is the index in the cache of its transitions: one for each ASCII character and one for the end of the text.
   Before them lie the fields below, and after them its threads' places. The index is odd if a match ended just before
   the character that led to it. */
enum { MI_STATE_CHAIN = 3, MI_STATE_CONTEXT = 2, MI_STATE_COUNT = 1, MI_STATE_WIDTH = 129 };

/* Marks a transition that leaves the fast loop: no thread is left, or none but the one that waits for a start. */
#define MI_REGEX_STOP (UINT32_C(1) << 31)

/* At this many words, all states are forgotten. */
#define MI_REGEX_CACHE_LIMIT (UINT32_C(1) << 20)

typedef struct mi_RegexTransition {
    uint32_t state, code, next;
} mi_RegexTransition;

/* Ways to find a state. Zero is none. */
typedef struct mi_RegexIndex {
    uint32_t starts[3][4], chains[1024];
    mi_RegexTransition recent[1024]; /* On characters beyond ASCII. */
} mi_RegexIndex;

/* The head of the cache. Then come a mark and three threads for each instruction, and then the states. */
typedef struct mi_RegexCache {
    mi_RegexIndex index;
    uint32_t mark, first_state, resets;
    /* The bytes that may start a match. Those in ASCII lie from `lowest` to `highest`. */
    bool can_start[256];
    uint8_t lowest, highest;
    bool are_starts_rare; /* Whether it pays to leave the DFA and skip to the next. */
    /* A chain is a pattern with no choice in it. For each ASCII character, a bit for each link that takes it. */
    uint32_t chain_length, links[128];
} mi_RegexCache;

typedef struct mi_RegexSearch {
    const mi_RegexProgram *program;
    const mi_RegexInstruction *instructions;
    const uint32_t *edges;
    mi_String *cache;
    mi_String *visits; /* For mi_regex_revisits, or null. */
    mi_String text;
    mi_RegexMode mode;
} mi_RegexSearch;

/* What happens at one place in the text. */
typedef struct mi_RegexStep {
    mi_RegexContext behind; /* In the direction of the search. */
    uint32_t code;          /* The next character, or MI_CODE_END. */
    uint32_t offset, group;
    uint32_t count; /* Of the threads, before and then after. */
    bool has_match;
    mi_RegexThread match;
} mi_RegexStep;

/* These three move when a state is added. */
static inline mi_RegexCache *mi_regex_cache(const mi_RegexSearch *search) {
    return (mi_RegexCache *)mi_blob_data(*search->cache);
}

static inline uint32_t *mi_regex_words(const mi_RegexSearch *search) {
    return (uint32_t *)mi_blob_data(*search->cache);
}

/* List 0 holds the threads; 1 and 2 are for mi_regex_step. The marks come after them. */
static inline mi_RegexThread *mi_regex_threads(const mi_RegexSearch *search, size_t list) {
    return (mi_RegexThread *)(mi_regex_cache(search) + 1) + list * search->program->instruction_count;
}

static inline mi_String mi_regex_prefix(const mi_RegexSearch *search) {
    return mi_string_literal((const char *)(search->edges + search->program->edge_count), search->program->prefix_size,
                             false);
}

static inline uint32_t mi_regex_code_after(mi_String text, size_t offset) {
    return offset < text.size ? mi_utf8_decode(text.bytes + offset) : MI_CODE_END;
}

static inline uint32_t mi_regex_code_before(mi_String text, size_t offset) {
    return offset > 0 ? mi_utf8_decode(text.bytes + mi_utf8_previous(text.bytes, offset)) : MI_CODE_END;
}

static inline mi_RegexContext mi_regex_context(const mi_RegexSearch *search, uint32_t code) {
    if (!search->program->has_assertions) return MI_BY_OTHER;
    if (code == MI_CODE_END) return MI_BY_NOTHING;
    if (code == '\n') return MI_BY_LINE_FEED;
    if (code < 0x80) return code == '_' || mi_digit_value((uint8_t)code) < 36 ? MI_BY_WORD : MI_BY_OTHER;
    return MI_UNICODE_HAS(mi_unicode_word, code) ? MI_BY_WORD : MI_BY_OTHER;
}

static bool mi_regex_holds(const mi_RegexSearch *search, const mi_RegexStep *step, uint32_t assertion) {
    const mi_RegexContext ahead = mi_regex_context(search, step->code);
    const mi_RegexContext before = search->mode == MI_REGEX_BACKWARDS ? ahead : step->behind;
    const mi_RegexContext after = search->mode == MI_REGEX_BACKWARDS ? step->behind : ahead;
    switch (assertion) {
        case MI_AT_TEXT_START: return before == MI_BY_NOTHING;
        case MI_AT_TEXT_END: return after == MI_BY_NOTHING;
        case MI_AT_LINE_START: return before == MI_BY_NOTHING || before == MI_BY_LINE_FEED;
        case MI_AT_LINE_END: return after == MI_BY_NOTHING || after == MI_BY_LINE_FEED;
        default: return ((before == MI_BY_WORD) != (after == MI_BY_WORD)) == (assertion == MI_AT_WORD_EDGE);
    }
}

static inline bool mi_regex_takes(const mi_RegexSearch *search, mi_RegexInstruction instruction, uint32_t code) {
    if (code == MI_CODE_END) return false;
    if (instruction.kind == MI_REGEX_CHARACTER) return code == instruction.a;
    return instruction.kind == MI_REGEX_ANY || mi_edges_hold(search->edges + instruction.a, instruction.b, code);
}

/* A mark that no instruction bears yet. */
/* needs <string.h> */
static uint32_t mi_regex_new_mark(const mi_RegexSearch *search) {
    mi_RegexCache *cache = mi_regex_cache(search);
    if (cache->mark == UINT32_MAX) {
        memset(mi_regex_threads(search, 3), 0, search->program->instruction_count * sizeof cache->mark);
        cache->mark = 0;
    }
    return ++cache->mark;
}

/* Moves the threads over one character, in order of priority. Forwards, a match ends those of lower priority. */
static void mi_regex_step(const mi_RegexSearch *search, mi_RegexStep *step) {
    mi_RegexThread *moved = mi_regex_threads(search, 0), *pending = mi_regex_threads(search, 1);
    uint32_t *marks = (uint32_t *)mi_regex_threads(search, 3);
    const uint32_t mark = mi_regex_new_mark(search);
    size_t depth = 0;
    while (step->count > 0) pending[depth++] = moved[--step->count];
    step->has_match = false;
    while (depth > 0) {
        mi_RegexThread thread = pending[--depth];
        for (bool goes_on = true; goes_on && marks[thread.place] != mark;) {
            const mi_RegexInstruction instruction = search->instructions[thread.place];
            marks[thread.place++] = mark;
            if (instruction.kind == MI_REGEX_SPLIT) {
                pending[depth] = thread;
                pending[depth++].place = instruction.b;
                thread.place = instruction.a;
            } else if (instruction.kind == MI_REGEX_JUMP) {
                thread.place = instruction.a;
            } else if (instruction.kind == MI_REGEX_SAVE) {
                if (instruction.a == step->group) thread.saved[instruction.b] = step->offset;
            } else if (instruction.kind == MI_REGEX_ASSERT) {
                goes_on = mi_regex_holds(search, step, instruction.a);
            } else if (instruction.kind == MI_REGEX_MATCH) {
                step->has_match = true;
                step->match = thread;
                if (search->mode != MI_REGEX_BACKWARDS) return;
                goes_on = false;
            } else {
                if (mi_regex_takes(search, instruction, step->code)) moved[step->count++] = thread;
                goes_on = false;
            }
        }
    }
}

/* A step with one thread, at `place`. */
static mi_RegexStep mi_regex_first_step(const mi_RegexSearch *search, uint32_t place, mi_RegexContext behind) {
    const mi_RegexStep step = {behind, MI_CODE_END, 0, 0, 1, false, {place, {MI_REGEX_UNSET, MI_REGEX_UNSET}}};
    *mi_regex_threads(search, 0) = step.match;
    return step;
}

static bool mi_regex_is_state(const mi_RegexSearch *search, uint32_t state, const mi_RegexStep *step) {
    const uint32_t *words = mi_regex_words(search);
    if (state % 2 != step->has_match || words[state - MI_STATE_CONTEXT] != (uint32_t)step->behind) return false;
    if (words[state - MI_STATE_COUNT] != step->count) return false;
    for (uint32_t i = 0; i < step->count; i++) {
        if (words[state + MI_STATE_WIDTH + i] != mi_regex_threads(search, 0)[i].place) return false;
    }
    return true;
}

/* needs <string.h> */
static uint32_t mi_regex_add_state(const mi_RegexSearch *search, const mi_RegexStep *step, size_t chain) {
    const size_t size = (MI_STATE_CHAIN + 1 + MI_STATE_WIDTH + step->count) * sizeof(uint32_t);
    mi_RegexCache *cache = mi_regex_cache(search);
    uint32_t state = (uint32_t)(search->cache->size / sizeof state), *words;
    if (state - cache->first_state > MI_REGEX_CACHE_LIMIT) {
        memset(&cache->index, 0, sizeof cache->index);
        cache->resets++;
        state = cache->first_state;
        search->cache->size = (uint32_t)(state * sizeof state);
    }
    if (mi_string_room(*search->cache) < size) *search->cache = mi_string_grown(*search->cache, size);
    search->cache->size += (uint32_t)size;
    state += MI_STATE_CHAIN;
    state += state % 2 != step->has_match;
    cache = mi_regex_cache(search);
    words = mi_regex_words(search);
    words[state - MI_STATE_CHAIN] = cache->index.chains[chain];
    words[state - MI_STATE_CONTEXT] = (uint32_t)step->behind;
    words[state - MI_STATE_COUNT] = step->count;
    memset(words + state, 0xFF, MI_STATE_WIDTH * sizeof *words);
    for (uint32_t i = 0; i < step->count; i++) words[state + MI_STATE_WIDTH + i] = mi_regex_threads(search, 0)[i].place;
    return cache->index.chains[chain] = state;
}

/* The state that has these threads. Making one may forget all others. */
static uint32_t mi_regex_state(const mi_RegexSearch *search, const mi_RegexStep *step) {
    const mi_RegexIndex *index = &mi_regex_cache(search)->index;
    uint64_t hash = (uint64_t)step->behind << 32;
    size_t chain;
    for (uint32_t i = 0; i < step->count; i++) hash = mi_hash_step(hash, mi_regex_threads(search, 0)[i].place);
    chain = (size_t)(hash % MI_LENGTH_OF(index->chains));
    for (uint32_t state = index->chains[chain]; state != 0; state = mi_regex_words(search)[state - MI_STATE_CHAIN]) {
        if (mi_regex_is_state(search, state, step)) return state;
    }
    return mi_regex_add_state(search, step, chain);
}

/* The first state of a search from `offset`. */
static inline uint32_t mi_regex_start(const mi_RegexSearch *search, size_t offset) {
    const bool is_backwards = search->mode == MI_REGEX_BACKWARDS;
    mi_RegexContext context = MI_BY_OTHER;
    if (search->program->has_assertions) {
        const mi_String text = search->text;
        const uint32_t behind = is_backwards ? mi_regex_code_after(text, offset) : mi_regex_code_before(text, offset);
        context = mi_regex_context(search, behind);
    }
    uint32_t state = mi_regex_cache(search)->index.starts[search->mode][context];
    if (MI_UNLIKELY(state == 0)) {
        const mi_RegexStep step = mi_regex_first_step(search, search->program->entry[search->mode], context);
        state = mi_regex_state(search, &step);
        mi_regex_cache(search)->index.starts[search->mode][context] = state;
    }
    return state;
}

static MI_NOINLINE uint32_t mi_regex_new_transition(const mi_RegexSearch *search, uint32_t state, uint32_t code) {
    const uint32_t *words = mi_regex_words(search);
    mi_RegexThread *threads = mi_regex_threads(search, 0);
    mi_RegexStep step = mi_regex_first_step(search, 0, (mi_RegexContext)words[state - MI_STATE_CONTEXT]);
    bool stops;
    step.code = code;
    step.count = words[state - MI_STATE_COUNT];
    for (uint32_t i = 0; i < step.count; i++) threads[i].place = words[state + MI_STATE_WIDTH + i];
    mi_regex_step(search, &step);
    step.behind = mi_regex_context(search, code);
    stops = step.count == 0 ||
            (step.count == 1 && threads[0].place == MI_REGEX_ANYWHERE && mi_regex_cache(search)->are_starts_rare);
    return mi_regex_state(search, &step) | (stops ? MI_REGEX_STOP : 0);
}

/* Where the transition is kept. It is MI_REGEX_UNSET until it has been made. */
static inline uint32_t *mi_regex_transition_place(const mi_RegexSearch *search, uint32_t state, uint32_t code) {
    mi_RegexIndex *index = &mi_regex_cache(search)->index;
    mi_RegexTransition *recent;
    if (code < 0x80 || code == MI_CODE_END) return mi_regex_words(search) + state + (code < 0x80 ? code : 0x80);
    recent = &index->recent[(state + code) % MI_LENGTH_OF(index->recent)];
    if (recent->state != state || recent->code != code) recent->next = MI_REGEX_UNSET;
    recent->state = state;
    recent->code = code;
    return &recent->next;
}

static inline uint32_t mi_regex_transition(const mi_RegexSearch *search, uint32_t state, uint32_t code) {
    uint32_t next = *mi_regex_transition_place(search, state, code);
    if (MI_UNLIKELY(next == MI_REGEX_UNSET)) {
        const uint32_t resets = mi_regex_cache(search)->resets;
        next = mi_regex_new_transition(search, state, code);
        if (mi_regex_cache(search)->resets == resets) *mi_regex_transition_place(search, state, code) = next;
    }
    return next;
}

static inline bool mi_regex_is_dead(const mi_RegexSearch *search, uint32_t state) {
    return mi_regex_words(search)[state - MI_STATE_COUNT] == 0;
}

/* The next offset at which a match may start, or the size. */
static inline size_t mi_regex_skip(const mi_RegexSearch *search, size_t offset) {
    const mi_RegexCache *cache = mi_regex_cache(search);
    const char *bytes = search->text.bytes;
    const size_t size = search->text.size;
    if (search->program->prefix_size > 0) {
        const int64_t found = mi_string_find(search->text, mi_regex_prefix(search), (int64_t)offset);
        return found < 0 ? size : (size_t)found;
    }
    if (cache->are_starts_rare) offset = mi_skip_outside(bytes, size, offset, cache->lowest, cache->highest);
    while (offset < size && !cache->can_start[(uint8_t)bytes[offset]]) offset++;
    return offset;
}

/* The checkpoint `count` after the one that `offset` has reached, or the size if there is none. */
static inline size_t mi_regex_checkpoint(const mi_RegexSearch *search, size_t offset, size_t count) {
    const size_t checkpoint = (offset / MI_CHECKPOINT_GAP + count) * MI_CHECKPOINT_GAP;
    return search->visits != NULL && checkpoint < search->text.size ? checkpoint : search->text.size;
}

static inline bool mi_regex_is_hopeless(const mi_RegexSearch *search, size_t offset, uint32_t state) {
    const mi_RegexVisit visit = {state, mi_regex_cache(search)->resets, 0};
    return mi_regex_revisits(search->visits, search->text.size, offset, visit);
}

/* The end of the leftmost match from `offset` on, or -1. With `is_hasty`, the end of any match will do. */
static inline int64_t mi_regex_find_end(const mi_RegexSearch *search, size_t offset, bool is_hasty) {
    const unsigned char *bytes = (const unsigned char *)search->text.bytes;
    const size_t size = search->text.size;
    const uint32_t leaving = MI_REGEX_STOP | is_hasty;
    uint32_t state = mi_regex_start(search, offset), next = 0;
    size_t limit = mi_regex_checkpoint(search, offset, 2);
    for (int64_t end = -1;;) {
        const uint32_t *words = mi_regex_words(search);
        for (; offset < limit && bytes[offset] < 0x80; offset++, state = next) {
            next = (words + bytes[offset])[state];
            if (next & leaving) break;
            if (next % 2 == 1) end = (int64_t)offset;
        }
        if (offset >= limit && offset < size) {
            const bool may_overrun = end >= 0 || search->mode == MI_REGEX_ANCHORED;
            if (may_overrun && mi_regex_is_hopeless(search, offset, state)) return end;
            limit = mi_regex_checkpoint(search, offset, 1);
            continue;
        }
        if (offset == size || bytes[offset] >= 0x80 || next == MI_REGEX_UNSET) {
            next = mi_regex_transition(search, state, mi_regex_code_after(search->text, offset));
        }
        state = next & ~MI_REGEX_STOP;
        if (state % 2 == 1) end = (int64_t)offset;
        if (mi_regex_is_dead(search, state) || (is_hasty && end >= 0)) return end;
        offset += mi_utf8_size(search->text.bytes[offset]);
        if (next & MI_REGEX_STOP) {
            offset = mi_regex_skip(search, offset);
            state = mi_regex_start(search, offset);
            limit = mi_regex_checkpoint(search, offset, 2);
        }
    }
}

/* The start, from `least` on, of the longest match that ends at `offset`. */
static int64_t mi_regex_find_start(const mi_RegexSearch *search, size_t least, size_t offset) {
    const unsigned char *bytes = (const unsigned char *)search->text.bytes;
    uint32_t state = mi_regex_start(search, offset), next;
    for (size_t start = offset;; offset = mi_utf8_previous(search->text.bytes, offset)) {
        const uint32_t *words = mi_regex_words(search);
        for (; offset > least && bytes[offset - 1] < 0x80; offset--, state = next) {
            next = (words + bytes[offset - 1])[state];
            if (next & MI_REGEX_STOP) break;
            if (next % 2 == 1) start = offset;
        }
        state = mi_regex_transition(search, state, mi_regex_code_before(search->text, offset)) & ~MI_REGEX_STOP;
        if (state % 2 == 1) start = offset;
        if (offset == least || mi_regex_is_dead(search, state)) return (int64_t)start;
    }
}

/* Whether a match may start with, or just before, an ASCII character. A very large program is not asked. */
static bool mi_regex_may_start(const mi_RegexSearch *search, uint32_t code) {
    if (search->program->instruction_count > 2000) return true;
    for (int context = 0; context <= (search->program->has_assertions ? MI_BY_WORD : MI_BY_OTHER); context++) {
        mi_RegexStep step = mi_regex_first_step(search, MI_REGEX_HERE, (mi_RegexContext)context);
        step.code = code;
        mi_regex_step(search, &step);
        if (step.count > 0 || step.has_match) return true;
    }
    return false;
}

/* Spaces and small letters are taken to be common. */
static void mi_regex_plan_skipping(const mi_RegexSearch *search) {
    mi_RegexCache *cache = mi_regex_cache(search);
    unsigned common = 0;
    cache->are_starts_rare = true;
    if (search->program->prefix_size > 0) return;
    cache->lowest = 0x7F;
    for (uint8_t code = 0; code < 0x80; code++) {
        cache->can_start[code + 0x80] = true;
        if (!mi_regex_may_start(search, code)) continue;
        cache->can_start[code] = true;
        if (code < cache->lowest) cache->lowest = code;
        cache->highest = code;
        common += code == ' ' || (code >= 'a' && code <= 'z');
    }
    cache->are_starts_rare = common <= 2;
}

static void mi_regex_plan_chain(const mi_RegexSearch *search) {
    mi_RegexCache *cache = mi_regex_cache(search);
    uint32_t length = 0;
    for (const mi_RegexInstruction *next = search->instructions + MI_REGEX_HERE; next->kind != MI_REGEX_MATCH; next++) {
        if (next->kind == MI_REGEX_SAVE) continue;
        if (length == 32 || (next->kind != MI_REGEX_CHARACTER && next->kind != MI_REGEX_SET)) return;
        if (next->kind == MI_REGEX_CHARACTER && next->a < 0x80) cache->links[next->a] |= UINT32_C(1) << length;
        for (uint32_t i = 0; next->kind == MI_REGEX_SET && i < next->b; i += 2) {
            const uint32_t *range = search->edges + next->a + i;
            for (uint32_t code = range[0]; code < 0x80 && (i + 1 == next->b || code < range[1]); code++) {
                cache->links[code] |= UINT32_C(1) << length;
            }
        }
        length++;
    }
    cache->chain_length = length;
}

/* Whether a chain matches ASCII text at `offset`. Unlike a DFA's, these steps do not wait for each other. */
static inline bool mi_regex_has_chain_at(const mi_RegexSearch *search, size_t offset) {
    const mi_RegexCache *cache = mi_regex_cache(search);
    if (cache->chain_length == 0 || search->text.size - offset < cache->chain_length) return false;
    for (uint32_t i = 0; i < cache->chain_length; i++) {
        const uint8_t byte = (uint8_t)search->text.bytes[offset + i];
        if (byte >= 0x80 || (cache->links[byte] >> i & 1) == 0) return false;
    }
    return true;
}

/* needs <string.h> */
static MI_NOINLINE void mi_regex_make_cache(const mi_RegexSearch *search) {
    const size_t each = 3 * sizeof(mi_RegexThread) + sizeof(uint32_t);
    const size_t size = sizeof(mi_RegexCache) + search->program->instruction_count * each;
    memset(mi_string_new(search->cache, size, true), 0, size);
    mi_regex_cache(search)->first_state = (uint32_t)(size / sizeof(uint32_t));
    mi_regex_plan_skipping(search);
    if (!search->program->is_literal) mi_regex_plan_chain(search);
}

/* `cache` is empty at first, and nothing else holds it. */
static inline void mi_regex_begin(mi_RegexSearch *search, mi_String program, mi_String *cache, mi_String text) {
    search->program = (const mi_RegexProgram *)mi_blob_data(program);
    search->instructions = (const mi_RegexInstruction *)(search->program + 1);
    search->edges = (const uint32_t *)(search->instructions + search->program->instruction_count);
    search->cache = cache;
    search->visits = NULL;
    search->text = mi_string_literal(text.bytes, text.size, false);
    search->mode = MI_REGEX_FLOATING;
    if (MI_UNLIKELY(cache->size == 0)) mi_regex_make_cache(search);
}

static bool mi_regex_matches(mi_String program, mi_String *cache, mi_String text) {
    mi_RegexSearch search;
    mi_regex_begin(&search, program, cache, text);
    return mi_regex_find_end(&search, 0, true) >= 0;
}

/* Finds the first match from `offset` on. What lies before that still counts for anchors. `visits` is empty at first,
   and serves one series of searches through one text, each from the end of the last match or later. */
static bool mi_regex_find(mi_String program, mi_String *cache, mi_String *visits, mi_String text, int64_t offset,
                          int64_t *start, int64_t *end) {
    mi_RegexSearch search;
    mi_regex_begin(&search, program, cache, text);
    if (offset > 0) search.visits = visits;
    if (search.program->is_literal) {
        *start = mi_string_find(text, mi_regex_prefix(&search), offset);
        *end = *start + search.program->prefix_size;
        return *start >= 0;
    }
    if (search.program->entry[MI_REGEX_FLOATING] == MI_REGEX_ANYWHERE) {
        offset = (int64_t)mi_regex_skip(&search, (size_t)offset);
    }
    /* The first place where a match may start often has one, and then its start need not be sought. */
    search.mode = MI_REGEX_ANCHORED;
    *start = offset;
    *end = offset + mi_regex_cache(&search)->chain_length;
    if (mi_regex_has_chain_at(&search, (size_t)offset)) return true;
    if ((*end = mi_regex_find_end(&search, (size_t)offset, false)) >= 0) return true;
    search.mode = MI_REGEX_FLOATING;
    if ((*end = mi_regex_find_end(&search, (size_t)offset, false)) < 0) return false;
    search.mode = MI_REGEX_BACKWARDS;
    *start = mi_regex_find_start(&search, (size_t)offset, (size_t)*end);
    return true;
}

/* Narrows the bounds of a match to those of one of its groups, unless that took no part. */
static bool mi_regex_find_group(mi_String program, mi_String *cache, mi_String text, int64_t group, int64_t *start,
                                int64_t *end) {
    mi_RegexSearch search;
    mi_RegexStep step;
    mi_regex_begin(&search, program, cache, text);
    step = mi_regex_first_step(&search, MI_REGEX_HERE, MI_BY_OTHER);
    step.group = (uint32_t)group;
    step.code = mi_regex_code_before(text, (size_t)*start);
    for (step.offset = (uint32_t)*start;; step.offset += (uint32_t)mi_utf8_size(text.bytes[step.offset])) {
        step.behind = mi_regex_context(&search, step.code);
        step.code = mi_regex_code_after(text, step.offset);
        mi_regex_step(&search, &step);
        if (step.offset == *end) break;
    }
    *start = step.match.saved[0];
    *end = step.match.saved[1];
    return step.match.saved[1] != MI_REGEX_UNSET;
}
