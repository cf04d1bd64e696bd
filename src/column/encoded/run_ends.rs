//! `BSV_LAYOUT_RUN_ENDS`: Arrow's run-end encoding. A row's code is the number of its run.

use super::encoding::{Encoding, Page, Position, Slots, Table};
use super::wanted::Wanted;
use crate::call::{Call, Result, fail};
use crate::column::{Column, Type, read};
use bytemuck::Pod;
use std::ops::Range;

pub struct RunEnds;

impl Encoding for RunEnds {
    fn check(&self, cx: &Call, page: &Page, dictionary: Option<&Column>) -> Result {
        let name = page.name;
        let ty = page.data_type.ty;
        if !matches!(ty, Type::I16 | Type::I32 | Type::I64) {
            fail!(cx, Type, "{name}.type: run ends are I16, I32 or I64, not {ty}");
        }
        if page.width != 0 {
            fail!(cx, Argument, "{name}.width is not used by this type and layout, and must be zero");
        }
        let runs = page.data.len() / ty.width();
        match dictionary.map(|values| values.rows) {
            None => fail!(cx, Argument, "{name}.dictionary is NULL, but it holds the values of the runs"),
            Some(values) if values < runs => fail!(cx, Argument, "{name}.dictionary has {values} rows for {runs} runs"),
            _ if u32::try_from(runs).is_err() => fail!(cx, Limit, "{name} has {runs} runs, but the most is 2^32 - 1"),
            _ => Ok(()),
        }
    }

    fn decode(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &Wanted, out: Slots) -> Result {
        match out.width {
            2 => write_codes(cx, page, position, wanted, out.values, |run| (run as u16).to_ne_bytes()),
            4 => write_codes(cx, page, position, wanted, out.values, |run| (run as u32).to_ne_bytes()),
            _ => write_codes(cx, page, position, wanted, out.values, |run| (run as u64).to_ne_bytes()),
        }
    }

    fn look_up(&self, cx: &Call, page: &Page, position: &mut Position, wanted: &mut Wanted, table: &Table) -> Result {
        let mut runs = Runs::new(page, *position, wanted);
        while let Some((run, slots)) = runs.next(cx, wanted)? {
            wanted.keep_if(slots, table.bits.get(run));
        }
        *position = runs.position;
        Ok(())
    }

    fn stores_nulls(&self) -> bool {
        true
    }

    fn has_entry_for_each_run(&self) -> bool {
        true
    }
}

fn write_codes<const WIDTH: usize>(
    cx: &Call,
    page: &Page,
    position: &mut Position,
    wanted: &Wanted,
    out: &mut [u8],
    code: impl Fn(usize) -> [u8; WIDTH],
) -> Result {
    let out = out.as_chunks_mut().0;
    let mut runs = Runs::new(page, *position, wanted);
    let mut filled = 0;
    while let Some((run, slots)) = runs.next(cx, wanted)? {
        let count = wanted.count_in(slots);
        out[filled..filled + count].fill(code(run));
        filled += count;
    }
    *position = runs.position;
    Ok(())
}

/// The runs that cover the wanted slots.
struct Runs<'a> {
    ends: &'a [u8],
    width: usize,
    count: usize,
    /// The first run that hasn't been passed, and its first row.
    position: Position,
    slot: usize,
}

impl<'a> Runs<'a> {
    /// Finds the run of the first slot by binary search, since a slice may start anywhere in a long array.
    fn new(page: &Page<'a>, position: Position, wanted: &Wanted) -> Self {
        let width = page.data_type.ty.width();
        let mut runs = Self { ends: page.data, width, count: page.data.len() / width, position, slot: 0 };
        let row = wanted.first() as i64;
        let is_near = position.value == wanted.first() || (position.at < runs.count && runs.end(position.at) > row);
        let mut after = if is_near { position.at } else { runs.count };
        while runs.position.at < after {
            let middle = runs.position.at.midpoint(after);
            match runs.end(middle) {
                end if end <= row => runs.position = Position::new(middle + 1, end.max(0) as usize),
                _ => after = middle,
            }
        }
        runs
    }

    #[inline(always)]
    fn end(&self, run: usize) -> i64 {
        fn widened<T: Pod + Into<i64>>(ends: &[u8], run: usize) -> i64 {
            read::<T>(ends, run).into()
        }
        match self.width {
            2 => widened::<i16>(self.ends, run),
            4 => widened::<i32>(self.ends, run),
            _ => widened::<i64>(self.ends, run),
        }
    }

    /// The number of the next run, and its slots.
    #[inline(always)]
    fn next(&mut self, cx: &Call, wanted: &Wanted) -> Result<Option<(usize, Range<usize>)>> {
        let Position { at: run, value: start, .. } = self.position;
        if self.slot == wanted.end() {
            return Ok(None);
        }
        if run == self.count {
            return Err(wanted.refuse(
                cx,
                self.slot,
                format_args!("too few values: the last run ends at row {}", { start }),
            ));
        }
        let end = self.end(run);
        if end <= start as i64 {
            return Err(wanted.refuse(
                cx,
                self.slot,
                format_args!("the run ends must ascend, but {} follows {}", { end }, { start }),
            ));
        }
        let reach = end as u64 - wanted.first() as u64;
        if reach <= wanted.end() as u64 {
            self.position = Position::new(run + 1, end as usize);
        }
        let slots = self.slot..reach.min(wanted.end() as u64) as usize;
        self.slot = slots.end;
        Ok(Some((run, slots)))
    }
}
