//! A closure as a term of a filter.

use super::expr::{Expr, Op};
use super::types::Number;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Type, read};
use crate::driver::chunks::set_rows;
use crate::predicate::Callback;
use std::marker::PhantomData;
use std::sync::Arc;

/// Your own predicates, such as a look-up in your own table. They get what the others get: a dictionary's entries are
/// tested once each, and only the rows that other terms leave are read. A null gives NULL, and `test` must answer a
/// value the same way each time.
impl Expr {
    /// Whether a number passes `test`. `T` is its type, and a decimal or a time comes as the integer that holds it.
    ///
    /// ```
    /// use bitsieve::api::{Column, Expr, Filter, Type};
    ///
    /// let filter = Filter::new(&Expr::column(0, Type::U32).test(|id: u32| id.is_power_of_two()))?;
    /// let mask = filter.run(&[Column::numbers(&[6u32, 8, 12])], 3, None)?;
    /// assert_eq!(mask.indices().collect::<Vec<_>>(), [1]);
    /// # Ok::<(), bitsieve::api::Error>(())
    /// ```
    pub fn test<T: Number>(&self, test: impl Fn(T) -> bool + Send + Sync + 'static) -> Self {
        self.unary(Op::Custom(Arc::new(NumberTest(test, PhantomData))))
    }

    /// Whether a string passes `test`.
    pub fn test_bytes(&self, test: impl Fn(&[u8]) -> bool + Send + Sync + 'static) -> Self {
        self.unary(Op::Custom(Arc::new(BytesTest(test))))
    }
}

struct NumberTest<T, F>(F, PhantomData<fn(T)>);

impl<T: Number, F: Fn(T) -> bool + Send + Sync> Callback for NumberTest<T, F> {
    fn check(&self, cx: &Call, values: DataType) -> Result {
        check_type(cx, values, T::TYPE.core())
    }

    unsafe fn test(&self, _: &Call, values: &Column, live: &[u64], hits: &mut [u64]) -> Result {
        let numbers = values.numbers().expect("the values lie one a row");
        for row in set_rows(live) {
            hits[row / 64] |= u64::from(self.0(read(numbers, row))) << (row % 64);
        }
        Ok(())
    }
}

struct BytesTest<F>(F);

impl<F: Fn(&[u8]) -> bool + Send + Sync> Callback for BytesTest<F> {
    fn check(&self, cx: &Call, values: DataType) -> Result {
        check_type(cx, values, Type::Bytes)
    }

    unsafe fn test(&self, cx: &Call, values: &Column, live: &[u64], hits: &mut [u64]) -> Result {
        for row in set_rows(live) {
            // SAFETY: the caller has promised that the live rows are selected.
            let bytes = unsafe { values.get(cx, row) }?;
            hits[row / 64] |= u64::from(bytes.is_some_and(&self.0)) << (row % 64);
        }
        Ok(())
    }
}

fn check_type(cx: &Call, values: DataType, wanted: Type) -> Result {
    if values.ty != wanted && values.ty != Type::Null {
        fail!(cx, Type, "values has type {}, but the test takes {wanted}", values.ty);
    }
    Ok(())
}
