//! The optimisations that the text kernels choose while they run.
//!
//! None changes an answer, so one that stopped being used would pass every test of answers. So each asks
//! [`Optimization::applies`] once its own conditions hold. That is always true in the library, and lets the unit tests
//! see which were used, and turn any of them off.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Optimization {
    /// Tests a prefix or a comparison on views as they are read.
    ViewsInRegisters,
    /// Rules out whole words of rows by a search of their bytes.
    SkipChunks,
    /// Scans several words of rows as one text.
    BlockScan,
    /// Scans one word of rows as one text.
    CandidateScan,
    /// Takes each of a scan's few candidates to its row.
    VerifyEachCandidate,
    /// Fetches the candidates of short rows with permutes.
    PermuteCandidates,
    /// Fetches the candidates of very short rows with a load for each.
    GatherCandidates,
    /// Tests one more byte of the literal when false candidates are many.
    AddProbe,
    /// Stops scanning long rows that mostly match near their start.
    StopAtEarlyMatch,
    /// Rules out the rest of a row of a few hundred bytes with one test.
    RowStride,
    /// Passes over long text with one branch for 256 bytes.
    SkipLoop,
    /// Leaves text that defeats the probes to a linear-time search.
    LinearFallback,
    /// Searches for a pattern's rarest literal before matching it.
    RarestLiteralFirst,
    /// Then for its next rarest too.
    SecondLiteralFirst,
    /// Leaves a row with many false starts to a bit-parallel search.
    ShiftAnd,
    /// Copies the strings of pointer views together, to scan them.
    PackPointedRows,
}

impl Optimization {
    #[inline(always)]
    pub fn applies(self) -> bool {
        #[cfg(test)]
        return watch::ask(self);
        #[cfg(not(test))]
        true
    }
}

#[cfg(test)]
pub mod watch {
    use super::Optimization;
    use std::cell::RefCell;

    thread_local! {
        static TURNED_OFF: RefCell<Vec<Optimization>> = const { RefCell::new(Vec::new()) };
        static USED: RefCell<Vec<Optimization>> = const { RefCell::new(Vec::new()) };
    }

    pub(super) fn ask(optimization: Optimization) -> bool {
        let is_on = TURNED_OFF.with_borrow(|off| !off.contains(&optimization));
        USED.with_borrow_mut(|used| {
            if is_on && !used.contains(&optimization) {
                used.push(optimization);
            }
        });
        is_on
    }

    /// Runs `work` without some optimisations, and also gives those that it used.
    pub fn without<R>(turned_off: &[Optimization], work: impl FnOnce() -> R) -> (R, Vec<Optimization>) {
        TURNED_OFF.set(turned_off.to_vec());
        USED.take();
        let result = work();
        TURNED_OFF.take();
        (result, USED.take())
    }
}
