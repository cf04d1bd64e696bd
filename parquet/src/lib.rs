//! A Parquet scan that filters pages before it decodes them.
//!
//! Open a [`ParquetFile`], say which rows and columns you want, and read Arrow batches from the [`Scan`].
//!
//! ```no_run
//! use bitsieve_parquet::ParquetFile;
//!
//! let file = ParquetFile::open("log.parquet")?;
//! let failed = file.column(&["status"])?.ge(500);
//! for batch in file.scan().expr(failed).columns(["ip", "path"]).build()? {
//!     println!("{} rows", batch?.num_rows());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Imports run one way: ffi → scan → sql → prune → output, fallback → chunk → page → file → schema → leaf, io.
#![deny(missing_docs)]

#[cfg(target_endian = "big")]
compile_error!("the scan reads Parquet's little-endian numbers in place");

mod chunk;
mod error;
mod fallback;
#[cfg(feature = "c-api")]
mod ffi;
mod file;
mod footer;
mod io;
mod leaf;
pub mod limits;
mod names;
mod output;
mod page;
mod pool;
mod prune;
mod repair;
mod scan;
mod schema;
mod source;
#[cfg(feature = "sql")]
mod sql;
mod thrift;
mod writer;

pub use error::{Error, ErrorKind, Result};
pub use file::{OpenOptions, ParquetFile};
pub use scan::{Metrics, Scan, ScanBuilder};
pub use source::ByteSource;
pub use {arrow_array, arrow_schema, bitsieve, parquet};
