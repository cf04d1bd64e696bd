//! Saying what a scan should read.

use super::Scan;
use crate::error::{Result, catching, fail};
use crate::file::ParquetFile;
use crate::names;
use crate::prune::Keys;
use bitsieve::api::{Expr, Filter, FloatOrder};
use std::collections::{HashMap, HashSet};
#[cfg(feature = "sql")]
use std::time::SystemTime;

/// A batch of this many decimals or views fits the processor's cache.
const DEFAULT_BATCH_ROWS: usize = 16_384;

/// The settings of a [`Scan`]. By default it returns every row of every column. [`ScanBuilder::build`] reports any
/// mistake in them.
#[derive(Clone)]
#[must_use]
pub struct ScanBuilder {
    pub(super) file: ParquetFile,
    condition: Condition,
    pub(super) inputs: Option<Vec<usize>>,
    pub(super) keys: Vec<Keys>,
    projection: Projection,
    groups: Groups,
    pub(super) batch_rows: usize,
    pub(super) read_size: usize,
}

#[derive(Clone)]
enum Condition {
    Expr(Expr),
    Filter(Filter),
    #[cfg(feature = "sql")]
    Sql(String, SystemTime),
}

#[derive(Clone)]
enum Projection {
    All,
    Names(Vec<String>),
    Leaves(Vec<usize>),
}

#[derive(Clone)]
enum Groups {
    Part { part: usize, parts: usize },
    Listed(Vec<usize>),
}

impl ParquetFile {
    /// Starts on the settings of a scan.
    pub fn scan(&self) -> ScanBuilder {
        ScanBuilder {
            file: self.clone(),
            condition: Condition::Expr(true.into()),
            inputs: None,
            keys: Vec::new(),
            projection: Projection::All,
            groups: Groups::Part { part: 0, parts: 1 },
            batch_rows: DEFAULT_BATCH_ROWS,
            read_size: 0,
        }
    }
}

impl ScanBuilder {
    /// Keeps the rows that pass a `WHERE` clause, which means what it does in DuckDB with the time zone UTC.
    #[cfg(feature = "sql")]
    pub fn sql(self, clause: impl Into<String>) -> Self {
        self.sql_at(clause, SystemTime::now())
    }

    /// The same with a time for `now()` and `current_date`, so that several scans agree on it.
    #[cfg(feature = "sql")]
    pub fn sql_at(self, clause: impl Into<String>, now: SystemTime) -> Self {
        Self { condition: Condition::Sql(clause.into(), now), ..self }
    }

    /// Keeps the rows that pass a condition on [`ParquetFile::column`]s. Floats are in [`FloatOrder::Sql`].
    pub fn expr(self, condition: Expr) -> Self {
        Self { condition: Condition::Expr(condition), ..self }
    }

    /// Keeps the rows that pass a compiled filter.
    pub fn filter(self, filter: &Filter) -> Self {
        Self { condition: Condition::Filter(filter.clone()), ..self }
    }

    /// For filters that weren't made from [`ParquetFile::column`]: their column `i` is the `i`th of these leaves of the
    /// Parquet schema. The leaves differ, and are outside lists and maps.
    pub fn inputs(self, leaves: impl IntoIterator<Item = usize>) -> Self {
        Self { inputs: Some(leaves.into_iter().collect()), ..self }
    }

    /// Promises that a row passes only if `leaf` has one of `values`, so that Bloom filters can be asked for them. They
    /// are as the leaf stores them: little-endian numbers, or a string's bytes. A SQL clause needs no such promise.
    pub fn keys(mut self, leaf: usize, values: impl IntoIterator<Item = Vec<u8>>) -> Self {
        self.keys.push(Keys { leaf, values: values.into_iter().collect() });
        self
    }

    /// Returns these columns, in this order. A name may differ in case if that is unambiguous. With none, the batches
    /// have only lengths.
    pub fn columns(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { projection: Projection::Names(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Returns the columns that hold these leaves of the Parquet schema, in the file's order. Structs lose their other
    /// fields.
    pub fn leaves(self, leaves: impl IntoIterator<Item = usize>) -> Self {
        Self { projection: Projection::Leaves(leaves.into_iter().collect()), ..self }
    }

    /// Covers share `part`, counted from 0, of `parts` consecutive shares of the row groups.
    pub fn part(self, part: usize, parts: usize) -> Self {
        Self { groups: Groups::Part { part, parts }, ..self }
    }

    /// Covers these row groups, in this order.
    pub fn row_groups(self, groups: impl IntoIterator<Item = usize>) -> Self {
        Self { groups: Groups::Listed(groups.into_iter().collect()), ..self }
    }

    /// The most rows in a batch: 16,384 by default. Batches of very long rows have fewer.
    pub fn batch_rows(self, batch_rows: usize) -> Self {
        Self { batch_rows, ..self }
    }

    /// For a source that is far away: reads at least this many bytes of a chunk at a time, and reads smaller chunks
    /// together with their neighbours. By default a read takes the page that is needed, and up to 1 MiB more while a
    /// column is read in order.
    pub fn read_size(self, read_size: usize) -> Self {
        Self { read_size, ..self }
    }

    /// Checks the settings. It reads nothing.
    pub fn build(mut self) -> Result<Scan> {
        catching(|| {
            let filter = self.compile()?;
            let name = self.file.0.name.clone();
            self.check().and_then(|()| Scan::new(self, filter)).map_err(|error| error.within(name))
        })
    }

    fn compile(&mut self) -> Result<Filter> {
        match &self.condition {
            Condition::Filter(filter) => Ok(filter.clone()),
            Condition::Expr(condition) => Ok(Filter::with_float_order(condition, FloatOrder::Sql)?),
            #[cfg(feature = "sql")]
            Condition::Sql(..) if self.inputs.is_some() => fail!(Argument, "a SQL clause names its own inputs"),
            #[cfg(feature = "sql")]
            Condition::Sql(clause, now) => {
                let (filter, keys) = crate::sql::compile(&self.file.0, clause, *now)?;
                self.keys.extend(keys);
                Ok(filter)
            }
        }
    }

    fn check(&self) -> Result {
        if self.batch_rows == 0 {
            fail!(Argument, "a batch must have room for a row");
        }
        let returned = if let Projection::Leaves(leaves) = &self.projection { leaves.as_slice() } else { &[] };
        let named = self.keys.iter().map(|keys| &keys.leaf).chain(self.inputs.iter().flatten()).chain(returned);
        let leaves = self.file.0.leaves.len();
        match named.max() {
            Some(leaf) if *leaf >= leaves => fail!(Argument, "there is no leaf {leaf}: the schema has {leaves}"),
            _ => Ok(()),
        }
    }

    pub(super) fn chosen_groups(&self) -> Result<Vec<usize>> {
        let count = self.file.metadata().num_row_groups();
        match self.groups {
            Groups::Part { part, parts } if part >= parts => fail!(Argument, "there is no part {part} of {parts}"),
            Groups::Part { part, parts } => {
                let edge = |part: usize| (count as u128 * part as u128).div_ceil(parts as u128) as usize;
                Ok((edge(part)..edge(part + 1)).collect())
            }
            Groups::Listed(ref groups) => match groups.iter().find(|group| **group >= count) {
                Some(group) => fail!(Argument, "there is no row group {group}: the file has {count}"),
                None => Ok(groups.clone()),
            },
        }
    }

    /// The fields of the file's schema that are returned, each with the leaves that are wanted of it.
    pub(super) fn chosen_fields(&self) -> Result<Vec<(usize, Vec<usize>)>> {
        let file = &self.file.0;
        let whole = |field: usize| Ok((field, file.input(file.top_level[field])?.leaves().collect::<Vec<_>>()));
        let all = (0..file.top_level.len()).map(whole);
        match &self.projection {
            Projection::All => all.collect(),
            Projection::Names(wanted) => {
                let named = || file.schema.fields().iter().map(|field| field.name().clone()).zip(0..);
                let exact: HashMap<_, _> = named().collect();
                let find = |name| exact.get(name).copied().map_or_else(|| names::find(name, named()), Ok);
                wanted.iter().map(|name| whole(find(name)?)).collect()
            }
            Projection::Leaves(wanted) => {
                let wanted: HashSet<_> = wanted.iter().collect();
                let mut fields = all.collect::<Result<Vec<_>>>()?;
                fields.iter_mut().for_each(|(_, leaves)| leaves.retain(|leaf| wanted.contains(leaf)));
                fields.retain(|(_, leaves)| !leaves.is_empty());
                Ok(fields)
            }
        }
    }
}
