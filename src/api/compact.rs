//! Keeping the selected rows of a column, and decoding them.

use super::column::Column;
use super::error::{Error, enter};
use super::mask::{Bitmap, bitmap_of, check_range};
use super::storage::Layout;
use super::types::{Number, Unit};
use crate::call::{self, Call};
use crate::column::{Type, raw_bits, read};
use crate::kernels::selection::{Compaction, Destination};
use bytemuck::{cast_slice, cast_slice_mut};

/// The rows that [`Column::compact`] kept. Spans, views and codes still borrow the source's bytes or dictionary.
#[derive(Clone, Debug)]
pub struct Compacted<'a> {
    /// The rows, but that [`Compacted::column`] puts the buffers below in place of the layout's own.
    shape: Column<'a>,
    buffers: Buffers,
}

#[derive(Clone, Debug, Default)]
struct Buffers {
    /// Bits, numbers, codes, offsets, starts or views, in an alignment that suits them all.
    values: Vec<u128>,
    sizes: Vec<i32>,
    validity: Option<Vec<u8>>,
    data: Vec<u8>,
}

/// One value of any type, without its unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// A boolean.
    Bool(bool),
    /// A signed integer of any width.
    Int(i128),
    /// An unsigned integer of any width.
    UInt(u128),
    /// A float of either width.
    Float(f64),
    /// A string.
    Bytes(&'a [u8]),
}

impl<'a> Column<'a> {
    /// Copies the selected rows, or all of them. An encoded column is decoded, and only in those rows: to flat values,
    /// to flat codes with the same dictionary, or to spans into its page.
    ///
    /// ```
    /// use bitsieve::api::{Bitmap, Column, Type};
    ///
    /// // A run of a hundred sevens, and then a run of four nines.
    /// let page = Column::parquet_rle(Type::U32, &[200, 1, 7, 8, 9], 4, 104);
    /// let kept = page.slice(98, 4).compact(Some(Bitmap::new(&[0b1010]).slice(0, 4)))?;
    /// assert_eq!(kept.numbers::<u32>(), Some(&[7, 9][..]));
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn compact(&self, selection: Option<Bitmap>) -> Result<Compacted<'a>, Error> {
        enter(|cx| {
            let operand = self.operand(cx, "the column", self.rows())?;
            let selection = selection.map(|bits| bits.covering(cx, "selection", self.rows())).transpose()?;
            let compaction = Compaction::new(cx, &operand, selection);
            let needs = compaction.needs();
            let mut values = cx.filled(0u128, needs.values.div_ceil(size_of::<u128>()))?;
            let mut sizes = cx.filled(0, needs.sizes / size_of::<i32>())?;
            let mut validity = cx.filled(0, needs.validity)?;
            let mut data = cx.filled(0, compaction.data_size()?)?;
            compaction.run(Destination {
                values: &mut cast_slice_mut(&mut values)[..needs.values],
                validity: &mut validity,
                sizes: cast_slice_mut(&mut sizes),
                data: &mut data,
            })?;

            let mut shape = self.clone();
            shape.own.rows = compaction.kept;
            shape.own.offset = 0;
            let validity = operand.validity().map(|_| validity);
            Ok(Compacted { shape, buffers: Buffers { values, sizes, validity, data } })
        })
    }
}

impl Compacted<'_> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape.rows()
    }

    /// The rows as a column that isn't encoded, and so may be a dictionary if it has none itself.
    pub fn column(&self) -> Column<'_> {
        let Buffers { values, sizes, validity, data } = &self.buffers;
        let (values, sizes): (&[u8], &[u8]) = (cast_slice(values), cast_slice(sizes));
        let rows = self.rows();
        let mut column = self.shape.clone();
        column.own.validity = validity.as_ref().map(|bytes| bitmap_of(bytes, rows));
        column.own.layout = match (column.own.layout, column.own.ty) {
            (same @ (Layout::Null | Layout::Constant(_)), _) => same,
            (_, Type::Bool) => Layout::Bits(bitmap_of(values, rows)),
            (Layout::Fixed { width, .. }, _) => Layout::Fixed { bytes: values, width },
            (Layout::Offsets32 { .. }, _) => Layout::Offsets32 { offsets: values, bytes: data },
            (Layout::Offsets64 { .. }, _) => Layout::Offsets64 { offsets: values, bytes: data },
            (
                Layout::Spans { bytes, .. }
                | Layout::ParquetPlain { data: bytes, .. }
                | Layout::ParquetDeltaLength(bytes),
                Type::Bytes,
            ) => Layout::Spans { starts: &values[..sizes.len()], sizes, bytes },
            (Layout::Views { buffers, .. }, _) => Layout::Views { views: values, buffers },
            (Layout::PointerViews(_), _) => Layout::PointerViews(values),
            _ => Layout::Numbers(values),
        };
        column
    }

    /// A number for each row, or a code if there is a dictionary, provided that they are of type `T` and not a
    /// constant. The number under a null is unspecified.
    pub fn numbers<T: Number>(&self) -> Option<&[T]> {
        cast_slice(&self.buffers.values).get(..self.rows()).filter(|_| self.shape.own.ty == T::TYPE.core())
    }

    /// The start and the size of each row's string within the source's bytes, if the source was spans or a page of
    /// strings. Those of a null are unspecified.
    ///
    /// ```
    /// use bitsieve::api::{Column, Type};
    ///
    /// let kept = Column::parquet_plain(Type::Bytes, b"\x03\0\0\0AIR\x04\0\0\0MAIL", 2).compact(None)?;
    /// assert_eq!(kept.spans(), Some((&[4, 11][..], &[3, 4][..])));
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn spans(&self) -> Option<(&[i32], &[i32])> {
        let has_spans = matches!(self.column().own.layout, Layout::Spans { .. });
        has_spans.then(|| (&cast_slice(&self.buffers.values)[..self.rows()], &self.buffers.sizes[..]))
    }

    /// A clear bit for each null row, if the source had a validity. The entries of a dictionary may be null too.
    pub fn validity(&self) -> Option<Bitmap<'_>> {
        self.buffers.validity.as_ref().map(|bytes| bitmap_of(bytes, self.rows()))
    }

    /// The value of a row, or `None` for a null. It fails if the row's span, view or code is out of range.
    ///
    /// # Panics
    /// If `row` is past the last.
    pub fn get(&self, row: usize) -> Result<Option<Value<'_>>, Error> {
        check_range(row, 1, self.rows());
        let column = self.column();
        enter(|cx| {
            let operand = column.operand(cx, "the column", self.rows())?;
            let plain = operand.plain().expect("compacted rows aren't encoded");
            // SAFETY: compaction keeps only selected rows.
            let bytes = unsafe { plain.get(cx, row) }?;
            // SAFETY: only the lifetime changes. The bytes lie in `self`'s buffers or in what `self` borrows. All that
            // the local `column` holds beside references is a table of views' buffers, in which no string lies.
            let bytes: Option<&[u8]> = bytes.map(|bytes| unsafe { &*std::ptr::from_ref(bytes) });
            Ok(bytes.map(|bytes| Value::new(plain.ty, bytes)))
        })
    }

    /// The same rows with no dictionary, in memory of their own. Strings are copied.
    pub fn into_owned(self) -> Result<Compacted<'static>, Error> {
        let rows = self.rows();
        let unit = self.shape.unit;
        let column = self.column();
        if column.entries.is_none() && matches!(column.own.layout, Layout::Numbers(_)) {
            let ty = column.own.ty;
            drop(column);
            return Ok(Compacted::owned(ty, unit, rows, self.buffers));
        }
        enter(|cx| {
            let operand = column.operand(cx, "the column", rows)?;
            let plain = operand.plain().expect("compacted rows aren't encoded");
            let mut buffers = copy_rows(cx, plain)?;
            buffers.validity.take_if(|_| !plain.is_nullable() || plain.ty == Type::Null);
            Ok(Compacted::owned(plain.ty, unit, rows, buffers))
        })
    }

    /// Strings have 64-bit offsets.
    fn owned(ty: Type, unit: Option<Unit>, rows: usize, buffers: Buffers) -> Compacted<'static> {
        let layout = match ty {
            Type::Null => Layout::Null,
            Type::Bytes => Layout::Offsets64 { offsets: &[], bytes: &[] },
            _ => Layout::Numbers(&[]),
        };
        let mut shape = Column::new(ty, rows, layout);
        shape.unit = unit;
        Compacted { shape, buffers }
    }
}

fn copy_rows(cx: &Call, column: &crate::column::Column) -> call::Result<Buffers> {
    let rows = column.rows;
    let width = column.ty.width();
    let values_size = match column.ty {
        Type::Bool => rows.div_ceil(8),
        Type::Bytes => (rows + 1).saturating_mul(size_of::<i64>()),
        _ => rows.saturating_mul(width),
    };
    let mut values = cx.filled(0u128, values_size.div_ceil(size_of::<u128>()))?;
    let mut validity = cx.filled(0u8, rows.div_ceil(8))?;
    let mut data = Vec::new();
    for row in 0..rows {
        // SAFETY: the column is compacted, and compaction keeps only selected rows.
        let value = unsafe { column.get(cx, row) }?;
        validity[row / 8] |= u8::from(value.is_some()) << (row % 8);
        match (column.ty, value) {
            (Type::Bytes, string) => {
                cx.extend(&mut data, string.unwrap_or_default())?;
                cast_slice_mut::<_, i64>(&mut values)[row + 1] = data.len() as i64;
            }
            (_, None) => {}
            (Type::Bool, Some(truth)) => cast_slice_mut::<_, u8>(&mut values)[row / 8] |= truth[0] << (row % 8),
            (_, Some(number)) => cast_slice_mut(&mut values)[row * width..][..width].copy_from_slice(number),
        }
    }
    Ok(Buffers { values, sizes: Vec::new(), validity: Some(validity), data })
}

impl<'a> Value<'a> {
    /// `bytes` are as the core holds a constant.
    fn new(ty: Type, bytes: &'a [u8]) -> Self {
        match ty {
            Type::Bool => Self::Bool(bytes[0] != 0),
            Type::Bytes => Self::Bytes(bytes),
            Type::F32 => Self::Float(read::<f32>(bytes, 0).into()),
            Type::F64 => Self::Float(read(bytes, 0)),
            _ if ty.is_signed() => Self::Int((raw_bits(bytes) ^ ty.sign_bit()).wrapping_sub(ty.sign_bit()) as i128),
            _ => Self::UInt(raw_bits(bytes)),
        }
    }
}
