//! A caller's own predicate. It is given values that lie one a row, so that it need know no dictionary or page.

use crate::call::{Call, Result, Shared};
use crate::column::{Column, DataType, Type};
use crate::driver::chunks::{self, Buffer, Mask};
use crate::driver::{Arguments, Job, drive, unary};
use crate::kernels::functions;
use crate::simd::with_backend;
use std::sync::Arc;

/// The bytes of the widest value: a view, or a number of 128 bits.
const WIDEST: usize = 16;

pub trait Callback: Send + Sync {
    /// Refuses values that it doesn't take.
    fn check(&self, _: &Call, _: DataType) -> Result {
        Ok(())
    }

    /// Sets the bits of `hits`, which are clear, for the `live` rows that are TRUE. `values` has no dictionary, is no
    /// constant, and has had the bounds of those rows checked.
    ///
    /// # Safety
    /// The call selects the `live` rows, and none of them is null.
    unsafe fn test(&self, cx: &Call, values: &Column, live: &[u64], hits: &mut [u64]) -> Result;
}

impl Callback for Arc<dyn Callback> {
    fn check(&self, cx: &Call, values: DataType) -> Result {
        (**self).check(cx, values)
    }

    unsafe fn test(&self, cx: &Call, values: &Column, live: &[u64], hits: &mut [u64]) -> Result {
        // SAFETY: the caller's promise is passed on.
        unsafe { (**self).test(cx, values, live, hits) }
    }
}

#[derive(Clone)]
pub struct CustomTest(Shared<Box<dyn Callback>>);

impl CustomTest {
    /// A guess, for the first order of the terms. An evaluator measures it.
    pub(super) const COST: usize = 64;

    pub fn new(cx: &Call, callback: impl Callback + 'static) -> Result<Self> {
        Shared::new(cx, cx.boxed(callback)? as Box<dyn Callback>).map(Self)
    }

    pub(super) fn check(&self, cx: &Call, values: DataType) -> Result {
        self.0.check(cx, values)
    }

    pub(super) fn run(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        unary::evaluate(cx, values, job, |values, job| {
            drive(cx, job, &[values], &mut |block| {
                let values = Column { validity: None, ..block.slice(values) };
                // SAFETY: `drive` made the live rows of the selected ones that aren't null.
                let result = unsafe {
                    match values.codes {
                        None => check_strings(cx, &values, block.live)
                            .and_then(|()| self.0.test(cx, &values, block.live, block.hits)),
                        Some(_) => self.test_decoded(cx, &values, block.live, block.hits),
                    }
                };
                result.map_err(|failed| cx.shift(failed, block.first))
            })
        })
    }

    /// # Safety
    /// As for [`Callback::test`].
    #[inline(never)]
    unsafe fn test_decoded(&self, cx: &Call, coded: &Column, live: &mut [u64], hits: &mut [u64]) -> Result {
        let mut buffer = Buffer::new();
        let decoded = buffer.bytes(chunks::buffer_size(coded.rows, WIDEST));
        chunks::for_each(cx, coded.rows, WIDEST, live, &mut |chunk| {
            let coded = [chunk.slice(coded)];
            let data_type = coded[0].data_type();
            let mut mask = Mask::new();
            // SAFETY: the caller has promised that the live rows are selected. They are all written, and only they are
            // read, while the dictionary that their views point into is still borrowed.
            unsafe {
                functions::copy_rows(cx, Arguments::new(cx, &coded, mask.copy_of(chunk.live))?, data_type, decoded)?;
                let values = functions::result_column(data_type, coded[0].rows, decoded);
                self.0.test(cx, &values, chunk.live, chunk.words(hits))
            }
        })
    }
}

/// A dictionary's entries may be tested before any row uses them, and those may hold anything.
///
/// # Safety
/// The call selects the `live` rows.
#[inline(never)]
unsafe fn check_strings(cx: &Call, values: &Column, live: &mut [u64]) -> Result {
    if values.ty != Type::Bytes {
        return Ok(());
    }
    // SAFETY: the caller's promise is passed on.
    let strings = unsafe { Arguments::new(cx, std::slice::from_ref(values), live) }?;
    with_backend!(cx.backend, |s| strings.each_word::<_, 1>(s, cx, 0, &mut [], &mut |_, _, _| {}))
}
