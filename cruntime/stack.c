/* Stack overflow as a panic. Calls pay nothing for it: the system's guard page raises a signal, and the return
   addresses on the full stack tell which function filled it. */

/* Where the linker marks the ends of a section, each function that can recurse gets one. */
#if defined(__GNUC__) && defined(__ELF__)
#define MI_WATCHED(function) \
    __attribute__((section("code_of_" #function))); \
    extern const char __start_code_of_##function[] __attribute__((weak)); \
    extern const char __stop_code_of_##function[] __attribute__((weak))
#define MI_CODE_OF(function) __start_code_of_##function, __stop_code_of_##function
#else
#define MI_WATCHED(function)
#define MI_CODE_OF(function) NULL, NULL
#endif

typedef struct mi_Watched {
    const char *start, *end;
    const char *message;
    mi_Line line;
} mi_Watched;

#if defined(__GNUC__)
#define MI_UNSANITIZED __attribute__((no_sanitize_address))
#else
#define MI_UNSANITIZED
#endif

/* needs <string.h> */
#if defined(__unix__) || defined(__APPLE__)
#include <signal.h>
#include <sys/resource.h>

static struct {
    uintptr_t top, limit;
    const mi_Watched *functions;
    size_t count;
    char for_handler[1 << 17];
} mi_stack;

static MI_UNSANITIZED size_t mi_count_returns(const mi_Watched *function, uintptr_t from, uintptr_t to) {
    size_t count = 0;
    for (; from < to; from += sizeof from) {
        const uintptr_t word = *(const volatile uintptr_t *)from;
        if (word > (uintptr_t)function->start && word <= (uintptr_t)function->end) count++;
    }
    return count;
}

static void mi_on_fault(int number, siginfo_t *fault, void *context) {
    const uintptr_t depth = mi_stack.top - (uintptr_t)fault->si_addr;
    const uintptr_t middle = (mi_stack.top - depth / 2) / sizeof depth * sizeof depth;
    const mi_Watched *culprit = mi_stack.count == 1 ? mi_stack.functions : NULL;
    size_t most = 0;
    (void)context;
    if (depth / 2 >= mi_stack.limit) {
        /* It is some other fault, which ends the program. */
        signal(number, SIG_DFL);
        raise(number);
    }
    for (size_t i = 0; i < mi_stack.count; i++) {
        const size_t count = mi_count_returns(&mi_stack.functions[i], middle, middle + depth / 32);
        if (count > most) culprit = &mi_stack.functions[i];
        if (count > most) most = count;
    }
    if (culprit == NULL) mi_stop("stack overflow", "", 0);
    mi_panic_text(culprit->message, strlen(culprit->message), culprit->line);
}

static MI_UNSANITIZED void mi_watch_stack(const mi_Watched *functions, size_t count) {
    struct rlimit limit;
    struct sigaction action;
    stack_t spare;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
    mi_stack.top = (uintptr_t)&limit / sizeof(void *) * sizeof(void *);
    mi_stack.limit = (uintptr_t)limit.rlim_cur;
    mi_stack.functions = functions;
    mi_stack.count = count;
    memset(&spare, 0, sizeof spare);
    spare.ss_sp = mi_stack.for_handler;
    spare.ss_size = sizeof mi_stack.for_handler;
    memset(&action, 0, sizeof action);
    action.sa_sigaction = mi_on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    if (sigaltstack(&spare, NULL) != 0) return;
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
}
#else
#define mi_watch_stack(functions, count) ((void)(functions), (void)(count))
#endif
