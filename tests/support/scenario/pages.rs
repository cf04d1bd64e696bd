//! Parquet pages, sound or damaged, against the plain decoders. A call names the first live row that can't be read, and
//! if there is none it gets every row right.

use bitsieve::*;

use super::compact;
use crate::support::abi::{Handle, Outcome, Tail, attempt_kernel, blank_column};
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
use crate::support::column::read::read;
use crate::support::column::{Column, Layout};
use crate::support::encoded::{
    any_value, decode_delta_length, decode_hybrid, decode_plain, delta_length, hybrid, plain,
};
use crate::support::generate::Pool;
use crate::support::memory::{Buffer, Mask, garbage};
use crate::support::predicate::Predicate;
use crate::support::rng::Rng;
use crate::support::tree::{Operand, Tree};
use crate::support::value::{Type, Value};

/// A page between guard pages, with what the plain decoder makes of it.
pub struct Page {
    /// That of the values, or of the dictionary's entries.
    pub ty: Type,
    pub raw: bsv_column,
    /// `None` for a row that can't be read.
    rows: Vec<Option<Value>>,
    _memory: (Buffer, Mask, Option<Box<Column>>),
}

impl Page {
    /// `shape` gives the type, layout, width and offset.
    pub fn new(rng: &mut Rng, shape: bsv_column, data: &[u8], valid: &[bool], dictionary: Option<Column>) -> Self {
        let stored_type = Type::from_code(shape.r#type).expect("a type");
        let width = shape.width as usize;
        let stored: Vec<Option<Value>> = if shape.layout == BSV_LAYOUT_PARQUET_RLE {
            let numbers = decode_hybrid(data, width, shape.offset + valid.len()).into_iter().map(u128::from);
            numbers.map(|number| (number >> width == 0).then_some(Value::Bits(number))).collect()
        } else if shape.layout == BSV_LAYOUT_PARQUET_DELTA_LENGTH {
            decode_delta_length(data, shape.offset + valid.len()).into_iter().flatten().map(Some).collect()
        } else {
            decode_plain(stored_type, data, width).into_iter().map(Some).collect()
        };
        let mut stored = stored.into_iter().skip(shape.offset);
        let mut next = || match (stored.next()??, &dictionary) {
            (Value::Bits(code), Some(entries)) => entries.values.get(code as usize).cloned(),
            (value, _) => Some(value),
        };
        let rows = valid.iter().map(|&valid| if valid { next() } else { Some(Value::Null) }).collect();

        let buffer = Buffer::new(rng, data);
        let validity = Mask::new(rng, valid);
        let dictionary = dictionary.map(Box::new);
        let raw = bsv_column {
            length: valid.len(),
            data: buffer.pointer(),
            data_size: data.len(),
            validity: validity.raw,
            dictionary: dictionary.as_ref().map_or(std::ptr::null(), |entries| &entries.raw),
            ..shape
        };
        let ty = dictionary.as_ref().map_or(stored_type, |entries| entries.ty);
        Self { ty, raw, rows, _memory: (buffer, validity, dictionary) }
    }

    /// Checks `column op constant` as a kernel, a filter and an evaluator, the column against itself, and compaction.
    pub fn check(&self, rng: &mut Rng, op: u32, constant: &Value, call: &Call) {
        let fault = (0..call.rows()).find(|&row| call.live[row] && self.rows[row].is_none());
        let values: Vec<_> = self.rows.iter().map(|row| row.clone().unwrap_or(Value::Null)).collect();
        let predicate = Predicate::Compare { op, flags: BSV_FLOAT_SQL };
        let literal = Column::constant(rng, self.ty, constant, call.rows());
        let against_constant = predicate.truths(self.ty, &[&values, &literal.values]);
        let against_itself = predicate.truths(self.ty, &[&values, &values]);
        let operands = vec![Operand::Column(0), Operand::Literal(constant.clone())];
        let tree = Tree::Test { ty: self.ty, predicate: predicate.clone(), operands, negate: false };
        let kernel = predicate.kernel(rng);

        on_each_backend(|backend| {
            let case = |way: &str| format!("{backend}, {way}: {predicate:?} {constant:?} on {:?}\n{call:?}", self.raw);
            let filter = tree.compile(rng).expect("a filter");
            // SAFETY: the filter is alive.
            let evaluator =
                Handle::new(bsv_evaluator_free, |out, error| unsafe { bsv_evaluator_new(filter.raw, out, error) });
            let evaluator = evaluator.expect("an evaluator");
            let rows = call.rows();
            // SAFETY: the page, the constant, the filter and the evaluator are alive, and the library checks the page.
            let run = |way: &str, tail: Tail| unsafe {
                let Tail { flags, selection, out, error } = tail;
                match way {
                    "kernel" => kernel.call(&[self.raw, literal.raw], tail),
                    "pair" => kernel.call(&[self.raw, self.raw], tail),
                    "filter" => bsv_filter_run(filter.raw, &self.raw, 1, rows, flags, selection, out, error),
                    _ => crate::support::allocator::unmetered(|| {
                        bsv_evaluator_run(evaluator.raw, &self.raw, &1, 1, rows, flags, selection, out, error)
                    }),
                }
            };
            for way in ["kernel", "pair", "filter", "evaluator"] {
                let truths = if way == "pair" { &against_itself } else { &against_constant };
                let outcome = call.run(rng, None, |tail| run(way, tail));
                // A planner may see that a comparison has one answer, and then needn't read the column.
                let may_not_read = matches!(way, "filter" | "evaluator") && fault.is_some() && outcome.is_ok();
                if may_not_read && self.has_one_answer(op, constant) {
                    continue;
                }
                if let Some(answer) = expect(outcome, fault, || case(way)) {
                    assert_eq!(call.first_wrong(&answer, truths), None, "{}", case(way));
                }
            }
            if let Some(kept) = expect(self.compact(rng, &call.live), fault, || case("compact")) {
                let expected = values.iter().zip(&call.live).filter(|(_, live)| **live).map(|(value, _)| value);
                assert!(kept.iter().eq(expected), "{}", case("compact"));
            }
        });
    }

    /// Whether `column op constant` is the same for the least and the greatest value, as it is at a type's ends.
    fn has_one_answer(&self, op: u32, constant: &Value) -> bool {
        let ends = match self.ty {
            Type::Bytes => vec![Value::text("")],
            ty if ty.is_float() => return true,
            ty => vec![ty.wrap(ty.greatest()), ty.wrap(ty.greatest().wrapping_add(1))],
        };
        ends.contains(constant) && ![BSV_EQ, BSV_NE].contains(&op)
    }

    pub fn compact(&self, rng: &mut Rng, live: &[bool]) -> Outcome<Vec<Value>> {
        let selection = Mask::new(rng, live);
        let (buffers, out) = compact::room_for(rng, &self.raw, live.iter().filter(|&&live| live).count(), 0);
        let mut result = blank_column(0);
        // SAFETY: the page, the selection and the buffers are alive.
        let outcome =
            attempt_kernel(|error| unsafe { bsv_compact(&self.raw, &selection.raw, &out, &mut result, error) });
        buffers.iter().for_each(|buffer| _ = buffer.read());
        // SAFETY: the result points into the buffers and the page.
        outcome.map(|()| unsafe { read(&result) })
    }
}

/// The result, after checking that the call failed just if there is a `fault`, and at that row.
fn expect<T>(outcome: Outcome<T>, fault: Option<usize>, case: impl Fn() -> String) -> Option<T> {
    let found = outcome.as_ref().err();
    let named = found.map(|failure| (failure.status, failure.row));
    assert_eq!(named, fault.map(|row| (BSV_ERROR_DATA, Some(row))), "{found:?}\n{}", case());
    outcome.ok()
}

/// Numbers below `bound`, in runs that may be short or long.
pub fn runs_below(rng: &mut Rng, count: usize, bound: u64) -> Vec<u32> {
    let longest = rng.pick(&[1, 1, 12, 100, 3000]);
    let rng = &mut rng.fork();
    let runs = std::iter::repeat_with(|| {
        let length = if rng.one_in(2) { 1 } else { rng.between(1, longest) };
        std::iter::repeat_n((rng.word() % bound) as u32, length)
    });
    runs.flatten().take(count).collect()
}

fn damage(rng: &mut Rng, data: &mut Vec<u8>) {
    let at = if rng.one_in(3) { rng.up_to(&[0, 8]).min(data.len()) } else { rng.between(0, data.len()) };
    match rng.below(6) {
        0 | 1 => {}
        2 => data.truncate(at),
        3 => data.truncate(data.len().saturating_sub(rng.between(1, 3))),
        4 => {
            let size = rng.between(1, 6);
            let bytes = if rng.one_in(2) { vec![0xff; size] } else { garbage(rng, size) };
            data.splice(at..at, bytes);
        }
        _ => data.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.below(8)),
    }
}

pub fn page(rng: &mut Rng) {
    let rows = rng.rows();
    let valid = if rng.one_in(2) { rng.bits(rows) } else { vec![true; rows] };
    let offset = rng.up_to(&[0, 0, 9, 700]);
    let stored = offset + valid.iter().filter(|&&valid| valid).count();
    let mut dictionary = None;
    let (layout, ty, width, mut data, constant) = if rng.one_in(5) {
        let pool = Pool::draw(rng, Type::Bytes);
        let bulk = &mut rng.fork();
        let data = delta_length(rng, &(0..stored).map(|_| bulk.pick(&pool.values)).collect::<Vec<_>>());
        (BSV_LAYOUT_PARQUET_DELTA_LENGTH, Type::Bytes, 0, data, pool.values[0].clone())
    } else if rng.one_in(3) {
        let ty = rng.pick(&[Type::Bytes, Type::Bytes, Type::I32, Type::U64, Type::F64, Type::Bool, Type::I128]);
        let width = match ty {
            Type::I128 => rng.between(1, 16),
            Type::Bytes => rng.pick(&[0, 0, 0, 1, 16, 21]),
            _ => 0,
        };
        let pool = Pool::draw(rng, ty);
        let bulk = &mut rng.fork();
        let data = match width {
            0 => plain(ty, &(0..stored).map(|_| bulk.pick(&pool.values)).collect::<Vec<_>>(), 0),
            _ => garbage(bulk, stored * width),
        };
        let constant = decode_plain(ty, &data, width).pop().unwrap_or(pool.values[0].clone());
        (BSV_LAYOUT_PARQUET_PLAIN, ty, width, data, constant)
    } else {
        let ty = if rng.one_in(8) { Type::Bool } else { Type::U32 };
        let width = if ty == Type::Bool { 1 } else { rng.up_to(&[3, 10, 16, 32]) };
        let mut bound = 1u64 << width;
        let mut constant = Value::Bits(any_value(rng, width).into());
        if ty == Type::U32 && !rng.one_in(3) {
            let entries = rng.between(0, bound.min(2 * rng.max_rows as u64) as usize + 1);
            let numbers: Vec<_> =
                runs_below(rng, entries, 9).into_iter().map(|number| Value::Bits(number.into())).collect();
            let entry_type = rng.pick(&[Type::I32, Type::I64, Type::U8, Type::I128]);
            dictionary = Some(Column::of(rng, entry_type, Layout::Flat, &numbers));
            bound = (entries as u64 + u64::from(rng.one_in(8))).clamp(1, bound);
            constant = Value::Bits(4);
        }
        let values = runs_below(rng, stored, bound);
        (BSV_LAYOUT_PARQUET_RLE, ty, width, hybrid(rng, &values, width), constant)
    };
    damage(rng, &mut data);
    let shape = bsv_column { layout, width: width as u32, offset, ..blank_column(ty.code()) };
    let op = rng.pick(&[BSV_LT, BSV_EQ, BSV_GE, BSV_NE]);
    let call = Call::draw(rng, rows);
    Page::new(rng, shape, &data, &valid, dictionary).check(rng, op, &constant, &call);
}
