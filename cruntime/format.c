/* Formatted strings, and strings in quotes. */

/* Text is gathered here as long as it fits, and measured in any case. */
typedef struct mi_Draft {
    char *bytes;
    size_t capacity;
    uint64_t size;
    bool is_ascii;
} mi_Draft;

/* Passed in, so that only a program that formats floats holds the code for it. */
typedef void mi_FloatDrafter(mi_Draft *draft, double value, bool is_single);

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

/* needs <stdarg.h> */
static inline void mi_draft(mi_Draft *draft, const char *pattern, va_list values, mi_FloatDrafter *floats) {
    for (; *pattern != '\0'; pattern++) {
        if (*pattern != '%' || *++pattern == '%') {
            mi_draft_byte(draft, *pattern);
            draft->is_ascii &= (unsigned char)*pattern < 0x80;
        } else if (*pattern == 'd') {
            const int64_t value = va_arg(values, int64_t);
            mi_draft_integer(draft, mi_magnitude(value), value < 0);
        } else if (*pattern == 's') {
            const mi_String text = va_arg(values, mi_String);
            mi_draft_bytes(draft, text.bytes, text.size);
            draft->is_ascii &= mi_string_is_ascii(text);
        } else if (*pattern == 'u') {
            mi_draft_integer(draft, va_arg(values, uint64_t), false);
        } else if (*pattern == 'b') {
            const bool value = va_arg(values, int) != 0;
            mi_draft_bytes(draft, value ? "true" : "false", value ? 4 : 5);
        } else if (*pattern == '0') {
            mi_draft_byte(draft, '\0');
        } else if (floats) {
            floats(draft, va_arg(values, double), *pattern == 'f');
        }
    }
}

/* Short text is drafted on the stack and copied. Longer text is drafted again, now that its size is known. The
   caller starts both lists, because va_copy of a list just started stalls the processor. */
/* needs <stdarg.h> */
static mi_String mi_format_list(const char *pattern, va_list values, va_list again, mi_FloatDrafter *floats) {
    char bytes[SIZE_MAX > UINT32_MAX ? 512 : 64]; /* A small machine has a small stack. */
    mi_Draft draft = {NULL, sizeof bytes, 0, true};
    mi_String text;
    char *to;
    draft.bytes = bytes;
    mi_draft(&draft, pattern, values, floats);
    to = mi_string_new(&text, draft.size, draft.is_ascii);
    if (draft.size <= sizeof bytes) {
        mi_put_bytes(to, bytes, text.size);
    } else {
        mi_Draft whole = {to, text.size, 0, true};
        mi_draft(&whole, pattern, again, floats);
    }
    return text;
}

/* %s is an mi_String, %d an int64_t, %u a uint64_t, %b a bool, %0 a NUL and %% itself. */
/* needs <stdarg.h> */
static mi_String mi_format(const char *pattern, ...) {
    mi_String text;
    va_list values, again;
    va_start(values, pattern);
    va_start(again, pattern);
    text = mi_format_list(pattern, values, again, NULL);
    va_end(again);
    va_end(values);
    return text;
}

/* As mi_format, and %g is a double and %f a float. */
/* needs <stdarg.h> */
static mi_String mi_format_floats(const char *pattern, ...) {
    mi_String text;
    va_list values, again;
    va_start(values, pattern);
    va_start(again, pattern);
    if (pattern[0] == '%' && pattern[1] == 'g' && pattern[2] == '\0') {
        text = mi_float_text(va_arg(values, double));
    } else {
        text = mi_format_list(pattern, values, again, mi_draft_float);
    }
    va_end(again);
    va_end(values);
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
    mi_Draft measure = {NULL, 0, 0, true};
    mi_String quoted;
    mi_draft_quoted(&measure, text);
    char *bytes = mi_string_new(&quoted, measure.size, mi_string_is_ascii(text));
    mi_Draft whole = {bytes, quoted.size, 0, true};
    mi_draft_quoted(&whole, text);
    return quoted;
}
