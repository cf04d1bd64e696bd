//! A `WHERE` clause as a filter. It means what it does in DuckDB with the time zone UTC, or is refused.
//!
//! `sqlparser` makes the tree. The binder gives each node one of DuckDB's types, makes DuckDB's implicit casts, and
//! folds literals. The core does the rest, since it compares integers, decimals and times by their exact values.

mod arithmetic;
mod binder;
mod cast;
mod compare;
mod dates;
mod functions;
mod literal;
mod operand;
mod parse;
mod patterns;

use crate::error::{Error, ErrorKind, Result};
use crate::file::Contents;
use crate::limits::{self, MAX_CLAUSE_BYTES};
use crate::prune::Keys;
use binder::Binder;
use bitsieve::api::Filter;
use std::time::SystemTime;
use std::{panic, thread};

/// Enough for the deepest clause that is allowed.
const STACK_BYTES: usize = 16 << 20;
/// A chain of operators is a tree as deep as it is long, which `sqlparser` drops and measures by recursion.
const STACK_BYTES_PER_CLAUSE_BYTE: usize = 512;

/// The filter, and the values that Bloom filters can be asked for.
pub fn compile(file: &Contents, clause: &str, now: SystemTime) -> Result<(Filter, Vec<Keys>)> {
    limits::checked("the clause's length in bytes", clause.len() as u64, MAX_CLAUSE_BYTES)?;
    // The caller's stack may be small. Only the part of this one that is touched takes memory.
    let worker = thread::Builder::new().stack_size(STACK_BYTES + STACK_BYTES_PER_CLAUSE_BYTE * clause.len());
    thread::scope(|scope| {
        let work = || Binder::new(file, clause, now).compile(&parse::parse(clause)?);
        let worker = worker.spawn_scoped(scope, work);
        let worker =
            worker.map_err(|cause| Error::new(ErrorKind::Memory, cause).within("starting to read the clause"))?;
        worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}
