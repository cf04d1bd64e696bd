//! arrow-rs's arrays and record batches, read in place.

use super::column::Column;
use super::error::{Error, enter};
use super::evaluator::Evaluator;
use super::expr::{Expr, Op};
use super::extension::{BYTE_IS_TRUE, Extension, Reading, Stored};
use super::filter::Filter;
use super::mask::{Bitmap, Mask};
use super::storage::Layout;
use super::types::{Resolution, Unit, data_type};
use crate::call::{self, Call, fail};
use crate::column::Type;
use crate::filter::UsedColumn;
use arrow_array::cast::AsArray;
use arrow_array::types::{
    BinaryType, ByteArrayType, ByteViewType, Int16Type, Int32Type, Int64Type, LargeBinaryType, LargeUtf8Type,
    RunEndIndexType, Utf8Type,
};
use arrow_array::{Array, BooleanArray, GenericByteViewArray, RecordBatch, RunArray, downcast_primitive_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_schema::{DataType, Field, Schema, TimeUnit};

impl<'a> Column<'a> {
    /// Borrows an array of any type that isn't nested, dictionaries and run ends included. Dates, times and decimals
    /// get their unit. `Float16`, `Decimal256` and intervals are [unsupported](super::ErrorKind::Unsupported).
    ///
    /// Only its field knows whether an array has an extension type, or is an ordered dictionary. So this refuses `Int8`
    /// and `FixedSizeBinary(16)`, which may hold booleans or 128-bit integers, and `<` and `BETWEEN` refuse the
    /// dictionaries that it gives. Use [`Column::from_arrow_field`] for those.
    pub fn from_arrow(array: &'a dyn Array) -> Result<Self, Error> {
        enter(|cx| {
            if let stored @ (DataType::Int8 | DataType::FixedSizeBinary(16)) = values_of(array.data_type()).0 {
                fail!(cx, Unsupported, "{stored} may be the storage of an extension type: use from_arrow_field");
            }
            import(cx, None, array)
        })
    }

    /// The same, by the meaning of the field's extension type. One whose order isn't known is refused.
    pub fn from_arrow_field(field: &Field, array: &'a dyn Array) -> Result<Self, Error> {
        enter(|cx| import(cx, Some(field), array))
    }
}

impl Expr {
    /// The column of this name in the record batches of `schema`, with its type and unit. `run_arrow` finds it
    /// by that name in each batch.
    pub fn arrow_column(schema: &Schema, name: &str) -> Result<Self, Error> {
        enter(|cx| {
            let Some((index, field)) = schema.column_with_name(name) else {
                fail!(cx, Argument, "the schema has no column {name:?}")
            };
            let Meaning { ty, unit, .. } = meaning(cx, Some(field), field.data_type())
                .map_err(|failed| cx.within(failed, format_args!("column {name:?}")))?;
            Ok(Self::new(Op::Column(index, data_type(ty, unit), Some(name.into())), []))
        })
    }
}

impl Filter {
    /// As [`Filter::run`], on a record batch. The result has nulls only if the filter is
    /// [three-valued](Filter::three_valued).
    pub fn run_arrow(&self, batch: &RecordBatch, selection: Option<Bitmap>) -> Result<BooleanArray, Error> {
        let found = find_columns(self, self.compiled.columns(), batch)?;
        Ok(self.run(&import_all(&found, batch.num_rows())?, batch.num_rows(), selection)?.into())
    }
}

impl Evaluator {
    /// As [`Filter::run_arrow`]. While batches share the memory of a dictionary, each entry is tested once. To know
    /// that they do, the evaluator keeps each column's last dictionary alive.
    pub fn run_arrow(&mut self, batch: &RecordBatch, selection: Option<Bitmap>) -> Result<BooleanArray, Error> {
        let found = find_columns(&self.filter, &enter(|cx| self.core.used_columns(cx))?, batch)?;
        let mut columns = import_all(&found, batch.num_rows())?;
        for Found { used, array, .. } in found.iter().filter(|found| found.used.needs_values()) {
            if let Some(array) = array.as_any_dictionary_opt() {
                columns[used.index].dictionary_id = self.arrow_dictionaries.id(used.index, array.values());
            }
        }
        Ok(self.run(&columns, batch.num_rows(), selection)?.into())
    }
}

impl<'a> From<&'a BooleanBuffer> for Bitmap<'a> {
    fn from(bits: &'a BooleanBuffer) -> Self {
        Bitmap::new(bits.values()).slice(bits.offset(), bits.len())
    }
}

impl From<Mask> for BooleanArray {
    /// Copies nothing.
    fn from(mask: Mask) -> Self {
        let rows = mask.rows();
        let bits = |words| BooleanBuffer::new(Buffer::from_vec::<u64>(words), 0, rows);
        BooleanArray::new(bits(mask.values), mask.validity.map(|words| NullBuffer::new(bits(words))))
    }
}

/// A column of a batch that a filter uses.
struct Found<'a> {
    used: UsedColumn,
    field: &'a Field,
    array: &'a dyn Array,
    /// Its nulls, if the filter needs no more than those.
    nulls: Option<NullBuffer>,
}

/// By name where the filter has one, and otherwise by position.
fn find_columns<'a>(filter: &Filter, used: &[UsedColumn], batch: &'a RecordBatch) -> Result<Vec<Found<'a>>, Error> {
    let schema = batch.schema_ref();
    let position = |cx: &Call, index: usize| {
        let name = filter.names.binary_search_by_key(&index, |named| named.0).ok().map(|at| &*filter.names[at].1);
        match (name, schema.fields().get(index)) {
            (_, Some(field)) if name.is_none_or(|name| name == field.name()) => Ok(index),
            (None, _) => {
                fail!(
                    cx,
                    Argument,
                    "the filter reads column {index}, but the batch has {} columns",
                    batch.num_columns()
                )
            }
            (Some(name), _) => match schema.column_with_name(name) {
                Some((position, _)) => Ok(position),
                None => fail!(cx, Argument, "the batch has no column {name:?}"),
            },
        }
    };
    enter(|cx| {
        let mut found = Vec::new();
        for &used in used {
            let position = position(cx, used.index)?;
            let array = batch.column(position);
            let nulls = if used.needs_values() { None } else { array.logical_nulls() };
            cx.push(&mut found, Found { used, field: schema.field(position), array, nulls })?;
        }
        Ok(found)
    })
}

/// The columns up to the last that the filter uses. Those that it doesn't use may be of any type, and stand as nulls.
fn import_all<'a>(found: &'a [Found], rows: usize) -> Result<Vec<Column<'a>>, Error> {
    enter(|cx| {
        let mut columns = Vec::new();
        for Found { used, field, array, nulls } in found {
            let column = match used.needs_values() {
                true => import(cx, Some(field), *array)
                    .map_err(|failed| cx.within(failed, format_args!("column {:?}", field.name())))?,
                false => with_nulls(Column::fixed_width(&[], 0, rows), nulls.as_ref()),
            };
            columns.resize(used.index, Column::nulls(rows));
            columns.push(column);
        }
        Ok(columns)
    })
}

/// What the values of an Arrow type are.
struct Meaning {
    ty: Type,
    unit: Option<Unit>,
    reading: Reading,
}

/// The type of a dictionary's entries, or the type and the field of the values of runs.
fn values_of(data_type: &DataType) -> (&DataType, Option<&Field>) {
    match data_type {
        DataType::Dictionary(_, values) => (values, None),
        DataType::RunEndEncoded(_, values) => (values.data_type(), Some(values)),
        plain => (plain, None),
    }
}

/// `data_type` is that of an array of `field`.
fn meaning(cx: &Call, field: Option<&Field>, data_type: &DataType) -> call::Result<Meaning> {
    let (values, values_field) = values_of(data_type);
    let Some((ty, unit)) = stored_type(values) else {
        fail!(cx, Unsupported, "the Arrow type {data_type} is not supported")
    };
    let fixed_width = if let DataType::FixedSizeBinary(width) = values { Some(*width as usize) } else { None };
    let stored = Stored { ty, fixed_width, is_entries: values != data_type };

    let mut reading = Reading::AsStored;
    for field in field.into_iter().chain(values_field) {
        if let Some(name) = field.extension_type_name() {
            let metadata = field.extension_type_metadata().unwrap_or_default();
            reading = Extension { name: name.as_bytes(), metadata: metadata.as_bytes() }.reading(cx, stored)?;
        }
    }
    let ty = match reading {
        Reading::AsStored => ty,
        Reading::Bool8 => Type::Bool,
        Reading::Integer(ty) => ty,
    };
    Ok(Meaning { ty, unit: unit.or(ty.is_integer().then_some(Unit::Decimal(0))), reading })
}

fn stored_type(data_type: &DataType) -> Option<(Type, Option<Unit>)> {
    let resolution = |unit: &TimeUnit| match unit {
        TimeUnit::Second => Resolution::Seconds,
        TimeUnit::Millisecond => Resolution::Milliseconds,
        TimeUnit::Microsecond => Resolution::Microseconds,
        TimeUnit::Nanosecond => Resolution::Nanoseconds,
    };
    let decimal = |scale: &i8| Some(Unit::Decimal((*scale).into()));
    Some(match data_type {
        DataType::Null => (Type::Null, None),
        DataType::Boolean => (Type::Bool, None),
        DataType::Int8 => (Type::I8, None),
        DataType::Int16 => (Type::I16, None),
        DataType::Int32 => (Type::I32, None),
        DataType::Int64 => (Type::I64, None),
        DataType::UInt8 => (Type::U8, None),
        DataType::UInt16 => (Type::U16, None),
        DataType::UInt32 => (Type::U32, None),
        DataType::UInt64 => (Type::U64, None),
        DataType::Float32 => (Type::F32, None),
        DataType::Float64 => (Type::F64, None),
        DataType::Decimal32(_, scale) => (Type::I32, decimal(scale)),
        DataType::Decimal64(_, scale) => (Type::I64, decimal(scale)),
        DataType::Decimal128(_, scale) => (Type::I128, decimal(scale)),
        DataType::Date32 => (Type::I32, Some(Unit::Date)),
        DataType::Date64 => (Type::I64, Some(Unit::DateMilliseconds)),
        DataType::Time32(unit) => (Type::I32, Some(Unit::Time(resolution(unit)))),
        DataType::Time64(unit) => (Type::I64, Some(Unit::Time(resolution(unit)))),
        DataType::Timestamp(unit, Some(zone)) if !zone.is_empty() => {
            (Type::I64, Some(Unit::ZonedTimestamp(resolution(unit))))
        }
        DataType::Timestamp(unit, _) => (Type::I64, Some(Unit::Timestamp(resolution(unit)))),
        DataType::Duration(unit) => (Type::I64, Some(Unit::Duration(resolution(unit)))),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView | DataType::FixedSizeBinary(_) => {
            (Type::Bytes, None)
        }
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => (Type::Bytes, None),
        _ => return None,
    })
}

fn import<'a>(cx: &Call, field: Option<&Field>, array: &'a dyn Array) -> call::Result<Column<'a>> {
    let meaning = meaning(cx, field, array.data_type())?;
    let mut column = if let Some(dictionary) = array.as_any_dictionary_opt() {
        let mut coded = import(cx, None, dictionary.keys())?.with_dictionary(plain(dictionary.values(), &meaning));
        coded.has_ranks = field.is_none_or(|field| field.dict_is_ordered() == Some(true));
        coded
    } else if let Some(runs) = array.as_run_opt::<Int16Type>() {
        run_ends(runs, &meaning)
    } else if let Some(runs) = array.as_run_opt::<Int32Type>() {
        run_ends(runs, &meaning)
    } else if let Some(runs) = array.as_run_opt::<Int64Type>() {
        run_ends(runs, &meaning)
    } else {
        plain(array, &meaning)
    };
    column.unit = meaning.unit;
    Ok(column)
}

fn run_ends<'a, R: RunEndIndexType<Native: super::Number>>(runs: &'a RunArray<R>, meaning: &Meaning) -> Column<'a> {
    let ends = runs.run_ends();
    let whole = Column::run_ends(ends.values(), plain(runs.values(), meaning), ends.offset() + ends.len());
    whole.slice(ends.offset(), ends.len())
}

/// An array whose type [`stored_type`] knows.
fn plain<'a>(array: &'a dyn Array, meaning: &Meaning) -> Column<'a> {
    let rows = array.len();
    let numbers = |ty, bytes| Column::new(ty, rows, Layout::Numbers(bytes));
    let column = match (array.data_type(), meaning.reading) {
        (DataType::Null, _) => return Column::nulls(rows),
        (_, Reading::Bool8) => {
            numbers(Type::U8, primitive_bytes(array)).with_dictionary(Column::bools(Bitmap::new(&BYTE_IS_TRUE)))
        }
        (_, Reading::Integer(ty)) => numbers(ty, array.as_fixed_size_binary().value_data()),
        (DataType::Boolean, _) => Column::bools(array.as_boolean().values().into()),
        (DataType::Binary, _) => offsets32::<BinaryType>(array),
        (DataType::Utf8, _) => offsets32::<Utf8Type>(array),
        (DataType::LargeBinary, _) => offsets64::<LargeBinaryType>(array),
        (DataType::LargeUtf8, _) => offsets64::<LargeUtf8Type>(array),
        (DataType::BinaryView, _) => views(array.as_binary_view()),
        (DataType::Utf8View, _) => views(array.as_string_view()),
        (DataType::FixedSizeBinary(width), _) => {
            Column::fixed_width(array.as_fixed_size_binary().value_data(), *width as usize, rows)
        }
        _ => numbers(meaning.ty, primitive_bytes(array)),
    };
    with_nulls(column, array.nulls())
}

fn primitive_bytes(array: &dyn Array) -> &[u8] {
    downcast_primitive_array! {
        array => array.values().inner().as_slice(),
        other => unreachable!("{other} is not primitive"),
    }
}

fn offsets32<T: ByteArrayType<Offset = i32>>(array: &dyn Array) -> Column<'_> {
    let strings = array.as_bytes::<T>();
    Column::offsets32(strings.value_offsets(), strings.value_data())
}

fn offsets64<T: ByteArrayType<Offset = i64>>(array: &dyn Array) -> Column<'_> {
    let strings = array.as_bytes::<T>();
    Column::offsets64(strings.value_offsets(), strings.value_data())
}

fn views<T: ByteViewType>(strings: &GenericByteViewArray<T>) -> Column<'_> {
    Column::views(strings.views(), strings.data_buffers())
}

fn with_nulls<'a>(mut column: Column<'a>, nulls: Option<&'a NullBuffer>) -> Column<'a> {
    column.own.validity = nulls.filter(|nulls| nulls.null_count() != 0).map(|nulls| nulls.inner().into());
    column
}
