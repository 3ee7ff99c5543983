/* Floats to text. The shortest digits come from Giulietti's Schubfach method; all others are exact. */

/* The most bytes that mi_put_float writes: a sign, "0.", and 324 decimals. */
#define MI_FLOAT_TEXT_SIZE 328

/* scale * value / 2^128, made odd if it is not whole, which keeps comparisons with even numbers exact. */
static inline uint64_t mi_scale_to_odd(mi_Wide scale, uint64_t value) {
    uint64_t lowest;
    const mi_Wide product = mi_wide_times(scale, value, &lowest);
    return product.high | (product.low > 1);
}

/* The fewest digits, perhaps followed by zeros, that read back as `binary` when multiplied by 10^*power. It is not
   zero. `is_edge` says that the float below is only half as far away as the float above. */
static inline uint64_t mi_shortest_digits(mi_Binary binary, bool is_edge, int32_t *power) {
    /* floor(log10) of the width of the interval that rounds to this float. */
    const int32_t unit = mi_floor_shift(binary.exponent * 1262611 - (is_edge ? 524031 : 0), 22);
    const int shift = (int)(binary.exponent + mi_log2_of_power(-unit) + 1);
    const mi_Wide scale = mi_wide_plus(mi_power_of_ten(-unit), unit > 0 || unit < -MI_LAST_EXACT_POWER);
    /* These three count quarters of 10^unit. A tie reads as the even float, so an odd one lacks its bounds. */
    const uint64_t quarters = 4 * binary.significand, is_odd = binary.significand & 1;
    const uint64_t low = mi_scale_to_odd(scale, (quarters - 2 + is_edge) << shift) + is_odd;
    const uint64_t middle = mi_scale_to_odd(scale, quarters << shift);
    const uint64_t high = mi_scale_to_odd(scale, (quarters + 2) << shift) - is_odd;
    const uint64_t digits = middle / 4, fewer = digits / 10;
    const bool fewer_above_fits = 40 * fewer + 40 <= high;
    const bool takes_fewer = (fewer != 0) & ((low <= 40 * fewer) != fewer_above_fits);
    /* Of the two neighbours with all digits, the one that fits, or else the nearer. */
    const bool goes_up = (4 * digits + 4 <= high) & ((low > 4 * digits) | (middle + digits % 2 > 4 * digits + 2));
    *power = unit;
    /* A mask, because a branch here is mispredicted half the time. */
    return digits + goes_up + ((10 * (fewer + fewer_above_fits) - digits - goes_up) & (0 - (uint64_t)takes_fewer));
}

/* The digits of a number below 10^8, one in each byte, with the first in the lowest. Each step halves all the parts
   at once, dividing by way of a product. */
static inline uint64_t mi_spread_digits(uint64_t value) {
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x0000007F0000007F);
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000F000F000F000F);
    return tens | (twos - 10 * tens) << 8;
}

/* Digits that were written, without trailing zeros. They stand for 0.digits * 10^point. */
typedef struct mi_Shortest {
    int32_t count, point;
    uint64_t head; /* The first eight bytes. */
} mi_Shortest;

/* Writes digits * 10^power, which has 1 to 17 digits, and zeros up to 17 bytes. */
static inline mi_Shortest mi_put_short_digits(char *to, uint64_t digits, int32_t power) {
    /* Those of a normal double are 16 or 17. */
    const bool is_long = digits >= mi_powers_of_ten[15], is_longest = digits >= mi_powers_of_ten[16];
    const size_t count = is_long ? 16u + is_longest : mi_digit_count(digits);
    const uint64_t padded =
        is_long ? digits + (9 * digits & ((uint64_t)is_longest - 1)) : digits * mi_powers_of_ten[17 - count];
    const uint64_t nine = padded / 100000000;
    const uint64_t first = padded / mi_powers_of_ten[16];
    const uint64_t middle = mi_spread_digits(nine - first * 100000000), last = mi_spread_digits(padded % 100000000);
    const int64_t zero_bits = mi_leading_zeros(last) + (mi_leading_zeros(middle) & -(int64_t)(last == 0));
    mi_Shortest shortest;
    shortest.head = (first | middle << 8) + MI_EACH_BYTE('0');
    to[0] = (char)('0' + first);
    mi_store_8(to + 1, middle + MI_EACH_BYTE('0'));
    mi_store_8(to + 9, last + MI_EACH_BYTE('0'));
    shortest.count = 17 - (int32_t)((uint64_t)zero_bits / 8);
    shortest.point = (int32_t)count + power;
    return shortest;
}

/* Writes 17 bytes. `value` is finite and not zero. With `is_single` it stands for a 32-bit float. */
static mi_Shortest mi_put_shortest(char *to, double value, bool is_single) {
    const int32_t least_exponent = is_single ? -149 : MI_FLOAT_LEAST_EXPONENT;
    mi_Binary binary = mi_binary_of(value);
    uint64_t digits;
    int32_t power;
    if (is_single) {
        const int32_t unused = binary.exponent + 29 < least_exponent ? least_exponent - binary.exponent : 29;
        binary.significand >>= unused;
        binary.exponent += unused;
    }
    digits = mi_shortest_digits(
        binary, binary.significand == UINT64_C(1) << (is_single ? 23 : 52) && binary.exponent > least_exponent, &power);
    return mi_put_short_digits(to, digits, power);
}

static void mi_expand_shortest(double value, bool is_single, mi_Decimal *decimal) {
    const mi_Shortest shortest = mi_put_shortest(decimal->digits, value, is_single);
    decimal->count = shortest.count;
    decimal->point = shortest.point;
}

/* Keeps the first `count` digits. An exact half goes to the even neighbour. */
static void mi_decimal_round(mi_Decimal *decimal, int64_t count) {
    bool is_up;
    if (count >= decimal->count) return;
    is_up = mi_decimal_digit(decimal, count) > '5' || mi_decimal_digit(decimal, count - 1) % 2 == 1;
    for (int64_t i = count + 1; i < decimal->count && !is_up; i++) is_up = mi_decimal_digit(decimal, i) != '0';
    is_up = is_up && mi_decimal_digit(decimal, count) >= '5';
    decimal->count = count < 0 ? 0 : (int32_t)count;
    if (!is_up) return;
    while (decimal->count > 0 && decimal->digits[decimal->count - 1] == '9') decimal->count--;
    if (decimal->count == 0) {
        decimal->digits[decimal->count++] = '0';
        decimal->point++;
    }
    decimal->digits[decimal->count - 1]++;
}

/* Rounds in 128 bits, if the value is small enough for that and has a fraction. */
static bool mi_expand_rounded_quickly(mi_Binary binary, int64_t decimals, mi_Decimal *decimal) {
    const int shift = (int)-binary.exponent;
    mi_Wide scaled;
    uint64_t digits, rest;
    if (decimals > 19 || shift < 1 || shift > 63) return false;
    scaled = mi_wide_product(binary.significand, mi_powers_of_ten[decimals]);
    if (scaled.high >> (shift - 1) != 0) return false;
    digits = scaled.high << (64 - shift) | scaled.low >> shift;
    rest = scaled.low << (64 - shift);
    digits += rest + digits % 2 > UINT64_C(1) << 63;
    decimal->count = (int32_t)(mi_put_u64(decimal->digits, digits) - decimal->digits);
    decimal->point = decimal->count - (int32_t)decimals;
    return true;
}

/* Writes the digits from `start` up to `end`, with zeros for those that are not stored. */
static char *mi_put_decimal_digits(char *to, const mi_Decimal *decimal, int64_t start, int64_t end) {
    const int64_t stored = end < decimal->count ? end : decimal->count;
    for (; start < 0 && start < end; start++) *to++ = '0';
    if (start < stored) {
        to = mi_put_bytes(to, decimal->digits + start, (size_t)(stored - start));
        start = stored;
    }
    for (; start < end; start++) *to++ = '0';
    return to;
}

/* Writes a number that has its point after `point` digits. */
static char *mi_put_decimal(char *to, const mi_Decimal *decimal, int64_t point, int64_t decimals) {
    to = mi_put_decimal_digits(to, decimal, point > 0 ? 0 : point - 1, point);
    if (decimals > 0) *to++ = '.';
    return mi_put_decimal_digits(to, decimal, point, point + decimals);
}

static inline bool mi_float_is_finite(double value) {
    return (mi_float_bits(value) & MI_FLOAT_INFINITY) != MI_FLOAT_INFINITY;
}

static inline char *mi_put_sign(char *to, double value) {
    *to = '-';
    return to + (mi_float_bits(value) >> 63);
}

static mi_String mi_float_name(double value) {
    if ((mi_float_bits(value) & ~MI_FLOAT_SIGN) != MI_FLOAT_INFINITY) return mi_string_literal("NaN", 3, true);
    return value < 0 ? mi_string_literal("-inf", 4, true) : mi_string_literal("inf", 3, true);
}

/* Writes a float that has both a whole part and a fraction. The digits go one byte late, which is right for the
   fraction, and then the whole part is written again. */
static inline char *mi_put_mixed_number(char *to, double value, bool is_single) {
    const mi_Shortest shortest = mi_put_shortest(to + 1, value, is_single);
    if (shortest.point < 8) {
        const uint64_t whole = (UINT64_C(1) << 8 * shortest.point) - 1;
        mi_store_8(to, (shortest.head & whole) | (shortest.head & ~whole) << 8);
    } else {
        mi_put_u64(to, mi_binary_of(value).significand >> -mi_binary_of(value).exponent);
    }
    to[shortest.point] = '.';
    return to + 1 + shortest.count;
}

/* Writes a whole float with all its digits and ".0", and any other with the fewest digits that read back as it. */
static char *mi_put_float(char *to, double value, bool is_single) {
    const mi_Binary binary = mi_binary_of(value);
    mi_Decimal decimal;
    if (!mi_float_is_finite(value)) return mi_put_bytes(to, mi_float_name(value).bytes, mi_float_name(value).size);
    to = mi_put_sign(to, value);
    if (binary.significand == 0) return mi_put_bytes(to, "0.0", 3);
    if (binary.exponent > 0) {
        mi_expand_exactly(binary, &decimal);
        return mi_put_decimal(to, &decimal, decimal.point, 1);
    }
    if (mi_trailing_zeros(binary.significand) >= -binary.exponent) {
        return mi_put_bytes(mi_put_u64(to, binary.significand >> -binary.exponent), ".0", 2);
    }
    if (binary.exponent > -53) return mi_put_mixed_number(to, value, is_single);
    mi_expand_shortest(value, is_single, &decimal);
    return mi_put_decimal(to, &decimal, decimal.point, decimal.count - decimal.point);
}

/* An everyday float needs so little room that it is written straight into its string. */
static mi_String mi_float_text(double value) {
    const int32_t exponent = mi_binary_of(value).exponent;
    char bytes[MI_FLOAT_TEXT_SIZE], *to;
    mi_String text;
    if (exponent > 0 || exponent < -64) {
        return mi_string_copy(bytes, (size_t)(mi_put_float(bytes, value, false) - bytes), true);
    }
    to = mi_string_new(&text, sizeof "-0.00012345678901234567", true);
    text.size = (uint32_t)(mi_put_float(to, value, false) - to);
    return text;
}

static mi_String mi_float_fixed(double value, int64_t decimals) {
    mi_Decimal decimal;
    mi_String text;
    char *to;
    if (!mi_float_is_finite(value)) return mi_float_name(value);
    if (decimals > INT32_MAX) mi_out_of_memory();
    if (!mi_expand_rounded_quickly(mi_binary_of(value), decimals, &decimal)) {
        mi_expand_exactly(mi_binary_of(value), &decimal);
        mi_decimal_round(&decimal, decimal.point + decimals);
    }
    to = mi_string_new(&text, (uint64_t)((decimal.point > 0 ? decimal.point : 1) + decimals + 2), true);
    text.size = (uint32_t)(mi_put_decimal(mi_put_sign(to, value), &decimal, decimal.point, decimals) - to);
    return text;
}

/* As in 1.25e-7. A negative `decimals` asks for the shortest digits. */
static mi_String mi_float_scientific(double value, int64_t decimals, bool is_single) {
    mi_Decimal decimal;
    mi_String text;
    char *start, *to;
    if (!mi_float_is_finite(value)) return mi_float_name(value);
    if (decimals > INT32_MAX) mi_out_of_memory();
    if (decimals < 0 && value != 0) {
        mi_expand_shortest(value, is_single, &decimal);
        decimals = decimal.count - 1;
    } else {
        if (decimals < 0) decimals = 0;
        mi_expand_exactly(mi_binary_of(value), &decimal);
        mi_decimal_round(&decimal, decimals + 1);
    }
    start = mi_string_new(&text, (uint64_t)decimals + sizeof "-1.e-324", true);
    to = mi_put_decimal(mi_put_sign(start, value), &decimal, 1, decimals);
    *to++ = 'e';
    text.size = (uint32_t)(mi_put_i64(to, value != 0 ? decimal.point - 1 : 0) - start);
    return text;
}
