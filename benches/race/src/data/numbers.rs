//! Columns of numbers and booleans.

use std::sync::Arc;

use arrow_array::types::*;
use arrow_array::{ArrayRef, BooleanArray, PrimitiveArray};
use arrow_buffer::{MutableBuffer, NullBuffer};
use fastrand::Rng;

use super::random_bits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

#[derive(Clone, Copy)]
pub enum Nulls {
    Never,
    /// Nullable, with this many nulls in a hundred.
    Percent(u32),
}

impl Nulls {
    pub fn label(self) -> String {
        match self {
            Self::Never => "non-null".into(),
            Self::Percent(0) => "all-valid".into(),
            Self::Percent(percent) => format!("{percent}%-null"),
        }
    }

    pub fn buffer(self, rows: usize, seed: u64) -> Option<NullBuffer> {
        match self {
            Self::Never => None,
            Self::Percent(percent) => Some(random_bits(rows, 100 - percent, !seed).into()),
        }
    }
}

impl Type {
    pub fn label(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Casts each of `values` to this type, in a buffer aligned to a cache line.
    pub fn array(self, values: &[i64], nulls: Option<NullBuffer>) -> ArrayRef {
        macro_rules! cast {
            ($arrow:ty, $native:ty) => {{
                let mut buffer = MutableBuffer::new(values.len() * size_of::<$native>());
                buffer.extend(values.iter().map(|&value| value as $native));
                Arc::new(PrimitiveArray::<$arrow>::new(buffer.into(), nulls))
            }};
        }
        match self {
            Self::Bool => Arc::new(BooleanArray::new(values.iter().map(|v| v & 1 == 1).collect(), nulls)),
            Self::I8 => cast!(Int8Type, i8),
            Self::I16 => cast!(Int16Type, i16),
            Self::I32 => cast!(Int32Type, i32),
            Self::I64 => cast!(Int64Type, i64),
            Self::I128 => cast!(Decimal128Type, i128),
            Self::U8 => cast!(UInt8Type, u8),
            Self::U16 => cast!(UInt16Type, u16),
            Self::U32 => cast!(UInt32Type, u32),
            Self::U64 => cast!(UInt64Type, u64),
            Self::F32 => cast!(Float32Type, f32),
            Self::F64 => cast!(Float64Type, f64),
        }
    }

    /// The data of Vortex's own benchmarks: row i of operand k is (17i + 31k) mod 251.
    pub fn regular(self, rows: usize, operand: u64, nulls: Nulls) -> ArrayRef {
        let values: Vec<i64> = (0..rows as i64).map(|i| (17 * i + 31 * operand as i64) % 251).collect();
        self.array(&values, nulls.buffer(rows, operand))
    }

    /// Values of either sign from the type's whole range. Floats hold no NaN and no negative zero.
    pub fn random(self, rows: usize, seed: u64, nulls: Nulls) -> ArrayRef {
        let mut rng = Rng::with_seed(seed);
        let values: Vec<i64> = (0..rows).map(|_| rng.i64(..)).collect();
        self.array(&values, nulls.buffer(rows, seed))
    }
}
