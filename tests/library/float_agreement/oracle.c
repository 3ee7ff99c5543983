/* What the C library says about floats. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char text[400];

void oracle_put(int64_t index, uint8_t byte) { text[index] = (char)byte; }

double oracle_parse(void) { return strtod(text, NULL); }

static bool reads_as(const char *digits, double value, bool is_single) {
    return (is_single ? strtof(digits, NULL) : strtod(digits, NULL)) == value;
}

/* The text has an exponent. It must read back, no shorter one may, and it must be the nearest such of its length. */
bool oracle_is_shortest(double value, bool is_single) {
    const size_t size = strcspn(text, "e");
    const int decimals = strchr(text, '.') ? (int)(size - strcspn(text, ".")) - 1 : 0;
    char nearest[400], shorter[400];
    snprintf(nearest, sizeof nearest, "%.*e", decimals, value);
    snprintf(shorter, sizeof shorter, "%.*e", decimals - 1, value);
    if (!reads_as(text, value, is_single) || (decimals > 0 && reads_as(shorter, value, is_single))) return false;
    return !reads_as(nearest, value, is_single) || strncmp(nearest, text, size) == 0;
}

bool oracle_is_fixed(double value, int64_t decimals) {
    char expected[400];
    snprintf(expected, sizeof expected, "%.*f", (int)decimals, value);
    return strcmp(expected, text) == 0;
}
