#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint8_t next_input(void);
void report(uint32_t value);
