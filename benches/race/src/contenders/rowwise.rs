//! Peers that know nothing of columns, each in the loop that an engine would write around it:
//! substring searchers, byte searchers and hash sets. They take the first column of a batch.

use std::hash::Hash;
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Int32Type, Int64Type};
use arrow_array::{Array, ArrayRef, BooleanArray, StringArray};
use arrow_buffer::{BooleanBuffer, BooleanBufferBuilder};
use arrow_schema::DataType;
use hashbrown::HashSet;

use crate::case::Contender;
use crate::data::Batch;

/// StringZilla and libc's `memmem`, a row at a time and over the whole buffer.
pub fn searchers(needle: &str, batches: &[Batch]) -> Vec<Contender> {
    let needle: &'static [u8] = needle.as_bytes().to_vec().leak();
    #[cfg(feature = "stringzilla")]
    let stringzilla = move |text: &[u8]| stringzilla::sz::find(text, needle);
    let memmem = move |text: &[u8]| {
        // SAFETY: both pointers come with their slices' lengths.
        let hit = unsafe { libc::memmem(text.as_ptr().cast(), text.len(), needle.as_ptr().cast(), needle.len()) };
        (!hit.is_null()).then(|| hit.addr() - text.as_ptr().addr())
    };
    vec![
        #[cfg(feature = "stringzilla")]
        each_row("StringZilla", batches, move |row| stringzilla(row).is_some()),
        #[cfg(feature = "stringzilla")]
        whole_buffer("StringZilla, whole buffer", batches, needle.len(), stringzilla),
        each_row("memmem", batches, move |row| memmem(row).is_some()),
        whole_buffer("memmem, whole buffer", batches, needle.len(), memmem),
    ]
}

pub fn byte_searchers(byte: u8, batches: &[Batch]) -> Vec<Contender> {
    #[expect(clippy::manual_contains, reason = "`contains` is itself a word-at-a-time search")]
    let bytewise = move |row: &[u8]| row.iter().any(|&found| found == byte);
    let wordwise = move |row: &[u8]| {
        const ONES: u64 = u64::MAX / 255;
        let (words, tail) = row.as_chunks();
        let has_byte = |word: &[u8; 8]| {
            let zero_if_equal = u64::from_ne_bytes(*word) ^ (ONES * u64::from(byte));
            zero_if_equal.wrapping_sub(ONES) & !zero_if_equal & (ONES << 7) != 0
        };
        words.iter().any(has_byte) || bytewise(tail)
    };
    // SAFETY: the pointer comes with its slice's length.
    let memchr = move |row: &[u8]| unsafe { !libc::memchr(row.as_ptr().cast(), byte.into(), row.len()).is_null() };
    vec![
        each_row("byte loop", batches, bytewise),
        each_row("word loop", batches, wordwise),
        each_row("memchr", batches, memchr),
    ]
}

/// The `aho-corasick` crate as it configures itself, and as a DFA with no prefilter.
pub fn aho_corasick(needles: &[String], batches: &[Batch]) -> Vec<Contender> {
    let automatic = AhoCorasick::new(needles).unwrap();
    let dfa = dfa(needles);
    vec![
        each_row("aho-corasick", batches, move |row| automatic.is_match(row)),
        each_row("aho-corasick DFA", batches, move |row| dfa.is_match(row)),
    ]
}

pub fn dfa(needles: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).prefilter(false).build(needles).unwrap()
}

/// hashbrown with its default hasher, foldhash.
pub fn hash_set(members: &ArrayRef, batches: &[Batch]) -> Contender {
    const NAME: &str = "hash set";
    fn numbers<T: ArrowPrimitiveType<Native: Hash + Eq>>(members: &ArrayRef, batches: &[Batch]) -> Contender {
        let set: HashSet<T::Native> = members.as_primitive::<T>().values().iter().copied().collect();
        column_loop(NAME, batches, move |column| {
            let values: &[T::Native] = column.as_primitive::<T>().values();
            BooleanBuffer::collect_bool(values.len(), |row| set.contains(&values[row]))
        })
    }
    match members.data_type() {
        DataType::Int32 => numbers::<Int32Type>(members, batches),
        DataType::Int64 => numbers::<Int64Type>(members, batches),
        _ => {
            let members: &'static StringArray = Box::leak(Box::new(members.as_string().clone()));
            let set: HashSet<&[u8]> = members.iter().flatten().map(str::as_bytes).collect();
            each_row(NAME, batches, move |row| set.contains(row))
        }
    }
}

/// Calls `test` on each string.
pub fn each_row(name: &'static str, batches: &[Batch], test: impl Fn(&[u8]) -> bool + 'static) -> Contender {
    column_loop(name, batches, move |column| match column.as_string_view_opt() {
        Some(views) => BooleanBuffer::collect_bool(views.len(), |row| test(views.value(row).as_bytes())),
        None => {
            let strings = column.as_string::<i32>();
            BooleanBuffer::collect_bool(strings.len(), |row| test(strings.value(row).as_bytes()))
        }
    })
}

/// Hops from hit to hit over all of a column's bytes, as ClickHouse does.
fn whole_buffer(
    name: &'static str,
    batches: &[Batch],
    needle_size: usize,
    find: impl Fn(&[u8]) -> Option<usize> + 'static,
) -> Contender {
    column_loop(name, batches, move |column| {
        let strings = column.as_string::<i32>();
        let (offsets, bytes) = (strings.value_offsets(), strings.value_data());
        let mut hits = BooleanBufferBuilder::new(strings.len());
        hits.append_n(strings.len(), false);
        let mut row = 0;
        while let Some(distance) = find(&bytes[offsets[row] as usize..]) {
            let start = offsets[row] as usize + distance;
            while offsets[row + 1] as usize <= start {
                row += 1;
            }
            hits.set_bit(row, start + needle_size <= offsets[row + 1] as usize);
            row += 1;
        }
        hits.finish()
    })
}

fn column_loop(
    name: &'static str,
    batches: &[Batch],
    test: impl Fn(&ArrayRef) -> BooleanBuffer + 'static,
) -> Contender {
    let columns = batches.iter().map(|batch| batch[0].clone()).collect();
    Contender::new(name, columns, test, |column, bits| Arc::new(BooleanArray::new(bits, column.nulls().cloned())))
}
