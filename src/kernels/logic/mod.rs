//! Kernels on truth values and nulls, 64 rows an instruction.

mod property;

pub use property::{Property, is};

use super::compare::Comparison;
use crate::call::{Call, Result, fail};
use crate::column::{Column, Scratch, Type, Values};
use crate::constants::{BSV_AND, BSV_OR, BSV_XOR};
use crate::driver::InPlace;
use crate::driver::{BLOCK_WORDS, Block, Job, check_codes, drive};
use crate::simd::dispatch;

#[derive(Clone, Copy, PartialEq)]
pub enum Connective {
    And,
    Or,
    Xor,
}

impl Connective {
    pub fn of(cx: &Call, op: u32) -> Result<Self> {
        match op {
            BSV_AND => Ok(Self::And),
            BSV_OR => Ok(Self::Or),
            BSV_XOR => Ok(Self::Xor),
            _ => fail!(cx, Argument, "op: {op:#x} is not BSV_AND, BSV_OR or BSV_XOR"),
        }
    }

    pub fn keyword(self) -> &'static str {
        ["AND", "OR", "XOR"][self as usize]
    }
}

pub fn check_bool(cx: &Call, name: &str, ty: Type) -> Result {
    if ty != Type::Bool && ty != Type::Null {
        fail!(cx, Type, "{name} has type {ty}, not BOOL");
    }
    Ok(())
}

/// A BOOL column as a predicate.
pub fn truth(cx: &Call, values: &Column, job: &Job) -> Result {
    check_bool(cx, values.name, values.ty)?;
    let unused = Column::new(values.name, values.data_type(), values.rows, Values::Constant(Values::truth(false)));
    tabulated(cx, values, &unused, job, |a, _| a)
}

pub fn compare(cx: &Call, lhs: &Column, op: Comparison, rhs: &Column, job: &Job) -> Result {
    tabulated(cx, lhs, rhs, job, |a, b| match op {
        Comparison::Eq | Comparison::NotDistinct => a == b,
        Comparison::Ne | Comparison::Distinct => a != b,
        Comparison::Lt => !a & b,
        Comparison::Le => !a | b,
        Comparison::Gt => a & !b,
        Comparison::Ge => a | !b,
    })
}

pub fn connect(cx: &Call, lhs: &Column, op: Connective, rhs: &Column, job: &Job) -> Result {
    check_bool(cx, lhs.name, lhs.ty)?;
    check_bool(cx, rhs.name, rhs.ty)?;
    if op == Connective::Xor || !(lhs.is_nullable() || rhs.is_nullable()) {
        return tabulated(cx, lhs, rhs, job, |a, b| match op {
            Connective::And => a & b,
            Connective::Or => a | b,
            Connective::Xor => a ^ b,
        });
    }
    // An AND is the NOT of the OR of NOTs, so one value decides: TRUE.
    let flip = u64::from(op == Connective::And).wrapping_neg();
    let mut scratch = Scratch::<{ 3 * BLOCK_WORDS }>::new();
    drive(cx, &job.negated(flip != 0), &[], &mut |block| {
        dispatch!(cx.backend, |_s| {
            let words = block.live.len();
            let (both_valid, rest) = scratch.filled(3 * words, !0).split_at_mut(words);
            let (valid, values) = rest.split_at_mut(words);
            for column in [lhs, rhs] {
                read_nullable(cx, column, block, valid, values)?;
                for index in 0..words {
                    block.hits[index] |= (values[index] ^ flip) & valid[index];
                    both_valid[index] &= valid[index];
                }
            }
            for ((live, hit), both_valid) in block.live.iter_mut().zip(&*block.hits).zip(both_valid) {
                *live = hit | *both_valid;
            }
            Ok(())
        })
    })
}

/// Any function of two truth values, NULL where either is. Its table is applied as a polynomial, so that one
/// loop serves them all.
fn tabulated(cx: &Call, a: &Column, b: &Column, job: &Job, function: impl Fn(bool, bool) -> bool) -> Result {
    let word = |a, b| u64::from(function(a, b)).wrapping_neg();
    let neither = word(false, false);
    let by_a = word(true, false);
    let by_b = word(false, true);
    polynomial(cx, a, b, job, [neither, neither ^ by_a, neither ^ by_b, neither ^ by_a ^ by_b ^ word(true, true)])
}

fn polynomial(cx: &Call, a: &Column, b: &Column, job: &Job, [one, of_a, of_b, of_both]: [u64; 4]) -> Result {
    let apply = move |a: u64, b: u64| one ^ a & of_a ^ b & (of_b ^ a & of_both);
    // SAFETY: until `finish`, only `a` and `b` are read, and the job is not used.
    if let Some(out) = unsafe { InPlace::of_columns(job, &[a, b]) } {
        let hits = &mut *out.words;
        let flip = out.flip;
        dispatch!(cx.backend, |_s| match (&a.values, &b.values) {
            (Values::Bits(a), Values::Bits(b)) => {
                a.read_into(hits);
                b.fold_into(hits, move |a, b| apply(a, b) ^ flip);
            }
            (Values::Bits(bits), other) | (other, Values::Bits(bits)) => {
                let other = constant_word(other);
                let is_first = matches!(a.values, Values::Bits(_));
                let [if_clear, if_set] =
                    [0, !0].map(|own| if is_first { apply(own, other) } else { apply(other, own) });
                bits.fold_into(hits, move |_, own| own & (if_set ^ if_clear) ^ if_clear ^ flip);
            }
            (a, b) => hits.fill(apply(constant_word(a), constant_word(b)) ^ flip),
        });
        out.finish(cx.backend);
        return Ok(());
    }
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    drive(cx, job, &[a, b], &mut |block| {
        dispatch!(cx.backend, |_s| {
            let second = scratch.filled(block.live.len(), 0);
            read(cx, a, block.first, block.rows, block.live, block.hits)?;
            read(cx, b, block.first, block.rows, block.live, second)?;
            for (hit, second) in block.hits.iter_mut().zip(second) {
                *hit = apply(*hit, *second);
            }
            Ok(())
        })
    })
}

#[inline(always)]
fn constant_word(values: &Values) -> u64 {
    u64::from(matches!(values, Values::Constant([1]))).wrapping_neg()
}

/// The values of the `live` rows of a BOOL column, which aren't null, and garbage for the others.
#[inline(always)]
fn read(cx: &Call, column: &Column, first: usize, rows: usize, live: &[u64], values: &mut [u64]) -> Result {
    match (&column.values, &column.codes) {
        (Values::Bits(bits), None) => bits.slice(first, rows).read_into(values),
        (Values::Bits(table), Some(codes)) => {
            values.copy_from_slice(live);
            codes.keep(cx, column.name, table, first, rows, values)?;
        }
        (constant, _) => {
            check_codes(cx, column, first, live)?;
            values.fill(constant_word(constant));
        }
    }
    Ok(())
}

/// Which of a block's live rows aren't null in a BOOL column, and the values of those.
#[inline(always)]
fn read_nullable(cx: &Call, column: &Column, block: &Block, valid: &mut [u64], values: &mut [u64]) -> Result {
    valid.copy_from_slice(block.live);
    column.keep_valid(cx, block.first, block.rows, valid)?;
    read(cx, column, block.first, block.rows, valid, values)
}
