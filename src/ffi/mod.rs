//! The C ABI: check the arguments, call a kernel, report. Doc comments here become the header's.
//!
//! # Safety
//!
//! Every function has the same precondition: a pointer is NULL
//! or points to what the header says, for the size that the descriptors imply, and nothing else
//! writes that memory during the call.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

use crate::constants;
mod types;

mod compare;

mod predicates;

mod patterns;

mod sets;

mod masks;

mod compaction;

mod builder;

mod filters;

mod evaluators;

mod arrow;

mod library;

mod arguments;
mod boundary;
mod descriptor;
mod direct;
mod lending;
mod options;
mod printing;

pub use {
    arrow::*, builder::*, compaction::*, compare::*, evaluators::*, filters::*, library::*, masks::*, patterns::*,
    predicates::*, sets::*, types::*,
};
