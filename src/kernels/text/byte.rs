//! One byte in one string.

use crate::simd::{self, Backend, ByteTest, Simd, pack, vectorized, with_backend};

/// For up to 16 bytes, where entering vector code would cost more than two `u64`s do.
#[inline(always)]
pub fn short_contains_byte(bytes: &[u8], byte: u8) -> Option<bool> {
    (bytes.len() <= 16).then(|| simd::has_byte(bytes, byte))
}

#[inline(always)]
pub fn contains_byte(backend: Backend, bytes: &[u8], byte: u8) -> bool {
    with_backend!(backend, |s| vectorized!(s, with(bytes, byte, (), ()), in_vectors(s, bytes, byte)))
}

#[inline(always)]
fn in_vectors<S: Simd>(s: S, bytes: &[u8], byte: u8) -> bool {
    let size = bytes.len();
    if size <= 64 {
        return s.test_few(bytes, ByteTest { value: byte, ignore: 0 }) != 0;
    }
    let wanted = s.splat(byte);
    macro_rules! matches_at {
        ($bytes:expr, $at:expr) => {
            s.eq::<u8>(s.load::<u8>($bytes, $at), wanted)
        };
    }
    // Whether any of these 64-byte lines holds it.
    macro_rules! is_in {
        ($first:expr $(, $other:expr)*) => {
            0 != pack!(s, u8, |at| {
                let found = matches_at!($first, at);
                $(let found = s.either(found, matches_at!($other, at));)*
                found
            })
        };
    }
    let line = |start: usize| &bytes[start..][..64];
    match size {
        ..=128 => return is_in!(line(0), line(size - 64)),
        129..=256 => return is_in!(line(0), line(64), line(size - 128), line(size - 64)),
        _ if is_in!(line(0)) => return true,
        _ => {}
    }
    // The start is done, so the middle can go by whole cache lines.
    for quad in bytes[64 - bytes.as_ptr().addr() % 64..].as_chunks::<256>().0 {
        if is_in!(quad, &quad[64..], &quad[128..], &quad[192..]) {
            return true;
        }
    }
    let last = &bytes[size - 256..];
    is_in!(last, &last[64..], &last[128..], &last[192..])
}
