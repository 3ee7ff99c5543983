# Packs numbers into bytes seven bits at a time, unpacks them, and takes checksums of the bytes.
import std/[bitops, strformat]

const numbers = 4000000

proc crcTable(): array[256, uint32] =
  for i in 0 ..< 256:
    var crc = uint32(i)
    for _ in 0 ..< 8:
      crc = if (crc and 1) == 1: (crc shr 1) xor 0xEDB88320'u32 else: crc shr 1
    result[i] = crc

proc crc32(table: array[256, uint32], bytes: seq[uint8]): uint32 =
  var crc = 0xFFFFFFFF'u32
  for byte in bytes:
    crc = table[(crc xor byte) and 255] xor (crc shr 8)
  not crc

proc pack(state: var uint64, count: int): seq[uint8] =
  for _ in 0 ..< count:
    state = state xor (state shl 13)
    state = state xor (state shr 7)
    state = state xor (state shl 17)
    var number = state shr (32 + (state and 31))
    while number >= 128:
      result.add(uint8(number and 127) or 128)
      number = number shr 7
    result.add(uint8(number))

proc unpackedBits(bytes: seq[uint8]): int =
  var number = 0'u64
  var shift = 0
  for byte in bytes:
    number = number or (uint64(byte and 127) shl shift)
    shift += 7
    if byte < 128:
      result += popcount(number)
      number = 0
      shift = 0

proc main() =
  let table = crcTable()
  var state = 19'u64
  for count in [20, 1000000]:
    var checksum = 0'u32
    var bits = 0
    for _ in 0 ..< numbers div count:
      let bytes = pack(state, count)
      checksum = rotateLeftBits(checksum, 5) xor crc32(table, bytes)
      bits += unpackedBits(bytes)
    echo &"{count}: {checksum} {bits}"

main()
