//! Back ends and dispatch: the only place that names an instruction set.
//!
//! Kernels are written once over [`Simd`], 64 rows at a time. A value of a back end's type proves that the
//! CPU has it, so its methods are safe. They become single instructions only when inlined into the body of
//! [`vectorized!`], so everything between the two is `#[inline(always)]`.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod backend;
mod lane;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
#[cfg(target_arch = "x86_64")]
mod pext;
mod portable;
mod scalar;
mod swar;
mod target;
#[cfg(test)]
mod tests;
mod unpack;
mod vector;

pub use backend::{Backend, NAMES, chosen, switch_to, without_downclocking};
pub use backend::{choose, choose_without_locking, requested, requested_without_locking};
pub(crate) use backend::{dispatch, dispatch_unpack, with_backend};
pub(crate) use lane::lanes;
pub use lane::{Lane, Lanes};
pub use scalar::{Ones, gather, low_bits, prevent_vectorization, runs};
pub use swar::{ByteTest, has_byte};
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
pub use target::Instructions;
pub use target::Target;
pub(crate) use target::vectorized;
pub use unpack::{Unpack, WINDOW_BYTES, Window};
pub use vector::{Simd, bits_at, nonzero_words};
pub(crate) use vector::{pack, rows_where};
