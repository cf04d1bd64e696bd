//! The numbers that a vector can hold.

use bytemuck::Pod;

/// One number for each of 64 rows.
pub type Lanes = [u32; 64];

/// `lanes!(|row| value)`: a number for each of 64 rows, in a loop for the compiler to vectorise.
macro_rules! lanes {
    (|$row:ident| $value:expr) => {{
        let mut lanes: $crate::simd::Lanes = [0; 64];
        for ($row, lane) in lanes.iter_mut().enumerate() {
            *lane = $value;
        }
        lanes
    }};
}
pub(crate) use lanes;

#[derive(Clone, Copy, PartialEq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

/// Back ends match on `CLASS` and `BYTES`, which folds to one instruction for each type.
pub trait Lane: Pod + PartialOrd {
    const CLASS: Class;
    const BYTES: usize = size_of::<Self>();
    /// The signed integer of the same width.
    type Signed: Lane;

    /// The number with these low bits.
    fn from_raw(bits: u64) -> Self;
    /// The number's bits, extended with zeros.
    fn raw(self) -> u64;
}

macro_rules! impl_lane {
    ($($lane:ty: $class:ident, $signed:ty, $unsigned:ty;)+) => {$(
        impl Lane for $lane {
            const CLASS: Class = Class::$class;
            type Signed = $signed;

            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                Self::from_ne_bytes((bits as $unsigned).to_ne_bytes())
            }

            #[inline(always)]
            fn raw(self) -> u64 {
                <$unsigned>::from_ne_bytes(self.to_ne_bytes()).into()
            }
        }
    )+};
}

impl_lane! {
    i8: Signed, i8, u8;
    i16: Signed, i16, u16;
    i32: Signed, i32, u32;
    i64: Signed, i64, u64;
    u8: Unsigned, i8, u8;
    u16: Unsigned, i16, u16;
    u32: Unsigned, i32, u32;
    u64: Unsigned, i64, u64;
    f32: Float, i32, u32;
    f64: Float, i64, u64;
}
