//! The predicates: what each takes, costs and runs, and how a plan shows it.

use super::custom::CustomTest;
use crate::call::{Call, Result, Shared, fail};
use crate::column::{Column, DataType, Type};
use crate::driver::Job;
use crate::kernels::compare::{Comparison, FloatOrder, Strictness};
use crate::kernels::logic::{self, Connective, Property};
use crate::kernels::membership::Set;
use crate::kernels::mixed;
use crate::kernels::pattern::Pattern;
use crate::kernels::text::{self, SearchMemory};
use std::fmt::{self, Display};

/// A pattern or set. A direct call borrows it, since threads that counted their references would slow one another.
pub enum Held<'a, T> {
    Borrowed(&'a T),
    Shared(Shared<T>),
}

impl<T> Clone for Held<'_, T> {
    fn clone(&self) -> Self {
        match self {
            Self::Borrowed(value) => Self::Borrowed(value),
            Self::Shared(value) => Self::Shared(value.clone()),
        }
    }
}

impl<T> std::ops::Deref for Held<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Borrowed(value) => value,
            Self::Shared(value) => value,
        }
    }
}

/// A test of one to three operands, with its flags parsed. Negation is the job's.
#[derive(Clone)]
pub enum Predicate<'a> {
    /// A BOOL operand as a condition.
    Truth,
    Logic(Connective),
    Compare(Comparison, Option<FloatOrder>),
    /// Of the values, the low bound and the high one.
    Between(Strictness, Option<FloatOrder>),
    Is(Property),
    Contains(&'a [u8]),
    Match(Held<'a, Pattern>),
    In(Held<'a, Set>),
    Custom(CustomTest),
}

impl Predicate<'_> {
    /// What its operands are called in messages. There is a name for each.
    pub fn operand_names(&self) -> &'static [&'static str] {
        match self {
            Self::Truth | Self::Is(_) | Self::In(_) | Self::Custom(_) => &["values"],
            Self::Logic(_) | Self::Compare(..) => &["lhs", "rhs"],
            Self::Between(..) => &["values", "low", "high"],
            Self::Contains(_) | Self::Match(_) => &["strings"],
        }
    }

    /// Refuses operands of types or units that it doesn't take.
    pub fn check(&self, cx: &Call, types: &[DataType]) -> Result {
        let names = self.operand_names();
        if let Some(index) = types.iter().position(|operand| operand.ty == Type::Any)
            && self.reads_values()
        {
            fail!(cx, Type, "{} has type ANY, which allows only IS NULL", names[index]);
        }
        let comparable = |a: usize, b: usize, order| mixed::check(cx, [names[a], names[b]], types[a], types[b], order);
        match self {
            Self::Truth | Self::Logic(_) => {
                names.iter().zip(types).try_for_each(|(name, operand)| logic::check_bool(cx, name, operand.ty))
            }
            Self::Compare(_, order) => comparable(0, 1, *order).map(drop),
            Self::Between(_, order) => {
                mixed::check_between(cx, [names[0], names[1], names[2]], [types[0], types[1], types[2]], *order)
                    .map(drop)
            }
            Self::Is(property) => property.check(cx, names[0], types[0].ty),
            Self::Contains(_) | Self::Match(_) => text::check_bytes(cx, names[0], types[0].ty),
            Self::In(set) => mixed::check(cx, [names[0], "set"], types[0], set.data_type, Some(set.order())).map(drop),
            Self::Custom(test) => test.check(cx, types[0]),
        }
    }

    /// Runs its kernel, which checks the types too.
    #[inline(always)]
    pub fn test(&self, cx: &Call, columns: &[&Column], job: &Job, memory: &mut SearchMemory) -> Result {
        match self {
            Self::Truth => logic::truth(cx, columns[0], job),
            Self::Logic(connective) => logic::connect(cx, columns[0], *connective, columns[1], job),
            Self::Compare(op, order) => mixed::compare(cx, columns[0], *op, columns[1], *order, job),
            Self::Between(strictness, order) => {
                mixed::between(cx, columns[0], [columns[1], columns[2]], *strictness, *order, job)
            }
            Self::Is(property) => logic::is(cx, columns[0], *property, job),
            Self::Contains(needle) => text::contains(cx, columns[0], needle, job),
            Self::Match(pattern) => pattern.matches(cx, columns[0], job, memory),
            Self::In(set) => mixed::is_in(cx, columns[0], set, job),
            Self::Custom(test) => test.run(cx, columns[0], job),
        }
    }

    /// Roughly the eighths of a cycle that a row takes, beyond reading its operands.
    pub fn cost(&self) -> usize {
        match self {
            Self::Truth | Self::Logic(_) | Self::Compare(..) | Self::Between(..) => 0,
            Self::Is(property) => property.cost(),
            Self::Contains(needle) => 8 * needle.len().min(12),
            Self::Match(pattern) => 8 * pattern.cost(),
            Self::In(set) => 8 * set.cost(),
            Self::Custom(_) => CustomTest::COST,
        }
    }

    /// False if only the nulls matter.
    pub fn reads_values(&self) -> bool {
        !matches!(self, Self::Is(Property::Null))
    }

    /// Whether its answer depends on the order of the values, and not only on which are equal.
    pub fn uses_order(&self) -> bool {
        use Comparison::{Ge, Gt, Le, Lt};
        matches!(self, Self::Compare(Lt | Le | Gt | Ge, _) | Self::Between(..))
    }

    /// Whether a null first operand settles the answer, so that the second need not be computed.
    pub fn is_strict(&self) -> bool {
        matches!(self, Self::Compare(op, _) if op.is_strict())
    }

    /// As SQL would have it. `operand` shows the one at an index.
    pub fn show<D: Display>(&self, operand: impl Fn(usize) -> D) -> impl Display {
        fmt::from_fn(move |f| {
            write!(f, "{}", operand(0))?;
            match self {
                Self::Truth => Ok(()),
                Self::Logic(connective) => write!(f, " {} {}", connective.keyword(), operand(1)),
                Self::Compare(op, _) => write!(f, " {} {}", op.symbol(), operand(1)),
                Self::Between(strictness, _) => {
                    let note = |is_strict| if is_strict { " (exclusive)" } else { "" };
                    write!(f, " BETWEEN {}{}", operand(1), note(strictness.low))?;
                    write!(f, " AND {}{}", operand(2), note(strictness.high))
                }
                Self::Is(property) => write!(f, " IS {}", property.keyword()),
                Self::Contains(needle) => write!(f, " CONTAINS '{}'", needle.escape_ascii()),
                Self::Match(pattern) => write!(f, " {}", **pattern),
                Self::In(set) => write!(f, " {}", **set),
                Self::Custom(_) => f.write_str(" PASSES THE CALLER'S TEST"),
            }
        })
    }
}
