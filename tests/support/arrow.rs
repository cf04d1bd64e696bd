//! Arrow's C Data Interface without Arrow: what formats mean, and columns dressed as arrays.

use std::ffi::{CString, c_void};
use std::ptr;

use bitsieve::*;

use super::abi::{Outcome, attempt_kernel};
use super::column::{Column, Layout};
use super::memory::{Buffer, bit, pack};
use super::rng::Rng;
use super::value::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    pub ty: Type,
    pub layout: Layout,
    pub unit: u32,
    pub width: u32,
}

/// The formats that take no parameter.
pub const PLAIN_FORMATS: [(&str, Type, Layout, u32); 30] = {
    use {Layout::*, Type::*};
    [
        ("n", Bool, Untyped, 0),
        ("b", Bool, Flat, 0),
        ("c", I8, Flat, BSV_UNIT_DECIMAL),
        ("C", U8, Flat, BSV_UNIT_DECIMAL),
        ("s", I16, Flat, BSV_UNIT_DECIMAL),
        ("S", U16, Flat, BSV_UNIT_DECIMAL),
        ("i", I32, Flat, BSV_UNIT_DECIMAL),
        ("I", U32, Flat, BSV_UNIT_DECIMAL),
        ("l", I64, Flat, BSV_UNIT_DECIMAL),
        ("L", U64, Flat, BSV_UNIT_DECIMAL),
        ("_pli128", I128, Flat, BSV_UNIT_DECIMAL),
        ("_plu128", U128, Flat, BSV_UNIT_DECIMAL),
        ("f", F32, Flat, 0),
        ("g", F64, Flat, 0),
        ("z", Bytes, Offsets32, 0),
        ("u", Bytes, Offsets32, 0),
        ("Z", Bytes, Offsets64, 0),
        ("U", Bytes, Offsets64, 0),
        ("vz", Bytes, ArrowView, 0),
        ("vu", Bytes, ArrowView, 0),
        ("tdD", I32, Flat, BSV_UNIT_DATE),
        ("tdm", I64, Flat, BSV_UNIT_DATE | 3),
        ("tts", I32, Flat, BSV_UNIT_TIME),
        ("ttm", I32, Flat, BSV_UNIT_TIME | 3),
        ("ttu", I64, Flat, BSV_UNIT_TIME | 6),
        ("ttn", I64, Flat, BSV_UNIT_TIME | 9),
        ("tDs", I64, Flat, BSV_UNIT_DURATION),
        ("tDm", I64, Flat, BSV_UNIT_DURATION | 3),
        ("tDu", I64, Flat, BSV_UNIT_DURATION | 6),
        ("tDn", I64, Flat, BSV_UNIT_DURATION | 9),
    ]
};

/// What `format` imports as; `None` if it is malformed or has no counterpart.
pub fn meaning(format: &[u8]) -> Option<Meaning> {
    let format = String::from_utf8_lossy(format);
    let flat = |ty, unit, width| Some(Meaning { ty, layout: Layout::Flat, unit, width });
    let Some((head, parameters)) = format.split_once(':') else {
        let &(_, ty, layout, unit) = PLAIN_FORMATS.iter().find(|known| known.0 == format)?;
        return Some(Meaning { ty, layout, unit, width: 0 });
    };
    if let Some(index) = ["tss", "tsm", "tsu", "tsn"].iter().position(|&known| known == head) {
        let kind = if parameters.is_empty() { BSV_UNIT_TIMESTAMP } else { BSV_UNIT_TIMESTAMP_ZONED };
        return flat(Type::I64, kind + 3 * index as u32, 0);
    }
    let (ty, precision, scale) = match (head, &parameters.split(',').collect::<Vec<_>>()[..]) {
        ("w", [width]) => return flat(Type::Bytes, 0, width.parse().ok()?),
        ("d", &[precision, scale, "32"]) => (Type::I32, precision, scale),
        ("d", &[precision, scale, "64"]) => (Type::I64, precision, scale),
        ("d", &([precision, scale, "128"] | [precision, scale])) => (Type::I128, precision, scale),
        _ => return None,
    };
    precision.parse::<u32>().ok()?;
    flat(ty, BSV_UNIT_DECIMAL | u32::from(scale.parse::<i16>().ok()?.cast_unsigned()), 0)
}

/// A schema and an array that borrow a column's buffers. Their pointers stay valid when it moves.
pub struct Exported {
    pub schema: Box<ArrowSchema>,
    pub array: Box<ArrowArray>,
    pub buffers: Vec<*const c_void>,
    _format: CString,
    _metadata: Vec<u8>,
    _validity: Option<Buffer>,
    _children: Vec<Exported>,
    _tables: (Vec<*mut ArrowSchema>, Vec<*mut ArrowArray>),
}

extern "C" fn never_release<T>(_: *mut T) {
    panic!("the library released what it only borrows");
}

impl Exported {
    /// An array of no rows with these buffers.
    pub fn empty(format: &[u8], mut buffers: Vec<*const c_void>) -> Self {
        let format = CString::new(format).expect("a format without NUL");
        let schema = ArrowSchema { format: format.as_ptr(), release: Some(never_release), ..Default::default() };
        let (n_buffers, table) = (buffers.len() as i64, buffers.as_mut_ptr());
        let array = ArrowArray { n_buffers, buffers: table, release: Some(never_release), ..Default::default() };
        let (schema, array) = (Box::new(schema), Box::new(array));
        Self {
            schema,
            array,
            buffers,
            _format: format,
            _metadata: Vec::new(),
            _validity: None,
            _children: Vec::new(),
            _tables: Default::default(),
        }
    }

    /// `column`, which is not constant, with values of `format`.
    pub fn new(rng: &mut Rng, column: &Column, format: &[u8]) -> Self {
        let raw = &column.raw;
        // Arrow applies the one offset to validity too.
        // SAFETY: the column holds this many bits of validity.
        let words = (!raw.validity.words.is_null()).then(|| unsafe {
            std::slice::from_raw_parts(raw.validity.words.cast(), (raw.validity.offset + raw.length).div_ceil(8))
        });
        let valid: Vec<_> =
            (0..raw.length).map(|row| words.is_none_or(|words| bit(words, raw.validity.offset + row))).collect();
        let nulls = valid.iter().filter(|&&valid| !valid).count() as i64;
        let bitmap = pack(rng, &valid, raw.offset, (raw.offset + raw.length).div_ceil(8));
        let validity = (nulls > 0 || rng.one_in(2)).then(|| Buffer::new(rng, &bitmap));

        let mut buffers = vec![validity.as_ref().map_or(ptr::null(), |words| words.pointer().cast_const()), raw.values];
        match raw.layout {
            _ if raw.r#type == BSV_TYPE_NULL => buffers.clear(),
            BSV_LAYOUT_FLAT => {}
            BSV_LAYOUT_ARROW_VIEW => {
                // SAFETY: `data` is a table of `data_size` pointers.
                buffers.extend(
                    (0..raw.data_size)
                        .map(|index| unsafe { raw.data.cast::<*const c_void>().add(index).read_unaligned() }),
                );
                buffers.push(raw.sizes);
            }
            _ => buffers.push(raw.data),
        }
        let codes = PLAIN_FORMATS[1..].iter().find(|known| Some(known.1) == column.shape.codes);
        let mut exported =
            Self { _validity: validity, ..Self::empty(codes.map_or(format, |known| known.0.as_bytes()), buffers) };
        (exported.array.length, exported.array.offset) = (raw.length as i64, raw.offset as i64);
        exported.array.null_count = rng.pick(&[nulls, -1]);
        if let Some(entries) = &column.entries {
            let mut entries = Self::new(rng, entries, format);
            (exported.schema.dictionary, exported.array.dictionary) = (&mut *entries.schema, &mut *entries.array);
            exported._children.push(entries);
        }
        exported
    }

    /// With metadata that names an extension type, among other keys.
    pub fn with_extension(mut self, name: &str, metadata: &str) -> Self {
        let mut bytes = 3i32.to_ne_bytes().to_vec();
        for text in ["odd", "", "ARROW:extension:metadata", metadata, "ARROW:extension:name", name] {
            bytes.extend((text.len() as i32).to_ne_bytes());
            bytes.extend(text.as_bytes());
        }
        self.schema.metadata = bytes.as_ptr().cast();
        Self { _metadata: bytes, ..self }
    }

    /// A struct of `rows` of its children's rows, from `offset`.
    pub fn batch(children: Vec<Exported>, offset: usize, rows: usize) -> Self {
        Self::empty(b"+s", vec![ptr::null()]).with_children(children, offset, rows)
    }

    /// With these children, and `rows` rows from `offset`.
    pub fn with_children(self, mut children: Vec<Exported>, offset: usize, rows: usize) -> Self {
        let mut batch = self;
        batch._tables = children.iter_mut().map(|child| (&raw mut *child.schema, &raw mut *child.array)).unzip();
        (batch.schema.children, batch.array.children) = (batch._tables.0.as_mut_ptr(), batch._tables.1.as_mut_ptr());
        (batch.schema.n_children, batch.array.n_children) = (children.len() as i64, children.len() as i64);
        (batch.array.offset, batch.array.length) = (offset as i64, rows as i64);
        Self { _children: children, ..batch }
    }

    /// Imports the array, or its child `index`.
    pub fn import(&self, index: Option<usize>) -> Outcome<Imported> {
        // SAFETY: the structs are alive.
        unsafe { Imported::new(&*self.schema, &*self.array, index) }
    }
}

/// An imported descriptor, with the storage for its dictionary's.
pub struct Imported {
    pub column: bsv_column,
    _dictionary: Box<bsv_column>,
}

impl Imported {
    /// # Safety
    /// The structs must be NULL or keep the C Data Interface's rules.
    pub unsafe fn new(schema: *const ArrowSchema, array: *const ArrowArray, index: Option<usize>) -> Outcome<Self> {
        let (mut column, mut dictionary) = (bsv_column::default(), Box::<bsv_column>::default());
        // SAFETY: the caller's promise.
        attempt_kernel(|error| unsafe {
            match index {
                Some(index) => bsv_column_from_arrow_child(schema, array, index, &mut column, &mut *dictionary, error),
                None => bsv_column_from_arrow(schema, array, &mut column, &mut *dictionary, error),
            }
        })?;
        Ok(Self { column, _dictionary: dictionary })
    }

    /// The descriptor of the values: the dictionary's, if there is one.
    pub fn values(&self) -> &bsv_column {
        // SAFETY: the dictionary's descriptor is in this value's storage, or is one of the library's statics.
        unsafe { self.column.dictionary.as_ref() }.unwrap_or(&self.column)
    }
}
