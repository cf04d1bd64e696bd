//! The short way for the commonest call: flat or constant numbers, and no selection. It makes the same choices as
//! [`super::compare`], but with the type known, so that they fold to a few instructions. A call of 64 rows is
//! nearly all such choices.

use super::interval::Interval;
use super::pair::Pair;
use super::{Comparison, FloatOrder};
use crate::column::{Bits, Type};
use crate::kernels::driver::Job;
use crate::kernels::in_place::InPlace;
use crate::kernels::numbers;
use crate::simd::Backend;

/// A number for each row, or one for all that isn't null.
#[derive(Clone, Copy)]
pub struct Plain<'a> {
    pub numbers: &'a [u8],
    pub is_constant: bool,
    pub validity: Option<Bits<'a>>,
}

/// `None`, with nothing written, if the call needs the general way.
#[inline(always)]
pub fn plain(
    backend: Backend,
    ty: Type,
    [lhs, rhs]: [Plain; 2],
    op: Comparison,
    order: FloatOrder,
    job: &Job,
) -> Option<()> {
    if matches!(op, Comparison::Distinct | Comparison::NotDistinct) || lhs.is_constant && rhs.is_constant {
        return None;
    }
    let (out, rows) = (InPlace::new(job, [lhs.validity, rhs.validity])?, job.rows);
    let (lhs_is_constant, has_constant) = (lhs.is_constant, lhs.is_constant || rhs.is_constant);
    let (lhs, rhs) = (lhs.numbers, rhs.numbers);
    let negated = |negate: bool| out.flip ^ u64::from(negate).wrapping_neg();
    if has_constant {
        let (values, op, constant) = if lhs_is_constant { (rhs, op.swapped(), lhs) } else { (lhs, op, rhs) };
        let flip = negated(op == Comparison::Ne);
        macro_rules! for_types {
            ($($ty:ident)+) => {
                match ty {
                    $(Type::$ty => with_constant(backend, Type::$ty, values, op, constant, order, (rows, flip, out.words)),)+
                    _ => return None,
                }
            };
        }
        for_types!(I8 I16 I32 I64 U8 U16 U32 U64 F32 F64);
    } else {
        let (relation, swaps, negate) = op.reduced(order);
        let (operands, flip) = (if swaps { [rhs, lhs] } else { [lhs, rhs] }, negated(negate));
        numbers::run(backend, &Pair { ty, relation, order }, operands, ty.width(), rows, flip, out.words);
    }
    out.finish(backend);
    Some(())
}

#[inline(always)]
fn with_constant(
    backend: Backend,
    ty: Type,
    values: &[u8],
    op: Comparison,
    constant: &[u8],
    order: FloatOrder,
    (rows, flip, words): (usize, u64, &mut [u64]),
) {
    let (range, flip) =
        match Interval::new(ty, order, op.bounds(&constant[..ty.width()])).expect("one constant makes one range") {
            Interval::Always(answer) => return words.fill(u64::from(answer).wrapping_neg() ^ flip),
            Interval::Inside(range) => (range, flip),
            Interval::Outside(range) => (range, !flip),
        };
    numbers::run(backend, &range, [values; 2], ty.width(), rows, flip, words);
}
