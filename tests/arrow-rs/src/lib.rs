//! bitsieve on arrays that arrow-rs exports, against the answers of arrow-rs's own kernels.

#![cfg(test)]

#[allow(dead_code, reason = "the kernel tests use the rest")]
#[path = "../../support/mod.rs"]
mod support;

mod bridge;
mod import;
mod nulls;
mod patterns;
mod record_batches;
mod tpch;
