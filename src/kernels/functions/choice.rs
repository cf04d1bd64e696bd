//! The values of `COALESCE` and `IF`: the type that their arguments share, and moving each argument's rows into it.

use super::fault::OnFault;
use super::substring;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Scratch, Type, Unit, is_scaled, read, write};
use crate::driver::chunks::{self, Buffer, Mask};
use crate::driver::{Arguments, BLOCK_WORDS, nested};
use crate::kernels::compare::FloatOrder;
use crate::kernels::logic;
use crate::kernels::mixed::{self, Conversion};
use crate::simd::{Backend, Ones, dispatch};
use bytemuck::Pod;

const NAMES: [&str; 2] = ["one argument", "another"];

/// The narrowest type that holds all the arguments that it has been given, in their finest unit.
#[derive(Clone, Copy)]
pub struct CommonType {
    pub data_type: DataType,
    has_raw: bool,
    /// Whether some argument would count the unit of a time.
    has_count: bool,
    has_two_resolutions: bool,
}

impl CommonType {
    pub const NONE: Self =
        Self { data_type: DataType::raw(Type::Null), has_raw: false, has_count: false, has_two_resolutions: false };

    /// The arguments must be types that can be compared, each with each.
    pub fn add(&mut self, cx: &Call, argument: DataType) -> Result {
        if argument.ty == Type::Any {
            fail!(cx, Type, "an argument has type ANY, which allows only IS NULL");
        }
        if argument.ty == Type::Null {
            return Ok(());
        }
        let so_far = self.data_type;
        let units = [so_far.meaning(), argument.meaning()];
        self.has_raw |= units[1] == Unit::Raw;
        self.has_count |= units[1].is_count();
        self.has_two_resolutions |= units[0].resolution().zip(units[1].resolution()).is_some_and(|(a, b)| a != b);
        if so_far.ty == Type::Null {
            self.data_type = argument;
            return Ok(());
        }

        mixed::check(cx, NAMES, so_far, argument, Some(FloatOrder::Total))?;
        let Some(ty) = so_far.ty.union(argument.ty) else {
            fail!(cx, Type, "no type holds both {} and {}", so_far.ty, argument.ty)
        };
        let unit = match mixed::factors(so_far, argument) {
            None | Some([Factor::ONE, Factor::ONE]) => units[0].or(units[1]),
            Some([first, _]) => units[usize::from(first != Factor::ONE)],
        };
        self.data_type = DataType::new(ty, unit);
        if self.has_raw && is_scaled(unit.code()) {
            return Err(mixed::refuse_untagged(cx, NAMES[0], self.data_type));
        }
        if self.has_count && self.has_two_resolutions {
            fail!(cx, Type, "one argument has no unit, and the others are times in different resolutions");
        }
        Ok(())
    }
}

/// Writes the live rows of the one argument to `out` as values of `to`, its [`CommonType`] with others. It leaves the
/// other rows as they were. A number that doesn't fit in a finer unit is an error.
pub fn copy_rows(cx: &Call, argument: Arguments, to: DataType, out: &mut [u8]) -> Result {
    if !argument.has_live_rows() {
        return Ok(());
    }
    if to.ty == Type::Bytes {
        return substring::of_bytes(cx, &argument, 0, usize::MAX, out);
    }
    let ([from], rows) = argument.into_parts();
    if to.ty == Type::Bool { copy_truths(cx, from, rows, out) } else { copy_numbers(cx, from, rows, to, out) }
}

fn copy_truths(cx: &Call, from: &Column, rows: &mut [u64], out: &mut [u8]) -> Result {
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    let truths = scratch.filled(rows.len(), 0);
    nested(from.rows, Some(rows), [Some(truths), None], |job| logic::truth(cx, from, job))?;
    for ((out, rows), truths) in out.as_chunks_mut().0.iter_mut().zip(rows).zip(truths) {
        *out = (u64::from_le_bytes(*out) & !*rows | *truths).to_le_bytes();
    }
    Ok(())
}

fn copy_numbers(cx: &Call, from: &Column, rows: &mut [u64], to: DataType, out: &mut [u8]) -> Result {
    // A number with no unit counts the common one, whatever its own type.
    let from_type = DataType { ty: to.ty, unit: from.unit };
    mixed::check(cx, NAMES, from_type, to, Some(FloatOrder::Total))?;
    let [factor, _] = mixed::factors(from_type, to).expect("they can be compared");
    let conversion = Conversion::scaling_up(from.ty, to.ty, factor);
    let width = to.ty.width();
    let mut buffer = Buffer::new();
    chunks::for_each(cx, from.rows, width, rows, &mut |chunk| {
        let from = chunk.slice(from);
        let out = chunk.values(out, width);
        let numbers = if conversion.is_identity() {
            chunks::flatten(cx, &from, chunk.live, &mut buffer)?
        } else {
            let numbers = buffer.bytes(out.len());
            let mut mask = Mask::new();
            let overflows = mask.filled(chunk.live.len(), 0);
            conversion.run(cx, &from, chunk.live, numbers, overflows)?;
            OnFault::Fail.apply(cx, overflows, chunk.live, format_args!("an argument overflows {to}"))?;
            numbers
        };
        let blend = match width {
            1 => blend::<u8>,
            2 => blend::<u16>,
            4 => blend::<u32>,
            8 => blend::<u64>,
            _ => blend::<u128>,
        };
        blend(cx.backend, numbers, chunk.live, out);
        Ok(())
    })
}

/// Up to this many rows of 64 are quicker to move singly, in `COALESCE` of the race's `clauses` cohort.
const FEW_ROWS: u32 = 8;

fn blend<T: Pod>(backend: Backend, from: &[u8], rows: &[u64], to: &mut [u8]) {
    let size = 64 * size_of::<T>();
    dispatch!(backend, |_s| {
        for ((from, to), &rows) in from.chunks(size).zip(to.chunks_mut(size)).zip(rows) {
            if from.len() < size || rows.count_ones() <= FEW_ROWS {
                Ones(rows).for_each(|row| write::<T>(to, row, read(from, row)));
                continue;
            }
            let to = &mut to[..size];
            for row in 0..64 {
                let chosen = std::hint::select_unpredictable(rows & 1 << row != 0, read::<T>(from, row), read(to, row));
                write(to, row, chosen);
            }
        }
    });
}
