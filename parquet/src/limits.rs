//! The sizes that a file or a clause may claim. Each is checked before anything is allocated for it.

use crate::error::{Result, fail};

/// The bytes of a footer, a page index or a Bloom filter.
pub const MAX_METADATA_BYTES: usize = 256 << 20;
/// The levels of nesting in a schema.
pub const MAX_SCHEMA_DEPTH: usize = 64;
/// The rows of a row group.
pub const MAX_GROUP_ROWS: usize = i32::MAX as usize;
/// The bytes of a page's header, which may hold statistics.
pub const MAX_PAGE_HEADER_BYTES: usize = 16 << 20;
/// The bytes of a page: compressed, decompressed or decoded.
pub const MAX_PAGE_BYTES: usize = 1 << 30;
/// The values of a page, nulls included.
pub const MAX_PAGE_VALUES: usize = 1 << 26;
/// The bytes of a clause.
pub const MAX_CLAUSE_BYTES: usize = 1 << 20;
/// The levels of nesting in a clause. A chain of `AND`s or of `OR`s is one level.
pub const MAX_CLAUSE_DEPTH: usize = 64;

/// A size or a count that the file claims, if it is from 0 to `limit`.
pub(crate) fn checked(what: &str, claimed: impl Into<i128>, limit: usize) -> Result<usize> {
    match claimed.into() {
        claimed @ ..0 => fail!(Data, "{what} is {claimed}"),
        claimed if claimed > limit as i128 => fail!(Limit, "{what} is {claimed}, and the limit is {limit}"),
        claimed => Ok(claimed as usize),
    }
}
