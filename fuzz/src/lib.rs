//! Drives the tests' random scenarios from a fuzzer's bytes. Each checks every native back end against the oracle.

#[path = "../../tests/support/mod.rs"]
pub mod support;

use support::rng::Rng;

/// Rng that read `tape`. Columns are mostly short, for more executions, and now and then fill a scan
/// or pass a block.
pub fn rng(tape: &[u8]) -> Rng<'_> {
    let mut rng = Rng::new(tape, 0);
    rng.max_rows = match rng.below(128) {
        127 => 4500,
        112.. => 700,
        _ => 140,
    };
    rng
}
