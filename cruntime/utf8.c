/* Encoding, decoding and checking UTF-8. */

static inline bool mi_is_continuation(char byte) { return ((unsigned char)byte & 0xC0) == 0x80; }

/* The size of the character that starts with `lead`. */
static inline size_t mi_utf8_size(char lead) {
    const unsigned char byte = (unsigned char)lead;
    return byte < 0x80 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
}

/* The character at `bytes`, which must be valid. */
static inline uint32_t mi_utf8_decode(const char *bytes) {
    const size_t size = mi_utf8_size(bytes[0]);
    uint32_t code = (unsigned char)bytes[0];
    if (size == 1) return code;
    code &= 0x7Fu >> size;
    for (size_t i = 1; i < size; i++) code = code << 6 | ((unsigned char)bytes[i] & 0x3Fu);
    return code;
}

/* The start of the character that ends at `offset`, which is above zero. */
static inline size_t mi_utf8_previous(const char *bytes, size_t offset) {
    do offset--;
    while (mi_is_continuation(bytes[offset]));
    return offset;
}

/* Writes at most four bytes, and gives their number. */
static size_t mi_utf8_encode(uint32_t code, char *bytes) {
    const size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    unsigned char *out = (unsigned char *)bytes;
    for (size_t i = size - 1; i > 0; i--, code >>= 6) out[i] = (unsigned char)(0x80 | (code & 0x3F));
    out[0] = (unsigned char)(size == 1 ? code : code | 0xFF00u >> size);
    return size;
}

/* How many bytes at the start are ASCII. */
static inline size_t mi_ascii_prefix(const char *bytes, size_t size) {
    for (size_t offset = 0; offset < size; offset += 8) {
        const uint64_t marks = mi_load_word(bytes, size, offset) & MI_EACH_BYTE(0x80);
        if (marks != 0) return offset + mi_first_mark(marks);
    }
    return size;
}

/* How many bytes at the start, one at least, can belong to one character that is not ASCII. Tells whether they make
   a whole one. */
static size_t mi_utf8_scan(const char *bytes, size_t size, bool *is_whole) {
    const unsigned char lead = (unsigned char)bytes[0];
    /* The limits on the second byte keep out overlong forms, surrogates and codes above 0x10FFFF. */
    unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    size_t taken = 1;
    *is_whole = false;
    if (lead < 0xC2 || lead > 0xF4) return taken;
    for (; taken < mi_utf8_size(bytes[0]); taken++, low = 0x80, high = 0xBF) {
        if (taken == size || (unsigned char)bytes[taken] < low || (unsigned char)bytes[taken] > high) return taken;
    }
    *is_whole = true;
    return taken;
}

/* How many bytes at the start are valid UTF-8. */
static size_t mi_utf8_prefix(const char *bytes, size_t size) {
    size_t offset = 0;
    while (offset < size) {
        bool is_whole = true;
        const size_t taken = (unsigned char)bytes[offset] < 0x80
                                 ? mi_ascii_prefix(bytes + offset, size - offset)
                                 : mi_utf8_scan(bytes + offset, size - offset, &is_whole);
        if (!is_whole) break;
        offset += taken;
    }
    return offset;
}

/* How many characters start among the eight bytes from `offset`. */
static inline size_t mi_utf8_starts(const char *bytes, size_t size, size_t offset) {
    const uint64_t word = mi_load_word(bytes, size, offset);
    return (size - offset < 8 ? size - offset : 8) - mi_count_marks(word & ~(word << 1) & MI_EACH_BYTE(0x80));
}

/* `strlen`, which a freestanding host need not have. */
static inline size_t mi_terminated_size(const char *text) {
    size_t size = 0;
    while (text[size] != '\0') size++;
    return size;
}
