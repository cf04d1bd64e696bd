//! Hands arrow-rs's arrays to bitsieve through the C Data Interface, and compares their answers.

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, to_ffi};
use arrow_array::{Array, BooleanArray};
use bitsieve::*;

use crate::support::abi::{Outcome, Tail};
use crate::support::arrow::Imported;
use crate::support::backend::on_each_backend;
use crate::support::call::Call;
use crate::support::rng::Rng;

pub struct Export {
    array: FFI_ArrowArray,
    schema: FFI_ArrowSchema,
}

impl Export {
    pub fn new(array: &dyn Array) -> Self {
        Self::of_data(&array.to_data())
    }

    /// Slicing an array moves its buffers; slicing its data keeps them and sets the offset.
    pub fn of_data(data: &arrow_data::ArrayData) -> Self {
        let (array, schema) = to_ffi(data).expect("an exportable array");
        Self { array, schema }
    }

    pub fn schema(&self) -> *const ArrowSchema {
        std::ptr::from_ref(&self.schema).cast()
    }

    pub fn array(&self) -> *const ArrowArray {
        std::ptr::from_ref(&self.array).cast()
    }

    /// Imports the array, or its child `index`.
    pub fn import(&self, index: Option<usize>) -> Outcome<Imported> {
        // SAFETY: arrow-rs's structs have the standard layout, and are alive.
        unsafe { Imported::new(self.schema(), self.array(), index) }
    }
}

/// Checks that `kernel` answers as arrow-rs did, on each back end.
pub fn agree(rng: &mut Rng, case: &str, expected: &BooleanArray, kernel: impl Fn(Tail) -> bsv_status) {
    let (truths, rows): (Vec<_>, _) = (expected.iter().collect(), expected.len());
    for call in [Call::plain(rows), Call::draw(rng, rows)] {
        on_each_backend(|backend| {
            let answer = call.run(rng, None, &kernel).expect(case);
            assert_eq!(call.first_wrong(&answer, &truths), None, "{backend}: {case}, {call:?}");
        });
    }
}
