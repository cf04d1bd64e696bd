//! Sets of a join's keys, filters that are attached to a running evaluator, and scans that are continued.

use std::ffi::c_void;
use std::ptr;

use arrow_array::ArrayRef;
use arrow_schema::DataType;

use super::abi::{self, Api, Error, Handle, Output, Piece, api};
use super::clause::{Passes, calls};
use super::column::Column;
use super::output::Memory;
use super::{NAME, compile, pages, predicate};
use crate::case::Contender;
use crate::data::Batch;
use crate::data::pages::{PAGE_ROWS, Page};
use crate::expr::Expr;

/// With the library that made it, which may be the baseline.
struct Set(Handle, &'static Api);

impl Set {
    fn new(keys: &Column, is_approximate: bool) -> Self {
        let flags = if is_approximate { abi::APPROXIMATE } else { 0 };
        // SAFETY: a `Column` owns what its descriptor points to.
        Self(compile::handle(|out, error| unsafe { (api().set_new)(&keys.descriptor, flags, out, error) }), api())
    }

    fn probing(self, batches: &[Batch]) -> Contender {
        let r#in = self.1.r#in;
        predicate(calls(batches), move |columns, selection, out, error| {
            // The closure owns the whole set, and not a copy of its handle.
            let set = &self;
            // SAFETY: a `Call` owns what its descriptors point to, and `out` has its stated room.
            unsafe { r#in(&columns[0], set.0, 0, selection, out, error) }
        })
    }
}

impl Drop for Set {
    fn drop(&mut self) {
        // SAFETY: the set is freed once.
        unsafe { (self.1.set_free)(self.0) }
    }
}

/// Times building and freeing a set. Its answer is for `sample`.
pub fn building(keys: &ArrayRef, is_approximate: bool, sample: &ArrayRef) -> Contender {
    let build = move |keys: &Column| Set::new(keys, is_approximate);
    Contender::new(NAME, vec![Column::of(keys)], build, |_, set| set.probing(&[vec![sample.clone()]]).answers.remove(0))
}

pub fn probing(keys: &ArrayRef, is_approximate: bool, batches: &[Batch]) -> Contender {
    Set::new(&Column::of(keys), is_approximate).probing(batches)
}

/// What joins an evaluator's own filter, which is a regular expression on column 1.
pub enum Attachment {
    Nothing,
    /// `column 0 >= least`, as part of the filter.
    FixedThreshold(i64),
    /// The same, but built and attached for each batch, and 1 higher for each batch of a pass.
    RisingThreshold(i64),
    /// `column 0 IN keys`, with `BSV_OPTIONAL`.
    OptionalKeys(ArrayRef),
}

/// Compiles the AND of the nodes that `terms` adds to a builder.
fn filter_of<const N: usize>(terms: impl FnOnce(Handle) -> [u32; N]) -> Handle {
    // SAFETY: the builder is live until it is freed, once.
    unsafe {
        let builder = (api().builder_new)();
        let root = (api().node_and)(builder, terms(builder).as_ptr(), N);
        let filter = compile::handle(|out, error| (api().filter_new)(builder, root, out, error));
        (api().builder_free)(builder);
        filter
    }
}

/// Each pass gives the dictionary a new id, so that it pays for testing it.
pub fn evaluator(regex: &str, attachment: Attachment, batches: &[Batch]) -> Contender {
    let api = api();
    // SAFETY: the closures get live builders. Of the compiled objects only the attached filters are freed, which the
    // evaluator shares. A `Call` owns what its descriptors point to, `out` has its stated room, and each column has an id.
    unsafe {
        let key = move |builder| (api.node_column)(builder, 0, abi::TYPE_I64);
        let text = |builder| (api.node_column)(builder, 1, abi::TYPE_BYTES);
        let matches = |builder| (api.node_match)(builder, text(builder), compile::regex(regex), 0);
        let at_least = move |builder, least| {
            (api.node_compare)(builder, key(builder), abi::GE, (api.node_int)(builder, abi::TYPE_I64, least), 0)
        };
        let own = match attachment {
            Attachment::FixedThreshold(least) => filter_of(|builder| [matches(builder), at_least(builder, least)]),
            _ => filter_of(|builder| [matches(builder)]),
        };
        let evaluator = compile::handle(|out, error| (api.evaluator_new)(own, out, error));
        let attach = move |filter, flags| {
            Error::new().check(|error| (api.evaluator_attach)(evaluator, 0, filter, flags, error));
            (api.filter_free)(filter);
        };
        if let Attachment::OptionalKeys(keys) = &attachment {
            let keys = Set::new(&Column::of(keys), false);
            attach(filter_of(|builder| [(api.node_in)(builder, key(builder), keys.0, 0)]), abi::OPTIONAL);
        }
        let (passes, calls_a_pass) = (Passes::new(batches), batches.len() as i64);
        let calls_made = std::cell::Cell::new(0);
        predicate(calls(batches), move |columns, selection, out, error| {
            if let Attachment::RisingThreshold(least) = attachment {
                let rise = calls_made.replace(calls_made.get() + 1) % calls_a_pass;
                attach(filter_of(|builder| [at_least(builder, least + rise)]), 0);
            }
            let (ids, rows) = ([passes.next(); 2], columns[0].length);
            (api.evaluator_run)(evaluator, columns.as_ptr(), ids.as_ptr(), 2, rows, 0, selection, out, error)
        })
    }
}

/// For each column, its pages, and their dictionary or type.
struct RowGroup {
    pages: Vec<Vec<Page>>,
    values: Vec<Column>,
    dictionary_id: u64,
}

/// # Safety
/// `context` is a [`RowGroup`].
unsafe extern "C" fn fetch(context: *mut c_void, column: usize, row: usize, piece: &mut Piece) -> i32 {
    // SAFETY: the caller's promise.
    let group = unsafe { &*context.cast::<RowGroup>() };
    let page = row / PAGE_ROWS;
    let descriptor = pages::encoded(&group.pages[column][page], &group.values[column]);
    *piece = Piece { column: descriptor, first_row: page * PAGE_ROWS, dictionary_id: group.dictionary_id };
    0
}

/// Scans a row group of whole pages, `step` rows a call. That is a multiple of 64, or all of them.
pub fn scan(expr: &Expr, pages: &[Vec<Page>], step: usize) -> Contender {
    let api = api();
    let values: Vec<_> = pages.iter().map(|pages| pages::values(&pages[0])).collect();
    let filter = compile::filter(expr, &values);
    // SAFETY: the filter is never freed.
    let evaluator = compile::handle(|out, error| unsafe { (api.evaluator_new)(filter, out, error) });
    let rows = pages[0].len() * PAGE_ROWS;
    let mut group = RowGroup { pages: pages.to_vec(), values, dictionary_id: 0 };
    let memory = Memory::new(&DataType::Boolean, rows, 0);
    let (mask, mut error) = (memory.output(false).values, Error::new());
    let pass = move |(): &()| {
        group.dictionary_id += 1;
        let context = (&raw mut group).cast();
        for first in (0..rows).step_by(step) {
            let rows = step.min(rows - first);
            let out = Output { values: mask.wrapping_add(first / 8), validity: ptr::null_mut(), capacity: rows };
            let flags = if first == 0 { 0 } else { abi::CONTINUE };
            // SAFETY: the context is what `fetch` expects, and the mask has a bit for each row of the group.
            error.check(|error| unsafe {
                (api.evaluator_scan)(evaluator, fetch, context, rows, flags, None, &out, error)
            });
        }
    };
    Contender::new(NAME, vec![()], pass, |(), ()| memory.result(&DataType::Boolean, rows, false))
}
