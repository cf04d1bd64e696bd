//! The C ABI: check the arguments, call a kernel, report. Doc comments here become the header's.
//!
//! # Safety
//!
//! One contract covers every function, and "the contract" in this module means it: a pointer is NULL
//! or points to what the header says, for the size that the descriptors imply, and nothing else
//! writes that memory during the call.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod constants;
mod types;

mod compare;

mod predicates;

mod patterns;

mod sets;

mod masks;

mod compaction;

mod builder;

mod filters;

mod arrow;

mod library;

mod arguments;
mod boundary;
mod descriptor;
mod options;

pub use {
    arrow::*, builder::*, compaction::*, compare::*, constants::*, filters::*, library::*, masks::*, patterns::*,
    predicates::*, sets::*, types::*,
};
