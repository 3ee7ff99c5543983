#include "board.h"

int mi_main(void) {
    board_write("Hello, world!\n", 14);
    return 0;
}
