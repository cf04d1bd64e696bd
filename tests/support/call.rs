//! The part of a call that all predicates share: selection, flags, output, and the check of every output bit.

use std::ptr;

use bitsieve::*;

use super::abi::{Outcome, Tail, attempt_kernel};
use super::memory::{Buffer, Mask, bit, garbage, mask_size, pack};
use super::rng::Rng;
use super::value::Truth;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Absent,
    Apart,
    /// The selection is the output's own words.
    InPlace,
}

#[derive(Clone)]
pub struct Call {
    /// Which rows are selected.
    pub live: Vec<bool>,
    pub selection: Selection,
    /// Some of `BSV_NEGATE` and `BSV_KEEP_UNSELECTED`.
    pub flags: u32,
    pub three_valued: bool,
}

impl Call {
    pub fn draw(rng: &mut Rng, rows: usize) -> Self {
        use Selection::*;
        let selection = rng.pick(&[Absent, Absent, Apart, Apart, InPlace]);
        let live = if selection == Absent { vec![true; rows] } else { rng.bits(rows) };
        let flags = rng.pick(&[0, 0, BSV_NEGATE]) | rng.pick(&[0, 0, BSV_KEEP_UNSELECTED]);
        Self { live, selection, flags, three_valued: rng.one_in(2) }
    }

    /// Every row, with the whole three-valued answer.
    pub fn plain(rows: usize) -> Self {
        Self { live: vec![true; rows], selection: Selection::Absent, flags: 0, three_valued: true }
    }

    pub fn rows(&self) -> usize {
        self.live.len()
    }

    /// Runs `kernel` on fresh buffers, whose values start as `start` or as garbage.
    pub fn run(
        &self,
        rng: &mut Rng,
        start: Option<&[bool]>,
        kernel: impl FnOnce(Tail) -> bsv_status,
    ) -> Outcome<Answer> {
        let size = mask_size(self.rows());
        let start = start.or((self.selection == Selection::InPlace).then_some(&self.live));
        let before = [pack(rng, start.unwrap_or(&[]), 0, size), garbage(&mut rng.fork(), size)];
        let buffers = [Buffer::new(rng, &before[0]), Buffer::new(rng, &before[1])];
        let validity = if self.three_valued { buffers[1].pointer() } else { ptr::null_mut() };
        let out = bsv_output { values: buffers[0].pointer(), validity, capacity: self.rows() };
        let apart = Mask::new(rng, &self.live);
        let in_place = bsv_mask { words: out.values, offset: 0 };
        let selection = match self.selection {
            Selection::Absent => ptr::null(),
            Selection::Apart => &raw const apart.raw,
            Selection::InPlace => &raw const in_place,
        };
        let outcome = attempt_kernel(|error| kernel(Tail { flags: self.flags, selection, out: &out, error }));
        let after = [buffers[0].read().to_vec(), buffers[1].read().to_vec()];
        if outcome.as_ref().is_err_and(|failure| [BSV_ERROR_ARGUMENT, BSV_ERROR_TYPE].contains(&failure.status)) {
            assert_eq!(after, before, "a bad argument changed the output: {outcome:?}");
        }
        outcome.map(|()| Answer { before, after })
    }

    /// Whether `answer` has this truth, before negation, for a selected row.
    pub fn shows(&self, answer: &Answer, row: usize, truth: Truth) -> bool {
        bit(&answer.after[0], row) == (truth == Some(self.flags & BSV_NEGATE == 0))
            && (!self.three_valued || bit(&answer.after[1], row) == truth.is_some())
    }

    /// The first row, or bit past the last, at which `answer` is wrong. `truths` are before negation.
    pub fn first_wrong(&self, answer: &Answer, truths: &[Truth]) -> Option<(usize, String)> {
        let outputs = 1 + usize::from(self.three_valued);
        (0..mask_size(self.rows()) * 8).find_map(|row| {
            let read = |masks: &[Vec<u8>; 2]| [bit(&masks[0], row), bit(&masks[1], row)];
            let expected = match self.live.get(row) {
                Some(true) => [truths[row] == Some(self.flags & BSV_NEGATE == 0), truths[row].is_some()],
                Some(false) | None if self.flags & BSV_KEEP_UNSELECTED != 0 => read(&answer.before),
                _ => [false; 2],
            };
            let (got, expected) = (&read(&answer.after)[..outputs], &expected[..outputs]);
            let selected = self.live.get(row);
            (got != expected).then(|| {
                (row, format!("row {row} (selected: {selected:?}): value and validity {got:?}, not {expected:?}"))
            })
        })
    }
}

impl std::fmt::Debug for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { live, selection, flags, three_valued } = self;
        let (count, rows) = (live.iter().filter(|&&live| live).count(), live.len());
        write!(f, "{count} of {rows} rows selected ({selection:?}), flags {flags:#x}, three-valued: {three_valued}")
    }
}

/// The values and validity of an output, around a call.
pub struct Answer {
    before: [Vec<u8>; 2],
    after: [Vec<u8>; 2],
}

impl Answer {
    pub fn truth(&self, row: usize) -> Truth {
        bit(&self.after[1], row).then(|| bit(&self.after[0], row))
    }
}
