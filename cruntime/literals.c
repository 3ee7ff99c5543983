/* Strings as generated code writes them. */

#define mi_text(ascii) mi_string_literal(ascii, sizeof(ascii) - 1, true)

#define mi_utf8_text(text) mi_string_literal(text, sizeof(text) - 1, false)

#define mi_string_is(text, ascii) mi_string_equals(text, mi_text(ascii))

/* `text + more`. Takes over `text`, which grows in place if nothing else holds it. */
static inline mi_String mi_string_extend(mi_String text, mi_String more) {
    mi_string_append(&text, more);
    return text;
}

#define mi_printf(...) mi_print_owned(mi_format(__VA_ARGS__))

#define mi_printfln(...) mi_println_owned(mi_format(__VA_ARGS__))

static void mi_print_owned(mi_String text) {
    mi_print(text);
    mi_string_dec_ref(text);
}

static void mi_println_owned(mi_String text) {
    mi_println(text);
    mi_string_dec_ref(text);
}
