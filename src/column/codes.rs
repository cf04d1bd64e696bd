//! The codes of a dictionary column.

use super::{Bits, Type, raw_bits, read, write};
use crate::call::{Call, Failed, Result, Status};
use crate::simd::{Lanes, Ones, Simd, bits_at, dispatch, lanes, rows_where};
use bytemuck::Pod;
use std::fmt::Display;

/// Up to this many live rows of 64 are quicker to look up one by one. The `compare` cohort's dictionaries set it.
const MOST_SINGLE_LOOK_UPS: u32 = 3;
/// The same for copying their entries. The `pages/pair` cases set it.
const MOST_SINGLE_COPIES: u32 = 24;
/// Negative codes widen to more than this, and a table's offset can be added to it.
const MOST_VECTORIZED_ENTRIES: usize = 1 << 30;

#[derive(Clone, Copy)]
pub struct Codes<'a> {
    pub bytes: &'a [u8],
    /// The width of a code, or 0 if one code serves every row.
    pub stride: usize,
    pub ty: Type,
    pub entries: usize,
    pub entry_validity: Option<Bits<'a>>,
    /// Whether the codes give the entries an order of their own, as an enum's do.
    pub are_ranks: bool,
}

impl Codes<'_> {
    /// Those from row `first` on.
    #[inline(always)]
    pub fn skip(self, first: usize) -> Self {
        Self { bytes: &self.bytes[first * self.stride..], ..self }
    }

    /// The code of a row, checked.
    #[inline(always)]
    pub fn get(&self, cx: &Call, name: &str, row: usize) -> Result<usize> {
        let code = match (self.ty, self.stride) {
            (Type::I32, 4) => read::<i32>(self.bytes, row) as u128,
            (Type::U32, 4) => read::<u32>(self.bytes, row).into(),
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
        let code = self.widened(row);
        let code: &dyn Display = if self.ty.is_signed() { &(code as i128) } else { &code };
        cx.within(refuse_code(cx, code, self.entries, row), format_args!("{name}"))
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
        let mut registers = [0; 4];
        if self.entries <= 256 {
            table.read_into(&mut registers[..self.entries.div_ceil(64)]);
        }
        let registers = bytemuck::cast(registers.map(u64::to_le));
        let (bytes, shift) = table.bytes();
        let entries = s.splat(self.entries as u32);

        for (first, live) in rows.clone().step_by(64).zip(live) {
            if self.is_vectorized() && first + 64 <= rows.end && live.count_ones() > MOST_SINGLE_LOOK_UPS {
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

    /// Copies each `live` row's entry, a number of `width` bytes, to that row's place in `out`.
    pub(super) fn decode(
        &self,
        cx: &Call,
        name: &str,
        entries: &[u8],
        width: usize,
        live: &[u64],
        out: &mut [u8],
    ) -> Result {
        match width {
            1 => self.decode_as::<u8>(cx, name, entries, live, out),
            2 => self.decode_as::<u16>(cx, name, entries, live, out),
            4 => self.decode_as::<u32>(cx, name, entries, live, out),
            8 => self.decode_as::<u64>(cx, name, entries, live, out),
            _ => self.decode_as::<u128>(cx, name, entries, live, out),
        }
    }

    fn decode_as<T: Pod>(&self, cx: &Call, name: &str, entries: &[u8], live: &[u64], out: &mut [u8]) -> Result {
        let word_size = 64 * size_of::<T>();
        for (index, (&live, out)) in live.iter().zip(out.chunks_mut(word_size)).enumerate() {
            if self.is_vectorized() && out.len() == word_size && live.count_ones() > MOST_SINGLE_COPIES {
                let codes = self.word(64 * index);
                // A bad code may be in a row that isn't live, so it only ends this way of copying.
                let entry = |row: usize| {
                    entries.get((codes[row] as usize).checked_mul(size_of::<T>())?..)?.get(..size_of::<T>())
                };
                if (0..64).all(|row| entry(row).map(|entry| write::<T>(out, row, read(entry, 0))).is_some()) {
                    continue;
                }
            }
            for row in Ones(live) {
                write::<T>(out, row, read(entries, self.get(cx, name, 64 * index + row)?));
            }
        }
        Ok(())
    }

    /// Whether [`Codes::word`] tells good codes from bad.
    #[inline(always)]
    fn is_vectorized(&self) -> bool {
        self.stride != 0 && self.stride <= 8 && self.entries < MOST_VECTORIZED_ENTRIES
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

#[cold]
pub(super) fn refuse_code(cx: &Call, code: &dyn Display, entries: usize, row: usize) -> Failed {
    cx.fail(Status::Data, Some(row), format_args!("code {code} is outside the {entries} entries of the dictionary"))
}
