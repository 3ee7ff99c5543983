/* The inner loop of reading and writing JSON. */

/* The offset of the first quote, backslash or control character from `start` on, or the size. */
static inline int64_t mi_json_plain_end(mi_String text, int64_t start) {
    for (size_t offset = (size_t)start; offset < text.size; offset += 8) {
        /* The zeros past the end count as control characters. */
        const uint64_t word = mi_load_word(text.bytes, text.size, offset);
        const uint64_t marks =
            mi_mark_bytes(word, '"') | mi_mark_bytes(word, '\\') | mi_mark_bytes(word & MI_EACH_BYTE(0xE0), 0);
        if (marks != 0) return (int64_t)(offset + mi_first_mark(marks));
    }
    return text.size;
}
