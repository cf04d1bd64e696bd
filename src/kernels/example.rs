//! Whether a string is all ASCII.

use crate::call::{Call, Result};
use crate::column::Column;
use crate::driver::{Job, strings, unary};
use crate::kernels::text::check_bytes;
use crate::simd::with_backend;

pub fn is_ascii(cx: &Call, column: &Column, job: &Job) -> Result {
    check_bytes(cx, column.name, column.ty)?;
    unary::evaluate(cx, column, job, |column, job| {
        with_backend!(cx.backend, |s| {
            strings::evaluate(s, cx, job, [column], &mut |[rows], live| {
                rows.select(live, |_, text| text.bytes().is_ascii())
            })
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{DataType, Strings, Type, Values};
    use crate::driver::nested;
    use crate::simd::Backend;

    #[test]
    fn the_kernel_of_the_architecture_page_works() {
        let strings = Strings::Fixed { bytes: "abécd".as_bytes(), width: 2 };
        let column = Column::new("strings", DataType::raw(Type::Bytes), 3, Values::Strings(strings));
        for backend in Backend::available() {
            let mut hits = [0];
            let result = nested(3, None, [Some(&mut hits), None], |job| is_ascii(&Call::new(backend), &column, job));
            assert!(result.is_ok());
            assert_eq!(hits, [0b101]);
        }
    }
}
