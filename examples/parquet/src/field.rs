//! A column of the file's schema, in bitsieve's terms.

use anyhow::{Result, bail, ensure};
use bitsieve::api::{Column, Expr, Resolution, Type, Unit};
use parquet::basic::{ConvertedType, LogicalType, SortOrder, TimeUnit, Type as Physical};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

#[derive(Clone)]
pub struct Field {
    /// Its place among the schema's leaves.
    pub(crate) leaf: usize,
    pub(crate) descriptor: ColumnDescPtr,
    pub(crate) ty: Type,
    pub(crate) unit: Option<Unit>,
}

impl Field {
    pub(crate) fn new(leaf: usize, descriptor: ColumnDescPtr) -> Result<Self> {
        let name = descriptor.path();
        ensure!(descriptor.max_rep_level() == 0, "column {name} is in a list or a map, which this reader doesn't take");
        let unit = unit(&descriptor);
        let is_unsigned = descriptor.sort_order() == SortOrder::UNSIGNED;
        let is_bytes = is_unsigned && unit.is_none();
        let ty = match (descriptor.physical_type(), descriptor.type_length()) {
            (Physical::BOOLEAN, _) => Type::Bool,
            (Physical::INT32, _) if is_unsigned => Type::U32,
            (Physical::INT32, _) => Type::I32,
            (Physical::INT64, _) if is_unsigned => Type::U64,
            (Physical::INT64 | Physical::INT96, _) => Type::I64,
            (Physical::FLOAT, _) => Type::F32,
            (Physical::DOUBLE, _) => Type::F64,
            (Physical::BYTE_ARRAY, _) | (Physical::FIXED_LEN_BYTE_ARRAY, 1..) if is_bytes => Type::Bytes,
            (Physical::FIXED_LEN_BYTE_ARRAY, 1..=16) if unit.is_some() => Type::I128,
            (physical, _) => bail!("column {name} is a kind of {physical} that this reader doesn't take"),
        };
        Ok(Self { leaf, descriptor, ty, unit })
    }

    /// With dots between the names of nested structs.
    pub fn name(&self) -> String {
        self.descriptor.path().string()
    }

    pub fn unit(&self) -> Option<Unit> {
        self.unit
    }

    /// This field as column `index` of a filter.
    pub(crate) fn expr(&self, index: usize) -> Expr {
        self.unit.map_or_else(|| Expr::column(index, self.ty), |unit| Expr::unit_column(index, self.ty, unit))
    }

    /// Some PLAIN values of this field.
    pub(crate) fn plain<'a>(&self, data: &'a [u8], rows: usize) -> Column<'a> {
        match self.descriptor.physical_type() {
            Physical::FIXED_LEN_BYTE_ARRAY => {
                Column::parquet_fixed_width(self.ty, data, self.descriptor.type_length() as u32, rows)
            }
            _ => Column::parquet_plain(self.ty, data, rows),
        }
    }
}

/// Old files have only a converted type, and nanoseconds have only a logical one.
fn unit(descriptor: &ColumnDescriptor) -> Option<Unit> {
    let resolution = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => Resolution::Milliseconds,
        TimeUnit::MICROS => Resolution::Microseconds,
        TimeUnit::NANOS => Resolution::Nanoseconds,
    };
    Some(match (descriptor.logical_type_ref(), descriptor.converted_type()) {
        (Some(LogicalType::Time(time)), _) => Unit::Time(resolution(&time.unit)),
        (Some(LogicalType::Timestamp(time)), _) if time.is_adjusted_to_u_t_c => {
            Unit::ZonedTimestamp(resolution(&time.unit))
        }
        (Some(LogicalType::Timestamp(time)), _) => Unit::Timestamp(resolution(&time.unit)),
        (_, ConvertedType::DECIMAL) => Unit::Decimal(descriptor.type_scale().try_into().ok()?),
        (_, ConvertedType::DATE) => Unit::Date,
        (_, ConvertedType::TIME_MILLIS) => Unit::Time(Resolution::Milliseconds),
        (_, ConvertedType::TIME_MICROS) => Unit::Time(Resolution::Microseconds),
        (_, ConvertedType::TIMESTAMP_MILLIS) => Unit::ZonedTimestamp(Resolution::Milliseconds),
        (_, ConvertedType::TIMESTAMP_MICROS) => Unit::ZonedTimestamp(Resolution::Microseconds),
        _ if descriptor.physical_type() == Physical::INT96 => Unit::ZonedTimestamp(Resolution::Microseconds),
        _ => return None,
    })
}
