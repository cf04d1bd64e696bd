//! The columns of a batch that a filter uses. Each has a slot: its place among them.

use super::node::{NodeId, Shape, present};
use super::tree::Tree;
use crate::call::{Call, Failed, Result, fail};
use crate::column::{DataType, Operand, Type, Unit, is_scaled};
use crate::kernels::mixed;
use crate::predicate::Predicate;

#[derive(Clone, Copy)]
pub struct UsedColumn {
    pub slot: usize,
    /// Its index in the batch.
    pub index: usize,
    /// ANY only if no node gives it another type.
    pub ty: Type,
    /// Its first declaration.
    first: usize,
}

impl UsedColumn {
    /// Otherwise its nulls are enough.
    pub fn needs_values(&self) -> bool {
        self.ty != Type::Any
    }
}

/// The type that some node gives a column.
struct Declaration {
    index: usize,
    data_type: DataType,
    node: NodeId,
    uses: Uses,
}

/// The uses of a node that some columns of its type would give wrong rows for.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// By `<` or `BETWEEN`, which an ordered dictionary doesn't suit.
    is_ordered: bool,
    /// Against a literal or a set with no unit, which a decimal with a scale doesn't suit.
    meets_raw: bool,
}

/// By node, for the `nodes` that a filter has, which ascend.
fn find_uses(cx: &Call, tree: &Tree, nodes: &[NodeId]) -> Result<Vec<Uses>> {
    let mut uses = cx.filled(Uses::default(), tree.next_id() as usize)?;
    for &id in nodes.iter().rev() {
        let node = tree.node(id);
        uses[id as usize].is_ordered &= !node.is_by_value;
        let own = Uses { meets_raw: false, ..uses[id as usize] };
        let (operands, passed_on) = match &node.shape {
            Shape::Test { predicate, operands, .. } => {
                let set = if let Predicate::In(set) = predicate { Some(set.data_type) } else { None };
                let mut types = present(operands).iter().map(|&id| tree.data_type(id)).chain(set);
                let meets_raw = types.any(|other| other.meaning() == Unit::Raw);
                (present(operands), Uses { is_ordered: predicate.uses_order(), meets_raw })
            }
            Shape::Coalesce(list) => (tree.list(list), own),
            Shape::If { then, otherwise, .. } => (&[*then, *otherwise][..], own),
            _ => continue,
        };
        for &operand in operands {
            uses[operand as usize].is_ordered |= passed_on.is_ordered;
            uses[operand as usize].meets_raw |= passed_on.meets_raw;
        }
    }
    Ok(uses)
}

pub struct Columns {
    used: Vec<UsedColumn>,
    /// Sorted by column, with no two alike.
    declarations: Vec<Declaration>,
}

impl Columns {
    pub fn new(cx: &Call, tree: &Tree, nodes: &[NodeId]) -> Result<Self> {
        let uses = find_uses(cx, tree, nodes)?;
        let mut declarations = cx.collect(nodes.iter().filter_map(|&node| match tree.node(node).shape {
            Shape::Column(index) => {
                Some(Declaration { index, data_type: tree.data_type(node), node, uses: uses[node as usize] })
            }
            _ => None,
        }))?;
        declarations.sort_unstable_by_key(|own| (own.index, own.data_type.ty as u8, own.data_type.unit, own.node));
        declarations.dedup_by(|next, kept| {
            let is_alike = (next.index, next.data_type) == (kept.index, kept.data_type);
            kept.uses.is_ordered |= is_alike && next.uses.is_ordered;
            kept.uses.meets_raw |= is_alike && next.uses.meets_raw;
            is_alike
        });

        let mut used = Vec::new();
        let mut first = 0;
        for alike in declarations.chunk_by(|a, b| a.index == b.index) {
            let ty = alike.iter().map(|own| own.data_type.ty).find(|&ty| ty != Type::Any).unwrap_or(Type::Any);
            let column = UsedColumn { slot: used.len(), index: alike[0].index, ty, first };
            cx.push(&mut used, column)?;
            first += alike.len();
        }
        Ok(Self { used, declarations })
    }

    pub fn used(&self) -> &[UsedColumn] {
        &self.used
    }

    pub fn slot_of(&self, index: usize) -> usize {
        self.used.partition_point(|column| column.index < index)
    }

    /// A column's type, with the unit that a node gives it or else 0.
    pub fn declared(&self, column: &UsedColumn) -> DataType {
        let mut declarations = self.declarations[column.first..].iter().take_while(|it| it.index == column.index);
        DataType { ty: column.ty, unit: declarations.find_map(|it| declared_unit(it.data_type)).unwrap_or(0) }
    }

    /// Refuses a column of a batch that isn't what the filter was built for.
    #[inline(always)]
    pub fn check(&self, cx: &Call, column: &UsedColumn, operand: &Operand) -> Result {
        let found = operand.data_type();
        for &Declaration { index, data_type: wanted, node, uses } in &self.declarations[column.first..] {
            if index != column.index {
                break;
            }
            if wanted.ty == Type::Any || found.ty == Type::Null {
                continue;
            }
            let (ours, theirs) = (wanted.ty, found.ty);
            if ours != theirs {
                fail!(
                    cx,
                    Type,
                    "node {node} (column {index}): the filter has type {ours}, but the batch has type {theirs}"
                );
            }
            if declared_unit(wanted).is_some_and(|unit| found.unit != unit && found.unit != 0) {
                fail!(
                    cx,
                    Type,
                    "node {node} (column {index}): the filter has {wanted}, but the batch has another unit: {found}"
                );
            }
            let blame = |failed| cx.within(failed, format_args!("node {node} (column {index})"));
            if uses.meets_raw && is_scaled(found.unit) {
                return Err(blame(mixed::refuse_untagged(cx, "a literal", found)));
            }
            if uses.is_ordered {
                operand.check_has_no_ranks(cx).map_err(blame)?;
            }
        }
        Ok(())
    }

    /// Names a column in the message of a failure.
    #[cold]
    pub fn blame(&self, cx: &Call, failed: Failed, column: &UsedColumn) -> Failed {
        cx.within(failed, format_args!("node {} (column {})", self.declarations[column.first].node, column.index))
    }
}

/// The unit that a column node was given, if any.
#[inline(always)]
pub fn declared_unit(data_type: DataType) -> Option<u32> {
    Some(data_type.unit).filter(|&unit| unit != 0 && unit != DataType::UNIT_FROM_BATCH)
}
