//! Running: from a plan and some rows to a mask.
//!
//! The plain way is SQL's short circuit, for 4,096 rows at a time. An AND or an OR keeps a mask of the rows that it
//! hasn't decided, and gives that to each term in turn as its selection. For `x > 1 AND (y = 0 OR s LIKE 'a%')`:
//!
//! ```text
//! x              5 0 7 9 1
//! y              0 0 3 3 0
//! s              b a a c a
//!
//!                selected     TRUE         undecided after
//! x > 1          1 1 1 1 1    1 0 1 1 0    1 0 1 1 0    by the AND
//! y = 0          1 0 1 1 0    1 . 0 0 .    0 0 1 1 0    by the OR
//! s LIKE 'a%'    0 0 1 1 0    . . 1 0 .    0 0 0 1 0    by the OR
//! the OR         1 0 1 1 0    1 . 1 0 .    1 0 1 0 0    by the AND, whose answer it is
//! ```
//!
//! | file          | job                                                                                   |
//! |---------------|---------------------------------------------------------------------------------------|
//! | `walk`        | keeps those masks, and asks for each term's answer                                    |
//! | `machine`     | answers a term, from a table if its column has a dictionary                           |
//! | `leaf`        | otherwise gets a test's operands, from `inputs` or `registers`, and calls its kernel  |
//! | `survivors`   | a quicker way for a leaf that compares two pages on few rows                          |
//! | `compiled`    | runs a filter once, with its memory on the stack                                      |
//! | `evaluator`   | runs it with memory that lasts, in a `conjunction` with any filters that are attached |
//! | `scan`        | does that on columns that come in pieces, and fetches only those that it needs        |
//!
//! Terms don't run in the order that they were written, so one may fail on a row that its guard would have spared it.
//! After any failure the rows are run again by the plan as written, and only that one's error is reported.

pub mod compiled;
pub mod conjunction;
pub mod evaluator;
pub mod inputs;
mod leaf;
pub mod machine;
mod registers;
pub mod scan;
mod survivors;
pub mod walk;
