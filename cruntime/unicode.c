/* Properties of characters, white space and case mapping, over the tables of unicode_tables.c. */

#define MI_LENGTH_OF(array) (sizeof(array) / sizeof(array)[0])

/* A set of characters is a sorted list of edges: it holds those from the first up to the second, and so on. */
static bool mi_edges_hold(const uint32_t *edges, size_t count, uint32_t code) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (edges[middle] <= code) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low % 2 == 1;
}

#define MI_UNICODE_HAS(edges, code) mi_edges_hold(edges, MI_LENGTH_OF(edges), code)

static inline bool mi_is_space_at(const char *bytes) {
    if ((unsigned char)*bytes < 0x80) return *bytes == ' ' || (*bytes >= '\t' && *bytes <= '\r');
    return MI_UNICODE_HAS(mi_unicode_space, mi_utf8_decode(bytes));
}

/* The end of the run from `start` of white space, or of anything else. */
static inline int64_t mi_string_skip(mi_String text, int64_t start, bool spaces) {
    while (start < text.size && mi_is_space_at(text.bytes + start) == spaces) start = mi_string_next(text, start);
    return start;
}

static int64_t mi_string_trimmed_end(mi_String text) {
    size_t end = text.size;
    while (end > 0 && mi_is_space_at(text.bytes + mi_utf8_previous(text.bytes, end))) {
        end = mi_utf8_previous(text.bytes, end);
    }
    return (int64_t)end;
}

static uint32_t mi_map_case(const mi_CaseRun *runs, size_t count, uint32_t code) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        const mi_CaseRun run = runs[middle];
        if (code < run.first) {
            count = middle;
        } else if (code - run.first > run.span) {
            low = middle + 1;
        } else {
            return (code - run.first) % run.stride == 0 ? code + (uint32_t)run.delta : code;
        }
    }
    return code;
}

/* A copy in which the 26 letters from `first` have the other case. */
static mi_String mi_ascii_recased(mi_String text, char first) {
    mi_String recased;
    char *to = mi_string_new(&recased, text.size, mi_string_is_ascii(text));
    for (size_t i = 0; i < text.size; i++) {
        to[i] = (char)(text.bytes[i] ^ ((unsigned char)(text.bytes[i] - first) < 26 ? 0x20 : 0));
    }
    return recased;
}

static mi_String mi_ascii_upper(mi_String text) { return mi_ascii_recased(text, 'a'); }

static void mi_append_upper(mi_String *text, uint32_t code) {
    for (size_t i = 0; i < MI_LENGTH_OF(mi_unicode_long_upper) && mi_unicode_long_upper[i][0] <= code; i++) {
        const uint16_t *row = mi_unicode_long_upper[i];
        if (row[0] != code) continue;
        for (size_t j = 1; j < 4 && row[j] != 0; j++) mi_string_append_code(text, row[j]);
        return;
    }
    mi_string_append_code(text, mi_map_case(mi_unicode_upper, MI_LENGTH_OF(mi_unicode_upper), code));
}

static mi_String mi_string_upper(mi_String text) {
    mi_String upper = mi_string_empty();
    if (mi_ascii_prefix(text.bytes, text.size) == text.size) return mi_ascii_upper(text);
    for (size_t offset = 0; offset < text.size; offset += mi_utf8_size(text.bytes[offset])) {
        mi_append_upper(&upper, mi_utf8_decode(text.bytes + offset));
    }
    return upper;
}

/* Whether the nearest character before or after the one at `offset`, ignoring accents and the like, has a case. */
static bool mi_has_cased_neighbour(mi_String text, size_t offset, bool after) {
    for (;;) {
        uint32_t code;
        if (!after && offset == 0) return false;
        offset = after ? offset + mi_utf8_size(text.bytes[offset]) : mi_utf8_previous(text.bytes, offset);
        if (offset == text.size) return false;
        code = mi_utf8_decode(text.bytes + offset);
        if (!MI_UNICODE_HAS(mi_unicode_case_ignorable, code)) return MI_UNICODE_HAS(mi_unicode_cased, code);
    }
}

static mi_String mi_string_lower(mi_String text) {
    const uint32_t dotted_i = 0x130, dot_above = 0x307, sigma = 0x3A3, final_sigma = 0x3C2;
    mi_String lower = mi_string_empty();
    if (mi_ascii_prefix(text.bytes, text.size) == text.size) return mi_ascii_recased(text, 'A');
    for (size_t offset = 0; offset < text.size; offset += mi_utf8_size(text.bytes[offset])) {
        const uint32_t code = mi_utf8_decode(text.bytes + offset);
        if (code == sigma && mi_has_cased_neighbour(text, offset, false) &&
            !mi_has_cased_neighbour(text, offset, true)) {
            mi_string_append_code(&lower, final_sigma);
        } else {
            mi_string_append_code(&lower, mi_map_case(mi_unicode_lower, MI_LENGTH_OF(mi_unicode_lower), code));
        }
        if (code == dotted_i) mi_string_append_code(&lower, dot_above);
    }
    return lower;
}
