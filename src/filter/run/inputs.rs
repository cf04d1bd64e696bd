//! Where the machine gets its operands from: the columns of a batch, the pieces of a scan, or a dictionary's entries.

use crate::call::{Call, Result};
use crate::column::{Column, Cursor, DataType, Operand, Type, Values};
use crate::filter::compile::columns::{Columns, UsedColumn, declared_unit};
use crate::filter::compile::node::NodeId;
use crate::filter::compile::tree::Tree;
use arrayvec::ArrayVec;
use std::cell::Cell;
use std::ops::Range;

/// A batch's first columns are checked once a call. Any more are checked at each use.
const CACHED_COLUMNS: usize = 24;

pub type ColumnOf<'s, 'a> = &'s dyn Fn(&UsedColumn) -> Result<Operand<'a>>;

/// Columns that all have the rows of the job.
pub struct Batch<'b, 'a> {
    pub column: ColumnOf<'b, 'a>,
}

pub struct Inputs<'i, 'a> {
    pub tree: &'i Tree,
    pub columns: &'i Columns,
    /// For each slot, its place in the next three, which an evaluator's filters share. Empty if that is the slot itself.
    pub places: &'i [u32],
    /// This and the next two may stop short.
    pub cached: &'i [Operand<'a>],
    pub cursors: &'i [Cell<Cursor>],
    /// In a scan, the rows that each operand holds. Otherwise each starts at row 0.
    pub pieces: &'i [Range<usize>],
    pub uncached: ColumnOf<'i, 'a>,
}

impl<'a> Batch<'_, 'a> {
    /// Checks every column that the filter uses, and lends them to `body`, with whether they are all plain and have no
    /// dictionary.
    #[inline(always)]
    pub fn open(
        &self,
        cx: &Call,
        tree: &Tree,
        columns: &Columns,
        body: impl FnOnce(&Inputs, bool) -> Result,
    ) -> Result {
        let mut cached = ArrayVec::<_, CACHED_COLUMNS>::new();
        let mut are_direct = true;
        for column in columns.used() {
            let operand = (self.column)(column).map_err(|failed| columns.blame(cx, failed, column))?;
            columns.check(cx, column, &operand)?;
            are_direct &= operand.plain().is_some_and(|plain| plain.codes.is_none());
            let _is_cached = cached.try_push(operand);
        }
        let inputs =
            Inputs { tree, columns, places: &[], cached: &cached, cursors: &[], pieces: &[], uncached: self.column };
        body(&inputs, are_direct)
    }
}

impl<'a> Inputs<'_, 'a> {
    /// The same operands, for another of an evaluator's filters.
    #[inline(always)]
    pub fn for_part<'p>(&'p self, tree: &'p Tree, columns: &'p Columns, places: &'p [u32]) -> Inputs<'p, 'a> {
        Inputs { tree, columns, places, ..*self }
    }

    #[inline(always)]
    fn place(&self, slot: u32) -> usize {
        *self.places.get(slot as usize).unwrap_or(&slot) as usize
    }

    /// `spare` holds it if it isn't cached.
    #[inline(always)]
    pub fn operand<'o>(&'o self, slot: u32, spare: &'o mut Option<Operand<'a>>) -> Result<&'o Operand<'a>> {
        match self.cached.get(self.place(slot)) {
            Some(operand) => Ok(operand),
            None => Ok(spare.insert((self.uncached)(&self.columns.used()[slot as usize])?)),
        }
    }

    /// The numbers that an operand has for some of the job's rows.
    #[inline(always)]
    pub fn rows_in_piece(&self, slot: u32, rows: &Range<usize>) -> Range<usize> {
        let first = self.pieces.get(self.place(slot)).map_or(0, |piece| piece.start);
        rows.start - first..rows.end - first
    }

    /// In a scan, the place of the first of these columns whose piece ends before `rows` do.
    #[inline(always)]
    pub fn missing(&self, slots: &[u32], rows: &Range<usize>) -> Option<usize> {
        let mut places = slots.iter().map(|&slot| self.place(slot));
        places.find(|&place| self.pieces.get(place).is_some_and(|piece| piece.end < rows.end))
    }

    pub fn with_cursor<T>(&self, slot: u32, body: impl FnOnce(&mut Cursor) -> T) -> T {
        let kept = self.cursors.get(self.place(slot));
        let mut cursor = kept.map(Cell::get).unwrap_or_default();
        let result = body(&mut cursor);
        kept.inspect(|kept| kept.set(cursor));
        result
    }

    /// The type of a column's `node`, given the type that it came with.
    #[inline(always)]
    pub fn data_type(&self, node: NodeId, found: DataType) -> DataType {
        DataType { unit: declared_unit(self.tree.data_type(node)).unwrap_or(found.unit), ..found }
    }

    /// Some rows of a column, of which only the `live` ones need be decoded. It takes the scratch that it needs from the
    /// front of `scratch`. Without any, the column must have random access.
    #[inline(always)]
    pub fn read<'s>(
        &self,
        cx: &Call,
        slot: u32,
        rows: &Range<usize>,
        live: &[u64],
        scratch: &mut Option<&'s mut [u64]>,
    ) -> Result<Column<'s>>
    where
        'a: 's,
    {
        let spare = &mut None;
        let operand = self.operand(slot, spare)?;
        let rows = self.rows_in_piece(slot, rows);
        match operand.plain().filter(|_| scratch.is_none() || operand.scratch_width() == 0) {
            Some(column) if column.rows == rows.len() => Ok(*column),
            Some(column) => Ok(column.slice(rows.start, rows.len())),
            None => {
                let room = scratch.as_mut().and_then(|free| free.split_off_mut(..decoded_bits(operand) * live.len()));
                let room = bytemuck::cast_slice_mut(room.expect("the leaf's footprint has room for it"));
                self.with_cursor(slot, |cursor| operand.read(cx, cursor, rows, live, room))
            }
        }
    }
}

/// What fills the place of a column that isn't at hand.
#[inline(always)]
pub fn absent() -> Operand<'static> {
    Operand::Plain(Column::new("no column", DataType::raw(Type::Null), 0, Values::Null))
}

/// The scratch that reading an operand takes, in bits for each row. It is 0 only if reading is slicing.
#[inline(always)]
pub fn decoded_bits(operand: &Operand) -> usize {
    8 * operand.scratch_width().max(usize::from(operand.plain().is_none()))
}
