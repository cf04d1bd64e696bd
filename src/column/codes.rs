//! The codes of a dictionary column.

use super::{Bits, Type, raw_bits, read};
use crate::call::{Call, Failed, Result, Status};
use crate::simd::{Lanes, Ones, Simd, bits_at, dispatch, lanes, rows_where};

#[derive(Clone, Copy)]
pub struct Codes<'a> {
    pub bytes: &'a [u8],
    /// The width of a code, or 0 if one code serves every row.
    pub stride: usize,
    pub ty: Type,
    pub entries: usize,
    pub entry_validity: Option<Bits<'a>>,
}

impl Codes<'_> {
    /// The code of a row, checked.
    #[inline(always)]
    pub fn get(&self, cx: &Call, name: &str, row: usize) -> Result<usize> {
        let code = match (self.ty, self.stride) {
            (Type::I32, 4) => read::<i32>(self.bytes, row) as u128,
            _ => self.widened(row),
        };
        if code < self.entries as u128 { Ok(code as usize) } else { Err(self.refuse(cx, name, row)) }
    }

    /// A negative code becomes one beyond any dictionary.
    fn widened(&self, row: usize) -> u128 {
        let bits = raw_bits(&self.bytes[row * self.stride..][..self.ty.width()]);
        let sign = if self.ty.is_signed() { self.ty.sign_bit() } else { 0 };
        (bits ^ sign).wrapping_sub(sign)
    }

    #[cold]
    fn refuse(&self, cx: &Call, name: &str, row: usize) -> Failed {
        let (code, entries) = (self.widened(row), self.entries);
        let code: &dyn std::fmt::Display = if self.ty.is_signed() { &(code as i128) } else { &code };
        cx.fail(
            Status::Data,
            Some(row),
            format_args!("{name}: code {code} is outside the {entries} entries of the dictionary"),
        )
    }

    /// Clears the rows of `live`, `rows` from `first`, whose entry has a clear bit in `table`.
    pub fn keep(&self, cx: &Call, name: &str, table: &Bits, first: usize, rows: usize, live: &mut [u64]) -> Result {
        dispatch!(cx.backend, |s| self.keep_on(s, cx, name, table, first..first + rows, live))
    }

    #[inline(always)]
    fn keep_on<S: Simd>(
        &self,
        s: S,
        cx: &Call,
        name: &str,
        table: &Bits,
        rows: std::ops::Range<usize>,
        live: &mut [u64],
    ) -> Result {
        let is_vectorised = self.stride != 0 && self.stride <= 8 && self.entries < 1 << 30;
        let mut registers = [0; 4];
        if self.entries <= 256 {
            table.read_into(&mut registers[..self.entries.div_ceil(64)]);
        }
        let (registers, (bytes, shift)) = (bytemuck::cast(registers.map(u64::to_le)), table.bytes());
        let entries = s.splat(self.entries as u32);

        for (first, live) in rows.clone().step_by(64).zip(live) {
            if is_vectorised && first + 64 <= rows.end && live.count_ones() > 3 {
                let codes = self.word(first);
                if *live & !rows_where!(s, |codes| s.lt::<u32>(codes, entries)) == 0 {
                    *live &= match self.entries {
                        ..=256 => s.look_up(&registers, &codes),
                        _ => bits_at(s, bytes, &lanes!(|row| codes[row].wrapping_add(shift as u32))),
                    };
                    continue;
                }
            }
            for row in Ones(*live) {
                *live ^= u64::from(!table.get(self.get(cx, name, first + row)?)) << row;
            }
        }
        Ok(())
    }

    /// The codes of 64 rows. Those that are negative or don't fit become huge.
    #[inline(always)]
    fn word(&self, first: usize) -> Lanes {
        macro_rules! widened {
            ($code:ty, $widen:expr) => {{
                let codes = &self.bytes[first * size_of::<$code>()..][..64 * size_of::<$code>()];
                lanes!(|row| $widen(read::<$code>(codes, row)))
            }};
        }
        match self.ty {
            Type::I8 => widened!(i8, |code| code as u32),
            Type::U8 => widened!(u8, u32::from),
            Type::I16 => widened!(i16, |code| code as u32),
            Type::U16 => widened!(u16, u32::from),
            Type::I32 | Type::U32 => widened!(u32, |code| code),
            _ => widened!(u64, |code: u64| code.min(u32::MAX.into()) as u32),
        }
    }
}
