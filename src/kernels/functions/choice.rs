//! The values of `COALESCE` and `IF`: the type that their arguments share, and moving each argument's rows into it.

use super::fault::OnFault;
use super::text;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Scratch, Type, Unit, read, write};
use crate::driver::chunks::{self, Buffer, Mask};
use crate::driver::{BLOCK_WORDS, nested};
use crate::kernels::compare::FloatOrder;
use crate::kernels::logic;
use crate::kernels::mixed::{self, Conversion};
use crate::simd::{Backend, Ones, dispatch};
use bytemuck::Pod;

const NAMES: [&str; 2] = ["one argument", "another"];

/// The narrowest type that holds both, in the finer unit. They must be types that can be compared.
pub fn common_type(cx: &Call, a: DataType, b: DataType) -> Result<DataType> {
    if a.ty == Type::Any || b.ty == Type::Any {
        fail!(cx, Type, "an argument has type ANY, which allows only IS NULL");
    }
    if a.ty == Type::Null || b.ty == Type::Null {
        return Ok(if a.ty == Type::Null { b } else { a });
    }
    mixed::check(cx, NAMES, a, b, Some(FloatOrder::Total))?;
    let Some(ty) = a.ty.union(b.ty) else { fail!(cx, Type, "no type holds both {} and {}", a.ty, b.ty) };
    // Of two units that need no scaling, the one that says more is kept.
    let detail = |unit: Unit| match unit {
        Unit::Raw => 0,
        Unit::Whole => 1,
        Unit::Difference(..) | Unit::Decimal(_) => 2,
        Unit::Quotient(_) | Unit::Temporal(..) | Unit::Opaque(_) => 3,
        Unit::FromBatch => 4,
    };
    let is_first_kept = match mixed::factors(a, b) {
        None | Some([Factor::ONE, Factor::ONE]) => detail(a.meaning()) >= detail(b.meaning()),
        Some([first, _]) => first == Factor::ONE,
    };
    Ok(DataType { ty, unit: if is_first_kept { a.unit } else { b.unit } })
}

/// Writes some `rows` of a block, none of which is null, to `out` as values of `to`. It leaves the other rows as they
/// were. A number that doesn't fit in a finer unit is an error.
pub fn copy_rows(cx: &Call, from: &Column, rows: &[u64], to: DataType, out: &mut [u8]) -> Result {
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    let rows = scratch.copy_of(rows);
    match from.ty {
        Type::Null | Type::Any => Ok(()),
        Type::Bool => copy_truths(cx, from, rows, out),
        Type::Bytes => text::copy(cx, from, rows, out),
        _ => copy_numbers(cx, from, rows, to, out),
    }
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
    mixed::check(cx, NAMES, from.data_type(), to, Some(FloatOrder::Total))?;
    let [factor, _] = mixed::factors(from.data_type(), to).expect("they can be compared");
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
