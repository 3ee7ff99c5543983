/* Text to floats, correctly rounded. As in the method of Eisel and Lemire, a 128-bit product decides nearly always;
   otherwise the text is compared with the exact number halfway between the two candidates. */

/* An unsigned decimal as it was written. */
typedef struct mi_Numeral {
    mi_String digits; /* From the first that is not zero, perhaps with a point among them. */
    uint64_t leading; /* The value of up to 19 of them. */
    int64_t power;    /* The number is about leading * 10^power. */
    bool is_cut;      /* Whether there were more. */
} mi_Numeral;

/* Takes in a run of digits, and gives its end. */
static inline size_t mi_numeral_digits(mi_Numeral *numeral, mi_String text, size_t offset, bool is_fraction) {
    const size_t start = offset;
    uint64_t leading = numeral->leading;
    for (; offset < text.size && mi_is_digit(text.bytes[offset]) && leading < mi_powers_of_ten[18]; offset++) {
        leading = leading * 10 + (uint64_t)(text.bytes[offset] - '0');
    }
    numeral->leading = leading;
    if (is_fraction) numeral->power -= (int64_t)(offset - start);
    for (; offset < text.size && mi_is_digit(text.bytes[offset]); offset++) {
        numeral->power += !is_fraction;
        numeral->is_cut = true;
    }
    return offset;
}

/* Whether the text from `offset` on is an exponent, or nothing. */
static bool mi_numeral_exponent(mi_Numeral *numeral, mi_String text, size_t offset) {
    int64_t exponent = 0;
    size_t start;
    if (offset == text.size) return true;
    if ((text.bytes[offset] | 0x20) != 'e') return false;
    start = offset + 1 + mi_sign_size(text, offset + 1);
    for (offset = start; offset < text.size; offset++) {
        if (!mi_is_digit(text.bytes[offset])) return false;
        /* No text has so many digits that a larger exponent would matter. */
        if (exponent < INT64_C(100000000000)) exponent = exponent * 10 + (text.bytes[offset] - '0');
    }
    numeral->power += text.bytes[start - 1] == '-' ? -exponent : exponent;
    return offset > start;
}

static bool mi_read_numeral(mi_Numeral *numeral, mi_String text) {
    size_t end, first = 0, points = 0;
    numeral->leading = 0;
    numeral->power = 0;
    numeral->is_cut = false;
    end = mi_numeral_digits(numeral, text, 0, false);
    if (end < text.size && text.bytes[end] == '.') end = mi_numeral_digits(numeral, text, end + ++points, true);
    while (first < end && (text.bytes[first] == '0' || text.bytes[first] == '.')) first++;
    numeral->digits = mi_string_view(text, first, end);
    return end > points && mi_numeral_exponent(numeral, text, end);
}

/* Whether the numeral rounds to the float after `below`, rather than to that. */
static MI_NOINLINE bool mi_rounds_up_exactly(const mi_Numeral *numeral, mi_Binary below) {
    const int64_t point = numeral->power + (int64_t)mi_digit_count(numeral->leading);
    const bool is_odd = below.significand % 2 == 1;
    mi_Decimal halfway;
    int64_t index = 0;
    below.significand = 2 * below.significand + 1;
    below.exponent--;
    mi_expand_exactly(below, &halfway);
    if (point != halfway.point) return point > halfway.point;
    for (size_t offset = 0; offset < numeral->digits.size; offset++) {
        const char digit = numeral->digits.bytes[offset];
        if (digit == '.') continue;
        if (digit != mi_decimal_digit(&halfway, index)) return digit > mi_decimal_digit(&halfway, index);
        index++;
    }
    for (; index < halfway.count; index++) {
        if (halfway.digits[index] != '0') return false;
    }
    return is_odd;
}

/* The bits of the nearest double. The numeral is not zero, and its power is among those tabled. */
static uint64_t mi_nearest_float(const mi_Numeral *numeral) {
    const int32_t power = (int32_t)numeral->power, shift = (int32_t)mi_leading_zeros(numeral->leading);
    uint64_t lowest, bits;
    const mi_Wide product = mi_wide_times(mi_power_of_ten(power), numeral->leading << shift, &lowest);
    /* The numeral is product.high * 2^scale, or a little more. */
    const int32_t scale = mi_log2_of_power(power) + 1 - shift;
    int32_t dropped = 10 + (int32_t)(product.high >> 63);
    mi_Binary below;
    bool is_unsure = true, is_up = false;
    if (scale + dropped < MI_FLOAT_LEAST_EXPONENT) dropped = MI_FLOAT_LEAST_EXPONENT - scale;
    below.exponent = scale + dropped;
    below.significand = dropped < 64 ? product.high >> dropped : 0;
    if (dropped < 64) {
        const uint64_t half = UINT64_C(1) << (dropped - 1), rest = product.high & (2 * half - 1);
        /* The rounded power loses less than 2 of product.low; digits that were cut, at most 16 of product.high. */
        is_unsure = numeral->is_cut ? half - rest <= 17
                                    : (rest == half && product.low == 0) || (rest == half - 1 && ~product.low <= 1);
        is_up = rest >= half;
    }
    if (below.exponent > 971) return MI_FLOAT_INFINITY;
    if (is_unsure) is_up = mi_rounds_up_exactly(numeral, below);
    /* The hidden bit, and a carry out of the significand, both belong in the exponent. */
    bits = (uint64_t)(below.exponent - MI_FLOAT_LEAST_EXPONENT) << 52;
    return bits + below.significand + is_up;
}

/* Whether `text` is `name`, which is in lower case, in any case. */
static bool mi_spells(mi_String text, const char *name) {
    size_t i = 0;
    while (i < text.size && (text.bytes[i] | 0x20) == name[i]) i++;
    return i == text.size && name[i] == '\0';
}

static bool mi_parse_float(mi_String text, double *value) {
    const mi_String rest = mi_string_view(text, mi_sign_size(text, 0), text.size);
    mi_Numeral numeral;
    uint64_t bits = MI_FLOAT_INFINITY;
    if (mi_read_numeral(&numeral, rest)) {
        if (numeral.leading == 0 || numeral.power < MI_LEAST_POWER) {
            bits = 0;
        } else if (numeral.power <= 308) {
            bits = mi_nearest_float(&numeral);
        }
    } else if (mi_spells(rest, "nan")) {
        bits |= UINT64_C(1) << 51;
    } else if (!mi_spells(rest, "inf") && !mi_spells(rest, "infinity")) {
        return false;
    }
    *value = mi_float_from_bits(text.bytes[0] == '-' ? bits | MI_FLOAT_SIGN : bits);
    return true;
}
