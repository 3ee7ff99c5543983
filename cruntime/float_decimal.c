/* What printing and parsing floats share: powers of ten to 128 bits, and exact decimal expansions. */

/* A finite magnitude: significand * 2^exponent. */
typedef struct mi_Binary {
    uint64_t significand;
    int32_t exponent;
} mi_Binary;

#define MI_FLOAT_SIGN (UINT64_C(1) << 63)

#define MI_FLOAT_INFINITY (UINT64_C(0x7FF) << 52)

#define MI_FLOAT_LEAST_EXPONENT (-1074)

static inline mi_Binary mi_binary_of(double value) {
    const uint64_t bits = mi_float_bits(value), hidden = UINT64_C(1) << 52;
    const int32_t biased = (int32_t)(bits >> 52 & 0x7FF);
    mi_Binary binary;
    binary.significand = (bits & (hidden - 1)) | (biased == 0 ? 0 : hidden);
    binary.exponent = MI_FLOAT_LEAST_EXPONENT + (biased == 0 ? 0 : biased - 1);
    return binary;
}

/* value / 2^shift, rounded down. C leaves the shift of a negative number to the compiler. */
static inline int32_t mi_floor_shift(int32_t value, int shift) {
    return value < 0 ? ~(~value >> shift) : value >> shift;
}

/* floor(log2(10^power)), for a power within 400 of zero. */
static inline int32_t mi_log2_of_power(int32_t power) { return mi_floor_shift(power * 1741647, 19); }

/* The upper 128 bits of a 192-bit product. The rest goes to `lowest`. */
static inline mi_Wide mi_wide_times(mi_Wide a, uint64_t b, uint64_t *lowest) {
    const mi_Wide low = mi_wide_product(a.low, b);
    mi_Wide product = mi_wide_product(a.high, b);
    product.low += low.high;
    product.high += product.low < low.high;
    *lowest = low.low;
    return product;
}

static inline mi_Wide mi_wide_plus(mi_Wide a, uint64_t b) {
    a.low += b;
    a.high += a.low < b;
    return a;
}

/* The leading 128 bits of 10^power, rounded down. Only some are stored; the others are one of those times a power of
   five, plus a stored correction. */
static inline mi_Wide mi_power_of_ten(int32_t power) {
    const uint32_t index = (uint32_t)(power - MI_LEAST_POWER), step = index % MI_POWER_STRIDE;
    mi_Wide bits;
    /* Everyday numbers need one of these, which fit in a word. */
    if (power >= 0 && power < MI_POWER_STRIDE) {
        bits.high = mi_powers_of_five[power] << (63 + power - mi_log2_of_power(power));
        bits.low = 0;
        return bits;
    }
    bits.high = mi_sparse_powers[index / MI_POWER_STRIDE][0];
    bits.low = mi_sparse_powers[index / MI_POWER_STRIDE][1];
    if (step != 0) {
        uint64_t lowest;
        const mi_Wide product = mi_wide_times(bits, mi_powers_of_five[step], &lowest);
        const int shift = (int)mi_leading_zeros(product.high);
        bits.high = product.high << shift | product.low >> (64 - shift);
        bits.low = product.low << shift | lowest >> (64 - shift);
    }
    return mi_wide_plus(bits, mi_power_corrections[index / 16] >> index % 16 * 2 & 3);
}

/* 0.digits * 10^point, without leading zeros. No double, and no number halfway between two, has over 768 digits. */
typedef struct mi_Decimal {
    int32_t count, point;
    char digits[792];
} mi_Decimal;

#define MI_LIMB UINT32_C(1000000000)

/* Multiplies a number in base MI_LIMB, lowest limb first, and gives its new count of limbs. */
static size_t mi_limbs_times(uint32_t *limbs, size_t count, uint64_t factor, uint64_t carry) {
    for (size_t i = 0; i < count; i++, carry /= MI_LIMB) {
        carry += limbs[i] * factor;
        limbs[i] = (uint32_t)(carry % MI_LIMB);
    }
    for (; carry != 0; carry /= MI_LIMB) limbs[count++] = (uint32_t)(carry % MI_LIMB);
    return count;
}

/* Every digit of `binary`. Dividing by 2^n is multiplying by 5^n and moving the point. */
static void mi_expand_exactly(mi_Binary binary, mi_Decimal *decimal) {
    uint32_t limbs[sizeof decimal->digits / 9];
    size_t count = mi_limbs_times(limbs, 0, 0, binary.significand);
    char *to = decimal->digits;
    for (int32_t left = binary.exponent; left > 0; left -= 32) {
        count = mi_limbs_times(limbs, count, UINT64_C(1) << (left < 32 ? left : 32), 0);
    }
    for (int32_t left = -binary.exponent; left > 0; left -= 14) {
        count = mi_limbs_times(limbs, count, mi_powers_of_five[left < 14 ? left : 14], 0);
    }
    if (count > 0) to = mi_put_u64(to, limbs[--count]);
    while (count > 0) to = mi_put_digits(to, limbs[--count], 9);
    decimal->count = (int32_t)(to - decimal->digits);
    decimal->point = decimal->count + (binary.exponent < 0 && decimal->count > 0 ? binary.exponent : 0);
}

/* Digit `index`, where every digit outside those stored is zero. */
static inline char mi_decimal_digit(const mi_Decimal *decimal, int64_t index) {
    return index >= 0 && index < decimal->count ? decimal->digits[index] : (char)'0';
}
