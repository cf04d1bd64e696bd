//! Evaluators through the C ABI, and a source of pieces that checks what a scan promises.

use std::ffi::c_void;
use std::ops::Range;

use bitsieve::*;

use super::abi::{Handle, Outcome, Tail, attempt};
use super::allocator::unmetered;
use super::column::{Column, Layout, Shape};
use super::rng::Rng;
use super::tree::printed;
use super::value::Type;

pub struct Evaluator(pub Handle<bsv_evaluator>);

impl Evaluator {
    pub fn new(filter: &Handle<bsv_filter>) -> Outcome<Self> {
        // SAFETY: the filter is alive.
        Handle::new(bsv_evaluator_free, |out, error| unsafe { bsv_evaluator_new(filter.raw, out, error) }).map(Self)
    }

    pub fn attach(&self, slot: usize, filter: Option<&Handle<bsv_filter>>, flags: u32) -> Outcome {
        let filter = filter.map_or(std::ptr::null(), |filter| filter.raw.cast_const());
        // SAFETY: the evaluator and the filter are alive.
        attempt(|error| unsafe { bsv_evaluator_attach(self.0.raw, slot, filter, flags, error) })
    }

    /// `ids` is empty, or has one for each column.
    pub fn run(&self, columns: &[bsv_column], ids: &[u64], rows: usize, tail: Tail) -> bsv_status {
        let Tail { flags, selection, out, error } = tail;
        let ids = if ids.is_empty() { std::ptr::null() } else { ids.as_ptr() };
        // SAFETY: the evaluator and the columns are alive, and there are as many ids.
        unsafe {
            bsv_evaluator_run(self.0.raw, columns.as_ptr(), ids, columns.len(), rows, flags, selection, out, error)
        }
    }

    pub fn scan(&self, rows: usize, tail: Tail, mut fetch: Fetch) -> bsv_status {
        unsafe extern "C" fn call(
            context: *mut c_void,
            column: usize,
            row: usize,
            piece: *mut bsv_piece,
        ) -> bsv_status {
            // SAFETY: the context is the closure that `scan` was given, and the library lends a piece to fill.
            unsafe { (*context.cast::<Fetch>())(column, row, &mut *piece) }
        }
        let Tail { flags, selection, out, error } = tail;
        // SAFETY: the evaluator and the closure are alive.
        unsafe {
            bsv_evaluator_scan(self.0.raw, Some(call), (&raw mut fetch).cast(), rows, flags, selection, out, error)
        }
    }

    pub fn explain(&self) -> String {
        // SAFETY: the evaluator is alive, and `printed` gives true capacities.
        printed(|text, capacity| unsafe { bsv_evaluator_explain(self.0.raw, text, capacity) })
    }
}

pub type Fetch<'f> = &'f mut dyn FnMut(usize, usize, &mut bsv_piece) -> bsv_status;

/// A table cut into pieces, each laid out in a way of its own when it is asked for, and freed at the next request.
pub struct Pieces<'t> {
    table: &'t [Column],
    live: &'t [bool],
    rng: Rng<'static>,
    /// For each column, where its pieces end.
    ends: Vec<Vec<usize>>,
    held: Vec<Option<Column>>,
    /// The column and the rows of each piece that was asked for, and the row that it was asked for by.
    pub requests: Vec<(usize, Range<usize>, usize)>,
}

impl<'t> Pieces<'t> {
    pub fn draw(rng: &mut Rng, table: &'t [Column], live: &'t [bool]) -> Self {
        let rows = live.len();
        let mut rng = rng.fork();
        let mut cut = |_| {
            let most = rng.pick(&[3, 40, 400]).min(rows).div_ceil(rng.pick(&[1, 10]));
            let mut ends: Vec<_> = (0..rng.between(0, most)).map(|_| rng.between(1, rows)).chain([rows]).collect();
            ends.sort_unstable();
            ends
        };
        let ends = table.iter().map(&mut cut).collect();
        Self::cut_at(rng, table, live, ends)
    }

    pub fn cut_at(rng: Rng<'static>, table: &'t [Column], live: &'t [bool], ends: Vec<Vec<usize>>) -> Self {
        Self { table, live, rng, ends, held: table.iter().map(|_| None).collect(), requests: Vec::new() }
    }

    pub fn fetch(&mut self, column: usize, row: usize, piece: &mut bsv_piece) -> bsv_status {
        // The meter of an enclosing call is for the library's allocations, not these.
        unmetered(|| {
            let ends = &self.ends[column];
            let index = ends.partition_point(|&end| end <= row);
            let rows = index.checked_sub(1).map_or(0, |before| ends[before])..ends[index];
            let source = &self.table[column];
            let shape = match self.rng.below(3) {
                0 => Layout::general(&mut self.rng, source.ty).into(),
                1 => Shape { layout: Layout::general(&mut self.rng, source.ty), codes: Some(Type::I32) },
                _ => source.shape,
            };
            let mut own = Column::new(
                &mut self.rng,
                source.ty,
                shape,
                source.values[rows.clone()].to_vec(),
                &self.live[rows.clone()],
            );
            own.set_unit(source.unit());
            *piece = bsv_piece { column: own.raw, first_row: rows.start, dictionary_id: 0 };
            self.held[column] = Some(own);
            self.requests.push((column, rows, row));
        });
        BSV_OK
    }

    /// Each request is for a selected row, past the last piece of its column.
    pub fn check_requests(&self) {
        let mut ends = vec![0; self.table.len()];
        for (column, rows, row) in &self.requests {
            assert!(self.live[*row] && *row >= ends[*column], "column {column}, row {row} in {:?}", self.requests);
            ends[*column] = rows.end;
        }
    }
}
