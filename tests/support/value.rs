//! One cell of a column, in a form that owes nothing to the library's.

use std::fmt;
use std::sync::Arc;

use bitsieve::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

use Type::*;

impl Type {
    pub const ALL: [Type; 14] = [I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64, Bool, Bytes];
    pub const NUMBERS: [Type; 12] = [I8, I16, I32, I64, I128, U8, U16, U32, U64, U128, F32, F64];
    pub const CODES: [Type; 8] = [I32, U32, I8, U8, I16, U16, I64, U64];

    pub fn code(self) -> u32 {
        match self {
            Bool => BSV_TYPE_BOOL,
            I8 => BSV_TYPE_I8,
            I16 => BSV_TYPE_I16,
            I32 => BSV_TYPE_I32,
            I64 => BSV_TYPE_I64,
            I128 => BSV_TYPE_I128,
            U8 => BSV_TYPE_U8,
            U16 => BSV_TYPE_U16,
            U32 => BSV_TYPE_U32,
            U64 => BSV_TYPE_U64,
            U128 => BSV_TYPE_U128,
            F32 => BSV_TYPE_F32,
            F64 => BSV_TYPE_F64,
            Bytes => BSV_TYPE_BYTES,
        }
    }

    pub fn from_code(code: u32) -> Option<Type> {
        Type::ALL.into_iter().find(|ty| ty.code() == code)
    }

    pub fn bits(self) -> u32 {
        match self {
            Bytes => 0,
            Bool => 1,
            I8 | U8 => 8,
            I16 | U16 => 16,
            I32 | U32 | F32 => 32,
            I64 | U64 | F64 => 64,
            I128 | U128 => 128,
        }
    }

    pub fn size(self) -> usize {
        self.bits() as usize / 8
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | I128)
    }

    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    /// The bits of the greatest integer.
    pub fn greatest(self) -> u128 {
        u128::MAX >> (128 - self.bits() + u32::from(self.is_signed()))
    }

    /// The number with the low bits of `bits`.
    pub fn wrap(self, bits: u128) -> Value {
        Value::Bits(bits & u128::MAX >> (128 - self.bits()))
    }

    pub fn signed(self, bits: u128) -> i128 {
        let spare = 128 - self.bits();
        (bits << spare) as i128 >> spare
    }

    pub fn float(self, bits: u128) -> f64 {
        match self {
            F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    pub fn of_float(self, number: f64) -> Value {
        match self {
            F32 => Value::Bits((number as f32).to_bits().into()),
            _ => Value::Bits(number.to_bits().into()),
        }
    }

    pub fn of_int(self, number: i128) -> Value {
        if self.is_float() { self.of_float(number as f64) } else { self.wrap(number as u128) }
    }
}

/// The answer of a predicate; `None` is SQL's NULL.
pub type Truth = Option<bool>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Null,
    /// A number or a boolean as it lies in memory, padded with zeros.
    Bits(u128),
    Text(Arc<[u8]>),
}

impl Value {
    pub fn text(bytes: impl AsRef<[u8]>) -> Self {
        Value::Text(bytes.as_ref().into())
    }

    pub fn of_truth(truth: Truth) -> Self {
        truth.map_or(Value::Null, |on| Value::Bits(on.into()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn bits(&self) -> Option<u128> {
        if let Value::Bits(bits) = self { Some(*bits) } else { None }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Value::Text(bytes) = self { Some(bytes) } else { None }
    }

    pub fn truth(&self) -> Truth {
        self.bits().map(|bits| bits == 1)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => write!(f, "NULL"),
            Value::Bits(bits) => write!(f, "{bits:#x}"),
            Value::Text(bytes) => {
                write!(f, "\"{}\"", bytes[..bytes.len().min(400)].escape_ascii())?;
                write!(f, "[{}]", bytes.len())
            }
        }
    }
}

/// The low `size` bytes of `bits`, in memory order.
pub fn native_bytes(bits: u128, size: usize) -> impl Iterator<Item = u8> {
    let skip = if cfg!(target_endian = "big") { 16 - size } else { 0 };
    bits.to_ne_bytes().into_iter().skip(skip).take(size)
}

/// The inverse of [`native_bytes`].
pub fn native_bits(bytes: &[u8]) -> u128 {
    let skip = if cfg!(target_endian = "big") { 16 - bytes.len() } else { 0 };
    let mut all = [0; 16];
    all[skip..skip + bytes.len()].copy_from_slice(bytes);
    u128::from_ne_bytes(all)
}
