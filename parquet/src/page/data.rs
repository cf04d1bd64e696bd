//! A data page of a column outside lists and maps, whose values stay in their encoding if the core has it.

use super::reader::{Decompressed, split_off_sized};
use super::spans::Spans;
use super::transcode::to_plain;
use crate::error::{Result, fail};
use crate::leaf::Leaf;
use crate::thrift::Reader;
use arrow_array::BooleanArray;
use arrow_buffer::{BooleanBuffer, Buffer};
use bitsieve::api::{Bitmap, Column, Comparison, Type};
use parquet::basic::Encoding;
use std::ops::Range;

pub struct DataPage {
    /// Its rows within the row group.
    pub rows: Range<usize>,
    /// The rows that aren't null, unless none is.
    defined: Option<BooleanBuffer>,
    values: Values,
    bookmark: Bookmark,
}

pub enum Values {
    /// Repaired and converted.
    Plain(Buffer),
    Strings(Spans),
    Codes {
        runs: Buffer,
        bit_width: u32,
    },
    Booleans {
        runs: Buffer,
    },
}

/// Where the page was last entered. A page may have a million rows, and each batch would otherwise pass over all the
/// runs before its own.
#[derive(Clone, Copy, Default)]
struct Bookmark {
    row: usize,
    /// The values that the rows before it store.
    stored: usize,
    /// The byte and the first value of a run at or before it.
    run_offset: usize,
    run_value: usize,
}

/// Some consecutive rows of a page.
pub struct Rows<'p> {
    pub values: &'p Values,
    /// Counted from the page's first.
    pub range: Range<usize>,
    pub defined: Option<Bitmap<'p>>,
    bookmark: Bookmark,
}

/// Which of `count` definition levels are the greatest, and so have a value. `None` if all do.
pub fn defined_levels(leaf: &Leaf, runs: &[u8], count: usize) -> Result<Option<BooleanBuffer>> {
    let greatest = leaf.descriptor.max_def_level() as u32;
    if greatest == 0 {
        return Ok(None);
    }
    let levels = Column::parquet_rle(Type::U32, runs, greatest.ilog2() + 1, count);
    let defined = levels.compare(Comparison::Eq, &Column::constant(&greatest, count), None, None);
    let defined = defined.map_err(|error| crate::Error::from(error).within("its definition levels"))?;
    Ok((defined.count() != count).then(|| BooleanArray::from(defined).into_parts().0))
}

impl DataPage {
    pub fn new(leaf: &Leaf, page: Decompressed, first_row: usize) -> Result<Self> {
        let Decompressed { header, levels: [_, definitions], values: mut data } = page;
        let rows = header.count;
        let defined = defined_levels(leaf, &definitions, rows)?;
        let stored = defined.as_ref().map_or(rows, BooleanBuffer::count_set_bits);
        // A page of nulls may have no values at all, not even its encoding's header.
        let values = match if stored == 0 { Encoding::PLAIN } else { header.encoding } {
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => match data.first() {
                Some(&bit_width @ ..=32) => Values::Codes { runs: data.slice(1), bit_width: bit_width.into() },
                _ => fail!(Data, "a page of codes has no bit width, or one over 32"),
            },
            Encoding::RLE if leaf.ty == Type::Bool => Values::Booleans { runs: split_off_sized(&mut data)? },
            Encoding::DELTA_LENGTH_BYTE_ARRAY if leaf.has_spans() => {
                Values::Strings(Spans::delta_length(data, rows, defined.as_ref())?)
            }
            encoding => match leaf.prepare(to_plain(leaf, data, encoding, stored)?, stored)? {
                plain if leaf.has_spans() => Values::Strings(Spans::plain(plain, rows, defined.as_ref())?),
                plain => Values::Plain(plain),
            },
        };
        Ok(Self { rows: first_row..first_row + rows, defined, values, bookmark: Bookmark::default() })
    }

    pub fn has_codes(&self) -> bool {
        matches!(self.values, Values::Codes { .. })
    }

    /// Those of `rows`, counted within the row group, that lie in this page.
    pub fn enter(&mut self, rows: &Range<usize>) -> Rows<'_> {
        let first = self.rows.start;
        let range = rows.start.max(first) - first..rows.end.min(self.rows.end) - first;
        let mark = &mut self.bookmark;
        if range.start < mark.row {
            *mark = Bookmark::default();
        }
        let defined = self.defined.as_ref().map(Bitmap::from);
        let passed = range.start - mark.row;
        mark.stored += defined.map_or(passed, |defined| defined.slice(mark.row, passed).count());
        mark.row = range.start;
        match &self.values {
            Values::Codes { runs, bit_width } => mark.pass_runs(runs, *bit_width),
            Values::Booleans { runs } => mark.pass_runs(runs, 1),
            Values::Plain(_) | Values::Strings(_) => {}
        }
        let defined = defined.map(|defined| defined.slice(range.start, range.len()));
        Rows { values: &self.values, range, defined, bookmark: *mark }
    }
}

impl Bookmark {
    /// Moves past the runs that end before its row. It stops at one that is damaged, which the core then reports.
    fn pass_runs(&mut self, runs: &[u8], bit_width: u32) {
        let mut reader = Reader(&runs[self.run_offset..]);
        while let Ok(header @ ..=0xffff_ffff) = reader.varint() {
            let (values, size) = match (header >> 1, header & 1) {
                (repeats, 0) => (repeats, bit_width.div_ceil(8).into()),
                (groups, _) => (8 * groups, groups * u64::from(bit_width)),
            };
            if values > (self.stored - self.run_value) as u64 || reader.bytes(size).is_err() {
                return;
            }
            self.run_value += values as usize;
            self.run_offset = runs.len() - reader.0.len();
        }
    }
}

impl<'p> Rows<'p> {
    /// The values from the first row's on, if they are PLAIN, have `size` bytes each, and none is null.
    pub fn flat(&self, size: usize) -> Option<&'p [u8]> {
        match (self.values, self.defined) {
            (Values::Plain(plain), None) => Some(&plain[self.range.start * size..]),
            _ => None,
        }
    }

    /// The codes, with no dictionary, or else the values as `ty`, which is the leaf's or has its size.
    pub fn column(&self, leaf: &Leaf, ty: Type) -> Column<'p> {
        let Bookmark { stored, run_offset, run_value, .. } = self.bookmark;
        let rows = self.range.len();
        let runs_of = |ty, runs: &'p Buffer, bit_width| {
            let skipped = stored - run_value;
            Column::parquet_rle(ty, &runs[run_offset..], bit_width, skipped + rows).slice(skipped, rows)
        };
        let column = match self.values {
            Values::Plain(plain) => leaf.column(ty, plain, stored + rows).slice(stored, rows),
            Values::Strings(spans) => spans.column(self.range.clone()),
            Values::Codes { runs, bit_width } => runs_of(Type::U32, runs, *bit_width),
            Values::Booleans { runs } => runs_of(Type::Bool, runs, 1),
        };
        match self.defined {
            Some(defined) => column.with_validity(defined),
            None => column,
        }
    }
}
