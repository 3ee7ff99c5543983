/* Two threads use state.mi at once. Each must see only its own variables. */
#include <assert.h>
#include <pthread.h>
#include <string.h>

#include "state.h"

#ifdef WITH_CONTEXT
#define CALL(result, function, ...) assert(function(context, __VA_ARGS__, &result) == STATE_OK)
#else
#define CALL(result, function, ...) result = function(__VA_ARGS__)
#endif

static int64_t same(void *unused, int64_t value) {
    (void)unused;
    return value;
}

static void *work(void *unused) {
#ifdef WITH_CONTEXT
    state_context_t *context = state_context_open(NULL);
#endif
    for (int64_t round = 1; round <= 50; round++) {
        state_String text;
        int64_t number;
        bool matches;
        CALL(text, state_square, 3);
        CALL(matches, state_is_number, text.bytes, text.size);
        CALL(number, state_churn, 300);
        assert(matches && strcmp(text.bytes, "9") == 0 && number == 8);
        CALL(number, state_apply, same, NULL);
        assert(number == round);
#ifdef WITH_CONTEXT
        state_count(context, &number);
        state_String_free(context, text);
    }
    state_context_close(context);
#else
        state_count();
        state_String_free(text);
    }
    state_module_free();
#endif
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, work, NULL);
    work(NULL);
    return pthread_join(other, NULL);
}
