//! Many files as one table, which has the columns of the first.

use crate::arguments::Arguments;
use crate::files::{self, Listed};
use crate::print::Format;
use crate::{Error, Result};
use arrow_array::{RecordBatch, RecordBatchOptions, RecordBatchReader};
use arrow_schema::{DataType, Schema, SchemaRef};
use bitsieve_parquet::{OpenOptions, ParquetFile, Scan, ScanBuilder};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

/// Small row groups are scanned together up to this many rows, since each scan compiles the clause.
const UNIT_ROWS: i64 = 100_000;

pub struct Dataset<'a> {
    arguments: &'a Arguments,
    files: Vec<Listed>,
    first: ParquetFile,
    now: SystemTime,
    /// The columns that are printed.
    pub schema: SchemaRef,
}

/// One thread's work: some row groups of a file.
pub struct Unit<'d> {
    listed: &'d Listed,
    file: ParquetFile,
    groups: Range<usize>,
    /// Its share of the file's bytes.
    pub size: u64,
}

impl<'a> Dataset<'a> {
    pub fn open(arguments: &'a Arguments) -> Result<Self> {
        let files = files::list(&arguments.paths)?;
        let first = open(&files[0])?;
        let mut dataset = Self { arguments, files, first, now: SystemTime::now(), schema: Arc::new(Schema::empty()) };
        let mut scan = dataset.settings(&dataset.first);
        if let Some(names) = &arguments.columns {
            scan = scan.columns(names);
        }
        let schema = scan.build()?.schema();
        // Another file may have nulls where the first allows none, and a writer's notes describe only its own file.
        let is_nullable = |own| own || dataset.files.len() > 1;
        let fields =
            schema.fields().iter().map(|field| (**field).clone().with_nullable(is_nullable(field.is_nullable())));
        if arguments.format != Format::Count {
            dataset.schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        }
        Ok(dataset)
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    /// It opens each file only when its turn comes.
    pub fn units(&self) -> impl Iterator<Item = Result<Unit<'_>>> + Send {
        self.files.iter().enumerate().flat_map(|(index, listed)| {
            match if index == 0 { Ok(self.first.clone()) } else { open(listed) } {
                Ok(file) => units_of(listed, &file).into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        })
    }

    fn settings(&self, file: &ParquetFile) -> ScanBuilder {
        self.arguments.clause.iter().fold(file.scan(), |scan, clause| scan.sql_at(clause, self.now))
    }

    pub fn scan(&self, unit: &Unit) -> Result<Scan> {
        let path = unit.listed.path.display();
        let mut settings = self.settings(&unit.file).row_groups(unit.groups.clone());
        let prints_all = self.arguments.columns.is_none() && self.arguments.format != Format::Count;
        let names = |schema: &Schema| schema.fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>();
        if !prints_all || names(unit.file.schema()) != names(&self.schema) {
            settings = settings.columns(names(&self.schema));
        }
        if self.arguments.format == Format::Count {
            settings = settings.batch_rows(usize::MAX);
        }
        let scan = settings.build().map_err(|error| match error.position() {
            Some(_) => Error::from(format!("{path}: {error}")),
            None => error.into(),
        })?;
        if prints_all && unit.file.schema().fields().len() != self.schema.fields().len() {
            return Err(
                format!("{path}: it has columns that the first file lacks, so choose some with --select").into()
            );
        }
        for (own, first) in scan.schema().fields().iter().zip(self.schema.fields()) {
            if !are_alike(own.data_type(), first.data_type()) {
                let (name, own, first) = (own.name(), own.data_type(), first.data_type());
                return Err(format!("{path}: the column {name:?} is {own}, but {first} in the first file").into());
            }
        }
        Ok(scan)
    }

    /// A batch of any file, with the table's schema.
    pub fn conform(&self, batch: RecordBatch) -> Result<RecordBatch> {
        let strict = arrow_cast::CastOptions { safe: false, ..Default::default() };
        let columns = batch.columns().iter().zip(self.schema.fields());
        let columns = columns.map(|(column, field)| arrow_cast::cast_with_options(column, field.data_type(), &strict));
        let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
        Ok(RecordBatch::try_new_with_options(self.schema.clone(), columns.collect::<Result<_, _>>()?, &options)?)
    }
}

/// Whether two types differ only in ways that writers choose, such as the name of a list's elements.
fn are_alike(own: &DataType, first: &DataType) -> bool {
    use DataType::*;
    match (own, first) {
        (Null, _) => true,
        (Dictionary(_, own), first) => are_alike(own, first),
        (own, Dictionary(_, first)) => are_alike(own, first),
        (Utf8 | LargeUtf8 | Utf8View, Utf8 | LargeUtf8 | Utf8View) => true,
        (Binary | LargeBinary | BinaryView, Binary | LargeBinary | BinaryView) => true,
        (List(own) | LargeList(own), List(first) | LargeList(first)) => are_alike(own.data_type(), first.data_type()),
        (Struct(own), Struct(first)) => {
            let mut pairs = own.iter().zip(first);
            own.len() == first.len()
                && pairs.all(|(own, first)| own.name() == first.name() && are_alike(own.data_type(), first.data_type()))
        }
        _ => own == first,
    }
}

fn open(listed: &Listed) -> Result<ParquetFile> {
    let options = OpenOptions::new().int96_as_microseconds(true);
    Ok(listed
        .partition
        .iter()
        .fold(options, |options, (key, value)| options.constant(key, value.clone()))
        .open(&listed.path)?)
}

fn units_of<'d>(listed: &'d Listed, file: &ParquetFile) -> Vec<Unit<'d>> {
    let groups = file.metadata().row_groups();
    let mut units = Vec::new();
    let (mut start, mut rows) = (0, 0);
    for (end, group) in (1..).zip(groups) {
        rows += group.num_rows();
        if rows >= UNIT_ROWS || end == groups.len() {
            let size = listed.size / groups.len() as u64 * (end - start) as u64;
            units.push(Unit { listed, file: file.clone(), groups: start..end, size });
            (start, rows) = (end, 0);
        }
    }
    units
}
