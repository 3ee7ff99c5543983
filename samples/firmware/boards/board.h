/* What each board gives a program. Its start-up code calls `main`, and ends with the status that this returns. */
#ifndef BOARD_H
#define BOARD_H

#include <stddef.h>
#include <stdint.h>

void board_write(const char *bytes, size_t size);
__attribute__((noreturn)) void board_exit(int status);

/* The memory that neither variables nor the stack use. */
char *board_heap_start(void);
char *board_heap_end(void);

#endif
