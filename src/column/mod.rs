//! Safe borrowed views of an engine's memory. Raw pointers end here.
//!
//! Buffers are byte slices, because they may have any alignment.

mod bit_packer;
mod bits;
mod codes;
mod encoded;
mod lane_checks;
mod operand;
mod output;
mod plain;
mod rows;
mod scratch;
mod strings;
mod text;
mod types;
mod unaligned;
mod unit;
mod views;

pub use bit_packer::BitPacker;
pub use bits::Bits;
pub use encoded::{
    Cursor, Encoded, Encoding, Page, ParquetDeltaLength, ParquetPlain, ParquetRle, RunEnds, Slots, spread,
};
pub use lane_checks::LaneRange;
pub use operand::Operand;
pub use output::Output;
pub use plain::{Column, Flat, Values};
pub(crate) use rows::select;
pub use rows::{Rows, Spans};
pub use scratch::{KeptScratch, LazyZeros, Scratch};
pub use strings::{Strings, ascending};
pub use text::Text;
pub use types::{DataType, Type};
pub use unaligned::{raw_bits, read, write};
pub use unit::{Factor, Resolution, TimeKind, Unit, is_scaled, units_clash};
pub use views::{Buffers, INLINE, ViewValidator, Views, is_long};
