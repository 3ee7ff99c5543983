/* Parses a regular expression into a tree. mic includes this file too, to check literals. */

/* Regular expressions keep their arrays in strings, which grow and free themselves. These are never seen as text. */
static inline void *mi_blob_data(mi_String blob) { return (void *)(uintptr_t)blob.bytes; }

static void mi_blob_add(mi_String *blob, const void *item, size_t size) {
    mi_string_append(blob, mi_string_literal((const char *)item, size, true));
}

enum { MI_REGEX_IGNORE_CASE = 1, MI_REGEX_MULTILINE = 2, MI_REGEX_DOT_ALL = 4 };

enum { MI_AT_TEXT_START, MI_AT_TEXT_END, MI_AT_LINE_START, MI_AT_LINE_END, MI_AT_WORD_EDGE, MI_AT_NO_WORD_EDGE };

/* The kinds of node and of instruction, with the meaning of their operands `a` and `b`. */
typedef enum mi_RegexKind {
    MI_REGEX_CHARACTER, /* Its code. */
    MI_REGEX_SET,       /* Where its edges start, and their count. */
    MI_REGEX_ASSERT,    /* What must hold. */
    /* Nodes only. */
    MI_REGEX_SEQUENCE,
    MI_REGEX_CHOICE,
    MI_REGEX_GROUP,  /* Its number. */
    MI_REGEX_GREEDY, /* The least and the most repeats. */
    MI_REGEX_LAZY,
    /* Instructions only. */
    MI_REGEX_ANY,
    MI_REGEX_SPLIT, /* Goes on at `a`, and with less priority at `b`. */
    MI_REGEX_JUMP,  /* Goes on at `a`. */
    MI_REGEX_SAVE,  /* Notes the start of group `a`, or its end if `b` is 1. */
    MI_REGEX_MATCH
} mi_RegexKind;

/* Node 0 stands for none. Index 0 of each pair leads forwards, and index 1 backwards. */
typedef struct mi_RegexNode {
    mi_RegexKind kind;
    uint32_t a, b, child[2], sibling[2];
} mi_RegexNode;

#define MI_REGEX_UNBOUNDED UINT32_MAX

#define MI_REGEX_SIZE_LIMIT UINT32_C(500000)

#define MI_REGEX_DEPTH_LIMIT 250

#define MI_CODE_END UINT32_C(0x110000)

typedef struct mi_RegexParser {
    mi_String pattern;
    size_t offset;
    unsigned flags, depth;
    uint32_t groups;
    mi_String nodes, edges;
    mi_String ranges; /* Of the set in the making: pairs of a first code and the one after the last. */
    mi_String names;  /* For each group, a comma and its name, if any. */
    const char *error;
    bool is_too_large;
} mi_RegexParser;

/* Skips to the end of the pattern, which ends every loop of the parser. */
static uint32_t mi_regex_fail(mi_RegexParser *parser, const char *error) {
    if (!parser->error) parser->error = error;
    parser->offset = parser->pattern.size;
    return 0;
}

static void mi_regex_fail_size(mi_RegexParser *parser) {
    parser->is_too_large |= !parser->error;
    mi_regex_fail(parser, "the pattern is too large");
}

static bool mi_regex_at_end(const mi_RegexParser *parser) { return parser->offset == parser->pattern.size; }

/* The byte `ahead` places on, or NUL past the end. */
static uint8_t mi_regex_peek(const mi_RegexParser *parser, size_t ahead) {
    return parser->offset + ahead < parser->pattern.size ? (uint8_t)parser->pattern.bytes[parser->offset + ahead] : 0;
}

static bool mi_regex_accept(mi_RegexParser *parser, const char *text) {
    size_t size = 0;
    for (; text[size] != '\0'; size++) {
        if (mi_regex_peek(parser, size) != (uint8_t)text[size]) return false;
    }
    parser->offset += size;
    return true;
}

/* The pattern must not be at its end. */
static uint32_t mi_regex_take(mi_RegexParser *parser) {
    const char *bytes = parser->pattern.bytes + parser->offset;
    parser->offset += mi_utf8_size(*bytes);
    return mi_utf8_decode(bytes);
}

/* Valid until the next node is made. */
static mi_RegexNode *mi_regex_node(const mi_RegexParser *parser, uint32_t node) {
    return (mi_RegexNode *)mi_blob_data(parser->nodes) + node;
}

static uint32_t mi_regex_new_node(mi_RegexParser *parser, mi_RegexKind kind, uint32_t a, uint32_t b) {
    const mi_RegexNode node = {kind, a, b, {0, 0}, {0, 0}};
    if (parser->nodes.size / sizeof node > MI_REGEX_SIZE_LIMIT) mi_regex_fail_size(parser);
    mi_blob_add(&parser->nodes, &node, sizeof node);
    return (uint32_t)(parser->nodes.size / sizeof node - 1);
}

static uint32_t mi_regex_adopt(mi_RegexParser *parser, uint32_t parent, uint32_t child) {
    uint32_t *children = mi_regex_node(parser, parent)->child;
    if (parser->error) return parent;
    mi_regex_node(parser, child)->sibling[1] = children[1];
    *(children[1] == 0 ? children : mi_regex_node(parser, children[1])->sibling) = child;
    children[1] = child;
    return parent;
}

static void mi_regex_add_range(mi_RegexParser *parser, uint32_t first, uint32_t end) {
    const uint32_t range[2] = {first, end};
    if (parser->ranges.size + parser->edges.size > 16 * MI_REGEX_SIZE_LIMIT) {
        mi_regex_fail_size(parser);
    } else if (first < end) {
        mi_blob_add(&parser->ranges, range, sizeof range);
    }
}

static void mi_regex_add_edges(mi_RegexParser *parser, const uint32_t *edges, size_t count, bool is_negated) {
    for (size_t i = !is_negated; i <= count; i += 2) {
        mi_regex_add_range(parser, i == 0 ? 0 : edges[i - 1], i == count ? MI_CODE_END : edges[i]);
    }
}

static int mi_regex_compare_ranges(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* needs <stdlib.h> */
#define mi_regex_sort_ranges(edges, count) qsort(edges, count, 2 * sizeof(uint32_t), mi_regex_compare_ranges)

/* Sorts and joins the ranges, which makes them a list of edges, and gives its length. */
static size_t mi_regex_join_ranges(mi_RegexParser *parser) {
    const size_t count = parser->ranges.size / sizeof(uint32_t);
    uint32_t *edges = (uint32_t *)mi_blob_data(parser->ranges);
    size_t kept = 0, sorted = 2;
    while (sorted < count && edges[sorted - 2] <= edges[sorted]) sorted += 2;
    if (sorted < count) mi_regex_sort_ranges(edges, count / 2);
    for (size_t i = 0; i < count; i += 2) {
        if (kept == 0 || edges[i] > edges[kept - 1]) {
            edges[kept++] = edges[i];
            edges[kept++] = edges[i + 1];
        } else if (edges[i + 1] > edges[kept - 1]) {
            edges[kept - 1] = edges[i + 1];
        }
    }
    parser->ranges.size = (uint32_t)(kept * sizeof *edges);
    return kept;
}

/* Adds what each member folds to, or else whatever folds to a member. */
static void mi_regex_add_folds(mi_RegexParser *parser, bool backwards) {
    const size_t count = mi_regex_join_ranges(parser);
    for (size_t i = 0; i < MI_LENGTH_OF(mi_unicode_folded); i++) {
        const mi_CaseRun run = mi_unicode_folded[i];
        for (uint32_t code = run.first; code <= run.first + run.span; code += run.stride) {
            const uint32_t folded = code + (uint32_t)run.delta, added = backwards ? code : folded;
            if (mi_edges_hold((const uint32_t *)mi_blob_data(parser->ranges), count, backwards ? folded : code)) {
                mi_regex_add_range(parser, added, added + 1);
            }
        }
    }
}

/* Makes a node of the ranges that were added. */
static uint32_t mi_regex_finish_set(mi_RegexParser *parser, bool is_negated) {
    const uint32_t zero = 0, start = (uint32_t)(parser->edges.size / sizeof zero);
    const uint32_t *edges;
    size_t count;
    if (parser->flags & MI_REGEX_IGNORE_CASE) {
        mi_regex_add_folds(parser, false);
        mi_regex_add_folds(parser, true);
    }
    count = mi_regex_join_ranges(parser);
    edges = (const uint32_t *)mi_blob_data(parser->ranges);
    parser->ranges.size = 0;
    if (!is_negated && count == 2 && edges[1] == edges[0] + 1) {
        return mi_regex_new_node(parser, MI_REGEX_CHARACTER, edges[0], 0);
    }
    /* One more edge turns the inside out. */
    if (is_negated) mi_blob_add(&parser->edges, &zero, sizeof zero);
    mi_blob_add(&parser->edges, edges, count * sizeof *edges);
    return mi_regex_new_node(parser, MI_REGEX_SET, start, (uint32_t)count + is_negated);
}

/* Adds \d, \s, \w or their opposites, if one comes next. */
static bool mi_regex_class_escape(mi_RegexParser *parser) {
    const uint8_t letter = (uint8_t)(mi_regex_peek(parser, 1) | 0x20);
    const bool is_negated = letter != mi_regex_peek(parser, 1);
    if (mi_regex_peek(parser, 0) != '\\' || (letter != 'd' && letter != 's' && letter != 'w')) return false;
    parser->offset += 2;
    if (letter == 'd') mi_regex_add_edges(parser, mi_unicode_digit, MI_LENGTH_OF(mi_unicode_digit), is_negated);
    if (letter == 's') mi_regex_add_edges(parser, mi_unicode_space, MI_LENGTH_OF(mi_unicode_space), is_negated);
    if (letter == 'w') mi_regex_add_edges(parser, mi_unicode_word, MI_LENGTH_OF(mi_unicode_word), is_negated);
    return true;
}

typedef struct mi_NamedClass {
    const char *name;
    uint32_t count, edges[8];
} mi_NamedClass;

static const mi_NamedClass mi_named_classes[] = {
    {"alnum:]", 6, {'0', '9' + 1, 'A', 'Z' + 1, 'a', 'z' + 1}},
    {"alpha:]", 4, {'A', 'Z' + 1, 'a', 'z' + 1}},
    {"ascii:]", 2, {0, 0x80}},
    {"blank:]", 4, {'\t', '\t' + 1, ' ', ' ' + 1}},
    {"cntrl:]", 4, {0, ' ', 0x7F, 0x80}},
    {"digit:]", 2, {'0', '9' + 1}},
    {"graph:]", 2, {'!', 0x7F}},
    {"lower:]", 2, {'a', 'z' + 1}},
    {"print:]", 2, {' ', 0x7F}},
    {"punct:]", 8, {'!', '0', ':', 'A', '[', 'a', '{', 0x7F}},
    {"space:]", 4, {'\t', '\r' + 1, ' ', ' ' + 1}},
    {"upper:]", 2, {'A', 'Z' + 1}},
    {"word:]", 8, {'0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}},
    {"xdigit:]", 6, {'0', '9' + 1, 'A', 'F' + 1, 'a', 'f' + 1}},
};

/* Adds [:alpha:] or its kin, if one comes next. */
static bool mi_regex_named_class(mi_RegexParser *parser) {
    const size_t start = parser->offset;
    bool is_negated;
    if (!mi_regex_accept(parser, "[:")) return false;
    is_negated = mi_regex_accept(parser, "^");
    for (size_t i = 0; i < MI_LENGTH_OF(mi_named_classes); i++) {
        if (!mi_regex_accept(parser, mi_named_classes[i].name)) continue;
        mi_regex_add_edges(parser, mi_named_classes[i].edges, mi_named_classes[i].count, is_negated);
        return true;
    }
    parser->offset = start;
    return false;
}

/* `count` hexadecimal digits, or any number of them in braces. */
static uint32_t mi_regex_hexadecimal(mi_RegexParser *parser, size_t count) {
    const bool has_braces = mi_regex_accept(parser, "{");
    uint32_t code = 0;
    size_t digits = 0;
    for (; (has_braces || digits < count) && mi_digit_value(mi_regex_peek(parser, 0)) < 16; digits++) {
        if (code < MI_CODE_END) code = code * 16 + (uint32_t)mi_digit_value(mi_regex_peek(parser, 0));
        parser->offset++;
    }
    if (has_braces ? digits == 0 || !mi_regex_accept(parser, "}") : digits < count) {
        return mi_regex_fail(parser, "a hexadecimal escape is incomplete");
    }
    if (code >= MI_CODE_END || (code >= 0xD800 && code <= 0xDFFF)) {
        return mi_regex_fail(parser, "a hexadecimal escape names no character");
    }
    return code;
}

/* One character, perhaps escaped. */
static uint32_t mi_regex_character(mi_RegexParser *parser) {
    uint32_t code = mi_regex_take(parser);
    if (code != '\\') return code;
    if (mi_regex_at_end(parser)) return mi_regex_fail(parser, "the pattern ends with a backslash");
    switch (code = mi_regex_take(parser)) {
        case 'f': return '\f';
        case 'n': return '\n';
        case 'r': return '\r';
        case 't': return '\t';
        case 'v': return '\v';
        case 'x': return mi_regex_hexadecimal(parser, 2);
        case 'u': return mi_regex_hexadecimal(parser, 4);
        default: break;
    }
    if (code >= '0' && code <= '9') return mi_regex_fail(parser, "backreferences are not supported");
    return code < 0x80 && mi_digit_value((uint8_t)code) >= 36 ? code : mi_regex_fail(parser, "an escape is unknown");
}

/* What follows a `[`. A `]` that comes first is a member. */
static uint32_t mi_regex_brackets(mi_RegexParser *parser) {
    const bool is_negated = mi_regex_accept(parser, "^");
    do {
        uint32_t first, last;
        if (mi_regex_at_end(parser)) return mi_regex_fail(parser, "a '[' is not closed");
        if (mi_regex_class_escape(parser) || mi_regex_named_class(parser)) continue;
        first = last = mi_regex_character(parser);
        if (mi_regex_peek(parser, 1) != ']' && mi_regex_accept(parser, "-") && !mi_regex_at_end(parser)) {
            last = mi_regex_character(parser);
        }
        if (last < first) return mi_regex_fail(parser, "a range of characters is reversed");
        mi_regex_add_range(parser, first, last + 1);
    } while (!mi_regex_accept(parser, "]"));
    return mi_regex_finish_set(parser, is_negated);
}

/* Takes flags such as `im-s`, as far as they go. */
static void mi_regex_flags(mi_RegexParser *parser) {
    for (bool is_on = true;; parser->offset++) {
        const uint8_t letter = mi_regex_peek(parser, 0);
        const unsigned flag = letter == 'i'   ? MI_REGEX_IGNORE_CASE
                              : letter == 'm' ? MI_REGEX_MULTILINE
                              : letter == 's' ? MI_REGEX_DOT_ALL
                                              : 0;
        if (letter == '-' && is_on) {
            is_on = false;
        } else if (flag == 0 && letter != 'u') {
            return;
        }
        parser->flags = is_on ? parser->flags | flag : parser->flags & ~flag;
    }
}

/* Takes `name>`, and adds the name to the list. */
static void mi_regex_group_name(mi_RegexParser *parser) {
    const size_t start = parser->offset;
    mi_String name, entry = mi_string_literal(",", 1, true);
    while (mi_digit_value(mi_regex_peek(parser, 0)) < 36 || mi_regex_peek(parser, 0) == '_') parser->offset++;
    name = mi_string_view(parser->pattern, start, parser->offset);
    if (name.size == 0 || mi_is_digit(name.bytes[0]) || !mi_regex_accept(parser, ">")) {
        mi_regex_fail(parser, "a group has a faulty name");
    }
    mi_string_append(&entry, name);
    mi_string_append_code(&entry, ',');
    if (mi_string_find(parser->names, entry, 0) >= 0) mi_regex_fail(parser, "two groups have the same name");
    mi_string_dec_ref(entry);
    mi_string_append(&parser->names, name);
}

static uint32_t mi_regex_choice(mi_RegexParser *parser);

/* What follows a `(`. Flags alone, as in `(?i)`, give no node and last to the end of the enclosing group. */
static uint32_t mi_regex_group(mi_RegexParser *parser) {
    const unsigned outer_flags = parser->flags;
    uint32_t number = 0, body;
    if (mi_regex_accept(parser, "?=") || mi_regex_accept(parser, "?!") || mi_regex_accept(parser, "?<=") ||
        mi_regex_accept(parser, "?<!")) {
        return mi_regex_fail(parser, "lookaround is not supported");
    }
    if (mi_regex_peek(parser, 0) != '?' || mi_regex_accept(parser, "?<") || mi_regex_accept(parser, "?P<")) {
        number = ++parser->groups;
        mi_string_append_code(&parser->names, ',');
        if (parser->pattern.bytes[parser->offset - 1] == '<') mi_regex_group_name(parser);
    } else {
        const size_t start = ++parser->offset;
        mi_regex_flags(parser);
        if (parser->offset > start && mi_regex_accept(parser, ")")) return 0;
        if (!mi_regex_accept(parser, ":")) return mi_regex_fail(parser, "a flag or kind of group is unknown");
    }
    body = mi_regex_choice(parser);
    parser->flags = outer_flags;
    if (!mi_regex_accept(parser, ")")) return mi_regex_fail(parser, "a '(' is not closed");
    return number == 0 ? body : mi_regex_adopt(parser, mi_regex_new_node(parser, MI_REGEX_GROUP, number, 0), body);
}

/* Takes an anchor, and gives what it asserts, or -1. */
static int mi_regex_anchor(mi_RegexParser *parser) {
    const bool by_line = (parser->flags & MI_REGEX_MULTILINE) != 0;
    if (mi_regex_accept(parser, "^")) return by_line ? MI_AT_LINE_START : MI_AT_TEXT_START;
    if (mi_regex_accept(parser, "$")) return by_line ? MI_AT_LINE_END : MI_AT_TEXT_END;
    if (mi_regex_accept(parser, "\\A")) return MI_AT_TEXT_START;
    if (mi_regex_accept(parser, "\\z")) return MI_AT_TEXT_END;
    if (mi_regex_accept(parser, "\\b")) return MI_AT_WORD_EDGE;
    return mi_regex_accept(parser, "\\B") ? MI_AT_NO_WORD_EDGE : -1;
}

static bool mi_regex_at_repeat(const mi_RegexParser *parser) {
    const uint8_t next = mi_regex_peek(parser, 0);
    return next == '*' || next == '+' || next == '?' || next == '{';
}

static uint32_t mi_regex_atom(mi_RegexParser *parser) {
    const int anchor = mi_regex_anchor(parser);
    if (anchor >= 0) return mi_regex_new_node(parser, MI_REGEX_ASSERT, (uint32_t)anchor, 0);
    if (mi_regex_at_repeat(parser)) return mi_regex_fail(parser, "there is nothing to repeat");
    if (mi_regex_accept(parser, "(")) return mi_regex_group(parser);
    if (mi_regex_accept(parser, "[")) return mi_regex_brackets(parser);
    if (mi_regex_accept(parser, ".")) {
        if (!(parser->flags & MI_REGEX_DOT_ALL)) mi_regex_add_range(parser, '\n', '\n' + 1);
        return mi_regex_finish_set(parser, true);
    }
    if (!mi_regex_class_escape(parser)) {
        const uint32_t code = mi_regex_character(parser);
        mi_regex_add_range(parser, code, code + 1);
    }
    return mi_regex_finish_set(parser, false);
}

static uint32_t mi_regex_number(mi_RegexParser *parser) {
    uint32_t number = 0;
    if (!mi_is_digit(mi_regex_peek(parser, 0))) return mi_regex_fail(parser, "a '{' lacks its count");
    for (; mi_is_digit(mi_regex_peek(parser, 0)); parser->offset++) {
        if (number <= MI_REGEX_SIZE_LIMIT) number = number * 10 + (uint32_t)(mi_regex_peek(parser, 0) - '0');
    }
    return number;
}

/* Takes a repeat, and applies it to `body`. */
static uint32_t mi_regex_repeat(mi_RegexParser *parser, uint32_t body) {
    const uint32_t sign = mi_regex_take(parser);
    uint32_t least = sign == '+', most = sign == '?' ? 1 : MI_REGEX_UNBOUNDED;
    mi_RegexKind kind;
    if (sign == '{') {
        least = most = mi_regex_number(parser);
        if (mi_regex_accept(parser, ",")) {
            most = mi_is_digit(mi_regex_peek(parser, 0)) ? mi_regex_number(parser) : MI_REGEX_UNBOUNDED;
        }
        if (!mi_regex_accept(parser, "}")) return mi_regex_fail(parser, "a '{' is not closed");
        if (most < least) return mi_regex_fail(parser, "the counts of a repeat are reversed");
    }
    kind = mi_regex_accept(parser, "?") ? MI_REGEX_LAZY : MI_REGEX_GREEDY;
    return mi_regex_adopt(parser, mi_regex_new_node(parser, kind, least, most), body);
}

static uint32_t mi_regex_sequence(mi_RegexParser *parser) {
    const uint32_t sequence = mi_regex_new_node(parser, MI_REGEX_SEQUENCE, 0, 0);
    while (!mi_regex_at_end(parser) && mi_regex_peek(parser, 0) != '|' && mi_regex_peek(parser, 0) != ')') {
        uint32_t item = mi_regex_atom(parser);
        while (item != 0 && mi_regex_at_repeat(parser)) item = mi_regex_repeat(parser, item);
        if (item != 0) mi_regex_adopt(parser, sequence, item);
    }
    return sequence;
}

static uint32_t mi_regex_choice(mi_RegexParser *parser) {
    const uint32_t choice = mi_regex_new_node(parser, MI_REGEX_CHOICE, 0, 0);
    if (++parser->depth > MI_REGEX_DEPTH_LIMIT) mi_regex_fail_size(parser);
    do mi_regex_adopt(parser, choice, mi_regex_sequence(parser));
    while (mi_regex_accept(parser, "|"));
    parser->depth--;
    return choice;
}

/* Gives the root, unless it sets an error. The caller releases the parser's strings, but for the pattern. */
/* needs <string.h> */
static uint32_t mi_regex_parse(mi_RegexParser *parser, mi_String pattern, mi_String flags) {
    uint32_t root;
    memset(parser, 0, sizeof *parser);
    mi_regex_new_node(parser, MI_REGEX_SEQUENCE, 0, 0);
    parser->pattern = flags;
    mi_regex_flags(parser);
    if (!mi_regex_at_end(parser)) return mi_regex_fail(parser, "only the flags i, m, s and u are supported");
    parser->pattern = pattern;
    parser->offset = 0;
    root = mi_regex_choice(parser);
    return mi_regex_at_end(parser) ? root : mi_regex_fail(parser, "a ')' closes no group");
}
