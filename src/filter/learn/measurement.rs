//! What samples have shown of one term: its time for each row, and the share of its rows that it decides.

/// One sample can raise a cost only this many times, since the thread may have been interrupted.
const MOST_RISE: f32 = 1.5;
/// A sample of many rows counts for half of the share decided, and one of this many for a quarter.
const FEW_ROWS: f32 = 64.0;

#[derive(Clone, Copy, Default)]
pub struct Measurement {
    /// The nanoseconds that a row takes.
    pub cost: f32,
    /// The share of its rows that it decides.
    pub decided: f32,
    /// The share of its group's rows that it had when `cost` was taken: 0 until it has been.
    pub density: f32,
    /// The nanoseconds per row that fetching its columns takes.
    pub fetch_cost: f32,
    /// Whether it has failed ahead of its place as written.
    pub is_guarded: bool,
    /// The number of the last sample that tried it in front.
    pub tried: u64,
    pub latest: Sample,
}

/// What the last sample to reach a term saw.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    /// Samples count from 1.
    pub number: u64,
    pub started: u64,
    pub nanos: f32,
    pub rows: u32,
}

impl Measurement {
    pub fn is_known(&self) -> bool {
        self.density != 0.0
    }

    pub fn full_cost(&self) -> f32 {
        self.cost + self.fetch_cost
    }

    /// Takes in the latest sample, in which its group had `group_rows` and it left `rows_left` undecided.
    pub fn update(&mut self, group_rows: u32, rows_left: usize) {
        let rows = self.latest.rows as f32;
        let density = rows / group_rows as f32;
        let cost = self.latest.nanos / rows;
        let decided = 1.0 - rows_left as f32 / rows;
        let weight = if self.is_known() { 0.5 * rows / (rows + FEW_ROWS) } else { 1.0 };
        self.decided += weight * (decided - self.decided);
        // A vector loop takes as long for few rows as for many, so a sparser sample only gives an upper bound.
        if !self.is_known() || density >= self.density / 2.0 {
            self.cost = if self.is_known() { cost.min(MOST_RISE * self.cost) } else { cost };
            self.density = density.max(self.density);
        } else {
            self.cost = cost.min(self.cost);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(measurement: &mut Measurement, nanos: f32, rows: u32, rows_left: usize) {
        measurement.latest = Sample { nanos, rows, ..Sample::default() };
        measurement.update(4000, rows_left);
    }

    #[test]
    fn neither_an_interruption_nor_a_sparse_block_makes_a_term_look_much_dearer() {
        let mut measurement = Measurement::default();
        sample(&mut measurement, 8000.0, 4000, 1000);
        assert_eq!((measurement.cost, measurement.decided), (2.0, 0.75));
        sample(&mut measurement, 8000.0, 40, 10);
        assert_eq!(measurement.cost, 2.0);
        sample(&mut measurement, 1e6, 4000, 1000);
        assert_eq!(measurement.cost, 3.0);
    }
}
