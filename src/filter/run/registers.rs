//! Running the steps of a `program` on some rows.

use super::inputs::Inputs;
use crate::call::{Call, Result};
use crate::column::{Column, DataType, Type};
use crate::driver::{Arguments, words};
use crate::filter::compile::limits::MAX_OPERANDS;
use crate::filter::compile::plan::REGISTER_MASKS;
use crate::filter::compile::program::{Origin, Program, Step};
use crate::filter::compile::term::TermId;
use crate::kernels::functions::{self, CommonType, MOST_ARGUMENTS};
use arrayvec::ArrayVec;
use bytemuck::{cast_slice, cast_slice_mut};
use std::ops::Range;

/// A condition within a function's argument, to be answered for some rows.
pub struct Condition<'c> {
    pub root: TermId,
    pub rows: Range<usize>,
    /// If the condition is three-valued, the rows that are NULL are cleared.
    pub selected: &'c mut [u64],
    pub is_three_valued: bool,
    pub truths: &'c mut [u64],
    pub scratch: &'c mut [u64],
}

pub type Conditions<'c> = &'c dyn Fn(Condition) -> Result;

/// The types of a test's operands in this batch.
#[derive(Clone, Copy)]
pub struct Types<'t, 'a> {
    inputs: &'t Inputs<'t, 'a>,
    /// By register. There is one more than may wait, for a function's result.
    registers: [DataType; MAX_OPERANDS + 1],
}

impl<'t, 'a> Types<'t, 'a> {
    pub fn new(inputs: &'t Inputs<'t, 'a>) -> Self {
        Self { inputs, registers: [DataType::raw(Type::Null); MAX_OPERANDS + 1] }
    }

    pub fn of(&self, origin: Origin) -> Result<DataType> {
        Ok(match origin {
            Origin::Column { node, slot } => {
                let found = self.inputs.operand(slot, &mut None)?.data_type();
                self.inputs.data_type(node, found)
            }
            Origin::Literal(node) => self.inputs.tree.data_type(node),
            Origin::Register(register) => self.registers[register],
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
                    for &origin in arguments.iter().flatten() {
                        types.push(self.of(origin)?);
                    }
                    let result = function.result_type(cx, &types);
                    self.registers[register] = result.map_err(|failed| blame(failed, node))?;
                }
                Step::Test { register, .. } => self.registers[register] = DataType::raw(Type::Bool),
                Step::Open { register, .. } => choices[register] = CommonType::NONE,
                Step::Take { node, origin, register } => {
                    // An argument that has no type in this batch still counts with the unit that it was given.
                    let declared = self.inputs.tree.data_type(node);
                    let found = self.of(origin)?;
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
    /// The registers on either side of the one that is being written.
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
    pub fn read(&mut self, cx: &Call, origin: Origin, live: &[u64]) -> Result<Column<'r>> {
        let (inputs, rows) = (self.types.inputs, self.rows.len());
        match origin {
            Origin::Column { node, slot } => {
                let column = inputs.read(cx, slot, self.rows, live, &mut self.scratch);
                let column = column.map_err(|failed| inputs.tree.blame(cx, failed, &[node]))?;
                let unit = inputs.data_type(node, column.data_type()).unit;
                Ok(Column { unit, ..column })
            }
            Origin::Literal(node) => Ok(inputs.tree.constant(node, rows).expect("it is a literal")),
            Origin::Register(register) => {
                let start = register * self.stride;
                let words = match start.checked_sub(self.below.len() + self.stride) {
                    Some(start) => &self.above[start..],
                    None => &self.below[start..],
                };
                let values = cast_slice(&words[REGISTER_MASKS * live.len()..self.stride]);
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
        let stride = program.register_bits() * rows.len().div_ceil(64);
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
        let (words, above) = rest.split_at_mut(*stride);
        let (masks, values) = words.split_at_mut(REGISTER_MASKS * rows.len().div_ceil(64));
        let (left, done) = masks.split_at_mut(masks.len() / 2);
        (Register { left, done, values }, Reader { types, rows, stride: *stride, below, above, scratch: Some(scratch) })
    }

    /// Runs the steps of one operand on the `live` rows, and clears those where it is null.
    pub fn run(&mut self, cx: &Call, steps: &[Step], live: &mut [u64], conditions: Conditions) -> Result {
        let tree = self.types.inputs.tree;
        for (index, step) in steps.iter().enumerate() {
            match *step {
                Step::Require(origin) => {
                    let column = self.reader().read(cx, origin, live)?;
                    column.keep_valid(cx, 0, column.rows, live)?;
                }
                Step::Apply { node, function, arguments, register } => {
                    let (target, mut reader) = self.split(register);
                    let mut columns = ArrayVec::<_, MOST_ARGUMENTS>::new();
                    for &origin in arguments.iter().flatten() {
                        columns.push(reader.read(cx, origin, live)?);
                    }
                    // SAFETY: the live rows are among those that the walk has selected.
                    let result = unsafe { Arguments::new(cx, &columns, live) }
                        .and_then(|arguments| function.apply(cx, arguments, cast_slice_mut(target.values)));
                    drop(columns);
                    self.types.registers[register] = result.map_err(|failed| tree.blame(cx, failed, &[node]))?;
                }
                Step::Test { condition: root, register } => {
                    let (target, reader) = self.split(register);
                    let truths = &mut target.values[..live.len()];
                    let (rows, scratch) = (reader.rows.clone(), reader.scratch.unwrap_or_default());
                    conditions(Condition { root, rows, selected: live, is_three_valued: true, truths, scratch })?;
                    truths.iter_mut().for_each(|word| *word = word.to_le());
                    self.types.registers[register] = DataType::raw(Type::Bool);
                }
                Step::Open { register, length } => {
                    // Each argument is converted to the type of them all as it is taken.
                    let mut ahead = self.types;
                    ahead.follow(cx, &steps[index..=index + length])?;
                    self.types.registers[register] = ahead.registers[register];
                    let target = self.split(register).0;
                    target.left.copy_from_slice(live);
                    target.done.fill(0);
                }
                Step::Branch { register, condition } => {
                    let (target, reader) = self.split(register);
                    live.copy_from_slice(target.left);
                    if let Some(root) = condition.filter(|_| words::any(target.left)) {
                        let (rows, scratch) = (reader.rows.clone(), reader.scratch.unwrap_or_default());
                        let (selected, truths) = (&mut *target.left, &mut *live);
                        conditions(Condition { root, rows, selected, is_three_valued: false, truths, scratch })?;
                        words::combine(live, target.left, |truth, left| truth & left);
                        words::combine(target.left, live, |left, chosen| left & !chosen);
                    }
                }
                Step::Take { node, origin, register } if words::any(live) => {
                    let data_type = self.types.registers[register];
                    let (target, mut reader) = self.split(register);
                    let argument = [reader.read(cx, origin, live)?];
                    // SAFETY: the live rows are among those that the walk has selected.
                    unsafe { Arguments::new(cx, &argument, live) }
                        .and_then(|argument| {
                            functions::copy_rows(cx, argument, data_type, cast_slice_mut(target.values))
                        })
                        .map_err(|failed| tree.blame(cx, failed, &[node]))?;
                    words::combine(target.done, live, |done, taken| done | taken);
                    words::combine(target.left, live, |left, taken| left & !taken);
                }
                Step::Take { .. } => {}
                Step::Close { register, .. } => live.copy_from_slice(self.split(register).0.done),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::column::{Operand, Values};
    use crate::filter::Batch;
    use crate::filter::tests::{call, columns, compile};

    #[test]
    fn steps_compute_only_the_live_rows() {
        let (cx, [x, y, _]) = (&call(), columns());
        let filter = compile(&(&x / &y).lt(5));
        let program = &filter.plans.quickest.leaves[0].program;
        let table: [[i32; 3]; 2] = [[12, 7, 20], [4, 0, 2]];
        let numbers =
            |index: usize| Column::new("x", DataType::raw(Type::I32), 3, Values::Numbers(cast_slice(&table[index])));
        let batch = Batch { column: &|used| Ok(Operand::Plain(numbers(used.index))) };
        let divide = |inputs: &Inputs, _| {
            let (scratch, live) = (&mut [0; 64], &mut [0b101]);
            let mut registers = Registers::new(inputs, program, 0..3, scratch);
            registers.run(cx, &program.steps, live, &|_| unreachable!("there is no condition"))?;
            let quotients: &[i32] =
                cast_slice(registers.reader().read(cx, Origin::Register(0), live)?.numbers().unwrap());
            assert_eq!([quotients[0], quotients[2]], [3, 10]);
            Ok(())
        };
        batch.open(cx, &filter.tree, &filter.columns, divide).ok().unwrap();
    }
}
