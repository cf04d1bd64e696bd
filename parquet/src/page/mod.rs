//! A column chunk's pages: finding them, decompressing them, and taking them apart without decoding their values.

mod codec;
mod data;
pub mod decimals;
mod dictionary;
mod header;
mod index;
mod reader;
mod spans;
pub mod transcode;

pub use data::{DataPage, Rows, Values, defined_levels};
pub use dictionary::{Dictionary, Entries};
pub use header::{Header, Kind};
pub use index::{PageStart, index_range, page_starts};
pub use reader::{Decompressed, PageReader, chunk_range};
pub use spans::Spans;
