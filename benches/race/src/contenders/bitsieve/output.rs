//! The memory that bitsieve writes to, and copies of it as arrays that the peers' can be compared to.

use std::alloc::{Layout, alloc_zeroed};
use std::ptr;

use arrow_array::{Array, ArrayRef, make_array, new_empty_array};
use arrow_buffer::Buffer;
use arrow_schema::DataType;

use super::abi::{Buffers, Output};

/// Aligned to a cache line and never freed.
struct Region {
    start: *mut u8,
    size: usize,
}

impl Region {
    fn new(size: usize) -> Self {
        // SAFETY: the size is not zero.
        let start = unsafe { alloc_zeroed(Layout::from_size_align(size.max(1), 64).unwrap()) };
        assert!(!start.is_null(), "no memory for an output of {size} bytes");
        Self { start, size }
    }

    fn pointer_if(&self, wanted: bool) -> *mut u8 {
        if wanted { self.start } else { ptr::null_mut() }
    }

    fn copy(&self, size: usize) -> Buffer {
        assert!(size <= self.size);
        // SAFETY: the region is initialised, has that many bytes, and no call is writing to it.
        Buffer::from(unsafe { std::slice::from_raw_parts(self.start, size) })
    }
}

pub struct Memory {
    rows: usize,
    values: Region,
    validity: Region,
    data: Region,
}

impl Memory {
    /// Room for `rows` of `data_type`, and for `data_size` bytes of strings.
    pub fn new(data_type: &DataType, rows: usize, data_size: usize) -> Self {
        let padded = (rows + 1).next_multiple_of(64);
        Self {
            rows,
            values: Region::new(values_size(data_type, padded)),
            validity: Region::new(padded / 8),
            data: Region::new(data_size),
        }
    }

    pub fn output(&self, nullable: bool) -> Output {
        Output { values: self.values.start, validity: self.validity.pointer_if(nullable), capacity: self.rows }
    }

    pub fn buffers(&self, nullable: bool) -> Buffers {
        Buffers {
            values: self.values.start,
            validity: self.validity.pointer_if(nullable),
            capacity: self.rows,
            data: self.data.pointer_if(self.data.size > 0),
            data_capacity: self.data.size,
            sizes: ptr::null_mut(),
        }
    }

    pub fn result(&self, data_type: &DataType, rows: usize, nullable: bool) -> ArrayRef {
        self.array(data_type, rows, nullable, Vec::new())
    }

    /// Views still point into the buffers of their `source`.
    pub fn compacted(&self, source: &ArrayRef, rows: usize, nullable: bool) -> ArrayRef {
        let strings = match source.data_type() {
            DataType::Utf8 => vec![self.data.copy(self.data.size)],
            _ => source.to_data().buffers()[1..].to_vec(),
        };
        self.array(source.data_type(), rows, nullable, strings)
    }

    fn array(&self, data_type: &DataType, rows: usize, nullable: bool, strings: Vec<Buffer>) -> ArrayRef {
        let builder = new_empty_array(data_type).to_data().into_builder().len(rows);
        let builder = builder
            .buffers([self.values.copy(values_size(data_type, rows))].into_iter().chain(strings).collect())
            .null_bit_buffer(nullable.then(|| self.validity.copy(rows.div_ceil(8))));
        make_array(builder.align_buffers(true).build().expect("bitsieve wrote a valid array"))
    }
}

fn values_size(data_type: &DataType, rows: usize) -> usize {
    match data_type {
        DataType::Boolean => rows.div_ceil(8),
        DataType::Utf8 => (rows + 1) * size_of::<i32>(),
        DataType::Utf8View => rows * size_of::<u128>(),
        _ => rows * data_type.primitive_width().expect("a number"),
    }
}
