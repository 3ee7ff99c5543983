/* Values that pass between Miri and C. */

/* Each thread has its own copy of a library's variables. Without thread-local storage, one may call at a time. */
/* unless freestanding */
#if defined(MI_API_THREAD_LOCAL)
#define MI_THREAD_LOCAL MI_API_THREAD_LOCAL
#elif defined(__GNUC__)
#define MI_THREAD_LOCAL __thread
#elif defined(_MSC_VER)
#define MI_THREAD_LOCAL __declspec(thread)
#else
#define MI_THREAD_LOCAL
#endif

/* when freestanding */
#if defined(MI_API_THREAD_LOCAL)
#define MI_THREAD_LOCAL MI_API_THREAD_LOCAL
#else
#define MI_THREAD_LOCAL
#endif

/* needs <string.h> */
static inline void mi_clear(void *value, size_t size) { memset(value, 0, size); }

/* C has no cast between a function's address and `void *`. */
/* needs <string.h> */
static inline void mi_copy_code(void *to, const void *from, size_t size) {
    (void)sizeof(char[sizeof(void (*)(void)) <= sizeof(void *) ? 1 : -1]);
    memcpy(to, from, size);
}

/* The host's bytes as a string that is valid for as long as they are. */
static mi_String mi_string_lent(const char *bytes, size_t size) {
    if (size > MI_STRING_LIMIT) mi_out_of_memory();
    mi_String text = mi_string_literal(size != 0 ? bytes : "", size, false);
    if (!mi_string_validate(&text)) mi_panic_literal("a string from C is not valid UTF-8", 0);
    return text;
}

static mi_String mi_string_from_c(const char *bytes, size_t size) {
    const mi_String text = mi_string_lent(bytes, size);
    return size == 0 ? text : mi_string_copy(bytes, size, mi_string_is_ascii(text));
}

static void *mi_items_alloc(mi_Size count, size_t item_size) {
    if ((size_t)count > PTRDIFF_MAX / item_size) mi_out_of_memory();
    return count == 0 ? NULL : mi_alloc((size_t)count * item_size, "items for C");
}

static void mi_items_free(const void *items, size_t size) {
    if (items != NULL) mi_free((void *)(uintptr_t)items, size);
}

static const char *mi_terminated_copy(mi_String text) {
    char *bytes = (char *)mi_alloc((size_t)text.size + 1, "text for C");
    *mi_put_bytes(bytes, text.bytes, text.size) = '\0';
    return bytes;
}

/* unless context */
#define mi_after_callback() ((void)0)

/* A library neither prints nor exits unless its host says so. */
/* when library */
/* unless freestanding */
#ifndef MI_HOST_PANIC
MI_DEFAULT void mi_host_panic(const char *message, const char *file, uint32_t line) {
    (void)message;
    (void)file;
    (void)line;
#if defined(__GNUC__)
    __builtin_trap();
#else
    *(volatile char *)NULL = 0;
#endif
}
#endif

/* A panic takes no memory from the host, so a long message is cut short, between characters. */
/* when library */
/* unless freestanding */
static MI_NORETURN MI_COLD void mi_panic_text(const char *bytes, size_t size, mi_Line line) {
    const char *file = mi_file_of(&line);
    char message[256];
    mi_throw(bytes, size);
    if (size >= sizeof message) size = mi_utf8_previous(bytes, sizeof message);
    *mi_put_bytes(message, bytes, size) = '\0';
    mi_stop(message, file, line);
}
