//! The layouts that can only be read in order: Parquet's pages, and Arrow's run ends.
//!
//! Two numberings meet here. Callers speak of rows. An [`Encoding`] speaks of stored values, and knows nothing of
//! nulls, which in a Parquet page have no value. [`Encoded`] translates between the two:
//!
//! ```text
//! validity   1 0 1 1 0 1        the rows that have a stored value
//! live       1 0 0 1 0 1   ->   wanted    1 0 1 1      one bit for each stored value
//!                               decoded   a c d        the encoding writes them side by side
//! block      a . . c . d   <-                          and they are spread over the rows
//! ```
//!
//! A test of dictionary codes takes the same way, but brings back one bit for each value, so no value is stored.

mod cursor;
mod delta_lengths;
mod encoding;
#[cfg(test)]
mod example;
mod hybrid;
mod hybrid_look_up;
mod parquet_delta_length;
mod parquet_plain;
mod parquet_rle;
mod reader;
mod run_ends;
mod spread;
mod wanted;

pub use cursor::Cursor;
pub use encoding::{Encoding, Page, Slots, Table};
pub use parquet_delta_length::ParquetDeltaLength;
pub use parquet_plain::ParquetPlain;
pub use parquet_rle::ParquetRle;
pub use reader::Encoded;
pub use run_ends::RunEnds;
pub use spread::spread;
