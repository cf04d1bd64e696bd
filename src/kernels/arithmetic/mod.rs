//! Checked arithmetic. A vector loop computes every row, garbage included, and only notes which words may hold a
//! fault. Those, and the words that it can't take, are computed exactly for their live rows.

mod operations;
mod rules;
mod units;

pub use rules::{Operator, Rules};
pub use units::plan_units;

use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Scratch, Type, units_clash};
use crate::driver::{Block, Job, chunks, drive};
use crate::simd::{Ones, low_bits};
use operations::{Faults, Loops, Side};

/// Fewer selected rows than this, of 64, are quicker to compute one by one.
const FEWEST_VECTOR_ROWS: u32 = 4;

#[inline(always)]
pub fn result_type(cx: &Call, lhs: DataType, rhs: DataType) -> Result<Type> {
    let ty = if lhs.ty == Type::Null { rhs.ty } else { lhs.ty };
    if rhs.ty != ty && rhs.ty != Type::Null {
        fail!(cx, Type, "lhs has type {}, but rhs has type {}: arithmetic needs one type, so cast one", lhs.ty, rhs.ty);
    }
    if ty.width() == 0 && ty != Type::Null {
        fail!(cx, Type, "{} has type {ty}, but arithmetic is for numbers", if lhs.ty == ty { "lhs" } else { "rhs" });
    }
    Ok(ty)
}

/// Writes a number a row to `out`. The job's output takes the validity.
pub fn compute(cx: &Call, lhs: &Column, rules: Rules, rhs: &Column, job: &Job, out: &mut [u8]) -> Result {
    let ty = result_type(cx, lhs.data_type(), rhs.data_type())?;
    if units_clash(lhs.unit, rhs.unit) {
        units::check_unscaled(cx, lhs.data_type(), rules.operator, rhs.data_type())?;
    }
    let makes_nulls = lhs.is_nullable() || rhs.is_nullable() || rules.null_on_error && rules.has_faults(ty);
    if makes_nulls && job.rows != 0 && !job.out.has_validity() {
        fail!(cx, Argument, "out.validity is NULL, but a row can be null");
    }
    if ty == Type::Null {
        return drive(cx, job, &[lhs], &mut |_| Ok(()));
    }

    let size = 64 * ty.width();
    let mut scratch = Scratch::<256>::new();
    let columns = [lhs, rhs];
    let is_flat = columns.iter().all(|column| column.numbers().is_some());
    let copies = scratch.bytes(if is_flat { 0 } else { 2 * size });
    for (column, copy) in columns.iter().zip(copies.chunks_exact_mut(size)) {
        if let Some(constant) = column.constant() {
            chunks::repeat(constant, copy);
        }
    }
    let mut work = Work {
        cx,
        columns,
        rules,
        loops: Loops::new(ty, rules, rhs.constant().is_some()),
        size,
        copies,
        keep: job.keep_unselected,
    };
    drive(cx, job, &columns, &mut |block| work.block(block, &mut out[block.first * ty.width()..]))
}

struct Work<'a> {
    cx: &'a Call,
    columns: [&'a Column<'a>; 2],
    rules: Rules,
    loops: Loops,
    /// The bytes of 64 rows.
    size: usize,
    /// 64 rows of each operand that isn't flat: a constant repeated, or the entries of a dictionary.
    copies: &'a mut [u8],
    keep: bool,
}

impl Work<'_> {
    fn block(&mut self, block: &mut Block, out: &mut [u8]) -> Result {
        let mut vectors = low_bits(block.rows / 64);
        if self.columns.iter().any(|column| column.codes.is_some()) {
            vectors = 0;
        } else if block.is_selective {
            let least = if self.keep { 64 } else { FEWEST_VECTOR_ROWS };
            let words = block.live.iter().enumerate();
            vectors &= words.fold(0, |dense, (index, word)| dense | u64::from(word.count_ones() >= least) << index);
        }
        let ty = self.columns[0].ty;
        // Floats wait for the cache or the divider.
        let backend = if ty.is_float() { self.cx.without_downclocking() } else { self.cx.backend };
        let checked = self.rules.has_faults(ty);
        let unsure = (self.loops.quick)(backend, self.sides(block.first), vectors, checked, out);

        for index in Ones(low_bits(block.live.len()) & !vectors | unsure) {
            let first = block.first + 64 * index;
            let live = block.live[index];
            for (column, copy) in self.columns.iter().zip(self.copies.chunks_exact_mut(self.size)) {
                if column.codes.is_some() {
                    column.gather(self.cx, Ones(live).map(|row| (row, first + row)), copy)?;
                }
            }
            let faults =
                (self.loops.exact)(self.sides(first).map(|side| side.bytes), live, &mut out[index * self.size..]);
            block.live[index] &= !self.judge(faults, first)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn sides(&self, first: usize) -> [Side<'_>; 2] {
        let side = |index: usize| match self.columns[index].numbers() {
            Some(bytes) => Side { bytes: &bytes[first * (self.size / 64)..], step: self.size },
            None => Side { bytes: &self.copies[index * self.size..], step: 0 },
        };
        [side(0), side(1)]
    }

    /// The rows that become null, or the error of the first at fault.
    fn judge(&self, faults: Faults, first: usize) -> Result<u64> {
        let rules = self.rules;
        let ty = self.columns[0].ty;
        let overflows = if rules.wrap { 0 } else { faults.overflows };
        let zeros = if ty.is_float() && !rules.check_divisor { 0 } else { faults.zero_divisors };
        match Ones(overflows | zeros).next() {
            Some(_) if rules.null_on_error => Ok(overflows | zeros),
            Some(row) if zeros >> row & 1 == 1 => fail!(self.cx, DivideByZero at first + row, "rhs: division by zero"),
            Some(row) => fail!(self.cx, Overflow at first + row, "lhs {} rhs overflows {ty}", rules.operator.symbol()),
            None => Ok(0),
        }
    }
}
