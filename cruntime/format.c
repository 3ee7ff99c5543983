/* Formatted strings, and strings in quotes. */

/* Text is gathered here as long as it fits, and measured in any case. */
typedef struct mi_Draft {
    char *bytes;
    size_t capacity;
    uint64_t size;
    bool is_ascii;
    mi_String *given; /* Where the next string to release is noted. */
} mi_Draft;

static inline void mi_draft_bytes(mi_Draft *draft, const char *bytes, size_t size) {
    if (draft->size + size <= draft->capacity) mi_put_bytes(draft->bytes + draft->size, bytes, size);
    draft->size += size;
}

static inline void mi_draft_byte(mi_Draft *draft, char byte) {
    if (draft->size < draft->capacity) draft->bytes[draft->size] = byte;
    draft->size++;
}

static inline void mi_draft_integer(mi_Draft *draft, uint64_t magnitude, bool is_negative) {
    const size_t count = mi_digit_count(magnitude);
    if (draft->size + is_negative + count <= draft->capacity) {
        draft->bytes[draft->size] = '-';
        mi_put_digits(draft->bytes + draft->size + is_negative, magnitude, count);
    }
    draft->size += is_negative + count;
}

/* unless format-floats */
#define mi_draft_float(draft, value, is_single) ((void)0)

/* when format-floats */
static void mi_draft_float(mi_Draft *draft, double value, bool is_single) {
    char bytes[MI_FLOAT_TEXT_SIZE];
    const bool fits = draft->size + sizeof bytes <= draft->capacity;
    char *to = fits ? draft->bytes + draft->size : bytes;
    const size_t size = (size_t)(mi_put_float(to, value, is_single) - to);
    if (fits) {
        draft->size += size;
    } else {
        mi_draft_bytes(draft, bytes, size);
    }
}

static inline void mi_draft_string(mi_Draft *draft, mi_String text, bool is_given) {
    mi_draft_bytes(draft, text.bytes, text.size);
    draft->is_ascii &= mi_string_is_ascii(text);
    if (is_given) *draft->given++ = text;
}

/* unless format-fields */
#define mi_draft_field(draft, pattern, values) (pattern)

static void mi_draft_copies(mi_Draft *draft, char byte, int64_t count) {
    for (; count > 0; count--) mi_draft_byte(draft, byte);
}

/* Takes a conversion with flags, a width or hex digits, and gives its last letter. */
/* when format-fields */
/* needs <stdarg.h> */
static const char *mi_draft_field(mi_Draft *draft, const char *pattern, va_list *values) {
    char sign = *pattern == '+' ? *pattern++ : '\0';
    const char flag = *pattern == '-' || *pattern == '0' ? *pattern++ : '\0';
    int64_t missing = 0;
    while (mi_is_digit(*pattern)) missing = missing * 10 + (*pattern++ - '0');
    if (*pattern == 's' || *pattern == 'S') {
        const mi_String text = va_arg(*values, mi_String);
        missing -= mi_string_length(text);
        if (flag != '-') mi_draft_copies(draft, ' ', missing);
        mi_draft_string(draft, text, *pattern == 'S');
    } else {
        const bool is_signed = *pattern == 'd' || *pattern == 'i';
        uint64_t value = is_signed ? (uint64_t)va_arg(*values, int64_t) : va_arg(*values, uint64_t);
        char digits[20], *end = digits + sizeof digits, *start = end;
        if (*pattern == 'i') pattern++;
        if (is_signed && value >> 63 != 0) {
            sign = '-';
            value = 0 - value;
        }
        if (*pattern == 'x' || *pattern == 'X') {
            do *--start = (*pattern == 'x' ? "0123456789abcdef" : "0123456789ABCDEF")[value % 16];
            while ((value /= 16) != 0);
        } else {
            end = mi_put_u64(start = digits, value);
        }
        missing -= end - start + (sign != '\0');
        if (flag == '\0') mi_draft_copies(draft, ' ', missing);
        if (sign != '\0') mi_draft_byte(draft, sign);
        if (flag == '0') mi_draft_copies(draft, '0', missing);
        mi_draft_bytes(draft, start, (size_t)(end - start));
    }
    if (flag == '-') mi_draft_copies(draft, ' ', missing);
    return pattern;
}

/* needs <stdarg.h> */
static inline void mi_draft(mi_Draft *draft, const char *pattern, va_list *values) {
    for (; *pattern != '\0'; pattern++) {
        if (*pattern != '%' || *++pattern == '%') {
            mi_draft_byte(draft, *pattern);
            draft->is_ascii &= (unsigned char)*pattern < 0x80;
        } else if (*pattern == 'd') {
            const int64_t value = va_arg(*values, int64_t);
            mi_draft_integer(draft, mi_magnitude(value), value < 0);
        } else if (*pattern == 's' || *pattern == 'S') {
            mi_draft_string(draft, va_arg(*values, mi_String), *pattern == 'S');
        } else if (*pattern == 'u') {
            mi_draft_integer(draft, va_arg(*values, uint64_t), false);
        } else if (*pattern == 'b') {
            const bool value = va_arg(*values, int) != 0;
            mi_draft_bytes(draft, value ? "true" : "false", value ? 4 : 5);
        } else if (*pattern == 'g' || *pattern == 'f') {
            mi_draft_float(draft, va_arg(*values, double), *pattern == 'f');
        } else {
            pattern = mi_draft_field(draft, pattern, values);
        }
    }
}

/* Like printf, but %s is an mi_String, %S one to release as well, %d an int64_t, %u a uint64_t, %b a bool, %g a double
   and %f a float. Short text is drafted on the stack and copied; longer text is drafted again once measured. */
/* needs <stdarg.h> */
static mi_String mi_format(const char *pattern, ...) {
    char bytes[SIZE_MAX > UINT32_MAX ? 512 : 64]; /* A small machine has a small stack. */
    mi_String text, given[8];
    mi_Draft draft = {bytes, sizeof bytes, 0, true, given};
    va_list values;
    va_start(values, pattern);
    mi_draft(&draft, pattern, &values);
    va_end(values);
    char *to = mi_string_new(&text, draft.size, draft.is_ascii);
    if (draft.size <= sizeof bytes) {
        mi_put_bytes(to, bytes, text.size);
    } else {
        mi_Draft whole = {to, text.size, 0, true, given};
        va_start(values, pattern);
        mi_draft(&whole, pattern, &values);
        va_end(values);
    }
    while (draft.given != given) mi_string_dec_ref(*--draft.given);
    return text;
}

static void mi_draft_quoted(mi_Draft *draft, mi_String text) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt0x", digits[] = "0123456789abcdef";
    mi_draft_byte(draft, '"');
    for (size_t i = 0; i < text.size; i++) {
        const unsigned char byte = (unsigned char)text.bytes[i];
        size_t known = 0;
        while (known < sizeof escaped && escaped[known] != text.bytes[i]) known++;
        const char escape[4] = {'\\', letters[known], digits[byte / 16], digits[byte % 16]};
        const size_t size = known < sizeof escaped ? 2 : byte < 0x20 || byte == 0x7F ? 4 : 1;
        mi_draft_bytes(draft, size == 1 ? text.bytes + i : escape, size);
    }
    mi_draft_byte(draft, '"');
}

/* The text as a Miri literal. */
static mi_String mi_string_quoted(mi_String text) {
    mi_Draft measure = {NULL, 0, 0, true, NULL};
    mi_String quoted;
    mi_draft_quoted(&measure, text);
    char *bytes = mi_string_new(&quoted, measure.size, mi_string_is_ascii(text));
    mi_Draft whole = {bytes, quoted.size, 0, true, NULL};
    mi_draft_quoted(&whole, text);
    return quoted;
}
