//! The safe Rust API.

pub(crate) mod extension;
