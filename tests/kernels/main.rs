//! The library against a plain oracle, through its C functions alone, on every back end of this CPU.
//!
//! Every kernel call here also checks guard pages, canaries, and that nothing was allocated.
//!
//! | variable | effect |
//! |---|---|
//! | `BSV_TEST_PERCENT` | scales the number of cases and the big inputs; 100 by default |
//! | `BSV_TEST_SEED` | draws other random cases |
//! | `BSV_TEST_BACKENDS`, `BSV_BACKEND` | tests only these back ends, and fails if the CPU lacks one |
//!
//! Under an emulator, pass `--skip process:: --skip huge::`.

#[path = "../support/mod.rs"]
mod support;

mod arguments;
mod arithmetic;
mod arrow;
mod attach;
mod bad_data;
mod builder;
mod cases;
mod compact;
mod compare;
mod compile_cost;
mod custom;
mod dictionaries;
mod encoded;
mod evaluator;
mod faults;
mod filter;
mod filter_limits;
mod function_rewrites;
mod functions;
mod header;
mod huge;
mod join_keys;
mod lists;
mod logic;
mod masks;
mod meaning;
mod membership;
mod mixed;
mod patterns;
mod process;
mod prune;
mod regex;
mod rewrites;
mod search;
mod stack;
