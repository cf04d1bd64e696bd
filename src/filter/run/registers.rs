//! Running the steps of a `program` on some rows.

use super::inputs::Inputs;
use crate::call::{Call, Result};
use crate::column::{Column, DataType, Type};
use crate::driver::{Arguments, words};
use crate::filter::compile::limits::MAX_OPERANDS;
use crate::filter::compile::program::{Program, Source, Step};
use crate::filter::compile::term::TermId;
use crate::kernels::functions::{self, CommonType, MOST_ARGUMENTS};
use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;

/// Answers a condition for some rows: `(root, rows, selected, truths, is_three_valued, scratch)`. It clears the selected
/// rows that are NULL, if it is three-valued.
pub type Conditions<'c> = &'c dyn Fn(TermId, Range<usize>, &mut [u64], &mut [u64], bool, &mut [u64]) -> Result;

/// The types of a test's operands in this batch.
#[derive(Clone, Copy)]
pub struct Types<'t, 'a> {
    inputs: &'t Inputs<'t, 'a>,
    /// There is one more register than may wait, for a function's result.
    registers: [DataType; MAX_OPERANDS + 1],
}

impl<'t, 'a> Types<'t, 'a> {
    pub fn new(inputs: &'t Inputs<'t, 'a>) -> Self {
        Self { inputs, registers: [DataType::raw(Type::Null); MAX_OPERANDS + 1] }
    }

    pub fn of(&self, source: Source) -> Result<DataType> {
        Ok(match source {
            Source::Column { node, slot } => {
                let found = self.inputs.operand(slot, &mut None)?.data_type();
                self.inputs.data_type(node, found)
            }
            Source::Literal(node) => self.inputs.tree.data_type(node),
            Source::Register(register) => self.registers[register],
        })
    }

    /// Gives the registers the types that these steps would leave in them, or says which step is refused.
    pub fn follow(&mut self, cx: &Call, steps: &[Step]) -> Result {
        let blame = |failed, node| self.inputs.tree.blame(cx, failed, &[node]);
        let mut choices = [CommonType::NONE; MAX_OPERANDS + 1];
        for step in steps {
            match *step {
                Step::Apply { node, function, arguments, register } => {
                    let mut types = ArrayVec::<_, MOST_ARGUMENTS>::new();
                    for &source in arguments.iter().flatten() {
                        types.push(self.of(source)?);
                    }
                    let result = function.result_type(cx, &types);
                    self.registers[register] = result.map_err(|failed| blame(failed, node))?;
                }
                Step::Test { register, .. } => self.registers[register] = DataType::raw(Type::Bool),
                Step::Open { register, .. } => choices[register] = CommonType::NONE,
                Step::Take { node, source, register } => {
                    // An argument that has no type in this batch still counts with the unit that it was given.
                    let declared = self.inputs.tree.data_type(node);
                    let found = self.of(source)?;
                    let is_declared = found.ty == Type::Null && declared.unit != DataType::UNIT_FROM_BATCH;
                    let argument = if is_declared { declared } else { found };
                    choices[register].add(cx, argument).map_err(|failed| blame(failed, node))?;
                }
                Step::Close { node, register } => {
                    let common = choices[register].data_type;
                    let ty = if common.ty == Type::Null { Type::Null } else { self.inputs.tree.data_type(node).ty };
                    self.registers[register] = DataType { ty, ..common };
                }
                Step::Require(_) | Step::Branch { .. } => {}
            }
        }
        Ok(())
    }
}

/// One register.
struct Register<'r> {
    /// The rows of an open choice that no argument has taken, and those that have a value.
    left: &'r mut [u64],
    done: &'r mut [u64],
    values: &'r mut [u64],
}

/// Reads operands, from the batch and from all registers but one that is being written.
pub struct Reader<'r, 'a> {
    types: &'r Types<'r, 'a>,
    rows: &'r Range<usize>,
    /// The words of a register.
    stride: usize,
    below: &'r [u64],
    above: &'r [u64],
    /// For decoding.
    scratch: Option<&'r mut [u64]>,
}

impl<'r, 'a: 'r> Reader<'r, 'a> {
    /// For literals, and columns with random access.
    pub fn plain(types: &'r Types<'r, 'a>, rows: &'r Range<usize>) -> Self {
        Self { types, rows, stride: 0, below: &[], above: &[], scratch: None }
    }

    /// Only the `live` rows may be looked at. For a register they are among those that were live when it was written.
    pub fn read(&mut self, cx: &Call, source: Source, live: &[u64]) -> Result<Column<'r>> {
        let (inputs, rows) = (self.types.inputs, self.rows.len());
        match source {
            Source::Column { node, slot } => {
                let column = inputs.read(cx, slot, self.rows, live, &mut self.scratch);
                let column = column.map_err(|failed| inputs.tree.blame(cx, failed, &[node]))?;
                let unit = inputs.data_type(node, column.data_type()).unit;
                Ok(Column { unit, ..column })
            }
            Source::Literal(node) => Ok(inputs.tree.constant(node, rows).expect("it is a literal")),
            Source::Register(register) => {
                let start = register * self.stride;
                let own = match start.checked_sub(self.below.len() + self.stride) {
                    Some(start) => &self.above[start..],
                    None => &self.below[start..],
                };
                let values = cast_slice(&own[2 * live.len()..self.stride]);
                // SAFETY: the steps wrote this register with this type, and a step reads only rows that stayed live since
                // then. Their views point into the batch or the tree, which outlive the run.
                Ok(unsafe { functions::result_column(self.types.registers[register], rows, values) })
            }
        }
    }
}

pub struct Registers<'r, 'a> {
    types: Types<'r, 'a>,
    rows: Range<usize>,
    stride: usize,
    registers: &'r mut [u64],
    /// For decoding, and for the conditions in arguments.
    scratch: &'r mut [u64],
}

impl<'r, 'a> Registers<'r, 'a> {
    pub fn new(inputs: &'r Inputs<'r, 'a>, program: &Program, rows: Range<usize>, scratch: &'r mut [u64]) -> Self {
        let stride = program.register_words() * rows.len().div_ceil(64);
        let (registers, scratch) = scratch.split_at_mut(program.registers * stride);
        Self { types: Types::new(inputs), rows, stride, registers, scratch }
    }

    pub fn reader(&mut self) -> Reader<'_, 'a> {
        let Self { types, rows, stride, registers, scratch } = self;
        Reader { types, rows, stride: *stride, below: registers, above: &[], scratch: Some(scratch) }
    }

    fn split(&mut self, register: usize) -> (Register<'_>, Reader<'_, 'a>) {
        let Self { types, rows, stride, registers, scratch } = self;
        let (below, rest) = registers.split_at_mut(register * *stride);
        let (own, above) = rest.split_at_mut(*stride);
        let (masks, values) = own.split_at_mut(2 * rows.len().div_ceil(64));
        let (left, done) = masks.split_at_mut(masks.len() / 2);
        (Register { left, done, values }, Reader { types, rows, stride: *stride, below, above, scratch: Some(scratch) })
    }

    /// Runs the steps of one operand on the `live` rows, and clears those where it is null.
    pub fn run(&mut self, cx: &Call, steps: &[Step], live: &mut [u64], conditions: Conditions) -> Result {
        let tree = self.types.inputs.tree;
        for (index, step) in steps.iter().enumerate() {
            match *step {
                Step::Require(source) => {
                    let column = self.reader().read(cx, source, live)?;
                    column.keep_valid(cx, 0, column.rows, live)?;
                }
                Step::Apply { node, function, arguments, register } => {
                    let (own, mut reader) = self.split(register);
                    let mut columns = ArrayVec::<_, MOST_ARGUMENTS>::new();
                    for &source in arguments.iter().flatten() {
                        columns.push(reader.read(cx, source, live)?);
                    }
                    // SAFETY: the live rows are among those that the walk has selected.
                    let result = unsafe { Arguments::new(cx, &columns, live) }
                        .and_then(|arguments| function.apply(cx, arguments, cast_slice_mut(own.values)));
                    drop(columns);
                    self.types.registers[register] = result.map_err(|failed| tree.blame(cx, failed, &[node]))?;
                }
                Step::Test { condition, register } => {
                    let (own, reader) = self.split(register);
                    let truths = &mut own.values[..live.len()];
                    conditions(condition, reader.rows.clone(), live, truths, true, reader.scratch.unwrap_or_default())?;
                    truths.iter_mut().for_each(|word| *word = word.to_le());
                    self.types.registers[register] = DataType::raw(Type::Bool);
                }
                Step::Open { register, length } => {
                    // Each argument is converted to the type of them all as it is taken.
                    let mut ahead = self.types;
                    ahead.follow(cx, &steps[index..=index + length])?;
                    self.types.registers[register] = ahead.registers[register];
                    let own = self.split(register).0;
                    own.left.copy_from_slice(live);
                    own.done.fill(0);
                }
                Step::Branch { register, condition } => {
                    let (own, reader) = self.split(register);
                    live.copy_from_slice(own.left);
                    if let Some(condition) = condition.filter(|_| words::any(own.left)) {
                        conditions(
                            condition,
                            reader.rows.clone(),
                            own.left,
                            live,
                            false,
                            reader.scratch.unwrap_or_default(),
                        )?;
                        words::combine(live, own.left, |truth, left| truth & left);
                        words::combine(own.left, live, |left, chosen| left & !chosen);
                    }
                }
                Step::Take { node, source, register } if words::any(live) => {
                    let data_type = self.types.registers[register];
                    let (own, mut reader) = self.split(register);
                    let argument = [reader.read(cx, source, live)?];
                    // SAFETY: the live rows are among those that the walk has selected.
                    unsafe { Arguments::new(cx, &argument, live) }
                        .and_then(|argument| functions::copy_rows(cx, argument, data_type, cast_slice_mut(own.values)))
                        .map_err(|failed| tree.blame(cx, failed, &[node]))?;
                    words::combine(own.done, live, |done, taken| done | taken);
                    words::combine(own.left, live, |left, taken| left & !taken);
                }
                Step::Take { .. } => {}
                Step::Close { register, .. } => live.copy_from_slice(self.split(register).0.done),
            }
        }
        Ok(())
    }
}
