//! A column as Parquet stores it, and the form in which the core gets its values.

use crate::error::{Result, fail};
use crate::limits::{self, MAX_PAGE_BYTES};
use crate::repair::{Repair, int96_microseconds};
use crate::writer::{Calendar, Writer};
use arrow_array::types::{ArrowPrimitiveType, Float16Type};
use arrow_buffer::Buffer;
use bitsieve::api::{Column, Type};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::schema::types::ColumnDescPtr;

const DECIMAL_BYTES: usize = size_of::<i128>();

/// How a type that the core lacks becomes one that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Int96ToMicroseconds,
    HalfToFloat,
    /// A `BYTE_ARRAY` decimal, to 16 big-endian bytes.
    PadDecimal,
}

#[derive(Debug)]
pub struct Leaf {
    /// Its place among the file's leaves.
    pub index: usize,
    pub descriptor: ColumnDescPtr,
    pub repair: Option<Repair>,
    pub conversion: Option<Conversion>,
    /// The type of its values once they are converted.
    pub ty: Type,
    /// Their size, if they are then a `FIXED_LEN_BYTE_ARRAY`, and otherwise 0.
    pub width: usize,
}

impl Leaf {
    pub fn new(index: usize, descriptor: ColumnDescPtr, writer: &Writer, int96_as_nanoseconds: bool) -> Self {
        let converted = descriptor.converted_type();
        let is_decimal = converted == ConvertedType::DECIMAL;
        let is_half = descriptor.logical_type_ref() == Some(&LogicalType::Float16);
        let length = descriptor.type_length().max(0) as usize;
        let (ty, width, conversion) = match descriptor.physical_type() {
            Physical::BOOLEAN => (Type::Bool, 0, None),
            Physical::INT32 if converted == ConvertedType::UINT_32 => (Type::U32, 0, None),
            Physical::INT32 => (Type::I32, 0, None),
            Physical::INT64 if converted == ConvertedType::UINT_64 => (Type::U64, 0, None),
            Physical::INT64 => (Type::I64, 0, None),
            Physical::INT96 => (Type::I64, 0, Some(Conversion::Int96ToMicroseconds)),
            Physical::FLOAT => (Type::F32, 0, None),
            Physical::DOUBLE => (Type::F64, 0, None),
            Physical::BYTE_ARRAY if is_decimal && descriptor.type_precision() <= 38 => {
                (Type::I128, DECIMAL_BYTES, Some(Conversion::PadDecimal))
            }
            Physical::BYTE_ARRAY => (Type::Bytes, 0, None),
            Physical::FIXED_LEN_BYTE_ARRAY if is_half => (Type::F32, 0, Some(Conversion::HalfToFloat)),
            Physical::FIXED_LEN_BYTE_ARRAY if is_decimal && length <= DECIMAL_BYTES => (Type::I128, length, None),
            Physical::FIXED_LEN_BYTE_ARRAY => (Type::Bytes, length, None),
        };
        let repair = repair_of(&descriptor, writer, int96_as_nanoseconds);
        Self { index, descriptor, repair, conversion, ty, width }
    }

    pub fn name(&self) -> String {
        self.descriptor.path().string()
    }

    /// Whether its values are strings of any length.
    pub fn has_spans(&self) -> bool {
        self.ty == Type::Bytes && self.width == 0
    }

    /// The bytes of a PLAIN value before conversion, unless they vary or are bits.
    pub fn stored_size(&self) -> Option<usize> {
        match self.descriptor.physical_type() {
            Physical::BOOLEAN | Physical::BYTE_ARRAY => None,
            Physical::INT32 | Physical::FLOAT => Some(4),
            Physical::INT64 | Physical::DOUBLE => Some(8),
            Physical::INT96 => Some(12),
            Physical::FIXED_LEN_BYTE_ARRAY => Some(self.descriptor.type_length().max(0) as usize),
        }
    }

    /// Converted PLAIN values as a column of `ty`, which has their size.
    pub fn column<'a>(&self, ty: Type, plain: &'a [u8], rows: usize) -> Column<'a> {
        Column::parquet_fixed_width(ty, plain, self.width as u32, rows)
    }

    /// Repairs and converts `count` PLAIN values, for the core.
    pub fn prepare(&self, plain: Buffer, count: usize) -> Result<Buffer> {
        let repair = match self.repair {
            Some(Repair::Interval) => None,
            Some(Repair::Int96 { calendar: Calendar::Gregorian, .. }) => None,
            Some(Repair::Int96 { calendar, .. }) => Some(Repair::Int96 { calendar, must_fit_nanoseconds: false }),
            other => other,
        };
        let plain = self.repaired(repair, plain, count)?;
        Ok(match self.conversion {
            None => plain,
            Some(Conversion::Int96ToMicroseconds) => plain.as_chunks().0.iter().map(int96_microseconds).collect(),
            Some(Conversion::HalfToFloat) => {
                let float = |half: &[u8; 2]| <Float16Type as ArrowPrimitiveType>::Native::from_le_bytes(*half).to_f32();
                plain.as_chunks().0.iter().map(float).collect()
            }
            Some(Conversion::PadDecimal) => pad_decimals(&plain, count)?,
        })
    }

    /// Checks that there are `count` PLAIN values if they have one size, and repairs them.
    pub fn repaired(&self, repair: Option<Repair>, plain: Buffer, count: usize) -> Result<Buffer> {
        let Some(size) = self.stored_size().map(|size| size.saturating_mul(count)) else { return Ok(plain) };
        if plain.len() < size {
            fail!(Data, "a page has {} bytes, which are too few for its {count} values", plain.len());
        }
        let Some(repair) = repair else { return Ok(plain.slice_with_length(0, size)) };
        let mut values = plain[..size].to_vec();
        repair.apply(&mut values)?;
        Ok(Buffer::from_vec(values))
    }
}

fn repair_of(descriptor: &ColumnDescPtr, writer: &Writer, must_fit_nanoseconds: bool) -> Option<Repair> {
    // Spark never wrote a timestamp with no zone in its legacy calendar.
    let is_local =
        matches!(descriptor.logical_type_ref(), Some(LogicalType::Timestamp(it)) if !it.is_adjusted_to_u_t_c);
    match (descriptor.converted_type(), writer.calendar) {
        _ if descriptor.physical_type() == Physical::INT96 => {
            Some(Repair::Int96 { calendar: writer.int96_calendar, must_fit_nanoseconds })
        }
        (ConvertedType::UINT_8, _) => Some(Repair::Mask(0xff)),
        (ConvertedType::UINT_16, _) => Some(Repair::Mask(0xffff)),
        (ConvertedType::INTERVAL, _) => Some(Repair::Interval),
        (ConvertedType::DATE, Calendar::Legacy { .. }) => Some(Repair::LegacyDate),
        (ConvertedType::TIMESTAMP_MILLIS, Calendar::Legacy { is_utc }) if !is_local => {
            Some(Repair::LegacyTimestamp { ticks_per_day: 86_400_000, is_utc })
        }
        (ConvertedType::TIMESTAMP_MICROS, Calendar::Legacy { is_utc }) if !is_local => {
            Some(Repair::LegacyTimestamp { ticks_per_day: 86_400_000_000, is_utc })
        }
        _ => None,
    }
}

fn pad_decimals(mut plain: &[u8], count: usize) -> Result<Buffer> {
    limits::checked("the size of a decoded page", (count * DECIMAL_BYTES) as u64, MAX_PAGE_BYTES)?;
    let mut padded = Vec::new();
    for _ in 0..count {
        let size = plain.split_off(..4).map(bytemuck::pod_read_unaligned::<u32>);
        let Some(digits) = size.and_then(|size| plain.split_off(..size as usize)) else {
            fail!(Data, "a decimal runs past the end of its page")
        };
        let sign = if digits.first().is_some_and(|first| *first >= 0x80) { 0xff } else { 0 };
        let (excess, digits) = digits.split_at(digits.len().saturating_sub(DECIMAL_BYTES));
        if excess.iter().any(|byte| *byte != sign) || digits.first().is_some_and(|first| (first ^ sign) >= 0x80) {
            fail!(Data, "a decimal has more digits than its type");
        }
        padded.resize(padded.len() + DECIMAL_BYTES - digits.len(), sign);
        padded.extend_from_slice(digits);
    }
    Ok(Buffer::from_vec(padded))
}
