//! The types of values.

use std::fmt;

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
    U128,
    F32,
    F64,
    Bytes,
    Null,
}

/// A type with its unit: 0 for raw values, or a `BSV_UNIT_` constant with its parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DataType {
    pub ty: Type,
    pub unit: u32,
}

impl DataType {
    /// The unit of a filter's value while it depends on a batch that has not come. No caller can give it, since it
    /// has a parameter and no kind. Checks let it pass, and are made again with the batch's units.
    pub const UNIT_FROM_BATCH: u32 = 1;

    #[inline(always)]
    pub const fn raw(ty: Type) -> Self {
        Self { ty, unit: 0 }
    }
}

impl Type {
    /// The bytes of a number; 0 for the other types.
    #[inline(always)]
    pub fn width(self) -> usize {
        // A table, since a `match` becomes a jump that every call would take.
        const WIDTHS: [u8; 15] = [0, 1, 2, 4, 8, 16, 1, 2, 4, 8, 16, 4, 8, 0, 0];
        WIDTHS[self as usize].into()
    }

    #[inline(always)]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128)
    }

    #[inline(always)]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_integer(self) -> bool {
        self.width() != 0 && !self.is_float()
    }

    /// The top bit of a number.
    #[inline(always)]
    pub fn sign_bit(self) -> u128 {
        1 << (8 * self.width() - 1)
    }

    /// The bits of a float's +infinity. Greater magnitudes are NaN.
    #[inline(always)]
    pub fn infinity(self) -> u128 {
        if self == Self::F32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits().into() }
    }
}

impl fmt::Display for Type {
    /// As the constants spell it.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("BOOL"),
            Self::Bytes => f.write_str("BYTES"),
            Self::Null => f.write_str("NULL"),
            number => write!(f, "{number:?}"),
        }
    }
}
