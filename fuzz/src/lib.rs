//! Drives the tests' random scenarios from a fuzzer's bytes. Each checks every native back end against the oracle.

#[path = "../../tests/support/mod.rs"]
pub mod support;

use support::dice::Dice;

/// Dice that read `tape`. Columns are mostly short, for more executions, and now and then pass a block.
pub fn dice(tape: &[u8]) -> Dice<'_> {
    let mut dice = Dice::new(tape, 0);
    dice.max_rows = if dice.one_in(128) { 4500 } else { 140 };
    dice
}
