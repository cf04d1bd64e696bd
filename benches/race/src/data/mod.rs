//! Seeded inputs. They are arrow-rs arrays, whose memory every contender reads in place.

pub mod keys;
pub mod numbers;
pub mod pages;
pub mod text;
pub mod tpch;

use arrow_array::ArrayRef;
use arrow_buffer::BooleanBuffer;
use fastrand::Rng;

/// Columns of the same length: the input of one call.
pub type Batch = Vec<ArrayRef>;

/// The batch size of DataFusion, and the default here.
pub const BATCH_ROWS: usize = 8192;

/// Bits of which about `percent` in a hundred are set.
pub fn random_bits(rows: usize, percent: u32, seed: u64) -> BooleanBuffer {
    let mut rng = Rng::with_seed(seed);
    (0..rows).map(|_| rng.u32(0..100) < percent).collect()
}
