//! The tree as the caller built it. Each node is checked as it is added, and refers only to earlier ones.

use super::MAX_NODES;
use crate::call::Shared;
use crate::call::{Call, Result, fail};
use crate::column::{Column, DataType, Type, Values};
use crate::kernels::arithmetic::{self, Rules};
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};
use crate::kernels::logic::Property;
use crate::kernels::membership::Set;
use crate::kernels::{pattern::Pattern, text};
use std::fmt;
use std::ops::Range;

/// Counted from 1.
pub type NodeId = u32;

#[derive(Clone)]
pub enum Check {
    /// A BOOL operand as a condition.
    Truth,
    Compare(Comparison, Option<FloatOrder>),
    Between(Strictness, Option<FloatOrder>),
    Is(Property),
    Match(Shared<Pattern>),
    In(Shared<Set>),
}

#[derive(Clone)]
pub enum Shape {
    Column(usize),
    /// Its place in the tree's bytes, or `None` for a null.
    Literal(Option<Range<usize>>),
    Arithmetic(NodeId, Rules, NodeId),
    /// Operands that it doesn't have are 0.
    Predicate {
        check: Check,
        operands: [NodeId; 3],
        negate: bool,
    },
    /// An OR if `any`, else an AND, of a range of the tree's terms.
    Group {
        any: bool,
        terms: Range<usize>,
    },
    Not(NodeId),
}

#[derive(Clone)]
pub struct Node {
    pub shape: Shape,
    /// `None` for a condition. Only a literal's unit is known before a batch comes.
    pub kind: Option<DataType>,
    /// The nodes under it and itself, a shared one at each use.
    size: usize,
    /// Roughly the time that a row takes, in eighths of a cycle.
    pub cost: usize,
    pub can_fail: bool,
    /// The first column under it, for messages.
    pub column: Option<usize>,
}

#[derive(Default)]
pub struct Tree {
    nodes: Vec<Node>,
    terms: Vec<NodeId>,
    bytes: Vec<u8>,
}

impl Tree {
    pub fn next_id(&self) -> NodeId {
        self.nodes.len() as NodeId + 1
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize - 1]
    }

    pub fn terms(&self, range: &Range<usize>) -> &[NodeId] {
        &self.terms[range.clone()]
    }

    /// An operand's type.
    pub fn ty(&self, id: NodeId) -> Type {
        self.node(id).kind.map_or(Type::Bool, |kind| kind.ty)
    }

    /// A literal as a column.
    pub fn constant(&self, id: NodeId, rows: usize) -> Option<Column<'_>> {
        let Node { shape: Shape::Literal(place), kind: Some(kind), .. } = self.node(id) else { return None };
        Some(Column::new(
            "literal",
            *kind,
            rows,
            place.clone().map_or(Values::Null, |place| Values::Constant(&self.bytes[place])),
        ))
    }

    /// The units of its literals and sets.
    pub fn units(&self) -> impl Iterator<Item = u32> {
        self.nodes.iter().filter_map(|node| match &node.shape {
            Shape::Predicate { check: Check::In(set), .. } => Some(set.data_type.unit),
            _ => node.kind.map(|k| k.unit),
        })
    }

    pub fn copy(&self, cx: &Call) -> Result<Self> {
        Ok(Self { nodes: cx.copied(&self.nodes)?, terms: cx.copied(&self.terms)?, bytes: cx.copied(&self.bytes)? })
    }

    pub fn column(&mut self, cx: &Call, index: usize, ty: Type) -> Result<NodeId> {
        let cost = if ty == Type::Bytes { 24 } else { ty.width() };
        self.add(
            cx,
            Node { column: Some(index), cost, ..Node::new(Shape::Column(index), Some(DataType::raw(ty))) },
            &[],
        )
    }

    pub fn literal(&mut self, cx: &Call, constant: &Column) -> Result<NodeId> {
        self.value(cx, constant.data_type(), constant.get(cx, 0)?)
    }

    pub fn string(&mut self, cx: &Call, bytes: &[u8]) -> Result<NodeId> {
        self.value(cx, DataType::raw(Type::Bytes), Some(bytes))
    }

    pub fn integer(&mut self, cx: &Call, ty: Type, value: i64) -> Result<NodeId> {
        let (bits, wide) = (if ty == Type::Bool { 1 } else { 8 * ty.width().min(15) }, i128::from(value));
        if !ty.is_integer() && ty != Type::Bool {
            fail!(cx, Type, "type is {ty}, not an integer type or BOOL");
        }
        if (wide + if ty.is_signed() { 1 << (bits - 1) } else { 0 }) >> bits != 0 {
            fail!(cx, Type, "value {value} doesn't fit the type {ty}");
        }
        let (bytes, width) = (wide.to_ne_bytes(), ty.width().max(1));
        self.value(
            cx,
            DataType::raw(ty),
            Some(if cfg!(target_endian = "little") { &bytes[..width] } else { &bytes[16 - width..] }),
        )
    }

    pub fn float(&mut self, cx: &Call, ty: Type, value: f64) -> Result<NodeId> {
        match ty {
            Type::F32 => self.value(cx, DataType::raw(ty), Some(&(value as f32).to_ne_bytes())),
            Type::F64 => self.value(cx, DataType::raw(ty), Some(&value.to_ne_bytes())),
            _ => fail!(cx, Type, "type is {ty}, not F32 or F64"),
        }
    }

    fn value(&mut self, cx: &Call, kind: DataType, value: Option<&[u8]>) -> Result<NodeId> {
        let start = self.bytes.len();
        cx.extend(&mut self.bytes, value.unwrap_or_default())?;
        self.add(cx, Node::new(Shape::Literal(value.map(|_| start..self.bytes.len())), Some(kind)), &[])
    }

    pub fn arithmetic(&mut self, cx: &Call, lhs: NodeId, rules: Rules, rhs: NodeId) -> Result<NodeId> {
        let (a, b) = (self.operand(cx, "lhs", lhs)?, self.operand(cx, "rhs", rhs)?);
        let ty = arithmetic::result_type(cx, a, b)
            .map_err(|failed| cx.within(failed, format_args!("{}", self.describe(&[lhs, rhs]))))?;
        let node = Node::new(Shape::Arithmetic(lhs, rules, rhs), Some(DataType::raw(ty)));
        self.add(
            cx,
            Node { cost: 2 * ty.width(), can_fail: rules.has_faults(ty) && !rules.null_on_error, ..node },
            &[lhs, rhs],
        )
    }

    pub fn predicate(&mut self, cx: &Call, check: Check, named: &[(&str, NodeId)], negate: bool) -> Result<NodeId> {
        let (mut operands, mut kinds) = ([0; 3], [DataType::raw(Type::Null); 3]);
        for (index, &(name, id)) in named.iter().enumerate() {
            (operands[index], kinds[index]) = (id, self.operand(cx, name, id)?);
        }
        let used = &operands[..named.len()];
        let pair = |a: usize, b: usize, order| crate::kernels::mixed::check(cx, [named[a].0, named[b].0], kinds[a], kinds[b], order);
        let (name, ty) = (named[0].0, kinds[0].ty);
        let cost = match &check {
            Check::Truth => Ok(0),
            Check::Compare(_, order) => pair(0, 1, *order).map(|_| 0),
            Check::Between(_, order) => {
                pair(0, 1, *order).and_then(|_| pair(0, 2, *order)).and_then(|_| pair(1, 2, *order)).map(|_| 0)
            }
            Check::Is(property) => property.check(cx, name, ty).map(|()| 0),
            Check::Match(pattern) => text::check_bytes(cx, name, ty).map(|()| pattern.cost()),
            Check::In(set) => {
                crate::kernels::mixed::check(cx, [name, "set"], kinds[0], set.data_type, Some(FloatOrder::Total)).map(|_| set.cost())
            }
        };
        let cost = 8 * cost.map_err(|failed| cx.within(failed, format_args!("{}", self.describe(used))))?;
        let reads_rows = !matches!(check, Check::Is(Property::Null));
        let id = self.add(cx, Node { cost, ..Node::new(Shape::Predicate { check, operands, negate }, None) }, used)?;
        if !reads_rows && matches!(self.node(operands[0]).shape, Shape::Column(_)) {
            self.nodes[id as usize - 1].cost = 0;
        }
        Ok(id)
    }

    /// `terms` holds node numbers, in any alignment.
    pub fn group(&mut self, cx: &Call, any: bool, terms: &[u8]) -> Result<NodeId> {
        let (start, terms) = (self.terms.len(), terms.as_chunks().0);
        check_size(cx, terms.len())?;
        let mut node = Node::new(Shape::Group { any, terms: start..start + terms.len() }, None);
        for term in terms.iter().map(|&term| NodeId::from_ne_bytes(term)) {
            self.condition(cx, "terms", term)?;
            node.absorb(self.node(term));
            cx.push(&mut self.terms, term)?;
        }
        self.add(cx, node, &[])
    }

    pub fn not(&mut self, cx: &Call, term: NodeId) -> Result<NodeId> {
        self.condition(cx, "term", term)?;
        self.add(cx, Node::new(Shape::Not(term), None), &[term])
    }

    fn add(&mut self, cx: &Call, mut node: Node, children: &[NodeId]) -> Result<NodeId> {
        children.iter().for_each(|&child| node.absorb(self.node(child)));
        check_size(cx, node.size.max(self.nodes.len() + 1))?;
        cx.push(&mut self.nodes, node)?;
        Ok(self.nodes.len() as NodeId)
    }

    fn known(&self, cx: &Call, name: &str, id: NodeId) -> Result<&Node> {
        if id == 0 || id >= self.next_id() {
            fail!(cx, Argument, "{name}: {id} is not a node of this builder");
        }
        Ok(self.node(id))
    }

    fn operand(&self, cx: &Call, name: &str, id: NodeId) -> Result<DataType> {
        let Some(kind) = self.known(cx, name, id)?.kind else {
            fail!(cx, Type, "{name}: {} is a condition, not a column, a literal or arithmetic", self.describe(&[id]))
        };
        Ok(kind)
    }

    pub fn condition(&self, cx: &Call, name: &str, id: NodeId) -> Result {
        match self.known(cx, name, id)?.kind {
            None | Some(DataType { ty: Type::Bool | Type::Null, .. }) => Ok(()),
            Some(DataType { ty, .. }) => fail!(cx, Type, "{name}: {} has type {ty}, not BOOL", self.describe(&[id])),
        }
    }

    /// Nodes with their columns, for messages: `node 3 (column 0), node 4`.
    pub fn describe<'a>(&'a self, ids: &'a [NodeId]) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            ids.iter().enumerate().try_for_each(|(position, &id)| {
                write!(f, "{}node {id}", if position == 0 { "" } else { ", " })?;
                self.node(id).column.map_or(Ok(()), |index| write!(f, " (column {index})"))
            })
        })
    }
}

impl Node {
    fn new(shape: Shape, kind: Option<DataType>) -> Self {
        Self { shape, kind, size: 1, cost: 0, can_fail: false, column: None }
    }

    fn absorb(&mut self, child: &Self) {
        self.size = self.size.saturating_add(child.size);
        self.cost = self.cost.saturating_add(child.cost);
        self.can_fail |= child.can_fail;
        self.column = self.column.or(child.column);
    }
}

fn check_size(cx: &Call, nodes: usize) -> Result {
    if nodes > MAX_NODES {
        fail!(
            cx,
            Limit,
            "past the limit of {MAX_NODES} nodes (BSV_MAX_FILTER_NODES), where a shared one counts at each use"
        );
    }
    Ok(())
}
