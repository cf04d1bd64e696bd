//! Back ends and dispatch: the only place that names an instruction set.
//!
//! Kernels are written once over [`Simd`], 64 rows at a time. A value of a back end's type proves that the
//! CPU has it, so its methods are safe. They become single instructions only when inlined into
//! [`Simd::vectorize`], so everything between the two is `#[inline(always)]`.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
mod lane;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
mod scalar;

pub use backend::{Backend, NAMES, choose, chosen, is_built, requested, switch_to, without_downclocking};
pub(crate) use backend::{dispatch, with_backend};
pub use lane::{Class, Lane};
pub use portable::has_byte;
pub use scalar::{Ones, gather, low_bits, prevent_vectorization, runs};

/// One number for each of 64 rows.
pub type Lanes = [u32; 64];

/// A test of one byte: `byte | ignore == value`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ByteTest {
    pub value: u8,
    pub ignore: u8,
}

pub trait Simd: Copy {
    /// Whether [`Simd::test_few`] is as cheap as a whole load.
    const HAS_MASKED_LOADS: bool = false;
    /// Whether one instruction moves the chosen lanes, of 4 bytes or more, to the front of a vector.
    const HAS_COMPRESS: bool = false;
    /// Whether [`Simd::pick`] is one instruction. Otherwise it is not worth calling.
    const HAS_PERMUTE: bool = false;
    /// Whether that instruction chooses among the lanes of two vectors.
    const HAS_TWO_VECTOR_PERMUTE: bool = false;
    /// How many `u32`s [`Simd::pick`] chooses among.
    const PICKS_AMONG: usize = 1;
    type Vector: Copy;
    /// A truth value for each lane of a vector.
    type Mask: Copy;

    /// Calls `body` in a function of its own that is compiled for this back end.
    #[inline(always)]
    fn vectorize<R>(self, body: impl FnOnce() -> R) -> R {
        self.vectorize_with(
            ((), (), (), ()),
            #[inline(always)]
            |_| body(),
        )
    }

    /// The same with arguments, which travel in registers where captures would go through memory.
    fn vectorize_with<A, B, C, D, R>(self, arguments: (A, B, C, D), body: impl FnOnce((A, B, C, D)) -> R) -> R;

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
    /// Wrapping, on the lanes' bits as integers.
    fn add<T: Lane>(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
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
        let ([first, second], [third, fourth]) = (self.unzip::<u32>(a, c), self.unzip::<u32>(b, d));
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
        portable::test_few(bytes, test)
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

    /// Moves the rows of `keep`, out of 64 of `WIDTH` bytes, to the front of `to`, which has room for all 64.
    #[inline(always)]
    fn compress<const WIDTH: usize>(self, from: &[u8], keep: u64, to: &mut [u8]) {
        scalar::compress::<WIDTH>(from, keep, to);
    }

    /// Moves the bits of `keep` to the low end.
    #[inline(always)]
    fn compress_bits(self, bits: u64, keep: u64) -> u64 {
        scalar::compress_bits(bits, keep)
    }

    /// A hint, which reads nothing and so may name any address.
    #[inline(always)]
    fn prefetch(self, _address: *const u8) {}
}

/// Runs intrinsics that touch no memory.
#[allow(unused_macros, reason = "some targets have only the portable back end")]
macro_rules! proven {
    ($($body:tt)+) => {
        // SAFETY: used only where a value of the back end's type proves that the CPU has these instructions.
        unsafe { $($body)+ }
    };
}
#[allow(unused_imports, reason = "some targets have only the portable back end")]
use proven;

/// `vectorized!(s, body)`: [`Simd::vectorize`] with its body inlined. `vectorized!(s, with(a, b, c, d), body)` passes
/// those variables as arguments.
macro_rules! vectorized {
    ($s:expr, with($($argument:tt),+), $body:expr) => {
        $crate::simd::Simd::vectorize_with(
            $s,
            ($($argument),+),
            #[inline(always)]
            move |($($argument),+)| $body,
        )
    };
    ($s:expr, $body:expr) => {
        $crate::simd::Simd::vectorize(
            $s,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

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

/// `lanes!(|row| value)`: a number for each of 64 rows, in a loop for the compiler to vectorise.
macro_rules! lanes {
    (|$row:ident| $value:expr) => {{
        let mut lanes: $crate::simd::Lanes = [0; 64];
        for ($row, lane) in lanes.iter_mut().enumerate() {
            *lane = $value;
        }
        lanes
    }};
}
pub(crate) use lanes;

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
        let mut bytes = lanes!(|row| indices[row] / 8);
        gather(table, &mut bytes);
        lanes!(|row| bytes[row] << (31 - indices[row] % 8))
    };
    let zero = s.splat(0u32);
    rows_where!(s, |signs| s.lt::<i32>(signs, zero))
}

/// A bit for each of the words that isn't 0.
#[inline(always)]
pub fn nonzero_words<S: Simd>(s: S, words: &[u64; 64]) -> u64 {
    !pack!(s, u64, |at| s.eq::<u64>(s.load::<u64>(bytemuck::cast_slice(words), at), s.splat(0u64)))
}
