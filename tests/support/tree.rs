//! Filter trees: how they are built through the C ABI, and what they must answer.

use std::collections::HashMap;
use std::rc::Rc;

use bitsieve::*;

use super::abi::{Handle, Outcome};
use super::clause::{Clause, Overflow};
use super::column::{Column, Layout};
use super::generate::edges;
use super::memory::Buffer;
use super::oracle::arithmetic::calculate;
use super::oracle::units::DataType;
use super::oracle::{and, not, or};
use super::predicate::{Judge, Predicate};
use super::rng::Rng;
use super::value::{Truth, Type, Value};

#[derive(Clone, Debug)]
pub enum Operand {
    Column(usize),
    Literal(Value),
    Arithmetic { op: u32, flags: u32, sides: Rc<[Operand; 2]> },
}

impl Operand {
    /// The value at `row`. What fails is recorded in `errors` and replaced by `stand_in`.
    fn value(&self, ty: Type, table: &[Column], row: usize, stand_in: &Value, errors: &mut Vec<bsv_status>) -> Value {
        match self {
            Self::Column(index) => table[*index].values[row].clone(),
            Self::Literal(value) => value.clone(),
            Self::Arithmetic { op, flags, sides } => {
                let a = sides[0].value(ty, table, row, stand_in, errors);
                let b = if a.is_null() { Value::Null } else { sides[1].value(ty, table, row, stand_in, errors) };
                calculate(ty, &a, *op, &b, *flags).unwrap_or_else(|status| {
                    errors.push(status);
                    stand_in.clone()
                })
            }
        }
    }
}

#[derive(Debug)]
pub enum Tree {
    Test {
        ty: Type,
        predicate: Predicate,
        operands: Vec<Operand>,
        negate: bool,
    },
    Clause(Clause),
    /// A BOOL column or literal.
    Flag(Operand),
    And(Vec<Rc<Tree>>),
    Or(Vec<Rc<Tree>>),
    Not(Rc<Tree>),
}

const TRUTHS: [Truth; 3] = [Some(false), Some(true), None];

/// What a tree may do with one row.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The errors that left-to-right evaluation meets, if it goes on after each.
    pub errors: Vec<bsv_status>,
    /// Which of [`TRUTHS`] it could answer. More than one only where the answer hangs on what failed.
    possible: [bool; 3],
}

impl Verdict {
    fn new(errors: Vec<bsv_status>, truths: impl IntoIterator<Item = Truth>) -> Self {
        let mut possible = [false; 3];
        truths.into_iter().for_each(|truth| possible[truth.map_or(2, usize::from)] = true);
        Self { errors, possible }
    }

    pub fn truths(&self) -> impl Iterator<Item = Truth> + use<> {
        TRUTHS.into_iter().zip(self.possible).filter_map(|(truth, possible)| possible.then_some(truth))
    }

    fn negated(self) -> Self {
        let truths = self.truths().map(not);
        Self::new(self.errors, truths)
    }
}

impl Tree {
    pub fn test(ty: Type, predicate: Predicate, operands: Vec<Operand>) -> Rc<Tree> {
        Rc::new(Tree::Test { ty, predicate, operands, negate: false })
    }

    pub fn verdicts(&self, table: &[Column], rows: usize) -> Vec<Verdict> {
        let chain = |terms: &[Rc<Tree>], join: fn(Truth, Truth) -> Truth, decisive: bool| {
            let mut all = vec![Verdict::new(Vec::new(), [Some(!decisive)]); rows];
            for term in terms {
                for (so_far, next) in all.iter_mut().zip(term.verdicts(table, rows)) {
                    if !so_far.truths().eq([Some(decisive)]) {
                        let truths = so_far.truths().flat_map(|a| next.truths().map(move |b| join(a, b)));
                        *so_far = Verdict::new([&so_far.errors[..], &next.errors].concat(), truths);
                    }
                }
            }
            all
        };
        match self {
            Self::And(terms) => chain(terms, and, false),
            Self::Or(terms) => chain(terms, or, true),
            Self::Not(term) => term.verdicts(table, rows).into_iter().map(Verdict::negated).collect(),
            Self::Clause(clause) => {
                let verdict = |row| match clause.truth(table, row) {
                    Ok(truth) => Verdict::new(Vec::new(), [truth]),
                    Err(Overflow) => Verdict::new(vec![BSV_ERROR_OVERFLOW], TRUTHS),
                };
                (0..rows).map(verdict).collect()
            }
            Self::Flag(operand) => {
                let truth = |row| operand.value(Type::Bool, table, row, &Value::Null, &mut Vec::new()).truth();
                (0..rows).map(|row| Verdict::new(Vec::new(), [truth(row)])).collect()
            }
            Self::Test { ty, predicate, operands, negate } => {
                let judge = predicate.oracle(*ty);
                let verdicts = (0..rows).map(|row| judge_row(&judge, *ty, operands, table, row));
                verdicts.map(|verdict| if *negate { verdict.negated() } else { verdict }).collect()
            }
        }
    }

    /// Builds and compiles the tree. The builder, patterns, sets and literals are gone before it runs.
    pub fn compile(&self, rng: &mut Rng) -> Outcome<Handle<bsv_filter>> {
        let builder = Builder::default();
        let root = self.node(rng, &builder, &mut HashMap::new());
        builder.compile(root)
    }

    fn node(&self, rng: &mut Rng, builder: &Builder, built: &mut HashMap<*const Tree, bsv_node>) -> bsv_node {
        if let Some(&node) = built.get(&std::ptr::from_ref(self)) {
            return node;
        }
        let mut nodes =
            |terms: &[Rc<Tree>]| terms.iter().map(|term| term.node(rng, builder, built)).collect::<Vec<_>>();
        let node = match self {
            Self::And(terms) => builder.and(&nodes(terms)),
            Self::Or(terms) => builder.or(&nodes(terms)),
            Self::Not(term) => builder.not(term.node(rng, builder, built)),
            Self::Clause(clause) => clause.build(rng, builder),
            Self::Flag(operand) => builder.operand(rng, Type::Bool, operand),
            Self::Test { ty, predicate, operands, negate } => {
                let operands: Vec<_> = operands.iter().map(|operand| builder.operand(rng, *ty, operand)).collect();
                // SAFETY: the builder is alive.
                unsafe { predicate.kernel(rng).node(builder.raw, &operands, if *negate { BSV_NEGATE } else { 0 }) }
            }
        };
        built.insert(self, node);
        node
    }
}

fn judge_row(judge: &Judge, ty: Type, operands: &[Operand], table: &[Column], row: usize) -> Verdict {
    let mut errors = Vec::new();
    let with = |stand_in: &Value, errors: &mut Vec<bsv_status>| {
        let value = |index| {
            operands.get(index).map_or(Value::Null, |operand: &Operand| operand.value(ty, table, row, stand_in, errors))
        };
        let [a, b, c] = [0, 1, 2].map(value);
        judge(&[&a, &b, &c])
    };
    let truth = with(&Value::Null, &mut errors);
    let stand_ins = if errors.is_empty() { Vec::new() } else { edges(ty) };
    let others = stand_ins.iter().map(|stand_in| with(stand_in, &mut Vec::new()));
    Verdict::new(errors, others.chain([truth]))
}

/// A `bsv_builder`, or NULL where there was no memory for one.
pub struct Builder {
    pub raw: *mut bsv_builder,
}

impl Default for Builder {
    fn default() -> Self {
        Self { raw: bsv_builder_new() }
    }
}

impl Builder {
    pub fn column(&self, index: usize, ty: Type) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_column(self.raw, index, ty.code()) }
    }

    pub fn unit_column(&self, index: usize, data_type: DataType) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_unit_column(self.raw, index, data_type.ty.code(), data_type.unit) }
    }

    pub fn int(&self, ty: Type, number: i64) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_int(self.raw, ty.code(), number) }
    }

    pub fn string(&self, bytes: &[u8]) -> bsv_node {
        // SAFETY: the builder and the bytes are alive.
        unsafe { bsv_node_string(self.raw, bytes.as_ptr().cast(), bytes.len()) }
    }

    pub fn literal(&self, constant: &Column) -> bsv_node {
        // SAFETY: the builder and the column are alive.
        unsafe { bsv_node_literal(self.raw, &constant.raw) }
    }

    pub fn arithmetic(&self, lhs: bsv_node, op: u32, rhs: bsv_node, flags: u32) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_arithmetic(self.raw, lhs, op, rhs, flags) }
    }

    pub fn cast(&self, value: bsv_node, to: DataType, flags: u32) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_cast(self.raw, value, to.ty.code(), to.unit, flags) }
    }

    pub fn call(&self, function: u32, arguments: &[bsv_node], flags: u32) -> bsv_node {
        // SAFETY: the builder and the arguments are alive.
        unsafe { bsv_node_call(self.raw, function, arguments.as_ptr(), arguments.len(), flags) }
    }

    pub fn compare(&self, lhs: bsv_node, op: u32, rhs: bsv_node) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_compare(self.raw, lhs, op, rhs, 0) }
    }

    pub fn and(&self, terms: &[bsv_node]) -> bsv_node {
        // SAFETY: the builder and the terms are alive.
        unsafe { bsv_node_and(self.raw, terms.as_ptr(), terms.len()) }
    }

    pub fn or(&self, terms: &[bsv_node]) -> bsv_node {
        // SAFETY: the builder and the terms are alive.
        unsafe { bsv_node_or(self.raw, terms.as_ptr(), terms.len()) }
    }

    pub fn not(&self, term: bsv_node) -> bsv_node {
        // SAFETY: the builder is alive.
        unsafe { bsv_node_not(self.raw, term) }
    }

    pub fn compile(&self, root: bsv_node) -> Outcome<Handle<bsv_filter>> {
        // SAFETY: the builder is alive.
        Handle::new(bsv_filter_free, |out, error| unsafe { bsv_filter_new(self.raw, root, out, error) })
    }

    fn operand(&self, rng: &mut Rng, ty: Type, operand: &Operand) -> bsv_node {
        match operand {
            Operand::Column(index) => self.column(*index, ty),
            Operand::Arithmetic { op, flags, sides } => {
                let [lhs, rhs] = sides.each_ref().map(|side| self.operand(rng, ty, side));
                self.arithmetic(lhs, *op, rhs, *flags)
            }
            Operand::Literal(value) => self.shorthand(rng, ty, value).unwrap_or_else(|| {
                let layout = if value.is_null() && rng.one_in(2) { Layout::Untyped } else { Layout::Constant };
                self.literal(&Column::of(rng, ty, layout, std::slice::from_ref(value)))
            }),
        }
    }

    /// Half of the time, a literal from the function made for its type, if that can express it.
    fn shorthand(&self, rng: &mut Rng, ty: Type, value: &Value) -> Option<bsv_node> {
        match *value {
            _ if rng.one_in(2) => None,
            Value::Null => None,
            Value::Text(ref bytes) => Some(self.string(Buffer::new(rng, bytes).read())),
            Value::Bits(bits) if ty.is_float() => {
                let number = Some(ty.float(bits)).filter(|number| !number.is_nan())?;
                // SAFETY: the builder is alive.
                Some(unsafe { bsv_node_float(self.raw, ty.code(), number) })
            }
            Value::Bits(bits) if ty.is_signed() => Some(self.int(ty, ty.signed(bits).try_into().ok()?)),
            Value::Bits(bits) => Some(self.int(ty, bits.try_into().ok()?)),
        }
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        // SAFETY: `raw` came from `bsv_builder_new`, and is freed once.
        unsafe { bsv_builder_free(self.raw) }
    }
}

/// The plan that `filter` prints.
pub fn explain(filter: &Handle<bsv_filter>) -> String {
    // SAFETY: the filter is alive, and `printed` gives true capacities.
    printed(|text, capacity| unsafe { bsv_filter_explain(filter.raw, text, capacity) })
}

/// The text of a function that works as `snprintf` does.
pub fn printed(print: impl Fn(*mut std::ffi::c_char, usize) -> usize) -> String {
    let size = print(std::ptr::null_mut(), 0);
    let mut text = vec![0xFF_u8; size + 1];
    assert_eq!(print(text.as_mut_ptr().cast(), text.len()), size);
    let text = std::ffi::CStr::from_bytes_with_nul(&text).expect("one NUL, at the end");
    text.to_str().expect("a plan in UTF-8").to_owned()
}
