//! When an optional filter runs.
//!
//! The engine tests its rows again, so it is worth running only if the rows that it removes would have cost the engine
//! more than it takes. If not, it is paused for some rows and then tried again. Each pause in a row is longer than the
//! last, so a useless filter costs almost nothing, and one that becomes useful is soon back.

use super::measurement::Measurement;
use std::ops::RangeInclusive;

/// Roughly what a row that gets through costs the engine: decoding its other columns, and a hash table's probe.
const ENGINE_NANOS_PER_ROW: f32 = 20.0;
/// A filter that removes this share of its rows stays, whatever the clock says.
const ALWAYS_REPAYS: f32 = 0.5;
/// A filter isn't judged on fewer rows.
const LEAST_ROWS_JUDGED: u32 = 64;
/// The rows of the first pause, and how many times longer each next one is.
const SHORTEST_PAUSE: u64 = 1 << 16;
const GROWTH: u64 = 4;
/// They stop growing when the other terms take this many times as long as a retry, but within these many rows.
const RETRY_SPACING: f32 = 200.0;
const LONGEST_PAUSE: RangeInclusive<u64> = 1 << 22..=1 << 26;

#[derive(Clone, Copy, Default)]
pub struct Pause {
    /// While it is paused, the evaluator's count of rows at which it is tried again.
    pub until: Option<u64>,
    /// The rows of its last pause, or 0 if it has repaid its time since.
    length: u64,
    /// The rows that samples have given it since it last resumed.
    rows_sampled: u32,
}

impl Pause {
    /// Takes in a sample that reached the filter when the evaluator had seen `now` rows, and says whether to pause it.
    /// The other terms took `others` nanoseconds per row.
    pub fn judge(&mut self, measurement: &Measurement, others: f32, now: u64) -> bool {
        self.rows_sampled = self.rows_sampled.saturating_add(measurement.latest.rows);
        if self.rows_sampled < LEAST_ROWS_JUDGED {
            return false;
        }
        let removed = measurement.decided;
        if removed >= ALWAYS_REPAYS || removed * ENGINE_NANOS_PER_ROW > measurement.full_cost() {
            self.length = 0;
            return false;
        }
        let longest = (RETRY_SPACING * measurement.latest.nanos / others) as u64;
        let longest = longest.clamp(*LONGEST_PAUSE.start(), *LONGEST_PAUSE.end());
        let length = (GROWTH * self.length).clamp(SHORTEST_PAUSE, longest);
        *self = Self { until: Some(now + length), length, rows_sampled: 0 };
        true
    }

    /// The filter has been replaced by one of its shape, as a threshold is by a tighter one. That gets a try soon.
    pub fn shorten(&mut self, now: u64) {
        self.until = self.until.map(|until| until.min(now + SHORTEST_PAUSE));
    }
}

#[cfg(test)]
mod tests {
    use super::super::measurement::Sample;
    use super::*;

    /// The rows of the pause that follows a sample of a filter that takes 2 ns per row.
    fn pause_after(pause: &mut Pause, decided: f32) -> Option<u64> {
        let latest = Sample { rows: 4096, ..Sample::default() };
        pause.judge(&Measurement { cost: 2.0, decided, latest, ..Measurement::default() }, 1.0, 0);
        pause.until.take()
    }

    #[test]
    fn pauses_grow_to_a_limit_and_start_again_once_the_filter_repays() {
        let pause = &mut Pause::default();
        assert_eq!([0.05; 5].map(|decided| pause_after(pause, decided)), [16, 18, 20, 22, 22].map(|n| Some(1 << n)));
        assert_eq!(pause_after(pause, 0.2), None);
        assert_eq!(pause_after(pause, 0.0), Some(SHORTEST_PAUSE));
    }
}
