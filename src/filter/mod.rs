//! A whole `WHERE` clause: a `tree` is compiled to a flat `plan`, which the `machine` runs over the kernels.
//! Nothing here recurses, so no tree can overflow the stack.

mod explain;
mod formula;
mod inputs;
mod leaf;
mod machine;
mod plan;
mod prepared;
mod terms;
mod tree;

pub use tree::{Check, NodeId, Tree};

use crate::call::{Call, Result};
use crate::column::{Column, Type};
use crate::driver::Job;
use plan::Plan;

pub const MAX_NODES: usize = 1 << 20;
pub const MAX_DEPTH: usize = 1000;
pub const MAX_OPERANDS: usize = 16;

/// Gives the column at an index of the batch.
pub type Batch<'a> = &'a dyn Fn(usize) -> Result<Column<'a>>;

pub struct Filter {
    tree: Tree,
    /// The index, type and a node of each column that it uses, sorted.
    columns: Vec<(usize, Type, NodeId)>,
    /// Those of its literals and sets.
    units: Units,
    /// Cheap terms first.
    quickest: Plan,
    /// It decides whether an error that the quickest plan meets is one that the caller's order meets too.
    as_written: Plan,
}

#[derive(Clone, Copy, Default)]
struct Units {
    first: u32,
    are_mixed: bool,
}

impl Units {
    fn note(&mut self, unit: u32) {
        if self.first == 0 {
            self.first = unit;
        }
        self.are_mixed |= unit != 0 && unit != self.first;
    }
}

/// Where a column of the batch is among those that a filter uses.
fn slot_of(columns: &[(usize, Type, NodeId)], index: usize) -> usize {
    columns.partition_point(|column| column.0 < index)
}

impl Filter {
    pub fn new(cx: &Call, tree: &Tree, root: NodeId) -> Result<Self> {
        tree.condition(cx, "root", root)?;
        let (mut quickest, as_written) = (Plan::new(cx, tree, root, true)?, Plan::new(cx, tree, root, false)?);
        let mut columns = Vec::new();
        as_written.columns(tree).try_for_each(|column| cx.push(&mut columns, column))?;
        columns.sort_unstable_by_key(|&(index, ty, node)| (index, ty as u8, node));
        columns.dedup_by_key(|&mut (index, ty, _)| (index, ty));
        quickest.prepare(tree, |index| slot_of(&columns, index));
        let mut units = Units::default();
        tree.units().for_each(|unit| units.note(unit));
        Ok(Self { tree: tree.copy(cx)?, columns, units, quickest, as_written })
    }

    pub fn run<'a>(&'a self, cx: &Call, batch: Batch<'a>, job: &Job) -> Result {
        machine::run(cx, self, batch, job)
    }
}
