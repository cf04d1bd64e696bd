//! How far an encoded column has been read.

use super::encoding::Position;
use super::wanted::MOST_ROWS;

/// A row, and how to resume reading there.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub row: usize,
    /// The stored values of the rows before it.
    pub values: usize,
    /// At or before the row's value.
    pub position: Position,
}

/// How far an operand has been read. Reads through one cursor may come in any order, but going back by more than
/// 4,096 rows may start again from the top of the page. A cursor serves one operand.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// Where the last read ended.
    latest: Mark,
    /// Where two earlier reads began, at least a block apart. So one of them precedes any block that is read again.
    newer: Mark,
    older: Mark,
}

impl Cursor {
    /// The nearest mark that is not past `row`.
    #[inline]
    pub(super) fn before(&self, row: usize) -> Mark {
        if self.latest.row == row {
            return self.latest;
        }
        let marks = [&self.latest, &self.newer, &self.older].into_iter();
        marks.filter(|mark| mark.row <= row).max_by_key(|mark| mark.row).copied().unwrap_or_default()
    }

    pub(super) fn record(&mut self, start: Mark, end: Mark) {
        if start.row >= self.newer.row + MOST_ROWS {
            self.older = self.newer;
            self.newer = start;
        }
        self.latest = end;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_a_block_again_never_goes_far_back() {
        let at = |row| Mark { row, ..Mark::default() };
        for (block, step) in [(4096, 4096), (4096, 512), (3000, 1000), (100, 100)] {
            let mut cursor = Cursor::default();
            for first in (0..100_000).step_by(block) {
                for _term in 0..3 {
                    for row in (first..first + block).step_by(step) {
                        assert!(row - cursor.before(row).row <= 3 * MOST_ROWS, "row {row} in blocks of {block}");
                        cursor.record(at(row), at(row + step));
                    }
                }
            }
        }
    }
}
