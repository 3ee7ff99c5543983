/* Counting bits, wide products, and reading bytes a word at a time. */

static inline int64_t mi_count_ones(uint64_t bits) {
    bits -= (bits >> 1) & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + ((bits >> 2) & UINT64_C(0x3333333333333333));
    bits = (bits + (bits >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (int64_t)((bits * UINT64_C(0x0101010101010101)) >> 56);
}

/* C compilers know this form, and make one instruction of it even when they optimise for size. */
static inline uint32_t mi_rotate_right_32(uint32_t bits, uint32_t count) {
    return bits >> (count & 31) | bits << ((0 - count) & 31);
}

/* 64 for zero. */
static inline int64_t mi_leading_zeros(uint64_t bits) {
#if defined(__GNUC__)
    return bits == 0 ? 64 : __builtin_clzll(bits);
#else
    int64_t zeros = 64;
    for (; bits != 0; bits >>= 1) zeros--;
    return zeros;
#endif
}

/* 64 for zero. */
static inline int64_t mi_trailing_zeros(uint64_t bits) {
#if defined(__GNUC__)
    return bits == 0 ? 64 : __builtin_ctzll(bits);
#else
    int64_t zeros = 64;
    for (; bits != 0; bits <<= 1) zeros--;
    return zeros;
#endif
}

typedef struct mi_Wide {
    uint64_t high, low;
} mi_Wide;

static inline mi_Wide mi_wide_product(uint64_t a, uint64_t b) {
    mi_Wide product;
#if defined(__SIZEOF_INT128__)
    product.high = (uint64_t)(((__uint128_t)a * b) >> 64);
#else
    const uint64_t half = UINT32_MAX;
    const uint64_t first = (a >> 32) * (b & half) + (((a & half) * (b & half)) >> 32);
    const uint64_t second = (a & half) * (b >> 32) + (first & half);
    product.high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
#endif
    product.low = a * b;
    return product;
}

/* The first byte is the lowest, on every target. Compilers make one load of this. */
static inline uint64_t mi_load_4(const char *bytes) {
    const unsigned char *b = (const unsigned char *)bytes;
    return (uint32_t)b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

/* needs <string.h> */
static inline uint64_t mi_load_8(const char *bytes) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
#else
    uint64_t word = 0;
    for (int i = 7; i >= 0; i--) word = word << 8 | (unsigned char)bytes[i];
    return word;
#endif
}

/* needs <string.h> */
static inline void mi_store_8(char *bytes, uint64_t word) {
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    memcpy(bytes, &word, sizeof word);
#else
    for (int i = 0; i < 8; i++) ((unsigned char *)bytes)[i] = (unsigned char)(word >> 8 * i);
#endif
}

/* The eight bytes from `offset`, which is below `size`. Those past the end read as zero. */
static inline uint64_t mi_load_word(const char *bytes, size_t size, size_t offset) {
    const size_t left = size - offset;
    uint64_t word = 0;
    if (left >= 8) return mi_load_8(bytes + offset);
    if (size >= 8) return mi_load_8(bytes + size - 8) >> (64 - 8 * left);
    while (size > offset) word = word << 8 | (unsigned char)bytes[--size];
    return word;
}

#define MI_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Sets the high bit of each byte of `word` that equals `byte`, and no other bit. */
static inline uint64_t mi_mark_bytes(uint64_t word, unsigned char byte) {
    const uint64_t difference = word ^ MI_EACH_BYTE(byte), low = MI_EACH_BYTE(0x7F);
    return ~(((difference & low) + low) | difference | low);
}

static inline size_t mi_count_marks(uint64_t marks) { return (size_t)(MI_EACH_BYTE(marks >> 7) >> 56); }

static inline size_t mi_first_mark(uint64_t marks) { return (size_t)mi_trailing_zeros(marks) / 8; }

/* Gathers the marks of eight bytes into eight bits. */
static inline uint64_t mi_gather_marks(uint64_t marks) { return (marks >> 7) * UINT64_C(0x0102040810204080) >> 56; }

/* A bit for each of one to sixteen bytes that equals `byte`. */
static inline uint64_t mi_places_in_few(const char *bytes, size_t size, char byte) {
    uint64_t places = mi_gather_marks(mi_mark_bytes(mi_load_word(bytes, size, 0), (uint8_t)byte));
    if (size > 8) places |= mi_gather_marks(mi_mark_bytes(mi_load_word(bytes, size, 8), (uint8_t)byte)) << 8;
    return places & ((UINT64_C(1) << size) - 1);
}

/* needs <string.h> */
static inline uint64_t mi_places_in_16(const char *bytes, char byte) {
#if defined(__GNUC__) && defined(__SSE2__)
    typedef char Sixteen __attribute__((vector_size(16)));
    Sixteen all;
    memcpy(&all, bytes, sizeof all);
    return (unsigned)__builtin_ia32_pmovmskb128((Sixteen)(all == byte));
#else
    return mi_places_in_few(bytes, 16, byte);
#endif
}

/* A bit for each of up to 64 bytes from `offset` that equals `byte`. Loads overlap near the end, to spare branches. */
static inline uint64_t mi_places_of(const char *bytes, size_t size, size_t offset, char byte) {
    if (size < 16) return mi_places_in_few(bytes + offset, size - offset, byte);
    const size_t last = size - 16, start = offset < last ? offset : last;
    uint64_t places = 0;
    if (size >= 64 && offset <= size - 64) {
        for (size_t i = 0; i < 64; i += 16) places |= mi_places_in_16(bytes + offset + i, byte) << i;
        return places;
    }
    for (size_t i = 0; i < 64; i += 16) {
        const size_t at = start + i < last ? start + i : last;
        places |= mi_places_in_16(bytes + at, byte) << (at - start);
    }
    return places >> (offset - start);
}

/* A bit for each of sixteen bytes that is from `lowest` to `highest`, or is not ASCII. */
/* needs <string.h> */
static inline uint64_t mi_places_in_range(const char *bytes, uint8_t lowest, uint8_t highest) {
#if defined(__GNUC__) && defined(__SSE2__)
    typedef char Chars __attribute__((vector_size(16)));
    typedef uint8_t Sixteen __attribute__((vector_size(16)));
    Sixteen all;
    memcpy(&all, bytes, sizeof all);
    all |= (all + (uint8_t)(0x80 - lowest)) & ~(all + (uint8_t)(0x7F - highest));
    return (unsigned)__builtin_ia32_pmovmskb128((Chars)all);
#else
    uint64_t places = 0;
    for (size_t i = 0; i < 16; i += 8) {
        const uint64_t word = mi_load_8(bytes + i), low = word & MI_EACH_BYTE(0x7F);
        const uint64_t inside = (low + MI_EACH_BYTE(0x80u - lowest)) & ~(low + MI_EACH_BYTE(0x7Fu - highest));
        places |= mi_gather_marks((inside | word) & MI_EACH_BYTE(0x80)) << i;
    }
    return places;
#endif
}

/* Moves `offset` over ASCII bytes outside a range. It may stop short near the end. */
static inline size_t mi_skip_outside(const char *bytes, size_t size, size_t offset, uint8_t lowest, uint8_t highest) {
    for (; size >= 64 && offset <= size - 64; offset += 64) {
        uint64_t places = 0;
        for (size_t i = 0; i < 64; i += 16) places |= mi_places_in_range(bytes + offset + i, lowest, highest) << i;
        if (places != 0) return offset + (size_t)mi_trailing_zeros(places);
    }
    return offset;
}

/* needs <string.h> */
static inline uint64_t mi_float_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* needs <string.h> */
static inline double mi_float_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
