//! The members of a set in the form that tests rows, and those of them that it keeps in order.

use super::byte_strings::{ByteStrings, sorted_distinct};
use super::hashed_strings::HashedStrings;
use super::keys::{Keys, Skipped, for_each_column};
use super::numbers::{NumberSet, Recipe};
use super::sorted_numbers::{NumberCollector, SortedNumbers};
use super::strings::StringSet;
use crate::call::{Call, Result};
use crate::column::{Column, DataType, Operand, Type, Values};
use crate::driver::{self, Job};
use crate::kernels::compare::FloatOrder;
use crate::kernels::logic;

/// A list of up to this many rows is sorted, which takes some tens of microseconds.
const MOST_SORTED: usize = 4096;
/// Longer strings cost more to hash than their addresses cost to sort.
const LONG_STRING: usize = 256;

pub enum Members {
    /// With none, it serves every type.
    Bools(SortedNumbers),
    Numbers(SortedNumbers, NumberSet),
    /// With the least and the greatest.
    ManyNumbers(SortedNumbers, NumberSet),
    Strings(StringSet),
    /// With the least and the greatest.
    ManyStrings(ByteStrings, HashedStrings),
}

/// What is to be built.
#[derive(Clone, Copy)]
pub struct Request {
    pub ty: Type,
    pub order: FloatOrder,
    pub is_approximate: bool,
}

impl Members {
    pub fn of_columns(cx: &Call, request: Request, columns: &[Operand]) -> Result<(Self, Skipped)> {
        let Request { ty, order, is_approximate } = request;
        let mut skipped = Skipped::default();
        if ty == Type::Bytes {
            let strings = read_strings(cx, columns, &mut skipped)?;
            return Ok((Self::of_strings(cx, &strings, is_approximate)?, skipped));
        }
        let rows: usize = columns.iter().map(|column| column.plain().map_or(column.rows(), Column::varying_rows)).sum();
        if rows > MOST_SORTED && ty.width() != 0 {
            let keys = Keys { columns, ty, order };
            let survey = keys.survey(cx)?;
            // With only nulls and NaNs there is no range, and the list below has at most one member.
            if let Some(ends) = survey.ends {
                let set = NumberSet::new(cx, &keys, &survey, Recipe { are_distinct: false, is_approximate })?;
                return Ok((Self::ManyNumbers(SortedNumbers::of_bits(cx, ty, &ends)?, set), survey.skipped));
            }
        }
        let mut numbers = NumberCollector::new(ty, order);
        for_each_column(cx, columns, &mut |column| {
            column.for_each_row(cx, &mut |_, member| {
                skipped.has_null |= member.is_none();
                member.map_or(Ok(()), |member| numbers.push(cx, member))
            })
        })?;
        Ok((Self::of_numbers(cx, request, numbers)?, skipped))
    }

    /// The members are as [`Values::Constant`] holds them. Numbers are sorted however many they are.
    pub fn of_values(cx: &Call, request: Request, members: &[&[u8]]) -> Result<Self> {
        if request.ty == Type::Bytes {
            return Self::of_strings(cx, members, request.is_approximate);
        }
        let mut numbers = NumberCollector::new(request.ty, request.order);
        members.iter().try_for_each(|member| numbers.push(cx, member))?;
        Self::of_numbers(cx, request, numbers)
    }

    fn of_numbers(cx: &Call, Request { ty, order, is_approximate }: Request, numbers: NumberCollector) -> Result<Self> {
        let sorted = numbers.finish(cx)?;
        if ty.width() == 0 {
            return Ok(Self::Bools(sorted));
        }
        let column = Column::new("members", DataType::raw(ty), sorted.len(), Values::Numbers(sorted.bytes()));
        let keys = Keys { columns: &[Operand::Plain(column)], ty, order };
        let set = NumberSet::new(cx, &keys, &keys.survey(cx)?, Recipe { are_distinct: true, is_approximate })?;
        Ok(Self::Numbers(sorted, set))
    }

    fn of_strings(cx: &Call, strings: &[&[u8]], is_approximate: bool) -> Result<Self> {
        if strings.len() > MOST_SORTED {
            let ends = [strings.iter().min(), strings.iter().max()];
            let ends = ByteStrings::collect(cx, ends.into_iter().flatten().copied())?;
            return Ok(Self::ManyStrings(ends, HashedStrings::new(cx, strings, is_approximate)?));
        }
        let order = sorted_distinct(cx, strings.len(), &|index| strings[index])?;
        let sorted = ByteStrings::collect(cx, order.iter().map(|&index| strings[index]))?;
        StringSet::new(cx, sorted).map(Self::Strings)
    }

    /// Whether [`Members::get`] gives every member, rather than the least and the greatest.
    pub fn are_listed(&self) -> bool {
        !matches!(self, Self::ManyNumbers(..) | Self::ManyStrings(..))
    }

    /// How many [`Members::get`] gives.
    pub fn len(&self) -> usize {
        match self {
            Self::Bools(sorted) | Self::Numbers(sorted, _) | Self::ManyNumbers(sorted, _) => sorted.len(),
            Self::Strings(set) => set.members().len(),
            Self::ManyStrings(ends, _) => ends.len(),
        }
    }

    /// They ascend.
    pub fn get(&self, index: usize) -> &[u8] {
        match self {
            Self::Bools(sorted) | Self::Numbers(sorted, _) | Self::ManyNumbers(sorted, _) => sorted.get(index),
            Self::Strings(set) => set.members().get(index),
            Self::ManyStrings(ends, _) => ends.get(index),
        }
    }

    /// `values` is no constant.
    pub fn test_column(&self, cx: &Call, values: &Column, job: &Job) -> Result {
        match self {
            Self::Bools(sorted) if sorted.len() == 1 => {
                logic::truth(cx, values, &job.negated(sorted.get(0) == Values::truth(false)))
            }
            Self::Bools(sorted) => driver::fill(cx, job, &[values], sorted.len() == 2),
            Self::Numbers(_, set) | Self::ManyNumbers(_, set) => set.test_column(cx, values, job),
            Self::Strings(set) => set.test_column(cx, values, job),
            Self::ManyStrings(_, set) => set.test_column(cx, values, job),
        }
    }

    pub fn method(&self) -> &'static str {
        match self {
            Self::Bools(_) => "truth table",
            Self::Numbers(_, set) | Self::ManyNumbers(_, set) => set.method(),
            Self::Strings(set) => set.method(),
            Self::ManyStrings(_, set) => set.method(),
        }
    }

    /// Roughly the cycles that a row takes.
    pub fn cost(&self) -> usize {
        match self {
            Self::Bools(_) => 0,
            Self::Numbers(_, set) | Self::ManyNumbers(_, set) => set.cost(),
            Self::Strings(set) => set.cost(),
            Self::ManyStrings(_, set) => set.cost(),
        }
    }
}

/// Codes, views and runs can name one long string any number of times, and reading its bytes each time would take far
/// longer than the list is large. So each long string is given once for each place where it lies.
fn read_strings<'a>(cx: &Call, columns: &[Operand<'a>], skipped: &mut Skipped) -> Result<Vec<&'a [u8]>> {
    let mut short: Vec<&[u8]> = Vec::new();
    let mut long: Vec<&[u8]> = Vec::new();
    for_each_column(cx, columns, &mut |column| {
        column.for_each_string(cx, &mut |_, member| {
            let Some(member) = member else {
                skipped.has_null = true;
                return Ok(());
            };
            let strings = if member.len() < LONG_STRING { &mut short } else { &mut long };
            let is_in_a_run = strings.last().is_some_and(|&last| std::ptr::eq(last, member));
            if is_in_a_run { Ok(()) } else { cx.push(strings, member) }
        })
    })?;
    long.sort_unstable_by_key(|string| (string.as_ptr(), string.len()));
    long.dedup_by(|a, b| std::ptr::eq(*a, *b));
    cx.extend(&mut short, &long)?;
    Ok(short)
}
