//! Arithmetic: every number, every validity bit, and the first row at fault.

use std::ptr;

use bitsieve::*;

use crate::support::abi::attempt_kernel;
use crate::support::backend::on_each_backend;
use crate::support::call::{Call, Selection};
use crate::support::column::{Column, Shape, descriptors};
use crate::support::generate::Pool;
use crate::support::memory::{Buffer, Mask, bit, mask_size};
use crate::support::oracle::arithmetic::{OPERATORS, calculate};
use crate::support::rng::Rng;
use crate::support::value::{Type, Value, native_bits};

pub fn flags(rng: &mut Rng) -> u32 {
    rng.pick(&[0, 0, BSV_WRAP]) | rng.pick(&[0, 0, BSV_NULL_ON_ERROR]) | rng.flag(BSV_CHECK_DIVISOR)
}

pub fn arithmetic(rng: &mut Rng, ty: Type) {
    let (op, flags, rows) = (rng.pick(&OPERATORS), flags(rng), rng.rows());
    let mut shapes = [Shape::draw(rng, ty), Shape::operand(rng, ty)];
    if rng.one_in(4) {
        shapes.reverse();
    }
    let mut call = Call::draw(rng, rows);
    let pool = Pool::draw(rng, ty);
    let [lhs, rhs] = shapes.map(|shape| {
        let values = pool.rows(rng, rows);
        Column::new(rng, ty, shape, values, &call.live)
    });
    // Most calls would fail in their first rows, so often deselect the faults, or all but the later ones.
    let spared = rng.pick(&[rows, 0, rows, rows - rows / 4]);
    for row in (0..spared).filter(|&row| calculate(ty, &lhs.values[row], op, &rhs.values[row], flags).is_err()) {
        (call.live[row], call.selection) = (false, Selection::Apart);
    }
    check(rng, &lhs, op, &rhs, flags, &call);
}

pub fn check(rng: &mut Rng, lhs: &Column, op: u32, rhs: &Column, flags: u32, call: &Call) {
    let (ty, rows) = (lhs.ty, call.rows());
    let flags = flags | call.flags & BSV_KEEP_UNSELECTED;
    let expected: Vec<_> = (0..rows).map(|row| calculate(ty, &lhs.values[row], op, &rhs.values[row], flags)).collect();
    let fault = (0..rows).find_map(|row| Some((*expected[row].as_ref().err().filter(|_| call.live[row])?, Some(row))));
    let never_null =
        |raw: &bsv_column| raw.validity.words.is_null() && raw.dictionary.is_null() && raw.r#type != BSV_TYPE_NULL;
    let wants_validity =
        call.three_valued || flags & BSV_NULL_ON_ERROR != 0 || !never_null(&lhs.raw) || !never_null(&rhs.raw);
    let raw = descriptors(rng, &[lhs, rhs]);
    let mask = Mask::new(rng, &call.live);
    let selection = if call.selection == Selection::Absent { ptr::null() } else { &raw const mask.raw };

    on_each_backend(|backend| {
        let (values, validity) = (Buffer::garbage(rng, rows * ty.size()), Buffer::garbage(rng, mask_size(rows)));
        let (old_values, old_validity) = (values.read().to_vec(), validity.read().to_vec());
        let validity_pointer = if wants_validity { validity.pointer() } else { ptr::null_mut() };
        let out = bsv_output { values: values.pointer(), validity: validity_pointer, capacity: rows };
        // SAFETY: the columns, the mask and the output are alive.
        let outcome =
            attempt_kernel(|error| unsafe { bsv_arithmetic(&raw[0], op, &raw[1], flags, selection, &out, error) });
        let (values, validity) = (values.read(), validity.read());
        let case = |row: usize| {
            let operands = (lhs.values.get(row), rhs.values.get(row));
            format!(
                "{backend}: op {op:#x}, flags {flags:#x}, row {row}: {operands:?}, {outcome:?}\n{call:?}\n{lhs:?}\n{rhs:?}"
            )
        };
        let failure = outcome.as_ref().err().map(|failure| (failure.status, failure.row));
        assert_eq!(failure, fault, "{}", case(fault.or(failure).and_then(|(_, row)| row).unwrap_or(0)));
        if failure.is_some() {
            return;
        }
        let number = |bytes: &[u8], row: usize| native_bits(&bytes[row * ty.size()..][..ty.size()]);
        for row in 0..mask_size(rows) * 8 {
            let (valid, wanted) = match (call.live.get(row), expected.get(row)) {
                (Some(true), Some(Ok(value))) => (!value.is_null(), value.bits()),
                (Some(false), _) if flags & BSV_KEEP_UNSELECTED != 0 => {
                    (bit(&old_validity, row), Some(number(&old_values, row)))
                }
                (None, _) if flags & BSV_KEEP_UNSELECTED != 0 => (bit(&old_validity, row), None),
                _ => (false, None),
            };
            assert!(!wants_validity || bit(validity, row) == valid, "validity is not {valid}. {}", case(row));
            let Some(wanted) = wanted else { continue };
            let got = number(values, row);
            let both_nan = call.live[row] && ty.is_float() && ty.float(got).is_nan() && ty.float(wanted).is_nan();
            assert!(got == wanted || both_nan, "{:?}, not {:?}. {}", Value::Bits(got), Value::Bits(wanted), case(row));
        }
    });
}
