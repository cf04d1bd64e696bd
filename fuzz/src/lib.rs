//! Drives the tests' random scenarios from a fuzzer's bytes. Each checks every native back end against the oracle.

#[path = "../../tests/support/mod.rs"]
pub mod support;

use support::dice::Dice;

/// Dice that read `tape`. Columns are mostly short, for more executions, and now and then fill a scan
/// or pass a block.
pub fn dice(tape: &[u8]) -> Dice<'_> {
    let mut dice = Dice::new(tape, 0);
    dice.max_rows = match dice.below(128) {
        127 => 4500,
        112.. => 700,
        _ => 140,
    };
    dice
}
