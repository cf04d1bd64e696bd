//! Unpacking bit-packed codes, and looking codes up in a table of bits.
//!
//! These operations have a trait of their own because VBMI helps only them. So a CPU with VBMI has a second copy of
//! the few loops that unpack, and shares every other kernel with the AVX-512 CPUs that lack it.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_endian = "little")))]
mod byte_shuffles;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod operations;
#[cfg(target_arch = "x86_64")]
mod vbmi;

pub use operations::{Unpack, WINDOW_BYTES, Window};
#[cfg(target_arch = "x86_64")]
pub use vbmi::Vbmi;
