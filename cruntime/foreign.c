/* Calling the user's C functions, and reading what they point at. */

#ifdef __cplusplus
#define MI_EXTERN extern "C"
#else
#define MI_EXTERN extern
#endif

/* All zeros, for a struct whose members mic does not know. */
#ifdef __cplusplus
#define MI_ZEROS {}
#else
#define MI_ZEROS {0}
#endif

/* For a callback whose pointers have types of their own in the header. */
#define MI_ANY_FUNCTION(function) ((void *)(uintptr_t)(function))

/* The text with a NUL after it. */
static mi_String mi_string_terminated(mi_String text, mi_Line line) {
    mi_String terminated;
    for (size_t i = 0; i < text.size; i++) {
        if (text.bytes[i] == '\0') mi_panic_literal("a string that holds NUL cannot be passed to C", line);
    }
    *mi_put_bytes(mi_string_new(&terminated, (uint64_t)text.size + 1, false), text.bytes, text.size) = '\0';
    return terminated;
}

static inline bool mi_pointer_is_null(const void *pointer) { return pointer == NULL; }

static inline void *mi_pointer_moved(void *pointer, int64_t bytes) { return (char *)pointer + bytes; }

static inline void *mi_pointer_at(const void *pointers, int64_t index) {
    void *pointer;
    mi_put_bytes((char *)&pointer, (const char *)pointers + (size_t)index * sizeof pointer, sizeof pointer);
    return pointer;
}

static mi_String mi_pointer_text(const void *pointer) {
    const char *bytes = (const char *)pointer;
    size_t size = 0;
    while (bytes != NULL && bytes[size] != '\0') size++;
    return mi_string_repaired(mi_string_copy(bytes, size, false));
}

static inline void mi_pointer_load(const void *pointer, uint8_t *bytes, int64_t count) {
    mi_put_bytes((char *)bytes, (const char *)pointer, (size_t)count);
}

static inline void mi_pointer_store(void *pointer, const uint8_t *bytes, int64_t count) {
    mi_put_bytes((char *)pointer, (const char *)bytes, (size_t)count);
}
