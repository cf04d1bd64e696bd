//! The columns of a batch that a filter uses, and the kernels that its predicates call on them.

use super::plan::Leaf;
use super::terms::Predicate;
use super::tree::{Check, NodeId, Shape};
use super::{Batch, Filter, slot_of};
use crate::call::{Call, Result, fail};
use crate::column::{Column, Few, Type};
use crate::driver::{Job, numbers};
use crate::kernels::{logic, mixed};

/// Room for the columns that are checked once a call. Any more are checked at each use.
pub type Cache<'a> = Few<Column<'a>, 12>;

pub struct Inputs<'c, 'a> {
    pub filter: &'a Filter,
    batch: Batch<'a>,
    cached: &'c [Column<'a>],
    /// Whether it has met two units, so that some operands might not agree.
    pub has_mixed_units: bool,
    /// Otherwise a test of numbers may run on any row, since no garbage can make it fail.
    pub has_coded_numbers: bool,
}

impl<'c, 'a> Inputs<'c, 'a> {
    /// Checks every column that the filter uses.
    pub fn new(cx: &Call, filter: &'a Filter, batch: Batch<'a>, cache: &'c mut Cache<'a>) -> Result<Self> {
        let (mut units, mut has_coded_numbers) = (filter.units, false);
        for &(index, ty, node) in &filter.columns {
            let column =
                batch(index).map_err(|failed| cx.within(failed, format_args!("node {node} (column {index})")))?;
            if column.ty != ty && column.ty != Type::Null {
                fail!(
                    cx,
                    Type,
                    "node {node} (column {index}): the filter has type {ty}, but the batch has type {}",
                    column.ty
                );
            }
            units.note(column.unit);
            has_coded_numbers |= column.codes.is_some() && ty.width() != 0;
            cache.push_if_room(column);
        }
        Ok(Self { filter, batch, cached: cache.items(), has_mixed_units: units.are_mixed, has_coded_numbers })
    }

    /// Runs a leaf with no arithmetic on the job's rows, which start at `first`.
    #[inline(never)]
    pub fn test(&self, cx: &Call, leaf: &Leaf, first: usize, job: &Job) -> Result {
        if self.test_prepared(cx, leaf, first, job).is_some() {
            return Ok(());
        }
        let operand = |index: usize| self.get(leaf.predicate.operands[index], first, job.rows);
        self.call_kernel(cx, &leaf.predicate, &operand, job)
    }

    #[inline(always)]
    fn test_prepared(&self, cx: &Call, leaf: &Leaf, first: usize, job: &Job) -> Option<()> {
        let prepared = leaf.prepared.as_ref()?;
        let flat = |slot: usize| self.cached.get(slot)?.flat(first, job.rows);
        let right = if let Some(slot) = prepared.slots.1 { Some(flat(slot)?) } else { None };
        let job = &job.negated(leaf.predicate.negate);
        numbers::in_place(cx.backend, job, flat(prepared.slots.0)?, right, prepared.width, prepared.test())
    }

    pub fn call_kernel<'o>(
        &self,
        cx: &Call,
        predicate: &Predicate,
        operand: &dyn Fn(usize) -> Result<Column<'o>>,
        job: &Job,
    ) -> Result {
        let (left, job) = (&operand(0)?, &job.negated(predicate.negate));
        let result = match &predicate.check {
            Check::Truth => logic::truth(cx, left, job),
            Check::Compare(op, order) => mixed::compare(cx, left, *op, &operand(1)?, *order, job),
            Check::Between(strictness, order) => {
                mixed::between(cx, left, [&operand(1)?, &operand(2)?], *strictness, *order, job)
            }
            Check::Is(property) => logic::is(cx, left, *property, job),
            Check::Match(pattern) => pattern.matches(cx, left, job, &mut Default::default()),
            Check::In(set) => mixed::is_in(cx, left, set, job),
        };
        result.map_err(|failed| cx.within(failed, format_args!("{}", self.filter.tree.describe(&[predicate.node]))))
    }

    /// Some rows of a column or a literal.
    pub fn get(&self, node: NodeId, first: usize, rows: usize) -> Result<Column<'a>> {
        let tree = &self.filter.tree;
        let Shape::Column(index) = tree.node(node).shape else {
            return Ok(tree.constant(node, rows).expect("it is a literal"));
        };
        Ok(match self.cached.get(slot_of(&self.filter.columns, index)) {
            Some(column) if column.rows == rows => *column,
            Some(column) => column.slice(first, rows),
            _ => (self.batch)(index)?.slice(first, rows),
        })
    }
}
