//! Thrift's compact protocol, as far as page headers need it. The `parquet` crate keeps its own private.

/// Why some bytes could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    CutShort,
    Malformed,
}

type Result<T = ()> = std::result::Result<T, Fault>;

/// Parquet's own structs nest less than ten deep.
const MOST_DEPTH: usize = 32;

/// The type of a field or of a list's elements.
pub mod kind {
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    pub const BYTE: u8 = 3;
    pub const I16: u8 = 4;
    pub const I32: u8 = 5;
    pub const I64: u8 = 6;
    pub const DOUBLE: u8 = 7;
    pub const BINARY: u8 = 8;
    pub const LIST: u8 = 9;
    pub const SET: u8 = 10;
    pub const STRUCT: u8 = 12;
    pub const UUID: u8 = 13;
}

/// The bytes that are still to read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn bytes(&mut self, size: u64) -> Result<&'a [u8]> {
        usize::try_from(size).ok().and_then(|size| self.0.split_off(..size)).ok_or(Fault::CutShort)
    }

    fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or(Fault::CutShort)
    }

    /// An unsigned LEB128 number, which Parquet's encodings and Snappy use too.
    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Fault::Malformed)
    }

    pub fn int(&mut self) -> Result<i64> {
        self.varint().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// Reads a struct. `field` gets each field's id and kind, and must read or skip its value.
    pub fn fields(&mut self, mut field: impl FnMut(&mut Self, i64, u8) -> Result) -> Result {
        let mut id = 0i64;
        loop {
            let header = self.byte()?;
            id = match header >> 4 {
                _ if header == 0 => return Ok(()),
                0 => self.int()?,
                delta => id.wrapping_add(delta.into()),
            };
            field(self, id, header & 15)?;
        }
    }

    /// The number and the kind of a list's elements.
    pub fn list(&mut self) -> Result<(u64, u8)> {
        let header = self.byte()?;
        let count = if header >> 4 == 15 { self.varint()? } else { (header >> 4).into() };
        Ok((count, header & 15))
    }

    /// Passes over a field's value.
    pub fn skip(&mut self, kind: u8) -> Result {
        self.skip_within(kind, MOST_DEPTH)
    }

    fn skip_within(&mut self, kind: u8, depth: usize) -> Result {
        let depth = depth.checked_sub(1).ok_or(Fault::Malformed)?;
        let size = match kind {
            kind::TRUE | kind::FALSE => 0,
            kind::BYTE => 1,
            kind::DOUBLE => 8,
            kind::UUID => 16,
            kind::BINARY => self.varint()?,
            kind::I16 | kind::I32 | kind::I64 => return self.varint().map(drop),
            kind::STRUCT => return self.fields(|reader, _, kind| reader.skip_within(kind, depth)),
            kind::LIST | kind::SET => match self.list()? {
                (count, kind::TRUE | kind::FALSE) => count,
                (count, kind) => return (0..count).try_for_each(|_| self.skip_within(kind, depth)),
            },
            _ => return Err(Fault::Malformed),
        };
        self.bytes(size).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::{Fault, Reader, kind};

    #[test]
    fn unknown_fields_are_skipped_and_a_list_must_hold_what_it_claims() {
        // Field 1 is the text "ab", and field 3 the number -2.
        let mut number = 0;
        let read = Reader(b"\x18\x02ab\x25\x03\x00").fields(|reader, id, kind| match id {
            3 => reader.int().map(|value| number = value),
            _ => reader.skip(kind),
        });
        assert_eq!((read, number), (Ok(()), -2));
        assert_eq!(Reader(b"\xf5\xff\xff\xff\xff\x0f\x01").skip(kind::LIST), Err(Fault::CutShort));
        assert_eq!(Reader(&[0x1c; 100]).skip(kind::STRUCT), Err(Fault::Malformed));
    }
}
