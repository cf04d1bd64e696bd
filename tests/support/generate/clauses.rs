//! Random clauses: functions of some columns, against literals of other types and units that are near their values.

use std::rc::Rc;

use bitsieve::*;

use super::{Pool, edges};
use crate::support::clause::{Clause, Expression, Node};
use crate::support::column::{Column, Shape};
use crate::support::oracle::units::{DataType, Integer, holds, widen};
use crate::support::oracle::{COMPARISONS, ORDERS};
use crate::support::predicate::{Pattern, Predicate, Set};
use crate::support::rng::Rng;
use crate::support::value::Type::{self, *};
use crate::support::value::Value;

const INTEGERS: [Type; 14] = [I64, I32, I64, I32, I128, I128, I8, I16, U8, U16, U32, U64, U128, I64];

pub fn any_type(rng: &mut Rng) -> DataType {
    let kinds = [BSV_UNIT_TIME, BSV_UNIT_TIMESTAMP_ZONED, BSV_UNIT_DURATION];
    let model = match rng.below(10) {
        0..3 => DataType::decimal(I64, 0),
        3..5 => DataType { ty: I32, unit: BSV_UNIT_DATE },
        5..7 => DataType { ty: I64, unit: BSV_UNIT_TIMESTAMP },
        7 => DataType { ty: I64, unit: rng.pick(&kinds) },
        8 => DataType::raw(F64),
        _ => DataType::raw(Bytes),
    };
    comparable_type(rng, model)
}

/// A type that can be compared with `model`.
pub fn comparable_type(rng: &mut Rng, model: DataType) -> DataType {
    let kind = model.kind();
    let time = rng.pick(&[I64, I64, I64, I32, I32, I128, U64, U32, I16]);
    match kind {
        0 if model.ty.is_float() => DataType::raw(rng.pick(&[F32, F64])),
        0 => model,
        BSV_UNIT_DECIMAL => DataType::decimal(rng.pick(&INTEGERS), rng.pick(&[0, 0, 0, 2, 2, 1, 4, 9, 19, 25, 38, -2])),
        BSV_UNIT_DATE => DataType { ty: time, unit: kind | rng.pick(&[0, 0, 3]) },
        _ => DataType { ty: time, unit: kind | rng.pick(&[0, 3, 6, 9]) },
    }
}

/// Times are often beside the start of a day, a month or a year, and texts have spaces and characters of every size.
pub fn pool(rng: &mut Rng, data_type: DataType) -> Pool {
    let ty = data_type.ty;
    let mut pool = Pool::draw(rng, ty);
    let rng = &mut rng.fork();
    let is_mixed = rng.one_in(3);
    for value in &mut pool.values {
        match data_type.kind() {
            _ if is_mixed && rng.one_in(2) => {}
            BSV_UNIT_DATE | BSV_UNIT_TIMESTAMP => *value = time(rng, data_type),
            0 if ty == Bytes => *value = text(rng),
            _ => {}
        }
    }
    pool
}

fn time(rng: &mut Rng, data_type: DataType) -> Value {
    // The first of January in 1970, 1969, 1994, 1995 and 0, and of March in 1900 and 2000.
    let landmark = rng.pick(&[0, -365, 8766, 9131, -719_528, -25_508, 11_017]);
    let day = landmark + rng.up_to(&[0, 0, 1000]) as i128;
    let per_day = data_type.per_day();
    let within_day = (rng.wide() % per_day) as i128;
    data_type.ty.of_int(day * per_day as i128 + rng.pick(&[0, -1, within_day]))
}

fn text(rng: &mut Rng) -> Value {
    const VALID: [&str; 8] = ["a", "b", " ", " ", "é", "日", "😀", "\u{3000}"];
    const STRAYS: [&[u8]; 4] = [b"\xA9", b"\xC3", b"\xE6\x97", b"\xED\xA0\x80"];
    let kinds = rng.pick(&[4, VALID.len()]);
    let has_strays = rng.one_in(4);
    let count = rng.up_to(&[3, 6, 20, 90]);
    let mut piece =
        |_| if has_strays && rng.one_in(4) { rng.pick(&STRAYS) } else { rng.pick(&VALID[..kinds]).as_bytes() };
    Value::Text((0..count).flat_map(&mut piece).copied().collect())
}

/// A value of type `to` that is equal to `value`, or beside it, where there is one.
pub fn near(rng: &mut Rng, from: DataType, value: &Value, to: DataType) -> Value {
    let nearest = match *value {
        _ if rng.one_in(24) => return Value::Null,
        Value::Text(ref text) => {
            let shorter = &text[..text.len().saturating_sub(1)];
            return Value::text(rng.pick(&[text, text, text, shorter, &[text, &b"a"[..]].concat()]));
        }
        Value::Null if to.ty == Bytes => return text(rng),
        Value::Null => None,
        Value::Bits(bits) if to.ty == F64 => Some(widen(from.ty, bits)),
        Value::Bits(bits) if to.ty == F32 => Some(F32.of_float(from.ty.float(bits))),
        Value::Bits(bits) => {
            let coarser = Integer::read(from.ty, bits).divided_rounding_down(to.factor(from).unwrap_or(u128::MAX));
            coarser.times(from.factor(to)).and_then(|integer| integer.to_value(to.ty))
        }
    };
    match nearest.and_then(|value| value.bits()).filter(|_| !rng.one_in(12)) {
        Some(bits) => to.ty.wrap(bits.wrapping_add_signed(rng.pick(&[0, 0, 0, 1, -1]))),
        None => rng.pick(&edges(to.ty)),
    }
}

/// Makes clauses on some columns of a table.
pub struct Clauses<'t> {
    pub table: &'t [Column],
    pub columns: &'t [Expression],
}

/// Adds a column to `table`. With `may_tag`, the batch may carry its unit in place of the filter.
pub fn add_column(
    rng: &mut Rng,
    table: &mut Vec<Column>,
    data_type: DataType,
    live: &[bool],
    may_tag: bool,
) -> Expression {
    let shape = Shape::draw(rng, data_type.ty);
    let is_tagged = may_tag && rng.one_in(2);
    let is_declared = !is_tagged || rng.one_in(3);
    let bulk = &mut rng.fork();
    let values = pool(bulk, data_type).rows(bulk, live.len());
    let mut column = Column::new(bulk, data_type.ty, shape, values, live);
    column.set_unit(if is_tagged { data_type.unit } else { 0 });
    table.push(column);
    Expression::new(data_type, Node::Column { index: table.len() - 1, is_declared })
}

impl Clauses<'_> {
    pub fn any(&self, rng: &mut Rng) -> Clause {
        let mut value = rng.pick(self.columns);
        for _ in 0..rng.pick(&[1, 1, 1, 0, 2, 2, 3]) {
            value = self.function_of(rng, value);
        }
        self.test_of(rng, value)
    }

    pub fn test_of(&self, rng: &mut Rng, value: Expression) -> Clause {
        let order = rng.pick(&ORDERS);
        let mut operands = vec![value.clone()];
        let predicate = match rng.below(12) {
            0..7 => {
                let other = self.operand_for(rng, &value);
                let other = if rng.one_in(8) { self.same_kind_function_of(rng, other) } else { other };
                operands.insert(rng.pick(&[1, 1, 0]), other);
                let any = rng.pick(&COMPARISONS);
                Predicate::Compare { op: rng.pick(&[BSV_EQ, any, any]), flags: order }
            }
            7..9 => {
                operands.extend([0, 1].map(|_| self.operand_for(rng, &value)));
                Predicate::Between { flags: order | rng.flag(BSV_LOW_EXCLUSIVE) | rng.flag(BSV_HIGH_EXCLUSIVE) }
            }
            9 if value.data_type.ty == Bytes => {
                Predicate::Match(Pattern::new(BSV_PATTERN_LIKE, rng.pick(&["a%", "%é%", "_ %", "%b", ""]), 0))
            }
            9 if rng.one_in(2) => Predicate::Is(BSV_IS_NULL),
            _ => {
                let data_type = comparable_type(rng, value.data_type);
                let members = (0..rng.up_to(&[3, 12, 40])).map(|_| self.value_near(rng, &value, data_type)).collect();
                Predicate::In(Rc::new(Set::new(data_type.ty, members, order).with_unit(data_type.unit)))
            }
        };
        Clause { predicate, operands, negate: rng.one_in(4) }
    }

    fn value_near(&self, rng: &mut Rng, expression: &Expression, to: DataType) -> Value {
        let rows = self.table[0].values.len();
        let sample = (rows != 0).then(|| expression.value(self.table, rng.below(rows)).ok()).flatten();
        near(rng, expression.data_type, &sample.unwrap_or(Value::Null), to)
    }

    /// A column or a literal that can be compared with `value`.
    fn operand_for(&self, rng: &mut Rng, value: &Expression) -> Expression {
        let own = value.data_type;
        let column = rng.pick(self.columns);
        let other = column.data_type;
        if rng.one_in(3) && other.kind() == own.kind() && other.ty.is_float() == own.ty.is_float() {
            return column;
        }
        let data_type = if rng.one_in(3) { own } else { comparable_type(rng, own) };
        Expression::literal(data_type, self.value_near(rng, value, data_type))
    }

    /// Often a few bytes of some row, cut with no regard to characters.
    fn needle_for(&self, rng: &mut Rng, text: &Expression) -> Expression {
        match self.value_near(rng, text, text.data_type) {
            Value::Text(sample) if rng.one_in(2) => {
                let rest = &sample[rng.below(sample.len() + 1)..];
                Expression::literal(text.data_type, Value::text(&rest[..rest.len().min(rng.between(1, 5))]))
            }
            _ => {
                let other = self.operand_for(rng, text);
                if rng.one_in(3) { self.same_kind_function_of(rng, other) } else { other }
            }
        }
    }

    pub fn function_of(&self, rng: &mut Rng, value: Expression) -> Expression {
        let own = value.data_type;
        let on_error = rng.pick(&[0, 0, BSV_NULL_ON_ERROR]);
        match (own.kind(), rng.below(8)) {
            (BSV_UNIT_DATE | BSV_UNIT_TIMESTAMP, 0..2) => value.call(BSV_FN_YEAR, &[], 0),
            (BSV_UNIT_DATE | BSV_UNIT_TIMESTAMP, 2..5) => value.call(BSV_FN_MONTH + rng.below(5) as u32, &[], 0),
            (BSV_UNIT_TIMESTAMP, 5..7) => {
                value.cast(comparable_type(rng, DataType { unit: BSV_UNIT_DATE, ..own }), on_error)
            }
            (BSV_UNIT_DATE, 5) => {
                let to = comparable_type(rng, DataType { unit: BSV_UNIT_TIMESTAMP, ..own });
                value.cast(DataType { ty: if holds(to.ty, own.ty) { to.ty } else { I128 }, ..to }, on_error)
            }
            (BSV_UNIT_DECIMAL, 0..2) => value.cast(DataType::raw(F64), 0),
            (0, 0..2) if own.ty == Bytes => value.call(BSV_FN_LENGTH, &[], rng.flag(BSV_BINARY)),
            (0, 2..4) if own.ty == Bytes => {
                let needle = self.needle_for(rng, &value);
                value.call(BSV_FN_POSITION, &[needle], rng.flag(BSV_BINARY))
            }
            _ => self.same_kind_function_of(rng, value),
        }
    }

    /// A function whose result can be compared with its argument.
    fn same_kind_function_of(&self, rng: &mut Rng, value: Expression) -> Expression {
        let own = value.data_type;
        let on_error = rng.pick(&[0, 0, BSV_NULL_ON_ERROR]);
        match (own.kind(), rng.below(10)) {
            (_, 0..2) => self.choice(rng, value),
            (0, 2..4) if own.ty == Bytes => value.call(rng.pick(&[BSV_FN_TRIM, BSV_FN_LTRIM, BSV_FN_RTRIM]), &[], 0),
            (0, _) if own.ty == Bytes => {
                let start = rng.pick(&[1, 1, 1, 1, 2, 5, 70]);
                let count = rng.pick(&[2, 1, 3, 0, 13, 65, i64::MAX.into()]);
                let bounds = [start, count].map(|number| Expression::integer(DataType::raw(I64), number));
                value.call(BSV_FN_SUBSTRING, &bounds[..rng.pick(&[2, 2, 2, 1])], rng.pick(&[0, 0, BSV_BINARY]))
            }
            (0 | BSV_UNIT_DECIMAL | BSV_UNIT_DURATION, 2..4) => {
                value.call(BSV_FN_ABS, &[], on_error | rng.flag(BSV_WRAP))
            }
            (BSV_UNIT_DECIMAL, 4) if own.digits() == 0 => {
                let mask = Expression::literal(own, own.ty.wrap(rng.wide() >> rng.pick(&[0, 125])));
                value.call(BSV_FN_BIT_AND, &[mask], 0)
            }
            (BSV_UNIT_DECIMAL | BSV_UNIT_TIMESTAMP | BSV_UNIT_DURATION, 4..7) => self.arithmetic(rng, value, on_error),
            _ => {
                let other = comparable_type(rng, own);
                let ty = if holds(other.ty, own.ty) { other.ty } else { own.ty };
                value.cast(DataType { ty, unit: own.finer_unit(other) }, on_error)
            }
        }
    }

    fn arithmetic(&self, rng: &mut Rng, lhs: Expression, flags: u32) -> Expression {
        let own = lhs.data_type;
        let kind = if own.kind() == BSV_UNIT_DECIMAL { own.kind() } else { BSV_UNIT_DURATION };
        let column = rng.pick(self.columns);
        let rhs = if column.data_type.ty == own.ty && column.data_type.kind() == kind {
            column
        } else {
            let data_type = DataType { ty: own.ty, ..comparable_type(rng, DataType { unit: kind, ..own }) };
            Expression::integer(data_type, rng.pick(&[1, 7, 0, 100]))
        };
        let other = rhs.data_type;
        let (op, data_type) = if kind == BSV_UNIT_DECIMAL && rng.one_in(3) {
            (BSV_MULTIPLY, DataType::decimal(own.ty, own.digits() + other.digits()))
        } else {
            let unit = own.kind() | own.finer_unit(other) & 0xffff;
            (rng.pick(&[BSV_ADD, BSV_SUBTRACT]), DataType { unit, ..own })
        };
        Expression::new(data_type, Node::Arithmetic { op, sides: [lhs, rhs], flags })
    }

    /// `COALESCE` or `IF`.
    fn choice(&self, rng: &mut Rng, value: Expression) -> Expression {
        let other = self.operand_for(rng, &value);
        let types = [value.data_type, other.data_type];
        let holds_both = |ty: &Type| types.iter().all(|own| holds(*ty, own.ty));
        let Some(ty) = [types[0].ty, types[1].ty, I16, I32, I64, I128].into_iter().find(holds_both) else {
            return value;
        };
        let data_type = DataType { ty, unit: types[0].finer_unit(types[1]) };
        let arguments = if rng.one_in(2) { [value, other] } else { [other, value] };
        if rng.one_in(2) {
            let node = Node::Call { function: BSV_FN_COALESCE, arguments: arguments.to_vec(), flags: 0 };
            return Expression::new(data_type, node);
        }
        let tested = rng.pick(self.columns);
        Expression::new(data_type, Node::If { condition: self.test_of(rng, tested), branches: arguments })
    }
}
