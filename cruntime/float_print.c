/* Floats to text. The shortest digits come from Giulietti's Schubfach method; all others are exact. */

/* The most bytes that mi_put_float writes: a sign, "0.", and 324 decimals. */
#define MI_FLOAT_TEXT_SIZE 328

/* scale * value / 2^128, made odd if it is not whole, which keeps comparisons with even numbers exact. */
static inline uint64_t mi_scale_to_odd(mi_Wide scale, uint64_t value) {
    uint64_t lowest;
    const mi_Wide product = mi_wide_times(scale, value, &lowest);
    return product.high | (product.low > 1);
}

/* The fewest digits that read back as `binary`, which is not zero, when multiplied by 10^*power. `is_edge` says that
   the float below is only half as far away as the float above. */
static uint64_t mi_shortest_digits(mi_Binary binary, bool is_edge, int32_t *power) {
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
    bool below_fits = low <= 40 * fewer, above_fits = 40 * fewer + 40 <= high;
    *power = unit;
    if (fewer != 0 && below_fits != above_fits) {
        *power = unit + 1;
        return fewer + above_fits;
    }
    below_fits = low <= 4 * digits;
    above_fits = 4 * digits + 4 <= high;
    if (below_fits != above_fits) return digits + above_fits;
    return digits + (middle + digits % 2 > 4 * digits + 2);
}

/* `value` is finite and not zero. With `is_single` it stands for a 32-bit float. */
static void mi_expand_shortest(double value, bool is_single, mi_Decimal *decimal) {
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
    for (; digits % 10000 == 0; digits /= 10000) power += 4;
    for (; digits % 10 == 0; digits /= 10) power++;
    decimal->count = (int32_t)(mi_put_u64(decimal->digits, digits) - decimal->digits);
    decimal->point = decimal->count + power;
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
    mi_expand_shortest(value, is_single, &decimal);
    return mi_put_decimal(to, &decimal, decimal.point, decimal.count - decimal.point);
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
