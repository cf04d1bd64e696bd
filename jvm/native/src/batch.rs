//! Columns as `Batch.java` encodes them, and their `bsv_column` descriptors while their arrays are pinned.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null;

use bitsieve::*;
use jni_sys::jlong;

use crate::env::{Array, Arrays, Env, Pinned, Primitive};
use crate::failure::{Result, checked, zeros};

// The fields of one column, as in `Batch.java`.
const TYPE: usize = 0;
const LAYOUT: usize = 1;
const UNIT: usize = 2;
const WIDTH: usize = 3;
const ROWS: usize = 4;
const OFFSET: usize = 5;
const VALIDITY_OFFSET: usize = 6;
const DATA_SIZE: usize = 7;
/// Where the values, validity, data and sizes start: an address, or a byte of an array.
const POSITIONS: usize = 8;
/// A bit for each position that is in an array.
const ON_HEAP: usize = 12;
const NULL_BYTES: usize = 13;
/// The index of the dictionary's column, or 0. Dictionaries follow all other columns.
const DICTIONARY: usize = 14;
/// The bytes of each of the four buffers, where they are in an array.
const BUFFER_SIZES: usize = 15;
const FIELDS: usize = 19;
const BUFFERS: usize = 4;

pub struct Batch {
    env: Env,
    fields: Vec<jlong>,
    arrays: Vec<Array<Primitive>>,
}

/// Descriptors, with everything that they point into.
pub struct Described {
    pub columns: Vec<bsv_column>,
    _validities: Vec<Vec<u64>>,
    _pins: Vec<Pinned>,
}

/// The descriptor of one column, without its dictionary, and copies of whatever it had on the Java heap.
pub struct Copied {
    pub column: bsv_column,
    /// Whether it also points at native memory of the caller's.
    pub borrows: bool,
    _validity: Vec<u64>,
    _buffers: [Vec<u8>; BUFFERS],
}

impl Batch {
    /// # Safety
    /// The two arrays come from one `Batch` object, so every column lies within its memory.
    pub unsafe fn read(env: Env, fields: &Array<jlong>, arrays: &Arrays) -> Result<Self> {
        let fields = env.longs(fields);
        env.reserve(fields.chunks_exact(FIELDS).map(|column| column[ON_HEAP].count_ones() as usize).sum())?;
        let arrays = (0..fields.len() / FIELDS * BUFFERS)
            .map(|slot| match fields[slot / BUFFERS * FIELDS + ON_HEAP] >> (slot % BUFFERS) & 1 {
                // SAFETY: `arrays` has `BUFFERS` slots for each column.
                1 => unsafe { env.element(arrays, slot) },
                _ => Array::default(),
            })
            .collect();
        Ok(Batch { env, fields, arrays })
    }

    fn columns(&self) -> impl Iterator<Item = &[jlong]> {
        self.fields.chunks_exact(FIELDS)
    }

    /// Whether a column is a Parquet page, which can only be read from its start.
    pub fn has_pages(&self) -> bool {
        const PAGES: [u32; 3] = [BSV_LAYOUT_PARQUET_RLE, BSV_LAYOUT_PARQUET_PLAIN, BSV_LAYOUT_PARQUET_DELTA_LENGTH];
        self.columns().any(|fields| PAGES.contains(&(fields[LAYOUT] as u32)))
    }

    /// The index of a column's dictionary.
    pub fn dictionary_of(&self, index: usize) -> Option<usize> {
        Some(self.fields[index * FIELDS + DICTIONARY] as usize).filter(|&dictionary| dictionary != 0)
    }

    /// Describes a column so that it stays valid while Java code runs.
    pub fn copy(&self, index: usize) -> Result<Copied> {
        let fields = &self.fields[index * FIELDS..][..FIELDS];
        let mut buffers = [const { Vec::new() }; BUFFERS];
        let mut starts = [null(); BUFFERS];
        let mut borrows = false;
        for (which, array) in self.arrays[index * BUFFERS..][..BUFFERS].iter().enumerate() {
            let position = fields[POSITIONS + which] as usize;
            if array.is_null() {
                starts[which] = position as *const c_void;
                borrows |= position != 0;
                continue;
            }
            let mut copy = zeros::<u8>(fields[BUFFER_SIZES + which] as usize)?;
            let pinned = self.env.pin(array)?;
            // SAFETY: a `Memory` lies within its array, and `copy` is as long as it.
            unsafe { copy.as_mut_ptr().copy_from_nonoverlapping(pinned.at(position).cast(), copy.len()) };
            starts[which] = copy.as_ptr().cast();
            buffers[which] = copy;
        }
        let mut column = descriptor(fields, starts);
        // SAFETY: `Column` has checked that there is a null byte for each row.
        let validity = if fields[NULL_BYTES] != 0 { unsafe { pack_null_bytes(&mut column) }? } else { Vec::new() };
        Ok(Copied { column, borrows, _validity: validity, _buffers: buffers })
    }

    /// Pins and describes every column whole.
    pub fn describe(&self) -> Result<Described> {
        self.describe_rows(0, 0..0)
    }

    /// The same, for a batch whose buffers will be written.
    pub fn describe_mut(&self) -> Result<Described> {
        self.describe_with(Env::pin_mut, 0, 0..0)
    }

    /// Pins and describes `rows` of the first `count` columns, which have those rows or are constant, and the rest whole.
    pub fn describe_rows(&self, count: usize, rows: Range<usize>) -> Result<Described> {
        self.describe_with(Env::pin, count, rows)
    }

    fn describe_with(
        &self,
        pin: fn(Env, &Array<Primitive>) -> Result<Pinned>,
        count: usize,
        rows: Range<usize>,
    ) -> Result<Described> {
        let mut pins = Vec::with_capacity(self.arrays.len());
        for array in &self.arrays {
            pins.push(pin(self.env, array)?);
        }
        let mut columns = Vec::with_capacity(self.fields.len() / FIELDS);
        let mut validities = Vec::new();
        for (index, (fields, pins)) in self.columns().zip(pins.chunks_exact(BUFFERS)).enumerate() {
            let starts = std::array::from_fn(|which| pins[which].at(fields[POSITIONS + which] as usize).cast_const());
            let mut column = descriptor(fields, starts);
            if index < count {
                narrow(&mut column, &rows);
            }
            if fields[NULL_BYTES] != 0 {
                // SAFETY: `Column` has checked that there is a null byte for each row, and they are pinned.
                validities.push(unsafe { pack_null_bytes(&mut column) }?);
            }
            columns.push(column);
        }
        let first = columns.as_mut_ptr();
        for (index, fields) in self.columns().enumerate().filter(|(_, fields)| fields[DICTIONARY] != 0) {
            // SAFETY: both indices are of columns just pushed, and the vector never grows again.
            unsafe { (*first.add(index)).dictionary = first.add(fields[DICTIONARY] as usize) };
        }
        Ok(Described { columns, _validities: validities, _pins: pins })
    }
}

fn descriptor(fields: &[jlong], [values, validity, data, sizes]: [*const c_void; BUFFERS]) -> bsv_column {
    bsv_column {
        r#type: fields[TYPE] as u32,
        layout: fields[LAYOUT] as u32,
        unit: fields[UNIT] as u32,
        width: fields[WIDTH] as u32,
        length: fields[ROWS] as usize,
        offset: fields[OFFSET] as usize,
        values,
        validity: bsv_mask { words: validity, offset: fields[VALIDITY_OFFSET] as usize },
        data,
        data_size: fields[DATA_SIZE] as usize,
        sizes,
        dictionary: null(),
    }
}

fn narrow(column: &mut bsv_column, rows: &Range<usize>) {
    column.length = rows.len();
    if column.layout != BSV_LAYOUT_CONSTANT && column.r#type != BSV_TYPE_NULL {
        column.offset += rows.start;
        if !column.validity.words.is_null() {
            column.validity.offset += rows.start;
        }
    }
}

/// Replaces a validity that is a byte a row with bits, which live in the returned words.
///
/// # Safety
/// The validity points at a readable byte for each row.
unsafe fn pack_null_bytes(column: &mut bsv_column) -> Result<Vec<u64>> {
    let mut words = zeros::<u64>(column.length.div_ceil(64))?;
    let bytes = column.validity.words.wrapping_byte_add(column.validity.offset);
    // SAFETY: the caller vouches for the bytes, and `words` has a bit for each row.
    checked(|error| unsafe {
        bsv_mask_from_bytes(bytes, column.length, BSV_NEGATE, words.as_mut_ptr().cast(), error)
    })?;
    column.validity = bsv_mask { words: words.as_ptr().cast(), offset: 0 };
    Ok(words)
}

/// The fields of a column in native memory, followed by those of its dictionary.
pub fn encode(column: &bsv_column, dictionary: Option<&bsv_column>) -> Vec<jlong> {
    let mut fields = fields_of(column).to_vec();
    if let Some(dictionary) = dictionary {
        fields[DICTIONARY] = 1;
        fields.extend(fields_of(dictionary));
    }
    fields
}

fn fields_of(column: &bsv_column) -> [jlong; FIELDS] {
    let mut fields = [0; FIELDS];
    fields[TYPE] = column.r#type.into();
    fields[LAYOUT] = column.layout.into();
    fields[UNIT] = column.unit.into();
    fields[WIDTH] = column.width.into();
    fields[ROWS] = column.length as jlong;
    fields[OFFSET] = column.offset as jlong;
    fields[VALIDITY_OFFSET] = column.validity.offset as jlong;
    fields[DATA_SIZE] = column.data_size as jlong;
    let buffers = [column.values, column.validity.words, column.data, column.sizes];
    fields[POSITIONS..POSITIONS + BUFFERS].copy_from_slice(&buffers.map(|address| address as jlong));
    fields
}
