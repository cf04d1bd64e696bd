//! Not written yet.

pub const COHORTS: &[(&str, super::Fill)] = &[];
