/* SHA-256 of a stream of bytes. */
#include <string.h>

#include "../harness.h"

static const uint32_t start[8] = {
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19,
};
static const uint32_t round_constants[64] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};

typedef struct {
    uint32_t state[8];
    uint8_t block[64];
    uint32_t size;
} Sha256;

static uint32_t rotate_right(uint32_t x, int count) { return x >> count | x << (32 - count); }

static void compress(Sha256 *self) {
    uint32_t w[64] = {0}, v[8];
    for (int i = 0; i < 64; i++) w[i >> 2] = w[i >> 2] << 8 | self->block[i];
    for (int i = 16; i < 64; i++) {
        const uint32_t low = rotate_right(w[i - 15], 7) ^ rotate_right(w[i - 15], 18) ^ (w[i - 15] >> 3);
        const uint32_t high = rotate_right(w[i - 2], 17) ^ rotate_right(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + low + w[i - 7] + high;
    }
    memcpy(v, self->state, sizeof v);
    for (int i = 0; i < 64; i++) {
        const uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]);
        const uint32_t majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        const uint32_t mixed_e = rotate_right(v[4], 6) ^ rotate_right(v[4], 11) ^ rotate_right(v[4], 25);
        const uint32_t mixed_a = rotate_right(v[0], 2) ^ rotate_right(v[0], 13) ^ rotate_right(v[0], 22);
        const uint32_t sum = v[7] + mixed_e + choice + round_constants[i] + w[i];
        v[7] = v[6];
        v[6] = v[5];
        v[5] = v[4];
        v[4] = v[3] + sum;
        v[3] = v[2];
        v[2] = v[1];
        v[1] = v[0];
        v[0] = sum + mixed_a + majority;
    }
    for (int i = 0; i < 8; i++) self->state[i] += v[i];
}

static void add(Sha256 *self, uint8_t byte) {
    self->block[self->size++ & 63] = byte;
    if ((self->size & 63) == 0) compress(self);
}

static void finish(Sha256 *self) {
    const uint32_t bits = self->size << 3;
    add(self, 0x80);
    while ((self->size & 63) != 60) add(self, 0);
    for (int i = 0; i < 4; i++) add(self, (uint8_t)(bits >> (24 - 8 * i)));
}

int mi_main(void) {
    Sha256 hash = {{0}, {0}, 0};
    memcpy(hash.state, start, sizeof start);
    for (int i = 0; i < 1000; i++) add(&hash, next_input());
    finish(&hash);
    for (int i = 0; i < 8; i++) report(hash.state[i]);
    return 0;
}
