//! Lets a test that only spares work sit out while the text makes it useless. It changes speed, never answers.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// It must be useless this many times running, since rows that are alike come in bursts.
const PATIENCE: u8 = 4;
/// The turns that it then sits out between tries.
const RESTING_TURNS: u8 = 7;
/// Fewer rows say too little.
const FEWEST_ROWS: usize = 32;

/// The useless turns so far, and above [`PATIENCE`] the turns left to rest. Threads share it with no order, so at worst
/// one miscounts a turn.
#[derive(Default)]
pub struct Backoff(AtomicU8);

impl Backoff {
    pub fn takes_turn(&self) -> bool {
        let count = self.0.load(Relaxed);
        if count > PATIENCE {
            self.0.store(count - 1, Relaxed);
        }
        count <= PATIENCE
    }

    /// After a turn that spared no work on `unhelped` of the rows that it was `given`.
    pub fn judge(&self, given: usize, unhelped: usize) {
        let count = self.0.load(Relaxed);
        let next = match (4 * unhelped > 3 * given, count < PATIENCE) {
            (false, _) => 0,
            (true, true) => count + 1,
            (true, false) => PATIENCE + RESTING_TURNS,
        };
        if given >= FEWEST_ROWS && next != count {
            self.0.store(next, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_useless_test_rests_until_it_helps_again() {
        let backoff = Backoff::default();
        let turns =
            |unhelped| (0..20).filter(|_| backoff.takes_turn().then(|| backoff.judge(64, unhelped)).is_some()).count();
        assert_eq!([turns(10), turns(60), turns(10), turns(10)], [20, 6, 20, 20]);
    }
}
