//! The vector operations that every back end has.

use super::lane::{Lane, Lanes, lanes};
use super::scalar;
use super::swar::{self, ByteTest};
use super::target::Target;

pub trait Simd: Target {
    /// Whether [`Simd::test_few`] is as cheap as a whole load.
    const HAS_MASKED_LOADS: bool = false;
    /// Whether one instruction moves the chosen lanes, of 4 bytes or more, to the front of a vector.
    const HAS_COMPRESS: bool = false;
    /// Whether [`Simd::expand`] has vector instructions for lanes of 4 and 8 bytes.
    const HAS_EXPAND: bool = false;
    /// Whether [`Simd::pick`] is one instruction. Otherwise it is not worth calling.
    const HAS_PERMUTE: bool = false;
    /// Whether that instruction chooses among the lanes of two vectors.
    const HAS_TWO_VECTOR_PERMUTE: bool = false;
    /// How many `u32`s [`Simd::pick`] chooses among.
    const PICKS_AMONG: usize = 1;
    type Vector: Copy;
    /// A truth value for each lane of a vector.
    type Mask: Copy;

    /// The bytes in a vector of `T`.
    fn stride<T: Lane>() -> usize;
    /// The vector at byte `at`. Panics past the end, a check that folds away for a slice of known length.
    fn load<T: Lane>(self, bytes: &[u8], at: usize) -> Self::Vector;
    fn store<T: Lane>(self, vector: Self::Vector, bytes: &mut [u8], at: usize);
    fn splat<T: Lane>(self, value: T) -> Self::Vector;

    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn xor(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// `so_far | a ^ b`
    #[inline(always)]
    fn or_difference(self, so_far: Self::Vector, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        self.or(so_far, self.xor(a, b))
    }
    /// Bytes that are 0 just where one of these is.
    fn zero_if_either(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The lesser of each pair of `u16` lanes.
    fn min_u16(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Wrapping, on the lanes' bits as integers.
    fn add<T: Lane>(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// Of the four little-endian `bytes` in each `u32` lane, the first `sizes` as a big-endian number, padded with
    /// zeros. Strings whose keys differ order as their keys do.
    fn sort_key(self, bytes: Self::Vector, sizes: Self::Vector) -> Self::Vector;
    /// All ones in the lanes, of 4 or 8 bytes, whose top bit is set.
    fn fill_sign<T: Lane>(self, a: Self::Vector) -> Self::Vector;
    /// The even and the odd lanes, of 4 or 8 bytes, of `a` followed by `b`.
    fn unzip<T: Lane>(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    /// The first, second, third and fourth `u32` of each 16 bytes in four vectors from byte `at`.
    #[inline(always)]
    fn load_quarters(self, bytes: &[u8], at: usize) -> [Self::Vector; 4] {
        let step = Self::stride::<u32>();
        let [a, b] = self.unzip::<u64>(self.load::<u32>(bytes, at), self.load::<u32>(bytes, at + step));
        let [c, d] = self.unzip::<u64>(self.load::<u32>(bytes, at + 2 * step), self.load::<u32>(bytes, at + 3 * step));
        // Halves first, so that a caller who uses two of the four pays for two.
        let [first, second] = self.unzip::<u32>(a, c);
        let [third, fourth] = self.unzip::<u32>(b, d);
        [first, second, third, fourth]
    }

    fn eq<T: Lane>(self, a: Self::Vector, b: Self::Vector) -> Self::Mask;
    fn lt<T: Lane>(self, a: Self::Vector, b: Self::Vector) -> Self::Mask;
    /// For floats only: an integer `a <= b` is the negation of `b < a`.
    fn le<T: Lane>(self, a: Self::Vector, b: Self::Vector) -> Self::Mask;

    fn both(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn either(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;
    fn but_not(self, a: Self::Mask, b: Self::Mask) -> Self::Mask;

    /// One bit for each of 64 lanes of `T`. `test` is given the byte offset of each vector. See [`pack!`].
    fn pack<T: Lane>(self, test: impl Fn(usize) -> Self::Mask) -> u64;

    /// One bit for each of at most 64 bytes, reading no others.
    #[inline(always)]
    fn test_few(self, bytes: &[u8], test: ByteTest) -> u64 {
        swar::test_few(bytes, test)
    }

    /// The `u32` of `table` at each index, or any of them for an index past [`Simd::PICKS_AMONG`].
    #[inline(always)]
    fn pick(self, table: &[u8], _indices: Self::Vector) -> Self::Vector {
        self.splat(bytemuck::pod_read_unaligned::<u32>(&table[..4]))
    }

    /// The bit of `table` at each index, modulo 256.
    #[inline(always)]
    fn look_up(self, table: &[u8; 32], indices: &Lanes) -> u64 {
        let bit = |index: u32| u64::from(table[index as usize / 8 % 32] >> (index % 8) & 1);
        indices.iter().rev().fold(0, |word, &index| word << 1 | bit(index))
    }

    /// One bit for each of 64 bytes: whether `set` has it. Byte `b` is bit `b / 16 % 8` of `set[b / 128][b % 16]`.
    #[inline(always)]
    fn in_set(self, set: &[[u8; 16]; 2], bytes: &[u8; 64]) -> u64 {
        let has = |byte: u8| set[usize::from(byte / 128)][usize::from(byte % 16)] >> (byte / 16 % 8) & 1;
        bytes.iter().rev().fold(0, |word, &byte| word << 1 | u64::from(has(byte)))
    }

    /// For each byte, `tables[0]` at its low four bits ANDed with `tables[1]` at its high four.
    #[inline(always)]
    fn by_nibbles(self, tables: &[[u8; 16]; 2], bytes: Self::Vector) -> Self::Vector {
        let mut each = [0; 64];
        self.store::<u8>(bytes, &mut each, 0);
        for byte in &mut each[..Self::stride::<u8>()] {
            *byte = tables[0][usize::from(*byte % 16)] & tables[1][usize::from(*byte / 16)];
        }
        self.load::<u8>(&each, 0)
    }

    /// Moves the rows of `keep`, out of 64 of `WIDTH` bytes, to the front of `to`, which has room for all 64.
    #[inline(always)]
    fn compress<const WIDTH: usize>(self, from: &[u8], keep: u64, to: &mut [u8]) {
        scalar::compress::<WIDTH>(from, keep, to);
    }

    /// The reverse: moves the first rows of `from` to the rows of `places`, with any bytes between.
    #[inline(always)]
    fn expand<const WIDTH: usize>(self, from: &[[u8; WIDTH]; 64], places: u64) -> [[u8; WIDTH]; 64] {
        scalar::expand(from, places)
    }

    /// Moves the bits of `keep` to the low end.
    #[inline(always)]
    fn compress_bits(self, bits: u64, keep: u64) -> u64 {
        scalar::compress_bits(bits, keep)
    }

    /// The reverse: moves the lowest bits to the set bits of `places`, with zeros between.
    #[inline(always)]
    fn expand_bits(self, bits: u64, places: u64) -> u64 {
        scalar::expand_bits(bits, places)
    }

    /// A hint, which reads nothing and so may name any address.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}
}

/// `pack!(s, T, |at| mask)`: [`Simd::pack`] with its test inlined.
macro_rules! pack {
    ($s:expr, $lane:ty, |$at:ident| $mask:expr) => {
        $s.pack::<$lane>(
            #[inline(always)]
            |$at| $mask,
        )
    };
}
pub(crate) use pack;

/// `rows_where!(s, |a, b = rows.sizes| mask)`: one bit a row, from a test on vectors of the named [`Lanes`].
macro_rules! rows_where {
    ($s:expr, |$($name:ident $(= $($path:ident).+ $([$index:literal])?)?),+| $mask:expr) => {{
        $($(let $name = &$($path).+ $([$index])?;)? let $name: &[u8; 256] = bytemuck::cast_ref::<$crate::simd::Lanes, _>(&$name);)+
        $crate::simd::pack!($s, u32, |at| {
            $(let $name = $s.load::<u32>($name, at);)+
            $mask
        })
    }};
}
pub(crate) use rows_where;

/// The bit of `table` at each index, or any bit past its end.
#[inline(always)]
pub fn bits_at<S: Simd>(s: S, table: &[u8], indices: &Lanes) -> u64 {
    let signs = if cfg!(target_endian = "little") && table.len() == 4 * S::PICKS_AMONG && S::HAS_PERMUTE {
        let mut words = lanes!(|row| indices[row] / 32);
        for at in (0..256).step_by(S::stride::<u32>()) {
            let picked = s.pick(table, s.load::<u32>(bytemuck::cast_slice(&words), at));
            s.store::<u32>(picked, bytemuck::cast_slice_mut(&mut words), at);
        }
        lanes!(|row| words[row] << (31 - indices[row] % 32))
    } else {
        scalar::bits_to_signs(table, indices)
    };
    let zero = s.splat(0u32);
    rows_where!(s, |signs| s.lt::<i32>(signs, zero))
}

/// A bit for each of the words that isn't 0.
#[inline(always)]
pub fn nonzero_words<S: Simd>(s: S, words: &[u64; 64]) -> u64 {
    !pack!(s, u64, |at| s.eq::<u64>(s.load::<u64>(bytemuck::cast_slice(words), at), s.splat(0u64)))
}
