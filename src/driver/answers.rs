//! Testing a dictionary once an entry.
//!
//! The plain way is to test every entry, keep a bit for each, and look each row's code up in those bits. That is
//! wasteful if the rows use few of the entries, and unsafe if the others may hold garbage pointers. So a table can also
//! fill as it goes: it keeps a second bit for whether an entry has been tested, and tests only those that a live row
//! needs. Once the rows have outnumbered the untested entries, it tests the rest, and a row again costs one look-up.
//!
//! A table never reports an error. It declines the block, and the caller tests the rows themselves. That finds the
//! row at fault, or shows that only an unused entry was.

use super::blocks::BLOCK_WORDS;
use super::job::{Job, nested};
use super::words;
use crate::call::{Call, Result};
use crate::column::{Bits, Column, Cursor, Operand, Scratch, Type, Values};
use crate::simd::{dispatch, low_bits};
use std::ops::Range;

/// Testing entries in order is so much quicker than picking them out that it pays to test all of them at this many
/// for each row. The `scans` cohort's dictionaries set both.
const STRING_ENTRIES_PER_ROW: usize = 6;
const NUMBER_ENTRIES_PER_ROW: usize = 16;
/// A test takes a word of entries as quickly as one.
const FREE_ENTRIES: usize = 64;
/// The codes that are read at a time. Up to twice as many entries are picked out for one test.
const PICKED_WORDS: usize = 8;
const PICKED: usize = 64 * PICKED_WORDS;

/// Runs the predicate on some entries, or on one null.
pub type EntryTest<'t> = &'t mut dyn FnMut(&Column, &Job) -> Result;

/// The rows of a dictionary column that want answers.
pub struct CodedBlock<'b, 'a> {
    pub operand: &'b Operand<'a>,
    pub cursor: &'b mut Cursor,
    /// At most a block of the operand's rows.
    pub rows: Range<usize>,
    pub selected: &'b [u64],
}

impl CodedBlock<'_, '_> {
    /// The selected rows from here to the end of the operand, if the rest is like this block.
    pub fn expected_rows(&self, cx: &Call) -> usize {
        let blocks_left = (self.operand.rows() - self.rows.start).div_ceil(self.rows.len());
        words::count(cx, self.selected).saturating_mul(blocks_left)
    }

    /// Clears the rows of `live` whose entry has a clear bit in `plane`.
    fn look_up(&mut self, cx: &Call, plane: &[u64], entries: usize, live: &mut [u64]) -> Result {
        // A table of whole `u32`s is quicker to look up in.
        let table = Bits::new(bytemuck::cast_slice(plane), entries.next_multiple_of(32));
        self.operand.look_up(cx, self.cursor, self.rows.clone(), &table, live)
    }
}

/// How far a table has been filled. Its bits are kept apart, so that they can be on the stack or the heap.
#[derive(Clone, Copy, Default)]
pub struct TableState {
    entries: usize,
    /// Whether it tells NULL from FALSE.
    has_null_plane: bool,
    has_tested_plane: bool,
    has_null_answers: bool,
    untested: usize,
    /// The live rows that it has answered.
    rows_seen: usize,
    /// False if an entry that no row uses may be garbage, or has failed.
    may_test_all: bool,
    /// The answer for a null row, once one has come: TRUE, FALSE or NULL.
    of_null_row: Option<Option<bool>>,
}

impl TableState {
    /// An empty table that may serve any number of calls.
    pub fn lasting(entries: &Column) -> Self {
        Self {
            entries: entries.rows,
            has_null_plane: true,
            has_tested_plane: true,
            untested: entries.rows,
            may_test_all: !entries.views().is_some_and(|views| views.has_pointers()),
            ..Self::default()
        }
    }

    /// An empty table with only the bits that a call needs, which starts with this `block`.
    pub fn for_one_call(cx: &Call, entries: &Column, block: &CodedBlock, is_three_valued: bool) -> Self {
        let state = Self::lasting(entries);
        let tests_all = state.is_worth_testing_all(entries, block.expected_rows(cx));
        Self { has_null_plane: is_three_valued, has_tested_plane: !tests_all, ..state }
    }

    /// The words of zeros that the table starts from.
    pub fn words(&self) -> usize {
        (1 + usize::from(self.has_null_plane) + usize::from(self.has_tested_plane)) * self.entries.div_ceil(64)
    }

    pub fn entries(&self) -> usize {
        self.entries
    }

    pub fn tested(&self) -> usize {
        self.entries - self.untested
    }

    fn is_worth_testing_all(&self, entries: &Column, expected_rows: usize) -> bool {
        let entries_a_row = if entries.ty == Type::Bytes { STRING_ENTRIES_PER_ROW } else { NUMBER_ENTRIES_PER_ROW };
        let rows = self.rows_seen.saturating_add(expected_rows);
        self.may_test_all && self.untested <= rows.saturating_mul(entries_a_row).saturating_add(FREE_ENTRIES)
    }
}

/// A predicate's answer for each entry of a dictionary, in little-endian planes of one bit an entry.
pub struct AnswerTable<'t> {
    state: &'t mut TableState,
    truths: &'t mut [u64],
    /// This and the next are empty if the table has no such plane.
    nulls: &'t mut [u64],
    tested: &'t mut [u64],
}

impl<'t> AnswerTable<'t> {
    /// `words` are the same [`TableState::words`] each time.
    pub fn new(state: &'t mut TableState, words: &'t mut [u64]) -> Self {
        let plane = state.entries.div_ceil(64);
        let (truths, rest) = words.split_at_mut(plane);
        let (nulls, tested) = rest.split_at_mut(if state.has_null_plane { plane } else { 0 });
        Self { state, truths, nulls, tested }
    }

    /// Sets `truths` and `nulls` to the selected rows that are TRUE and NULL. False if it declines.
    pub fn answer(
        &mut self,
        cx: &Call,
        block: &mut CodedBlock,
        truths: &mut [u64],
        mut nulls: Option<&mut [u64]>,
        test: EntryTest,
    ) -> bool {
        truths.copy_from_slice(block.selected);
        let validity = block.operand.validity().map(|bits| bits.slice(block.rows.start, block.rows.len()));
        if let Some(validity) = &validity {
            dispatch!(cx.without_downclocking(), |_s| validity.fold_into(truths, |live, valid| live & valid));
        }
        let mut scratch = Scratch::<BLOCK_WORDS>::new();
        let null_rows = scratch.copy_of(if validity.is_some() { block.selected } else { &[] });
        words::combine(null_rows, truths, |selected, live| selected & !live);

        if self.state.untested != 0 && !self.fill(cx, block, truths, test) {
            return false;
        }
        if self.look_up(cx, block, truths, nulls.as_deref_mut()).is_err() {
            return false;
        }
        if words::any(null_rows) {
            let Ok(answer) = self.of_null_row(block.operand, test) else { return false };
            match (answer, nulls) {
                (Some(true), _) => words::combine(truths, null_rows, |truths, rows| truths | rows),
                (None, Some(nulls)) => words::combine(nulls, null_rows, |nulls, rows| nulls | rows),
                _ => {}
            }
        }
        true
    }

    /// `truths` holds the live rows, whose entries have all been tested.
    fn look_up(&self, cx: &Call, block: &mut CodedBlock, truths: &mut [u64], nulls: Option<&mut [u64]>) -> Result {
        match nulls {
            Some(nulls) if self.state.has_null_answers => {
                nulls.copy_from_slice(truths);
                block.look_up(cx, self.nulls, self.state.entries, nulls)?;
            }
            Some(nulls) => nulls.fill(0),
            None => {}
        }
        block.look_up(cx, self.truths, self.state.entries, truths)
    }

    fn of_null_row(&mut self, operand: &Operand, test: EntryTest) -> Result<Option<bool>> {
        if let Some(answer) = self.state.of_null_row {
            return Ok(answer);
        }
        let null = Column::new(operand.name(), operand.data_type(), 1, Values::Null);
        let mut truth = [0];
        let mut known = [0];
        nested(1, None, [Some(&mut truth), Some(&mut known)], |job| test(&null, job))?;
        Ok(*self.state.of_null_row.insert((known != [0]).then_some(truth != [0])))
    }

    /// Tests at least the entries that the `live` rows use, and says whether it could.
    fn fill(&mut self, cx: &Call, block: &mut CodedBlock, live: &[u64], test: EntryTest) -> bool {
        let Some(entries) = block.operand.dictionary() else { return false };
        let tests_all = match self.state.has_tested_plane {
            true => self.state.is_worth_testing_all(&entries, block.expected_rows(cx)),
            false => self.state.may_test_all,
        };
        if tests_all {
            if self.test_all(&entries, test).is_ok() {
                return true;
            }
            self.state.may_test_all = false;
        }
        self.state.rows_seen = self.state.rows_seen.saturating_add(words::count(cx, live));
        self.state.has_tested_plane
            && u32::try_from(entries.rows).is_ok()
            && self.test_used(cx, &entries, block, live, test).is_ok()
    }

    /// Tests every entry that is untested.
    #[inline(never)]
    fn test_all(&mut self, entries: &Column, test: EntryTest) -> Result {
        let mut scratch = Scratch::<{ 3 * BLOCK_WORDS }>::new();
        for first in (0..entries.rows).step_by(64 * BLOCK_WORDS) {
            let rows = (entries.rows - first).min(64 * BLOCK_WORDS);
            let own = first / 64..first / 64 + rows.div_ceil(64);
            let (untested, results) = scratch.filled(3 * own.len(), !0).split_at_mut(own.len());
            let (truths, known) = results.split_at_mut(own.len());
            untested[own.len() - 1] = low_bits(rows - 64 * (own.len() - 1));
            let tested = self.tested.get_mut(own.clone()).unwrap_or_default();
            words::combine(untested, tested, |all, tested| all & !u64::from_le(tested));

            let selection = if words::is_full(untested, rows) { None } else { Some(&mut *untested) };
            let validity = self.state.has_null_plane.then_some(&mut *known);
            nested(rows, selection, [Some(truths), validity], |job| test(&entries.slice(first, rows), job))?;

            let nulls = known;
            words::combine(nulls, untested, |known, asked| asked & !known);
            self.state.has_null_answers |= words::any(nulls);
            self.state.untested -= untested.iter().map(|word| word.count_ones() as usize).sum::<usize>();
            let add = |plane: u64, bits: u64| plane | bits.to_le();
            words::combine(tested, untested, add);
            words::combine(self.nulls.get_mut(own.clone()).unwrap_or_default(), nulls, add);
            words::combine(&mut self.truths[own], truths, add);
        }
        Ok(())
    }

    /// Tests the untested entries that the `live` rows use, each once.
    #[inline(never)]
    fn test_used(
        &mut self,
        cx: &Call,
        entries: &Column,
        block: &mut CodedBlock,
        live: &[u64],
        test: EntryTest,
    ) -> Result {
        let mut scratch = Scratch::<BLOCK_WORDS>::new();
        let unanswered = scratch.copy_of(live);
        // The block's own cursor must not move past the block's start.
        let mut cursor = *block.cursor;
        if self.state.tested() != 0 {
            block.look_up(cx, self.tested, entries.rows, unanswered)?;
            words::combine(unanswered, live, |answered, live| live & !answered);
            if !words::any(unanswered) {
                return Ok(());
            }
        }
        // The codes of a few words are read in behind those that have been picked, until there are enough to test.
        let mut codes = [0; 2 * PICKED];
        let mut picked = 0;
        let mut result = Ok(());
        for (first, unanswered) in block.rows.clone().step_by(PICKED).zip(unanswered.chunks(PICKED_WORDS)) {
            if !words::any(unanswered) {
                continue;
            }
            let (rows, read_at) = (first..block.rows.end.min(first + PICKED), picked);
            let room = &mut codes[read_at..][..64 * unanswered.len()];
            result = block.operand.read_codes(cx, &mut cursor, rows, unanswered, room);
            if result.is_err() {
                break;
            }
            // Marking each code at once keeps its repeats out.
            for row in words::rows_of(unanswered) {
                let code = codes[read_at + row];
                codes[picked] = code;
                picked += usize::from(!replace_bit(self.tested, code, true));
            }
            if picked > PICKED {
                self.test_picked(entries, &codes[..std::mem::take(&mut picked)], test)?;
            }
        }
        self.test_picked(entries, &codes[..picked], test).and(result)
    }

    /// Tests entries that have been marked as tested, and unmarks them if that fails.
    fn test_picked(&mut self, entries: &Column, codes: &[u32], test: EntryTest) -> Result {
        if codes.is_empty() {
            return Ok(());
        }
        let mut truths = [0; 2 * PICKED_WORDS];
        let mut known = [!0; 2 * PICKED_WORDS];
        let validity = self.state.has_null_plane.then_some(&mut known[..]);
        let result =
            nested(codes.len(), None, [Some(&mut truths), validity], |job| test(&entries.at_codes(codes), job));
        if result.is_err() {
            for &code in codes {
                replace_bit(self.tested, code, false);
            }
            return result;
        }
        for row in words::rows_of(&truths) {
            replace_bit(self.truths, codes[row], true);
        }
        for row in words::rows_of(&known.map(|known| !known)).take_while(|&row| row < codes.len()) {
            replace_bit(self.nulls, codes[row], true);
            self.state.has_null_answers = true;
        }
        self.state.untested -= codes.len();
        Ok(())
    }
}

/// Gives an entry's bit in a plane this value, and says what it was.
#[inline(always)]
fn replace_bit(plane: &mut [u64], entry: u32, value: bool) -> bool {
    let word = &mut plane[entry as usize / 64];
    let bit = (1u64 << (entry % 64)).to_le();
    let was_set = *word & bit != 0;
    *word = if value { *word | bit } else { *word & !bit };
    was_set
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::fail;
    use crate::column::{DataType, read};
    use crate::driver::drive;
    use crate::simd::Backend;

    /// Answers `entry is even` for each block of `codes` into the entries 0, 1, 2..., and counts the tests of each.
    fn count_tests(entries: u32, blocks: &[Vec<u32>], bad_entry: Option<u32>) -> Vec<usize> {
        let cx = &Call::new(Backend::portable());
        let numbers: Vec<u32> = (0..entries).collect();
        let values = Values::Numbers(bytemuck::cast_slice(&numbers));
        let entries = Column::new("entries", DataType::raw(Type::U32), numbers.len(), values);
        let mut counts = vec![0; numbers.len()];
        let mut state = TableState::lasting(&entries);
        let mut planes = vec![0; state.words()];
        for codes in blocks {
            let mut test = |column: &Column, job: &Job| {
                drive(cx, job, &[], &mut |block| {
                    for row in words::rows_of(block.live) {
                        let entry = read::<u32>(column.get_without_views(cx, block.first + row)?.unwrap(), 0);
                        if Some(entry) == bad_entry {
                            fail!(cx, Data, "a bad entry");
                        }
                        counts[entry as usize] += 1;
                        block.hits[row / 64] |= u64::from(entry.is_multiple_of(2)) << (row % 64);
                    }
                    Ok(())
                })
            };
            let selected = vec![!0; codes.len() / 64];
            let operand = &Operand::Plain(entries.at_codes(codes));
            let block =
                &mut CodedBlock { operand, cursor: &mut Cursor::default(), rows: 0..codes.len(), selected: &selected };
            let mut truths = selected.clone();
            assert!(AnswerTable::new(&mut state, &mut planes).answer(cx, block, &mut truths, None, &mut test));
            assert!(words::rows_of(&truths).eq((0..codes.len()).filter(|&row| codes[row] % 2 == 0)));
        }
        counts
    }

    fn block(seed: u32, distinct: u32) -> Vec<u32> {
        (0..1024).map(|row| (seed + row * 7) % distinct).collect()
    }

    #[test]
    fn a_large_dictionary_is_tested_only_where_it_is_used() {
        let counts = count_tests(100_000, &[block(0, 300), block(1, 300)], None);
        assert!(counts[..300].iter().all(|&count| count == 1));
        assert!(counts[300..].iter().all(|&count| count == 0));
    }

    #[test]
    fn enough_rows_finish_the_table_with_no_entry_tested_twice() {
        let blocks: Vec<_> = (0..8).map(|seed| block(seed * 5000, 50_000)).collect();
        assert!(count_tests(100_000, &blocks, None).iter().all(|&count| count == 1));
    }

    #[test]
    fn a_bad_entry_that_no_row_uses_is_passed_over() {
        let counts = count_tests(500, &[block(0, 300), block(1, 400)], Some(450));
        assert!(counts[..400].iter().all(|&count| count != 0));
    }
}
