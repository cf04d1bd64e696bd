//! A crate outside the checkout. Its tests are the examples of two pages, and those of release 0.2.0, which `run` copies
//! beside this file.
#![doc = include_str!("README.md")]
#![doc = include_str!("rust.md")]
#![doc = include_str!("programs.md")]

#[test]
fn the_c_functions_are_still_exported() {
    assert_eq!(bitsieve::bsv_version(), bitsieve::BSV_VERSION_NUMBER);
}

/// Unoptimised frames are the largest, and a test's thread has the stack that Rust gives any new one.
#[test]
fn an_unoptimised_filter_fits_a_new_thread() -> Result<(), bitsieve::api::Error> {
    use bitsieve::api::{Column, Expr, Filter, Type};
    let numbers: Vec<i64> = (0..5000).collect();
    let batch = [Column::numbers(&numbers), Column::fixed_width(&[b'a'; 100_000], 20, 5000)];
    let clause = (Expr::column(0, Type::I64) % 7).is_in([1, 3, 6]) & Expr::column(1, Type::Bytes).like("%a_a%");
    assert_eq!(Filter::new(&clause)?.run(&batch, 5000, None)?.count(), 2143);
    Ok(())
}
