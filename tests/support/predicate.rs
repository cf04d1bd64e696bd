//! Each predicate as the oracle answers it, as a kernel call and as a filter node.

use std::fmt;
use std::rc::Rc;

use bitsieve::*;

use super::abi::{Handle, Outcome, Tail};
use super::backend::on_each_backend;
use super::call::Call;
use super::column::{Column, Layout, Shape, descriptors};
use super::memory::Buffer;
use super::oracle::pattern::Matcher;
use super::oracle::units::{self, DataType, Typed};
use super::oracle::{self, Members};
use super::rng::Rng;
use super::value::{Truth, Type, Value};

/// One pattern text, or a list for `bsv_pattern_any_new`.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: u32,
    pub texts: Vec<Value>,
    pub escape: u32,
    pub flags: u32,
}

impl Pattern {
    pub fn new(kind: u32, text: impl AsRef<[u8]>, flags: u32) -> Self {
        let escape = if kind == BSV_PATTERN_LIKE { '\\'.into() } else { 0 };
        Self { kind, texts: vec![Value::text(text)], escape, flags }
    }

    /// The oracle's matchers for the texts that aren't null; `None` if one is malformed.
    pub fn matchers(&self) -> Option<Vec<Matcher>> {
        let texts = self.texts.iter().filter_map(Value::bytes);
        texts.map(|text| Matcher::new(self.kind, text, self.escape, self.flags)).collect()
    }

    /// Compiles it from memory that is overwritten soon after, since a pattern must own its texts.
    pub fn compile(&self, rng: &mut Rng) -> Outcome<Handle<bsv_pattern>> {
        let Self { kind, escape, flags, .. } = *self;
        if let [Value::Text(text)] = &self.texts[..]
            && !rng.one_in(8)
        {
            let copy = Buffer::new(rng, text);
            // SAFETY: the buffer holds `text.len()` bytes.
            return Handle::new(bsv_pattern_free, |out, error| unsafe {
                bsv_pattern_new(kind, copy.pointer(), text.len(), escape, flags, out, error)
            });
        }
        let texts = list(rng, Type::Bytes, &self.texts);
        // SAFETY: the column is alive.
        Handle::new(bsv_pattern_free, |out, error| unsafe {
            bsv_pattern_any_new(kind, &texts.raw, escape, flags, out, error)
        })
    }
}

/// `values` in some shape that holds them unchanged.
fn list(rng: &mut Rng, ty: Type, values: &[Value]) -> Column {
    let same = values.windows(2).all(|pair| pair[0] == pair[1]);
    let layout = match rng.below(9) {
        0..3 if same => Layout::Constant,
        8 if values.len() < 5000 => rng.pick(&Layout::ENCODED),
        _ => Layout::general(rng, ty),
    };
    let codes = (values.len() < 5000 && rng.one_in(6)).then_some(Type::I32);
    Column::of(rng, ty, Shape { layout, codes }, values)
}

pub struct Set {
    ty: Type,
    unit: u32,
    members: Vec<Value>,
    flags: u32,
    oracle: Members,
}

impl Set {
    pub fn new(ty: Type, members: Vec<Value>, flags: u32) -> Self {
        Self { ty, unit: 0, oracle: Members::new(ty, &members, flags), members, flags }
    }

    pub fn with_unit(self, unit: u32) -> Self {
        Self { unit, ..self }
    }

    /// The oracle's answer for a value of any type and unit.
    pub fn contains_typed(&self, value: Typed) -> Truth {
        units::is_in(value, DataType { ty: self.ty, unit: self.unit }, &self.members, self.flags)
    }

    pub fn compile(&self, rng: &mut Rng) -> Handle<bsv_set> {
        let mut members = list(rng, self.ty, &self.members);
        members.set_unit(self.unit);
        // SAFETY: the column is alive.
        let set = Handle::new(bsv_set_free, |out, error| unsafe { bsv_set_new(&members.raw, self.flags, out, error) });
        set.unwrap_or_else(|failure| panic!("{self:?} from {members:?}: {failure:?}"))
    }
}

impl fmt::Debug for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.members.len();
        write!(f, "{:?}, unit {:#x}, ", self.ty, self.unit)?;
        write!(f, "flags {:#x}, {count} members, from {:?}", self.flags, &self.members[..count.min(20)])
    }
}

#[derive(Clone, Debug)]
pub enum Predicate {
    Compare { op: u32, flags: u32 },
    Between { flags: u32 },
    Is(u32),
    Logic(u32),
    Not,
    Contains(Value),
    Match(Pattern),
    In(Rc<Set>),
}

/// A predicate's answer for one row of operands.
pub type Judge<'a> = Box<dyn Fn(&[&Value]) -> Truth + 'a>;

impl Predicate {
    pub fn oracle(&self, ty: Type) -> Judge<'_> {
        match *self {
            Self::Compare { op, flags } => Box::new(move |row| oracle::compare(ty, row[0], op, row[1], flags)),
            Self::Between { flags } => Box::new(move |row| oracle::between(ty, row[0], row[1], row[2], flags)),
            Self::Is(test) => Box::new(move |row| oracle::is(ty, row[0], test)),
            Self::Logic(op) => Box::new(move |row| oracle::logic(row[0].truth(), op, row[1].truth())),
            Self::Not => Box::new(|row| oracle::not(row[0].truth())),
            Self::In(ref set) => Box::new(|row| set.oracle.contain(row[0])),
            Self::Contains(ref needle) => {
                let needle = needle.bytes().expect("a needle");
                let search =
                    move |row: &[u8]| needle.is_empty() || row.windows(needle.len()).any(|window| window == needle);
                Box::new(move |row| row[0].bytes().map(search))
            }
            Self::Match(ref pattern) => {
                let matchers = pattern.matchers().expect("a well-formed pattern");
                let otherwise = (matchers.len() == pattern.texts.len()).then_some(false);
                Box::new(move |row| match row[0].bytes() {
                    _ if pattern.texts.is_empty() => Some(false),
                    Some(row) => oracle::or(otherwise, Some(matchers.iter().any(|matcher| matcher.matches(row)))),
                    None => None,
                })
            }
        }
    }

    /// The oracle's answer for each row.
    pub fn truths(&self, ty: Type, operands: &[&[Value]]) -> Vec<Truth> {
        let judge = self.oracle(ty);
        let at = |operand: usize, row: usize| operands.get(operand).map_or(&Value::Null, |values| &values[row]);
        (0..operands[0].len()).map(|row| judge(&[at(0, row), at(1, row), at(2, row)])).collect()
    }

    /// Compiles what the kernel needs, and returns the call.
    pub fn kernel(&self, rng: &mut Rng) -> Kernel {
        let mut kernel = Kernel { predicate: self.clone(), needle: None, pattern: None, set: None };
        match self {
            Self::Contains(needle) => kernel.needle = needle.bytes().map(|bytes| Buffer::new(rng, bytes)),
            Self::Match(pattern) => {
                kernel.pattern = Some(pattern.compile(rng).unwrap_or_else(|failure| panic!("{pattern:?}: {failure:?}")))
            }
            Self::In(set) => kernel.set = Some(set.compile(rng)),
            _ => {}
        }
        kernel
    }

    /// Checks the kernel against the oracle on each back end.
    pub fn check(&self, rng: &mut Rng, columns: &[&Column], call: &Call) {
        let operands: Vec<_> = columns.iter().map(|column| &column.values[..]).collect();
        self.check_against(rng, columns, call, &self.truths(columns[0].ty, &operands));
    }

    pub fn check_against(&self, rng: &mut Rng, columns: &[&Column], call: &Call, truths: &[Truth]) {
        let raw = descriptors(rng, columns);
        let seed = rng.fork().word();
        on_each_backend(|backend| {
            let rng = &mut Rng::seeded(seed);
            let kernel = self.kernel(rng);
            let case = || format!("{backend}: {self:?}\n{call:?}\n{columns:#?}");
            // SAFETY: the columns are alive.
            let outcome = call.run(rng, None, |tail| unsafe { kernel.call(&raw, tail) });
            let answer = outcome.unwrap_or_else(|failure| panic!("{failure:?}\n{}", case()));
            if let Some((row, fault)) = call.first_wrong(&answer, truths) {
                let operands: Vec<_> = columns.iter().filter_map(|column| column.values.get(row)).collect();
                panic!("{fault}, for {operands:?}\n{}", case());
            }
        });
    }
}

/// A predicate with its needle, pattern or set ready.
pub struct Kernel {
    predicate: Predicate,
    needle: Option<Buffer>,
    pattern: Option<Handle<bsv_pattern>>,
    set: Option<Handle<bsv_set>>,
}

impl Kernel {
    fn pattern(&self) -> *const bsv_pattern {
        self.pattern.as_ref().map_or(std::ptr::null(), |pattern| pattern.raw)
    }

    fn set(&self) -> *const bsv_set {
        self.set.as_ref().map_or(std::ptr::null(), |set| set.raw)
    }

    /// # Safety
    /// The descriptors and the tail must be as the C ABI asks.
    pub unsafe fn call(&self, columns: &[bsv_column], tail: Tail) -> bsv_status {
        let operand = |index: usize| columns.get(index).map_or(std::ptr::null(), std::ptr::from_ref);
        let (a, b, c) = (operand(0), operand(1), operand(2));
        let Tail { flags: common, selection, out, error } = tail;
        // SAFETY: the caller's promise; the needle, pattern and set are ours.
        unsafe {
            match self.predicate {
                Predicate::Compare { op, flags } => bsv_compare(a, op, b, flags | common, selection, out, error),
                Predicate::Between { flags } => bsv_between(a, b, c, flags | common, selection, out, error),
                Predicate::Is(test) => bsv_is(a, test, common, selection, out, error),
                Predicate::Logic(op) => bsv_logic(a, op, b, common, selection, out, error),
                Predicate::Not => bsv_not(a, common, selection, out, error),
                Predicate::Contains(_) => {
                    let needle = self.needle.as_ref().expect("a needle");
                    bsv_contains(a, needle.pointer(), needle.read().len(), common, selection, out, error)
                }
                Predicate::Match(_) => bsv_match(a, self.pattern(), common, selection, out, error),
                Predicate::In(_) => bsv_in(a, self.set(), common, selection, out, error),
            }
        }
    }

    /// # Safety
    /// `builder` must be NULL or alive.
    pub unsafe fn node(&self, builder: *mut bsv_builder, operands: &[bsv_node], negate: u32) -> bsv_node {
        let a = operands[0];
        // SAFETY: the caller's promise; the pattern and set are ours.
        unsafe {
            match self.predicate {
                Predicate::Compare { op, flags } => bsv_node_compare(builder, a, op, operands[1], flags | negate),
                Predicate::Between { flags } => bsv_node_between(builder, a, operands[1], operands[2], flags | negate),
                Predicate::Is(test) => bsv_node_is(builder, a, test, negate),
                Predicate::Match(_) => bsv_node_match(builder, a, self.pattern(), negate),
                Predicate::In(_) => bsv_node_in(builder, a, self.set(), negate),
                _ => panic!("{:?} is no filter node", self.predicate),
            }
        }
    }
}
