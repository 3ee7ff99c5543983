/* Comparing, hashing and searching strings. */

/* Whether `text` has `part` at `offset`, where it must fit. */
/* needs <string.h> */
static inline bool mi_string_has_at(mi_String text, size_t offset, mi_String part) {
    return part.size == 0 || memcmp(text.bytes + offset, part.bytes, part.size) == 0;
}

static inline uint64_t mi_difference_4(const char *a, const char *b, size_t offset) {
    return mi_load_4(a + offset) ^ mi_load_4(b + offset);
}

/* Short strings, as most keys and all characters are, need no call. */
static inline bool mi_string_equals(mi_String a, mi_String b) {
    const size_t size = b.size, inner = size / 8 * 4;
    const char *x = a.bytes, *y = b.bytes;
    if (a.size != size) return false;
    if (size == 1) return x[0] == y[0];
    if (size == 0 || size > 16) return mi_string_has_at(a, 0, b);
    if (size < 4) return ((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[size - 1] ^ y[size - 1])) == 0;
    return (mi_difference_4(x, y, 0) | mi_difference_4(x, y, inner) | mi_difference_4(x, y, size - 4 - inner) |
            mi_difference_4(x, y, size - 4)) == 0;
}

static inline bool mi_string_starts_with(mi_String text, mi_String prefix) {
    return text.size >= prefix.size && mi_string_has_at(text, 0, prefix);
}

static inline bool mi_string_ends_with(mi_String text, mi_String suffix) {
    return text.size >= suffix.size && mi_string_has_at(text, text.size - suffix.size, suffix);
}

/* needs <string.h> */
static inline int64_t mi_string_compare(mi_String a, mi_String b) {
    const size_t common = a.size < b.size ? a.size : b.size;
    const int order = common == 0 ? 0 : memcmp(a.bytes, b.bytes, common);
    return order != 0 ? order : (int64_t)a.size - (int64_t)b.size;
}

static inline uint64_t mi_hash_step(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ (hash >> 32);
}

/* Overlapping loads cover any text of 4 to 16 bytes without a branch on its size. A Map mixes the result further. */
static inline uint64_t mi_string_hash(mi_String text) {
    const char *bytes = text.bytes;
    size_t size = text.size, inner;
    uint64_t hash = size * UINT64_C(0x9E3779B97F4A7C15);
    if (size < 4) {
        if (size == 0) return hash;
        return hash ^ (uint64_t)(uint8_t)bytes[0] << 16 ^ (uint64_t)(uint8_t)bytes[size / 2] << 8 ^
               (uint8_t)bytes[size - 1];
    }
    if (size > 16) {
        for (size_t offset = 0; offset + 16 < size; offset += 8) hash = mi_hash_step(hash, mi_load_8(bytes + offset));
        bytes += size - 16;
        size = 16;
    }
    inner = size / 8 * 4;
    hash = mi_hash_step(hash, mi_load_4(bytes) << 32 | mi_load_4(bytes + inner));
    return hash ^ (mi_load_4(bytes + size - 4) << 32 | mi_load_4(bytes + size - 4 - inner));
}

/* Searches with a rolling hash, which stays linear on the repetitive text that defeats a quicker search. */
static int64_t mi_string_find_rolling(mi_String text, mi_String needle, size_t start) {
    const uint64_t base = 1000003, prime = UINT64_C(4294967291);
    uint64_t wanted = 0, window = 0, leaving = 1;
    for (size_t i = 0; i < needle.size; i++) {
        wanted = (wanted * base + (uint8_t)needle.bytes[i]) % prime;
        window = (window * base + (uint8_t)text.bytes[start + i]) % prime;
        leaving = leaving * base % prime;
    }
    for (;; start++) {
        if (window == wanted && mi_string_has_at(text, start, needle)) return (int64_t)start;
        if (start + needle.size == text.size) return -1;
        window = window * base + (uint8_t)text.bytes[start + needle.size];
        window = (window + (prime - leaving) * (uint8_t)text.bytes[start]) % prime;
    }
}

/* Looks at 64 places at once for the first and last byte of a needle of two bytes or more. */
static int64_t mi_string_find_long(mi_String text, mi_String needle, size_t start) {
    const size_t places = text.size - needle.size + 1;
    const char *ends = text.bytes + needle.size - 1;
    uint64_t wasted = 0;
    for (size_t offset = start; offset < places; offset += 64) {
        uint64_t likely = mi_places_of(text.bytes, places, offset, needle.bytes[0]) &
                          mi_places_of(ends, places, offset, needle.bytes[needle.size - 1]);
        for (; likely != 0; likely &= likely - 1) {
            const size_t place = offset + (size_t)mi_trailing_zeros(likely);
            if (mi_string_has_at(text, place, needle)) return (int64_t)place;
            wasted += needle.size;
            if (wasted / 32 > place - start + needle.size) return mi_string_find_rolling(text, needle, place);
        }
    }
    return -1;
}

/* The offset of the first `needle` from `start` on, or -1. */
/* needs <string.h> */
static int64_t mi_string_find(mi_String text, mi_String needle, int64_t start) {
    const char *found;
    if (needle.size > text.size - start) return -1;
    if (needle.size == 0) return start;
    if (needle.size > 1) return mi_string_find_long(text, needle, (size_t)start);
    found = (const char *)memchr(text.bytes + start, needle.bytes[0], text.size - (size_t)start);
    return found ? found - text.bytes : -1;
}

/* How often `needle`, which is not empty, occurs without overlap. */
static inline int64_t mi_string_count(mi_String text, mi_String needle) {
    size_t count = 0;
    if (needle.size == 1) {
        for (size_t offset = 0; offset < text.size; offset += 64) {
            count += (size_t)mi_count_ones(mi_places_of(text.bytes, text.size, offset, needle.bytes[0]));
        }
    } else {
        for (int64_t at = 0; (at = mi_string_find(text, needle, at)) >= 0; at += needle.size) count++;
    }
    return (int64_t)count;
}

/* Fills `pieces`, which is raw memory for one more than mi_string_count gives. */
static inline void mi_string_split(mi_String text, mi_String separator, mi_String *pieces) {
    int64_t start = 0, end;
    if (separator.size == 1) {
        for (size_t offset = 0; offset < text.size; offset += 64) {
            uint64_t places = mi_places_of(text.bytes, text.size, offset, separator.bytes[0]);
            for (; places != 0; places &= places - 1) {
                end = (int64_t)offset + mi_trailing_zeros(places);
                *pieces++ = mi_string_slice(text, start, end);
                start = end + 1;
            }
        }
    } else {
        for (; (end = mi_string_find(text, separator, start)) >= 0; start = end + separator.size) {
            *pieces++ = mi_string_slice(text, start, end);
        }
    }
    *pieces = mi_string_slice(text, start, text.size);
}

static mi_String mi_string_replace(mi_String text, mi_String old, mi_String to) {
    const uint64_t count = old.size == 0 ? 0 : (uint64_t)mi_string_count(text, old);
    const bool is_ascii = mi_string_is_ascii(text) && mi_string_is_ascii(to);
    mi_String replaced;
    int64_t start = 0;
    char *out;
    if (count == 0) return mi_string_share(text);
    out = mi_string_new(&replaced, text.size - count * old.size + count * to.size, is_ascii);
    for (int64_t end; (end = mi_string_find(text, old, start)) >= 0; start = end + old.size) {
        out = mi_put_bytes(mi_put_bytes(out, text.bytes + start, (size_t)(end - start)), to.bytes, to.size);
    }
    mi_put_bytes(out, text.bytes + start, text.size - (size_t)start);
    return replaced;
}
