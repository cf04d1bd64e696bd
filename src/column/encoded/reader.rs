//! Reading the rows of an encoded column through its [`Encoding`].

use super::cursor::{Cursor, Mark};
use super::encoding::{Encoding, Page, Position, Slots, Table};
use super::spread::spread;
use super::wanted::{MOST_ROWS, MOST_WORDS, Wanted};
use crate::call::{Call, Failed, Result, fail};
use crate::column::codes::{Codes, refuse_code};
use crate::column::plain::dictionary_type;
use crate::column::{Bits, Column, DataType, Scratch, Strings, Type, Values, read, write};
use crate::simd::{Ones, Simd, dispatch, low_bits};
use bytemuck::Pod;
use std::ops::Range;

/// With one row live in this many, or more, decoding every row is quicker than choosing and then spreading. The
/// `pages/pair` cases set it.
const DENSE_ONE_IN: usize = 3;

/// A page whose numbers are all below 256 is tested as codes into these, and so inside its encoding.
static SMALL_NUMBERS: [u32; 256] = {
    let mut numbers = [0; 256];
    let mut number = 0;
    while number < 256 {
        numbers[number] = number as u32;
        number += 1;
    }
    numbers
};

/// A column that can only be read in order.
#[derive(Clone, Copy)]
pub struct Encoded<'a> {
    encoding: &'static dyn Encoding,
    pub(in crate::column) page: Page<'a>,
    /// That of its values, or of its dictionary's entries.
    pub(in crate::column) data_type: DataType,
    entries: Option<Entries<'a>>,
}

/// The parts of the dictionary's [`Column`] that aren't known otherwise.
#[derive(Clone, Copy)]
struct Entries<'a> {
    values: Values<'a>,
    count: usize,
    validity: Option<Bits<'a>>,
}

impl<'a> Encoded<'a> {
    /// Checks the description. The data are checked as they are read.
    pub(in crate::column) fn new(
        cx: &Call,
        encoding: &'static dyn Encoding,
        page: Page<'a>,
        dictionary: Option<&Column<'a>>,
    ) -> Result<Self> {
        let Page { name, rows, offset, .. } = page;
        encoding.check(cx, &page, dictionary)?;
        if offset.checked_add(rows).is_none_or(|end| end > isize::MAX as usize) {
            fail!(cx, Argument, "{name}: the size overflows with length {rows} at offset {offset}");
        }
        if page.data_type.ty == Type::Bytes && i32::try_from(page.data.len()).is_err() {
            fail!(cx, Limit, "{name}.data_size is {}, but a page of BYTES holds less than 2 GiB", page.data.len());
        }
        let data_type = match dictionary {
            Some(entries) => dictionary_type(cx, name, page.data_type, entries)?,
            None => page.data_type,
        };
        let entries = dictionary.map(|all| Entries { values: all.values, count: all.rows, validity: all.validity });
        Ok(Self { encoding, page, data_type, entries })
    }

    pub fn page(&self) -> &Page<'a> {
        &self.page
    }

    /// The same rows as a plain column, if they need no decoding.
    pub(in crate::column) fn in_place(&self) -> Option<Column<'a>> {
        let values = self.encoding.in_place(&self.page).filter(|_| self.entries.is_none())?;
        Some(Column { validity: self.page.validity, ..self.column(self.page.rows, values) })
    }

    #[inline]
    pub(in crate::column) fn dictionary(&self) -> Option<Column<'a>> {
        if let Some(Entries { values, count, validity }) = self.entries {
            return Some(Column { validity, ..self.column(count, values) });
        }
        let numbers = SMALL_NUMBERS.get(..usize::try_from(self.encoding.bound(&self.page)?).ok()?)?;
        Some(self.column(numbers.len(), Values::Numbers(bytemuck::cast_slice(numbers))))
    }

    pub(in crate::column) fn has_callers_dictionary(&self) -> bool {
        self.entries.is_some() && !self.encoding.has_entry_for_each_run()
    }

    fn column<'c>(&self, rows: usize, values: Values<'c>) -> Column<'c> {
        Column::new(self.page.name, self.data_type, rows, values)
    }

    /// The dictionary's numbers, if a block is read as flat numbers rather than as codes.
    fn flat_entries(&self) -> Option<&'a [u8]> {
        match self.entries? {
            Entries { values: Values::Numbers(numbers), validity: None, .. } if self.data_type.ty.width() >= 4 => {
                Some(numbers)
            }
            _ => None,
        }
    }

    pub(in crate::column) fn scratch_width(&self) -> usize {
        match self.data_type.ty {
            _ if self.entries.is_some() && self.flat_entries().is_none() => 4,
            Type::Bool => 1,
            Type::Bytes => 8,
            number => number.width(),
        }
    }

    /// See [`crate::column::Operand::read`].
    pub(in crate::column) fn read<'s>(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        live: &[u64],
        scratch: &'s mut [u8],
    ) -> Result<Column<'s>>
    where
        'a: 's,
    {
        let count = rows.len();
        if let Some(column) = self.in_place() {
            return Ok(column.slice(rows.start, count));
        }
        let validity = self.page.validity.map(|bits| bits.slice(rows.start, count));
        let room = count.next_multiple_of(64);
        let scratch = &mut scratch[..room * self.scratch_width()];
        let mut codes = None;
        let values = match (self.entries, self.data_type.ty) {
            (Some(entries), _) if self.flat_entries().is_none() => {
                self.decode_to_rows(cx, cursor, rows, live, Slots { values: scratch, sizes: &mut [], width: 4 }, None)?;
                let bytes = &scratch[..4 * count];
                codes = Some(Codes {
                    bytes,
                    stride: 4,
                    ty: Type::U32,
                    entries: entries.count,
                    entry_validity: entries.validity,
                    are_ranks: false,
                });
                entries.values
            }
            (_, Type::Bool) => {
                let mut truths = Scratch::<MOST_WORDS>::new();
                let truths = truths.copy_of(&live[..room / 64]);
                self.keep_true(cx, cursor, rows, truths)?;
                truths.iter().enumerate().for_each(|(index, word)| write(scratch, index, word.to_le()));
                Values::Bits(Bits::new(scratch, count))
            }
            (_, Type::Bytes) => {
                let (starts, sizes) = scratch.split_at_mut(4 * room);
                self.decode_to_rows(cx, cursor, rows, live, Slots { values: starts, sizes, width: 4 }, None)?;
                let spans =
                    Strings::Spans { starts: &starts[..4 * count], sizes: &sizes[..4 * count], bytes: self.page.data };
                Values::Strings(spans)
            }
            (_, number) => {
                let slots = Slots { values: scratch, sizes: &mut [], width: number.width() };
                self.decode_to_rows(cx, cursor, rows, live, slots, self.flat_entries())?;
                Values::Numbers(&scratch[..count * number.width()])
            }
        };
        Ok(Column { validity, codes, ..self.column(count, values) })
    }

    /// Writes the value of each `live` row that isn't null to that row's slot. With `numbers`, the stored values are
    /// codes, and their entries are written.
    pub(in crate::column) fn decode_to_rows(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        live: &[u64],
        mut out: Slots,
        numbers: Option<&[u8]>,
    ) -> Result {
        let words = rows.len().div_ceil(64);
        let mut scratch = Scratch::<MOST_WORDS>::new();
        let places = scratch.filled(words, !0);
        let stored_width = if numbers.is_some() { 4 } else { out.width };
        let mut decode = |places: &mut [u64]| {
            self.decode(cx, cursor, rows.clone(), places, Slots { width: stored_width, ..out.after(0) })
        };
        // A fault among all the rows may be in one that isn't live, so only the live ones have the last word.
        let is_dense = DENSE_ONE_IN * count_ones(cx, &live[..words]) >= rows.len();
        let count = match is_dense.then(|| decode(places)) {
            Some(Ok(count)) => count,
            _ => {
                places.copy_from_slice(&live[..words]);
                decode(places)?
            }
        };
        match (numbers, out.width) {
            (None, _) => {}
            (Some(numbers), 4) => replace_codes::<u32>(numbers, out.values, count),
            (Some(numbers), 8) => replace_codes::<u64>(numbers, out.values, count),
            (Some(numbers), _) => replace_codes::<u128>(numbers, out.values, count),
        }
        places.iter_mut().for_each(|word| *word = word.to_le());
        spread(cx, out, count, &Bits::new(bytemuck::cast_slice(places), rows.len()), rows.len());
        Ok(())
    }

    /// Clears the null rows of `chosen`, which has a word for each 64 of at most 4,096 `rows`. Writes the others'
    /// values side by side, with codes checked, and counts them. A fault is numbered from the first of the rows.
    pub fn decode(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        chosen: &mut [u64],
        mut out: Slots,
    ) -> Result<usize> {
        self.visit(cx, cursor, rows, chosen, |position, wanted| {
            let decoded = self.encoding.decode(cx, &self.page, position, wanted, out.after(0));
            let damage = decoded.err().map(|failed| cx.report(failed));
            if let Some(entries) = self.entries.filter(|entries| self.may_exceed(entries.count)) {
                // A bad code before the damage is the first fault.
                let count = damage.map_or(wanted.count(), |report| wanted.count_in(0..report.row.unwrap_or(0)));
                check_codes(cx, &out.values[..4 * count], entries.count, wanted)?;
            }
            damage.map_or(Ok(false), |report| Err(cx.repeat(report)))
        })
    }

    fn may_exceed(&self, entries: usize) -> bool {
        !self.encoding.has_entry_for_each_run()
            && self.encoding.bound(&self.page).is_none_or(|bound| bound > entries as u64)
    }

    /// Clears the `live` rows of a BOOL page that aren't TRUE.
    pub fn keep_true(&self, cx: &Call, cursor: &mut Cursor, rows: Range<usize>, live: &mut [u64]) -> Result {
        self.look_up(cx, cursor, rows, &Table { bits: Bits::new(&[0b10], 2), entries: 2 }, live)
    }

    /// See [`crate::column::Operand::look_up`].
    pub(in crate::column) fn look_up(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        table: &Table,
        live: &mut [u64],
    ) -> Result {
        let test = |position: &mut Position, wanted: &mut Wanted| {
            self.encoding.look_up(cx, &self.page, position, wanted, table).map(|()| true)
        };
        self.visit(cx, cursor, rows, live, test).map(drop)
    }

    /// Clears the null rows of `chosen`, runs `body` on the others' values, and counts those. If `body` says that it
    /// has cleared some values, their rows are cleared too.
    #[inline(always)]
    fn visit(
        &self,
        cx: &Call,
        cursor: &mut Cursor,
        rows: Range<usize>,
        chosen: &mut [u64],
        body: impl FnOnce(&mut Position, &mut Wanted) -> Result<bool>,
    ) -> Result<usize> {
        assert!(rows.len() <= MOST_ROWS && rows.end <= self.page.rows);
        let chosen = &mut chosen[..rows.len().div_ceil(64)];
        let start = self.seek(cx, cursor, rows.start);
        let mut wanted = Wanted::none(self.page.offset + start.values);
        let mut scratch = Scratch::<MOST_WORDS>::new();
        let (stored, values) = self.choose(cx, rows.clone(), chosen, &mut wanted, &mut scratch);

        let mut position = start.position;
        if wanted.count() != 0 && body(&mut position, &mut wanted).map_err(|failed| self.blame(cx, failed, stored))? {
            answer(cx, &wanted, stored, chosen);
        }
        cursor.record(start, Mark { row: rows.end, values: start.values + values, position });
        Ok(wanted.count())
    }

    /// The rows that have a stored value, unless all do.
    fn stored_rows(&self) -> Option<Bits<'a>> {
        self.page.validity.filter(|_| !self.encoding.stores_nulls())
    }

    fn seek(&self, cx: &Call, cursor: &Cursor, row: usize) -> Mark {
        let mark = cursor.before(row);
        let skipped = row - mark.row;
        let values = match self.stored_rows() {
            Some(stored) if skipped != 0 => dispatch!(cx.without_downclocking(), |_s| {
                let stored = stored.slice(mark.row, skipped);
                (0..skipped.div_ceil(64)).map(|index| stored.word(index).count_ones() as usize).sum()
            }),
            _ => skipped,
        };
        Mark { row, values: mark.values + values, ..mark }
    }

    /// Wants the `chosen` rows that aren't null. Gives the rows that have a stored value, unless all do, and their number.
    fn choose<'w>(
        &self,
        cx: &Call,
        rows: Range<usize>,
        chosen: &mut [u64],
        wanted: &mut Wanted,
        scratch: &'w mut Scratch<MOST_WORDS>,
    ) -> (Option<&'w [u64]>, usize) {
        let skips_nulls = self.stored_rows().is_some();
        if let Some(last) = chosen.len().checked_sub(1) {
            chosen[last] &= low_bits(rows.len() - 64 * last);
        }
        dispatch!(cx.without_downclocking(), |s| {
            let mut stored = None;
            let mut values = rows.len();
            if let Some(validity) = &self.page.validity {
                let valid = scratch.filled(chosen.len(), 0);
                validity.slice(rows.start, rows.len()).read_into(valid);
                chosen.iter_mut().zip(&*valid).for_each(|(chosen, valid)| *chosen &= valid);
                if skips_nulls {
                    values = valid.iter().map(|word| word.count_ones() as usize).sum();
                    stored = Some(&*valid).filter(|_| values != rows.len());
                }
            }
            wanted.choose(s, chosen, stored);
            (stored, values)
        })
    }

    /// Names the column in a failure, and turns its slot into a row.
    #[cold]
    fn blame(&self, cx: &Call, failed: Failed, stored: Option<&[u64]>) -> Failed {
        let report = cx.report(failed);
        let row = stored.map_or(report.row, |stored| {
            let mut rows =
                stored.iter().enumerate().flat_map(|(index, &word)| Ones(word).map(move |bit| 64 * index + bit));
            rows.nth(report.row?)
        });
        cx.within(cx.repeat(report.at(row)), format_args!("{}", self.page.name))
    }
}

fn count_ones(cx: &Call, words: &[u64]) -> usize {
    dispatch!(cx.without_downclocking(), |_s| words.iter().map(|word| word.count_ones() as usize).sum())
}

/// Sets `rows` to those whose values are still wanted.
fn answer(cx: &Call, wanted: &Wanted, stored: Option<&[u64]>, rows: &mut [u64]) {
    dispatch!(cx.without_downclocking(), |s| {
        let Some(stored) = stored else {
            return rows.iter_mut().enumerate().for_each(|(index, rows)| *rows = wanted.bits(64 * index));
        };
        let mut slot = 0;
        for (rows, &stored) in rows.iter_mut().zip(stored) {
            *rows = s.expand_bits(wanted.bits(slot), stored);
            slot += stored.count_ones() as usize;
        }
    });
}

/// Refuses the first of the wanted values' `codes` that isn't below `entries`.
fn check_codes(cx: &Call, codes: &[u8], entries: usize, wanted: &Wanted) -> Result {
    let codes = codes.as_chunks().0.iter().map(|&code| u32::from_ne_bytes(code));
    let greatest = dispatch!(cx.without_downclocking(), |_s| codes.clone().fold(0, u32::max));
    if codes.len() == 0 || (greatest as usize) < entries {
        return Ok(());
    }
    let (code, slot) =
        codes.zip(wanted.slots()).find(|&(code, _)| code as usize >= entries).expect("the greatest is one");
    Err(refuse_code(cx, &code, entries, slot))
}

/// Replaces the first `count` checked codes in `slots` by their `entries`. The last goes first, since an entry may be
/// wider than a code.
#[inline(never)]
fn replace_codes<T: Pod>(entries: &[u8], slots: &mut [u8], count: usize) {
    const STEP: usize = 16;
    let entry = |code: u32| read::<T>(entries, code as usize);
    for index in (count / STEP * STEP..count).rev() {
        write(slots, index, entry(read(slots, index)));
    }
    for index in (0..count / STEP).rev() {
        let codes: [u32; STEP] = read(slots, index);
        let slots = &mut slots[index * STEP * size_of::<T>()..][..STEP * size_of::<T>()];
        for (slot, code) in codes.into_iter().enumerate() {
            write(slots, slot, entry(code));
        }
    }
}
