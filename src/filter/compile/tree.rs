//! The tree as the caller built it. Each node is checked as it is added, and refers only to earlier ones.

use super::limits::MAX_NODES;
use super::node::{Node, NodeId, Shape, Summary, present};
use crate::call::{Call, Failed, Result, fail};
use crate::column::{Column, DataType, Type, Unit, Values};
use crate::kernels::functions::{CommonType, Function, MOST_ARGUMENTS};
use crate::kernels::logic::Connective;
use crate::predicate::Predicate;
use std::fmt;
use std::ops::Range;

/// What reading a string costs, on the scale where a number costs its bytes.
const STRING_COST: usize = 24;
/// What choosing between arguments adds for each of them.
const CHOICE_COST: usize = 16;

const CONDITION: DataType = DataType::raw(Type::Bool);

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    /// The terms of groups and the arguments of `COALESCE`.
    lists: Vec<NodeId>,
    bytes: Vec<u8>,
}

/// Reading.
impl Tree {
    pub fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId + 1
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize - 1]
    }

    pub fn list(&self, range: &Range<usize>) -> &[NodeId] {
        &self.lists[range.clone()]
    }

    pub fn data_type(&self, id: NodeId) -> DataType {
        self.node(id).data_type
    }

    /// A literal as a column.
    pub fn constant(&self, id: NodeId, rows: usize) -> Option<Column<'_>> {
        let Shape::Literal(place) = &self.node(id).shape else { return None };
        let values = place.clone().map_or(Values::Null, |place| Values::Constant(&self.bytes[place]));
        Some(Column::new("literal", self.data_type(id), rows, values))
    }

    /// The bytes of a literal that isn't null.
    pub fn value(&self, id: NodeId) -> Option<&[u8]> {
        self.constant(id, 1)?.constant()
    }

    /// Whether it is neither a column nor a literal.
    pub fn is_computed(&self, id: NodeId) -> bool {
        !matches!(self.node(id).shape, Shape::Column(_) | Shape::Literal(_))
    }

    /// The nodes under `root` and itself, each once, ascending.
    pub fn nodes_under(&self, cx: &Call, root: NodeId) -> Result<Vec<NodeId>> {
        let mut is_used = cx.filled(false, root as usize + 1)?;
        is_used[root as usize] = true;
        for id in (1..=root).rev() {
            let children = match &self.node(id).shape {
                _ if !is_used[id as usize] => continue,
                Shape::Column(_) | Shape::Literal(_) | Shape::Replaced(_) => continue,
                Shape::Apply(_, arguments) => present(arguments),
                Shape::If { condition, then, otherwise } => &[*condition, *then, *otherwise],
                Shape::Test { operands, .. } => present(operands),
                Shape::Coalesce(list) | Shape::Group(_, list) => self.list(list),
                Shape::Not(term) => &[*term],
            };
            for &child in children {
                is_used[child as usize] = true;
            }
        }
        cx.collect((1..=root).filter(|&id| is_used[id as usize]))
    }

    /// Nodes with their columns, for messages: `node 3 (column 0), node 4`.
    pub fn describe<'a>(&'a self, ids: &'a [NodeId]) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            for (position, &id) in ids.iter().enumerate() {
                write!(f, "{}node {id}", if position == 0 { "" } else { ", " })?;
                if let Some(index) = self.node(id).summary.first_column {
                    write!(f, " (column {index})")?;
                }
            }
            Ok(())
        })
    }

    /// Names these nodes in the message of a failure.
    #[cold]
    pub fn blame(&self, cx: &Call, failed: Failed, ids: &[NodeId]) -> Failed {
        cx.within(failed, format_args!("{}", self.describe(ids)))
    }

    pub fn copy(&self, cx: &Call) -> Result<Self> {
        Ok(Self { nodes: cx.copied(&self.nodes)?, lists: cx.copied(&self.lists)?, bytes: cx.copied(&self.bytes)? })
    }
}

/// Columns and literals.
impl Tree {
    /// With a unit of 0, a number's unit is the batch's.
    pub fn column(&mut self, cx: &Call, index: usize, mut data_type: DataType) -> Result<NodeId> {
        if data_type.unit == 0 && data_type.ty.width() != 0 {
            data_type.unit = DataType::UNIT_FROM_BATCH;
        }
        let mut summary =
            Summary::costing(if data_type.ty == Type::Bytes { STRING_COST } else { data_type.ty.width() });
        summary.first_column = Some(index);
        self.add(cx, Shape::Column(index), data_type, summary, &[])
    }

    /// The same value, but that an ordered dictionary is compared by its entries' values.
    pub fn by_value(&mut self, cx: &Call, id: NodeId) -> Result<NodeId> {
        if !matches!(self.node(id).shape, Shape::Column(_) | Shape::Coalesce(_) | Shape::If { .. }) {
            return Ok(id);
        }
        check_size(cx, self.nodes.len() + 1)?;
        let node = Node { is_by_value: true, ..self.node(id).clone() };
        cx.push(&mut self.nodes, node)?;
        Ok(self.nodes.len() as NodeId)
    }

    /// `value` is as [`Values::Constant`] holds it, or `None` for a null.
    pub fn literal(&mut self, cx: &Call, mut data_type: DataType, value: Option<&[u8]>) -> Result<NodeId> {
        if value.is_none() && data_type.unit == 0 && data_type.ty.is_integer() {
            // It has no digits to misread.
            data_type.unit = Unit::Literal.code();
        }
        let start = self.bytes.len();
        cx.extend(&mut self.bytes, value.unwrap_or_default())?;
        let shape = Shape::Literal(value.map(|_| start..self.bytes.len()));
        self.add(cx, shape, data_type, Summary::default(), &[])
    }

    pub fn integer(&mut self, cx: &Call, ty: Type, value: i64) -> Result<NodeId> {
        if !ty.is_integer() && ty != Type::Bool {
            fail!(cx, Type, "type is {ty}, not an integer type or BOOL");
        }
        let wide = i128::from(value);
        // Any 120 bits hold an i64.
        let bits = if ty == Type::Bool { 1 } else { 8 * ty.width().min(15) };
        let least = if ty.is_signed() { -1 << (bits - 1) } else { 0 };
        if (wide - least) >> bits != 0 {
            fail!(cx, Type, "value {value} doesn't fit the type {ty}");
        }
        let width = ty.width().max(1);
        let start = if cfg!(target_endian = "little") { 0 } else { size_of::<i128>() - width };
        self.literal(cx, DataType::raw(ty), Some(&wide.to_ne_bytes()[start..start + width]))
    }

    pub fn float(&mut self, cx: &Call, ty: Type, value: f64) -> Result<NodeId> {
        match ty {
            Type::F32 => self.literal(cx, DataType::raw(ty), Some(&(value as f32).to_ne_bytes())),
            Type::F64 => self.literal(cx, DataType::raw(ty), Some(&value.to_ne_bytes())),
            _ => fail!(cx, Type, "type is {ty}, not F32 or F64"),
        }
    }
}

/// Computed values.
impl Tree {
    /// There are as many `arguments` as the function takes.
    pub fn apply(&mut self, cx: &Call, function: Function, arguments: &[NodeId]) -> Result<NodeId> {
        let mut types = [CONDITION; MOST_ARGUMENTS];
        for ((data_type, parameter), &id) in types.iter_mut().zip(function.definition.parameters).zip(arguments) {
            *data_type = self.operand(cx, parameter.0, id)?;
        }
        let result = function.result_type(cx, &types[..arguments.len()]);
        self.apply_as(cx, function, arguments, result.map_err(|failed| self.blame(cx, failed, arguments))?)
    }

    /// The same for operands that have been checked.
    pub fn apply_as(
        &mut self,
        cx: &Call,
        function: Function,
        arguments: &[NodeId],
        result: DataType,
    ) -> Result<NodeId> {
        let ids = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0));
        let types = ids.map(|id| if id == 0 { CONDITION } else { self.data_type(id) });
        let types = &types[..arguments.len()];
        let mut summary = Summary::costing((function.definition.cost)(&function, types));
        summary.needs_guard = function.divisor(types).is_some_and(|index| self.value(ids[index]).is_none());
        self.add(cx, Shape::Apply(function, ids), result, summary, arguments)
    }

    pub fn coalesce(&mut self, cx: &Call, arguments: &[NodeId]) -> Result<NodeId> {
        let data_type = self.common_type(cx, arguments)?;
        let list = self.add_list(cx, arguments)?;
        let summary = Summary::costing(CHOICE_COST * arguments.len());
        self.add(cx, Shape::Coalesce(list), data_type, summary, arguments)
    }

    /// `IF(condition, then, otherwise)`.
    pub fn choose(&mut self, cx: &Call, condition: NodeId, then: NodeId, otherwise: NodeId) -> Result<NodeId> {
        self.condition(cx, "condition", condition)?;
        let data_type = self.common_type(cx, &[then, otherwise])?;
        let shape = Shape::If { condition, then, otherwise };
        self.add(cx, shape, data_type, Summary::costing(2 * CHOICE_COST), &[condition, then, otherwise])
    }

    fn common_type(&self, cx: &Call, arguments: &[NodeId]) -> Result<DataType> {
        let mut common = CommonType::NONE;
        for &id in arguments {
            common.add(cx, self.operand(cx, "arguments", id)?).map_err(|failed| self.blame(cx, failed, &[id]))?;
        }
        Ok(common.data_type)
    }
}

/// Conditions.
impl Tree {
    /// There is an operand for each of the predicate's names.
    pub fn test(&mut self, cx: &Call, predicate: Predicate<'static>, ids: &[NodeId], negate: bool) -> Result<NodeId> {
        let mut operands = [0; 3];
        let mut types = [DataType::raw(Type::Null); 3];
        for (index, (name, &id)) in predicate.operand_names().iter().zip(ids).enumerate() {
            operands[index] = id;
            types[index] = self.operand(cx, name, id)?;
        }
        predicate.check(cx, &types[..ids.len()]).map_err(|failed| self.blame(cx, failed, ids))?;
        let summary = self.summarise(&predicate, ids);
        let id = self.add(cx, Shape::Test { predicate, operands, negate }, CONDITION, summary, ids)?;
        self.nodes[id as usize - 1].summary = summary;
        Ok(id)
    }

    /// That of a test of these operands.
    pub fn summarise(&self, predicate: &Predicate, operands: &[NodeId]) -> Summary {
        let mut summary = Summary::costing(predicate.cost());
        for &id in operands {
            summary.absorb(&self.node(id).summary);
        }
        if !predicate.reads_values() && !self.is_computed(operands[0]) {
            summary.cost = 0;
        }
        summary
    }

    pub fn group(&mut self, cx: &Call, connective: Connective, terms: &[NodeId]) -> Result<NodeId> {
        terms.iter().try_for_each(|&term| self.condition(cx, "terms", term))?;
        let list = self.add_list(cx, terms)?;
        self.add(cx, Shape::Group(connective, list), CONDITION, Summary::default(), terms)
    }

    pub fn not(&mut self, cx: &Call, term: NodeId) -> Result<NodeId> {
        self.condition(cx, "term", term)?;
        self.add(cx, Shape::Not(term), CONDITION, Summary::default(), &[term])
    }

    /// Makes every use of the condition `id` a use of `by`, which gives the same answers and doesn't use `id`.
    pub fn replace(&mut self, id: NodeId, by: NodeId) {
        self.nodes[id as usize - 1].shape = Shape::Replaced(by);
    }

    /// Refuses a node that can't be a condition.
    pub fn condition(&self, cx: &Call, name: &str, id: NodeId) -> Result {
        match self.known(cx, name, id)?.data_type.ty {
            Type::Bool | Type::Null => Ok(()),
            ty => fail!(cx, Type, "{name}: {} has type {ty}, not BOOL", self.describe(&[id])),
        }
    }
}

impl Tree {
    fn add(
        &mut self,
        cx: &Call,
        shape: Shape,
        data_type: DataType,
        summary: Summary,
        children: &[NodeId],
    ) -> Result<NodeId> {
        let mut node = Node { shape, data_type, size: 1, summary, is_approximate: false, is_by_value: false };
        let mut is_misused = false;
        if let Shape::Test { predicate: Predicate::In(set), negate, .. } = &node.shape {
            node.is_approximate = set.is_approximate();
            is_misused = node.is_approximate && *negate;
        }
        for child in children.iter().map(|&id| self.node(id)) {
            node.is_approximate |= child.is_approximate;
            is_misused |= child.is_approximate && !matches!(node.shape, Shape::Group(..));
            node.size = node.size.saturating_add(child.size);
            node.summary.absorb(&child.summary);
        }
        if is_misused {
            fail!(cx, Argument, "the test of an approximate set can't be negated, or be an operand or an argument");
        }
        check_size(cx, node.size.max(self.nodes.len() + 1))?;
        cx.push(&mut self.nodes, node)?;
        Ok(self.nodes.len() as NodeId)
    }

    fn add_list(&mut self, cx: &Call, ids: &[NodeId]) -> Result<Range<usize>> {
        let start = self.lists.len();
        cx.extend(&mut self.lists, ids)?;
        Ok(start..self.lists.len())
    }

    pub fn known(&self, cx: &Call, name: &str, id: NodeId) -> Result<&Node> {
        if id == 0 || id >= self.next_id() {
            fail!(cx, Argument, "{name}: {id} is not a node of this builder");
        }
        Ok(self.node(id))
    }

    /// The type of a node whose values are to be used.
    pub fn operand(&self, cx: &Call, name: &str, id: NodeId) -> Result<DataType> {
        let data_type = self.known(cx, name, id)?.data_type;
        if data_type.meaning() == Unit::Fraction {
            let node = self.describe(std::slice::from_ref(&id));
            fail!(cx, Unsupported, "{name}: {node} is a {}, which can only be compared with a value", Unit::Fraction);
        }
        Ok(data_type)
    }
}

pub fn check_size(cx: &Call, nodes: usize) -> Result {
    if nodes > MAX_NODES {
        fail!(
            cx,
            Limit,
            "past the limit of {MAX_NODES} nodes (BSV_MAX_FILTER_NODES), where a shared one counts at each use"
        );
    }
    Ok(())
}
