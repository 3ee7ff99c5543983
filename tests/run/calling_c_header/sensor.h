#include <stddef.h>

typedef struct {
    long hidden;
    short gain;
    const char *label;
    int offset;
} Sensor;

struct reading {
    int value;
};

#define TWICE(x) ((x) + (x))

static inline struct reading sample(Sensor *sensor) {
    struct reading reading = {sensor->gain * 10 + sensor->offset + (int)sensor->hidden++};
    sensor->label = "used";
    return reading;
}

static inline int compare_with(int (*compare)(const void *, const void *)) { return compare("a", "bc"); }
