/* 128-bit integers: the C compiler's own where it has them, and else a pair of words. A signed one is held as its two's
   complement, so most operations serve both. */

#if defined(__SIZEOF_INT128__)
__extension__ typedef unsigned __int128 mi_u128;
#define MI_128(high, low) ((mi_u128)(high) << 64 | (low))
#define mi_high(value) ((uint64_t)((value) >> 64))
#define mi_low(value) ((uint64_t)(value))
#else
typedef struct {
    uint64_t high, low;
} mi_u128;
#define MI_128(high, low) {high, low}
#define mi_high(value) ((value).high)
#define mi_low(value) ((value).low)
#endif

typedef mi_u128 mi_i128;

static inline mi_u128 mi_128(uint64_t high, uint64_t low) {
    const mi_u128 value = MI_128(high, low);
    return value;
}

static inline mi_u128 mi_u128_of(uint64_t value) { return mi_128(0, value); }

static inline mi_i128 mi_i128_of(int64_t value) { return mi_128(value < 0 ? UINT64_MAX : 0, (uint64_t)value); }

static inline bool mi_is_negative_128(mi_i128 a) { return mi_high(a) >> 63 != 0; }

static inline bool mi_equal_128(mi_u128 a, mi_u128 b) {
    return ((mi_high(a) ^ mi_high(b)) | (mi_low(a) ^ mi_low(b))) == 0;
}

static inline bool mi_less_u128(mi_u128 a, mi_u128 b) {
#if defined(__SIZEOF_INT128__)
    return a < b;
#else
    return a.high != b.high ? a.high < b.high : a.low < b.low;
#endif
}

static inline bool mi_less_i128(mi_i128 a, mi_i128 b) {
    const uint64_t sign = UINT64_C(1) << 63;
    return mi_less_u128(mi_128(mi_high(a) ^ sign, mi_low(a)), mi_128(mi_high(b) ^ sign, mi_low(b)));
}

static inline mi_u128 mi_and_128(mi_u128 a, mi_u128 b) {
    return mi_128(mi_high(a) & mi_high(b), mi_low(a) & mi_low(b));
}

static inline mi_u128 mi_or_128(mi_u128 a, mi_u128 b) { return mi_128(mi_high(a) | mi_high(b), mi_low(a) | mi_low(b)); }

static inline mi_u128 mi_xor_128(mi_u128 a, mi_u128 b) {
    return mi_128(mi_high(a) ^ mi_high(b), mi_low(a) ^ mi_low(b));
}

static inline mi_u128 mi_not_128(mi_u128 a) { return mi_128(~mi_high(a), ~mi_low(a)); }

static inline mi_u128 mi_add_128(mi_u128 a, mi_u128 b) {
#if defined(__SIZEOF_INT128__)
    return a + b;
#else
    return mi_128(a.high + b.high + (a.low + b.low < a.low), a.low + b.low);
#endif
}

static inline mi_u128 mi_sub_128(mi_u128 a, mi_u128 b) {
#if defined(__SIZEOF_INT128__)
    return a - b;
#else
    return mi_128(a.high - b.high - (a.low < b.low), a.low - b.low);
#endif
}

static inline mi_u128 mi_neg_128(mi_u128 a) { return mi_sub_128(mi_128(0, 0), a); }

static inline mi_u128 mi_negated_if(bool is_negative, mi_u128 a) {
    if (is_negative) return mi_neg_128(a);
    return a;
}

static inline mi_u128 mi_magnitude_128(mi_i128 a) { return mi_negated_if(mi_is_negative_128(a), a); }

static inline mi_u128 mi_mul_128(mi_u128 a, mi_u128 b) {
    const mi_Wide product = mi_wide_product(mi_low(a), mi_low(b));
    return mi_128(product.high + mi_high(a) * mi_low(b) + mi_low(a) * mi_high(b), product.low);
}

static inline mi_u128 mi_shl_128(mi_u128 a, int64_t count, mi_Line line) {
    if (MI_UNLIKELY(count < 0)) mi_panic_shift(line);
    if (count >= 64) return mi_128(count < 128 ? mi_low(a) << (count - 64) : 0, 0);
    return mi_128(mi_high(a) << count | mi_low(a) >> 1 >> (63 - count), mi_low(a) << count);
}

static inline mi_u128 mi_shr_u128(mi_u128 a, int64_t count, mi_Line line) {
    if (MI_UNLIKELY(count < 0)) mi_panic_shift(line);
    if (count >= 64) return mi_128(0, count < 128 ? mi_high(a) >> (count - 64) : 0);
    return mi_128(mi_high(a) >> count, mi_low(a) >> count | mi_high(a) << 1 << (63 - count));
}

static inline mi_i128 mi_shr_i128(mi_i128 a, int64_t count, mi_Line line) {
    const mi_u128 sign = mi_i128_of(mi_is_negative_128(a) ? -1 : 0);
    return mi_xor_128(mi_shr_u128(mi_xor_128(a, sign), count, line), sign);
}

static inline mi_u128 mi_divide_128(mi_u128 a, mi_u128 b, bool gives_remainder) {
#if defined(__SIZEOF_INT128__)
    return gives_remainder ? a % b : a / b;
#else
    mi_u128 rest = MI_128(0, 0);
    if ((a.high | b.high) == 0) return mi_128(0, gives_remainder ? a.low % b.low : a.low / b.low);
    /* Long division: the bits of `a` leave at the top as those of the quotient come in. */
    for (int bit = 0; bit < 128; bit++) {
        rest = mi_128(rest.high << 1 | rest.low >> 63, rest.low << 1 | a.high >> 63);
        a = mi_128(a.high << 1 | a.low >> 63, a.low << 1);
        if (rest.high != b.high ? rest.high < b.high : rest.low < b.low) continue;
        rest = mi_128(rest.high - b.high - (rest.low < b.low), rest.low - b.low);
        a.low |= 1;
    }
    if (gives_remainder) return rest;
    return a;
#endif
}

static inline mi_u128 mi_divisor_128(mi_u128 b, mi_Line line) {
    if (MI_UNLIKELY((mi_high(b) | mi_low(b)) == 0)) mi_panic_division(line);
    return b;
}

static inline mi_u128 mi_div_u128(mi_u128 a, mi_u128 b, mi_Line line) {
    return mi_divide_128(a, mi_divisor_128(b, line), false);
}

static inline mi_u128 mi_rem_u128(mi_u128 a, mi_u128 b, mi_Line line) {
    return mi_divide_128(a, mi_divisor_128(b, line), true);
}

static inline mi_i128 mi_div_i128(mi_i128 a, mi_i128 b, mi_Line line) {
    const mi_u128 quotient = mi_div_u128(mi_magnitude_128(a), mi_magnitude_128(b), line);
    return mi_negated_if(mi_is_negative_128(a) != mi_is_negative_128(b), quotient);
}

static inline mi_i128 mi_rem_i128(mi_i128 a, mi_i128 b, mi_Line line) {
    return mi_negated_if(mi_is_negative_128(a), mi_rem_u128(mi_magnitude_128(a), mi_magnitude_128(b), line));
}

/* Divides the true values of a signed and an unsigned integer. */
static inline mi_u128 mi_divide_mixed_128(mi_u128 a, mi_u128 b, bool is_a_signed, bool gives_remainder, mi_Line line) {
    const bool is_a_negative = is_a_signed && mi_is_negative_128(a),
               is_b_negative = !is_a_signed && mi_is_negative_128(b);
    b = mi_divisor_128(mi_negated_if(is_b_negative, b), line);
    a = mi_divide_128(mi_negated_if(is_a_negative, a), b, gives_remainder);
    return mi_negated_if(is_a_negative || (is_b_negative && !gives_remainder), a);
}

static inline int64_t mi_compare_mixed_128(mi_u128 a, mi_i128 b) {
    return mi_is_negative_128(b) || mi_less_u128(b, a) ? 1 : mi_less_u128(a, b) ? -1 : 0;
}

static inline int64_t mi_clamp_u128(mi_u128 a) { return mi_high(a) != 0 ? INT64_MAX : mi_clamp_u64(mi_low(a)); }

static inline int64_t mi_clamp_i128(mi_i128 a) {
    return mi_is_negative_128(a) ? -1 - mi_clamp_u128(mi_not_128(a)) : mi_clamp_u128(a);
}

static inline uint64_t mi_hash_u128(mi_u128 a) { return mi_hash_combine(mi_high(a), mi_low(a)); }

/* The top 64 bits, the last of which stands for all those below, so that rounding them rounds the whole. */
static inline uint64_t mi_top_bits(mi_u128 a, double *scale) {
    uint64_t low = mi_low(a);
    *scale = 1;
    for (uint64_t high = mi_high(a); high != 0; high >>= 1, *scale *= 2) low = high << 63 | low >> 1 | (low & 1);
    return low;
}

static inline double mi_u128_to_f64(mi_u128 a) {
    double scale;
    const uint64_t bits = mi_top_bits(a, &scale);
    return (double)bits * scale;
}

static inline float mi_u128_to_f32(mi_u128 a) {
    double scale;
    const uint64_t bits = mi_top_bits(a, &scale);
    return (float)bits * (float)scale;
}

static inline double mi_i128_to_f64(mi_i128 a) {
    return (mi_is_negative_128(a) ? -1.0 : 1.0) * mi_u128_to_f64(mi_magnitude_128(a));
}

static inline float mi_i128_to_f32(mi_i128 a) {
    return (mi_is_negative_128(a) ? -1.0f : 1.0f) * mi_u128_to_f32(mi_magnitude_128(a));
}

static inline mi_u128 mi_float_to_u128(double x) {
    if (!(x > 0 && x < 0x1p128)) return mi_i128_of(x > 0 ? -1 : 0);
    const uint64_t high = (uint64_t)(x / 0x1p64);
    return mi_128(high, (uint64_t)(x - (double)high * 0x1p64));
}

static inline mi_i128 mi_float_to_i128(double x) {
    if (x >= 0x1p127) return mi_128(UINT64_MAX >> 1, UINT64_MAX);
    if (x <= -0x1p127) return mi_128(UINT64_C(1) << 63, 0);
    return mi_negated_if(x < 0, mi_float_to_u128(x < 0 ? -x : x));
}

static mi_String mi_wide_digits(mi_u128 magnitude, uint64_t radix, bool is_negative) {
    char bytes[129];
    size_t start = sizeof bytes;
    do {
        const mi_u128 rest = mi_divide_128(magnitude, mi_128(0, radix), false);
        bytes[--start] = mi_digit_names[(size_t)(mi_low(magnitude) - mi_low(rest) * radix)];
        magnitude = rest;
    } while ((mi_high(magnitude) | mi_low(magnitude)) != 0);
    if (is_negative) bytes[--start] = '-';
    return mi_string_copy(bytes + start, sizeof bytes - start, true);
}

static mi_String mi_u128_digits(mi_u128 magnitude, int64_t radix) {
    return mi_wide_digits(magnitude, (uint64_t)radix, false);
}

static mi_String mi_u128_text(mi_u128 value) { return mi_wide_digits(value, 10, false); }

static mi_String mi_i128_text(mi_i128 value) {
    return mi_wide_digits(mi_magnitude_128(value), 10, mi_is_negative_128(value));
}
