//! Counting code points, 64 bytes at a time.
//!
//! A byte that is part of no valid character counts as one, as it does for `_` in `LIKE`. So a character starts at
//! every byte but the second, third and fourth of a valid sequence. Valid sequences can't overlap, so each is found
//! by itself, with shifts of a few masks.

use crate::column::{Rows, Text};
use crate::simd::{Simd, low_bits, pack};

const WINDOW: usize = 64;
/// A sequence that starts before this byte of a window ends within it.
const SETTLED: usize = WINDOW - 3;

/// Looking at all the bytes that a word's rows span pays up to this many for each row. The `clauses` cohort set it.
const MOST_SPANNED_A_ROW: usize = 256;

/// Some of the `live` rows, which are found to be ASCII by one look at the bytes that they span together.
#[inline(always)]
pub fn ascii_rows(rows: &Rows, live: u64) -> u64 {
    let spans = rows.shared(live);
    if spans.rows == 0 || !spans.is_ascending {
        return 0;
    }
    let first = spans.rows.trailing_zeros() as usize;
    let last = spans.rows.ilog2() as usize;
    let spanned = &spans.bytes[spans.starts[first] as usize..spans.starts[last] as usize + rows.sizes()[last] as usize];
    let is_dense = spanned.len() <= MOST_SPANNED_A_ROW * spans.rows.count_ones() as usize;
    if is_dense && spanned.iter().fold(0u8, |any, byte| any | byte).is_ascii() { spans.rows } else { 0 }
}

/// The characters that start in a stretch of text.
struct Stretch {
    /// A bit for each byte.
    starts: u64,
    /// It ends between two characters.
    size: usize,
}

/// The next stretch, from byte `at`, where a character starts.
#[inline(always)]
fn stretch<S: Simd>(s: S, text: Text, at: usize) -> Stretch {
    let left = text.size - at;
    let inside = match text.padded[at..].first_chunk() {
        Some(window) => later_bytes(s, window, low_bits(left)),
        None if text.bytes()[at..].is_ascii() => 0,
        None => {
            let mut window = [0; WINDOW];
            window[..left].copy_from_slice(&text.bytes()[at..]);
            later_bytes(s, &window, !0)
        }
    };
    let size = if left <= WINDOW { left } else { SETTLED + (inside >> SETTLED).trailing_ones() as usize };
    Stretch { starts: !inside & low_bits(size), size }
}

/// The bytes of valid sequences, other than their first, that lie wholly among the `present` ones.
#[inline(always)]
fn later_bytes<S: Simd>(s: S, window: &[u8; WINDOW], present: u64) -> u64 {
    macro_rules! at_least {
        ($least:literal) => {
            present & pack!(s, i8, |at| s.lt::<u8>(s.splat::<u8>($least - 1), s.load::<u8>(window, at)))
        };
    }
    macro_rules! equal {
        ($byte:literal) => {
            pack!(s, i8, |at| s.eq::<u8>(s.splat::<u8>($byte), s.load::<u8>(window, at)))
        };
    }
    let not_ascii = at_least!(0x80);
    if not_ascii == 0 {
        return 0;
    }
    let follows = not_ascii & !at_least!(0xc0);
    let long_leads = at_least!(0xe0);
    let of_two = at_least!(0xc2) & !long_leads & follows >> 1;
    if long_leads == 0 {
        return of_two << 1;
    }
    // After four of the leads, part of the second byte's range is overlong, a surrogate or past U+10FFFF.
    let is_second_from_a0 = at_least!(0xa0) >> 1;
    let is_second_from_90 = at_least!(0x90) >> 1;
    let bad_seconds = equal!(0xe0) & !is_second_from_a0
        | equal!(0xed) & is_second_from_a0
        | equal!(0xf0) & !is_second_from_90
        | equal!(0xf4) & is_second_from_90;
    let of_three_or_more = long_leads & !bad_seconds & follows >> 1 & follows >> 2;
    let longest_leads = at_least!(0xf0);
    let of_three = of_three_or_more & !longest_leads;
    let of_four = of_three_or_more & longest_leads & !at_least!(0xf5) & follows >> 3;
    (of_two | of_three | of_four) << 1 | (of_three | of_four) << 2 | of_four << 3
}

#[inline(always)]
pub fn count<S: Simd>(s: S, text: Text) -> usize {
    let mut characters = 0;
    let mut at = 0;
    while at < text.size {
        let Stretch { starts, size } = stretch(s, text, at);
        characters += starts.count_ones() as usize;
        at += size;
    }
    characters
}

/// The byte that is `characters` on from `at`, where one starts, or the end of the text.
#[inline(always)]
pub fn advance<S: Simd>(s: S, text: Text, mut at: usize, mut characters: usize) -> usize {
    while characters != 0 && characters < text.size - at {
        let Stretch { starts, size } = stretch(s, text, at);
        let found = starts.count_ones() as usize;
        if characters < found {
            let is_plain = found == size;
            return at
                + if is_plain { characters } else { s.expand_bits(1 << characters, starts).trailing_zeros() as usize };
        }
        characters -= found;
        at += size;
    }
    if characters == 0 { at } else { text.size }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simd::{Backend, dispatch};

    fn starts(bytes: &[u8]) -> Vec<usize> {
        let sizes = bytes.utf8_chunks().flat_map(|chunk| {
            chunk.valid().chars().map(char::len_utf8).chain(std::iter::repeat_n(1, chunk.invalid().len()))
        });
        sizes.scan(0, |at, size| Some(std::mem::replace(at, *at + size))).collect()
    }

    #[test]
    fn every_kind_of_sequence_counts_as_the_standard_library_has_it_wherever_a_window_ends() {
        let leads = [0x7f, 0x80, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5];
        let seconds = [0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0];
        for (lead, second) in leads.into_iter().flat_map(|lead| seconds.map(|second| (lead, second))) {
            for (before, size) in (58..66).chain([0]).flat_map(|before| (1..7).map(move |size| (before, before + size)))
            {
                let padded = [&vec![b'a'; before][..], &[lead, second], &[0x80; 70]].concat();
                let wanted = starts(&padded[..size]);
                for text in [Text { padded: &padded, size }, Text::exact(&padded[..size])] {
                    for backend in Backend::available() {
                        assert_eq!(dispatch!(backend, |s| count(s, text)), wanted.len(), "{:x?}", text.bytes());
                        for skipped in before..=size {
                            let at = dispatch!(backend, |s| advance(s, text, 0, skipped));
                            assert_eq!(at, wanted.get(skipped).copied().unwrap_or(size));
                        }
                    }
                }
            }
        }
    }
}
