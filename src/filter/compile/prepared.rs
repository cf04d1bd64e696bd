//! A comparison of flat numbers with its choices made when the filter is compiled, since a block is too short to
//! repeat them.

use super::columns::declared_unit;
use super::program::Origin;
use super::tree::Tree;
use crate::column::DataType;
use crate::kernels::mixed::NumberComparison;
use crate::predicate::Predicate;

pub struct Prepared {
    pub comparison: NumberComparison,
    pub slot: u32,
    /// The column that it is compared with, if not with literals.
    pub other_slot: Option<u32>,
    pub units: Units,
}

/// The units that a batch's columns may have for the choices to hold.
#[derive(Clone, Copy)]
pub enum Units {
    Any,
    /// Those that need no scaling beside this one, which the literals have.
    Beside(u32),
    /// Those of the two columns are the same.
    Equal,
}

impl Prepared {
    /// `None` unless it compares a column of numbers with literals, or with another column of its type.
    pub fn new(tree: &Tree, predicate: &Predicate, origins: &[Option<Origin>; 3]) -> Option<Self> {
        use Origin::{Column, Literal};
        let value = |node| Some((tree.data_type(node), tree.value(node)?));
        let against_literals = |slot, (comparison, units)| Self { comparison, slot, other_slot: None, units };
        Some(match (predicate, *origins) {
            (&Predicate::Compare(op, order), [Some(Column { node, slot }), Some(Literal(literal)), _])
            | (&Predicate::Compare(op, order), [Some(Literal(literal)), Some(Column { node, slot }), _]) => {
                let op = if let Some(Literal(_)) = origins[0] { op.swapped() } else { op };
                let (column, units) = expect(tree.data_type(node), tree.data_type(literal));
                against_literals(slot, (NumberComparison::with_constant(column, op, value(literal)?, order)?, units))
            }
            (
                &Predicate::Between(strictness, order),
                [Some(Column { node, slot }), Some(Literal(low)), Some(Literal(high))],
            ) => {
                let (column, units) = expect(tree.data_type(node), tree.data_type(low));
                if tree.data_type(low) != tree.data_type(high) && declared_unit(tree.data_type(node)).is_none() {
                    return None;
                }
                against_literals(
                    slot,
                    (NumberComparison::between(column, [value(low)?, value(high)?], strictness, order)?, units),
                )
            }
            (
                &Predicate::Compare(op, order),
                [Some(Column { node: left, slot }), Some(Column { node: right, slot: other }), _],
            ) => {
                let [left, right] = [left, right].map(|node| tree.data_type(node));
                let units = if declared_unit(left).is_some() { Units::Any } else { Units::Equal };
                let raw = DataType::raw(left.ty);
                let comparison = NumberComparison::of_columns(raw, op, raw, order).filter(|_| left == right)?;
                Self { comparison, slot, other_slot: Some(other), units }
            }
            _ => return None,
        })
    }
}

/// The type that a column is likely to have. One that wasn't given a unit usually comes in that of its literal.
fn expect(column: DataType, literal: DataType) -> (DataType, Units) {
    if declared_unit(column).is_some() {
        return (column, Units::Any);
    }
    (DataType { unit: literal.unit, ..column }, Units::Beside(literal.unit))
}

#[cfg(test)]
mod tests {
    use crate::filter::tests::{columns, compile};

    #[test]
    fn only_columns_and_literals_are_prepared() {
        let [x, y, _] = columns();
        let slots = |test| compile(&test).plans.quickest.leaves[0].prepared.as_ref().map(|it| (it.slot, it.other_slot));
        assert_eq!(slots(x.between(1, 5)), Some((0, None)));
        assert_eq!(slots(y.lt(&x)), Some((1, Some(0))));
        assert_eq!(slots((&x + &y).lt(5)), None);
    }
}
