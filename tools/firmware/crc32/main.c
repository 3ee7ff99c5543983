/* CRC-32 with a table for four bits at a time. */
#include "../harness.h"

static const uint32_t table[16] = {
    0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4, 0x4DB26158, 0x5005713C,
    0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C, 0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
};

static uint32_t crc32(uint32_t start, const uint8_t *bytes, size_t size) {
    uint32_t crc = ~start;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = (crc >> 4) ^ table[crc & 15];
        crc = (crc >> 4) ^ table[crc & 15];
    }
    return ~crc;
}

int mi_main(void) {
    uint8_t packet[256] = {0};
    uint32_t crc = 0;
    for (int i = 0; i < 256; i++) packet[i] = next_input();
    for (int round = 0; round < 16; round++) crc = crc32(crc, packet, sizeof packet);
    report(crc);
    return 0;
}
