/* Strings: their representation, ownership, construction and indexing. */

/* A view of UTF-8 bytes, without a terminator. All zero bits is the empty string. */
typedef struct mi_String {
    const char *bytes;
    uint32_t size;
    /* Bit 0: may not be ASCII. The rest: how far `bytes` lies after its block; 0 for a literal. */
    uint32_t owner;
} mi_String;

/* The head of a block of text, which follows it. */
typedef struct mi_StringBlock {
    mi_Count count;
    uint32_t size; /* Of the head and the room for text. */
} mi_StringBlock;

/* Ends a long block. It remembers the last view that was counted or indexed by code point, so that a loop over the
   indexes of text that is not ASCII takes linear time. */
typedef struct mi_StringCursor {
    uint32_t owner, size, length; /* Of the view. */
    uint32_t index, offset;
} mi_StringCursor;

#define MI_LONG_STRING 256

#define MI_STRING(text) {text, sizeof(text) - 1, 0}

#define MI_UTF8(text) {text, sizeof(text) - 1, 1}

#define MI_STRING_LIMIT (SIZE_MAX < UINT32_MAX ? SIZE_MAX / 2 : UINT32_C(0x7FFFFF00))

static inline mi_String mi_string_literal(const char *bytes, size_t size, bool is_ascii) {
    mi_String text;
    text.bytes = bytes;
    text.size = (uint32_t)size;
    text.owner = !is_ascii;
    return text;
}

static inline mi_String mi_string_empty(void) { return mi_string_literal("", 0, true); }

static inline bool mi_string_is_ascii(mi_String text) { return (text.owner & 1) == 0; }

static inline bool mi_string_has_block(mi_String text) { return text.owner > 1; }

static inline mi_StringBlock *mi_string_block(mi_String text) {
    return (mi_StringBlock *)((uintptr_t)text.bytes - (size_t)(text.owner >> 1));
}

static inline void mi_string_inc_ref(mi_String text) {
    if (mi_string_has_block(text) && mi_string_block(text)->count != 0) mi_string_block(text)->count++;
}

static inline size_t mi_string_footprint(size_t block_size) {
    return block_size + (block_size > MI_LONG_STRING ? sizeof(mi_StringCursor) : 0);
}

static MI_NOINLINE void mi_string_free(mi_StringBlock *block) { mi_free(block, mi_string_footprint(block->size)); }

static inline void mi_string_dec_ref(mi_String text) {
    if (mi_string_has_block(text)) {
        mi_StringBlock *block = mi_string_block(text);
        if (block->count == 1) {
            mi_string_free(block);
        } else if (block->count != 0) {
            block->count--;
        }
    }
}

static inline mi_String mi_string_share(mi_String text) {
    mi_string_inc_ref(text);
    return text;
}

static inline void mi_string_assign(mi_String *place, mi_String owned) {
    mi_string_dec_ref(*place);
    *place = owned;
}

/* Copies `size` bytes and gives the end of the copy. Unlike memcpy, it takes the null pointer of an empty string. */
/* needs <string.h> */
static inline char *mi_put_bytes(char *to, const char *bytes, size_t size) {
    if (size != 0) memcpy(to, bytes, size);
    return to + size;
}

static inline size_t mi_string_block_size(uint64_t capacity) {
    if (MI_UNLIKELY(capacity > MI_STRING_LIMIT)) mi_out_of_memory();
    return (sizeof(mi_StringBlock) + (size_t)capacity + 7) / 8 * 8;
}

static inline mi_StringCursor *mi_block_cursor(mi_StringBlock *block) {
    return (mi_StringCursor *)((uintptr_t)block + (size_t)block->size);
}

static inline void mi_block_forget(mi_StringBlock *block) {
    if (block->size > MI_LONG_STRING) mi_block_cursor(block)->owner = 0;
}

/* Makes `text` a new string of `size` bytes, and gives them for the caller to fill. */
static inline char *mi_string_new(mi_String *text, uint64_t size, bool is_ascii) {
    const size_t block_size = mi_string_block_size(size);
    mi_StringBlock *block = (mi_StringBlock *)mi_alloc(mi_string_footprint(block_size), "String");
    block->count = 1;
    block->size = (uint32_t)block_size;
    mi_block_forget(block);
    *text = mi_string_literal((char *)(block + 1), (size_t)size, is_ascii);
    text->owner |= (uint32_t)sizeof *block << 1;
    return (char *)(block + 1);
}

static mi_String mi_string_copy(const char *bytes, size_t size, bool is_ascii) {
    mi_String text;
    mi_put_bytes(mi_string_new(&text, size, is_ascii), bytes, size);
    return text;
}

/* How many bytes can be added in place. Whatever follows the text in a block that it alone holds is free. */
static inline size_t mi_string_room(mi_String text) {
    if (!mi_string_has_block(text) || mi_string_block(text)->count != 1) return 0;
    return mi_string_block(text)->size - (text.owner >> 1) - text.size;
}

/* Where added bytes go. The string must have room. */
static inline char *mi_string_end(mi_String text) { return (char *)((uintptr_t)text.bytes + (size_t)text.size); }

/* The same text with room for `extra` more bytes. Takes over `text`. Growth is geometric. */
static MI_NOINLINE mi_String mi_string_grown(mi_String text, uint64_t extra) {
    const uint64_t needed = text.size + extra, roomy = needed + text.size + 16;
    const uint64_t capacity = roomy <= MI_STRING_LIMIT ? roomy : needed > MI_STRING_LIMIT ? needed : MI_STRING_LIMIT;
    mi_String grown = text;
    if (text.owner >> 1 == sizeof(mi_StringBlock) && mi_string_block(text)->count == 1) {
        const size_t block_size = mi_string_block_size(capacity);
        mi_StringBlock *block = mi_string_block(text);
        block = (mi_StringBlock *)mi_realloc(block, mi_string_footprint(block->size), mi_string_footprint(block_size));
        block->size = (uint32_t)block_size;
        mi_block_forget(block);
        grown.bytes = (char *)(block + 1);
    } else {
        mi_put_bytes(mi_string_new(&grown, capacity, mi_string_is_ascii(text)), text.bytes, text.size);
        grown.size = text.size;
        mi_string_dec_ref(text);
    }
    return grown;
}

static MI_NOINLINE mi_String mi_string_grown_by(mi_String text, mi_String other) {
    /* `other` may be borrowed from `text` itself, whose block must then outlive the growth. */
    mi_string_inc_ref(other);
    text = mi_string_grown(text, other.size);
    mi_put_bytes(mi_string_end(text), other.bytes, other.size);
    mi_string_dec_ref(other);
    return text;
}

static inline void mi_string_append(mi_String *text, mi_String other) {
    if (other.size == 0) return;
    if (MI_UNLIKELY(other.size > mi_string_room(*text))) {
        *text = mi_string_grown_by(*text, other);
    } else if (other.size == 1) {
        *mi_string_end(*text) = other.bytes[0];
    } else {
        mi_put_bytes(mi_string_end(*text), other.bytes, other.size);
    }
    text->size += other.size;
    text->owner |= other.owner & 1;
    /* The cursor may be that of a longer view, now gone, whose bytes were just overwritten. */
    if (!mi_string_is_ascii(*text)) mi_block_forget(mi_string_block(*text));
}

static void mi_string_append_code(mi_String *text, uint32_t code) {
    char bytes[4];
    mi_string_append(text, mi_string_literal(bytes, mi_utf8_encode(code, bytes), code < 0x80));
}

static mi_String mi_string_from_code(int64_t code) {
    char bytes[4];
    return mi_string_copy(bytes, mi_utf8_encode((uint32_t)code, bytes), code < 0x80);
}

static mi_String mi_string_concat(mi_String a, mi_String b) {
    mi_String text;
    char *to;
    if (a.size == 0 || b.size == 0) return mi_string_share(a.size == 0 ? b : a);
    to = mi_string_new(&text, (uint64_t)a.size + b.size, mi_string_is_ascii(a) && mi_string_is_ascii(b));
    mi_put_bytes(mi_put_bytes(to, a.bytes, a.size), b.bytes, b.size);
    return text;
}

/* `count` is positive. */
static mi_String mi_string_repeat(mi_String text, int64_t count) {
    mi_String repeated;
    char *to = mi_string_new(&repeated, text.size * (uint64_t)count, mi_string_is_ascii(text));
    mi_put_bytes(to, text.bytes, text.size);
    for (size_t done = text.size; done < repeated.size; done *= 2) {
        mi_put_bytes(to + done, to, done < repeated.size - done ? done : repeated.size - done);
    }
    return repeated;
}

static mi_String mi_string_join(mi_String separator, const mi_String *parts, int64_t count) {
    mi_String text;
    uint64_t size = 0;
    bool is_ascii = mi_string_is_ascii(separator);
    char *to;
    if (count < 2) return count == 0 ? mi_string_empty() : mi_string_share(parts[0]);
    for (int64_t i = 0; i < count; i++) {
        size += (uint64_t)parts[i].size + separator.size;
        is_ascii &= mi_string_is_ascii(parts[i]);
    }
    to = mi_put_bytes(mi_string_new(&text, size - separator.size, is_ascii), parts[0].bytes, parts[0].size);
    for (int64_t i = 1; i < count; i++) {
        if (separator.size == 1) {
            *to++ = separator.bytes[0];
        } else {
            to = mi_put_bytes(to, separator.bytes, separator.size);
        }
        to = mi_put_bytes(to, parts[i].bytes, parts[i].size);
    }
    return text;
}

/* Whether bytes from outside the program are UTF-8. If so, `raw` becomes a proper string. */
static bool mi_string_validate(mi_String *raw) {
    const size_t ascii = mi_ascii_prefix(raw->bytes, raw->size), rest = raw->size - ascii;
    raw->owner = (raw->owner & ~UINT32_C(1)) | (rest != 0);
    return rest == 0 || mi_utf8_prefix(raw->bytes + ascii, rest) == rest;
}

/* A string of bytes from outside the program, with U+FFFD for each faulty sequence. Takes over `raw`. */
static mi_String mi_string_repaired(mi_String raw) {
    mi_String text = mi_string_empty();
    if (mi_string_validate(&raw)) return raw;
    for (size_t offset = 0; offset < raw.size;) {
        const size_t valid = mi_utf8_prefix(raw.bytes + offset, raw.size - offset);
        bool is_whole;
        mi_string_append(&text, mi_string_literal(raw.bytes + offset, valid, false));
        offset += valid;
        if (offset == raw.size) break;
        offset += mi_utf8_scan(raw.bytes + offset, raw.size - offset, &is_whole);
        mi_string_append_code(&text, 0xFFFD);
    }
    mi_string_dec_ref(raw);
    return text;
}

static bool mi_string_from_bytes(const uint8_t *bytes, int64_t count, mi_String *text) {
    mi_String raw = mi_string_copy((const char *)bytes, (size_t)count, false);
    const bool is_valid = mi_string_validate(&raw);
    mi_string_assign(text, raw);
    return is_valid;
}

static inline void mi_string_copy_bytes(mi_String text, uint8_t *bytes) {
    if (text.size != 0) mi_put_bytes((char *)bytes, text.bytes, text.size);
}

static inline int64_t mi_string_size(mi_String text) { return text.size; }

static inline uint8_t mi_string_byte(mi_String text, int64_t offset) { return (uint8_t)text.bytes[offset]; }

static inline int64_t mi_string_code(mi_String text, int64_t offset) { return mi_utf8_decode(text.bytes + offset); }

static size_t mi_utf8_length(mi_String text) {
    size_t count = 0;
    for (size_t offset = 0; offset < text.size; offset += 8) count += mi_utf8_starts(text.bytes, text.size, offset);
    return count;
}

/* Null for a short string or a literal. */
static inline mi_StringCursor *mi_string_cursor(mi_String text) {
    mi_StringCursor *cursor;
    if (text.size < MI_LONG_STRING || !mi_string_has_block(text)) return NULL;
    cursor = mi_block_cursor(mi_string_block(text));
    if (cursor->owner != text.owner || cursor->size != text.size) {
        cursor->owner = text.owner;
        cursor->size = text.size;
        cursor->length = cursor->index = cursor->offset = 0;
    }
    return cursor;
}

static int64_t mi_string_count_codes(mi_String text) {
    mi_StringCursor *cursor = mi_string_cursor(text);
    if (!cursor) return (int64_t)mi_utf8_length(text);
    if (cursor->length == 0) cursor->length = (uint32_t)mi_utf8_length(text);
    return cursor->length;
}

static inline int64_t mi_string_length(mi_String text) {
    return mi_string_is_ascii(text) ? (int64_t)text.size : mi_string_count_codes(text);
}

/* The offset `count` code points after `offset`, or one more than the size if there are too few. */
static size_t mi_string_advance(mi_String text, size_t offset, size_t count) {
    for (; count >= 8 && text.size - offset >= 8; offset += 8) count -= mi_utf8_starts(text.bytes, text.size, offset);
    for (; offset < text.size; offset++) {
        if (!mi_is_continuation(text.bytes[offset]) && count-- == 0) return offset;
    }
    return offset + (count != 0);
}

static int64_t mi_string_seek(mi_String text, size_t index) {
    mi_StringCursor *cursor = mi_string_cursor(text);
    size_t offset;
    if (!cursor || index < cursor->index / 2) {
        offset = mi_string_advance(text, 0, index);
    } else if (index >= cursor->index) {
        offset = mi_string_advance(text, cursor->offset, index - cursor->index);
    } else {
        offset = cursor->offset;
        for (size_t at = cursor->index; at > index; at--) offset = mi_utf8_previous(text.bytes, offset);
    }
    if (cursor && offset <= text.size) {
        cursor->index = (uint32_t)index;
        cursor->offset = (uint32_t)offset;
    }
    return (int64_t)offset;
}

/* The byte offset of code point `index`. It is the size if `index` is the length, and more for a bad index. */
static inline int64_t mi_string_offset(mi_String text, int64_t index) {
    if ((uint64_t)index > text.size) return (int64_t)text.size + 1;
    return mi_string_is_ascii(text) ? index : mi_string_seek(text, (size_t)index);
}

static inline int64_t mi_string_next(mi_String text, int64_t offset) {
    return offset + (mi_string_is_ascii(text) ? 1 : (int64_t)mi_utf8_size(text.bytes[offset]));
}

/* Borrows the part between two good byte offsets. */
static inline mi_String mi_string_view(mi_String text, size_t start, size_t end) {
    if (start == end) return mi_string_empty();
    text.bytes += start;
    text.size = (uint32_t)(end - start);
    if (mi_string_has_block(text)) text.owner += (uint32_t)start << 1;
    return text;
}

static inline mi_String mi_string_slice(mi_String text, int64_t start, int64_t end) {
    return mi_string_share(mi_string_view(text, (size_t)start, (size_t)end));
}

#define MI_ASCII_ROW(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7

#define MI_ASCII_BLOCK(n) MI_ASCII_ROW(n), MI_ASCII_ROW(n + 8), MI_ASCII_ROW(n + 16), MI_ASCII_ROW(n + 24)

static const char mi_ascii[128] = {MI_ASCII_BLOCK(0), MI_ASCII_BLOCK(32), MI_ASCII_BLOCK(64), MI_ASCII_BLOCK(96)};

/* The character at a byte offset. An ASCII one is a literal, which needs no counting. */
static inline mi_String mi_string_character(mi_String text, int64_t offset) {
    const unsigned char lead = (unsigned char)text.bytes[offset];
    if (MI_LIKELY(lead < 0x80)) return mi_string_literal(mi_ascii + lead, 1, true);
    return mi_string_slice(text, offset, offset + (int64_t)mi_utf8_size(text.bytes[offset]));
}

static inline mi_String mi_string_substring(mi_String text, int64_t start, int64_t end) {
    if (start < 0 || start >= end || end > text.size) return mi_string_empty();
    if (!mi_string_is_ascii(text)) {
        if (mi_is_continuation(text.bytes[start])) return mi_string_empty();
        if (end < text.size && mi_is_continuation(text.bytes[end])) return mi_string_empty();
    }
    return mi_string_slice(text, start, end);
}
