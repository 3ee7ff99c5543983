/* Hints to the C compiler. Each has a fallback that does nothing. */

#if defined(__GNUC__)
#define MI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define MI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MI_NOINLINE __attribute__((noinline))
#define MI_COLD __attribute__((cold))
#else
#define MI_LIKELY(condition) (condition)
#define MI_UNLIKELY(condition) (condition)
#define MI_NOINLINE
#define MI_COLD
#endif

#if defined(__GNUC__)
#define MI_NORETURN __attribute__((noreturn))
#elif defined(_MSC_VER)
#define MI_NORETURN __declspec(noreturn)
#else
#define MI_NORETURN
#endif

/* Each copy of a dispatch has its own jump, which the processor predicts on its own. */
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define MI_DISPATCH __attribute__((always_inline))
#else
#define MI_DISPATCH
#endif

/* Memory that the compiler's analysis must not follow into: a static value there has no count to reach zero. */
#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__clang__)
#define MI_OPAQUE __attribute__((noipa))
#else
#define MI_OPAQUE MI_NOINLINE
#endif

/* An effect, for a loop that has no other. */
static inline void mi_keep_looping(void) {
    volatile bool is_looping = true;
    (void)is_looping;
}

/* The value of `void`, where one has to be stored. */
typedef uint8_t mi_Unit;
