//! A clause as the author of an engine would write it with no filter: kernel calls in the order given, each on the
//! rows that the last one left.

use std::cell::{Cell, RefCell};
use std::ptr;

use super::abi::{self, Descriptor, Error, Mask, Output, api};
use super::clause::{Clause, Passes, calls, integer};
use super::column::Column;
use super::{compile, predicate};
use crate::case::Contender;
use crate::data::Batch;
use crate::expr::{Expr, Operand};

/// Writes the rows of the selection that pass. The number is that of the pass.
type Step = Box<dyn Fn(&[Descriptor], u64, Option<&Mask>, &Output, &mut Error)>;

/// What to do with a test of one dictionary column.
#[derive(Clone, Copy, PartialEq)]
pub enum Dictionaries {
    /// Give the kernel the column.
    EachCall,
    /// Test the entries once a pass, and look each batch's codes up in the answers.
    EachPass,
}

pub fn contender(name: &'static str, clause: &Clause, dictionaries: Dictionaries, batches: &[Batch]) -> Contender {
    let calls = calls(batches);
    let step = Writer { dictionaries, columns: &calls[0].operands }.clause(clause);
    let passes = Passes::new(batches);
    let run = move |columns: &[Descriptor], selection: Option<&Mask>, out: &Output, error: &mut Error| {
        step(columns, passes.next(), selection, out, error);
        0
    };
    predicate(calls, run).named(name)
}

struct Writer<'a> {
    dictionaries: Dictionaries,
    /// Those of the first batch, which is no shorter than the others.
    columns: &'a [Descriptor],
}

fn output<T>(values: &mut [T], capacity: usize) -> Output {
    Output { values: values.as_mut_ptr().cast(), validity: ptr::null_mut(), capacity }
}

fn all_of(steps: Vec<Step>) -> Step {
    Box::new(move |columns, pass, selection, out, error| {
        let so_far = Mask { words: out.values.cast(), offset: 0 };
        for (index, step) in steps.iter().enumerate() {
            step(columns, pass, if index == 0 { selection } else { Some(&so_far) }, out, error);
        }
    })
}

impl Writer<'_> {
    fn clause(&self, clause: &Clause) -> Step {
        match *clause {
            Clause::Test(ref expr) => self.expr(expr),
            Clause::And(ref terms) => all_of(terms.iter().map(|term| self.clause(term)).collect()),
            Clause::Sum { column, addend, total } => {
                let rows = self.columns[0].length;
                let (addend, total, sums) =
                    (integer(addend, rows), integer(total, rows), RefCell::new(vec![0_i64; rows]));
                Box::new(move |columns, _, selection, out, error| {
                    // Naming them whole makes the closure own their values, and not their descriptors alone.
                    let (addend, total) = (&addend, &total);
                    let sums = output(&mut sums.borrow_mut(), rows);
                    let sum = Descriptor { values: sums.values.cast(), offset: 0, ..columns[column] };
                    // SAFETY: the batch and this closure own what the descriptors point to, and `sums` has the room.
                    error.check(|error| unsafe {
                        (api().arithmetic)(&columns[column], abi::ADD, &addend.descriptor, 0, selection, &sums, error)
                            | (api().compare)(&sum, abi::EQ, &total.descriptor, 0, selection, out, error)
                    });
                })
            }
        }
    }

    fn expr(&self, expr: &Expr) -> Step {
        match expr {
            Expr::And(terms) => all_of(terms.iter().map(|term| self.expr(term)).collect()),
            Expr::Or(terms) => self.any_of(terms),
            Expr::Not(term) => self.test(term, abi::NEGATE),
            _ => self.test(expr, 0),
        }
    }

    fn any_of(&self, terms: &[Expr]) -> Step {
        let steps: Vec<_> = terms.iter().map(|term| self.expr(term)).collect();
        let masks = RefCell::new([0, 1].map(|_| vec![0_u64; self.columns[0].length.div_ceil(64)]));
        Box::new(move |columns, pass, selection, out, error| {
            let [any, one] = &mut *masks.borrow_mut();
            any.fill(0);
            for step in &steps {
                step(columns, pass, selection, &output(one, out.capacity), error);
                any.iter_mut().zip(&*one).for_each(|(any, one)| *any |= one);
            }
            // SAFETY: the output has room for the rows of the first batch, as `any` has.
            unsafe { out.values.copy_from_nonoverlapping(any.as_ptr().cast(), 8 * any.len()) };
        })
    }

    fn test(&self, expr: &Expr, flags: u32) -> Step {
        let (index, other, kernel) = kernel(expr, flags);
        let entries = self.columns[index].dictionary;
        if entries.is_null() || other.is_some() || self.dictionaries == Dictionaries::EachCall {
            return Box::new(move |columns, _, selection, out, error| {
                error.check(|error| kernel(&columns[index], &columns[other.unwrap_or(index)], selection, out, error));
            });
        }
        // SAFETY: the batches own their dictionary, which they all share.
        let entries = unsafe { *entries };
        let (answers, answered_pass) = (RefCell::new(vec![0_u64; entries.length.div_ceil(64)]), Cell::new(0));
        Box::new(move |columns, pass, selection, out, error| {
            let answers = output(&mut answers.borrow_mut(), entries.length);
            if answered_pass.replace(pass) != pass {
                error.check(|error| kernel(&entries, &entries, None, &answers, error));
            }
            let values = answers.values.cast();
            let answers = Descriptor { kind: abi::TYPE_BOOL, length: entries.length, values, ..Descriptor::default() };
            let codes = Descriptor { dictionary: &answers, ..columns[index] };
            // SAFETY: the batch owns the codes, and this closure the answers.
            error.check(|error| unsafe { (api().is)(&codes, abi::IS_TRUE, 0, selection, out, error) });
        })
    }
}

type Kernel = Box<dyn Fn(&Descriptor, &Descriptor, Option<&Mask>, &Output, &mut Error) -> i32>;

/// The one or two columns that a test reads, and its call on them.
fn kernel(expr: &Expr, flags: u32) -> (usize, Option<usize>, Kernel) {
    let api = api();
    let constant = |operand: &Operand| match operand {
        Operand::Constant(value) => Some(Column::constant(value, 1)),
        Operand::Column(_) => None,
    };
    // SAFETY: the caller's batch and the closures own what the descriptors point to, `out` has its stated room, and
    // patterns and sets are never freed.
    unsafe {
        match *expr {
            Expr::Compare(Operand::Column(index), op, ref rhs, _) => {
                let other = if let Operand::Column(other) = *rhs { Some(other) } else { None };
                let (op, constant) = (compile::comparison(op), constant(rhs));
                let call: Kernel = Box::new(move |lhs, rhs, selection, out, error| {
                    let rhs = constant.as_ref().map_or(rhs, |constant| &constant.descriptor);
                    (api.compare)(lhs, op, rhs, flags, selection, out, error)
                });
                (index, other, call)
            }
            Expr::Between(index, ref low, ref high) => {
                let [low, high] = [low, high].map(|bound| constant(bound).expect("bounds are constants"));
                let call: Kernel = Box::new(move |values, _, selection, out, error| {
                    let (low, high) = (&low, &high);
                    (api.between)(values, &low.descriptor, &high.descriptor, flags, selection, out, error)
                });
                (index, None, call)
            }
            Expr::Like(index, ref text) => {
                let pattern = compile::like(text, 0);
                (
                    index,
                    None,
                    Box::new(move |rows, _, selection, out, error| {
                        (api.r#match)(rows, pattern, flags, selection, out, error)
                    }),
                )
            }
            Expr::In(index, ref members) => {
                let set = compile::set(members);
                (
                    index,
                    None,
                    Box::new(move |rows, _, selection, out, error| (api.r#in)(rows, set, flags, selection, out, error)),
                )
            }
            _ => panic!("no case calls this kernel by hand"),
        }
    }
}
