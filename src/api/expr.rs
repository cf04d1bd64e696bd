//! Expressions, as immutable trees that may share their parts.

use super::pattern::Pattern;
use super::set::Set;
use super::types::{Comparison, Scalar, Type, Unit, data_type, literal_type};
use crate::column::{self, DataType};
use crate::constants::*;
use crate::predicate::Callback;
use std::fmt;
use std::sync::Arc;

/// A longer list of literals is made a set at once. A shorter one is bound member by member, and the filter joins those.
const MOST_BOUND_MEMBERS: usize = 64;

/// An expression with SQL's three-valued logic, for [`Filter::new`](super::Filter::new), which checks its types.
///
/// `&`, `|` and `!` are `AND`, `OR` and `NOT`, and `+ - * / %` are checked arithmetic. Numbers, booleans and strings
/// convert to literals. Comparisons go by exact value across integer types, decimal scales and resolutions of time.
/// An integer literal is a whole number beside a decimal, and counts the unit of a date or a time. An integer column
/// against a float, or a date against a timestamp, needs a [cast](Expr::cast).
///
/// ```
/// use bitsieve::api::{Column, Expr, Filter, Type, Unit};
///
/// let shipped = Expr::unit_column(0, Type::I32, Unit::Date);
/// let price = Expr::unit_column(1, Type::I64, Unit::Decimal(2));
/// let filter = Filter::new(&(shipped.year().eq(1994) & (&price * 2).lt(25)))?;
///
/// let columns = [Column::numbers(&[8766, 9130, 9131]), Column::numbers(&[1250i64, 1249, 100])];
/// assert_eq!(filter.run(&columns, 3, None)?.indices().collect::<Vec<_>>(), [1]);
/// # Ok::<(), bitsieve::api::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Expr(pub(super) Arc<Node>);

pub(super) struct Node {
    pub op: Op,
    pub flags: u32,
    pub operands: Vec<Expr>,
}

/// A call of the binder, with C's constants.
#[derive(Clone)]
pub(super) enum Op {
    /// With its name, if it was found by that.
    Column(usize, DataType, Option<Arc<str>>),
    /// `None` is a null.
    Literal(DataType, Option<Box<[u8]>>),
    Compare(u32),
    Between,
    Is(u32),
    Like(Box<str>),
    Match(Pattern),
    In(Set),
    /// Of literals of this type.
    InList(DataType, Vec<Expr>),
    Custom(Arc<dyn Callback>),
    And,
    Or,
    Not,
    Arithmetic(u32),
    Cast(DataType),
    Call(u32),
    /// A mistake in the making, which compiling reports.
    Invalid(Box<str>),
}

/// Columns and literals.
impl Expr {
    /// Column `index` of each batch. `ty` is that of its values, or of its dictionary's. Integers are whole numbers.
    pub fn column(index: usize, ty: Type) -> Self {
        Self::new(Op::Column(index, data_type(ty.core(), None), None), [])
    }

    /// The same for decimals, dates and times. A batch whose column has another unit is refused.
    pub fn unit_column(index: usize, ty: Type, unit: Unit) -> Self {
        Self::new(Op::Column(index, data_type(ty.core(), Some(unit)), None), [])
    }

    /// `count` of some unit: `Expr::unit_literal(5, Unit::Decimal(2))` is 0.05.
    pub fn unit_literal(count: impl Into<i128>, unit: Unit) -> Self {
        let count = count.into();
        // The narrower it is, the less arithmetic has to widen the other side.
        match (i32::try_from(count), i64::try_from(count)) {
            (Ok(count), _) => Self::literal(&count, Some(unit)),
            (_, Ok(count)) => Self::literal(&count, Some(unit)),
            _ => Self::literal(&count, Some(unit)),
        }
    }

    /// A date of the proleptic Gregorian calendar. Compiling refuses one that doesn't exist.
    pub fn date(year: i32, month: u32, day: u32) -> Self {
        match days_since_1970(year, month, day) {
            Some(days) => Self::literal(&days, Some(Unit::Date)),
            None => Self::invalid(format_args!(
                "{year}-{month:02}-{day:02} is not a date, or is more days from 1970 than 32 bits hold"
            )),
        }
    }

    /// `NULL`, which goes with every type.
    pub fn null() -> Self {
        Self::new(Op::Literal(DataType::raw(column::Type::Null), None), [])
    }

    pub(super) fn literal<T: Scalar + ?Sized>(value: &T, unit: Option<Unit>) -> Self {
        Self::new(Op::Literal(literal_type(T::TYPE.core(), unit), Some(value.bytes().into())), [])
    }

    /// The type and the bytes of a literal that isn't null.
    pub(super) fn as_literal(&self) -> Option<(DataType, &[u8])> {
        if let Op::Literal(data_type, Some(bytes)) = &self.0.op { Some((*data_type, bytes)) } else { None }
    }
}

/// Conditions.
impl Expr {
    /// The `AND` of any number of conditions, which is TRUE with none.
    pub fn all(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::And, terms)
    }

    /// The `OR` of any number of conditions, which is FALSE with none.
    pub fn any(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::new(Op::Or, terms)
    }

    /// `self op other`.
    pub fn compare(&self, op: Comparison, other: impl Into<Self>) -> Self {
        Self::new(Op::Compare(op as u32), [self.clone(), other.into()])
    }

    /// `self = other`.
    pub fn eq(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Eq, other)
    }

    /// `self <> other`.
    pub fn ne(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Ne, other)
    }

    /// `self < other`.
    pub fn lt(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Lt, other)
    }

    /// `self <= other`.
    pub fn le(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Le, other)
    }

    /// `self > other`.
    pub fn gt(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Gt, other)
    }

    /// `self >= other`.
    pub fn ge(&self, other: impl Into<Self>) -> Self {
        self.compare(Comparison::Ge, other)
    }

    /// `self BETWEEN low AND high`, bounds included.
    pub fn between(&self, low: impl Into<Self>, high: impl Into<Self>) -> Self {
        Self::new(Op::Between, [self.clone(), low.into(), high.into()])
    }

    /// `self IN (members)`. Literals become a set when the filter is compiled.
    pub fn is_in(&self, members: impl IntoIterator<Item: Into<Self>>) -> Self {
        let members: Vec<Self> = members.into_iter().map(Into::into).collect();
        let type_of = |member: &Self| member.as_literal().map(|(data_type, _)| data_type);
        match members.get(MOST_BOUND_MEMBERS).and_then(type_of) {
            Some(data_type) if members.iter().all(|member| type_of(member) == Some(data_type)) => {
                self.unary(Op::InList(data_type, members))
            }
            _ => Self::any(members.into_iter().map(|member| self.eq(member))),
        }
    }

    /// `self IN (set)`.
    pub fn in_set(&self, set: &Set) -> Self {
        self.unary(Op::In(set.clone()))
    }

    /// `self LIKE pattern`, as [`Syntax::LIKE`](super::Syntax::LIKE) reads it.
    pub fn like(&self, pattern: &str) -> Self {
        self.unary(Op::Like(pattern.into()))
    }

    /// Whether a string matches.
    pub fn matches(&self, pattern: &Pattern) -> Self {
        self.unary(Op::Match(pattern.clone()))
    }

    /// `self IS NULL`.
    pub fn is_null(&self) -> Self {
        self.unary(Op::Is(BSV_IS_NULL))
    }

    /// `self IS TRUE`.
    pub fn is_true(&self) -> Self {
        self.unary(Op::Is(BSV_IS_TRUE))
    }

    /// `self IS FALSE`.
    pub fn is_false(&self) -> Self {
        self.unary(Op::Is(BSV_IS_FALSE))
    }

    /// Whether a float is NaN.
    pub fn is_nan(&self) -> Self {
        self.unary(Op::Is(BSV_IS_NAN))
    }

    /// Whether a float is neither NaN nor infinite.
    pub fn is_finite(&self) -> Self {
        self.unary(Op::Is(BSV_IS_FINITE))
    }

    /// Whether a float is infinite.
    pub fn is_infinite(&self) -> Self {
        self.unary(Op::Is(BSV_IS_INFINITE))
    }

    /// Whether a string is valid UTF-8.
    pub fn is_utf8(&self) -> Self {
        self.unary(Op::Is(BSV_IS_UTF8))
    }
}

impl Expr {
    pub(super) fn new(op: Op, operands: impl IntoIterator<Item = Self>) -> Self {
        Self(Arc::new(Node { op, flags: 0, operands: operands.into_iter().collect() }))
    }

    pub(super) fn unary(&self, op: Op) -> Self {
        Self::new(op, [self.clone()])
    }

    pub(super) fn invalid(message: fmt::Arguments) -> Self {
        Self::new(Op::Invalid(message.to_string().into()), [])
    }
}

impl fmt::Debug for Expr {
    /// [`Filter::explain`](super::Filter::explain) shows the whole.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Expr").finish_non_exhaustive()
    }
}

impl Drop for Node {
    /// Generated SQL chains so many terms that dropping them by recursion would overflow the stack.
    fn drop(&mut self) {
        while let Some(operand) = self.operands.pop() {
            if let Some(mut node) = Arc::into_inner(operand.0) {
                self.operands.append(&mut node.operands);
            }
        }
    }
}

fn days_since_1970(year: i32, month: u32, day: u32) -> Option<i32> {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    let month_lengths = [31, 28 + u32::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (length, earlier_months) = month_lengths.get(..month as usize)?.split_last()?;
    if !(1..=*length).contains(&day) {
        return None;
    }
    let days_to_end_of = |year: i64| 365 * year + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let new_year = days_to_end_of(i64::from(year) - 1) - days_to_end_of(1969);
    (new_year + i64::from(earlier_months.iter().sum::<u32>() + day - 1)).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::days_since_1970;

    #[test]
    fn the_dates_that_exist_are_consecutive_days() {
        let dates =
            (-401..2401).flat_map(|year| (0..14).flat_map(move |month| (0..33).map(move |day| (year, month, day))));
        let days: Vec<_> = dates.filter_map(|(year, month, day)| days_since_1970(year, month, day)).collect();
        assert!(days.windows(2).all(|pair| pair[1] == pair[0] + 1));
        assert_eq!(days_since_1970(1970, 1, 1), Some(0));
        assert_eq!(days_since_1970(2000, 3, 1), Some(11_017));
        assert_eq!(days_since_1970(1900, 2, 29), None);
        assert_eq!(days_since_1970(i32::MAX, 1, 1), None);
    }
}
