// Packs numbers into bytes seven bits at a time, unpacks them, and takes checksums of the bytes.
const NUMBERS: usize = 4000000;

fn crc_table() -> [u32; 256] {
    let step = |crc: u32, _| if crc & 1 == 1 { (crc >> 1) ^ 0xEDB88320 } else { crc >> 1 };
    std::array::from_fn(|i| (0..8).fold(i as u32, step))
}

fn crc32(table: &[u32; 256], bytes: &[u8]) -> u32 {
    !bytes.iter().fold(u32::MAX, |crc, &byte| table[((crc ^ byte as u32) & 255) as usize] ^ (crc >> 8))
}

fn pack(state: &mut u64, count: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    for _ in 0..count {
        *state ^= *state << 13;
        *state ^= *state >> 7;
        *state ^= *state << 17;
        let mut number = *state >> (32 + (*state & 31));
        while number >= 128 {
            bytes.push(number as u8 | 128);
            number >>= 7;
        }
        bytes.push(number as u8);
    }
    bytes
}

fn unpacked_bits(bytes: &[u8]) -> i64 {
    let (mut bits, mut number, mut shift) = (0, 0u64, 0);
    for &byte in bytes {
        number |= ((byte & 127) as u64) << shift;
        shift += 7;
        if byte < 128 {
            bits += number.count_ones() as i64;
            (number, shift) = (0, 0);
        }
    }
    bits
}

fn main() {
    let table = crc_table();
    let mut state = 19;
    for count in [20, 1000000] {
        let (mut checksum, mut bits) = (0u32, 0);
        for _ in 0..NUMBERS / count {
            let bytes = pack(&mut state, count);
            checksum = checksum.rotate_left(5) ^ crc32(&table, &bytes);
            bits += unpacked_bits(&bytes);
        }
        println!("{count}: {checksum} {bits}");
    }
}
