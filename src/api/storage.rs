//! The memory of a column or of its dictionary, and its check on the way to the core.

use super::mask::Bitmap;
use crate::call::{Call, Result, fail};
use crate::column::{Buffers, Column, DataType, Encoding, Operand, Page, Strings, Type, Values, Views};
use crate::column::{ParquetDeltaLength, ParquetPlain, ParquetRle, RunEnds};
use bytemuck::cast_slice;
use std::marker::PhantomData;
use std::sync::Arc;

/// A plain layout holds `offset + rows` rows, but for the sizes of spans and fixed-width strings, which are checked.
#[derive(Clone)]
pub(super) struct Storage<'a> {
    pub ty: Type,
    pub rows: usize,
    /// The rows that were sliced off the front or, in a Parquet page, the values that those rows stored.
    pub offset: usize,
    pub validity: Option<Bitmap<'a>>,
    pub layout: Layout<'a>,
}

#[derive(Clone)]
pub(super) enum Layout<'a> {
    Null,
    Constant(&'a [u8]),
    Bits(Bitmap<'a>),
    Numbers(&'a [u8]),
    Fixed {
        bytes: &'a [u8],
        width: usize,
    },
    Offsets32 {
        offsets: &'a [u8],
        bytes: &'a [u8],
    },
    Offsets64 {
        offsets: &'a [u8],
        bytes: &'a [u8],
    },
    Spans {
        starts: &'a [u8],
        sizes: &'a [u8],
        bytes: &'a [u8],
    },
    Views {
        views: &'a [u8],
        buffers: Arc<BufferTable<'a>>,
    },
    /// They come from [`super::Column::pointer_views`], or are some of those.
    PointerViews(&'a [u8]),
    ParquetRle {
        data: &'a [u8],
        bit_width: u32,
    },
    ParquetPlain {
        data: &'a [u8],
        width: u32,
    },
    ParquetDeltaLength(&'a [u8]),
    RunEnds(&'a [u8]),
}

impl Layout<'_> {
    /// Whether a null row takes up a value.
    fn stores_nulls(&self) -> bool {
        match self {
            Self::ParquetRle { .. } | Self::ParquetPlain { .. } | Self::ParquetDeltaLength(_) => false,
            Self::Null | Self::Constant(_) | Self::Bits(_) | Self::Numbers(_) | Self::Fixed { .. } => true,
            Self::Offsets32 { .. } | Self::Offsets64 { .. } | Self::Spans { .. } => true,
            Self::Views { .. } | Self::PointerViews(_) | Self::RunEnds(_) => true,
        }
    }
}

/// The data buffers of views, in the two tables that the core reads.
pub(super) struct BufferTable<'a> {
    addresses: Vec<usize>,
    sizes: Vec<i64>,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> BufferTable<'a> {
    pub fn new(buffers: impl Iterator<Item = &'a [u8]>) -> Self {
        let (addresses, sizes) =
            buffers.map(|buffer| (buffer.as_ptr().expose_provenance(), buffer.len() as i64)).unzip();
        Self { addresses, sizes, borrow: PhantomData }
    }

    fn core(&self) -> Buffers<'_> {
        // SAFETY: `new` took each address and size from one slice, which is borrowed for longer than `self` lives.
        unsafe { Buffers::from_raw(cast_slice(&self.addresses), cast_slice(&self.sizes)) }
    }
}

impl Storage<'_> {
    pub fn is_nullable(&self) -> bool {
        self.validity.is_some() || matches!(self.layout, Layout::Null)
    }

    /// The rows lie within its own.
    pub fn slice(&self, first: usize, rows: usize) -> Self {
        let stored_rows = self.validity.filter(|_| !self.layout.stores_nulls());
        let passed = stored_rows.map_or(first, |stored| stored.slice(0, first).count());
        let validity = self.validity.map(|valid| valid.slice(first, rows));
        Self { rows, offset: self.offset + passed, validity, ..self.clone() }
    }

    #[inline]
    pub fn operand<'s>(
        &'s self,
        cx: &Call,
        name: &'static str,
        unit: u32,
        dictionary: Option<&'s Self>,
    ) -> Result<Operand<'s>> {
        let entries = dictionary.map(|entries| entries.plain(cx, "its dictionary", 0)).transpose()?;
        let (encoding, data, width): (&'static dyn Encoding, _, _) = match self.layout {
            Layout::ParquetRle { data, bit_width } => (&ParquetRle, data, bit_width),
            Layout::ParquetPlain { data, width } => (&ParquetPlain, data, width),
            Layout::ParquetDeltaLength(data) => (&ParquetDeltaLength, data, 0),
            Layout::RunEnds(ends) => (&RunEnds, ends, 0),
            _ => {
                let column = self.plain(cx, name, unit)?;
                return entries.map_or(Ok(column), |entries| column.with_dictionary(cx, &entries)).map(Operand::Plain);
            }
        };
        let data_type = DataType { ty: self.ty, unit };
        let validity = self.validity(cx, name)?;
        let page = Page { name, data_type, rows: self.rows, validity, data, width, offset: self.offset };
        Operand::encoded(cx, encoding, page, entries.as_ref())
    }

    #[inline]
    fn plain(&self, cx: &Call, name: &'static str, unit: u32) -> Result<Column<'_>> {
        let end = self.offset + self.rows;
        if end > isize::MAX as usize {
            fail!(cx, Argument, "{name}: the size overflows with {end} rows");
        }
        let values = match self.layout {
            Layout::Null => Values::Null,
            Layout::Constant(value) => Values::Constant(value),
            Layout::Bits(bits) => Values::Bits(bits.core()),
            Layout::Numbers(bytes) => Values::Numbers(bytes),
            _ => Values::Strings(self.strings(cx, name)?),
        };
        let whole = Column::new(name, DataType { ty: self.ty, unit }, end, values);
        Ok(Column { validity: self.validity(cx, name)?, ..whole.slice(self.offset, self.rows) })
    }

    /// They end at the last row, as the C ABI's do.
    fn strings(&self, cx: &Call, name: &str) -> Result<Strings<'_>> {
        let end = self.offset + self.rows;
        let up_to_end = |offsets: &[u8], width: usize| offsets.len().min((end + 1) * width);
        Ok(match self.layout {
            Layout::Fixed { bytes, width } => {
                let Some(bytes) = end.checked_mul(width).and_then(|size| bytes.get(..size)) else {
                    fail!(cx, Argument, "{name} has {} bytes, too few for {end} rows of {width}", bytes.len())
                };
                Strings::Fixed { bytes, width }
            }
            Layout::Offsets32 { offsets, bytes } => {
                Strings::Offsets32 { offsets: &offsets[..up_to_end(offsets, 4)], bytes }
            }
            Layout::Offsets64 { offsets, bytes } => {
                Strings::Offsets64 { offsets: &offsets[..up_to_end(offsets, 8)], bytes }
            }
            Layout::Spans { starts, sizes, bytes } => {
                if sizes.len() != starts.len() {
                    fail!(cx, Argument, "{name} has {} starts, but {} sizes", starts.len() / 4, sizes.len() / 4);
                }
                Strings::Spans { starts: &starts[..4 * end], sizes: &sizes[..4 * end], bytes }
            }
            Layout::Views { views, ref buffers } => Strings::Views(Views::arrow(&views[..16 * end], buffers.core())),
            // SAFETY: the caller of `Column::pointer_views` promised that the strings of these rows are readable.
            Layout::PointerViews(views) => Strings::Views(unsafe { Views::pointers(&views[..16 * end]) }),
            _ => fail!(cx, Argument, "{name} is encoded, which it may not be: decode it with compact"),
        })
    }

    #[inline]
    fn validity(&self, cx: &Call, name: &str) -> Result<Option<crate::column::Bits<'_>>> {
        let Some(validity) = self.validity else { return Ok(None) };
        if matches!(self.layout, Layout::Null | Layout::Constant(_) | Layout::RunEnds(_)) {
            fail!(cx, Argument, "{name} is a constant or has runs, and those take no validity");
        }
        let bits = validity.covering(cx, "its validity", self.rows);
        bits.map(Some).map_err(|failed| cx.within(failed, format_args!("{name}")))
    }
}
