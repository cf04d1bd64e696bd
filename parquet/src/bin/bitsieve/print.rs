//! What the command prints: rows in each format, a schema, and an explanation.

use crate::Result;
use crate::table::{self, Table};
use arrow_array::{RecordBatch, RecordBatchOptions};
use arrow_ipc::writer::StreamWriter;
use arrow_json::writer::{LineDelimited, WriterBuilder};
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef};
use bitsieve_parquet::Metrics;
use std::io::{self, IsTerminal, Write};
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Table,
    Json,
    Arrow,
    Count,
}

/// Each batch is formatted in memory and then written, so that a closed pipe shows as itself.
pub enum Printer {
    Table(Table),
    Json,
    Arrow(Box<StreamWriter<Vec<u8>>>),
    Count(u64),
}

impl Printer {
    pub fn new(format: Format, schema: &SchemaRef) -> Result<Self> {
        Ok(match format {
            Format::Table => Self::Table(Table::new(schema)),
            Format::Json => Self::Json,
            Format::Arrow if io::stdout().is_terminal() => {
                return Err("an Arrow stream is binary: send it to a file or a pipe".into());
            }
            Format::Arrow => Self::Arrow(Box::new(StreamWriter::try_new(Vec::new(), schema)?)),
            Format::Count => Self::Count(0),
        })
    }

    pub fn print(&mut self, batch: &RecordBatch) -> Result {
        match self {
            Self::Table(table) => write(table.add(&printable(batch)?)?.as_bytes()),
            Self::Json => {
                let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, LineDelimited>(Vec::new());
                writer.write(&printable(batch)?)?;
                write(&writer.into_inner())
            }
            Self::Arrow(writer) => {
                writer.write(batch)?;
                write(writer.get_ref())?;
                writer.get_mut().clear();
                Ok(())
            }
            Self::Count(rows) => {
                *rows += batch.num_rows() as u64;
                Ok(())
            }
        }
    }

    pub fn finish(self) -> Result {
        match self {
            Self::Table(mut table) => write(table.flush().as_bytes()),
            Self::Json => Ok(()),
            Self::Arrow(writer) => write(&writer.into_inner()?),
            Self::Count(rows) => write(format!("{rows}\n").as_bytes()),
        }
    }
}

fn write(bytes: &[u8]) -> Result {
    let mut out = io::stdout().lock();
    Ok(out.write_all(bytes).and_then(|()| out.flush())?)
}

/// The same rows, with instants in UTC, as a clause has them, and with text for the keys of maps, as JSON needs.
fn printable(batch: &RecordBatch) -> Result<RecordBatch> {
    let fields: Vec<_> = batch.schema().fields().iter().map(|field| printable_field(field)).collect();
    let columns =
        batch.columns().iter().zip(&fields).map(|(column, field)| arrow_cast::cast(column, field.data_type()));
    let columns = columns.collect::<Result<_, _>>()?;
    let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
    Ok(RecordBatch::try_new_with_options(Arc::new(Schema::new(fields)), columns, &options)?)
}

fn printable_field(field: &Field) -> FieldRef {
    Arc::new(field.clone().with_data_type(printable_type(field.data_type())))
}

fn printable_type(data_type: &DataType) -> DataType {
    use DataType::*;
    match data_type {
        Timestamp(unit, Some(_)) => Timestamp(*unit, Some("+00:00".into())),
        Dictionary(_, values) => printable_type(values),
        Struct(fields) => Struct(fields.iter().map(|field| printable_field(field)).collect()),
        List(item) => List(printable_field(item)),
        LargeList(item) => LargeList(printable_field(item)),
        FixedSizeList(item, size) => FixedSizeList(printable_field(item), *size),
        Map(entries, is_sorted) => {
            let Struct(pair) = entries.data_type() else { return data_type.clone() };
            let pair = vec![Arc::new((*pair[0]).clone().with_data_type(Utf8)), printable_field(&pair[1])];
            Map(Arc::new((**entries).clone().with_data_type(Struct(pair.into()))), *is_sorted)
        }
        other => other.clone(),
    }
}

pub fn schema(schema: &Schema) -> Result {
    let mut table = Table::with_names(["column", "type", "nullable"]);
    for field in schema.fields() {
        table.add_row([field.name().clone(), field.data_type().to_string(), field.is_nullable().to_string()]);
    }
    write(table.flush().as_bytes())
}

pub fn explanation(plan: Option<&str>, metrics: &Metrics) -> Result {
    let mut out = io::stderr().lock();
    for line in plan.into_iter().flat_map(str::lines) {
        writeln!(out, "{}", table::escaped(line))?;
    }
    let groups_read = metrics.row_groups - metrics.row_groups_passed_over;
    writeln!(out, "row groups: {groups_read} read, {} passed over", metrics.row_groups_passed_over)?;
    writeln!(out, "pages that were met: {} read, {} passed over", metrics.pages_read, metrics.pages_passed_over)?;
    writeln!(out, "bytes: {} read, {} passed over", metrics.bytes_read, metrics.bytes_passed_over)?;
    Ok(writeln!(out, "rows: {} of {} passed", metrics.rows_passed, metrics.rows)?)
}
