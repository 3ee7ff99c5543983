/* Arithmetic across signs, and the hashes of scalars. */

/* needs <math.h> */
#define MI_INFINITY HUGE_VAL

/* needs <math.h> */
#define MI_INFINITY_F32 ((float)HUGE_VAL)

static inline int64_t mi_clamp_u64(uint64_t value) { return value > INT64_MAX ? INT64_MAX : (int64_t)value; }

/* Below zero, zero or above, as `a` is less than, equal to or greater than `b`. */
static inline int64_t mi_compare_mixed_64(uint64_t a, int64_t b) {
    return b < 0 || a > (uint64_t)b ? 1 : a < (uint64_t)b ? -1 : 0;
}

/* Divides the true values of a signed and an unsigned integer, given as bits. */
static inline uint64_t mi_divide_mixed_64(uint64_t a, uint64_t b, bool is_a_signed, bool gives_remainder,
                                          mi_Line line) {
    const bool is_negative = (is_a_signed ? a : b) >> 63 != 0;
    if (b == 0) mi_panic_division(line);
    if (!is_negative) return gives_remainder ? a % b : a / b;
    if (is_a_signed) return 0 - (gives_remainder ? (0 - a) % b : (0 - a) / b);
    return gives_remainder ? a % (0 - b) : 0 - a / (0 - b);
}

/* Spreads every bit of `hash` over the high half. One product alone clusters keys that have certain strides. */
static inline uint64_t mi_mix_hash(uint64_t hash) {
    const uint64_t product = hash * UINT64_C(0x9E3779B97F4A7C15);
    return (product ^ product >> 32) * UINT64_C(0x9E3779B97F4A7C15);
}

static inline uint64_t mi_hash_combine(uint64_t so_far, uint64_t next) {
    so_far = (so_far ^ so_far >> 29) * UINT64_C(0xBF58476D1CE4E5B9) + 1;
    return (so_far ^ so_far >> 32) + next;
}

/* needs <string.h> */
static inline uint64_t mi_hash_float(double value) {
    uint64_t bits = 0;
    /* The two zeros are equal. */
    if (value != 0) memcpy(&bits, &value, sizeof value);
    return bits ^ bits >> 32;
}

static inline uint64_t mi_hash_address(const void *address) { return (uint64_t)(uintptr_t)address; }
