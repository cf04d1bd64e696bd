//! The keys of a join, and the rows that probe them.

use std::cell::RefCell;
use std::collections::HashMap;

use arrow_array::ArrayRef;
use fastrand::Rng;

use super::numbers::Type;
use super::text::Layout;
use super::{BATCH_ROWS, Batch};

/// So many that a large set's cache lines are evicted before a pass comes back to them.
const PROBE_ROWS: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Keys {
    /// I64s that fill a tenth of their range.
    Dense,
    /// I64s from the whole of the type.
    Sparse,
    /// As TPC-H's `Customer#000000123`, for a tenth of the numbers.
    Text,
}

impl Keys {
    pub fn label(self) -> &'static str {
        match self {
            Self::Dense => "dense",
            Self::Sparse => "sparse",
            Self::Text => "text",
        }
    }

    /// Distinct and shuffled. Cases share them, since the largest take 80 MB.
    pub fn members(self, count: usize) -> ArrayRef {
        thread_local!(static MADE: RefCell<HashMap<(Keys, usize), ArrayRef>> = RefCell::default());
        let make = || {
            let mut numbers: Vec<_> = (0..count).map(|index| self.number(index, 0)).collect();
            Rng::with_seed(1).shuffle(&mut numbers);
            self.array(&numbers)
        };
        MADE.with_borrow_mut(|made| made.entry((self, count)).or_insert_with(make).clone())
    }

    /// Rows of which about `percent` in a hundred are among the `count` members.
    pub fn probes(self, count: usize, percent: u32) -> Vec<Batch> {
        let mut rng = Rng::with_seed(2);
        let mut row = || self.number(rng.usize(..count), if rng.u32(..100) < percent { 0 } else { rng.u64(1..10) });
        let batch = |_| vec![self.array(&Vec::from_iter((0..BATCH_ROWS).map(|_| row())))];
        (0..PROBE_ROWS / BATCH_ROWS).map(batch).collect()
    }

    /// One of the ten numbers of group `index`, whose member is at `distance` 0.
    fn number(self, index: usize, distance: u64) -> i64 {
        let number = 10 * index as u64 + (Rng::with_seed(index as u64).u64(..10) + distance) % 10;
        if self == Self::Sparse { Rng::with_seed(number).i64(..) } else { number as i64 }
    }

    fn array(self, numbers: &[i64]) -> ArrayRef {
        match self {
            Self::Text => {
                Layout::Offsets32.array(&Vec::from_iter(numbers.iter().map(|key| format!("Customer#{key:09}"))))
            }
            _ => Type::I64.array(numbers, None),
        }
    }
}
