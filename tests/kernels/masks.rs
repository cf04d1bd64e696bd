//! The five `bsv_mask_*` functions.

use bitsieve::*;

use crate::cases::{lengths, random};
use crate::support::abi::{attempt_kernel, refused};
use crate::support::backend::on_each_backend;
use crate::support::memory::{Buffer, Mask, bit, mask_size};
use crate::support::rng::Rng;

fn assert_words(words: &Buffer, bits: &[bool], case: &str) {
    let words = words.read();
    let wrong = (0..words.len() * 8).find(|&row| bit(words, row) != (bits.get(row) == Some(&true)));
    assert_eq!(wrong, None, "{case}");
}

fn check_all_five(rng: &mut Rng, rows: usize) {
    let bits = rng.bits(rows);
    let mask = Mask::new(rng, &bits);
    let flags = rng.flag(BSV_NEGATE);
    let flipped: Vec<_> = bits.iter().map(|&on| on ^ (flags != 0)).collect();
    let bulk = &mut rng.fork();
    let bytes: Vec<_> = flipped.iter().map(|&on| if on { bulk.pick(&[1, 2, 0x7F, 0x80, 0xFF]) } else { 0 }).collect();
    let bytes = Buffer::new(rng, &bytes);
    let indices: Vec<_> = (0..rows).filter(|&row| bits[row]).flat_map(|row| (row as u32).to_ne_bytes()).collect();
    let (set, indices) = (indices.len() / 4, Buffer::new(rng, &indices));

    // SAFETY: every buffer is alive and has the size that is passed with it.
    on_each_backend(|backend| unsafe {
        let case = format!("{backend}: {set} of {rows} bits, {:?}, flags {flags:#x}", mask.raw.offset);
        let mut count = usize::MAX;
        attempt_kernel(|error| bsv_mask_count(&mask.raw, rows, &mut count, error)).expect(&case);
        assert_eq!(count, set, "{case}");

        let words = Buffer::garbage(rng, mask_size(rows));
        attempt_kernel(|error| bsv_mask_from_bytes(bytes.pointer(), rows, flags, words.pointer(), error)).expect(&case);
        assert_words(&words, &bits, &case);

        let out = Buffer::garbage(rng, rows);
        attempt_kernel(|error| bsv_mask_to_bytes(&mask.raw, rows, flags, out.pointer(), error)).expect(&case);
        assert!(out.read().iter().copied().eq(flipped.iter().map(|&on| u8::from(on))), "{case}");

        let words = Buffer::garbage(rng, mask_size(rows));
        attempt_kernel(|error| bsv_mask_from_indices(indices.pointer().cast(), set, rows, words.pointer(), error))
            .expect(&case);
        assert_words(&words, &bits, &case);

        let capacity = rng.pick(&[set, rows, set + 3, set.saturating_sub(1)]);
        let (out, mut count) = (Buffer::garbage(rng, capacity * 4), usize::MAX);
        let before = out.read().to_vec();
        let outcome = attempt_kernel(|error| {
            bsv_mask_to_indices(&mask.raw, rows, out.pointer().cast(), capacity, &mut count, error)
        });
        if capacity < set {
            refused(outcome, BSV_ERROR_ARGUMENT);
            assert_eq!((out.read(), count), (&before[..], set), "{case}");
        } else {
            assert_eq!((outcome, count), (Ok(()), set), "{case}");
            assert_eq!(&out.read()[..set * 4], indices.read(), "{case}");
        }
    });
}

#[test]
fn random_masks() {
    random(1000, |rng| {
        let rows = rng.rows();
        check_all_five(rng, rows);
    });
}

#[test]
fn every_length() {
    let rng = &mut Rng::seeded(1);
    lengths().into_iter().for_each(|rows| check_all_five(rng, rows));
}

#[test]
fn an_index_out_of_range_or_order_is_named() {
    let rng = &mut Rng::seeded(2);
    for (indices, position) in
        [([1, 2, 70], 2), ([1, 2, u32::MAX], 2), ([1, 9000, 2], 1), ([5, 4, 6], 1), ([0, 7, 7], 2)]
    {
        let words = Buffer::garbage(rng, mask_size(70));
        // SAFETY: three indices, and room for 70 rows.
        let outcome =
            attempt_kernel(|error| unsafe { bsv_mask_from_indices(indices.as_ptr(), 3, 70, words.pointer(), error) });
        assert_eq!(refused(outcome, BSV_ERROR_DATA).row, Some(position));
        words.read();
    }
}
