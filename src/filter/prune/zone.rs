//! What statistics say of one column's values in a zone.

use crate::call::{Call, Result, fail};
use crate::column::{Column, Cursor, DataType, Operand, Type, raw_bits};
use crate::filter::compile::columns::{Columns, UsedColumn, declared_unit};
use crate::filter::compile::plan::MOST_DECODED_BITS;
use crate::kernels::compare::FloatOrder;
use crate::kernels::mixed;
use std::ops::Range;

/// The scratch to read 64 zones, in any layouts: enough for each of the five statistics.
pub const STATISTICS_WORDS: usize = 5 * MOST_DECODED_BITS;

/// The statistics of one column. Each has a row for each zone, which is null where it isn't known.
#[derive(Clone, Copy, Default)]
pub struct Statistics<'a> {
    /// This and `maximum` are bounds, tight or not, on the values that are neither null nor NaN.
    pub minimum: Option<Operand<'a>>,
    pub maximum: Option<Operand<'a>>,
    /// This and the next two are counts, of any integer type.
    pub rows: Option<Operand<'a>>,
    pub nulls: Option<Operand<'a>>,
    pub nans: Option<Operand<'a>>,
}

impl<'a> Statistics<'a> {
    pub(super) fn check(&self, cx: &Call, columns: &Columns, column: &UsedColumn) -> Result {
        let index = column.index;
        for bound in self.minimum.iter().chain(&self.maximum) {
            columns.check(cx, column, bound)?;
        }
        if let (Some(low), Some(high)) = (self.minimum.map(|it| it.data_type()), self.maximum.map(|it| it.data_type()))
            && low.unit != high.unit
            && low.unit != 0
            && high.unit != 0
        {
            fail!(cx, Type, "column {index}: the minimum has {low}, but the maximum has another unit: {high}");
        }
        for count in [&self.rows, &self.nulls, &self.nans].into_iter().flatten() {
            let ty = count.data_type().ty;
            if !ty.is_integer() && ty != Type::Null {
                fail!(cx, Type, "column {index}: {} has type {ty}, but counts are integers", count.name());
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
        let mut rooms = scratch.chunks_mut(MOST_DECODED_BITS);
        let mut read = |operand: &Option<Operand<'a>>| {
            let Some((operand, room)) = operand.as_ref().zip(rooms.next()) else { return Ok(None) };
            let room = &mut bytemuck::cast_slice_mut(room)[..64 * operand.scratch_width()];
            operand.read(cx, &mut Cursor::default(), zones.clone(), &[selected], room).map(Some)
        };
        Ok(Zones {
            minimum: read(&self.minimum)?,
            maximum: read(&self.maximum)?,
            rows: read(&self.rows)?,
            nulls: read(&self.nulls)?,
            nans: read(&self.nans)?,
        })
    }
}

/// The statistics of up to 64 zones, with random access.
pub struct Zones<'a> {
    minimum: Option<Column<'a>>,
    maximum: Option<Column<'a>>,
    rows: Option<Column<'a>>,
    nulls: Option<Column<'a>>,
    nans: Option<Column<'a>>,
}

impl<'a> Zones<'a> {
    /// The type of the values, for a node that `declared` them so. It may still have to come from a batch.
    pub fn data_type(&self, declared: DataType) -> DataType {
        let bounds = self.minimum.iter().chain(&self.maximum).filter(|bound| bound.ty != Type::Null);
        let unit = declared_unit(declared).or(bounds.map(|bound| bound.unit).max());
        DataType { unit: unit.unwrap_or(declared.unit), ..declared }
    }

    /// # Safety
    /// The call selects `zone`.
    pub unsafe fn get(&self, cx: &Call, zone: usize) -> Result<Facts<'a>> {
        // SAFETY: each column has a row for each zone, and the caller has promised that this one is selected.
        let get = |column: &Option<Column<'a>>| column.as_ref().map_or(Ok(None), |it| unsafe { it.get(cx, zone) });
        let count = |column: &Option<Column<'a>>| {
            Ok(get(column)?.zip(column.as_ref()).map(|(bytes, column)| to_count(column.ty, bytes)))
        };
        Ok(Facts {
            minimum: get(&self.minimum)?,
            maximum: get(&self.maximum)?,
            rows: count(&self.rows)?,
            nulls: count(&self.nulls)?,
            nans: count(&self.nans)?,
        })
    }
}

/// No zone has 2^63 rows, so such a count is as wrong as the negative one that it was likely cast from. Both give -1.
fn to_count(ty: Type, bytes: &[u8]) -> i64 {
    let bits = raw_bits(bytes);
    if ty.is_signed() && bits & ty.sign_bit() != 0 { -1 } else { i64::try_from(bits).unwrap_or(-1) }
}

/// One zone's statistics, as they were given.
#[derive(Default)]
pub struct Facts<'a> {
    minimum: Option<&'a [u8]>,
    maximum: Option<&'a [u8]>,
    rows: Option<i64>,
    nulls: Option<i64>,
    nans: Option<i64>,
}

/// How many rows a zone may have. It is empty if statistics contradict each other.
#[derive(Clone, Copy)]
pub struct RowCount {
    least: i128,
    most: i128,
}

impl RowCount {
    pub const UNKNOWN: Self = Self { least: 0, most: i128::MAX };
    const IMPOSSIBLE: Self = Self { least: 0, most: -1 };

    pub fn intersect(self, other: Self) -> Self {
        Self { least: self.least.max(other.least), most: self.most.min(other.most) }
    }

    pub fn is_possible(self) -> bool {
        self.least <= self.most
    }
}

impl<'a> Facts<'a> {
    /// Each null and NaN takes a row, and a bound takes one more: it says that the writer saw a value.
    pub fn row_count(&self, ty: Type) -> RowCount {
        let (nulls, nans) = (self.nulls.unwrap_or(0), self.nans.unwrap_or(0));
        let can_be_nan = ty.is_float() || ty == Type::Any;
        if nulls < 0 || nans < 0 || nans > 0 && !can_be_nan || !self.are_bounds_in_order(ty) {
            return RowCount::IMPOSSIBLE;
        }
        let has_bound = self.minimum.iter().chain(&self.maximum).any(|bound| !is_nan(ty, bound));
        let needed =
            RowCount { least: i128::from(nulls) + i128::from(nans) + i128::from(has_bound), ..RowCount::UNKNOWN };
        self.rows.map_or(needed, |rows| needed.intersect(RowCount { least: rows.into(), most: rows.into() }))
    }

    fn are_bounds_in_order(&self, ty: Type) -> bool {
        let (Some(low), Some(high)) = self.bounds(ty) else { return true };
        let data_type = DataType::raw(ty);
        mixed::order_values((data_type, low), (data_type, high), FloatOrder::Total).is_some_and(|order| order.is_le())
    }

    /// A NaN is no bound, and a zero stands for both zeros.
    fn bounds(&self, ty: Type) -> (Option<&'a [u8]>, Option<&'a [u8]>) {
        let bound = |bytes: Option<&'a [u8]>, zero| match bytes.filter(|&bytes| ty != Type::Any && !is_nan(ty, bytes)) {
            Some(bytes) if ty.is_float() && raw_bits(bytes) & !ty.sign_bit() == 0 => Some(float_zero(ty, zero)),
            bytes => bytes,
        };
        (bound(self.minimum, Zero::Negative), bound(self.maximum, Zero::Positive))
    }

    /// Its [`Facts::row_count`] is possible.
    pub fn zone(&self, data_type: DataType) -> Zone<'a> {
        let not_null = self.rows.map(|rows| rows - self.nulls.unwrap_or(0));
        let nans = if data_type.ty.is_float() { self.nans } else { Some(0) };
        let (low, high) = self.bounds(data_type.ty);
        Zone {
            data_type,
            has_nulls: self.nulls != Some(0) && self.rows != Some(0),
            has_nans: nans != Some(0) && not_null != Some(0),
            has_values: not_null != Some(nans.unwrap_or(0)),
            low,
            high,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_say_what_a_zone_may_hold() {
        let (one, eight) = (1i32.to_ne_bytes(), 8i32.to_ne_bytes());
        let facts = Facts { minimum: Some(&one), maximum: Some(&eight), rows: Some(9), nulls: Some(0), nans: None };
        let zone = facts.zone(DataType::raw(Type::I32));
        assert!(zone.has_values && !zone.has_nulls && !zone.has_nans);
        assert!(facts.row_count(Type::I32).is_possible());

        let only_nulls = Facts { rows: Some(9), nulls: Some(9), ..Facts::default() };
        assert!(!only_nulls.zone(DataType::raw(Type::I32)).has_values);
        assert!(only_nulls.row_count(Type::I32).is_possible());
        assert!(!Facts { nulls: Some(9), ..facts }.row_count(Type::I32).is_possible());
    }
}
