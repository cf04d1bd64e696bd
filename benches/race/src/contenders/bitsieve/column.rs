//! bitsieve's descriptors for arrow-rs arrays, and for the layouts of Spark and DuckDB.

use std::any::Any;
use std::ffi::c_void;
use std::ptr;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::BooleanBuffer;
use arrow_schema::{DataType, TimeUnit};

use super::abi::{self, Descriptor, Mask};
use crate::data::Batch;

/// A descriptor, with the memory that it points to.
pub struct Column {
    pub descriptor: Descriptor,
    pub data_type: DataType,
    pub nullable: bool,
    memory: Vec<Box<dyn Any>>,
}

pub fn describe(batches: &[Batch]) -> Vec<Vec<Column>> {
    batches.iter().map(|batch| batch.iter().map(Column::of).collect()).collect()
}

pub fn mask(bits: &BooleanBuffer) -> Mask {
    Mask { words: bits.inner().as_ptr().cast(), offset: bits.offset() }
}

impl Column {
    pub fn of(array: &ArrayRef) -> Self {
        let data = array.to_data();
        let buffer = |index: usize| data.buffers()[index].as_ptr().cast::<c_void>();
        let mut descriptor = Descriptor {
            kind: type_of(array.data_type()),
            unit: unit_of(array.data_type()),
            length: array.len(),
            offset: data.offset(),
            values: buffer(0),
            ..Descriptor::default()
        };
        // Like its peers, bitsieve isn't made to read a bitmap that is known to have no nulls.
        if let Some(nulls) = array.nulls().filter(|nulls| nulls.null_count() > 0) {
            descriptor.validity = mask(nulls.inner());
        }
        let (data_type, nullable) = (array.data_type().clone(), array.nulls().is_some());
        let mut column = Self { descriptor, data_type, nullable, memory: vec![Box::new(array.clone())] };
        match array.data_type() {
            DataType::Utf8 | DataType::LargeUtf8 => {
                let narrow = *array.data_type() == DataType::Utf8;
                column.descriptor.layout = if narrow { abi::LAYOUT_OFFSETS32 } else { abi::LAYOUT_OFFSETS64 };
                column.descriptor.data = buffer(1);
                column.descriptor.data_size = data.buffers()[1].len();
            }
            DataType::Utf8View => {
                let buffers = &data.buffers()[1..];
                column.descriptor.layout = abi::LAYOUT_ARROW_VIEW;
                column.descriptor.data = column.keep(buffers.iter().map(|buffer| buffer.as_ptr()));
                column.descriptor.data_size = buffers.len();
                column.descriptor.sizes = column.keep(buffers.iter().map(|buffer| buffer.len() as i64));
            }
            DataType::Dictionary(..) => {
                let entries = Self::of(array.as_dictionary::<Int32Type>().values());
                column.descriptor.dictionary = column.keep([entries.descriptor]).cast();
                column.memory.extend(entries.memory);
            }
            _ => {}
        }
        column
    }

    /// The one value of `array`, for all of `rows`.
    pub fn constant(array: &ArrayRef, rows: usize) -> Self {
        let mut column = Self::of(array);
        column.descriptor.layout = abi::LAYOUT_CONSTANT;
        column.descriptor.length = rows;
        if let Some(strings) = array.as_string_opt::<i32>() {
            column.descriptor.values = ptr::null();
            column.descriptor.data = strings.value(0).as_ptr().cast();
            column.descriptor.data_size = strings.value(0).len();
        }
        column
    }

    /// Spark's layout, over the bytes of an array with 32-bit offsets: its rows in the given order.
    pub fn spans(array: &ArrayRef, order: &[u32]) -> Self {
        let strings = array.as_string::<i32>();
        let rows = || order.iter().map(|&row| row as usize);
        let mut column = Self::of(array);
        column.descriptor.layout = abi::LAYOUT_SPANS32;
        column.descriptor.values = column.keep(rows().map(|row| strings.value_offsets()[row]));
        column.descriptor.sizes = column.keep(rows().map(|row| strings.value_length(row)));
        column
    }

    /// DuckDB's layout, over the bytes of an array of views.
    pub fn pointer_views(array: &ArrayRef) -> Self {
        const MOST_INLINE: usize = 12;
        let strings = array.as_string_view();
        let views = strings.views().iter().enumerate().map(|(row, &view)| match strings.value(row) {
            text if text.len() <= MOST_INLINE => view,
            text => u128::from(view as u64) | (text.as_ptr().expose_provenance() as u128) << 64,
        });
        let mut column = Self::of(array);
        column.descriptor = Descriptor {
            layout: abi::LAYOUT_POINTER_VIEW,
            values: column.keep(views),
            data: ptr::null(),
            data_size: 0,
            sizes: ptr::null(),
            ..column.descriptor
        };
        column
    }

    /// The type of the values, which for a dictionary is that of its entries.
    pub fn value_type(&self) -> u32 {
        // SAFETY: the pointer is null or into `self.memory`.
        unsafe { self.descriptor.dictionary.as_ref() }.unwrap_or(&self.descriptor).kind
    }

    fn keep<T: 'static>(&mut self, items: impl IntoIterator<Item = T>) -> *const c_void {
        let items: Vec<T> = items.into_iter().collect();
        let address = items.as_ptr().cast();
        self.memory.push(Box::new(items));
        address
    }
}

/// Integers are raw.
pub fn unit_of(data_type: &DataType) -> u32 {
    match *data_type {
        DataType::Date32 => abi::UNIT_DATE,
        DataType::Timestamp(TimeUnit::Microsecond, None) => abi::UNIT_TIMESTAMP | 6,
        DataType::Decimal64(_, scale @ 0..) | DataType::Decimal128(_, scale @ 0..) => abi::UNIT_DECIMAL | scale as u32,
        _ => 0,
    }
}

pub fn type_of(data_type: &DataType) -> u32 {
    match data_type {
        DataType::Boolean => abi::TYPE_BOOL,
        DataType::Int8 => abi::TYPE_I8,
        DataType::Int16 => abi::TYPE_I16,
        DataType::Int32 | DataType::Date32 => abi::TYPE_I32,
        DataType::Int64 | DataType::Decimal64(..) | DataType::Timestamp(TimeUnit::Microsecond, None) => abi::TYPE_I64,
        DataType::Decimal128(..) => abi::TYPE_I128,
        DataType::UInt8 => abi::TYPE_U8,
        DataType::UInt16 => abi::TYPE_U16,
        DataType::UInt32 => abi::TYPE_U32,
        DataType::UInt64 => abi::TYPE_U64,
        DataType::Float32 => abi::TYPE_F32,
        DataType::Float64 => abi::TYPE_F64,
        DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => abi::TYPE_BYTES,
        DataType::Dictionary(codes, _) => type_of(codes),
        other => panic!("no case has a column of {other}"),
    }
}
