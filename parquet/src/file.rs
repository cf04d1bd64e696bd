//! An open file: its footer and its schema.

use crate::error::{Error, ErrorKind, Result, catching, fail};
use crate::footer::{self, Footer};
use crate::io::Io;
use crate::leaf::Leaf;
use crate::schema::{self, Input, Origin};
use crate::source::{ByteSource, LocalFile};
use crate::writer::{Calendar, Writer};
use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, Fields, Schema, SchemaRef, TimeUnit};
use bitsieve::api::Expr;
use parquet::arrow::parquet_to_arrow_schema;
use parquet::basic::Type as Physical;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::SchemaDescPtr;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

/// How to read a file's types.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    int96_as_microseconds: bool,
    as_stored: bool,
    constants: Vec<(String, ArrayRef)>,
}

impl OpenOptions {
    /// The options of [`ParquetFile::open`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Returns INT96 timestamps in microseconds, as Spark and DuckDB do. Nanoseconds hold only the years 1677 to 2262,
    /// and a page with any other is an error. A filter always sees microseconds.
    pub fn int96_as_microseconds(self, int96_as_microseconds: bool) -> Self {
        Self { int96_as_microseconds, ..self }
    }

    /// Ignores logical types, `ARROW:schema` and calendars, for an engine that has its own rules for them. Values then
    /// have their physical type, and a `BYTE_ARRAY` is a `BinaryView`. INT96 is in microseconds, and a
    /// `FIXED_LEN_BYTE_ARRAY` decimal of up to 16 bytes is still a decimal.
    pub fn as_stored(self, as_stored: bool) -> Self {
        Self { as_stored, ..self }
    }

    /// Adds a column that has one value in every row, as a folder named `year=2024` does. `value` has one row. It
    /// hides a stored column of the same name. A filter can compare 32- and 64-bit integers, dates and text.
    pub fn constant(mut self, name: impl Into<String>, value: ArrayRef) -> Self {
        self.constants.push((name.into(), value));
        self
    }

    /// Opens a local file, and reads its footer.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<ParquetFile> {
        let name = path.as_ref().display();
        let file = LocalFile::open(path.as_ref()).map_err(|cause| Error::new(ErrorKind::Io, cause).within(&name))?;
        self.open_source(name.to_string(), file)
    }

    /// Reads the footer of any source of bytes. Errors call it `name`.
    pub fn open_source(&self, name: impl Into<String>, source: impl ByteSource + 'static) -> Result<ParquetFile> {
        let name = name.into();
        let contents = catching(|| Contents::read(name.clone(), Arc::new(source), self));
        contents.map(|contents| ParquetFile(Arc::new(contents))).map_err(|error| error.within(name))
    }
}

/// A Parquet file whose footer has been read. Clones share it, and any number of threads may scan it at once.
#[derive(Clone)]
pub struct ParquetFile(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    pub name: String,
    pub source: Arc<dyn ByteSource>,
    pub metadata: ParquetMetaData,
    pub has_encrypted_columns: bool,
    pub writer: Writer,
    /// The Parquet schema as it is read, and its fields in Arrow.
    pub descriptor: SchemaDescPtr,
    pub stored_fields: Fields,
    /// Those fields and the constants, with the input of each.
    pub schema: SchemaRef,
    pub top_level: Vec<usize>,
    pub leaves: Vec<Arc<Leaf>>,
    pub inputs: Vec<Option<Input>>,
}

impl ParquetFile {
    /// Opens a local file, and reads its footer. [`OpenOptions`] has other ways.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(path)
    }

    /// Reads the footer of any source of bytes. Errors call it `name`.
    pub fn open_source(name: impl Into<String>, source: impl ByteSource + 'static) -> Result<Self> {
        OpenOptions::new().open_source(name, source)
    }

    /// Its columns, with the types that the `parquet` crate gives them, but that text is `Utf8View`.
    pub fn schema(&self) -> &SchemaRef {
        &self.0.schema
    }

    /// Its footer.
    pub fn metadata(&self) -> &ParquetMetaData {
        &self.0.metadata
    }

    /// A column for a filter of this file, with its type and unit. `path` is its exact name, and then those of fields
    /// within structs. Integers of under 32 bits are `I32`. Of a struct, a list or a map, only the nulls can be tested.
    pub fn column(&self, path: &[&str]) -> Result<Expr> {
        let Some((index, input)) = self.0.named_inputs().find(|(_, input)| input.path == path) else {
            fail!(Argument, "{}: there is no column {:?}", self.0.name, path.join("."))
        };
        Ok(match input.core_type() {
            (ty, Some(unit)) => Expr::unit_column(index, ty, unit),
            (ty, None) => Expr::column(index, ty),
        })
    }
}

impl fmt::Debug for ParquetFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("ParquetFile").field(&self.0.name).finish()
    }
}

impl Contents {
    fn read(name: String, source: Arc<dyn ByteSource>, options: &OpenOptions) -> Result<Self> {
        let Footer { metadata, has_encrypted_columns } = footer::read(&Io::new(source.clone(), 0))?;
        let file = metadata.file_metadata();
        let mut writer = Writer::of(file);
        let mut descriptor = file.schema_descr_ptr();
        if options.as_stored {
            descriptor = Arc::new(schema::as_stored(&descriptor)?);
            writer = Writer { calendar: Calendar::Gregorian, int96_calendar: Calendar::Gregorian, ..writer };
        }
        let arrow = parquet_to_arrow_schema(&descriptor, file.key_value_metadata().filter(|_| !options.as_stored))?;

        let mut leaves = Vec::new();
        let mut leaf_type = |data_type: &DataType| {
            let column = descriptor.column(leaves.len());
            let data_type = options.leaf_type(column.physical_type(), data_type);
            let is_nanoseconds = matches!(data_type, DataType::Timestamp(TimeUnit::Nanosecond, _));
            leaves.push(Arc::new(Leaf::new(leaves.len(), column, &writer, is_nanoseconds)));
            data_type
        };
        let stored_fields: Fields =
            arrow.fields().iter().map(|field| schema::map_leaves(field, &mut leaf_type)).collect();
        if leaves.len() != descriptor.num_columns() {
            fail!(Unsupported, "only {} of its {} columns have an Arrow type", leaves.len(), descriptor.num_columns());
        }
        let (mut inputs, stored_inputs) = schema::inputs(descriptor.root_schema(), &stored_fields, &leaves)?;

        let is_hidden = |field: &Field| options.constants.iter().any(|(name, _)| name == field.name());
        let (mut fields, mut top_level): (Vec<_>, Vec<_>) =
            stored_fields.iter().cloned().zip(stored_inputs).filter(|(field, _)| !is_hidden(field)).unzip();
        for input in inputs.iter_mut().flatten() {
            if options.constants.iter().any(|(name, _)| *name == input.path[0]) {
                input.path.clear();
            }
        }
        for (name, value) in &options.constants {
            if value.len() != 1 {
                fail!(Argument, "the constant {name:?} has {} rows, and should have one", value.len());
            }
            let data_type = value.data_type().clone();
            fields.push(Arc::new(Field::new(name, data_type.clone(), true)));
            top_level.push(inputs.len());
            inputs.push(Some(Input { path: vec![name.clone()], data_type, origin: Origin::Constant(value.clone()) }));
        }
        let schema = Arc::new(Schema::new_with_metadata(fields, arrow.metadata().clone()));
        Ok(Self {
            name,
            source,
            metadata,
            has_encrypted_columns,
            writer,
            descriptor,
            stored_fields,
            schema,
            top_level,
            leaves,
            inputs,
        })
    }

    /// The inputs that no constant hides, with their indexes.
    pub fn named_inputs(&self) -> impl Iterator<Item = (usize, &Input)> {
        let inputs = self.inputs.iter().enumerate().filter_map(|(index, input)| Some((index, input.as_ref()?)));
        inputs.filter(|(_, input)| !input.path.is_empty())
    }

    pub fn input(&self, index: usize) -> Result<&Input> {
        match self.inputs.get(index) {
            Some(Some(input)) => Ok(input),
            Some(None) => {
                fail!(Unsupported, "{} is within a list or a map, and can't be tested", self.leaves[index].name())
            }
            None => fail!(Argument, "the filter reads column {index}, but the file has {}", self.leaves.len()),
        }
    }

    pub fn group_rows(&self, group: usize) -> usize {
        self.metadata.row_group(group).num_rows() as usize
    }
}

impl OpenOptions {
    /// The type in which a leaf is returned, given the one that the `parquet` crate chose.
    fn leaf_type(&self, physical: Physical, data_type: &DataType) -> DataType {
        match data_type {
            DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
            DataType::Binary if self.as_stored => DataType::BinaryView,
            DataType::Timestamp(_, zone)
                if physical == Physical::INT96 && (self.int96_as_microseconds || self.as_stored) =>
            {
                DataType::Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            other => other.clone(),
        }
    }
}
