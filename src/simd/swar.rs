//! Tests of eight bytes at once in an ordinary 64-bit integer.

pub(super) const ONES: u64 = u64::from_ne_bytes([1; 8]);
pub(super) const TOPS: u64 = ONES << 7;
/// Byte `n` has bit `n` set.
#[allow(dead_code, reason = "some targets have only the portable back end")]
pub(super) const SINGLE_BITS: u64 = 0x8040_2010_0804_0201;

/// A test of one byte: `byte | ignore == value`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ByteTest {
    pub value: u8,
    pub ignore: u8,
}

/// The top bit of each zero byte. Unlike the shorter test that borrows between bytes, it is exact.
#[inline(always)]
pub(super) fn zero_bytes(eight: u64) -> u64 {
    !(((eight & !TOPS) + !TOPS) | eight) & TOPS
}

/// The lowest bit of each byte, gathered into one byte by a multiplication.
#[inline(always)]
pub(super) fn squeeze(eight: u64) -> u64 {
    eight.wrapping_mul(0x0102_0408_1020_4080) >> 56
}

#[inline(always)]
fn test_eight(eight: u64, test: ByteTest) -> u64 {
    squeeze(zero_bytes((eight | (ONES * u64::from(test.ignore))) ^ (ONES * u64::from(test.value))) >> 7)
}

/// Overlapping loads cover every length without a loop over bytes.
#[inline(always)]
pub(super) fn test_few(bytes: &[u8], test: ByteTest) -> u64 {
    let size = bytes.len();
    if let Some(&last) = bytes.last_chunk() {
        let mut found = test_eight(u64::from_le_bytes(last), test) << (size - 8);
        for (index, &eight) in bytes[..size - 1].as_chunks().0.iter().enumerate() {
            found |= test_eight(u64::from_le_bytes(eight), test) << (8 * index);
        }
        return found;
    }
    test_eight(load_short(bytes), test) & !(!0 << size)
}

/// Fewer than eight bytes, little-endian.
#[inline(always)]
fn load_short(bytes: &[u8]) -> u64 {
    let size = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            u64::from(u32::from_le_bytes(first)) | u64::from(u32::from_le_bytes(last)) << (8 * (size - 4))
        }
        _ if size == 0 => 0,
        _ => [0, size / 2, size - 1].iter().fold(0, |eight, &at| eight | u64::from(bytes[at]) << (8 * at)),
    }
}

/// Whether at most 16 bytes hold `byte`.
#[inline(always)]
pub fn has_byte(bytes: &[u8], byte: u8) -> bool {
    let matches = |eight: u64| zero_bytes(eight ^ (ONES * u64::from(byte)));
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return matches(u64::from_ne_bytes(first)) | matches(u64::from_ne_bytes(last)) != 0;
    }
    match (bytes.first_chunk::<4>(), bytes.last_chunk(), bytes) {
        (Some(&first), Some(&last), _) => matches(bytemuck::cast([first, last])) != 0,
        (_, _, []) => false,
        _ => (bytes[0] == byte) | (bytes[bytes.len() / 2] == byte) | (bytes[bytes.len() - 1] == byte),
    }
}
