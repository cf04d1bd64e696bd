//! What statistics say of one column's values in a zone.

use crate::call::{Call, Result, fail};
use crate::column::{Column, Cursor, DataType, Operand, Type, raw_bits, read};
use crate::filter::compile::columns::{Columns, UsedColumn, declared_unit};
use crate::filter::compile::plan::MOST_DECODED_WORDS;
use crate::kernels::compare::FloatOrder;
use crate::kernels::mixed;
use std::ops::Range;

/// The scratch to read a word of zones, in any layouts.
pub const STATISTICS_WORDS: usize = 5 * MOST_DECODED_WORDS;

/// Each has a row for each zone, which is null where it isn't known.
#[derive(Clone, Copy, Default)]
pub struct Statistics<'a> {
    /// The minimum and the maximum, tight or not, of the values that are neither null nor NaN.
    pub bounds: [Option<Operand<'a>>; 2],
    /// Of the rows, the nulls and the NaNs.
    pub counts: [Option<Operand<'a>>; 3],
}

impl<'a> Statistics<'a> {
    pub(super) fn check(&self, cx: &Call, columns: &Columns, column: &UsedColumn) -> Result {
        let index = column.index;
        for bound in self.bounds.iter().flatten() {
            columns.check(cx, column, bound)?;
        }
        if let [Some(low), Some(high)] = self.bounds.map(|bound| bound.map(|bound| bound.data_type()))
            && low.unit != high.unit
            && low.unit != 0
            && high.unit != 0
        {
            fail!(cx, Type, "column {index}: the minimum has {low}, but the maximum has another unit: {high}");
        }
        for count in self.counts.iter().flatten() {
            let ty = count.data_type().ty;
            if ty != Type::I64 && ty != Type::Null {
                fail!(cx, Type, "column {index}: {} has type {ty}, but counts are I64", count.name());
            }
        }
        Ok(())
    }

    /// At most 64 `zones`. There are [`STATISTICS_WORDS`] of `scratch`.
    pub(super) fn read<'s>(
        &self,
        cx: &Call,
        zones: Range<usize>,
        selected: u64,
        scratch: &'s mut [u64],
    ) -> Result<Zones<'s>>
    where
        'a: 's,
    {
        let mut columns = [None; 5];
        let operands = self.bounds.iter().chain(&self.counts).zip(scratch.chunks_mut(MOST_DECODED_WORDS));
        for (column, (operand, scratch)) in columns.iter_mut().zip(operands) {
            if let Some(operand) = operand {
                let scratch = &mut bytemuck::cast_slice_mut(scratch)[..64 * operand.scratch_width()];
                *column = Some(operand.read(cx, &mut Cursor::default(), zones.clone(), &[selected], scratch)?);
            }
        }
        Ok(Zones(columns))
    }
}

/// The statistics of up to 64 zones: the bounds, then the counts.
pub struct Zones<'a>([Option<Column<'a>>; 5]);

impl<'a> Zones<'a> {
    /// The type of the values, for a node that `declared` them so. It may still have to come from a batch.
    pub fn data_type(&self, declared: DataType) -> DataType {
        let bounds = self.0[..2].iter().flatten().filter(|bound| bound.ty != Type::Null);
        let unit = declared_unit(declared).or(bounds.map(|bound| bound.unit).max());
        DataType { unit: unit.unwrap_or(declared.unit), ..declared }
    }

    /// # Safety
    /// The call selects `zone`.
    pub unsafe fn get(&self, cx: &Call, zone: usize) -> Result<Facts<'a>> {
        // SAFETY: each column has a row for each zone, and the caller has promised that this one is selected.
        let get = |index: usize| self.0[index].as_ref().map_or(Ok(None), |column| unsafe { column.get(cx, zone) });
        let count = |index| Ok(get(index)?.map(|bytes| read::<i64>(bytes, 0)));
        Ok(Facts { bounds: [get(0)?, get(1)?], rows: count(2)?, nulls: count(3)?, nans: count(4)? })
    }
}

/// One zone's statistics, as they were given.
pub struct Facts<'a> {
    bounds: [Option<&'a [u8]>; 2],
    pub rows: Option<i64>,
    nulls: Option<i64>,
    nans: Option<i64>,
}

impl<'a> Facts<'a> {
    pub fn is_consistent(&self, ty: Type) -> bool {
        let [nulls, nans] = [self.nulls, self.nans].map(|count| i128::from(count.unwrap_or(0)));
        let can_be_nan = ty.is_float() || ty == Type::Any;
        if nulls < 0 || nans < 0 || nans > 0 && !can_be_nan || self.rows.is_some_and(|rows| nulls + nans > rows.into())
        {
            return false;
        }
        let Zone { data_type, low: Some(low), high: Some(high), .. } = self.zone(DataType::raw(ty)) else {
            return true;
        };
        mixed::order_values((data_type, low), (data_type, high), FloatOrder::Total).is_some_and(|order| order.is_le())
    }

    /// The counts are not negative.
    pub fn zone(&self, data_type: DataType) -> Zone<'a> {
        let ty = data_type.ty;
        let not_null = self.rows.map(|rows| rows - self.nulls.unwrap_or(0));
        let nans = if ty.is_float() { self.nans } else { Some(0) };
        let bound = |bytes: Option<&'a [u8]>, zero| match bytes.filter(|&bytes| ty != Type::Any && !is_nan(ty, bytes)) {
            Some(bytes) if ty.is_float() && raw_bits(bytes) & !ty.sign_bit() == 0 => Some(float_zero(ty, zero)),
            bytes => bytes,
        };
        Zone {
            data_type,
            has_nulls: self.nulls != Some(0) && self.rows != Some(0),
            has_nans: nans != Some(0) && not_null != Some(0),
            has_values: not_null != Some(nans.unwrap_or(0)),
            low: bound(self.bounds[0], Zero::Negative),
            high: bound(self.bounds[1], Zero::Positive),
        }
    }
}

/// What an operand may hold.
#[derive(Clone, Copy)]
pub struct Zone<'a> {
    pub data_type: DataType,
    pub has_nulls: bool,
    pub has_nans: bool,
    /// Those that are neither null nor NaN, which lie within the bounds in every float order.
    pub has_values: bool,
    pub low: Option<&'a [u8]>,
    pub high: Option<&'a [u8]>,
}

impl<'a> Zone<'a> {
    pub fn of_literal(data_type: DataType, value: Option<&'a [u8]>) -> Self {
        let has_nans = value.is_some_and(|value| is_nan(data_type.ty, value));
        Self {
            data_type,
            has_nulls: value.is_none(),
            has_nans,
            has_values: value.is_some() && !has_nans,
            low: value,
            high: value,
        }
    }
}

fn is_nan(ty: Type, bytes: &[u8]) -> bool {
    ty.is_float() && raw_bits(bytes) & !ty.sign_bit() > ty.infinity()
}

enum Zero {
    Negative,
    Positive,
}

fn float_zero(ty: Type, zero: Zero) -> &'static [u8] {
    match (zero, ty) {
        (Zero::Negative, Type::F32) => &const { (-0.0f32).to_ne_bytes() },
        (Zero::Negative, _) => &const { (-0.0f64).to_ne_bytes() },
        (Zero::Positive, _) => &[0; 8][..ty.width()],
    }
}
