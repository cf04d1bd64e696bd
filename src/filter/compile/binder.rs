//! The one front end. C, C++, Rust and Java all make their nodes here, by C's constants and flags, so a clause has one
//! meaning in all of them.
//!
//! The binder settles what a [`Tree`] leaves to its caller: it gives a literal the type of the operand beside it, widens
//! the operands of arithmetic to one type, drops casts that change nothing, and turns a comparison of a quotient into an
//! exact one. For `price * 2 < 24`, with `price` an I64 of scale 2 and I32 literals, it makes both literals I64s. Their
//! unit stays, so they are still whole numbers, and the kernels bring 24 to 2400.

use super::node::{NodeId, Shape};
use super::tree::Tree;
use crate::call::{Call, Result, Shared, fail};
use crate::column::{DataType, Type, Unit, is_scaled};
use crate::constants::*;
use crate::kernels::arithmetic::{self, Operator};
use crate::kernels::functions::{self, Definition, Function, MOST_ARGUMENTS, Takes};
use crate::kernels::logic::Connective;
use crate::kernels::membership::Set;
use crate::kernels::mixed::{self, Integer};
use crate::kernels::pattern::Pattern;
use crate::predicate::{CustomTest, Held, Predicate, flags};

#[derive(Default)]
pub struct Binder {
    /// Columns and literals need no binding, so they are added to it directly.
    pub tree: Tree,
}

/// Conditions. Each predicate takes `BSV_NEGATE` and a float order.
impl Binder {
    pub fn compare(&mut self, cx: &Call, lhs: NodeId, op: u32, rhs: NodeId, flags: u32) -> Result<NodeId> {
        let predicate = flags::compare(cx, op, flags, BSV_NEGATE)?;
        self.compare_by(cx, predicate, [lhs, rhs], flags & BSV_NEGATE != 0)
    }

    pub fn between(&mut self, cx: &Call, [values, low, high]: [NodeId; 3], flags: u32) -> Result<NodeId> {
        let (strictness, order) = flags::between(cx, flags, BSV_NEGATE)?;
        let negate = flags & BSV_NEGATE != 0;
        self.check_known(cx, &["values", "low", "high"], &[values, low, high])?;
        if [values, low, high].iter().any(|&id| self.quotient(id).is_some()) {
            let [above, below] = strictness.comparisons().map(|op| Predicate::Compare(op, order));
            let above = self.compare_by(cx, above, [values, low], false)?;
            let below = self.compare_by(cx, below, [values, high], false)?;
            let both = self.and(cx, &[above, below])?;
            return if negate { self.not(cx, both) } else { Ok(both) };
        }
        let low = self.fit(cx, low, values)?;
        let high = self.fit(cx, high, values)?;
        let values = self.fit_to_float(cx, values, low)?;
        self.check_supported(cx, ["values", "low"], [values, low])?;
        self.check_supported(cx, ["values", "high"], [values, high])?;
        self.tree.test(cx, Predicate::Between(strictness, order), &[values, low, high], negate)
    }

    pub fn is(&mut self, cx: &Call, mut values: NodeId, test: u32, flags: u32) -> Result<NodeId> {
        flags::order(cx, flags, BSV_NEGATE)?;
        let predicate = flags::is(cx, test)?;
        self.check_known(cx, &["values"], &[values])?;
        if let Some((flags, [dividend, divisor])) = self.quotient(values).filter(|_| test == BSV_IS_NULL) {
            // Its sign is null where it is.
            let zero = self.zero(cx)?;
            let sign = Function::new(&functions::QUOTIENT_AGAINST_VALUE, flags);
            values = self.tree.apply(cx, sign, &[dividend, divisor, zero])?;
        }
        self.tree.test(cx, predicate, &[values], flags & BSV_NEGATE != 0)
    }

    pub fn matches(&mut self, cx: &Call, strings: NodeId, pattern: Shared<Pattern>, flags: u32) -> Result<NodeId> {
        flags::order(cx, flags, BSV_NEGATE)?;
        self.tree.test(cx, Predicate::Match(Held::Shared(pattern)), &[strings], flags & BSV_NEGATE != 0)
    }

    pub fn is_in(&mut self, cx: &Call, values: NodeId, set: Shared<Set>, flags: u32) -> Result<NodeId> {
        set.check_order(cx, flags::order(cx, flags, BSV_NEGATE)?)?;
        self.check_known(cx, &["values"], &[values])?;
        mixed::check_supported(cx, ["values", "set"], self.tree.data_type(values), set.data_type)
            .map_err(|failed| self.tree.blame(cx, failed, &[values]))?;
        self.tree.test(cx, Predicate::In(Held::Shared(set)), &[values], flags & BSV_NEGATE != 0)
    }

    pub fn custom(&mut self, cx: &Call, values: NodeId, test: CustomTest, flags: u32) -> Result<NodeId> {
        flags::order(cx, flags, BSV_NEGATE)?;
        self.tree.test(cx, Predicate::Custom(test), &[values], flags & BSV_NEGATE != 0)
    }

    pub fn and(&mut self, cx: &Call, terms: &[NodeId]) -> Result<NodeId> {
        self.tree.group(cx, Connective::And, terms)
    }

    pub fn or(&mut self, cx: &Call, terms: &[NodeId]) -> Result<NodeId> {
        self.tree.group(cx, Connective::Or, terms)
    }

    pub fn not(&mut self, cx: &Call, term: NodeId) -> Result<NodeId> {
        self.tree.not(cx, term)
    }

    fn compare_by(
        &mut self,
        cx: &Call,
        op: Predicate<'static>,
        [lhs, rhs]: [NodeId; 2],
        negate: bool,
    ) -> Result<NodeId> {
        self.check_known(cx, &["lhs", "rhs"], &[lhs, rhs])?;
        let rhs = self.fit(cx, rhs, lhs)?;
        let lhs = self.fit(cx, lhs, rhs)?;
        self.check_supported(cx, ["lhs", "rhs"], [lhs, rhs])?;
        // `a / b op c` is `sign(a / b - c) op 0`. Any other use of a quotient is left for the tree to refuse.
        let operands = match (self.quotient(lhs), self.quotient(rhs)) {
            _ if !matches!(op, Predicate::Compare(op, _) if op.is_strict()) => [lhs, rhs],
            (Some((flags, [dividend, divisor])), None) => {
                let sign = Function::new(&functions::QUOTIENT_AGAINST_VALUE, flags);
                [self.tree.apply(cx, sign, &[dividend, divisor, rhs])?, self.zero(cx)?]
            }
            (None, Some((flags, [dividend, divisor]))) => {
                let sign = Function::new(&functions::VALUE_AGAINST_QUOTIENT, flags);
                [self.zero(cx)?, self.tree.apply(cx, sign, &[lhs, dividend, divisor])?]
            }
            _ => [lhs, rhs],
        };
        self.tree.test(cx, op, &operands, negate)
    }

    /// The flags and the operands of a division that no integer can hold.
    fn quotient(&self, id: NodeId) -> Option<(u32, [NodeId; 2])> {
        let Shape::Apply(function, [dividend, divisor, _]) = self.tree.node(id).shape else { return None };
        (self.tree.data_type(id).meaning() == Unit::Fraction).then_some((function.flags, [dividend, divisor]))
    }

    fn zero(&mut self, cx: &Call) -> Result<NodeId> {
        self.tree.literal(cx, DataType::new(Type::I8, Unit::Literal), Some(&[0]))
    }
}

/// Values.
impl Binder {
    pub fn arithmetic(&mut self, cx: &Call, lhs: NodeId, op: u32, rhs: NodeId, flags: u32) -> Result<NodeId> {
        flags::order(cx, flags, arithmetic::Rules::FLAGS)?;
        let operator = Operator::of(cx, op)?;
        let function = Function::new(functions::operator(operator), flags & !flags::ORDERS);
        let operands = self.in_one_type(cx, [lhs, rhs])?;
        let [lhs, rhs] = operands.map(|id| self.tree.data_type(id));
        if let Ok(ty) = arithmetic::result_type(cx, lhs, rhs)
            && arithmetic::plan_units(cx, lhs, operator, rhs).is_ok_and(|plan| plan.result == Unit::Fraction)
        {
            return self.tree.apply_as(cx, function, &operands, DataType::new(ty, Unit::Fraction));
        }
        self.tree.apply(cx, function, &operands)
    }

    pub fn cast(&mut self, cx: &Call, value: NodeId, to: DataType, flags: u32) -> Result<NodeId> {
        flags::only(cx, flags, functions::CAST.flags)?;
        let from = self.tree.operand(cx, "value", value)?;
        let is_literal = matches!(self.tree.node(value).shape, Shape::Literal(_));
        if from.ty == Type::Null && is_literal {
            return self.tree.literal(cx, to, None);
        }
        // A unit of 0 keeps the value's own, but would leave a decimal's digits unexplained.
        let keeps_unit =
            to.unit == 0 && !is_scaled(from.unit) && (from.ty.is_float() || from.meaning() != Unit::FromBatch);
        if from.ty == to.ty && (from.unit == to.unit || keeps_unit) {
            return self.tree.by_value(cx, value);
        }
        self.tree.apply(cx, Function { target: Some(to), ..Function::new(&functions::CAST, flags) }, &[value])
    }

    /// `code` is a `BSV_FN_` constant.
    pub fn call(&mut self, cx: &Call, code: u32, arguments: &[NodeId], flags: u32) -> Result<NodeId> {
        let check_call = |name: &str, takes_count: bool, allowed: u32| {
            if !takes_count {
                fail!(cx, Argument, "count: {name} doesn't take {} arguments", arguments.len());
            }
            flags::only(cx, flags, allowed)
        };
        if code == BSV_FN_COALESCE {
            check_call("COALESCE", !arguments.is_empty(), 0)?;
            let values = self.alternatives(cx, arguments)?;
            return self.tree.coalesce(cx, &values);
        }
        if code == BSV_FN_IF {
            check_call("IF", arguments.len() == 3, 0)?;
            let values = self.alternatives(cx, &arguments[1..])?;
            return self.tree.choose(cx, arguments[0], values[0], values[1]);
        }
        let Some(definition) = functions::FUNCTIONS.iter().find(|definition| definition.code == code) else {
            fail!(cx, Argument, "function: {code:#x} is not a BSV_FN_ constant")
        };
        let left_out = definition.parameters.get(arguments.len()..);
        let is_optional = |takes| matches!(takes, Takes::Count { is_optional: true, .. });
        let takes_count = left_out.is_some_and(|rest| rest.iter().all(|parameter| is_optional(parameter.1)));
        check_call(definition.name, takes_count, definition.flags)?;
        self.apply(cx, definition, arguments, flags)
    }

    fn apply(&mut self, cx: &Call, definition: &'static Definition, given: &[NodeId], flags: u32) -> Result<NodeId> {
        let mut arguments = [0; MOST_ARGUMENTS];
        let arguments = &mut arguments[..given.len()];
        arguments.copy_from_slice(given);
        for (parameter, &id) in definition.parameters.iter().zip(given) {
            if let Takes::Count { least, .. } = parameter.1 {
                self.check_count(cx, parameter.0, id, least)?;
            }
        }
        if let [lhs, rhs] = *given
            && definition.parameters.iter().all(|parameter| parameter.1 == Takes::Number)
        {
            arguments.copy_from_slice(&self.in_one_type(cx, [lhs, rhs])?);
        }
        self.tree.apply(cx, Function::new(definition, flags), arguments)
    }

    fn check_count(&self, cx: &Call, name: &str, id: NodeId, least: usize) -> Result {
        let unit = self.tree.operand(cx, name, id)?.meaning();
        if !unit.is_whole() || self.integer(id).is_none_or(|count| count < Integer::from(least as i128)) {
            fail!(cx, Unsupported, "{name}: node {id} is not an integer literal of at least {least}");
        }
        Ok(())
    }
}

/// Literals and widening.
impl Binder {
    /// The operands of arithmetic. A literal with no type of its own takes the other's, and then the narrower is widened.
    fn in_one_type(&mut self, cx: &Call, mut operands: [NodeId; 2]) -> Result<[NodeId; 2]> {
        self.tree.operand(cx, "lhs", operands[0])?;
        self.tree.operand(cx, "rhs", operands[1])?;
        let is_untyped = operands.map(|id| self.tree.data_type(id).unit == BSV_UNIT_LITERAL);
        for side in [0, 1] {
            let [own, other] = [operands[side], operands[1 - side]];
            let adapts = is_untyped[side] && !is_untyped[1 - side];
            operands[side] = if adapts { self.fit(cx, own, other)? } else { self.fit_to_float(cx, own, other)? };
        }
        let [lhs, rhs] = operands.map(|id| self.tree.data_type(id).ty);
        if lhs.width() == 0 || rhs.width() == 0 {
            return Ok(operands);
        }
        let Some(ty) = lhs.union(rhs) else {
            let nodes = self.tree.describe(&operands);
            fail!(
                cx,
                Unsupported,
                "{nodes}: lhs has type {lhs}, and rhs has type {rhs}, but no type holds both: cast one"
            )
        };
        Ok([self.widen(cx, operands[0], ty)?, self.widen(cx, operands[1], ty)?])
    }

    fn widen(&mut self, cx: &Call, id: NodeId, ty: Type) -> Result<NodeId> {
        let own = self.tree.data_type(id);
        match self.integer(id) {
            _ if own.ty == ty => Ok(id),
            Some(integer) => self.tree.literal(cx, DataType { ty, ..own }, Some(&integer.wrapped(ty))),
            None => {
                let target = Some(DataType::new(ty, Unit::FromBatch));
                self.tree.apply(cx, Function { target, ..Function::new(&functions::CAST, 0) }, &[id])
            }
        }
    }

    /// The values of a choice. A literal keeps its type, which the result's must hold. One with no type of its own gives way
    /// where that would take a type wider than any of them.
    fn alternatives(&mut self, cx: &Call, given: &[NodeId]) -> Result<Vec<NodeId>> {
        given.iter().try_for_each(|&id| self.tree.operand(cx, "arguments", id).map(drop))?;
        let mut values = cx.copied(given)?;
        let is_typed = |&id: &NodeId| self.integer(id).is_none() && self.tree.data_type(id).ty != Type::Null;
        let Some(typed) = given.iter().copied().find(is_typed) else { return Ok(values) };
        for value in &mut values {
            let [own, other] = [*value, typed].map(|id| self.tree.data_type(id));
            let adapts = own.unit == BSV_UNIT_LITERAL && !own.ty.holds(other.ty) && !other.ty.holds(own.ty);
            *value = if adapts { self.fit(cx, *value, typed)? } else { self.fit_to_float(cx, *value, typed)? };
            self.check_supported(cx, ["one argument", "another"], [typed, *value])?;
        }
        Ok(values)
    }

    /// `id` in the type of `other`, if it is an integer literal and that type has its value.
    fn fit(&mut self, cx: &Call, id: NodeId, other: NodeId) -> Result<NodeId> {
        let own = self.tree.data_type(id);
        let ty = self.tree.data_type(other).ty;
        match self.integer(id) {
            Some(integer) if ty != own.ty && ty.is_integer() && integer.fits(ty) => {
                self.tree.literal(cx, DataType { ty, ..own }, Some(&integer.wrapped(ty)))
            }
            _ => self.fit_to_float(cx, id, other),
        }
    }

    /// The same only if `other` is a float. Engines disagree on the integers that it has to round.
    fn fit_to_float(&mut self, cx: &Call, id: NodeId, other: NodeId) -> Result<NodeId> {
        let ty = self.tree.data_type(other).ty;
        let digits = if ty == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        match self.integer(id).filter(|_| ty.is_float() && self.tree.data_type(id).meaning().is_whole()) {
            Some(integer) if integer.magnitude <= 1 << digits => {
                self.tree.float(cx, ty, functions::nearest_float(integer, 0))
            }
            _ => Ok(id),
        }
    }

    fn integer(&self, id: NodeId) -> Option<Integer> {
        let ty = Some(self.tree.data_type(id).ty).filter(|ty| ty.is_integer())?;
        Some(Integer::read(ty, self.tree.value(id)?))
    }

    fn check_known(&self, cx: &Call, names: &[&str], ids: &[NodeId]) -> Result {
        names.iter().zip(ids).try_for_each(|(name, &id)| self.tree.known(cx, name, id).map(drop))
    }

    fn check_supported(&self, cx: &Call, names: [&str; 2], ids: [NodeId; 2]) -> Result {
        let [a, b] = ids.map(|id| self.tree.data_type(id));
        mixed::check_supported(cx, names, a, b).map_err(|failed| self.tree.blame(cx, failed, &ids))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::Status;
    use crate::simd::Backend;

    /// The type of `column + literal`, where the literal is an I64 of 1.
    fn sum(column: DataType, literal: Unit) -> std::result::Result<DataType, Status> {
        let cx = &Call::new(Backend::portable());
        let mut binder = Binder::default();
        let mut bind = || {
            let lhs = binder.tree.column(cx, 0, column)?;
            let rhs = binder.tree.literal(cx, DataType::new(Type::I64, literal), Some(&1i64.to_ne_bytes()))?;
            let sum = binder.arithmetic(cx, lhs, BSV_ADD, rhs, 0)?;
            Ok(binder.tree.data_type(sum))
        };
        bind().map_err(|failed| cx.report(failed).status)
    }

    #[test]
    fn a_literal_takes_its_neighbours_type_and_a_typed_number_widens_it() {
        let price = DataType::new(Type::I32, Unit::Decimal(2));
        assert_eq!(sum(price, Unit::Literal), Ok(price));
        assert_eq!(sum(price, Unit::WHOLE), Ok(DataType { ty: Type::I64, ..price }));
        assert_eq!(sum(price, Unit::Raw), Err(Status::Type));
        assert_eq!(sum(DataType::raw(Type::F32), Unit::Literal).map(|sum| sum.ty), Ok(Type::F32));
        assert_eq!(sum(DataType::raw(Type::F32), Unit::Decimal(2)), Err(Status::Unsupported));
    }
}
