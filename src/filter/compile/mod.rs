//! Compiling: from the tree that a caller builds to a plan.
//!
//! The plain way is to push each NOT down to the tests, so that only ANDs and ORs are left above them, and to lay those
//! out in an array. That is the plan *as written*. The *quickest* plan is the same after some rewrites:
//!
//! ```text
//! tree        NOT (s LIKE '%b%' OR x < 2) AND year(d) = 1994 AND x < 9
//! inverted    NOT (s LIKE '%b%' OR x < 2) AND d BETWEEN 8766 AND 9130 AND x < 9
//! as written  AND(NOT s LIKE '%b%', NOT x < 2, d BETWEEN 8766 AND 9130, x < 9)
//! quickest    AND(2 <= x < 9, d BETWEEN 8766 AND 9130, NOT s LIKE '%b%')
//! ```
//!
//! | file                     | job                                                                       |
//! |--------------------------|---------------------------------------------------------------------------|
//! | `binder`, `tree`, `node` | settle each node's type as the caller adds it                             |
//! | `columns`                | lists the columns that are read, and checks a batch's                     |
//! | `function_rewrites`      | inverts a function that is tested against a literal                       |
//! | `draft`                  | pushes NOTs down, and joins like groups                                   |
//! | `rewrites`, `ranking`    | merge the tests of a column, and put cheap terms first                    |
//! | `plan`, `term`           | lay the terms out, and count the scratch that they need                   |
//! | `program`, `prepared`    | compile a test's computed operands, or make a comparison's choices early  |

pub mod binder;
pub mod columns;
pub mod draft;
pub mod function_rewrites;
pub mod limits;
pub mod node;
pub mod plan;
pub mod prepared;
pub mod program;
pub mod ranking;
pub mod rewrites;
pub mod term;
pub mod tree;
