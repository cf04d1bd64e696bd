//! Lays values out in every way that a descriptor allows, with garbage wherever garbage may lie.

mod damage;
mod dictionary;
mod encoded;
pub mod read;
mod strings;

use std::ffi::c_void;
use std::fmt;

use bitsieve::*;

use super::abi::blank_column;
use super::memory::{Buffer, Mask, garbage, pack};
use super::rng::Rng;
use super::value::{Type, Value, native_bytes};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Flat,
    Constant,
    Offsets32,
    Offsets64,
    Spans,
    ArrowView,
    PointerView,
    /// In this and the next, a shape's codes lie in the page, and its dictionary has any plain layout.
    ParquetRle,
    ParquetPlain,
    /// It holds only strings, with no dictionary. Other types are laid out as `ParquetPlain`.
    ParquetDeltaLength,
    RunEnds,
    /// `BSV_TYPE_NULL`
    Untyped,
}

use Layout::*;

impl Layout {
    /// The layouts that hold any strings at all.
    pub const STRINGS: [Layout; 5] = [Offsets32, Offsets64, Spans, ArrowView, PointerView];

    pub fn code(self) -> u32 {
        match self {
            Flat | Untyped => BSV_LAYOUT_FLAT,
            Constant => BSV_LAYOUT_CONSTANT,
            Offsets32 => BSV_LAYOUT_OFFSETS32,
            Offsets64 => BSV_LAYOUT_OFFSETS64,
            Spans => BSV_LAYOUT_SPANS32,
            ArrowView => BSV_LAYOUT_ARROW_VIEW,
            PointerView => BSV_LAYOUT_POINTER_VIEW,
            ParquetRle => BSV_LAYOUT_PARQUET_RLE,
            ParquetPlain => BSV_LAYOUT_PARQUET_PLAIN,
            ParquetDeltaLength => BSV_LAYOUT_PARQUET_DELTA_LENGTH,
            RunEnds => BSV_LAYOUT_RUN_ENDS,
        }
    }

    /// A layout that holds any values of `ty`.
    pub fn general(rng: &mut Rng, ty: Type) -> Layout {
        if ty == Type::Bytes { rng.pick(&Layout::STRINGS) } else { Flat }
    }
}

/// The layout of the values, and the type of the codes if they lie in a dictionary.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub layout: Layout,
    pub codes: Option<Type>,
}

impl From<Layout> for Shape {
    fn from(layout: Layout) -> Self {
        Self { layout, codes: None }
    }
}

impl Shape {
    pub fn draw(rng: &mut Rng, ty: Type) -> Shape {
        let layout = match rng.below(50) {
            0..=31 => Layout::general(rng, ty),
            32..=35 => Flat,
            36..=38 => Constant,
            39 => Untyped,
            _ => rng.pick(&Layout::ENCODED),
        };
        Shape { layout, codes: rng.one_in(5).then(|| rng.pick(&Type::CODES)) }
    }

    /// The shape of a right-hand operand, which is often a constant.
    pub fn operand(rng: &mut Rng, ty: Type) -> Shape {
        if rng.one_in(2) { Shape::draw(rng, ty) } else { Constant.into() }
    }

    /// Each plain layout of `ty`, with and without a dictionary, and each encoded one.
    pub fn all(ty: Type) -> Vec<Shape> {
        let strings = if ty == Type::Bytes { &Layout::STRINGS[..] } else { &[] };
        let layouts = [Flat, Constant].iter().chain(strings).zip(Type::CODES);
        let plain = layouts.flat_map(|(&layout, codes)| [None, Some(codes)].map(|codes| Shape { layout, codes }));
        let encoded = Layout::ENCODED.into_iter().filter(|&layout| layout != ParquetDeltaLength || ty == Type::Bytes);
        plain.chain(encoded.map(Shape::from)).collect()
    }

    /// Changes `values` as little as it takes for this shape to hold them.
    fn conform(self, values: &mut [Value]) {
        let model = values.iter().find(|value| !value.is_null()).cloned().unwrap_or(Value::Null);
        match (self.layout, &model) {
            (Untyped, _) => values.fill(Value::Null),
            (Constant, _) if self.codes.is_none() => values.fill(values.first().cloned().unwrap_or(model)),
            (Constant, _) => {
                values.iter_mut().filter(|value| !value.is_null()).for_each(|value| *value = model.clone())
            }
            (Flat, Value::Text(model)) => {
                let width = model.len() % 300;
                for value in values {
                    if let Some(bytes) = value.bytes().filter(|bytes| bytes.len() != width) {
                        *value = Value::Text(bytes.iter().chain(model.iter()).take(width).copied().collect());
                    }
                }
            }
            _ => {}
        }
    }
}

pub struct Column {
    pub ty: Type,
    pub shape: Shape,
    /// What each row means. Rows that weren't live may hold anything else in memory.
    pub values: Vec<Value>,
    pub raw: bsv_column,
    /// The last is the one behind `raw.values`; in spans, `raw.sizes` is the one before it.
    buffers: Vec<Buffer>,
    validity: Option<Mask>,
    pub entries: Option<Box<Column>>,
}

impl Column {
    /// A column of `values`, conformed to `shape`, with garbage under nulls and where `live` is false.
    pub fn new(rng: &mut Rng, ty: Type, shape: impl Into<Shape>, mut values: Vec<Value>, live: &[bool]) -> Self {
        let shape = match shape.into() {
            Shape { layout: ParquetDeltaLength, .. } if ty == Type::Bytes => ParquetDeltaLength.into(),
            Shape { layout: ParquetDeltaLength, codes } => Shape { layout: ParquetPlain, codes },
            shape => shape,
        };
        assert_eq!(values.len(), live.len());
        shape.conform(&mut values);
        if shape.layout == RunEnds {
            return encoded::run_ends(rng, ty, values, live);
        }
        if shape.layout.is_encoded() && (shape.codes.is_some() || !shape.layout.stores(ty)) {
            return dictionary::encode(rng, ty, shape, Type::U32, values, live);
        }
        if let Some(codes) = shape.codes {
            return dictionary::encode(rng, ty, shape, codes, values, live);
        }
        let mut column = Self::blank(ty, shape, values.len());
        match shape.layout {
            Untyped => column.raw.r#type = BSV_TYPE_NULL,
            Constant => column.lay_constant(rng, values.first().unwrap_or(&Value::Null)),
            _ if values.is_empty() && !shape.layout.is_encoded() && rng.one_in(2) => {}
            _ => column.lay_rows(rng, &values, live),
        }
        column.values = values;
        column
    }

    fn blank(ty: Type, shape: Shape, rows: usize) -> Self {
        let raw = bsv_column { layout: shape.layout.code(), length: rows, ..blank_column(ty.code()) };
        Self { ty, shape, values: Vec::new(), raw, buffers: Vec::new(), validity: None, entries: None }
    }

    /// A column whose every row is live.
    pub fn of(rng: &mut Rng, ty: Type, shape: impl Into<Shape>, values: &[Value]) -> Self {
        Self::new(rng, ty, shape, values.to_vec(), &vec![true; values.len()])
    }

    pub fn constant(rng: &mut Rng, ty: Type, value: &Value, rows: usize) -> Self {
        Self::of(rng, ty, Constant, &vec![value.clone(); rows])
    }

    fn lay_constant(&mut self, rng: &mut Rng, value: &Value) {
        self.lay_validity(rng, &[!value.is_null()]);
        match value {
            Value::Null if rng.one_in(2) => {}
            Value::Text(bytes) => self.lay_data(rng, bytes),
            _ if self.ty == Type::Bytes => self.lay_data(rng, b"decoy"),
            _ => self.lay_numbers(rng, &[value.bits()]),
        }
    }

    fn lay_rows(&mut self, rng: &mut Rng, values: &[Value], live: &[bool]) {
        let valid: Vec<_> = values.iter().map(|value| !value.is_null()).collect();
        self.lay_validity(rng, &valid);
        if self.shape.layout.is_encoded() {
            return self.lay_page(rng, values, live);
        }
        if self.ty == Type::Bytes {
            return self.lay_strings(rng, values, live);
        }
        let numbers: Vec<_> = values.iter().zip(live).map(|(value, &live)| value.bits().filter(|_| live)).collect();
        self.lay_numbers(rng, &numbers);
    }

    fn lay_validity(&mut self, rng: &mut Rng, valid: &[bool]) {
        self.raw.validity = self.validity.insert(Mask::new(rng, valid)).raw;
    }

    fn lay_numbers(&mut self, rng: &mut Rng, numbers: &[Option<u128>]) {
        let mut bulk = rng.fork();
        if self.ty == Type::Bool {
            let offset = rng.up_to(&[0, 8, 200]);
            let bits: Vec<_> = numbers.iter().map(|bits| bits.map_or(bulk.one_in(2), |bits| bits == 1)).collect();
            let bytes = pack(rng, &bits, offset, (offset + bits.len()).div_ceil(8));
            (self.raw.offset, self.raw.values) = (offset, self.keep(rng, &bytes));
            return;
        }
        // Numbers that would overflow, divide by zero or be out of range as codes.
        let traps = [0, u128::MAX, 1 << (self.ty.bits() - 1), self.ty.greatest(), bulk.wide()];
        let mut bytes = Vec::with_capacity(numbers.len() * self.ty.size());
        for number in numbers {
            bytes.extend(native_bytes(number.unwrap_or_else(|| bulk.pick(&traps)), self.ty.size()));
        }
        self.raw.offset = rng.up_to(&[0, 3, 70]);
        self.raw.values = self.keep_sliced(rng, &bytes, self.ty.size());
    }

    fn lay_data(&mut self, rng: &mut Rng, bytes: &[u8]) {
        (self.raw.data, self.raw.data_size) = (self.keep(rng, bytes), bytes.len());
    }

    fn keep(&mut self, rng: &mut Rng, bytes: &[u8]) -> *const c_void {
        let buffer = Buffer::new(rng, bytes);
        let pointer = if bytes.is_empty() && rng.one_in(2) { std::ptr::null() } else { buffer.pointer().cast_const() };
        self.buffers.push(buffer);
        pointer
    }

    /// Keeps `items` behind `raw.offset` items of garbage.
    fn keep_sliced(&mut self, rng: &mut Rng, items: &[u8], item_size: usize) -> *const c_void {
        let mut bytes = garbage(&mut rng.fork(), self.raw.offset * item_size);
        bytes.extend_from_slice(items);
        self.keep(rng, &bytes)
    }

    pub fn unit(&self) -> u32 {
        self.entries.as_ref().map_or(&self.raw, |entries| &entries.raw).unit
    }

    /// Sets the unit of the values, which in a dictionary are the entries.
    pub fn set_unit(&mut self, unit: u32) {
        self.entries.as_mut().map_or(&mut self.raw, |entries| &mut entries.raw).unit = unit;
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let raw = &self.raw;
        write!(
            f,
            "{:?} {:?}, layout {}, length {}, offset {}",
            self.ty, self.shape, raw.layout, raw.length, raw.offset
        )?;
        write!(f, ", data_size {}, width {}", raw.data_size, raw.width)?;
        if !raw.validity.words.is_null() {
            write!(f, ", validity from bit {}", raw.validity.offset)?;
        }
        self.entries.as_ref().map_or(Ok(()), |entries| write!(f, " into [{entries:?}]"))
    }
}

/// The descriptors of one call. A constant beside a real column gets a length that must not count.
pub fn descriptors(rng: &mut Rng, columns: &[&Column]) -> Vec<bsv_column> {
    let is_constant = |column: &Column| column.raw.layout == BSV_LAYOUT_CONSTANT;
    let length_counts = columns.iter().all(|column| is_constant(column) || column.shape.layout == Untyped);
    let describe = |column: &&Column| match is_constant(column) && !length_counts {
        true => bsv_column { length: rng.pick(&[column.raw.length, 0, 1, 999]), ..column.raw },
        false => column.raw,
    };
    columns.iter().map(describe).collect()
}
