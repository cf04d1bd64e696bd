//! `+`, `-`, `*`, `/` and `%` in a filter, which first bring their operands to one scale or resolution if they need to.

use super::definition::{CanFail, Definition, Function, Inverse, Parameter, Takes};
use super::fault::OnFault;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Factor, Scratch, Unit, Values};
use crate::constants::BSV_ADD;
use crate::driver::chunks::{self, Buffer, Mask};
use crate::driver::{Arguments, BLOCK_WORDS, nested};
use crate::kernels::arithmetic::{self, Operator, Rules};
use crate::kernels::mixed::{Conversion, Integer};

static OPERATORS: [Definition; 5] = [
    define(Operator::Add, CanFail::OnExtremes),
    define(Operator::Subtract, CanFail::OnExtremes),
    define(Operator::Multiply, CanFail::OnExtremes),
    define(Operator::Divide, ON_ZERO_DIVISOR),
    define(Operator::Remainder, ON_ZERO_DIVISOR),
];

const ON_ZERO_DIVISOR: CanFail = CanFail::OnZero(1, |function, ty| rules(function).has_faults(ty));

pub fn operator(operator: Operator) -> &'static Definition {
    &OPERATORS[(operator as u32 - BSV_ADD) as usize]
}

const fn define(operator: Operator, can_fail: CanFail) -> Definition {
    Definition {
        code: operator as u32,
        name: operator.symbol(),
        parameters: &[Parameter("lhs", Takes::Number), Parameter("rhs", Takes::Number)],
        flags: Rules::FLAGS,
        result_type,
        can_fail,
        cost: |_, arguments| 2 * arguments[0].ty.width(),
        kernel,
        inverse: Inverse::None,
    }
}

fn rules(function: &Function) -> Rules {
    Rules::new(Operator::ALL[(function.definition.code - BSV_ADD) as usize], function.flags)
}

fn result_type(cx: &Call, function: &Function, arguments: &[DataType]) -> Result<DataType> {
    let [lhs, rhs] = [arguments[0], arguments[1]];
    let ty = arithmetic::result_type(cx, lhs, rhs)?;
    let unit = arithmetic::plan_units(cx, lhs, rules(function).operator, rhs)?.result;
    if unit == Unit::Fraction {
        fail!(cx, Unsupported, "{lhs} / {rhs} keeps its digits only if its columns are declared with their units");
    }
    Ok(DataType::new(ty, unit))
}

fn kernel(cx: &Call, function: &Function, arguments: Arguments, out: &mut [u8]) -> Result {
    let rules = rules(function);
    let ([lhs, rhs], live) = arguments.into_parts();
    let factors = arithmetic::plan_units(cx, lhs.data_type(), rules.operator, rhs.data_type())?.factors;
    // The nulls have left `live` already.
    let operands = [lhs, rhs].map(|column| Column { unit: 0, validity: None, ..*column });
    let Some(side) = factors.iter().position(|&factor| factor != Factor::ONE) else {
        return compute(cx, &operands, rules, live, out);
    };

    let coarse = &operands[side];
    let ty = coarse.ty;
    let with_rescaled = |[lhs, rhs]: [Column; 2], numbers: Values, live: &mut [u64], out: &mut [u8]| {
        let rescaled = Column::new(coarse.name, DataType::raw(ty), lhs.rows, numbers);
        compute(cx, &if side == 0 { [rescaled, rhs] } else { [lhs, rescaled] }, rules, live, out)
    };
    let constant = coarse.constant().and_then(|constant| Integer::read(ty, constant).times(factors[side]));
    if let Some(constant) = constant.filter(|constant| constant.fits(ty)) {
        return with_rescaled(operands, Values::Constant(&constant.wrapped(ty)), live, out);
    }

    let conversion = Conversion::scaling_up(ty, ty, factors[side]);
    let mut buffer = Buffer::new();
    let numbers = buffer.bytes(chunks::buffer_size(coarse.rows, ty.width()));
    chunks::for_each(cx, coarse.rows, ty.width(), live, &mut |chunk| {
        let operands = operands.each_ref().map(|column| chunk.slice(column));
        let out = chunk.values(out, ty.width());
        let mut mask = Mask::new();
        let overflows = mask.filled(chunk.live.len(), 0);
        conversion.run(cx, &operands[side], chunk.live, numbers, overflows)?;
        let cause = format_args!("{} overflows {ty} in the finer unit", ["lhs", "rhs"][side]);
        OnFault::of(function.flags).apply(cx, overflows, chunk.live, cause)?;
        with_rescaled(operands, Values::Numbers(&numbers[..out.len()]), chunk.live, out)
    })
}

fn compute(cx: &Call, [lhs, rhs]: &[Column; 2], rules: Rules, live: &mut [u64], out: &mut [u8]) -> Result {
    let mut scratch = Scratch::<BLOCK_WORDS>::new();
    let is_every_row = live.iter().map(|word| word.count_ones() as usize).sum::<usize>() == lhs.rows;
    let selection = (!is_every_row).then(|| scratch.copy_of(live));
    nested(lhs.rows, selection, [None, Some(live)], |job| arithmetic::compute(cx, lhs, rules, rhs, job, out))
}
