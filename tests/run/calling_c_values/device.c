#include <stdint.h>
#include <string.h>

enum Reply { ACK = 6, NAK = 21 };
struct Frame {
    enum Reply reply;
    uint8_t bytes[3];
    double level;
};
struct Wide {
    int64_t a, b, c, d, e;
};

enum Reply answer(enum Reply reply) { return reply == ACK ? NAK : ACK; }

struct Frame bump(struct Frame frame, enum Reply *before) {
    *before = frame.reply;
    frame.reply = answer(frame.reply);
    frame.bytes[2]++;
    frame.level *= 2;
    return frame;
}

int32_t measure(const char *text) { return (int32_t)strlen(text); }

void fill(int32_t *items, int32_t count, int32_t (*make)(int32_t)) {
    for (int32_t i = 0; i < count; i++) items[i] = make(i);
}

int32_t first(const int32_t *items) { return items[0]; }

int64_t with_wide(int64_t (*use)(struct Wide)) {
    const struct Wide wide = {1, 2, 3, 4, 5};
    return use(wide);
}

static void (*handler)(void);
void on_tick(void (*function)(void)) { handler = function; }
void tick(void) { handler(); }
