//! Sets of numbers. Members are kept as bits, so a float set holds both zeros or neither and notes its NaNs
//! apart, and the values need no change.

use super::cuckoo::Cuckoo;
use super::sieve::{Bitmap, Sieve};
use crate::call::{Call, Result};
use crate::column::{Type, raw_bits, read};
use crate::driver::numbers::{NumberTest, Operands, each_word};
use crate::kernels::compare::{FloatOrder, Range};
use crate::simd::{Backend, Lane, Ones, Simd, lanes, pack, vectorized, with_backend};

const FEW: usize = 8;

enum Method {
    Nothing,
    Range(Range),
    /// The last member fills the places that are left.
    Few {
        members: [u64; FEW],
        count: usize,
    },
    Bitmap {
        bitmap: Bitmap,
        least: u64,
        size: u32,
    },
    Hashed(Sieve, Cuckoo<u64>),
    HashedWide(Sieve, Cuckoo<u128>),
}

pub struct NumberSet {
    ty: Type,
    has_nan: bool,
    method: Method,
}

impl NumberSet {
    pub fn new(cx: &Call, ty: Type, order: FloatOrder, values: &[&[u8]]) -> Result<Self> {
        let (mut members, mut has_nan) = (Vec::new(), false);
        for bits in values.iter().map(|bytes| raw_bits(bytes)) {
            match bits & !ty.sign_bit() {
                _ if order == FloatOrder::Total => cx.push(&mut members, bits)?,
                0 => cx.extend(&mut members, &[0, ty.sign_bit()])?,
                magnitude if magnitude > ty.infinity() => has_nan = order == FloatOrder::Sql,
                _ => cx.push(&mut members, bits)?,
            }
        }
        let sign = if ty.is_signed() { ty.sign_bit() } else { 0 };
        members.sort_unstable_by_key(|bits| bits ^ sign);
        members.dedup();
        let (Some(&least), Some(&most)) = (members.first(), members.last()) else {
            return Ok(Self { ty, has_nan, method: Method::Nothing });
        };
        let (count, span, width) = (members.len(), (most ^ sign) - (least ^ sign), ty.width());
        let method = if span == count as u128 - 1 {
            Method::Range(Range::of_bits(ty, least, most))
        } else if width == 16 {
            Method::HashedWide(
                Sieve::new(cx, members.iter().map(|&bits| digest_wide(bits)))?,
                Cuckoo::new(cx, &members)?,
            )
        } else if count <= if span < 255 && width >= 4 { FEW / 2 } else { FEW } {
            Method::Few { members: std::array::from_fn(|index| members[index.min(count - 1)] as u64), count }
        } else if span < (256 * count as u128 + (1 << 17)).min(1 << 30) {
            let offsets = members.iter().map(|&bits| ((bits ^ sign) - (least ^ sign)) as u32);
            Method::Bitmap {
                // One more bit, a clear one, is for what is out of range.
                bitmap: Bitmap::new(cx, span as usize + 2, offsets)?,
                least: least as u64,
                size: span as u32 + 1,
            }
        } else {
            let mut narrow = Vec::new();
            cx.reserve(&mut narrow, count)?;
            narrow.extend(members.into_iter().map(|bits| bits as u64));
            Method::Hashed(Sieve::new(cx, narrow.iter().map(|&bits| digest(bits)))?, Cuckoo::new(cx, &narrow)?)
        };
        Ok(Self { ty, has_nan, method })
    }

    pub fn method(&self) -> &'static str {
        match self.method {
            Method::Nothing | Method::Range(_) => "range",
            Method::Few { .. } => "vector compares",
            Method::Bitmap { .. } => "bitmap",
            Method::Hashed(..) | Method::HashedWide(..) => "hash table",
        }
    }

    pub fn cost(&self) -> usize {
        match &self.method {
            Method::Nothing | Method::Range(_) | Method::Few { .. } => 0,
            Method::Bitmap { bitmap, .. } => usize::from(!bitmap.fits_registers()),
            Method::Hashed(..) | Method::HashedWide(..) => 4,
        }
    }

    /// `T` is unsigned.
    fn narrow<S: Simd, T: Lane>(&self, s: S, values: &[u8], flip: u64, hits: &mut [u64]) {
        match self.method {
            Method::Few { ref members, count: ..=2 } => few::<S, T, 2>(s, members, values, flip, hits),
            Method::Few { ref members, count: ..=4 } => few::<S, T, 4>(s, members, values, flip, hits),
            Method::Few { ref members, .. } => few::<S, T, FEW>(s, members, values, flip, hits),
            Method::Bitmap { ref bitmap, least, size } => vectorized!(s, {
                each_word!(T::BYTES, [values; 2], flip, hits, |values, _| {
                    let offset = |row| T::from_raw(read::<T>(values, row).raw().wrapping_sub(least)).raw();
                    bitmap.test(
                        s,
                        &lanes!(|row| if T::BYTES == 8 {
                            offset(row).min(size.into()) as u32
                        } else {
                            (offset(row) as u32).min(size)
                        }),
                    )
                });
            }),
            Method::Hashed(ref sieve, ref table) if T::BYTES >= 4 => vectorized!(s, {
                each_word!(T::BYTES, [values; 2], flip, hits, |values, _| {
                    let likely = sieve.test(s, &lanes!(|row| digest(read::<T>(values, row).raw())));
                    Ones(likely)
                        .fold(0, |found, row| found | u64::from(table.contains(read::<T>(values, row).raw())) << row)
                });
            }),
            _ => unreachable!("`test` takes the other methods"),
        }
    }
}

impl NumberTest for NumberSet {
    fn test(&self, backend: Backend, operands: Operands, flip: u64, hits: &mut [u64]) {
        let values = operands[0];
        with_backend!(backend, |s| match (&self.method, self.ty.width()) {
            (Method::Nothing, _) => hits.fill(flip),
            (Method::Range(range), _) => range.test(backend, operands, flip, hits),
            (Method::HashedWide(sieve, table), _) => vectorized!(s, {
                each_word!(16, operands, flip, hits, |values, _| {
                    let likely = sieve.test(s, &lanes!(|row| digest_wide(read(values, row))));
                    Ones(likely).fold(0, |found, row| found | u64::from(table.contains(read(values, row))) << row)
                });
            }),
            (_, 1) => self.narrow::<_, u8>(s, values, flip, hits),
            (_, 2) => self.narrow::<_, u16>(s, values, flip, hits),
            (_, 4) => self.narrow::<_, u32>(s, values, flip, hits),
            _ => self.narrow::<_, u64>(s, values, flip, hits),
        });
        if self.has_nan {
            let mut nans = [0; 16];
            for (hits, values) in hits.chunks_mut(16).zip(values.chunks(16 * 64 * self.ty.width())) {
                Range::nans(self.ty).test(backend, [values; 2], 0, &mut nans[..hits.len()]);
                // No other member is a NaN, so these rows were misses.
                hits.iter_mut().zip(nans).for_each(|(hit, nans)| *hit ^= nans);
            }
        }
    }
}

fn few<S: Simd, T: Lane, const N: usize>(s: S, members: &[u64; FEW], values: &[u8], flip: u64, hits: &mut [u64]) {
    vectorized!(s, {
        let mut wanted = [s.splat(0u8); N];
        for (wanted, &member) in wanted.iter_mut().zip(members) {
            *wanted = s.splat(T::from_raw(member));
        }
        each_word!(T::BYTES, [values; 2], flip, hits, |values, _| pack!(s, T, |at| {
            let value = s.load::<T>(values, at);
            let mut found = s.eq::<T>(value, wanted[0]);
            for &wanted in &wanted[1..] {
                found = s.either(found, s.eq::<T>(value, wanted));
            }
            found
        }));
    });
}

#[inline(always)]
fn digest(bits: u64) -> u32 {
    bits as u32 ^ ((bits >> 32) as u32).rotate_left(13)
}

#[inline(always)]
fn digest_wide(bits: u128) -> u32 {
    digest(bits as u64 ^ ((bits >> 64) as u64).rotate_left(7))
}
