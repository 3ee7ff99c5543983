/* Integers to text and back. */

static const char mi_digit_names[] = "0123456789abcdefghijklmnopqrstuvwxyz";

static const char mi_digit_pairs[] =
    "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
    "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
    "8081828384858687888990919293949596979899";

/* clang-format off */

static const uint64_t mi_powers_of_ten[20] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000,
    1000000000000, 10000000000000, 100000000000000, 1000000000000000, 10000000000000000, 100000000000000000,
    1000000000000000000, 10000000000000000000u,
};

/* clang-format on */

static inline size_t mi_digit_count(uint64_t value) {
    /* 1233 / 4096 is just below log10(2), so the estimate is right or one too low. */
    const size_t estimate = (size_t)((64 - mi_leading_zeros(value | 1)) * 1233 >> 12);
    return estimate + ((value | 1) >= mi_powers_of_ten[estimate]);
}

/* Writes the last `count` decimal digits of `value`, and gives their end. */
static inline char *mi_put_digits(char *to, uint64_t value, size_t count) {
    size_t left = count;
    for (; left >= 2; left -= 2, value /= 100) mi_put_bytes(to + left - 2, mi_digit_pairs + value % 100 * 2, 2);
    if (left == 1) *to = (char)('0' + value % 10);
    return to + count;
}

/* Writes at most 20 bytes. */
static inline char *mi_put_u64(char *to, uint64_t value) { return mi_put_digits(to, value, mi_digit_count(value)); }

static inline uint64_t mi_magnitude(int64_t value) { return value < 0 ? 0 - (uint64_t)value : (uint64_t)value; }

/* Writes at most 20 bytes. */
static inline char *mi_put_i64(char *to, int64_t value) {
    *to = '-';
    return mi_put_u64(to + (value < 0), mi_magnitude(value));
}

static mi_String mi_signed_digits(uint64_t magnitude, uint64_t radix, bool is_negative) {
    char bytes[65];
    size_t start = sizeof bytes;
    do bytes[--start] = mi_digit_names[magnitude % radix];
    while ((magnitude /= radix) != 0);
    if (is_negative) bytes[--start] = '-';
    return mi_string_copy(bytes + start, sizeof bytes - start, true);
}

static mi_String mi_u64_digits(uint64_t magnitude, int64_t radix) {
    return mi_signed_digits(magnitude, (uint64_t)radix, false);
}

static mi_String mi_int_text(int64_t value, int64_t radix) {
    char bytes[20];
    if (radix != 10) return mi_signed_digits(mi_magnitude(value), (uint64_t)radix, value < 0);
    return mi_string_copy(bytes, (size_t)(mi_put_i64(bytes, value) - bytes), true);
}

static inline bool mi_is_digit(int byte) { return byte >= '0' && byte <= '9'; }

/* The value of a digit in a radix of up to 36. Anything else gives 36 or more. */
static inline uint64_t mi_digit_value(uint8_t byte) {
    const unsigned letter = (unsigned char)((byte | 0x20) - 'a');
    return byte >= '0' && byte <= '9' ? (unsigned)(byte - '0') : letter + 10;
}

/* 1 if the text has a sign at `offset`, else 0. */
static inline size_t mi_sign_size(mi_String text, size_t offset) {
    return offset < text.size && ((text.bytes[offset] == '-') | (text.bytes[offset] == '+'));
}

/* `int`, where the runtime is given its address. */
typedef int64_t mi_Int;

static inline bool mi_parse_int(mi_String text, int64_t radix, mi_Int *value) {
    /* Twelve digits of any radix fit, and eighteen of ten or less. */
    const bool may_overflow = text.size > (radix <= 10 ? 18u : 12u);
    size_t offset = mi_sign_size(text, 0);
    uint64_t magnitude = 0, limit;
    if (offset == text.size) return false;
    limit = (uint64_t)INT64_MAX + (text.bytes[0] == '-');
    for (; offset < text.size; offset++) {
        const uint8_t byte = (uint8_t)text.bytes[offset];
        const uint64_t digit = radix <= 10 ? (unsigned char)(byte - '0') : mi_digit_value(byte);
        if (digit >= (uint64_t)radix) return false;
        if (may_overflow && magnitude > (limit - digit) / (uint64_t)radix) return false;
        magnitude = magnitude * (uint64_t)radix + digit;
    }
    if (text.bytes[0] == '-') magnitude = 0 - magnitude;
    *value = (mi_Int)(magnitude <= INT64_MAX ? (int64_t)magnitude : -(int64_t)~magnitude - 1);
    return (uint64_t)*value == magnitude;
}
