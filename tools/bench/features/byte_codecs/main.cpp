// Packs numbers into bytes seven bits at a time, unpacks them, and takes checksums of the bytes.
#include <array>
#include <bit>
#include <cstdint>
#include <iostream>
#include <vector>

constexpr int kNumbers = 4000000;

using Table = std::array<uint32_t, 256>;

static Table crc_table() {
  Table table;
  for (uint32_t i = 0; i < 256; i++) {
    uint32_t crc = i;
    for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xEDB88320 : crc >> 1;
    table[i] = crc;
  }
  return table;
}

static uint32_t crc32(const Table& table, const std::vector<uint8_t>& bytes) {
  uint32_t crc = 0xFFFFFFFF;
  for (uint8_t byte : bytes) crc = table[(crc ^ byte) & 255] ^ (crc >> 8);
  return ~crc;
}

static std::vector<uint8_t> pack(uint64_t& state, int count) {
  std::vector<uint8_t> bytes;
  for (int i = 0; i < count; i++) {
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    uint64_t number = state >> (32 + (state & 31));
    for (; number >= 128; number >>= 7) bytes.push_back(number | 128);
    bytes.push_back(number);
  }
  return bytes;
}

static int64_t unpacked_bits(const std::vector<uint8_t>& bytes) {
  int64_t bits = 0;
  uint64_t number = 0;
  int shift = 0;
  for (uint8_t byte : bytes) {
    number |= uint64_t(byte & 127) << shift;
    shift += 7;
    if (byte < 128) {
      bits += std::popcount(number);
      number = shift = 0;
    }
  }
  return bits;
}

int main() {
  const Table table = crc_table();
  uint64_t state = 19;
  for (int count : {20, 1000000}) {
    uint32_t checksum = 0;
    int64_t bits = 0;
    for (int i = 0; i < kNumbers / count; i++) {
      const std::vector<uint8_t> bytes = pack(state, count);
      checksum = std::rotl(checksum, 5) ^ crc32(table, bytes);
      bits += unpacked_bits(bytes);
    }
    std::cout << count << ": " << checksum << ' ' << bits << '\n';
  }
}
