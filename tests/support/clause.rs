//! Tests as people write them, whose operands have types and units of their own and may be functions: how they are
//! built through the C ABI, and what they must answer.

use std::rc::Rc;

use bitsieve::*;

use super::column::{Column, Layout};
use super::oracle::arithmetic::calculate;
use super::oracle::units::{self, DataType, Typed};
use super::oracle::{functions, not};
use super::predicate::Predicate;
use super::rng::Rng;
use super::tree::Builder;
use super::value::{Truth, Type, Value};

/// The only error here.
#[derive(Debug, PartialEq)]
pub struct Overflow;

#[derive(Clone, Debug)]
pub struct Expression {
    pub data_type: DataType,
    pub node: Rc<Node>,
}

#[derive(Debug)]
pub enum Node {
    /// If its unit is not declared, the batch has it.
    Column {
        index: usize,
        is_declared: bool,
    },
    Literal(Value),
    Cast {
        value: Expression,
        flags: u32,
    },
    /// A sum, difference or product.
    Arithmetic {
        op: u32,
        sides: [Expression; 2],
        flags: u32,
    },
    Call {
        function: u32,
        arguments: Vec<Expression>,
        flags: u32,
    },
    If {
        condition: Clause,
        branches: [Expression; 2],
    },
}

impl Expression {
    pub fn new(data_type: DataType, node: Node) -> Self {
        Self { data_type, node: Rc::new(node) }
    }

    pub fn column(data_type: DataType, index: usize) -> Self {
        Self::new(data_type, Node::Column { index, is_declared: true })
    }

    pub fn literal(data_type: DataType, value: Value) -> Self {
        Self::new(data_type, Node::Literal(value))
    }

    pub fn integer(data_type: DataType, number: i128) -> Self {
        Self::literal(data_type, data_type.ty.of_int(number))
    }

    pub fn cast(self, to: DataType, flags: u32) -> Self {
        Self::new(to, Node::Cast { value: self, flags })
    }

    /// Any function but `IF`, with this as its first argument. For `COALESCE` the others have its type.
    pub fn call(self, function: u32, others: &[Self], flags: u32) -> Self {
        let data_type = match function {
            BSV_FN_YEAR..=BSV_FN_MINUTE => DataType::decimal(Type::I32, 0),
            BSV_FN_LENGTH | BSV_FN_POSITION => DataType::decimal(Type::I64, 0),
            BSV_FN_ABS..=BSV_FN_COALESCE => self.data_type,
            _ => unimplemented!("the type of function {function:#x}"),
        };
        Self::new(data_type, Node::Call { function, arguments: [&[self], others].concat(), flags })
    }

    pub fn value(&self, table: &[Column], row: usize) -> Result<Value, Overflow> {
        let checked = |result: Option<Value>, flags: u32| {
            result.or((flags & BSV_NULL_ON_ERROR != 0).then_some(Value::Null)).ok_or(Overflow)
        };
        let chosen = |argument: &Self| {
            checked(functions::cast(argument.data_type, &argument.value(table, row)?, self.data_type), 0)
        };
        match &*self.node {
            Node::Column { index, .. } => Ok(table[*index].values[row].clone()),
            Node::Literal(value) => Ok(value.clone()),
            Node::Cast { value, flags } => {
                checked(functions::cast(value.data_type, &value.value(table, row)?, self.data_type), *flags)
            }
            Node::If { condition, branches: [then, otherwise] } => {
                chosen(if condition.truth(table, row)? == Some(true) { then } else { otherwise })
            }
            Node::Call { function: BSV_FN_COALESCE, arguments, .. } => {
                arguments.iter().map(chosen).find(|value| value != &Ok(Value::Null)).unwrap_or(Ok(Value::Null))
            }
            Node::Call { function, arguments, flags } => match strictly(arguments, table, row)? {
                Some(values) => checked(call(*function, arguments[0].data_type, &values, *flags), *flags),
                None => Ok(Value::Null),
            },
            Node::Arithmetic { op, sides, flags } => match strictly(sides, table, row)? {
                Some(values) => checked(arithmetic(*op, sides.each_ref().map(|side| side.data_type), &values), *flags),
                None => Ok(Value::Null),
            },
        }
    }

    pub fn build(&self, rng: &mut Rng, builder: &Builder) -> bsv_node {
        let DataType { ty, unit } = self.data_type;
        match &*self.node {
            Node::Column { index, is_declared: true } => builder.unit_column(*index, self.data_type),
            Node::Column { index, is_declared: false } => builder.column(*index, ty),
            Node::Literal(value) => {
                let mut constant = Column::of(rng, ty, Layout::Constant, std::slice::from_ref(value));
                constant.set_unit(unit);
                builder.literal(&constant)
            }
            Node::Cast { value, flags } => builder.cast(value.build(rng, builder), self.data_type, *flags),
            Node::Arithmetic { op, sides, flags } => {
                let [lhs, rhs] = sides.each_ref().map(|side| side.build(rng, builder));
                builder.arithmetic(lhs, *op, rhs, *flags)
            }
            Node::Call { function, arguments, flags } => {
                let arguments: Vec<_> = arguments.iter().map(|argument| argument.build(rng, builder)).collect();
                builder.call(*function, &arguments, *flags)
            }
            Node::If { condition, branches } => {
                let [then, otherwise] = branches.each_ref().map(|branch| branch.build(rng, builder));
                builder.call(BSV_FN_IF, &[condition.build(rng, builder), then, otherwise], 0)
            }
        }
    }
}

/// The values from left to right, or `None` at the first null.
fn strictly(arguments: &[Expression], table: &[Column], row: usize) -> Result<Option<Vec<Value>>, Overflow> {
    let present =
        |argument: &Expression| argument.value(table, row).map(|value| Some(value).filter(|value| !value.is_null()));
    arguments.iter().map(present).map(Result::transpose).collect::<Option<Result<_, _>>>().transpose()
}

fn call(function: u32, first: DataType, values: &[Value], flags: u32) -> Option<Value> {
    let bits = |index: usize| values[index].bits().expect("a number");
    let text = || values[0].bytes().expect("a text");
    match function {
        BSV_FN_YEAR..=BSV_FN_MINUTE => functions::date_part(function, first, bits(0)),
        BSV_FN_ABS => functions::abs(first.ty, bits(0), flags),
        BSV_FN_BIT_AND => Some(Value::Bits(bits(0) & bits(1))),
        BSV_FN_LENGTH => Some(Value::Bits(functions::characters(text(), flags).len() as u128)),
        BSV_FN_POSITION => {
            Some(Value::Bits(functions::position(text(), values[1].bytes().expect("a needle"), flags) as u128))
        }
        BSV_FN_SUBSTRING => {
            let size = |index| usize::try_from(bits(index)).unwrap_or(usize::MAX);
            Some(functions::substring(text(), size(1), if values.len() == 3 { size(2) } else { usize::MAX }, flags))
        }
        BSV_FN_TRIM..=BSV_FN_RTRIM => Some(functions::trim(function, text())),
        _ => unimplemented!("the oracle of function {function:#x}"),
    }
}

/// The sides of a sum are first brought to the finer unit.
fn arithmetic(op: u32, types: [DataType; 2], values: &[Value]) -> Option<Value> {
    let side = |own: usize| {
        let factor = if op == BSV_MULTIPLY { Some(1) } else { types[own].factor(types[1 - own]) };
        units::Integer::read(types[own].ty, values[own].bits()?).times(factor)?.to_value(types[own].ty)
    };
    calculate(types[0].ty, &side(0)?, op, &side(1)?, 0).ok()
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub predicate: Predicate,
    /// The bounds of a `BETWEEN` are not computed.
    pub operands: Vec<Expression>,
    pub negate: bool,
}

impl Clause {
    pub fn compare(lhs: Expression, op: u32, rhs: Expression) -> Self {
        Self { predicate: Predicate::Compare { op, flags: BSV_FLOAT_SQL }, operands: vec![lhs, rhs], negate: false }
    }

    pub fn truth(&self, table: &[Column], row: usize) -> Result<Truth, Overflow> {
        let is_strict = matches!(self.predicate, Predicate::Compare { op: BSV_EQ..=BSV_GE, .. });
        let mut values: Vec<Value> = Vec::new();
        for operand in &self.operands {
            let is_settled = is_strict && values.first().is_some_and(Value::is_null);
            values.push(if is_settled { Value::Null } else { operand.value(table, row)? });
        }
        let typed = |index: usize| -> Typed { (self.operands[index].data_type, &values[index]) };
        let truth = match &self.predicate {
            Predicate::Compare { op, flags } => units::compare(typed(0), *op, typed(1), *flags),
            Predicate::Between { flags } => units::between(typed(0), typed(1), typed(2), *flags),
            Predicate::In(set) => set.contains_typed(typed(0)),
            other => other.oracle(self.operands[0].data_type.ty)(&[&values[0]]),
        };
        Ok(if self.negate { not(truth) } else { truth })
    }

    pub fn build(&self, rng: &mut Rng, builder: &Builder) -> bsv_node {
        let operands: Vec<_> = self.operands.iter().map(|operand| operand.build(rng, builder)).collect();
        // SAFETY: the builder is alive.
        unsafe { self.predicate.kernel(rng).node(builder.raw, &operands, if self.negate { BSV_NEGATE } else { 0 }) }
    }
}
