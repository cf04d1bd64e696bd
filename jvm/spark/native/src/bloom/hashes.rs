//! XXH64 and 32-bit Murmur3 of one little-endian integer. With the length fixed they have no branch, and so a loop over
//! them compiles to vector instructions.

const PRIME_1: u64 = 0x9e37_79b1_85eb_ca87;
const PRIME_2: u64 = 0xc2b2_ae3d_27d4_eb4f;
const PRIME_3: u64 = 0x1656_67b1_9e37_79f9;
const PRIME_4: u64 = 0x85eb_ca77_c2b2_ae63;
const PRIME_5: u64 = 0x27d4_eb2f_1656_67c5;

#[inline(always)]
pub fn xxhash64_int(value: u32, seed: u64) -> u64 {
    let hash = seed.wrapping_add(PRIME_5 + 4) ^ u64::from(value).wrapping_mul(PRIME_1);
    avalanche(hash.rotate_left(23).wrapping_mul(PRIME_2).wrapping_add(PRIME_3))
}

#[inline(always)]
pub fn xxhash64_long(value: u64, seed: u64) -> u64 {
    let hash = seed.wrapping_add(PRIME_5 + 8) ^ value.wrapping_mul(PRIME_2).rotate_left(31).wrapping_mul(PRIME_1);
    avalanche(hash.rotate_left(27).wrapping_mul(PRIME_1).wrapping_add(PRIME_4))
}

#[inline(always)]
fn avalanche(mut hash: u64) -> u64 {
    hash = (hash ^ hash >> 33).wrapping_mul(PRIME_2);
    hash = (hash ^ hash >> 29).wrapping_mul(PRIME_3);
    hash ^ hash >> 32
}

#[inline(always)]
pub fn murmur3_long(value: u64, seed: i32) -> i32 {
    let mut hash = seed as u32;
    for half in [value as u32, (value >> 32) as u32] {
        hash ^= half.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        hash = hash.rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64);
    }
    hash ^= size_of::<u64>() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    (hash ^ hash >> 16) as i32
}
