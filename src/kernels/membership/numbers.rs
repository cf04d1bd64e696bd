//! Sets of numbers.
//!
//! Members with no gaps are a range, a few are compared one by one, close ones are a bitmap, and the rest are hashed.
//! None of those needs the members in order: a first pass finds their ends, a second how many differ, and a third
//! builds.

use super::bloom::BloomFilter;
use super::hashed_numbers::HashedNumbers;
use super::keys::{CHUNK_ROWS, CHUNK_WORDS, Keys, Survey, for_each_narrow};
use super::number_hash::low_and_high;
use super::selective;
use super::sieve::Bitmap;
use super::sieved_numbers::SievedNumbers;
use super::sorted_numbers::{SortedNumbers, rank};
use crate::call::{Call, Result};
use crate::column::{Column, KeptScratch, Type, raw_bits, read};
use crate::driver::Job;
use crate::driver::numbers::{self, NumberTest, Operands, each_word};
use crate::kernels::compare::{FloatOrder, Range};
use crate::simd::{Backend, Lane, Lanes, Simd, lanes, pack, vectorized, with_backend};

/// Up to this many members are compared one by one. The race's `in` cohort has lists on both sides of it.
const FEW: usize = 8;
/// A bitmap may take this many bits a member, about what a hash table and its filter would.
const BITMAP_BITS_PER_MEMBER: usize = 160;
/// It may take this many more, which fit the first cache and cover every number of 16 bits.
const FREE_BITMAP_BITS: usize = 1 << 18;
/// A sieve and a cuckoo table for this many members stay in the cache. Set by the `in` cohort.
const MOST_SIEVED: usize = 4096;
/// Vectors index a bitmap with 32-bit lanes.
const MOST_BITMAP_BITS: usize = (1 << 31) - 1;

enum Method {
    Nothing,
    Range(Range),
    /// The least member fills the places that are left.
    Few {
        members: [u64; FEW],
        count: usize,
    },
    Bitmap(Dense),
    Sieved(SievedNumbers),
    Hashed(HashedNumbers),
}

/// A bit for each of `size` numbers from `least`, and then a clear one for all the rest.
struct Dense {
    bitmap: Bitmap,
    least: u64,
    size: u32,
}

/// How a [`NumberSet`] is to be built.
#[derive(Clone, Copy)]
pub struct Recipe {
    /// Whether the keys are known to differ.
    pub are_distinct: bool,
    pub is_approximate: bool,
}

impl Method {
    fn choose(cx: &Call, keys: &Keys, survey: &Survey, recipe: Recipe) -> Result<Self> {
        let ty = keys.ty;
        let Some([least, greatest]) = survey.ends else { return Ok(Self::Nothing) };
        let range = Self::Range(Range::of_bits(ty, least, greatest));
        let span = rank(ty, greatest) - rank(ty, least);
        // Floats' bits don't ascend as they do.
        let span = if ty.is_float() && span != 0 { usize::MAX } else { span.try_into().unwrap_or(usize::MAX) };
        if span == 0 || recipe.are_distinct && span == survey.count - 1 {
            return Ok(range);
        }
        let is_narrow = ty.width() <= 8;
        let has_quick_bitmap = span < Bitmap::REGISTER_BITS - 1 && ty.width() >= 4;
        if is_narrow && survey.count <= if has_quick_bitmap { FEW / 2 } else { FEW } {
            return Self::few(cx, keys, least as u64, survey.count);
        }
        let is_count_enough = recipe.are_distinct || is_narrow && span < FREE_BITMAP_BITS;
        let distinct = if is_count_enough { survey.count } else { keys.estimate_distinct(cx)?.min(survey.count) };
        let bits_per_member = if recipe.is_approximate { BloomFilter::BITS_PER_KEY } else { BITMAP_BITS_PER_MEMBER };
        let most_bits = distinct.saturating_mul(bits_per_member).saturating_add(FREE_BITMAP_BITS);
        if !is_narrow || span >= most_bits.min(MOST_BITMAP_BITS) {
            return Self::hashed(cx, keys, distinct, least, recipe);
        }
        let dense = Dense::new(cx, keys, least as u64, span + 1)?;
        let has_no_gaps = survey.count > span && dense.bitmap.count() > span;
        Ok(if has_no_gaps { range } else { Self::Bitmap(dense) })
    }

    fn hashed(cx: &Call, keys: &Keys, distinct: usize, member: u128, recipe: Recipe) -> Result<Self> {
        let is_short_list = recipe.are_distinct && distinct <= MOST_SIEVED && !recipe.is_approximate;
        if is_short_list && let Some(sieved) = SievedNumbers::new(cx, keys, distinct)? {
            return Ok(Self::Sieved(sieved));
        }
        let member = SortedNumbers::of_bits(cx, keys.ty, &[member])?;
        HashedNumbers::new(cx, keys, distinct, member.get(0), recipe.is_approximate).map(Self::Hashed)
    }

    fn few(cx: &Call, keys: &Keys, least: u64, count: usize) -> Result<Self> {
        let mut members = [least; FEW];
        let mut places = members.iter_mut();
        keys.for_each_chunk(cx, &mut |chunk| {
            for (key, place) in chunk.chunks_exact(keys.ty.width()).zip(&mut places) {
                *place = raw_bits(key) as u64;
            }
            Ok(())
        })?;
        Ok(Self::Few { members, count })
    }
}

impl Dense {
    fn new(cx: &Call, keys: &Keys, least: u64, size: usize) -> Result<Self> {
        let mut bitmap = Bitmap::new(cx, size + 1)?;
        let width = keys.ty.width();
        let own_bits = u64::MAX >> (64 - 8 * width);
        keys.for_each_chunk(cx, &mut |keys| {
            for_each_narrow(width, keys, |key| bitmap.insert((key.wrapping_sub(least) & own_bits) as u32));
            Ok(())
        })?;
        Ok(Self { bitmap, least, size: size as u32 })
    }

    /// Where each of a word of values is in the bitmap. `T` is unsigned.
    #[inline(always)]
    fn indices<T: Lane>(&self, values: &[u8]) -> Lanes {
        let size = self.size;
        let [least_low, least_high] = [self.least as u32, (self.least >> 32) as u32];
        lanes!(|row| if T::BYTES == 8 {
            // `value - least`, in halves. Unless the high one is 0, the value is far past the end.
            let [low, high] = low_and_high(values, row);
            let is_near = high == least_high.wrapping_add(u32::from(low < least_low));
            if is_near { low.wrapping_sub(least_low) } else { u32::MAX }.min(size)
        } else {
            (T::from_raw(read::<T>(values, row).raw().wrapping_sub(least_low.into())).raw() as u32).min(size)
        })
    }

    fn test<S: Simd, T: Lane>(&self, s: S, backend: Backend, values: &[u8], flip: u64, hits: &mut [u64]) {
        if let Some(table) = self.bitmap.in_registers() {
            return vectorized!(s, {
                each_word!(T::BYTES, [values; 2], flip, hits, |values, _| s.look_up(table, &self.indices::<T>(values)));
            });
        }
        let mut scratch = KeptScratch::<CHUNK_ROWS>::new();
        for (hits, values) in hits.chunks_mut(CHUNK_WORDS).zip(values.chunks(CHUNK_ROWS * T::BYTES)) {
            let room: &mut [Lanes] = bytemuck::cast_slice_mut(scratch.first(64 * hits.len()));
            let (indices, spare) = room.split_at_mut(hits.len());
            vectorized!(s, {
                for (indices, values) in indices.iter_mut().zip(values.chunks_exact(64 * T::BYTES)) {
                    *indices = self.indices::<T>(values);
                }
            });
            self.bitmap.test_chunk(backend, indices, spare, hits);
        }
        flip_all(hits, flip);
    }
}

fn flip_all(hits: &mut [u64], flip: u64) {
    hits.iter_mut().for_each(|hit| *hit ^= flip);
}

pub struct NumberSet {
    ty: Type,
    /// Whether every NaN is a member.
    has_nans: bool,
    method: Method,
}

impl NumberSet {
    pub fn new(cx: &Call, keys: &Keys, survey: &Survey, recipe: Recipe) -> Result<Self> {
        let has_nans = survey.skipped.has_nan && keys.order == FloatOrder::Sql;
        Ok(Self { ty: keys.ty, has_nans, method: Method::choose(cx, keys, survey, recipe)? })
    }

    pub fn method(&self) -> &'static str {
        match &self.method {
            Method::Nothing | Method::Range(_) => "range",
            Method::Few { .. } => "vector compares",
            Method::Bitmap(_) => "bitmap",
            Method::Sieved(_) => "hash table",
            Method::Hashed(hashed) => hashed.method(),
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        match &self.method {
            Method::Nothing | Method::Range(_) | Method::Few { .. } => 0,
            Method::Bitmap(dense) => usize::from(dense.bitmap.in_registers().is_none()),
            Method::Sieved(_) => 4,
            Method::Hashed(hashed) => hashed.cost(),
        }
    }

    /// `values` is no constant.
    pub fn test_column(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        if self.cost() == 0 {
            numbers::evaluate(cx, job, &[values], self)
        } else {
            selective::evaluate(cx, job, values, self)
        }
    }

    /// `T` is unsigned.
    fn narrow<T: Lane>(&self, backend: Backend, values: &[u8], flip: u64, hits: &mut [u64]) {
        with_backend!(backend, |s| match &self.method {
            Method::Few { members, count: ..=2 } => few::<_, T, 2>(s, members, values, flip, hits),
            Method::Few { members, count: ..=4 } => few::<_, T, 4>(s, members, values, flip, hits),
            Method::Few { members, .. } => few::<_, T, FEW>(s, members, values, flip, hits),
            Method::Bitmap(dense) => dense.test::<_, T>(s, backend, values, flip, hits),
            _ => unreachable!("`test` takes the other methods"),
        });
    }
}

impl NumberTest for NumberSet {
    fn test(&self, backend: Backend, operands: Operands, flip: u64, hits: &mut [u64]) {
        let values = operands[0];
        match (&self.method, self.ty.width()) {
            (Method::Nothing, _) => hits.fill(flip),
            (Method::Range(range), _) => range.test(backend, operands, flip, hits),
            (Method::Sieved(sieved), _) => {
                sieved.test(backend, values, hits);
                flip_all(hits, flip);
            }
            (Method::Hashed(hashed), _) => {
                hashed.test(backend, values, hits);
                flip_all(hits, flip);
            }
            (_, 1) => self.narrow::<u8>(backend, values, flip, hits),
            (_, 2) => self.narrow::<u16>(backend, values, flip, hits),
            (_, 4) => self.narrow::<u32>(backend, values, flip, hits),
            _ => self.narrow::<u64>(backend, values, flip, hits),
        }
        if self.has_nans {
            let mut nans = [0; 16];
            for (hits, values) in hits.chunks_mut(16).zip(values.chunks(16 * 64 * self.ty.width())) {
                Range::nans(self.ty).test(backend, [values; 2], 0, &mut nans[..hits.len()]);
                hits.iter_mut().zip(nans).for_each(|(hit, nans)| *hit = ((*hit ^ flip) | nans) ^ flip);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{DataType, Operand, Values};

    #[test]
    fn members_pick_the_method() {
        let cx = Call::new(Backend::portable());
        for (count, distinct, stride, is_approximate, expected) in [
            (100, 100, 1, false, "range"),
            (8, 8, 1000, false, "vector compares"),
            (8, 8, 3, false, "bitmap"),
            (100, 100, 1 << 20, false, "hash table"),
            (20_000, 20_000, 100, false, "bitmap"),
            (20_000, 20_000, 100, true, "Bloom filter"),
            (20_000, 20_000, 10, true, "bitmap"),
            (20_000, 20_000, 1000, false, "Bloom filter, hash table"),
            (20_000, 100, 20_000, false, "Bloom filter, hash table"),
        ] {
            let members: Vec<i32> = (0..count).map(|index| index % distinct * stride).collect();
            let values = Values::Numbers(bytemuck::cast_slice(&members));
            let columns = &[Operand::Plain(Column::new("members", DataType::raw(Type::I32), members.len(), values))];
            let keys = Keys { columns, ty: Type::I32, order: FloatOrder::Total };
            let recipe = Recipe { are_distinct: count <= 100, is_approximate };
            let set = keys.survey(&cx).and_then(|survey| NumberSet::new(&cx, &keys, &survey, recipe));
            assert_eq!(set.ok().expect("memory").method(), expected, "{count} keys, {stride} apart");
        }
    }
}
