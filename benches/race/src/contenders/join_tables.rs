//! What engines build of a join's keys, and probe a row at a time.

use std::hash::BuildHasher;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, BooleanArray};
use arrow_buffer::BooleanBuffer;
use hashbrown::{DefaultHashBuilder, HashSet};

use crate::case::Contender;
use crate::data::Batch;

pub trait Table: 'static {
    const NAME: &str;
    fn build(keys: &ArrayRef) -> Self;
    fn probe(&self, rows: &ArrayRef) -> BooleanBuffer;
}

/// Times building and freeing a table. Its answer is for `sample`.
pub fn building<T: Table>(keys: &ArrayRef, sample: &ArrayRef) -> Contender {
    Contender::new(T::NAME, vec![keys.clone()], T::build, |_, table| answer(table.probe(sample)))
}

pub fn probing<T: Table>(keys: &ArrayRef, batches: &[Batch]) -> Contender {
    let table = T::build(keys);
    Contender::new(T::NAME, batches.to_vec(), move |batch| table.probe(&batch[0]), |_, bits| answer(bits))
}

fn answer(bits: BooleanBuffer) -> ArrayRef {
    Arc::new(BooleanArray::new(bits, None))
}

fn numbers(column: &ArrayRef) -> &[i64] {
    column.as_primitive::<Int64Type>().values()
}

fn each_number(column: &ArrayRef, test: impl Fn(i64) -> bool) -> BooleanBuffer {
    let numbers = numbers(column);
    BooleanBuffer::collect_bool(numbers.len(), |row| test(numbers[row]))
}

fn each_text(column: &ArrayRef, test: impl Fn(&str) -> bool) -> BooleanBuffer {
    let texts = column.as_string::<i32>();
    BooleanBuffer::collect_bool(texts.len(), |row| test(texts.value(row)))
}

/// hashbrown with its default hasher, foldhash.
pub struct Numbers(HashSet<i64>);

impl Table for Numbers {
    const NAME: &str = "hash set";

    fn build(keys: &ArrayRef) -> Self {
        Self(numbers(keys).iter().copied().collect())
    }

    fn probe(&self, rows: &ArrayRef) -> BooleanBuffer {
        each_number(rows, |number| self.0.contains(&number))
    }
}

/// The same over a copy of the keys' bytes, which it indexes by their rows.
pub struct Texts {
    bytes: Vec<u8>,
    extents: hashbrown::HashTable<[u32; 2]>,
    hasher: DefaultHashBuilder,
}

impl Table for Texts {
    const NAME: &str = "hash set";

    fn build(keys: &ArrayRef) -> Self {
        let keys = keys.as_string::<i32>();
        let (bytes, hasher) = (keys.value_data().to_vec(), DefaultHashBuilder::default());
        let text = |&[start, end]: &[u32; 2]| &bytes[start as usize..end as usize];
        let hash = |extent: &[u32; 2]| hasher.hash_one(text(extent));
        let mut extents = hashbrown::HashTable::with_capacity(keys.len());
        for ends in keys.value_offsets().windows(2) {
            let extent = [ends[0] as u32, ends[1] as u32];
            extents.entry(hash(&extent), |other| text(other) == text(&extent), hash).or_insert(extent);
        }
        Self { bytes, extents, hasher }
    }

    fn probe(&self, rows: &ArrayRef) -> BooleanBuffer {
        each_text(rows, |text| {
            let is_equal = |&[start, end]: &[u32; 2]| &self.bytes[start as usize..end as usize] == text.as_bytes();
            self.extents.find(self.hasher.hash_one(text.as_bytes()), is_equal).is_some()
        })
    }
}

/// A bit for each number from the least key to the greatest, and then a clear one.
pub struct Bitmap {
    least: i64,
    size: u64,
    words: Vec<u64>,
}

impl Table for Bitmap {
    const NAME: &str = "bitmap";

    fn build(keys: &ArrayRef) -> Self {
        let ends = |(least, greatest): (i64, i64), &key: &i64| (least.min(key), greatest.max(key));
        let (least, greatest) = numbers(keys).iter().fold((i64::MAX, i64::MIN), ends);
        let size = greatest.abs_diff(least) + 1;
        let mut words = vec![0; size as usize / 64 + 1];
        for index in numbers(keys).iter().map(|key| key.abs_diff(least)) {
            words[index as usize / 64] |= 1 << (index % 64);
        }
        Self { least, size, words }
    }

    fn probe(&self, rows: &ArrayRef) -> BooleanBuffer {
        each_number(rows, |number| {
            let index = (number.wrapping_sub(self.least) as u64).min(self.size);
            self.words[index as usize / 64] >> (index % 64) & 1 != 0
        })
    }
}

/// A register-blocked Bloom filter: four bits of one 64-bit word, with 16 bits a key or more.
pub struct Bloom {
    words: Vec<u64>,
    hasher: DefaultHashBuilder,
}

impl Bloom {
    /// foldhash's fast hash of an integer is one multiplication, which leaves close keys in a pattern.
    fn hash_number(number: i64) -> u64 {
        let round = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        let bits = round(round(number as u64));
        bits ^ bits >> 32
    }

    /// The word of a hash, and its bits there.
    fn place(&self, hash: u64) -> (usize, u64) {
        let bits = [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << (hash >> shift & 63));
        ((hash >> 24) as usize & (self.words.len() - 1), bits)
    }

    fn insert(&mut self, hash: u64) {
        let (word, bits) = self.place(hash);
        self.words[word] |= bits;
    }

    fn contains(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.words[word] & bits == bits
    }
}

impl Table for Bloom {
    const NAME: &str = "Bloom filter";

    fn build(keys: &ArrayRef) -> Self {
        let mut filter = Self { words: vec![0; (keys.len() / 4).next_power_of_two()], hasher: Default::default() };
        match keys.as_string_opt::<i32>() {
            Some(texts) => texts.iter().flatten().for_each(|text| filter.insert(filter.hasher.hash_one(text))),
            None => numbers(keys).iter().for_each(|&number| filter.insert(Self::hash_number(number))),
        }
        filter
    }

    fn probe(&self, rows: &ArrayRef) -> BooleanBuffer {
        match rows.as_string_opt::<i32>() {
            Some(_) => each_text(rows, |text| self.contains(self.hasher.hash_one(text))),
            None => each_number(rows, |number| self.contains(Self::hash_number(number))),
        }
    }
}
