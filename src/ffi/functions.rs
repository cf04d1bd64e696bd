//! The constants, flags and arguments of casts and functions, turned into nodes.

use super::constants::*;
use super::options;
use crate::call::{Call, Result, fail};
use crate::column::DataType;
use crate::filter::{NodeId, Tree};
use crate::kernels::functions::{DatePart, Ends, Function, OnFault, TextUnit};
use std::ops::RangeInclusive;

pub(super) fn cast(cx: &Call, to: DataType, flags: u32) -> Result<Function> {
    options::only(cx, flags, BSV_NULL_ON_ERROR)?;
    Ok(Function::Cast { to, on_fault: on_fault(flags) })
}

pub(super) fn call(cx: &Call, tree: &mut Tree, code: u32, arguments: &[NodeId], flags: u32) -> Result<NodeId> {
    let signature = |name: &str, counts: RangeInclusive<usize>, allowed: u32| {
        if !counts.contains(&arguments.len()) {
            fail!(cx, Argument, "count: {name} doesn't take {} arguments", arguments.len());
        }
        options::only(cx, flags, allowed)
    };
    let unit = if flags & BSV_BINARY != 0 { TextUnit::Bytes } else { TextUnit::CodePoints };
    let (function, allowed) = match code {
        BSV_FN_YEAR => (Function::DatePart(DatePart::Year), 0),
        BSV_FN_MONTH => (Function::DatePart(DatePart::Month), 0),
        BSV_FN_DAY => (Function::DatePart(DatePart::Day), 0),
        BSV_FN_DAY_OF_WEEK => (Function::DatePart(DatePart::DayOfWeek), 0),
        BSV_FN_HOUR => (Function::DatePart(DatePart::Hour), 0),
        BSV_FN_MINUTE => (Function::DatePart(DatePart::Minute), 0),
        BSV_FN_LENGTH => (Function::Length(unit), BSV_BINARY),
        BSV_FN_ABS => (Function::Abs(on_fault(flags)), options::ARITHMETIC),
        BSV_FN_TRIM => (Function::Trim(Ends::Both), 0),
        BSV_FN_LTRIM => (Function::Trim(Ends::Leading), 0),
        BSV_FN_RTRIM => (Function::Trim(Ends::Trailing), 0),
        BSV_FN_BIT_AND => {
            signature("BIT_AND", 2..=2, 0)?;
            return tree.apply(cx, Function::BitAnd, &[("arguments", arguments[0]), ("arguments", arguments[1])]);
        }
        BSV_FN_SUBSTRING => {
            signature("SUBSTRING", 2..=3, BSV_BINARY)?;
            let start = tree.count(cx, "start", arguments[1], 1)?;
            let count = arguments.get(2).map(|&count| tree.count(cx, "count", count, 0)).transpose()?;
            return tree.apply(cx, Function::Substring { start, count, unit }, &[("text", arguments[0])]);
        }
        BSV_FN_COALESCE => {
            signature("COALESCE", 1..=usize::MAX, 0)?;
            return tree.coalesce(cx, arguments);
        }
        BSV_FN_IF => {
            signature("IF", 3..=3, 0)?;
            return tree.choose(cx, arguments[0], arguments[1], arguments[2]);
        }
        _ => fail!(cx, Argument, "function: {code:#x} is not a BSV_FN_ constant"),
    };
    signature(function.name(), 1..=1, allowed)?;
    tree.apply(cx, function, &[("arguments", arguments[0])])
}

fn on_fault(flags: u32) -> OnFault {
    OnFault::new(flags & BSV_WRAP != 0, flags & BSV_NULL_ON_ERROR != 0)
}
