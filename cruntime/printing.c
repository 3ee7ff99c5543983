/* Text for lean platforms: it goes out piece by piece, in the least code, and without any division. */

/* Takes the next piece of some text. */
typedef void (*mi_Sink)(void *to, const char *bytes, size_t size);

/* Writes the digits so that they stop at `end`, and gives their start. `ten` is the digit after 9. */
static char *mi_digits_before(char *end, uint64_t value, unsigned radix, char ten) {
    do {
        unsigned digit = 0;
        /* Long division, one bit at a time. */
        for (int bit = 0; bit < 64; bit++) {
            digit = digit << 1 | (unsigned)(value >> 63);
            value <<= 1;
            if (digit >= radix) {
                digit -= radix;
                value |= 1;
            }
        }
        *--end = (char)(digit < 10 ? '0' + digit : (unsigned)ten + digit - 10);
    } while (value != 0);
    return end;
}

/* The pattern is one for mi_format. */
/* needs <stdarg.h> */
static void mi_put_pattern(mi_Sink put, void *to, const char *pattern, va_list values) {
    while (*pattern != '\0') {
        char digits[20];
        const char *start = pattern, *end;
        if (*pattern++ != '%') {
            while (*pattern != '\0' && *pattern != '%') pattern++;
            end = pattern;
        } else if (*pattern == 's') {
            const mi_String text = va_arg(values, mi_String);
            pattern++;
            if (text.size == 0) continue;
            start = text.bytes;
            end = start + text.size;
        } else if (*pattern == 'd' || *pattern == 'u') {
            const uint64_t bits = *pattern == 'd' ? (uint64_t)va_arg(values, int64_t) : va_arg(values, uint64_t);
            const bool is_negative = *pattern++ == 'd' && bits >> 63 != 0;
            char *first = mi_digits_before(digits + sizeof digits, is_negative ? 0 - bits : bits, 10, 'a');
            if (is_negative) *--first = '-';
            start = first;
            end = digits + sizeof digits;
        } else if (*pattern == 'b') {
            const bool value = va_arg(values, int) != 0;
            pattern++;
            start = value ? "true" : "false";
            end = start + 5 - value;
        } else {
            pattern++;
            end = start + 1;
        }
        put(to, start, (size_t)(end - start));
    }
}

static void mi_put_to_host(void *unused, const char *bytes, size_t size) {
    (void)unused;
    mi_host_write(bytes, size);
}

/* needs <stdarg.h> */
static void mi_print_format(const char *pattern, ...) {
    va_list values;
    va_start(values, pattern);
    mi_put_pattern(mi_put_to_host, NULL, pattern, values);
    va_end(values);
}

/* Keeps as much text as fits, and measures all of it. */
typedef struct mi_Room {
    char *bytes;
    size_t capacity, size;
    unsigned bits; /* Of all the bytes together. */
} mi_Room;

static void mi_put_to_room(void *to, const char *bytes, size_t size) {
    mi_Room *room = (mi_Room *)to;
    for (size_t i = 0; i < size; i++, room->size++) {
        room->bits |= (unsigned char)bytes[i];
        if (room->size < room->capacity) room->bytes[room->size] = bytes[i];
    }
}

/* when lean */
/* unless format-floats */
/* needs <stdarg.h> */
static mi_String mi_format(const char *pattern, ...) {
    mi_Room room = {NULL, 0, 0, 0};
    mi_String text;
    va_list values;
    va_start(values, pattern);
    mi_put_pattern(mi_put_to_room, &room, pattern, values);
    va_end(values);
    room.bytes = mi_string_new(&text, room.size, room.bits < 0x80);
    room.capacity = room.size;
    room.size = 0;
    va_start(values, pattern);
    mi_put_pattern(mi_put_to_room, &room, pattern, values);
    va_end(values);
    return text;
}

/* A longer message is cut. */
enum { MI_LONGEST_PANIC = 95 };

/* needs <stdarg.h> */
static MI_NORETURN MI_COLD void mi_panic_format(mi_Line line, const char *pattern, ...) {
    char message[MI_LONGEST_PANIC + 1];
    mi_Room room = {NULL, MI_LONGEST_PANIC, 0, 0};
    va_list values;
    room.bytes = message;
    va_start(values, pattern);
    mi_put_pattern(mi_put_to_room, &room, pattern, values);
    va_end(values);
    message[room.size < MI_LONGEST_PANIC ? room.size : (size_t)MI_LONGEST_PANIC] = '\0';
    mi_panic_terminated(message, line);
}

static void mi_print_copies(char byte, int32_t count) {
    for (; count > 0; count--) mi_host_write(&byte, 1);
}

/* `align` is the character of a format specifier, or 0 for the left. */
static void mi_print_aligned(const char *bytes, size_t size, char fill, char align, int32_t missing) {
    const int32_t before = align == '>' ? missing : align == '^' ? missing / 2 : 0;
    mi_print_copies(fill, before);
    if (size != 0) mi_host_write(bytes, size);
    mi_print_copies(fill, missing - before);
}

static void mi_print_padded(mi_String text, char fill, char align, int32_t width) {
    for (size_t i = 0; i < text.size; i++) width -= !mi_is_continuation(text.bytes[i]);
    mi_print_aligned(text.bytes, text.size, fill, align, width);
}

/* `sign` may be 0. The alignment `=` pads between the sign and the digits. */
static void mi_print_number(uint64_t magnitude, char sign, char style, char fill, char align, int32_t width) {
    char digits[65];
    char *end = digits + sizeof digits;
    const unsigned radix = style == 'x' || style == 'X' ? 16 : style == 'o' ? 8 : style == 'b' ? 2 : 10;
    char *start = mi_digits_before(end, magnitude, radix, style == 'X' ? 'A' : 'a');
    if (sign != 0) *--start = sign;
    width -= (int32_t)(end - start);
    if (align == '=' && sign != 0) mi_host_write(start++, 1);
    mi_print_aligned(start, (size_t)(end - start), fill, align == '=' ? '>' : align, width);
}

static inline void mi_print_unsigned(uint64_t value, char style, bool has_plus, char fill, char align, int32_t width) {
    mi_print_number(value, has_plus ? '+' : '\0', style, fill, align, width);
}

static inline void mi_print_signed(int64_t value, char style, bool has_plus, char fill, char align, int32_t width) {
    mi_print_number(mi_magnitude(value), value < 0 ? '-' : has_plus ? '+' : '\0', style, fill, align, width);
}

static void mi_print_float(double value, bool is_single) {
    char bytes[MI_FLOAT_TEXT_SIZE];
    mi_host_write(bytes, (size_t)(mi_put_float(bytes, value, is_single) - bytes));
}

static void mi_print_fixed(double value, int32_t decimals) {
    mi_Decimal decimal;
    char byte;
    if (!mi_float_is_finite(value)) {
        mi_print(mi_float_name(value));
        return;
    }
    mi_expand_exactly(mi_binary_of(value), &decimal);
    mi_decimal_round(&decimal, decimal.point + decimals);
    if (mi_put_sign(&byte, value) != &byte) mi_host_write(&byte, 1);
    for (int32_t at = decimal.point > 0 ? 0 : decimal.point - 1; at < decimal.point + decimals; at++) {
        if (at == decimal.point) mi_host_write(".", 1);
        mi_put_decimal_digits(&byte, &decimal, at, at + 1);
        mi_host_write(&byte, 1);
    }
}

/* when lean */
static mi_String mi_signed_digits(uint64_t magnitude, uint64_t radix, bool is_negative) {
    char bytes[65];
    char *start = mi_digits_before(bytes + sizeof bytes, magnitude, (unsigned)radix, 'a');
    if (is_negative) *--start = '-';
    return mi_string_copy(start, (size_t)(bytes + sizeof bytes - start), true);
}

/* when lean */
static mi_String mi_int_text(int64_t value, int64_t radix) {
    return mi_signed_digits(mi_magnitude(value), (uint64_t)radix, value < 0);
}
