//! Laying Arrow arrays out as Spark's vectors are, so that each buffer reaches Spark in one copy.

use std::slice::Iter;

use arrow_buffer::{ArrowNativeType, Buffer};
use bitsieve_parquet::arrow_array::cast::AsArray;
use bitsieve_parquet::arrow_array::types::{
    Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type, TimestampMicrosecondType,
};
use bitsieve_parquet::arrow_array::{Array, BinaryViewArray, RecordBatch};
use bitsieve_parquet::arrow_schema::DataType;

use crate::Result;

/// A string of up to this many bytes lies within its view, after its length.
const INLINE_BYTES: usize = 12;

/// How Spark holds a type. The order is that of the codes of `Form` in Scala.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Byte,
    Short,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    /// The unscaled value as big-endian bytes.
    WideDecimal,
}

/// What to make of one leaf.
#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    form: Form,
    /// To a decimal's scale, or to microseconds. The footer has shown that the products fit.
    factor: i64,
}

impl Conversion {
    pub fn from_words(&[code, factor]: &[i64; 2]) -> Result<Self> {
        use Form::*;
        let forms = [Byte, Short, Int, Long, Float, Double, Bytes, WideDecimal];
        Ok(Self { form: *forms.get(code as usize).ok_or("there is no such form")?, factor })
    }
}

/// One of Spark's vectors, without its nulls and its children.
#[derive(Default)]
struct Vector {
    /// Each row's start and length, in `values` for strings, and in the child for arrays and maps.
    spans: Option<(Buffer, Buffer)>,
    values: Buffer,
}

/// One batch: the buffers, and the words that say where they are.
#[derive(Default)]
pub struct Vectors {
    words: Vec<i64>,
    buffers: Vec<Buffer>,
}

impl Vectors {
    pub fn clear(&mut self) {
        self.words.clear();
        self.buffers.clear();
    }

    /// The number of rows, and then the words of each vector, parents before their children.
    pub fn describe(&mut self, batch: &RecordBatch, conversions: &[Conversion]) -> Result<&[i64]> {
        self.words.push(batch.num_rows() as i64);
        let mut conversions = conversions.iter();
        batch.columns().iter().try_for_each(|column| self.add(column, &mut conversions))?;
        if conversions.len() != 0 {
            return Err("the scan gave fewer leaves than were asked for".into());
        }
        Ok(&self.words)
    }

    fn add(&mut self, array: &dyn Array, conversions: &mut Iter<Conversion>) -> Result<()> {
        match array.data_type() {
            DataType::Struct(_) => {
                self.push(array, Vector::default());
                array.as_struct().columns().iter().try_for_each(|field| self.add(field, conversions))
            }
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                self.push(array, spans_of(list.value_offsets()));
                self.add(list.values(), conversions)
            }
            DataType::Map(..) => {
                let map = array.as_map();
                self.push(array, spans_of(map.value_offsets()));
                self.add(map.keys(), conversions)?;
                self.add(map.values(), conversions)
            }
            _ => {
                let conversion = conversions.next().ok_or("the scan gave more leaves than were asked for")?;
                self.push(array, convert(array, *conversion)?);
                Ok(())
            }
        }
    }

    /// Adds seven words: the rows; the address and the number of the null rows' indices; the addresses of the starts
    /// and the lengths, or 0; and the address and the size of the values.
    fn push(&mut self, array: &dyn Array, vector: Vector) {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        let null_rows = nulls.map_or(Vec::new(), |nulls| (!nulls.inner()).set_indices_u32().collect());
        let null_count = null_rows.len() as i64;
        let null_rows = self.hold(Buffer::from_vec(null_rows));
        let (starts, lengths) =
            vector.spans.map_or((0, 0), |(starts, lengths)| (self.hold(starts), self.hold(lengths)));
        let size = vector.values.len() as i64;
        let values = self.hold(vector.values);
        self.words.extend([array.len() as i64, null_rows, null_count, starts, lengths, values, size]);
    }

    fn hold(&mut self, buffer: Buffer) -> i64 {
        let address = buffer.as_ptr() as i64;
        self.buffers.push(buffer);
        address
    }
}

fn collected<T: ArrowNativeType>(values: impl Iterator<Item = T>) -> Buffer {
    Buffer::from_vec(values.collect())
}

fn spans_of(offsets: &[i32]) -> Vector {
    let starts = collected(offsets.windows(2).map(|pair| pair[0]));
    let lengths = collected(offsets.windows(2).map(|pair| pair[1] - pair[0]));
    Vector { spans: Some((starts, lengths)), values: Buffer::default() }
}

fn flat(values: Buffer) -> Vector {
    Vector { spans: None, values }
}

fn convert(array: &dyn Array, conversion: Conversion) -> Result<Vector> {
    let is_as_stored = conversion.factor == 1;
    Ok(match (array.data_type(), conversion.form) {
        (DataType::Int32, Form::Int) if is_as_stored => {
            flat(array.as_primitive::<Int32Type>().values().inner().clone())
        }
        (DataType::Int64, Form::Long) if is_as_stored => {
            flat(array.as_primitive::<Int64Type>().values().inner().clone())
        }
        (DataType::Int32, _) => integers(array.as_primitive::<Int32Type>().values(), conversion)?,
        (DataType::Int64, _) => integers(array.as_primitive::<Int64Type>().values(), conversion)?,
        (DataType::Decimal128(..), _) => integers(array.as_primitive::<Decimal128Type>().values(), conversion)?,
        (DataType::Timestamp(..), Form::Long) => {
            flat(array.as_primitive::<TimestampMicrosecondType>().values().inner().clone())
        }
        (DataType::Boolean, Form::Byte) => flat(collected(array.as_boolean().values().iter().map(u8::from))),
        (DataType::Float32, Form::Float) => flat(array.as_primitive::<Float32Type>().values().inner().clone()),
        (DataType::Float32, Form::Double) => {
            flat(collected(array.as_primitive::<Float32Type>().values().iter().map(|value| f64::from(*value))))
        }
        (DataType::Float64, Form::Double) => flat(array.as_primitive::<Float64Type>().values().inner().clone()),
        (DataType::BinaryView, Form::Bytes) => strings(array.as_binary_view())?,
        (stored, form) => return Err(format!("there is no conversion from {stored} to {form:?}").into()),
    })
}

/// The arithmetic wraps, since a null row may hold anything.
fn integers<T: Copy + Into<i128>>(stored: &[T], Conversion { form, factor }: Conversion) -> Result<Vector> {
    let values = stored.iter().map(|value| (*value).into().wrapping_mul(factor.into()));
    Ok(match form {
        Form::Byte => flat(collected(values.map(|value| value as i8))),
        Form::Short => flat(collected(values.map(|value| value as i16))),
        Form::Int => flat(collected(values.map(|value| value as i32))),
        Form::Long => flat(collected(values.map(|value| value as i64))),
        Form::Double => flat(collected(values.map(|value| f64::from(value as i32)))),
        Form::WideDecimal => {
            let width = size_of::<i128>() as i32;
            let size = i32::try_from(stored.len() * size_of::<i128>())?;
            let offsets: Vec<i32> = (0..=size).step_by(width as usize).collect();
            Vector { values: collected(values.map(i128::to_be)), ..spans_of(&offsets) }
        }
        Form::Float | Form::Bytes => return Err(format!("there is no conversion from integers to {form:?}").into()),
    })
}

/// Puts the strings end to end.
fn strings(array: &BinaryViewArray) -> Result<Vector> {
    let mut lengths: Vec<u32> = array.views().iter().map(|view| *view as u32).collect();
    if let Some(nulls) = array.nulls() {
        (!nulls.inner()).set_indices().for_each(|row| lengths[row] = 0);
    }
    let size: u64 = lengths.iter().map(|length| u64::from(*length)).sum();
    let size = i32::try_from(size).map_err(|_| "a batch's strings take over 2 GiB")? as usize;

    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size + INLINE_BYTES)?;
    let mut starts = vec![0u32; lengths.len()];
    for (row, (view, &length)) in array.views().iter().zip(&lengths).enumerate() {
        let start = bytes.len();
        starts[row] = start as u32;
        if length as usize <= INLINE_BYTES {
            // A copy of one size needs no call, and the excess is cut off again.
            bytes.extend_from_slice(&view.to_le_bytes()[size_of::<u32>()..]);
            bytes.truncate(start + length as usize);
        } else {
            bytes.extend_from_slice(array.value(row));
        }
    }
    Ok(Vector { spans: Some((Buffer::from_vec(starts), Buffer::from_vec(lengths))), values: Buffer::from_vec(bytes) })
}
