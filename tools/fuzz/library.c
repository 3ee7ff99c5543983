/* A libFuzzer target for the function of library.mi that PARSER names. */
#include "parsers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    PARSER(data, size);
    return 0;
}
