//! Sets of numbers.
//!
//! The plain method is a binary search of the sorted members. It is kept for when no hash table can be built. Members
//! with no gaps are a range, a few are compared one by one, close ones are a bitmap, and the rest are hashed.
//!
//! Members are kept as bits, so a float set holds both zeros or neither and notes its NaNs apart, and the values need
//! no change.

use super::cuckoo::Cuckoo;
use super::sieve::{Bitmap, Sieve};
use super::sorted_numbers::{SortedNumbers, magnitude};
use crate::call::{Call, Result};
use crate::column::{Type, raw_bits, read};
use crate::driver::numbers::{NumberTest, Operands, each_word};
use crate::kernels::compare::{FloatOrder, Range};
use crate::simd::{Backend, Lane, Ones, Simd, lanes, pack, vectorized, with_backend};

/// Up to this many members are compared one by one. The race's `in` cohort has lists on both sides of it.
const FEW: usize = 8;
/// A bitmap may take this many bits a member, about what a hash table would.
const BITMAP_BITS_A_MEMBER: u128 = 256;
/// It may take this many more, which fit the first cache and cover every number of 16 bits.
const FREE_BITMAP_BITS: u128 = 1 << 17;
/// Vectors index a bitmap with signed 32-bit lanes.
const MOST_BITMAP_BITS: u128 = 1 << 30;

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
    /// The members' bits, ascending.
    BinarySearch(Vec<u128>),
}

impl Method {
    fn choose(cx: &Call, ty: Type, mut members: Vec<u128>) -> Result<Self> {
        let sign = if ty.is_signed() { ty.sign_bit() } else { 0 };
        members.sort_unstable_by_key(|bits| bits ^ sign);
        let (Some(&least), Some(&most)) = (members.first(), members.last()) else { return Ok(Self::Nothing) };
        let offset = |bits: u128| (bits ^ sign) - (least ^ sign);
        let count = members.len();
        let span = offset(most);
        if span == count as u128 - 1 {
            return Ok(Self::Range(Range::of_bits(ty, least, most)));
        }
        if ty.width() == 16 {
            return Self::hashed(cx, ty, members);
        }
        // A bitmap has one more bit, a clear one, for what is out of range.
        let bits = span + 2;
        let has_quick_bitmap = bits <= Bitmap::REGISTER_BITS as u128 && ty.width() >= 4;
        if count <= if has_quick_bitmap { FEW / 2 } else { FEW } {
            return Ok(Self::Few { members: std::array::from_fn(|index| members[index.min(count - 1)] as u64), count });
        }
        if span >= (BITMAP_BITS_A_MEMBER * count as u128 + FREE_BITMAP_BITS).min(MOST_BITMAP_BITS) {
            return Self::hashed(cx, ty, members);
        }
        let bitmap = Bitmap::new(cx, bits as usize, members.iter().map(|&member| offset(member) as u32))?;
        Ok(Self::Bitmap { bitmap, least: least as u64, size: span as u32 + 1 })
    }

    fn hashed(cx: &Call, ty: Type, mut members: Vec<u128>) -> Result<Self> {
        // The digest of a narrow number is the same as that of its wide form.
        let sieve = Sieve::new(cx, members.iter().map(|&bits| digest_wide(bits)))?;
        let method = if ty.width() == 16 {
            Cuckoo::new(cx, members.len(), |index, _| members[index])?.map(|table| Self::HashedWide(sieve, table))
        } else {
            Cuckoo::new(cx, members.len(), |index, _| members[index] as u64)?.map(|table| Self::Hashed(sieve, table))
        };
        Ok(method.unwrap_or_else(|| {
            members.sort_unstable();
            Self::BinarySearch(members)
        }))
    }
}

pub struct NumberSet {
    ty: Type,
    has_nan: bool,
    method: Method,
}

impl NumberSet {
    pub fn new(cx: &Call, ty: Type, order: FloatOrder, sorted: &SortedNumbers) -> Result<Self> {
        let mut members = Vec::new();
        let mut has_nan = false;
        cx.reserve(&mut members, sorted.len() + 1)?;
        for bits in (0..sorted.len()).map(|index| raw_bits(sorted.get(index))) {
            match magnitude(ty, bits) {
                _ if order == FloatOrder::Total => cx.push(&mut members, bits)?,
                0 => cx.extend(&mut members, &[0, ty.sign_bit()])?,
                magnitude if magnitude > ty.infinity() => has_nan = order == FloatOrder::Sql,
                _ => cx.push(&mut members, bits)?,
            }
        }
        Ok(Self { ty, has_nan, method: Method::choose(cx, ty, members)? })
    }

    pub fn method(&self) -> &'static str {
        match self.method {
            Method::Nothing | Method::Range(_) => "range",
            Method::Few { .. } => "vector compares",
            Method::Bitmap { .. } => "bitmap",
            Method::Hashed(..) | Method::HashedWide(..) => "hash table",
            Method::BinarySearch(_) => "binary search",
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        match &self.method {
            Method::Nothing | Method::Range(_) | Method::Few { .. } => 0,
            Method::Bitmap { bitmap, .. } => usize::from(!bitmap.fits_registers()),
            Method::Hashed(..) | Method::HashedWide(..) => 4,
            Method::BinarySearch(_) => 100,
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
            (Method::BinarySearch(members), width) => search(members, values, width, flip, hits),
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

fn search(members: &[u128], values: &[u8], width: usize, flip: u64, hits: &mut [u64]) {
    for (hits, values) in hits.iter_mut().zip(values.chunks(64 * width)) {
        *hits = flip;
        for (row, value) in values.chunks_exact(width).enumerate() {
            *hits ^= u64::from(members.binary_search(&raw_bits(value)).is_ok()) << row;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_pick_the_method() {
        let cx = Call::new(Backend::portable());
        for (count, stride, expected) in
            [(100, 1, "range"), (8, 1000, "vector compares"), (8, 3, "bitmap"), (100, 1 << 20, "hash table")]
        {
            let method = Method::choose(&cx, Type::I32, (0..count).map(|index| index * stride).collect());
            assert_eq!(NumberSet { ty: Type::I32, has_nan: false, method: method.ok().unwrap() }.method(), expected);
        }
    }

    #[test]
    fn the_fallback_finds_its_members() {
        let set = NumberSet { ty: Type::I16, has_nan: false, method: Method::BinarySearch(vec![3, 40, 0xffff]) };
        let values: Vec<_> = (-64..64).flat_map(i16::to_ne_bytes).collect();
        let mut hits = [0; 2];
        set.test(Backend::portable(), [&values; 2], !0, &mut hits);
        assert_eq!(hits, [!(1 << 63), !(1 << 3 | 1 << 40)]);
    }
}
