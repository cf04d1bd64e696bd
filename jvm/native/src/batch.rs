//! Columns as `Batch.java` encodes them, and their `bsv_column` descriptors while their arrays are pinned.

use std::ops::Range;
use std::ptr::null;

use bitsieve::*;
use jni_sys::jlong;

use crate::codes;
use crate::env::{Array, Env, Pinned, Primitive, Result, checked};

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
const FIELDS: usize = 15;
const BUFFERS: usize = 4;

pub type Arrays = Array<Array<Primitive>>;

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

    /// Pins and describes every column whole.
    pub fn describe(&self) -> Result<Described> {
        self.describe_rows(0, 0..0)
    }

    /// Pins and describes `rows` of the first `count` columns, which have those rows or are constant, and the rest whole.
    pub fn describe_rows(&self, count: usize, rows: Range<usize>) -> Result<Described> {
        let mut pins = Vec::with_capacity(self.arrays.len());
        for array in &self.arrays {
            pins.push(self.env.pin(array)?);
        }
        let mut columns = Vec::with_capacity(self.fields.len() / FIELDS);
        let mut validities = Vec::new();
        for (index, (fields, pins)) in self.fields.chunks_exact(FIELDS).zip(pins.chunks_exact(BUFFERS)).enumerate() {
            let mut column = descriptor(fields, pins);
            if index < count {
                narrow(&mut column, &rows);
            }
            if fields[NULL_BYTES] != 0 {
                validities.push(pack_null_bytes(&mut column)?);
            }
            columns.push(column);
        }
        let first = columns.as_mut_ptr();
        for (index, fields) in
            self.fields.chunks_exact(FIELDS).enumerate().filter(|(_, fields)| fields[DICTIONARY] != 0)
        {
            // SAFETY: both indices are of columns just pushed, and the vector never grows again.
            unsafe { (*first.add(index)).dictionary = first.add(fields[DICTIONARY] as usize) };
        }
        Ok(Described { columns, _validities: validities, _pins: pins })
    }
}

fn descriptor(fields: &[jlong], pins: &[Pinned]) -> bsv_column {
    let buffer = |which: usize| pins[which].at(fields[POSITIONS + which] as usize).cast_const();
    bsv_column {
        r#type: codes::TYPES[fields[TYPE] as usize],
        layout: codes::LAYOUTS[fields[LAYOUT] as usize],
        unit: fields[UNIT] as u32,
        width: fields[WIDTH] as u32,
        length: fields[ROWS] as usize,
        offset: fields[OFFSET] as usize,
        values: buffer(0),
        validity: bsv_mask { words: buffer(1), offset: fields[VALIDITY_OFFSET] as usize },
        data: buffer(2),
        data_size: fields[DATA_SIZE] as usize,
        sizes: buffer(3),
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
fn pack_null_bytes(column: &mut bsv_column) -> Result<Vec<u64>> {
    let mut words = vec![0u64; column.length.div_ceil(64)];
    let bytes = column.validity.words.wrapping_byte_add(column.validity.offset);
    // SAFETY: `Column` has checked that there is a byte for each row, and `words` has a bit for each.
    checked(|error| unsafe {
        bsv_mask_from_bytes(bytes, column.length, BSV_NEGATE, words.as_mut_ptr().cast(), error)
    })?;
    column.validity = bsv_mask { words: words.as_ptr().cast(), offset: 0 };
    Ok(words)
}

/// The fields of a column in native memory, followed by those of its dictionary.
pub fn encode(column: &bsv_column, dictionary: &bsv_column) -> Vec<jlong> {
    let mut fields = fields_of(column).to_vec();
    if !column.dictionary.is_null() {
        fields[DICTIONARY] = 1;
        fields.extend(fields_of(dictionary));
    }
    fields
}

fn fields_of(column: &bsv_column) -> [jlong; FIELDS] {
    let mut fields = [0; FIELDS];
    fields[TYPE] = codes::ordinal(&codes::TYPES, column.r#type).into();
    fields[LAYOUT] = codes::ordinal(&codes::LAYOUTS, column.layout).into();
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
