/* The ATmega328P, on avr-libc's start-up code, which calls `exit` with the result of `main`. */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <avr/sleep.h>
#include <stdlib.h>

#include "board.h"

enum { STACK_SIZE = 512 };

extern char __heap_start[];

static void send(char byte) {
    UCSR0B = _BV(TXEN0);
    loop_until_bit_is_set(UCSR0A, UDRE0);
    UDR0 = (uint8_t)byte;
}

void board_write(const char *bytes, size_t size) {
    while (size-- > 0) send(*bytes++);
}

/* simavr has no exit status, so it ends the output: `$`, two hexadecimal digits and a line feed. */
void board_exit(int status) {
    send('$');
    for (int shift = 4; shift >= 0; shift -= 4) {
        const int digit = status >> shift & 0xF;
        send((char)(digit < 10 ? '0' + digit : 'a' + digit - 10));
    }
    send('\n');
    cli();
    sleep_enable();
    for (;;) sleep_cpu();
}

__attribute__((used)) void exit(int status) { board_exit(status); }

char *board_heap_start(void) { return __heap_start; }

char *board_heap_end(void) { return (char *)(RAMEND + 1 - STACK_SIZE); }
