//! Learning: what is remembered from one block of rows to the next. Only the pausing of an optional filter changes rows.
//!
//! **Answers.** A term that reads one column with a dictionary gives the same answer for the same entry. So `tables`
//! keeps a bit for each entry, for as long as the dictionary lasts, and a row costs one look-up.
//!
//! **Order.** A term spares those behind it the rows that it decides. So the plain rule is to measure each term, and to
//! sort the terms of a group by their time for each row that they decide:
//!
//! | term of an AND       | ns per row | decides | ns per row decided | place |
//! |----------------------|-----------:|--------:|-------------------:|------:|
//! | `x > 0`              |        0.1 |      1% |                 10 |     3 |
//! | `s LIKE '%error%'`   |          4 |     80% |                  5 |     2 |
//! | `day = '2024-01-01'` |        0.2 |     50% |                0.4 |     1 |
//!
//! `order` takes those `measurement`s and sorts an `outline` of the terms by them. `pause` says when an optional filter
//! is left out of it.

mod measurement;
pub mod order;
pub mod outline;
mod pause;
pub mod tables;
